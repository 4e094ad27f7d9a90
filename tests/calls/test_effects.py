"""The files that a call touches, the text that it writes, and how it ended."""

import json
from pathlib import PurePosixPath

import pytest

from cuecard.calls import effects
from cuecard.calls.edits import added_text, old_and_new
from cuecard.calls.outcome import read_outcome, settled
from cuecard.calls.reading import call_event, identity, written_text
from cuecard.calls.tools import OwnTool, family_of, kind_of, planner_tools
from cuecard.core import paths
from tests.calls.support import call, files, line

DIFF = "--- a/a.py\t2020\n+++ b/a.py\n@@\n-old\n+new\n--- /dev/null\n+++ b/b.py\n+first\n+second"


def touched(event):
    """Such as `edit a`. A file that is replaced whole is a `write`."""
    return ", ".join(f"{'write' if f.whole else f.kind} {f.relative}" for f in event.files)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x < a > b", "read a, write b"),
        ("x >> a", "edit a"),
        ("cat - '' a > /dev/null", "read a"),
        ("tee a", "write a"),
        ("tee -a a", "edit a"),
        ("sed 1d a", "read a"),
        ("sed -e 1d a", "read a"),
        ("gsed -i '' 1d a", "edit a"),
        ("rm a; rm -r b c/", "delete a, delete b/, delete c/"),
        ("cp a", ""),
        ("cp a b", "write b"),
        ("cp x/a b/", "write b/a"),
        ("mv x/a .", "write a, delete x/a"),
        ("mv -t d a b", "write d/a, write d/b, delete a, delete b"),
        ("git mv a b", "write b, delete a"),
        ("git rm -r a", "delete a/"),
        ("git rm --cached a; git mv -n a b", ""),
        ("cp -t d a", "write d/a"),
        ("cut -f1 a", "search a"),
        ("egrep -l x a", ""),
        ("perl -pi.bak -e x a", "edit a"),
        ("perl -i -p -Mstrict a", "edit a"),
        ("perl -i -Mlocale a", "edit a"),
        ("perl -Ilib -e x a", ""),
        ("perl -p0.i -e x a", ""),
        ("docker exec web cat a", ""),
        (f"git apply <<E\n{DIFF}\nE", "edit a.py, write b.py"),
        (f"git apply --check <<E\n{DIFF}\nE", ""),
        (f"patch --dry-run <<E\n{DIFF}\nE", ""),
        (f"git log <<E\n{DIFF}\nE", ""),
        ("apply_patch '*** Add File: a\n+x'", "write a"),
        ("patch <<E\n--- a/gone\n+++ /dev/null\nE", "delete gone"),
        ("patch <<E\n+x\n-y\n+++ b/a\nE", ""),
    ],
)
def test_what_a_line_touches(text, expected):
    assert touched(line(text)) == expected


@pytest.mark.parametrize(
    ("text", "done"),
    [
        ("rm x; y", True),
        ("y > x", True),
        ("y; cd a && rm x && z", True),
        ("> /dev/null && rm x && y", True),
        ("cd a || rm x; y", False),
        ("y && cd a && rm x && z", False),
        ("y && z; rm x; z", True),
        ("y && z | tee x; z", False),
        ("y | tee x; z", True),
    ],
)
def test_whether_a_command_was_reached_in_a_line_that_failed(text, done):
    assert line(text).files[0].done is done


