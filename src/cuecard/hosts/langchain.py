"""LangChain: `create_agent(..., middleware=[Cuecard()])`.

Everything happens around the model call and the tool call. Any other hook would be a node of the
graph, and would use up steps of the `recursion_limit`.
"""

import threading
import uuid
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import takewhile
from typing import Annotated, Any, NotRequired, Unpack

from cuecard.calls.todos import TODO_TOOL
from cuecard.core.text import secure_digest
from cuecard.engine import Engine
from cuecard.extras import needs
from cuecard.follow import (
    MARK,
    Call,
    Compaction,
    Edit,
    Options,
    Part,
    Prompt,
    Reply,
    Result,
    Verdict,
    edited,
    is_marked,
    todo_text,
)
from cuecard.follow.follower import shown
from cuecard.follow.history import words
from cuecard.hosts.adapter import (
    REJECTED,
    Adapter,
    ContextSource,
    RunningCall,
    calling,
    running_call,
)
from cuecard.session import Session

with needs("langchain"):
    from langchain.agents.middleware import AgentMiddleware, AgentState
    from langchain.agents.middleware.types import ExtendedModelResponse, PrivateStateAttr
    from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
    from langchain_core.tools import StructuredTool
    from langgraph.config import get_config
    from langgraph.managed.is_last_step import RemainingStepsManager
    from langgraph.types import Command, interrupt

__all__ = ["Cuecard", "without_cues"]

_STEPS_FOR_A_SEND_BACK = 3  # this one, a tool's, and the new answer's
_ORDER_SECONDS = 2.0  # other middleware may keep an earlier call from ever coming


class CuecardState(AgentState[Any]):
    cuecard_session: NotRequired[Annotated[str, PrivateStateAttr]]
    # Call id → action and text. They are in the checkpoint so that a rejection still holds if,
    # by the time the run is resumed, the reminder no longer matches or the store is down.
    cuecard_verdicts: NotRequired[Annotated[dict[str, list[str]], PrivateStateAttr]]
    cuecard_steps_left: NotRequired[Annotated[int, PrivateStateAttr, RemainingStepsManager]]


