"""Cursor's agent transcripts. They hold the calls but not their results."""

import re
from collections.abc import Iterator
from pathlib import Path

from cuecard.clis.base import Fields, table, tables, text
from cuecard.clis.recording import Entry, Unread
from cuecard.follow.history import Call, Prompt, Reply, Result, words

_TYPED = re.compile(r"<user_query>\s*(.*)</user_query>", re.S)


def recognises(line: Fields) -> bool:
    has_message = "content" in table(line, "message") and "type" not in line
    return has_message and line.get("role") in ("user", "assistant")


def recent(project: str) -> Iterator[Path]:
    name = re.sub(r"[^A-Za-z0-9]+", "-", project).strip("-")
    folder = Path.home() / ".cursor/projects" / name / "agent-transcripts"
    yield from folder.glob("*.jsonl")
    yield from folder.glob("*/*.jsonl")


def read(lines: Iterator[Fields], path: Path) -> Iterator[Entry]:
    for line in lines:
        message = table(line, "message")
        said = words(message.get("content")).replace("[REDACTED]", "").strip()
        if line.get("role") == "user":
            typed = _TYPED.search(said)
            yield Prompt(typed[1].rstrip() if typed else said)
        elif line.get("role") == "assistant":
            calls = [b for b in tables(message, "content") if b.get("type") == "tool_use"]
            if said:
                yield Reply(said, final=not calls)
            yield from (Call("", text(call, "name"), call.get("input")) for call in calls)
            yield from (Result("", "") for _ in calls)
        elif line.get("type") != "turn_ended":
            yield Unread("a record with no role")
