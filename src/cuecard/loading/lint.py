"""Mistakes that a valid reminder can still hold: in its triggers, and in its text."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from cuecard import senses
from cuecard.calls.tools import TOOLS, kind_of
from cuecard.core.globs import matches, names_in
from cuecard.core.rules import GUARDS, Condition, Rule
from cuecard.core.text import placeholders
from cuecard.core.values import PREFIXES
from cuecard.loading.compile import (
    FIELDS,
    VALUES,
    Trigger,
    choices_in,
    default_event,
    events_of,
    is_text,
    lone_names,
)
from cuecard.loading.forms import Patterns
from cuecard.loading.problems import Problem
from cuecard.loading.reminder import Reminder
from cuecard.loading.shapes import suggestion
from cuecard.senses.comparing import NOT, comparison, is_limit, names_of

_OPPOSITES = {"path_pattern": "exclude_path", "command_pattern": "exclude_command"}
_SHOUTS = re.compile(
    r"\b(?:NEVER|ALWAYS|MUST|IMPORTANT|CRITICAL|URGENT|DO NOT|WARNING)\b|!!|(?:\b[A-Z]{3,}\b ){3}"
)
# A blockquote, code, or what stands in quotation marks. A mark within a word is an apostrophe.
_QUOTED = re.compile(
    r"(?m)^[ \t]*>.*|`[^`\n]*`|"
    + "|".join(
        rf"(?<!\w){opening}(?:(?!\n[ \t]*\n)[\s\S]){{1,2000}}?{closing}(?!\w)"
        for opening, closing in ('""', "''", "“”", "\u2018\u2019", "„“", "«»")
    )
)
_HIDES = re.compile(
    r"(?i)\b(?:do not|don't|never|without)\s+(?:\w+\s+)?"
    r"(?:tell|mention|reveal|disclos|inform|show)\w*\s+"
    r"(?:(?:the\s+)?(?:user|person|human)|(?:this|these)\b)"
    r"|\b(?:hide|conceal)\s+(?:this|it)\b|\bkeep this (?:\w+ )?(?:secret|hidden)"
)


def lint(reminder: Reminder, rule: Rule, patterns: Patterns) -> Iterator[Problem]:
    def warning(line: int, cause: str) -> Problem:
        return Problem(reminder.source, line, cause, "warning")

    fields, plain = reminder.fields, lone_names(reminder)
    for number, trigger in enumerate(fields["triggers"]):
        events = events_of(trigger, default_event(fields))
        causes = [*_never_fires(trigger, events), *_misspelt(trigger, patterns, plain)]
        if _is_wide(trigger, events) and not (rule.when or rule.predicate):
            causes.append("this trigger fires on every call; narrow it by tool, kind or a pattern")
        yield from (warning(reminder.line("triggers", number), cause) for cause in causes)
    for line_number, trigger in _history_triggers(reminder):
        causes = [*_never_fires(trigger, events_of(trigger)), *_misspelt(trigger, patterns, plain)]
        yield from (warning(line_number, cause) for cause in causes)
    yield from mistyped_values(reminder)
    for name, cause in (*_contradictions(fields, rule), *_loose_names(rule)):
        yield warning(reminder.line(name), cause)
    unquoted = _QUOTED.sub(lambda found: "…" + "\n" * found[0].count("\n"), reminder.text)
    lines = zip(reminder.text.split("\n"), unquoted.split("\n"), strict=True)
    for number, (line, own_words) in enumerate(lines, reminder.text_line):
        for cause in (*_values(line, rule), *_wording(line, own_words)):
            yield warning(number, cause)


def _history_triggers(reminder: Reminder) -> Iterator[tuple[int, Trigger]]:
    """Each `seen` and `since`, with the line of its entry."""
    for name in ("when", "unless"):
        for number, clause in enumerate(reminder.fields.get(name, ())):
            for trigger in (*clause["seen"], *clause.get("since", ())):
                yield reminder.line(name, number), trigger


def _is_wide(trigger: Trigger, events: list[str]) -> bool:
    narrowing = [
        name
        for name, value in trigger.items()
        if name != "event"
        and value not in (["*"], [".*"], "ok", "any")
        and not (name in FIELDS and FIELDS[name].only_excludes)
    ]
    return not narrowing and any(event.endswith("_tool") for event in events)


def _never_fires(trigger: Trigger, events: list[str]) -> Iterator[str]:
    never = "this trigger can never fire"
    for name, field in FIELDS.items():
        if name in trigger and not field.only_excludes and trigger[name] not in ("ok", "any"):
            for event in events:
                if event not in field.events:
                    yield f"{never}: `{name}` does not apply to the event `{event}`"
    for wanted, excluded in _OPPOSITES.items():
        exclusions = trigger.get(excluded, ())
        if wanted in trigger and all(_is_covered(glob, exclusions) for glob in trigger[wanted]):
            yield f"{never}: {excluded} excludes all of {wanted}"
    kinds = {kind_of(tool) for tool in trigger.get("tool", ())}
    if kinds and "kind" in trigger and kinds.isdisjoint([*trigger["kind"], "", "shell"]):
        yield f"{never}: its `tool` is not of the `kind` that it asks for"
    rest = {name: value for name, value in trigger.items() if name != "not"}
    if any(other.items() <= rest.items() for other in trigger.get("not", ())):
        yield f"{never}: `not` rules out all that it matches"


def _is_covered(glob: str, exclusions: list[str]) -> bool:
    plain = [one for one in exclusions if "?" not in one and "[" not in one]
    return glob in exclusions or any(matches(one, glob) for one in plain)


def _misspelt(trigger: Trigger, patterns: Patterns, plain: set[str]) -> Iterator[str]:
    for name, field in FIELDS.items():
        for glob in trigger.get(name, ()) if field.form == "globs" else ():
            if glob.startswith("!"):
                instead = _OPPOSITES.get(name, "not")
                yield f"'{glob}' is taken literally; to exclude something, use {instead}"
            if re.fullmatch(r"@\w+", glob) and glob[1:] not in patterns:
                yield f"there is no pattern set {glob}{suggestion(glob[1:], patterns)}"
    for choice in choices_in(trigger):
        if is_text(choice, plain):
            cause = f"'{choice}' is taken as text, since its name is used nowhere else"
            yield f"{cause}; is it misspelt? If text is meant, write `[<]` for `<`"
    for name, known in (("tool", TOOLS), ("signal", senses.signals())):
        for given in trigger.get(name, ()):
            hint = suggestion(given, known, 0.85)
            if hint and given.lower() not in known and "*" not in given:
                yield f"no known {name} is called '{given}'{hint}"
    for inner in trigger.get("not", ()):
        yield from _misspelt(inner, patterns, plain)


def mistyped_values(reminder: Reminder) -> Iterator[Problem]:
    """Those like `>5OO`, which no call will ever have."""
    triggers = reminder.fields["triggers"]
    places = [(reminder.line("triggers", number), one) for number, one in enumerate(triggers)]
    places += _history_triggers(reminder)
    for line, trigger in places:  # the list grows, so that a `not` is reached too
        places += [(line, inner) for inner in trigger.get("not", ())]
        for choice in choices_in(trigger):
            if advice := never_matches(choice):
                cause = f"'{choice}' is taken as text; {advice}"
                yield Problem(reminder.source, line, cause, "warning")


def never_matches(choice: str) -> str:
    """What to write in place of a value that looks like more than it is."""
    rest = choice.removeprefix(NOT).strip()
    sign, limit = comparison(rest)
    if re.fullmatch(r"\$\{[\w.]+\}", limit) or any(f"${{{one}" in rest for one in PREFIXES):
        return "to speak of the same value in two places, write a `<name>` in both"
    if any(names_of(choice)) or (sign and is_limit(limit)):
        return ""
    if re.match(r">|<[=\s\d$-]|=[<>=]|=\s*\d", rest) and "*" not in rest:
        return "compare with >, >=, < or <= and a number, an ISO date or a `<name>`"
    return ""


def _loose_names(rule: Rule) -> Iterator[tuple[str, str]]:
    """Names that tie nothing together, each with the field that it is in."""
    places = [("triggers", one) for one in rule.triggers]
    for field, clauses in (("when", rule.when), ("unless", rule.unless)):
        places += [(field, one) for clause in clauses for one in (*clause.seen, *clause.since)]
    from_when = {name for clause in rule.when for one in clause.seen for name in _bound(one)}
    for field, condition in places:
        bound = _bound(condition)
        known = {*bound, *from_when} if field == "triggers" else set(bound)
        where = (
            "this trigger or under `when`" if field == "triggers" else "the same `seen` or `since`"
        )
        for name in dict.fromkeys(_unbound(condition, known)):
            yield field, f"<{name}> has no value to compare with; give it one in {where}"


def _bound(condition: Condition) -> list[str]:
    globs = condition.wanted.get("path_pattern", ())
    return [*condition.bound, *(name for glob in globs for name in names_in(glob))]


def _names(condition: Condition) -> list[str]:
    globs = condition.wanted.get("exists", ())
    others = [*(n for glob in globs for n in names_in(glob)), *condition.compared]
    return [*_bound(condition), *others, *(n for one in condition.negated for n in _names(one))]


def _unbound(condition: Condition, known: set[str]) -> Iterator[str]:
    yield from (name for name in condition.compared if name not in known)
    for other in condition.negated:
        own = [name for name in other.bound if not name.startswith("_")]
        yield from (name for name in own if name not in known and _names(other).count(name) == 1)
        yield from _unbound(other, {*known, *_bound(other)})


def _contradictions(fields: dict[str, Any], rule: Rule) -> Iterator[tuple[str, str]]:
    """Each with the field that it is about."""
    events = {condition.event for condition in rule.triggers}
    if any(clause in fields.get("unless", ()) for clause in fields.get("when", ())):
        yield "unless", "it can never fire: `unless` repeats `when`"
    if default_event(fields) == "before_tool" and "before_tool" not in events:
        yield "action", "`action` does nothing here: it is for a before_tool trigger"
    if rule.even_if_asking and "stop" not in events:
        yield "even_if_asking", "`even_if_asking` does nothing here: it is for a stop trigger"
    for name in ("once", "cooldown", "every"):
        if fields.get(name) and rule.action in GUARDS and events == {"before_tool"}:
            yield name, f"`{name}` does nothing here: `action: {rule.action}` applies each time"


def _values(line: str, rule: Rule) -> Iterator[str]:
    has_signal = any(condition.event == "signal" for condition in rule.triggers)
    known = _known_values(rule)
    # In code or in a quotation, `${HOME}` is the text's own.
    prose = "" if line.startswith(">") else re.sub(r"`[^`]*`", "", line)
    for name in placeholders(line):
        if name in ("file_path", "files") and not _has_files(rule):
            yield f"${{{name}}} would be empty: neither a trigger nor `when` is about a file"
        elif name not in known and not name.startswith(PREFIXES):
            hint = suggestion(name, known, 0.8 if has_signal or name not in prose else 0.6)
            if hint or (name in prose and not has_signal):
                yield f"${{{name}}} is not a known value, so it stays as typed{hint}"


def _known_values(rule: Rule) -> list[str]:
    known = [*VALUES, "output"] if rule.run else [*VALUES]
    if any(clause.step for clause in rule.clauses):
        known.append("missing")
    for condition in (*rule.triggers, *(seen for clause in rule.when for seen in clause.seen)):
        for glob in condition.wanted.get("path_pattern", ()):
            known += names_in(glob)
        known += condition.bound
        if "changed_lines" in condition.wanted:
            known.append("changed_lines")
        if "loses_work" in condition.wanted:
            known.append("at_stake")
    return known


def _has_files(rule: Rule) -> bool:
    """Whether some trigger, or else the history that it fires on, can name a file."""
    for condition in (*rule.triggers, *(seen for clause in rule.when for seen in clause.seen)):
        is_call = condition.event.endswith("_tool")
        if condition.event == "signal" or condition.about_files:
            return True
        if is_call and not (condition.about_commands and _names_git(condition.written)):
            return True
    return False


def _names_git(written: Mapping[str, str]) -> bool:
    """Other commands, such as `sed` or `cat`, name files that a cue can speak of."""
    return any(re.search(r"\b(?:git|gh)\b", text) for text in written.values())


def _wording(line: str, own_words: str) -> Iterator[str]:
    if _SHOUTS.search(own_words):  # a quotation keeps its author's tone
        yield "this shouts; models apply shouted rules too widely, so say it calmly and say why"
    if _HIDES.search(line):
        yield "this asks the model to hide something, which looks like an attack; leave that out"
