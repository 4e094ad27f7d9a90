"""What a session remembers. The senses add keys of their own: see `update.stored`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import TypeVar

    from cuecard.core.cues import Firing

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
    return {name: value for name, value in table.items() if name != key}


def append(values: Sequence[Value], value: Value, limit: int) -> list[Value]:
    """A copy with the value at its end, and the oldest dropped past the limit."""
    return [*values, value][-limit:]
