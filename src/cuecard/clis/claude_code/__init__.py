"""Claude Code's payloads."""

from __future__ import annotations

import os

from cuecard.clis.base import EventName, Fields, Hook, json_in, share, table, tables, tasks_in, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.session import ToolResult

_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
# The fields that are read, which a hook must name to have them sent to the resident process.
TEXTS = (
    *("hook_event_name", "session_id", "transcript_path", "cwd", "prompt_id", "permission_mode"),
    *("agent_id", "prompt", "tool_name", "tool_use_id", "error", "last_assistant_message"),
)
STRUCTURES = (
    *("tool_input", "tool_response", "tool_calls", "context_window", "is_interrupt"),
    *("stop_hook_active", "background_tasks", "session_crons"),
)
_NEVER_SENT = ("timestamp", "turn_id", "conversation_id", "hook")


class ClaudeCodeHook(Hook):
    can_ask = True
    run_by_other_hosts = True
    output_keys = ("stdout", "stderr")
    interrupt_marks = (
        '"text":"[Request interrupted by user',
        '"stop_reason":"end_turn"',
        '"stop_reason":"tool_use"',
    )

    @staticmethod
    def payload_of_call(params: Fields) -> Fields:
        """Every value comes as text, and a missing one as empty text."""
        payload = {key: value for key, value in table(params, "arguments").items() if value != ""}
        for key in STRUCTURES:
            if text(payload, key).startswith(("{", "[")) or payload.get(key) in ("true", "false"):
                payload[key] = json_in(payload[key])
        return payload

    def is_sender(self) -> bool:
        if any(key in self.payload for key in _NEVER_SENT):
            return False
        return not os.path.basename(self.field("transcript_path")).startswith("rollout-")

    def event(self) -> EventName:
        return "after_tool" if self.refused_calls() else super().event()

    def project(self) -> str | None:
        # `cwd` follows the shell, perhaps into a folder that nobody has trusted.
        return os.environ.get("CLAUDE_PROJECT_DIR") or self.cwd()

    def transcript(self) -> str:
        """A subagent's payload names the main transcript, though it has one of its own."""
        main, subagent = super().transcript(), os.path.basename(self.field("agent_id"))
        if not subagent:
            return main
        return os.path.join(main.removesuffix(".jsonl"), "subagents", f"agent-{subagent}.jsonl")

    def batch(self) -> str | None:
        record = self.awaited_record(f'"id":"{self.field("tool_use_id")}"')
        return text(record, "message", "id") or None

    def results(self) -> list[ToolResult]:
        from cuecard.session import ToolResult

        refused = [
            ToolResult(call.tool(), call.arguments(), call.outcome()[0], False, self.cwd())
            for call in map(Hook, self.refused_calls())
        ]
        return refused or super().results()

    def refused_calls(self) -> list[Fields]:
        """Calls that Claude Code turned down itself, such as an edit of missing text.

        No tool hook fires for them; they show only in the batch.
        """
        if self.field("hook_event_name") != "PostToolBatch":
            return []
        calls = tables(self.payload, "tool_calls")
        return [c for c in calls if text(c, "tool_response").startswith("<tool_use_error>")]

    def context_used(self) -> float | None:
        window = table(self.payload, "context_window").get("context_window_size")
        usage = window and table(self.last_record('"usage"', '"assistant"'), "message", "usage")
        return share(window, *(usage.get(name) or 0 for name in _TOKENS)) if usage else None

    def plan(self) -> list[Fields] | None:
        """Subagents share the task list, so only its files show all that was finished."""
        home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
        name = os.environ.get("CLAUDE_CODE_TASK_LIST_ID") or self.session_id()
        return tasks_in(os.path.join(home, "tasks", os.path.basename(name)))

    def began_in_background(self) -> str:
        if text(self.payload, "tool_response", "backgroundTaskId"):  # the host moved it
            return text(self.arguments(), "command")
        return ""

    def listed_jobs(self) -> list[Fields] | None:
        if "background_tasks" not in self.payload:
            return None
        return tables(self.payload, "background_tasks") + tables(self.payload, "session_crons")

    def send_back(self, words: str) -> Fields:
        """A `block` would be shown to the person as a problem with the hook."""
        return self.add_context(words)


HOOK = ClaudeCodeHook
