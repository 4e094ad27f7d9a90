"""Strands: `Agent(..., plugins=[Cuecard()])`."""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Unpack
from weakref import WeakKeyDictionary

from cuecard.calls.todos import TODO_TOOL
from cuecard.core.text import is_tagged, secure_digest, text_of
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
    todo_text,
)
from cuecard.follow.follower import is_todo_error, shown
from cuecard.follow.history import words
from cuecard.hosts.adapter import REJECTED, Adapter, ContextSource, RunningCall, running_call
from cuecard.session import Session

with needs("strands"):
    from strands.hooks import (
        AfterInvocationEvent,
        AfterModelCallEvent,
        AfterToolCallEvent,
        BeforeInvocationEvent,
        BeforeModelCallEvent,
        BeforeToolCallEvent,
    )
    from strands.interventions.actions import default_evaluate
    from strands.plugins import Plugin, hook
    from strands.tools.tools import PythonAgentTool

__all__ = ["Cuecard", "without_cues"]

Message = Any
_CUES = "cuecard_blocks"  # in a message's metadata: the digests of the text blocks that are cues
_ASKS = "cuecard_asks"  # in the agent's state: call id → the reminder's text


@dataclass
class _Run:
    session: Session
    calls: dict[str, RunningCall] = field(default_factory=dict)
    # Strands sends its own history, so what is for one request only must be undone after it.
    originals: list[tuple[Message, list[Any], int]] = field(default_factory=list)

    def send_once(self, message: Message, content: list[Any]) -> None:
        self.originals.append((message, message["content"], len(content)))
        message["content"] = content

    def undo(self) -> None:
        while self.originals:
            message, content, sent = self.originals.pop()
            message["content"] = content + message["content"][sent:]  # what later hooks added


class Cuecard(Plugin):
    """A function given as `context` is called with the agent's state and `invocation_state`."""

    name = "cuecard"

    def __init__(
        self,
        engine: Engine | None = None,
        *,
        context: ContextSource = None,
        **options: Unpack[Options],
    ) -> None:
        self._adapter = Adapter(engine, "Strands", options, context)
        self._runs: WeakKeyDictionary[Any, _Run] = WeakKeyDictionary()
        super().__init__()

    def init_agent(self, agent: Any) -> None:
        async def todo(use: Any, **invocation_state: Any) -> Any:
            session = self._run(agent, invocation_state).session
            text = await self._adapter.aside(todo_text, session, use["input"])
            status = "error" if is_todo_error(text) else "success"
            return {"toolUseId": use["toolUseId"], "status": status, "content": [{"text": text}]}

        if self._adapter.todo_tool:
            about: Any = {"name": "todo", "description": TODO_TOOL["description"]}
            about["inputSchema"] = {"json": copy.deepcopy(TODO_TOOL["input_schema"])}  # it edits it
            agent.tool_registry.register_tool(PythonAgentTool("todo", about, todo))

    def _run(self, agent: Any, invocation_state: dict[str, Any]) -> _Run:
        """A tool that the program calls itself has no run, and gets one for the occasion."""
        return self._runs.get(agent) or _Run(self._session(agent, invocation_state, None))

    def _session(self, agent: Any, state: dict[str, Any], caller: RunningCall | None) -> Session:
        name = f"{agent.session_id}/{agent.agent_id}"
        if caller:  # an agent that serves as a tool keeps its id, but starts afresh at each call
            name = f"{caller.id}/{agent.name}"
        return self._adapter.open(name, agent.state.get() | state, caller)

    @hook
    async def begin(self, event: BeforeInvocationEvent) -> None:
        session = self._session(event.agent, event.invocation_state, running_call())
        self._runs[event.agent] = _Run(session)

    @hook
    async def remind(self, event: BeforeModelCallEvent) -> None:
        with self._adapter.engine.harmless():
            run = self._run(event.agent, event.invocation_state)
            run.undo()
            await self._adapter.aside(self._remind, run, event.agent)

    def _remind(self, run: _Run, agent: Any) -> None:
        model = text_of(agent.model.get_config().get("model_id"))
        due = self._adapter.follow(run.session, _read(agent.messages), model=model)
        last = agent.messages[-1]
        if due.new and last["role"] == "user":
            _add_cue(last, due.new)
        for message in agent.messages:
            if message["role"] == "user":
                content = _defused(message, due.defuse)
                if due.passing and message is last:
                    content.append({"text": due.passing})
                if content != message["content"]:
                    run.send_once(message, content)

    @hook
    async def take_back(self, event: AfterModelCallEvent) -> None:
        self._run(event.agent, event.invocation_state).undo()

    @hook
    async def hold(self, event: BeforeToolCallEvent) -> None:
        if event.cancel_tool:
            return
        agent, use = event.agent, event.tool_use
        run = self._run(agent, event.invocation_state)
        call = Call(use["toolUseId"], use["name"], use["input"])
        if asked := (agent.state.get(_ASKS) or {}).get(call.id):
            verdict = Verdict("ask", asked)
        else:
            batch = agent.messages[-1].get("tracking_id") if agent.messages else None
            verdict = await self._adapter.judge(run.session, call, batch, agent in self._runs)
        if verdict.action != "ask":
            event.cancel_tool = verdict.text or False
        elif _approved(event, verdict.text):
            await self._adapter.aside(self._adapter.approved, run.session, call.tool, call.args)
        else:
            event.cancel_tool = REJECTED
        run.calls[call.id] = RunningCall(run.session, call.id).enter()

    @hook
    async def finish_call(self, event: AfterToolCallEvent) -> None:
        run = self._run(event.agent, event.invocation_state)
        if call := run.calls.pop(event.tool_use["toolUseId"], None):
            call.over = True

    @hook
    async def gate(self, event: AfterInvocationEvent) -> None:
        run, result = self._run(event.agent, event.invocation_state), event.result
        self._runs.pop(event.agent, None)
        run.undo()
        for call in run.calls.values():
            call.over = True
        if not result or result.stop_reason == "interrupt":
            return
        if event.agent.state.get(_ASKS):
            event.agent.state.delete(_ASKS)
        if result.stop_reason == "end_turn" and event.resume is None:
            answer = words(result.message["content"])
            if text := await self._adapter.aside(self._adapter.send_back, run.session, answer):
                message: Message = {"role": "user", "content": []}
                _add_cue(message, text)
                event.resume = [message]


