"""What a session remembers, one update of it, and the senses that take part in that.

A sense works something out from events. It owns its trigger fields, its signals, the values that
it gives a text, and its keys in the stored state. The core knows none of them by name.
"""

from __future__ import annotations

from cuecard.core.events import Event, File

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, TypeVar

    from cuecard.core.cues import Cue, Firing
    from cuecard.core.facts import Facts
    from cuecard.core.rules import Field, Rule, Rulebook
    from cuecard.settings import OwnTool

    Value = TypeVar("Value")

    # These are stored as lists, in this order.
    # The last firing's call, turn and epoch; how often it was repeated in that turn; all firings.
    Mark = tuple[int, int, int, int, int]
    # How often something was seen, the clock when it last was, and the files that it concerned.
    Tally = tuple[int, int, Sequence[str]]
    # The model response that made the call, the rules that held it, and whether it then passed.
    Hold = tuple[str, Sequence[str], bool]
    # The rule, the call, the model response that made it, and the clock.
    Interruption = tuple[str, str, str, int]
    # What a call adds to each clause, or ends in it, by what the clause's names stand for.
    Effects = Mapping[str, Mapping[str, int]]
    # The call, its event's id or 0, whether a person is asked about it, and its effects.
    Running = tuple[str, int, bool, Effects]
    # A name and its values.
    Signal = tuple[str, dict[str, object]]

    # The id of the response that made a call. If that is slow to find out, a function that
    # returns it: only a hold needs the id, so other calls do not wait.
    Batch = str | Callable[[], str | None]
    # For the name of each method or attribute of `Sense`, the senses that have their own.
    Senses = Mapping[str, Sequence[type["Sense"]]]

MAX_SIGNALS = 32


class State:
    """The defaults below are those of a new session. The senses add keys: see `stored`.

    Containers are bounded, and are replaced, never changed in place. So the document that a state
    was made from stays as it was, and an update can be tried again or dropped.
    """

    project = ""
    folder = ""  # where the last call ran
    scopes: Sequence[str] = ()  # subfolders with reminders of their own that it has worked in
    parent = ""  # of a subagent
    subagents: Sequence[str] = ()
    ended = False  # kept only in case the host resumes it
    event_ids: Sequence[int] = ()  # the latest, to know a repeat
    notes: Mapping[str, object] = {}  # an adapter's own

    calls = 0  # its own tool calls so far
    delegated = 0  # its subagents' edits and commands so far
    turn = 0  # human prompts so far
    epoch = 0  # compactions so far

    # Firing
    marks: Mapping[str, Mark] = {}
    history: Mapping[str, Mapping[str, Tally]] = {}  # by clause, then by what its names stand for
    resets: Mapping[str, Mapping[str, int]] = {}  # likewise: the clock when `since` last matched
    counting: Sequence[str] | None = None  # the clauses that know all of a followed history
    stop_counted: bool = False  # the one that a followed history's next prompt will follow
    running: Sequence[Running] = ()  # let through, and not finished
    running_in = ""  # the model response that made those calls
    waiting: Sequence[Firing] = ()
    signals: Sequence[Signal] = ()  # raised, not yet matched
    muted: Sequence[str] = ()
    holds: Mapping[str, Hold] = {}  # by the call's identity
    hold_texts: Sequence[str] = ()  # to know our own words when they return as a call's result
    expecting: Mapping[str, int] = {}  # rule → the call by which `expect` must follow
    interruptions: Sequence[Interruption] = ()  # neither heeded nor overridden yet

    # The gate
    send_backs = 0  # since the last human prompt
    send_backs_in_a_row = 0
    sent_back = 0  # the fingerprint of the last one's text
    idle = False  # nothing was done since then
    interrupted = False

    @property
    def clock(self) -> int:
        """Puts the session's history in order."""
        return self.calls + self.delegated


def put(table: Mapping[str, Value], key: str, value: Value, limit: int) -> dict[str, Value]:
    """A copy with the key as its newest entry, and the oldest dropped past the limit."""
    copy = dict(table)
    copy.pop(key, None)
    copy[key] = value
    if len(copy) > limit:
        del copy[next(iter(copy))]
    return copy


def drop(table: Mapping[str, Value], key: str) -> dict[str, Value]:
    copy = dict(table)
    copy.pop(key, None)
    return copy


def append(values: Sequence[Value], value: Value, limit: int) -> list[Value]:
    """A copy with the value at its end, and the oldest dropped past the limit."""
    return [*values, value][-limit:]


def id_of(batch: Batch) -> str:
    return batch if isinstance(batch, str) else batch() or ""


class Setup:
    """What stays the same for a session from one event to the next."""

    def __init__(
        self,
        id: str,
        project: str,
        cwd: str,
        *,
        todo_tool: bool = False,
        context: Mapping[str, object] | None = None,
        kinds: Mapping[str, OwnTool] | None = None,
    ) -> None:
        self.id = id
        self.project = project
        self.cwd = cwd
        self.parent = ""  # the id of a subagent's
        self.todo_tool = todo_tool
        self.context = context or {}
        self.kinds = kinds or {}
        inside = cwd[len(project) :] if cwd.startswith(project) else ""
        self.folder = inside.replace("\\", "/").strip("/")  # `cwd`, relative to the project


