"""Calls that count before they have finished, and after their messages were rolled back."""

import pytest

from cuecard.core import history
from cuecard.step import ToolResult
from tests.core.support import begin, rule

REFUND = {"tool": "refund", "args": {"id": "<id>"}}
LASTING = {"seen": REFUND, "even_if_rolled_back": True}
YES = {"event": "prompt", "message_regex": "^yes"}


def denying(*others, trigger=REFUND, **fields):
    return begin(rule("r", trigger, "Not ${id}.", action="deny", **fields), *others)


def action(session, id="A", batch="1", **options):
    cues = session.before_tool("refund", {"id": id}, batch=batch, can_ask=True, **options)
    return cues[0].action if cues else "run"


def finish(session, id="A", ok=True):
    session.after_tool("refund", {"id": id}, ok=ok)


def test_an_earlier_call_of_the_response_counts_for_when():
    session = denying(when={"seen": REFUND})
    assert [action(session, id) for id in "ABAB"] == ["run", "run", "deny", "deny"]


def test_it_counts_once_and_only_if_it_runs_well():
    session = denying(when={"seen": REFUND, "times": 2})
    assert action(session) == "run"
    finish(session)
    assert [action(session), action(session)] == ["run", "deny"]
    finish(session, ok=False)
    assert [action(session), action(session)] == ["run", "deny"]
    assert action(session, batch="2") == "run"  # the other never ran
    finish(session)
    assert action(session, batch="3") == "deny"


def test_a_call_that_is_refused_or_in_no_known_response_does_not_count():
    small = rule("s", {"args": {"id": "B"}}, action="deny")
    session = denying(small, trigger={"tool": "refund"}, when={"seen": {"tool": "refund"}})
    assert [action(session, id) for id in "BAC"] == ["deny", "run", "deny"]
    assert [action(session, batch=None), action(session, batch=None)] == ["run", "run"]


def test_a_check_that_has_not_finished_verifies_nobody_and_ends_no_when():
    check = {"tool": "check"}
    verified = denying(rule("s", action="deny", when={"seen": check}), unless={"seen": check})
    once = denying(when={"seen": REFUND, "since": check})
    finish(once)
    for session in (verified, once):
        assert session.before_tool("check", batch="1") == []
        assert action(session) == "deny"
        session.after_tool("check")
        assert action(session) == "run"


def test_one_yes_is_used_up_by_the_first_call():
    session = denying(unless={"seen": YES, "since": {"tool": "refund"}})
    session.prompt("yes")
    assert [action(session, id) for id in "AB"] == ["run", "deny"]
    finish(session, ok=False)
    assert action(session, batch="2") == "run"


def test_the_result_of_a_running_call_is_in_doubt():
    session = denying(when={"seen": {**REFUND, "result": {"status": "paid"}}})
    assert [action(session, id) for id in "ABA"] == ["run", "run", "deny"]
    session.after_tool("refund", {"id": "A"}, {"status": "declined"})
    assert action(session) == "run"


def test_a_call_that_is_judged_again_does_not_count_against_itself():
    session = denying(when={"seen": REFUND})
    assert [action(session, event_id=id) for id in "xyxy"] == ["run", "deny", "run", "deny"]
    asking = rule("s", {"tool": "refund"}, action="ask")
    session = denying(asking, trigger={"tool": "refund"}, when={"seen": {"tool": "refund"}})
    assert [action(session, id) for id in "ABA"] == ["ask", "deny", "ask"]


def test_a_response_that_is_slow_to_find_out_is_asked_for_only_by_a_refusal():
    asked = []

    def call(step, tool):
        batch = lambda: asked.append(tool) or "1"  # noqa: E731
        return step.before_tool(ToolResult(tool, {"id": "A"}), batch=batch)

    session = denying(rule("s", action="hold", when={"seen": {"tool": "x"}}), when={"seen": REFUND})
    for tool in ("x", "y", "refund"):
        session.transact(lambda step, tool=tool: call(step, tool))
    assert asked == ["refund"]
    assert action(session) == "deny"


def test_past_the_limit_running_calls_still_count(monkeypatch):
    monkeypatch.setattr(history, "MAX_RUNNING", 2)
    session = denying(when={"seen": REFUND, "times": 3})
    assert [action(session, id) for id in "ABCCCC"] == ["run"] * 5 + ["deny"]
    assert len(session.state().running) == 3


@pytest.mark.parametrize("to_the_start", [False, True])
@pytest.mark.parametrize(("lasts", "expected"), [(True, "deny"), (False, "run")])
def test_a_count_can_outlive_a_rollback(lasts, expected, to_the_start):
    session = denying(when={"seen": REFUND, "even_if_rolled_back": lasts})
    before = None if to_the_start else session.snapshot()
    finish(session)
    finish(session, "B", ok=False)
    assert action(session, "C") == "run"  # and then the run crashes
    session.restore(before)
    assert [action(session, id, "2") for id in "ABC"] == [expected, "run", expected]


def test_a_lasting_count_is_not_doubled_when_the_messages_are_read_again():
    session = denying(when={**LASTING, "times": 2})
    finish(session)

    def read_again(step):
        step.restore(None)
        step.catch_up([ToolResult("refund", {"id": "A"})])

    session.transact(read_again)
    assert [action(session), action(session)] == ["run", "deny"]


@pytest.mark.parametrize("is_told", [True, False])
def test_a_rollback_does_not_bring_back_a_yes_that_was_used(is_told):
    session = denying(unless={"seen": YES, "since": REFUND, "even_if_rolled_back": True})
    session.prompt("yes")
    before = session.snapshot()
    assert action(session) == "run"
    if is_told:
        finish(session)
    session.restore(before)
    assert action(session, batch="2") == "deny"


def test_a_lasting_count_goes_along_with_a_snapshot_and_can_be_ended():
    session = denying(when={**LASTING, "since": {"tool": "reopen"}})
    for _ in range(5):
        finish(session)
    other = session.engine.session("other")
    other.restore(session.snapshot())
    assert action(other) == "deny"
    session.restore(None)
    session.after_tool("reopen")
    assert action(session) == "run"


def test_a_lasting_call_whose_end_is_told_after_a_pause_counts_once():
    session = denying(when={**LASTING, "times": 2})
    assert [action(session), action(session, "B", "resumed")] == ["run", "run"]
    finish(session)
    session.prompt("Once more")
    assert [action(session, batch="2"), action(session, batch="2")] == ["run", "deny"]