def test_files_and_their_names_are_bounded():
    many = [f"f{number}" for number in range(1001)]
    assert len(line("rm " + " ".join(many)).files) == 1000
    assert len(call("read_many_files", paths=many).files) == 1000
    assert len(line("rm " + "a" * 5000).files[0].path) == 4096


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("sed -i 's/a/b/;s/c/d/g;2s/e/f/' x", "a\nc\ne", "b\nd\nf"),
        ("sed -i -e s/a/b/ -e s/c/d/ x", "a\nc", "b\nd"),
        ("sed -i '' s/a/b/ sxyx", "a", "b"),
        (r"sed -i 's/\/a\//b\nc\/\/d/' x", "/a/", "b\nc//d"),
        ("sed -i 's/a;//;s//b/' x", "a;\n", "\nb"),
        ("sed -i 's/a/b;s,c,d,/' x", "a", "b;s,c,d,"),
        ("sed -i '/from/,/to/s/a/b/' x", "a", "b"),
        ("sed -i s/a/b x", "a", "b"),
        ("sed -i s x", "", ""),
        (r"sed -i '3a\one\ntwo' x", "", "one\ntwo"),
        ("sed -i '$itop' x", "", "top"),
        ("sed -i 3d x", "", ""),
        ("sed s/a/b/ > x", "", ""),
        (r"echo -e 'a\nb' c > x", "", "a\nb c"),
        ("printf a | cat > x", "", "a"),
        ("echo a; tee x", "", ""),
        ("echo a | sort > x", "", ""),
        ("y; y; echo a | tee x", "", "a"),
        ("tee x <<E\na\nE", "", "a\n"),
        (f"patch <<E\n{DIFF.partition('--- /dev')[0]}E", "old", "new"),
    ],
)
def test_the_old_and_the_new_text_of_a_line(text, old, new):
    event = line(text)
    assert old_and_new(event, event.files[0]) == (old, new)


def test_each_copy_of_a_line_beyond_the_old_ones_is_new():
    event = call("Edit", file_path="a", old_string="x\nx\ny", new_string="x\nx\nx\ny\ny\ny")
    assert added_text(event, event.files[0]) == added_text(event, None) == "x\ny\ny"


@pytest.mark.parametrize(
    ("tool", "args", "expected"),
    [
        ("Write", {"path": "a"}, "write a"),
        ("Write", {"path": "a", "mode": "append"}, "edit a"),
        ("Write", {"path": "a", "append": True}, "edit a"),
        ("Write", '  {"path": "a"}', "write a"),
        ("Write", [("path", "a")], "write a"),
        ("Read", {"path": "", "file": "a"}, "read a"),
        ("Read", {"path": PurePosixPath("a")}, "read a"),
        ("Read", {"files": [{"path": "a"}, {"file_path": "b"}, 7]}, "read a, read b"),
        ("move_file", {"path": "a", "destination": "b"}, "edit b, delete a"),
        ("text_editor", {"command": "view", "path": "a"}, "read a"),
        ("text_editor", {"command": "create", "path": "a"}, "write a"),
        ("text_editor", {"command": "insert", "path": "a"}, "edit a"),
        ("exec_command", {"cmd": "cat a"}, "read a"),
        ("Bash", {"command": "cat a", "workdir": 7, "cwd": "d", "directory": "e"}, "read d/a"),
        ("deploy", {"command": "cat a"}, ""),
        ("apply_patch", DIFF, "edit a.py, write b.py"),
        ("Edit", {"path": "a", "input": "*** Begin Patch\n*** Add File: b"}, "edit a"),
        ("Edit", {"input": "*** Add File: b"}, ""),
        ("deploy", {"input": "*** Begin Patch\n*** Add File: b"}, ""),
    ],
)
def test_what_a_tool_touches(tool, args, expected):
    assert touched(call_event("after_tool", tool, args, {}, "/p", "/p")) == expected


def test_a_patch_answers_to_the_names_of_what_it_does():
    assert call("apply_patch", input=DIFF).names == ["apply_patch", "=patch", "=edit", "=write"]
    event = call("apply_patch", path="a", diff="+new")
    assert "+new" in written_text(event, event.files[0])


def test_a_tool_without_a_command_has_a_folder_too():
    assert call("Read", cwd="/p/web", path="a").folder == "web"
    assert call("run_tests").commands[0].words == ["run_tests"]
    assert call_event("after_tool", 7, None, {}, "/p", "/p").tool == "7"


def test_a_call_is_the_same_in_other_words():
    assert identity(line("a", description="One")) == identity(line("a", description="Two"))
    assert identity(line("a")) != identity(line("b"))


