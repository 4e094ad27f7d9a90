"""A small agent for `cuecard demo`: its project, its models and its loop."""

import json
import os
import subprocess
import sys
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from cuecard.calls.todos import TODO_TOOL
from cuecard.core.cues import render
from cuecard.engine import Engine
from cuecard.follow import Follower, todo_text
from cuecard.follow.formats import chat
from cuecard.follow.history import Message, as_arguments, record
from cuecard.session import Session

# The demo agent's tools. They work on one scratch folder.


def text_tool(name: str, description: str, *arguments: str) -> dict[str, Any]:
    """The schema of a tool whose arguments are all required texts."""
    properties = {argument: {"type": "string"} for argument in arguments}
    schema = {"type": "object", "properties": properties, "required": list(arguments)}
    return {"name": name, "description": description, "input_schema": schema}


def as_function(tool: dict[str, Any]) -> dict[str, Any]:
    """The same tool, as OpenAI's chat API takes it."""
    function = {"name": tool["name"], "description": tool["description"]}
    return {"type": "function", "function": function | {"parameters": tool["input_schema"]}}


TOOLS = [
    as_function(text_tool("read_file", "Read a file.", "path")),
    as_function(text_tool("write_file", "Write a whole file.", "path", "content")),
    as_function(text_tool("run_tests", "Run the project's tests.")),
    as_function(TODO_TOOL),
]


class Workspace:
    def __init__(self, folder: Path, session: Session) -> None:
        self.folder, self.session = folder.resolve(), session

    def run(self, tool: str, args: dict[str, Any]) -> str:
        try:
            match tool:
                case "read_file":
                    return self._file(args["path"]).read_text("utf-8")
                case "write_file":
                    return self.write(args["path"], args["content"])
                case "run_tests":
                    return self._tests()
                case "todo":
                    return todo_text(self.session, args)
            return f"Error: there is no tool {tool}"
        except KeyError as error:
            return f"Error: {error} is missing"
        except OSError as error:
            return f"Error: {error.strerror}"
        except (ValueError, TypeError, subprocess.TimeoutExpired) as error:
            return f"Error: {error}"

    def write(self, path: str, content: str) -> str:
        file = self._file(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content, "utf-8")
        return f"Wrote {path}"

    def _file(self, path: str) -> Path:
        file = (self.folder / path).resolve()
        if not file.is_relative_to(self.folder):
            raise ValueError("that path is outside the project")
        return file

    def _tests(self) -> str:
        # The tests may be a model's code, so they get no secrets from the environment.
        environment = {
            name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ
        }
        command = [sys.executable, "-B", "-m", "unittest"]
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=20
        )
        return f"{done.stderr.strip().splitlines()[-1]}\nExit code: {done.returncode}"


# The demo's models: a script, or any OpenAI-compatible endpoint.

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
    headers = {"Content-Type": "application/json"}

    def ask(messages: list[Message]) -> Message:
        body = json.dumps({"model": model, "messages": messages, "tools": TOOLS}).encode()
        request = urllib.request.Request(url.rstrip("/") + "/chat/completions", body, headers)
        request.add_unredirected_header("Authorization", f"Bearer {key}")
        with urllib.request.urlopen(request, timeout=300) as response:
            reply = json.load(response)["choices"][0]["message"]
        return {key: reply[key] for key in ("role", "content", "tool_calls") if reply.get(key)}

    return ask


# The demo's loop.

MAX_TURNS = 30


def run(model: Model, folder: Path) -> Iterator[Message]:
    """Each message, exactly as the model gets it or gives it."""
    engine = Engine([], project=folder, settings={"test_command": "run_tests"})
    follower = Follower(engine, "the demo", {})
    session = follower.session("demo")
    workspace = Workspace(folder, session)
    for path, content in FILES.items():
        workspace.write(path, content)
    history: list[Message] = [{"role": "user", "content": TASK}]
    shown = 0
    for _ in range(MAX_TURNS):
        request = follower.rewrite(session, chat, history, role=lambda cues: "inline")
        yield from request[shown:]
        history.append(reply := model(request))
        shown = len(history)
        yield reply
        for call in reply.get("tool_calls", ()):
            output = workspace.run(*called(call))
            history.append({"role": "tool", "tool_call_id": call["id"], "content": output})
        if "tool_calls" not in reply:
            if not (cues := session.stop(reply.get("content", ""))):
                return
            history.append({"role": "user", "content": render(cues)})


def called(call: Message) -> tuple[str, Message]:
    """Its tool and its arguments."""
    return call["function"]["name"], record(as_arguments(call["function"]["arguments"]))
