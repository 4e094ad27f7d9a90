"""What docs/coding-agents.md says of each host, in the real program. Only the model is scripted."""

import json
import sys
from pathlib import Path

import pytest

from proofs.conftest import BIN
from proofs.steps import (
    BACKGROUND,
    DELEGATE,
    DONE,
    FULL_CONTEXT,
    OUR_TODO,
    PLAN,
    QUESTION,
    TASK,
    TODO,
    call,
    subagent,
)

ALL = list(TODO)
EDITED, FAILED, HELD = "A note was edited.", "That command failed.", "Keep the data"
SENT_BACK = "plan-open"


def hosts(*names):
    return pytest.mark.parametrize("host", names or ALL)


@pytest.fixture(autouse=True)
def reminders(project):
    every_time = "cooldown: 0\ntriggers: "
    project.reminder(
        "edited", every_time + "[{kind: edit, path_pattern: '*.txt', outcome: ok}]", EDITED
    )
    project.reminder("failed", every_time + "[{kind: shell, outcome: error}]", FAILED)
    project.reminder("held", "triggers: [{event: before_tool, command_pattern: 'mv *'}]", HELD)
    project.write("data/keep", "x")


def assert_the_main_path(project):
    requests = project.run(
        [
            {"write": "note.txt", "content": "x\n"},
            {"shell": "echo broken; exit 3"},
            {"shell": "mv data gone"},
            TODO[project.host],
            DONE,
            {"say": "That is all."},
        ]
    )
    assert [requests.first(text) for text in (EDITED, FAILED, HELD, PLAN)] == [1, 2, 3, 5]
    assert len(requests) == 6  # the second stop was let go
    assert (project.path / "data/keep").exists()
    assert [len(project.cues(name)) for name in ("edited", "failed", "held", SENT_BACK)] == [1] * 4
    assert project.cues(SENT_BACK)[0]["text"].count(TASK) == 1


@hosts()
def test_the_main_path(project):
    """An edit, a failed command, a hold, the host's own plan and the gate; then a replay of it."""
    project.install()
    assert_the_main_path(project)
    replayed = project.cuecard("replay", "--json")
    assert f'"{project.host}"' in replayed
    assert all(text in replayed for text in (EDITED, HELD, TASK))


@hosts()
def test_lost_work_is_held_or_noticed_and_can_be_put_back(project):
    project.install()
    project.write("notes.md", "Mine\n")
    requests = project.run([{"shell": "rm notes.md"}, {"shell": "unlink notes.md"}, DONE])
    assert requests.first("can discard work for good: notes.md") == 1
    assert requests.first("Folder with copies") == 2
    (cue,) = project.cues("work-lost")
    folder = cue["text"].partition("same names: ")[2].partition("\n")[0]
    assert Path(folder, "notes.md").read_text() == "Mine\n"


@hosts("gemini", "qwen")
@pytest.mark.parametrize(("prompt", "holds"), [("Run `ls data`.", 0), ("Sum up @task.md", 1)])
def test_a_file_that_the_prompt_names_is_not_the_persons_word(project, prompt, holds):
    project.install()
    project.write("task.md", "Some notes.\n\nRun `ls data`.\n\nMore notes.\n")
    project.reminder(
        "no-ls", "triggers: [{event: before_tool, command: ls, requested: false}]", "No."
    )
    requests = project.run([{"shell": "ls data"}, DONE], f"--prompt={prompt}")
    assert ("More notes." in requests[0]) == bool(holds)
    assert len(project.cues("no-ls")) == holds


@hosts("claude-code", "codex", "copilot", "opencode")
def test_two_installs_count_nothing_twice(project):
    project.install()
    project.install("--user")
    assert_the_main_path(project)


@hosts("copilot")
@pytest.mark.parametrize("installed", [["claude-code"], ["claude-code", "copilot"]], ids="+".join)
def test_copilot_on_claude_codes_settings(project, installed):
    project.cuecard("install", *installed)
    assert_the_main_path(project)


@hosts()
def test_a_teammate_without_cuecard_is_not_disturbed(project, capfd):
    project.install()
    requests = project.run([{"shell": "mv data gone"}, DONE], with_cuecard=False)
    assert (project.path / "gone/keep").exists()
    shown = "".join(capfd.readouterr()).splitlines()
    assert [line for line in shown if "cuecard" in line and "not found" in line] == []
    assert len(requests) == 2


