"""The reminder file format: the one table behind validation, the JSON Schema and the reference."""

import shlex
from typing import Any

from cuecard import senses
from cuecard.core.events import EVENTS, KINDS
from cuecard.core.facts import REPO_STATES
from cuecard.core.holds import ACTIONS
from cuecard.loading.forms import shape_of
from cuecard.loading.frontmatter import Path
from cuecard.loading.shapes import (
    ANYTHING,
    BOOLEAN,
    TEXT,
    Findings,
    Shape,
    choice,
    number,
    record,
    some,
    suggestion,
    table,
)

CATEGORIES = ("workflow", "state", "external", "next-step", "context")
_SHELL_OPERATORS = ("|", "||", "&&", ";", "&", ">", ">>", "<", "2>&1")
_MAX_NESTING = 12  # steps from the top of the front matter to a `not`


def _check_name(name: str) -> None:
    if len(name) > 100 or not name.isprintable():
        raise ValueError("must be one line of at most 100 characters")


def _command_words(value: Any, at: Path, findings: Findings) -> list[str]:
    """From a line, or from a list of words."""
    if isinstance(value, (list, tuple)) and value:
        return [TEXT.convert(word, at, findings) for word in value]
    line = TEXT.convert(value, at, findings)
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise ValueError(f"cannot be split into words: {error}; check its quotes") from None
    if not words:
        raise ValueError("is empty")
    for word in words:
        if word in _SHELL_OPERATORS:
            advice = "put the line in a script, and run that"
            raise ValueError(f"is not given to a shell, so '{word}' cannot work; {advice}")
    return words


def _nested_triggers(value: Any, at: Path, findings: Findings) -> Any:
    if len(at) > _MAX_NESTING:
        raise ValueError("is nested too deeply; split the trigger into several")
    return CONDITIONS.convert(value, at, findings)


_TRIGGER = {"$ref": "#/$defs/trigger"}
CONDITION_FIELDS = {
    "event": some(choice(*EVENTS)).about("When to look. The default is `after_tool`."),
    **{name: shape_of(field) for name, field in senses.fields().items()},
    "not": Shape(
        _nested_triggers, {"anyOf": [_TRIGGER, {"type": "array", "items": _TRIGGER}]}
    ).about("A trigger that must not match."),
}
_CONDITION = record(CONDITION_FIELDS, example="{kind: edit, path_pattern: '*.py'}")
CONDITIONS = some(_CONDITION.defined_as("trigger"))
CLAUSE_FIELDS = {
    "seen": CONDITIONS.about("What to count, written like a trigger."),
    "times": number(int, 1, 1_000_000).about("How often it must have happened. The default is 1."),
    "since": CONDITIONS.about("What sets the count back to zero, written like a trigger."),
    "step": TEXT.about(
        "The name of one of several steps. The reminder fires if any is missing, and `${missing}`"
        " lists those."
    ),
    "even_if_rolled_back": BOOLEAN.about(
        "The count stays when the messages are rolled back, as for a retry or another branch."
    ),
}


def _unknown_in_clause(key: str) -> tuple[str, str] | None:
    if key in CONDITION_FIELDS:
        return f"'{key}' belongs under 'seen' or 'since', as in `seen: {{{key}: …}}`", "error"
    return None


CLAUSES = some(record(CLAUSE_FIELDS, ("seen",), _unknown_in_clause, "{seen: {kind: edit}}"))

SAMPLE_FIELDS = {
    "event": choice(*EVENTS).about("The default is `after_tool`."),
    "tool": TEXT.about("The tool's name. Without it, the example stands for any tool of its kind."),
    "kind": choice(*KINDS).about("What the call does."),
    "path": TEXT.about("The file that the call names."),
    "command": TEXT.about("The command line."),
    "folder": TEXT.about("Where the command runs."),
    "content": TEXT.about("The text being written."),
    "old": TEXT.about("The text that it replaces."),
    "args": table(ANYTHING).about("Other arguments, or a signal's values."),
    "output": TEXT.about("What the tool returned, as text."),
    "result": ANYTHING.about("What the tool returned, as a structure."),
    "outcome": choice("ok", "error", "unknown").about("How the call ended."),
    "message": TEXT.about("The prompt, or the final answer."),
    "skill": TEXT.about("The skill that the agent uses, or at a prompt the person."),
    "signal": TEXT.about("A signal's name."),
    "plan": choice("open", "done", "none", "unused").about("The plan's state."),
    "times": number(int, 1, 1000).about("How often the event is repeated."),
    "context": table(ANYTHING).about("The session's context."),
    "branch": TEXT.about("Assumes that this branch is checked out."),
    "repo": some(choice(*REPO_STATES), may_be_empty=True).about(
        "Assumes that the checkout is in these states, and in no other."
    ),
    "files": some(TEXT, may_be_empty=True).about("Assumes that these files exist, and no others."),
    "committed": BOOLEAN.about("Assumes that the file is, or is not, in the last commit."),
    "changed_lines": number(int, 0, 10**9).about("Assumes an uncommitted change of this size."),
    "check": choice("fails", "passes").about("Assumes how `run` ends. The default is `fails`."),
}
# An example is one event, or a list of them of which the last is judged.
_SAMPLE = record(SAMPLE_FIELDS, example="{kind: edit, path: app.py}")
_EXAMPLES = some(some(_SAMPLE.defined_as("event")))

