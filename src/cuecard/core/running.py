"""Calls that were let through, and whose end is not known yet.

The later calls of the same response are judged as if these had done harm, but no good: they add
to a `when` and end an `unless`, and never the other way round. A call that finishes leaves this
list, and is counted like any other.
"""

from __future__ import annotations

from cuecard.core import history
from cuecard.core.matching import UNKNOWN, agree
from cuecard.core.rules import LASTING
from cuecard.core.values import UNREADABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.events import Event
    from cuecard.core.matching import Binding
    from cuecard.core.rules import Rule
    from cuecard.core.state import Effects, State
    from cuecard.core.update import Update

MAX_RUNNING = 1024  # of what the calls add and end, over all clauses and bindings


def ahead(state: State, call: str, event_id: int, batch: str) -> list[Effects]:
    """What the calls before this one do. It may be among them itself, if it is judged again."""
    if not batch:
        return []
    _go_on_to(state, batch)
    return [effects for *_, effects in state.running[: _place(state, call, event_id)]]


def _go_on_to(state: State, batch: str) -> None:
    """Only what lasts is kept of an earlier response. After a pause, its end may yet be told."""
    if batch == state.running_in:
        return
    rows = []
    for call, _, asked, effects in state.running:
        lasting = {key: counts for key, counts in effects.items() if LASTING in key}
        if lasting and not asked:
            rows.append((call, 0, False, lasting))
    state.running, state.running_in = rows, batch


def _place(state: State, call: str, event_id: int) -> int:
    """Without ids, the same call is a twin, unless it comes back from a person's approval."""
    for place, (theirs, their_id, asked, _) in enumerate(state.running):
        if theirs == call and (their_id == event_id if event_id and their_id else asked):
            return place
    return len(state.running)


def effects_of(update: Update, rules: Sequence[Rule], event: Event) -> dict[str, list[Binding]]:
    """What a call will add and end, if it succeeds."""
    done = event.copy()
    done.name, done.output = "after_tool", UNREADABLE
    effects = {}
    for rule in rules:
        for clause in rule.clauses:
            ends = [one.binding for one in history.happened(update, rule, clause.since, done)]
            if clause in rule.unless:
                effects[history.ENDS + clause.key] = ends
                continue
            seen = history.happened(update, rule, clause.seen, done, from_above=False)
            adds = [one.binding for one in seen]
            effects[clause.key] = [one for one in adds if not any(agree(one, e) for e in ends)]
    return {key: bindings for key, bindings in effects.items() if bindings}


def begin(
    state: State,
    call: str,
    event_id: int,
    batch: str,
    asked: bool,
    found: dict[str, list[Binding]],
) -> None:
    _go_on_to(state, batch)
    rows, place = list(state.running), _place(state, call, event_id)
    effects = {key: dict.fromkeys(map(history.key_of, found[key]), 1) for key in found}
    size = sum(len(counts) for *_, theirs in rows for counts in theirs.values())
    if place == len(rows) and size >= MAX_RUNNING:
        # One row whose names are unknown stands for the rest, so that a refusal still sees them.
        if not rows[-1][0]:
            place -= 1
        effects = {key: dict(counts) for row in rows[place:] for key, counts in row[3].items()}
        for key, bindings in found.items():
            counts = effects.setdefault(key, {})
            rest = history.key_of(dict.fromkeys(bindings[0], UNKNOWN))
            counts[rest] = counts.get(rest, 0) + 1
        call, event_id, asked = "", 0, False
    rows[place : place + 1] = [(call, event_id, asked, effects)]
    state.running = rows


def end(state: State, call: str) -> None:
    """The folder, which follows the space, may be another by now: the call may have changed it."""
    for place, (theirs, *_) in enumerate(state.running):
        if theirs.partition(" ")[0] == call.partition(" ")[0]:
            state.running = [*state.running[:place], *state.running[place + 1 :]]
            return


def set_asked(state: State, call: str, asked: bool) -> None:
    """A call that waits for a person has not run, so it is not counted if nothing more is told."""
    rows = list(state.running)
    for place, (theirs, event_id, was_asked, effects) in reversed(list(enumerate(rows))):
        if theirs == call and was_asked != asked:
            rows[place] = (call, event_id, asked, effects)
            state.running = rows
            return


def end_response(state: State) -> None:
    """All its results are told. What is left was stopped by the host, or ran with other arguments.

    A call without an id may be an earlier response's.
    """
    state.running = [row for row in state.running if not row[1]]


def give_up(state: State) -> None:
    """Their end will not be told. They may have run, which is enough for a clause that lasts."""
    for _, _, asked, effects in state.running:
        if not asked:
            history.count_lasting(state, effects)
    state.running = ()
