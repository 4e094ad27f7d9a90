"""Find the few rules that an event could concern, without looking at the others.

Each condition is filed under one thing that it needs: a signal, a tool, a kind, a whole part of a
path, or a fragment of a path or command. The rarest is chosen, unless too many are filed under it
already.
"""

from __future__ import annotations

from cuecard.core.calls.words import program_of
from cuecard.core.matching.globs import literals, whole_parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from cuecard.core.events import Event
    from cuecard.core.matching.conditions import Condition
    from cuecard.core.matching.rules import Rule

    Key = tuple[str, str, str]  # an event's name, a shelf, and a name or fragment on that shelf
    # One way to file a condition. For each of a field's globs, the keys that would do for it.
    Option = list[list[Key]]
    Shelf = dict[str, list[int]]  # rule numbers
    Index = dict[str, dict[str, Shelf]]

FRAGMENT_CHARS = 4
_COMMON = 16  # a tool or a kind is met far more often than a fragment
_MAX_GLOB_CHARS = 20_000  # to file a field with more would take longer than it saves
_WINDOWS = [slice(at, at + FRAGMENT_CHARS) for at in range(256)]


def choose_keys(rules: Sequence[Rule], taken: Iterable[Key]) -> list[list[Key]]:
    """Where to file each rule, given the keys under which other rules are filed."""
    filed = _counted(taken)
    options_of_rules = [[_options(one) for one in rule.conditions()] for rule in rules]
    wanted = _counted(
        key for conditions in options_of_rules for options in conditions for key in _keys(options)
    )
    chosen = []
    for rule, conditions in zip(rules, options_of_rules, strict=True):
        keys: list[Key] = []
        for condition, options in zip(rule.conditions(), conditions, strict=True):
            keys += _best(options, wanted, filed) or [(condition.event, "any", "")]
        keys = list(dict.fromkeys(keys))
        for key in keys:
            filed[key] = filed.get(key, 0) + 1
        chosen.append(keys)
    return chosen


def _best(options: list[Option], wanted: dict[Key, int], filed: dict[Key, int]) -> list[Key]:
    """The least crowded option, with the rarest key for each of its globs.

    `wanted` counts the conditions that could use a key, and `filed` the rules that do.
    """

    def commonness(key: Key) -> tuple[int, bool, int]:
        """Of equals, a whole part is the quickest to look up, and a long text is seldom met."""
        _, shelf, text = key
        return wanted[key] + filed.get(key, 0), shelf != "part", -len(text)

    def crowd_at(key: Key) -> int:
        _, shelf, _ = key
        return filed.get(key, 0) + (_COMMON if shelf in ("tool", "kind") else 0)

    choices = [[min(for_one_glob, key=commonness) for for_one_glob in option] for option in options]
    return min(choices, key=lambda keys: max(map(crowd_at, keys)), default=[])


def build(keys_of_rules: Iterable[Sequence[Key]]) -> Index:
    index: Index = {}
    for number, keys in enumerate(keys_of_rules):
        for event, shelf, text in keys:
            index.setdefault(event, {}).setdefault(shelf, {}).setdefault(text, []).append(number)
    return index


def _counted(keys: Iterable[Key]) -> dict[Key, int]:
    counts: dict[Key, int] = {}
    for key in keys:
        counts[key] = counts.get(key, 0) + 1
    return counts


def _keys(options: list[Option]) -> set[Key]:
    return {key for option in options for keys in option for key in keys}


def _options(condition: Condition) -> list[Option]:
    wanted, event = condition.wanted, condition.event
    options = [
        _by_name(event, "signal", wanted.get("signal", ())),
        _by_fragment(event, "path", wanted.get("path_pattern", ())),
        _by_fragment(event, "command", wanted.get("command_pattern", ())),
        _by_name(event, "tool", wanted.get("tool", ())),
        _by_name(event, "kind", wanted.get("kind", ())),
        _by_fragment(event, "command", [program_of(words) for words in wanted.get("command", ())]),
    ]
    if "tests" in wanted:  # a shell runs them, or a tool of no kind waits for a run to end
        options.append([[(event, "kind", "shell")], [(event, "kind", "")]])
    # Any one of a field's globs may be the one that matches, so each needs a key.
    return [option for option in options if option and all(option)]


def _by_name(event: str, shelf: str, globs: Sequence[str]) -> Option:
    return [[(event, shelf, glob)] if literals(glob) == [glob] else [] for glob in globs]


def _by_fragment(event: str, shelf: str, globs: Sequence[str]) -> Option:
    if sum(map(len, globs)) > _MAX_GLOB_CHARS:
        return []
    option = []
    for glob in globs:
        keys = [(event, "part", part) for part in whole_parts(glob)] if shelf == "path" else []
        for run in literals(glob):
            starts = range(len(run) - FRAGMENT_CHARS + 1)
            keys += [(event, shelf, run[at : at + FRAGMENT_CHARS]) for at in starts]
            if not starts:
                keys.append((event, "short " + shelf, run))
        option.append(keys)
    return option


def candidates(index: Index, event: Event) -> list[int]:
    """Rule numbers, in order."""
    found: set[int] = set()
    for name, shelf in index.get(event.name, {}).items():
        for text in _shown_by(event, name, shelf):
            if text in shelf:
                found.update(shelf[text])
    return sorted(found) if found else []


def _shown_by(event: Event, name: str, shelf: Shelf) -> Iterable[str]:
    """What to look up on a shelf."""
    if name == "part":
        parts: list[str] = []
        for file in event.files:
            for form in file.forms:
                parts += form.split("/")
        return parts
    if name == "tool":
        return event.names
    if name == "kind":
        return {event.kind, *[file.kind for file in event.files]}
    if name in ("signal", "any"):
        return (event.signal, "")
    if name in ("command", "short command"):
        return _fragments("\n".join(event.spellings), name, shelf)
    paths = [form for file in event.files for form in file.forms]
    return _fragments("\n".join(paths), name, shelf)


def _fragments(text: str, name: str, shelf: Shelf) -> Iterable[str]:
    if not text:
        return ()
    # Look for each key in the text, or look up each fragment of the text: whichever is less work.
    if len(shelf) < len(text) or len(text) > len(_WINDOWS) or name.startswith("short"):
        return [key for key in shelf if key in text]
    return {text[window] for window in _WINDOWS[: len(text)]}
