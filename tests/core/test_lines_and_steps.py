"""`line_regex`, and a reminder with several steps."""

import pytest

from tests.core.support import Disk, bash, begin, edit, rule, said
from tests.support import cli, reminder

COMMIT = {"event": "before_tool", "command": "git commit"}
STEPS = [
    {"step": name, "seen": {"kind": "edit"}, "since": {"command": f"make {name}"}}
    for name in ("fmt", "lint", "test")
]


def before(session, line="git commit"):
    return said(session.before_tool("Bash", {"command": line}))


@pytest.mark.parametrize(
    ("fields", "line", "fires"),
    [
        ({"line_regex": r"\| *tail"}, "git commit | tail", True),
        ({"line_regex": r"\| *tail"}, "git commit", False),
        ({"command_regex": r"\| *tail"}, "git commit | tail", False),
        ({"not": {"line_regex": "git pull"}}, "git commit && git pull", False),
        ({"not": {"line_regex": "git pull"}}, "git commit", True),
        ({"not": {"command_regex": "git pull"}}, "git commit && git pull", True),
    ],
)
def test_only_line_regex_sees_the_whole_line_beside_command(fields, line, fires):
    assert bool(before(begin(rule(triggers=COMMIT | fields)), line)) is fires


def test_the_earlier_commands_of_a_line_keep_their_pipes():
    session = begin(rule(triggers=COMMIT, when={"seen": {"command": "make", "line_regex": r"\|"}}))
    assert before(session, "make && git commit") == []
    assert before(session, "make | tail && git commit")


@pytest.mark.parametrize(
    ("done", "line", "missing"),
    [
        ([], "git commit", ["fmt, lint, test"]),
        (["make lint"], "git commit", ["fmt, test"]),
        (["make lint"], "make test && git commit", ["fmt"]),
        (["make fmt lint", "make test"], "git commit", []),
        (["make fmt lint test", "echo > a.py", "make fmt"], "git commit", ["lint, test"]),
    ],
)
def test_the_text_names_the_missing_steps(done, line, missing):
    session = begin(rule(triggers=COMMIT, text="${missing}", when=STEPS))
    assert before(session, "git commit -m nothing") == []
    edit(session, "a.py")
    for earlier in done:
        bash(session, earlier)
    assert before(session, line) == missing


def test_a_step_s_own_edits_do_not_undo_it():
    disk = Disk()
    session = begin(rule(triggers=COMMIT, text="${missing}", when=STEPS), facts=disk)
    disk.run(session, "make lint")
    disk.run(session, "make fmt && make test", "a.py")
    assert before(session) == ["lint"]


def test_under_unless_a_step_is_missing_until_it_is_seen():
    steps = [{"step": name, "seen": {"skill": name}} for name in "ab"]
    off = {"seen": {"command": "off"}}
    for last in ("b", "off"):
        session = begin(rule(triggers=COMMIT, text="${missing}", unless=[*steps, off], per="each"))
        session.after_tool("Skill", {"skill": "a"})
        assert before(session) == ["b"]
        bash(session, "off" if last == "off" else "cat skills/b/SKILL.md")
        assert before(session, "git commit -m again") == []


def test_each_package_has_its_own_steps():
    seen = {"kind": "edit", "path_pattern": "<pkg>/*.py"}
    steps = [{"step": n, "seen": seen, "since": {"path_pattern": f"<pkg>/{n}"}} for n in "AB"]
    session = begin(rule(triggers=COMMIT, text="${pkg}: ${missing}", when=steps))
    for path in ("x/a.py", "y/a.py", "x/A"):
        edit(session, path)
    assert sorted(before(session)) == ["x: B", "y: A, B"]


def test_naming_a_step_keeps_its_count():
    def history(clause):
        session = begin(rule(triggers=COMMIT, when=clause))
        edit(session, "a.py")
        return session.snapshot()["history"]

    assert history(STEPS[0]) == history({"seen": STEPS[0]["seen"], "since": STEPS[0]["since"]})


@pytest.mark.parametrize(("step", "warns"), [("step: a, ", False), ("", True)])
def test_missing_is_a_value_only_beside_steps(step, warns):
    reminder("r", f"triggers: {{event: stop}}\nwhen: {{{step}seen: {{kind: edit}}}}", "${missing}")
    assert bool(cli("check", "--strict").exit_code) is warns
