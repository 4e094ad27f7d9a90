"""Pydantic AI's messages: ours, and how to read the others."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic_ai.messages import (
    CompactionPart,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextContent,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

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

_NEVER_RAN = ("denied", "skipped")


def without_cues(messages: Iterable[ModelMessage]) -> list[ModelMessage]:
    """The history to show to a person. Give the agent the whole one."""
    return shown(
        map(_stripped, messages),
        lambda message: isinstance(message, ModelRequest) and not message.parts,
        lambda message: "user" if isinstance(message, ModelRequest) else "assistant",
    )


def _stripped(message: ModelMessage) -> ModelMessage:
    if not isinstance(message, ModelRequest):
        return message
    return replace(message, parts=[part for part in message.parts if not _is_cue(part)])


def cue_part(text: str) -> UserPromptPart:
    # The mark is on the text, since Pydantic AI merges requests that follow one another.
    return UserPromptPart([TextContent(text, metadata={MARK: True})])


def _is_cue(part: object) -> bool:
    if not isinstance(part, UserPromptPart) or isinstance(part.content, str):
        return False
    return any(isinstance(item, TextContent) and is_marked(item) for item in part.content)


def read(messages: Sequence[ModelMessage], prompt: object) -> Iterator[Part]:
    for at, message in enumerate(messages):
        if isinstance(message, ModelResponse):
            yield Reply(message.text or "")
        has_results = any(isinstance(part, ToolReturnPart) for part in message.parts)
        for part in message.parts:
            if isinstance(part, UserPromptPart):
                # `ToolReturn(content=...)` arrives as a prompt, beside the results.
                from_tool = has_results and part.content != prompt
                yield Prompt(_text(part), at, False if from_tool else None, ours=_is_cue(part))
            elif isinstance(part, ToolCallPart):
                yield Call(part.tool_call_id, part.tool_name, part.args)
            elif isinstance(part, ToolReturnPart):
                ok = None if part.outcome == "success" else False
                ran = part.outcome not in _NEVER_RAN
                yield Result(part.tool_call_id, _without_files(part), ok, at, ran)
            elif isinstance(part, CompactionPart):
                yield Compaction(part.content or part.id or "")


def _text(part: UserPromptPart) -> str:
    items = [part.content] if isinstance(part.content, str) else part.content
    texts = [item.content if isinstance(item, TextContent) else item for item in items]
    return "\n".join(text for text in texts if isinstance(text, str))


def _without_files(part: ToolReturnPart) -> object:
    return part.model_response_str(wrap_if_error=False) if part.files else part.content


def defused(message: ModelMessage, defuse: Edit) -> ModelMessage:
    if not isinstance(message, ModelRequest):
        return message
    return replace(message, parts=[_defused_part(part, defuse) for part in message.parts])


def _defused_part(part: Any, defuse: Edit) -> Any:
    if isinstance(part, ToolReturnPart):
        # The result may be any object, so look at the text that the model would get.
        text = part.model_response_str(wrap_if_error=False)
        if (safe := defuse(text)) != text:
            return replace(part, content=[safe, *part.files] if part.files else safe)
    elif isinstance(part, UserPromptPart) and not _is_cue(part):
        if isinstance(part.content, str):
            return replace(part, content=defuse(part.content))
        return replace(part, content=[_defused_item(item, defuse) for item in part.content])
    return part


def _defused_item(item: Any, defuse: Edit) -> Any:
    if isinstance(item, TextContent):
        return replace(item, content=defuse(item.content))
    return edited(item, defuse)