@pytest.mark.parametrize(
    ("tool", "args", "family"),
    [
        ("run", {"command": "a"}, "shell"),
        ("task", {}, "agent"),
        ("update_plan", {"plan": 7}, ""),
        ("read_plan", {}, ""),
        ("mcp__x__y", {}, ""),
        ("task", {"prompt": "a"}, "agent"),
        ("fetch", {}, "fetch"),
        ("fetch", {"url": "a"}, "fetch"),
        ("fetch", {"urls": ["a"]}, "fetch"),
        ("fetch", {"order": 7}, ""),
        ("update_plan", {"plan": '[{"step": "a"}]'}, "todos"),
        ("update_plan", {"plan": '["gold"]'}, ""),
        ("update_plan", {"plan": 'a "step" up'}, ""),
        ("update_plan", {"plan": [{"step": "a"}]}, "todos"),
        ("update_plan", {"plan": [{"tier": "a"}]}, ""),
        ("update_plan", {"plan": ["step"]}, ""),
        ("todo", {"action": "list"}, "todo"),
        ("todo", {"action": "create", "todos": []}, "todo"),
        ("todo", {"action": "create"}, ""),
        ("todo", {"todos": [], "owner": "Ann"}, ""),
        ("mcp__x__list_directory_with_sizes", {}, "list"),
        ("mcp__x__search_in_files_by_text", {}, "grep"),
        ("edit_block", {}, "edit"),
    ],
)
def test_which_tool_a_name_stands_for(tool, args, family):
    assert call(tool, **args).family == family


def test_settings_decide_a_tool_s_kind():
    own = {"bash": "read", "read": "read", "grep": OwnTool("other")}
    found = [(family_of(tool, own), kind_of(tool, own)) for tool in ("Bash", "Read", "Grep")]
    assert found == [("", "read"), ("read", "read"), ("", "")]
    assert files(call("save", {"save": OwnTool("edit")}, file="a")) == [("edit", "a")]
    assert planner_tools(["write_plan", "add_task"]) == {}


@pytest.mark.parametrize(
    ("text", "writes", "restores", "branch"),
    [
        ("echo > $f", True, False, None),
        ("echo > a", False, False, None),
        ("> a", False, False, None),
        ("bash -c ls", False, False, None),
        ("rm a", False, False, None),
        ("rm $f", True, False, None),
        ("xargs rm", True, False, None),
        ("sed -i 1d a", True, False, None),
        ("find . -name a", False, False, None),
        ("find . -delete", True, False, None),
        ("sort a", False, False, None),
        ("sort -o a b", True, False, None),
        ("node --version", False, False, None),
        ("git", False, False, None),
        ("git status", False, False, None),
        ("git stash drop x", False, False, None),
        ("git commit", True, False, None),
        ("git pull", True, True, None),
        ("hg pull", True, False, None),
        ("hg checkout a", True, False, None),
        ("gh pr checkout 7", True, True, ""),
        ("git reset", True, False, None),
        ("git reset --hard", True, True, None),
        ("git restore a", True, True, None),
        ("git restore --staged a", True, False, None),
        ("git restore -SW a", True, True, None),
        ("git checkout -b fix main", True, True, "fix"),
        ("git rebase -b fix", True, True, None),
        ("git branch fix", False, False, None),
        ("git branch -m", False, False, None),
        ("git branch -m fix", False, False, "fix"),
        ("git branch -m old new", False, False, ""),
        ("git switch --detach main", True, True, ""),
        ("git checkout main a", True, True, None),
        ("git checkout main --", True, True, "main"),
        ("git checkout -p main", True, True, None),
        ("git checkout -t origin/fix", True, True, "fix"),
        ("git checkout origin/fix", True, True, ""),
        ("git checkout -- main", True, True, None),
        ("git checkout main~1", True, True, ""),
        ("git switch a.py", True, True, "a.py"),
    ],
)
def test_habits(text, writes, restores, branch):
    command = line(text).commands[0]
    assert effects.may_write_anywhere(command) is writes
    assert effects.restores_files(command) is restores
    assert effects.branch_after(command) == branch


def test_a_path_is_told_from_a_branch():
    files_and_folders = [".", "/a", "src/", "a*", "d/Makefile", "a.x", "v1.py", "a.mp3"]
    branches = ["main", "a.b/c", "v1.x", "10.x", "v1.2", "a.b-c", "v1.2a"]
    for word in files_and_folders + branches:
        (command,) = line(f"git checkout '{word}'").commands
        assert effects.branch_after(command) == (word if word in branches else None)


