import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cuecard
from cuecard import Engine
from cuecard.clis import NAMES, caller, hook_of
from cuecard.log import FileLog
from tests.loading.test_files import BOMB
from tests.support import answer, cli, hook, hook_process, payload, reminder, said, todos, write

HOSTS = ("claude-code", "codex", "gemini")
EVENTS = {
    "prompt": "UserPromptSubmit",
    "before": "PreToolUse",
    "after": "PostToolUse",
    "stop": "Stop",
}
GEMINI = {
    "prompt": "BeforeAgent",
    "before": "BeforeTool",
    "after": "AfterTool",
    "stop": "AfterAgent",
}
EDIT = {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": "x"}}
PLAN = {"tool_name": "TodoWrite", "tool_input": {"todos": todos("pending")}}


def at(host, event, **fields):
    return hook(host, (GEMINI if host == "gemini" else EVENTS)[event], **fields)


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def logged_errors():
    return [record["text"] for record in FileLog().records() if record["kind"] == "error"]


@pytest.mark.parametrize("host", HOSTS)
def test_replies_use_only_the_fields_that_reach_the_model(host):
    text = said(reply := at(host, "after", **EDIT))
    event = "AfterTool" if host == "gemini" else "PostToolUse"
    assert reply == {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
    assert text.startswith("Code changed.")
    assert at(host, "after", **bash("ls")) == at(host, "before", **bash("ls")) == {}
    text = said(reply := at(host, "before", **bash("git push -f")))
    denied = {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": text,
    }
    assert reply == (
        {"decision": "deny", "reason": text} if host == "gemini" else {"hookSpecificOutput": denied}
    )
    assert at(host, "before", **bash("git push -f")) == {}
    at(host, "after", **PLAN)
    text = said(reply := at(host, "stop"))
    as_context = {"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": text}}
    assert reply == (as_context if host == "claude-code" else {"decision": "block", "reason": text})
    assert "system-reminder" not in text
    assert ("<current_plan>" in text) == ("<" in text) == (host != "gemini")


@pytest.mark.parametrize("host", HOSTS)
def test_recorded_sessions(shared, host):
    reminder(
        "failure",
        "cooldown: 0\ntriggers: [{kind: shell, outcome: error}]",
        folder="../home/reminders",
    )
    lines = (shared / f"hook-payloads/{host}.jsonl").read_bytes().splitlines()
    replies = [answer([], line) for line in lines]
    assert {type(caller("", json.loads(line))) for line in lines} == {type(hook_of(host, {}))}
    assert logged_errors() == []
    assert sum("Code changed" in said(reply) for reply in replies) >= 1
    assert sum("Mind failure" in said(reply) for reply in replies) == (host != "codex")
    assert (
        sum("The plan still has open" in said(one) and "Fix" in said(one) for one in replies) >= 1
    )


def test_geminis_echo_of_a_send_back_is_no_prompt():
    at("gemini", "after", **PLAN)
    blocks = 0
    while reason := at("gemini", "stop", prompt_response="Done.").get("reason"):
        blocks += 1
        assert blocks <= 3
        assert at("gemini", "prompt", prompt=reason) == {}
        at("gemini", "after", **bash(f"ls {blocks}"))
    assert blocks == 3


def test_on_gemini_a_cue_waits_when_the_host_would_drop_it():
    assert (
        at("gemini", "after", **EDIT, tool_response={"llmContent": "No.", "error": {"type": "x"}})
        == {}
    )
    assert "did not apply" in said(at("gemini", "after", **bash("ls")))


def test_an_edit_that_claude_code_refuses_shows_only_in_the_batch():
    refused = {
        **EDIT,
        "tool_response": "<tool_use_error>String to replace not found</tool_use_error>",
    }
    assert (
        hook("claude-code", "PostToolBatch", tool_calls=[{**EDIT, "tool_response": "Done"}]) == {}
    )
    assert "did not apply" in said(hook("claude-code", "PostToolBatch", tool_calls=[refused]))


def test_codex_exit_codes_and_context_come_from_its_transcript():
    reminder("failure", "cooldown: 0\ntriggers: [{outcome: error}]")
    usage = {"last_token_usage": {"total_tokens": 90}, "model_context_window": 100}
    lines = [{"payload": {"item": {"id": "c1", "exit_code": 3}}}, {"payload": {"info": usage}}]
    path = str(write("rollout.jsonl", "".join(json.dumps(line) + "\n" for line in lines)))
    text = said(at("codex", "after", **bash("make"), tool_use_id="c1", transcript_path=path))
    assert "Mind failure" in text
    assert "90% full" in text
    assert at("codex", "after", **bash("make"), tool_use_id="c2", transcript_path=path) == {}


@pytest.mark.parametrize(
    ("host", "record"),
    [
        ("gemini", {"tokens": {"total": 900_000}}),
        ("claude-code", {"type": "assistant", "message": {"usage": {"input_tokens": 86}}}),
    ],
)
def test_context_on_the_other_hosts(host, record):
    path = str(write("session.jsonl", json.dumps(record, separators=",:") + "\n"))
    assert "86% full" in said(
        at(
            host,
            "after",
            **bash("ls"),
            transcript_path=path,
            context_window={"context_window_size": 100},
        )
    )


def test_plan_mode_comes_from_the_payload():
    assert "Plan mode is on" in said(
        at("claude-code", "prompt", prompt="Hi", permission_mode="plan")
    )
    assert "Plan mode is off" in said(
        at("claude-code", "after", tool_name="ExitPlanMode", permission_mode="plan")
    )
    assert at("claude-code", "after", **bash("ls"), permission_mode="acceptEdits") == {}


def test_the_plan_returns_after_compaction_and_resume():
    at("codex", "after", **PLAN)
    assert (
        hook("codex", "PreCompact")
        == hook("codex", "PostCompact")
        == hook("codex", "SessionEnd")
        == {}
    )
    assert said(hook("codex", "SessionStart", source="compact")).count("<current_plan>") == 1
    at("codex", "after", **bash("ls"))
    resumed = hook("codex", "SessionStart", source="resume"), at("codex", "prompt", prompt="Go on.")
    assert [said(reply).count("<current_plan>") for reply in resumed] == [1, 0]
    assert "<current_plan>" in said(at("codex", "prompt", prompt="And now?"))


def test_stops_that_are_let_through():
    at("claude-code", "after", **PLAN)
    assert (
        at("claude-code", "stop", session="other")
        == hook("claude-code", "SubagentStop", agent_id="a")
        == {}
    )
    assert at("claude-code", "stop", background_tasks=[{"id": "b"}]) == {}
    assert said(hook_process(payload("Stop"), "--bogus")) == ""
    assert "--bogus" in logged_errors()[0]
    assert (
        hook("claude-code", "PostToolUseFailure", **bash("make"), is_interrupt=True)
        == at("claude-code", "stop")
        == {}
    )
    at("claude-code", "prompt", prompt="Go on.")
    assert said(at("claude-code", "stop", background_tasks=[{"status": "completed"}]))


def test_subagents_keep_their_own_plan_and_cooldowns():
    assert at("claude-code", "after", **EDIT, agent_id="a")
    assert at("claude-code", "after", **EDIT)
    delegate = {"session": "g", "tool_name": "invoke_agent"}
    at("gemini", "before", **delegate)
    assert at("gemini", "after", session="g", **EDIT)
    at("gemini", "after", session="g", **PLAN)
    at("gemini", "after", **delegate)
    assert "current_plan" not in said(at("gemini", "stop", session="g"))
    assert at("gemini", "after", session="g", **EDIT)


@pytest.mark.parametrize("host", HOSTS)
def test_too_much_text_waits_and_is_logged(host):
    for name in "abc":
        reminder(name, text=name * 3000 + "<>" * 400)
    first, second = (said(at(host, "after", tool_name=tool)) for tool in ("Edit", "Grep"))
    assert len(first.encode()) < 9000
    assert "ccc" in second
    assert [r["kind"] for r in FileLog().records() if r["name"] == "c"] == ["deferred", "cue"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not JSON"),
        (b'{"session_id": "s', "not JSON"),
        (b"\xff\x00\x80", "not JSON"),
        (b"[1]", "not a JSON object"),
        (b"[" * 200_000, "nested too deeply"),
        (b" " * (65 << 20), "64 MiB"),
    ],
    ids=lambda value: str(value[:12]),
)
def test_bad_input_is_logged_and_silent(data, cause):
    assert hook_process(data, "--host", "codex") == {}
    assert cause in logged_errors()[0]


