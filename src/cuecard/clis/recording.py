"""What the hosts' transcript readers share.

A host's `transcript` module has the three functions of `Reader`. Only replay imports it.

A host that keeps its sessions in a database has a fourth, `sessions(path)`. It gives the entries
of each session in that file, or None if the file is not the host's. A path that ends in `#ID`
names one session, and `recent` may give such paths.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from cuecard import places
from cuecard.clis.base import json_in, text
from cuecard.core.text import text_of
from cuecard.follow.history import Message, Part

_HEAD_CHARS = 256 * 1024


@dataclass
class Unread:
    """Activity that the reader could not understand. Replay counts it and says so."""

    what: str


@dataclass
class Branch:
    """The git branch that is checked out from here on."""

    name: str


@dataclass
class Subagent:
    """The transcript is a subagent's own, so its stops are never sent back."""


@dataclass
class Delegated:
    """A subagent's work, given before the result of the call that started it.

    Its own `file`, if there is one, is read in place of `entries`.
    """

    call: str
    entries: list["Entry"] = field(default_factory=list)
    file: Path | None = None


@dataclass
class Copied:
    """Whether what follows was read before, in a session that this one continues."""

    on: bool


Entry = Part | Unread | Branch | Subagent | Delegated | Copied


class Reader(Protocol):
    def recognises(self, line: Message) -> bool:
        """Whether this JSON line or document is surely the host's."""

    def read(self, lines: Iterator[Message], path: Path) -> Iterator[Entry]:
        """One session. Its subagents' files are looked for from `path`, which is its own."""

    def recent(self, project: str) -> Iterable[Path]:
        """The files of the sessions that the host recorded for a project, in any order."""


def home(variable: str, default: str) -> Path:
    """A host's own folder: the one that its variable names, or `default` in the user's home."""
    return Path(os.environ.get(variable) or Path.home() / default)


def file_of(path: Path) -> Path:
    """The file that holds a session: the path without the `#ID` that it may end in."""
    if path.exists() or "#" not in path.name[1:]:
        return path
    return path.with_name(path.name.rpartition("#")[0])


def plain_name(id: object) -> str:
    """An id from a transcript, as part of a file's name. It cannot lead to another folder."""
    return re.sub(r"[^\w-]", "", text_of(id))


def subagent_files(folder: Path) -> dict[str, Path]:
    """By the call that started each, which Claude Code and Qwen Code note in a file beside it."""
    files = {}
    for note in sorted(folder.glob("agent-*.meta.json")):
        call = text(json_in(head(note)), "toolUseId")
        files[call] = note.with_name(note.name.removesuffix(".meta.json") + ".jsonl")
    return files


def newest(paths: Iterable[Path]) -> list[Path]:
    """The paths that lead to a file, newest first. Those in one file keep their order."""
    files = {path: file_of(path) for path in paths}
    times = {path: file.stat().st_mtime for path, file in files.items() if file.is_file()}
    return sorted(times, key=lambda path: -times[path])


def head(path: Path) -> str:
    """The start of a file. Empty if it cannot be read."""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(_HEAD_CHARS)
    except OSError:
        return ""


def ran_in(path: Path, project: str) -> bool:
    """Whether the first working directory that a transcript names is in the project."""
    found = re.search(r'"cwd":\s*"([^"]+)"|<cwd>([^<]+)</cwd>', head(path))
    if not found:
        return False
    folder = (found[1] or found[2]).replace("\\\\", "\\")
    return places.is_inside(folder, project)
