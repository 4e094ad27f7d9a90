"""When the loss of old messages counts as a compaction.

A compaction makes reminders fire again. Behind a sliding window those cues soon drop out in their
turn, so losses that keep coming are told ever more rarely: cuecard would otherwise feed itself.
"""

from cuecard.follow.history import Batch, Prompt
from cuecard.follow.inputs import Input
from cuecard.follow.journal import Entry, Journal

LARGE_CUT = 20  # inputs at once. After a pause without losses, it is no window's doing.
FIRST_PAUSE = 60  # calls and turns. It doubles each time, up to:
LONGEST_PAUSE = 480


def is_summarised(lost: list[Entry], stand_ins: list[Input], replaced: bool) -> bool:
    """Whether the lost entries gave way to a summary, and did not merely drop out.

    A text that reads as a summary is enough. Any other must stand for at least two entries.
    `replaced`: it is known in another way that something took their place.
    """
    if any(one.is_summary and isinstance(one.part, Prompt) for one in stand_ins):
        return len(lost) >= 1
    has_text = any(not isinstance(one.part, Batch) for one in stand_ins)
    return (replaced or has_text) and len(lost) >= 2


def is_compaction(journal: Journal, lost: list[Entry], summarised: bool, clock: int) -> bool:
    """`lost`: the entries that this request no longer shows. `clock`: calls and turns so far."""
    trims = journal.trims
    left = sum(not entry.hidden for entry in journal.entries)
    much_is_gone = len(lost) >= max(2, left)
    is_rare = clock - trims.last_loss >= FIRST_PAUSE
    if lost:
        trims.last_loss = clock
    if summarised or (much_is_gone and len(lost) >= LARGE_CUT and is_rare):
        trims.missed = False
        return True
    if much_is_gone or any(entry.text or entry.wrote_plan for entry in lost):
        trims.missed = True
    if not trims.missed or clock < trims.quiet_until:
        return False
    trims.quiet_until = clock + min(FIRST_PAUSE * 2**trims.count, LONGEST_PAUSE)
    trims.missed, trims.count = False, min(trims.count + 1, 10)
    return True
