"""The rules of a project's instruction files that recorded sessions broke, for the page."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cuecard.evidence.page.data import BrokenRule
from cuecard.evidence.replay import Replay
from cuecard.evidence.transcripts import Seen, read_runs
from cuecard.learning.history import History, RuleRecord, most_broken
from cuecard.learning.lessons import give_names, learn
from cuecard.learning.proving import leave_out_failing
from cuecard.learning.sources import instruction_files, read_sources
from cuecard.loading.assemble import Assembly, assemble
from cuecard.loading.problems import Problem
from cuecard.loading.sources import Sources
from cuecard.log import ignore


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


def broken_rules(project: str, files: Sequence[Path]) -> list[RuleRecord]:
    """The rules of the project's instruction files in these sessions, the most broken first."""
    lessons, _ = learn(read_sources(instruction_files(project), project, ignore), project)
    give_names(lessons)
    _, assembly = project_at(project)
    lessons = [lesson for lesson in lessons if lesson.draft.shows_break]
    leave_out_failing(lessons, assembly, project)
    lessons = [lesson for lesson in lessons if not lesson.left_out]
    if not lessons:
        return []
    history, seen = History(lessons, project), Seen()
    for file in files:
        with suppress(Problem):  # whoever named the file reports that
            for run in read_runs(str(file), ignore, seen=seen):
                history.play(run)
    return most_broken(history.records.values())


def project_at(start: str) -> tuple[str, Assembly]:
    """Its root, and its settings and reminders. The built-ins are not needed, and slow to read."""
    found = Sources((), None, start, {})
    return found.project, assemble(found.survey(""), [], {}, None)
