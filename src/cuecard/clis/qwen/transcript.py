"""Qwen Code's chats: one record a line, each with a message in Gemini's parts."""

import re
from collections.abc import Iterator
from pathlib import Path

from cuecard.clis.base import Fields, at, table, tables, text
from cuecard.clis.recording import Branch, Delegated, Entry, Subagent, home, ran_in, subagent_files
from cuecard.follow.history import Call, Compaction, Prompt, Reply, Result, Status


def recognises(line: Fields) -> bool:
    return "sessionId" in line and isinstance(at(line, "message", "parts"), list)


def recent(project: str) -> Iterator[Path]:
    name = re.sub(r"[^A-Za-z0-9]", "-", project)
    files = home("QWEN_HOME", ".qwen").glob(f"projects/{name}*/chats/*.jsonl")
    return (path for path in files if ran_in(path, project))


def read(lines: Iterator[Fields], path: Path) -> Iterator[Entry]:
    beside = path.absolute().parent
    is_subagents = beside.parent.name == "subagents"
    files = subagent_files(beside if is_subagents else beside.parent / "subagents" / path.stem)
    for entry in _thread(lines):
        yield entry
        if isinstance(entry, Call) and entry.id and entry.id in files:
            yield Delegated(entry.id, file=files[entry.id])


def _thread(lines: Iterator[Fields]) -> Iterator[Entry]:
    branch = ""
    for number, line in enumerate(lines):
        if number == 0 and line.get("isSidechain"):
            yield Subagent()
        kind, parts = line.get("type"), tables(line, "message", "parts")
        yield Status(cwd=text(line, "cwd") or None)
        if text(line, "gitBranch") not in ("", branch):
            branch = line["gitBranch"]
            yield Branch(branch)
        if line.get("subtype") == "chat_compression":
            yield Compaction()
        elif kind == "user":
            by_person = line.get("provenance", "real_user") == "real_user"
            yield Prompt(_words(parts), human=None if by_person else False)
        elif kind == "assistant":
            yield from _reply(parts)
        elif kind == "tool_result":
            ran = at(line, "toolCallResult", "errorType") != "execution_denied"
            answers = [part["functionResponse"] for part in parts if "functionResponse" in part]
            yield from (_result(answer, ran) for answer in answers)


def _words(parts: list[Fields]) -> str:
    return "\n".join(
        text(part, "text") for part in parts if "text" in part and not part.get("thought")
    )


def _reply(parts: list[Fields]) -> Iterator[Entry]:
    calls = [table(part, "functionCall") for part in parts if "functionCall" in part]
    if words := _words(parts):
        yield Reply(words, final=not calls)
    for call in calls:
        yield Call(text(call, "id"), text(call, "name"), call.get("args"))


def _result(given: object, ran: bool) -> Result:
    response = table(given, "response")
    failed = "error" in response
    output = response.get("error" if failed else "output")
    return Result(text(given, "id"), output, ok=not failed, ran=ran)