@pytest.mark.parametrize(
    ("project", "cwd", "path", "expected"),
    [
        ("/p", "/p", "a//b/./c", ("a/b/c", "/p/a/b/c")),
        ("/p", "/p", "a/../b/", ("b/", "/p/b/")),
        ("/p", "/p", "a\\b", ("a/b", "/p/a/b")),
        ("/p", "/p", ".", ("./", "/p")),
        ("/p", "/p", "/a//b", ("/a/b", "/a/b")),
        ("/p", "/p", "/../", ("/", "/")),
        ("/p", "/p", "C:/a", ("C:/a", "C:/a")),
        ("/p", "/p", "a:b", ("a:b", "/p/a:b")),
        ("/p", "/p", "1:/b", ("1:/b", "/p/1:/b")),
        ("/p", "/p", "$d/../a", ("$d/../a", "")),
        ("/p/", "/p/", "a", ("a", "/p/a")),
        ("", "", "./a", ("a", "")),
        ("", "", "../../a", ("../../a", "")),
        ("", "", "/a", ("/a", "/a")),
        ("", "", ".", ("./", "")),
        ("C:\\p", "C:\\p", "/mnt/c/p/a", ("a", "C:/p/a")),
        ("C:\\p", "C:\\p", "/d", ("D:/", "D:/")),
        ("C:\\p", "C:\\p", "/d/a", ("D:/a", "D:/a")),
        ("C:\\p", "C:\\p", "/1/a", ("/1/a", "/1/a")),
        ("C:\\p", "C:\\p", "/tmp/a", ("/tmp/a", "/tmp/a")),
        ("C:\\p", "C:\\p", "c:\\P", ("./", "C:/p")),
        ("//s/p", "//s/p", "/d/a", ("/d/a", "/d/a")),
    ],
)
def test_where_a_path_lies(project, cwd, path, expected):
    assert paths.locate(project, cwd, path) == expected


@pytest.mark.parametrize(
    ("tool", "output", "ok"),
    [
        ("apply_patch", "Exit code: 0", True),
        ("lookup", {"exit_code": 1}, None),
        ("lookup", {"ok": True, "error": "none"}, True),
        ("lookup", {"ok": "fine"}, None),
        ("lookup", {"is_error": True}, False),
        ("lookup", {"isError": False}, None),
        ("lookup", {"status": "error"}, False),
        ("lookup", {"error": 7}, None),
        ("lookup", {"error": ""}, None),
        ("lookup", {"id": 7, "llmContent": "Error: gone"}, False),
        ("lookup", '{"id": 7, "success": false}', False),
        ("lookup", '{"error": "cut of', False),
        ("lookup", '[["success", false]]', None),
        ("lookup", "  Failed to connect", False),
        ("lookup", " " * 194 + "Error:", False),
        ("lookup", " " * 195 + "Error:", None),
        ("read_file", {"name": "x", "success": False}, False),
        ("read_file", '{"error": "gone", "path": "a"}', False),
        ("read_file", '{"success": false, "output": "", "error": null}', False),
        ("read_file", "Failed to do it, said the diary", None),
        ("bash", {"exit_code": True}, None),
        ("bash", json.dumps({"exit_code": 0, "output": "Exit code: 1"}), True),
    ],
)
def test_whether_a_call_failed(tool, output, ok):
    assert settled(tool, output, None) is ok


@pytest.mark.parametrize(
    ("before", "after", "ok"),
    [
        ("\n" * 5, "\n" * 9, False),
        ("\n" * 6, "\n" * 9, None),
        ("\n" * 9, "\n" * 3, False),
        ("\n" * 9, "\n" * 4, None),
        ("x" * 387 + "\n", "\n" * 9, False),
        ("x" * 388 + "\n", "\n" * 9, None),
        ("\n" * 9, "\n" + "x" * 387, False),
        ("\n" * 9, "\n" + "x" * 388, None),
        ("\n" * 9, "\nExit code: 0", True),
        ("Exit code: none\n", "", False),
        ("the ", "", None),
    ],
)
def test_a_status_counts_only_at_an_end_of_the_output(before, after, ok):
    assert read_outcome(f"{before}Exit code: 1{after}") is ok