def _approved(event: BeforeToolCallEvent, text: str) -> bool:
    """Pause the agent. Once it is resumed, this is reached again and gives the answer."""
    use, state = event.tool_use, event.agent.state
    # Saved with the agent, so that a no still holds if the reminder has ceased to match by then.
    state.set(_ASKS, {**(state.get(_ASKS) or {}), use["toolUseId"]: text})
    reason = {"tool": use["name"], "input": use["input"], "text": text}
    return default_evaluate(event.interrupt(MARK, reason))


# Strands' messages: ours, and how to read the others. A cue is a block inside a message.


def without_cues(messages: Iterable[Message]) -> list[Message]:
    """The history to show to a person. Give the agent the whole one."""
    stripped = (
        {**one, "content": [block for block in one["content"] if not _is_cue(one, block)]}
        for one in messages
    )
    return shown(stripped, lambda one: one["role"] == "user" and not one["content"])


def _add_cue(message: Message, text: str) -> None:
    custom = message.setdefault("metadata", {}).setdefault("custom", {})
    custom[_CUES] = [*custom.get(_CUES, ()), secure_digest(text)]
    if not message["content"]:
        custom[MARK] = True  # the whole message is ours
    message["content"].append({"text": text})


def _is_cue(message: Message, block: Any) -> bool:
    digests = message.get("metadata", {}).get("custom", {}).get(_CUES)
    return bool(digests) and "text" in block and secure_digest(block["text"]) in digests


def _defused(message: Message, defuse: Edit) -> list[Any]:
    blocks = message["content"]
    return [block if _is_cue(message, block) else edited(block, defuse) for block in blocks]


def _read(messages: list[Message]) -> Iterator[Part]:
    for at, message in enumerate(messages):
        if message["role"] != "assistant":
            yield from _read_user(message, at)
            continue
        yield Reply(words(message["content"]))
        for use in (block["toolUse"] for block in message["content"] if "toolUse" in block):
            yield Call(use["toolUseId"], use["name"], use["input"])


def _read_user(message: Message, at: int) -> Iterator[Part]:
    theirs: list[Any] = []
    cues: list[Prompt] = []
    for block in message["content"]:
        if _is_cue(message, block):
            cues.append(Prompt(block["text"], at, ours=True))
        elif theirs and is_tagged(block.get("text", "")):
            # Version 1.0 did not mark its cues. The journal knows whether this is one.
            cues.append(Prompt(block["text"], at, human=False))
        else:
            theirs.append(block)
    if results := [block["toolResult"] for block in theirs if "toolResult" in block]:
        yield from (_result(result, at) for result in results)
    elif summaries := [block["summary"] for block in theirs if "summary" in block]:
        yield Compaction(text_of(summaries))
    elif theirs:
        yield Prompt(words(theirs), at)
    yield from cues


def _result(result: Any, at: int) -> Result:
    structures = [block["json"] for block in result["content"] if "json" in block]
    text = words(result["content"])
    output = structures[0] if structures else text
    ok = False if result["status"] == "error" else None
    return Result(result["toolUseId"], output, ok, at, ran=text != REJECTED)
