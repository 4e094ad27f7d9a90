"""Ways to edit TOML text. No one way suits every file, so the caller takes the first that is right.

A table can be declared by a header, by dotted keys or inline, and a header that is put in the
wrong place swallows the keys below it.
"""

from collections.abc import Iterator
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from cuecard.clis.setup import Key


def with_value(text: str, key: Key, value: Any) -> Iterator[str]:
    newline = "\r\n" if "\r\n" in text else "\n"
    nested = value
    for part in reversed(key):
        nested = {part: nested}
    gap = newline if text.endswith("\n") else newline * 2
    yield text + (gap if text else "") + tomlkit.dumps(nested).replace("\n", newline)
    yield from _by_library(text, key, value)
    if isinstance(value, dict):
        inline = tomlkit.inline_table()
        inline.update(value)
        value = inline
        yield from _by_library(text, key, value)
    yield f"{'.'.join(map(str, key))} = {tomlkit.item(value).as_string()}{newline}{text}"


def without(text: str, key: Key) -> Iterator[str]:
    ending = text[len(text.rstrip("\r\n")) :]
    for edited in _by_library(text, key, None):
        yield edited.rstrip("\r\n") + ending  # a table's blank line goes with it
    lines = text.splitlines(keepends=True)
    for number, line in enumerate(lines):
        if str(key[-1]) in line:
            yield "".join(lines[:number] + lines[number + 1 :])


def _by_library(text: str, key: Key, value: Any) -> Iterator[str]:
    try:
        document = tomlkit.parse(text)
        parent: Any = document
        for part in key[:-1]:
            parent = parent[part]
        if value is None:
            del parent[key[-1]]
        else:
            parent[key[-1]] = value
        yield tomlkit.dumps(document)
    except (TOMLKitError, ValueError, LookupError):
        return
