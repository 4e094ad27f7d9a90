"""The `learn` command."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib import resources
from pathlib import Path

import click

from cuecard.commands import options
from cuecard.commands.options import DRY_RUN_NOTE
from cuecard.commands.output import counted, emit, say, table, tell
from cuecard.commands.replay import LONG_WORK_BYTES, NO_TRANSCRIPT, files_in, size_of
from cuecard.core.text import clipped
from cuecard.evidence.transcripts import Seen, in_order, read_runs, recent_transcripts
from cuecard.learning.folder import FOLDER, Change, LearnedFolder
from cuecard.learning.history import History, RuleRecord, has_an_occasion, most_broken
from cuecard.learning.lessons import Finding, Lesson, give_names
from cuecard.learning.lessons import learn as learn_from
from cuecard.learning.noise import Noise
from cuecard.learning.proving import leave_out_failing
from cuecard.learning.sight import Sight
from cuecard.learning.slips import Slips
from cuecard.learning.sources import Source, instruction_files, may_miss_imports, read_sources
from cuecard.learning.vocabulary import says
from cuecard.loading.assemble import Assembly, assemble
from cuecard.loading.problems import Problem
from cuecard.loading.sources import Sources
from cuecard.log import ignore


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False))
@click.option(
    "--history",
    "sessions",
    multiple=True,
    metavar="PATH",
    type=click.Path(exists=True, path_type=Path),
    help="Count broken rules in this transcript or folder. Default: the project's recent sessions.",
)
@options.dry_run
@click.option(
    "--prompt",
    "as_brief",
    is_flag=True,
    help="Write nothing, and print a prompt that asks your agent to handle the rules left over.",
)
@options.as_json
def learn(
    files: tuple[str, ...], sessions: tuple[Path, ...], dry_run: bool, as_brief: bool, as_json: bool
) -> None:
    """Turn the rules in AGENTS.md, CLAUDE.md and the like into reminders.

    With no FILES, it finds the project's instruction files. The reminders go into
    .cuecard/reminders/learned/. If there are recorded sessions, it also shows which rules your
    agents break. It needs no model.

    \b
    Examples:
      cuecard learn
      cuecard learn CONTRIBUTING.md --dry-run
      cuecard learn --prompt | claude
    """
    from cuecard.learning import folder

    if as_brief and as_json:
        raise click.UsageError("--prompt and --json cannot be used together")
    outcome = study(files, sessions)
    if not (dry_run or as_brief):
        folder.apply(outcome.changes)
    if as_brief:
        print_brief(outcome)
    elif as_json:
        print_json(outcome)
    else:
        print_summary(outcome, dry_run)
    if outcome.failed:
        raise SystemExit(1)


# One run of `learn`, up to the changes that it would make.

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
    sight = Sight(project)
    dropped = unreached = folder.imports() - {source.name for source in usually_read}
    if unreached and (problems or may_miss_imports(usually_read, project, sight)):
        dropped = set()  # a file that cannot be read may well still import them
    # Reminders are shared between files, so those that were learned from before are read again.
    paths = [*(files or usual), *folder.sources(but=unreached)]
    sources = _as_usually_read(read_sources(paths, project, outcome.complain), usually_read)
    for name in folder.keep_unread({source.name for source in sources} | dropped, sight):
        tell(f"{name} is out of sight here, so its reminders stay as they are")
    lessons, outcome.findings = learn_from(sources, project)
    give_names(lessons, folder.existing)
    leave_out_failing(lessons, assembly, project)
    if transcripts:
        passed = [lesson for lesson in lessons if not lesson.left_out]
        lessons += _learn_from_history(passed, project, transcripts, sessions, outcome)

    for lesson in lessons:
        if not lesson.left_out:
            outcome.written[lesson] = folder.change_for(lesson, sight)
    wanted = {lesson.draft.name for lesson in outcome.written}
    outcome.removed = folder.removals(wanted)
    return outcome


def _project_at(start: str) -> tuple[str, Assembly]:
    """Its root, and its settings and reminders. The built-ins are not needed, and slow to read."""
    found = Sources((), None, start, {})
    return found.project, assemble(found.survey(""), [], {}, None)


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
        seen = Seen()
        for path in in_order(transcripts):
            try:
                warn = tell if path in named else ignore
                for run in read_runs(str(path), warn, bar.update, seen):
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


# What `learn` prints: a summary, JSON, or a brief for the person's own agent.

_RULE_CHARS = 70
_MOST_LEFT_OVER = 8
_ADVICE = "it fires once in a session, since no call shows whether the rule was kept"
_KEPT = {
    "edited": "you edited it, so it stays as it is",
    "switched off": "you switched it off, so it stays as it is",
    "kept": "it or one of its sources is out of sight, so it stays as it is",
    "yours": "you have a reminder of this name, which stays as it is",
}


def _name(finding: Finding) -> str | None:
    return finding.lesson.draft.name if finding.lesson and not finding.lesson.left_out else None


def _note(finding: Finding, outcome: Outcome) -> str:
    lesson = finding.lesson
    if not lesson or finding.note:
        return finding.note
    if lesson.left_out:
        return lesson.left_out
    if kept := _KEPT.get(outcome.written[lesson].what):
        return kept
    return "" if lesson.draft.shows_break else _ADVICE


def print_json(outcome: Outcome) -> None:
    records = outcome.history.records if outcome.history else {}
    entries = []
    for finding in outcome.findings:
        record = records.get(finding.lesson) if finding.lesson else None
        breaks = record.breaks if record else []
        entries.append(
            {
                "source": finding.source,
                "line": finding.line,
                "rule": finding.rule,
                "name": _name(finding),
                "note": _note(finding, outcome),
                "occasions": record.occasions if record else None,
                "broken": len(breaks) if record else None,
                "breaks": [{"file": b.file, "run": b.run, "step": b.step} for b in breaks],
            }
        )
    emit(entries)


def print_summary(outcome: Outcome, dry_run: bool) -> None:
    first = {finding.lesson: finding for finding in reversed(outcome.findings)}
    rows = [
        (lesson.draft.name, change.what, _place(first[lesson]), _short(_gist(first[lesson])))
        for lesson, change in outcome.written.items()
    ]
    rows += [(change.path.stem, change.what, "", "") for change in outcome.removed]
    if rows:
        table(("Reminder", "", "From", "Rule"), rows)
        say()
    left = [finding for finding in outcome.findings if not _name(finding)]
    _print_left_over(left)

    counts = Counter(change.what for change in outcome.changes)
    summary = ", ".join(f"{count} {what}" for what, count in counts.items()) or "none"
    say(f"Reminders in {FOLDER.as_posix()}/: {summary}.")
    if dry_run:
        say(DRY_RUN_NOTE)
    if outcome.history:
        say()
        _print_breaks(outcome.history)


def _print_left_over(left: list[Finding]) -> None:
    dropped = {finding.lesson: finding for finding in reversed(left) if finding.lesson}
    for lesson, finding in dropped.items():
        say(f"Left out {lesson.draft.name} ({_place(finding)}): {lesson.left_out}.")
    unclear = [finding for finding in left if not finding.lesson]
    if unclear:
        say(f"Left over, because no call shows when they apply: {len(unclear)}")
        unclear.sort(key=lambda finding: not says("prescribes", finding.rule))  # the firmest first
        for finding in unclear[:_MOST_LEFT_OVER]:
            say(f"  {_place(finding)}  {_short(finding.rule)}")
        say("`cuecard learn --prompt` lists them all, in a prompt for your own agent.")
    if left:
        say()


def _print_breaks(history: History) -> None:
    scope = f"{counted(history.sessions, 'session')} ({counted(history.calls, 'tool call')})"
    provable = [record for lesson, record in history.records.items() if lesson.draft.shows_break]
    records = most_broken(provable)
    if not records:
        say(f"No rule that can be checked came up in {scope}.")
        return
    say(f"How the rules were kept in {scope}:")
    table(("From", "Rule", "Occasions", "Broken", "Where"), map(_row, records))


def _row(record: RuleRecord) -> tuple[object, ...]:
    count = len(record.breaks)
    broken = f"{count} ({count / record.occasions:.0%})" if count else "0"
    where = ""
    if record.breaks:
        one = record.breaks[0]
        run = f" run {one.run}" if one.run else ""
        where = f"{os.path.basename(one.file)}{run} step {one.step}"
        others = len({(other.file, other.run) for other in record.breaks}) - 1
        if others:
            where += f", and in {counted(others, 'more session')}"
    place = f"{record.source}:{record.line}" if record.line else record.source
    return place, _short(record.rule), record.occasions, broken, where


def print_brief(outcome: Outcome) -> None:
    left = [finding for finding in outcome.findings if not _name(finding)]
    rules = [
        f"- {_place(finding)}: {finding.rule}"
        + (f" ({finding.lesson.left_out})" if finding.lesson else "")
        for finding in left
    ]
    brief = resources.files("cuecard.learning").joinpath("brief.md").read_text(encoding="utf-8")
    say(brief + ("\n".join(rules) or "None are left over."))


def _gist(finding: Finding) -> str:
    return (finding.lesson and finding.lesson.draft.summary) or finding.rule


def _place(finding: Finding) -> str:
    return f"{finding.source}:{finding.line}" if finding.line else finding.source


def _short(rule: str) -> str:
    return clipped(rule, _RULE_CHARS)
