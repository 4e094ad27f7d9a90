"""The `learned` field: where a reminder's rules stand, and whether a person has edited it."""

import json
import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cuecard.core.text import secure_digest
from cuecard.learning.sight import Sight
from cuecard.loading.problems import Problem
from cuecard.loading.reminder import Reminder
from cuecard.loading.textfiles import read_text

if TYPE_CHECKING:
    from cuecard.learning.quoting import Quote

# The field is a list: "AGENTS.md:12-14 3fa9c1d2" for each place, "imported docs/db.md"
# for each file that counts only while it is imported, and then "checksum 77ab01cd".
_IMPORTED = "imported "
_PLACE = re.compile(r"(?P<source>.+):(?P<first>\d+)(?:-(?P<last>\d+))? (?P<digest>\w{8})")
_CHECKSUM = re.compile(r"(?<=checksum )\w{8}(?=\]\n---\n)")
_BLANK = "0" * 8


def _digest(text: str) -> str:
    return secure_digest(" ".join(text.split()))[:8]


def stamped(front: str, cue: str, quotes: "list[Quote]") -> str:
    """A whole file, from its other fields and its text."""
    entries = [json.dumps(place, ensure_ascii=False) for place in _places(quotes)]
    text = f"---\n{front}learned: [{', '.join([*entries, f'checksum {_BLANK}'])}]\n---\n{cue}\n"
    return _CHECKSUM.sub(_digest(text), text, count=1)


def _places(quotes: "list[Quote]") -> Iterator[str]:
    for source in dict.fromkeys(quote.source for quote in quotes):
        passages = [quote.rule.passage for quote in quotes if quote.source is source]
        lines = source.text.split("\n")
        for first, last in _joined([(passage.line, passage.last_line) for passage in passages]):
            numbers = f"{first}-{last}" if last > first else str(first)
            yield f"{source.name}:{numbers} {_digest(' '.join(lines[first - 1 : last]))}"
        if source.is_imported:
            yield _IMPORTED + source.name


def _joined(spans: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Spans of lines in order, joined where at most one line lies between them."""
    (start, end), *others = sorted(spans)
    for first, last in others:
        if first > end + 2:
            yield start, end
            start = first
        end = max(end, last)
    yield start, end


def is_untouched(text: str) -> bool:
    """Whether a file is as `learn` wrote it, but for its white space."""
    checksum = _CHECKSUM.search(text)
    return bool(checksum and checksum[0] == _digest(_CHECKSUM.sub(_BLANK, text, count=1)))


def places_of(reminder: Reminder) -> list[re.Match[str]]:
    found = (_PLACE.fullmatch(entry) for entry in reminder.fields.get("learned", ()))
    return [place for place in found if place]


def imports_of(reminder: Reminder) -> set[str]:
    entries = reminder.fields.get("learned", ())
    return {entry.removeprefix(_IMPORTED) for entry in entries if entry.startswith(_IMPORTED)}


def outdated(reminder: Reminder, project: str, sight: Sight) -> Iterator[Problem]:
    """For `cuecard check`: a rule that no longer stands in its file. Moving it is no change."""
    for place in places_of(reminder) if reminder.enabled else ():
        source = place["source"]
        path = os.path.join(project, source)
        try:
            lines = read_text(path).split("\n")
        except Problem:
            if sight.hides(source):
                continue
            state = "cannot be read" if os.path.exists(path) else "is gone"
            cause = f"it was learned from {source}, which {state}"
        else:
            length = int(place["last"] or place["first"]) - int(place["first"]) + 1
            stretches = (" ".join(lines[at : at + length]) for at in range(len(lines)))
            if any(_digest(stretch) == place["digest"] for stretch in stretches):
                continue
            cause = f"its rule at {source}:{place['first']} has changed or is gone"
        if is_untouched(read_text(reminder.source)):
            cause += "; run `cuecard learn`"
        else:
            cause += "; bring this file up to date, and remove its `learned` line"
        yield Problem(reminder.source, reminder.line("learned"), cause, "warning")
        return
