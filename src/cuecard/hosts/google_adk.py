"""Google ADK: `App(..., plugins=[Cuecard()])`. For the gate, run it with this module's `Runner`."""

from collections.abc import AsyncGenerator, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Unpack
from weakref import WeakKeyDictionary, WeakValueDictionary

from cuecard.calls.todos import TODO_TOOL
from cuecard.engine import Engine
from cuecard.extras import needs
from cuecard.follow import MARK, Call, Message, Options, Part, Prompt, Result, is_marked
from cuecard.follow.follower import shown
from cuecard.follow.formats import gemini
from cuecard.hosts.adapter import (
    CALLS_FOR_A_SEND_BACK,
    REJECTED,
    Adapter,
    ContextSource,
    RunningCall,
    running_call,
)
from cuecard.session import Session

with needs("google-adk"):
    from google.adk import runners
    from google.adk.agents import RunConfig
    from google.adk.events import Event
    from google.adk.plugins import BasePlugin
    from google.adk.tools.base_tool import BaseTool
    from google.genai import types

__all__ = ["Cuecard", "Runner", "without_cues"]

_RETOLD = "For context: "  # how ADK starts its account of what another agent did


@dataclass
class _Run:
    """What the plugin learns in a run, for the runner's gate."""

    sessions: dict[str, Session] = field(default_factory=dict)  # by agent
    model_calls: int = 0


