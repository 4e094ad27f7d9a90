"""Pydantic AI: `Agent(..., capabilities=[Cuecard()])`."""

from typing import Any, Unpack

from cuecard.calls.todos import TODO_TOOL
from cuecard.calls.tools import planner_tools
from cuecard.engine import Engine
from cuecard.extras import needs
from cuecard.follow import MARK, Due, Options, todo_text
from cuecard.hosts.adapter import (
    CALLS_FOR_A_SEND_BACK,
    Adapter,
    ContextSource,
    calling,
    running_call,
)
from cuecard.session import Session

with needs("pydantic-ai"):
    from pydantic_ai import ApprovalRequired, FunctionToolset, RunContext, Tool
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.messages import (
        ModelMessage,
        ModelRequest,
        ToolCallPart,
        post_compaction_window,
    )
    from pydantic_ai.models import ModelRequestContext
    from pydantic_graph import End

    from cuecard.hosts.pydantic_ai.messages import cue_part, defused, read, without_cues

__all__ = ["Cuecard", "without_cues"]


class Cuecard(AbstractCapability[Any]):
    """A function given as `context` is called with the run's `deps`."""

    def __init__(
        self,
        engine: Engine | None = None,
        *,
        context: ContextSource = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__()
        self._adapter = Adapter(engine, "Pydantic AI", options, context)

    def _session(self, ctx: RunContext[Any]) -> Session:
        name = ctx.conversation_id or ctx.run_id
        return self._adapter.open(name, ctx.deps, running_call(), _planner_kinds(ctx))

    def get_toolset(self) -> FunctionToolset[Any] | None:
        async def todo(ctx: RunContext[Any], /, **request: Any) -> str:
            call = running_call()  # this very call
            session = call.session if call else self._session(ctx)
            return await self._adapter.aside(todo_text, session, request)

        if not self._adapter.todo_tool:
            return None
        about = TODO_TOOL["name"], TODO_TOOL["description"], TODO_TOOL["input_schema"]
        return FunctionToolset([Tool.from_schema(todo, *about, takes_ctx=True)])

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        with self._adapter.engine.harmless():
            session = self._session(ctx)
            due, messages = await self._adapter.aside(self._follow, session, ctx, request_context)
            if due.passing:
                messages.append(ModelRequest([cue_part(due.passing)]))
            request_context.messages = messages
            if due.new:
                ctx.enqueue(cue_part(due.new))
        return request_context

    def _follow(
        self, session: Session, ctx: RunContext[Any], request: ModelRequestContext
    ) -> tuple[Due, list[ModelMessage]]:
        history = read(post_compaction_window(ctx.messages), ctx.prompt)
        due = self._adapter.follow(session, history, model=request.model.model_name)
        return due, [defused(message, due.defuse) for message in request.messages]

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: Any,
        args: Any,
        handler: Any,
    ) -> Any:
        session, adapter = self._session(ctx), self._adapter
        judged = args if ctx.tool_call_approved else call.args  # the approver may have changed them
        verdict = await adapter.aside(
            adapter.verdict,
            session,
            call.tool_name,
            judged,
            batch=f"{ctx.run_id}/{ctx.run_step}",
            can_ask=ctx.tool_call_approved or self._can_ask(ctx),
            id=call.tool_call_id,
        )
        if verdict.action == "ask":
            if not ctx.tool_call_approved:
                raise ApprovalRequired({MARK: verdict.text})
            await adapter.aside(adapter.approved, session, call.tool_name, judged)
        elif verdict:
            return verdict.text
        try:
            with calling(session, call.tool_call_id):
                return await handler(args)
        except ApprovalRequired:
            await adapter.aside(adapter.paused, session, call.tool_name, judged)
            raise

    def _can_ask(self, ctx: Any) -> bool:
        """Asking ends the run with an error, unless the program expects deferred calls."""
        with self._adapter.engine.harmless():
            # Nothing public shows an `output_type` that was given for this run only.
            output = ctx._output_submitter.ctx.deps.output_schema
            handled = ctx.root_capability._handles_deferred_tool_calls(ctx)
            return bool(output.allows_deferred_tools or handled)
        return False

    async def after_node_run(self, ctx: RunContext[Any], *, node: Any, result: Any) -> Any:
        with self._adapter.engine.harmless():
            if (answer := _answer(result)) is not None and _has_requests_left(ctx):
                session = self._session(ctx)
                if text := await self._adapter.aside(self._adapter.send_back, session, answer):
                    ctx.enqueue(cue_part(text))
        return result


def _planner_kinds(ctx: RunContext[Any]) -> dict[str, str]:
    """The harness's `Planning` uses names that a business tool may have too."""
    tools = ctx.tool_manager.tools if ctx.tool_manager else None
    return planner_tools(tools or ())


def _answer(result: object) -> str | None:
    """The model's final text. What an output tool made, or a pause, is the program's to handle."""
    if isinstance(result, End) and result.data.tool_name is None:
        return result.data.output if isinstance(result.data.output, str) else None
    return None


def _has_requests_left(ctx: RunContext[Any]) -> bool:
    limit = ctx.usage_limits.request_limit if ctx.usage_limits else None
    return limit is None or limit - ctx.usage.requests >= CALLS_FOR_A_SEND_BACK
