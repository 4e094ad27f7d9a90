import hashlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.clis.codex.scripts import ScriptCall, calls_in
from cuecard.evidence.excerpts import excerpt
from cuecard.evidence.replay import replays
from tests.support import cli, reminder, write

SUBMIT = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"


@pytest.fixture
def play(make_engine):
    def play(*lines):
        path = write("s.json", "".join(json.dumps(line) + "\n" for line in lines))
        return list(replays(str(path), make_engine(builtins=False), print))

    return play


def rows(result):
    return [(row.title, row.text, row.failed) for row in result.rows]


def says(role, content, **more):
    return {"role": role, "content": content, **more}


def calls(tool, **args):
    return says("assistant", "", tool_calls=[{"function": {"name": tool, "arguments": args}}])


def test_mini_swe_agent_1_has_its_commands_in_fenced_blocks(play):
    messages = [
        says("system", "Answer with one bash block."),
        says("user", "Fix it."),
        says("assistant", "Two.\n```bash\nls\n```\n```bash\npwd\n```"),
        says("user", "Please always provide EXACTLY ONE action in triple backticks."),
        says("assistant", "One.\n```bash\npytest\n```"),
        says("user", "<returncode>1</returncode>\n<output>\n1 failed</output>"),
        says("assistant", done := f"Done.\n```bash\n{SUBMIT}\n```"),
        says("user", "diff --git a/a.py b/a.py"),
    ]
    for document in (messages, {"trajectory_format": "mini-swe-agent-1", "messages": messages}):
        assert rows(*play(document)) == [
            ("prompt", "Fix it.", False),
            ("bash", "pytest", True),
            ("bash", SUBMIT, False),
            ("stop", done, False),
        ]


@pytest.mark.parametrize(("last", "stops"), [(SUBMIT, 1), ("ls", 0)])
def test_mini_swe_agent_2_stops_only_at_the_submit_that_ended_the_run(play, last, stops):
    [result] = play(
        {
            "trajectory_format": "mini-swe-agent-1.1",
            "info": {"config": {"environment": {"cwd": "/testbed"}}},
            "messages": [
                says("user", "Fix it."),
                says("assistant", "I forgot to make a call."),
                says("user", "No tool calls found in the response."),
                calls("bash", command=f"{SUBMIT} && cat missing"),
                says("tool", "<returncode>1</returncode>"),
                calls("bash", command=last),
                says("exit", ""),
            ],
        }
    )
    assert [row.kind for row in result.rows] == ["prompt", "call", "call"] + ["stop"] * stops
    assert result.project == "/testbed"


def test_every_run_of_a_file_is_replayed_with_its_own_state(play):
    reminder("once", "once: true\ntriggers: [{tool: lookup}]")
    messages = [says("user", "Hi"), calls("lookup", id=7), says("tool", "found")]
    chat = {"messages": [{"type": "gemini", "toolCalls": [{"name": "lookup"}]}]}
    for lines in ([[{"traj": messages}] * 3], [[messages] * 3], [messages] * 3, [[chat] * 3]):
        found = [(result.number, len(result.cues())) for result in play(*lines)]
        assert found == [(1, 1), (2, 1), (3, 1)]


def test_a_run_in_no_known_format_is_named():
    run = {"messages": [says("user", "Hi")]}
    runs = json.dumps([{}, {}, run, {"error": "x"}, run])
    result = cli("replay", write("runs.json", runs), "--json")
    assert [json.loads(line)["run"] for line in result.stdout.splitlines()] == [3, 5]
    assert all(f"run {number} is in no known format" in result.stderr for number in (1, 2, 4))
    assert "not a transcript" in cli("replay", write("deep.json", "[" * 600 + "]" * 600)).stderr


