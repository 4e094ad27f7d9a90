"""`learn --with`, against an endpoint whose model is scripted."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from cuecard.learning import rounds
from tests.learn.support import RULE, card, ids, sh, transcript, written
from tests.support import PROGRAM, cli, cli_json, write


@pytest.fixture
def consult():
    """Runs `learn` on some replies. Each is a text, a status, or a function of the prompt."""
    script, prompts = [], []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            prompts.append(body["messages"][-1]["content"])
            reply = script[min(len(prompts), len(script)) - 1]
            reply = reply(prompts[-1]) if callable(reply) else reply
            self.send_response(reply if isinstance(reply, int) else 200)
            self.end_headers()
            choices = [{"message": {"content": reply}}]
            self.wfile.write(
                json.dumps({"choices": choices, "usage": {"total_tokens": 7}}).encode()
            )

        def log_message(self, *_):
            pass

    def consult(*replies, options=()):
        script[:], prompts[:] = replies, []
        url = f"http://127.0.0.1:{server.server_port}"
        result = cli("learn", "--with", url, "--model", "m", *options)
        return result, [prompt.partition("## The passages")[2] for prompt in prompts]

    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield consult
        server.shutdown()


def reply(*entries):
    return json.dumps({"passages": entries})


def skip_all(prompt):
    return reply({"id": re.findall(r"(?m)^\[(\w{8})\]", prompt), "skip": "No call shows it."})


def test_it_asks_once_and_never_again(consult):
    write("AGENTS.md", f"{RULE}\n\nNever run `make nuke`.")
    result, prompts = consult(reply({"id": ids()[0], "reminders": [card()]}))
    assert (result.exit_code, len(prompts)) == (0, 1)
    assert "That took 1 request, with 7 tokens." in result.stderr
    assert sorted(written()) == ["no-deploy", "no-make-nuke"]
    assert consult(500)[1] == []


def test_refusals_and_evidence_go_back_for_repair(consult):
    transcript("../s/a.jsonl", [sh("make build")])
    write("AGENTS.md", f"{RULE}\n\nHats.\n\nCaps.")
    rule, hats, caps = ids()
    wide = card().replace("command: make deploy", "command: make")
    _, prompts = consult(
        reply({"id": rule, "reminders": [wide]}, {"id": hats, "skip": "No call."}),
        reply({"id": rule, "reminders": [card(more="action: deny")]}, {"id": caps, "skip": "No."}),
        reply({"id": rule, "reminders": [card()]}),
        options=["--history", "../s"],
    )
    assert "step 1  make build" in prompts[1]
    assert ("The answer left it out" in prompts[1], "Hats" in prompts[1]) == (True, False)
    assert ("may not have `action: deny`" in prompts[2], "Caps" in prompts[2]) == (True, False)
    assert "command: make deploy" in written()["no-deploy"]


def test_the_rounds_are_bounded(consult):
    write("AGENTS.md", RULE)
    (id,) = ids()
    bad = [reply({"id": id, "reminders": [card(more=f"run: x{n}")]}) for n in range(9)]
    result, prompts = consult(*bad)
    assert (len(prompts), written()) == (rounds.ROUNDS, {})
    assert "answer was refused" in result.stdout


def interrupt(prompt):
    os.kill(os.getpid(), signal.SIGINT)
    return 500


@pytest.mark.parametrize(
    ("failure", "told"),
    [(429, "rate limit"), (401, "valid key"), ("Sorry.", "not JSON"), (interrupt, "Aborted")],
)
def test_a_failure_is_told_and_what_is_done_is_kept(consult, failure, told):
    if failure is interrupt and os.name == "nt":
        pytest.skip("needs a signal")
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    write("AGENTS.md", "\n\n".join(f"Hat {n} is {'very ' * 200}nice." for n in range(40)))
    result, _ = consult(skip_all, failure)
    assert (result.exit_code, told in result.stderr) == (1, True)
    notes = [entry["note"] for entry in cli_json("learn")]
    assert 10 < notes.count("open") < 30
    _, (prompt,) = consult(skip_all)
    assert prompt.count("Hat ") == notes.count("open")


def test_a_persons_own_passages_have_a_request_of_their_own(consult):
    write("AGENTS.md", "Hats.")
    write("CLAUDE.local.md", "Caps.")
    _, prompts = consult(skip_all)
    assert [("Hats" in prompt, "Caps" in prompt) for prompt in prompts] == [
        (True, False),
        (False, True),
    ]


@pytest.mark.skipif(os.name == "nt", reason="needs a terminal, and a script as the agent")
@pytest.mark.parametrize(("typed", "is_called"), [(b"y\n", True), (b"\n", False), (None, False)])
def test_plain_learn_calls_an_agent_only_if_a_person_says_so(tmp_path, typed, is_called):
    import pty

    write("AGENTS.md", RULE)
    said = json.dumps({"type": "result", "result": reply({"id": ids()[0], "reminders": [card()]})})
    write(tmp_path / "bin/claude", f"#!{sys.executable}\nprint({said!r})\n").chmod(0o755)
    env = os.environ | {"PATH": str(tmp_path / "bin")}
    if typed is None:
        subprocess.run([*PROGRAM, "learn"], input=b"y\n", env=env, check=True, capture_output=True)
    else:
        ours, theirs = pty.openpty()
        os.write(ours, typed)
        subprocess.run([*PROGRAM, "learn"], stdin=theirs, stdout=theirs, env=env, check=True)
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal:
            shown = terminal.read(100_000).decode()
        assert "Found claude-code" in shown
        assert "It is sent 1 passage (1 KB) of AGENTS.md" in shown
    assert bool(written()) is is_called


def test_an_empty_answer_reviews_nothing(consult):
    write("AGENTS.md", "Never run `make nuke`.")
    assert "1 up for review" in consult(reply())[0].stdout
