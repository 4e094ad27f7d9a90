"""`cuecard check`."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import click

from cuecard.commands import options
from cuecard.commands.options import MakeEngine
from cuecard.commands.output import emit, say, tell
from cuecard.core.rules import Rule
from cuecard.engine import Engine
from cuecard.evidence.examples import failed_examples
from cuecard.evidence.schemas import Tool, misnamed, read_tools
from cuecard.loading.assemble import Assembly, Listed
from cuecard.loading.compile import compiled
from cuecard.loading.indexing import all_conditions, fields_of
from cuecard.loading.lint import lint
from cuecard.loading.problems import Problem
from cuecard.loading.shapes import suggestion
from cuecard.log import ignore
from cuecard.places import short
from cuecard.workspace import syntax, trust


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True))
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
@options.tools("Also find each tool and argument that is not in this list of the agent's tools.")
@options.reads_reminders
@options.as_json
def check(
    paths: tuple[str, ...], strict: bool, tools: str | None, make_engine: MakeEngine, as_json: bool
) -> None:
    """Validate reminders and settings, and run their examples.

    With PATHS, it checks those files or folders instead of your own and the project's. It exits 1
    if it finds an error.

    \b
    Examples:
      cuecard check
      cuecard check drafts/new-rule.md --strict
      cuecard check reminders/ --tools tools.json
    """
    report = examine(make_engine(*paths, log=ignore), read_tools(tools) if tools else ())
    problems = report.problems
    if as_json:
        keys = ("file", "line", "severity", "cause")
        emit([{key: getattr(problem, key) for key in keys} for problem in problems])
    else:
        for problem in [*problems, *report.tips]:
            say(short(str(problem)))
    errors = sum(problem.severity == "error" for problem in problems)
    warnings = len(problems) - errors
    tell(f"Reminders loaded: {report.loaded}. Errors: {errors}. Warnings: {warnings}.")
    sys.exit(bool(errors or (strict and problems)))


# `cuecard check`: problems from loading a reminder, from reading it, and from its examples.

_CONTENT_FIELDS = {"content_regex", "added_regex", "removed_regex", "syntax"}
_PACING_FIELDS = {"per", "once", "cooldown", "every", "run"}


@dataclass
class Report:
    loaded: int = 0
    problems: list[Problem] = field(default_factory=list)
    tips: list[str] = field(default_factory=list)  # nothing is wrong, so `--strict` passes


def examine(engine: Engine, tools: Sequence[Tool] = ()) -> Report:
    report, assemblies = Report(), engine.library.assemblies()
    names = {item.reminder.name for assembly in assemblies for item in assembly.listed}
    if any(item.reminder.learned_from for item in assemblies[0].listed):
        report.problems += _outdated(engine.project, assemblies[0])
    for assembly in assemblies:
        report.problems += assembly.problems
        for item in assembly.listed:
            # Built-ins are tested with cuecard; a project's settings may rightly change them.
            if item.layer != "built-in":
                report.loaded += 1
                _examine_one(item, assembly, engine.project, report)
                if tools:
                    report.problems += misnamed(item.reminder, tools, assembly.patterns)
        for name in set(assembly.book.settings.disable) - names:
            cause = (
                f"`disable` lists '{name}', but no reminder has that name{suggestion(name, names)}"
            )
            report.problems += [Problem(*at, cause, "warning") for at in assembly.mentions(name)]
    # A subfolder's assembly repeats what is wrong with the settings above it.
    distinct = {str(problem): problem for problem in report.problems}
    report.problems = sorted(distinct.values(), key=lambda problem: (problem.file, problem.line))
    reminders = (item.reminder for assembly in assemblies for item in assembly.listed)
    _excuse({reminder.source for reminder in reminders if "imported" in reminder.fields}, report)
    return report


def _outdated(project: str, assembly: Assembly) -> Iterator[Problem]:
    """The learned reminders whose rules no longer stand, or whose tools have changed."""
    from cuecard.learning.catalog import Catalog

    in_force = [item.file.source for item in assembly.listed if not item.off]
    try:
        catalog = Catalog(project, assembly)
        for file in catalog.files:
            reminder = file.reminder
            if not reminder or reminder.source not in in_force:
                continue
            if cause := catalog.why_outdated(file):
                yield Problem(reminder.source, reminder.line("learned"), cause, "warning")
            if file.ids and (tools := catalog.tools_of(catalog.passages[file.ids[0]])):
                yield from misnamed(reminder, tools, assembly.patterns)
    except Problem as problem:
        yield problem


def _excuse(imported: set[str], report: Report) -> None:
    """An imported rule is as its author wrote it for another tool, so its warnings are tips."""
    problems, report.problems = report.problems, []
    tips: dict[tuple[str, str], str] = {}  # a long rule may shout in many lines
    for one in problems:
        if one.severity == "warning" and one.file in imported:
            tips.setdefault((one.file, one.cause), f"{one.file}:{one.line}: tip: {one.cause}")
        else:
            report.problems.append(one)
    report.tips += tips.values()


def _examine_one(item: Listed, assembly: Assembly, project: str, report: Report) -> None:
    reminder = item.reminder
    if "triggers" not in reminder.fields:
        return  # it only switches another off
    rule = compiled(reminder, assembly.patterns)
    report.problems += lint(reminder, rule, assembly.patterns)
    if cause := _missing_extra(rule):
        report.problems.append(Problem(reminder.source, reminder.line("triggers"), cause))
    else:
        line = reminder.line("triggers")
        report.problems += [Problem(rule.source, line, why, "warning") for why in _bad_syntax(rule)]
        report.problems += failed_examples(reminder, assembly, project)

    if _is_about_content(rule) and _PACING_FIELDS.isdisjoint(reminder.fields):
        tip = "it is silent for 10 calls after it fires; to fire on every match, add `per: each`"
        report.tips.append(f"{reminder.source}:{reminder.line('triggers')}: tip: {tip}")
    needs_trust = rule.run and item.layer != "user"
    if needs_trust and not trust.is_trusted(project, rule.source, rule.run, assembly.book.scope):
        tip = "its command is off on this machine until you run `cuecard trust`"
        report.tips.append(f"{reminder.source}:{reminder.line('run')}: tip: {tip}")


def _is_about_content(rule: Rule) -> bool:
    return any(
        condition.event == "after_tool" and not _CONTENT_FIELDS.isdisjoint(condition.wanted)
        for condition in rule.triggers
    )


def _missing_extra(rule: Rule) -> str:
    if "syntax" in fields_of(rule):
        try:
            syntax.parser()
        except ImportError as error:
            return str(error)
    return ""


def _bad_syntax(rule: Rule) -> Iterator[str]:
    for condition in all_conditions(rule):
        for pattern in condition.wanted.get("syntax", ()):
            if cause := syntax.why_never(pattern, condition.wanted.get("path_pattern", ())):
                yield f"syntax '{pattern}' cannot match: {cause}"
