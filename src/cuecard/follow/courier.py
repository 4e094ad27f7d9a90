"""The part of an adapter that is the same for every host."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, ParamSpec, TypedDict, TypeVar

from cuecard.core.cues import Cue, render
from cuecard.engine import Engine
from cuecard.session import Session, ToolResult, unjudged

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


class Options(TypedDict, total=False):
    """Every adapter takes these.

    gate: send a stop back when a `stop` reminder fires.
    hold: hold a call when a `before_tool` reminder fires.
    todo_tool: give the agent the `todo` tool. Off if the engine is for a service.
    delivery: `append`, or `ephemeral` to show the plan in one request without storing it.
    inject_role: whose message a cue is, where the host allows a choice.
    model: the model's name, so that what it cannot take is refused at set-up.
    defuse: break reminder tags in what tools and people wrote, so that none can speak as cuecard.
    """

    gate: bool
    hold: bool
    todo_tool: bool
    delivery: Literal["append", "ephemeral"]
    inject_role: Literal["user", "system", "assistant"] | None
    model: str
    defuse: bool


_NO_ROLE = {
    "assistant": "providers reject a request that ends with an assistant message",
    "system": "it cannot count on a system message being accepted in mid-conversation",
}
_VOIDS_THINKING = "removing a message voids that model's signed reasoning"


@dataclass(frozen=True)
class Verdict:
    """What to do with a call. It is false if the call may run.

    `hold` or `deny`: do not run it, and give `text` as its result.
    `ask`: start the host's approval flow, and show `text` to the person.
    """

    action: str = ""
    text: str = ""

    def __bool__(self) -> bool:
        return bool(self.action)


def _verdict_of(cues: list[Cue]) -> Verdict:
    return Verdict(cues[0].action, render(cues)) if cues else Verdict()


class Courier:
    """Checks an adapter's options, and asks a session about calls and stops. It is shareable.

    `host` is a name for error messages. `roles` are those that the host can give a cue.
    """

    def __init__(
        self, engine: Engine | None, host: str, options: Options, roles: tuple[str, ...] = ("user",)
    ) -> None:
        if unknown := sorted(options.keys() - Options.__annotations__.keys()):
            raise TypeError(
                f"unknown option {unknown[0]!r}; use {', '.join(Options.__annotations__)}"
            )
        self.gate = options.get("gate", True)
        self.holds = options.get("hold", True)
        self.defuses = options.get("defuse", True)
        self.todo_tool = options.get("todo_tool", not (engine and engine.service))
        self.delivery = options.get("delivery", "append")
        self.role = options.get("inject_role")
        if self.delivery not in ("append", "ephemeral"):
            raise ValueError(f"delivery must be 'append' or 'ephemeral', not {self.delivery!r}")
        if self.role is not None and self.role not in roles:
            why = _NO_ROLE.get(self.role, "the roles are user, system and assistant")
            raise ValueError(f"{host} cannot use inject_role={self.role!r}: {why}")
        model = options.get("model", "")
        if self.delivery == "ephemeral" and binds_thinking(model):
            raise ValueError(f"{model} cannot use delivery='ephemeral': {_VOIDS_THINKING}")
        self.engine = engine or Engine()

    def session(
        self,
        id: object,
        context: Mapping[str, object] | None = None,
        kinds: Mapping[str, str] | None = None,
    ) -> Session:
        """`context` and `kinds` are those of `Engine.session`."""
        return self.engine.session(str(id), todo_tool=self.todo_tool, context=context, kinds=kinds)

    def split(self, cues: Iterable[Cue], model: str = "") -> tuple[list[Cue], list[Cue]]:
        """The cues that stay in the history, and the plan, if it is for one request only."""
        cues = list(cues)
        passing = [cue for cue in cues if cue.shows_plan and self._is_ephemeral(model)]
        return [cue for cue in cues if cue not in passing], passing

    def _is_ephemeral(self, model: str = "") -> bool:
        if self.delivery == "ephemeral" and binds_thinking(model):
            self.engine.report(f"{model} gets delivery='append' instead: {_VOIDS_THINKING}")
            return False
        return self.delivery == "ephemeral"

    def verdict(
        self,
        session: Session,
        tool: str,
        args: object,
        batch: str | None = None,
        can_ask: bool = False,
        id: str | None = None,
    ) -> Verdict:
        """Ask before a call runs.

        `batch` names the model response that made the call, so that its twin is held too.
        `can_ask` says that the host has an approval flow. Without one, `ask` is reported,
        and becomes `hold`, or `deny` if the engine fails closed.
        `id` is the call's own. It tells a call that is asked about again from its twin.
        """
        with self.engine.harmless():
            if self.holds:
                event = f"{batch} {id} {tool} {args}" if batch and id else None  # ids are reused
                cues = session.before_tool(tool, args, can_ask=can_ask, batch=batch, event_id=event)
                return _verdict_of(cues)
            session.transact(lambda step: step.attempted(ToolResult(tool, args)))
        return self.unjudged(session, tool, args)

    def unjudged(self, session: Session, tool: str, args: object) -> Verdict:
        """In place of a verdict that could not be had. Only `fail_closed` makes it a refusal."""
        return _verdict_of(unjudged(session, tool, args) if self.holds else [])

    def approved(self, session: Session, tool: str, args: object) -> None:
        """A call whose verdict was `ask` is about to run. It counts even if the run crashes."""
        with self.engine.harmless():
            session.transact(lambda step: step.set_asked(ToolResult(tool, args), False))

    def paused(self, session: Session, tool: str, args: object) -> None:
        """A call that was let through waits for an approval that the program asks for itself."""
        with self.engine.harmless():
            session.transact(lambda step: step.set_asked(ToolResult(tool, args), True))

    def send_back(self, session: Session, answer: object) -> str:
        """Not empty: go on, with this as a user message."""
        with self.engine.harmless():
            text = str(answer or "")
            if self.gate:
                return render(session.stop(text))
            session.transact(lambda step: step.stopped(text))
        return ""

    async def aside(
        self, work: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Value:
        """Run something in a thread: it may wait for the store, for git or for a check."""
        import asyncio  # slow, and the commands that read transcripts never get here

        return await asyncio.to_thread(work, *args, **kwargs)


def todo_text(session: Session, request: dict[str, Any]) -> str:
    """Run the `todo` tool, for hosts whose tools return text."""
    result = session.todo(request)
    if result["success"]:
        return json.dumps(result["output"], ensure_ascii=False)
    return f"Error: {result['error']['message']}"


def is_todo_error(text: str) -> bool:
    """Whether `todo_text` refused the request, for hosts that mark a failed result."""
    return text.startswith("Error")


# What a Claude model can take, told from its name.

# The first version of each line with a feature. An allow-list: Sonnet 5 takes a system message in
# mid-conversation and ignores it.
_SYSTEM_TURNS = {
    "opus": (4, 8),
    "fable": (5, 0),
    "mythos": (5, 0),
    "sonnet": (5, 5),
    "haiku": (5, 5),
}
_BOUND_THINKING = {
    "opus": (5, 5),
    "fable": (5, 1),
    "mythos": (5, 1),
    "sonnet": (5, 5),
    "haiku": (5, 5),
}


_VERSION = re.compile(r"(opus|fable|mythos|sonnet|haiku)-(\d{1,2})(?!\d)(?:[-.](\d{1,2})(?!\d))?")


def _has(feature: dict[str, tuple[int, int]], model: str) -> bool:
    found = _VERSION.search(model)
    if not found:
        return False
    line, major, minor = found.groups()
    return (int(major), int(minor or 0)) >= feature[line]


def takes_system_turns(model: str) -> bool:
    """Whether the model heeds a system message in mid-conversation."""
    return _has(_SYSTEM_TURNS, model)


def binds_thinking(model: str) -> bool:
    """Whether the model's signed reasoning is voided when an earlier message changes."""
    return _has(_BOUND_THINKING, model)
