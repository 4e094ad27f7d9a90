"""What a replay infers from the calls that it has seen."""

import pytest

from cuecard.core.calls.reading import call_event
from cuecard.evidence.recorded import RecordedFacts


def seen(*calls):
    facts = RecordedFacts("/app")
    for tool, args, output in calls:
        event = call_event("after_tool", tool, args, {}, "/app", "/app")
        event.output = output
        facts.saw(event)
    return facts


def bash(command, output=""):
    return "Bash", {"command": command}, output


def made(path):
    return "Write", {"file_path": path, "content": "x"}, "File created successfully"


READ = ("Read", {"file_path": "/app/a.py"}, "")


@pytest.mark.parametrize(
    ("calls", "command"),
    [
        ([READ], None),
        ([READ, bash("ls", "a.py\ntests\n")], "pytest"),
        ([READ, bash("grep -rn x .", "./pkg/test_a.py:3:x")], "pytest"),
        ([READ, bash("cat notes", "tests/test_a.py")], None),
        ([READ, bash("find .", "./a_test.go")], None),
        ([READ, made("test_idea.py")], None),
        ([bash("ls"), made("a.py")], ""),
        ([made("a.py")], None),
    ],
)
def test_whether_there_are_tests(calls, command):
    assert seen(*calls).test_command("a.py") == command


def test_a_file_exists_once_it_was_seen_and_is_never_known_not_to():
    assert seen(bash("ls", "uv.lock")).exists(["*.lock"]) is True
    assert seen(bash("ls", "uv.lock"), bash("rm uv.lock")).exists(["*.lock"]) is None


def test_what_the_agent_made_is_not_committed_until_it_commits():
    [file] = call_event("after_tool", *READ[:2], {}, "/app", "/app").files
    assert seen(made("a.py")).committed(file) is False
    assert seen(READ, made("a.py")).committed(file) is None
    assert seen(made("a.py"), bash("git commit -am x")).committed(file) is None


def test_the_branch():
    assert seen(bash("git switch -c fix")).branch("") == "fix"


def test_a_minor_folder_that_was_read_in_a_git_project_is_taken_for_committed():
    facts = seen(bash("cat old/a.py src/b.py"))
    assert facts.unsaved("old", bool) is None
    facts.on_branch("main")
    assert facts.unsaved("old", bool) == {}
    assert [facts.unsaved(folder, bool) for folder in ("src", "unread", ".")] == [None] * 3


@pytest.mark.parametrize(
    ("line", "branch", "seems_kept"),
    [
        ("git branch -d fix/a", "origin/fix/a", True),
        ("git log main..fix/v1.2", "fix/v1.2", True),
        ("git log main..fix/a", "origin/main", False),
        ("git log main..fix/a", "fix/b", False),
        ("git branch -D fix/a", "origin/fix/a", False),
    ],
)
def test_a_branch_that_the_agent_has_looked_at_seems_kept(line, branch, seems_kept):
    assert seen(bash(line)).has_own_commits(branch, "") is (False if seems_kept else None)


@pytest.mark.parametrize(
    ("call", "folder", "seems_committed"),
    [
        (bash("ls docs/old"), "docs/old", True),
        (bash("ls .old"), ".old", True),
        (bash("git rm docs/old/a.md"), "docs/old", True),
        (("Grep", {"pattern": "old/index"}, ""), "docs/old", True),
        (bash("rm -r docs/old/a"), "docs/old", False),
        (bash("ls", "old"), "old", False),
        (bash("ls src"), "src", False),
    ],
)
def test_a_minor_folder_that_it_has_looked_at_seems_committed(call, folder, seems_committed):
    facts = seen(bash("git switch -c fix"), call)
    assert facts.unsaved(folder, bool) == ({} if seems_committed else None)


def test_a_test_folder_says_nothing_of_go():
    facts = seen(bash("find .", "./main.go\n./test/try.go"))
    assert facts.test_command("main.go") is None


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("git add a.py && git commit -m x", ["new"]),
        ("git add -A && git commit -m x", []),
        ("git add -A", ["a.py", "new"]),
    ],
)
def test_a_commit_saves_what_a_status_has_listed(line, left):
    facts = seen(bash("git status -s", " M a.py\n?? new/\n"), bash(line))
    assert list(facts.unsaved(".", bool)) == left
