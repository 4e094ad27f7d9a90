"""What the hosts' transcript readers share.

A host's `transcript` module has the three functions of `Reader`. Only replay imports it.

A host that keeps its sessions in a database has a fourth, `sessions(path)`. It gives the entries
of each session in that file, or None if the file is not the host's. A path that ends in `#ID`
names one session, and `recent` may give such paths.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from cuecard import places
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


Entry = Part | Unread | Branch | Subagent


class Reader(Protocol):
    def recognises(self, line: Message) -> bool:
        """Whether this JSON line or document is surely the host's."""

    def read(self, lines: Iterator[Message]) -> Iterator[Entry]:
        """The main thread of one session."""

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


def newest(paths: Iterable[Path]) -> list[Path]:
    """The paths that lead to a file, newest first. Those in one file keep their order."""
    files = {path: file_of(path) for path in paths}
    times = {path: file.stat().st_mtime for path, file in files.items() if file.is_file()}
    return sorted(times, key=lambda path: -times[path])


def ran_in(path: Path, project: str) -> bool:
    """Whether the first working directory that a transcript names is in the project."""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            head = file.read(_HEAD_CHARS)
    except OSError:
        return False
    found = re.search(r'"cwd":\s*"([^"]+)"|<cwd>([^<]+)</cwd>', head)
    if not found:
        return False
    folder = (found[1] or found[2]).replace("\\\\", "\\")
    return places.is_inside(folder, project)
