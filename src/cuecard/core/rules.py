"""A rule is a reminder, compiled: its conditions, and the fields that they test."""

from __future__ import annotations

from cuecard.core.events import EVENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, Literal

    from cuecard.core.events import Event

    Fields = Mapping[str, "Field"]
    Packed = dict[str, Any]  # plain data, for the cache


CALLS = ("after_tool", "before_tool")
WITH_FILES = (*CALLS, "signal")
ANY_EVENT = (*EVENTS, "signal")
RUNNING = "running"  # in the index, in place of an event: a call that was let through
LASTING = "lasting-"  # the start of the key of a clause that outlives a rollback
_FILE_KINDS = {"edit", "read", "delete"}
_PREPOSITIONS = {"before_tool": "before", "after_tool": "after"}


class Field:
    """A trigger field. Loading, `why`, `check`, the JSON Schema and the docs all follow from this.

    Args:
        form: how its value is written. `loading/forms.py` validates and compiles each form.
        test: is given the compiled value and a `Match`, which it may narrow.
        about: what the field picks out, `files` or `commands`, if it does.
        events: those that have what the field looks at.
        kinds: it matches only calls of these kinds, which lets the index pass over the others.
        is_fact: it looks at the disk or git, so it is tested only when all else matches.
        only_excludes: it can rule an event out, but picks out nothing.
    """

    def __init__(
        self,
        name: str,
        form: str,
        test: Callable[..., bool],
        meaning: str,
        *,
        about: Literal["files", "commands", ""] = "",
        events: Sequence[str] = CALLS,
        choices: Sequence[str] = (),
        kinds: Sequence[str] = (),
        is_fact: bool = False,
        only_excludes: bool = False,
    ) -> None:
        self.name = name
        self.form = form
        self.test = test
        self.meaning = meaning
        self.about = about
        self.events = events
        self.choices = choices
        self.kinds = kinds
        self.is_fact = is_fact
        self.only_excludes = only_excludes


class Condition:
    """One trigger, for one event. All its fields must match, and none of those under its `not`.

    `wanted` holds each field's compiled value, in the order in which they are tested. `written`
    says in words what each of them needs, and `words` says it of the whole.

    `bound` and `compared` are the `<name>`s that its values bind, and only compare with.
    `in_doubt`: whether a value matches if it cannot be read for certain.
    """

    def __init__(
        self,
        event: str,
        wanted: Mapping[str, Any],
        written: Mapping[str, str],
        words: str,
        negated: Sequence[Condition],
        fields: Fields,
        bound: Sequence[str] = (),
        compared: Sequence[str] = (),
        in_doubt: bool = False,
    ) -> None:
        self.event = event
        self.bound, self.compared, self.in_doubt = bound, compared, in_doubt
        self.wanted = wanted
        self.written = written
        self.words = words
        self.negated = negated
        self.fields = [fields[name] for name in wanted]
        self._known = fields
        self.cheap_fields = [field for field in self.fields if not field.is_fact]
        # A comparison with a name is tested again with the facts, when `when` has bound it too.
        self.fact_fields = [
            field for field in self.fields if field.is_fact or (compared and field.form == "values")
        ]
        subjects = {field.about for field in self.fields if not field.only_excludes}
        self.about_commands = "commands" in subjects
        kinds = set(wanted.get("kind", ()))
        self.about_files = "files" in subjects or bool(kinds and kinds <= _FILE_KINDS)
        self.kinds = kinds.union(*[field.kinds for field in self.fields])  # none: any
        self.fact_negated = [one for one in negated if one.needs_facts or one.has_names]
        self.cheap_negated = [one for one in negated if one not in self.fact_negated]
        self.needs_facts: bool = bool(self.fact_fields or self.fact_negated)
        self.needs_command = "command" in wanted or "command_pattern" in wanted
        self.has_names: bool = bool(bound) or "<" in "".join(wanted.get("path_pattern", ()))

    def may_match(self, event: Event) -> bool:
        """A quick look, which rules out most events without a test of any field."""
        if self.event != event.name or (self.needs_command and not event.command):
            return False
        if not self.kinds or event.kind in self.kinds:
            return True
        return not self.kinds.isdisjoint([file.kind for file in event.files])

    def rank(self, name: str) -> int:
        """How late a field is tested, among all that there are. `not` comes last."""
        return [*self._known, "not"].index(name)

    @property
    def counts_edits(self) -> bool:
        """Whether an edit that no call shows could match it."""
        kinds = self.wanted.get("kind", ("edit",))
        changes_files = "edit" in kinds or "delete" in kinds
        return self.event == "after_tool" and self.about_files and changes_files

    @property
    def occasion(self) -> str:
        """Such as "before an edit"."""
        return f"{_PREPOSITIONS.get(self.event, 'at')} {self.words}"


