"""Make a rulebook, with the index that finds the few rules that an event could concern.

Each condition is filed under one thing that it needs: a signal, a tool, a kind, a failure, a whole
part of a path, or a fragment of a path or command. The rarest is chosen, unless too many are filed
under it already.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cuecard import senses
from cuecard.calls.arguments import program_of
from cuecard.core.globs import with_names
from cuecard.core.rules import (
    FRAGMENT_CHARS,
    RUNNING,
    Clause,
    Condition,
    Rule,
    Rulebook,
    packed,
    unpacked,
)
from cuecard.loading.compile import may_doubt
from cuecard.settings import Settings

if TYPE_CHECKING:
    from cuecard.core.rules import Index

Key = tuple[str, str, str]  # an event's name, a shelf, and a name or fragment on that shelf
# One way to file a condition. For each of a field's globs, the keys that would do for it.
Option = list[list[Key]]

_COMMON = 16  # a tool or a kind is met far more often than a fragment
_MAX_GLOB_CHARS = 20_000  # to file a field with more would take longer than it saves


@dataclass
class Summary:
    """What a rulebook must know of a rule. With it, a book is made without unpacking its rules."""

    priority: int
    name: str
    id: str
    signals: Sequence[str]
    senses: Sequence[str]
    keys: Sequence[Key]  # where it is filed. Its first rulebook chooses them.
    rule: Rule | bytes
    wariness: Sequence[tuple[str, int]]  # of each clause, with its key

    @classmethod
    def of(cls, rule: Rule) -> Summary:
        signals = [glob for one in all_conditions(rule) for glob in one.wanted.get("signal", ())]
        used = senses.used_by(rule, fields_of(rule), signals)
        wariness = [(clause.key, _wariness(clause)) for clause in rule.clauses]
        return cls(rule.priority, rule.name, rule.id, signals, used, (), rule, wariness)

    def pack(self) -> dict[str, Any]:
        return {**vars(self), "rule": packed(self.rule)}


def all_conditions(rule: Rule) -> list[Condition]:
    conditions = [*rule.conditions(), *rule.expect]
    for condition in conditions:  # the list grows, so that a `not` in a `not` is reached too
        conditions += condition.negated
    return conditions


def fields_of(rule: Rule) -> set[str]:
    """The names of the trigger fields that it uses."""
    return {name for condition in all_conditions(rule) for name in condition.wanted}


def rulebook(
    rules: Iterable[Rule | Summary],
    settings: Settings,
    scope: str = "",
    replaces: Iterable[str] = (),
    stacks: bool = False,
) -> Rulebook:
    """`stacks`: subfolders can add rules. A script may be the first to reach such a folder."""
    summaries = [one if isinstance(one, Summary) else Summary.of(one) for one in rules]
    summaries.sort(key=lambda summary: (summary.priority, summary.name))
    used = {name for summary in summaries for name in summary.senses}
    used |= {"changes"} if stacks else set()
    fields = senses.fields()

    # A rule keeps its place in the index, so that one new rule among thousands is cheap.
    new = [summary for summary in summaries if not summary.keys]
    taken = (key for summary in summaries for key in summary.keys)
    chosen = _choose_keys([unpacked(summary.rule, fields) for summary in new], taken)
    for summary, keys in zip(new, chosen, strict=True):
        summary.keys = keys

    return Rulebook(
        rules=_with_own_counts(summaries),
        numbers={summary.id: number for number, summary in enumerate(summaries)},
        index=_index(summary.keys for summary in summaries),
        senses=senses.parts_of(used),
        fields=fields,
        signals=sorted({signal for summary in summaries for signal in summary.signals}),
        settings=settings,
        scope=scope,
        replaces=frozenset(replaces),
    )


def _wariness(clause: Clause) -> int:
    """2 if it counts a value that cannot be read, 1 if such a value ends it, and else 0."""
    if clause.in_doubt and any(map(may_doubt, clause.seen)):
        return 2
    return int(clause.ends_in_doubt and any(map(may_doubt, clause.since)))


def _with_own_counts(summaries: Sequence[Summary]) -> list[Rule | bytes]:
    """Entries that are written alike share a count, unless they take a doubt differently.

    Then the wariest keeps the key, under which stored sessions and earlier releases count.
    """
    wariest = dict(sorted(pair for summary in summaries for pair in summary.wariness))

    def apart(clause: Clause) -> Clause:
        twin = copy.copy(clause)
        if _wariness(clause) != wariest[clause.key]:
            twin.key += f":{_wariness(clause)}"
        return twin

    rules = []
    for summary in summaries:
        rule = summary.rule
        if any(wariest[key] != wariness for key, wariness in summary.wariness):
            rule = copy.copy(unpacked(rule, senses.fields()))
            rule.when, rule.unless = list(map(apart, rule.when)), list(map(apart, rule.unless))
            rule.clauses = [*rule.when, *rule.unless]
        rules.append(rule)
    return rules


def _choose_keys(rules: Sequence[Rule], taken: Iterable[Key]) -> list[list[Key]]:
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
            best = _best(options, wanted, filed) or [(condition.event, "any", "")]
            keys += best
            if condition in rule.while_running():
                keys += [(RUNNING, shelf, text) for _, shelf, text in best]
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


def _index(keys_of_rules: Iterable[Sequence[Key]]) -> Index:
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
    if wanted.get("outcome") == "error":
        options.append([[(event, "outcome", "error")]])
    options += [[[(event, "kind", kind)] for kind in field.kinds] for field in condition.fields]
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


def literals(glob: str) -> list[str]:
    """Runs of text that every match of an expanded glob must contain."""
    return [run for run in _with_only_stars(glob).split("*") if run]


def whole_parts(glob: str) -> list[str]:
    """The folders and the file that every matching path must have, such as `db` in `*/db/*.py`."""
    return [part for part in _with_only_stars(glob).split("/") if part and "*" not in part]


def _with_only_stars(glob: str) -> str:
    """A glob that matches at least as much, and has no other wildcard."""
    plain = with_names(glob, {}).removeprefix("./")
    if "[" in plain:
        first_bracket, last_bracket = plain.index("["), max(plain.rfind("]"), plain.rfind("["))
        plain = plain[:first_bracket] + "*" + plain[last_bracket + 1 :]
    return plain.replace("?", "*")
