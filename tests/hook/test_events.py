"""What the hook makes of the order of events, and what it tells the person."""

import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from cuecard import Engine
from cuecard.log import FileLog
from tests.hook.test_hook import EDIT, PLAN, at, bash
from tests.support import hook, hook_process, payload, reminder, said, write

ALWAYS = "cooldown: 0\ntriggers: "


def session():
    return Engine(store="shared").session("s1")


def test_an_event_that_arrives_twice_counts_once():
    reminder("each", ALWAYS + "[{event: [start, prompt, compact]}, {tool: TaskCreate}]")
    reminder("careful", "triggers: [{event: before_tool, command_pattern: 'mv *'}]")
    task = {"tool_name": "TaskCreate", "tool_input": {"subject": "Polish"}}
    events = [
        ("SessionStart", {"source": "startup"}),
        ("UserPromptSubmit", {"prompt": "Go.", "prompt_id": "p"}),
        ("PostToolUse", {**task, "tool_response": {"task": {"id": "1"}}, "tool_use_id": "a"}),
        ("PreToolUse", {**bash("mv a b"), "tool_use_id": "b"}),
        ("SessionStart", {"source": "compact"}),
        ("Stop", {"prompt_id": "p"}),
    ]
    for event, fields in events:
        assert said(hook("claude-code", event, **fields))
        assert hook("claude-code", event, **fields) == {}
    state = session().state()
    assert (state.turn, state.calls, len(state.plan)) == (1, 1, 1)
    at("claude-code", "after", **bash("ls"), tool_use_id="c")
    assert said(hook("claude-code", "Stop", prompt_id="p"))  # the same payload, but a new stop


@pytest.mark.parametrize("host", ["gemini", "copilot", "qwen"])
def test_the_prompt_after_a_send_back_is_its_echo_whatever_it_says(host):
    at(host, "after", **PLAN)
    for number in range(3):
        assert said(at(host, "stop"))
        for _ in range(2):
            assert at(host, "prompt", prompt="Mangled.", timestamp=f"t{number}") == {}
        at(host, "after", **bash(f"ls {number}"))
    assert at(host, "stop") == {}
    assert "Step 1" in said(at(host, "prompt", prompt="Go on."))


def test_a_held_delegation_leaves_no_subagent_on_gemini():
    reminder("alone", "triggers: [{event: before_tool, tool: invoke_agent}]")
    replies = [at("gemini", "before", tool_name="invoke_agent", timestamp="t") for _ in range(2)]
    assert list(map(said, replies)) == ["Mind alone.", ""]
    at("gemini", "after", **PLAN)
    assert "Step 1" in said(at("gemini", "stop"))


def test_shell_text_is_not_altered_on_gemini():
    reminder("r", "triggers: [{event: [before_tool, after_tool]}]", "Use `make 2>&1 <in`.")
    assert said(at("gemini", "before", **bash("make"))) == "Use `make 2>&1 <in`."


def test_a_server_from_an_earlier_turn_does_not_switch_the_gate_off():
    server = {"id": "b1", "type": "shell", "status": "running", "command": "npm run dev"}
    helper = {"id": "a1", "type": "subagent", "status": "running"}
    started = {"command": "npm run dev", "run_in_background": True}
    at("claude-code", "after", **PLAN)
    at("claude-code", "after", tool_name="Bash", tool_input=started)
    assert at("claude-code", "stop", background_tasks=[server]) == {}
    at("claude-code", "prompt", prompt="Go on.")
    assert at("claude-code", "stop", background_tasks=[server, helper]) == {}
    assert said(at("claude-code", "stop", background_tasks=[server]))


def test_a_stop_in_plan_mode_is_let_go():
    at("claude-code", "after", **PLAN)
    assert at("claude-code", "stop", permission_mode="plan") == {}


def test_the_hosts_task_files_say_what_is_done():
    for id in "123":
        task = {"tool_input": {"subject": f"Task {id}"}, "tool_response": {"task": {"id": id}}}
        at("claude-code", "after", tool_name="TaskCreate", **task)
    for id, status in {"1": "completed", "2": "pending", "9": "pending"}.items():
        write(Path.home() / f".claude/tasks/s1/{id}.json", json.dumps({"id": id, "status": status}))
    assert "✓ Task 1\n☐ Task 2\n\n" in said(at("claude-code", "stop"))


def test_a_twin_in_the_same_response_is_held_too():
    reminder("careful", "triggers: [{event: before_tool, command_pattern: 'mv *'}]")
    made = {"a": "first", "b": "first", "c": "second"}
    lines = [{"message": {"id": made[call], "content": [{"id": call}]}} for call in made]
    path = write("../t.jsonl", "".join(json.dumps(x, separators=",:") + "\n" for x in lines))
    replies = [
        at("claude-code", "before", **bash("mv a b"), tool_use_id=call, transcript_path=str(path))
        for call in made
    ]
    assert list(map(bool, replies)) == [True, True, False]


