"""Find a real key in an edit, and tell it from one that was made up for a test or a manual."""

from __future__ import annotations

from cuecard.calls.reading import written_text
from cuecard.core.rules import field
from cuecard.core.update import Sense
from cuecard.data.keys import FORMS, MADE_UP_WORDS
from cuecard.senses.additions import added_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.matching import Match

_LONGEST_CHANCE_RUN = 5  # a random key hardly ever has more of `abcdef` or `123456` in a row
_JUDGED = 200  # characters of a key


@field("flag", about="files", is_fact=True)
def _adds_key(wanted: bool, match: Match) -> bool:
    """Whether the edit adds an API key or a private key that looks real, and not made up."""
    event, kept = match.event, []
    for file in match.files:
        # Only a text that holds a key is worth comparing with the file's earlier one.
        has_key = event.noticed or holds_real_key(written_text(event, file))
        adds_one = has_key and holds_real_key(added_lines(match, file))
        if adds_one:
            match.explain(f"a key that looks real is added to {file.relative}")
        if adds_one == wanted:
            kept.append(file)
    return match.keep_files(kept)


def holds_real_key(text: str) -> bool:
    lower = text.lower()
    forms = [form for clue, form in FORMS if clue in lower]
    if not forms:
        return False
    import re  # most edits never get here, and the hook starts faster without it

    keys = (found[1][:_JUDGED] for form in forms for found in re.finditer(form, text))
    return not all(map(_is_made_up, keys))


def _is_made_up(key: str) -> bool:
    """People make keys up from words, repeats and the alphabet. Machines draw them at random."""
    lower = key.lower()
    parts = lower.replace("_", "-").split("-")
    if any(word in lower for word in MADE_UP_WORDS) or "test" in parts:
        return True
    pieces = [key[at : at + 3] for at in range(len(key) - 2)]
    if len(set(pieces)) < len(pieces) / 2:
        return True
    # `a1b2c3d4` counts in its letters and in its digits.
    letters = "".join(filter(str.isalpha, lower))
    digits = "".join(filter(str.isdigit, lower))
    return any(_longest_run(text) > _LONGEST_CHANCE_RUN for text in (lower, letters, digits))


def _longest_run(text: str) -> int:
    """The most characters in a row that count up, as `abcd` does."""
    longest = run = 1
    for at in range(1, len(text)):
        run = run + 1 if ord(text[at]) == ord(text[at - 1]) + 1 else 1
        longest = max(longest, run)
    return longest


class Keys(Sense):
    fields = (_adds_key,)
    needs = ("additions",)
