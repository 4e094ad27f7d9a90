"""`cuecard check`: problems from loading a reminder, from reading it, and from its examples."""

from dataclasses import dataclass, field

from cuecard.commands.check.examples import failed_examples
from cuecard.commands.check.lint import lint
from cuecard.commands.learn.origin import outdated
from cuecard.core.matching.rules import Rule
from cuecard.core.matching.summaries import Summary
from cuecard.engine import Engine
from cuecard.loading.assemble import Assembly, Listed
from cuecard.loading.compile import compiled
from cuecard.loading.problems import Problem
from cuecard.loading.shapes import suggestion
from cuecard.workspace import syntax, trust

_CONTENT_FIELDS = {"content_regex", "added_regex", "syntax"}
_PACING_FIELDS = {"per", "once", "cooldown", "every", "run"}


@dataclass
class Report:
    loaded: int = 0
    problems: list[Problem] = field(default_factory=list)
    tips: list[str] = field(default_factory=list)  # nothing is wrong, so `--strict` passes


def examine(engine: Engine) -> Report:
    report, assemblies = Report(), engine.library.assemblies()
    names = {item.reminder.name for assembly in assemblies for item in assembly.listed}
    for assembly in assemblies:
        report.problems += assembly.problems
        for item in assembly.listed:
            # Built-ins are tested with cuecard; a project's settings may rightly change them.
            if item.layer != "built-in":
                report.loaded += 1
                _examine_one(item, assembly, engine.project, report)
        for name in set(assembly.book.settings.disable) - names:
            cause = (
                f"`disable` lists '{name}', but no reminder has that name{suggestion(name, names)}"
            )
            report.problems += [Problem(*at, cause, "warning") for at in assembly.mentions(name)]
    # A subfolder's assembly repeats what is wrong with the settings above it.
    distinct = {str(problem): problem for problem in report.problems}
    report.problems = sorted(distinct.values(), key=lambda problem: (problem.file, problem.line))
    return report


def _examine_one(item: Listed, assembly: Assembly, project: str, report: Report) -> None:
    reminder = item.reminder
    if "triggers" not in reminder.fields:
        return  # it only switches another off
    rule = compiled(reminder, assembly.patterns)
    report.problems += lint(reminder, rule, assembly.patterns)
    report.problems += outdated(reminder, project)
    if cause := _missing_extra(rule):
        report.problems.append(Problem(reminder.source, reminder.line("triggers"), cause))
    else:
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
    if "syntax" in Summary.of(rule).fields:
        try:
            syntax.parser()
        except ImportError as error:
            return str(error)
    return ""