class Cuecard(BasePlugin):
    """A function given as `context` is called with the state of ADK's session."""

    def __init__(
        self,
        engine: Engine | None = None,
        *,
        context: ContextSource = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__("cuecard")
        self._adapter = Adapter(engine, "Google ADK", options, context)
        self._runs: WeakValueDictionary[tuple[str, str], _Run] = WeakValueDictionary()
        self._calls: WeakKeyDictionary[Any, RunningCall] = WeakKeyDictionary()  # by tool context

    def _session(self, context: Any) -> Session:
        # Each agent has its own view of the conversation.
        name = f"{context.session.user_id}/{context.session.id}/{context.agent_name}"
        return self._adapter.open(name, context.state.to_dict(), running_call())

    async def before_run_callback(self, *, invocation_context: Any) -> None:
        # By now a send-back is stored with its mark, which the answers must not get.
        config = invocation_context.run_config
        if config and config.custom_metadata:
            config.custom_metadata.pop(MARK, None)

    async def before_model_callback(self, *, callback_context: Any, llm_request: Any) -> None:
        with self._adapter.engine.harmless():
            if self._adapter.todo_tool and "todo" not in llm_request.tools_dict:
                llm_request.append_tools([_Todo(self)])
            session, theirs = self._session(callback_context), callback_context.session
            if run := self._runs.get((theirs.user_id, theirs.id)):
                run.sessions[callback_context.agent_name] = session
                run.model_calls += 1
            await self._adapter.aside(self._add_cues, session, callback_context, llm_request)

    def _add_cues(self, session: Session, context: Any, request: Any) -> None:
        view = _View(list(context.session.events), context.agent_name)
        before = [content.model_dump(exclude_none=True) for content in request.contents]
        after = self._adapter.rewrite(session, view, before, model=request.model or "")
        request.contents = [
            content if new == old else types.Content.model_validate(new)
            for content, old, new in zip(request.contents, before, after, strict=True)
        ]

    async def before_tool_callback(
        self, *, tool: Any, tool_args: Any, tool_context: Any
    ) -> dict[str, str] | None:
        session, id = self._session(tool_context), tool_context.function_call_id
        events, answer = tool_context.session.events, tool_context.tool_confirmation
        if answer and not answer.confirmed and _we_asked(events, id):
            return {"error": REJECTED}
        call, batch = Call(id, tool.name, tool_args), _batch(events, id)
        can_ask = running_call() is None  # an `AgentTool` cannot pause
        verdict = await self._adapter.judge(session, call, batch, can_ask, answer is not None)
        if verdict.action == "ask":
            tool_context.request_confirmation(hint=verdict.text, payload={MARK: True})
            tool_context.actions.skip_summarization = True
            return {"error": "This call is waiting for approval."}
        if verdict:
            return {"error": verdict.text}
        self._calls[tool_context] = RunningCall(session, id).enter()
        return None

    async def after_tool_callback(
        self, *, tool: Any, tool_args: Any, tool_context: Any, result: Any
    ) -> None:
        if call := self._calls.pop(tool_context, None):
            call.over = True


def _batch(events: list[Event], call_id: str) -> str | None:
    """The response that made a call. After a pause it is not the last one with calls."""
    for event in reversed(events):
        if any(call.id == call_id for call in event.get_function_calls()):
            return event.id
    return None


def _we_asked(events: list[Event], call_id: str) -> bool:
    requests = (event.actions.requested_tool_confirmations.get(call_id) for event in events)
    return any(request and is_marked(request.payload) for request in requests)


class _Todo(BaseTool):
    def __init__(self, plugin: Cuecard) -> None:
        super().__init__(name="todo", description=TODO_TOOL["description"])
        self._plugin = plugin

    def _get_declaration(self) -> types.FunctionDeclaration:
        schema = TODO_TOOL["input_schema"]
        return types.FunctionDeclaration(
            name=self.name, description=self.description, parameters_json_schema=schema
        )

    async def run_async(self, *, args: dict[str, Any], tool_context: Any) -> Any:
        call = running_call()  # this very call
        session = call.session if call else self._plugin._session(tool_context)
        result = await self._plugin._adapter.aside(session.todo, args)
        return result["output"] if result["success"] else {"error": result["error"]["message"]}


class Runner(runners.Runner):
    """ADK's runner, with the gate: no plugin hook can go on without forging a model turn."""

    async def run_async(
        self, *, user_id: str, session_id: str, **options: Any
    ) -> AsyncGenerator[Event, None]:
        plugin, run = self.plugin_manager.get_plugin("cuecard"), _Run()
        config = options.get("run_config") or RunConfig()
        if isinstance(plugin, Cuecard):
            plugin._runs[user_id, session_id] = run
        while True:
            last = None
            async for event in super().run_async(user_id=user_id, session_id=session_id, **options):
                last = event if event.content or event.error_code else last
                yield event
            if not isinstance(plugin, Cuecard) or not last or last.author not in run.sessions:
                return
            calls_left = config.max_llm_calls - run.model_calls
            limited = config.max_llm_calls > 0
            if not _is_answer(last) or (limited and calls_left < CALLS_FOR_A_SEND_BACK):
                return
            adapter, session = plugin._adapter, run.sessions[last.author]
            if not (text := await adapter.aside(adapter.send_back, session, _text_in(last))):
                return
            changes = {
                "custom_metadata": {**(config.custom_metadata or {}), MARK: True},
                "max_llm_calls": calls_left if limited else 0,
            }
            options = {
                "new_message": types.UserContent(text),
                "run_config": config.model_copy(update=changes),
                "abort_signal": options.get("abort_signal"),
                "state_delta": _temporary(options.get("state_delta") or {}),
            }


def _temporary(state: dict[str, Any]) -> dict[str, Any]:
    """ADK forgets these keys after an invocation, but to the program this is still the same one."""
    return {key: value for key, value in state.items() if key.startswith("temp:")}


def _is_answer(event: Event) -> bool:
    failed_or_paused = event.error_code or event.get_function_calls()
    return not failed_or_paused and event.is_final_response() and bool(_text_in(event))


# ADK's requests and events: which are ours, and how to read the others.


def without_cues(events: Iterable[Event]) -> list[Event]:
    """The session's events to show to a person."""
    return shown(events, is_marked, lambda event: event.content and event.content.role)


def _text_in(event: Event) -> str:
    parts = event.content.parts if event.content else None
    return "\n".join(part.text for part in parts or () if part.text and not part.thought)


@dataclass
class _View:
    """Gemini's format, with what only the session's events can tell about one agent's request."""

    events: list[Event]
    agent: str

    defused = staticmethod(gemini.defused)
    place = staticmethod(gemini.place)

    def read(self, messages: Iterable[Message]) -> Iterator[Part]:
        users = [event for event in self.events if event.author == "user"]
        ours = {_text_in(event) for event in users if is_marked(event)}
        typed = {_text_in(event) for event in users} - ours
        others = self._calls_of_others()
        for part in gemini.read(messages):
            if isinstance(part, Result):
                yield replace(part, ran=part.output != REJECTED)
            elif not isinstance(part, Prompt) or part.text in typed:
                yield part
            elif part.text.startswith(_RETOLD):
                yield from _retold(part, others)
            else:
                yield replace(part, ours=part.text in ours)

    def _calls_of_others(self) -> list[Call]:
        """An identity that was verified before a transfer is still verified after it."""
        calls: dict[str | None, Call] = {}
        for event in self.events:
            if event.author not in ("user", self.agent):
                for made in event.get_function_calls():
                    calls[made.id] = Call(made.id or "", made.name or "", made.args)
                for response in event.get_function_responses():
                    if response.id in calls:
                        call = calls[response.id]
                        call.result = Result(call.id, response.response or {})
        return [call for call in calls.values() if call.result and call.tool != "todo"]


def _retold(prompt: Prompt, others: list[Call]) -> Iterator[Part]:
    """The calls whose results this text quotes. Each is taken out of `others`."""
    yield replace(prompt, human=False)
    for call in list(others):
        output: Any = call.result.output if call.result else None
        if f"`{call.tool}` tool returned" in prompt.text and str(output) in prompt.text:
            others.remove(call)
            yield Call(call.id, call.tool, call.args)
            value = output["result"] if list(output) == ["result"] else output  # ADK wraps a value
            yield Result(call.id, value, False if output.get("error") else None, prompt.at)
