"""The framework's messages: ours, and how to read the others."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any

from agent_framework import Message

from cuecard.follow import (
    MARK,
    Call,
    Compaction,
    Edit,
    Part,
    Prompt,
    Reply,
    Result,
    edited,
    is_marked,
)
from cuecard.follow.follower import shown

_REJECTED = "Error: Tool call invocation was rejected by user."  # the framework's words


def without_cues(messages: Iterable[Message]) -> list[Message]:
    """The history to show to a person. Give the agent the whole one."""
    return shown(messages, is_marked)


def cue_message(text: str) -> Message:
    return Message("user", [text], additional_properties={MARK: True})


def read(messages: Iterable[Any]) -> Iterator[Part]:
    for at, message in enumerate(messages):
        if _is_summary(message):
            yield Compaction(message.text)
        elif message.role == "user" and message.contents:
            yield Prompt(message.text, at, ours=is_marked(message))
        elif message.role == "assistant":
            yield Reply(message.text)
        for content in message.contents:
            if content.type == "function_call":
                yield Call(content.call_id, content.name, content.arguments)
            elif content.type == "function_result":
                ok = False if content.exception else None
                ran = content.result != _REJECTED
                yield Result(content.call_id, content.result, ok, at, ran)


def _is_summary(message: Any) -> bool:
    group = message.additional_properties.get("_group") or {}
    return "_summary_of_message_ids" in group


def defused(message: Any, defuse: Edit) -> Any:
    if message.role not in ("user", "tool") or is_marked(message):
        return message
    texts = [content.result or content.text for content in message.contents]
    if edited(texts, defuse) == texts:
        return message
    safe = copy.deepcopy(message)
    for content in safe.contents:
        content.result = edited(content.result, defuse)
        for item in (content, *(content.items or ())):
            item.text = edited(item.text, defuse)
    return safe