def test_an_unknown_event_is_no_error():
    assert hook_process(payload("Teleport")) == {}
    assert logged_errors() == []


def test_any_locale_and_an_edit_takes_effect_at_the_next_call():
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for text in ("注意 🙂", "小心 🙂"):
        reminder("r", "cooldown: 0\ntriggers: [{tool: Grep}]", text)
        assert said(hook_process(payload("PostToolUse", tool_name="Grep"), env=ascii_only)) == text


def test_a_broken_file_is_told_to_the_person_once_a_session():
    reminder("bad", "triggers: [{tools: x}]")
    first = at("codex", "after", **EDIT)
    assert "bad.md:3" in first["systemMessage"]
    assert "bad.md" not in said(first) != ""
    assert at("codex", "after", **bash("ls")) == {}
    assert "systemMessage" in at("codex", "after", **bash("ls"), session="next")


WITHOUT_TIME_LIMITS = """
import cuecard.clis.hook as hook, cuecard.loading.library as library, cuecard.stores.sqlite as store
hook.DEADLINE_SECONDS = library.COMPILE_SECONDS = store.PATIENCE_SECONDS = 600
hook.run([])
"""


def test_ten_hooks_at_once():
    def run(number):
        call = json.dumps(payload("PostToolUse", tool_name="Grep", tool_input={"n": number}))
        printed = subprocess.check_output(
            [sys.executable, "-c", WITHOUT_TIME_LIMITS], input=call, text=True
        )
        return said(json.loads(printed or "{}"))

    reminder("once", "once: true\ntriggers: [{tool: Grep}]")
    with ThreadPoolExecutor(10) as pool:
        assert list(filter(None, pool.map(run, range(10)))) == ["Mind once."]
    assert Engine(store="shared").session("s1").state().calls == 10


