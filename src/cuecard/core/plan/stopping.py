"""The gate: a stop is sent back when a `stop` reminder fires, unless stopping is right.

Only a human prompt refills the send-backs. Where the host says that a stop follows a send-back,
the cap holds even if our own text came back as a prompt that we took for a person's.
"""

from __future__ import annotations

from cuecard.core import delivery
from cuecard.core.cues import render
from cuecard.core.firing import fire
from cuecard.core.matching.judge import judge_all, silence
from cuecard.core.plan import gate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.cues import Cue
    from cuecard.core.events import Event
    from cuecard.core.matching.judge import Judgement
    from cuecard.core.matching.rules import Rule
    from cuecard.core.scene import Scene
    from cuecard.core.state import State

MAX_SEND_BACKS = 3
_ASKING = "the agent asks the person something"
_ASIDE = "the person asked for something else, and the agent has not gone back to the plan"
_PLAN_ONLY = "the person asked for a plan, and not yet for the work"
_PARKED = "this plan was set aside in an earlier turn, and not taken up again"


def decide(scene: Scene, event: Event, rules: list[Rule], background: bool | None) -> list[Cue]:
    """The cues that send this stop back."""
    state = scene.state
    if scene.setup.parent or not scene.book.settings.gate:
        why = "a subagent's stop is its answer" if scene.setup.parent else "it is off"
        silence(scene, rules, event, f"gate: {why}")
        return []
    if why := _reason_to_let_go(state, background):
        # These are judged only for the log, which is not worth running a command for.
        for judgement in judge_all(scene, [rule for rule in rules if not rule.run], event):
            _let_go(scene, judgement, why)
        silence(scene, [rule for rule in rules if rule.run], event, f"gate: {why}")
        return []

    judgements = judge_all(scene, rules, event)
    asking = bool(judgements) and (state.asked or gate.asks(event.message))
    sending = []
    for judgement in judgements:
        rule = judgement.rule
        if rule.shows_plan and (state.plan_parked or state.plan_left):
            _let_go(scene, judgement, _PARKED)
        elif rule.shows_plan and state.plan_only:
            _let_go(scene, judgement, _PLAN_ONLY)
        elif rule.shows_plan and state.aside:
            _let_go(scene, judgement, _ASIDE)
        elif asking and not rule.even_if_asking:
            if rule.when and not rule.shows_plan:  # about the work, so still true at the reply
                delivery.wait(scene, fire(scene, [judgement]))
            _let_go(scene, judgement, _ASKING)
        else:
            sending.append(judgement)
    return _send_back(scene, sending)


def _reason_to_let_go(state: State, background: bool | None) -> str:
    """Why the agent may stop whatever the reminders say, or nothing."""
    if background is None:
        background = state.background > 0
    if state.interrupted:
        return "the person interrupted"
    if state.mode == "plan":
        return "the agent is in plan mode"
    if background:
        return "background work is pending"
    if state.idle:
        return "nothing was done since the last send-back"
    if max(state.send_backs, state.send_backs_in_a_row) >= MAX_SEND_BACKS:
        return f"{MAX_SEND_BACKS} send-backs were used since the last prompt"
    return ""


def _let_go(scene: Scene, judgement: Judgement, why: str) -> None:
    judgement.overrule(f"gate: {why}")
    scene.record("let-go", judgement.rule, event="stop", reason=why)


def _send_back(scene: Scene, judgements: list[Judgement]) -> list[Cue]:
    state = scene.state
    cues = delivery.deliver(scene, fire(scene, judgements))
    if cues:  # the model is called again anyway, so what waits can go along
        cues += delivery.deliver_waiting(scene, after=cues)
        state.send_backs += 1
        state.send_backs_in_a_row += 1
        state.idle = True
        state.sent_back = gate.fingerprint(render(cues))
    return cues
