"""Qwen Code's payloads: Claude Code's events and replies, with Gemini's tools."""

from __future__ import annotations

import os

from cuecard.clis.base import Hook, tables
from cuecard.clis.host_files import UNEXPECTED, last_record
from cuecard.core.text import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.clis.base import EventName, Fields


class QwenHook(Hook):
    can_ask = True
    echoes_send_backs = True
    escapes_tags = True
    lists_commands = False

    def is_sender(self) -> bool:
        folder = os.path.basename(os.path.dirname(self.field("transcript_path")))
        return "timestamp" in self.payload and folder == "chats"

    def event(self) -> EventName:
        event = super().event()
        # The prompt event fires again, empty, after every batch of calls.
        has_prompt = self.prompt() or "submitted_prompt" in self.payload
        return "" if event == "prompt" and not has_prompt else event

    def batch(self) -> str | None:
        try:
            call = f'"functionCall":{{"id":"{self.field("tool_call_id")}"'
            return str(last_record(self.field("transcript_path"), call)["uuid"])
        except UNEXPECTED:
            return None

    def outcome(self) -> tuple[object, bool | None]:
        output, ok = super().outcome()
        if isinstance(output, dict) and "llmContent" in output:
            output = text_of(output["llmContent"])
        return output, ok

    def context_used(self) -> float | None:
        try:
            record = last_record(self.field("transcript_path"), '"contextWindowSize"')
            return float(record["usageMetadata"]["totalTokenCount"] / record["contextWindowSize"])
        except UNEXPECTED:
            return None

    def listed_jobs(self) -> list[Fields]:
        return tables(self.payload, "background_tasks") + tables(self.payload, "crons")

    def carries_text(self) -> bool:
        """Text for a session's start goes into the system prompt, where a plan would go stale."""
        return self.field("hook_event_name") != "SessionStart"

    def tell_person(self, words: str) -> Fields:
        """At any other event, the message goes only to Qwen's debug log."""
        return super().tell_person(words) if self.event() == "stop" else {}


HOOK = QwenHook
