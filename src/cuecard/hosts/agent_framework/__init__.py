"""Microsoft Agent Framework: `Agent(client, middleware=cuecard_middleware())`."""

import uuid
from dataclasses import dataclass, field
from typing import Any, Unpack
from weakref import WeakKeyDictionary

from cuecard.calls.todos import TODO_TOOL
from cuecard.core.text import text_of
from cuecard.engine import Engine
from cuecard.extras import needs
from cuecard.follow import Options, todo_text
from cuecard.hosts.adapter import Adapter, ContextSource, calling, running_call
from cuecard.session import Session

with needs("agent-framework"):
    from agent_framework import (
        AgentMiddleware,
        ChatMiddleware,
        Content,
        FunctionMiddleware,
        FunctionTool,
        Message,
        MiddlewareTermination,
    )

    from cuecard.hosts.agent_framework.gate import Gate
    from cuecard.hosts.agent_framework.messages import cue_message, defused, read, without_cues

__all__ = ["cuecard_middleware", "without_cues"]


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
            await Gate(adapter, session).run(context, call_next)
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
                    adapter.saw_response, run.session, batch, read(response.messages)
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
        due = self.adapter.follow(session, read(live), model=model, after=after)

        cues_after: dict[int, list[Message]] = {}
        for at, text, _ in due.kept:
            cues_after.setdefault(id(live[at]), []).append(cue_message(text))
        messages = []
        for message in context.messages:
            messages += [defused(message, due.defuse), *cues_after.get(id(message), ())]
        return [*messages, cue_message(due.passing)] if due.passing else messages


class _Calls(FunctionMiddleware):
    def __init__(self, runs: _Runs) -> None:
        self.runs, self.adapter = runs, runs.adapter

    async def process(self, context: Any, call_next: Any) -> None:
        run, approved = self.runs.of(context), "approval_response" in context.metadata
        verdict = await self.adapter.aside(
            self.adapter.verdict,
            run.session,
            context.function.name,
            context.arguments,
            batch=run.batch,
            can_ask=approved or run.can_ask,
            id=context.metadata["call_id"],
        )
        if verdict.action == "ask" and not approved:
            context.result = _approval_request(context, verdict.text)
            raise MiddlewareTermination("The call needs approval.")
        if verdict and verdict.action != "ask":
            context.result = [Content.from_text(verdict.text)]
            return
        if verdict:
            call = context.function.name, context.arguments
            await self.adapter.aside(self.adapter.approved, run.session, *call)
        with calling(run.session, context.metadata["call_id"]):
            await call_next()


def _approval_request(context: Any, text: str) -> Content:
    call_id = context.metadata["call_id"]
    id = context.metadata.get("function_call_occurrence_id", call_id)
    arguments = context.arguments
    arguments = arguments.model_dump() if hasattr(arguments, "model_dump") else dict(arguments)
    call = Content.from_function_call(call_id, context.function.name, arguments=arguments, id=id)
    return Content.from_function_approval_request(id, call, additional_properties={"reason": text})
