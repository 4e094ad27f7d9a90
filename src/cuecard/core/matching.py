"""Test a condition on an event, field by field."""

from __future__ import annotations

from cuecard.core.events import WINDOW
from cuecard.core.globs import captures, plausible
from cuecard.core.paths import is_outside, is_under

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, TypeVar

    from cuecard.core.events import Command, Event, File
    from cuecard.core.rules import Condition, Field, Rule
    from cuecard.core.update import Update

    Value = TypeVar("Value")
    Binding = Mapping[str, str]  # what each `<name>` in a rule stands for
    # A pattern, and lower-case literals of which any match holds one (none: unknown).
    Regex = tuple[str, Sequence[str]]

DEADLINE_SECONDS = 0.1
MAX_BINDINGS = 256
UNKNOWN = ""  # what a name stands for if its value is missing or odd
_SHOWN_CHARS = 200


class Unknown(Exception):
    """A fact cannot be known. Then its field does not match, and neither does a `not` around it."""


def known(fact: Value | None) -> Value:
    if fact is None:
        raise Unknown
    return fact


def those_known(items: Sequence[Value], test: Callable[[Value], bool]) -> list[Value]:
    """Those that pass a test. One that cannot be judged matters only if no other passes."""
    kept, is_unknown = [], False
    for item in items:
        try:
            if test(item):
                kept.append(item)
        except Unknown:
            is_unknown = True
    if is_unknown and not kept:
        raise Unknown
    return kept


class Match:
    """Starts with all the event's files and commands. Each field keeps those that it matches."""

    scope = ""  # the subfolder that the rule's paths are relative to
    whole_line = True  # command fields may match the line as a whole, and not only one command
    found: Sequence[str] = ()  # the texts that regexes matched
    values: Mapping[str, object] = {}  # what its fields looked up, for the text
    reasons: Sequence[str] = ()  # what its fields found out, in words, for `why`
    bindings: Sequence[Binding] = ()  # the ways in which its values have matched so far
    under_commands = False  # it is the `not` of a condition that picks out commands
    in_history = False  # it is counted, and fires nothing
    count = 0  # how often the rule's first `when` was seen
    seen_files: Sequence[str] = ()  # the files that its `when` saw
    output = ""  # of its `run`

    def __init__(self, update: Update, condition: Condition, event: Event) -> None:
        self.update = update
        self.condition = condition
        self.event = event
        self.binding: Binding = {}
        self.files: Sequence[File] = event.files
        self.commands: Sequence[Command] = event.commands

    def copy(self) -> Match:
        twin = Match(self.update, self.condition, self.event)
        vars(twin).update(vars(self))
        return twin

    def explain(self, reason: str) -> None:
        self.reasons = [*self.reasons, reason]

    def occasion(self) -> str:
        """Its trigger in words, with what its fields found out."""
        found_out = "; ".join(dict.fromkeys(self.reasons))
        return self.condition.occasion + (f" ({found_out})" if found_out else "")

    def finds(self, regexes: Sequence[Regex], text: str) -> bool:
        """Whether a regex is found. What was is kept, to show why the cue fired."""
        found = find(regexes, text)
        if found:
            self.found = [*self.found, found[:_SHOWN_CHARS]]
        return found is not None

    def keep_files(self, files: Sequence[File]) -> bool:
        self.files = files
        return bool(files)

    def keep_commands(self, commands: Sequence[Command]) -> bool:
        self.commands = commands
        return bool(commands)

    def positions(self) -> list[int]:
        """Where in the command line the match is. Empty if it is about the call as a whole."""
        if self.condition.about_files:
            return sorted({file.position for file in self.files if file.position >= 0})
        if self.condition.about_commands:
            kept = set(map(id, self.commands))
            return [at for at, command in enumerate(self.event.commands) if id(command) in kept]
        return []

    def folder(self) -> str:
        """Where it happens, which says which worktree is meant."""
        if self.own_files() and self.files[0].absolute:
            return self.files[0].absolute.rpartition("/")[0]
        return self.commands[0].folder if self.commands else self.event.folder

    def own_files(self) -> Sequence[File]:
        """Its files, unless they are beside the point, as the log of a command is."""
        return self.files if self.condition.about_files or self.event.kind != "shell" else ()

    def own_commands(self) -> Sequence[Command]:
        """Its commands, if it picks some out."""
        return self.commands if self.condition.about_commands or self.under_commands else ()

    def paths(self) -> list[str]:
        """The files that the cue speaks of."""
        if self.seen_files and not self.own_files():
            return list(self.seen_files)
        return [file.path for file in self.files]

    def pieces(self) -> list[str]:
        """The pieces of the event's text that matched."""
        pieces = list(self.found)
        if self.condition.about_commands:
            pieces += [command.text for command in self.commands]
        if self.condition.about_files:
            pieces += [file.path for file in self.files]
        return list(dict.fromkeys(pieces))


