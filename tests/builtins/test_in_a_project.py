"""The built-ins and the gate, in a project on disk with real git."""

import os
import subprocess
import sys
import time

import pytest

from cuecard import render
from tests.support import names, todos, write


def git(*words):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run(["git", *identity, *words], check=True, capture_output=True)


@pytest.fixture
def session(make_engine):
    for path in ("app.py", "debug.py", "tests/test_app.py", "web/app.js", "pyproject.toml"):
        write(path, "x = 1\n")
    write("uv.lock", "")
    git("init")
    git("add", ".")
    git("commit", "-m", "Start")
    session = make_engine().session()
    session.prompt("Fix it.")
    return session


def edit(session, path, old="x = 1", new="x = 2"):
    return session.after_tool("Edit", {"file_path": path, "old_string": old, "new_string": new})


def bash(session, command, output="", ok=True, **args):
    return session.after_tool("Bash", {"command": command, **args}, output, ok)


def really(session, command):
    assert session.before_tool("Bash", {"command": command}) == []
    time.sleep(0.02)  # the clock that stamps files is coarse
    subprocess.run(command, shell=True, check=True)
    return bash(session, command)


def test_cues_name_the_projects_command(session):
    assert "with uv run pytest once" in render(edit(session, "app.py"))
    assert "Please run uv run pytest," in render(session.stop("Done."))


@pytest.mark.parametrize(
    ("ran", "named"),
    [
        ("docker compose exec -T web pytest -q | tail", "docker compose exec -T web pytest -q,"),
        ("pytest tests/test_app.py::test_one", "uv run pytest,"),
        ("go test ./...", "uv run pytest,"),
    ],
)
def test_or_the_way_in_which_the_agent_has_run_them_all(session, ran, named):
    bash(session, ran)
    edit(session, "app.py")
    assert f"Please run {named}" in render(session.stop("Done."))


def test_or_the_one_in_the_settings(session, make_engine):
    session = make_engine(settings={"test_command": "./ci"}).session()
    assert "with ./ci once" in render(edit(session, "web/app.js"))
    bash(session, "./ci --fast")
    assert session.stop("Done.") == []


def test_a_tool_that_runs_tests_shows_that_there_are_some(session):
    session.after_tool("run_tests", {})
    edit(session, "web/app.js")
    assert "Please run run_tests," in render(session.stop("Done."))


def test_code_without_tests_gets_no_cue(session):
    assert edit(session, "web/app.js") == session.stop("Done.") == []


@pytest.mark.parametrize("path", ["/tmp/check_once.py", "reproduce_error.py", "check_fix.py"])
def test_a_throwaway_script_is_no_change(session, path):
    assert session.after_tool("Write", {"file_path": path, "content": "x = 1"}) == []
    assert session.stop("Done.") == []


@pytest.mark.parametrize("path", ["debug.py", "billing.py", "src/check_fix.py"])
def test_but_the_projects_own_file_and_a_new_module_are(session, path):
    session.after_tool("Write", {"file_path": path, "content": "x = 2"})
    assert names(session.stop("Done.")) == ["untested-changes"]


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("x = 1", "# Why.\n\nx = 1", False),
        ("x = 1", "# x = 1", True),
        ("x = 1", "    x = 1", True),
        ("a()\nb()", "b()\na()", True),
    ],
)
def test_a_comment_is_no_change(session, old, new, counts):
    assert bool(edit(session, "app.py", old, new)) == counts


def test_nor_is_writing_the_same_text_again(session):
    for text, cues in (("x = 1\n", []), ("x = 2\n", ["test-reminder"])):
        call = ("Write", {"file_path": "app.py", "content": text})
        session.before_tool(*call)
        write("app.py", text)
        assert names(session.after_tool(*call)) == cues


@pytest.mark.parametrize(("task", "cues"), [("fmt", []), ("generate", ["untested-changes"])])
def test_a_generators_edit_counts_and_a_formatters_does_not(session, task, cues):
    write("Makefile", f"{task}:\n\t{sys.executable} -c \"open('app.py', 'a').write('y')\"\n")
    bash(session, "pytest")
    really(session, f"make {task}")
    assert names(session.stop("Done.")) == cues


def test_an_agent_that_tests_by_itself_is_not_reminded(session):
    assert names(edit(session, "app.py")) == ["test-reminder"]
    bash(session, "pytest")
    session.prompt("And the other one.")
    assert edit(session, "app.py") == []


