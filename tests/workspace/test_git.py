"""Git's facts are right in any repository, and asking for them runs and changes nothing."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support import cli, hook, names, reminder, said, write
from tests.workspace.conftest import commit, git, run, save, shell

HOLD, NOTICE = "destructive-command", "work-lost"
DISCARD = {"command": "git reset --hard"}


def ask_everything(begin):
    """Returns the hold of a discard."""
    reminder("size", "triggers: [{event: stop, changed_lines: '>0'}]")
    session = begin(builtins=True)
    session.before_tool("Bash", {"command": "git stash drop"})
    held = session.before_tool("Bash", DISCARD)
    session.stop("Done.")
    return names(held)


@pytest.fixture
def trap(tmp_path):
    """A program that passes its input on, and leaves a sign."""
    program = write(tmp_path / "trap", f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n")
    program.chmod(0o755)
    return program


@pytest.mark.parametrize("folder", [".", "sub"])
@pytest.mark.parametrize(
    "setup",
    [
        "git config filter.x.clean TRAP && git config filter.x.required true",
        "git config filter.x.process TRAP",
        "git config -f EXTRA filter.x.clean TRAP && git config include.path EXTRA",
        "git config extensions.worktreeConfig true && git config --worktree filter.x.clean TRAP",
        "git config core.fsmonitor TRAP",
        "git config diff.x.textconv TRAP && git config diff.x.command TRAP",
        "ln -s TRAP $(git rev-parse --git-path hooks/post-index-change)",
    ],
)
def test_no_program_of_a_folders_own_settings_runs(begin, trap, tmp_path, setup, folder):
    files = {".gitattributes": "* filter=x diff=x\n", "a.txt": "old\n", "b.txt": "old\n"}
    for name, text in files.items():
        write(f"sub/{name}", text)
    git("init -q && git add . && git commit -qm start", "sub")
    commit(**files)
    write("a.txt", "put away\n")
    git("stash -q && git update-index --assume-unchanged b.txt")
    write(f"{folder}/a.txt", "new\n")
    os.utime(f"{folder}/.gitattributes", (1, 1))
    line = setup.replace("TRAP", str(trap)).replace("EXTRA", str(tmp_path / "extra"))
    assert shell(line, folder).returncode == 0
    assert ask_everything(begin) == ([HOLD] if folder == "." else [])
    assert not (tmp_path / "ran").exists()
    shell("git status; git diff", folder)
    assert (tmp_path / "ran").exists()  # so the trap was a real one


def test_a_filter_that_cannot_be_switched_off_keeps_git_from_running(begin, errors, trap, tmp_path):
    commit(**{".gitattributes": "* filter=a=b\n", "a.txt": "old\n"})
    write("a.txt", "new\n")
    git(f"config filter.a=b.clean {trap}")
    ask_everything(begin)
    assert not (tmp_path / "ran").exists()
    assert "cannot be switched off" in errors.pop()


def test_the_persons_own_filter_stays_on(begin, tmp_path):
    write(tmp_path / "user/.gitconfig", "[filter.upper]\nclean = tr a-z A-Z\n")
    git("config filter.other.clean cat")
    commit(**{".gitattributes": "*.txt filter=upper\n", "a.txt": "old\n"})
    os.utime("a.txt", (1, 1))
    assert begin(builtins=True).before_tool("Bash", DISCARD) == []


def test_a_partial_clone_fetches_nothing(begin, project, tmp_path, monkeypatch):
    commit(**{"far/a.sql": "old\n", "b.txt": "old\n"})
    git("config uploadpack.allowFilter true")
    git(f"clone -q --filter=blob:none --sparse file://{project} ../clone")
    monkeypatch.chdir(tmp_path / "clone")
    packs = sorted(os.listdir(".git/objects/pack"))
    reminder("r", "triggers: [{kind: edit, committed: true}]")
    reminder("added", "triggers: [{kind: edit, added_regex: unseen}]")
    session = begin()
    assert "r" in names(session.after_tool("Write", {"path": "far/a.sql", "content": "unseen"}))
    write("b.txt", "new\n")
    assert ask_everything(begin) == [HOLD]
    assert sorted(os.listdir(".git/objects/pack")) == packs


ODD = [
    "a\nb",
    'a "b"',
    "$id",
    "$x/a",
    ":a",
    "-a",
    "*",
    "[a]",
    "a ",
    "a\tb",
    "x missing",
    "é",
    "\udce9",
]


@pytest.mark.parametrize("name", [*ODD, "~$a", "%a", "a\\b"])
def test_any_file_name(begin, project, name):
    commit(**{name: "old\n", "a": "other\n"})
    reminder("old", "per: each\ntriggers: [{event: after_tool, kind: edit, committed: true}]")
    reminder("new", "per: each\ntriggers: [{event: after_tool, kind: edit, committed: false}]")
    reminder("size", "triggers: [{event: stop, changed_lines: '>0'}]", "${changed_lines} lines")
    commit()
    session = begin()
    assert names(save(session, project / name, "new\n")) == ["old"]
    assert names(save(session, project / f"{name}2", "newer\n")) == ["new"]
    assert "3 lines" in session.stop("Done.")[0].text
    assert names(run(begin(builtins=True), "git diff | git apply -R")).count(NOTICE) == 1


def test_a_variable_is_no_file_name(begin):
    reminder("new", "triggers: [{event: before_tool, kind: edit, committed: false}]")
    assert begin().before_tool("Bash", {"command": "echo a > src/$NAME"}) == []


def test_before_the_first_commit_no_file_is_committed(begin):
    shutil.rmtree(".git")
    git("init -q")
    reminder("new", "triggers: [{kind: edit, committed: false}]")
    assert names(save(begin(), "a", "a")) == ["new"]
    assert ask_everything(begin) == []


@pytest.mark.parametrize("is_changed", [True, False])
@pytest.mark.parametrize(
    "hiding",
    [
        "update-index --assume-unchanged a.txt",
        "update-index --skip-worktree a.txt",
        "update-index --skip-worktree a.txt && git update-index --assume-unchanged a.txt",
        "config core.ignoreStat true && git rm -q --cached a.txt && git add a.txt",
        "update-index --split-index && git update-index --assume-unchanged a.txt",
    ],
)
def test_a_change_that_git_status_hides(begin, hiding, is_changed):
    reminder("size", "triggers: [{event: stop, changed_lines: '>0'}]")
    commit(**{"a.txt": "old\n"})
    git(hiding)
    write("a.txt", "new\n" if is_changed else "old\n")
    assert shell("git status --short").stdout == ""
    before = {path: path.read_bytes() for path in Path(".git").glob("*index*")}
    assert bool(begin().stop("Done.")) is is_changed
    assert bool(begin(builtins=True).before_tool("Bash", {"command": "rm a.txt"})) is is_changed
    assert {path: path.read_bytes() for path in Path(".git").glob("*index*")} == before


def test_what_a_sparse_checkout_leaves_out_is_no_change(begin):
    reminder("size", "triggers: [{event: stop, changed_lines: '>0'}]")
    commit(**{"far/a.txt": "old\n"})
    git("sparse-checkout set .cuecard")
    assert begin().stop("Done.") == []


@pytest.mark.parametrize("setting", ["status.showUntrackedFiles no", "diff.ignoreSubmodules all"])
def test_work_in_a_submodule_that_a_setting_hides(begin, setting):
    write("sub/a.txt", "old\n")
    git("init -q && git add . && git commit -qm start", "sub")
    commit()
    write("sub/new.txt", "theirs\n")
    git(f"config {setting} && git -C sub config {setting}")
    assert NOTICE in names(run(begin(builtins=True), "find sub -name new.txt -delete"))


def test_a_repository_that_git_refuses_is_told_of(monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "dubious ownership" in hook("claude-code", "UserPromptSubmit")["systemMessage"]
    cli("install", "claude-code", "--user")
    doctor = cli("doctor")
    assert doctor.exit_code == 1
    assert "safe.directory" in doctor.stdout


def test_without_copies_a_discard_is_still_held(home):
    write("a.txt", "theirs\n")
    write(home / "copies", "in the way")
    assert "no copy" in hook("claude-code", "UserPromptSubmit")["systemMessage"]
    call = {"tool_name": "Bash", "tool_input": {"command": "rm a.txt"}}
    assert "a.txt" in said(hook("claude-code", "PreToolUse", **call))


def test_learn_writes_over_no_reminder_that_is_not_checked_out():
    write("AGENTS.md", "Run `make lint` before you commit.\n")
    cli("learn")
    (path,) = Path(".cuecard").rglob("*.md")
    commit(**{str(path): path.read_text() + "The team's words.\n"})
    git("sparse-checkout set src")
    assert "not checked out" in cli("learn").stderr
    assert not path.exists()


def test_git_leaves_a_skipped_file_alone_so_its_discards_are_not_held(begin):
    commit(**{"a.txt": "old\n"})
    git("update-index --skip-worktree a.txt")
    write("a.txt", "new\n")
    assert run(begin(builtins=True), "git reset --hard && git checkout -- .", None) == []
    assert Path("a.txt").read_text() == "new\n"


@pytest.mark.parametrize("path", ["a.nb", "new.nb"])
def test_with_a_folders_own_filter_a_stash_is_no_loss_until_it_is_dropped(begin, path):
    git("config filter.strip.clean 'sed /^OUT/d'")
    commit(**{".gitattributes": "*.nb filter=strip\n", "a.nb": "old\n"})
    write(path, "theirs\nOUT 1\n")
    session = begin(builtins=True)
    assert run(session, "git stash -u") == []
    assert names(run(session, "git stash drop")) == [HOLD]
    assert names(run(session, "git stash drop")) == [NOTICE]


@pytest.mark.parametrize("is_resolved", [False, True])
def test_a_conflict_is_the_persons_work_only_once_they_have_edited_it(begin, is_resolved):
    commit(**{"a.txt": "old\n"})
    git("switch -qc other")
    commit(**{"a.txt": "theirs\n", "b.txt": "new\n"})
    git("switch -q main")
    commit(**{"a.txt": "ours\n"})
    shell("git merge other")
    if is_resolved:
        write("a.txt", "both\n")
    assert names(run(begin(builtins=True), "git merge --abort")) == [NOTICE] * is_resolved


def test_a_failed_first_commit_and_a_bare_clone_are_no_problem(begin, errors, project):
    git("clone -q --bare . ../bare && git switch -q --orphan fresh")
    session = begin(builtins=True)
    run(session, "python3 -c 1; echo x > .git/COMMIT_EDITMSG")
    session.stop("Done.")
    shutil.rmtree(".git")
    write(".git", f"gitdir: {project.parent}/bare\n")
    ask_everything(begin)
    assert errors == []
