"""What the plugin does at each of the host's events."""

import uuid
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from cuecard.calls.outcome import settled
from cuecard.calls.tools import family_of
from cuecard.core.cues import Cue, render
from cuecard.core.text import bare, defuse, is_tagged, text_of
from cuecard.follow import (
    Due,
    Message,
    Part,
    Prompt,
    Reply,
    Result,
    edited,
    result_text,
    todo_text,
)
from cuecard.follow.formats import chat
from cuecard.follow.history import words
from cuecard.hosts.adapter import Adapter
from cuecard.session import Session

_REJECTED = "Rejected by user"  # the host's own words for a call that a person refused


class AgentAdapter(Adapter):
    """The adapter of one agent. It holds no agent, so that the agent can be freed."""

    _latest: Session | None = None

    def session_of(self, agent: Any, id: str) -> Session:
        """The one from the last event, while it still fits."""
        context, session = self._values(agent), self._latest
        if session is None or session.id != id or session.context != context:
            session = self._latest = self.session(id, context)
        return session


class Conversation:
    """An agent's current session. Our notes travel inside it, as JSON: the host may copy it."""

    def __init__(self, agent: Any, adapter: AgentAdapter) -> None:
        self.agent, self.adapter, self.host = agent, adapter, agent.current_session
        if "cuecard" not in self.host:
            self.host["cuecard"] = {"id": uuid.uuid4().hex}
        self.notes: dict[str, Any] = self.host["cuecard"]
        self.messages: list[Message] = self.host["messages"]
        self.session = adapter.session_of(agent, self.notes["id"])

    def after_user_input(self) -> None:
        if not self.session.state().turn:  # new, or restored where the store does not know it
            self.notes.pop("mirrored", None)
            self.session.set_plan(self.session.plan or self.notes.get("plan", []))
        self._mirror({})
        due = self._follow()
        typed = (
            m for m in reversed(self.messages) if m["role"] == "user" and not m.get("internal")
        )
        if prompt := next(typed, None):
            prompt["content"] = edited(prompt["content"], due.defuse)
        self._say(due.new)

    def before_llm(self) -> None:
        if len(self.messages) < self.notes.get("length", 0):
            self._say(self._follow(compacted=True).new)

    def after_llm(self) -> None:
        percent = self._traced("llm_result").get("context_percent")
        self.session.observe(mode=self.host.get("mode"), context_used=percent and percent / 100)

    def before_each_tool(self) -> None:
        call, io = self.host["pending_tool"], self.agent.io
        batch = f"{self.host['turn']}.{self.host['iteration']}"
        verdict = self.adapter.verdict(
            self.session, call["name"], call["arguments"], batch, can_ask=io is not None
        )
        if verdict.action == "ask":
            self.notes["held"] = f"{_REJECTED}: {bare(verdict.text)}"  # also if asking fails
            if io.request_approval(call["name"], call["arguments"]):
                del self.notes["held"]
        elif verdict:
            self.notes["held"] = verdict.text

    def after_each_tool(self) -> None:
        """Told as it comes: to read the whole history after each call would take far longer."""
        call, held = self._traced("tool_result"), self.notes.pop("held", "")
        message = self._message_of(call["tool_id"])
        if len(self.messages) > self.notes.get("length", 0):
            self.notes["length"] = len(self.messages)
        if "plan" in self.host:
            self._mirror(call["args"])
        if held and message:
            message["content"] = held
        if held or call.get("declined"):
            return
        output, ok = _outcome(call)
        # A call made by hand has no message, so its cues wait.
        cues = self.session.after_tool(
            call["name"], call["args"], result_text(output), ok, deliver=message is not None
        )
        if message and isinstance(message["content"], str):
            if self.adapter.defuses:
                message["content"] = defuse(message["content"])
            if cues:
                self._add(cues, message)

    def after_iteration(self) -> None:
        answered = self._traced("llm_result").get("tool_calls_count") == 0
        if answered and not (self.host.get("stop_signal") or self.host.get("_continue_iteration")):
            answer = next(m for m in reversed(self.messages) if m["role"] == "assistant")
            if text := self.adapter.send_back(self.session, answer.get("content")):
                self._say(text)
                self.host["_continue_iteration"] = True
                self._say(self._follow().new)

    def on_stop_signal(self) -> None:
        self.notes.pop("held", None)
        self.session.stop(interrupted=True)

    def todo(self, request: dict[str, Any]) -> str:
        text = todo_text(self.session, request)
        self.notes["plan"] = self.session.plan
        return text

    def _follow(self, compacted: bool = False) -> Due:
        parts = list(_read(self.messages, self.host["trace"]))
        while parts and isinstance(parts[-1], Reply):  # another plugin's note, not an answer
            parts.pop()
        due = self.adapter.follow(self.session, parts, compacted=compacted)
        self.notes["length"] = len(self.messages)
        if due.passing:
            self.notes["passing"] = due.passing
        return due

    def _add(self, cues: list[Cue], message: Message) -> None:
        kept, passing = self.adapter.split(cues)
        if kept:
            message["content"] += f"\n\n{render(kept)}"
        if passing:
            self.notes["passing"] = render(passing)

    def _say(self, text: str) -> None:
        if text:
            self.messages.append({"role": "user", "content": text, "internal": True})

    def _traced(self, kind: str) -> Message:
        trace: list[Message] = self.host["trace"]
        for entry in reversed(trace):
            if entry.get("type") == kind and entry.get("source") != "llm_do":
                return entry
        return {}

    def _message_of(self, call_id: str) -> Message | None:
        for message in reversed(self.messages):
            if message.get("tool_call_id") == call_id:
                return message
            if message.get("role") == "assistant":
                break
        return None

    def _mirror(self, args: dict[str, Any]) -> None:
        """The host's `TodoList` publishes its items, but not their active forms."""
        plan = self.host.get("plan")
        if plan is None or plan == self.notes.get("mirrored"):
            return
        given = args["todos"] if isinstance(args.get("todos"), list) else [args]
        forms = self.notes.get("forms", {}) | {
            item["content"]: item["active_form"] for item in given if "active_form" in item
        }
        self.notes["forms"] = {item["content"]: forms.get(item["content"]) for item in plan}
        self.notes["mirrored"] = [dict(item) for item in plan]
        with self.adapter.engine.harmless():
            self.session.set_plan(
                [{**item, "activeForm": forms.get(item["content"])} for item in plan]
            )


def _read(messages: list[Message], trace: list[Message]) -> Iterator[Part]:
    traced = {entry["tool_id"]: entry for entry in trace if entry.get("type") == "tool_result"}
    for at, message in enumerate(messages):
        text = words(message.get("content"))
        if message.get("role") == "user" and message.get("internal"):
            yield Prompt(text, at, human=False, ours=is_tagged(text))
        elif message.get("role") == "tool":
            id = text_of(message.get("tool_call_id"))
            # Unlike the message, the trace says how the call ended, and holds no cues.
            output, ok = _outcome(traced[id]) if id in traced else (text, None)
            refused = text == _REJECTED or traced.get(id, {}).get("declined")
            yield Result(id, output, ok, at, ran=not refused, told=True)
        else:
            for part in chat.read([message]):
                yield replace(part, at=at) if isinstance(part, Prompt) else part


def _outcome(call: Message) -> tuple[str, bool]:
    output, ok = text_of(call.get("result")), call["status"] == "success"
    if ok and family_of(call["name"]) == "shell":  # a success, whatever exit code it ends with
        ok = settled(call["name"], output, None) is not False
    return output, ok
