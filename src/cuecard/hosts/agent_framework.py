"""Microsoft Agent Framework: `Agent(client, middleware=cuecard_middleware())`."""

import copy
import uuid
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Unpack
from weakref import WeakKeyDictionary

from cuecard.calls.todos import TODO_TOOL
from cuecard.core.text import text_of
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
    edited,
    is_marked,
    todo_text,
)
from cuecard.follow.follower import shown
from cuecard.hosts.adapter import Adapter, ContextSource, calling, running_call
from cuecard.session import Session

with needs("agent-framework"):
    from agent_framework import (
        AgentLoopMiddleware,
        AgentMiddleware,
        ChatMiddleware,
        Content,
        FunctionMiddleware,
        FunctionTool,
        Message,
        MiddlewareTermination,
        add_usage_details,
    )

__all__ = ["cuecard_middleware", "without_cues"]

_REJECTED = "Error: Tool call invocation was rejected by user."  # the framework's words


def cuecard_middleware(
    engine: Engine | None = None, *, context: ContextSource = None, **options: Unpack[Options]
) -> list[Any]:
    """One for each of the framework's three layers. Your own may go in the same list.

    A function given as `context` is called with the session's state and the run's
    `function_invocation_kwargs`.
    """
    runs = _Runs(Adapter(engine, "Agent Framework", options, context))
    return [runs, _Requests(runs), _Calls(runs)]


@dataclass
class _Run:
    session: Session
    can_ask: bool = False
    # Names the latest model response. A run that is resumed has calls before it has any.
    batch: str = field(default_factory=lambda: uuid.uuid4().hex)


class _Runs(AgentMiddleware):
    def __init__(self, adapter: Adapter) -> None:
        self.adapter = adapter
        self._runs: WeakKeyDictionary[Any, _Run] = WeakKeyDictionary()

    def of(self, context: Any) -> _Run:
        """The run that a request or a call is part of. A client on its own has none."""
        if context.session and context.session in self._runs:
            return self._runs[context.session]
        name = context.session.session_id if context.session else uuid.uuid4()
        return _Run(self.adapter.open(name, {}, None))

    async def process(self, context: Any, call_next: Any) -> None:
        adapter, caller = self.adapter, running_call()
        # An approval is kept in the program's session, and an agent in a tool cannot pause.
        can_ask = context.session is not None and caller is None
        # Without a session a send-back would start from nothing.
        context.session = context.session or context.agent.create_session()
        carried = {**context.session.state, **context.function_invocation_kwargs}
        session = adapter.open(context.session.session_id, carried, caller)
        self._runs[context.session] = _Run(session, can_ask)

        async def todo(**request: Any) -> str:
            return await adapter.aside(todo_text, session, request)

        if adapter.todo_tool:
            tool = FunctionTool(
                name="todo",
                description=TODO_TOOL["description"],
                func=todo,
                input_model=TODO_TOOL["input_schema"],
            )
            theirs = context.tools or []
            if not isinstance(theirs, (list, tuple)):
                theirs = [theirs]
            context.tools = [*theirs, tool]
        if adapter.gate:
            await _Gate(adapter, session).run(context, call_next)
        else:
            await call_next()


class _Requests(ChatMiddleware):
    def __init__(self, runs: _Runs) -> None:
        self.runs, self.adapter = runs, runs.adapter

    async def process(self, context: Any, call_next: Any) -> None:
        adapter, run = self.adapter, self.runs.of(context)
        batch = run.batch = uuid.uuid4().hex

        async def answered(response: Any) -> None:
            if response.conversation_id:  # the service holds the history
                await adapter.aside(
                    adapter.saw_response, run.session, batch, _read(response.messages)
                )

        with adapter.engine.harmless():
            context.messages = await adapter.aside(self._with_cues, run.session, context)
        if context.stream:
            context.stream_result_hooks.append(answered)
        await call_next()
        if not context.stream and context.result:
            await answered(context.result)

    def _with_cues(self, session: Session, context: Any) -> list[Message]:
        options = context.options or {}
        live = [m for m in context.messages if not m.additional_properties.get("_excluded")]
        model = text_of(options.get("model") or getattr(context.client, "model", ""))
        after = "" if options.get("conversation_id") else None
        due = self.adapter.follow(session, _read(live), model=model, after=after)

        cues_after: dict[int, list[Message]] = {}
        for at, text, _ in due.kept:
            cues_after.setdefault(id(live[at]), []).append(_cue_message(text))
        messages = []
        for message in context.messages:
            messages += [_defused(message, due.defuse), *cues_after.get(id(message), ())]
        return [*messages, _cue_message(due.passing)] if due.passing else messages


