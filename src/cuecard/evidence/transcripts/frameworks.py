"""The histories that Pydantic AI and LangChain store.

They are read as plain JSON, so that neither need be installed. The adapters read the frameworks'
objects, and a test holds both to the same parts.
"""

from collections.abc import Iterator
from dataclasses import replace

from cuecard.clis.recording import Entry, Unread
from cuecard.core.text import defuse, is_tagged, text_of
from cuecard.follow.follower import is_marked
from cuecard.follow.history import (
    Call,
    Compaction,
    HostedCall,
    Message,
    Prompt,
    Reply,
    Result,
    record,
    records,
    result_text,
    words,
)
from cuecard.hosts.adapter import REJECTED

FORMATS = ("pydantic-ai", "langchain")
_NEVER_RAN = ("denied", "skipped")
_LANGCHAIN_ROLES = {
    **dict.fromkeys(("human", "HumanMessageChunk"), "user"),
    **dict.fromkeys(("ai", "AIMessageChunk"), "assistant"),
    **dict.fromkeys(("tool", "ToolMessageChunk"), "tool"),
    **dict.fromkeys(("system", "SystemMessageChunk"), "system"),
}


def read(messages: list[Message]) -> tuple[str, Iterator[Entry]] | None:
    """The format's name and the entries, if the messages are a framework's."""
    if any("part_kind" in part for one in messages for part in records(one.get("parts"))):
        return FORMATS[0], _pydantic_ai(messages)
    # `messages_to_dict` and `dumps` each wrap the fields that `model_dump` gives bare.
    fields = [record(one.get("data") or one.get("kwargs")) or one for one in messages]
    if any(_role(one) in ("user", "assistant") and "role" not in one for one in fields):
        return FORMATS[1], _langchain(fields)
    return None


def unless_refused(result: Result) -> Result:
    """A call that cuecard stopped has cuecard's words in place of a result."""
    text = text_of(result.output)
    return replace(result, ran=False) if is_tagged(text) or text.startswith(REJECTED) else result


def _prompt(text: str, at: int, ours: bool, human: bool) -> Prompt:
    """As in a live run, a tag that a customer typed leaves the words a customer's."""
    return Prompt(text if ours else defuse(text), at, human and not ours, ours)


def _pydantic_ai(messages: list[Message]) -> Iterator[Entry]:
    hosted: dict[str, object] = {}  # the arguments, by the call's id
    for at, message in enumerate(messages):
        parts = records(message.get("parts"))
        kinds = [text_of(part.get("part_kind")) for part in parts]
        # `ToolReturn(content=...)` is a prompt beside the results. So is the one that begins a run.
        begins_a_run = not at or message.get("run_id") != messages[at - 1].get("run_id")
        is_typed = begins_a_run or "tool-return" not in kinds
        for part, kind in zip(parts, kinds, strict=True):
            id, tool = text_of(part.get("tool_call_id")), text_of(part.get("tool_name"))
            content, outcome = part.get("content"), part.get("outcome", "success")
            if kind == "user-prompt":
                yield _prompt(_typed(content), at, any(map(is_marked, records(content))), is_typed)
            elif kind == "tool-call":
                yield Call(id, tool, part.get("args"))
            elif kind == "tool-return":
                ok, ran = None if outcome == "success" else False, outcome not in _NEVER_RAN
                yield unless_refused(Result(id, result_text(content), ok, at, ran))
            elif kind == "retry-prompt" and tool:
                yield Result(id, result_text(content), False, at)
            elif kind == "builtin-tool-call":
                hosted[id] = part.get("args")
            elif kind == "builtin-tool-return":
                yield HostedCall(id, tool, hosted.pop(id, {}), content, outcome == "success")
            elif kind == "compaction":
                yield Compaction(text_of(content))
        if message.get("kind") == "response" and "tool-call" not in kinds:
            texts = [part.get("content") for part in parts if part.get("part_kind") == "text"]
            yield Reply(text_of(texts), final=True)


def _typed(content: object) -> str:
    items = content if isinstance(content, list) else [content]
    return words([item.get("content") if isinstance(item, dict) else item for item in items])


def _role(message: Message) -> str:
    return _LANGCHAIN_ROLES.get(text_of(message.get("type"))) or text_of(message.get("role"))


def _langchain(messages: list[Message]) -> Iterator[Entry]:
    for at, message in enumerate(messages):
        role, text = _role(message), words(message.get("content"))
        source = record(message.get("additional_kwargs")).get("lc_source")
        if source == "summarization":
            yield Compaction(text)
        elif role == "user":
            yield _prompt(text, at, is_marked(message) or source == "cuecard", not source)
        elif role == "assistant":
            calls = records(message.get("tool_calls"))
            yield Reply(text, final=not calls)
            for call in calls:
                yield Call(text_of(call.get("id")), text_of(call.get("name")), call.get("args"))
        elif role == "tool":
            id = text_of(message.get("tool_call_id"))
            ok = False if message.get("status") == "error" else None
            yield unless_refused(Result(id, result_text(text), ok, at))
        elif role != "system":
            yield Unread(f"a message of type '{text_of(message.get('type'))}'")