class Clause:
    """One entry of `when` or `unless`. Its `key` names its count in the session's history."""

    __slots__ = ("events", "key", "seen", "since", "step", "times")

    def __init__(
        self,
        key: str,
        seen: Sequence[Condition],
        since: Sequence[Condition],
        times: int,
        step: str = "",
    ) -> None:
        self.key, self.seen, self.since, self.times = key, seen, since, times
        self.step = step
        self.events = {condition.event for condition in (*seen, *since)}

    @property
    def counts_edits(self) -> bool:
        return any(condition.counts_edits for condition in (*self.seen, *self.since))

    @property
    def in_doubt(self) -> bool:
        """Whether it counts what only may have happened."""
        return any(condition.in_doubt for condition in self.seen)

    @property
    def ends_in_doubt(self) -> bool:
        return any(condition.in_doubt for condition in self.since)

    def counted(self, times: int) -> str:
        """What it counts, and from where."""
        return _any_of(self.seen) + (f" {times} times" if times > 1 else "") + self._stretch()

    def as_met(self) -> str:
        times = f" at least {self.times} times" if self.times > 1 else ""
        since = f", with no {_any_of(self.since, bare=True)} since" if self.since else ""
        return f"after {_any_of(self.seen)}{times}{since}"

    def as_unmet(self) -> str:
        if self.times > 1:
            return f"with {_any_of(self.seen)} fewer than {self.times} times{self._stretch()}"
        return f"with no {_any_of(self.seen, bare=True)}{self._stretch() or ' so far'}"

    def _stretch(self) -> str:
        return f" since the last {_any_of(self.since, bare=True)}" if self.since else ""


def _any_of(conditions: Sequence[Condition], bare: bool = False) -> str:
    """`bare` leaves out the article that each starts with."""
    named = [
        f"an attempt at {one.words}" if one.event == "before_tool" else one.words
        for one in conditions
    ]
    return listed([one.partition(" ")[2] if bare else one for one in named], 200)


def listed(items: Sequence[str], room: int, conjunction: str = "or") -> str:
    """The first, and those after it that fit into `room` characters. The rest are counted."""
    items = list(dict.fromkeys(items))
    shown = 1
    while shown < len(items) and sum(map(len, items[: shown + 1])) <= room:
        shown += 1
    rest = [f"{len(items) - shown} more"] if items[shown:] else []
    return f" {conjunction} ".join(items[:shown] + rest)


