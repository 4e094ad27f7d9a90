"""Compiled reminders on disk, so that a hook need not parse them. Any doubt is a miss.

There are two files for each rulebook. The book is all that a hook usually reads. The memo has each
reminder file by itself, and is read when the book is out of date.
"""

from __future__ import annotations

import marshal
import os
import sys
import zlib

from cuecard import places, senses
from cuecard.core.rules import Rulebook
from cuecard.core.text import digest
from cuecard.loading.problems import Problem
from cuecard.settings import Settings
from cuecard.version import RUNNING, __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Of what is packed. A pull changes the code of an editable install, but not its version.
FORMAT = 2
_MAX_FILES = 256


class Cache:
    def __init__(self, project: str, name: str) -> None:
        """`name` tells a project's rulebooks apart."""
        self._folder = places.cache_folder()
        self._owner = (project, name)
        self._stem = os.path.join(self._folder, f"{digest(project + name):08x}")

    def book(self, inputs: object) -> tuple[Rulebook, list[Problem]] | None:
        """The stored book, if it was made from these inputs."""
        stored = self._read(".rules")
        if stored is None or stored[0] != inputs:
            return None
        _, packed, settings, problems = stored
        fields = senses.load_fields(packed["senses"])
        book = Rulebook(**packed, fields=fields, settings=Settings.unpack(settings))
        return book, [Problem(*problem) for problem in problems]

    def save_book(self, inputs: object, book: Rulebook, problems: list[Problem]) -> None:
        reported = [problem.args for problem in problems]
        self._write(".rules", (inputs, book.pack(), book.settings.pack(), reported))

    def memo(self) -> Any:
        return self._read(".memo")

    def save_memo(self, packed: object) -> None:
        self._write(".memo", packed)

    def _read(self, suffix: str) -> Any:
        try:
            with open(self._stem + suffix, "rb", buffering=0) as file:
                checksum, data = file.read(4), file.read()
            if checksum != _checksum(data):
                return None
            label, content = marshal.loads(data)
        except (OSError, ValueError, EOFError, TypeError):
            return None
        return content if label == self._label() else None

    def _write(self, suffix: str, content: Any) -> None:
        try:
            data = marshal.dumps((self._label(), content))
            os.makedirs(os.path.dirname(self._folder), mode=0o700, exist_ok=True)
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            places.write_atomically(self._stem + suffix, _checksum(data) + data)
            self._remove_the_oldest()
        except (OSError, ValueError):
            pass  # such as a full disk: slower, but still right

    def _remove_the_oldest(self) -> None:
        names = [name for name in os.listdir(self._folder) if ".rules" in name or ".memo" in name]
        if len(names) > _MAX_FILES:
            paths = [os.path.join(self._folder, name) for name in names]
            for path in sorted(paths, key=os.path.getmtime)[:-_MAX_FILES]:
                os.unlink(path)

    def _label(self) -> Any:
        return FORMAT, RUNNING, __version__, sys.hexversion, self._owner


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)
