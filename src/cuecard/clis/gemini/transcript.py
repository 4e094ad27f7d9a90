"""Gemini CLI's chats: one document, or lines that write a message again as it grows.

Messages that `$rewindTo` takes back still count: the calls were made, and cues would have fired.
"""

import hashlib
import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path, PurePosixPath

from cuecard.clis.base import Fields, table, tables, text
from cuecard.clis.gemini import SHELL, exited_well
from cuecard.clis.recording import Delegated, Entry, Subagent, Unread, head, home, plain_name
from cuecard.core.text import text_of
from cuecard.follow.history import Call, Prompt, Reply, Result, Status, words

_KNOWN_TYPES = ("user", "gemini", "info", "warning", "error")


def recognises(line: Fields) -> bool:
    if "projectHash" in line or "$set" in line:
        return True
    return any(one.get("type") == "gemini" for one in [line, *tables(line, "messages")])


def recent(project: str) -> Iterator[Path]:
    for chats in home("GEMINI_CLI_HOME", "").glob(".gemini/tmp/*/chats"):
        marker = chats.parent / ".project_root"
        marked = marker.is_file() and marker.read_bytes().strip() == os.fsencode(project)
        if marked or chats.parent.name == _hashed(project):
            yield from chats.glob("session-*.json*")


def read(lines: Iterator[Fields], path: Path) -> Iterator[Entry]:
    header = next(lines, {})
    if header.get("kind") == "subagent":
        yield Subagent()
    unknown_root = text(header, "projectHash")
    marked = head(path.absolute().parent.parent / ".project_root").strip()
    if _hashed(marked) == unknown_root:
        unknown_root = ""
        yield Status(cwd=marked)
    subagents = path.parent / plain_name(header.get("sessionId"))
    for entry in _conversation(chain([header], lines), subagents):
        if unknown_root and isinstance(entry, Call) and (root := _root(entry, unknown_root)):
            unknown_root = ""
            yield Status(cwd=root)
        yield entry


def _hashed(project: str) -> str:
    return hashlib.sha256(project.encode("utf-8", "replace")).hexdigest()


def _root(call: Call, project_hash: str) -> str:
    """A chat names its project only by a hash, which a folder above a call's path may have."""
    for value in table(call.args).values():
        if isinstance(value, str) and value.startswith("/") and len(value) < 1000:
            path = PurePosixPath(value)
            for folder in (path, *path.parents):
                if _hashed(str(folder)) == project_hash:
                    return str(folder)
    return ""


def _conversation(lines: Iterator[Fields], subagents: Path) -> Iterator[Entry]:
    message_ids: set[str] = set()
    call_ids: set[str] = set()
    for message in _latest_versions(lines):
        id, kind = text(message, "id"), text(message, "type")
        said = words(message.get("content"))
        if said and (not id or id not in message_ids):
            if kind == "user":
                yield Prompt(said)
            elif kind == "gemini":
                yield Reply(said)
            elif kind not in _KNOWN_TYPES:
                yield Unread(f"a message of type '{kind}'")
        message_ids.add(id)
        listed = tables(message, "toolCalls")
        calls = [call for call in listed if text(call, "id") not in call_ids]
        call_ids.update(filter(None, (text(call, "id") for call in calls)))
        for call in calls:
            yield Call(text(call, "id"), text(call, "name"), call.get("args"))
            if agent := plain_name(call.get("agentId")):
                yield Delegated(text(call, "id"), file=subagents / f"{agent}.jsonl")
        yield from map(_result, calls)
    yield Reply("", final=True)  # messages are whole, so a last one without calls is an answer


def _latest_versions(lines: Iterator[Fields]) -> Iterator[Fields]:
    held: Fields = {}
    for line in lines:
        listed = tables(line, "$set", "messages") or tables(line, "messages")
        for message in listed or ([line] if "type" in line else []):
            if held and (message.get("id") != held.get("id") or not held.get("id")):
                yield held
            held = message
    yield held


def _result(call: Fields) -> Result:
    values = [table(part, "functionResponse", "response") for part in tables(call, "result")]
    id, output = text(call, "id"), text_of(values)
    if call.get("status") in ("error", "cancelled") or any(value.get("error") for value in values):
        return Result(id, output, ok=False, ran=not output.startswith("Tool execution blocked: "))
    is_command = values and call.get("name") == SHELL
    return Result(id, output, exited_well(output) if is_command else None)