class _Calls(FunctionMiddleware):
    def __init__(self, runs: _Runs) -> None:
        self.runs, self.adapter = runs, runs.adapter

    async def process(self, context: Any, call_next: Any) -> None:
        run, approved = self.runs.of(context), "approval_response" in context.metadata
        call = Call(context.metadata["call_id"], context.function.name, context.arguments)
        verdict = await self.adapter.judge(run.session, call, run.batch, run.can_ask, approved)
        if verdict.action == "ask":
            id = context.metadata.get("function_call_occurrence_id", call.id)
            context.result = _approval_request(id, call, verdict.text)
            raise MiddlewareTermination("The call needs approval.")
        if verdict:
            context.result = [Content.from_text(verdict.text)]
            return
        with calling(run.session, call.id):
            await call_next()


def _approval_request(id: str, call: Call, text: str) -> Content:
    arguments = call.args.model_dump() if hasattr(call.args, "model_dump") else dict(call.args)
    made = Content.from_function_call(call.id, call.tool, arguments=arguments, id=id)
    return Content.from_function_approval_request(id, made, additional_properties={"reason": text})


@dataclass
class _Gate:
    """The framework's own loop runs the agent again for each send-back."""

    adapter: Adapter
    session: Session
    text: str = ""
    earlier: list[Any] = field(default_factory=list)  # the responses that were sent back

    async def run(self, context: Any, call_next: Any) -> None:
        with warnings.catch_warnings(action="ignore"):  # it announces that it is experimental
            loop = AgentLoopMiddleware(
                self._goes_on,
                next_message=lambda **_: _cue_message(self.text),
                inject_progress=False,
                return_final_only=True,
            )
        await loop.process(context, call_next)
        if context.stream:
            context.result.with_update_transform(self._unseen).with_result_transform(self._whole)
        else:
            self._whole(context.result)

    async def _goes_on(self, last_result: Any, **_: Any) -> bool:
        last = last_result.messages[-1] if last_result.messages else None
        if last is None or last.role != "assistant" or last_result.user_input_requests:
            return False  # middleware ended the run, or it waits for the program
        self.text = await self.adapter.aside(self.adapter.send_back, self.session, last.text)
        if self.text:
            self.earlier.append(last_result)
        return bool(self.text)

    def _unseen(self, update: Any) -> Any:
        """The loop streams its next message too, and a chat would print it."""
        if update.role == "user" and update.text == self.text:
            update.contents = []
        return update

    def _whole(self, response: Any) -> Any:
        """Cover every round. `text` joins all messages, so answers sent back are left out."""
        for earlier in reversed(self.earlier):
            response.messages = [*earlier.messages[:-1], *response.messages]
            usage = add_usage_details(earlier.usage_details, response.usage_details)
            response.usage_details = usage or None
        return response


# The framework's messages: ours, and how to read the others.


def without_cues(messages: Iterable[Message]) -> list[Message]:
    """The history to show to a person. Give the agent the whole one."""
    return shown(messages, is_marked)


def _cue_message(text: str) -> Message:
    return Message("user", [text], additional_properties={MARK: True})


def _read(messages: Iterable[Any]) -> Iterator[Part]:
    for at, message in enumerate(messages):
        if "_summary_of_message_ids" in (message.additional_properties.get("_group") or {}):
            yield Compaction(message.text)
        elif message.role == "user" and message.contents:
            yield Prompt(message.text, at, ours=is_marked(message))
        elif message.role == "assistant":
            yield Reply(message.text)
        for content in message.contents:
            if content.type == "function_call":
                yield Call(content.call_id, content.name, content.arguments)
            elif content.type == "function_result":
                ok = False if content.exception else None
                ran = content.result != _REJECTED
                yield Result(content.call_id, content.result, ok, at, ran)


def _defused(message: Any, defuse: Edit) -> Any:
    if message.role not in ("user", "tool") or is_marked(message):
        return message
    texts = [content.result or content.text for content in message.contents]
    if edited(texts, defuse) == texts:
        return message
    safe = copy.deepcopy(message)
    for content in safe.contents:
        content.result = edited(content.result, defuse)
        for item in (content, *(content.items or ())):
            item.text = edited(item.text, defuse)
    return safe
