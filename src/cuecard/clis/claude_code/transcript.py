"""Claude Code's session files. One reply is spread over several records, and may be repeated."""

import re
from collections.abc import Iterator
from pathlib import Path

from cuecard.clis.recording import Branch, Entry, Subagent, Unread, home, ran_in
from cuecard.core.text import text_of
from cuecard.follow.history import (
    Call,
    Compaction,
    Message,
    Prompt,
    Reply,
    Result,
    Status,
    record,
    records,
    words,
)

_TURN_ENDS = ("turn_duration", "stop_hook_summary")
# No hook hears of a tool that the provider runs.
_NOT_ACTIVITY = ("text", "thinking", "redacted_thinking", "server_tool_use")


def recognises(line: Message) -> bool:
    return line.get("type") in ("user", "assistant") and isinstance(line.get("message"), dict)


def recent(project: str) -> Iterator[Path]:
    # The folder's name loses the path's punctuation, so a longer name may be a subfolder or not.
    name = re.sub(r"[^A-Za-z0-9]", "-", project)
    for path in home("CLAUDE_CONFIG_DIR", ".claude").glob(f"projects/{name}*/*.jsonl"):
        is_subagents = path.name.startswith("agent-")
        if not is_subagents and (path.parent.name == name or ran_in(path, project)):
            yield path


def read(lines: Iterator[Message]) -> Iterator[Entry]:
    """The main thread, or else the subagent's: a subagent's own file has no main thread."""
    thread = _Thread()
    side_lines: list[Message] = []
    has_main_thread = False
    for line in lines:
        if not line.get("isSidechain"):
            has_main_thread = has_main_thread or recognises(line)
            yield from thread.read(line)
        elif not has_main_thread:
            side_lines.append(line)
    if side_lines and not has_main_thread:
        yield Subagent()
        for line in side_lines:
            yield from thread.read(line)
    yield from (Unread("a result without its call") for _ in thread.early_results)


class _Thread:
    def __init__(self) -> None:
        self.call_ids: set[str] = set()
        self.early_results: dict[str, Result] = {}  # a quick one may be written before its call
        self.branch = ""
        self.after_boundary = False
        # A built-in slash command. It was a prompt (/goal) only if the model answers, and not
        # if the host dealt with it alone (/model).
        self.slash_command = ""

    def read(self, line: Message) -> Iterator[Entry]:
        yield from self.surroundings(line)
        kind, subtype = line.get("type"), line.get("subtype")
        if subtype == "compact_boundary" or line.get("isCompactSummary"):
            if not self.after_boundary:  # newer versions write both records for one compaction
                yield Compaction()
            self.after_boundary = not line.get("isCompactSummary")
        elif subtype in _TURN_ENDS:
            yield Reply("", final=True)
        elif kind == "assistant":
            yield from self.reply(record(line.get("message")))
        elif kind == "user":
            yield from self.user(record(line.get("message")), bool(line.get("isMeta")))
        elif kind == "attachment":
            attachment = record(line.get("attachment"))
            if attachment.get("type") == "queued_command":  # typed while the agent was working
                yield Prompt(words(attachment.get("prompt")))
        elif "role" in record(line.get("message")):
            yield Unread(f"a record of type '{text_of(kind)}'")

    def surroundings(self, line: Message) -> Iterator[Entry]:
        cwd, mode = text_of(line.get("cwd")), text_of(line.get("permissionMode"))
        if cwd or mode:
            yield Status(cwd or None, mode or None)
        branch = text_of(line.get("gitBranch"))
        if branch and branch != self.branch:
            self.branch = branch
            yield Branch(branch)

    def reply(self, message: Message) -> Iterator[Entry]:
        if message.get("model") == "<synthetic>":
            return  # an error notice, not the model's answer
        if self.slash_command:
            yield Prompt(self.slash_command, human=True)
            self.slash_command = ""
        if text := words(message.get("content")):
            yield Reply(text, final=message.get("stop_reason") == "end_turn")
        for block in records(message.get("content")):
            kind, id = text_of(block.get("type")), text_of(block.get("id"))
            if kind == "tool_use":
                if not id or id not in self.call_ids:
                    self.call_ids.add(id)
                    yield Call(id, text_of(block.get("name")), block.get("input"))
                if id in self.early_results:
                    yield self.early_results.pop(id)
            elif kind not in _NOT_ACTIVITY and not kind.endswith("_result"):
                yield Unread(f"a block of type '{kind}'")

    def user(self, message: Message, is_meta: bool) -> Iterator[Entry]:
        content = message.get("content")
        results = [block for block in records(content) if block.get("type") == "tool_result"]
        for block in results:
            id, output = text_of(block.get("tool_use_id")), words(block.get("content"))
            result = Result(id, output, ok=not block.get("is_error"))
            if id in self.call_ids:
                yield result
            else:
                self.early_results[id] = result
        if results:
            return
        text = words(content)
        if is_meta or text.startswith("<local-command-"):
            yield Prompt(text, human=False)
        elif text.startswith("<command-name>"):
            self.slash_command = _as_typed(text)
        else:
            self.slash_command = ""
            yield Prompt(_as_typed(text) if text.startswith("<command-message>") else text)


def _as_typed(tags: str) -> str:
    """A slash command as the person typed it."""
    name = tags.partition("<command-name>")[2].partition("</command-name>")[0]
    arguments = tags.partition("<command-args>")[2].rpartition("</command-args>")[0]
    return f"{name} {arguments}".strip() or tags
