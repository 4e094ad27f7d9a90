"""What fits into one answer, what waits, and what a cue and the log say of it."""

import pytest

from cuecard import render
from tests.core.support import bash, begin, edit, logged, rule, said
from tests.support import names, todos

STOP = {"event": "stop"}
BEFORE = {"event": "before_tool", "kind": "shell"}
TAGS = len("<system-reminder>\n\n</system-reminder>")


def sized(name, size, triggers=None, **fields):
    return rule(name, triggers, "x" * (size - TAGS), **fields)


@pytest.mark.parametrize(("size", "at_once"), [(3998, ["a", "b"]), (3999, ["a"])])
def test_an_event_gives_at_most_8000_bytes(size, at_once):
    session = begin(sized("a", 4000), sized("b", size), log=(log := []))
    assert names(session.after_tool("go")) == at_once
    assert names(session.due()) == logged(log, "deferred") == ["a", "b"][len(at_once) :]
    assert session.due() == []


@pytest.mark.parametrize(("size", "at_once"), [(3998, ["a", "b"]), (3999, ["a"])])
def test_so_does_a_stop_with_the_cues_that_go_along(size, at_once):
    session = begin(sized("a", 4000, STOP), sized("b", size))
    session.after_tool("go", deliver=False)
    assert names(session.stop()) == at_once
    assert names(session.due()) == ["a", "b"][len(at_once) :]


def test_a_text_is_cut_only_past_8000_bytes():
    (whole,) = begin(sized("a", 8000)).after_tool("go")
    (cut,) = begin(sized("a", 8001)).after_tool("go")
    assert (len(whole.text), "…" in whole.text) == (8000, False)
    assert len(cut.text.encode()) == 8000
    assert cut.text.endswith("…\n</system-reminder>")


@pytest.mark.parametrize(("fired", "errors"), [(128, 0), (129, 1)])
def test_at_most_128_cues_wait(fired, errors):
    session = begin(rule(triggers={"kind": "edit"}, text="${files}", per="path"), log=(log := []))
    session.after_tool("Edit", {"paths": [str(number) for number in range(fired)]}, deliver=False)
    assert said(session.due()) == [str(number) for number in range(128)]
    assert len(logged(log, "error", "text")) == errors


def test_cues_that_waited_come_by_priority_and_say_nothing_twice():
    session = begin(rule("late", priority=60, cooldown=0), rule("soon", {"tool": "b"}, priority=40))
    for tool in ("go", "go", "b"):
        session.after_tool(tool, deliver=False)
    assert names(session.due()) == ["soon", "late"]


def test_a_cue_that_waits_can_still_be_muted():
    session = begin(rule())
    session.after_tool("go", deliver=False)
    session.mute("r")
    assert session.due() == []


@pytest.mark.parametrize(
    ("plan", "due"),
    [(todos("pending"), ["mine", "plan"]), (todos("completed"), ["mine"]), ([], [])],
)
def test_a_plan_that_waited_is_shown_as_it_is_by_then(plan, due):
    session = begin(rule("plan", text="${plan}"), rule("mine", text="${plan}"), disable=[])
    session.set_plan(todos("in_progress", "pending"))
    session.after_tool("go", deliver=False)
    session.set_plan(plan)
    assert names(session.due()) == due


def test_a_send_back_shows_the_plan_once():
    session = begin(rule("plan", text="${plan}"), rule("plan-open", STOP, "${plan}"), disable=[])
    session.set_plan(todos("pending"))
    session.after_tool("go", deliver=False)
    assert names(session.stop()) == ["plan-open"]


def test_a_cue_says_why_it_fired():
    history = {
        "when": {"seen": [{"tool": "a"}, {"tool": "b"}], "times": 2, "since": {"event": "prompt"}},
        "unless": {"seen": {"tool": "c"}},
    }
    session = begin(rule(triggers={"path_pattern": "*.py"}, **history), log=(log := []))
    session.after_tool("a")
    session.after_tool("b")
    (cue,) = edit(session, "x.py")
    assert cue.because == (
        "after a call on *.py, after a call to a or a call to b at least 2 times,"
        " with no prompt since, with no call to c so far"
    )
    assert (cue.event, cue.reason, cue.matched) == ("after_tool", "after_tool Edit x.py", ["x.py"])
    assert (cue.session, cue.source, cue.action) == ("default", "<python>", "")
    assert not cue.has_values
    assert not {"action", "command"} & log[0].keys()