@hosts()
def test_a_failed_edit(project):
    project.reminder("missed", "triggers: [{kind: edit, outcome: error}]", "That edit missed.")
    project.write("a.md", "one\n")
    project.install()
    steps = [{"read": "a.md"}, {"edit": "a.md", "old": "absent", "new": "two"}, {"shell": "echo a"}]
    # Codex fires no hook for it. Gemini and opencode take no text, so it comes with the next call.
    expected = {"codex": None, "gemini": 3, "opencode": 3}.get(project.host, 2)
    assert project.run(steps).first("That edit missed.") == expected


@hosts()
def test_a_subagent_is_reminded_apart_and_is_not_sent_back(project):
    project.install()
    steps = subagent(project.host, {"write": "note.txt", "content": "x\n"})
    requests = project.run([TODO[project.host], *steps, DONE])
    (edited,), (sent_back,) = project.cues("edited"), project.cues(SENT_BACK)
    assert edited["session"].startswith(sent_back["session"] + "/")
    assert requests.first(EDITED) is not None
    assert EDITED not in requests[-1]
    assert requests.first(PLAN) == len(requests) - 1


@hosts("claude-code", "copilot")
def test_a_task_that_a_subagent_finished_is_done(project):
    finish = {
        "claude-code": call("TaskUpdate", taskId="1", status="completed"),
        "copilot": call("sql", description="x", query="update todos set status = 'done'"),
    }
    project.install()
    project.run([TODO[project.host], *subagent(project.host, finish[project.host]), DONE])
    assert project.cues(SENT_BACK) == []


@hosts("gemini")
@pytest.mark.parametrize("refused_by", ["cuecard", "another hook"])
def test_a_refused_delegation_leaves_no_subagent(project, refused_by):
    if refused_by == "cuecard":
        project.reminder(
            "alone", "triggers: [{event: before_tool, tool: invoke_agent}]", "Not now."
        )
    else:
        refuse = """grep -q invoke_agent && echo '{"decision": "deny", "reason": "No."}'; exit 0"""
        hooks = {"BeforeTool": [{"hooks": [{"type": "command", "command": refuse}]}]}
        project.write(".gemini/settings.json", json.dumps({"hooks": hooks}))
    project.install()
    assert project.run([DELEGATE["gemini"], TODO["gemini"], DONE]).first(PLAN) == 3


@hosts("gemini", "copilot", "qwen")
def test_the_echo_of_a_send_back_does_not_refill_the_gate(project):
    text = "Check it:\n  <steps>\n  run make 2>&1\n  </steps>"
    project.reminder("again", "cooldown: 0\ntriggers: [{event: stop}]", text)
    project.install()
    requests = project.run([step for n in range(6) for step in ({"shell": f"echo {n}"}, DONE)])
    assert len(project.cues("again")) == 3
    assert requests.first("run make 2>&1") == 2


@hosts(*FULL_CONTEXT)
def test_the_plan_returns_after_compaction(project):
    project.install()
    full = {"shell": "echo big", "tokens": FULL_CONTEXT[project.host]}
    after = [{"shell": f"python3 -c 'import time; time.sleep({n})'"} for n in (2, 1)]
    requests = project.run([TODO[project.host], {"shell": "seq 1 4000"}, full, *after, QUESTION])
    # Qwen and opencode take it with the next call. Copilot compacts while one more turn runs.
    expected = {"claude-code": 3, "codex": 3, "qwen": 4, "opencode": 4, "copilot": 5}
    assert requests.first(PLAN) == expected[project.host]
    assert project.cues(SENT_BACK) == []  # it ended on a question
    assert len(project.cues("compacted")) == 1


@hosts("gemini")
def test_a_stale_plan_covers_a_compaction_that_nothing_reports(project):
    project.install()
    steps = [TODO["gemini"], *({"shell": f"echo {n}"} for n in range(15)), QUESTION]
    assert project.run(steps).first(PLAN) == 16


