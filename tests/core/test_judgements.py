"""Why a reminder is silent: what `cuecard why` reports is the decision that the step made."""

import random

import pytest

from cuecard import ToolResult
from cuecard.core.facts import Facts
from tests.core.support import bash, begin, edit, logged, pass_time, rule, said
from tests.support import reminder, todos

STOP = {"event": "stop"}
BEFORE = {"event": "before_tool"}


def judgements(session, act):
    def explain(step):
        step.explain = True
        act(step)
        return step.judgements

    return session.rehearse(explain)


def why(session, act=None, name="r"):
    found = judgements(session, act or after("go"))
    (judgement,) = [judgement for judgement in found if judgement.rule.name == name]
    return "fires" if judgement.matches else str(judgement.reason)


def after(tool, ok=True, **args):
    return lambda step: step.after_tools([ToolResult(tool, args, "", ok)])


def before(tool, **args):
    return lambda step: step.before_tool(ToolResult(tool, args))


def stop(answer="Done."):
    return lambda step: step.stop(answer)


@pytest.mark.parametrize(
    ("triggers", "reason"),
    [
        ({"kind": "edit"}, "fires"),
        (STOP, "it fires at a stop (event)"),
        ({"signal": "loop"}, "it fires at the signal loop (event)"),
        ({"tool": "other"}, "it needs a call to other (tool)"),
        ({"exclude_path": "*.py"}, "it needs a call outside *.py (exclude_path)"),
        ({"not": {"kind": "edit"}}, "it needs a call (but not an edit) (not)"),
        ({"branch": "a"}, "it needs a call on the branch a, which cannot be known here (branch)"),
        (
            {"not": {"branch": "a"}},
            "it needs a call (but not a call on the branch a), which cannot be known here (not)",
        ),
        ([STOP, {"tool": "other"}], "it needs a call to other (tool)"),
        ([{"tool": "b"}, {"path_pattern": "*.md"}, STOP], "it needs a call on *.md (path_pattern)"),
    ],
)
def test_the_field_that_came_closest(triggers, reason):
    assert why(begin(rule(triggers=triggers)), after("Edit", path="a.py")) == reason


def test_a_default_is_named_too():
    assert why(begin(rule()), after("go", ok=False)) == "it needs a call ending well (outcome)"


def test_reminders_are_ranked_by_how_close_they_came():
    session = begin(
        rule("a", STOP),
        rule("b", {"tool": "other"}),
        rule("c", {"args": {"n": 1}}),
        rule("d", when={"seen": {"tool": "other"}}),
        rule("e"),
    )
    closeness = [judgement.closeness() for judgement in judgements(session, after("go"))]
    assert closeness == sorted(set(closeness))


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({}, "cooldown: it fired at call 1, and is silent for 8 more"),
        ({"cooldown": 5}, "cooldown: it fired at call 1, and is silent for 3 more"),
        ({"once": True}, "once: it fired at call 1"),
        ({"every": 3}, "every: it fired in turn 1, and is silent until turn 4"),
        ({"predicate": lambda event: False}, "predicate: it does not hold"),
        (
            {"when": {"seen": {"tool": "go"}, "times": 3}},
            "it needs a call to go 3 times, and has seen 2 (when 1)",
        ),
        (
            {"unless": {"seen": {"tool": "go"}}},
            "it has already seen a call to go 2 times (unless 1)",
        ),
        ({"run": "lint"}, "run: the command passed, or is not run here"),
    ],
)
def test_what_silences_a_trigger_that_matched(fields, reason):
    session = begin(rule(**fields))
    session.prompt("Begin")
    session.after_tool("go")
    pass_time(session, 2)
    assert why(session) == reason


def test_muted():
    session = begin(rule(predicate=lambda event: False))
    session.mute("r")
    assert why(session) == "muted: for this session"


def test_before_a_call():
    session = begin(rule(triggers=BEFORE), rule("no", {"tool": "drop"}, action="deny"))
    assert why(session, before("drop")) == "action: deny comes before hold"
    session.before_tool("go")
    assert why(session, before("go")) == "it has held this call once already"
    for number in range(255):
        session.before_tool("go", {"n": number})
    assert why(session, before("new")) == "256 calls were held in this turn, the limit"


def test_history_before_a_later_command_of_a_line():
    session = begin(rule(triggers={**BEFORE, "command": "b"}, unless={"seen": {"command": "a"}}))
    assert why(session, before("Bash", command="a; b")).startswith(
        "it has already seen the command `a`"
    )


def test_at_a_stop():
    session = begin(rule(triggers=STOP))
    assert why(session, stop("Which one?")) == "gate: the agent asks the person something"
    assert why(session.subagent("a"), stop()) == "gate: a subagent's stop is its answer"
    assert why(begin(rule(triggers=STOP), gate=False), stop()) == "gate: it is off"
    session.observe(mode="plan")
    assert why(session, stop()) == "gate: the agent is in plan mode"


