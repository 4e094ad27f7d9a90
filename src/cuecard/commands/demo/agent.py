"""The demo's loop."""

import json
from collections.abc import Iterator
from pathlib import Path

from cuecard.commands.demo.models import FILES, TASK, Model
from cuecard.commands.demo.workspace import Workspace
from cuecard.core.cues import render
from cuecard.engine import Engine
from cuecard.follow.content import Message, record
from cuecard.follow.follower import Follower
from cuecard.follow.formats import chat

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
            output = workspace.run(call["function"]["name"], arguments(call))
            history.append({"role": "tool", "tool_call_id": call["id"], "content": output})
        if "tool_calls" not in reply:
            if not (cues := session.stop(reply.get("content", ""))):
                return
            history.append({"role": "user", "content": render(cues)})


def arguments(call: Message) -> Message:
    try:
        return record(json.loads(call["function"]["arguments"]))
    except ValueError:
        return {}