@pytest.mark.parametrize(
    ("message", "what"),
    [
        (says("assistant", [{"toolUse": {"name": "ls"}}]), "a block of type 'toolUse'"),
        (says("assistant", "<function=bash>ls</function>"), "a call written in a reply's text"),
        (says("tool", "done", tool_call_id="1"), "a result without its call"),
        (says("ipython", "done"), "a message with the role 'ipython'"),
    ],
)
def test_activity_that_is_not_understood_is_told(message, what):
    result = cli("replay", write("s.json", json.dumps([says("user", "Hi"), message])), "--json")
    assert json.loads(result.stdout)["not_understood"] == {what: 1}
    assert f"not understood, so cues may be missing: {what} (1)" in result.stderr


def test_a_tool_that_claudes_provider_runs_is_no_cause_for_a_warning(play):
    advisor = {"type": "server_tool_use", "id": "s", "name": "advisor", "input": {}}
    (result,) = play({"type": "assistant", "message": says("assistant", [advisor])})
    assert (result.format, result.unread) == ("claude-code", {})


def test_an_opencode_export_whose_id_was_redacted(play):
    message = {"info": {"role": "user"}, "parts": [{"type": "text", "text": "Hi"}]}
    (result,) = play({"info": {"id": "REDACTED", "projectID": "p"}, "messages": [message]})
    assert (result.format, rows(result)) == ("opencode", [("prompt", "Hi", False)])


def test_a_transcript_in_which_nothing_was_found_says_so():
    lines = '{"type": "session_meta"}\n{"type": "new_kind_of_record"}\n'
    assert "no prompt, call or answer was found" in cli("replay", write("s.jsonl", lines)).stderr


def claude_line(role, content, **more):
    return {"type": role, "message": says(role, content), **more}


def test_a_subagents_own_transcript_is_read_and_never_sent_back(play):
    reminder("last", "triggers: [{event: stop}]")
    use = {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "ls"}}
    lines = [
        claude_line("user", "Look."),
        claude_line("assistant", [use]),
        claude_line("user", [{"type": "tool_result", "tool_use_id": "1"}]),
        claude_line("assistant", "Done."),
        {"type": "system", "subtype": "turn_duration"},
    ]
    side = [{**line, "isSidechain": True} for line in lines]
    found = [play(*file)[0] for file in (lines, side, side + lines)]
    assert [(one.tool_calls, len(one.cues())) for one in found] == [(1, 1), (1, 0), (2, 1)]


def test_a_result_that_was_written_before_its_call_counts(play):
    use = {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "make"}}
    failure = {"type": "tool_result", "tool_use_id": "1", "is_error": True}
    [result] = play(claude_line("user", [failure]), claude_line("assistant", [use]))
    assert (rows(result), result.unread) == ([("Bash", "make", True)], {})


def test_the_branch_is_known_from_the_transcript(play):
    reminder("on-main", "cooldown: 0\ntriggers: [{kind: shell, branch: main}]")
    lines = []
    for id, branch in enumerate(("topic", "main")):
        use = {"type": "tool_use", "id": id, "name": "Bash", "input": {"command": "ls"}}
        lines.append(claude_line("assistant", [use], gitBranch=branch))
        lines.append(claude_line("user", [{"type": "tool_result", "tool_use_id": id}]))
    assert [step for step, _ in play(*lines)[0].cues()] == [2]


def test_slash_commands_are_prompts_as_typed_if_the_model_answers(play):
    def slash(name, first=""):
        tags = f"{first}<command-name>/{name}</command-name>\n<command-args>a <b></command-args>"
        return claude_line("user", tags)

    printed = claude_line("user", "<local-command-stdout>Set</local-command-stdout>")
    answer = claude_line("assistant", "Yes.")
    skill = slash("review", "<command-message>review</command-message>\n")
    [result] = play(slash("model"), printed, skill, answer, slash("goal"), printed, answer)
    prompts = [row.text for row in result.rows if row.kind == "prompt"]
    assert prompts == ["/review a <b>", "/goal a <b>"]


