"""A rule is a reminder, compiled and ready to match."""

from __future__ import annotations

from cuecard.core.matching.conditions import Condition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from cuecard.core.events import Event


class Clause:
    """One entry of `when` or `unless`. Its `key` names its count in the session's history."""

    __slots__ = ("key", "seen", "since", "times")

    def __init__(
        self, key: str, seen: Sequence[Condition], since: Sequence[Condition], times: int
    ) -> None:
        self.key, self.seen, self.since, self.times = key, seen, since, times

    @property
    def counts_edits(self) -> bool:
        """Whether an edit that no call shows could matter to it."""
        return any(counts_edits(condition) for condition in (*self.seen, *self.since))

    def __str__(self) -> str:
        text = " or ".join(map(str, self.seen))
        if self.times > 1:
            text += f" {self.times} times"
        if self.since:
            text += " since " + " or ".join(map(str, self.since))
        return text


def counts_edits(condition: Condition) -> bool:
    kinds = condition.wanted.get("kind", ("edit",))
    changes_files = "edit" in kinds or "delete" in kinds
    return condition.event == "after_tool" and condition.about_files and changes_files


class Rule:
    """`loading/fields.py` says what the fields of a reminder mean. The others:

    Args:
        scope: the subfolder whose `.cuecard/` it comes from, relative to the project.
        template: its text, with the tag around it.
        uses: the names of the values in that text.
        trusted: its `run` is the user's own, and needs no `cuecard trust`.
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
        triggers: Sequence[Condition] = (),
        when: Sequence[Clause] = (),
        unless: Sequence[Clause] = (),
        expect: Sequence[Condition] = (),
        action: str = "hold",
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
        self.triggers = triggers
        self.when = when
        self.unless = unless
        self.expect = expect
        self.action = action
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
    def shows_plan(self) -> bool:
        return "plan" in self.uses

    @property
    def clauses(self) -> list[Clause]:
        return [*self.when, *self.unless]

    def guards(self, event: Event) -> bool:
        """Whether it asks about or denies this call. Then it applies each time, however paced."""
        return self.action != "hold" and event.name == "before_tool"

    def conditions(self) -> list[Condition]:
        """All that make an event matter to this rule."""
        found = list(self.triggers)
        for clause in self.clauses:
            found += [*clause.seen, *clause.since]
        return found

    def pack(self) -> dict[str, Any]:
        """Plain data, for the cache. Defaults are left out, since each hook reads all of it."""
        defaults = vars(Rule(""))
        return {
            **{name: value for name, value in vars(self).items() if value != defaults[name]},
            "triggers": _pack(self.triggers),
            "expect": _pack(self.expect),
            "when": [_pack_clause(clause) for clause in self.when],
            "unless": [_pack_clause(clause) for clause in self.unless],
        }

    @classmethod
    def unpack(cls, packed: dict[str, Any]) -> Rule:
        rule = cls(**packed)
        rule.triggers, rule.expect = _unpack(packed["triggers"]), _unpack(packed["expect"])
        rule.when = [_unpack_clause(*clause) for clause in packed["when"]]
        rule.unless = [_unpack_clause(*clause) for clause in packed["unless"]]
        return rule


def _pack(conditions: Sequence[Condition]) -> list[Any]:
    return [condition.pack() for condition in conditions]


def _unpack(packed: list[Any]) -> list[Condition]:
    return [Condition.unpack(condition) for condition in packed]


def _pack_clause(clause: Clause) -> tuple[str, list[Any], list[Any], int]:
    return clause.key, _pack(clause.seen), _pack(clause.since), clause.times


def _unpack_clause(key: str, seen: list[Any], since: list[Any], times: int) -> Clause:
    return Clause(key, _unpack(seen), _unpack(since), times)
