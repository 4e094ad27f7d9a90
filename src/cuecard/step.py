"""One update of a session: read the event, let the senses see it, judge the rules, and deliver.

What holds throughout:
- Only what a call or a stop fires itself can hold it or send it back. All else waits for `deliver`.
- A rule that fails (a slow regex, a predicate that raises) is recorded, and the others go on.

Most hooks serve a call that fires nothing, so all else is imported where it is needed.
"""

from __future__ import annotations

from cuecard import senses, stored
from cuecard.calls.reading import call_event, identity, unread_part
from cuecard.calls.tools import tools_beside
from cuecard.core import history
from cuecard.core.cues import BUDGET
from cuecard.core.events import LOOKING, replace
from cuecard.core.globs import any_match
from cuecard.core.judge import judge_all
from cuecard.core.rules import GUARDS, RUNNING
from cuecard.core.text import digest, secure_digest
from cuecard.core.update import Update, append, drop, id_of
from cuecard.senses.plan import Plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    from cuecard.calls.todos import Item
    from cuecard.core.cues import Cue
    from cuecard.core.events import Event
    from cuecard.core.facts import Facts
    from cuecard.core.rules import Rule, Rulebook
    from cuecard.core.update import Batch, Setup, State

MAX_EVENT_IDS = 32
MAX_MUTED = 256
MAX_SUBAGENTS = 1024
MAX_WAITING = 128
UNCLAIMED = "external"  # raised in place of a user's signal that no reminder names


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


