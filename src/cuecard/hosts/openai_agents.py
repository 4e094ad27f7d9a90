"""OpenAI Agents SDK: use `runner = Cuecard()` in place of `Runner`.

The SDK has no plug-in object and no hook that can continue a run, so this wraps the runner.
"""

import asyncio
import copy
import inspect
import uuid
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cache, partial, wraps
from itertools import takewhile
from typing import Any, Unpack, cast

from cuecard import follow
from cuecard.calls.todos import TODO_TOOL
from cuecard.engine import Engine
from cuecard.extras import needs
from cuecard.follow import MARK, Call, Edit, Message, Options, Part, Result, Verdict, todo_text
from cuecard.follow.formats import responses
from cuecard.follow.history import as_arguments, record
from cuecard.hosts.adapter import (
    CALLS_FOR_A_SEND_BACK,
    Adapter,
    ContextSource,
    RunningCall,
    running_call,
)
from cuecard.session import Session

with needs("openai-agents"):
    from agents import (
        Agent,
        FunctionTool,
        InputGuardrailTripwireTriggered,
        ModelBehaviorError,
        ModelResponse,
        RunConfig,
        RunContextWrapper,
        Runner,
        RunResult,
        RunState,
        Tool,
        ToolCallOutputItem,
        ToolGuardrailFunctionOutput,
        ToolInputGuardrail,
        ToolInputGuardrailResult,
    )
    from agents.agent import AgentBase
    from agents.run import ModelInputData
    from agents.run_internal.run_steps import NextStepRunAgain

__all__ = ["Cuecard", "approval_reasons", "without_cues"]

_SERVER_HISTORY = ("previous_response_id", "auto_previous_response_id", "conversation_id")
_PAUSE = "cuecard-pause"  # the name of a guardrail
_CallKey = tuple[str | None, str | None]  # id and tool
_REJECTED = "Tool execution was not approved."  # the SDK's words, unless the program gives others

_current: ContextVar["_Scope | None"] = ContextVar("cuecard_openai_agents", default=None)


class Cuecard:
    """Its methods take what `Runner`'s do, and `conversation`: a name for cuecard's session.

    That name defaults to the id of the SDK's `session` or to `conversation_id`. Give it when you
    carry the history yourself, or each run is a new session. A resumed `RunState` knows its own.
    A function given as `context` is called with the run's own `context`.
    """

    def __init__(
        self,
        engine: Engine | None = None,
        *,
        context: ContextSource = None,
        **options: Unpack[Options],
    ) -> None:
        self._adapter = Adapter(engine, "OpenAI Agents", options, context, ("user", "system"))
        _watch_tools()

    async def run(
        self, agent: Agent[Any], input: Any, *, conversation: str = "", **options: Any
    ) -> RunResult:
        run = _Run(self._adapter, input, conversation, options)
        with _entered(run.scope):
            result = await Runner.run(agent, input, **run.options)
            while state := await run.rest(result):
                try:
                    result = await Runner.run(agent, state, **run.options)
                except InputGuardrailTripwireTriggered:
                    break  # it refuses our text, so the answer stands
        return result

    def run_sync(self, agent: Agent[Any], input: Any, **options: Any) -> RunResult:
        run = _Run(self._adapter, input, options.pop("conversation", ""), options)
        with _entered(run.scope):
            # The SDK keeps one event loop for the thread, since clients and sessions are bound to
            # it. So it must run the agent itself, and our own loop must not replace that one.
            result = Runner.run_sync(agent, input, **run.options)
            with asyncio.Runner(loop_factory=asyncio.new_event_loop) as own_loop:
                while state := own_loop.run(run.rest(result)):
                    try:
                        result = Runner.run_sync(agent, state, **run.options)
                    except InputGuardrailTripwireTriggered:
                        break
        return result

    def run_streamed(
        self, agent: Agent[Any], input: Any, *, conversation: str = "", **options: Any
    ) -> Any:
        return _Streamed(_Run(self._adapter, input, conversation, options), agent, input)


def without_cues(items: Iterable[Any], session: Session | None = None) -> list[Any]:
    """The input items, or a result's `new_items`, to show to a person.

    They bear no mark, so a cue is known by its tag, or exactly if cuecard's session is given.
    """
    raw_items = [
        (item, getattr(item, "raw_item", item)) for item in items if not follow.is_marked(item)
    ]
    shown = set(map(id, follow.without_cues([raw for _, raw in raw_items], session)))
    return [item for item, raw in raw_items if id(raw) in shown]


