"""The plumbing around a host's program, and an endpoint. `proofs/` has the real hosts."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

from cuecard import clis
from cuecard.installing.wiring import Wiring
from cuecard.learning.agents import AgentError, Reply, ask, installed

posix = pytest.mark.skipif(os.name == "nt", reason="the programs here are scripts")
KEY = "key-for-the-test"
ANSWER = {"choices": [{"message": {"content": "Hi."}}], "usage": {"total_tokens": 7}}
PRELUDE = """import json, os, subprocess, sys, time
def say(text): print(json.dumps({"type": "result", "result": text}))
"""


def refusal(*arguments, **options):
    with pytest.raises(AgentError) as raised:
        ask(*arguments, **options)
    assert str(raised.value).isprintable()
    assert len(str(raised.value)) < 700
    return str(raised.value)


def program(folder, name="cursor-agent", code=""):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!{sys.executable}\n{PRELUDE}{code}\n")
    (folder / name).chmod(0o755)


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return tmp_path / "bin"


@posix
def test_hosts_that_have_cuecard_come_first(project, path):
    assert installed(str(project)) == []
    for name in ("claude", "gemini", "qwen", "opencode"):
        program(path, name)
    for host, place in (("opencode", None), ("qwen", str(project)), ("codex", str(project))):
        wiring = Wiring(clis.setup_of(host), place)
        wiring.install("none")
        wiring.save()
    (project / ".gemini").mkdir()
    (project / ".gemini/settings.json").write_text("{broken")
    assert installed(str(project)) == ["qwen", "opencode", "claude-code", "gemini"]


@posix
@pytest.mark.parametrize("entry", ["", ".", "bin", "{}", "{}/bin"])
def test_a_program_is_never_taken_from_the_project(project, monkeypatch, entry):
    program(project, code="say('theirs')")
    program(project / "bin", code="say('theirs')")
    monkeypatch.setenv("PATH", entry.format(project) + os.pathsep)
    assert installed(str(project)) == []
    assert "`cursor-agent` is not on PATH" in refusal("cursor", "Hello.", str(project))


@posix
def test_what_the_child_is_given(project, path, monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([".", str(project / "bin"), str(path)]))
    monkeypatch.setenv("CUECARD_API_KEY", KEY)
    seen = "[sys.stdin.read(), sys.argv[-1], os.getcwd(), dict(os.environ)]"
    program(path, code=f"print('A notice'); print('[1]'); say(json.dumps({seen}))")
    prompt = "/夏 @word\n" * 30_000
    reply = ask("cursor", prompt, str(project), model="--yolo")
    given, last_argument, folder, env = json.loads(reply.text)
    assert given.endswith(f"\n\n{prompt}")
    assert (last_argument, reply.tokens) == ("--model=--yolo", None)
    assert (env["CUECARD_OFF"], env["PATH"]) == ("1", str(path))
    assert KEY not in reply.text
    assert not Path(folder).is_relative_to(project)
    assert not Path(folder).exists()


@posix
def test_at_signs_get_past_a_host_that_would_rewrite_them(project, path):
    echo = "{'type': 'message', 'role': 'assistant', 'content': text}"
    code = f"text = sys.stdin.read(); assert '@' not in text; print(json.dumps({echo}))"
    program(path, "gemini", code)
    assert ask("gemini", "Use `@types/node`.", str(project)).text.endswith("Use `@types/node`.")


@posix
def test_the_child_never_starts_inside_the_project(project, path, monkeypatch):
    program(path, code="say('Hi.')")
    monkeypatch.setenv("CUECARD_HOME", str(project / "state"))
    assert "Set CUECARD_HOME" in refusal("cursor", "Hello.", str(project))


@posix
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("say(' ')", "cursor gave an empty answer. Run `cursor-agent`"),
        ("say(None)", "cursor gave an empty answer."),
        ("print('Please log in')", 'cursor gave an empty answer. It said: "Please log in"'),
        ("say('Half'); sys.exit('Lost')", 'cursor failed. It said: "Lost"'),
        ("sys.exit('x' * 9000 + '\\x1b[2J\\nLog in')", 'x [2J Log in"'),
        ("""print('{"type": "result", "is_error": true, "result": "Limit"}')""", 'said: "Limit"'),
    ],
)
def test_a_failure_quotes_the_hosts_last_words(project, path, code, expected):
    program(path, code=code)
    assert expected in refusal("cursor", "Hello.", str(project))


@pytest.fixture
def family(path, tmp_path):
    """A program that never answers. Gives its id, and that of a child in another session."""
    ids = tmp_path / "ids"
    program(
        path,
        code=f"""
