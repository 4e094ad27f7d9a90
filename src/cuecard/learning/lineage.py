"""Find the passage that a learned file came from, after it has moved or was reworded."""

from collections.abc import Sequence
from re import Match

from cuecard.learning.drafts import text_digest
from cuecard.learning.passages import CODE_SPAN, Passage
from cuecard.learning.storage import LearnedFile

_ALIKE = 0.4  # the share of their letter triples that two wordings of one rule have in common
_SAME_LINE = 0.15  # is added to it


def at_lines(origin: Match[str], passages: Sequence[Passage]) -> list[Passage]:
    """For a file of release 1.1, which gave the digest of some lines in place of an id."""
    inside = [passage for passage in passages if passage.source.name == origin["source"]]
    lines = inside[0].source.text.split("\n") if inside else []
    length = int(origin["last"] or origin["first"]) - int(origin["first"]) + 1
    for at in range(len(lines)):
        if text_digest(" ".join(lines[at : at + length])) == origin["digest"]:
            return [one for one in inside if one.line <= at + length and one.last_line > at]
    return []


def rewording(file: LearnedFile, candidates: Sequence[Passage]) -> Passage | None:
    """The one that most likely holds the file's rule now."""
    quotes = file.quoted()
    places = {f"{origin['source']}:{origin['first']}" for origin in file.origins}

    def likeness(passage: Passage) -> float:
        in_common = max((_overlap(words, passage.text) for words in quotes), default=0)
        return in_common + _SAME_LINE * (passage.place in places)

    if file.kept:  # a wrong guess would keep another rule switched off
        candidates = [one for one in candidates if _names_the_same(" ".join(quotes), one.text)]
    closest = max(candidates, key=likeness, default=None)
    return closest if closest and likeness(closest) >= _ALIKE else None


def _overlap(one: str, other: str) -> float:
    """By letter triples, which serve in any language."""
    mine, theirs = (
        {text[at : at + 3] for at in range(len(text) - 2)} for text in (one.lower(), other.lower())
    )
    return len(mine & theirs) / max(min(len(mine), len(theirs)), 1)


def _names_the_same(old: str, new: str) -> bool:
    spans = [span.strip("`") for span in CODE_SPAN.findall(old)]
    return not spans or any(span in new for span in spans)
