"""`repo`, in real clones."""

import pytest

from cuecard.core.facts import REPO_STATES
from cuecard.workspace import Layout, Workspace
from tests.support import cli, cli_json, names, reminder
from tests.workspace.conftest import git, shell

WORK = "git switch -qc fix && echo a > a && git add a && git commit -qm a"
PUSHED = f"{WORK} && git push -qu origin fix"
ON_MAIN = "git switch -q main && echo b > b && git add b && git commit -qm b"
BACK = "git push -q origin main && git switch -q fix"
MERGED = f"{PUSHED} && {ON_MAIN} && git merge -q --no-edit fix && {BACK}"
SQUASHED = (
    f"{PUSHED} && echo c > a && git commit -qam c && git push -q && {ON_MAIN}"
    f" && git merge -q --squash fix && git commit -qm all && {BACK}"
)
BEHIND = f"{ON_MAIN} && git push -q && git reset -q --hard HEAD~"


@pytest.fixture(autouse=True)
def remote(repository):
    git("init -q --bare ../remote && git remote add origin ../remote && git push -qu origin main")
    shell("echo .cuecard > .git/info/exclude")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("true", ""),
        ("touch new", "uncommitted"),
        ("mkdir -p .cuecard && touch .cuecard/ignored", ""),
        ("git switch -qc fix", "behind?"),
        (f"git branch fix && {ON_MAIN} && {BACK} && git rebase -q main", "behind?"),
        (WORK, "unpushed behind?"),
        (f"{WORK} && git push -q origin fix", ""),
        (BEHIND, "behind"),
        (MERGED, "merged"),
        (f"{PUSHED} && git push -q origin fix:main", "merged"),
        (f"{PUSHED} && {ON_MAIN} && git cherry-pick fix && {BACK}", "merged"),
        (f"{MERGED} && git switch -qc next", "behind?"),
        (f"{MERGED} && git reset -q --hard main", ""),
        (f"{MERGED} && git switch -q main && git branch -qD fix && git switch -q fix", "merged"),
        (f"{SQUASHED} && git push -q origin :fix", "unpushed? behind? merged"),
        (f"{PUSHED} && git push -q origin :fix", "unpushed? behind? merged?"),
        (f"{WORK} && git remote remove origin", "unpushed? behind?"),
        ("git checkout -q --detach", "behind? merged?"),
        ("rm -rf .git", "uncommitted? unpushed? behind? merged?"),
    ],
)
def test_the_states_of_a_checkout(project, line, expected):
    assert shell(line).returncode == 0
    facts = Workspace(project.as_posix(), Layout())
    answers = {state: facts.repo("", state) for state in REPO_STATES}
    found = [
        state + "?" * (is_so is None) for state, is_so in answers.items() if is_so is not False
    ]
    assert (" ".join(found), list(facts.problems)) == (expected, [])


@pytest.mark.parametrize(
    ("before", "line", "state", "expected"),
    [
        ("true", "git push", "unpushed", ["no"]),
        ("true", "git add -A && git commit -m a && git push", "unpushed", ["yes"]),
        ("touch a", "git status && git push", "uncommitted", ["yes"]),
        ("touch a", "git add -A && git commit -m a && git push", "uncommitted", []),
        ("true", "echo a > a && git push", "uncommitted", []),
        (BEHIND, "git commit -m a && git push", "behind", ["yes"]),
        (BEHIND, "git pull --rebase && git push", "behind", ["no"]),
        (BEHIND, "git fetch && git rebase && git push", "behind", []),
        (BEHIND, "git push && git pull", "behind", ["yes"]),
        (MERGED, "git switch -c next && git push", "merged", []),
        (f"{MERGED} && git worktree add -q ../w main", "git -C ../w push", "merged", ["no"]),
        (
            "git worktree add -qb w ../w && touch ../w/a",
            "cd ../w; git push",
            "uncommitted",
            ["yes"],
        ),
        ("git worktree add -qb w ../w", "git -C ../w commit -m a; git push", "unpushed", ["no"]),
    ],
)
def test_the_state_is_the_one_where_and_when_the_command_runs(begin, before, line, state, expected):
    assert shell(before).returncode == 0
    push = "event: before_tool, command: git push"
    reminder("yes", f"triggers: {{{push}, repo: {state}}}")
    reminder("no", f"triggers: {{{push}, not: {{repo: {state}}}}}")
    assert names(begin().before_tool("Bash", {"command": line})) == expected


def test_an_example_and_why_can_state_it():
    silent = "[{event: stop, repo: []}, {event: stop, repo: behind}, {event: stop}]"
    examples = f"examples: {{fires: [{{event: stop, repo: unpushed}}], silent: {silent}}}"
    reminder("r", f"triggers: {{event: stop, repo: unpushed}}\n{examples}")
    assert cli("check", "--strict").exit_code == 0
    assert cli_json("why", "r", "--event", "stop", "--repo", "unpushed")["fired"] == ["r"]
    assert cli_json("why", "r", "--event", "stop")["fired"] == []