def script(source, *printed, events=(), header="Script completed"):
    texts = (f"{header}\nWall time 0.1 seconds\nOutput:\n", *printed)
    output = [{"type": "input_text", "text": text} for text in texts]
    return [
        {"type": "custom_tool_call", "name": "exec", "call_id": "c", "input": source},
        *({"type": "event_msg", "payload": event} for event in events),
        {"type": "custom_tool_call_output", "call_id": "c", "output": output},
    ]


def test_the_calls_in_a_codex_script_fire_with_their_own_results(play):
    reminder("edited", "triggers: [{kind: edit, path_pattern: a.py}]")
    source = """
        const patch = "*** Begin Patch\\n*** Add File: a.py\\n+x\\n*** End Patch";
        text(await tools.apply_patch(patch));
        text(await tools.exec_command({cmd: 'pytest', yield_time_ms: 1000}));
    """
    [result] = play(*script(source, "{}", '{"exit_code": 1, "output": "1 failed"}'))
    assert rows(result) == [("apply_patch", "a.py", False), ("exec_command", "pytest", True)]
    assert (result.rows[1].output, [step for step, _ in result.cues()]) == ("1 failed", [1])


def test_computed_commands_come_from_events_or_are_reported(play):
    source = "for (const cmd of load('all')) text((await tools.exec_command({cmd})).output)"
    ended = {"type": "CommandExecution", "command": ["bash", "-lc", "make"], "exit_code": 2}
    [told] = play(*script(source, "no", events=[{"type": "item_completed", "item": ended}]))
    [untold] = play(*script(source, "no"))
    assert (rows(told), told.unread) == ([("exec_command", "make", True)], {})
    assert list(untold.unread) == ["a script's call of exec_command with computed arguments"]


@pytest.mark.parametrize(
    ("source", "args"),
    [
        ("// tools.no()\ntext('tools.no(1)'); tools.run()", {}),
        ("const d = 'a'; tools.run({cmd: `ls ${d}` + ' b', d,})", {"cmd": "ls a b", "d": "a"}),
        ("tools.run(['a', 'b'].join('\\n'))", "a\nb"),
        ("tools.run(String.raw`a\\n`)", "a\\n"),
        ("tools.run({cmd: 'rm ' + folder})", None),
        ("tools.run({cmd: 'a b'.replace('a', 'c')})", None),
    ],
)
def test_a_scripts_arguments(source, args):
    assert calls_in(source) == [ScriptCall("run", args)]


@given(st.dictionaries(st.sampled_from(["cmd", "n"]), st.text() | st.integers(-99, 99)), st.text())
def test_json_is_read_back_from_a_script_whatever_follows(args, noise):
    assert calls_in(f"tools.run({json.dumps(args)});{noise}")[0] == ScriptCall("run", args)


@pytest.mark.parametrize(
    ("paths", "root"),
    [
        (["/repo/src/a/x.py", "/repo/src/a/y.py", "/tmp/try.py"], "/repo"),
        (["/home/me/shop/api/x.py", "/home/me/shop/README.md"], "/home/me/shop"),
        (["/usr/src/app/x.py"], "/usr/src/app"),
        (["x.py"], ""),
    ],
)
def test_the_root_is_inferred_from_the_files(play, paths, root):
    assert play([calls("edit_file", path=path) for path in paths])[0].project == root


def test_geminis_root_is_found_by_its_hash(play):
    call = {"name": "read_file", "args": {"file_path": "/shop/api/x.py"}}
    header = {"projectHash": hashlib.sha256(b"/shop").hexdigest()}
    assert play(header, {"type": "gemini", "toolCalls": [call]})[0].rows[0].text == "api/x.py"


@given(st.integers(0, 3000), st.integers(0, 3000))
def test_an_excerpt_is_bounded_and_keeps_the_match(before, after):
    cut = excerpt("ab " * before + "rm -rf src" + " cd" * after, 600, ["rm -rf src"])
    assert "rm -rf src" in cut
    assert len(cut) < 800
