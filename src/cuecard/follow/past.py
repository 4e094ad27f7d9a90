"""What a history shows to have happened: it counts for `when` and `unless`, but fires nothing."""

from collections.abc import Callable
from functools import partial

from cuecard.core import history
from cuecard.core.rules import LASTING
from cuecard.core.text import is_tagged, secure_digest
from cuecard.core.update import State, put
from cuecard.follow.history import Batch, HostedCall, Prompt, result_text
from cuecard.follow.inputs import Input
from cuecard.step import Step, ToolResult


def learn(step: Step, one: Input, own: tuple[str, ...]) -> None:
    """`own`: the seals of the holds and the send-back in the input."""
    if isinstance(one.part, Prompt):
        step.catch_up([partial(stop_before, step, one)])
        if one.part.human is not False and not one.part.ours:
            step.catch_up([one.part.text])
    else:
        calls = one.part.calls if isinstance(one.part, Batch) else []
        attempts = [partial(step.attempted, ToolResult(call.tool, call.args)) for call in calls]
        step.catch_up([*attempts, *results(one, own, again=True)])


def stop_before(step: Step, prompt: Input) -> None:
    """Count the stop that a prompt follows. A host may never tell of it, and an edit undoes it."""
    if prompt.follows_stop and step.state.turn and not step.state.stop_counted:
        step.stopped(prompt.answer)
    step.state.stop_counted = False


def results(one: Input, own: tuple[str, ...], again: bool) -> list[ToolResult]:
    """The calls that ran. `again`: the state has lost those that the adapter told it."""
    if isinstance(one.part, HostedCall):
        return [ToolResult(one.part.tool, one.part.args, result_text(one.part.output), one.part.ok)]
    ran = []
    for call in one.part.calls if isinstance(one.part, Batch) else ():
        if call.result and call.result.ran and (again or not call.result.told):
            text = result_text(call.result.output)
            if again and is_tagged(text):
                continue  # a refusal, of which a session that was lost has no seal
            if not own or secure_digest(text) not in own:
                ran.append(ToolResult(call.tool, call.args, text, call.result.ok))
    return ran


def count_for_new_rules(step: Step, replay: Callable[[Step], None]) -> None:
    """Give a past to the clauses that the session was not counting. Nothing else changes.

    `replay` tells a blank session all that this one has been told.
    """
    state = step.state
    clauses = {clause.key: clause for rule in step.book.rules() for clause in rule.clauses}
    known = state.history if state.counting is None else state.counting
    new, state.counting = clauses.keys() - set(known), list(clauses)
    if not new:
        return
    blank = Step(step.book, State(), step.facts, step.setup)
    blank.silent = True
    replay(blank)
    step.records += [record for record in blank.records if record["kind"] == "error"]
    past = history.as_past(blank.state)
    for key in sorted(new):
        # A rule that is back may have counted what the messages have lost. But with `since`,
        # that may have ended while the rule was away.
        is_stale = clauses[key].since and not key.startswith(LASTING)
        tallies = {} if is_stale else dict(state.history.get(key, {}))
        for binding, tally in past.get(key, {}).items():
            tallies[binding] = max(tally, tallies.get(binding, tally), key=lambda one: one[0])
        if tallies or key in state.history:
            state.history = put(state.history, key, tallies, history.MAX_CLAUSES)
