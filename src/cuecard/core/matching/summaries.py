"""What a rulebook must know of a rule. With it, a book is made without unpacking its rules."""

from __future__ import annotations

import marshal

from cuecard.core.matching.rules import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.matching.index import Key

    Names = Sequence[str]
    PackedSummary = tuple[int, str, str, str, Names, Names, bool, Sequence[Key], bytes]


class Summary:
    """`keys` say where the rule is filed in the index. Its first rulebook chooses them."""

    def __init__(
        self,
        priority: int,
        name: str,
        scope: str,
        id: str,
        signals: Sequence[str],
        fields: Sequence[str],
        counts_edits: bool,
        keys: Sequence[Key],
        rule: Rule | bytes,
    ) -> None:
        self.priority = priority
        self.name = name
        self.scope = scope
        self.id = id
        self.signals = signals
        self.fields = fields  # the names of the trigger fields that it uses
        self.counts_edits = counts_edits  # in its history
        self.keys = keys
        self.rule = rule

    @classmethod
    def of(cls, rule: Rule) -> Summary:
        conditions = rule.conditions()
        for condition in conditions:  # the list grows, so that a `not` in a `not` is reached too
            conditions += condition.negated
        wanted = [condition.wanted for condition in conditions]
        return cls(
            rule.priority,
            rule.name,
            rule.scope,
            rule.id,
            signals=tuple(signal for fields in wanted for signal in fields.get("signal", ())),
            fields=tuple({name for fields in wanted for name in fields}),
            counts_edits=any(clause.counts_edits for clause in rule.clauses),
            keys=(),
            rule=rule,
        )

    def pack(self) -> PackedSummary:
        """The arguments that make it again, as plain data."""
        identity = self.priority, self.name, self.scope, self.id
        needs = self.signals, self.fields, self.counts_edits
        return *identity, *needs, self.keys, packed(self.rule)


def packed(rule: Rule | bytes) -> bytes:
    return rule if isinstance(rule, bytes) else marshal.dumps(rule.pack())


def unpacked(rule: Rule | bytes) -> Rule:
    return Rule.unpack(marshal.loads(rule)) if isinstance(rule, bytes) else rule
