"""What `opencode.js` passes on: the name of opencode's hook, with its `input` and `output`."""

from __future__ import annotations

from cuecard.clis.base import EventName, Fields, Hook, at, table, tables, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.session import Session

EVENTS: dict[str, EventName] = {
    "session.created": "start",
    "chat.message": "prompt",
    "tool.execute.before": "before_tool",
    "tool.execute.after": "after_tool",
    "message.part.updated": "after_tool",  # a call that failed
    "session.compacted": "compact",
    "session.idle": "stop",
}


class OpencodeHook(Hook):
    events = EVENTS

    def __init__(self, payload: Fields) -> None:
        super().__init__(payload)
        self._input, self._output = table(payload, "input"), table(payload, "output")
        self._failed_call = table(self._input, "properties", "part")
        self._message = table(self._output, "message") or table(self._output, "info")

    def is_sender(self) -> bool:
        return "hook" in self.payload and "input" in self.payload

    def event(self) -> EventName:
        name = text(self._input, "type") if self.field("hook") == "event" else self.field("hook")
        event = self.events.get(name, "")
        return "interrupt" if event == "stop" and not self._is_answer() else event

    def _is_answer(self) -> bool:
        """A session also goes idle after an error, an abort, a refused call or a summary."""
        last = self._message
        return last.get("finish") == "stop" and not last.get("error") and not last.get("summary")

    def event_id(self) -> str | None:
        call = text(self._input, "callID") or text(self._failed_call, "callID")
        if call:  # some providers count their ids from 0 in each response
            return f"{self.event()}:{call}:{self.checksum([self.arguments(), self._failed_call])}"
        stamp = text(self._message, "id") or text(self._input, "id")
        return f"{self.event()}:{stamp}" if stamp else None

    def session_id(self) -> str:
        return self.field("parent") or self.field("session")

    def subagent(self, main: Session) -> str:
        return self.field("session") if self.field("parent") else ""

    def cwd(self) -> str | None:
        return self.field("directory") or None

    def prompt(self) -> str:
        parts = tables(self._output, "parts")
        typed = [p for p in parts if p.get("type") == "text" and not p.get("synthetic")]
        return "\n".join(text(part, "text") for part in typed)

    def is_human(self) -> bool | None:
        parts = tables(self._output, "parts")
        return False if all(part.get("synthetic") for part in parts) else None

    def answer(self) -> str:
        return self.prompt()  # the last message has the same parts

    def mode(self) -> str:
        return text(self._message, "agent")

    def tool(self) -> str:
        return text(self._failed_call or self._input, "tool")

    def arguments(self) -> object:
        if self._failed_call:
            return at(self._failed_call, "state", "input")
        return self._input.get("args") or self._output.get("args")

    def outcome(self) -> tuple[object, bool | None]:
        if self._failed_call:
            return text(self._failed_call, "state", "error"), False
        output = self._output.get("output", self._output.get("content"))
        metadata = table(self._output, "metadata")
        return output, succeeded(metadata) and not self._output.get("isError")

    def carries_text(self) -> bool:
        return self.field("hook") != "event"

    def wording(self, cues: str) -> str:
        return cues  # opencode adds no wrapper, so ours tells a cue from the tool's output

    def add_context(self, words: str) -> Fields:
        return {"text": words}

    def hold(self, words: str) -> Fields:
        return {"hold": words}

    def send_back(self, words: str) -> Fields:
        """A new message, which would go to the default agent and model unless it names them."""
        model = {key: text(self._message, key) for key in ("providerID", "modelID")}
        parts = [{"type": "text", "text": words, "synthetic": True}]
        return {"prompt": {"agent": self.mode(), "model": model, "parts": parts}}

    def tell_person(self, words: str) -> Fields:
        return {"toast": words}


def succeeded(metadata: Fields) -> bool:
    """A command's exit code is only here. It is null if the command was killed."""
    return bool(metadata.get("exit", 0) == 0)


HOOK = OpencodeHook
