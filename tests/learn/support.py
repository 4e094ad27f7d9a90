"""Learn from a text, and play events through a real session."""

import json
from pathlib import Path

import cuecard
from tests.support import cli, cli_json, write

STOP = {"event": "stop"}
FOLDER = Path(".cuecard/reminders/learned")
RULE = "Nobody runs `make deploy` before lunch."


def sh(command):
    return {"command": command}


def edit(path="src/app.py", content="count = 1"):
    return {"kind": "edit", "path": path, "content": content}


def read(path):
    return {"kind": "read", "path": path}


def learned(text, *arguments, name="AGENTS.md"):
    write(name, text)
    return cli_json("learn", *arguments)


def written():
    return {path.stem: path.read_text("utf-8") for path in FOLDER.glob("*.md")}


def ids():
    return [entry["id"] for entry in cli_json("learn", "--dry-run")]


def card(name="no-deploy", more="", text=f"> {RULE}\nPlease ask first."):
    """A reminder as an agent might send it."""
    front = f"name: {name}\ntriggers: [{{event: before_tool, command: make deploy}}]\n{more}"
    return f"---\n{front.strip()}\n---\n{text}\n"


def answer(*entries, options=()):
    path = write("../answer.json", json.dumps({"passages": entries}))
    return cli("learn", "--answer", path, *options)


def call_of(event):
    if "command" in event:
        return "Bash", {"command": event["command"]}
    if "tool" in event:
        return event["tool"], {}
    if event.get("kind") == "read":
        return "Read", {"file_path": event["path"]}
    return "Write", {"file_path": event["path"], "content": event.get("content", "")}


def cues_at_last(events, prompt="Go on."):
    """The cues of the project's reminders at the last event."""
    session = cuecard.Engine(builtins=False, strict=True).session()
    session.prompt(prompt, human=True)
    for event in events if isinstance(events, list) else [events]:
        if event == STOP:
            cues = session.stop("Done.")
        else:
            cues = session.before_tool(*call_of(event), can_ask=True)
            cues += session.after_tool(*call_of(event), "ok")
    return cues


def transcript(path, events):
    """A Claude Code session. An event may give an `error`, the output of a failed call.

    One with a `prompt` is the person's, and one with `say` is an answer.
    """
    lines = [{"type": "user", "cwd": "/project", "message": {"content": "Go on."}}]
    for number, event in enumerate(events):
        if "prompt" in event or "say" in event:
            role = "user" if "prompt" in event else "assistant"
            text = [{"type": "text", "text": event.get("prompt") or event["say"]}]
            lines.append({"type": role, "message": {"content": text}})
            continue
        tool, arguments = call_of(event)
        call = {"type": "tool_use", "id": f"c{number}", "name": tool, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": f"c{number}"}
        result |= {"content": event.get("error", "ok"), "is_error": "error" in event}
        lines.append({"type": "assistant", "message": {"content": [call]}})
        lines.append({"type": "user", "message": {"content": [result]}})
    return write(path, "".join(json.dumps(line) + "\n" for line in lines))
