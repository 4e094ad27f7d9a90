"""Text on its way to the model: filled in, bounded and unable to forge a tag."""

from __future__ import annotations

import zlib

VALUE_CHARS = 300
OWN_TAGS = ("system-reminder", "system_reminder", "current_plan", "current-plan")
_JOINERS = "\u200c\u200d"  # not printable, but Persian spelling and emoji need them


def text_of(value: object) -> str:
    """The text in any value, such as a tool's structured result. Never raises."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, (bytes, bytearray)):
        return value.decode("utf-8", "replace")
    if isinstance(value, (dict, list, tuple)):
        return "\n".join(filter(None, map(text_of, _leaves(value))))
    try:
        return str(value)
    except Exception:
        return ""


def _leaves(value: object) -> list[object]:
    found, todo, seen = [], [value], set()
    while todo:
        item = todo.pop()
        if not isinstance(item, (dict, list, tuple)):
            found.append(item)
        elif id(item) not in seen:  # a value may hold itself
            seen.add(id(item))
            todo += reversed(item.values() if isinstance(item, dict) else item)
    return found


def decoded(data: bytes) -> str:
    """A file's text, in UTF-8 or in UTF-16 with its mark. Never raises."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", "replace")
    return data.decode("utf-8", "replace").removeprefix("\ufeff")  # `utf-8-sig` costs an import


def clipped(text: str, limit: int) -> str:
    """At most `limit` characters, with an ellipsis where something was cut."""
    return text if len(text) <= limit else text[: limit - 1] + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def digest(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "replace"))


def secure_digest(text: str) -> str:
    """Unlike `digest`, not something that a forged text can be made to match."""
    from hashlib import sha256

    return sha256(text.encode("utf-8", "replace")).hexdigest()[:24]


def shorten(text: str, limit: int) -> str:
    """At most `limit` bytes, with an ellipsis where something was cut."""
    if size(text) <= limit:
        return text
    return text.encode("utf-8", "replace")[: limit - 3].decode("utf-8", "ignore") + "…"


def printable(value: object, limit: int = VALUE_CHARS) -> str:
    """One bounded line without control characters, for a person to read."""
    text = clipped(text_of(value), limit)
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char in _JOINERS else " " for char in text)


def inert(value: object, limit: int = VALUE_CHARS) -> str:
    """One bounded line for the model, which can neither open nor close a tag."""
    first, *rest = printable(value, limit).split("<")
    escaped = [("<" if _compares(part) else "&lt;") + part for part in rest]
    return defuse(first + "".join(escaped))


def _compares(after: str) -> bool:
    """Whether the `<` before this text is that of `a < b`, which stays as it is."""
    return bool(after.strip()) and after[0] in " =0123456789" and after.lstrip()[0] != "/"


def inert_lines(text: str, limit: int) -> str:
    """Like `inert`, for a text of several lines. Past the limit, its start and its end are kept."""
    if len(text) > limit:
        text = f"{text[: limit // 2]}\n…\n{text[-limit // 2 :]}"
    return "\n".join(inert(line, limit).rstrip() for line in text.strip("\n").splitlines())


def placeholders(template: str) -> list[str]:
    """The names in a template's `${…}`."""
    names = (part.partition("}") for part in template.split("${")[1:])
    return list(dict.fromkeys(name for name, closed, _ in names if closed))


def fill(template: str, values: dict[str, str]) -> str:
    """Fill in values in one pass, so that none is expanded again."""
    first, *rest = template.split("${")
    parts = [first]
    for part in rest:
        name, closed, tail = part.partition("}")
        parts.append(values[name] + tail if closed and name in values else "${" + part)
    return "".join(parts)


def opening_tag(text: str) -> str:
    """The name of the tag that a text starts with, if it does."""
    return text[1:80].partition(">")[0].partition(" ")[0] if text.startswith("<") else ""


def outer_tag(text: str) -> str:
    """The name of the tag that encloses a text, if one does."""
    name = opening_tag(text)
    return name if text.endswith(f"</{name}>") else ""


def is_tagged(text: str) -> bool:
    """Whether a text looks like one cue or several."""
    return opening_tag(text) in OWN_TAGS and text.endswith(tuple(f"</{tag}>" for tag in OWN_TAGS))


def tagged(body: str) -> str:
    if "<system-reminder" in body or outer_tag(body):
        return body
    return f"<system-reminder>\n{body}\n</system-reminder>"


def without_tags(text: str, names: tuple[str, ...] = OWN_TAGS) -> str:
    """The text with the named tags taken out and their content left in."""
    first, *rest = text.split("<")
    parts = [first]
    for part in rest:
        inside, closed, tail = part.partition(">")
        known = closed and inside.lstrip("/").partition(" ")[0] in names
        if known and inside.startswith("/"):
            parts[-1] = parts[-1].removesuffix("\n")
        elif known:
            tail = tail.removeprefix("\n")
        parts.append(tail if known else "<" + part)
    return "".join(parts).strip()


def bare(text: str) -> str:
    """The text without our tags, and without any other tag that encloses a cue."""
    names = list(OWN_TAGS)
    for line in text.split("\n"):
        if line.endswith(">"):
            closed = line.rpartition("</")[2].removesuffix(">")
            if f"\n<{closed}" in f"\n{text}":  # some line opens with it
                names.append(closed)
    return without_tags(text, tuple(names))


def defuse(text: str) -> str:
    """Break reminder tags in a tool's result, so that a page or a file cannot speak as cuecard."""
    if "<" not in text:
        return text
    lowered = text.lower()
    if not any(tag in lowered for tag in OWN_TAGS):
        return text
    first, *rest = text.split("<")
    return first + "".join(("&lt;" if _names_own_tag(part) else "<") + part for part in rest)


def _names_own_tag(after: str) -> bool:
    return after.lstrip("/ \t\r\n\u200b" + _JOINERS)[:20].lower().startswith(OWN_TAGS)
