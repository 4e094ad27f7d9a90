"""Edit JSON with comments in place, so that every other character stays as it was."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from cuecard.clis.setup import Key

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?\*/', re.S)
_NO_SEPARATOR = re.compile(r"[^\s,:]")


def _blanked(text: str) -> str:
    """The text with spaces for its comments, so that positions stay the same."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)


def loads(text: str) -> Any:
    return json.loads(_blanked(text), parse_constant=str)


@dataclass
class _Span:
    start: int
    end: int
    lead: int  # where its key starts, if it has one
    members: dict[str | int, "_Span"] = field(default_factory=dict)


def _next(text: str, at: int) -> int:
    """Where the next key, value or closing bracket is."""
    found = _NO_SEPARATOR.search(text, at)
    return found.start() if found else len(text)


def _span(text: str, start: int, lead: int) -> _Span:
    """Of the value at `start` in a text without comments, with the spans of its members."""
    decode = json.JSONDecoder().raw_decode
    span = _Span(start, decode(text, start)[1], lead)
    at = _next(text, start + 1)
    while text[start] in "[{" and at < span.end - 1:
        key, lead = len(span.members), at
        if text[start] == "{":
            key, at = decode(text, at)
            at = _next(text, at)
        span.members.pop(key, None)  # of a repeated key, the last counts
        span.members[key] = member = _span(text, at, lead)
        at = _next(text, member.end)
    return span


def _find(text: str, path: Key) -> _Span:
    plain = _blanked(text)
    span = _span(plain, _next(plain, 0), 0)
    for key in path:
        span = span.members[key]
    return span


def put(text: str, path: Key, value: Any) -> str:
    """Replace or add a member of an object or array that exists."""
    parent, key = _find(text, path[:-1]), path[-1]
    unit: str = (re.findall(r'\n([ \t]+)"', text) or ["  "])[0]
    newline = "\r\n" if "\r\n" in text else "\n"
    indent = newline + unit * len(path)
    written = json.dumps(value, indent=unit, ensure_ascii=False).replace("\n", indent)
    if old := parent.members.get(key):
        return text[: old.start] + written + text[old.end :]
    written = indent + (f"{json.dumps(key)}: " if isinstance(key, str) else "") + written
    at = len(text[: parent.end - 1].rstrip())  # after any comment on the last member
    if not parent.members:
        closing = "" if "\n" in text[at : parent.end] else newline + unit * (len(path) - 1)
        return text[:at] + written + closing + text[at:]
    last = max(member.end for member in parent.members.values())
    return text[:last] + "," + text[last:at] + written + text[at:]


def remove(text: str, path: Key) -> str:
    """Remove a member, with the space before it and one comma. Comments around it stay."""
    parent, plain = _find(text, path[:-1]), _blanked(text)
    member = parent.members[path[-1]]
    start, after = len(text[: member.lead].rstrip()), len(plain) - len(plain[member.end :].lstrip())
    rest = text[member.end :]
    if plain[after] == ",":
        rest = text[member.end : after] + text[after + 1 :]
    after_comment = plain[start - 1] == " " and not text[:start].endswith("*/")
    if after_comment and not rest.lstrip(" \t").startswith(("\n", "\r")):
        start = member.lead  # keep the line break that ends the comment
    if plain[after] == ",":
        return text[:start] + rest
    # It was the last member, so the comma before it goes.
    comma = len(plain[: member.lead].rstrip()) - 1
    if plain[comma] == ",":
        return text[:comma] + text[comma + 1 : start] + rest
    emptied = start == parent.start + 1 and not text[member.end : after].strip()
    return text[:start] + (text[after:] if emptied else rest)
