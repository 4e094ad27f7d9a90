"""Claude Code's session files. One reply is spread over several records, and may be repeated."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from cuecard.clis import recording
from cuecard.clis.base import Fields, at, table, tables, text
from cuecard.clis.recording import Branch, Delegated, Entry, Subagent, Unread
from cuecard.follow.history import Call, Compaction, Prompt, Reply, Result, Status, words

_HELD = re.compile(r"(Hook )?PreToolUse:\S+ ")
_TURN_ENDS = ("turn_duration", "stop_hook_summary")
# No hook hears of a tool that the provider runs.
_NOT_ACTIVITY = ("text", "thinking", "redacted_thinking", "server_tool_use")


def recognises(line: Fields) -> bool:
    return line.get("type") in ("user", "assistant") and isinstance(line.get("message"), dict)


def recent(project: str) -> Iterator[Path]:
    # The folder's name loses the path's punctuation, so a longer name may be a subfolder or not.
    name = re.sub(r"[^A-Za-z0-9]", "-", project)
    for path in recording.home("CLAUDE_CONFIG_DIR", ".claude").glob(f"projects/{name}*/*.jsonl"):
        is_subagents = path.name.startswith("agent-")
        if not is_subagents and (path.parent.name == name or recording.ran_in(path, project)):
            yield path


def read(lines: Iterator[Fields], path: Path) -> Iterator[Entry]:
    """A subagent's own file has side records only. Among a parent's, they may come first."""
    opening = []
    for line in lines:
        opening.append(line)
        if recognises(line) and not line.get("isSidechain"):
            break
    else:
        if any(map(recognises, opening)):
            yield Subagent()
        opening = [{**line, "isSidechain": False} for line in opening]
    thread, subagents = _Thread(), _Subagents(path)
    for line in chain(opening, lines):
        if subagents.take(line):
            continue
        for entry in thread.read(line):
            if isinstance(entry, Call):
                subagents.calls[entry.id] = text(entry.args, "prompt")
            elif isinstance(entry, Result):
                yield from subagents.work(entry.id, at(line, "toolUseResult", "agentId"))
            yield entry
    for call in list(subagents.calls):
        yield from subagents.work(call)
    yield from thread.queue.unsaid()
    yield from (Unread("a result without its call") for _ in thread.early_results)


class _Subagents:
    """Their records are in files of their own, or in earlier versions among their parent's."""

    def __init__(self, path: Path) -> None:
        # Early versions, and a subagent that starts another, keep the files beside their own.
        own = path.parent / path.stem / "subagents"
        self.folder = own if own.is_dir() else path.parent
        has_notes = self.folder.name == "subagents"
        self.files = recording.subagent_files(self.folder) if has_notes else {}
        self.calls = {"": ""}  # those without a result so far, each with its `prompt`
        self.lines: dict[str, list[Fields]] = {}  # by call
        self.call_of: dict[str, str] = {}  # by a record's uuid

    def take(self, line: Fields) -> bool:
        """Keep a record if it is a subagent's."""
        if at(line, "data", "type") == "agent_progress":
            call = text(line, "parentToolUseID")
            line = table(line, "data", "message")
        elif line.get("isSidechain"):
            # Only its first record tells whose it is, by repeating the call's prompt.
            said = words(at(line, "message", "content"))
            asked = (call for call, prompt in self.calls.items() if prompt == said and prompt)
            call = self.call_of.get(text(line, "parentUuid")) or next(asked, "")
            self.call_of[text(line, "uuid") or call] = call
        else:
            return False
        self.calls.setdefault(call, "")
        self.lines.setdefault(call, []).append(line)
        return True

    def work(self, call: str, agent_id: object = None) -> Iterator[Delegated]:
        self.calls.pop(call, None)
        file, lines = self.files.get(call) if call else None, self.lines.pop(call, [])
        if agent := recording.plain_name(agent_id):
            file = self.folder / f"agent-{agent}.jsonl"
        if file or lines:
            thread = _Thread()
            yield Delegated(call, [entry for line in lines for entry in thread.read(line)], file)


