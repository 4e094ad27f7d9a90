"""The root of the project that a recorded session worked in."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from cuecard import places
from cuecard.clis.recording import Entry
from cuecard.core.calls.reading import call_event
from cuecard.follow.content import as_arguments
from cuecard.follow.history import Call, Prompt, Status

_LOOK_AHEAD = 300
_NAMED_IN_PROMPT = re.compile(r"<(?:cwd|uploaded_files)>\s*(/[^<\n]+?)\s*</")
_CHANGE_OF_FOLDER = re.compile(r"\s*cd\s+['\"]?(/[^\s;&|'\"]+)")
_NOT_A_PROJECT = re.compile(r"/$|/(tmp|dev|proc|etc|usr/(lib|bin|local))(/|$)|.*/site-packages")
_INSIDE_A_PROJECT = re.compile(r"(?<!^/usr)/(src|lib|tests?|docs|cmd|internal|packages)(/.*)?$")


def with_root(entries: Iterator[Entry]) -> tuple[str, Iterator[Entry]]:
    """The root, or nothing if there is no clue to it, and all of the entries again."""
    head: list[Entry] = []
    for entry in entries:
        head.append(entry)
        if isinstance(entry, Status) and entry.cwd:
            return _around(entry.cwd), chain(head, entries)
        if len(head) >= _LOOK_AHEAD:
            break
    return _inferred(head), chain(head, entries)


def _around(cwd: str) -> str:
    """The agent may have started in a subfolder. Only this machine's disk can tell."""
    return places.outermost_project(cwd) if os.path.isabs(cwd) and os.path.isdir(cwd) else cwd


def _inferred(entries: list[Entry]) -> str:
    """The folder that a prompt names, or else the one that holds what the agent worked on."""
    folders: list[str] = []
    for entry in entries:
        if isinstance(entry, Prompt) and (named := _NAMED_IN_PROMPT.search(entry.text)):
            return named[1]
        if isinstance(entry, Call):
            folders += _folders(entry)
    # The deepest folder that holds nearly all of them, so that one stray file does not count.
    counts = Counter(above for folder in folders for above in _upward(folder))
    shared = [folder for folder, count in counts.items() if count >= 0.8 * len(folders)]
    return _INSIDE_A_PROJECT.sub("", max(shared, key=len, default=""))


def _folders(call: Call) -> list[str]:
    event = call_event("after_tool", call.tool, as_arguments(call.args), {}, "", "")
    folders = [posixpath.dirname(path) for path in event.paths if path.startswith("/")]
    if changed := _CHANGE_OF_FOLDER.match(event.command):
        folders.append(changed[1])
    return [posixpath.normpath(folder) for folder in folders if not _NOT_A_PROJECT.match(folder)]


def _upward(folder: str) -> list[str]:
    parts = folder[:1000].split("/")
    return ["/".join(parts[:length]) for length in range(2, len(parts) + 1)]
