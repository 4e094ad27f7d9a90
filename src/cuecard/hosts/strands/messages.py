"""Strands' messages: ours, and how to read the others. A cue is a block inside a message."""

from collections.abc import Iterable, Iterator
from typing import Any

from cuecard.core.text import is_tagged, secure_digest, text_of
from cuecard.follow import MARK, Call, Compaction, Edit, Part, Prompt, Reply, Result, edited
from cuecard.follow.follower import shown
from cuecard.follow.history import words
from cuecard.hosts.adapter import REJECTED

Message = Any
_CUES = "cuecard_blocks"  # in a message's metadata: the seals of the text blocks that are cues


def without_cues(messages: Iterable[Message]) -> list[Message]:
    """The history to show to a person. Give the agent the whole one."""
    stripped = (
        {**one, "content": [block for block in one["content"] if not _is_cue(one, block)]}
        for one in messages
    )
    return shown(stripped, lambda one: one["role"] == "user" and not one["content"])


def add_cue(message: Message, text: str) -> None:
    custom = message.setdefault("metadata", {}).setdefault("custom", {})
    custom[_CUES] = [*custom.get(_CUES, ()), secure_digest(text)]
    if not message["content"]:
        custom[MARK] = True  # the whole message is ours
    message["content"].append({"text": text})


def _is_cue(message: Message, block: Any) -> bool:
    seals = message.get("metadata", {}).get("custom", {}).get(_CUES)
    return bool(seals) and "text" in block and secure_digest(block["text"]) in seals


def defused(message: Message, defuse: Edit) -> list[Any]:
    blocks = message["content"]
    return [block if _is_cue(message, block) else edited(block, defuse) for block in blocks]


def read(messages: list[Message]) -> Iterator[Part]:
    for at, message in enumerate(messages):
        if message["role"] != "assistant":
            yield from _read_user(message, at)
            continue
        yield Reply(words(message["content"]))
        for use in (block["toolUse"] for block in message["content"] if "toolUse" in block):
            yield Call(use["toolUseId"], use["name"], use["input"])


def _read_user(message: Message, at: int) -> Iterator[Part]:
    theirs: list[Any] = []
    cues: list[Prompt] = []
    for block in message["content"]:
        if _is_cue(message, block):
            cues.append(Prompt(block["text"], at, ours=True))
        elif theirs and is_tagged(block.get("text", "")):
            # Version 1.0 did not mark its cues. The journal knows whether this is one.
            cues.append(Prompt(block["text"], at, human=False))
        else:
            theirs.append(block)
    if results := [block["toolResult"] for block in theirs if "toolResult" in block]:
        yield from (_result(result, at) for result in results)
    elif summaries := [block["summary"] for block in theirs if "summary" in block]:
        yield Compaction(text_of(summaries))
    elif theirs:
        yield Prompt(words(theirs), at)
    yield from cues


def _result(result: Any, at: int) -> Result:
    structures = [block["json"] for block in result["content"] if "json" in block]
    text = words(result["content"])
    output = structures[0] if structures else text
    ok = False if result["status"] == "error" else None
    return Result(result["toolUseId"], output, ok, at, ran=text != REJECTED)
