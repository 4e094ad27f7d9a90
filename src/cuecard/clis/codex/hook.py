"""Codex CLI's payloads."""

from __future__ import annotations

import os

from cuecard.clis.base import Hook, table, text
from cuecard.clis.host_files import UNEXPECTED, comes_last, last_record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.clis.base import Fields


class CodexHook(Hook):
    @staticmethod
    def payload_of_call(params: Fields) -> Fields:
        """A hook that names a missing field fails, so `agent_id` is taken from the thread."""
        payload, thread = table(params, "arguments"), text(table(params, "_meta"), "threadId")
        is_subagent = thread not in ("", payload.get("session_id"))
        return {"agent_id": thread, **payload} if is_subagent else payload

    def is_sender(self) -> bool:
        transcript = os.path.basename(self.field("transcript_path"))
        return "turn_id" in self.payload or transcript.startswith("rollout-")

    def follows_interrupt(self) -> bool:
        later = ('"type":"task_complete"', '"type":"function_call"', '"type":"custom_tool_call"')
        return comes_last(self.field("transcript_path"), '"type":"turn_aborted"', *later)

    def outcome(self) -> tuple[object, bool | None]:
        output, ok = super().outcome()
        return output, self._exited_well() if self.tool() == "Bash" else ok

    def _exited_well(self) -> bool | None:
        """The payload has a command's bare output. Its exit code is only in the transcript."""
        call = self.field("tool_use_id")
        try:
            record = last_record(self.field("transcript_path"), call, '"exit_code"', '"item"')
            item = record["payload"]["item"]
            known = item["id"] == call and isinstance(item["exit_code"], int)
            return item["exit_code"] == 0 if known else None
        except UNEXPECTED:
            return None

    def mode(self) -> str:
        """`permission_mode` does not show plan mode. The record that opens each turn does."""
        if self.event() == "after_tool":
            return ""
        try:
            record = last_record(self.field("transcript_path"), '"type":"turn_context"')
            return str(record["payload"]["collaboration_mode"]["mode"])
        except UNEXPECTED:
            return ""

    def began_in_background(self) -> str:
        """A subagent runs alongside its parent."""
        return self.field("agent_id") if self.event() == "start" else ""

    def ended_in_background(self) -> str:
        return self.field("agent_id") if self.event() == "end" else ""

    def context_used(self) -> float | None:
        try:
            record = last_record(self.field("transcript_path"), '"last_token_usage"')
            info = record["payload"]["info"]
            return float(info["last_token_usage"]["total_tokens"] / info["model_context_window"])
        except UNEXPECTED:
            return None


HOOK = CodexHook
