"""What a session remembers. `stored.py` says how it is written down."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import TypeVar

    from cuecard.core.plan.items import Item

    Value = TypeVar("Value")

    # The last firing's call, turn and epoch; how often it was repeated in that turn; all firings.
    Mark = tuple[int, int, int, int, int]
    # How often something was seen, the clock when it last was, and the files that it concerned.
    Tally = tuple[int, int, Sequence[str]]
    # The model response that made the call, the rules that held it, and whether it then passed.
    Hold = tuple[str, Sequence[str], bool]
    OriginRow = tuple[bool, int, int]  # see `losses.origins.Origin`
    RunRow = tuple[int, int, str, bool, bool, int, str, str]  # see `scripts.ScriptRun`
    # A name and its values.
    Signal = tuple[str, dict[str, object]]


class Firing:
    """A rule that has fired, and whose cue is not delivered yet."""

    __slots__ = ("because", "event", "matched", "reason", "rule", "text", "values")

    def __init__(
        self,
        rule: str,
        event: str,
        reason: str,
        values: dict[str, str],
        because: str = "",
        text: str = "",
    ) -> None:
        self.rule = rule  # its id
        self.event = event
        self.reason = reason
        self.values = values
        self.because = because
        self.text = text  # only where a function wrote it
        self.matched: Sequence[str] = ()  # never stored, as it may be a secret


class State:
    """The defaults below are those of a new session. Every container is bounded.

    Containers are replaced, never changed in place. So the document that a state was made from
    stays as it was, and an update can be tried again or dropped.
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
    waiting: Sequence[Firing] = ()
    signals: Sequence[Signal] = ()  # raised, not yet matched
    muted: Sequence[str] = ()
    holds: Mapping[str, Hold] = {}  # by the call's identity
    hold_texts: Sequence[str] = ()  # to know our own words when they return as a call's result
    requested: Sequence[int] = ()  # digests of the commands that the last prompt asks for
    declined: Sequence[int] = ()  # likewise, of those that it turns down
    requested_edits: Sequence[int] = ()  # and of the files that it asks to have edited
    expecting: Mapping[str, int] = {}  # rule → the call by which `expect` must follow

    # Calls that can write files without naming them. Times are in nanoseconds.
    runs: Sequence[RunRow] = ()
    unnoticed_runs = 0  # how many of the latest have edits that were not looked for yet
    writing_since = 0  # when such a call began, while it runs
    testing_since = 0  # likewise, for a test run
    surveyed = False  # other people's changes were noted before the running one

    # Edits
    noticed_until = 0  # changes on disk up to this time are accounted for
    edited: Mapping[str, int] = {}  # file → when a call last visibly wrote or deleted it
    kept_lines: Mapping[str, Sequence[int]] = {}  # file → its lines before a call replaced it
    rewritten: Sequence[str] = ()  # files that a running call replaces with the same text
    watched: Mapping[str, Sequence[int]] = {}  # file → its stamp and digest, for `file-changed`

    # By language: the widest test command that the agent has run, and whether it picks tests.
    test_commands: Mapping[str, tuple[str, bool]] = {}
    undone: Sequence[str] = ()  # files whose edits the agent has taken back

    # What the agent made.
    began = 0  # when its first call did
    made: Mapping[str, OriginRow] = {}  # by path; a folder stands for all that is in it

    # What the person wants deleted, as digests of names.
    given_up: Sequence[int] = ()
    named_in_answer: Sequence[int] = ()
    offered_delete = False  # that answer asked whether to delete something

    # The plan
    plan: Sequence[Item] = ()
    plan_seen = 0  # the call at which the model last wrote or saw it
    plan_repeats = 0
    plan_parked = False  # the person interrupted it, and the agent has not taken it up again
    plan_left = False  # likewise, but the agent left it open although it was sent back
    aside = False  # this turn is a question or a chore, and has not turned into work
    plan_only = False  # this turn's prompt asks for a plan, and not yet for the work
    todo_tool = False
    planner = ""  # a tool of a framework's planner, once one has been called

    # The gate
    send_backs = 0  # since the last human prompt
    send_backs_in_a_row = 0
    sent_back = 0  # the fingerprint of the last one's text
    idle = False  # nothing was done since then
    interrupted = False
    asked = False  # the last call put a question to the person
    background = 0  # pieces of work that have not reported yet
    background_until = 0  # the last turn in which they count, if that is not the one they began in

    # Signals
    trail: Sequence[int] = ()  # the last calls with their results, for `loop`
    mode = ""
    context_low = False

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
    return {name: value for name, value in table.items() if name != key}


def append(values: Sequence[Value], value: Value, limit: int) -> list[Value]:
    """A copy with the value at its end, and the oldest dropped past the limit."""
    return [*values, value][-limit:]
