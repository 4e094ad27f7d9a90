"""Tools under their many names, what they add to a file, and whether they failed."""

import pytest

from cuecard.calls.edits import added_text
from cuecard.calls.outcome import settled
from cuecard.calls.tools import OwnTool, planner_tools
from tests.calls.support import call, files, line
from tests.support import write

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n kept\n-moved\n+  moved\n+new\n*** End Patch"


@pytest.mark.parametrize("style", ["mcp__{}__{}", "mcp_{}_{}", "{}_{}", "{}-{}", "MCP:{1}"])
@pytest.mark.parametrize(
    ("server", "tool", "args"),
    [
        ("filesystem", "write_file", {"path": "a.py", "content": "new"}),
        ("fs", "edit_file", {"path": "a.py", "edits": [{"oldText": "x", "newText": "x\nnew"}]}),
        ("serena", "replace_symbol_body", {"relative_path": "a.py", "body": "new"}),
        ("serena", "replace_content", {"relative_path": "a.py", "needle": "x", "repl": "new"}),
        ("desktop-commander", "edit_block", {"file_path": "a.py", "new_string": "new"}),
    ],
)
def test_mcp_file_tools_under_each_prefix(style, server, tool, args):
    event = call(style.format(server, tool), **args)
    assert files(event) == [("edit", "a.py")]
    assert added_text(event, event.files[0]) == "new"


@pytest.mark.parametrize("tool", ["mcp__github__delete_file", "gdrive_read_file", "rewrite_file"])
def test_a_file_elsewhere_is_none_of_ours(tool):
    assert call(tool, path="a.py").kind == ""


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        ("create", {"path": "a.py", "file_text": "new"}),
        ("edit", {"filePath": "a.py", "oldString": "x", "newString": "x\nnew"}),
        ("StrReplace", {"path": "a.py", "old_string": "x", "new_string": "new\nx"}),
        ("Edit", {"input": PATCH}),
        ("apply_patch", {"patchText": PATCH}),
        ("Bash", {"command": "echo new >> a.py"}),
        ("Bash", {"command": "echo new | tee a.py"}),
        ("Bash", {"command": "sed -i '/a/s|old|new|g' a.py"}),
        ("Bash", {"command": "perl -pi -e 's/old/new/' a.py"}),
    ],
)
def test_only_what_an_edit_adds(tool, args):
    event = call(tool, **args)
    assert files(event) == [("edit", "a.py")]
    assert added_text(event, event.files[0]) == "new"


def test_a_whole_file_is_compared_with_what_it_held():
    event = call("Write", file_path="a", content="x\ny\nx")
    assert added_text(event, event.files[0], before="x\ny") == "x"
    event = line("echo x >> a")
    assert added_text(event, event.files[0], before="x") == "x"


def test_a_users_own_tool_names_its_arguments():
    own = {"save": OwnTool("edit", ("doc",), ("words",))}
    event = call("Save", own, doc="a.md", words="new", text="other")
    assert (files(event), added_text(event, event.files[0])) == ([("edit", "a.md")], "new")


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        ("add_task", {"content": "Buy milk"}),
        ("remove_task", {"task_id": "1"}),
        ("update_plan", {"plan": "gold"}),
        ("write_plan", {"text": "Open in Paris"}),
        ("todo", {"action": "create", "title": "Buy milk"}),
        ("task", {"id": 7}),
        ("delegate", {"ticket": 7, "to": "Ann"}),
        ("create", {"name": "Ann"}),
        ("delete", {"id": 7}),
    ],
)
def test_a_business_tool_with_an_everyday_name_is_just_a_tool(tool, args):
    event = call(tool, **args)
    assert (event.kind, event.family) == ("", "")


def test_what_makes_an_everyday_name_a_plan_tool():
    steps = [{"step": "a", "status": "pending"}]
    assert call("update_plan", plan=steps).kind == "plan"
    assert call("update_plan", {"update_plan": "other"}, plan=steps).kind == ""
    assert call("add_task", planner_tools(["write_plan", "read_plan"])).family == "task-add"
    assert planner_tools(["add_task", "remove_task"]) == {}


@pytest.mark.parametrize(
    ("tool", "output", "ok"),
    [
        ("bash", "x\n<exited with exit code 3>", False),
        ("bash", {"llmContent": "Output: x\nExit Code: 1"}, False),
        ("bash", {"success": True, "output": {"returncode": 2}}, False),
        ("bash", {"output": "Error: x", "metadata": {"exit": 0}}, True),
        ("bash", {"outcome": {"type": "timeout"}}, False),
        ("shell", '{"output": "", "exitCode": 1}', False),
        ("bash", "Failed to find x, so using y", None),
        ("mine", "Exit code: 1", False),
        ("lookup", "Exit code: 1", None),
        ("lookup", {"isError": True, "content": []}, False),
        ("lookup", {"error": "no such order"}, False),
        ("lookup", '{"error": null, "id": 7}', None),
        ("lookup", '{"success": false}', False),
        ("lookup", {"status": "failed", "payment": 7}, None),
        ("lookup", "Error invoking tool 'lookup'", False),
        ("read_file", '{"name": "x", "success": false}', None),
    ],
)
def test_whether_a_call_failed(tool, output, ok):
    assert settled(tool, output, None, {"mine": "shell"}) is ok
    assert settled(tool, output, True) is True


def test_a_planners_other_tools_count_once_it_has_written_a_plan(make_engine):
    session = make_engine().session()
    session.after_tool("add_task", {"content": "Buy milk"})
    assert session.plan == []
    session.after_tool("write_plan", {"items": [{"content": "A"}]})
    session.after_tool("add_task", {"content": "B"})
    assert [item["content"] for item in session.plan] == ["A", "B"]


def test_settings_can_say_that_a_tool_is_no_plan_tool(make_engine):
    write(".cuecard/config.toml", '[kinds]\nother = ["TodoWrite"]\n')
    session = make_engine().session()
    session.after_tool("TodoWrite", {"todos": [{"content": "Buy milk", "status": "pending"}]})
    assert session.plan == []
