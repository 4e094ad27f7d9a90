"""All that is in force for a session: the rules, the senses that they use, and the settings.

An index finds the few rules that an event could concern, without a look at the others.
`loading/indexing.py` makes it.
"""

from __future__ import annotations

import marshal

from cuecard.core.paths import is_under
from cuecard.core.rules import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from cuecard.core.events import Event
    from cuecard.core.rules import Fields
    from cuecard.settings import Settings

    Shelf = dict[str, list[int]]  # rule numbers, by a name or a fragment that they need
    Index = dict[str, dict[str, Shelf]]  # by the event's name, then by the shelf's
    Parts = frozenset[tuple[str, str]]  # a sense's name, and that of a method or field that it has

FRAGMENT_CHARS = 4
_LONG_TEXT = 256
_LOOK_UP_COST = 4  # of one fragment, in searches for a key


class Rulebook:
    """The rules of one folder, in firing order. From a cache, each stays packed until needed.

    Args:
        numbers: each rule's place in `rules`, by its id.
        senses: the parts of those that the rules use.
        signals: globs of the signals that a rule listens to.
        scope: the subfolder that the rules are for.
        replaces: the names of the rules from above that give way there.
    """

    nested: Sequence[Rulebook] = ()  # the books of the subfolders that a session has worked in

    def __init__(
        self,
        *,
        rules: list[Rule | bytes],
        numbers: Mapping[str, int],
        index: Index,
        senses: Parts,
        fields: Fields,
        signals: Sequence[str],
        settings: Settings,
        scope: str,
        replaces: frozenset[str],
    ) -> None:
        self._rules = rules
        self._numbers = numbers
        self._index = index
        self._fields = fields
        self.senses = senses
        self.signals = signals
        self.settings = settings
        self.scope = scope
        self.replaces = replaces

    def pack(self) -> dict[str, object]:
        """Its arguments as plain data, apart from the fields and the settings."""
        return {
            "rules": [packed(rule) for rule in self._rules],
            "numbers": self._numbers,
            "index": self._index,
            "senses": self.senses,
            "signals": self.signals,
            "scope": self.scope,
            "replaces": self.replaces,
        }

    def with_nested(self, books: Sequence[Rulebook]) -> Rulebook:
        """This book together with those of some subfolders."""
        stack = Rulebook.__new__(Rulebook)
        vars(stack).update(vars(self))
        stack.nested = books
        stack.senses = self.senses.union(*(book.senses for book in books))
        stack.signals = [signal for book in (self, *books) for signal in book.signals]
        return stack

    def rules(self) -> list[Rule]:
        own = [self._rule(number) for number in range(len(self._rules))]
        return _in_order(own, [book.rules() for book in self.nested])

    def named(self, id: str) -> Rule | None:
        for book in (self, *self.nested):
            if id in book._numbers:
                return book._rule(book._numbers[id])
        return None

    def concerned(self, event: Event, filed_as: str = "") -> list[Rule]:
        """Every rule that the event could fire or count for, and perhaps a few more."""
        numbers: list[int] = []
        for name, shelf in self._index.get(filed_as or event.name, {}).items():
            for text in _shown_by(event, name, shelf):
                if text in shelf:
                    numbers += shelf[text]
        own = [self._rule(number) for number in sorted(set(numbers))] if numbers else []
        if not self.nested:
            return own
        return _in_order(own, [book.concerned(event, filed_as) for book in self.nested])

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
            rule = self._rules[number] = unpacked(rule, self._fields)
        return rule


def packed(rule: Rule | bytes) -> bytes:
    return rule if isinstance(rule, bytes) else marshal.dumps(rule.pack())


def unpacked(rule: Rule | bytes, fields: Fields) -> Rule:
    return Rule.unpack(marshal.loads(rule), fields) if isinstance(rule, bytes) else rule


def _in_order(own: list[Rule], nested: list[list[Rule]]) -> list[Rule]:
    rules = [*own, *(rule for rules in nested for rule in rules)]
    return sorted(rules, key=lambda rule: (rule.priority, rule.name, rule.scope))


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
    if name == "outcome":
        return ("error",) if event.ok is False else ()
    if name in ("command", "short command"):
        return _fragments("\n".join(event.spellings), name, shelf) if event.spellings else ()
    paths = [form for file in event.files for form in file.forms]
    return _fragments("\n".join(paths), name, shelf)


def _fragments(text: str, name: str, shelf: Shelf) -> Iterable[str]:
    if not text:
        return ()
    # Look for each key in the text, or look up each fragment of the text: whichever is less work.
    if len(shelf) < _LOOK_UP_COST * len(text) or len(text) > _LONG_TEXT or name.startswith("short"):
        return [key for key in shelf if key in text]
    return {text[at : at + FRAGMENT_CHARS] for at in range(len(text))}
