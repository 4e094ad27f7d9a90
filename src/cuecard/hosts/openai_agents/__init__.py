"""OpenAI Agents SDK: use `runner = Cuecard()` in place of `Runner`.

The SDK has no plug-in object and no hook that can continue a run, so this wraps the runner.
"""

import asyncio
import uuid
from collections.abc import AsyncIterator, Iterable
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any, Unpack

from cuecard import follow
from cuecard.engine import Engine
from cuecard.extras import needs
from cuecard.follow import Options
from cuecard.hosts.adapter import CALLS_FOR_A_SEND_BACK, Adapter, ContextSource, running_call
from cuecard.session import Session

with needs("openai-agents"):
    from agents import (
        Agent,
        InputGuardrailTripwireTriggered,
        RunConfig,
        RunContextWrapper,
        Runner,
        RunResult,
        RunState,
        ToolCallOutputItem,
    )
    from agents.run_internal.run_steps import NextStepRunAgain

    from cuecard.hosts.openai_agents.pauses import approval_reasons, note_pause, paused_conversation
    from cuecard.hosts.openai_agents.scope import Scope, add_cues, entered
    from cuecard.hosts.openai_agents.tools import watch_tools

__all__ = ["Cuecard", "approval_reasons", "without_cues"]

_SERVER_HISTORY = ("previous_response_id", "auto_previous_response_id", "conversation_id")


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
        watch_tools()

    async def run(
        self, agent: Agent[Any], input: Any, *, conversation: str = "", **options: Any
    ) -> RunResult:
        run = _Run(self._adapter, input, conversation, options)
        with entered(run.scope):
            result = await Runner.run(agent, input, **run.options)
            while state := await run.rest(result):
                try:
                    result = await Runner.run(agent, state, **run.options)
                except InputGuardrailTripwireTriggered:
                    break  # it refuses our text, so the answer stands
        return result

    def run_sync(self, agent: Agent[Any], input: Any, **options: Any) -> RunResult:
        run = _Run(self._adapter, input, options.pop("conversation", ""), options)
        with entered(run.scope):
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
        self.name = name or _default_name(input)
        session = adapter.open(self.name, carried, caller)

        config = options.get("run_config") or RunConfig()
        config = RunConfig(**config) if isinstance(config, dict) else config
        on_server = any(
            options.get(key) or getattr(input, f"_{key}", None) for key in _SERVER_HISTORY
        )
        self.scope = Scope(adapter, session, on_server)
        self.scope.response = options.get("previous_response_id") or ""
        if isinstance(input, RunState):
            self.scope.resume(input)
        config = replace(
            config, call_model_input_filter=partial(add_cues, config.call_model_input_filter)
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
                note_pause(result, self.name, self.scope.reasons)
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
        item.metadata = {follow.MARK: True}


def _reopened(result: Any) -> RunState[Any]:
    state: RunState[Any] = result.to_state()
    state._current_step = NextStepRunAgain()  # nothing public reopens a finished run
    return state


def _carried(context: Any, input: Any) -> object:
    if context is None and isinstance(input, RunState):
        context = input._context
    return context.context if isinstance(context, RunContextWrapper) else context


def _default_name(input: Any) -> str:
    resumed = paused_conversation(input) if isinstance(input, RunState) else ""
    return resumed or str(uuid.uuid4())


class _Streamed:
    """A `RunResultStreaming` whose events go on after a send-back."""

    def __init__(self, run: _Run, agent: Agent[Any], input: Any) -> None:
        self._run, self._agent, self._cancelled = run, agent, False
        self._result = self._start(input)

    def _start(self, input: Any) -> Any:
        with entered(self._run.scope):  # the SDK's task inherits it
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
