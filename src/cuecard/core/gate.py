"""The gate: a stop is sent back when a `stop` rule fires, unless stopping is right.

Only a human prompt refills the send-backs. Where the host says that a stop follows a send-back,
the cap holds even if our own text came back as a prompt that we took for a person's.
"""

from __future__ import annotations

from cuecard.core import delivery
from cuecard.core.cues import render
from cuecard.core.judge import judge_all, silence
from cuecard.core.text import bare, digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.cues import Cue
    from cuecard.core.events import Event
    from cuecard.core.judge import Judgement
    from cuecard.core.rules import Rule
    from cuecard.core.update import State, Update

MAX_SEND_BACKS = 3


def decide(update: Update, event: Event, rules: list[Rule]) -> list[Cue]:
    """The cues that send this stop back. Notes are for the stop that ends the turn."""
    if not update.state.interrupted:
        delivery.settle_all(update, event)
    if update.setup.parent:
        silence(update, rules, event, "gate: a subagent's stop is its answer")
        return []
    notes = [rule for rule in rules if rule.action == "note"]
    cues = _gate(update, event, [rule for rule in rules if rule not in notes])
    if notes and (why := "the agent goes on" if cues else _reason_to_pause(update, event)):
        silence(update, notes, event, f"gate: {why}")
    elif notes:
        due = [
            one for one in judge_all(update, notes, event) if not _reason_to_spare(update, one.rule)
        ]
        delivery.wait(update, delivery.fire(update, due))
    return cues


def _gate(update: Update, event: Event, rules: list[Rule]) -> list[Cue]:
    if not update.book.settings.gate:
        silence(update, rules, event, "gate: it is off")
        return []
    if why := _reason_to_stop(update, event):
        # These are judged only for the log, which is not worth running a command for.
        for judgement in judge_all(update, [rule for rule in rules if not rule.run], event):
            _let_go(update, judgement, why)
        silence(update, [rule for rule in rules if rule.run], event, f"gate: {why}")
        return []

    judgements = judge_all(update, rules, event)
    if not judgements:
        return []
    asks = any(sense(update).asks_person(event) for sense in update.senses["asks_person"])
    sending = []
    for judgement in judgements:
        rule = judgement.rule
        if why := _reason_to_spare(update, rule):
            _let_go(update, judgement, why)
        elif asks and not rule.even_if_asking:
            if rule.when and not rule.is_live:  # about the work, so still true at the reply
                delivery.wait(update, delivery.fire(update, [judgement]))
            _let_go(update, judgement, "the agent asks the person something")
        else:
            sending.append(judgement)
    return _send_back(update, sending)


def is_echo(state: State, *texts: str) -> bool:
    """Some hosts hand the last send-back to the model as a prompt, with or without its tags."""
    return bool(state.sent_back) and state.sent_back in map(_fingerprint, texts)


def _fingerprint(text: str) -> int:
    return digest("".join(filter(str.isalnum, bare(text[:20_000]))))


def _reason_to_pause(update: Update, event: Event) -> str:
    """Why the work is not over at this stop, or nothing."""
    if update.state.interrupted:
        return "the person interrupted"
    reasons = (sense(update).reason_to_stop(event) for sense in update.senses["reason_to_stop"])
    return next(filter(None, reasons), "")


def _reason_to_stop(update: Update, event: Event) -> str:
    """Why the agent may stop whatever the rules say, or nothing."""
    state = update.state
    if why := _reason_to_pause(update, event):
        return why
    if state.idle:
        return "nothing was done since the last send-back"
    if max(state.send_backs, state.send_backs_in_a_row) >= MAX_SEND_BACKS:
        return f"{MAX_SEND_BACKS} send-backs were used since the last prompt"
    return ""


def _reason_to_spare(update: Update, rule: Rule) -> str:
    reasons = (sense(update).reason_to_spare(rule) for sense in update.senses["reason_to_spare"])
    return next(filter(None, reasons), "")


def _let_go(update: Update, judgement: Judgement, why: str) -> None:
    judgement.overrule(f"gate: {why}")
    update.record("let-go", judgement.rule, event="stop", reason=why)


def _send_back(update: Update, judgements: list[Judgement]) -> list[Cue]:
    state = update.state
    cues = delivery.deliver(update, delivery.fire(update, judgements), interrupts=True)
    if cues:
        delivery.note_interruption(update, [one.rule for one in judgements], cues, delivery.STOP)
        # The model is called again anyway, so what waits can go along.
        cues += delivery.deliver_waiting(update, after=cues)
        state.send_backs += 1
        state.send_backs_in_a_row += 1
        state.idle = True
        state.sent_back = _fingerprint(render(cues))
    return cues
