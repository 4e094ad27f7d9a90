"""OpenAI Chat Completions, and the servers that copy it."""

from collections.abc import Iterable, Iterator

from cuecard.core.text import text_of
from cuecard.follow.history import (
    MARK,
    Call,
    Edit,
    Message,
    Part,
    Prompt,
    Reply,
    Result,
    edited,
    extended,
    record,
    records,
    words,
)

_RESULT_ROLES = ("tool", "function")


def read(messages: Iterable[Message]) -> Iterator[Part]:
    for at, message in enumerate(messages):
        role, text = message.get("role"), words(message.get("content"))
        if role == "user":
            yield Prompt(text, at, ours=message.get(MARK) is True)
        elif role in _RESULT_ROLES:
            id = message.get("tool_call_id") or message.get("tool_call_ids")
            yield Result(text_of(id), text, None, at)
        elif role == "assistant":
            calls = records(message.get("tool_calls") or [message.get("function_call")])
            yield Reply(text, final=not calls)
            yield from map(_call, calls)


def _call(call: Message) -> Call:
    inner = record(call.get("function") or call.get("custom")) or call
    tool = inner.get("name") or inner.get("tool") or inner.get("function")
    return Call(text_of(call.get("id")), text_of(tool), inner.get("arguments", inner.get("input")))


def defused(message: Message, edit: Edit) -> Message:
    if message.get("role") not in ("user", *_RESULT_ROLES):
        return message
    return {**message, "content": edited(message.get("content"), edit)}


def place(messages: list[Message], at: int, text: str, role: str) -> None:
    message = messages[at]
    # Some chat templates refuse two user messages in a row.
    if role == "inline" or (role == "user" and message.get("role") == "user"):
        messages[at] = {**message, "content": extended(message.get("content"), text, "text")}
    else:
        speaker = "developer" if role == "system" else "user"
        messages.insert(at + 1, {"role": speaker, "content": text})