@pytest.mark.parametrize("subagent", ["", "a1"])
def test_a_twin_is_held_though_the_transcript_is_written_late(subagent):
    reminder("careful", "triggers: [{event: before_tool, command_pattern: 'mv *'}]")
    main = write("../t.jsonl", "")
    own = write("../t/subagents/agent-a1.jsonl", "") if subagent else main
    line = '{"message":{"id":"first","content":[{"id":"a"},{"id":"b"}]}}\n'
    threading.Timer(0.3, own.resolve().write_text, [line]).start()
    fields = {**bash("mv a b"), "transcript_path": str(main), "agent_id": subagent}
    assert all(at("claude-code", "before", **fields, tool_use_id=call) for call in "ab")


def test_a_held_call_can_be_repeated_though_the_transcript_never_shows_it():
    reminder("careful", "triggers: [{event: before_tool, command_pattern: 'mv *'}]")
    fields = {**bash("mv a b"), "transcript_path": str(write("../t.jsonl", ""))}
    replies = [at("claude-code", "before", **fields, tool_use_id=call) for call in "ab"]
    assert list(map(bool, replies)) == [True, False]


@pytest.mark.parametrize(
    ("host", "decision"),
    [("claude-code", "ask"), ("codex", "deny"), ("gemini", "deny"), ("copilot", "ask")],
)
def test_ask_becomes_a_hold_where_a_host_cannot_ask(host, decision):
    reminder("push", "action: ask\ntriggers: [{event: before_tool, command: git push}]")
    reply = at(host, "before", **bash("git push"))
    assert (reply.get("decision") or reply["hookSpecificOutput"]["permissionDecision"]) == decision
    assert said(reply) == "Mind push."


def test_notify_shows_the_person_a_line_for_each_cue():
    for name in "ab":
        reminder(name, ALWAYS + "[{tool: Grep}]")
    assert "systemMessage" not in at("codex", "after", tool_name="Grep")
    write(".cuecard/config.toml", "notify = true")
    lines = at("codex", "after", tool_name="Grep")["systemMessage"].split("\n")
    assert lines == [f"cuecard: {name} fired (after_tool Grep)" for name in "ab"]


def test_cuecard_off_leaves_no_trace(home):
    reminder("r")
    assert hook_process(payload("PostToolUse", **EDIT), env=os.environ | {"CUECARD_OFF": "1"}) == {}
    assert list(home.iterdir()) == []


def test_each_outage_is_told_once_and_logged_with_its_traceback(home):
    def told():
        return "systemMessage" in at("codex", "after", **bash("ls"))

    write(home / "config.toml", f'store = "sqlite:///{home}/disk/state.db"')
    for _ in range(2):
        write(home / "disk", "a file where the folder should be")
        assert [told(), told()] == [True, False]
        (home / "disk").unlink()
        assert not told()
        shutil.rmtree(home / "disk")
    errors = [record for record in FileLog().records() if record["kind"] == "error"]
    assert ["Traceback" in record["traceback"] for record in errors] == [True, True]


def test_no_escape_code_reaches_the_terminal():
    write(".cuecard/reminders/\x1b]0;x\x07\x9b.md", "---\ntriggers: 5\n---\nx")
    assert at("codex", "after", **bash("ls"))["systemMessage"].isprintable()


def test_a_problem_is_logged_once_where_it_cannot_be_shown_and_told_when_it_can():
    reminder("bad", "triggers: 5")
    assert [at("qwen", "after", **bash(f"ls {n}")) for n in range(3)] == [{}] * 3
    assert [record["kind"] for record in FileLog().records()].count("error") == 1
    assert "bad.md" in at("qwen", "stop")["systemMessage"]


@pytest.mark.parametrize(
    ("host", "notice", "reply"),
    [
        ("claude-code", '{"text":"[Request interrupted by user]"}', '{"stop_reason":"end_turn"}'),
        ("codex", '{"type":"turn_aborted"}', '{"type":"task_complete"}'),
        ("gemini", '{"type":"info","content":"Request cancelled."}', '{"type":"gemini"}'),
        ("copilot", '{"type":"abort"}', '{"type":"assistant.message"}'),
    ],
)
def test_an_interrupt_that_shows_only_in_the_transcript(host, notice, reply):
    for name, lines in {"long ago": [notice, reply], "just now": [reply, notice]}.items():
        path = str(write("../events.jsonl", "\n".join(lines) + "\n"))
        at(host, "after", **PLAN, session=name)
        at(host, "prompt", prompt="Drop that. What is 2+2?", transcript_path=path, session=name)
        assert bool(at(host, "stop", session=name)) == (name == "long ago")


def test_the_person_is_told_when_the_hook_gives_up():
    stuck = (
        "import time; from cuecard.clis import hook;"
        " hook.DEADLINE_SECONDS = 2;"
        " hook.Responder._engine = lambda *_: time.sleep(60); hook.run([])"
    )
    given = json.dumps(payload("PostToolUse", **EDIT))
    printed = subprocess.check_output([sys.executable, "-c", stuck], input=given, text=True)
    assert json.loads(printed) == {"systemMessage": "cuecard: the hook gave up after 2 seconds"}
