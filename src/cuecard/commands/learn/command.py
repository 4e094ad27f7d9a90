"""The `learn` command."""

from pathlib import Path

import click

from cuecard.commands import options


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
    from cuecard.commands.learn import folder, report
    from cuecard.commands.learn.study import study

    if as_brief and as_json:
        raise click.UsageError("--prompt and --json cannot be used together")
    outcome = study(files, sessions)
    if not (dry_run or as_brief):
        folder.apply(outcome.changes)
    if as_brief:
        report.print_brief(outcome)
    elif as_json:
        report.print_json(outcome)
    else:
        report.print_summary(outcome, dry_run)
    if outcome.failed:
        raise SystemExit(1)
