"""The rules that `cuecard learn` finds broken, tied to the rows of the page."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cuecard.commands.learn.study import broken_rules
from cuecard.commands.replay.timeline import Replay


@dataclass
class BrokenRule:
    """A rule of the project's instruction files, and where the sessions broke it."""

    text: str
    source: str  # file:line
    occasions: int
    evidence: list[tuple[int, int]]  # positions of a replay and of its row, from 0


def broken_in(replays: Sequence[Replay], project: str) -> list[BrokenRule]:
    """The most broken first."""
    positions = {(replay.file, replay.number): at for at, replay in enumerate(replays)}
    files = [Path(file) for file in dict.fromkeys(replay.file for replay in replays)]
    rules = []
    for record in broken_rules(project, files):
        evidence = []
        for place in record.breaks:
            position = positions.get((place.file, place.run))
            if position is None:
                continue
            rows = replays[position].rows
            # The start has a row only if it fired a cue, and `learn` plays without our reminders.
            row = place.row + sum(first.kind == "start" for first in rows[:1])
            if row < len(rows):  # a live session may have gone on since we read it
                evidence.append((position, row))
        if evidence:
            source = f"{record.source}:{record.line}"
            rules.append(BrokenRule(record.rule, source, record.occasions, evidence))
    return rules
