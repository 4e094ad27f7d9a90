"""`hooks-cuecard`, in place of `hooks-todo-reminder`.

Events are only noted as they come. Cues go in at `provider:request`, the one place where they
cannot land between a call and its result.
"""

import uuid
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from typing import Any, cast

from amplifier_core import HookResult

from cuecard.core.cues import Cue, render
from cuecard.core.text import bare, defuse, is_tagged, shorten, text_of
from cuecard.engine import Engine
from cuecard.follow import (
    Call,
    Due,
    Follower,
    Message,
    Options,
    Part,
    Prompt,
    Result,
    edited,
    result_text,
)
from cuecard.follow.history import words
from cuecard.hosts.adapter import Proxy
from cuecard.hosts.amplifier import state
from cuecard.notices import human_part
from cuecard.step import Step

__all__ = ["mount"]

__amplifier_module_type__ = "hook"
Data = dict[str, Any]

_OPTIONS = {
    "gate": False,
    "hold": False,
    "delivery": "ephemeral",
    "inject_role": "user",
    "model": "",
    "defuse": True,
}
_ENGINE_KEYS = ("engine", "reminders", "builtins", "store", "namespace", "service", "settings")
_OWN_KEYS = ("recent_tool_threshold", "plan_every_request", "priority", "context")
HOOK_KEYS = (*_OPTIONS, *_ENGINE_KEYS, *_OWN_KEYS)


def _make_follower(coordinator: Any, config: Data) -> Follower:
    settings = dict(config.get("settings") or {})
    if "recent_tool_threshold" in config:
        settings["stale_after"] = config["recent_tool_threshold"]
    sources = [config["reminders"]] if "reminders" in config else []
    engine = config.get("engine") or Engine(
        *sources,
        builtins=config.get("builtins"),
        store=config.get("store"),
        namespace=config.get("namespace", ""),
        service=config.get("service", False),
        project=coordinator.get_capability("session.working_dir"),
        settings=settings,
    )
    options = {key: config.get(key, default) for key, default in _OPTIONS.items()}
    options["todo_tool"] = "todo" in (coordinator.get("tools") or {})
    return Follower(engine, "Amplifier", cast(Options, options), ("user", "system", "assistant"))


def _stale_plan(step: Step) -> list[Cue]:
    step.raise_signal("plan-stale", {})
    return [cue for cue in step.deliver() if cue.shows_plan]


