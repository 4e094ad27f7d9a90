"""What is worked out from events. `core/update.py` says what a sense is.

To add one, write its class in a module of the same name, as `LostWork` is in `lost_work.py`, and
add that name below. A hook imports a sense only if a rule uses it, and then only for an event that
it sees or a field that is tested.
"""

from __future__ import annotations

import sys

from cuecard.core.globs import any_match
from cuecard.core.update import Sense

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    from cuecard.core.rules import Field, Fields, Parts, Rule
    from cuecard.core.update import Senses

# They see each event in this order, and their fields are tested in it.
NAMES = (
    "basics",
    "word",  # the others ask it what a prompt wants
    "plan",
    "mode",
    "skills",
    "waiting",
    "tests",
    "project",
    "additions",
    "removals",
    "keys",
    "watching",  # it asks `changes` whether a script is running, before that ends it
    "changes",
    "lost_work",
    "loop",
)
_ALWAYS = ("basics", "plan")  # a program may read the plan, whatever the rules are
_PARTS = [name for name in vars(Sense) if not name.startswith("_")]
_loaded: dict[Parts, Senses] = {}


def named(name: str) -> type[Sense]:
    module = f"{__name__}.{name}"
    __import__(module)  # `importlib` is slow to import
    sense: type[Sense] = getattr(sys.modules[module], name.title().replace("_", ""))
    return sense


def parts_of(names: Iterable[str]) -> Parts:
    """What these senses have, so that it can be told without importing them."""
    parts = set()
    for name in {*names, *_ALWAYS}:
        sense = named(name)
        parts |= {(name, part) for part in _PARTS if part in vars(sense)}
        parts |= {(name, f"field {field.name}") for field in sense.fields}
    return frozenset(parts)


class _OnDemand(dict[str, "Any"]):
    def __init__(self, look_up: Callable[[str], object]) -> None:
        self._look_up = look_up

    def __missing__(self, key: str) -> object:
        self[key] = self._look_up(key)
        return self[key]


def load(parts: Parts) -> Senses:
    """The senses by the parts that they have, so that an event costs no idle calls."""
    if parts not in _loaded:
        _loaded[parts] = _OnDemand(lambda part: [named(n) for n in NAMES if (n, part) in parts])
    return _loaded[parts]


def load_fields(parts: Parts) -> Fields:
    def look_up(name: str) -> Field:
        (owner,) = load(parts)[f"field {name}"]
        return next(field for field in owner.fields if field.name == name)

    return _OnDemand(look_up)


def fields() -> dict[str, Field]:
    """In the order in which they are tested: those that look at the project come last."""
    declared = [field for sense in map(named, NAMES) for field in sense.fields]
    return {field.name: field for field in sorted(declared, key=lambda field: field.is_fact)}


def signals() -> list[str]:
    """All that cuecard raises itself."""
    return [signal for sense in map(named, NAMES) for signal in sense.signals]


def values() -> list[str]:
    """All that the senses give to any text."""
    return [name for sense in map(named, NAMES) for name in (*sense.live_values, *sense.values)]


def inherited() -> list[str]:
    return [key for sense in map(named, NAMES) for key in sense.inherited]


def is_live(uses: Sequence[str]) -> bool:
    """Whether a text with these values is finished only when it is delivered."""
    return any(name in uses for sense in map(named, NAMES) for name in sense.live_values)


def used_by(rule: Rule, field_names: set[str], signal_globs: Sequence[str]) -> list[str]:
    used = []
    for name in NAMES:
        sense = named(name)
        if (
            any(field.name in field_names for field in sense.fields)
            or any_match(signal_globs, sense.signals)
            or any(value in rule.uses for value in (*sense.values, *sense.live_values))
            or sense.is_needed_by(rule)
        ):
            used += [name, *sense.needs]
    return used
