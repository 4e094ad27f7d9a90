"""Codex CLI's rollouts: Responses items, bare or wrapped, among events that echo them."""

import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from cuecard.clis import recording
from cuecard.clis.base import Fields, at, json_in, table, tables, text
from cuecard.clis.codex.scripts import ScriptCall, calls_in
from cuecard.clis.recording import Branch, Delegated, Entry, Subagent, Unread
from cuecard.core.text import text_of
from cuecard.follow.formats import responses
from cuecard.follow.history import Call, Compaction, Prompt, Reply, Result, Status, words

_LOOKED_AT = 500  # all projects' rollouts share one folder, so only the newest are opened
_WRAPPERS = ("session_meta", "response_item", "turn_context", "event_msg")
_BARE_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_HOSTED_CALLS = ("web_search_call", "tool_search_call", "image_generation_call")  # no hook fires
_HELD = re.compile(r"[\w ]{1,20} blocked by PreToolUse hook: ")


def recognises(line: Fields) -> bool:
    if line.get("type") == "message":
        return any(block.get("type") == "input_text" for block in tables(line, "content"))
    return line.get("type") in (*_WRAPPERS, *_BARE_CALLS)


def recent(project: str) -> Iterator[Path]:
    rollouts = recording.home("CODEX_HOME", ".codex").glob("sessions/**/rollout-*.jsonl")
    newest = recording.newest(rollouts)[:_LOOKED_AT]
    return (path for path in newest if recording.ran_in(path, project) and not _ids(path)[1])


def _ids(path: Path) -> tuple[str, str]:
    """A rollout's own id, and its parent's if it is a subagent's."""
    about = table(json_in(recording.head(path).partition("\n")[0]), "payload")
    return text(about, "id"), _parent(about)


def _parent(about: Fields) -> str:
    return text(about, "source", "subagent", "thread_spawn", "parent_thread_id")


def _children(path: Path) -> dict[str, Path]:
    """The subagents' rollouts, by id. Each day has a folder, so they may be in a later one."""
    path, own = path.absolute(), _ids(path)[0]
    files = sorted(path.parent.glob("*.jsonl"))
    if path.match("sessions/*/*/*/rollout-*"):
        later = (file for file in path.parents[3].glob("*/*/*/rollout-*.jsonl") if file > path)
        files = sorted(later)[:_LOOKED_AT]
    ids = {file: _ids(file) for file in files}
    return {id: file for file, (id, parent) in ids.items() if own and id and parent == own}


@dataclass
class _Script:
    """An `exec` call whose output has not come yet."""

    id: str
    source: str
    ran: list[Call] = field(default_factory=list)  # the commands that events say it ran


def read(lines: Iterator[Fields], path: Path) -> Iterator[Entry]:
    children: dict[str, Path] | None = None  # looked for once one is started
    for entry in _thread(lines):
        if isinstance(entry, Call) and entry.tool.endswith("spawn_agent") and children is None:
            children = _children(path)
        elif isinstance(entry, Result) and isinstance(output := entry.output, str):
            entry.ran = not _HELD.match(output)
            if children and (id := next((id for id in children if id in output), None)):
                yield Delegated(entry.id, file=children.pop(id))
        yield entry
    yield from (Delegated("", file=file) for file in (children or {}).values())


def _thread(lines: Iterator[Fields]) -> Iterator[Entry]:
    scripts: dict[str, _Script] = {}
    own: Fields = {}
    for line in lines:
        kind, payload = line.get("type"), table(line, "payload")
        if kind == "session_meta":
            own = own or payload
            if _parent(payload):
                yield Subagent()
            if payload.get("id") == own.get("id"):  # a fork repeats that of its origin
                yield from _surroundings(payload)
        elif kind == "turn_context":
            yield from _surroundings(payload)
        elif kind == "compacted":
            yield Compaction()
        elif kind == "event_msg":
            if scripts and (command := _finished_command(payload)):
                next(reversed(scripts.values())).ran.append(command)
            if payload.get("type") in ("task_complete", "turn_aborted"):
                yield from _unanswered(scripts)
            yield from _event(payload)
        else:
            yield from _item(payload if kind == "response_item" else line, scripts)
    yield from _unanswered(scripts)


def _surroundings(payload: Fields) -> Iterator[Entry]:
    mode = text(payload, "collaboration_mode", "mode")
    yield Status(text(payload, "cwd") or None, mode or None)
    if branch := text(payload, "git", "branch"):
        yield Branch(branch)


