"""A rule is a reminder, compiled: its conditions, and the fields that they test.

A rulebook has all that is in force for a session. Its index, which `loading/indexing.py` makes,
finds the few rules that an event could concern without a look at the others.
"""

from __future__ import annotations

import marshal

from cuecard.core.events import EVENTS
from cuecard.core.paths import is_under

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any, Literal

    from cuecard.core.events import Event
    from cuecard.settings import Settings

    Fields = Mapping[str, "Field"]
    Packed = dict[str, Any]  # plain data, for the cache
    Shelf = dict[str, list[int]]  # rule numbers, by a name or a fragment that they need
    Index = dict[str, dict[str, Shelf]]  # by the event's name, then by the shelf's
    Parts = frozenset[tuple[str, str]]  # a sense's name, and that of a method or field that it has

CALLS = ("after_tool", "before_tool")
WITH_FILES = (*CALLS, "signal")
ANY_EVENT = (*EVENTS, "signal")
GUARDS = ("ask", "deny")  # the actions that a call cannot get past by being repeated
RUNNING = "running"  # in the index, in place of an event: a call that was let through
LASTING = "lasting-"  # the start of the key of a clause that outlives a rollback
FRAGMENT_CHARS = 4
_FILE_KINDS = {"edit", "read", "delete"}
_PREPOSITIONS = {"before_tool": "before", "after_tool": "after"}
_LONG_TEXT = 256
_LOOK_UP_COST = 4  # of one fragment, in searches for a key


class Field:
    """A trigger field. Loading, `why`, `check`, the JSON Schema and the docs all follow from this.

    Args:
        test: is given the compiled value and a `Match`, which it may narrow. The field is named
            after it, and its docstring tells users what the field means.
        form: how its value is written. `loading/forms.py` validates and compiles each form.
        about: what the field picks out, `files` or `commands`, if it does.
        events: those that have what the field looks at.
        kinds: it matches only calls of these kinds, which lets the index pass over the others.
        is_fact: it looks at the disk or git, so it is tested only when all else matches.
        only_excludes: it can rule an event out, but picks out nothing.
    """

    def __init__(
        self,
        test: Callable[..., bool],
        form: str,
        about: Literal["files", "commands", ""] = "",
        events: Sequence[str] = CALLS,
        choices: Sequence[str] = (),
        kinds: Sequence[str] = (),
        is_fact: bool = False,
        only_excludes: bool = False,
    ) -> None:
        self.name = test.__name__.removeprefix("_")
        self.meaning = " ".join((test.__doc__ or "").split())
        self.test = test
        self.form = form
        self.about = about
        self.events = events
        self.choices = choices
        self.kinds = kinds
        self.is_fact = is_fact
        self.only_excludes = only_excludes