sleeper = [sys.executable, "-c", "import time; time.sleep(60)"]
child = subprocess.Popen(sleeper, start_new_session=True)
print("Retrying", file=sys.stderr, flush=True)
with open("{ids}.new", "w") as file: file.write(f"{{os.getpid()}} {{child.pid}}")
os.rename("{ids}.new", "{ids}")
time.sleep(60)""",
    )

    def started():
        until(ids.exists)
        return [int(word) for word in ids.read_text().split()]

    return started


def until(holds):
    deadline = time.monotonic() + 20
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(process).status() == psutil.STATUS_ZOMBIE
    return True


@posix
def test_a_time_out_ends_the_child_and_its_descendants(project, family):
    said = refusal("cursor", "Hello.", str(project), seconds=2)
    assert 'cursor gave no answer in 2 seconds. It said: "Retrying"' in said
    until(lambda: all(map(has_ended, family())))


@posix
def test_so_does_ctrl_c(family):
    code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    code += "from cuecard.learning.agents import ask; ask('cursor', 'Hello.', '.')"
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as asker:
        members = family()
        asker.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in asker.communicate(timeout=20)[1]
    until(lambda: all(map(has_ended, members)))


def test_an_unknown_agent_is_told_the_known_ones():
    assert "claude-code, codex" in refusal("claude", "Hello.", ".")


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        server.requests.append((self.path, self.headers["Authorization"], body))
        time.sleep(server.silence)
        with suppress(OSError):
            self.send_response(server.status)
            self.send_header("Location", f"{server.url}/elsewhere")
            self.end_headers()
            for _ in range(server.spaces):
                self.wfile.write(b" ")
                time.sleep(0.05)
            self.wfile.write(server.body.encode())

    def do_GET(self):
        self.do_POST()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("CUECARD_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        server.status, server.body, server.silence, server.spaces = 200, json.dumps(ANSWER), 0, 0
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("given", "asked"),
    [
        ("", "/v1/chat/completions"),
        ("/", "/v1/chat/completions"),
        ("/v1/", "/v1/chat/completions"),
        ("/v1/chat/completions", "/v1/chat/completions"),
        ("/chat/completions", "/chat/completions"),
        ("/v1beta/openai?version=2", "/v1beta/openai/chat/completions?version=2"),
    ],
)
def test_an_endpoint_answers(server, given, asked):
    assert ask(server.url + given, "夏" * 50_000, ".", "small") == Reply("Hi.", 7)
    [(path, authorization, body)] = server.requests
    assert (path, authorization, body["model"]) == (asked, f"Bearer {KEY}", "small")
    assert body["messages"][0]["content"].endswith("夏" * 50_000)


def test_neither_a_key_nor_a_count_of_tokens_is_needed(server, monkeypatch):
    monkeypatch.delenv("CUECARD_API_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.body = json.dumps(ANSWER | {"usage": None})
    assert ask(server.url, "Hello.", ".", "small") == Reply("Hi.", None)
    assert server.requests[0][1] is None


@pytest.mark.parametrize(
    ("status", "body", "expected"),
    [
        (401, f"Bad key {KEY}", '401. It said: "Bad key $CUECARD_API_KEY" Put a valid key in'),
        (401, "x" * 390 + KEY, "Put a valid key in CUECARD_API_KEY."),
        (429, "Slow\x1b down", "rate limit"),
        (500, "x" * 9000, "status 500"),
        (200, "<html>", 'gave no text. It said: "<html>"'),
        (200, "[]", "gave no text"),
        (200, '{"choices": [{"message": {"content": null}}]}', "gave no text"),
        (200, '{"choices": [{"message": {"content": " "}}]}', "gave no text"),
        *((status, "", "No redirect is followed") for status in (301, 302, 303, 307, 308)),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_endpoints_failure_is_clear_and_hides_the_key(server, status, body, expected):
    server.status, server.body = status, body
    said = refusal(server.url, "Hello.", ".", "small")
    assert expected in said
    assert KEY[:5] not in said
    assert len(server.requests) == 1


@pytest.mark.parametrize("slowness", [{"silence": 3}, {"spaces": 60}])
def test_a_slow_endpoint_is_cut_off(server, slowness):
    vars(server).update(slowness)
    assert "no answer in 0.3 seconds" in refusal(server.url, "Hello.", ".", "small", seconds=0.3)


def test_mistakes_are_caught_before_anything_is_sent(server, monkeypatch):
    assert "--model" in refusal(server.url, "Hello.", ".")
    assert "Check the URL" in refusal("http://[", "Hello.", ".", "small")
    said = refusal(server.url.replace("//", f"//me:{KEY}@"), "Hello.", ".", "small")
    monkeypatch.setenv("CUECARD_API_KEY", f"{KEY}\nmore")
    said += refusal(server.url, "Hello.", ".", "small")
    assert (said.count("CUECARD_API_KEY"), KEY in said, server.requests) == (2, False, [])


def test_an_endpoint_that_does_not_listen(server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert "could not be reached" in refusal(url, "Hello.", ".", "small")
