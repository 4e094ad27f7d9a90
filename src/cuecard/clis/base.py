"""What a host's hook part provides. The defaults are the protocol that most hosts share."""

from __future__ import annotations

import os
import time

from cuecard.core.text import bare, digest, text_of, without_tags
from cuecard.cpython import json_dumps, json_loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Literal

    from cuecard.session import Session, ToolResult
    from cuecard.step import Step

    EventName = Literal[
        "", "start", "prompt", "before_tool", "after_tool", "compact", "stop", "interrupt", "end"
    ]
else:
    EventName = str

Fields = dict[str, "Any"]
COMMON_EVENTS: dict[str, EventName] = {
    "SessionStart": "start",
    "SubagentStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "PostToolUseFailure": "after_tool",
    "Stop": "stop",
    "SubagentStop": "end",
    "SessionEnd": "end",
}
FIRST_LINE = "first line"  # in a reply: a message to print on a line of its own, before the rest
# Any of these tells an event from a later one with the same content.
_STAMPS = ("tool_use_id", "timestamp", "prompt_id", "turn_id", "generation_id")
_CONTENT = (
    *("hook_event_name", "agent_id", "prompt", "tool_name", "tool_input", "tool_calls"),
    *("last_assistant_message", "stop_hook_active", "loop_count"),
)
_TAIL = 256 * 1024
_FLUSH_SECONDS = 1.0
UNREADABLE = (OSError, ValueError, RecursionError)  # what reading a file of JSON may raise

# Payloads and a host's files are someone else's data, so any other shape reads as empty.