class Miss:
    """Why a rule does not fire. The higher its `progress`, the closer it came.

    `field` is the part of the reminder that said no, unless the reason itself starts with that.
    """

    def __init__(self, reason: str = "", progress: int = 0, field: str = "") -> None:
        self.reason, self.progress, self.field = reason, progress, field

    def __str__(self) -> str:
        return f"{self.reason} ({self.field})" if self.field else self.reason


NO_MATCH = Miss()  # where nobody asks why


def match_event(
    update: Update,
    rule: Rule,
    condition: Condition,
    event: Event,
    from_above: bool,
    in_history: bool = False,
) -> list[Match] | Miss:
    """A condition's matches by all that the event itself shows, or why it has none.

    `from_above` is for a subfolder's rule: see `_confine`.
    """
    match = Match(update, condition, event)
    match.in_history = in_history
    if (rule.scope or update.book.nested) and not _confine(match, rule, from_above):
        return Miss(f"scope: it applies only in {rule.scope or 'other folders'}")
    if miss := _test(match, late=False):
        return miss
    return _by_binding(match)


def narrow_by_facts(match: Match) -> Miss | None:
    """Narrow a match by the fields that look at the project, or that need its names bound."""
    condition = match.condition
    if condition.compared:
        match.bindings = [{**dict.fromkeys(condition.compared, UNKNOWN), **match.binding}]
    return _test(match, late=True)


def _test(match: Match, late: bool) -> Miss | None:
    """By what the event itself shows, or if `late` by the rest."""
    condition, field = match.condition, None
    try:
        for name in condition.fact_fields if late else condition.cheap_fields:
            field, reasons = condition.known[name], match.reasons
            if not field.test(condition.wanted[name], match):
                match.reasons = match.reasons[len(reasons) :]  # only this field's
                return _miss(match, field) if match.update.explain else NO_MATCH
        field = None
        for other in condition.negated:
            if other.is_late == late and not _without(other, match):
                return _miss(match, None)
    except Unknown:
        return _miss(match, field, is_unknown=True)
    return None


class _UnknownFact(Miss):
    """Under a `not`, this is no match either."""


def _miss(match: Match, field: Field | None, is_unknown: bool = False) -> Miss:
    """Without a field, it is the condition's `not`."""
    condition = match.condition
    name = field.name if field else "not"
    reason, progress = f"it needs {condition.written[name]}", condition.rank(name)
    if is_unknown:
        return _UnknownFact(f"{reason}, which cannot be known here", progress, name)
    if field and match.reasons:
        reason += f", but {match.reasons[-1]}"
    return Miss(reason, progress, name)


def _without(other: Condition, match: Match) -> bool:
    """Keep what the other condition does not match: command by command, or file by file."""

    def lacks_command(command: Command) -> bool:
        trial = _trial(other, match)
        trial.commands, trial.whole_line = [command], False
        return not _holds(trial)

    def lacks_file(file: File) -> bool:
        trial = _trial(other, match)
        trial.files = [file]
        return not _holds(trial)

    if other.about_commands and match.condition.about_commands and match.commands:
        return match.keep_commands(those_known(match.commands, lacks_command))
    if other.about_files and match.own_files():
        return match.keep_files(those_known(match.files, lacks_file))
    return not _holds(_trial(other, match))


def _trial(other: Condition, match: Match) -> Match:
    trial = match.copy()
    trial.bindings = ()
    trial.condition, trial.under_commands = other, bool(match.own_commands())
    return trial


def _holds(trial: Match) -> bool:
    misses = [_test(trial, late=False)]
    if not misses[0]:
        misses = [narrow_by_facts(one) for one in _by_binding(trial)]
    if None not in misses and any(isinstance(miss, _UnknownFact) for miss in misses):
        raise Unknown
    return None in misses


# Names


def same(one: str, other: str) -> bool | None:
    """Whether two names stand for the same thing. A tool may or may not take `07` for `7`."""
    if UNKNOWN in (one, other):
        return None
    if one == other:
        return True
    if one.removesuffix(".0") == other.removesuffix(".0") and one[:1] in "-0123456789":
        return True
    return None if _loosely(one) == _loosely(other) else False