def test_tests_that_never_started(session):
    edit(session, "app.py")
    cues = bash(session, "python -m pytest | tail", "python: No module named pytest")
    assert names(cues) == ["tests-not-started"]
    assert "tests-claimed" in names(session.stop("All tests pass."))


def test_one_languages_tests_do_not_answer_for_anothers(session):
    bash(session, "go test ./... | tail", "--- FAIL: TestA (0.00s)")
    edit(session, "app.py")
    bash(session, "pytest")
    [cue] = session.stop("Done.")
    assert (cue.name, "go test ./..." in cue.text) == ("failing-tests", True)


def test_a_subagents_run_counts(session):
    edit(session, "app.py")
    bash(session.subagent("helper"), "pytest")
    assert session.stop("All tests pass.") == []


def test_a_question_puts_off_a_failing_run_until_the_next_prompt(session):
    bash(session, "pytest", ok=False)
    assert session.stop("Want me to open a PR?") == []
    assert names(session.prompt("Yes.")) == ["failing-tests"]


def test_only_a_manifest_with_a_lock_file_asks_for_it(session):
    edit(session, "web/package.json", "{}", '{"dependencies": {"zod": "^3.0.0"}}')
    assert session.stop("Done.") == []
    edit(session, "pyproject.toml", "x = 1", 'dependencies = ["httpx>=0.27"]')
    assert names(session.stop("Done.")) == ["lock-file"]


def test_a_file_saved_unchanged_has_not_changed(session):
    session.after_tool("Read", {"file_path": "app.py"})
    os.utime("app.py", (1, 1))
    assert session.after_tool("Grep", {"pattern": "x"}) == []
    write("app.py", "x = 7\n")
    assert names(session.after_tool("Grep", {"pattern": "y"})) == ["file-changed"]


@pytest.mark.parametrize(
    ("error", "is_told"),
    [
        ("<tool_use_error>String to replace not found in file.\nString: a. Use b", True),
        ("apply_patch verification failed: Failed to find expected lines in a:\nx, set y", True),
        ("File has been modified since read. Read it again before attempting to write it.", False),
        ("Found 2 matches of the string. To replace all, set replace_all to true.", False),
        ("Failed to edit, 0 occurrences found. Use read_file tool to verify.", False),
    ],
)
def test_a_failed_edit_is_explained_only_once(session, error, is_told):
    assert bool(session.after_tool("Edit", {"file_path": "app.py"}, error, False)) == is_told


def test_nothing_speaks_of_files_or_tests_to_an_agent_that_has_used_neither(session):
    cues = session.after_tool("TodoWrite", {"todos": todos("pending")})
    for mode in ("plan", "default"):
        session.observe(mode=mode, context_used=0.9)
        cues += session.compacted()
    for _ in range(30):
        cues += session.after_tool("lookup_order", {"id": 7}, "Error: no such order", False)
    cues += session.stop("Your lab tests passed.")
    cues += session.after_tool("TodoWrite", {"todos": todos("completed")})
    assert len(set(names(cues))) >= 7
    assert not any(word in render(cues).lower() for word in ("file", "test", "code"))


class TestAnOpenPlan:
    @pytest.fixture(autouse=True)
    def plan(self, session):
        session.after_tool("TodoWrite", {"todos": todos("pending")})

    def test_is_no_reason_to_leave_plan_mode(self, session):
        session.observe(mode="plan")
        assert session.stop("Here is the approach.") == []

    def test_is_set_aside_after_an_interrupt(self, session):
        session.stop("", interrupted=True)
        session.prompt("Drop that. What is 2+2?")
        assert session.stop("4") == []

    def test_that_the_agent_left_does_not_follow_it_from_turn_to_turn(self, session):
        assert names(session.stop("Done.")) == ["plan-open"]
        assert names(session.prompt("File a ticket about the cache.")) == ["plan"]
        assert session.stop("Filed.") == []
        session.prompt("Now continue.")
        assert names(session.stop("Done.")) == ["plan-open"]

    def test_is_not_excused_by_a_server_from_an_earlier_turn(self, session):
        bash(session, "npm run dev", run_in_background=True)
        assert session.stop("It is starting.") == []
        session.prompt("Good.")
        edit(session, "notes.md")
        assert names(session.stop("Done.")) == ["plan-open"]

    def test_waits_for_an_agent_that_the_host_put_in_the_background(self, session):
        session.after_tool("Agent", {"prompt": "Review"}, "Async agent launched successfully.")
        assert session.stop("Waiting on the reviewer.") == []
        session.prompt("<task-notification>done</task-notification>")
        assert names(session.stop("Done.")) == ["plan-open"]

    def test_loses_an_item_that_the_host_does_not_have(self, session):
        session.set_plan([])
        session.after_tool("TaskCreate", {"subject": "A"}, "Task #1 created")
        session.after_tool("TaskUpdate", {"taskId": "1"}, "Task not found", ok=False)
        assert session.stop("Done.") == []


