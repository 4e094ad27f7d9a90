"""Trigger fields that look at the project, in real repositories."""

import os
import shutil
import sys

import pytest

from tests.support import cli, cli_json, names, reminder, write
from tests.workspace.conftest import commit, git, run, save

COMMIT = "{event: before_tool, command: git commit, branch: main}"


def held(session, line):
    return names(session.before_tool("Bash", {"command": line}))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git commit -m a", ["r"]),
        ("git checkout -b fix && git commit -m a", []),
        ("git commit -m a && git checkout -b fix", ["r"]),
        ("git switch - && git commit -m a", []),
        ("cd ../other && git commit -m a", []),
        ("git -C ../other commit -m a", []),
        ("cd $DIR && git commit -m a", []),
    ],
)
def test_the_branch_is_the_one_where_the_command_runs(begin, line, expected):
    git("worktree add -q -b side ../other")
    reminder("r", f"triggers: [{COMMIT}]")
    assert held(begin(), line) == expected


@pytest.mark.parametrize(("line", "expected"), [("git switch -c fix &&", ["r"]), ("", [])])
def test_a_not_around_the_branch_follows_the_line_too(begin, line, expected):
    reminder("r", "triggers: [{event: before_tool, command: git commit, not: {branch: main}}]")
    assert held(begin(), f"{line} git commit") == expected


def test_a_detached_head_is_on_no_branch(begin):
    reminder("r", f"triggers: [{COMMIT}]")
    git("checkout -q --detach")
    assert held(begin(), "git commit") == []


@pytest.mark.parametrize("fact", ["branch: main", "not: {branch: main}", "not: {branch: other}"])
def test_an_unknown_fact_never_matches_and_why_says_so(begin, fact):
    shutil.rmtree(".git")
    reminder("r", f"triggers: [{{event: before_tool, command: git commit, {fact}}}]")
    assert held(begin(), "git commit") == []
    assert "cannot be known" in cli("why", "r", "--command", "git commit").stdout


def test_files_on_another_machine_have_no_facts(make_engine):
    reminder("r", f"triggers: [{COMMIT}]")
    assert held(make_engine().session(watch_files=False), "git commit") == []


@pytest.mark.parametrize("with_git", [True, False])
@pytest.mark.parametrize(
    ("glob", "expected"),
    [("uv.lock", []), ("api/uv.lock", ["r"]), ("**/uv.lock", ["r"]), ("*.toml", [])],
)
def test_exists(begin, glob, expected, with_git):
    commit(**{"api/uv.lock": "", "gone.toml": ""})
    os.remove("gone.toml")
    if not with_git:
        shutil.rmtree(".git")
    reminder("r", f"triggers: [{{event: before_tool, command: pip install, exists: '{glob}'}}]")
    assert held(begin(), "pip install x") == expected


def test_a_name_means_the_same_in_exists(begin):
    write("tests/test_cart.py", "")
    trigger = "{kind: edit, path_pattern: 'src/<mod>.py', not: {exists: 'tests/test_<mod>.py'}}"
    reminder("r", f"triggers: [{trigger}]", "No tests for ${mod}.")
    session = begin()
    assert save(session, "src/cart.py", "a") == []
    assert "No tests for tax." in save(session, "src/tax.py", "a")[0].text


def test_committed(begin):
    commit(**{"m/1.sql": "a"})
    write("m/2.sql", "b")
    git("add m/2.sql")
    reminder("r", "triggers: [{event: before_tool, kind: edit, committed: true}]")
    session = begin()
    assert [names(save(session, f"m/{n}.sql", "c")) for n in (1, 2, 3)] == [["r"], [], []]


@pytest.mark.parametrize("event", ["before_tool", "after_tool"])
def test_a_rewritten_file_adds_only_its_new_lines(begin, event):
    write("a.ts", "let a: any\n")  # not committed, so only the disk knows
    reminder("r", f"per: each\ntriggers: [{{event: {event}, added_regex: ': any'}}]")
    session = begin()
    assert save(session, "a.ts", "let a: any\nlet b = 1\n") == []
    assert names(save(session, "a.ts", "let a: any\nlet b: any\n")) == ["r"]


def test_without_a_look_before_the_call_the_last_commit_says_what_is_new(begin):
    commit(**{"a.ts": "let a: any\n"})
    reminder("r", "triggers: [{added_regex: ': any'}]")
    session = begin()
    assert session.after_tool("Write", {"path": "a.ts", "content": "let a: any\nb\n"}) == []
    assert session.after_tool("Write", {"path": "a.ts", "content": "let a: any\nlet b: any\n"})


