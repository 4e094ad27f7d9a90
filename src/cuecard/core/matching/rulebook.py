"""All that is in force for a session: rules, their index, and the settings."""

from __future__ import annotations

from cuecard.core.calls.paths import is_under
from cuecard.core.events import OWN_SIGNALS
from cuecard.core.matching import index
from cuecard.core.matching.globs import any_match
from cuecard.core.matching.summaries import Summary, packed, unpacked
from cuecard.core.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from cuecard.core.events import Event
    from cuecard.core.matching.rules import Rule

_ON_ADDED_LINES = ("added_regex", "syntax", "substantial", "adds_key")
_ON_WHAT_WAS_MADE = ("loses_work", "test_suite")


class Rulebook:
    """The rules of one folder, in firing order. From a cache, each stays packed until needed.

    A subfolder's book has a `scope`, and `replaces` names the rules from above that give way there.
    """

    nested: Sequence[Rulebook] = ()  # the books of the subfolders that a session has worked in

    def __init__(
        self,
        rules: Iterable[Rule | Summary],
        settings: Settings,
        scope: str = "",
        replaces: Iterable[str] = (),
    ) -> None:
        summaries = [one if isinstance(one, Summary) else Summary.of(one) for one in rules]
        summaries.sort(key=_firing_order)
        _choose_missing_keys(summaries)
        self._rules = [summary.rule for summary in summaries]
        self._numbers = {summary.id: number for number, summary in enumerate(summaries)}
        self._index = index.build(summary.keys for summary in summaries)
        self.settings = settings
        self.scope = scope
        self.replaces = set(replaces)

        # What no rule listens to is not worked out.
        globs = list({signal for summary in summaries for signal in summary.signals})
        self.signals = {*globs, *(name for name in OWN_SIGNALS if any_match(globs, (name,)))}
        fields = {name for summary in summaries for name in summary.fields}
        self.reads_added_lines = not fields.isdisjoint(_ON_ADDED_LINES)
        self.follows_work = not fields.isdisjoint(_ON_WHAT_WAS_MADE)
        counts_edits = any(summary.counts_edits for summary in summaries)
        self.follows_scripts = counts_edits or self.follows_work or "file-changed" in self.signals

    def with_nested(self, books: Sequence[Rulebook]) -> Rulebook:
        """This book together with those of some subfolders."""
        stack = Rulebook.__new__(Rulebook)
        vars(stack).update(vars(self))
        stack.nested = books
        stack.signals = self.signals.union(*(book.signals for book in books))
        stack.reads_added_lines = any(book.reads_added_lines for book in (self, *books))
        stack.follows_work = any(book.follows_work for book in (self, *books))
        stack.follows_scripts = any(book.follows_scripts for book in (self, *books))
        return stack

    def pack(self) -> dict[str, Any]:
        rules = [packed(rule) for rule in self._rules]
        return {**vars(self), "_rules": rules, "settings": self.settings.pack()}

    @classmethod
    def unpack(cls, fields: dict[str, Any]) -> Rulebook:
        book = cls.__new__(cls)
        vars(book).update(fields, settings=Settings.unpack(fields["settings"]))
        return book

    def rules(self) -> list[Rule]:
        own = [self._rule(number) for number in range(len(self._rules))]
        return self._with_nested(own, [book.rules() for book in self.nested])

    def named(self, id: str) -> Rule | None:
        for book in (self, *self.nested):
            if id in book._numbers:
                return book._rule(book._numbers[id])
        return None

    def concerned(self, event: Event) -> list[Rule]:
        """Every rule that the event could fire or count for, and perhaps a few more."""
        numbers = index.candidates(self._index, event)
        own = [self._rule(number) for number in numbers] if numbers else []
        if not self.nested:
            return own
        return self._with_nested(own, [book.concerned(event) for book in self.nested])

    def replaced_in(self, rule: Rule) -> Sequence[str]:
        """The subfolders below a rule's own in which it gives way."""
        return [
            book.scope
            for book in self.nested
            if rule.name in book.replaces
            and book.scope != rule.scope
            and is_under(book.scope, rule.scope)
        ]

    def _rule(self, number: int) -> Rule:
        rule = self._rules[number]
        if isinstance(rule, bytes):
            rule = self._rules[number] = unpacked(rule)
        return rule

    @staticmethod
    def _with_nested(own: list[Rule], nested: list[list[Rule]]) -> list[Rule]:
        return sorted([*own, *(rule for rules in nested for rule in rules)], key=_firing_order)


def _choose_missing_keys(summaries: list[Summary]) -> None:
    """A rule keeps its place in the index, so that one new rule among thousands is cheap."""
    new = [summary for summary in summaries if not summary.keys]
    taken = (key for summary in summaries for key in summary.keys)
    chosen = index.choose_keys([unpacked(summary.rule) for summary in new], taken)
    for summary, keys in zip(new, chosen, strict=True):
        summary.keys = keys


def _firing_order(rule: Rule | Summary) -> tuple[int, str, str]:
    return rule.priority, rule.name, rule.scope