class _Run:
    """What a program sees as one run. To the SDK it is one that may be resumed a few times."""

    def __init__(self, adapter: Adapter, input: Any, name: str, options: dict[str, Any]) -> None:
        name = name or getattr(options.get("session"), "session_id", "")
        name = name or options.get("conversation_id") or ""
        carried = _carried(options.get("context"), input)
        caller = None if name else running_call()
        self.name = name or _paused_conversation(input) or str(uuid.uuid4())
        session = adapter.open(self.name, carried, caller)

        config = options.get("run_config") or RunConfig()
        config = RunConfig(**config) if isinstance(config, dict) else config
        on_server = any(
            options.get(key) or getattr(input, f"_{key}", None) for key in _SERVER_HISTORY
        )
        self.scope = _Scope(adapter, session, on_server)
        self.scope.response = options.get("previous_response_id") or ""
        if isinstance(input, RunState):
            self.scope.paused = {(one.call_id, one.tool_name) for one in input.get_interruptions()}
        config = replace(
            config, call_model_input_filter=partial(_add_cues, config.call_model_input_filter)
        )
        self.adapter, self.options = adapter, {**options, "run_config": config}

    async def rest(self, result: Any) -> RunState[Any] | None:
        """The state from which the run must go on, if it must.

        A resumed state keeps its usage, items and turns, so the last result covers the whole run.
        """
        with self.adapter.engine.harmless():
            if result.raw_responses:
                await self.scope.finish(result.raw_responses[-1])
            if result.interruptions:
                _note_pause(result, self.name, self.scope.reasons)
                return None
            if result.new_items and isinstance(result.new_items[-1], ToolCallOutputItem):
                # A tool ended the run, as with `stop_on_first_tool`. Our text is no answer.
                if self.scope.wrote(result.final_output):
                    return _reopened(result)
            elif text := await self._send_back(result):
                state = _reopened(result)
                if self.scope.on_server:  # there `add_input` makes the SDK count a response twice
                    self.scope.send_back = text
                    _mark_answer(result)
                else:
                    state.add_input(text)
                self._fall_back_on(result.final_output)
                return state
        return None

    async def _send_back(self, result: Any) -> str:
        if not isinstance(result.final_output, str):
            return ""  # a structured output is the program's to handle
        limit = result.max_turns
        if limit is not None and limit - len(result.raw_responses) < CALLS_FOR_A_SEND_BACK:
            return ""
        session = self.scope.session
        return await self.adapter.aside(self.adapter.send_back, session, result.final_output)

    def _fall_back_on(self, answer: str) -> None:
        """A run that had its answer must not fail because the send-back used up its turns."""
        theirs = self.options.get("error_handlers") or {}
        self.options["error_handlers"] = {**theirs, "max_turns": lambda data: answer}


def _mark_answer(result: Any) -> None:
    """No item will show the send-back, so `without_cues` needs a mark on the answer itself."""
    for item in takewhile(
        lambda one: one.type == "message_output_item", reversed(result.new_items)
    ):
        item.metadata = {MARK: True}


def _reopened(result: Any) -> RunState[Any]:
    state: RunState[Any] = result.to_state()
    state._current_step = NextStepRunAgain()  # nothing public reopens a finished run
    return state


def _carried(context: Any, input: Any) -> object:
    if context is None and isinstance(input, RunState):
        context = input._context
    return context.context if isinstance(context, RunContextWrapper) else context


class _Streamed:
    """A `RunResultStreaming` whose events go on after a send-back."""

    def __init__(self, run: _Run, agent: Agent[Any], input: Any) -> None:
        self._run, self._agent, self._cancelled = run, agent, False
        self._result = self._start(input)

    def _start(self, input: Any) -> Any:
        with _entered(self._run.scope):  # the SDK's task inherits it
            return Runner.run_streamed(self._agent, input, **self._run.options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._result, name)

    def cancel(self, mode: str = "immediate") -> None:
        self._cancelled = True
        self._result.cancel(mode)

    async def stream_events(self) -> AsyncIterator[Any]:
        async for event in self._result.stream_events():
            yield event
        while not self._cancelled and (state := await self._run.rest(self._result)):
            earlier, self._result = self._result, self._start(state)
            try:
                async for event in self._result.stream_events():
                    yield event
            except InputGuardrailTripwireTriggered:
                self._result = earlier
                return


