"""Users' regexes, run under a deadline and only when they could match."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from cuecard.core.matching.match import Match

    # A pattern, and lower-case literals of which any match holds one (none: unknown).
    Regex = tuple[str, Sequence[str]]

WINDOW = 256 * 1024
DEADLINE_SECONDS = 0.1
_SHOWN_CHARS = 200


def find(regexes: Sequence[Regex], text: str) -> str | None:
    """What the first regex that is found matches. Raises `TimeoutError` past the deadline."""
    # Of a huge text, only the start and the end are searched.
    parts = (text,) if len(text) <= 2 * WINDOW else (text[:WINDOW], text[-WINDOW:])
    for part in parts:
        folded = part.casefold()
        for pattern, needles in regexes:
            if needles and not any(needle in folded for needle in needles):
                continue
            if found := _search(pattern, part):
                return str(found[0])
    return None


def _search(pattern: str, text: str) -> Any:
    import regex  # slower to import than the whole of a hook call

    try:
        return regex.search(pattern, text, timeout=DEADLINE_SECONDS)
    except TimeoutError:
        raise TimeoutError("a regex ran past its deadline") from None


def found_in(regexes: Sequence[Regex], text: str, match: Match) -> bool:
    """Whether a regex is found. The match keeps what was, to show why its cue fired."""
    found = find(regexes, text)
    if found:
        match.found = [*match.found, found[:_SHOWN_CHARS]]
    return found is not None
