"""Providers' message formats, as plain JSON. Each module is a `Format`. None imports an SDK."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from cuecard.follow.history import Edit, Message, Part


class Format(Protocol):
    def read(self, messages: Iterable[Message], /) -> Iterator[Part]:
        """The parts of a history, in order."""

    def defused(self, message: Message, edit: Edit, /) -> Message:
        """A message with `edit` applied to all that a tool or a person wrote."""

    def place(self, messages: list[Message], at: int, text: str, role: str, /) -> None:
        """Add text to or after the message at a position. Change the list, but no message.

        `role` is `user`, `system`, or `inline` for the end of that message's own text.
        """
