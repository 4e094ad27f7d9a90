"""Codex CLI's payloads."""

import os

from cuecard.clis.base import Fields, Hook, at, share, table, text


class CodexHook(Hook):
    interrupt_marks = (
        '"type":"turn_aborted"',
        '"type":"task_complete"',
        '"type":"function_call"',
        '"type":"custom_tool_call"',
    )

    @staticmethod
    def payload_of_call(params: Fields) -> Fields:
        """A hook that names a missing field fails, so `agent_id` is taken from the thread."""
        payload, thread = table(params, "arguments"), text(params, "_meta", "threadId")
        is_subagent = thread not in ("", payload.get("session_id"))
        return {"agent_id": thread, **payload} if is_subagent else payload

    def is_sender(self) -> bool:
        transcript = os.path.basename(self.transcript())
        return "turn_id" in self.payload or transcript.startswith("rollout-")

    def outcome(self) -> tuple[object, bool | None]:
        output, ok = super().outcome()
        return output, self._exited_well() if self.tool() == "Bash" else ok

    def _exited_well(self) -> bool | None:
        """The payload has a command's bare output. Its exit code is only in the transcript."""
        call = self.field("tool_use_id")
        item = table(self.last_record(call, '"exit_code"', '"item"'), "payload", "item")
        known = item.get("id") == call and isinstance(item.get("exit_code"), int)
        return item["exit_code"] == 0 if known else None

    def mode(self) -> str:
        """`permission_mode` does not show plan mode. The record that opens each turn does."""
        if self.event() == "after_tool":
            return ""
        record = self.last_record('"type":"turn_context"')
        return text(record, "payload", "collaboration_mode", "mode")

    def began_in_background(self) -> str:
        """A subagent runs alongside its parent."""
        return self.field("agent_id") if self.event() == "start" else ""

    def ended_in_background(self) -> str:
        return self.field("agent_id") if self.event() == "end" else ""

    def context_used(self) -> float | None:
        info = at(self.last_record('"last_token_usage"'), "payload", "info")
        return share(at(info, "model_context_window"), at(info, "last_token_usage", "total_tokens"))


HOOK = CodexHook
