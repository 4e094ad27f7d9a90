"""`cuecard check`."""

import sys
from collections.abc import Iterator

import click

from cuecard.commands import options
from cuecard.commands.options import MakeEngine
from cuecard.commands.output import emit, say, tell
from cuecard.core.rules import Rule
from cuecard.evidence.examples import failed_examples
from cuecard.evidence.schemas import misnamed, read_tools
from cuecard.loading.assemble import Assembly, Listed
from cuecard.loading.compile import compiled
from cuecard.loading.indexing import all_conditions, fields_of
from cuecard.loading.lint import lint
from cuecard.loading.problems import Problem
from cuecard.loading.shapes import suggestion
from cuecard.log import ignore
from cuecard.places import short
from cuecard.workspace import syntax, trust

_CONTENT_FIELDS = {"content_regex", "added_regex", "removed_regex", "syntax"}
_PACING_FIELDS = {"per", "once", "cooldown", "every", "run"}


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
    engine = make_engine(*paths, log=ignore)
    assemblies = engine.library.assemblies()
    # Built-ins are tested with cuecard; a project's settings may rightly change them.
    own = [(item, one) for one in assemblies for item in one.listed if item.layer != "built-in"]
    found = [*_in_project(engine.project, assemblies)]
    known_tools = read_tools(tools) if tools else ()
    for item, assembly in own:
        found += _in_reminder(item, assembly, engine.project)
        if known_tools:
            found += misnamed(item.reminder, known_tools, assembly.patterns)
    imported = {item.reminder.source for item, _ in own if "imported" in item.reminder.fields}
    problems, tips = _sorted_out(found, imported)
    if as_json:
        keys = ("file", "line", "severity", "cause")
        emit([{key: getattr(problem, key) for key in keys} for problem in problems])
    else:
        for line in [*map(str, problems), *tips]:
            say(short(line))
    errors = sum(problem.severity == "error" for problem in problems)
    tell(f"Reminders loaded: {len(own)}. Errors: {errors}. Warnings: {len(problems) - errors}.")
    sys.exit(bool(errors or (strict and problems)))


def _sorted_out(found: list[Problem], imported: set[str]) -> tuple[list[Problem], list[str]]:
    """The problems, and the tips. At a tip nothing is wrong, so `--strict` passes.

    An imported rule is as its author wrote it for another tool, so its warnings are tips.
    """
    problems: dict[str, Problem] = {}  # a subfolder repeats what is wrong with the settings above
    tips: dict[tuple[str, str], str] = {}  # a long rule may shout in many lines
    for one in sorted(found, key=lambda problem: (problem.file, problem.line)):
        if one.severity == "tip" or (one.severity == "warning" and one.file in imported):
            tips.setdefault((one.file, one.cause), f"{one.file}:{one.line}: tip: {one.cause}")
        else:
            problems[str(one)] = one
    return [*problems.values()], [*tips.values()]


def _in_project(project: str, assemblies: list[Assembly]) -> Iterator[Problem]:
    if any(item.reminder.learned_from for item in assemblies[0].listed):
        yield from _outdated(project, assemblies[0])
    names = {item.reminder.name for assembly in assemblies for item in assembly.listed}
    for assembly in assemblies:
        yield from assembly.problems
        for name in set(assembly.book.settings.disable) - names:
            hint = suggestion(name, names)
            cause = f"`disable` lists '{name}', but no reminder has that name{hint}"
            yield from (Problem(*at, cause, "warning") for at in assembly.mentions(name))


def _outdated(project: str, assembly: Assembly) -> Iterator[Problem]:
    """The learned reminders whose rules no longer stand, or whose tools have changed."""
    from cuecard.learning.study import Study

    in_force = [item.file.source for item in assembly.listed if not item.off]
    try:
        study = Study(project, assembly)
        for file in study.files:
            reminder = file.reminder
            if not reminder or reminder.source not in in_force:
                continue
            if cause := study.why_outdated(file):
                yield Problem(reminder.source, reminder.line("learned"), cause, "warning")
            if file.ids and (tools := study.tools_of(study.passages[file.ids[0]])):
                yield from misnamed(reminder, tools, assembly.patterns)
    except Problem as problem:
        yield problem


def _in_reminder(item: Listed, assembly: Assembly, project: str) -> Iterator[Problem]:
    reminder = item.reminder
    if "triggers" not in reminder.fields:
        return  # it only switches another off
    rule, at = compiled(reminder, assembly.patterns), (reminder.source, reminder.line("triggers"))
    yield from lint(reminder, rule, assembly.patterns)
    if cause := _missing_extra(rule):
        yield Problem(*at, cause)
    else:
        yield from (Problem(*at, cause, "warning") for cause in _bad_syntax(rule))
        yield from failed_examples(reminder, assembly, project)

    if _is_about_content(rule) and _PACING_FIELDS.isdisjoint(reminder.fields):
        tip = "it is silent for 10 calls after it fires; to fire on every match, add `per: each`"
        yield Problem(*at, tip, "tip")
    needs_trust = rule.run and item.layer != "user"
    if needs_trust and not trust.is_trusted(project, rule.source, rule.run, assembly.book.scope):
        tip = "its command is off on this machine until you run `cuecard trust`"
        yield Problem(reminder.source, reminder.line("run"), tip, "tip")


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
