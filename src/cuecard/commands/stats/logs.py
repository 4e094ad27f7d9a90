"""Logs from several machines, pooled into one."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from cuecard.commands.output import counted, tell
from cuecard.loading.problems import Problem
from cuecard.loading.textfiles import encoding_of
from cuecard.log import Record, parsed

_COUNTED = ("cue", "withheld", "followed")
_FIRST_LINES = 3  # the very first may be damaged
_LINE_CHARS = 100_000


def exported(record: Record) -> Record:
    """What the statistics need of a record: no text, command or path."""
    return {
        "format": 1,
        "time": record["time"],
        "kind": record["kind"],
        "session": record["session"],
        "name": record["name"],
        "trial": bool(record.get("trial")),
        "randomised": bool(record.get("randomised")),
        "characters": record.get("characters", len(record.get("text", ""))),
    }


def is_counted(record: Record) -> bool:
    return record["kind"] in _COUNTED


def is_log(path: Path) -> bool:
    if not path.is_file():
        return False
    with open(path, encoding=_encoding(path), errors="replace") as file:
        lines = [file.readline(_LINE_CHARS) for _ in range(_FIRST_LINES)]
    # A machine on which nothing has fired exports nothing.
    return not any(lines) or any("format" in (parsed(line) or ()) for line in lines)


def pooled(paths: Iterable[Path]) -> list[Record]:
    """Oldest first. A record that is in several files, as in an older copy, counts once."""
    unique = {json.dumps(record): record for path in paths for record in _records(path)}
    return sorted(unique.values(), key=lambda record: record["time"])


def _encoding(path: Path) -> str:
    """PowerShell's `>` saves UTF-16."""
    with open(path, "rb") as file:
        return encoding_of(file.read(4))


def _records(path: Path) -> Iterator[Record]:
    damaged = []
    with open(path, encoding=_encoding(path), errors="replace") as file:
        for number, line in enumerate(file, 1):
            record = parsed(line)
            if not line.strip() or (record and not is_counted(record)):
                continue
            if record and _is_whole(record):
                yield exported(record)
            else:
                damaged.append(number)
    if damaged:
        cause = f"not a record of cuecard's log; skipped {counted(len(damaged), 'such line')}"
        tell(Problem(str(path), damaged[0], cause, "warning"))


def _is_whole(record: Record) -> bool:
    return (
        isinstance(record["time"], (int, float))
        and isinstance(record.get("session"), str)
        and isinstance(record.get("name"), str)
        and isinstance(record.get("text", ""), str)
        and isinstance(record.get("characters", 0), int)
    )