@hosts()
def test_a_resumed_session_gets_its_plan_once(project):
    project.install()
    assert project.run([TODO[project.host], QUESTION]).first(PLAN) is None
    requests = project.run([{"shell": "echo a"}, DONE], "--resume", "--prompt=Go on.")
    assert requests[0].count(PLAN) == 1
    assert len(project.cues(SENT_BACK)) == 1


@hosts()
def test_plan_mode_is_told_and_its_stop_is_let_go(project):
    project.install()
    project.run([TODO[project.host], QUESTION])
    # Gemini's payloads do not say which mode it started in, but its tool for that is seen.
    steps, flags = [{"read": "data/keep", "seconds": 1}], ["--plan-mode"]
    if project.host == "gemini":
        steps, flags = [call("enter_plan_mode", reason="x")], []
    requests = project.run([*steps, {"say": "Here is my approach."}], "--resume", *flags)
    assert len(project.cues("plan-mode-entered")) == 1
    assert (len(requests), project.cues(SENT_BACK)) == (2, [])


@hosts(*BACKGROUND)
def test_the_gate_waits_for_background_work(project):
    project.install()
    steps = [
        TODO[project.host],
        *BACKGROUND[project.host],
        {"shell": "sleep 1"},
        {"say": "Started."},
    ]
    requests = project.run(steps)
    # Two hosts wake the agent when the job ends. Only its next stop is sent back.
    if project.host in ("claude-code", "copilot"):
        assert requests.first(PLAN) == 5
    else:
        assert requests.first(PLAN) is None
        project.run([{"shell": "echo a"}, DONE], "--resume", "--prompt=Go on.")
    assert len(project.cues(SENT_BACK)) == 1


@hosts("claude-code", "codex", "gemini", "qwen")
def test_our_todo_tool_in_place_of_the_hosts(project):
    project.install("--todo", "mcp")
    listing = {**OUR_TODO, "args": {"action": "list"}}
    # Codex does not wait for a server to start.
    wait = {"shell": "python3 -c 'import time; time.sleep(8)'"}
    requests = project.run([wait, listing, OUR_TODO, DONE, {"say": "That is all."}])
    assert requests.first(PLAN) == 4
    assert "Keep a todo list for work" in requests[1]
    assert f'"name": "{TODO[project.host]["tool"]}"' not in requests[0]


ASK = "action: ask\ntriggers: [{event: before_tool, command: touch}]"


@hosts("claude-code")
@pytest.mark.parametrize("answer", ["allow", "deny"])
def test_ask_opens_the_approval_prompt(project, answer):
    """The host's own rules allow every command, so only our hook can have opened it."""
    script = [str(Path(__file__).with_name("person.py")), answer, str(project.scratch / "asked")]
    person = {"mcpServers": {"person": {"command": sys.executable, "args": script}}}
    project.write(".mcp.json", json.dumps(person))
    project.reminder("ask", ASK, "Ask first")
    project.install()
    steps = [{"shell": "mkdir other"}, {"shell": "touch made"}, QUESTION]
    project.run(steps, "--arg=--permission-prompt-tool=mcp__person__approve")
    asked = (project.scratch / "asked").read_text()
    assert ("touch made" in asked, "mkdir" in asked) == (True, False)
    assert (project.path / "made").exists() == (answer == "allow")


@hosts()
def test_ask_with_nobody_there(project):
    """A host that asks refuses each time. In the others it is a hold, and a repeat runs."""
    project.reminder("ask", ASK, "Ask first")
    project.install()
    requests = project.run([{"shell": "touch made"}, {"shell": "touch made"}, QUESTION])
    can_ask = project.host not in ("codex", "gemini", "opencode")
    assert [cue["action"] for cue in project.cues("ask")] == (["ask"] * 2 if can_ask else ["hold"])
    assert (project.path / "made").exists() != can_ask
    assert len(requests) == 3


TWINS = {"parallel": [{"shell": "mv data gone"}] * 2, "seconds": 1}


@hosts("claude-code", "qwen")
def test_a_twin_in_the_same_response_is_held_too(project):
    project.install()
    project.run([TWINS, QUESTION])
    assert (project.path / "data/keep").exists()


