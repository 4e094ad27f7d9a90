"""`cuecard add` and `cuecard update`."""

import re
import sys
from dataclasses import asdict
from pathlib import Path

import click

from cuecard.commands import options
from cuecard.commands.output import emit, safe, say, tell
from cuecard.loading.problems import Problem
from cuecard.loading.saving import project_folder
from cuecard.loading.shapes import suggestion
from cuecard.log import ignore
from cuecard.packs import RECORD, Origin, PackError, Report, read_record, record_for, renew
from cuecard.places import short


@click.command()
@click.argument("source", metavar="FOLDER_OR_GIT_URL")
@click.option("--name", help="The pack's folder in .cuecard/reminders. Default: the source's name.")
@click.option(
    "--ref",
    default="",
    metavar="REF",
    help="The git branch, tag or commit to copy, also at each `update`.",
)
@click.option("--path", default="", metavar="FOLDER", help="The pack's folder within the source.")
@options.dry_run
@options.as_json
def add(source: str, name: str | None, ref: str, path: str, dry_run: bool, as_json: bool) -> None:
    """Copy a pack of reminders into this project, and record where it came from.

    A pack is a folder or a git repository of reminder files that several projects share.

    \b
    Examples:
      cuecard add ../team-rules
      cuecard add https://example.com/acme/rules.git --path python --ref v2
    """
    origin = Origin.given(source, ref, path)
    name = name or origin.default_name()
    if not re.fullmatch(r"\w([\w.-]{0,98}\w)?", name):
        raise click.BadParameter("use letters, digits, dots and dashes", param_hint="--name")
    folder, engine = project_folder() / name, options.open_engine(log=ignore)
    try:
        report = renew(engine, folder, record_for(folder, origin), dry_run)
    except PackError as error:
        raise click.ClickException(safe(error)) from error
    if as_json:
        emit(asdict(report))
    else:
        _show(report, folder)
        if dry_run:
            tell(options.DRY_RUN_NOTE)


@click.command()
@click.argument("names", nargs=-1)
@options.dry_run
@options.as_json
def update(names: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Fetch the latest version of the packs that were added to this project.

    With no name, it updates all of them. Files that you edited or deleted stay so. To get the
    pack's own text back, delete the file and name it as PACK/FILE.

    \b
    Examples:
      cuecard update team-rules
      cuecard update team-rules/style.md
    """
    records = sorted(project_folder().glob(f"[!.]*/{RECORD}"))
    packs = {path.parent.name: path.parent for path in records if not path.parent.is_symlink()}
    chosen: dict[str, list[str]] = {}  # with the files to get back
    for name, _, path in (name.partition("/") for name in names or packs):
        if name not in packs:
            raise click.ClickException(safe(f"there is no pack '{name}'{suggestion(name, packs)}"))
        chosen.setdefault(name, []).extend([path] if path else [])
    if not packs:
        tell("This project has no packs. `cuecard add` copies one in.")
    reports, failed = [], False
    for name, back in chosen.items():
        engine = options.open_engine(log=ignore)  # anew, to see what the last pack brought
        try:
            report = renew(engine, packs[name], read_record(packs[name]), dry_run, back)
        except (PackError, Problem) as error:
            tell(f"Error: {name} is left as it is: {error}")
            failed = True
            continue
        reports.append(asdict(report))
        if not as_json:
            _show(report, packs[name])
    if as_json:
        emit(reports)
    elif dry_run and reports:
        tell(options.DRY_RUN_NOTE)
    sys.exit(failed)


def _show(report: Report, folder: Path) -> None:
    say(f"{report.name}: {report.origin}" + (f" at {report.commit[:12]}" if report.commit else ""))
    changes = {verb: getattr(report, verb) for verb in ("added", "updated", "removed", "kept")}
    for verb, paths in changes.items():
        reason = " (you edited or deleted it)" if verb == "kept" else ""
        for path in paths:
            say(f"  {verb:<8}{short(str(folder / path))}{reason}")
    if not any(changes.values()):
        say("  up to date")
    for note in report.notes:
        tell(f"{report.name}: {note}")
