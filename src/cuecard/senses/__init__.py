"""What is worked out from events. `core/update.py` says what a sense is.

To add one, write its module with a `SENSE` in it, and add its name below. A sense is imported only
if a rule uses it.
"""

from __future__ import annotations

import sys

from cuecard.core.globs import any_match
from cuecard.core.update import Sense

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from cuecard.core.rules import Field, Rule
    from cuecard.core.update import Senses

# They see each event in this order, and their fields are tested in it.
NAMES = (
    "basics",
    "word",  # the others ask it what a prompt wants
    "plan",
    "mode",
    "waiting",
    "tests",
    "project",
    "additions",
    "keys",
    "watching",  # it asks `changes` whether a script is running, before that ends it
    "changes",
    "lost_work",
    "loop",
)
_ALWAYS = ("basics", "plan")  # a program may read the plan, whatever the rules are
_PARTS = [name for name in vars(Sense) if not name.startswith("_")]
_loaded: dict[frozenset[str], Senses] = {}


def named(name: str) -> type[Sense]:
    module = f"{__name__}.{name}"
    __import__(module)  # `importlib` is slow to import
    sense: type[Sense] = sys.modules[module].SENSE
    return sense


def load(names: frozenset[str]) -> Senses:
    """These senses, sorted by the parts that they have, so that an event costs no idle calls."""
    if names not in _loaded:
        senses = _in_order(names)
        _loaded[names] = {part: [one for one in senses if part in vars(one)] for part in _PARTS}
    return _loaded[names]


def fields(names: Iterable[str] = NAMES) -> dict[str, Field]:
    """In the order in which they are tested: those that look at the project come last."""
    declared = [field for sense in _in_order(names) for field in sense.fields]
    return {field.name: field for field in sorted(declared, key=lambda field: field.is_fact)}


def signals() -> list[str]:
    """All that cuecard raises itself."""
    return [signal for sense in _in_order(NAMES) for signal in sense.signals]


def values() -> list[str]:
    """All that the senses give to any text."""
    return [name for sense in _in_order(NAMES) for name in (*sense.live_values, *sense.values)]


def inherited() -> list[str]:
    return [key for sense in _in_order(NAMES) for key in sense.inherited]


def is_live(uses: Sequence[str]) -> bool:
    """Whether a text with these values is finished only when it is delivered."""
    return any(name in uses for sense in _in_order(NAMES) for name in sense.live_values)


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


def _in_order(names: Iterable[str]) -> list[type[Sense]]:
    wanted = {*names, *_ALWAYS}
    return [named(name) for name in NAMES if name in wanted]
