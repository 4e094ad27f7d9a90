"""What a session remembers from one event to the next."""

import pytest

from cuecard import ToolResult
from cuecard.core.facts import Facts
from tests.core.support import bash, begin, edit, logged, on_signal, pass_time, rule, said
from tests.support import names, todos

STOP = {"event": "stop"}


# Pacing


def fired_at(session, calls):
    return [number for number in range(1, calls + 1) if session.after_tool("go")]


def test_the_default_cooldown_is_10_calls_and_doubles():
    session = begin(rule())
    assert fired_at(session, 75) == [1, 12, 33, 74]
    session.prompt("Next")
    assert fired_at(session, 25) == [10, 21]
    session.compacted()
    assert fired_at(session, 13) == [1, 12]


def test_the_cooldown_stops_doubling():
    session = begin(rule())
    for _ in range(23):
        pass_time(session, 10 * 2**20)
        assert session.after_tool("go")


def test_a_cooldown_before_a_call_counts_the_finished_calls():
    session, held = begin(rule(triggers={"event": "before_tool"}, cooldown=2)), []
    for number in range(4):
        held.append(bool(session.before_tool("go", {"n": number})))
        session.after_tool("go", {"n": number})
    assert held == [True, False, True, False]


def test_every_turn_and_once_a_turn():
    session = begin(rule("every", every=1), rule("once", once=True, per="turn"))
    for _ in range(2):
        session.prompt("Next")
        assert names(session.after_tool("go")) == ["every", "once"]
        assert session.after_tool("go") == []


def test_a_guard_is_not_paced():
    session = begin(rule(action="deny", cooldown=5))
    assert all(session.before_tool("go") for _ in range(2))


def test_the_last_1024_firings_are_remembered():
    session = begin(rule(triggers={"kind": "edit"}, per="path", once=True))
    for start in (0, 600):
        session.after_tool("Edit", {"paths": [str(start + number) for number in range(600)]})
    assert len(session.snapshot()["marks"]) == 1024


# What a session keeps


def test_catching_up_learns_and_fires_nothing():
    session = begin(
        rule(text="${count}", when={"seen": {"tool": "go"}}),
        rule("p", {"event": "prompt"}),
        on_signal("mode-changed"),
    )

    def catch_up_and_go(step):
        step.catch_up(["Hi", ToolResult("go"), ToolResult("EnterPlanMode")])
        step.after_tools([ToolResult("go")])
        return step.deliver()

    assert said(session.transact(catch_up_and_go)) == ["2"]
    assert session.state().turn == 1


@pytest.mark.parametrize(("others", "is_known"), [(31, True), (32, False)])
def test_the_last_32_event_ids_are_known(others, is_known):
    def is_repeat(step):
        for number in range(others + 1):
            step.is_repeat(f"id{number}")
        return step.is_repeat("id0")

    assert begin().transact(is_repeat) is is_known


def test_muted_names_and_subagents_are_bounded():
    def fill(step):
        for number in range(1100):
            step.set_muted(f"r{number}", True)
            step.adopt(f"s{number}", [])
        step.adopt("s1099", [])
        return len(step.state.muted), len(set(step.state.subagents))

    assert begin().transact(fill) == (256, 1024)


def test_a_session_that_has_ended_can_be_resumed():
    session = begin()
    for resume in (session.start, session.prompt):
        session.end(resumable=True)
        assert session.state().ended
        resume()
        assert not session.state().ended


def test_notes_are_an_adapter_s_own():
    session = begin()
    session.transact(lambda step: (step.set_note("a", 0), step.set_note("b", 1)))
    session.transact(lambda step: step.set_note("b", None))
    assert "notes" not in session.snapshot()
    session.restore(None)
    assert session.state().notes == {"a": 0}


def test_restore_takes_our_signals_from_then_and_a_program_s_from_now():
    session = begin(*map(on_signal, ("mode-changed", "context-low", "then", "now")))
    session.observe(mode="plan")
    session.signal("then")
    snapshot = session.snapshot()
    session.due()
    session.observe(context_used=1)
    session.signal("now")
    session.restore(snapshot)
    assert names(session.due()) == ["mode-changed", "now"]