@pytest.mark.parametrize("line", ["git restore app.py", "git checkout -- .", "git reset --hard"])
def test_an_edit_that_was_taken_back_needs_no_test(session, line):
    edit(session, "app.py")
    bash(session, line)
    assert session.stop("It was not needed after all.") == []
    edit(session, "app.py")
    assert names(session.stop("Done.")) == ["untested-changes"]


@pytest.mark.parametrize(
    "line",
    [
        "git restore debug.py",
        "git restore --staged app.py",
        "git checkout -b app",
        "git restore app.py && sed -i s/1/3/ app.py",
        "rm app.py",
    ],
)
def test_an_edit_that_still_stands_needs_a_test(session, line):
    edit(session, "app.py")
    bash(session, line)
    assert "untested-changes" in names(session.stop("Done."))


def test_a_file_that_was_made_and_removed_needs_no_test(session):
    really(session, "mkdir lib && echo 'x = 2' > lib/helper.py")
    really(session, "rm lib/helper.py")
    assert session.stop("Done.") == []


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("x   = 1", "x = 1  # one", False),
        ("x = 1", "    x = 1", True),
        ("f(a, b)", "f(\n    a,\n    b,\n)", False),
        ("f('a b')", "f(\n    'ab',\n)", True),
        ("x = 'a b'", "x = 'a  b'", True),
        ("x = 'a # b'", "x = 'a # c'", True),
    ],
)
def test_layout_and_a_closing_comment_change_no_code(session, old, new, counts):
    edit(session, "app.py", old, new)
    assert bool(session.stop("Done.")) == counts


def test_a_commit_hook_that_runs_the_tests_counts_but_is_not_suggested(session):
    edit(session, "app.py")
    bash(session, "git commit -am fix", "3 passed in 0.1s")
    assert session.stop("Done.") == []
    edit(session, "app.py")
    assert "Please run uv run pytest," in render(session.stop("Done."))


def test_the_agent_may_stop_while_a_monitor_watches(session):
    edit(session, "app.py")
    session.after_tool("Monitor", {"command": "tail -f build.log"}, "Monitor started")
    assert session.stop("I will go on when the build is done.") == []
    session.prompt("<task-notification><event>half way</event></task-notification>", human=False)
    assert session.stop("Half way.") == []
    session.prompt("<task-notification><status>completed</status></task-notification>", human=False)
    assert names(session.stop("Done.")) == ["untested-changes"]


@pytest.mark.parametrize(("last_text", "cues"), [("x = 1", []), ("x = 3", ["untested-changes"])])
def test_an_edit_that_a_second_one_takes_back_needs_no_test(session, last_text, cues):
    for old, new in (("x = 1", "x = 2"), ("x = 2", last_text)):
        session.before_tool("Edit", {"file_path": "app.py", "old_string": old, "new_string": new})
        time.sleep(0.02)
        write("app.py", f"{new}\n")
        edit(session, "app.py", old, new)
    assert names(session.stop("Done.")) == cues


def test_an_edit_that_never_reached_this_disk_is_not_taken_back(session):
    time.sleep(0.02)
    session.before_tool("Edit", {"file_path": "app.py", "old_string": "1", "new_string": "2"})
    edit(session, "app.py")
    assert names(session.stop("Done.")) == ["untested-changes"]


@pytest.mark.parametrize(
    "call", [("Bash", {"rerun": "b1"}), ("mcp__box__execute", {"code": "cd app && pytest"})]
)
def test_a_run_without_a_command_counts(session, call):
    bash(session, "pytest", "1 failed in 0.1s", ok=False)
    edit(session, "app.py")
    session.after_tool(*call, "1 passed in 0.1s")
    assert session.stop("All tests pass.") == []
    assert [command for command, _ in session.state().test_commands.values()] == ["pytest"]


@pytest.mark.parametrize(("file", "cues"), [("main_test.go", ["untested-changes"]), ("try.go", [])])
def test_a_go_file_is_a_test_only_by_its_name(session, file, cues):
    for path in ("go.mod", "main.go", f"test/{file}"):
        write(path, "")
    edit(session, "main.go")
    assert names(session.stop("Done.")) == cues
