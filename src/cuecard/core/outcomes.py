"""What came of an interruption.

It is overridden if the same call or stop comes again with nothing put right, and else heeded.
If the person steps in first, it is neither.
"""

from __future__ import annotations

from cuecard.core.judge import judge
from cuecard.core.state import append

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from cuecard.core.cues import Cue
    from cuecard.core.events import Event
    from cuecard.core.rules import Rule
    from cuecard.core.state import Interruption
    from cuecard.core.update import Update

STOP = "stop"  # in place of a call's identity
MAX_OPEN = 64


def watch(
    update: Update, rules: Iterable[Rule], cues: Iterable[Cue], call: str, batch: str = ""
) -> None:
    """Those of the rules that gave these cues have interrupted a call."""
    state, sources = update.state, {(cue.name, cue.source) for cue in cues}
    watched = [id for id, theirs, _, _ in state.interruptions if theirs == call]
    for rule in rules:
        if (rule.name, rule.source) in sources and rule.id not in watched:
            new = (rule.id, call, batch, state.clock)
            state.interruptions = append(state.interruptions, new, MAX_OPEN)


def of_call(update: Update, call: str) -> list[Interruption]:
    return [one for one in update.state.interruptions if one[1] == call]


def came_again(update: Update, event: Event, call: str, batch: str = "") -> None:
    """A second call in the same response is no repeat: the model has not yet seen the cue."""
    for interruption in of_call(update, call):
        id, _, made_in, clock = interruption
        if not (made_in and made_in == batch):
            rule, worked = update.book.named(id), update.state.clock > clock
            _settle(
                update, interruption, heeded=not rule or _is_put_right(update, rule, event, worked)
            )


def ran(update: Update, call: str, ok: bool) -> None:
    """The person has approved a call. One that failed may as well have been refused."""
    for interruption in of_call(update, call):
        rule = update.book.named(interruption[0])
        if rule and rule.action == "ask":
            _settle(update, interruption, heeded=False if ok else None)


def stopped(update: Update, event: Event) -> None:
    """The agent has finished without the calls that it did not repeat."""
    came_again(update, event, STOP)
    for interruption in update.state.interruptions:
        _settle(update, interruption, heeded=True)


def _is_put_right(update: Update, rule: Rule, event: Event, worked: bool) -> bool:
    if rule.run:  # the log is not worth running a command for
        return worked
    if not judge(update, rule, event, paced=False).matches:
        return True
    # A rule that fires at every stop, such as one that asks for a review, cannot see its remedy.
    sees_remedy = rule.clauses or any(trigger.needs_facts for trigger in rule.triggers)
    return worked and event.name == "stop" and not sees_remedy


def _settle(update: Update, interruption: Interruption, heeded: bool | None) -> None:
    state = update.state
    state.interruptions = [other for other in state.interruptions if other is not interruption]
    rule = update.book.named(interruption[0])
    if heeded is False:  # the calls that it held before were only reworded
        state.interruptions = [one for one in state.interruptions if one[0] != interruption[0]]
    if rule and heeded is not None:
        update.record("heeded" if heeded else "overridden", rule)
        update.settled.append((rule, heeded))