def test_restore_keeps_what_the_session_is(project):
    session = begin(rule(triggers={"plan": "unused"}))
    child = session.subagent("a")
    child.start()
    session.after_tool("TodoWrite", {"todos": []})
    for one in (session, child):
        one.restore(None)
    assert (session.state().subagents, session.state().project) == (["default/a"], str(project))
    assert child.state().parent == "default"
    assert session.after_tool("go")


@pytest.mark.parametrize("event", ["stop", "prompt", "signal"])
def test_every_event_knows_its_session_and_the_last_folder(event):
    seen = []
    triggers = {"signal": "s"} if event == "signal" else {"event": event}
    engine = begin(rule(triggers=triggers, predicate=seen.append)).engine
    session = engine.session("one", context={"tier": "free"}, facts=Facts())
    bash(session, "cd web && make")
    session.signal("s")
    session.prompt("Hi")
    session.stop()
    assert [(e.session, e.context, e.folder) for e in seen] == [("one", {"tier": "free"}, "web")]


def test_files_go_by_their_true_names_in_calls_and_signals():
    class Linked(Facts):
        def names(self, path):
            return path, "true"

    triggers = [{"path_pattern": "true"}, {"signal": "s", "path_pattern": "./true"}]
    session = begin(rule(triggers=triggers), facts=Linked())
    assert edit(session, "link")
    session.signal("s", path="link")
    assert session.due()


@pytest.mark.parametrize("event", ["before_tool", "stop"])
def test_a_call_or_a_stop_can_end_a_stretch_of_history(event):
    since = {"event": event}
    session = begin(rule(when={"seen": {"tool": "work"}, "since": since}))
    session.after_tool("work")
    session.before_tool("x")
    session.stop()
    assert session.after_tool("go") == []


def test_an_event_that_arrives_twice_counts_once():
    session = begin(rule(text="${count}", when={"seen": {"event": "before_tool"}}))
    for _ in range(2):
        session.before_tool("x", event_id="1")
    assert said(session.after_tool("go")) == ["1"]


def test_a_subagent_s_command_can_end_its_parent_s_history():
    session = begin(rule(when={"seen": {"kind": "edit"}, "since": {"command": "make"}}))
    child = session.subagent("a")
    edit(session, "x")
    bash(child, "make")
    assert session.after_tool("go") == []


def test_a_subagent_can_end_the_history_that_it_inherits():
    session = begin(rule(cooldown=0, when={"seen": {"tool": "a"}, "since": {"event": "start"}}))
    session.after_tool("a")
    child = session.subagent("a")
    child.start()
    assert child.after_tool("go") == []
    assert session.subagent("b").after_tool("go")


# The stored form


def test_a_session_in_format_1_goes_on():
    held = begin(rule(triggers={"event": "before_tool"}))
    held.before_tool("go")
    (call,) = held.snapshot()["holds"]
    session = begin(rule(triggers={"event": "before_tool"}), rule("w", STOP, "${file_path}"))
    waiting = {"name": "w", "event": "stop", "reason": "stop", "values": {"file_path": "a"}}
    session.restore({"held": [int(call)], "waiting": [waiting], "counts": {"k": 2}, "new": 1})
    stored = session.snapshot()
    assert (stored["format"], stored["writing_since"]) == (2, 0)
    assert list(stored["history"]["k"][""]) == [2, 0, []]
    assert said(session.due()) == ["a"]
    session.after_tool("go", None, "Blocked by a hook", False)
    assert session.before_tool("go") == []


def test_a_newer_format_is_refused_and_nothing_is_lost():
    session = begin(log=(log := []))
    session.set_plan(todos("pending"))
    assert not session.restore({"format": 4})
    assert "stored in format 4; upgrade cuecard" in logged(log, "error", "text")[0]
    assert session.plan == todos("pending")
