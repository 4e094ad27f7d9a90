"""Cursor's payloads, from its own hook file or from Claude Code's settings."""

from __future__ import annotations

import os

from cuecard.clis.base import Hook, table, tables, text
from cuecard.clis.host_files import UNEXPECTED, last_record
from cuecard.core.text import text_of
from cuecard.cpython import json_loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from cuecard.clis.base import EventName, Fields

EVENTS: Mapping[str, EventName] = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "preToolUse": "before_tool",
    "postToolUse": "after_tool",
    "postToolUseFailure": "after_tool",
    "preCompact": "compact",
    "stop": "stop",
    "sessionEnd": "end",
}


class CursorHook(Hook):
    """A subagent has a conversation of its own, and nothing in its payloads names its parent."""

    events = EVENTS
    echoes_send_backs = True
    reports_todo_calls = False

    def is_sender(self) -> bool:
        return "conversation_id" in self.payload

    def event(self) -> EventName:
        if self.field("failure_type") == "permission_denied":
            return ""  # it never ran
        event = super().event()
        cut_short = self.field("status") in ("aborted", "error")
        return "interrupt" if event == "stop" and cut_short else event

    def session_id(self) -> str:
        return self.field("conversation_id") or self.field("session_id")

    def cwd(self) -> str | None:
        return text(self.arguments(), "working_directory") or self.field("cwd") or self.project()

    def project(self) -> str | None:
        """A user's hook starts in `~/.cursor`, and `cwd` is often empty."""
        roots = self.payload.get("workspace_roots")
        root = text_of(roots[0]) if isinstance(roots, list) and roots else ""
        if root[:1] == "/" and root[2:3] == ":":
            root = root[1:]  # Windows: /c:/project
        return root or os.environ.get("CURSOR_PROJECT_DIR") or self.field("cwd") or None

    def tool(self) -> str:
        tool = super().tool()
        return "mcp__cuecard__todo" if tool == "MCP:todo" else tool

    def outcome(self) -> tuple[object, bool | None]:
        if self.field("hook_event_name") == "postToolUseFailure":
            return self.field("error_message"), False
        output = self.payload.get("tool_output")
        try:
            output = json_loads(output) if isinstance(output, str) else output
        except UNEXPECTED:
            pass  # earlier versions send plain text
        if self.tool() != "Shell":
            return output, not (isinstance(output, dict) and output.get("isError"))
        if not isinstance(output, dict) or not isinstance(output.get("exitCode"), int):
            return output, None
        printed = text_of([output.get(key) for key in ("output", "stdout", "stderr")])
        return printed, output["exitCode"] == 0

    def answer(self) -> str:
        try:
            record = last_record(self.field("transcript_path"), '"role"', '"assistant"')
        except UNEXPECTED:
            return ""
        blocks = tables(table(record, "message"), "content")
        return "\n".join(text(block, "text") for block in blocks).replace("[REDACTED]", "")

    def is_continued(self) -> bool:
        return bool(self.payload.get("loop_count"))

    def mode(self) -> str:
        return self.field("composer_mode")

    def carries_text(self) -> bool:
        return self.event() != "compact"

    def add_context(self, words: str) -> Fields:
        go_on = {"continue": True} if self.event() == "prompt" else {}
        return {**go_on, "additional_context": words}

    def hold(self, words: str) -> Fields:
        # The documentation gives the model the second; some versions give it only the first.
        return {"permission": "deny", "user_message": words, "agent_message": words}

    def send_back(self, words: str) -> Fields:
        return {"followup_message": words}

    def tell_person(self, words: str) -> Fields:
        return {}


HOOK = CursorHook
