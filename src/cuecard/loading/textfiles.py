"""Read text as people really save it."""

import codecs
import os

from cuecard.loading.problems import Problem, Unreadable

MAX_BYTES = 256 * 1024
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def encoding_of(start: bytes) -> str:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    if len(start) > 1 and b"\0" in start[:2] and start[:2] != b"\0\0":
        return "utf-16-le" if start[0] else "utf-16-be"
    return "utf-8"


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
