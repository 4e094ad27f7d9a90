"""One update of a session: events go in, the state moves on, and cues come out.

Every state transition starts here. What holds throughout:
- A rule that fires is marked at once, and waits. Only delivery ends that, so a cue that does not
  fit, or that the host cannot carry yet, comes later and comes once.
- Only what a call or a stop fires itself can hold it or send it back.
- A rule that fails (a slow regex, a predicate that raises) is recorded, and the others go on.
"""

from __future__ import annotations

from cuecard.core import delivery, edits, holds, stored
from cuecard.core.calls.outcome import settled
from cuecard.core.calls.reading import call_event
from cuecard.core.calls.tools import tools_beside
from cuecard.core.events import OWN_SIGNALS
from cuecard.core.losses import consent, made
from cuecard.core.matching import content, history, wishes
from cuecard.core.plan import gate, jobs, progress
from cuecard.core.reactions import concerned, react, react_to_signal, remember
from cuecard.core.scene import Scene
from cuecard.core.signals import files, loop, raise_signal, withdraw
from cuecard.core.state import append, drop
from cuecard.core.testing import fields as testing
from cuecard.core.testing import undone
from cuecard.core.text import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from cuecard.core.cues import Cue
    from cuecard.core.events import Event
    from cuecard.core.holds import Batch
    from cuecard.core.plan.items import Item

MAX_EVENT_IDS = 32
MAX_MUTED = 256
MODE_TOOLS = {"enter-plan-mode": "plan", "exit-plan-mode": "default"}  # family → the mode after it


class ToolResult:
    """A finished call. `ok` is None where the host does not tell; `cwd` anchors relative paths."""

    __slots__ = ("args", "cwd", "ok", "output", "tool")

    def __init__(
        self,
        tool: str,
        args: object = None,
        output: object = "",
        ok: bool | None = True,
        cwd: str | None = None,
    ) -> None:
        self.tool, self.args, self.output, self.ok, self.cwd = tool, args, output, ok, cwd