def _event(event: Fields) -> Iterator[Entry]:
    if event.get("type") == "task_complete":
        yield Reply("", final=True)
    elif event.get("type") == "turn_aborted":
        yield Prompt("<turn_aborted>", human=False)
    elif event.get("type") == "token_count":
        used = at(event, "info", "last_token_usage", "total_tokens")
        window = at(event, "info", "model_context_window")
        if isinstance(used, int) and isinstance(window, int) and 0 <= used < 2**40 and window > 0:
            yield Status(context_used=used / window)


def _item(item: Fields, scripts: dict[str, _Script]) -> Iterator[Entry]:
    kind, id = text(item, "type"), text(item, "call_id")
    if kind == "custom_tool_call" and item.get("name") == "exec":
        scripts[id] = _Script(id, text(item, "input"))
    elif kind == "custom_tool_call_output" and id in scripts:
        yield from _script_calls(scripts.pop(id), item)
    elif kind not in _HOSTED_CALLS:
        found = list(responses.read([item]))
        if not found and kind.endswith("_call"):
            yield Unread(f"a call of type '{kind}'")
        # A compaction has a record of its own.
        yield from (entry for entry in found if not isinstance(entry, Compaction))


def _unanswered(scripts: dict[str, _Script]) -> Iterator[Entry]:
    for script in scripts.values():
        yield from _script_calls(script, None)
    scripts.clear()


def _script_calls(script: _Script, answer: Fields | None) -> Iterator[Entry]:
    """The calls inside a script, which are what a hook would have seen."""
    written = calls_in(script.source) or [ScriptCall("exec", script.source)]
    results = _results(answer, len(written)) if answer else [None] * len(written)
    calls: list[Call] = []
    for call, result in zip(written, results, strict=True):
        if call.tool == "exec_command" and script.ran:
            # Events give the exit status, and the commands that the script computed.
            calls += _take_commands(script.ran, call)
        elif call.args is None:
            yield Unread(f"a script's call of {call.tool} with computed arguments")
            calls.append(Call("", "exec", script.source, result))
        else:
            calls.append(Call("", call.tool, call.args, result))
    for number, made in enumerate(calls + script.ran):
        id = f"{script.id}/{number}"
        yield Call(id, made.tool, made.args)
        if made.result:
            yield Result(id, made.result.output, made.result.ok)


def _take_commands(ran: list[Call], written: ScriptCall) -> list[Call]:
    """Take out of `ran` the commands that a call in the script stands for."""
    if written.args is None:
        taken = ran.copy()
        ran.clear()
        return taken
    for command in ran:
        if command.args["cmd"] == at(written.args, "cmd"):
            ran.remove(command)
            return [Call("", written.tool, written.args, command.result)]
    return [Call("", written.tool, written.args)]


def _results(answer: Fields, count: int) -> list[Result | None]:
    """Share a script's output among its calls. Where it does not divide, each gets all of it."""
    blocks = [text(block, "text") for block in tables(answer, "output")]
    first, *texts = blocks or [words(answer.get("output"))]  # one for each `text(...)`
    if not first.startswith("Script "):
        texts.insert(0, first)
    elif after_header := first.partition("Output:\n")[2]:
        texts.insert(0, after_header)
    whole = "\n".join(texts)
    if first.startswith("Script failed"):  # it is not known which of several calls threw
        return [Result("", whole, False if count == 1 else None)] * count
    pieces = [json_in(piece) if piece.startswith(("{", "[")) else piece for piece in texts]
    if count > 1 and len(pieces) == 1 and isinstance(pieces[0], list):
        pieces = pieces[0]  # from Promise.all
    if len(pieces) != count:
        return [Result("", whole)] * count
    return [_result(piece) for piece in pieces]


def _result(piece: object) -> Result:
    fields = table(piece, "value") or table(piece)  # Promise.allSettled wraps it
    if "output" not in fields:
        return Result("", piece if isinstance(piece, str) else json.dumps(piece))
    status = fields.get("exit_code")
    return Result("", text_of(fields["output"]), None if status is None else status == 0)


def _finished_command(event: Fields) -> Call | None:
    """The command whose end an event reports, with its result."""
    item = table(event, "item") if event.get("type") == "item_completed" else event
    if item.get("type") not in ("exec_command_end", "CommandExecution", "command_execution"):
        return None
    command = item.get("command")
    if isinstance(command, list):
        parts = [text_of(part) for part in command]
        through_a_shell = len(parts) > 2 and parts[-2] in ("-lc", "-c", "-Command")
        command = parts[-1] if through_a_shell else shlex.join(parts)
    result = _result({"output": item.get("aggregated_output"), "exit_code": item.get("exit_code")})
    return Call("", "exec_command", {"cmd": text_of(command)}, result)
