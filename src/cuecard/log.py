"""Where records go. `docs/commands.md` lists their kinds."""

from __future__ import annotations

import os

from cuecard import places
from cuecard.cpython import json_dumps, json_or_none

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

Record = dict[str, "Any"]
FOR_THE_PERSON = ("error", "demoted")  # kinds of record whose `text` they are told
MAX_BYTES = 4 * 1024 * 1024


def to_logging(record: Record) -> None:
    """The default: the standard `cuecard` logger, with the record as its `cuecard` attribute."""
    import logging

    logger, extra = logging.getLogger("cuecard"), {"cuecard": record}
    if record["kind"] in FOR_THE_PERSON:
        logger.warning("cuecard: %s", record["text"], extra=extra)
    else:
        level = logging.INFO if record["kind"] == "cue" else logging.DEBUG
        facts = (record["kind"], record["name"], record["session"], record.get("reason", ""))
        logger.log(level, "%s %s in %s: %s", *facts, extra=extra)


class FileLog:
    """What `cuecard log` and `cuecard stats` read: the current file and the one before it."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = os.fspath(path or os.path.join(places.state_folder(), "log.jsonl"))

    def __call__(self, record: Record) -> None:
        os.makedirs(os.path.dirname(self.path) or ".", mode=0o700, exist_ok=True)
        # One appending write a record, so that processes cannot interleave.
        handle = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            os.write(handle, json_dumps({"format": 1, **record}).encode() + b"\n")
            written = os.fstat(handle)
        finally:
            os.close(handle)
        if written.st_size > MAX_BYTES:
            self._rotate(written)

    def _rotate(self, written: os.stat_result) -> None:
        try:
            if os.path.samestat(written, os.stat(self.path)):
                os.replace(self.path, self.path + ".1")
        except FileNotFoundError:
            pass  # another process has just done it
        except PermissionError:
            pass  # Windows renames no file that is open, so a later record does it

    def records(self) -> Iterator[Record]:
        """Oldest first."""
        for path in filter(os.path.exists, (self.path + ".1", self.path)):
            with open(path, encoding="utf-8", errors="replace") as file:
                yield from filter(None, map(parsed, file))


def parsed(line: str) -> Record | None:
    """A line's record, or None for one that a full disk cut short."""
    record = json_or_none(line[max(line.rfind('{"format":'), 0) :])
    return record if isinstance(record, dict) and "kind" in record and "time" in record else None


def ignore(news: object) -> None:
    """In place of a log or a warning, where the person hears of the problem in another way."""
