"""A condition is one trigger, compiled for one event. This tests it, field by field."""

from __future__ import annotations

from cuecard.core.matching.fields import FIELDS
from cuecard.core.matching.match import Match, Unknown
from cuecard.core.matching.paths import binding_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from cuecard.core.events import Event, File
    from cuecard.core.matching.fields import Field
    from cuecard.core.matching.rules import Rule
    from cuecard.core.scene import Scene

    PackedCondition = tuple[str, Mapping[str, Any], Mapping[str, str], Sequence[Any]]

_FILE_KINDS = {"edit", "read", "delete"}
_ORDER = {name: number for number, name in enumerate(FIELDS)}


class Condition:
    """All its fields must match, and none of the conditions under its `not`.

    `wanted` holds each field's compiled value, and `written` the same in its author's words.
    """

    def __init__(
        self,
        event: str,
        wanted: Mapping[str, Any],
        written: Mapping[str, str],
        negated: Sequence[Condition] = (),
    ) -> None:
        self.event = event
        self.wanted = wanted
        self.written = written
        self.negated = negated
        fields = [FIELDS[name] for name in sorted(wanted, key=_ORDER.__getitem__)]
        self.cheap_fields = [field for field in fields if not field.is_fact]
        self.fact_fields = [field for field in fields if field.is_fact]
        subjects = {field.about for field in fields if not field.only_excludes}
        self.about_commands = "commands" in subjects
        kinds = set(wanted.get("kind", ()))
        self.about_files = "files" in subjects or bool(kinds and kinds <= _FILE_KINDS)
        self.cheap_negated = [one for one in negated if not one.needs_facts]
        self.fact_negated = [one for one in negated if one.needs_facts]
        self.needs_facts: bool = bool(self.fact_fields or self.fact_negated)
        self.has_names = "<" in "".join(wanted.get("path_pattern", ()))

    def pack(self) -> PackedCondition:
        return self.event, self.wanted, self.written, [one.pack() for one in self.negated]

    @classmethod
    def unpack(cls, packed: PackedCondition) -> Condition:
        event, wanted, written, negated = packed
        return cls(event, wanted, written, [cls.unpack(one) for one in negated])

    def __str__(self) -> str:
        fields = [f"{name}: {text}" for name, text in self.written.items()]
        if self.event not in ("after_tool", "signal") or not fields:
            fields.insert(0, f"event: {self.event}")
        return "{" + ", ".join(fields) + "}"


class Miss:
    """The field at which a condition failed to match."""

    __slots__ = ("condition", "field", "unknown")

    def __init__(self, condition: Condition, field: str, unknown: bool = False) -> None:
        self.condition, self.field, self.unknown = condition, field, unknown

    def progress(self) -> int:
        """The higher, the closer it came to a match."""
        return -1 if self.field == "event" else _ORDER.get(self.field, len(_ORDER))

    def __str__(self) -> str:
        condition, field = self.condition, self.field
        if field == "event":
            signal = condition.written.get("signal")
            occasion = f"the signal {signal}" if signal else condition.event
            return f"event: it fires on {occasion}"
        wanted = condition.written.get(field) or _default(condition, field)
        if self.unknown:
            return f"{field}: needs {wanted}, which cannot be known here"
        if field == "not":
            return f"not: it matches {wanted}"
        if FIELDS[field].only_excludes:
            return f"{field}: it is among {wanted}"
        return f"{field}: needs {wanted}"


def _default(condition: Condition, field: str) -> str:
    value = condition.wanted[field]
    return value if isinstance(value, str) else ", ".join(value)


def match_event(
    scene: Scene, rule: Rule, condition: Condition, event: Event, from_above: bool
) -> list[Match] | Miss | str:
    """A condition's matches by all that the event itself shows, or why it has none.

    `from_above` is for a subfolder's rule: see `confine`.
    """
    match = Match(scene, condition, event)
    if rule.scope or scene.book.nested:
        from cuecard.core.matching.scopes import confine  # most projects have no such subfolder

        if not confine(match, rule, from_above):
            return f"scope: it applies only in {rule.scope or 'other folders'}"
    if miss := _test(match, condition.cheap_fields, condition.cheap_negated):
        return miss
    return _by_binding(match) if condition.has_names else [match]


def narrow_by_facts(match: Match) -> Miss | None:
    """Narrow a match by the fields that look at the project."""
    return _test(match, match.condition.fact_fields, match.condition.fact_negated)


def _by_binding(match: Match) -> list[Match]:
    """One match for each thing that the `<name>`s in its paths stand for."""
    globs = match.condition.wanted["path_pattern"]
    groups: dict[tuple[tuple[str, str], ...], list[File]] = {}
    for file in match.files:
        binding = binding_of(globs, file, match.scope) or {}
        groups.setdefault(tuple(binding.items()), []).append(file)
    matches = []
    for names, files in groups.items():
        one = match.copy()
        one.binding, one.files = dict(names), files
        matches.append(one)
    return matches


def _test(match: Match, fields: Sequence[Field], negated: Sequence[Condition]) -> Miss | None:
    condition, name = match.condition, ""
    try:
        for field in fields:
            name = field.name
            if not field.test(condition.wanted[name], match):
                return Miss(condition, name)
        name = "not"
        for other in negated:
            if not _without(other, match):
                return Miss(condition, name)
    except Unknown:
        return Miss(condition, name, unknown=True)
    return None


def _without(other: Condition, match: Match) -> bool:
    """Keep what the other condition does not match: command by command, or file by file."""
    mine = match.condition
    if other.about_commands and mine.about_commands and match.commands:
        kept = []
        for command in match.commands:
            trial = _trial(other, match)
            trial.commands, trial.whole_line = [command], False
            if not _holds(trial):
                kept.append(command)
        return match.keep_commands(kept)
    if other.about_files and match.own_files():
        kept_files = []
        for file in match.files:
            trial = _trial(other, match)
            trial.files = [file]
            if not _holds(trial):
                kept_files.append(file)
        return match.keep_files(kept_files)
    return not _holds(_trial(other, match))


def _trial(other: Condition, match: Match) -> Match:
    trial = match.copy()
    trial.condition = other
    return trial


def _holds(trial: Match) -> bool:
    condition = trial.condition
    miss = _test(trial, condition.cheap_fields, condition.cheap_negated) or narrow_by_facts(trial)
    if miss and miss.unknown:
        raise Unknown
    return miss is None
