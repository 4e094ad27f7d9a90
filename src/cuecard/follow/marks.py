"""Telling cuecard's messages from a person's, so that a chat UI can leave them out."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from cuecard.core.step import Step
from cuecard.core.text import OWN_TAGS, opening_tag, seal
from cuecard.follow import stored
from cuecard.follow.content import words
from cuecard.follow.history import MARK
from cuecard.session import Session

AnyMessage = TypeVar("AnyMessage")
_METADATA = ("metadata", "additional_kwargs", "additional_properties", "custom_metadata")
_CLOSING_TAGS = tuple(f"</{tag}>" for tag in OWN_TAGS)


def is_marked(message: object) -> bool:
    """Whether a message of any host has `MARK` set to True, itself or in its metadata."""
    places = [message, *(_field(message, name) for name in _METADATA)]
    places.append(_field(_field(message, "metadata"), "custom"))
    return any(isinstance(place, Mapping) and place.get(MARK) is True for place in places)


def without_cues(
    messages: Iterable[AnyMessage], session: Session | None = None
) -> list[AnyMessage]:
    """The messages that are not cuecard's.

    One that bears no mark is known by its text. With the session, that must be a text that cuecard
    wrote. Without, it is any user message that begins and ends with a reminder tag.
    """
    unmarked = [message for message in messages if not is_marked(message)]

    def without(is_cue: Callable[[str], bool]) -> list[AnyMessage]:
        return [message for message in unmarked if not is_cue(_user_text(message))]

    if session is not None:
        with session.engine.harmless():
            return session.rehearse(lambda step: without(_written_by(step)))
    return without(is_tagged)


def is_tagged(text: str) -> bool:
    return opening_tag(text) in OWN_TAGS and text.endswith(_CLOSING_TAGS)


def _written_by(step: Step) -> Callable[[str], bool]:
    entries = stored.load(step.note(stored.NOTE)).entries
    seals = {own for entry in entries for own in entry.own}
    texts = {entry.text for entry in entries}
    return lambda text: "<" in text and (text in texts or seal(text) in seals or step.is_own(text))


def _user_text(message: object) -> str:
    if _field(message, "role") != "user":
        return ""
    content = _field(message, "content") or _field(message, "parts")
    if isinstance(content, list):
        content = [block if isinstance(block, str) else _field(block, "text") for block in content]
    return words(content)


def _field(holder: object, name: str) -> Any:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
