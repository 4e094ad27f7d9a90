"""Read text as people really save it."""

import json
import os

from cuecard.loading.problems import Problem, Unreadable

MAX_BYTES = 256 * 1024


def encoding_of(start: bytes) -> str:
    """Zeros are no sign of UTF-32: a crash leaves them in place of what was not yet written."""
    return json.detect_encoding(start) if any(start[:4]) else "utf-8"


def decode(data: bytes, path: str) -> str:
    encoding = encoding_of(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise Problem(path, line, f"this is not valid {encoding}; save the file as UTF-8") from None


def read_text(path: str, limit: int = MAX_BYTES) -> str:
    """The text with `\\n` line ends, or a `Problem`."""
    try:
        # Not blocking, in case the file was swapped for a pipe since it was listed.
        with open(os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0)), "rb") as file:
            data = file.read(limit + 1) or b""
    except OSError as error:
        raise Unreadable(path, 1, f"cannot be read: {error.strerror}") from None
    if len(data) > limit:
        raise Problem(path, 1, f"the file is larger than {limit // 1024} KiB, the limit; split it")
    return with_plain_line_ends(decode(data, path))


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
