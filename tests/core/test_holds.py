"""What is done to a call before it runs."""

import pytest

from cuecard import Reminder, render
from cuecard.core.holds import MAX_HOLDS
from tests.core import support
from tests.support import names

REFUND = {"event": "before_tool", "tool": "refund"}


@pytest.fixture
def session_with(make_engine):
    return lambda *reminders: make_engine(list(reminders), builtins=False).session()


def rule(name="r", **fields):
    return Reminder(name, f"Mind {name}.", fields.pop("triggers", REFUND), **fields)


def actions(cues):
    return [cue.action for cue in cues]


def test_a_repeat_goes_through_until_the_call_has_run(session_with):
    session = session_with(rule())
    assert actions(session.before_tool("refund", {"id": 1})) == ["hold"]
    assert session.before_tool("refund", {"id": 1}) == []
    assert session.before_tool("refund", {"id": 1}) == []  # say, after an approval's pause
    session.after_tool("refund", {"id": 1})
    assert session.before_tool("refund", {"id": 1})


def test_a_human_prompt_arms_a_hold_again_and_a_notice_does_not(session_with):
    session = session_with(rule())
    assert session.before_tool("refund")
    session.prompt("The job has ended.", human=False)
    assert session.before_tool("refund") == []
    session.prompt("No, keep my money")
    assert session.before_tool("refund")


def test_a_host_that_reports_the_held_call_as_finished_makes_no_trap(session_with):
    session = session_with(rule())
    assert session.before_tool("refund")
    session.after_tool("refund", None, "Blocked by a hook", False)
    assert session.before_tool("refund") == []


def test_our_own_text_is_no_result(session_with):
    session = session_with(rule(), rule("after", triggers={"tool": "refund"}))
    text = render(session.before_tool("refund"))
    assert session.after_tool("refund", None, text) == []
    assert names(session.after_tool("refund", None, text + " <b>")) == ["after"]


@pytest.mark.parametrize("pacing", [{}, {"once": True}])
def test_a_twin_in_the_same_batch_is_held_too(session_with, pacing):
    session = session_with(rule(**pacing))
    assert (
        session.before_tool("refund", batch="a") == session.before_tool("refund", batch="a") != []
    )
    assert session.before_tool("refund", batch="b") == []


@pytest.mark.parametrize("calls", [65, MAX_HOLDS + 10])
def test_no_number_of_held_calls_is_held_for_ever(session_with, calls):
    session = session_with(rule())
    first = [bool(session.before_tool("refund", {"id": n})) for n in range(calls)]
    assert sum(first) == min(calls, MAX_HOLDS)
    assert not any(session.before_tool("refund", {"id": n}) for n in range(calls))


def test_deny_lasts_as_long_as_the_reminder_matches(session_with):
    session = session_with(rule(action="deny", once=True, unless={"seen": {"tool": "verify"}}))
    assert [actions(session.before_tool("refund")) for _ in range(3)] == [["deny"]] * 3
    session.after_tool("verify", ok=False)
    assert session.before_tool("refund")
    session.after_tool("verify")
    assert session.before_tool("refund") == []


def test_ask_is_asked_each_time_or_held_where_nobody_can_be_asked(session_with, errors):
    session = session_with(rule(action="ask"))
    assert [actions(session.before_tool("refund", can_ask=True)) for _ in range(2)] == [["ask"]] * 2
    assert [actions(session.before_tool("refund")) for _ in range(2)] == [["hold"], []]
    assert "cannot pause" in errors.pop()


def test_deny_comes_before_hold_and_hold_before_ask(session_with):
    deny = rule("d", action="deny", unless={"seen": {"tool": "verify"}})
    session = session_with(rule("a", action="ask"), rule("h1"), rule("h2", once=True), deny)
    assert names(session.before_tool("refund", can_ask=True)) == ["d"]
    session.after_tool("verify")
    assert names(session.before_tool("refund", can_ask=True)) == ["h1", "h2"]
    assert names(session.before_tool("refund", can_ask=True)) == ["a"]


