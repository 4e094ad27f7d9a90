"""One conversation. Each method tells cuecard what happened, and returns the cues now due."""

from __future__ import annotations

from cuecard import places
from cuecard.calls import todos as plans
from cuecard.core.text import printable, text_of
from cuecard.core.update import Setup, State, Update
from cuecard.runtime import Runtime, in_turn
from cuecard.settings import OwnTool
from cuecard.step import Step
from cuecard.step import ToolResult as ToolResult
from cuecard.workspace import ParsingFacts, Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any, TypeVar

    from cuecard.core.cues import Cue
    from cuecard.core.facts import Facts
    from cuecard.runtime import Path
    from cuecard.session.aio import AsyncSession

    Result = TypeVar("Result")
    Fallback = TypeVar("Fallback")

MAX_VALUES = 16
PLAN_GIVEN = "plan_given"  # a note: no message set the plan, so a retry or an edit leaves it


class Session:
    """Made by `Engine.session`. All state is in the store, so the object is cheap and shareable.

    Only `set_plan`, `snapshot`, `transact` and `rehearse` raise. Any other failure is reported once
    and gives no cues, unless the engine fails closed. With `deliver=False` an event's cues wait
    for the next delivery. An event whose `event_id` has arrived before changes nothing.
    """

    def __init__(
        self,
        engine: Any,
        id: str,
        *,
        todo_tool: bool,
        project: str,
        cwd: str,
        watch_files: bool,
        context: Mapping[str, object] | None = None,
        kinds: Mapping[str, str] | None = None,
        facts: Facts | None = None,
    ) -> None:
        self.engine = engine  # for its users: a session itself needs only the runtime
        self.id = id
        self.project = project
        self._runtime: Runtime = engine.runtime
        self._path: Path = (id,)
        self.journal_key = self._runtime.key(id, "journal:")
        own_tools = {name.lower(): OwnTool(kind, (), ()) for name, kind in (kinds or {}).items()}
        self._setup = Setup(id, project, cwd, todo_tool=todo_tool, context=context, kinds=own_tools)
        self._watch_files = watch_files
        self._given_facts = facts
        self._parent: Session | None = None
        # A session on given facts is a replay or an example, which no agent hears.
        self._silent = facts is None and places.is_switched_off()

    @property
    def aio(self) -> AsyncSession:
        """The same methods to await. They never block the event loop."""
        from cuecard.session.aio import AsyncSession

        return AsyncSession(self)

    @property
    def context(self) -> Mapping[str, object]:
        return self._setup.context

    def subagent(
        self,
        id: str,
        *,
        context: Mapping[str, object] | None = None,
        kinds: Mapping[str, str] | None = None,
    ) -> Session:
        """A session with its own plan and cooldowns, whose stops are never sent back.

        It starts with this session's history, and what it edits and runs counts here too.
        `context` and `kinds` are added to this session's.
        """
        mine = self._setup
        child = Session(
            self.engine,
            f"{self.id}/{id}",
            todo_tool=False,
            project=self.project,
            cwd=mine.cwd,
            watch_files=self._watch_files,
            context={**mine.context, **(context or {})},
            kinds=kinds,
            facts=self._given_facts,
        )
        child._parent, child._path = self, (*self._path, str(id))
        child._setup.parent = self.id
        child._setup.kinds = {**mine.kinds, **child._setup.kinds}
        return child

    # Events

    def start(self, *, deliver: bool = True, event_id: str | None = None) -> list[Cue]:
        """The session begins or is resumed."""
        return self._tell(Step.start, deliver, event_id)

    def prompt(
        self,
        text: str = "",
        *,
        human: bool | None = None,
        deliver: bool = True,
        event_id: str | None = None,
    ) -> list[Cue]:
        """`human` says who wrote it. Left out, known machine text is recognised."""
        return self._tell(lambda step: step.prompt(text_of(text), human), deliver, event_id)

    def before_tool(
        self,
        tool: str,
        args: object = None,
        *,
        cwd: str | None = None,
        can_ask: bool = False,
        batch: str | None = None,
        event_id: str | None = None,
    ) -> list[Cue]:
        """Not empty: do not run the call, and give the model these as its result.

        Args:
            can_ask: you can put a call to a person. Do so if the cues' `action` is `ask`.
            batch: names the model's response that made the call. A held call that is repeated
                in the same response is held again, since the model has not yet seen why.
        """
        call = ToolResult(tool, args, cwd=cwd)

        def act(step: Step) -> list[Cue]:
            repeated = step.is_repeat(event_id)
            cues = step.before_tool(call, can_ask=can_ask, batch=text_of(batch), repeated=repeated)
            if cues and not can_ask:
                from cuecard.core import holds

                holds.report_unasked(step, cues)
            return cues

        cues = self._attempt(act, None)
        return unjudged(self, tool, args, cwd) if cues is None else cues

    def after_tool(
        self,
        tool: str,
        args: object = None,
        output: object = "",
        ok: bool | None = True,
        *,
        cwd: str | None = None,
        deliver: bool = True,
        event_id: str | None = None,
    ) -> list[Cue]:
        """A call has finished. `ok` is None where the host does not tell."""
        batch = [ToolResult(tool, args, output, ok, cwd)]
        return self._tell(lambda step: step.after_tools(batch), deliver, event_id)

    def after_tools(
        self, results: Iterable[ToolResult], *, deliver: bool = True, event_id: str | None = None
    ) -> list[Cue]:
        """A batch of calls has finished. Give them in the order in which the model made them."""
        batch = list(results)
        return self._tell(lambda step: step.after_tools(batch), deliver, event_id)

    def stop(
        self,
        answer: str = "",
        *,
        interrupted: bool = False,
        background: bool | None = None,
        continued: bool = False,
        event_id: str | None = None,
    ) -> list[Cue]:
        """Not empty: send the agent back with these, as a user message.

        Args:
            background: work is pending there. Left out, it is told from the calls.
            continued: the host says that this stop follows a send-back.
        """

        def act(step: Step) -> list[Cue]:
            if step.is_repeat(event_id):
                return []
            return step.stop(
                text_of(answer), interrupted=interrupted, background=background, continued=continued
            )

        return self._attempt(act, [])

    def compacted(self, *, deliver: bool = True, event_id: str | None = None) -> list[Cue]:
        """The history was summarised or trimmed, so the model has lost earlier cues."""
        return self._tell(Step.compacted, deliver, event_id)

    def due(self) -> list[Cue]:
        """The cues that are waiting, without any new event."""
        return self._attempt(Step.deliver, [])

    def catch_up(self, past: Iterable[str | ToolResult]) -> None:
        """Learn the plan and the history from earlier prompts and calls, without firing."""
        earlier = list(past)
        self._change(lambda step: step.catch_up(earlier))

    def signal(self, name: str, /, **values: object) -> bool:
        """Tell the agent something at its next event. False if the store could not take it."""
        kept = list(values.items())[:MAX_VALUES]
        bounded: dict[str, object] = {printable(key, 60): printable(value) for key, value in kept}
        return self._change(lambda step: step.raise_signal(printable(name, 100), bounded))

    def observe(self, *, mode: str | None = None, context_used: float | None = None) -> None:
        """Report the agent's mode (such as `plan`), or the share of its context in use, 0 to 1."""

        from cuecard.senses.mode import Mode

        def act(step: Step) -> None:
            if mode:
                Mode(step).set_mode(printable(mode, 60))
            if context_used is not None:
                Mode(step).set_context_used(context_used)

        self._change(act)

    def mute(self, name: str) -> bool:
        """Silence one reminder in this session. False if the store could not take it."""
        return self._change(lambda step: step.set_muted(name, True))

    def unmute(self, name: str) -> bool:
        return self._change(lambda step: step.set_muted(name, False))

    def end(self, *, resumable: bool = False) -> bool:
        """Forget the session and its subagents. False if the store could not.

        A resumable one is kept until it has been idle for 30 days.
        """
        if resumable:
            return self._change(Step.end)
        with self._runtime.reporter:
            self._runtime.forget(self._path)
            return True
        return False

    # The plan

    @property
    def plan(self) -> list[dict[str, Any]]:
        """A copy of the todo list."""
        return plans.validated(getattr(self.state(), "plan", ()))

    def set_plan(self, todos: object) -> None:
        """Replace the todo list. A bad one raises `ValueError`, and the old one stays."""
        items = plans.validated(todos)

        def act(step: Step) -> None:
            step.set_plan(items)
            step.set_note(PLAN_GIVEN, True)

        self._change(act)

    def todo(self, request: object) -> dict[str, Any]:
        """Run the `todo` tool. The result has `success`, and `output` or `error`."""

        def act(step: Step) -> dict[str, Any]:
            items, result = plans.run(request, step.plan)
            if items is not None:
                step.set_plan(items)
            return result

        message = "The plan cannot be saved just now. Go on without it."
        return self._attempt(act, {"success": False, "error": {"message": message}})

    # For adapters

    def state(self) -> State:
        """What is stored. Its fields are not a public contract."""
        with self._runtime.reporter:
            return self._runtime.read(self._path)
        return State()

    def snapshot(self) -> dict[str, Any]:
        """The state as JSON, to `restore` later."""
        return self.rehearse(Step.snapshot)

    def restore(self, snapshot: dict[str, Any] | None) -> bool:
        """Go back to a snapshot, or with None to the start."""
        return self._change(lambda step: step.restore(snapshot))

    def transact(self, act: Callable[[Step], Result]) -> Result:
        """Make several events one atomic update. If it raises, nothing was changed.

        `act` may be run more than once, so it should only work on its step.
        """
        if self._silent:
            act = in_turn(Step.silence, act)
        if self._parent:
            return self._transact_as_subagent(self._parent, act)
        return self._runtime.update(self._path, self._setup, self._facts(), act)[0]

    def rehearse(self, act: Callable[[Step], Result]) -> Result:
        """Like `transact`, but nothing is stored or logged."""
        document = self._runtime.locate(self._path)[1]
        return self._runtime.rehearse(document, self._setup, self._facts(), act)[0]

    def later(self, act: Callable[[Step], object]) -> None:
        """While the store is down: have `act` run first in this process's next update."""
        self._runtime.postpone(self._path, act)

    def _transact_as_subagent(self, parent: Session, act: Callable[[Step], Result]) -> Result:
        is_new = False

        def inherit_and_act(step: Step) -> Result:
            nonlocal is_new
            is_new = not step.state.parent
            if is_new:
                step.inherit(self._runtime.read(parent._path))
            return act(step)

        result, step = self._runtime.update(self._path, self._setup, self._facts(), inherit_and_act)
        work = step.work_done()
        if work or is_new:
            parent._change(lambda step: step.adopt(self.id, work))
        return result

    def _facts(self) -> Facts:
        """New for each update, which remembers what it has looked up."""
        if self._given_facts:
            return self._given_facts
        if self._watch_files and self.project:
            return Workspace(self.project, self._runtime.layout)
        return ParsingFacts()

    def _tell(
        self, event: Callable[[Step], None], deliver: bool, event_id: str | None
    ) -> list[Cue]:
        def act(step: Step) -> list[Cue]:
            if event_id and step.is_repeat(event_id):
                return []
            event(step)
            return step.deliver() if deliver else []

        return self._attempt(act, [])

    def _change(self, act: Callable[[Step], None]) -> bool:
        """Whether the change was stored."""
        return self._attempt(act, False) is not False

    def _attempt(self, act: Callable[[Step], Result], fallback: Fallback) -> Result | Fallback:
        try:
            return self.transact(act)
        except Exception as error:
            self._runtime.reporter.failed(error)
            return fallback


# For cuecard's own adapters. As members of `Session` they would look public.


def path_of(session: Session) -> Path:
    """Unlike the id, it is never another session's too."""
    return session._path


def unjudged(session: Session, tool: str, args: object, cwd: str | None = None) -> list[Cue]:
    """The answer about a call when judging it has failed: with `fail_closed`, a refusal."""
    runtime, call = session._runtime, ToolResult(tool, args, cwd=cwd)
    if session._silent or not runtime.rules.fail_closed:
        return []
    step: Update
    try:
        cues, step = runtime.rehearse(
            None, session._setup, session._facts(), lambda step: step.unjudged(call)
        )
    except Exception as error:  # even the call cannot be read
        from cuecard import doubt

        runtime.reporter.failed(error)
        step = Update(runtime.rules.current(), State(), session._facts(), session._setup, {})
        cues = doubt.by_name(step, text_of(tool))
    runtime.reporter.publish(session.id, session.project, step.records, cues)
    return cues
