"""A call's text, for a person: arguments by name, and long texts cut around what matched."""

import json
import string
from collections.abc import Sequence

_WORD_CHARACTERS = string.ascii_letters + string.digits + "_+/=.-"
_LONGEST_WORD = 200
_SMALLEST_GAP = 60  # less is not worth the note that says so
_MAX_MATCHES = 4


def named_arguments(args: object) -> dict[str, str]:
    """Each argument's text, unaltered. A tool that takes free text has one, `input`."""
    if isinstance(args, dict):
        return {str(name): _text(value) for name, value in args.items()}
    return {} if args in (None, "") else {"input": _text(args)}


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    try:
        return json.dumps(value, ensure_ascii=False, default=str)
    except (ValueError, RecursionError):
        return "(nested too deeply)"


def on_one_line(arguments: dict[str, str]) -> str:
    """Such as `session_id=24077 chars="" yield_time_ms=1000`."""
    pairs = []
    for name, text in arguments.items():
        _, end = _widened(text, 0, 120)
        shown = text if len(text) <= end else text[:end] + "…"
        needs_quotes = not shown.startswith(("[", "{")) and len(shown.split()) != 1
        pairs.append(f"{name}={json.dumps(shown, ensure_ascii=False) if needs_quotes else shown}")
    return " ".join(pairs)


def excerpt(text: str, limit: int, matched: Sequence[str] = ()) -> str:
    """About `limit` characters: the start, the end, and what surrounds each matched piece."""
    if len(text) <= limit:
        return text
    positions = [text.find(piece) for piece in matched if piece and piece in text][:_MAX_MATCHES]
    width = limit // (2 + len(positions))
    starts = [0, len(text) - width, *(max(0, position - width // 3) for position in positions)]
    spans = sorted(_widened(text, start, start + width) for start in starts)
    parts, shown_to = [], 0
    for start, end in spans:
        if start - shown_to > _SMALLEST_GAP:
            parts.append(f"\n[… {start - shown_to:,} characters left out …]\n")
            shown_to = start
        parts.append(text[shown_to:end])
        shown_to = max(shown_to, end)
    return "".join(parts)


def _widened(text: str, start: int, end: int) -> tuple[int, int]:
    """A span, out to whole words and to the start of its line if that is near.

    Half of a key, or a password without the name in front of it, would escape the page's masking.
    """
    line_start = text.rfind("\n", max(0, start - 80), start)
    if line_start >= 0:
        start = line_start + 1
    before = text[max(0, start - _LONGEST_WORD) : start]
    after = text[end : end + _LONGEST_WORD]
    start -= len(before) - len(before.rstrip(_WORD_CHARACTERS))
    end += len(after) - len(after.lstrip(_WORD_CHARACTERS))
    return start, end
