"""Test commands and runs, and the edits that call for them."""

import pytest

from cuecard.calls import tests as commands
from cuecard.calls.languages import is_test_file
from cuecard.core.facts import Facts
from tests.core.support import Disk, bash, begin, edit, rule, said

RESULTS = ("passed", "failed", "unknown", "not-started", "ran")
FAILS_THEN_PASSES = "2 failed in 1s\n6 passed in 1s"
NO_PYTEST = "bash: pytest: command not found"


@pytest.mark.parametrize(
    ("line", "output", "ok", "results"),
    [
        ("pytest", "", True, "passed ran"),
        ("pytest", "no warnings", True, "passed ran"),
        ("pytest", "", None, "ran unknown"),
        ("pytest | tail", "", True, "ran unknown"),
        ("pytest | tail", "no warnings", True, "ran unknown"),
        ("pytest | tail", "3 passed", True, "passed ran"),
        ("pytest | tail", "ValueError: x", True, "failed ran"),
        ("pytest", "", False, "failed ran"),
        ("pytest", "3 passed in 1s", False, "failed ran"),
        ("pytest", "no warnings\n3 passed in 1s", True, "passed ran"),
        ("pytest && make docs", "3 passed in 1s", False, "passed ran"),
        ("pytest | grep FAIL", "", False, "ran unknown"),
        ("pytest | sort", "", False, "failed ran"),
        ("pytest", "Command timed out", False, "ran unknown"),
        ("pytest", NO_PYTEST, False, "not-started"),
        ("pytest", f"{NO_PYTEST}\nwent on", True, "passed ran"),
        ("make lint && pytest", "E501", False, ""),
        ("make lint && pytest", "", False, "failed ran"),
        ("ruff check && pytest", "E501", False, ""),
        ("source env/bin/activate && pytest", "ImportError", False, "failed ran"),
        ("ruff check && pytest", "1 failed in 1s", False, "failed ran"),
        ("git stash && pytest; git stash pop && pytest", FAILS_THEN_PASSES, True, "passed ran"),
        ("pytest | tail; make fix; pytest | tail", FAILS_THEN_PASSES, True, "passed ran"),
        ("pytest | tail; make fix; pytest | tail", "2 failed in 1s\n" * 2, True, "failed ran"),
        ("pytest a; pytest b", FAILS_THEN_PASSES, True, "failed ran"),
        ("cd a && pytest; cd ../b && pytest", FAILS_THEN_PASSES, True, "failed ran"),
        ("TZ=UTC pytest; TZ=Asia/Tokyo pytest", FAILS_THEN_PASSES, True, "failed ran"),
        ("make lint; pytest", "E501", False, "failed ran"),
        ("cd a && pytest", "E501", False, "failed ran"),
        ("cd a && pytest", "bash: line 1: cd: a: No such file or directory", False, "not-started"),
        ("cd a && pytest", "(eval):cd:1: no such file or directory: a", False, "not-started"),
        ("cd a && pytest", "sh: 1: cd: can't cd to a", False, "not-started"),
        ("cd a; pytest", "sh: 1: cd: can't cd to a\n1 failed in 1s", False, "failed ran"),
        ("make ci", "1 failed in 1s", True, "failed ran"),
        ("make ci", "pass the salt", True, ""),
        ("cat log", "1 failed in 1s", True, ""),
        ("pytest --version", "", True, ""),
        ("gradle build -x test", "", True, ""),
        ("pytest | tail", "x\n" * 9990 + "1 failed in 1s\n" + "x\n" * 20_000, True, "failed ran"),
        (
            "pytest | tail",
            "x\n" * 10_000 + "1 failed in 1s\n" + "x\n" * 20_000,
            True,
            "ran unknown",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_how_a_run_ended(line, output, ok, results):
    session = begin(*(rule(result, {"tests": result}) for result in RESULTS))
    assert [cue.name for cue in bash(session, line, output, ok)] == results.split()


@pytest.mark.parametrize(
    ("line", "of_none", "of_some"),
    [
        ("go test ./...", "ok  \ta\t0.1s [no tests to run]", "ok  \ta\t0.1s"),
        ("go test ./...", "?   \ta\t[no test files]", "?   \ta\t[no test files]\nok  \tb\t0.1s"),
        (
            "cargo test",
            "test result: ok. 0 passed; 0 failed",
            "test result: ok. 10 passed; 0 failed",
        ),
        ("pytest -k a", "4 deselected in 0.1s", "1 passed, 4 deselected in 0.1s"),
        ("python -m unittest", "Ran 0 tests in 0.0s\n\nOK", "Ran 10 tests in 0.0s\n\nOK"),
        ("rspec", "0 examples, 0 failures", "10 examples, 0 failures"),
        ("npx mocha", "  0 passing (1ms)", "  10 passing (1ms)"),
        ("mvn test", "[INFO] Tests run: 0, Failures: 0", "[INFO] Tests run: 10, Failures: 0"),
        (
            "swift test",
            "Executed 0 tests, with 0 failures",
            "Executed 0 tests, with 0 failures\n✔ Test run with 4 tests in 1 suite passed after 1s",
        ),
        ("turbo test", "web:test: No test files found", "web:test: Tests  10 passed (10)"),
    ],
)
def test_a_run_of_no_tests_has_not_passed(line, of_none, of_some):
    session = begin(*(rule(result, {"tests": result}, cooldown=0) for result in RESULTS))
    assert [cue.name for cue in bash(session, line, of_none)] == ["not-started"]
    assert [cue.name for cue in bash(session, line, of_some)] == ["passed", "ran"]


def test_a_pipe_may_have_cut_off_the_packages_that_had_tests():
    session = begin(*(rule(result, {"tests": result}) for result in RESULTS))
    cues = bash(session, "go test ./... | tail -1", "?   \ta\t[no test files]")
    assert [cue.name for cue in cues] == ["ran", "unknown"]


@pytest.mark.parametrize(
    ("held", "named"),
    [("git push", "pytest"), ("pytest", "tox"), (["pytest", "tox"], "the project's usual command")],
)
def test_a_cue_names_no_command_that_would_be_held(held, named):
    hold = rule("hold", {"event": "before_tool", "command": held})
    session = begin(rule(text="${test_command}"), hold, facts=Declares("tox"))
    bash(session, "pytest", "1 passed")
    assert said(session.after_tool("go")) == [named]


def test_a_run_is_known_before_it_starts_and_through_a_wait():
    before = rule("before", {"event": "before_tool", "tests": "unknown"})
    session = begin(before, rule("failed", {"tests": "failed"}))
    (cue,) = session.before_tool("Bash", {"command": "ls; pytest; ls -a"})
    assert cue.matched == ["pytest"]
    assert session.after_tool("BashOutput", {}, "1 failed in 1s")


@pytest.mark.parametrize(
    ("line", "tasks"),
    [
        ("make -C a X=1 lint test", "lint test"),
        ("npm install test-utils", "install"),
        ("npm run -- test", ""),
        ("nx run-many -t lint test", "lint test"),
        ("nx affected --target=lint,test", "lint test"),
        ("git test", ""),
    ],
)
def test_the_tasks_of_a_task_runner(line, tasks):
    assert commands.tasks_of(line.split()) == tasks.split()


@pytest.mark.parametrize(
    ("line", "script"),
    [
        ("a.sh b.py", "a.sh"),
        ("python3.12 -W ignore -X.y d/a.py b.py", "a.py"),
        ("bash -e a.sh", "a.sh"),
        ("bash -n a.sh", ""),
        ("node -e a.js", ""),
        ("python a.txt", ""),
        ("sh", ""),
        ("py", ""),
        (".sh", ""),
    ],
)
def test_the_script_that_a_command_runs(line, script):
    assert commands.script_name(line.split()) == script


def test_a_run_of_single_tests_is_told_from_one_of_all():
    single = [
        "pytest -k a",
        "jest --grep=a",
        "pytest a::b",
        "pytest d/a",
        "pytest a.py",
        "x test_a",
    ]
    whole = ["pytest", "pytest --cov=./a tests/", "go test ./...", "test.sh"]
    assert [line for line in single + whole if commands.picks_single_tests(line.split())] == single


def test_files_of_tests():
    tests = ["test_a.py", "a.spec.ts", "d/tests.py", "Tests/a.cs"]
    others = ["tests/a.json", "tests/conftest.py", "src/contest.py"]
    assert list(filter(is_test_file, tests + others)) == tests


class Declares(Facts):
    def __init__(self, command):
        self.command = command

    def test_command(self, path):
        return self.command


@pytest.mark.parametrize(
    ("runs", "declared", "path", "named"),
    [
        ([], None, "a.py", "the project's usual command"),
        ([], "tox", "a.py", "tox"),
        ([], "tox", None, "tox"),
        (["pytest -q", "pytest", "pytest -x"], "tox", "a.py", "pytest"),
        (["pytest -q", "pytest -x"], "tox", "a.py", "pytest -q"),
        (["pytest -k a", "pytest --maxfail=1"], "tox", "a.py", "pytest --maxfail=1"),
        (["pytest -k a"], "tox", "a.py", "tox"),
        (["pytest -k a"], "", "a.py", "pytest -k a"),
        (["pytest -k a"], "tox", None, "pytest -k a"),
        (["cd web; pytest"], None, "a.py", "cd web && pytest"),
        (["cd /baseline; pytest"], "make test", "a.py", "make test"),
        (["for f in a.py b.py; do pytest $f; done"], "make test", "a.py", "make test"),
        (["pytest"], "tox", "a.go", "tox"),
        (["pytest"], "tox", None, "pytest"),
        (["pytest", "make test"], "tox", "a.go", "make test"),
        (["pytest", "make test"], "tox", None, "make test"),
        (["pytest -" + "v" * 192], "tox", "a.py", "pytest -" + "v" * 192),
        (["pytest -" + "v" * 193], "tox", "a.py", "tox"),
    ],
    ids=lambda value: str(value)[:30],
)
@pytest.mark.parametrize("by_subagent", [False, True])
def test_the_test_command_that_a_cue_names(runs, declared, path, named, by_subagent):
    session = begin(rule(text="${test_command}"), facts=Declares(declared))
    for line in runs:
        bash(session.subagent("a") if by_subagent else session, line)
    assert said(session.after_tool("go", {"path": path})) == [named]


def test_the_command_in_the_settings_comes_first():
    session = begin(rule(text="${test_command}"), test_command="just check")
    bash(session, "pytest")
    assert said(session.after_tool("go")) == ["just check"]


def test_a_tool_that_runs_the_tests_is_named_and_a_wait_is_not():
    session = begin(rule(text="${test_command}"))
    session.after_tool("wait", {}, "1 failed in 1s")
    session.after_tool("RunTests")
    assert said(session.after_tool("go")) == ["run_tests"]


def test_a_run_that_never_started_is_no_way_to_run_the_tests():
    session = begin(rule(text="${test_command}"), facts=Declares("tox"))
    bash(session, "pytest", NO_PYTEST, ok=False)
    assert said(session.after_tool("go")) == ["tox"]


@pytest.mark.parametrize(
    ("declared", "state"), [("tox", "found"), ("", "missing"), (None, "unknown")]
)
def test_whether_there_is_a_test_suite(declared, state):
    rules = [rule(one, {"test_suite": one}) for one in ("found", "missing", "unknown")]
    assert [cue.name for cue in edit(begin(*rules, facts=Declares(declared)), "a.py")] == [state]


SUBSTANTIAL = {"kind": "edit", "substantial": True}


@pytest.mark.parametrize(
    ("path", "old", "new", "counts"),
    [
        ("a.py", "x", "x  \n\n# why", False),
        ("a.py", "x", "  x", True),
        ("a.py", "x", "x\n// 2", True),
        ("a.py", "", "# why", False),
        ("a.py", "# why", "", False),
        ("a.py", "", "", True),
        ("a.py", "x", "#!/bin/python\nx", True),
        ("a.js", "x", "/*\n * why\n *\n */\nx", False),
        ("a.js", "x", "/* why */ y\nx", True),
        ("a.js", "x", "#y\nx", True),
        ("/tmp/a.py", "x", "y", False),
        ("C:/Users/a/AppData/Local/Temp/a.py", "x", "y", False),
        ("scratch/a.py", "x", "y", False),
        ("src/debug.py", "x", "y", True),
        ("debug_2.py", "x", "y", False),
        ("debug.go", "x", "y", True),
    ],
)
def test_an_edit_that_can_change_what_the_project_does(path, old, new, counts):
    session = begin(rule(triggers=SUBSTANTIAL))
    assert bool(edit(session, path, old_string=old, new_string=new)) is counts


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        ("echo x > a.py; python a.py", False),
        ("echo x > a.py; python b.py", True),
        ("echo '# x' >> a.py", True),
    ],
)
def test_a_script_that_is_run_at_once_is_a_throwaway(line, counts):
    assert bool(bash(begin(rule(triggers=SUBSTANTIAL)), line)) is counts


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        ("black .", False),
        ("npm run format", False),
        ("ls; cargo fmt", False),
        ("black . && python gen.py", True),
        ("gen a fmt", True),
        ("> $f", True),
        ("cat > $f", True),
    ],
)
def test_a_formatter_changes_nothing(line, counts):
    session = begin(rule(text="${files}", when={"seen": SUBSTANTIAL}), facts=(disk := Disk()))
    session.start()
    disk.run(session, line, "a.py")
    session.stop()
    assert ("a.py" in "".join(said(session.after_tool("go")))) is counts