class Rule:
    """`loading/fields.py` says what the fields of a reminder mean. The others:

    Args:
        scope: the subfolder whose `.cuecard/` it comes from, relative to the project.
        template: its text, with the tag around it.
        uses: the names of the values in that text.
        is_live: one of those values is filled in only when the cue is delivered.
        trusted: its `run` is the user's own, and needs no `cuecard trust`.
        learned: for one that `learn` wrote, and that holds or sends back: a digest of its file.
        write: makes the text from the event, in place of the template.
    """

    def __init__(
        self,
        name: str,
        *,
        source: str = "",
        scope: str = "",
        template: str = "",
        uses: Sequence[str] = (),
        is_live: bool = False,
        triggers: Sequence[Condition] = (),
        when: Sequence[Clause] = (),
        unless: Sequence[Clause] = (),
        expect: Sequence[Condition] = (),
        action: str = "hold",
        shadow: bool = False,
        learned: str = "",
        run: Sequence[str] = (),
        trusted: bool = False,
        cooldown: int | None = None,
        once: bool = False,
        every: int = 0,
        per: str = "session",
        priority: int = 50,
        even_if_asking: bool = False,
        predicate: Callable[[Event], object] | None = None,
        write: Callable[[Event], object] | None = None,
    ) -> None:
        self.name = name
        self.source = source
        self.scope = scope
        self.template = template
        self.uses = uses
        self.is_live = is_live
        self.triggers = triggers
        self.when = when
        self.unless = unless
        self.clauses = [*when, *unless]
        self.expect = expect
        self.action = action
        self.shadow = shadow
        self.learned = learned
        self.run = run
        self.trusted = trusted
        self.cooldown = cooldown
        self.once = once
        self.every = every
        self.per = per
        self.priority = priority
        self.even_if_asking = even_if_asking
        self.predicate = predicate
        self.write = write

    @property
    def id(self) -> str:
        """Unlike the name, it differs between two subfolders."""
        return f"{self.scope}/{self.name}" if self.scope else self.name

    @property
    def judges_stops(self) -> bool:
        return any(condition.event == "stop" for condition in self.triggers)

    def guards(self, event: Event) -> bool:
        """Whether it asks about or denies this call. Then it applies each time, however paced."""
        return self.action in ("ask", "deny") and event.name == "before_tool"

    @property
    def interrupts(self) -> bool:
        """Whether it can keep a call from running, or send a stop back."""
        events = {condition.event for condition in self.triggers}
        is_in_time = "before_tool" in events or "stop" in events
        return is_in_time and self.action != "note" and not self.shadow

    def conditions(self) -> list[Condition]:
        """All that make an event matter to this rule."""
        found = list(self.triggers)
        for clause in self.clauses:
            found += [*clause.seen, *clause.since]
        return found

    def while_running(self) -> list[Condition]:
        """Those for which a call counts as soon as it is let through. See `running.py`."""
        if not any(condition.event == "before_tool" for condition in self.triggers):
            return []
        found = [one for clause in self.when for one in clause.seen]
        found += [one for clause in self.unless for one in clause.since]
        return [condition for condition in found if condition.event == "after_tool"]

    def in_words(self, occasion: str, run_ends: str) -> str:
        """An occasion, with what the history and the rule's command must add to it."""
        parts = [occasion, *(clause.as_met() for clause in self.when if not clause.step)]
        parts += [clause.as_unmet() for clause in self.unless if not clause.step]
        if steps := [clause.step for clause in self.clauses if clause.step]:
            parts.append(f"while {listed(steps, 200)} is missing")
        if self.run:
            parts.append(run_ends.format(" ".join(self.run)))
        return ", ".join(parts)

    def pack(self) -> Packed:
        """Defaults are left out, since each hook reads all of it."""
        defaults = vars(Rule(""))
        packed = {name: value for name, value in vars(self).items() if value != defaults[name]}
        packed.pop("clauses", None)
        for name in ("triggers", "expect"):
            packed[name] = _pack(getattr(self, name))
        for name in ("when", "unless"):
            clauses = getattr(self, name)
            packed[name] = [
                (c.key, _pack(c.seen), _pack(c.since), c.times, c.step) for c in clauses
            ]
        return packed

    @classmethod
    def unpack(cls, packed: Packed, fields: Fields) -> Rule:
        given = dict(packed)
        for name in ("triggers", "expect"):
            given[name] = _unpack(packed[name], fields)
        for name in ("when", "unless"):
            given[name] = [
                Clause(key, _unpack(seen, fields), _unpack(since, fields), times, step)
                for key, seen, since, times, step in packed[name]
            ]
        return cls(**given)


def _pack(conditions: Sequence[Condition]) -> list[Any]:
    return [
        (c.event, c.wanted, c.written, c.words, _pack(c.negated), c.bound, c.compared, c.in_doubt)
        for c in conditions
    ]


def _unpack(packed: list[Any], fields: Fields) -> list[Condition]:
    return [
        Condition(event, wanted, written, words, _unpack(negated, fields), fields, *rest)
        for event, wanted, written, words, negated, *rest in packed
    ]
