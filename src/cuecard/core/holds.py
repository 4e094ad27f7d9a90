"""What is done to a call before it runs: it is denied, held, put to the person, or let through.

A held call passes when it is repeated, once the model has seen why it was held. The hold is armed
again when the call has run, and at each human prompt.
"""

from __future__ import annotations

from cuecard.core import delivery
from cuecard.core.calls.reading import identity
from cuecard.core.cues import BUDGET, render
from cuecard.core.firing import fire
from cuecard.core.matching.judge import judge_all, silence
from cuecard.core.state import append, drop
from cuecard.core.text import seal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from cuecard.core.cues import Cue
    from cuecard.core.events import Event
    from cuecard.core.matching.judge import Judgement
    from cuecard.core.matching.rules import Rule
    from cuecard.core.scene import Scene
    from cuecard.core.state import State

    # The id of the response that made a call. If that is slow to find out, a function that
    # returns it: only a hold needs the id, so other calls do not wait.
    Batch = str | Callable[[], str | None]

ACTIONS = ("deny", "hold", "ask")  # the first that applies is taken
MAX_HOLDS = 256


def decide(
    scene: Scene, event: Event, rules: list[Rule], *, can_ask: bool, batch: Batch, repeated: bool
) -> list[Cue]:
    """The cues that keep the call from running. `repeated`: this very event was seen before."""
    cues: list[Cue] = []
    for action in ACTIONS:
        acting = [rule for rule in rules if _action(rule, can_ask) == action]
        if cues:
            silence(scene, acting, event, f"action: {cues[0].action} comes before {action}")
        elif action != "hold":
            cues = _deliver(scene, event, judge_all(scene, acting, event), action)
        elif not repeated:
            cues = _hold(scene, event, acting, batch)
    return cues


def rearm(state: State, event: Event) -> None:
    """A call has run. One that never passed did not, whatever the host reports."""
    call = str(identity(event))
    if call in state.holds:
        _, _, passed = state.holds[call]
        if passed:
            state.holds = drop(state.holds, call)


def is_own_text(state: State, output: object) -> bool:
    """Whether a call's result is only the text with which it was held."""
    if not (state.hold_texts and isinstance(output, str)):
        return False
    return len(output) <= BUDGET and output.endswith(">") and seal(output) in state.hold_texts


def _action(rule: Rule, can_ask: bool) -> str:
    return "hold" if rule.action == "ask" and not can_ask else rule.action


def _hold(scene: Scene, event: Event, rules: list[Rule], batch: Batch) -> list[Cue]:
    state = scene.state
    if not (rules or state.holds):
        return []
    call = str(identity(event))
    if call in state.holds:
        held_in, held_by, passed = state.holds[call]
        # A second call in the same response is no repeat: the model has not yet seen the hold.
        if held_in and not passed and _id_of(batch) == held_in:
            again = [rule for rule in rules if rule.id in held_by]
            return _deliver(scene, event, judge_all(scene, again, event, paced=False), "hold")
        state.holds = {**state.holds, call: (held_in, held_by, True)}
        silence(scene, rules, event, "this call was held once already")
        return []
    if len(state.holds) >= MAX_HOLDS:
        # To forget an older hold would hold that call again, and so on for ever.
        silence(scene, rules, event, f"{MAX_HOLDS} calls were held in this turn, the limit")
        return []
    judgements = judge_all(scene, rules, event)
    cues = _deliver(scene, event, judgements, "hold")
    if cues:
        held_by = [one.rule.id for one in judgements]
        state.holds = {**state.holds, call: (_id_of(batch), held_by, False)}
    return cues


def _id_of(batch: Batch) -> str:
    if isinstance(batch, str):
        return batch
    return batch() or ""


def _deliver(scene: Scene, event: Event, judgements: list[Judgement], action: str) -> list[Cue]:
    """Only what this call fires: a cue that merely waits must not cost a model call."""
    if not judgements:
        return []
    cues = delivery.deliver(scene, fire(scene, judgements), action=action, command=event.command)
    if cues and (text := seal(render(cues))) not in scene.state.hold_texts:
        scene.state.hold_texts = append(scene.state.hold_texts, text, MAX_HOLDS)
    return cues