@pytest.mark.parametrize("event", ["before_tool", "after_tool"])
@pytest.mark.parametrize(
    ("old", "new", "fires"),
    [
        ("    return 1", "    print(a)\n    return 1", True),
        ("log(b)", "print(b)", True),
        ("    return 1", "    # print(a)\n    return 1", False),
        ("    return 1", "    return 'print(a)'", False),
        ("    Usage:", "    Usage:\n    print(f())", False),
        ("    print(old)\n    log(b)", "    # print(old)\n    print(old)\n    log(c)", False),
    ],
)
def test_syntax_is_found_only_in_added_code(begin, event, old, new, fires):
    code = 'def f():\n    """\n    Usage:\n    """\n    print(old)\n    log(b)\n    return 1\n'
    write("a.py", code if event == "before_tool" else code.replace(old, new))
    reminder("r", f"triggers: [{{event: {event}, syntax: print($$$)}}]")
    tell = getattr(begin(), event)
    assert bool(tell("Edit", {"file_path": "a.py", "old_string": old, "new_string": new})) == fires


def test_code_without_a_word_of_the_pattern_is_not_parsed(begin, monkeypatch):
    monkeypatch.setitem(sys.modules, "ast_grep_py", None)
    reminder("r", "triggers: [{kind: edit, not: {syntax: print($$$ARGS)}}]")
    assert names(save(begin(), "a.py", "log(args)")) == ["r"]


@pytest.mark.parametrize(
    ("pattern", "path", "code"),
    [("$A == $A", "a.py", "x == x"), ("echo $A;", "a.php", "<?php ECHO 1;")],
)
def test_a_pattern_may_match_without_its_own_letters(begin, pattern, path, code):
    reminder("r", f"triggers: [{{syntax: '{pattern}'}}]")
    assert names(save(begin(), path, code)) == ["r"]


def test_without_the_syntax_extra_the_other_reminders_work(begin, errors, monkeypatch):
    monkeypatch.setitem(sys.modules, "ast_grep_py", None)
    reminder("r", "triggers: [{syntax: print($$$)}]")
    reminder("other")
    assert names(save(begin(), "a.py", "print(1)")) == ["other"]
    assert "cuecard[syntax]" in errors.pop()
    assert "cuecard[syntax]" in cli_json("check")[0]["cause"]


def test_changed_lines_count_new_files_but_not_lock_files(begin):
    reminder("r", "triggers: [{event: stop, changed_lines: '>10'}]", "${changed_lines} lines.")
    commit(**{"a.py": "old\n" * 3})
    write("a.py", "new\n" * 3)
    write("uv.lock", "x\n" * 500)
    write("b.py", "b\n" * 4)
    session = begin()
    assert session.stop("Done.") == []
    write("b.py", "b\n" * 5)
    assert "11 lines." in session.stop("Done.")[0].text


@pytest.fixture
def fake_git(tmp_path, monkeypatch):
    def install(script):
        write(tmp_path / "bin/git", f"#!/bin/sh\n{script}\n").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")

    return install


@pytest.mark.parametrize("script", ["exit 1", "exec sleep 600"])
def test_a_broken_or_slow_git_means_unknown(begin, errors, fake_git, monkeypatch, script):
    commit(**{"a.sql": ""})
    monkeypatch.setattr("cuecard.workspace.git_process.SECONDS_AN_EVENT", 0.1)
    reminder("yes", "triggers: [{kind: edit, committed: true}]")
    reminder("no", "triggers: [{kind: edit, committed: false}]")
    reminder("plain")
    fake_git(script)
    assert names(save(begin(), "a.sql", "b")) == ["plain"]
    assert "git gave no answer" in errors.pop()
    errors.clear()


def test_git_is_asked_only_when_all_else_matches(begin, fake_git, tmp_path):
    front = "triggers: [{path_pattern: '*.sql', committed: false}]\nunless: {seen: {command: ls}}"
    reminder("r", front)
    fake_git(f"touch {tmp_path}/asked")
    session = begin()
    save(session, "a.py", "")
    run(session, "ls")
    save(session, "a.sql", "")
    assert not (tmp_path / "asked").exists()
    save(begin(), "a.sql", "")
    assert (tmp_path / "asked").exists()


def test_a_command_runs_only_once_it_is_trusted(begin, errors):
    write("lint.sh", 'echo "<b>bad</b> $1"; touch ran; exit 1')
    reminder("r", "run: sh lint.sh ${file_path}\ntriggers: [{kind: edit}]", "Lint:\n${output}")
    assert save(begin(), "a.py", "") == []
    assert "cuecard trust" in errors.pop()
    assert cli("check", "--strict").exit_code == 0
    assert "if `sh lint.sh" in cli("why", "r", "--kind", "edit", "--path", "a.py").stdout
    assert not os.path.exists("ran")

    cli("trust", "--yes")
    session = begin()
    for path in ("a.py", "b.py"):
        assert f"&lt;b>bad&lt;/b> {path}" in save(session, path, "")[0].text.replace("./", "")


def test_a_command_that_passes_gives_no_cue(begin, home):
    reminder("r", "run: test -s ${file_path}\ntriggers: [{kind: edit}]", folder=home / "reminders")
    session = begin()
    assert save(session, "full.py", "a") == []
    assert names(save(session, "empty.py", "")) == ["r"]
