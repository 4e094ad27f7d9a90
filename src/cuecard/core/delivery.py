"""From a match to the model: a rule fires, its firing waits, and becomes a cue when it fits.

A rule that fires is marked at once. Only delivery ends its wait, so a cue that does not fit, or
that the host cannot carry yet, comes later and comes once. What came of a cue goes to the log.
"""

from __future__ import annotations

from cuecard.core import history, values
from cuecard.core.cues import BUDGET, Cue, Firing
from cuecard.core.judge import judge, mark
from cuecard.core.text import (
    defuse,
    inert,
    inert_lines,
    printable,
    secure_digest,
    size,
    tagged,
    text_of,
)
from cuecard.core.update import append, drop, put

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from cuecard.core.events import Event
    from cuecard.core.judge import Judgement
    from cuecard.core.matching import Match
    from cuecard.core.rules import Rule
    from cuecard.core.update import Interruption, Update


VALUES = ("file_path", "files", "tool_name", "command", "count")  # which any text may use
OUTPUT_CHARS = 3000
EXPECT_WITHIN = 20  # tool calls
MAX_EXPECTING = 32
MAX_OPEN = 64  # interruptions
STOP = "stop"  # in place of a call's identity
_MATCHED_PIECES = 8
_COMMAND_CHARS = 300
_BECAUSE_CHARS = 600
_GAP = 2  # the blank line between two cues


# Firing


def fire(update: Update, judgements: Iterable[Judgement]) -> list[Firing]:
    firings: list[Firing] = []
    for judgement in judgements:
        rule = judgement.rule
        for match in judgement.matches:
            times_fired = mark(update.state, rule, match)
            if _withhold(update, rule, match.event):
                continue
            firing = _firing(rule, match, match.count if rule.when else times_fired)
            if rule.write:
                firing.text = _written(update, rule, match)
            if firing.text or not rule.write:
                firings.append(firing)
    return merged(firings, ())


def merged(earlier: Iterable[Firing], later: Iterable[Firing]) -> list[Firing]:
    """Both, without those that would only say the same again."""
    distinct: dict[object, Firing] = {}
    for firing in (*earlier, *later):
        distinct.setdefault((firing.rule, firing.text, *firing.values.items()), firing)
    return list(distinct.values())


def _firing(rule: Rule, match: Match, count: int) -> Firing:
    event = match.event
    paths = match.paths()
    first_path = paths[0] if paths else ""
    known: dict[str, object] = {
        "file_path": first_path,
        "files": ", ".join(paths),
        "tool_name": event.tool,
        "command": event.command,
        "count": count,
        **match.binding,
        **match.values,
    }
    if event.signal:
        pairs = [f"{name}={value}" for name, value in event.args.items() if name != "signal"]
        known |= {"values": ", ".join(pairs) or "none", "signal": event.signal, **event.args}
        if paths:
            known["files"] = ", ".join(paths)

    filled = {}
    for name in rule.uses:
        if name == "output" and rule.run:
            filled[name] = inert_lines(match.output, OUTPUT_CHARS)
        elif name in known:
            filled[name] = inert(known[name])
        elif name.startswith(values.PREFIXES):
            filled[name] = inert(values.shown(name, event))
        else:
            for sense in match.update.senses["values"]:
                if name in sense.values:
                    filled[name] = inert(sense.values[name](match))

    subject = " ".join(filter(None, (event.name, event.signal or event.tool, first_path)))
    because = printable(rule.in_words(match.occasion(), "and `{}` failed"), _BECAUSE_CHARS)
    firing = Firing(rule.id, event.name, inert(subject, 120), filled, because)
    firing.matched = match.pieces()[:_MATCHED_PIECES]
    return firing


def _written(update: Update, rule: Rule, match: Match) -> str:
    """The text from a reminder's function. It may quote a customer, so it cannot forge our tags."""
    assert rule.write
    try:
        text = text_of(rule.write(match.event)).strip()
    except Exception as error:
        update.rule_failed(rule, f"its text raised {error!r}", error)
        return ""
    return tagged(defuse(text)) if text else ""


# Delivery


def wait(update: Update, firings: Sequence[Firing]) -> None:
    """Keep firings for the next delivery. A shadow is for the log, and need not wait."""
    shadows = [firing for rule, firing in _in_order(update, firings) if rule.shadow]
    if shadows:
        deliver(update, shadows)
    if others := [firing for firing in firings if firing not in shadows]:
        update.state.waiting = merged(update.state.waiting, others)


def deliver_waiting(update: Update, after: Sequence[Cue] = ()) -> list[Cue]:
    """The cues that waited, in the room that the cues before them leave."""
    firings, update.state.waiting = update.state.waiting, ()
    return deliver(update, firings, after=after)


def deliver(
    update: Update,
    firings: Sequence[Firing],
    *,
    after: Sequence[Cue] = (),
    interrupts: bool = False,
    action: str = "",
    command: str = "",
) -> list[Cue]:
    """`action` and `command` say what is done to which call, if the cues interrupt one."""
    state = update.state
    room = BUDGET - sum(size(cue.text) + _GAP for cue in after)
    cues, left = [], []
    for rule, firing in _in_order(update, firings):
        live_values = _live_values(update, rule, after)
        if rule.name in state.muted or live_values is None:
            continue
        cue = Cue(rule, firing, live_values, update.setup.id, action)
        if rule.shadow:
            update.shadowed.append((cue, interrupts))
            _record(update, rule, cue, command, interrupts)
            continue
        if size(cue.text) > room:
            left.append(firing)
            update.record("deferred", rule, event=cue.event, reason="it does not fit yet")
            continue
        room -= size(cue.text) + _GAP
        cues.append(cue)
        for sense in update.senses["shown"] if rule.is_live else ():
            sense(update).shown()
        _record(update, rule, cue, command, interrupts)
    wait(update, left)
    update.delivered += cues
    return cues


