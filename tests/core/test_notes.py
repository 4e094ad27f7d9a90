"""Notes, shadows, and what comes of an interruption."""

import pytest

from tests.core.support import bash, begin, edit, logged, rule, said
from tests.support import names

PUSH = {"event": "before_tool", "command": "git push"}
UNLINTED = {"seen": {"kind": "edit"}, "since": {"command": "make lint"}}


def push(session, line="git push", **options):
    return session.before_tool("Bash", {"command": line}, **options)


def outcomes(log):
    return [record["kind"] for record in log if record["kind"] in ("heeded", "overridden")]


@pytest.mark.parametrize("ok", [True, False])
def test_a_note_before_a_call_comes_with_its_result(ok):
    session = begin(rule(triggers=PUSH, action="note"))
    assert push(session) == []
    (cue,) = bash(session, "git push", ok=ok)
    assert (cue.name, cue.action) == ("r", "")


def test_a_note_waits_for_a_call_that_runs():
    session = begin(rule("note", PUSH, action="note"), rule("hold", PUSH))
    assert names(push(session)) == ["hold"]
    assert bash(session, "ls") == []
    assert push(session) == []
    assert names(bash(session, "git push")) == ["note"]


def test_a_note_before_a_call_is_paced_like_one_after_it():
    session = begin(rule(triggers=PUSH, action="note"))
    assert [bool(push(session) + bash(session, "git push")) for _ in range(3)] == [
        True,
        False,
        False,
    ]


def test_a_note_with_no_event_is_about_a_finished_call():
    session = begin(rule(triggers={"output_regex": "denied"}, action="note"))
    assert names(bash(session, "ls", "denied")) == ["r"]


@pytest.mark.parametrize("gate", [True, False])
def test_a_note_at_a_stop_comes_with_the_next_prompt(gate):
    session = begin(rule(triggers={"event": "stop"}, action="note"), gate=gate)
    assert session.stop("Done.") == []
    assert names(session.prompt("Next")) == ["r"]
    assert session.prompt("And more") == []


@pytest.mark.parametrize("action", ["hold", "ask", "deny", "note"])
def test_a_shadow_is_only_logged(action):
    shadow = rule("shadow", [PUSH, {"event": "stop"}], action=action, shadow=True)
    session = begin(shadow, log=(log := []))
    heard = push(session, can_ask=True) + bash(session, "git push") + session.stop("Done.")
    assert heard + session.prompt("Next") == []
    assert [record["kind"] for record in log] == ["shadow", "shadow"]
    assert logged(log, "shadow", "interrupted") == [action != "note" or None] * 2


def test_a_shadow_silences_no_other_reminder():
    session = begin(rule("shadow", PUSH, action="deny", shadow=True), rule("hold", PUSH))
    assert names(push(session)) == ["hold"]


@pytest.mark.parametrize(("between", "outcome"), [("make lint", "heeded"), ("ls", "overridden")])
@pytest.mark.parametrize("trigger", [PUSH, {"event": "stop"}])
def test_the_same_call_or_stop_again_overrides_unless_it_was_put_right(trigger, between, outcome):
    session = begin(rule(triggers=trigger, when=UNLINTED, once=True), log=(log := []))
    again = (lambda: push(session)) if trigger == PUSH else (lambda: session.stop("Done."))
    edit(session, "a.py")
    assert again()
    bash(session, between)
    assert again() == []
    session.stop("Done.")
    assert outcomes(log) == [outcome]
    assert logged(log, "cue", "interrupted") == [True]


def test_a_held_call_that_is_given_up_is_heeded():
    session = begin(rule(triggers=PUSH), log=(log := []))
    push(session)
    assert outcomes(log) == []
    session.stop("I did not push.")
    assert outcomes(log) == ["heeded"]


def test_it_is_neither_if_the_person_steps_in():
    session = begin(rule(triggers=PUSH), log=(log := []))
    push(session)
    session.stop("", interrupted=True)
    session.prompt("Never mind")
    session.stop("Done.")
    assert outcomes(log) == []


@pytest.mark.parametrize("action", ["hold", "deny"])
def test_a_second_call_in_one_response_overrides_nothing(action):
    session = begin(rule(triggers=PUSH, action=action), log=(log := []))
    push(session, batch="1")
    push(session, batch="1")
    assert outcomes(log) == []
    push(session, batch="2")
    assert outcomes(log) == ["overridden"]


@pytest.mark.parametrize(
    ("ok", "expected"), [(True, ["overridden"]), (False, []), ("never ran", ["heeded"])]
)
def test_an_approval_overrides(ok, expected):
    session = begin(rule(triggers=PUSH, action="ask"), log=(log := []))
    push(session, can_ask=True)
    if ok != "never ran":
        bash(session, "git push", ok=ok)
    session.stop("Done.")
    assert outcomes(log) == expected


def test_a_call_that_was_only_reworded_is_not_heeded():
    session = begin(rule(triggers=PUSH), log=(log := []))
    for line in ("git push", "git push origin", "git push origin"):
        push(session, line)
    session.stop("Done.")
    assert outcomes(log) == ["overridden"]


def test_a_note_is_for_the_stop_that_ends_the_turn():
    claim = rule(
        "note", {"event": "stop", "message_regex": "should"}, text="${count}", action="note"
    )
    session = begin(claim, rule("back", {"event": "stop"}))
    assert names(session.stop("It should work.")) == ["back"]
    assert session.stop("It really should.") == []
    assert said(session.prompt("Next")) == ["1"]


@pytest.mark.parametrize(("works", "outcome"), [(True, "heeded"), (False, "overridden")])
def test_any_work_heeds_a_rule_that_cannot_see_its_remedy(works, outcome):
    session = begin(rule(triggers={"event": "stop"}, once=True), log=(log := []))
    session.stop("Done.")
    if works:
        bash(session, "git diff")
    session.stop("Done.")
    assert outcomes(log) == [outcome]
