"""Qwen Code's payloads: Claude Code's events and replies, with Gemini's tools."""

import os

from cuecard.clis.base import EventName, Fields, Hook, at, share, tables, text


class QwenHook(Hook):
    can_ask = True
    echoes_send_backs = True
    escapes_tags = True
    lists_commands = False
    output_keys = ("llmContent",)

    def is_sender(self) -> bool:
        folder = os.path.basename(os.path.dirname(self.transcript()))
        return "timestamp" in self.payload and folder == "chats"

    def event(self) -> EventName:
        event = super().event()
        # The prompt event fires again, empty, after every batch of calls.
        has_prompt = self.prompt() or "submitted_prompt" in self.payload
        return "" if event == "prompt" and not has_prompt else event

    def batch(self) -> str | None:
        record = self.last_record(f'"functionCall":{{"id":"{self.field("tool_call_id")}"')
        return text(record, "uuid") or None

    def context_used(self) -> float | None:
        record = self.last_record('"contextWindowSize"')
        return share(
            at(record, "contextWindowSize"), at(record, "usageMetadata", "totalTokenCount")
        )

    def listed_jobs(self) -> list[Fields]:
        return tables(self.payload, "background_tasks") + tables(self.payload, "crons")

    def carries_text(self) -> bool:
        """Text for a session's start goes into the system prompt, where a plan would go stale."""
        return self.field("hook_event_name") != "SessionStart"

    def tell_person(self, words: str) -> Fields:
        """At any other event, the message goes only to Qwen's debug log."""
        return super().tell_person(words) if self.event() == "stop" else {}


HOOK = QwenHook
