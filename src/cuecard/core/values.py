"""Look values up in arguments, results and the context."""

from __future__ import annotations

from cuecard.core.events import UNREADABLE
from cuecard.core.text import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from cuecard.core.events import Event

    Wanted = Mapping[str, Sequence[str]]  # dotted name → globs and comparisons

PREFIXES = ("args.", "result.", "context.")
LENGTH = "length"
_MAX_JSON_CHARS = 1024 * 1024
_MAX_STEPS = 100_000


def shown(name: str, event: Event) -> str:
    """The text for `${args.amount}` and its like. Empty if the event has no such value."""
    source, _, dotted = name.partition(".")
    holders = {"args": event.args, "result": event.output, "context": event.context}
    return ", ".join(as_text(value) for value in look_up(holders[source], dotted))


def look_up(holder: object, dotted: str) -> list[object]:
    """The values at a dotted name. A list on the way, or at the end, gives each of its entries."""
    found, todo = [], [(holder, dotted)]
    for _ in range(_MAX_STEPS):  # a list may hold itself
        if not todo:
            break
        value, rest = todo.pop()
        value = opened(value, rest)
        step, rest = next_step(value, rest)
        if step:
            todo += [(inner, rest) for inner in reversed(inside(value, step))]
        elif value is not None:
            found.append(value)
    return found


def opened(value: object, dotted: str) -> object:
    """The structure in which to look for a name: that in JSON text, or in MCP's content block."""
    if not dotted:
        return value
    name = dotted.partition(".")[0]
    if name == LENGTH and isinstance(value, list) and len(value) == 1 and _is_block(value[0], name):
        value = value[0]
    if isinstance(value, dict) and _is_block(value, name):
        value = value.get("text")
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith(("{", "[")):
        if len(value) > _MAX_JSON_CHARS:
            return UNREADABLE
        import json

        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            if value.lstrip().startswith("{"):  # a `[` may as well begin a line of a log
                return UNREADABLE
    return UNREADABLE if name == LENGTH else value


def _is_block(value: object, name: str) -> bool:
    return isinstance(value, dict) and value.get("type") == "text" and name not in value


def next_step(value: object, dotted: str) -> tuple[str, str]:
    """Where to go in a value, and the name that is left then. No step: this is the value."""
    if isinstance(value, dict) and dotted in value:  # a key may have a dot in it
        return dotted, ""
    name, _, rest = dotted.partition(".")
    if not isinstance(value, (list, tuple)) or name == "*" or name.isdecimal():
        return name, rest
    counts = name == LENGTH and not any(map(_has_length, value))
    return (name, rest) if counts else ("*", dotted)


def _has_length(entry: object) -> bool:
    entry = opened(entry, LENGTH)
    return LENGTH in entry if hasattr(entry, "keys") else hasattr(entry, LENGTH)  # type: ignore[operator]


def inside(value: object, name: str) -> list[object]:
    if value is UNREADABLE:
        return [value]
    if isinstance(value, (list, tuple)):
        if name == LENGTH:
            return [len(value)]
        return list(value if name == "*" else value[int(name) : int(name) + 1])
    if hasattr(value, "items") and hasattr(value, "get"):
        return list(dict(value).values()) if name == "*" else [value.get(name)]  # type: ignore[call-overload]
    if isinstance(value, (str, bytes, int, float)) or name.startswith("_"):
        return []
    return [getattr(value, name, None)]  # a dataclass or a model


def as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else text_of(value)