class _Queue:
    """Prompts typed while the agent works. Only some versions write a message when it gets one."""

    def __init__(self) -> None:
        self.waiting: list[str] = []
        self.given: list[str] = []  # to the agent, since its last reply
        self.written = False  # since then, the host has written such a message

    def change(self, operation: object, prompt: str) -> None:
        if operation == "enqueue":
            self.waiting.append(prompt)
        elif operation == "popAll":  # the person took them back
            self.waiting.clear()
        elif self.waiting:
            taken = self.waiting.pop(self.waiting.index(prompt) if prompt in self.waiting else 0)
            if operation == "remove":  # after `dequeue` it begins a turn, as any prompt does
                self.given.append(taken)

    def unsaid(self) -> list[Prompt]:
        missing = [] if self.written else [Prompt(given) for given in self.given if given]
        self.given, self.written = [], False
        return missing


class _Thread:
    def __init__(self) -> None:
        self.call_ids: set[str] = set()
        self.early_results: dict[str, Result] = {}  # a quick one may be written before its call
        self.branch = ""
        self.queue = _Queue()
        self.is_replying = False
        self.after_boundary = False
        # A built-in slash command. It was a prompt (/goal) only if the model answers, and not
        # if the host dealt with it alone (/model).
        self.slash_command = ""

    def read(self, line: Fields) -> Iterator[Entry]:
        yield from self.surroundings(line)
        kind, subtype = text(line, "type"), line.get("subtype")
        if subtype == "compact_boundary" or line.get("isCompactSummary"):
            if not self.after_boundary:  # newer versions write both records for one compaction
                yield Compaction()
            self.after_boundary = not line.get("isCompactSummary")
        elif subtype in _TURN_ENDS:
            yield Reply("", final=True)
        elif kind == "assistant":
            if not self.is_replying:
                yield from self.queue.unsaid()
            self.is_replying = True
            yield from self.reply(table(line, "message"))
        elif kind == "user":
            self.is_replying = False
            yield from self.user(line)
        elif kind == "queue-operation":
            self.queue.change(line.get("operation"), words(line.get("content")))
        elif kind == "attachment" and at(line, "attachment", "type") == "queued_command":
            self.queue.written = True
            yield Prompt(words(at(line, "attachment", "prompt")))
        # Records without a uuid are no part of the conversation, whatever they quote from it.
        elif "uuid" in line and "role" in table(line, "message"):
            yield Unread(f"a record of type '{kind}'")

    def surroundings(self, line: Fields) -> Iterator[Entry]:
        cwd, mode = text(line, "cwd"), text(line, "permissionMode")
        if cwd or mode:
            yield Status(cwd or None, mode or None)
        branch = text(line, "gitBranch")
        if branch and branch != self.branch:
            self.branch = branch
            yield Branch(branch)

    def reply(self, message: Fields) -> Iterator[Entry]:
        if message.get("model") == "<synthetic>":
            return  # an error notice, not the model's answer
        if self.slash_command:
            yield Prompt(self.slash_command, human=True)
            self.slash_command = ""
        if said := words(message.get("content")):
            yield Reply(said, final=message.get("stop_reason") == "end_turn")
        for block in tables(message, "content"):
            kind, id = text(block, "type"), text(block, "id")
            if kind == "tool_use":
                if not id or id not in self.call_ids:
                    self.call_ids.add(id)
                    yield Call(id, text(block, "name"), block.get("input"))
                if id in self.early_results:
                    yield self.early_results.pop(id)
            elif kind not in _NOT_ACTIVITY and not kind.endswith("_result"):
                yield Unread(f"a block of type '{kind}'")

    def user(self, line: Fields) -> Iterator[Entry]:
        blocks = tables(line, "message", "content")
        results = [block for block in blocks if block.get("type") == "tool_result"]
        for block in results:
            id, output = text(block, "tool_use_id"), words(block.get("content"))
            result = Result(id, output, ok=not block.get("is_error"))
            result.ran = result.ok or not (line.get("toolDenialKind") or _HELD.match(output))
            if id in self.call_ids:
                yield result
            else:
                self.early_results[id] = result
        if results:
            return
        said = words(at(line, "message", "content"))
        self.queue.given = [given for given in self.queue.given if given != said]
        if line.get("isMeta") or said.startswith("<local-command-"):
            yield Prompt(said, human=False)
        elif said.startswith("<command-name>"):
            self.slash_command = _as_typed(said)
        else:
            self.slash_command = ""
            yield Prompt(_as_typed(said) if said.startswith("<command-message>") else said)


def _as_typed(tags: str) -> str:
    """A slash command as the person typed it."""
    name = tags.partition("<command-name>")[2].partition("</command-name>")[0]
    arguments = tags.partition("<command-args>")[2].rpartition("</command-args>")[0]
    return f"{name} {arguments}".strip() or tags
