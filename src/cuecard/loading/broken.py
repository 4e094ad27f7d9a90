"""What takes the place of a file with a mistake: its last good version, or a refusal."""

import os
import re
from typing import Any

from cuecard import places, senses
from cuecard.core.rules import GUARDS, Rule, Rulebook, unpacked
from cuecard.loading import frontmatter
from cuecard.loading.compile import choices_in, compiled
from cuecard.loading.compiled_files import CompiledFile
from cuecard.loading.indexing import Summary, all_conditions
from cuecard.loading.lint import never_matches
from cuecard.loading.problems import Problem
from cuecard.loading.reminder import Reminder
from cuecard.loading.textfiles import read_text
from cuecard.settings import REFUSAL

Trigger = dict[str, Any]

# The file may be no YAML at all, and either the key or its value may be the typo.
_MAY_GUARD = re.compile(
    r"""\baction["']?\s*:(?!\W*(?:hold|note)\b)"""
    r"""|(?:[:=]|\baction)\s*["']?(?:ask|deny)["']?[ \t]*(?:$|[,}#])""",
    re.MULTILINE | re.IGNORECASE,
)
_EVERY_CALL: list[Trigger] = [{}]


def is_broken(file: CompiledFile) -> bool:
    if not (file.problems and file.summary):
        return not file.name and any(problem.severity == "error" for problem in file.problems)
    # A mistyped limit or `action` is only a warning, and leaves a reminder that stops nothing.
    rule = unpacked(file.summary.rule, senses.fields())
    if rule.action in GUARDS:
        choices = [one for part in all_conditions(rule) for one in choices_in(dict(part.wanted))]
        return any(map(never_matches, choices))
    try:
        if file.reminder:
            data = file.reminder.document.data
        else:  # the disk cache keeps no reminders
            data = _front_matter(read_text(file.source), file.source)
    except Problem:
        return True
    fields = data.items() if isinstance(data, dict) else ()
    return any(key != "name" and str(value).lower() in GUARDS for key, value in fields)


def _front_matter(text: str, path: str) -> object:
    parts = frontmatter.split(text)
    return frontmatter.parse(parts.front, path, parts.front_line).data if parts else None


def last_good(path: str, running: Rulebook | None) -> list[Rule]:
    """The rules that came from a file or folder, unless it was deleted."""
    rules = running.rules() if running and os.path.exists(path) else []
    return [rule for rule in rules if (rule.source + os.sep).startswith(path + os.sep)]


def stand_in(calls: list[Trigger], words: Reminder | None, scope: str) -> Summary:
    """For `fail_closed`: a `deny` of these calls, if any. `words` has its text."""
    if not (words and words.text):
        path = os.path.join(places.BUILTIN, f"{REFUSAL}.md")
        words = Reminder.parse(read_text(path), path)
    rule = compiled(Reminder(REFUSAL, words.text, _EVERY_CALL, action="deny"), {}, scope)
    rule.triggers = [one for call in calls for one in compiled(_guard(call), {}).triggers]
    rule.source, rule.uses, rule.is_live = words.source, (), False
    return Summary.of(rule)


def _guard(trigger: Trigger) -> Reminder:
    try:
        return Reminder(REFUSAL, "-", trigger, action="deny")
    except ValueError:
        return _guard({})


def unguarded_calls(path: str, loaded: list[Rule]) -> list[Trigger]:
    """If a file may be meant as a guard and none has loaded: its tools, or else every call."""
    if any(rule.action in GUARDS for rule in loaded):
        return []
    try:
        text = read_text(path)
        parts = frontmatter.split(text)
        if not _MAY_GUARD.search(parts.front if parts else text):
            return []
        data = _front_matter(text, path)
    except Problem:
        return _EVERY_CALL
    match data:
        case {"triggers": [*triggers]} if triggers:
            return by_tool(triggers)
        case {"triggers": dict() as trigger}:
            return by_tool([trigger])
    return _EVERY_CALL


def by_tool(triggers: list[Any]) -> list[Trigger]:
    """Each trigger, widened to every call of its tool."""
    return [
        {"tool": one["tool"]} if isinstance(one, dict) and "tool" in one else {} for one in triggers
    ]
