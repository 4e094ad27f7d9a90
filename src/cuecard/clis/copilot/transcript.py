"""Copilot CLI's `events.jsonl`: one typed event a line, subagents' among them."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from cuecard.clis.base import Fields, table, text
from cuecard.clis.copilot import SHELLS, exited_well
from cuecard.clis.copilot.todos import ReplayedTodos
from cuecard.clis.recording import Branch, Delegated, Entry, home, ran_in
from cuecard.follow.history import Call, Compaction, Prompt, Reply, Result, Status

_SURE_SIGNS = ("session.start", "session.resume", "user.message", "tool.execution_start")


def recognises(line: Fields) -> bool:
    return line.get("type") in _SURE_SIGNS and isinstance(line.get("data"), dict)


def recent(project: str) -> Iterator[Path]:
    files = home("COPILOT_HOME", ".copilot").glob("session-state/*/events.jsonl")
    return (path for path in files if ran_in(path, project))


def read(lines: Iterator[Fields], path: Path) -> Iterator[Entry]:
    shells: set[str] = set()
    work: dict[str, Delegated] = {}  # of the subagents that are running, by call
    with closing(ReplayedTodos()) as todos:
        for line in lines:
            kind, data = text(line, "type"), table(line, "data")
            id, parent = text(data, "toolCallId"), text(data, "parentToolCallId")
            if kind in ("subagent.completed", "tool.execution_complete") and id in work:
                yield work.pop(id)
            if kind == "tool.execution_start":
                if data.get("toolName") in SHELLS:
                    shells.add(id)
                entries: list[Entry] = [_call(id, data, todos)]
            elif kind == "tool.execution_complete":
                entries = [_result(id, data, is_shell=id in shells)]
                shells.discard(id)
            else:
                entries = list(_other(kind, data))
            if parent:
                work.setdefault(parent, Delegated(parent)).entries.extend(entries)
            elif not line.get("agentId"):
                yield from entries
    yield from work.values()


def _call(id: str, data: Fields, todos: ReplayedTodos) -> Call:
    tool, arguments = text(data, "toolName"), table(data, "arguments")
    plan = todos.after(text(arguments, "query")) if tool == "sql" else None
    if plan is not None:  # shown as the todo call that it amounts to
        return Call(id, "todo_write", {**arguments, "todos": plan})
    return Call(id, tool, data.get("arguments"))


def _result(id: str, data: Fields, is_shell: bool) -> Result:
    if data.get("success") is False:
        error = table(data, "error")
        return Result(id, text(error, "message"), ok=False, ran=error.get("code") != "denied")
    output = text(data, "result", "content")
    return Result(id, output, exited_well(output) if is_shell else True)


def _other(kind: str, data: Fields) -> Iterator[Entry]:
    if kind in ("session.start", "session.resume"):
        yield Status(cwd=text(data, "context", "cwd") or None)
        if branch := text(data, "context", "branch"):
            yield Branch(branch)
    elif kind == "user.message":
        yield Prompt(text(data, "content"), human=False if data.get("source") else None)
    elif kind == "system.notification":
        yield Prompt(text(data, "content"), human=False)
    elif kind == "assistant.message" and text(data, "content"):
        yield Reply(text(data, "content"), final=not data.get("toolRequests"))
    elif kind == "session.compaction_complete" and data.get("success"):
        yield Compaction()
    elif kind == "session.mode_changed":
        yield Status(mode=text(data, "newMode") or None)
