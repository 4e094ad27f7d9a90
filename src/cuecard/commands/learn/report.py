"""What `learn` prints: a summary, JSON, or a brief for the person's own agent."""

import os
from collections import Counter
from pathlib import Path

from cuecard.commands.learn.folder import FOLDER
from cuecard.commands.learn.history import History, RuleRecord, most_broken
from cuecard.commands.learn.lessons import Finding
from cuecard.commands.learn.study import Outcome
from cuecard.commands.learn.vocabulary import says
from cuecard.commands.options import DRY_RUN_NOTE
from cuecard.commands.output import counted, emit, say
from cuecard.commands.tables import table
from cuecard.core.text import clipped

_RULE_CHARS = 70
_MOST_LEFT_OVER = 8
_ADVICE = "it fires once in a session, since no call shows whether the rule was kept"
_KEPT = {
    "edited": "you edited it, so it stays as it is",
    "switched off": "you switched it off, so it stays as it is",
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
    brief = (Path(__file__).parent / "brief.md").read_text(encoding="utf-8")
    say(brief + ("\n".join(rules) or "None are left over."))


def _gist(finding: Finding) -> str:
    return (finding.lesson and finding.lesson.draft.summary) or finding.rule


def _place(finding: Finding) -> str:
    return f"{finding.source}:{finding.line}" if finding.line else finding.source


def _short(rule: str) -> str:
    return clipped(rule, _RULE_CHARS)
