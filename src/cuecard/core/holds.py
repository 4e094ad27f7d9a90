"""What is done to a call before it runs: it is denied, held, put to the person, or let through.

A held call passes the rules that held it when it is repeated, once the model has seen why. Any
other rule may still hold it. The hold is armed again when the call has run, and at each human
prompt. A note lets the call through, and waits for its result.
"""

from __future__ import annotations

from cuecard.core import delivery, history
from cuecard.core.cues import render
from cuecard.core.judge import judge, judge_all, silence
from cuecard.core.text import secure_digest
from cuecard.core.update import append, drop, id_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.cues import Cue
    from cuecard.core.events import Event
    from cuecard.core.judge import Judgement
    from cuecard.core.rules import Rule
    from cuecard.core.update import Batch, State, Update

ACTIONS = ("deny", "hold", "ask")  # the first that applies is taken
MAX_HOLDS = 256
EVERY_RULE = "*"  # in place of those that held a call, where that is not known


def decide(
    update: Update,
    event: Event,
    call: str,
    rules: list[Rule],
    can_ask: bool,
    batch: Batch,
    repeated: bool,
) -> list[Cue]:
    """The cues that keep the call from running.

    `call` is the same for the same call. `repeated`: this very event was seen before.
    """
    if update.state.running:
        update.ahead = history.calls_ahead(update, call, id_of(batch))
    if not repeated and delivery.interruptions_of(update, call):
        delivery.settle_repeat(update, event, call, id_of(batch))
    cues: list[Cue] = []
    for action in ACTIONS:
        acting = [rule for rule in rules if _action(update, rule, can_ask) == action]
        if cues:
            silence(update, acting, event, f"action: {cues[0].action} comes before {action}")
        elif action != "hold":
            cues = _deliver(update, event, judge_all(update, acting, event), action)
        elif not repeated or (batch and isinstance(batch, str)):  # a host may try a call again
            cues = _hold(update, event, call, acting, batch)
    if cues and not repeated:
        delivery.note_interruption(update, rules, cues, call, id_of(batch))
    notes = [rule for rule in rules if rule.action == "note"]
    if cues and cues[0].action != "ask":
        silence(update, notes, event, "the call does not run")
    elif not repeated:
        delivery.wait(update, delivery.fire(update, judge_all(update, notes, event)))
    update.ahead = ()
    return cues


def would_stop(update: Update, event: Event) -> bool:
    """Whether a rule objects to a call that nobody has made yet. No rule's command is run."""
    rules = [rule for rule in update.book.concerned(event) if rule.interrupts and not rule.run]
    return any(judge(update, rule, event, paced=False).matches for rule in rules)


def call_ended(update: Update, call: str, ok: bool) -> None:
    """Arm its hold again. A call that never passed did not run, whatever the host reports."""
    state = update.state
    history.end_call(state, call)
    for held, (_, _, passed) in state.holds.items():
        if passed and history.is_same_call(held, call):
            state.holds = drop(state.holds, held)
    delivery.settle_approval(update, call, ok)


def note_text(state: State, text: str) -> None:
    """So that a refusal is known when it comes back as the call's result."""
    if (key := secure_digest(text)) not in state.hold_texts:
        state.hold_texts = append(state.hold_texts, key, MAX_HOLDS)


def report_unasked(update: Update, cues: list[Cue]) -> None:
    """Tell of each `ask` among the cues that nobody could be asked about."""
    unasked = {(cue.name, cue.source) for cue in cues if cue.action != "ask"}
    for rule in update.book.rules():
        if rule.action == "ask" and (rule.name, rule.source) in unasked:
            instead = "refused" if update.fail_closed else "only held, and runs if it is repeated"
            update.report(
                f"{rule.name}: this run cannot pause for approval, so a call is {instead}"
            )


def _action(update: Update, rule: Rule, can_ask: bool) -> str:
    if rule.action != "ask" or can_ask:
        return rule.action
    return "deny" if update.fail_closed else "hold"


def _hold(update: Update, event: Event, call: str, rules: list[Rule], batch: Batch) -> list[Cue]:
    state = update.state
    held_in, held_by, passed = state.holds.get(call, ("", (), False))
    heard = [rule for rule in rules if rule.id in held_by or EVERY_RULE in held_by]
    # A second call in the same response is no repeat: the model has not yet seen the hold.
    if held_in and not passed and id_of(batch) == held_in:
        return _deliver(update, event, judge_all(update, heard, event, paced=False), "hold")
    if call not in state.holds and len(state.holds) >= MAX_HOLDS:
        # To forget an older hold would hold that call again, and so on for ever.
        silence(update, rules, event, f"{MAX_HOLDS} calls were held in this turn, the limit")
        return []

    silence(update, heard, event, "it has held this call once already")
    judgements = judge_all(update, [rule for rule in rules if rule not in heard], event)
    cues = _deliver(update, event, judgements, "hold")
    if cues:
        names = {cue.name for cue in cues}  # a cue that did not fit has not been heard
        spoken = [one.rule.id for one in judgements if one.rule.name in names]
        state.holds = {**state.holds, call: (id_of(batch), [*held_by, *spoken], False)}
    elif call in state.holds:
        state.holds = {**state.holds, call: (held_in, held_by, True)}
    return cues


def _deliver(update: Update, event: Event, judgements: list[Judgement], action: str) -> list[Cue]:
    """Only what this call fires: a cue that merely waits must not cost a model call."""
    if not judgements:
        return []
    firings = delivery.fire(update, judgements)
    cues = delivery.deliver(update, firings, interrupts=True, action=action, command=event.command)
    if cues:
        note_text(update.state, render(cues))
    return cues
