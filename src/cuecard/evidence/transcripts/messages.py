"""Lists of messages as the providers' APIs take them, bare or inside a run's record."""

from collections.abc import Iterator
from itertools import chain

from cuecard.clis.recording import Entry, Unread
from cuecard.core.text import text_of
from cuecard.evidence.transcripts import frameworks, mini_swe
from cuecard.follow.formats import anthropic, chat, gemini
from cuecard.follow.history import Message, Result, record, records

_LISTS = ("messages", "history", "traj", "contents")
_HOLDERS = ("request", "body", "values", "channel_values")  # the last two are LangGraph's
_ROLES = ("system", "developer", "user", "assistant", "model", "tool", "function", "exit")
_ANTHROPIC_BLOCKS = ("tool_use", "tool_result", "thinking")


def are_messages(values: list[object]) -> bool:
    return bool(values) and ("role" in record(values[0]) or bool(frameworks.read(records(values))))


def in_document(document: Message) -> tuple[str, Iterator[Entry]] | None:
    for holder in (document, *(record(document.get(key)) for key in _HOLDERS)):
        for key in _LISTS:
            messages = records(holder.get(key))
            if any("role" in message for message in messages) or frameworks.read(messages):
                return read(messages, holder)
    return None


def read(messages: list[Message], holder: Message) -> tuple[str, Iterator[Entry]]:
    """The format's name, and the entries. `holder` is the object that the list was in."""
    if found := frameworks.read(messages):
        return found
    if mini_swe.recognises(messages, holder):
        return "openai", mini_swe.read(messages, holder)
    if any("parts" in message for message in messages):
        return "gemini", gemini.read(messages)
    if _are_anthropics(messages, holder):
        return "anthropic", chain(anthropic.read(messages), _unread(messages))
    parts = (
        frameworks.unless_refused(part) if isinstance(part, Result) else part
        for part in chat.read(messages)
    )
    return "openai", chain(parts, _unread(messages))


def _are_anthropics(messages: list[Message], holder: Message) -> bool:
    if any(message.get("tool_calls") for message in messages):
        return False
    if "system" in holder or "claude" in text_of(holder.get("model")):
        return True
    blocks = (block for message in messages for block in records(message.get("content")))
    return any(block.get("type") in _ANTHROPIC_BLOCKS for block in blocks)


def _unread(messages: list[Message]) -> Iterator[Unread]:
    """What looks like activity, in a form that the readers pass over."""
    for message in messages:
        role = message.get("role")
        if role not in _ROLES:
            yield Unread(f"a message with the role '{text_of(role)}'")
        elif role == "assistant" and not message.get("tool_calls"):
            if message.get("action") or _has_call_in_text(text_of(message.get("content"))):
                yield Unread("a call written in a reply's text")
            for block in records(message.get("content")):
                kind = text_of(block.get("type") or next(iter(block), ""))
                is_read = kind.endswith(("tool_use", "tool_result"))
                if not is_read and ("tool" in kind or "call" in kind.lower()):
                    yield Unread(f"a block of type '{kind}'")


def _has_call_in_text(text: str) -> bool:
    marks = ("<function=", "<tool_call>", "<execute_bash>", "<execute_command>", "\nAction Input:")
    return any(mark in text for mark in marks)
