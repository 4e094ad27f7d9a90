"""The rule that `fail_closed` puts in the place of guards whose files have never loaded."""

import os
import re
from typing import Any

from cuecard import places
from cuecard.loading import frontmatter
from cuecard.loading.compile import compiled
from cuecard.loading.indexing import Summary
from cuecard.loading.problems import Problem
from cuecard.loading.reminder import Reminder
from cuecard.loading.textfiles import read_text
from cuecard.settings import REFUSAL

Trigger = dict[str, Any]

# The file may be no YAML at all, and either the key or its value may be the typo.
_MAY_GUARD = re.compile(
    r"""\baction["']?\s*:(?!\W*(?:hold|note)\b)|[:=]\s*["']?(?:ask|deny)["']?[ \t]*(?:$|[,}#])""",
    re.MULTILINE | re.IGNORECASE,
)
_EVERY_CALL: list[Trigger] = [{}]


def for_files(paths: list[str], words: Reminder | None, scope: str) -> Summary:
    """A `deny` of all that these files could concern. `words` has its text."""
    if not (words and words.text):
        path = os.path.join(places.BUILTIN, f"{REFUSAL}.md")
        words = Reminder.parse(read_text(path), path)
    rule = compiled(Reminder(REFUSAL, words.text, _EVERY_CALL, action="deny"), {}, scope)
    guards = (_guard(trigger) for path in paths for trigger in _triggers(path))
    rule.triggers = [one for guard in guards for one in compiled(guard, {}).triggers]
    rule.source, rule.uses, rule.is_live = words.source, (), False
    return Summary.of(rule)


def _guard(trigger: Trigger) -> Reminder:
    try:
        return Reminder(REFUSAL, "-", trigger, action="deny")
    except ValueError:
        return _guard({})


def _triggers(path: str) -> list[Trigger]:
    """The tools that a broken file names, or every call where that cannot be told."""
    try:
        text = read_text(path)
        parts = frontmatter.split(text)
        if not _MAY_GUARD.search(parts.front if parts else text):
            return []
        data = frontmatter.parse(parts.front, path, parts.front_line).data if parts else None
    except Problem:
        return _EVERY_CALL
    match data:
        case {"triggers": [*triggers]} if triggers:
            pass
        case {"triggers": dict() as trigger}:
            triggers = [trigger]
        case _:
            return _EVERY_CALL
    return [
        {"tool": one["tool"]} if isinstance(one, dict) and "tool" in one else {} for one in triggers
    ]