def _loosely(text: str) -> str:
    text = text.casefold().lstrip("+0")
    return text.rstrip("0").rstrip(".") if "." in text else text


def agree(one: Binding, other: Binding, in_doubt: bool = False) -> bool:
    """Whether the names that both have stand for the same. `in_doubt`: the answer if they may."""
    for name, value in one.items():
        answer = same(value, other[name]) if name in other else True
        if not (in_doubt if answer is None else answer):
            return False
    return True


def _by_binding(match: Match) -> list[Match]:
    """One match for each thing that the `<name>`s in its paths and values stand for."""
    condition = match.condition
    if not condition.has_names:
        return [match]
    groups: dict[tuple[tuple[str, str], ...], list[File]] = {}
    for file in match.files:
        binding = binding_of(condition.wanted.get("path_pattern", ()), file, match.scope) or {}
        groups.setdefault(tuple(binding.items()), []).append(file)
    matches = []
    for names, files in groups.items() or [((), [])]:
        for binding in match.bindings or [match.binding]:
            if agree(dict(names), binding, condition.in_doubt):
                one = match.copy()
                one.binding, one.bindings, one.files = {**binding, **dict(names)}, (), files
                matches.append(one)
    return matches


# Paths


def binding_of(globs: Sequence[str], file: File, scope: str) -> Binding | None:
    """What the names stand for in the first glob that matches a file, or None if none does."""
    forms = forms_of(file, scope)
    relative = forms[0] if scope else file.relative
    for glob in plausible(globs, forms):
        # `./` starts at the project's root, so that the folders above it may be called anything.
        if glob.startswith("./*/") or (glob.startswith("./") and not is_outside(relative)):
            binding = captures(glob[2:], relative)
            if binding is not None:
                return binding
        for form in forms:
            binding = captures(glob, form)
            if binding is not None:
                return binding
    return None


def forms_of(file: File, scope: str) -> Sequence[str]:
    """The spellings of a file's path, the one relative to the rule's folder first."""
    if scope:
        return (file.relative.removeprefix(f"{scope}/"),)
    return file.forms if file.forms[0] == file.relative else (file.relative, *file.forms)


def _confine(match: Match, rule: Rule, from_above: bool) -> bool:
    """Keep the files and commands to which a rule applies. False if that leaves none.

    A subfolder's rules apply under it, and there take the place of those of the same name.
    `from_above`: a command in a folder above counts too, as the root's tests cover a package.
    """
    update, event = match.update, match.event
    replaced_in = update.book.replaced_in(rule)
    if not (rule.scope or replaced_in):
        return True
    match.scope = rule.scope

    def applies_at(path: str) -> bool:
        is_replaced = any(is_under(path, scope) for scope in replaced_in)
        return is_under(path, rule.scope) and not is_replaced

    def applies_in(folder: str) -> bool:
        folder = update.facts.folder_name(folder)
        return applies_at(folder) or (from_above and is_under(rule.scope, folder))

    is_about_files = bool(match.own_files())
    has_files = match.keep_files([file for file in match.files if applies_at(file.relative)])
    if is_about_files:
        return has_files
    if event.commands:
        kept = [command for command in event.commands if applies_in(command.folder)]
        match.whole_line = len(kept) == len(event.commands)
        return match.keep_commands(kept)
    if event.tool:
        return applies_in(event.folder)
    # A prompt or a stop is about the whole session, which has worked in this scope.
    return not any(is_under(update.setup.folder, scope) for scope in replaced_in)


# Users' regexes run under a deadline, and only when they could match.


def find(regexes: Sequence[Regex], text: str) -> str | None:
    """What the first regex that is found matches. Raises `TimeoutError` past the deadline."""
    parts = (text,) if len(text) <= 2 * WINDOW else (text[:WINDOW], text[-WINDOW:])
    for part in parts:
        folded = part.casefold()
        for pattern, needles in regexes:
            if needles and not any(needle in folded for needle in needles):
                continue
            if found := _search(pattern, part):
                return str(found[0])
    return None


def may_find(regexes: Sequence[Regex], start: str) -> bool:
    """Whether a regex could be found in some text that starts like this."""
    return any(_search(pattern, start, partial=True) for pattern, _ in regexes)


def _search(pattern: str, text: str, partial: bool = False) -> Any:
    import regex  # slower to import than the whole of a hook call

    try:
        return regex.search(pattern, text, partial=partial, timeout=DEADLINE_SECONDS)
    except TimeoutError:
        raise TimeoutError("a regex ran past its deadline") from None
