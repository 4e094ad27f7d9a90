"""What a replay infers from the calls that it has seen."""

import pytest

from cuecard.calls.reading import call_event
from cuecard.evidence.checkouts import Checkouts
from cuecard.evidence.recorded import RecordedFacts
from cuecard.follow.history import Status
from cuecard.workspace import Layout


def seen(*calls):
    facts = RecordedFacts(Checkouts("/app", [Status("/app")], Layout()))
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


def test_a_test_folder_says_nothing_of_go():
    facts = seen(bash("find .", "./main.go\n./test/try.go"))
    assert facts.test_command("main.go") is None