def at(value: Any, *keys: str) -> Any:
    """What lies at the end of these keys, in objects within objects."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(fields: object, *keys: str) -> str:
    value = at(fields, *keys)
    return value if isinstance(value, str) else ""


def table(fields: object, *keys: str) -> Fields:
    value = at(fields, *keys)
    return value if isinstance(value, dict) else {}


def tables(fields: object, *keys: str) -> list[Fields]:
    value = at(fields, *keys)
    return [row for row in value if isinstance(row, dict)] if isinstance(value, list) else []


def share(window: Any, *counts: Any) -> float | None:
    """How much of a context window these counts of tokens fill."""
    try:
        return float(sum(counts) / window)
    except (TypeError, ArithmeticError):
        return None


def json_in(value: object) -> object:
    """The structure in a text that is JSON. Anything else stays as it is."""
    try:
        return json_loads(value) if isinstance(value, str) else value
    except UNREADABLE:
        return value


def tasks_in(folder: str) -> list[Fields] | None:
    """From a folder that has a JSON file for each."""
    try:
        files = [file for file in os.scandir(folder) if file.name.endswith(".json")]
        return [table(json_loads(_tail(file.path).decode())) for file in files if file.is_file()]
    except UNREADABLE:
        return None


def _tail(path: str, after: int = 0) -> bytes:
    if not os.path.isfile(path):  # opening a pipe would hang
        return b""
    try:
        with open(path, "rb") as file:
            file.seek(max(after, os.path.getsize(path) - _TAIL))
            return file.read(_TAIL)
    except OSError:
        return b""


class Hook:
    """One payload of one host: what it means, and how to answer it.

    A method returns None for what the host does not tell. Nothing here guesses.
    """

    events = COMMON_EVENTS
    can_ask = False  # it can put a call to the person for approval
    echoes_send_backs = False  # the reason for a refused stop comes back as the next prompt
    escapes_tags = False  # it turns `<` and `>` in our text into entities
    lists_commands = True  # among its jobs at a stop
    overhears = False  # the call was about another project: it counts here, and fires nothing
    reports_todo_calls = True  # its own todo tool fires hooks
    run_by_other_hosts = False  # they read its settings, and send payloads of their own
    output_keys: tuple[str, ...] = ()  # of a call's text, in a result that has the first of them
    # In its transcript: the mark of an interrupt, and then those of the agent's going on after it.
    interrupt_marks: tuple[str, ...] = ()

    def __init__(self, payload: Fields) -> None:
        self.payload = payload

    @staticmethod
    def payload_of_call(params: Fields) -> Fields:
        """The payload in an MCP call to the resident process."""
        return table(params, "arguments")

    def field(self, key: str) -> str:
        return text(self.payload, key)

    # What a payload lacks may be at the end of the host's transcript.

    def transcript(self) -> str:
        return self.field("transcript_path")

    def last_record(self, *marks: str, after: int = 0) -> Fields:
        """The last whole line of JSON that holds all the marks, past the first `after` bytes."""
        tail = _tail(self.transcript(), after)
        wanted = [mark.encode("utf-8", "replace") for mark in marks]
        end = tail.rfind(b"\n")
        while end > 0 and (found := tail.rfind(wanted[0], 0, end)) >= 0:
            start = tail.rfind(b"\n", 0, found) + 1
            line = tail[start : tail.index(b"\n", found)]
            if all(mark in line for mark in wanted):
                return table(json_in(line.decode("utf-8", "replace")))
            end = start - 1
        return {}

    def awaited_record(self, mark: str, until: Callable[[Fields], bool] = bool) -> Fields:
        """Like `last_record`, but waits for one that passes, since a host may write it late."""
        deadline = time.monotonic() + _FLUSH_SECONDS
        while os.path.isfile(self.transcript()) and time.monotonic() < deadline:
            if until(record := self.last_record(mark)):
                return record
            time.sleep(0.02)
        return {}

    # Which event is this, and whose?

    def is_sender(self) -> bool:
        """Whether the payload looks like this host's. Hosts are asked in the order of the list."""
        return False

    def event(self) -> EventName:
        """Empty for an event that needs nothing from us."""
        event = self.events.get(self.field("hook_event_name"), "")
        if event == "start" and self.field("source") == "compact":
            return "compact"
        if event == "after_tool" and self.payload.get("is_interrupt"):
            return "interrupt"
        return event

    def event_id(self) -> str | None:
        """The same for each hook that is given this event, as after two installs."""
        stamp = next((self.payload[key] for key in _STAMPS if self.payload.get(key)), None)
        if not stamp:
            return None
        return f"{stamp}:{self.checksum([self.payload.get(key) or None for key in _CONTENT])}"

    def checksum(self, value: object) -> str:
        return f"{digest(json_dumps(value)):x}"

    def session_id(self) -> str:
        """The main conversation's, also for an event inside a subagent."""
        return self.field("session_id")

    def subagent(self, main: Session) -> str:
        """The id of the subagent that the event belongs to, or nothing."""
        return self.field("agent_id")

    def cwd(self) -> str | None:
        return self.field("cwd") or None

    def project(self) -> str | None:
        """Where to start looking for the project's reminders."""
        return self.cwd()

    def views(self) -> list[Hook]:
        """The payload as each project that it concerns sees it, where a host opens several."""
        return [self]

    # What does it say?

    def prompt(self) -> str:
        return self.field("prompt")

    def is_human(self) -> bool | None:
        """Whether a person wrote the prompt."""
        return None

    def follows_interrupt(self) -> bool:
        """Whether the person cut the turn before this prompt short, which fires no stop."""
        if not self.interrupt_marks:
            return False
        interrupt, *going_on = (mark.encode() for mark in self.interrupt_marks)
        _, found, rest = _tail(self.transcript()).rpartition(interrupt)
        return bool(found) and not any(mark in rest for mark in going_on)

    def tool(self) -> str:
        return self.field("tool_name")

    def arguments(self) -> object:
        return self.payload.get("tool_input")

    def batch(self) -> str | None:
        """An id of the model's response that made this call. It must differ for the next one.

        This is called only when a call is held or repeated, so it may wait for the host's files.
        """
        return None

    def outcome(self) -> tuple[object, bool | None]:
        """A finished call's output, and whether it succeeded."""
        if self.field("hook_event_name") == "PostToolUseFailure":
            return self.payload.get("error"), False
        output = self.payload.get("tool_response")
        failed = at(output, "error") or at(output, "isError")
        if self.output_keys and self.output_keys[0] in table(output):
            output = text_of([at(output, key) for key in self.output_keys])
        return output, not failed

    def results(self) -> list[ToolResult]:
        from cuecard.session import ToolResult

        return [ToolResult(self.tool(), self.arguments(), *self.outcome(), self.cwd())]

    def answer(self) -> str:
        """What the agent said as it stopped."""
        return self.field("last_assistant_message")

    def is_continued(self) -> bool:
        """Whether this stop follows a send-back."""
        return self.payload.get("stop_hook_active") is True

    def mode(self) -> str:
        return self.field("permission_mode")

    def context_used(self) -> float | None:
        return None

    def plan(self) -> list[Fields] | None:
        """The todo list, each item with an `id`, where the host keeps it in files."""
        return None

    def wrote_plan(self) -> bool:
        """Whether this call changed that list in a way that its arguments do not show."""
        return False

    def was_compacted(self, step: Step) -> bool:
        """For a host with no event for it: whether a compaction has ended since we last asked."""
        return False

    def began_in_background(self) -> str:
        """A name for a job that this event leaves running although its arguments do not say so."""
        return ""

    def ended_in_background(self) -> str:
        return ""

    def listed_jobs(self) -> list[Fields] | None:
        """At a stop: the work in the background, if the host lists it."""
        return None

    def remember(self, step: Step, held: bool) -> None:
        """Note what later payloads will not say. `held`: we held this call."""

    # How is it answered?

    def carries_text(self) -> bool:
        """Whether text in the reply reaches the model. If not, the cues wait for a later event."""
        return True

    def wording(self, cues: str) -> str:
        """Hosts put a wrapper of their own around our text, and some escape ours."""
        return bare(cues) if self.escapes_tags else without_tags(cues, ("system-reminder",))

    def add_context(self, words: str) -> Fields:
        return self._specific(additionalContext=words)

    def hold(self, words: str) -> Fields:
        return self._specific(permissionDecision="deny", permissionDecisionReason=words)

    def ask(self, words: str) -> Fields:
        return self._specific(permissionDecision="ask", permissionDecisionReason=words)

    def send_back(self, words: str) -> Fields:
        return {"decision": "block", "reason": words}

    def tell_person(self, words: str) -> Fields:
        """The part of a reply that the person sees and the model does not. Empty if none can."""
        return {} if self.event() in ("", "end") else {"systemMessage": words}

    def _specific(self, **fields: str) -> Fields:
        return {"hookSpecificOutput": {"hookEventName": self.field("hook_event_name"), **fields}}
