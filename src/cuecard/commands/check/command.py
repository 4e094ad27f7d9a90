"""`cuecard check`."""

import sys

import click

from cuecard.commands import options
from cuecard.commands.check.report import examine
from cuecard.commands.options import MakeEngine
from cuecard.commands.output import emit, say, short, tell


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True))
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
@options.reads_reminders
@options.as_json
def check(paths: tuple[str, ...], strict: bool, make_engine: MakeEngine, as_json: bool) -> None:
    """Validate reminders and settings, and run their examples.

    With PATHS, it checks those files or folders instead of your own and the project's. It exits 1
    if it finds an error.

    \b
    Examples:
      cuecard check
      cuecard check drafts/new-rule.md --strict
    """
    report = examine(make_engine(*paths, log=options.ignore))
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
