"""The conversation that a run belongs to.

It travels in a context variable, and never on an agent, a tool or a `RunConfig`: the SDK hands
those back in its results, and a program may use them again for another person.
"""

import inspect
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, cast

from agents import ModelResponse, RunState
from agents.run import ModelInputData

from cuecard.follow import Call, Edit, Message, Part, Result, Verdict
from cuecard.follow.formats import responses
from cuecard.hosts.adapter import Adapter, RunningCall
from cuecard.session import Session

CallKey = tuple[str | None, str | None]  # id and tool
_REJECTED = "Tool execution was not approved."  # the SDK's words, unless the program gives others

current: ContextVar["Scope | None"] = ContextVar("cuecard_openai_agents", default=None)


@dataclass
class Turn:
    """One model response, and what became of its calls."""

    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    calls: list[Call] = field(default_factory=list)
    verdicts: dict[str, Verdict] = field(default_factory=dict)  # by call id
    running: list[RunningCall] = field(default_factory=list)
    own_results: list[str] = field(default_factory=list)

    def end(self) -> None:
        for call in self.running:
            call.over = True


@dataclass
class Scope:
    adapter: Adapter
    session: Session
    on_server: bool = False  # the provider holds the history, and a request has only new items
    turn: Turn = field(default_factory=Turn)
    response: str | None = None  # there, the id of the response that the next request follows
    send_back: str = ""  # there, what the next request must add
    paused: set[CallKey] = field(default_factory=set)  # for approval, and not run since
    reasons: dict[str, str] = field(default_factory=dict)  # for asking, by call id

    def subagent(self, call_id: str) -> "Scope":
        """Its approvals are asked for by the outer run."""
        session = self.session.subagent(call_id)
        return Scope(self.adapter, session, paused=self.paused, reasons=self.reasons)

    def resume(self, state: RunState[Any]) -> None:
        self.paused = {(item.call_id, item.tool_name) for item in state.get_interruptions()}

    async def finish(self, response: ModelResponse) -> None:
        """The SDK's run is over, and a later one may go on from its last response."""
        self.turn.end()
        if self.on_server:
            self.response = response.response_id or ""
            calls = responses.read(cast(Any, response.to_input_items()))
            await self.adapter.aside(self.adapter.saw_response, self.session, self.response, calls)

    async def verdict(self, call: Call, can_ask: bool) -> Verdict:
        """The SDK asks twice about a call: whether it needs approval, and whether it may run."""
        turn = self.turn
        if call.id not in turn.verdicts:
            turn.verdicts[call.id] = await self.adapter.aside(
                self.adapter.verdict, self.session, call.tool, call.args, turn.id, can_ask, call.id
            )
        verdict = turn.verdicts[call.id]
        if verdict.action == "ask":
            self.reasons[call.id] = verdict.text
        return verdict

    def wrote(self, output: object) -> bool:
        """Whether a run's output is, or was made from, a result that we gave."""
        own = self.turn.own_results
        return bool(own) and (len(own) == len(self.turn.calls) or str(output) in own)

    def with_cues(self, items: list[Any], model: str) -> list[Any]:
        last, self.turn = self.turn, Turn()
        last.end()
        after = None
        if self.on_server:
            if self.response is None:  # within a run, the SDK does not tell a response's id
                self.adapter.saw_response(self.session, last.id, last.calls)
            after, self.response = self.response or "", None
        if self.send_back:
            items, self.send_back = [*items, {"role": "user", "content": self.send_back}], ""
        role = self.adapter.role or ("user" if self.on_server else "inline")
        format = _Format(self.paused, in_place=self.on_server)
        return self.adapter.rewrite(
            self.session, format, items, model=model, role=lambda cues: role, after=after
        )


@dataclass
class _Format:
    """The Responses format, as the SDK uses it."""

    rejected: set[CallKey]
    in_place: bool  # it knows by identity what the provider has, and would send a copy again

    def read(self, messages: Iterable[Message]) -> Iterator[Part]:
        ids = {id for id, tool in self.rejected}
        for part in responses.read(messages):
            if isinstance(part, Result) and (part.id in ids or part.output == _REJECTED):
                part.ran = False
            yield part

    def defused(self, message: Message, edit: Edit) -> Message:
        safe = responses.defused(message, edit)
        if not self.in_place:
            return safe
        message.update(safe)
        return message

    def place(self, messages: list[Message], at: int, text: str, role: str) -> None:
        responses.place(messages, at, text, role)


async def add_cues(their_filter: Any, data: Any) -> ModelInputData:
    """The SDK's `call_model_input_filter`. An agent that serves as a tool inherits it."""
    filtered: Any = their_filter(data) if their_filter else data.model_data
    given: ModelInputData = await filtered if inspect.isawaitable(filtered) else filtered
    if (scope := current.get()) is None:
        return given
    model = str(getattr(data.agent.model, "model", data.agent.model))
    items = await scope.adapter.aside(scope.with_cues, list(given.input), model)
    return ModelInputData(items, given.instructions)


@contextmanager
def entered(scope: Scope) -> Iterator[None]:
    token = current.set(scope)
    try:
        yield
    finally:
        scope.turn.end()
        current.reset(token)
