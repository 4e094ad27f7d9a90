"""Gemini CLI's payloads."""

from __future__ import annotations

import os

from cuecard.calls.outcome import read_outcome
from cuecard.clis.base import EventName, Fields, Hook, at, share, table, tasks_in, text
from cuecard.core.text import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.session import Session
    from cuecard.step import Step

EVENTS: dict[str, EventName] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "after_tool",
    "AfterAgent": "stop",
    "SessionEnd": "end",
}
_WINDOW = 1_048_576  # tokens; no payload or record says it
_STATUSES = {"open": "pending", "closed": "completed"}
SHELL = "run_shell_command"
_DELEGATE = "invoke_agent"


class GeminiHook(Hook):
    events = EVENTS
    can_ask = False  # it has `ask`, but a headless run then waits for ever
    echoes_send_backs = True
    escapes_tags = True
    output_keys = ("llmContent",)
    interrupt_marks = ('"content":"Request cancelled."', '"type":"gemini"')

    def is_sender(self) -> bool:
        own_event = self.field("hook_event_name").startswith(("Before", "After"))
        transcript = os.path.basename(self.transcript())
        return own_event or transcript.startswith("session-")

    def prompt(self) -> str:
        """Gemini takes `/skill` off the prompt, and records a call that no model made."""
        match self.last_record('"type":"gemini"'):
            case {"tokens": None, "content": [{"functionCall": call}, *_]}:
                if at(call, "name") == "activate_skill" and (skill := text(call, "args", "name")):
                    return f"/{skill} {super().prompt()}"
        return super().prompt()

    def outcome(self) -> tuple[object, bool | None]:
        output, ok = super().outcome()
        if ok and self.tool() == SHELL:
            ok = exited_well(text_of(output))
        return output, ok

    def answer(self) -> str:
        return self.field("prompt_response")

    def context_used(self) -> float | None:
        return share(_WINDOW, at(self.last_record('"tokens":{'), "tokens", "total"))

    def plan(self) -> list[Fields] | None:
        """Subagents share the tracker, so only its files show all that was finished."""
        project_folder = os.path.dirname(os.path.dirname(self.transcript()))
        tasks = tasks_in(
            os.path.join(project_folder, os.path.basename(self.session_id()), "tracker")
        )
        if tasks is None or not all(text(task, "status") for task in tasks):
            return None
        return [{**task, "status": _STATUSES.get(task["status"], task["status"])} for task in tasks]

    def carries_text(self) -> bool:
        return not at(self.payload, "tool_response", "error")

    def hold(self, words: str) -> Fields:
        return {"decision": "deny", "reason": words}

    # Gemini does not mark a subagent's calls, but they come between those of `invoke_agent`.

    def subagent(self, main: Session) -> str:
        if self.event() not in ("before_tool", "after_tool") or self.tool() == _DELEGATE:
            return ""
        delegation = table(main.state().notes.get("delegation"))
        if not delegation or not delegation["running"] or self._has_returned(delegation):
            return ""
        return f"agent-{delegation['number']}"

    def _has_returned(self, delegation: Fields) -> bool:
        """A call that the person or another hook refused ends with no event, but is recorded."""
        marks = f'"name":"{_DELEGATE}"', '"result":'
        return bool(self.last_record(*marks, after=delegation["transcript_size"]))

    def remember(self, step: Step, held: bool) -> None:
        delegation = step.note("delegation") or {"number": 0, "running": 0}
        number, running = delegation["number"], delegation["running"]
        if self.tool() == _DELEGATE and self.event() == "before_tool" and not held:
            if not running or self._has_returned(delegation):
                number, running = number + 1, 0
            size = os.path.getsize(self.transcript()) if os.path.isfile(self.transcript()) else 0
            delegation = {"number": number, "running": running + 1, "transcript_size": size}
            step.set_note("delegation", delegation)
        elif running and self.event() != "before_tool":
            # Any event of the parent's but a delegation's result means that all have ended.
            running = running - 1 if self.tool() == _DELEGATE else 0
            step.set_note("delegation", {**delegation, "running": running})


def exited_well(output: str) -> bool:
    """Gemini adds a status after a command's output, and may leave it out if all went well.

    So only those lines count: the command's own may tell of another program's exit.
    """
    for line in output[-400:].split("\n")[-4:]:
        if line.startswith("Signal: ") and line != "Signal: (none)":
            return False
        if line.startswith("Exit Code: ") and read_outcome(line) is False:
            return False
    return True


HOOK = GeminiHook
