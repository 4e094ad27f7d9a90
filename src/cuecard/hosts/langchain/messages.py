"""LangChain's messages: ours, and how to read the others."""

from collections.abc import Iterable, Iterator

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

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
from cuecard.follow.history import words
from cuecard.hosts.adapter import REJECTED


def without_cues(messages: Iterable[BaseMessage]) -> list[BaseMessage]:
    """The history to show to a person. Give the agent the whole one."""
    return shown(messages, _is_cue, _role)


def _role(message: BaseMessage) -> str:
    if isinstance(message, AIMessage):
        return "assistant"
    return "user" if isinstance(message, HumanMessage) else message.type


def cue_message(text: str) -> HumanMessage:
    return HumanMessage(text, additional_kwargs={"lc_source": "cuecard", MARK: True})


def _is_cue(message: BaseMessage) -> bool:
    return is_marked(message) or message.additional_kwargs.get("lc_source") == "cuecard"


def read(messages: list[BaseMessage]) -> Iterator[Part]:
    for at, message in enumerate(messages):
        text = words(message.content)
        source = message.additional_kwargs.get("lc_source")
        if source == "summarization":
            yield Compaction(text)
        elif isinstance(message, HumanMessage):
            yield Prompt(text, at, False if source else None, ours=_is_cue(message))
        elif isinstance(message, AIMessage):
            yield Reply(text)
            for call in message.tool_calls:
                yield Call(call["id"] or "", call["name"], call["args"])
        elif isinstance(message, ToolMessage):
            ok = False if message.status == "error" else None
            yield Result(message.tool_call_id, text, ok, at, ran=not text.startswith(REJECTED))


def defused(message: BaseMessage, defuse: Edit) -> BaseMessage:
    if not isinstance(message, (HumanMessage, ToolMessage)) or _is_cue(message):
        return message
    safe = edited(message.content, defuse)
    return message if safe == message.content else message.model_copy(update={"content": safe})
