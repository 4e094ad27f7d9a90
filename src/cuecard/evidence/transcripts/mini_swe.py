"""mini-swe-agent's runs. Its only tool is bash, and it stops by echoing a marker.

Version 1 writes each command in a fenced block, and gets the result as a user message.
Version 2 makes tool calls, unless it is set up to work like version 1.
"""

import re
from collections.abc import Iterator

from cuecard.clis.recording import Entry, Unread
from cuecard.core.text import text_of
from cuecard.follow.formats import chat
from cuecard.follow.history import (
    Call,
    Message,
    Prompt,
    Reply,
    Result,
    Status,
    record,
    records,
    words,
)

_MARKERS = ("COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT", "MINI_SWE_AGENT_FINAL_OUTPUT")
_BLOCK = re.compile(r"```(?:bash|mswea_bash_command)[ \t\r]*\n(.*?)\n```", re.DOTALL)
_TAGGED = re.compile(r"<mswea_bash_command>(.*?)</mswea_bash_command>", re.DOTALL)
_NEW_TASK = "The user added a new task"
_STATUS = "<returncode>"


def recognises(messages: list[Message], holder: Message) -> bool:
    if text_of(holder.get("trajectory_format")).startswith("mini-swe-agent"):
        return True
    texts = [words(message.get("content")) for message in messages[:6]]
    return _has_marker("".join(texts[:2])) or any(text.startswith(_STATUS) for text in texts)


def read(messages: list[Message], holder: Message) -> Iterator[Entry]:
    environment = record(record(record(holder.get("info")).get("config")).get("environment"))
    if text_of(environment.get("cwd")).strip("/"):
        yield Status(cwd=text_of(environment["cwd"]))
    waiting: list[Call] = []
    answer = None  # the reply that submitted, until it is known that the run ended with it
    started = False
    for message in messages:
        role = message.get("role")
        text = words(message.get("content") or message.get("output"))
        if role == "assistant" or message.get("object") == "response":
            waiting = _calls(message, text)
            answer = text if any(_has_marker(text_of(call.args)) for call in waiting) else None
            yield Reply(text)
            yield from waiting
        elif role == "user" and (not started or text.startswith(_NEW_TASK)):
            yield from _stop(answer, waiting)
            yield Prompt(text, human=True)
            answer, waiting, started = None, [], True
        elif waiting and role not in ("system", "exit"):
            yield Result(waiting.pop(0).id, text)
        elif text.startswith(_STATUS):
            yield Unread("the result of a command that was not found")
    yield from _stop(answer, waiting)


def _calls(message: Message, text: str) -> list[Call]:
    if message.get("tool_calls"):
        return [entry for entry in chat.read([message]) if isinstance(entry, Call)]
    actions = records(record(message.get("extra")).get("actions"))
    commands = [text_of(action.get("command")) for action in actions]
    if not commands:
        commands = _BLOCK.findall(text) or _TAGGED.findall(text)
        if len(commands) != 1:
            return []  # the agent refuses such a reply, and runs nothing
    return [Call("", "bash", {"command": command.strip()}) for command in commands]


def _has_marker(text: str) -> bool:
    return any(marker in text for marker in _MARKERS)


def _stop(answer: str | None, waiting: list[Call]) -> Iterator[Entry]:
    if answer is not None:
        yield from (Result(call.id, "", ok=True) for call in waiting)
        yield Reply(answer or "Submitted.", final=True)
