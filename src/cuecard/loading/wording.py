"""A trigger in words, for `log`, `why` and `check`. They are made once, as a rule is compiled."""

from collections.abc import Mapping
from typing import Any

from cuecard.core.rules import listed
from cuecard.core.text import printable

_VALUE_CHARS = 50
_LIST_CHARS = 60

# A phrase has `{}` for the field's value, or there is one for each value.
Phrases = Mapping[str, str | Mapping[Any, str]]

# What happens. Each starts with an article, which the core drops to say "no edit".
_EVENTS = {
    "prompt": "a prompt",
    "stop": "a stop",
    "start": "a session's start",
    "compact": "a compaction",
    "signal": "a signal",
}
_SUBJECTS: Phrases = {
    "signal": "the signal {}",
    "skill": "the skill {}",
    "tests": {
        "ran": "a test run",
        "passed": "a passing test run",
        "failed": "a failing test run",
        "unknown": "a test run with an unknown result",
        "not-started": "a test run that did not start",
    },
    "command": "the command `{}`",
    "command_pattern": "the command `{}`",
    "kind": {
        "edit": "an edit",
        "read": "a read",
        "shell": "a shell call",
        "search": "a search",
        "web": "a web request",
        "plan": "a plan update",
        "delete": "a deletion",
    },
    "tool": "a call to {}",
}
# What narrows it. A field that is in neither table is given by its name and value.
_DETAILS: Phrases = {
    "path_pattern": "on {}",
    "path_regex": "on a path matching `{}`",
    "exclude_path": "outside {}",
    "command_regex": "with a command matching `{}`",
    "line_regex": "in a line matching `{}`",
    "exclude_command": "without the command `{}`",
    "folder": "in the folder `{}`",
    "args": "with {}",
    "message_regex": "with a message matching `{}`",
    "content_regex": "writing text that matches `{}`",
    "added_regex": "adding text that matches `{}`",
    "removed_regex": "removing text that matches `{}`",
    "syntax": "adding code like `{}`",
    "adds_key": {True: "adding a key that looks real", False: "adding no key that looks real"},
    "substantial": {True: "with a real change", False: "with only a trivial change"},
    "loses_work": {True: "discarding the person's work", False: "keeping the person's work"},
    "outcome": {"ok": "ending well", "error": "ending in an error", "any": ""},
    "output_regex": "with output matching `{}`",
    "result": "returning {}",
    "requested": {True: "at the person's request", False: "without the person's request"},
    "requested_edit": {True: "at the person's request", False: "without the person's request"},
    "declined": "when the person said not to run `{}`",
    "committed": {True: "where the file is committed", False: "where the file is not committed"},
    "context": "in a session with {}",
    "plan": {
        "open": "with the plan open",
        "done": "with the plan done",
        "none": "with no plan",
        "unused": "with the todo tool unused",
    },
    "test_suite": {
        "found": "with tests to run",
        "missing": "with no tests to run",
        "unknown": "with tests unknown",
    },
    "branch": "on the branch {}",
    "repo": "where the checkout is {}",
    "exists": "where {} exists",
    "changed_lines": "with {} lines changed",
}


def words(event: str, trigger: Mapping[str, Any]) -> str:
    """Such as "an edit of app/*, adding text that matches `print`"."""
    subjects = [_phrase(_SUBJECTS[name], trigger[name]) for name in _SUBJECTS if name in trigger]
    subject = " in ".join(subjects) or _EVENTS.get(event, "a call")
    phrases = {name: phrase for name, phrase in _DETAILS.items() if name in trigger}
    if "path_pattern" in trigger and "kind" in trigger and "tool" not in trigger:
        phrases["path_pattern"] = "of {}"
    for name in trigger:
        if name not in _SUBJECTS and name not in ("event", "not"):
            phrases.setdefault(name, f"with {name} `{{}}`")
    details = [_phrase(phrase, trigger[name]) for name, phrase in phrases.items()]
    text = f"{subject} {', '.join(filter(None, details))}".rstrip()
    if others := [words(event, other) for other in trigger.get("not", ())]:
        text += f" (but not {listed(others, 2 * _LIST_CHARS)})"
    return text


def _phrase(phrase: str | Mapping[Any, str], value: object) -> str:
    values = value if isinstance(value, list) else [value]
    if not isinstance(phrase, str):
        return " or ".join(phrase.get(one, _shown(one)) for one in values)
    before, _, after = phrase.partition("{}")
    quote = "`" if before.endswith("`") else ""
    if isinstance(value, dict):
        pairs = [f"{_shown(name)} {_phrase('`{}`', one)}" for name, one in value.items()]
        text = listed(pairs, 2 * _LIST_CHARS, "and")
    else:
        text = listed([quote + _shown(one) + quote for one in values], _LIST_CHARS)
    return before.removesuffix(quote) + text + after.removeprefix(quote)


def _shown(value: object) -> str:
    return printable(str(value).lower() if isinstance(value, bool) else value, _VALUE_CHARS)