def _in_order(update: Update, firings: Sequence[Firing]) -> list[tuple[Rule, Firing]]:
    """By priority, and without those whose reminder was removed while they waited."""
    due = [(rule, firing) for firing in firings if (rule := update.book.named(firing.rule))]
    return sorted(due, key=lambda pair: pair[0].priority)


def _live_values(update: Update, rule: Rule, earlier: Sequence[Cue]) -> dict[str, str] | None:
    """They are filled in only now, so that a cue which had to wait is up to date, or dropped."""
    found: dict[str, str] = {}
    for sense in update.senses["show"] if rule.is_live else ():
        shown = sense(update).show(rule, earlier)
        if shown is None:
            return None
        found |= shown
    return found


def _logged(command: str, cue: Cue) -> str:
    """The start of a command with its line breaks, and the part that matched if that is later."""
    kept = command[:_COMMAND_CHARS]
    if len(command) > _COMMAND_CHARS:
        later = [piece for piece in cue.matched if piece in command and piece not in kept]
        kept = f"{kept} … {later[0][:_COMMAND_CHARS]}" if later else f"{kept}…"
    return "\n".join(printable(line, len(kept)) for line in kept.split("\n"))


def _record(update: Update, rule: Rule, cue: Cue, command: str, interrupts: bool) -> None:
    details = _begin_trial(update, rule)
    if interrupts:
        details["interrupted"] = True
    if cue.action:
        details["action"] = cue.action
    if command:
        details["command"] = _logged(command, cue)
    update.record(
        "shadow" if rule.shadow else "cue",
        rule,
        event=cue.event,
        reason=cue.reason,
        because=cue.because,
        text=cue.text,
        **details,
    )


# Whether reminders are followed: `expect`, and the holdout that `cuecard stats` compares with.


def _withhold(update: Update, rule: Rule, event: Event) -> bool:
    """Whether this session goes without the reminder. The draw is the same each time."""
    share = update.book.settings.holdout
    if not (share and rule.expect) or rule.guards(event) or rule.shadow:
        return False
    draw = int(secure_digest(f"{update.setup.id} {rule.name}")[:8], 16) / 2**32
    if draw < share:
        update.record("withheld", rule, event=event.name, **_begin_trial(update, rule))
    return draw < share


def _begin_trial(update: Update, rule: Rule) -> dict[str, Any]:
    """Start to watch for what the rule expects, unless that is under way. For the log."""
    state = update.state
    if not rule.expect or rule.id in state.expecting:
        return {"trial": False}
    state.expecting = put(state.expecting, rule.id, state.calls + EXPECT_WITHIN, MAX_EXPECTING)
    is_drawn = update.book.settings.holdout and not rule.shadow
    return {"trial": True, "randomised": True} if is_drawn else {"trial": True}


def observe_trials(update: Update, event: Event) -> None:
    """End the trials that this event fulfils, and those that are past their deadline."""
    state = update.state
    for id, deadline in state.expecting.items():
        rule = update.book.named(id)
        if rule is None or state.calls > deadline:
            state.expecting = drop(state.expecting, id)
        elif history.happened(update, rule, rule.expect, event):
            update.record("followed", rule)
            state.expecting = drop(state.expecting, id)


# What came of an interruption. It is overridden if the same call or stop comes again with nothing
# put right, and else heeded. If the person steps in first, it is neither.


def note_interruption(
    update: Update, rules: Iterable[Rule], cues: Iterable[Cue], call: str, batch: str = ""
) -> None:
    """Those of the rules that gave these cues have interrupted a call."""
    state, sources = update.state, {(cue.name, cue.source) for cue in cues}
    watched = [id for id, theirs, _, _ in state.interruptions if theirs == call]
    for rule in rules:
        if (rule.name, rule.source) in sources and rule.id not in watched:
            new = (rule.id, call, batch, state.clock)
            state.interruptions = append(state.interruptions, new, MAX_OPEN)


def interruptions_of(update: Update, call: str) -> list[Interruption]:
    return [one for one in update.state.interruptions if one[1] == call]


def settle_repeat(update: Update, event: Event, call: str, batch: str = "") -> None:
    """A second call in the same response is no repeat: the model has not yet seen the cue."""
    for interruption in interruptions_of(update, call):
        id, _, made_in, clock = interruption
        if not (made_in and made_in == batch):
            rule, worked = update.book.named(id), update.state.clock > clock
            _settle(
                update, interruption, heeded=not rule or _is_put_right(update, rule, event, worked)
            )


def settle_approval(update: Update, call: str, ok: bool) -> None:
    """The person has approved a call. One that failed may as well have been refused."""
    for interruption in interruptions_of(update, call):
        rule = update.book.named(interruption[0])
        if rule and rule.action == "ask":
            _settle(update, interruption, heeded=False if ok else None)


def settle_all(update: Update, event: Event) -> None:
    """The agent has finished without the calls that it did not repeat."""
    settle_repeat(update, event, STOP)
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