def field(form: str, **options: Any) -> Callable[[Callable[..., bool]], Field]:
    """Makes a function the test of a `Field`."""
    return lambda test: Field(test, form, **options)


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
        self.known = fields
        used = self.fields
        self.cheap_fields = [field.name for field in used if not field.is_fact]
        # A comparison with a name is tested again with the facts, when `when` has bound it too.
        self.fact_fields = [
            field.name for field in used if field.is_fact or (compared and field.form == "values")
        ]
        subjects = {field.about for field in used if not field.only_excludes}
        self.about_commands = "commands" in subjects
        kinds = set(wanted.get("kind", ()))
        self.about_files = "files" in subjects or bool(kinds and kinds <= _FILE_KINDS)
        self.kinds = kinds.union(*[field.kinds for field in used])  # none: any
        self.needs_facts: bool = bool(self.fact_fields) or any(one.is_late for one in negated)
        self.needs_command = "command" in wanted or "command_pattern" in wanted
        self.has_names: bool = bool(bound) or "<" in "".join(wanted.get("path_pattern", ()))

    @property
    def fields(self) -> list[Field]:
        return [self.known[name] for name in self.wanted]

    @property
    def is_late(self) -> bool:
        """Under a `not`: whether it can be tested only with the facts, when its names are bound."""
        return self.needs_facts or self.has_names

    def may_match(self, event: Event) -> bool:
        """A quick look, which rules out most events without a test of any field."""
        if self.event != event.name or (self.needs_command and not event.command):
            return False
        if not self.kinds or event.kind in self.kinds:
            return True
        return not self.kinds.isdisjoint([file.kind for file in event.files])

    def rank(self, name: str) -> int:
        """How late a field is tested, among all that there are. `not` comes last."""
        return [*self.known, "not"].index(name)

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
    """`loading/fields.py` says what the fields of a reminder mean. These are their defaults."""

    source = ""
    scope = ""  # the subfolder whose `.cuecard/` it comes from, relative to the project
    template = ""  # its text, with the tag around it
    uses: Sequence[str] = ()  # the names of the values in that text
    is_live = False  # one of those values is filled in only when the cue is delivered
    triggers: Sequence[Condition] = ()
    when: Sequence[Clause] = ()
    unless: Sequence[Clause] = ()
    expect: Sequence[Condition] = ()
    action = "hold"
    shadow = False
    learned = ""  # for one that `learn` wrote, and that holds or sends back: a digest of its file
    run: Sequence[str] = ()
    trusted = False  # its `run` is the user's own, and needs no `cuecard trust`
    cooldown: int | None = None
    once = False
    every = 0
    per = "session"
    priority = 50
    even_if_asking = False
    predicate: Callable[[Event], object] | None = None
    write: Callable[[Event], object] | None = None  # makes the text, in place of the template

    def __init__(self, name: str, **given: Any) -> None:
        self.name = name
        vars(self).update(given)
        self.clauses = [*self.when, *self.unless]

    @property
    def id(self) -> str:
        """Unlike the name, it differs between two subfolders."""
        return f"{self.scope}/{self.name}" if self.scope else self.name

    @property
    def judges_stops(self) -> bool:
        return any(condition.event == "stop" for condition in self.triggers)

    def guards(self, event: Event) -> bool:
        """Whether it asks about or denies this call. Then it applies each time, however paced."""
        return self.action in GUARDS and event.name == "before_tool"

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
        """Those for which a call counts as soon as it is let through. See `history.py`."""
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
        packed = {name: one for name, one in vars(self).items() if one != getattr(Rule, name, None)}
        del packed["clauses"]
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


def _pack(conditions: Sequence[Condition]) -> list[Packed]:
    """With what was worked out from their fields, so that a hook imports only those it tests."""
    return [{**vars(one), "negated": _pack(one.negated), "known": None} for one in conditions]


def _unpack(packed: list[Packed], fields: Fields) -> list[Condition]:
    conditions = []
    for given in packed:
        condition = Condition.__new__(Condition)
        vars(condition).update(given, negated=_unpack(given["negated"], fields), known=fields)
        conditions.append(condition)
    return conditions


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
        paths = ""  # a fragment that spans two of them only finds a rule too many
        for file in event.files:
            paths += "/".join(file.forms) + "/"
        for name, shelf in self._index.get(filed_as or event.name, {}).items():
            for key in _shown_by(event, paths, name, shelf):
                if key in shelf:
                    numbers += shelf[key]
        own = list(map(self._rule, sorted(set(numbers)))) if numbers else []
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


def _shown_by(event: Event, paths: str, name: str, shelf: Shelf) -> Iterable[str]:
    """What to look up on a shelf."""
    if name == "part":
        return paths.split("/")
    if name == "tool":
        return event.names
    if name == "kind":
        return {event.kind, *[file.kind for file in event.files]}
    if name in ("signal", "any"):
        return (event.signal, "")
    if name == "outcome":
        return ("error",) if event.ok is False else ()
    text = paths if name in ("path", "short path") else "\n".join(event.spellings)
    if not text:
        return ()
    # Look for each key in the text, or look up each fragment of the text: whichever is less work.
    if len(shelf) < _LOOK_UP_COST * len(text) or len(text) > _LONG_TEXT or name.startswith("short"):
        return [key for key in shelf if key in text]
    return {text[at : at + FRAGMENT_CHARS] for at in range(len(text))}