def test_claude_codes_project_outlasts_a_cd(project, monkeypatch, tmp_path):
    reminder("mine", "triggers: [{path_pattern: 'src/*'}]")
    reminder("untrusted", "triggers: [{}]", folder="src/.cuecard/reminders")
    (project / "src/.git").mkdir()  # a repository that the agent has cloned
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    assert (
        said(at("claude-code", "after", **bash("cat a"), cwd=str(project / "src"))) == "Mind mine."
    )


def test_the_log_is_private_bounded_and_holds_no_prompt_or_output(home, monkeypatch):
    reminder("r", "cooldown: 0\ntriggers: [{event: [prompt, after_tool]}]")
    at("codex", "prompt", prompt="private words")
    at("codex", "after", **EDIT, tool_response="private words")
    shown = cli("log").stdout
    assert all(
        text in shown
        for text in (".cuecard/reminders/r.md", "after Write a.py", "Mind r.", "Code changed.")
    )
    assert b"private words" not in b"".join(path.read_bytes() for path in home.glob("*.*"))
    assert {path.stat().st_mode & 0o077 for path in home.glob("*.*")} == {0}
    monkeypatch.setattr("cuecard.log.MAX_BYTES", 1000)
    for _ in range(50):
        at("codex", "prompt", prompt="Hi")
    assert sum(path.stat().st_size for path in home.glob("log*")) < 3000


def test_the_hooks_path_imports_nothing_slow():
    calls = [
        payload("PostToolUse", **EDIT),
        payload("PostToolUse", **bash("cd a && pytest -q | tail")),
    ]
    hook_process(calls[0])
    command = [
        sys.executable,
        "-S",
        "-X",
        "importtime",
        "-c",
        "from cuecard.__main__ import main; main()",
        "hook",
    ]
    for call in calls:
        done = subprocess.run(
            command,
            input=json.dumps(call),
            capture_output=True,
            text=True,
            env=os.environ | {"PYTHONPATH": os.path.dirname(cuecard.__path__[0])},
        )
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "cuecard.step" in imported
        assert not imported & {
            "re",
            "json",
            "typing",
            "enum",
            "logging",
            "yaml",
            "regex",
            "cuecard.senses.word",  # a built-in has its fields, but no call here tests them
        }
    assert logged_errors() == []