# The conversation that a run belongs to.
#
# It travels in a context variable, and never on an agent, a tool or a `RunConfig`: the SDK hands
# those back in its results, and a program may use them again for another person.


@dataclass
class _Turn:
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
class _Scope:
    adapter: Adapter
    session: Session
    on_server: bool = False  # the provider holds the history, and a request has only new items
    turn: _Turn = field(default_factory=_Turn)
    response: str | None = None  # there, the id of the response that the next request follows
    send_back: str = ""  # there, what the next request must add
    paused: set[_CallKey] = field(default_factory=set)  # for approval, and not run since
    reasons: dict[str, str] = field(default_factory=dict)  # for asking, by call id

    def subagent(self, call_id: str) -> "_Scope":
        """Its approvals are asked for by the outer run."""
        session = self.session.subagent(call_id)
        return _Scope(self.adapter, session, paused=self.paused, reasons=self.reasons)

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
            turn.verdicts[call.id] = await self.adapter.judge(self.session, call, turn.id, can_ask)
        verdict = turn.verdicts[call.id]
        if verdict.action == "ask":
            self.reasons[call.id] = verdict.text
        return verdict

    def wrote(self, output: object) -> bool:
        """Whether a run's output is, or was made from, a result that we gave."""
        own = self.turn.own_results
        return bool(own) and (len(own) == len(self.turn.calls) or str(output) in own)

    def with_cues(self, items: list[Any], model: str) -> list[Any]:
        last, self.turn = self.turn, _Turn()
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

    rejected: set[_CallKey]
    in_place: bool  # it knows by identity what the provider has, and would send a copy again

    place = staticmethod(responses.place)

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


async def _add_cues(their_filter: Any, data: Any) -> ModelInputData:
    """The SDK's `call_model_input_filter`. An agent that serves as a tool inherits it."""
    given: ModelInputData = await _resolved(their_filter or data.model_data, data)
    if (scope := _current.get()) is None:
        return given
    model = str(getattr(data.agent.model, "model", data.agent.model))
    items = await scope.adapter.aside(scope.with_cues, list(given.input), model)
    return ModelInputData(items, given.instructions)


@contextmanager
def _entered(scope: _Scope) -> Iterator[None]:
    token = _current.set(scope)
    try:
        yield
    finally:
        scope.turn.end()
        _current.reset(token)


# Guard the tools of every agent in a run, without copying or changing any agent.
#
# The SDK ties approvals and a stored `RunState` to the very agent objects, and reaches agents that
# a runner cannot replace: the targets of `handoff(...)` and `as_tool`. But it asks each agent for
# its tools at every turn, MCP tools included. So that one method is wrapped. Outside a run of
# cuecard's it gives what it always did.


@cache
def _watch_tools() -> None:
    get_all_tools = AgentBase.get_all_tools

    @wraps(get_all_tools)
    async def with_guards(agent: Any, run_context: Any) -> list[Tool]:
        tools = await get_all_tools(agent, run_context)
        if (scope := _current.get()) is None:
            return tools
        with scope.adapter.engine.harmless():
            return await _guarded(scope, tools)
        if scope.adapter.engine.fail_closed and scope.adapter.holds:
            return [tool for tool in tools if not isinstance(tool, FunctionTool)]
        return tools

    AgentBase.get_all_tools = with_guards  # type: ignore[method-assign,assignment]


async def _guarded(scope: _Scope, tools: list[Tool]) -> list[Tool]:
    if scope.adapter.todo_tool and all(tool.name != "todo" for tool in tools):
        about = TODO_TOOL["name"], TODO_TOOL["description"], TODO_TOOL["input_schema"]
        tools = [*tools, FunctionTool(*about, _todo, strict_json_schema=False)]
    may_ask = bool(scope.paused) or await scope.adapter.aside(scope.adapter.may_ask)
    return [_copy(tool, may_ask) if isinstance(tool, FunctionTool) else tool for tool in tools]


def _copy(original: FunctionTool, may_ask: bool) -> FunctionTool:
    tool = copy.copy(original)
    guard = ToolInputGuardrail[Any](partial(_guard, original, may_ask), MARK)
    tool.tool_input_guardrails = [*(tool.tool_input_guardrails or ()), guard]
    if may_ask and tool.needs_approval is not True:
        if not tool.needs_approval:
            # If a function decides on approval, the SDK asks for it whenever its own invoker
            # would convert an argument. This tool never needed any, so hide the invoker.
            tool.on_invoke_tool = partial(tool.on_invoke_tool)
        tool.needs_approval = partial(_needs_approval, original)
    if tool._is_agent_tool:
        tool.on_invoke_tool = partial(_run_subagent, tool.on_invoke_tool)
    return tool


