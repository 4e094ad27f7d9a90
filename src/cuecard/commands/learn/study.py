"""One run of `learn`, up to the changes that it would make."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import click

from cuecard.commands.learn.folder import Change, LearnedFolder
from cuecard.commands.learn.history import History, RuleRecord, has_an_occasion, most_broken
from cuecard.commands.learn.lessons import Finding, Lesson, give_names, learn
from cuecard.commands.learn.noise import Noise
from cuecard.commands.learn.proving import leave_out_failing
from cuecard.commands.learn.slips import Slips
from cuecard.commands.learn.sources import Source, instruction_files, read_sources
from cuecard.commands.options import ignore
from cuecard.commands.output import counted, tell
from cuecard.commands.replay.sources import LONG_WORK_BYTES, NO_TRANSCRIPT, files_in, size_of
from cuecard.commands.replay.transcripts import read_runs, recent_transcripts
from cuecard.loading.assemble import Assembly, assemble
from cuecard.loading.problems import Problem
from cuecard.loading.sources import Sources

_RECENT_SESSIONS = 30
_NO_FILE = "found no AGENTS.md, CLAUDE.md, GEMINI.md or .github/copilot-instructions.md"


@dataclass
class Outcome:
    findings: list[Finding] = field(default_factory=list)
    written: dict[Lesson, Change] = field(default_factory=dict)
    removed: list[Change] = field(default_factory=list)
    history: History | None = None  # None: there were no recorded sessions
    failed: bool = False  # some file could not be read

    @property
    def changes(self) -> list[Change]:
        return [*self.written.values(), *self.removed]

    def complain(self, problem: Problem) -> None:
        tell(problem)
        self.failed = True


def study(files: Sequence[str], sessions: Sequence[Path]) -> Outcome:
    """`files` and `sessions` are those that the person named, if any."""
    project, assembly = _project_at(".")
    folder, outcome = LearnedFolder(project, assembly), Outcome()
    usual = instruction_files(project)
    transcripts = files_in(sessions) if sessions else recent_transcripts(project, _RECENT_SESSIONS)
    if sessions and not transcripts:
        raise click.ClickException(NO_TRANSCRIPT)
    if not (files or usual):
        if not (transcripts or folder.existing):
            raise click.ClickException(f"{_NO_FILE}; name the file that holds your rules")
        tell(_NO_FILE)

    problems: list[Problem] = []
    usually_read = read_sources(usual, project, problems.append)
    # A file that cannot be read may well still hold its imports.
    dropped = set() if problems else folder.imports() - {source.name for source in usually_read}
    # Reminders are shared between files, so those that were learned from before are read again.
    paths = [*(files or usual), *folder.sources(but=dropped)]
    sources = _as_usually_read(read_sources(paths, project, outcome.complain), usually_read)
    lessons, outcome.findings = learn(sources, project)
    give_names(lessons, folder.existing)
    leave_out_failing(lessons, assembly, project)
    if transcripts:
        passed = [lesson for lesson in lessons if not lesson.left_out]
        lessons += _learn_from_history(passed, project, transcripts, sessions, outcome)

    for lesson in lessons:
        if not lesson.left_out:
            outcome.written[lesson] = folder.change_for(lesson)
    wanted = {lesson.draft.name for lesson in outcome.written}
    outcome.removed = folder.removals(wanted, {source.name for source in sources} | dropped)
    return outcome


def broken_rules(project: str, files: Sequence[Path]) -> list[RuleRecord]:
    """The rules of the project's instruction files in these sessions, the most broken first."""
    lessons, _ = learn(read_sources(instruction_files(project), project, ignore), project)
    give_names(lessons)
    _, assembly = _project_at(project)
    lessons = [lesson for lesson in lessons if lesson.draft.shows_break]
    leave_out_failing(lessons, assembly, project)
    lessons = [lesson for lesson in lessons if not lesson.left_out]
    if not lessons:
        return []
    history = History(lessons, project)
    for file in files:
        with suppress(Problem):  # whoever named the file reports that
            for run in read_runs(str(file), ignore):
                history.play(run)
    return most_broken(history.records.values())


def _project_at(start: str) -> tuple[str, Assembly]:
    """Its root, and its settings and reminders. The built-ins are not needed, and slow to read."""
    found = Sources(None, start, {})
    layers = [(layer, entries) for layer, entries in found.survey("") if layer != "built-in"]
    return found.project, assemble(layers, [], {}, None)


def _as_usually_read(sources: list[Source], usual: list[Source]) -> list[Source]:
    """Naming one file must not change the others' order, or the folder that an import is for."""
    others = {source.name: source for source in sources}
    known = [source for source in usual if others.pop(source.name, None)]
    return [*known, *others.values()]


def _learn_from_history(
    lessons: list[Lesson],
    project: str,
    transcripts: Sequence[Path],
    named: Sequence[Path],
    outcome: Outcome,
) -> list[Lesson]:
    """Count each lesson's breaks, and return the lessons that only the sessions teach."""
    history, noise, slips = History(lessons, project), Noise(lessons, project), Slips()
    size = sum(map(size_of, transcripts))
    with click.progressbar(
        length=size,
        label=f"Reading {counted(len(transcripts), 'recorded session')}",
        file=sys.stderr,
        hidden=size < LONG_WORK_BYTES,
        update_min_steps=size // 200,
    ) as bar:
        for path in transcripts:
            try:
                for run in read_runs(str(path), tell if path in named else ignore, bar.update):
                    entries = list(run.entries)
                    replay = history.play(replace(run, entries=iter(entries)))
                    slips.add(replay)
                    if has_an_occasion(replay):  # else none of the reminders would fire
                        noise.play(replace(run, entries=iter(entries)))
            except Problem as problem:
                if path in named:  # a folder may hold other files beside its transcripts
                    outcome.complain(problem)
    if not history.sessions:
        if named and not outcome.failed:
            raise click.ClickException(NO_TRANSCRIPT)
        return []
    noise.leave_out_noisy(history.calls)
    outcome.history = history

    names = {lesson.draft.name for lesson in lessons}
    taught = []
    for draft, failures in slips.found():
        if draft.name not in names:
            lesson = Lesson(draft, [])
            note = f"this happened in {len(failures)} sessions"
            outcome.findings.append(Finding("history", None, draft.remark, lesson, note))
            history.add_slip(lesson, failures)
            taught.append(lesson)
    return taught
