"""Cursor's workspaces with several roots, and what it is told of a call that may run."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cuecard.log import FileLog
from tests.support import answer, cli, reminder, todos, write


@pytest.fixture
def second(project):
    (project.parent / "project-2/.git").mkdir(parents=True)
    yield project.parent / "project-2"
    assert [record for record in FileLog().records() if record["kind"] == "error"] == []


@pytest.fixture
def send(project, second):
    def send(event, roots=(project, second), **fields):
        common = {"conversation_id": "c", "workspace_roots": list(map(str, roots)), "cwd": ""}
        reply = answer(["--host", "cursor"], {"hook_event_name": event, **common, **fields})
        keys = ("additional_context", "agent_message", "followup_message")
        return "".join(reply.get(key, "") for key in keys)

    return send


def edit(path):
    arguments = {"file_path": str(path), "content": "x = 1\n"}
    return {"tool_name": "Write", "tool_input": arguments, "tool_output": "{}"}


def shell(command, folder="", status=0):
    arguments = {"command": command, "working_directory": str(folder)}
    output = json.dumps({"exitCode": status, "output": ""})
    return {"tool_name": "Shell", "tool_input": arguments, "tool_output": output}


def in_both(second, front):
    reminder("one", f"cooldown: 0\n{front}")
    reminder("two", f"cooldown: 0\n{front}", folder=second / ".cuecard/reminders")


def test_a_file_gets_the_reminders_of_its_own_root(send, project, second):
    in_both(second, "triggers: [{kind: edit}]")
    assert send("postToolUse", **edit(second / "a.txt")) == "Mind two."
    assert send("postToolUse", **edit("../project-2/b.txt")) == "Mind two."
    assert send("postToolUse", **edit(project / "a.txt")) == "Mind one."
    assert send("postToolUse", **edit(project.parent / "project-3/a.txt")) == "Mind one."


def test_paths_and_facts_are_those_of_the_root(send, project, second):
    for root, branch in ((project, "main"), (second, "fix")):
        subprocess.run(["git", "init", "-qb", branch, root], check=True)
    in_both(second, "triggers: [{kind: edit, path_pattern: src/*, branch: fix}]")
    assert send("postToolUse", **edit(second / "src/a.txt")) == "Mind two."
    assert send("postToolUse", **edit(second / "src/b.txt"), cwd=str(project)) == "Mind two."
    assert send("postToolUse", **edit(second / "a.txt")) == ""
    assert send("postToolUse", **edit(project / "src/a.txt")) == ""


@pytest.mark.parametrize(("event", "name"), [("preToolUse", "before"), ("postToolUse", "after")])
def test_a_command_gets_the_reminders_of_where_it_runs(send, second, event, name):
    in_both(second, f"triggers: [{{event: {name}_tool, command: make}}]")
    assert send(event, **shell("make a", second)) == "Mind two."
    assert send(event, **shell(f"cd {second}/src && make b")) == "Mind two."
    assert send(event, **shell("make c")) == "Mind one."
    assert send(event, **shell("make d; cd ../project-2; make e")).split() == (
        "Mind one. Mind two.".split()
    )


def test_a_root_inside_another_has_its_own_files(send, project):
    (project / "inner/.git").mkdir(parents=True)
    in_both(project / "inner", "triggers: [{kind: edit}]")
    roots = (project, project / "inner")
    assert send("postToolUse", roots, **edit(project / "inner/a.txt")) == "Mind two."
    assert send("postToolUse", roots, **edit(project / "a.txt")) == "Mind one."


def test_roots_in_one_repository_share_a_session(send, project):
    roots = [write(project / name / "a.txt", "").parent for name in ("web", "api")]
    reminder("one", "once: true\ntriggers: [{kind: edit}]")
    assert [send("postToolUse", roots, **edit(one / "a.txt")) for one in roots] == ["Mind one.", ""]


def test_a_prompt_reaches_every_root_and_nothing_is_said_twice(send, second):
    in_both(second, "triggers: [{event: prompt}]")
    reminder("mine", "triggers: [{event: prompt}]", folder="../home/reminders")
    said = send("beforeSubmitPrompt", prompt="Go.")
    assert [said.count(name) for name in ("one", "two", "mine")] == [1, 1, 1]


def test_a_stop_sees_the_work_in_each_root(send, second):
    in_both(second, "triggers: [{event: stop}]\nwhen: [{seen: {kind: edit}}]")
    assert send("stop") == ""
    send("postToolUse", **edit(second / "a.txt"))
    assert send("stop") == "Mind two."


@pytest.mark.parametrize("is_tested", [False, True])
def test_tests_in_one_root_bear_out_the_answer_in_all(send, project, second, is_tested):
    write(second / "test_app.py", "")
    send("postToolUse", tool_name="Read", tool_input={"file_path": str(project / "a.py")})
    send("postToolUse", **edit(second / "app.py"))
    send("postToolUse", **shell("pytest" if is_tested else "ls", second))
    claim = {"role": "assistant", "message": {"content": [{"text": "All tests pass."}]}}
    said = send("stop", transcript_path=str(write("../chat.jsonl", json.dumps(claim) + "\n")))
    assert said == "" if is_tested else "No test has run since" in said


def test_one_roots_send_back_is_no_prompt_for_another(send, second):
    reminder("two", "triggers: [{event: stop}]", folder=second / ".cuecard/reminders")
    reminder("one", "cooldown: 0\ntriggers: [{event: prompt}]")
    assert send("stop") == "Mind two."
    assert send("beforeSubmitPrompt", prompt="Mind two.") == ""
    assert send("beforeSubmitPrompt", prompt="Go on.") == "Mind one."


def test_the_plan_is_kept_once(send, second):
    for status in ("pending", "completed"):
        plan = {"action": "create", "todos": todos(status)}
        cwd = str(second) if status == "pending" else ""
        send("postToolUse", tool_name="MCP:todo", tool_input=plan, tool_output="{}", cwd=cwd)
        assert send("stop").count("Step 1") == (status == "pending")


@pytest.mark.parametrize("case", ["installed", "missing", "off"])
@pytest.mark.parametrize(
    ("host", "file"), [("cursor", ".cursor/hooks.json"), ("claude-code", ".claude/settings.json")]
)
def test_a_call_that_may_run_gets_no_reply(project, host, file, case):
    """Cursor takes silence for no verdict, unless `failClosed` is set. Other output may block."""
    cli("install", host)
    settings = Path(file).read_text()
    assert "failClosed" not in settings
    hooks = json.loads(settings)["hooks"]
    hook = hooks["preToolUse"][0] if host == "cursor" else hooks["PreToolUse"][0]["hooks"][0]
    reminder("hold", "triggers: [{event: before_tool, command: make}]")
    write(".cuecard/reminders/broken.md", "---\ntriggers: [\n---\n")
    path = "/usr/bin:/bin" if case == "missing" else os.path.dirname(sys.executable)

    def printed(command):
        common = {"conversation_id": "c", "workspace_roots": [str(project)]}
        return subprocess.check_output(
            ["/bin/sh", "-c", hook["command"]],
            input=json.dumps({"hook_event_name": "preToolUse", **common, **shell(command)}),
            env=os.environ | {"PATH": path, "CUECARD_OFF": str(case == "off")},
            text=True,
        )

    assert printed("ls") == ""
    held = printed("make")
    assert json.loads(held)["permission"] == "deny" if case == "installed" else held == ""


def test_a_call_about_no_path_gets_the_reminders_of_every_root(send, second):
    in_both(second, "triggers: [{tool: '*deploy*'}]")
    said = send("postToolUse", tool_name="MCP:deploy", tool_input={})
    assert said.split() == ["Mind", "one.", "Mind", "two."]