FIELDS = {
    "name": TEXT.checked(_check_name).about(
        "Required. A reminder from a later folder replaces one of the same name."
    ),
    "triggers": CONDITIONS.about("Required. The reminder fires when any one of them matches."),
    "when": CLAUSES.about("It fires only if all of these have happened in the session."),
    "unless": CLAUSES.about("It stays silent if any of these has happened in the session."),
    "action": choice(*ACTIONS, "note").about(
        "What is done to a call that has not yet run. The default is `hold`. A `note` never"
        " interrupts: it comes with the call's result, or, for a stop, with the next prompt."
    ),
    "shadow": BOOLEAN.about("It is only logged, so that you can try it on live work."),
    "run": Shape(_command_words, some(TEXT).schema).about(
        "A command to run when all else matches. The reminder fires only if it fails."
    ),
    "cooldown": number(int, 0, 1_000_000).about("After firing, stay silent for this many calls."),
    "once": BOOLEAN.about("Fire only once, until the context is compacted."),
    "every": number(int, 1, 1_000_000).about("Fire at most once in this many human turns."),
    "per": choice("session", "path", "turn", "each").about(
        "What `cooldown` and `once` are counted for, such as each file (`path`). `each` fires on"
        " every match. The default is `session`."
    ),
    "even_if_asking": BOOLEAN.about("Send a stop back even if the answer ends on a question."),
    "priority": number(int, -1_000_000, 1_000_000).about(
        "Of several cues, the lowest is shown first. The default is 50."
    ),
    "enabled": BOOLEAN.about("`false` switches off the reminder of this name."),
    "description": ANYTHING.about("A line for people, which `cuecard list` shows."),
    "category": choice(*CATEGORIES).about("What sort of reminder it is, for people."),
    "expect": CONDITIONS.about(
        "A trigger that shows that the agent followed it, for `cuecard stats`."
    ),
    "examples": record({"fires": _EXAMPLES, "silent": _EXAMPLES}).about(
        "Events that must and must not fire it. `cuecard check` runs them."
    ),
    "learned": some(TEXT).about("Where `cuecard learn` found the rule. It writes this itself."),
    "imported": ANYTHING.about(
        "The file that `cuecard import` took it from. With this, `check`'s warnings are only tips."
    ),
}
# A mistake in these cannot make a reminder fire wrongly, so it still loads.
HARMLESS = ("description", "category", "priority", "expect", "examples", "learned", "imported")


# Only keys that look like these are errors. Files with any other key have always loaded, and a
# new field must not change that.
_FIRST_FIELDS = (
    "name triggers description category when unless cooldown once per priority enabled expect"
    " examples"
).split()
_FIRST_TRIGGER_FIELDS = (
    "tool kind path_pattern exclude_path path_regex command_pattern exclude_command command_regex"
    " content_regex output_regex message_regex args outcome event signal plan"
).split()


def _unknown(key: str) -> tuple[str, str] | None:
    """ConnectOnion files may carry keys of their own. One that looks like ours is a mistake."""
    if suggestion(key, _FIRST_FIELDS, 0.75):
        return None
    if suggestion(key, _FIRST_TRIGGER_FIELDS, 0.85):
        return f"'{key}' belongs in an entry under 'triggers'", "error"
    hint = suggestion(key, FIELDS, 0.75)
    if key in CONDITION_FIELDS:
        hint = "; it belongs in an entry under 'triggers'"
    return f"unknown key '{key[:60]}' is ignored{hint}", "warning"


REMINDER = record(FIELDS, required=("name",), unknown=_unknown)


def validate(data: Any, findings: Findings) -> dict[str, Any]:
    fields: dict[str, Any] = REMINDER.read(data, (), findings) or {}
    if fields and fields.get("enabled", True) and "triggers" not in fields:
        misspelt = any("'triggers'" in finding.cause for finding in findings.found)
        if not misspelt:
            advice = "add one, such as `triggers: [{kind: edit}]`"
            findings.add((), f"'triggers' is missing, so nothing can fire it; {advice}")
    return fields


def json_schema() -> dict[str, Any]:
    switch = {"properties": {"enabled": {"const": False}}, "required": ["enabled"]}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "cuecard reminder front matter",
        **REMINDER.schema,
        "anyOf": [{"required": ["triggers"]}, switch],
        "$defs": {"trigger": _CONDITION.schema, "event": _SAMPLE.schema},
    }