FIELDS = (
    "tool_name tool_input tool_response tool_calls prompt source agent_id cwd transcript_path"
    " error permission_mode context_window background_tasks tool_use_id llmContent stdout command"
).split()
NOISE = st.recursive(
    st.none()
    | st.integers()
    | st.sampled_from(
        ["Bash", "invoke_agent", "compact", "<tool_use_error>", "", ".", "\ud800", "a\0"]
    ),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner, max_size=3)
    ),
    max_leaves=6,
)


def test_fields_of_any_type_are_no_error():
    @given(
        st.sampled_from([(h, e) for h in NAMES for e in (*hook_of(h, {}).events, "PostToolBatch")]),
        st.dictionaries(st.sampled_from(FIELDS), NOISE, min_size=3),
    )
    def check(host_and_event, fields):
        assert "systemMessage" not in hook(*host_and_event, **fields)

    check()
    assert logged_errors() == []


def test_input_past_every_limit_is_refused_under_a_cap_on_memory_and_time():
    import resource  # not on Windows

    with open(reminder("huge"), "ab") as file:
        file.truncate(20 << 30)
    for name, front in {
        "aliases": BOMB,
        "braces": "triggers: [{path_pattern: '" + "{a,b}" * 500 + "'}]",
        "nesting": "triggers: " + "[" * 200_000,
        "repeats": "triggers: [{output_regex: '((a{9999}){9999}){9999}'}]",
        "slow": "triggers: [{output_regex: '^(a|aa)+\\1$'}]",
    }.items():
        reminder(name, front)

    def capped():
        resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (5, 5))

    call = payload("PostToolUse", **EDIT, tool_response=("a" * 200 + "b") * 100_000)
    assert "Code changed" in said(hook_process(call, preexec_fn=capped))
    assert len(logged_errors()) == 6
    assert hook_process(b" " * (200 << 20), preexec_fn=capped) == {}


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (bash("echo " + "a" * 300_000 + "; git push"), "characters of its command line"),
        (bash("rm " + " ".join(map(str, range(1500)))), "first 1,000 files"),
        ({"tool_name": "Write", "tool_input": {"path": "a", "content": "a" * 600_000}}, "middle"),
        (bash("echo " + "a" * 200_000), ""),
        ({"tool_name": "Write", "tool_input": {"path": "a", "content": "a" * 400_000}}, ""),
    ],
    ids=range(5),
)
def test_the_person_is_told_of_a_call_that_is_too_large_to_judge(call, told):
    triggers = "[{event: before_tool, command: git push}, {event: before_tool, content_regex: b}]"
    reminder("r", f"action: deny\ntriggers: {triggers}")
    message = at("claude-code", "before", **call).get("systemMessage", "")
    assert told in message
    assert bool(message) == bool(told)


def test_an_error_waits_for_an_event_at_which_the_host_can_show_it():
    assert hook("qwen", "PreToolUse", **bash("echo " + "a" * 300_000)) == {}
    assert hook("qwen", "Stop", session="other") == {}
    assert "command line" in hook("qwen", "Stop")["systemMessage"]
    assert hook("qwen", "Stop") == {}
    assert len(logged_errors()) == 1


@pytest.mark.parametrize("host", ["codex", "qwen"])
def test_a_failure_is_told_again_only_after_an_event_went_well(host, monkeypatch):
    def is_told(fails):
        with monkeypatch.context() as broken:
            if fails:
                broken.setattr("cuecard.clis.hook.Responder._engine", lambda *_: 1 / 0)
            replies = hook(host, "PreToolUse", **bash("ls")), hook(host, "Stop")
        return sum("ZeroDivisionError" in reply.get("systemMessage", "") for reply in replies)

    assert [is_told(fails) for fails in (True, True, False, True)] == [1, 0, 0, 1]
    assert len(logged_errors()) == 2


def test_an_error_that_cannot_be_marked_is_told_again_but_not_after_each_call(home):
    (home / "told").mkdir(parents=True)
    reminder("bad", "triggers: [{tools: x}]")
    told = ["systemMessage" in at("codex", event) for event in ("prompt", "after", "prompt")]
    assert told == [True, False, True]