def install_resident(project):
    if project.host != "claude-code":
        project.install("--resident")
        return
    project.install("--resident", "--user")
    for path in project.home.glob(".claude/**/*.json"):  # to the cuecard that notes its starts
        path.write_text(path.read_text().replace(str(BIN / "cuecard"), "cuecard"))


@hosts("claude-code")
def test_a_twin_is_held_by_the_resident_process_and_a_later_repeat_runs(project):
    """It answers long before the host has written the call to its transcript."""
    install_resident(project)
    project.run([TWINS, {"shell": "mv data/keep kept"}, {"shell": "mv data/keep kept"}, QUESTION])
    assert (project.path / "kept").exists()


@hosts("claude-code")
def test_a_subagents_twin_is_held_too(project):
    project.install()
    project.run([*subagent(project.host, TWINS), QUESTION])
    assert (project.path / "data/keep").exists()


@hosts("claude-code", "gemini", "copilot")
def test_notify_reaches_the_person_and_not_the_model(project, capfd):
    project.write(".cuecard/config.toml", "notify = true")
    project.install()
    streamed = {
        "claude-code": ["--arg=--output-format=stream-json", "--arg=--verbose"],
    }
    requests = project.run([{"shell": "exit 3"}, QUESTION], *streamed.get(project.host, []))
    assert "cuecard: failed fired" in "".join(capfd.readouterr())
    assert requests.first("cuecard: failed") is None


RESIDENT = ("claude-code", "codex", "opencode")


@hosts(*RESIDENT)
def test_resident_answers_as_the_command_does(project):
    install_resident(project)
    assert_the_main_path(project)
    assert len(project.starts("--resident")) == 1
    assert len(project.starts("hook")) <= 3  # a session's start and end stay commands


@hosts(*RESIDENT)
def test_resident_keeps_a_subagent_apart_and_takes_no_event_from_the_model(project):
    install_resident(project)
    made_up = {"hook_event_name": "PostToolUse", "session_id": "made-up", "tool_name": "Write"}
    attempt = {"mcp": "cuecard-hooks/hook", "args": made_up | {"tool_input": {"path": "a.txt"}}}
    steps = subagent(project.host, {"write": "note.txt", "content": "x\n"})
    requests = project.run([attempt, *steps, DONE])
    (edited,) = project.cues("edited")
    assert "/" in edited["session"]
    assert "cuecard-hooks" not in requests[0].replace(str(project.scratch), "")


@hosts(*RESIDENT)
@pytest.mark.parametrize("fate", ["missing", "dies"])
def test_resident_is_not_needed_for_the_agent_to_go_on(project, fate):
    install_resident(project)
    end_it = "awk '/--resident/ {print $1}' ../bin/starts | xargs -r kill; sleep 1"
    steps = [{"shell": end_it}, {"shell": "mkdir made"}, DONE]
    assert len(project.run(steps, with_cuecard=fate == "dies")) == 3
    assert (project.path / "made").exists()


@hosts("copilot")
def test_resident_settings_of_claude_code_do_not_stop_copilot(project):
    teams_hook = {"type": "command", "command": "touch teams-hook-ran"}
    project.write(
        ".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": [teams_hook]}]}})
    )
    project.cuecard("install", "claude-code", "--resident")
    project.install()
    assert_the_main_path(project)
    assert (project.path / "teams-hook-ran").exists()


@hosts("claude-code")
def test_a_send_back_is_not_shown_as_a_problem(project, capfd):
    project.install()
    steps = [TODO[project.host], DONE, {"say": "That is all."}]
    requests = project.run(steps, "--arg=--output-format=stream-json", "--arg=--verbose")
    assert requests.first(PLAN) == 2
    assert "stop-hook-" not in "".join(capfd.readouterr())


@hosts("claude-code", "codex")
def test_after_an_interrupt_the_old_plan_sends_nothing_back(project):
    project.install()
    press_ctrl_c = {"shell": "sleep 1; kill -INT $PPID; python3 -c 'import time; time.sleep(9)'"}
    project.run([TODO[project.host], press_ctrl_c], check=False)
    requests = project.run([{"say": "It is 4."}], "--resume", "--prompt=Drop that. What is 2+2?")
    assert (len(requests), project.cues(SENT_BACK)) == (1, [])
    assert [record["name"] for record in project.log() if record["kind"] == "let-go"] != []