class _Hook:
    def __init__(self, coordinator: Any, config: Data) -> None:
        self.coordinator = coordinator
        self.follower = _make_follower(coordinator, config)
        self.aside = self.follower.aside
        id = getattr(coordinator, "session_id", None) or uuid.uuid4()
        self.session = self.follower.session(id, config.get("context"))
        self.repeats_plan = bool(config.get("plan_every_request"))
        self.mirrored: object = []
        self.status = "success"

        # Some loops store the prompt only after the first request, and hooks add user messages.
        self.prompt: Prompt | None = None  # this turn's, at the position where the turn began
        self.prompts: set[str] = set()  # all that were submitted

        # Since the last request
        self.batch = uuid.uuid4().hex
        self.finished: list[Call] = []  # a stored result does not always say how it ended
        self.has_news = False
        self.was_compacted = False
        self.passing = ""

    def handlers(self) -> list[tuple[str, Callable[[Data], Awaitable[HookResult | None]]]]:
        return [
            ("session:resume", self.resumed),
            ("prompt:submit", self.prompted),
            ("tool:pre", self.calling),
            *((event, self.called) for event in ("tool:post", "tool:error")),
            *((event, self.compacted) for event in ("context:post_compact", "context:compaction")),
            ("provider:request", self.inject_kept),
            ("provider:request", self.inject_passing),
            ("orchestrator:complete", self.completed),
        ]

    async def resumed(self, data: Data) -> None:
        await state.restore(self.coordinator)

    async def prompted(self, data: Data) -> None:
        text = text_of(data.get("prompt"))
        self.prompt = Prompt(text, len(await state.messages(self.coordinator)))
        self.prompts.add(text)
        self.has_news = True

    async def calling(self, data: Data) -> HookResult | None:
        self.has_news = True
        tool, args = data["tool_name"], data.get("tool_input")
        can_ask = getattr(self.coordinator, "approval_system", None) is not None
        try:
            verdict = await self.aside(
                self.follower.verdict, self.session, tool, args, self.batch, can_ask
            )
        except Exception as error:  # a strict engine's. The host would log it, and run the call.
            return HookResult(action="deny", reason=str(error))
        if verdict.action == "ask":
            # The host remembers "Allow always" by the question, so that choice is not offered.
            return HookResult(
                action="ask_user",
                approval_prompt=f"{bare(verdict.text)}\n\nRun {tool} with {result_text(args)}?",
                approval_options=["Allow once", "Deny"],
                approval_default="deny",
            )
        return HookResult(action="deny", reason=verdict.text) if verdict else None

    async def called(self, data: Data) -> HookResult | None:
        self.has_news = True
        result = data.get("result")
        output, ok = (data["error"], False) if "error" in data else state.outcome(result)
        id = text_of(data.get("tool_call_id"))
        call = Call(id, data["tool_name"], data.get("tool_input"), Result(id, output, ok))
        self.finished.append(call)
        safe = edited(result, defuse) if self.follower.defuses else result
        if safe == result:
            return None
        return HookResult(action="modify", data={**data, "result": safe})

    async def compacted(self, data: Data) -> None:
        if not self.has_news:  # the prompt is stored by now, and has moved
            self.prompt = None
        self.was_compacted = True

    async def completed(self, data: Data) -> None:
        self.status = data.get("status", "success")

    async def inject_kept(self, data: Data) -> HookResult | None:
        # Loops also ask the model for their own ends, and drop what hooks add at the last call.
        if data.get("max_reached") or not self.has_news:
            return None
        await self.mirror()
        provider = (self.coordinator.get("providers") or {}).get(data.get("provider"))
        model = text_of(getattr(provider, "default_model", ""))
        due = await self.aside(
            self.follower.follow,
            self.session,
            self.read(await state.messages(self.coordinator)),
            model=model,
            compacted=self.was_compacted,
        )
        self.batch, self.finished = uuid.uuid4().hex, []
        self.has_news = self.was_compacted = False
        if self.repeats_plan:
            await self.aside(self.add_plan, due, model)
        self.passing = due.passing
        return self.injection(due.new, ephemeral=False)

    def add_plan(self, due: Due, model: str) -> None:
        """In a rehearsal, so that the reminder's pacing neither stops it nor counts it."""
        with self.follower.engine.harmless():
            said = due.new + due.passing
            cues = [cue for cue in self.session.rehearse(_stale_plan) if cue.text not in said]
            kept, passing = self.follower.split(cues, model)
            due.new = f"{due.new}\n\n{render(kept)}".strip()
            due.passing = f"{due.passing}\n\n{render(passing)}".strip()

    async def inject_passing(self, data: Data) -> HookResult | None:
        text, self.passing = self.passing, ""
        return self.injection(text, ephemeral=True)

    def injection(self, text: str, ephemeral: bool) -> HookResult | None:
        if not text:
            return None
        limit = getattr(self.coordinator, "injection_size_limit", None)  # passing it ends the turn
        return HookResult(
            action="inject_context",
            context_injection=shorten(text, limit) if limit else text,
            context_injection_role=self.follower.role or "user",
            ephemeral=ephemeral,
            suppress_output=True,
        )

    def read(self, messages: list[Message]) -> Iterator[Part]:
        turn = self.prompt if self.prompt and self.prompt.at <= len(messages) else None
        calls: dict[str, Call] = {}
        for at, message in enumerate(messages):
            if turn and at == turn.at:
                yield turn
            if message.get("role") == "user" and not (turn and at >= turn.at):
                text = words(message.get("content"))
                if text in self.prompts or human_part(text):
                    yield Prompt(text, at)
            if message.get("role") == "assistant" and is_tagged(words(message.get("content"))):
                continue  # a cue, with `inject_role: assistant`
            for part in state.calls_and_results(message, at):
                if isinstance(part, Call):
                    calls[part.id] = part
                yield self.as_seen(part, calls) if isinstance(part, Result) else part
        if turn and turn.at == len(messages):
            yield turn

    def as_seen(self, stored: Result, calls: dict[str, Call]) -> Result:
        """A result as its event gave it. Only one of the loops names the call's id there."""
        made = calls.get(stored.id)
        for call in self.finished:
            alike = made and (call.tool, call.args) == (made.tool, made.args)
            if call.result and (call.id == stored.id or (alike and not call.id)):
                return replace(call.result, id=stored.id, at=stored.at)
        return stored

    async def mirror(self) -> None:
        todos = getattr(self.coordinator, "todo_state", None) or []
        if todos != self.mirrored:
            self.mirrored = edited(todos, str)
            with self.follower.engine.harmless():
                await self.aside(self.session.set_plan, todos)


class _Orchestrator(Proxy):
    """Stands in for the mounted one, since no event can veto a stop or change a prompt."""

    _hook: _Hook

    async def execute(self, prompt: str, *args: Any, **rest: Any) -> Any:
        if self._hook.follower.defuses:
            prompt = edited(prompt, defuse)
        while True:
            answer = await self._inner.execute(prompt, *args, **rest)
            if not (prompt := await self._send_back(answer)):
                return answer

    async def _send_back(self, answer: object) -> str:
        hook = self._hook
        with hook.follower.engine.harmless():
            if hook.status == "success" and not hook.coordinator.cancellation.is_cancelled:
                await hook.mirror()
                return await hook.aside(hook.follower.send_back, hook.session, answer)
        return ""


async def mount(coordinator: Any, config: Data | None = None) -> Callable[[], None]:
    config = config or {}
    state.warn_of_unknown_keys("hooks-cuecard", config, HOOK_KEYS)
    hook = _Hook(coordinator, config)

    def register(event: str, act: Callable[[Data], Awaitable[HookResult | None]]) -> Any:
        async def handler(event: str, data: Data) -> HookResult:
            with hook.follower.engine.harmless():
                return await act(data) or HookResult(action="continue")
            return HookResult(action="continue")

        name = f"hooks-cuecard:{event}:{act.__name__}"
        return coordinator.hooks.register(
            event, handler, priority=config.get("priority", 10), name=name
        )

    def cleanup() -> None:
        for unregister in registered:
            unregister()
        hook.session.end(resumable=hook.follower.engine.store.blocking)

    registered = [register(event, act) for event, act in hook.handlers()]
    orchestrator = coordinator.get("orchestrator")  # none when a module is mounted to validate it
    is_subagent = bool(getattr(coordinator, "parent_id", None))
    if orchestrator and not is_subagent and (hook.follower.gate or hook.follower.defuses):
        await coordinator.mount("orchestrator", _Orchestrator(orchestrator, _hook=hook))
    return cleanup