class Update:
    """The rules, the state and the facts go in. The rest is what the update has to show."""

    silent = False  # remember what happens, but fire nothing
    fail_closed = False  # refuse a call that a guard cannot judge, or cannot ask about
    explain = False  # judge every rule, and keep the judgements
    event_id = 0  # of the latest event that has one
    background: bool | None = None  # at a stop: the host says that work goes on there
    ahead: Sequence[Effects] = ()  # of the running calls before the one that is being judged

    def __init__(
        self, book: Rulebook, state: State, facts: Facts, setup: Setup, senses: Senses
    ) -> None:
        self.book = book
        self.state = state
        self.facts = facts
        self.setup = setup
        self.senses = senses
        self.seen: list[Event] = []  # the calls and the noticed edits that it has read
        self.records: list[dict[str, Any]] = []  # for the log
        self.delivered: list[Cue] = []
        self.shadowed: list[tuple[Cue, bool]] = []  # each with whether it would have interrupted
        self.settled: list[tuple[Rule, bool]] = []  # interruptions, each with whether it was heeded
        self.judgements: list[Any] = []  # see `judge.Judgement`

    def event(self, name: str, message: str = "") -> Event:
        """One that is no call, and so happens where the last call did."""
        event = Event(name, message)
        event.session, event.context = self.setup.id, self.setup.context
        event.folder = self.state.folder or self.setup.folder
        return event

    def file(self, path: str, kind: str = "") -> File:
        """One that no call names. The path is as seen from the project."""
        return File(kind, path, "", self.setup.project, self.setup.project)

    def locate(self, event: Event) -> None:
        """Give each file its true name, which is the same in a worktree and through a link."""
        for file in event.files:
            names = self.facts.names(file.relative)
            if names != (file.relative,):
                file.relative = names[-1]
                file.forms = (*names, f"{self.setup.project}/{file.relative}")

    def raise_signal(self, name: str, values: Mapping[str, object]) -> None:
        """It is matched at the next delivery."""
        state = self.state
        is_new = not any(name == raised and values == theirs for raised, theirs in state.signals)
        if is_new and not self.silent:
            state.signals = append(state.signals, (name, dict(values)), MAX_SIGNALS)

    def withdraw_signal(self, name: str) -> None:
        if self.state.signals:
            self.state.signals = [signal for signal in self.state.signals if signal[0] != name]

    def record(self, kind: str, rule: Rule, **details: object) -> None:
        self.records.append({"kind": kind, "name": rule.name, "source": rule.source, **details})

    def report(self, problem: str) -> None:
        self.records.append({"kind": "error", "text": problem})

    def rule_failed(self, rule: Rule, cause: str, error: Exception) -> None:
        """One rule's failure is reported, and the others go on."""
        culprit = rule.source if rule.source.lower().endswith(".md") else rule.name
        self.record("error", rule, text=f"{culprit}: {cause}", error=error)


class Sense:
    """A view of one update. All that it remembers is in the state, so it is made when needed."""

    fields: Sequence[Field] = ()
    signals: Sequence[str] = ()
    values: Mapping[str, Callable[..., object]] = {}  # for `${name}`: each is given the `Match`
    live_values: Sequence[str] = ()  # those that `show` fills in
    inherited: Sequence[str] = ()  # the stored keys that a subagent takes over from its parent
    needs: Sequence[str] = ()  # the other senses whose state it reads

    def __init__(self, update: Update) -> None:
        self.update = update
        self.state = update.state

    @staticmethod
    def is_needed_by(rule: Rule) -> bool:
        """Whether a rule needs it although it names none of its fields, signals or values."""
        return False

    # Events. A sense sees each before the rules judge it, unless it says otherwise here.

    def start(self) -> None:
        """The session begins or is resumed."""

    def prompt(self, text: str) -> None:
        """A turn begins."""

    def notice(self, text: str) -> None:
        """The host has sent a prompt of its own."""

    def before_tool(self, event: Event) -> None:
        """The agent wants to make a call."""

    def will_run(self, event: Event) -> None:
        """The rules have let that call through."""

    def after_tool(self, event: Event) -> None:
        """A call has finished."""

    def after_tools(self, events: Sequence[Event]) -> None:
        """The rules have judged a batch of finished calls."""

    def delegated(self, event: Event) -> None:
        """A subagent has edited or run something."""

    def stop(self, event: Event) -> None:
        """The agent has given its answer, or was interrupted."""

    # The gate

    def reason_to_stop(self, event: Event) -> str:
        """Why the agent may stop whatever the rules say, or nothing."""
        return ""

    def reason_to_spare(self, rule: Rule) -> str:
        """Why this rule may not send the agent back, or nothing."""
        return ""

    def asks_person(self, event: Event) -> bool:
        """Whether the agent stops to wait for the person."""
        return False

    # Delivery

    def before_delivery(self) -> None:
        """The last chance to raise a signal."""

    def show(self, rule: Rule, earlier: Sequence[Cue]) -> Mapping[str, str] | None:
        """The live values for a rule's cue, which follows `earlier`. None drops the cue."""
        return {}

    def shown(self) -> None:
        """A cue with live values was delivered."""


class _Stored:
    def __init__(self, default: object) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._key = name

    def __get__(self, sense: Sense, owner: type) -> Any:
        return getattr(sense.state, self._key, self._default)

    def __set__(self, sense: Sense, value: object) -> None:
        if value or getattr(sense.state, self._key, self._default):  # an empty one is left out
            setattr(sense.state, self._key, value)


def stored(default: Value) -> Value:
    """Makes a sense's attribute a key of the session's state, under the same name.

    The value is JSON and bounded, and is replaced, never changed in place.
    """
    return _Stored(default)  # type: ignore[return-value]