def test_an_action_implies_before_tool(session_with):
    session = session_with(rule(action="deny", triggers={"tool": "refund"}))
    assert session.after_tool("refund") == []
    assert session.before_tool("refund")


def test_the_same_event_twice_is_held_once_and_denied_twice(session_with):
    session = session_with(rule(), rule("d", action="deny", triggers={"tool": "drop"}))
    assert session.before_tool("refund", event_id="1")
    assert session.before_tool("refund", event_id="1") == []
    assert session.before_tool("drop", event_id="2") == session.before_tool("drop", event_id="2")
    assert session.before_tool("drop", event_id="2")


def test_a_predicate_is_given_a_number_that_was_sent_as_text(session_with):
    session = session_with(rule(predicate=lambda event: event.args["amount"] > 500))
    assert session.before_tool("refund", {"amount": "400"}) == []
    assert session.before_tool("refund", {"amount": "900", "note": "late"})


@pytest.mark.parametrize(
    ("fields", "stopped"),
    [
        ({"action": "deny"}, True),
        ({"action": "hold"}, False),
        ({"action": "deny", "triggers": {"event": "before_tool"}}, False),
    ],
)
def test_only_a_guard_on_named_calls_stops_what_it_cannot_judge(
    session_with, errors, fields, stopped
):
    session = session_with(rule(predicate=lambda event: event.args["missing"], **fields))
    assert bool(session.before_tool("refund")) == stopped
    assert "KeyError" in errors.pop()


def test_the_log_names_the_held_command(make_engine):
    records = []
    held = rule(triggers={"event": "before_tool", "command": "git push"})
    session = make_engine(held, builtins=False, log=records.append).session()
    (cue,) = session.before_tool("Bash", {"command": "ls && git  push \x1b[0m"})
    assert (records[0]["action"], records[0]["command"]) == ("hold", "ls && git  push  [0m")
    assert cue.because == records[0]["because"] == "before the command `git push`"
    assert len(cue.matched) == 1
    assert cue.matched[0].startswith("git")


def test_a_repeat_passes_only_the_reminders_that_have_held_it():
    before = {"event": "before_tool", "tool": "go"}
    session = support.begin(
        support.rule("a", before), support.rule("b", before, when={"seen": {"tool": "work"}})
    )
    assert names(session.before_tool("go")) == ["a"]
    session.after_tool("work")
    assert names(session.before_tool("go")) == ["b"]
    assert session.before_tool("go") == []


def test_a_hold_that_did_not_fit_has_not_been_heard():
    before = {"event": "before_tool"}
    session = support.begin(
        support.rule("a", before, "a" * 5000), support.rule("b", before, "b" * 5000)
    )
    assert [names(session.before_tool("go")) for _ in range(3)] == [["a"], ["b"], []]


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ({"to": {"keep": 1, "drop": 2}}, {"to": {"drop": 2, "keep": 1}}, True),
        ({"to": {"keep": 1, "drop": 2}}, {"to": {"drop": 1, "keep": 2}}, False),
        ({"to": {"keep": "a"}}, {"to": {"drop": "a"}}, False),
        ({"to": [["a"], ["b"]]}, {"to": [["a", "b"]]}, False),
        ({"to": ["a", ""]}, {"to": ["a"]}, False),
    ],
)
def test_calls_that_differ_deep_in_an_argument_are_two_calls(first, second, is_same):
    session = support.begin(support.rule(triggers={"event": "before_tool"}))
    assert session.before_tool("go", first)
    assert bool(session.before_tool("go", second)) is not is_same


def test_the_same_command_in_another_folder_is_another_call(project):
    session, args = (
        support.begin(support.rule(triggers={"event": "before_tool"})),
        {"command": "cd a && make"},
    )
    assert session.before_tool("Bash", args, cwd=f"{project}/web")
    assert session.before_tool("Bash", args, cwd=f"{project}/api")
    assert session.before_tool("Bash", args, cwd=f"{project}/api") == []
    session.after_tool("Bash", args, cwd=f"{project}/api/a")  # the host's shell has moved
    assert session.before_tool("Bash", args, cwd=f"{project}/api")
