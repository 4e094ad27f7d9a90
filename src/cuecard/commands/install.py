"""`cuecard install`, `uninstall` and `doctor`."""

import dataclasses
import importlib.util
import os
import shutil
import sys
from collections.abc import Callable

import click

from cuecard import places
from cuecard.clis import NAMES, setup_of
from cuecard.commands import options
from cuecard.commands.output import emit, say, styled, tell
from cuecard.installing.settings_file import ChangedMeanwhile
from cuecard.installing.wiring import Wiring
from cuecard.loading.problems import Problem
from cuecard.log import ignore
from cuecard.places import short

_hosts = click.argument("names", nargs=-1, type=click.Choice(NAMES), metavar="[HOST]...")
_user = click.option(
    "--user/--project",
    default=False,
    help="Change your own settings, for every project, or the project's (the default).",
)
_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


def _rewire(names: list[str], user: bool, dry_run: bool, edit: Callable[[Wiring], None]) -> None:
    """Exits 1 if a host's settings could not be changed, after it has tried the others."""
    failed = False
    for name in names:
        try:
            wiring = _edited(name, user, dry_run, edit)
        except Problem as problem:
            failed = True
            tell(problem)
            continue
        for note in dict.fromkeys(wiring.notes):
            tell(f"{name}: {note}")
        if dry_run:
            say(wiring.folder.diff() or f"{name}: nothing to change")
            continue
        files = sorted(short(file.path) for file in wiring.folder.changed_files().values())
        say(f"{name}: changed {', '.join(files)}" if files else f"{name}: nothing to change")
        if wiring.installing:
            tell(f"  Next: {wiring.host.next_step} Then run `cuecard doctor`.")
            for path in wiring.ignored_files():
                tell(f"  Note: git ignores {short(path)}, so no teammate gets these hooks.")
    if failed:
        sys.exit(1)


def _edited(
    name: str, user: bool, dry_run: bool, edit: Callable[[Wiring], None], tries: int = 10
) -> Wiring:
    """A running host may write to its file meanwhile. Then the edit is made again, on that."""
    wiring = Wiring(setup_of(name), None if user else places.nearest_project("."))
    edit(wiring)
    try:
        if not dry_run:
            wiring.save()
    except ChangedMeanwhile:
        if tries == 1:
            raise
        return _edited(name, user, dry_run, edit, tries - 1)
    return wiring


def _suggest_learning(project: str) -> None:
    from cuecard.learning.sources import instruction_files

    found = instruction_files(project, subfolders=False)
    learned = os.path.join(project, places.PROJECT_REMINDERS, "learned")
    if found and not os.path.isdir(learned):
        tell(f"  Also: `cuecard learn` turns the rules in {short(found[0])} into reminders.")


@click.command()
@_hosts
@_user
@options.dry_run
@click.option(
    "--todo",
    type=click.Choice(["host", "mcp", "none"]),
    default="host",
    show_default=True,
    help="Switch on the host's own todo tool, add cuecard's over MCP, or change neither.",
)
@click.option(
    "--resident",
    is_flag=True,
    help="Answer the hooks from one long-running process, which is faster, if the host can.",
)
def install(names: tuple[str, ...], user: bool, dry_run: bool, todo: str, resident: bool) -> None:
    """Add cuecard's hooks and skills to a coding agent's settings.

    HOST is one of: {hosts}. With no HOST, it sets up each one that it finds.

    \b
    Examples:
      cuecard install claude-code
      cuecard install --user --dry-run
    """
    project = places.nearest_project(".")
    chosen = list(names) or [name for name in NAMES if setup_of(name).is_present(project)]
    if not chosen:
        raise click.ClickException(f"found no coding agent; name one of {', '.join(NAMES)}")
    if todo == "mcp" and not importlib.util.find_spec("mcp"):
        raise click.ClickException("--todo mcp needs the 'mcp' extra: install cuecard[mcp]")
    if not user and not shutil.which("cuecard"):
        tell(
            "warning: `cuecard` is not on PATH, and the hooks do nothing until it is. Add it to"
            " PATH, or install with --user, which writes its full path."
        )
    _rewire(chosen, user, dry_run, lambda wiring: wiring.install(todo, resident))
    _suggest_learning(places.outermost_project("."))


install.help = (install.help or "").format(hosts=", ".join(NAMES))


@click.command()
@_hosts
@_user
@options.dry_run
def uninstall(names: tuple[str, ...], user: bool, dry_run: bool) -> None:
    """Remove cuecard's hooks and skills from a coding agent's settings.

    With no HOST, it removes them from every host. Your reminder files stay.

    \b
    Example:
      cuecard uninstall codex
    """
    _rewire(list(names or NAMES), user, dry_run, Wiring.uninstall)


@click.command()
@_hosts
@options.as_json
def doctor(names: tuple[str, ...], as_json: bool) -> None:
    """Test the installed hooks, and say how to fix what does not work.

    It runs each hook on a sample call, and checks the reminders and the store. It exits 1 if it
    finds an error.

    \b
    Example:
      cuecard doctor claude-code
    """
    from cuecard.installing.doctor import examine

    engine = options.open_engine(store="shared", log=ignore)
    findings = list(examine(engine, places.nearest_project("."), list(names)))
    if as_json:
        emit([dataclasses.asdict(finding) for finding in findings])
    else:
        for finding in findings:
            click.echo(styled(finding.level.ljust(8), fg=_COLOURS[finding.level]), nl=False)
            say(f"{finding.subject}: {short(finding.text)}")
            if finding.fix:
                say(f"        fix: {finding.fix}")
    sys.exit(any(finding.level == "error" for finding in findings))
