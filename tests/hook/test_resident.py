"""One contract for the resident process and the hook that starts anew each time."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from cuecard.clis import setup_of
from cuecard.loading.sources import RECHECK_SECONDS
from tests.support import PROGRAM, ROOT, answer, cli, hook_process, payload, reminder, said, write

GREP = {"tool_name": "Grep", "tool_input": {}, "tool_use_id": "", "tool_response": ""}


class Client:
    """Calls the resident process as the host does, with the fields that `install` names."""

    def __init__(self, host, process):
        self.host, self.process = host, process

    def send(self, message):
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def request(self, method, **params):
        self.send({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        return json.loads(self.process.stdout.readline())

    def params(self, event):
        fields = setup_of(self.host).resident_fields(event["hook_event_name"])
        if self.host == "codex":
            thread = {"threadId": event.get("agent_id", event["session_id"])}
            return {"name": "hook", "arguments": {f: event[f] for f in fields}, "_meta": thread}
        values = {field: event.get(field, "") for field in fields}
        texts = {f: v if isinstance(v, str) else json.dumps(v) for f, v in values.items()}
        return {"name": "hook", "arguments": texts}

    def answer(self, event):
        if not setup_of(self.host).resident_fields(event["hook_event_name"]):
            return cold(self.host, event)
        result = self.request("tools/call", **self.params(event))["result"]
        return json.loads(result["content"][0]["text"])


def cold(host, event):
    return answer(["--host", host], json.dumps(event).encode())


@contextmanager
def resident(host, program=PROGRAM):
    command = [*program, "hook", "--host", host, "--resident"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        yield Client(host, process)
        assert process.communicate() == ("", "")  # it ends with its input
    assert process.returncode == 0


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_the_same_replies_as_the_command(host, shared, home, monkeypatch):
    triggers = "[{event: [prompt, after_tool]}, {event: before_tool, kind: shell}]"
    reminder("r", f"cooldown: 0\ntriggers: {triggers}", "Mind ${tool_name} ${file_path}.")
    reminder("failed", "cooldown: 0\ntriggers: [{outcome: error}]")
    reminder("broken", "triggers: 5")
    lines = (shared / f"hook-payloads/{host}.jsonl").read_text().splitlines()
    events = [json.loads(line) | {"cwd": os.getcwd()} for line in lines]
    expected = [cold(host, event) for event in events]
    monkeypatch.setenv("CUECARD_HOME", str(home / "second"))
    with resident(host) as client:
        assert [client.answer(event) for event in events] == expected
    assert sum(map(bool, expected)) > 20
    assert sum("systemMessage" in reply for reply in expected) == 2  # once for each session


def test_the_official_client_is_offered_no_tool():
    import asyncio

    from mcp import Client as OfficialClient
    from mcp import StdioServerParameters

    async def tools():
        arguments = [*PROGRAM[1:], "hook", "--resident"]
        server = StdioServerParameters(command=PROGRAM[0], args=arguments, env=dict(os.environ))
        async with OfficialClient(server) as client:
            return (await client.list_tools()).tools

    assert asyncio.run(tools()) == []


def test_it_sees_an_edited_reminder_and_outlasts_bad_input():
    with resident("claude-code") as client:
        for text in ("First.", "The second."):
            reminder("r", "cooldown: 0\ntriggers: [{tool: Grep}]", text)
            time.sleep(RECHECK_SECONDS)
            print('{"cut', "[1]", "", sep="\n", file=client.process.stdin, flush=True)
            replies = [json.loads(client.process.stdout.readline()) for _ in range(2)]
            assert [reply["error"]["code"] for reply in replies] == [-32700] * 2  # nobody waits
            assert "error" in client.request("tools/call", name="other")
            assert said(client.answer(payload("PostToolUse", **GREP))) == text


def test_a_slow_check_holds_up_no_other_session():
    write("wait.sh", "until [ -e go ]; do sleep 0.05; done; exit 1")
    reminder("slow", "run: sh wait.sh\ntriggers: [{tool: Glob}]")
    reminder("quick", "triggers: [{tool: Grep}]")
    cli("trust", "--yes")
    with resident("claude-code") as client:
        client.send(payload("PostToolUse", tool_name="Glob"))
        assert said(client.answer(payload("PostToolUse", "s2", **GREP))) == "Mind quick."
        write("go", "")
        assert said(json.loads(client.process.stdout.readline())) == "Mind slow."


def test_it_gives_up_in_time_and_goes_on():
    stuck_on_glob = """
import time
from cuecard.__main__ import main
from cuecard.clis.hook import Responder, resident
resident.DEADLINE_SECONDS, serve = 3, Responder._serve
Responder._serve = lambda self, hook, _: (
    time.sleep(600) if hook.tool() == "Glob" else ({"served": True}, [])
)
main()
"""
    with resident("claude-code", [sys.executable, "-c", stuck_on_glob]) as client:
        assert "gave up" in client.answer(payload("PreToolUse", tool_name="Glob"))["systemMessage"]
        assert client.answer(payload("PreToolUse", **GREP)) == {"served": True}


def test_after_an_upgrade_the_new_code_answers_and_fills_the_cache(tmp_path, monkeypatch):
    package = shutil.copytree(ROOT / "src/cuecard", tmp_path / "site/cuecard")
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    reminder("r", "cooldown: 0\ntriggers: [{tool: Grep}]", "Old.")
    with resident("claude-code") as client:
        assert said(client.answer(payload("PostToolUse", **GREP))) == "Old."
        with open(package / "loading/textfiles.py", "a") as code:
            code.write(
                "\nread = read_text\nread_text = lambda *a: read(*a).replace('Old', 'New')\n"
            )
        for file in package.rglob("*.py"):
            file.touch()
        reminder("r", "cooldown: 0\ntriggers: [{tool: Grep}]", "Old again.")
        time.sleep(RECHECK_SECONDS)
        assert said(client.answer(payload("PostToolUse", "s2", **GREP))) == "New again."
    assert said(hook_process(payload("PostToolUse", "s2", **GREP))) == "New again."