class Step(Update):
    """Has a method for each event."""

    _outlived: Iterable[str] = ()  # the clauses whose counts were kept in a rollback

    def __init__(self, book: Rulebook, state: State, facts: Facts, setup: Setup) -> None:
        super().__init__(book, state, facts, setup, senses.load(book.senses))
        if not state.project:
            state.project = setup.project
        if setup.todo_tool:
            Plan(self).todo_tool = True

    # Events

    def start(self) -> None:
        self.state.ended = False
        for sense in self.senses["start"]:
            sense(self).start()
        self._react(self.event("start"))

    def prompt(self, text: str, human: bool | None = None) -> None:
        state = self.state
        if human is None:
            from cuecard.core import gate
            from cuecard.notices import human_part

            typed = human_part(text)
            human = bool(typed or not text.strip()) and not gate.is_echo(state, text, typed)
            text = typed or text
        if not human:
            for sense in self.senses["notice"]:
                sense(self).notice(text)
            return
        history.give_up_calls(self.state)
        state.turn += 1
        for sense in self.senses["prompt"]:
            sense(self).prompt(text)
        state.send_backs = state.sent_back = 0
        state.idle = state.interrupted = state.ended = False
        state.holds, state.expecting, state.interruptions = {}, {}, ()
        self._react(self.event("prompt", text))

    def before_tool(
        self, call: ToolResult, *, can_ask: bool = False, batch: Batch = "", repeated: bool = False
    ) -> list[Cue]:
        """The cues that keep this call from running."""
        event = self._read("before_tool", call)
        for sense in self.senses["before_tool"]:
            sense(self).before_tool(event)
        rules = self._concerned(event)
        if part := unread_part(event, any(rule.action in GUARDS for rule in rules)):
            self.report(f"a call of {event.tool} is past a limit, so no reminder saw {part}")
        endings = [] if repeated else self._count(rules, event)
        cues = self._objections(rules, event, can_ask, batch, repeated)
        history.close(self, endings)
        if not cues or cues[0].action == "ask":
            self._let_through(event, batch, asked=bool(cues))
        self.event_id = 0
        return cues

    def unjudged(self, call: ToolResult) -> list[Cue]:
        """In place of `before_tool`, where the session's state is not to be had."""
        from cuecard import doubt

        return doubt.without_state(self, self._read("before_tool", call))

    def after_tools(self, results: Iterable[ToolResult]) -> None:
        state, finished = self.state, []
        for result in results:
            if state.hold_texts and self._is_hold(result.output):
                continue  # the call was held, and never ran
            event = self._read("after_tool", result)
            state.calls += 1
            state.idle, state.folder = False, event.folder
            if state.running or state.holds or state.interruptions:
                from cuecard.core import holds

                holds.call_ended(self, identity(event), event.ok is not False)
            for sense in self.senses["after_tool"]:
                sense(self).after_tool(event)
            self._react(event)
            finished.append(event)
        for sense in self.senses["after_tools"]:
            sense(self).after_tools(finished)

    def stop(
        self,
        answer: str,
        *,
        interrupted: bool = False,
        background: bool | None = None,
        continued: bool = False,
    ) -> list[Cue]:
        """The cues that send this stop back."""
        from cuecard.core import gate

        state = self.state
        state.interrupted = state.interrupted or interrupted
        state.stop_counted = True
        if not continued:
            state.send_backs_in_a_row = 0
        event = self.event("stop", answer)
        self.background = background
        for sense in self.senses["stop"]:
            sense(self).stop(event)
        rules = self._concerned(event)
        endings = self._count(rules, event)
        cues = gate.decide(self, event, rules)
        history.close(self, endings)
        return cues

    def attempted(self, call: ToolResult) -> None:
        """A call that cannot be held. It counts, and only notes fire."""
        self._react(self._read("before_tool", call), only_notes=True)

    def set_asked(self, call: ToolResult, asked: bool) -> None:
        """A call that was judged now waits for a person, or has been approved."""
        if self.state.running:
            history.set_asked(self.state, identity(self._read("before_tool", call)), asked)

    def stopped(self, answer: str | None) -> None:
        """A stop that cannot be sent back. It counts, and only notes fire, if there was an answer.

        It may be long past, so no sense sees it: the disk has moved on.
        """
        from cuecard.core import gate

        self.state.stop_counted, self.background = True, None
        event = self.event("stop", answer or "")
        rules = self._concerned(event)
        endings = self._count(rules, event)
        if answer is not None:
            gate.decide(self, event, [rule for rule in rules if rule.action == "note"])
        history.close(self, endings)

    def compacted(self) -> None:
        self.state.epoch += 1
        self._react(self.event("compact"))

    def catch_up(self, past: Iterable[str | ToolResult | Callable[[], None]]) -> None:
        """Learn the plan and the history from earlier prompts and calls, without firing.

        A function tells of any other event.
        """
        was_silent, self.silent = self.silent, True
        counted = {key: one for key, one in self.state.history.items() if key in self._outlived}
        for earlier in past:
            if isinstance(earlier, str):
                self.prompt(earlier)
            elif isinstance(earlier, ToolResult):
                self.after_tools([earlier])
            else:
                earlier()
        self.silent = was_silent
        if counted:  # these have seen the same calls before
            self.state.history = {**self.state.history, **counted}

    def deliver(self) -> list[Cue]:
        """All that is due, as far as it fits."""
        state = self.state
        if self.silent:
            return []
        for sense in self.senses["before_delivery"]:
            sense(self).before_delivery()
        if state.signals:
            signals, state.signals = state.signals, ()
            for name, values in signals:
                self._react(self._signal(name, values))
                if not any_match(self.book.signals, (name,)) and name not in senses.signals():
                    self._react(self._signal(UNCLAIMED, {**values, "signal": name}))
        if not state.waiting:
            return []
        from cuecard.core import delivery

        return delivery.deliver_waiting(self)

    def finish(self) -> dict[str, Any]:
        """The document to store."""
        if len(self.state.waiting) > MAX_WAITING:
            self.report(f"more than {MAX_WAITING} cues were waiting; the last of them were dropped")
            self.state.waiting = self.state.waiting[:MAX_WAITING]
        return stored.dump(self.state)

    # A subagent starts with its parent's history, and what it edits and runs counts there too.

    def inherit(self, parent: State) -> None:
        state = self.state
        state.parent, state.scopes = self.setup.parent, parent.scopes
        state.history = history.as_past(parent)
        for key in senses.inherited():
            if hasattr(parent, key):
                setattr(state, key, getattr(parent, key))

    def work_done(self) -> list[Event]:
        """What was edited and run in this update. A parent has not seen what was read."""
        return [
            replace(event, files=[file for file in event.files if file.kind != "read"])
            for event in self.seen
            if event.name == "after_tool" and event.kind not in LOOKING
        ]

    def adopt(self, subagent: str, work: Iterable[Event]) -> None:
        state = self.state
        if subagent not in state.subagents:
            state.subagents = append(state.subagents, subagent, MAX_SUBAGENTS)
        for event in work:
            state.delegated += 1
            state.idle = False
            self.seen.append(event)
            for sense in self.senses["delegated"]:
                sense(self).delegated(event)
            history.close(self, self._count(self.book.concerned(event), event))

    # What a program or a person asks for

    def set_plan(self, items: list[Item]) -> None:
        Plan(self).replace(items)

    @property
    def plan(self) -> Sequence[Item]:
        return Plan(self).plan

    def set_muted(self, name: str, muted: bool) -> None:
        others = [other for other in self.state.muted if other != name]
        self.state.muted = append(others, name, MAX_MUTED) if muted else others

    def silence(self) -> None:
        self.silent = True

    def end(self) -> None:
        self.state.ended = True

    # For adapters

    def is_repeat(self, event_id: str | None) -> bool:
        """Whether an event of this id has arrived already. From now on it has."""
        if not event_id:
            return False
        key = self.event_id = digest(event_id)
        if key in self.state.event_ids:
            return True
        self.state.event_ids = append(self.state.event_ids, key, MAX_EVENT_IDS)
        return False

    def is_own(self, text: str) -> bool:
        """Whether a text is that of a recent hold or denial, or of the last send-back."""
        from cuecard.core import gate

        return self._is_hold(text) or gate.is_echo(self.state, text)

    def note(self, name: str) -> Any:
        return self.state.notes.get(name)

    def set_note(self, name: str, value: object) -> None:
        """Keep a small JSON value with the state. None removes it."""
        others = drop(self.state.notes, name)
        self.state.notes = others if value is None else {**others, name: value}

    def snapshot(self) -> dict[str, Any]:
        """The state as JSON, without the notes and the calls that are running."""
        document = stored.dump(self.state)
        for key in ("notes", "running", "running_in"):
            document.pop(key, None)
        return document

    def restore(self, snapshot: dict[str, Any] | None) -> None:
        """Go back to a snapshot, or with None to the start. Mutes and users' signals stay.

        So do the counts of clauses with `even_if_rolled_back`.
        """
        history.give_up_calls(self.state)
        todo_tool, ours = Plan(self).todo_tool, senses.signals()
        now, self.state = self.state, stored.load(snapshot)
        self.state.project, self.state.parent = now.project, now.parent
        self.state.subagents, Plan(self).todo_tool = now.subagents, todo_tool
        self.state.notes, self.state.muted = now.notes, now.muted
        self._outlived = lasting = history.lasting(now)
        if lasting:
            self.state.history = {**self.state.history, **lasting}
        own = [(name, values) for name, values in self.state.signals if name in ours]
        others = [(name, values) for name, values in now.signals if name not in ours]
        self.state.signals = own + others

    # The parts of an event

    def _objections(
        self, rules: list[Rule], event: Event, can_ask: bool, batch: Batch, repeated: bool
    ) -> list[Cue]:
        cues = []
        if rules or self.state.holds or self.state.interruptions:
            from cuecard.core import holds

            cues = holds.decide(self, event, identity(event), rules, can_ask, batch, repeated)
        if self.fail_closed:
            from cuecard import doubt

            cues = doubt.settle(self, event, cues)
        return cues

    def _let_through(self, event: Event, batch: Batch, asked: bool) -> None:
        for sense in self.senses["will_run"]:
            sense(self).will_run(event)
        rules = self.book.concerned(event, RUNNING) if batch else []
        needs_place = False  # if it is judged again, only the calls before it may count
        if not isinstance(batch, str):  # it is slow to find out, and only a refusal is worth that
            rules = [rule for rule in rules if rule.guards(event)]
        elif batch and self.event_id:
            needs_place = any(rule.while_running() for rule in self.book.concerned(event))
        effects = history.effects_of(self, rules, event) if rules else {}
        if (effects or needs_place) and (id := id_of(batch)):
            history.begin_call(self, identity(event), id, asked, effects)

    def _is_hold(self, text: object) -> bool:
        """Whether a call's result is only the text with which it was held."""
        known = self.state.hold_texts
        if not (known and isinstance(text, str)):
            return False
        return len(text) <= BUDGET and text.endswith(">") and secure_digest(text) in known

    def _read(self, name: str, call: ToolResult) -> Event:
        setup, own_tools = self.setup, self.book.settings.kinds
        planner = Plan(self).planner
        if setup.kinds or planner:
            own_tools = {**tools_beside(planner), **setup.kinds, **own_tools}
        cwd = call.cwd or setup.cwd
        event = call_event(name, call.tool, call.args, own_tools, setup.project, cwd)
        event.session, event.context = setup.id, setup.context
        if name == "after_tool":
            event.output = call.output
            if call.ok is None:
                from cuecard.calls.outcome import settled  # most hosts say how a call ended

                event.ok = settled(event.tool, call.output, None, own_tools)
            elif not call.ok:
                event.ok = False
        if "*" in event.command and event.files and self.facts.now():
            from cuecard.calls.files import expanded

            event.files = expanded(self.facts, setup.project, event.files)
        self.locate(event)
        self.seen.append(event)
        return event

    def _signal(self, name: str, values: dict[str, Any]) -> Event:
        event = self.event("signal")
        event.signal, event.args = name, values
        paths = values.get("files") or values.get("file_path") or values.get("path") or []
        if not isinstance(paths, list):
            paths = [paths]
        event.files = [self.file(path) for path in paths]
        self.locate(event)
        return event

    def _react(self, event: Event, only_notes: bool = False) -> None:
        """Count an event, and judge the rules on it. What fires waits for the next delivery."""
        rules = self._concerned(event)
        if not (rules or self.state.expecting):
            return
        endings = self._count(rules, event)
        if only_notes:
            rules = [rule for rule in rules if rule.action == "note"]
        if judgements := judge_all(self, rules, event):
            from cuecard.core import delivery

            delivery.wait(self, delivery.fire(self, judgements))
        history.close(self, endings)

    def _concerned(self, event: Event) -> list[Rule]:
        return self.book.rules() if self.explain else self.book.concerned(event)

    def _count(self, rules: list[Rule], event: Event) -> list[history.Ending]:
        """What the event ends is closed later, so that it can still be judged by that."""
        if self.state.expecting:
            from cuecard.core import delivery

            delivery.observe_trials(self, event)
        return history.record(self, rules, event, self.state.clock)