class Cuecard(AgentMiddleware[CuecardState, Any]):
    """A function given as `context` is called with the run's own `context`."""

    state_schema = CuecardState

    def __init__(
        self,
        engine: Engine | None = None,
        *,
        context: ContextSource = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__()
        self._adapter = Adapter(engine, "LangChain", options, context)
        # Only declared here: `wrap_tool_call` answers it, since that knows the conversation.
        self._todo = StructuredTool(
            name="todo", description=TODO_TOOL["description"], args_schema=TODO_TOOL["input_schema"]
        )
        self.tools = [self._todo] if self._adapter.todo_tool else []
        self._judged: deque[tuple[object, object]] = deque(maxlen=1000)  # reply and call, by id
        self._progress = threading.Condition()

    def wrap_model_call(self, request: Any, handler: Any) -> Any:
        step = _ModelStep(self._adapter, request)
        while True:
            response = handler(step.next_request())
            if not step.sends_back(response):
                return step.result(response)

    async def awrap_model_call(self, request: Any, handler: Any) -> Any:
        step = _ModelStep(self._adapter, request)
        while True:
            response = await handler(await self._adapter.aside(step.next_request))
            if not await self._adapter.aside(step.sends_back, response):
                return step.result(response)

    def wrap_tool_call(self, request: Any, handler: Any) -> Any:
        session = _session(self._adapter, request)
        if result := self._own_result(session, request):
            return result
        with calling(session, request.tool_call["id"]):
            return handler(request)

    async def awrap_tool_call(self, request: Any, handler: Any) -> Any:
        session = _session(self._adapter, request)
        if result := await self._adapter.aside(self._own_result, session, request):
            return result
        with calling(session, request.tool_call["id"]):
            return await handler(request)

    def _own_result(self, session: Session, request: Any) -> ToolMessage | Command[Any] | None:
        """That of a call which is refused, or of the todo tool. None lets the call run."""
        call, verdict = request.tool_call, self._verdict(session, request)
        if verdict.action == "ask":
            decision = _ask(call, verdict.text)
            if decision.get("type") != "approve":
                text = f"{REJECTED} {decision.get('message') or ''}".strip()
                return self._go_on(request, _result(call, text, status="error"))
            self._adapter.approved(session, call["name"], call["args"])
        elif verdict:
            return self._go_on(request, _result(call, verdict.text))
        if request.tool is self._todo:
            return _result(call, todo_text(session, call["args"]))
        return None

    def _go_on(self, request: Any, refusal: ToolMessage) -> ToolMessage | Command[Any]:
        """A batch of `return_direct` tools ends the run, and our text would be its answer."""
        with self._adapter.engine.harmless():
            direct = {tool.name for tool in request.runtime.tools if tool.return_direct}
            reply = _last_reply(request)
            if reply and all(call["name"] in direct for call in reply.tool_calls):
                return Command(update={"messages": [refusal]}, goto="model")
        return refusal

    def _verdict(self, session: Session, request: Any) -> Verdict:
        call = request.tool_call
        with self._adapter.engine.harmless():
            reply = _last_reply(request)
            with self._in_order(request, reply) if reply else nullcontext():
                if saved := request.state.get("cuecard_verdicts", {}).get(call["id"]):
                    return Verdict(*saved)
                # `session` may be a blank stand-in, in which every `when` would be false.
                return _judge(self._adapter, _open(self._adapter, request), call, reply)
        return self._adapter.unjudged(session, call["name"], call["args"])

    @contextmanager
    def _in_order(self, request: Any, reply: AIMessage) -> Iterator[None]:
        """Each call has a thread, and waits until those that count for it have been judged."""
        own = request.tool_call["id"]
        awaited = {(reply.id, id) for id in _open_calls_before(own, reply, request)}
        if awaited and self._adapter.minds_order():
            with self._progress:
                self._progress.wait_for(lambda: awaited.issubset(self._judged), _ORDER_SECONDS)
        try:
            yield
        finally:
            with self._progress:
                self._judged.append((reply.id, own))
                self._progress.notify_all()


class _ModelStep:
    """One step of the graph: a model call, and one more for each send-back."""

    def __init__(self, adapter: Adapter, request: Any) -> None:
        self.adapter, self.request = adapter, request
        self.session = _session(adapter, request)
        self.added: list[BaseMessage] = []
        self.verdicts: dict[str, list[str]] = {}

    def next_request(self) -> Any:
        with self.adapter.engine.harmless():
            history = _read([*self.request.state["messages"], *self.added])
            model = str(getattr(self.request.model, "model", ""))
            due = self.adapter.follow(self.session, history, model=model)
            if due.new:
                self.added.append(_cue_message(due.new))
            messages = [_defused(message, due.defuse) for message in self.request.messages]
            passing = [_cue_message(due.passing)] if due.passing else []
            return self.request.override(messages=[*messages, *self.added, *passing])
        return self.request.override(messages=[*self.request.messages, *self.added])

    def sends_back(self, response: Any) -> bool:
        self.added += response.result
        with self.adapter.engine.harmless():
            reply = self.added[-1]
            if not isinstance(reply, AIMessage) or response.structured_response is not None:
                return False
            if reply.tool_calls:
                self._save_verdicts(reply)
                return False
            if self.request.state["cuecard_steps_left"] < _STEPS_FOR_A_SEND_BACK:
                return False
            if text := self.adapter.send_back(self.session, words(reply.content)):
                self.added.append(_cue_message(text))
                return True
        return False

    def _save_verdicts(self, reply: AIMessage) -> None:
        if _can_ask() and self.adapter.may_ask():
            for call in reply.tool_calls:
                if verdict := _judge(self.adapter, self.session, call, reply):
                    self.verdicts[call["id"] or ""] = [verdict.action, verdict.text]

    def result(self, response: Any) -> Any:
        update: dict[str, object] = {}
        if not self.request.state.get("cuecard_session"):
            with self.adapter.engine.harmless():
                update["cuecard_session"] = _name(self.request)
        if self.verdicts or self.request.state.get("cuecard_verdicts"):
            update["cuecard_verdicts"] = self.verdicts
        command: Any = Command(update=update) if update else None
        return ExtendedModelResponse(replace(response, result=self.added), command)


def _name(request: Any) -> str:
    """The thread, or else the first message's id, which the state keeps past a summary."""
    if thread := request.runtime.execution_info.thread_id:
        return str(thread)
    first = next(iter(request.state["messages"]), None)
    return request.state.get("cuecard_session") or (first and first.id) or str(uuid.uuid4())


def _session(adapter: Adapter, request: Any) -> Session:
    with adapter.engine.harmless():
        return _open(adapter, request)
    return adapter.session(uuid.uuid4())


def _open(adapter: Adapter, request: Any) -> Session:
    name, carried = _name(request), request.runtime.context
    # An agent that is invoked in a tool inherits the thread. Its place in the graph tells it apart.
    place = request.runtime.execution_info.checkpoint_ns.rpartition("|")[0]
    caller = running_call()
    if caller is None and any(node.startswith("tools:") for node in place.split("|")):
        outer = adapter.open(name, carried, None)  # an agent that has no cuecard
        caller = RunningCall(outer, place)
    if caller and place:
        return adapter.open(secure_digest(place), carried, caller)
    return adapter.open(name, carried, None)


# Keeping a call from running: a hold, a denial, or a pause for approval.


def _can_ask() -> bool:
    """An interrupt can be resumed only from a checkpoint."""
    return get_config()["configurable"].get("__pregel_checkpointer") is not None


def _judge(adapter: Adapter, session: Session, call: Any, reply: AIMessage | None) -> Verdict:
    batch = reply.id if reply else None
    return adapter.verdict(session, call["name"], call["args"], batch, _can_ask(), call["id"])


def _last_reply(request: Any) -> AIMessage | None:
    messages = reversed(request.state["messages"])
    return next((message for message in messages if isinstance(message, AIMessage)), None)


def _open_calls_before(own: str, reply: AIMessage, request: Any) -> list[str | None]:
    """The ids of the reply's earlier calls. One that a person rejected has its result already."""
    since_reply = takewhile(lambda one: one is not reply, reversed(request.state["messages"]))
    answered = {getattr(message, "tool_call_id", None) for message in since_reply}
    earlier = takewhile(lambda call: call["id"] != own, reply.tool_calls)
    return [call["id"] for call in earlier if call["id"] not in answered]


def _ask(call: Mapping[str, Any], text: str) -> Mapping[str, Any]:
    """Pause as `HumanInTheLoopMiddleware` does, so that the same screens can answer."""
    action = {"name": call["name"], "args": call["args"], "description": text}
    review = {"action_name": call["name"], "allowed_decisions": ["approve", "reject"]}
    match interrupt({"action_requests": [action], "review_configs": [review]}):
        case {"decisions": [dict() as decision]} | ({"type": _} as decision):
            return decision
        case _:
            return {}


def _result(call: Mapping[str, Any], text: str, **fields: Any) -> ToolMessage:
    return ToolMessage(text, tool_call_id=call["id"], name=call["name"], **fields)


# LangChain's messages: ours, and how to read the others.


def without_cues(messages: Iterable[BaseMessage]) -> list[BaseMessage]:
    """The history to show to a person. Give the agent the whole one."""
    return shown(messages, _is_cue, _role)


def _role(message: BaseMessage) -> str:
    if isinstance(message, AIMessage):
        return "assistant"
    return "user" if isinstance(message, HumanMessage) else message.type


def _cue_message(text: str) -> HumanMessage:
    return HumanMessage(text, additional_kwargs={"lc_source": "cuecard", MARK: True})


def _is_cue(message: BaseMessage) -> bool:
    return is_marked(message) or message.additional_kwargs.get("lc_source") == "cuecard"


def _read(messages: list[BaseMessage]) -> Iterator[Part]:
    for at, message in enumerate(messages):
        text = words(message.content)
        source = message.additional_kwargs.get("lc_source")
        if source == "summarization":
            yield Compaction(text)
        elif isinstance(message, HumanMessage):
            yield Prompt(text, at, False if source else None, ours=_is_cue(message))
        elif isinstance(message, AIMessage):
            yield Reply(text)
            for call in message.tool_calls:
                yield Call(call["id"] or "", call["name"], call["args"])
        elif isinstance(message, ToolMessage):
            ok = False if message.status == "error" else None
            yield Result(message.tool_call_id, text, ok, at, ran=not text.startswith(REJECTED))


def _defused(message: BaseMessage, defuse: Edit) -> BaseMessage:
    if not isinstance(message, (HumanMessage, ToolMessage)) or _is_cue(message):
        return message
    safe = edited(message.content, defuse)
    return message if safe == message.content else message.model_copy(update={"content": safe})
