"""Pydantic AI: `Agent(..., capabilities=[Cuecard()])`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Unpack

from cuecard.calls.todos import TODO_TOOL
from cuecard.calls.tools import planner_tools
from cuecard.engine import Engine
from cuecard.extras import needs
from cuecard.follow import (
    MARK,
    Call,
    Compaction,
    Due,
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
        CompactionPart,
        ModelMessage,
        ModelRequest,
        ModelResponse,
        TextContent,
        ToolCallPart,
        ToolReturnPart,
        UserPromptPart,
        post_compaction_window,
    )
    from pydantic_ai.models import ModelRequestContext
    from pydantic_graph import End

__all__ = ["Cuecard", "without_cues"]

_NEVER_RAN = ("denied", "skipped")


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
            due = await self._adapter.aside(self._follow, self._session(ctx), ctx, request_context)
            if due.new:
                ctx.enqueue(_cue_part(due.new))
        return request_context

    def _follow(self, session: Session, ctx: RunContext[Any], request: ModelRequestContext) -> Due:
        history = _read(post_compaction_window(ctx.messages), ctx.prompt)
        due = self._adapter.follow(session, history, model=request.model.model_name)
        request.messages = [_defused(message, due.defuse) for message in request.messages]
        if due.passing:
            request.messages.append(ModelRequest([_cue_part(due.passing)]))
        return due

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: Any, args: Any, handler: Any
    ) -> Any:
        session, adapter, approved = self._session(ctx), self._adapter, ctx.tool_call_approved
        # The approver may have changed the arguments.
        judged = Call(call.tool_call_id, call.tool_name, args if approved else call.args)
        batch = f"{ctx.run_id}/{ctx.run_step}"
        verdict = await adapter.judge(session, judged, batch, self._can_ask(ctx), approved)
        if verdict.action == "ask":
            raise ApprovalRequired({MARK: verdict.text})
        if verdict:
            return verdict.text
        try:
            with calling(session, judged.id):
                return await handler(args)
        except ApprovalRequired:
            await adapter.aside(adapter.paused, session, judged.tool, judged.args)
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
                    ctx.enqueue(_cue_part(text))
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


# Pydantic AI's messages: ours, and how to read the others.


def without_cues(messages: Iterable[ModelMessage]) -> list[ModelMessage]:
    """The history to show to a person. Give the agent the whole one."""
    return shown(
        map(_stripped, messages),
        lambda message: isinstance(message, ModelRequest) and not message.parts,
        lambda message: "user" if isinstance(message, ModelRequest) else "assistant",
    )


def _stripped(message: ModelMessage) -> ModelMessage:
    if not isinstance(message, ModelRequest):
        return message
    return replace(message, parts=[part for part in message.parts if not _is_cue(part)])


def _cue_part(text: str) -> UserPromptPart:
    # The mark is on the text, since Pydantic AI merges requests that follow one another.
    return UserPromptPart([TextContent(text, metadata={MARK: True})])


def _is_cue(part: object) -> bool:
    if not isinstance(part, UserPromptPart) or isinstance(part.content, str):
        return False
    return any(isinstance(item, TextContent) and is_marked(item) for item in part.content)


def _read(messages: Sequence[ModelMessage], prompt: object) -> Iterator[Part]:
    for at, message in enumerate(messages):
        if isinstance(message, ModelResponse):
            yield Reply(message.text or "")
        has_results = any(isinstance(part, ToolReturnPart) for part in message.parts)
        for part in message.parts:
            if isinstance(part, UserPromptPart):
                # `ToolReturn(content=...)` arrives as a prompt, beside the results.
                from_tool = has_results and part.content != prompt
                yield Prompt(_text(part), at, False if from_tool else None, ours=_is_cue(part))
            elif isinstance(part, ToolCallPart):
                yield Call(part.tool_call_id, part.tool_name, part.args)
            elif isinstance(part, ToolReturnPart):
                ok = None if part.outcome == "success" else False
                ran = part.outcome not in _NEVER_RAN
                yield Result(part.tool_call_id, _without_files(part), ok, at, ran)
            elif isinstance(part, CompactionPart):
                yield Compaction(part.content or part.id or "")


def _text(part: UserPromptPart) -> str:
    items = [part.content] if isinstance(part.content, str) else part.content
    texts = [item.content if isinstance(item, TextContent) else item for item in items]
    return "\n".join(text for text in texts if isinstance(text, str))


def _without_files(part: ToolReturnPart) -> object:
    return part.model_response_str(wrap_if_error=False) if part.files else part.content


def _defused(message: ModelMessage, defuse: Edit) -> ModelMessage:
    if not isinstance(message, ModelRequest):
        return message
    return replace(message, parts=[_defused_part(part, defuse) for part in message.parts])


def _defused_part(part: Any, defuse: Edit) -> Any:
    if isinstance(part, ToolReturnPart):
        # The result may be any object, so look at the text that the model would get.
        text = part.model_response_str(wrap_if_error=False)
        if (safe := defuse(text)) != text:
            return replace(part, content=[safe, *part.files] if part.files else safe)
    elif isinstance(part, UserPromptPart) and not _is_cue(part):
        if isinstance(part.content, str):
            return replace(part, content=defuse(part.content))
        return replace(part, content=[_defused_item(item, defuse) for item in part.content])
    return part


def _defused_item(item: Any, defuse: Edit) -> Any:
    if isinstance(item, TextContent):
        return replace(item, content=defuse(item.content))
    return edited(item, defuse)
