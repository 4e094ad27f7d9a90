"""A conversation in the same terms for every host.

An adapter turns its host's messages into a row of parts. `at` is a position in the host's own
list of messages.
"""

import ast
import dataclasses
import enum
import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from cuecard.core.text import text_of
from cuecard.cpython import json_or_none

# Reading and copying what is in a message. It is someone else's JSON, so no shape is assumed.

Message = dict[str, Any]
Edit = Callable[[str], str]


def as_arguments(args: Any) -> Any:
    """A call's arguments, parsed if they come as the text of a JSON object."""
    is_text = isinstance(args, str) and args.lstrip().startswith("{")
    parsed = json_or_none(args) if is_text else None
    return args if parsed is None else parsed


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


MARK = "cuecard"  # a message of ours has this key set to True, itself or in its metadata
_LONG_BATCH = 50
_MAX_UNANSWERED = 500


@dataclass
class Prompt:
    """Text in the user's role.

    human: False for text that a program wrote, such as a summary. None: the host does not tell.
    ours: the message bears cuecard's mark.
    """

    text: str
    at: int = 0
    human: bool | None = None
    ours: bool = False


@dataclass
class Reply:
    """The model's text. `final`: the turn is known to end here."""

    text: str
    final: bool = False


@dataclass
class Call:
    """A call that the model asks for. `batched` fills in `result`."""

    id: str
    tool: str
    args: Any
    result: "Result | None" = None


@dataclass
class Result:
    """What a call gave back, in any form.

    ok: only what the host itself says, else None.
    ran: False for a call that was refused.
    takes_cue: False where the provider accepts nothing after this result.
    told: the adapter has given it to `session.after_tool` itself.
    """

    id: str
    output: object
    ok: bool | None = None
    at: int = 0
    ran: bool = True
    takes_cue: bool = True
    told: bool = False


@dataclass
class HostedCall:
    """A finished call of a tool that the provider runs itself, such as its web search."""

    id: str
    tool: str
    args: Any
    output: object
    ok: bool


@dataclass
class Compaction:
    """What came before was replaced by this summary."""

    summary: str = ""


@dataclass
class Status:
    """What a transcript knows besides the messages."""

    cwd: str | None = None
    mode: str | None = None
    context_used: float | None = None


@dataclass
class Batch:
    """Calls made together, in the model's order, each with its result if it got one."""

    calls: list[Call] = field(default_factory=list)

    @property
    def at(self) -> int:
        """The position of the last result, or -1 if there is none."""
        return max((call.result.at for call in self.calls if call.result), default=-1)


Part = Prompt | Reply | Call | Result | HostedCall | Compaction | Status


def batched(
    parts: Iterable[Part],
) -> Iterator[Prompt | Reply | Batch | HostedCall | Compaction | Status]:
    """Pair calls with results. Ids may be missing, or reused from one batch to the next."""
    calls: list[Call] = []
    waiting: list[Call] = []
    for part in parts:
        some_answered = len(waiting) < len(calls)
        if isinstance(part, Call):
            if some_answered and len(calls) >= _LONG_BATCH:  # the others will get no answer
                yield Batch(calls)
                calls, waiting = [], []
            call = Call(part.id, part.tool, as_arguments(part.args))
            calls.append(call)
            waiting.append(call)
            complete = len(waiting) > _MAX_UNANSWERED
        elif isinstance(part, Result):
            _pair(part, waiting)
            complete = not waiting
        elif isinstance(part, Prompt):
            complete = part.human is not False
        elif isinstance(part, Reply):
            complete = some_answered
        else:
            complete = isinstance(part, Compaction)
        if complete and calls:
            yield Batch(calls)
            calls, waiting = [], []
        if not isinstance(part, (Call, Result)):
            yield part
    if calls:
        yield Batch(calls)


def _pair(result: Result, waiting: list[Call]) -> None:
    for number, call in enumerate(waiting):
        if call.id == result.id or not call.id or not result.id:
            call.result = result
            del waiting[number]
            return


# A tool's result as the same text on every host, so that one reminder matches it everywhere.
#
# For the dict that a tool returns, hosts hand over the dict, compact or spaced JSON, a Python repr,
# or either of those inside a list of content blocks.

_MAX_DEPTH = 40
_MAX_REPR = 100_000  # characters; Python's parser is slow
# A data URL, or base 64 that starts as a PNG, JPEG, GIF, WebP or PDF file does.
_FILE_STARTS = ("iVBORw0KGg", "/9j/", "R0lGOD", "UklGR", "JVBERi0")
_ENCODED_FILE = re.compile(
    rf"data:[\w/+.-]{{1,100}};base64,[\w+/=]*|(?:{'|'.join(_FILE_STARTS)})[\w+/=-]{{60,}}"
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
    if isinstance(output, str) and ("{" in output or "[" in output):
        output = _parsed(output)
    if type(output) is str:  # by far the most common
        return _without_files(output)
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


def _without_files(text: str) -> str:
    for sign in (";base64,", *_FILE_STARTS):  # eight times as fast as the regex at finding nothing
        if sign in text:
            return _ENCODED_FILE.sub("", text)
    return text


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
            tree = ast.parse(whole, mode="eval")
        for node in ast.walk(tree):
            if isinstance(node, ast.Dict):
                node.values = list(map(_as_literal, node.values))
        return ast.literal_eval(tree)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text


def _as_literal(value: ast.expr) -> ast.expr:
    """An object in a dict's repr becomes text, so that the values beside it can still be read."""
    match value:
        case ast.Call(args=[ast.Constant(str()) as text], keywords=[]):  # as in `Decimal('9.50')`
            return text
        case ast.Call():
            return ast.Constant(ast.unparse(value))
    return value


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
    return _without_files(text_of(value))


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
