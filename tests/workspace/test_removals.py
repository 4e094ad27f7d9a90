"""`removed_regex`, on real files."""

import pytest

from tests.support import cli, names, reminder, write
from tests.workspace.conftest import commit, run, save

TEXT = "def test_a():\n    assert a(1)\n    b()\n"


@pytest.fixture(autouse=True)
def sources(repository):
    write("tests/deep/a.py", TEXT)
    write("docs/a.md", "a")
    commit(**{"t.py": TEXT, "u.py": "u\n", "cut.sh": "sed -i /assert/d t.py\n"})


def watch(event="before_tool", field="removed_regex: assert"):
    reminder("r", f"triggers: [{{event: {event}, {field}}}]\nper: each")


def patch(*lines):
    return {"input": "\n".join(["*** Begin Patch", *lines, "*** End Patch"])}


def swap(old, new):
    return {"file_path": "t.py", "old_string": old, "new_string": new}


CUT = ("*** Update File: t.py", "-    assert a(1)")


@pytest.mark.parametrize(
    ("tool", "args", "fires"),
    [
        ("Edit", swap("    assert a(1)\n", ""), True),
        ("Edit", swap("    b()\n", ""), False),
        ("Edit", swap("    assert a(1)\n    b()", "    b()\n        assert a(1)"), False),
        ("Edit", swap("a(1)", "a(2)"), False),
        ("Edit", swap("sert a", "ync_a"), True),
        ("Edit", swap("b()", "assert b()"), False),
        ("MultiEdit", {"file_path": "t.py", "edits": [swap("assert a(1)", "pass")]}, True),
        ("apply_patch", patch(*CUT), True),
        ("apply_patch", patch("*** Update File: t.py", "     assert a(1)", "-    b()"), False),
        ("apply_patch", patch(*CUT, "*** Update File: u.py", "+assert a(1)"), False),
        ("apply_patch", patch("*** Delete File: t.py"), True),
        ("apply_patch", patch("*** Update File: t.py", "*** Move to: v.py"), False),
        ("Write", {"file_path": "t.py", "content": "b()\n"}, True),
        ("Write", {"file_path": "t.py", "content": "assert a(1)\n"}, False),
        ("Read", {"file_path": "t.py"}, False),
    ],
)
def test_each_edit_tool_shows_what_it_takes_out(begin, tool, args, fires):
    watch()
    assert bool(begin().before_tool(tool, args)) is fires


@pytest.mark.parametrize("event", ["before_tool", "after_tool"])
@pytest.mark.parametrize(
    ("line", "fires"),
    [
        ("rm t.py", True),
        ("git rm -q t.py && git commit -qm x", True),
        ("rm u.py", False),
        ("mv t.py v.py", False),
        ("echo pass > t.py", True),
        ("echo pass >> t.py", False),
        ("cat > t.py <<'E'\nassert a(1)\nE", False),
        ("git show HEAD:t.py > t.py", False),
        ("sed -i 's/assert a/a/' t.py", True),
        ("rm -rf t.py", True),
        ("rm -r tests", True),
        ("rm -r docs", False),
        ("sed -i '/sert a/d' t.py", True),
        ("sed -i '/def/d' t.py", False),
    ],
)
def test_so_does_a_command(begin, event, line, fires):
    watch(event)
    assert bool(run(begin(), line)) is fires


def test_a_write_is_compared_with_the_file_and_not_with_the_last_commit(begin):
    watch("after_tool")
    session = begin()
    assert names(save(session, "t.py", "b()\n")) == ["r"]
    assert save(session, "t.py", "c()\n") == []
    write("new.py", "assert secret\n")
    session.before_tool("Write", {"file_path": "new.py", "content": ""})
    assert "secret" not in str(session.snapshot())
    assert names(save(session, "new.py", "")) == ["r"]
    assert not session.snapshot().get("removed")


@pytest.mark.parametrize(
    ("line", "fires"), [("sed -i 2d t.py", False), ("cp u.py t.py", False), ("cp u.py v.py", True)]
)
def test_what_a_call_does_not_show_is_unknown(begin, line, fires):
    watch(field="kind: edit, not: {removed_regex: assert}")
    assert bool(run(begin(), line)) is fires


@pytest.mark.parametrize(("regex", "fires"), [("assert", True), ("def", False)])
def test_a_script_s_removals_count_in_the_history(begin, regex, fires):
    reminder("r", f"triggers: [{{event: stop}}]\nwhen: {{seen: {{removed_regex: {regex}}}}}")
    session = begin()
    run(session, "sh cut.sh")
    assert bool(session.stop("Done.")) is fires


def test_a_diff_s_header_is_no_removed_line(begin):
    watch()
    diff = "--- a/u.py\n+++ b/u.py\n-u\n--- a/assert.py\n+++ b/assert.py\n+v\n"
    assert begin().before_tool("apply_patch", {"input": diff}) == []


def test_an_example_gives_the_lines_as_old():
    fires = "[{path: a.py, old: assert a}, {kind: delete, path: a.py, old: assert a}]"
    silent = "[{path: a.py, old: b, content: assert a}]"
    examples = f"examples: {{fires: {fires}, silent: {silent}}}"
    reminder("r", f"triggers: [{{removed_regex: assert}}]\n{examples}")
    result = cli("check", "--strict")
    assert result.exit_code == 0, result.output
