"""Look values up in arguments, results and the context, and compare them or search them."""

from __future__ import annotations

from cuecard.core.globs import any_match
from cuecard.core.text import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from cuecard.core.events import Event

    Wanted = Mapping[str, Sequence[str]]  # dotted name → globs and comparisons
    # A pattern, and lower-case literals of which any match holds one (none: unknown).
    Regex = tuple[str, Sequence[str]]

WINDOW = 256 * 1024
DEADLINE_SECONDS = 0.1
PREFIXES = ("args.", "result.", "context.")
_COMPARISONS = {">=": float.__ge__, "<=": float.__le__, ">": float.__gt__, "<": float.__lt__}
_MAX_JSON_CHARS = 1024 * 1024


def shown(name: str, event: Event) -> str:
    """The text for `${args.amount}` and its like. Empty if the event has no such value."""
    source, _, dotted = name.partition(".")
    holders = {"args": event.args, "result": event.output, "context": event.context}
    return ", ".join(_as_text(value) for value in look_up(holders[source], dotted))


def look_up(holder: object, dotted: str) -> list[object]:
    """The values at a dotted name. A list on the way, or at the end, gives each of its entries."""
    if isinstance(holder, dict) and dotted in holder:  # a key may have a dot in it
        return _entries([holder[dotted]])
    found = [holder]
    for name in dotted.split("."):
        found = [inner for value in found for inner in _inside(_parsed(value), name)]
    return _entries(found)


def satisfies(wanted: Sequence[str], value: object) -> bool:
    """Whether a value matches one of the globs, or meets one of the comparisons."""
    text = _as_text(value)
    if text and any_match(wanted, (text,)):
        return True
    number = as_number(text)
    return number is not None and any(_compares(number, one) for one in wanted)


def as_number(text: str) -> float | None:
    """Also from the ways in which a model writes an amount: `900`, `1,200.50`, `$900`."""
    plain = text.strip().lstrip("$€£¥")
    whole, _, _ = plain.partition(".")
    if all(len(group) == 3 for group in whole.split(",")[1:]):
        plain = plain.replace(",", "")
    try:
        return float(plain)
    except ValueError:
        return None


def comparison(text: str) -> tuple[str, float] | None:
    """The sign and the number in a text such as `>= 500`."""
    for sign in _COMPARISONS:
        if text.startswith(sign):
            limit = as_number(text[len(sign) :])
            return None if limit is None else (sign, limit)
    return None


def _compares(number: float, wanted: str) -> bool:
    if parts := comparison(wanted):
        sign, limit = parts
        return _COMPARISONS[sign](number, limit)
    return number.is_integer() and f"{number:.0f}" == wanted  # 500.0 is 500


def all_match(wanted: Wanted, holder: object) -> bool:
    return all(
        any(satisfies(choices, value) for value in look_up(holder, name))
        for name, choices in wanted.items()
    )


def _inside(value: object, name: str) -> list[object]:
    if isinstance(value, (list, tuple)):
        if name.isdecimal():
            return list(value[int(name) : int(name) + 1])
        if name == "*":
            return list(value)
        return [inner for entry in value for inner in _inside(entry, name)]
    if isinstance(value, dict) and value.get("type") == "text" and name not in value:
        return _inside(_parsed(value.get("text")), name)  # a content block, as MCP returns it
    if hasattr(value, "items") and hasattr(value, "get"):
        return list(dict(value).values()) if name == "*" else [value.get(name)]  # type: ignore[call-overload]
    if isinstance(value, (str, bytes, int, float)) or name.startswith("_"):
        return []
    return [getattr(value, name, None)]  # a dataclass or a model


def _entries(values: list[object]) -> list[object]:
    entries: list[object] = []
    for value in values:
        entries += value if isinstance(value, (list, tuple)) else [value]
    return [entry for entry in entries if entry is not None]


def _parsed(value: object) -> object:
    if not isinstance(value, str) or len(value) > _MAX_JSON_CHARS:
        return value
    if not value.lstrip().startswith(("{", "[")):
        return value
    import json

    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return value


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else text_of(value)


def as_json(value: object) -> str:
    import json

    try:
        return json.dumps(value, ensure_ascii=False, default=text_of)
    except (TypeError, ValueError, RecursionError):
        return ""


# Users' regexes run under a deadline, and only when they could match.


def find(regexes: Sequence[Regex], text: str) -> str | None:
    """What the first regex that is found matches. Raises `TimeoutError` past the deadline."""
    # Of a huge text, only the start and the end are searched.
    parts = (text,) if len(text) <= 2 * WINDOW else (text[:WINDOW], text[-WINDOW:])
    for part in parts:
        folded = part.casefold()
        for pattern, needles in regexes:
            if needles and not any(needle in folded for needle in needles):
                continue
            if found := _search(pattern, part):
                return str(found[0])
    return None


def may_find(regexes: Sequence[Regex], start: str) -> bool:
    """Whether a regex could be found in some text that starts like this."""
    return any(_search(pattern, start, partial=True) for pattern, _ in regexes)


def _search(pattern: str, text: str, partial: bool = False) -> Any:
    import regex  # slower to import than the whole of a hook call

    try:
        return regex.search(pattern, text, partial=partial, timeout=DEADLINE_SECONDS)
    except TimeoutError:
        raise TimeoutError("a regex ran past its deadline") from None
