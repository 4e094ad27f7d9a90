"""Anthropic Messages, and what each of its models can take."""

import re
from collections.abc import Iterable, Iterator

from cuecard.core.text import text_of
from cuecard.follow.history import (
    MARK,
    Call,
    Compaction,
    Edit,
    HostedCall,
    Message,
    Part,
    Prompt,
    Reply,
    Result,
    edited,
    record,
    records,
    words,
)

_HOSTED_CALLS = ("server_tool_use", "mcp_tool_use")


def read(messages: Iterable[Message]) -> Iterator[Part]:
    hosted: dict[str, Call] = {}  # begun by the provider; the result may come a message later
    pending = False  # while the provider's own work is paused, it accepts nothing but results
    for at, message in enumerate(messages):
        content = message.get("content")
        if message.get("role") == "assistant":
            yield from _reply(content, hosted)
            pending = bool(hosted) or any(map(_is_programmatic, records(content)))
        elif message.get("role") == "user":
            results = _blocks(content, "tool_result")
            for block in results:
                ok = False if block.get("is_error") else None
                id, output = text_of(block.get("tool_use_id")), words(block.get("content"))
                yield Result(id, output, ok, at, takes_cue=not pending)
            if not results:
                hosted.clear()
                yield Prompt(words(content), at, ours=message.get(MARK) is True)
            elif text := words(content):
                yield Prompt(text, at)


def _reply(content: object, hosted: dict[str, Call]) -> Iterator[Part]:
    for block in _blocks(content, "compaction"):
        yield Compaction(text_of(block.get("content")))
    calls = _blocks(content, "tool_use")
    yield Reply(words(content), final=not calls)
    for block in records(content):
        if block.get("type") in _HOSTED_CALLS:
            call = _call(block)
            hosted[call.id] = call
        elif finished := hosted.pop(text_of(block.get("tool_use_id")), None):
            yield _hosted(finished, block)
    for block in calls:
        yield _call(block)


def _blocks(content: object, kind: str) -> list[Message]:
    return [block for block in records(content) if block.get("type") == kind]


def _call(block: Message) -> Call:
    id, tool = text_of(block.get("id")), text_of(block.get("name"))
    return Call(id, tool, block.get("input"))


def _is_programmatic(block: Message) -> bool:
    """Whether code that the provider runs made this call, and not the model."""
    return record(block.get("caller")).get("type") not in (None, "direct")


def _hosted(call: Call, block: Message) -> HostedCall:
    output = block.get("content")
    facts = record(output)
    failed = block.get("is_error") or facts.get("error_code") or facts.get("return_code")
    return HostedCall(call.id, call.tool, call.args, output, not failed)


def defused(message: Message, edit: Edit) -> Message:
    if message.get("role") != "user":
        return message
    return {**message, "content": edited(message.get("content"), edit)}


def place(messages: list[Message], at: int, text: str, role: str) -> None:
    ends_turn = at + 1 == len(messages) or messages[at + 1].get("role") == "assistant"
    if role == "system" and ends_turn:
        messages.insert(at + 1, {"role": "system", "content": text})
        return
    content = messages[at]["content"]
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    messages[at] = {**messages[at], "content": [*blocks, {"type": "text", "text": text}]}


# What a Claude model can take, told from its name.

# The first version of each line with a feature. An allow-list: Sonnet 5 takes a system message in
# mid-conversation and ignores it.
_SYSTEM_TURNS = {
    "opus": (4, 8),
    "fable": (5, 0),
    "mythos": (5, 0),
    "sonnet": (5, 5),
    "haiku": (5, 5),
}
_BOUND_THINKING = {
    "opus": (5, 5),
    "fable": (5, 1),
    "mythos": (5, 1),
    "sonnet": (5, 5),
    "haiku": (5, 5),
}
_VERSION = re.compile(r"(opus|fable|mythos|sonnet|haiku)-(\d{1,2})(?!\d)(?:[-.](\d{1,2})(?!\d))?")


def _has(feature: dict[str, tuple[int, int]], model: str) -> bool:
    found = _VERSION.search(model)
    if not found:
        return False
    line, major, minor = found.groups()
    return (int(major), int(minor or 0)) >= feature[line]


def takes_system_turns(model: str) -> bool:
    """Whether the model heeds a system message in mid-conversation."""
    return _has(_SYSTEM_TURNS, model)


def binds_thinking(model: str) -> bool:
    """Whether the model's signed reasoning is voided when an earlier message changes."""
    return _has(_BOUND_THINKING, model)
