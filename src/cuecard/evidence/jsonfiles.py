"""The JSON values in a file: one a line, streamed, or a single document."""

import json
import os
from collections.abc import Callable, Iterator
from typing import Any, TextIO

from cuecard.cpython import json_or_none
from cuecard.loading.problems import Problem
from cuecard.loading.textfiles import encoding_of

_MAX_WARNINGS = 5


def open_text(path: str | os.PathLike[str]) -> TextIO:
    """In the encoding that it was saved in. PowerShell's `>` saves UTF-16."""
    with open(path, "rb") as raw:
        return open(path, encoding=encoding_of(raw.read(4)), errors="replace")


def document(text: str | bytes, path: str) -> Any:
    """Raises `Problem`."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Problem(path, error.lineno, f"not valid JSON: {error.msg}") from None
    except (ValueError, RecursionError) as error:
        cause = error if isinstance(error, ValueError) else "it is nested too deeply"
        raise Problem(path, 1, f"not valid JSON: {cause}") from None


def values(
    path: str, warn: Callable[[Problem], None], progress: Callable[[int], object]
) -> Iterator[Any]:
    try:
        if not os.path.isfile(path):
            raise Problem(path, 1, "not a regular file" if os.path.exists(path) else "no such file")
        with open_text(path) as file:
            if _is_line_based(file):
                yield from _lines(file, path, warn, progress)
            elif (start := file.read(4096)).lstrip().startswith(("{", "[")):
                yield document(start + file.read(), path)
    except OSError as error:
        raise Problem(path, 1, f"cannot be read: {error.strerror}") from None


def _is_line_based(file: TextIO) -> bool:
    """Whether one of the first lines is a whole record. The very first may be damaged."""
    try:
        for _ in range(3):
            line = next(filter(str.strip, iter(file.readline, "")), "")
            if line.startswith(("{", "[")) and json_or_none(line) is not None:
                return True
            if line.strip() in ("{", "[", "[{"):
                break
        return False
    finally:
        file.seek(0)


def _lines(
    file: TextIO, path: str, warn: Callable[[Problem], None], progress: Callable[[int], object]
) -> Iterator[Any]:
    skipped = 0
    for number, line in enumerate(file, 1):
        progress(len(line))
        if (value := json_or_none(line)) is not None:
            yield value
        elif line.strip() and skipped < _MAX_WARNINGS:
            skipped += 1
            cause = "not valid JSON" if line.endswith("\n") else "the last line is cut off"
            more = " (any more are skipped silently)" if skipped == _MAX_WARNINGS else ""
            warn(Problem(path, number, f"{cause}; it is skipped{more}", "warning"))