class Step(Scene):
    """Has a method for each event. Cues wait until `deliver`, except before a call or at a stop."""

    # Events

    def start(self) -> None:
        self.state.ended = False
        if not self.state.noticed_until and self.facts.now():
            edits.begin(self)
        react(self, self.event("start"))

    def prompt(self, text: str, human: bool | None = None) -> None:
        if human is None:
            typed = self.setup.human_part(text)
            human = bool(typed or not text.strip()) and not self._is_echo(text, typed)
            text = typed or text
        if human:
            self._begin_turn(text)
            react(self, self.event("prompt", text))
        else:
            jobs.after_notice(self.state, text)
        if self.watches_files:
            files.compare(self, [])

    def before_tool(
        self, call: ToolResult, *, can_ask: bool = False, batch: Batch = "", repeated: bool = False
    ) -> list[Cue]:
        """The cues that keep this call from running."""
        event = self._read("before_tool", call)
        if self.state.unnoticed_runs and edits.hides_edits(event):
            self._notice_edits()
        rules = concerned(self, event)
        endings = [] if repeated else remember(self, rules, event)
        cues = holds.decide(self, event, rules, can_ask=can_ask, batch=batch, repeated=repeated)
        history.close(self, endings)
        will_run = not cues or cues[0].action == "ask"
        if will_run and self.facts.now():
            if self.watches_files:
                files.before_tool(self, event)
            if self.follows_scripts:
                edits.before_tool(self, event)
            if self.book.follows_work:
                made.before_tool(self, event)
            content.keep_earlier_lines(self, event)
        return cues

    def after_tools(self, results: Iterable[ToolResult]) -> None:
        finished = []
        for result in results:
            if self.state.hold_texts and holds.is_own_text(self.state, result.output):
                continue  # the call was held, and never ran
            event = self._read("after_tool", result)
            self._after_tool(event)
            finished.append(event)
        if self.watches_files:
            files.compare(self, finished)
        if self.follows_scripts:
            edits.after_tools(self, finished)

    def stop(
        self,
        answer: str,
        *,
        interrupted: bool = False,
        background: bool | None = None,
        continued: bool = False,
    ) -> list[Cue]:
        """The cues that send this stop back."""
        from cuecard.core.plan import stopping  # the hook of a call can do without it

        state = self.state
        state.interrupted = state.interrupted or interrupted
        if not continued:
            state.send_backs_in_a_row = 0
        if not self.setup.parent:  # a subagent's parent will look
            self._notice_edits()
            if self.book.follows_work:
                consent.note_answer(state, answer)
        event = self.event("stop", answer)
        rules = concerned(self, event)
        endings = remember(self, rules, event)
        cues = stopping.decide(self, event, rules, background)
        history.close(self, endings)
        return cues

    def compacted(self) -> None:
        self.state.epoch += 1
        react(self, self.event("compact"))

    def signal(self, name: str, values: dict[str, object]) -> None:
        raise_signal(self, name, values)

    def set_mode(self, mode: str) -> None:
        previous, self.state.mode = self.state.mode, mode
        if mode != previous and (previous or mode == "plan"):
            self.signal("mode-changed", {"mode": mode, "previous": previous})

    def set_context_used(self, share: float) -> None:
        is_low = share >= self.book.settings.context_low
        if is_low and not self.state.context_low:
            self.signal("context-low", {"percent": str(min(round(share * 100), 100))})
        self.state.context_low = is_low

    def set_plan(self, items: list[Item]) -> None:
        progress.replace(self, items)

    def catch_up(self, past: Iterable[str | ToolResult]) -> None:
        """Learn the plan and the history from earlier prompts and calls, without firing."""
        was_silent, self.silent = self.silent, True
        for earlier in past:
            if isinstance(earlier, str):
                self.prompt(earlier)
            else:
                self.after_tools([earlier])
        self.silent = was_silent

    def deliver(self) -> list[Cue]:
        """All that is due, as far as it fits."""
        state = self.state
        if self.silent:
            return []
        if state.plan:
            progress.check_stale(self)
        if state.signals:
            signals, state.signals = state.signals, ()
            for name, values in signals:
                react_to_signal(self, name, values)
        return delivery.deliver_waiting(self) if state.waiting else []

    def finish(self) -> dict[str, Any]:
        """The document to store."""
        if self.state.waiting:
            delivery.bound_waiting(self)
        return stored.dump(self.state)

    # What a program or a person asks for

    def set_muted(self, name: str, muted: bool) -> None:
        others = [other for other in self.state.muted if other != name]
        self.state.muted = append(others, name, MAX_MUTED) if muted else others

    def end(self) -> None:
        self.state.ended = True

    # For adapters

    def is_repeat(self, event_id: str | None) -> bool:
        """Whether an event of this id has arrived already. From now on it has."""
        if not event_id:
            return False
        key = digest(event_id)
        if key in self.state.event_ids:
            return True
        self.state.event_ids = append(self.state.event_ids, key, MAX_EVENT_IDS)
        return False

    def is_own(self, text: str) -> bool:
        """Whether a text is that of a recent hold or denial, or of the last send-back."""
        return holds.is_own_text(self.state, text) or self._is_echo(text, text)

    def note(self, name: str) -> Any:
        return self.state.notes.get(name)

    def set_note(self, name: str, value: object) -> None:
        """Keep a small JSON value with the state. None removes it."""
        others = drop(self.state.notes, name)
        self.state.notes = others if value is None else {**others, name: value}

    def snapshot(self) -> dict[str, Any]:
        """The state as JSON, without the notes."""
        document = stored.dump(self.state)
        document.pop("notes", None)
        return document

    def restore(self, snapshot: dict[str, Any] | None) -> None:
        """Go back to a snapshot, or with None to the start. Mutes and users' signals stay."""
        now, self.state = self.state, stored.load(snapshot)
        self.state.project, self.state.parent = now.project, now.parent
        self.state.subagents, self.state.todo_tool = now.subagents, now.todo_tool
        self.state.notes, self.state.muted = now.notes, now.muted
        own = [(name, values) for name, values in self.state.signals if name in OWN_SIGNALS]
        others = [(name, values) for name, values in now.signals if name not in OWN_SIGNALS]
        self.state.signals = own + others

    # The parts of an event

    def _read(self, name: str, call: ToolResult) -> Event:
        setup, own_tools = self.setup, self.book.settings.kinds
        if setup.kinds or self.state.planner:
            own_tools = {**tools_beside(self.state.planner), **setup.kinds, **own_tools}
        cwd = call.cwd or setup.cwd
        event = call_event(name, call.tool, call.args, own_tools, setup.project, cwd)
        event.session, event.context = setup.id, setup.context
        if name == "after_tool":
            event.output = call.output
            if call.ok is None:
                event.ok = settled(event.tool, call.output, None, own_tools)
            elif not call.ok:
                event.ok = False
        edits.locate(self, event)
        self.seen.append(event)
        return event

    def _is_echo(self, text: str, typed: str) -> bool:
        """Some hosts hand a send-back to the model as a prompt."""
        sent_back = self.state.sent_back
        return bool(sent_back) and sent_back in (gate.fingerprint(text), gate.fingerprint(typed))

    def _begin_turn(self, prompt: str) -> None:
        from cuecard.core.plan import prompts  # the hook of a call can do without it

        state = self.state
        state.turn += 1
        wishes.note(state, prompt)
        if self.book.follows_work and not self.setup.parent:  # a model prompts a subagent
            consent.note_prompt(state, prompt)
        jobs.begin_turn(state)
        prompts.note(state, prompt)
        state.send_backs = state.sent_back = state.plan_repeats = 0
        state.idle = state.interrupted = state.asked = state.ended = False
        state.holds, state.expecting, state.trail = {}, {}, ()
        withdraw(state, "plan-done")
        if self.facts.now():
            edits.begin(self)

    def _after_tool(self, event: Event) -> None:
        state = self.state
        state.calls += 1
        state.idle, state.asked = False, event.family == "ask"
        if event.folder != state.folder:
            state.folder = event.folder
        if state.aside:
            progress.note_work(state, event)
        if state.holds:
            holds.rearm(state, event)
        if event.kind == "plan":
            progress.mirror(self, event)
        elif event.kind == "shell":
            testing.remember(self, event)
        if event.ok is not False:
            jobs.after_tool(state, event)
            if event.family in MODE_TOOLS:
                self.set_mode(MODE_TOOLS[event.family])
        react(self, event)
        if state.kept_lines or state.rewritten:
            content.forget_earlier_lines(self, event)
        if self.book.follows_work:
            self._follow_work(event)
        if "loop" in self.book.signals:
            loop.after_tool(self, event)

    def _follow_work(self, event: Event) -> None:
        """Note what the agent has made, and what it has taken back."""
        if event.kind in ("edit", "shell"):
            made.after_tool(self, event)
        if event.kind in ("edit", "delete", "shell"):
            undone.after_tool(self, event)

    def _notice_edits(self) -> None:
        """They count in history, but fire nothing: to run a generator is not to edit by hand."""
        for clock, event in edits.notice(self):
            undone.after_tool(self, event)
            self.seen.append(event)
            endings = history.record(self, self.book.concerned(event), event, clock)
            history.close(self, endings)
