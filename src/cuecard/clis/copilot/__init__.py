"""GitHub Copilot CLI's payloads, from its own hook files or from Claude Code's settings."""

from __future__ import annotations

import os

from cuecard.calls.outcome import read_outcome
from cuecard.clis.base import FIRST_LINE, Fields, Hook, at, share, table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.step import Step

# A payload in camel case does not name its event. The first of these fields that it has tells.
_TELLING_FIELDS = {
    "toolResult": "PostToolUse",
    "error": "PostToolUseFailure",
    "toolName": "PreToolUse",
    "prompt": "UserPromptSubmit",
    "stopReason": "Stop",
    "agentName": "SubagentStart",
    "source": "SessionStart",
    "reason": "SessionEnd",
}
_SNAKE_CASE = {
    "sessionId": "session_id",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_result",
    "transcriptPath": "transcript_path",
}
SHELLS = ("bash", "powershell")
_NOTIFICATION = "<system_notification>"


class CopilotHook(Hook):
    can_ask = True
    echoes_send_backs = True
    interrupt_marks = ('{"type":"abort"', '{"type":"assistant.message"')

    def __init__(self, payload: Fields) -> None:
        if "sessionId" in payload:
            told = (event for field, event in _TELLING_FIELDS.items() if field in payload)
            renamed = {_SNAKE_CASE.get(key, key): value for key, value in payload.items()}
            payload = {"hook_event_name": payload.get("hookEventName") or next(told, ""), **renamed}
        super().__init__(payload)

    def is_sender(self) -> bool:
        transcript = self.field("transcript_path").lower()
        its_own = not transcript or "copilot" in transcript or transcript.endswith("events.jsonl")
        return "timestamp" in self.payload and its_own

    def session_id(self) -> str:
        return self.field("parent_agent_id") or self.field("session_id")

    def is_human(self) -> bool | None:
        return False if self.prompt().startswith(_NOTIFICATION) else None

    def outcome(self) -> tuple[object, bool | None]:
        if "tool_result" not in self.payload:
            return super().outcome()
        result = table(self.payload, "tool_result")
        output = text(result, "text_result_for_llm") or text(result, "textResultForLlm")
        if (result.get("result_type") or result.get("resultType")) != "success":
            return output, False
        is_shell = self.tool().lower() in SHELLS
        return output, exited_well(output) if is_shell else True

    def began_in_background(self) -> str:
        if self.field("hook_event_name") == "SubagentStart":
            return self.field("agent_id")
        status = _status_line(self.outcome()[0])
        return _shell_id(status) if "in background" in status or "still running" in status else ""

    def ended_in_background(self) -> str:
        if self.field("hook_event_name") == "SubagentStop":
            return self.field("agent_id")
        if self.prompt().startswith(_NOTIFICATION):
            return _shell_id(self.prompt())
        status = _status_line(self.outcome()[0])
        return _shell_id(status) if "completed" in status else ""

    # What only the session's own files say

    def transcript(self) -> str:
        home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
        usual = os.path.join(home, "session-state", os.path.basename(self.session_id()))
        return os.path.join(os.path.dirname(super().transcript()) or usual, "events.jsonl")

    def answer(self) -> str:
        """The transcript is written a moment late, so at first its last message is an older one."""
        self.awaited_record('{"type":"hook.', until=_starts_a_stop)
        return text(self.last_record('{"type":"assistant.message",'), "data", "content")

    def mode(self) -> str:
        return text(self.last_record('{"type":"session.mode_changed",'), "data", "newMode")

    def context_used(self) -> float | None:
        usage = at(self.last_record('{"type":"session.usage_record",'), "data", "usage")
        return share(at(usage, "maxPromptTokens"), at(usage, "inputTokens"))

    def was_compacted(self, step: Step) -> bool:
        """The summary is made in the background, and no hook follows it."""
        record = self.last_record('{"type":"session.compaction_complete",', '"success":true')
        latest = text(record, "id")
        if not latest or latest == step.note("compaction"):
            return False
        step.set_note("compaction", latest)
        return True

    def wrote_plan(self) -> bool:
        return self.tool() == "sql" and "todos" in text(self.arguments(), "query").lower()

    def plan(self) -> list[Fields] | None:
        """There is no todo tool. The model keeps a table, through the `sql` tool."""
        from cuecard.clis.copilot.todos import stored_todos

        return stored_todos(os.path.join(os.path.dirname(self.transcript()), "session.db"))

    def tell_person(self, words: str) -> Fields:
        """The CLI ignores `systemMessage`, but shows a line of progress."""
        usual = super().tell_person(words)
        if usual and os.environ.get("COPILOT_CLI"):
            return {FIRST_LINE: {"type": "progress", "message": words}}
        return usual

    def _specific(self, **fields: str) -> Fields:
        """The CLI reads flat fields. VS Code runs the same hook files, and reads nested ones."""
        return fields | super()._specific(**fields)


def _starts_a_stop(record: Fields) -> bool:
    return text(record, "type") == "hook.start" and text(record, "data", "hookType") == "agentStop"


def exited_well(output: str) -> bool | None:
    """A failed command is a successful call, whose status line gives the exit code."""
    return read_outcome(_status_line(output))


def _status_line(output: object) -> str:
    """Copilot ends a shell's output with a line such as `<shellId: 0 completed …>`."""
    last_line = output[-400:].rstrip().rpartition("\n")[2] if isinstance(output, str) else ""
    return last_line if last_line.startswith("<") else ""


def _shell_id(notice: str) -> str:
    words = notice.partition("shellId: ")[2].split()
    return words[0].rstrip(">)") if words else ""


HOOK = CopilotHook