async def _needs_approval(tool: FunctionTool, context: Any, args: Any, call_id: str) -> bool:
    if scope := _current.get():
        if (call_id, tool.name) in scope.paused:
            return True  # the run was resumed with no decision on this call
        if verdict := await scope.verdict(Call(call_id, tool.name, args), can_ask=True):
            return verdict.action == "ask"  # nobody is troubled with a call that will be stopped
    needed = bool(await _resolved(tool.needs_approval, context, args, call_id))
    if needed and scope:
        await scope.adapter.aside(scope.adapter.paused, scope.session, tool.name, args)
    return needed


async def _guard(tool: FunctionTool, may_ask: bool, data: Any) -> ToolGuardrailFunctionOutput:
    """Runs in the call's own task, after any approval and just before the tool."""
    scope, context = _current.get(), data.context
    if scope is None:
        return ToolGuardrailFunctionOutput.allow()
    if not await _resolved(tool.is_enabled, context, data.agent):
        # The SDK makes this check only on an agent's own tools, not on copies.
        raise ModelBehaviorError(f"Tool {tool.name} is currently disabled.")
    call = Call(context.tool_call_id, context.tool_name, context.tool_arguments)
    scope.turn.calls.append(call)
    verdict = await scope.verdict(call, can_ask=may_ask)
    if verdict and verdict.action != "ask":  # a call that had to ask is here only if approved
        scope.turn.own_results.append(verdict.text)
        return ToolGuardrailFunctionOutput.reject_content(verdict.text)
    if verdict:
        await scope.adapter.aside(scope.adapter.approved, scope.session, call.tool, call.args)
    scope.paused.discard((call.id, call.tool))
    scope.turn.running.append(RunningCall(scope.session, call.id).enter())
    if not tool._is_agent_tool and tool.on_invoke_tool is not _todo:
        _current.set(None)  # a plain `Runner` inside the tool is not part of this conversation
    return ToolGuardrailFunctionOutput.allow()


async def _resolved(setting: Any, *arguments: Any) -> Any:
    """The value of one of the SDK's settings that may be a function, sync or async."""
    value = setting(*arguments) if callable(setting) else setting
    return await value if inspect.isawaitable(value) else value


async def _run_subagent(invoke: Any, context: Any, arguments: str) -> Any:
    if (scope := _current.get()) is None:
        return await invoke(context, arguments)
    with _entered(scope.subagent(context.tool_call_id)):
        return await invoke(context, arguments)


async def _todo(context: Any, arguments: str) -> str:
    scope = _current.get()
    assert scope is not None, "the tool is offered only inside a scope"
    text = await scope.adapter.aside(todo_text, scope.session, record(as_arguments(arguments)))
    scope.turn.own_results.append(text)
    return text


# What cuecard leaves in a run that pauses for approval.
#
# A request for approval has no room for a text, and a `RunState` none for a conversation's name.
# But a guardrail's result is stored with the state, so they go into one.


def _note_pause(result: Any, conversation: str, reasons: dict[str, str]) -> None:
    note = ToolGuardrailFunctionOutput.allow({"conversation": conversation, "reasons": reasons})
    guardrail = ToolInputGuardrail[Any](lambda data: note, _PAUSE)
    result.tool_input_guardrail_results.append(ToolInputGuardrailResult(guardrail, note))


def approval_reasons(result: Any) -> dict[str, str]:
    """By call id, the text of the reminders that asked for approval in a paused run."""
    reasons: dict[str, str] = {}
    for note in _notes(result.tool_input_guardrail_results):
        reasons |= note["reasons"]
    waiting = {item.call_id for item in result.interruptions}
    return {id: text for id, text in reasons.items() if id in waiting}


def _paused_conversation(input: Any) -> str:
    notes = _notes(input._tool_input_guardrail_results) if isinstance(input, RunState) else []
    return notes[-1]["conversation"] if notes else ""


def _notes(results: list[ToolInputGuardrailResult]) -> list[Any]:
    return [one.output.output_info for one in results if one.guardrail.name == _PAUSE]
