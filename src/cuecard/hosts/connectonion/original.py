"""The helpers of the original's module, for code and tests that use them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cuecard import places
from cuecard.core.cues import render
from cuecard.core.globs import any_match
from cuecard.engine import Engine
from cuecard.loading import frontmatter
from cuecard.loading.reminder import Reminder

Reminders = Mapping[str, Mapping[str, Any]]  # by name, each with `content` and `triggers`


def reminder_message(text: str) -> dict[str, Any]:
    """A reminder as a message of its own, which the host's UI hides."""
    content = f"<system-reminder>\n{text.strip()}\n</system-reminder>"
    return {"role": "user", "content": content, "internal": True}


def parse_frontmatter(text: str) -> tuple[dict[str, Any], str]:
    parts = frontmatter.split(text)
    if parts is None:
        return {}, text
    return frontmatter.parse(parts.front, "<text>", parts.front_line).data or {}, parts.body


def matches_pattern(pattern: str | list[str] | None, value: str | None) -> bool:
    globs = [pattern] if isinstance(pattern, str) else pattern
    return bool(globs and value and any_match(globs, [value]))


def bundled() -> Reminders:
    reminders = {}
    for path in places.CONNECTONION_BUILTINS:
        fields, body = parse_frontmatter(Path(path).read_text("utf-8"))
        reminders[fields["name"]] = {"content": body, "triggers": fields["triggers"]}
    return reminders


def find_reminder(reminders: Reminders, tool_name: str, args: object) -> str | None:
    """What these reminders say after one call, in a session of its own."""
    given = [
        Reminder(name, reminder["content"], reminder["triggers"])
        for name, reminder in reminders.items()
    ]
    session = Engine(list(given), builtins=False).session()
    return render(session.after_tool(tool_name, args)) or None
