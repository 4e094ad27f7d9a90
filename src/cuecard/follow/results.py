"""A tool's result as the same text on every host, so that one reminder matches it everywhere.

For the dict that a tool returns, hosts hand over the dict, compact or spaced JSON, a Python repr,
or either of those inside a list of content blocks.
"""

import ast
import dataclasses
import enum
import json
import re
import warnings
from collections.abc import Mapping
from typing import Any

from cuecard.core.text import text_of

_MAX_DEPTH = 40
_MAX_REPR = 100_000  # characters; Python's parser is slow
# A data URL, or base 64 that starts as a PNG, JPEG, GIF, WebP or PDF file does.
_ENCODED_FILE = re.compile(
    r"data:[\w/+.-]{1,100};base64,[\w+/=]*|(?:iVBORw0KGg|/9j/|R0lGOD|UklGR|JVBERi0)[\w+/=-]{60,}"
)
_TEXT_BLOCKS = ("text", "input_text", "output_text")
_MEDIA_BLOCKS = (
    *("image", "image_url", "input_image", "computer_screenshot", "audio", "input_audio"),
    *("video", "document", "file", "input_file"),
)
_PAYLOADS = {"source", "data", "base64", "image_url", "input_audio", "file", "file_data", "file_id"}
_MEDIA_TYPES = {"media_type", "mime_type", "mimeType"}
_MCP_RESULT = {"content", "structuredContent", "isError", "_meta"}


def result_text(output: object) -> str:
    """Text stays text, and a structure becomes JSON. Images and other files are left out."""
    if isinstance(output, str):
        output = _parsed(output)
    if type(output) is str:  # by far the most common
        return _ENCODED_FILE.sub("", output)
    value = _plain(output, ())
    if (
        isinstance(value, dict)
        and value.keys() <= _MCP_RESULT
        and _are_blocks(value.get("content"))
    ):
        value = value.get("structuredContent") or value["content"]
    if _are_blocks(value):
        return "\n".join(filter(None, map(_block_text, value)))
    if value is None or _is_media(value):
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _parsed(text: str) -> object:
    """The structure that a text spells, or else the text."""
    whole = text.strip()
    if whole[:1] + whole[-1:] not in ("{}", "[]"):
        return text
    try:
        return json.loads(whole)
    except (ValueError, RecursionError):
        pass
    if len(whole) > _MAX_REPR or "\n" in whole:  # a repr is one line; this is source code
        return text
    try:
        with warnings.catch_warnings(action="ignore"):  # about unknown escapes
            return ast.literal_eval(whole)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text


def _plain(value: Any, within: tuple[int, ...]) -> Any:
    """A value as plain JSON. `within` names its containers, since a value may hold itself."""
    if isinstance(value, enum.Enum):
        value = value.value
    if value is None or isinstance(value, (bool, int, float)):
        return value
    if isinstance(value, (bytes, bytearray)):
        return _decoded(value)
    if id(value) in within or len(within) > _MAX_DEPTH:
        return None
    within = (*within, id(value))
    value = _fields(value)
    if isinstance(value, Mapping):
        return {text_of(key): _plain(inner, within) for key, inner in value.items()}
    if isinstance(value, (list, tuple, set, frozenset)):
        return [_plain(inner, within) for inner in value]
    return _ENCODED_FILE.sub("", text_of(value))


def _fields(value: Any) -> Any:
    """A Pydantic model or a dataclass as a dict. Anything else stays as it is."""
    if isinstance(value, type):
        return value
    if hasattr(value, "model_dump"):
        return value.model_dump(by_alias=True)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value


def _decoded(data: bytes | bytearray) -> str:
    try:
        return "" if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return ""


def _are_blocks(value: object) -> bool:
    """Whether a value is a list of content blocks, and not a tool's own list."""
    if not isinstance(value, list):
        return False
    blocks = [one for one in value if not isinstance(one, str)]
    return bool(blocks) and all(_is_text(one) or _is_media(one) for one in blocks)


def _is_text(block: object) -> bool:
    if not isinstance(block, dict):
        return False
    if block.get("type") in _TEXT_BLOCKS:
        return "text" in block
    return list(block) in (["text"], ["json"])  # Bedrock's blocks have no type


def _is_media(block: object) -> bool:
    if not isinstance(block, dict):
        return False
    if block.get("type") in _MEDIA_BLOCKS or not _MEDIA_TYPES.isdisjoint(block):
        return not _PAYLOADS.isdisjoint(block)
    if list(block) in (["image"], ["document"], ["video"]):
        (inner,) = block.values()
        return isinstance(inner, dict) and "source" in inner
    return False


def _block_text(block: Any) -> str:
    if isinstance(block, str):
        return block
    return result_text(block.get("text", block.get("json"))) if _is_text(block) else ""
