"""What one request needs."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from cuecard.core.text import OWN_TAGS, defuse, seal
from cuecard.follow.alignment import Found
from cuecard.follow.history import Batch, Prompt
from cuecard.follow.inputs import Input
from cuecard.follow.journal import Journal


@dataclass
class Due:
    """The cues of a request, for either kind of host.

    new: for hosts that keep what is added: the text to add after the last message.
    kept: for hosts that do not: every cue so far, as position, text and role.
    passing: to add at the end, in this request only.
    """

    new: str = ""
    passing: str = ""
    kept: list[tuple[int, str, str]] = field(default_factory=list)
    # The seals of the history's texts that are ours. None if nothing is to be defused.
    _own: set[str] | None = field(default=None, repr=False)

    def defuse(self, text: str) -> str:
        """A tool's or a person's text, unable to speak as cuecard. Our own texts stay."""
        if self._own is None or "<" not in text:
            return text
        lowered = text.lower()  # most markup has none of our tags, and this finds that out fast
        if not any(tag in lowered for tag in OWN_TAGS) or seal(text) in self._own:
            return text
        return defuse(text)


def nothing_due(defuses: bool) -> Due:
    return Due(_own=set() if defuses else None)


def due_for(
    journal: Journal, inputs: list[Input], found: Found, defuses: bool, own: Iterable[str] = ()
) -> Due:
    """`own`: the seals of texts that are ours, although the journal does not know them yet."""
    due, seals = Due(), set(own)
    for one in inputs:
        seals.update(map(seal, one.stored))
        if isinstance(one.part, Prompt) and one.part.ours:
            seals.add(seal(one.part.text))
    for number, position in sorted(found.items()):
        one, entry = inputs[number], journal.entries[position]
        seals.update(entry.own)
        missing = entry.text
        for text in one.stored:
            missing = missing.replace(text, "", 1).strip()
        if missing and isinstance(one.part, (Prompt, Batch)):
            due.kept.append((one.part.at, missing, entry.role))
        if number == len(inputs) - 1 and one.takes_cue:
            due.new, due.passing = missing, entry.passing
    due._own = seals if defuses else None
    return due