class FailingCheck(Facts):
    def __init__(self, output="bad"):
        self.output, self.given = output, []

    def failure(self, rule, values, folder):
        self.given.append((dict(values), folder))
        return self.output


def test_a_check_is_not_run_for_a_stop_that_goes_through():
    session = begin(rule(triggers=STOP, run="lint"), facts=(facts := FailingCheck()))
    session.observe(mode="plan")
    assert (session.stop(), facts.given) == ([], [])
    assert why(session, stop()) == "gate: the agent is in plan mode"


def test_a_check_is_given_its_files_and_speaks_at_each_failure(project):
    facts = FailingCheck("one\n<two>  \n")
    checked = rule(triggers={"path_pattern": "<app>/*"}, text="${output}", run="lint ${files}")
    session = begin(checked, facts=facts)
    for _ in range(2):
        (cue,) = session.after_tool("Edit", {"paths": ["web/a", "web/b"]})
    assert said([cue]) == ["one\n&lt;two>"]
    assert cue.because.endswith(", and `lint ${files}` failed")
    values = {"app": ["web"], "file_path": ["web/a"], "files": ["web/a", "web/b"]}
    assert facts.given[0] == (values, f"{project.as_posix()}/web")


def test_a_check_at_a_stop_is_given_the_files_of_its_history():
    checked = rule(triggers=STOP, text="${output}", run="lint", when={"seen": {"kind": "edit"}})
    session = begin(checked, facts=(facts := FailingCheck("a" * 2000 + "b" * 2000)))
    edit(session, "a")
    assert said(session.stop()) == ["a" * 1500 + "\n…\n" + "b" * 1500]
    assert facts.given == [({"file_path": ["a"], "files": ["a"]}, "")]


def test_a_failure_is_logged_and_spares_the_other_reminders():
    class Broken(Facts):
        def branch(self, folder):
            raise OSError("no disk")

    in_history = rule("h", {"tool": "x"}, when={"seen": {"branch": "a"}})
    in_trigger = rule(triggers={"branch": "a"})
    session = begin(in_trigger, in_history, rule("ok"), facts=Broken(), log=(log := []))
    assert said(session.after_tool("go")) == ["Mind ok."]
    assert logged(log, "error", "text") == ["h: no disk", "r: no disk"]
    assert why(session) == "no disk"


def test_outside_its_subfolder(make_engine):
    reminder("r", folder="web/.cuecard/reminders")
    reminder("r")
    session = make_engine(builtins=False).session()
    edit(session, "web/a")
    for path, reason in [("a", "web"), ("web/b", "other folders")]:
        reasons = [
            str(judgement.reason) for judgement in judgements(session, after("Edit", path=path))
        ]
        assert f"scope: it applies only in {reason}" in reasons


def test_the_log_says_why_a_stop_went_through():
    session = begin(rule(triggers=STOP, text="${plan}"), log=(log := []))
    session.set_plan(todos("pending"))
    session.stop(background=True)
    for _ in range(4):
        session.stop()
        session.stop()
        bash(session, "work")
    session.stop(interrupted=True)
    session.prompt("Something else")
    session.stop()
    assert list(dict.fromkeys(logged(log, "let-go", "reason"))) == [
        "background work is pending",
        "nothing was done since the last send-back",
        "3 send-backs were used since the last prompt",
        "the person interrupted",
        "this plan was set aside in an earlier turn, and not taken up again",
    ]


def test_the_rules_that_are_passed_over_would_not_have_fired():
    """With `explain` every rule is judged in full."""
    edits, made = {"kind": "edit"}, {"command": "make"}
    triggers = [STOP, edits, {**BEFORE, **made}, {**BEFORE, "added_regex": "x"}]
    entries = [
        [],
        [{"seen": edits, "since": {"command": "lint"}}],
        [{"seen": edits, "step": "one"}, {"seen": made, "step": "two"}],
    ]
    pairs = [(trigger, when) for trigger in triggers for when in entries]
    rules = [
        rule(f"r{number}", trigger, action="note", cooldown=0, **{"when": when} if when else {})
        for number, (trigger, when) in enumerate(pairs)
    ]
    lines = ("make", "lint", "echo x > a.py", "echo x > a.py; make", "lint; make")
    calls = [ToolResult("Bash", {"command": line}) for line in lines]
    calls += [ToolResult(tool, {"path": "a.py", "content": "x"}) for tool in ("Read", "Write")]

    def fired(past, explain):
        def act(step):
            step.explain, names = explain, []
            for call in past:
                step.before_tool(call)
                step.after_tools([call])
                step.stop("Done.")
                names.append([cue.name for cue in step.deliver()])
            return names

        return session.rehearse(act)

    session, draw, seen = begin(*rules), random.Random(1), set()
    for _ in range(40):
        past = draw.choices(calls, k=4)
        names = fired(past, explain=False)
        assert names == fired(past, explain=True)
        seen.update(*names)
    assert len(seen) == len(rules)
