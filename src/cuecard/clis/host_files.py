"""Facts that a payload lacks, from the host's own files.

Those are internal formats, so anything unexpected must mean "unknown": catch `UNEXPECTED`.
"""

from __future__ import annotations

import os
import time

from cuecard.cpython import json_loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

UNEXPECTED = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
)
_TAIL = 256 * 1024
_FLUSH_SECONDS = 1.0


def size_of(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def last_record(path: str, *marks: str, after: int = 0) -> Any:
    """The last whole line of JSON that holds all the marks, past the first `after` bytes."""
    tail, wanted = _tail(path, after), [mark.encode() for mark in marks]
    end = tail.rfind(b"\n")
    while end > 0 and (found := tail.rfind(wanted[0], 0, end)) >= 0:
        start = tail.rfind(b"\n", 0, found) + 1
        line = tail[start : tail.index(b"\n", found)]
        if all(mark in line for mark in wanted):
            return json_loads(line.decode())
        end = start - 1
    return None


def awaited_record(path: str, *marks: str, until: Callable[[Any], bool] | None = None) -> Any:
    """Like `last_record`, but waits for the line, since a host may write it a moment late.

    With `until`, the line must also pass that test. None if no such line comes in time.
    """
    deadline = time.monotonic() + _FLUSH_SECONDS
    while os.path.isfile(path) and time.monotonic() < deadline:
        record = last_record(path, *marks)
        if record and (until is None or until(record)):
            return record
        time.sleep(0.02)
    return None


def comes_last(path: str, mark: str, *others: str) -> bool:
    """Whether the end of a file holds the mark, and none of the others after it."""
    try:
        _, found, rest = _tail(path).rpartition(mark.encode())
    except UNEXPECTED:
        return False
    return bool(found) and not any(other.encode() in rest for other in others)


def _tail(path: str, after: int = 0) -> bytes:
    if not os.path.isfile(path):  # opening a pipe would hang
        return b""
    with open(path, "rb") as file:
        file.seek(max(after, size_of(path) - _TAIL))
        return file.read(_TAIL)


def json_files(folder: str) -> list[Any]:
    """The documents in a folder that has one for each task."""
    documents = []
    for entry in os.scandir(folder):
        if entry.name.endswith(".json") and entry.is_file():
            with open(entry.path, "rb") as file:
                documents.append(json_loads(file.read(_TAIL).decode()))
    return documents
