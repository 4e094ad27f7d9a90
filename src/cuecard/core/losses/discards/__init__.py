"""What a command would throw away, read from its words alone."""

from __future__ import annotations

from cuecard.core.calls.arguments import Arguments
from cuecard.core.calls.variables import paths_for
from cuecard.core.losses.discards.deletes import deleted_by
from cuecard.core.losses.discards.discard import (
    IGNORED,
    OUT_OF_REACH,
    UNTRACKED,
    WHOLE_CHECKOUT,
    Discard,
)
from cuecard.core.losses.discards.git import discarded_by_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.calls.shell import Command

__all__ = ["IGNORED", "OUT_OF_REACH", "UNTRACKED", "WHOLE_CHECKOUT", "Discard", "discards"]

_TOP = "$(git rev-parse --show-toplevel)"


def discards(line: Sequence[Command], position: int) -> list[Discard]:
    """What the command at a position of a line would throw away."""
    command = line[position]
    if not command.words or command.remote:
        return []
    given = Arguments(command.words)
    if given.has("--help", "--version"):
        return []
    read = discarded_by_git if given.program == "git" else deleted_by
    found = read(given, line, position)
    for discard in found:
        words = [_from_top(word) for word in discard.targets if word]
        discard.targets = [path for word in words for path in paths_for(word, command.variables)]
    return [discard for discard in found if discard.targets]


def _from_top(word: str) -> str:
    if word.startswith(_TOP):
        return WHOLE_CHECKOUT + word.removeprefix(_TOP).lstrip("/")
    return word
