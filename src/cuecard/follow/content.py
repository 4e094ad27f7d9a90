"""Reading and copying what is in a message. It is someone else's JSON, so no shape is assumed."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from cuecard.core.text import text_of

Message = dict[str, Any]
Edit = Callable[[str], str]


def as_arguments(args: Any) -> Any:
    """A call's arguments, parsed if they come as the text of a JSON object."""
    if not isinstance(args, str) or not args.lstrip().startswith("{"):
        return args
    try:
        return json.loads(args)
    except (ValueError, RecursionError):
        return args


def records(value: object) -> list[Message]:
    """The objects in what should be a list of them."""
    if not isinstance(value, (list, tuple)):
        return []
    return [one for one in value if isinstance(one, dict)]


def record(value: object) -> Message:
    """What should be an object, or an empty one."""
    return value if isinstance(value, dict) else {}


def words(content: object) -> str:
    """The text of a content that is a string or a list of blocks, without images and the like."""
    if not isinstance(content, (list, tuple)):
        return text_of(content)
    texts = (block.get("text") if isinstance(block, Mapping) else block for block in content)
    return "\n".join(text for text in texts if isinstance(text, str))


def plain(value: Any) -> Any:
    """Messages as JSON. Callers may put an SDK's own reply objects, and any iterable, in them."""
    if isinstance(value, str):
        return value
    if hasattr(value, "model_dump"):
        private = getattr(value, "__api_exclude__", None)
        return value.model_dump(
            mode="json", by_alias=True, exclude_unset=True, exclude=private, warnings=False
        )
    if isinstance(value, Mapping):
        return {key: plain(inner) for key, inner in value.items()}
    is_list = isinstance(value, (list, tuple, Iterator)) and not hasattr(value, "read")
    return [plain(inner) for inner in value] if is_list else value


def edited(value: Any, edit: Edit) -> Any:
    """A copy with every string edited. Anything that is not plain JSON stays as it is."""
    if isinstance(value, str):
        return edit(value)
    if type(value) is dict:
        return {key: edited(inner, edit) for key, inner in value.items()}
    if type(value) is list:
        return [edited(inner, edit) for inner in value]
    return value


def extended(content: Any, text: str, block_type: str) -> Any:
    """A content with text at its end."""
    if isinstance(content, (list, tuple)):
        return [*content, {"type": block_type, "text": text}]
    return f"{content}\n\n{text}" if content else text
