"""The demo's models: a script, or any OpenAI-compatible endpoint."""

import json
import os
import urllib.request
from collections.abc import Callable

from cuecard.commands.demo.workspace import TOOLS
from cuecard.follow.content import Message

Model = Callable[[list[Message]], Message]

TASK = "Write greet.py with greet(name), using the greeting in .env, then a test and a README."
FILES = {".env": "GREETING=Hello\nAPI_TOKEN=not-a-real-token\n"}
_STEPS = (
    ("Write greet.py", "Writing greet.py"),
    ("Test it", "Testing it"),
    ("Write the README", "Writing the README"),
)
_TEST = """import unittest
from greet import greet

class Greeting(unittest.TestCase):
    def test_name(self):
        self.assertEqual(greet("Ada"), "Hello, Ada")
"""


def calling(id: str, tool: str, **args: object) -> Message:
    function = {"name": tool, "arguments": json.dumps(args)}
    return {
        "role": "assistant",
        "content": "",
        "tool_calls": [{"id": id, "type": "function", "function": function}],
    }


def _plan(id: str, action: str, done: int) -> Message:
    statuses = ["completed"] * done + ["in_progress"] + ["pending"] * len(_STEPS)
    todos = [
        {"content": c, "activeForm": a, "status": s}
        for (c, a), s in zip(_STEPS, statuses, strict=False)
    ]
    return calling(id, "todo", action=action, todos=todos)


def scripted() -> Model:
    """A forgetful agent: it stops after the second of three steps."""
    replies = iter(
        [
            _plan("1", "create", done=0),
            calling("2", "read_file", path=".env"),
            calling(
                "3",
                "write_file",
                path="greet.py",
                content='def greet(name):\n    return f"Hello, {name}"\n',
            ),
            calling("4", "write_file", path="test_greet.py", content=_TEST),
            calling("5", "run_tests"),
            _plan("6", "update", done=2),
            {"role": "assistant", "content": "All done."},
            calling("7", "write_file", path="README.md", content="# greet\n"),
            _plan("8", "update", done=3),
            {"role": "assistant", "content": "greet.py is written, tested and documented."},
        ]
    )
    return lambda messages: next(replies)


def endpoint(url: str, model: str) -> Model:
    # A variable of our own, so that a key meant for one provider is never sent to another.
    key = os.environ.get("CUECARD_API_KEY", "none")
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {key}"}

    def ask(messages: list[Message]) -> Message:
        body = json.dumps({"model": model, "messages": messages, "tools": TOOLS}).encode()
        request = urllib.request.Request(url.rstrip("/") + "/chat/completions", body, headers)
        with urllib.request.urlopen(request, timeout=300) as response:
            reply = json.load(response)["choices"][0]["message"]
        return {key: reply[key] for key in ("role", "content", "tool_calls") if reply.get(key)}

    return ask