def test_what_a_cue_says_of_itself_is_bounded():
    triggers = {"kind": "edit", "exclude_path": [f"f{number}" for number in range(200)]}
    paths = [f"{number}" * 200 for number in range(9)]
    (cue,) = begin(rule(triggers=triggers)).after_tool("Edit", {"paths": paths})
    assert (len(cue.reason), len(cue.matched)) == (120, 8)
    assert len(cue.because) <= 600
    (cue,) = begin(rule(triggers={"output_regex": "x+"})).after_tool("go", None, "x" * 300)
    assert cue.matched == ["x" * 200]


def test_cues_with_the_same_name_and_text_are_equal():
    one, other = begin(rule("a"), rule("b")).after_tool("go")
    (twin,) = begin(rule("a")).after_tool("go")
    assert (one == twin, one == other, one == one.text) == (True, False, False)
    assert len({one, other, twin}) == 2


@pytest.mark.parametrize(
    ("pattern", "line", "shown"),
    [
        ("x", "x\n\x1by", "x\n y"),
        ("x", "x;" + "a" * 298, "x;" + "a" * 298),
        ("x", "x;" + "a" * 299, "x;" + "a" * 298 + "…"),
        ("x", "a" * 300 + ";x 1;x 2", "a" * 300 + " … x 1"),
    ],
    ids=["lines", "whole", "cut", "match after the cut"],
)
def test_the_log_keeps_300_characters_of_a_held_command(pattern, line, shown):
    session = begin(rule(triggers={**BEFORE, "command": pattern}), log=(log := []))
    session.before_tool("Bash", {"command": line})
    assert (log[0]["action"], log[0]["command"]) == ("hold", shown)


def test_the_values_of_a_call():
    text = "${tool_name}|${command}|${file_path}|${files}|${count}"
    session = begin(rule(triggers={"kind": "read"}, text=text, cooldown=0))
    assert said(bash(session, "cat a b")) == ["Bash|cat a b|a|a, b|1"]
    (cue,) = session.after_tool("Read")
    assert (said([cue]), cue.has_values) == (["Read||||2"], True)


def test_the_values_of_a_signal():
    session = begin(rule(triggers={"signal": "s"}, text="${signal}: ${values} (${files})"))
    for values, text in [({}, "s: none ()"), ({"n": 1, "path": "a"}, "s: n=1, path=a (a)")]:
        session.signal("s", **values)
        assert said(session.due()) == [text]


def test_a_text_that_fails_or_is_empty_gives_no_cue():
    session = begin(rule("a", text=lambda e: 1 / 0), rule("b", text=lambda e: " "), log=(log := []))
    assert session.after_tool("go") == []
    (error,) = logged(log, "error", "text")
    assert error.startswith("a: its text raised ZeroDivisionError")


def test_at_most_256_calls_are_held_in_a_turn():
    session = begin(rule(triggers={"event": "before_tool"}))
    assert sum(bool(session.before_tool("go", {"n": n})) for n in range(258)) == 256


def test_a_hold_that_has_passed_stays_open_in_its_batch():
    session = begin(rule(triggers=BEFORE), rule("other", {**BEFORE, "command": "x"}))
    held = [session.before_tool("Bash", {"command": "a"}, batch=batch) for batch in "1121"]
    assert list(map(names, held)) == [["r"], ["r"], [], []]


def test_a_twin_is_held_however_the_reminder_is_paced():
    session = begin(rule(triggers=BEFORE, once=True))
    assert all(session.before_tool("Bash", {"command": "a"}, batch="1") for _ in range(2))


def test_our_own_text_is_known_again_at_any_size():
    session = begin(sized("a", 8000, BEFORE), rule("b", STOP))
    texts = [render(session.before_tool("Bash")), render(session.stop()), "Another <text>"]
    assert session.rehearse(lambda step: list(map(step.is_own, texts))) == [True, True, False]
