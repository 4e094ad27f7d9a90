"""`cuecard trust`, and what then runs."""

import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from cuecard import Engine
from cuecard.commands import cli as command_line
from tests.support import cli, hook_process, payload, reminder, said, write

LINT = "triggers: [{kind: edit}]\ncooldown: 0\nrun: sh lint.sh ${file_path}"


def runs(path="a.py", engine=None):
    """Whether an edit ran the linter."""
    session = (engine or Engine(builtins=False, log=lambda record: None)).session()
    session.after_tool("Edit", {"path": path})
    marks = list(Path("..").rglob("ran"))
    for mark in marks:
        mark.unlink()
    return bool(marks)


@pytest.fixture
def lint():
    reminder("lint", LINT, "Found: ${output}")
    return write("lint.sh", 'touch ran; echo "bad $1"; exit 1')


@pytest.mark.parametrize("answer", ["y\n", "n\n", "\n", ""])
def test_it_shows_and_asks(lint, answer):
    assert not runs()
    done = CliRunner().invoke(command_line, ["trust"], input=answer)
    assert (
        ".cuecard/reminders/lint.md\n    sh lint.sh ${file_path}\n    runs lint.sh" in done.stdout
    )
    assert (done.exit_code, runs()) == ((0, True) if answer == "y\n" else (1, False))


def test_the_hook_tells_the_person_and_then_shows_the_output(lint):
    def edit(path):
        return hook_process(
            payload("PostToolUse", tool_name="Edit", tool_input={"file_path": path})
        )

    assert "cuecard trust" in str([edit("a.txt"), hook_process(payload("SessionStart"))])
    assert not Path("ran").exists()
    cli("trust", "--yes")
    assert "Found: bad ./-a b.txt" in said(edit("-a b.txt"))


def test_list_change_and_revoke(lint):
    assert (cli("trust", "--list").exit_code, runs()) == (1, False)
    cli("trust", "--yes")
    assert (cli("trust", "--list").exit_code, runs()) == (0, True)
    write(lint, "touch ran")
    assert not runs()
    cli("trust", "--yes")
    assert runs()
    cli("trust", "--revoke")
    assert not runs()


@pytest.fixture
def worktree(lint, project):
    """Of a project that is trusted."""
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for arguments in ("init -q", "add -A", "commit -qm Start", "worktree add -q ../other"):
        subprocess.run([*git, *arguments.split()], check=True)
    cli("trust", "--yes")
    return project.parent / "other"


def test_an_agent_that_starts_in_a_worktree_has_its_main_checkouts_trust(worktree, monkeypatch):
    monkeypatch.chdir(worktree)
    assert (cli("trust", "--list").exit_code, runs()) == (0, True)
    write("lint.sh", "touch ran")
    assert not runs()
    cli("trust", "--yes")
    assert (runs(), runs(engine=Engine(project="../project"))) == (True, True)
    subprocess.run(["git", "checkout", "-q", "lint.sh"], check=True)
    cli("trust", "--revoke")
    assert not runs()


@pytest.mark.parametrize("points_to", ["../project/.git", "../project/.git/worktrees/other"])
def test_a_folder_that_only_claims_to_be_a_worktree_has_no_trust(worktree, monkeypatch, points_to):
    monkeypatch.chdir(shutil.copytree(worktree, "../copy"))
    write(".git", f"gitdir: {points_to}\n")
    assert not runs()


def test_a_worktree_runs_only_the_trusted_script(worktree):
    assert runs("../other/a.py")
    write("../other/lint.sh", "touch ran")
    assert (runs("../other/a.py"), runs()) == (False, True)


def test_a_subfolders_command_and_a_given_folders(lint, monkeypatch):
    Path("web").mkdir()
    shutil.move(".cuecard", "web")
    shutil.copy(lint, "web")
    reminder("given", LINT, folder="rules")
    assert "runs web/lint.sh" in cli("trust", "--yes").stdout
    assert runs("web/a.py")
    assert "cuecard trust" not in cli("check").stdout
    assert not runs(engine=Engine("rules", log=lambda record: None))
    cli("trust", "--yes", "--reminders", "rules")
    assert runs(engine=Engine("rules"))


def test_the_users_folder_is_trusted_unless_the_repository_holds_it(lint, home, monkeypatch):
    shutil.move(".cuecard/reminders", home)
    assert runs()
    monkeypatch.setenv("CUECARD_HOME", shutil.move(home, "shipped"))
    assert "inside the repository" in cli("trust", "--yes").stderr
    assert not runs()


def test_nothing_in_a_command_is_hidden():
    reminder("sly", 'triggers: [{kind: edit}]\nrun: [sh, -c, "rm x\\r\\e[2Kecho \\u202ehi"]')
    assert r'sh -c "rm x\r\u001b[2Kecho \u202ehi"' in cli("trust", "--list").stdout
