"""`cuecard add` and `cuecard update`."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import click

from cuecard import places
from cuecard.commands import options
from cuecard.commands.output import emit, safe, say, tell
from cuecard.loading.problems import Problem
from cuecard.loading.saving import project_folder
from cuecard.loading.shapes import suggestion
from cuecard.log import ignore
from cuecard.packs import (
    RECORD,
    Changes,
    Origin,
    PackError,
    PackFile,
    Record,
    apply,
    compare,
    opened,
    read_pack,
    read_record,
)
from cuecard.places import short


@dataclass
class Report:
    name: str
    origin: str
    commit: str | None
    changes: Changes
    notes: list[str]

    def as_json(self) -> dict[str, object]:
        fields = asdict(self)
        changes = fields.pop("changes")
        return {**fields, **changes}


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
    project = Path(places.nearest_project("."))
    origin = Origin.given(source, ref, path, project)
    name = name or origin.default_name()
    if not re.fullmatch(r"\w([\w.-]{0,98}\w)?", name):
        raise click.BadParameter("use letters, digits, dots and dashes", param_hint="--name")
    folder = project_folder() / name
    try:
        report = _renew(project, folder, _record_to_start_from(folder, origin), dry_run)
    except PackError as error:
        raise click.ClickException(safe(error)) from error
    if as_json:
        emit(report.as_json())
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
    project = Path(places.nearest_project("."))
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
        try:
            report = _renew(project, packs[name], read_record(packs[name]), dry_run, back)
        except (PackError, Problem) as error:
            tell(f"Error: {name} is left as it is: {error}")
            failed = True
            continue
        reports.append(report.as_json())
        if not as_json:
            _show(report, packs[name])
    if as_json:
        emit(reports)
    elif dry_run and reports:
        tell(options.DRY_RUN_NOTE)
    sys.exit(failed)


def _record_to_start_from(folder: Path, origin: Origin) -> Record:
    """Adding a pack again renews it, perhaps from another branch or tag."""
    if not os.path.lexists(folder):
        return Record(origin)
    if (folder / RECORD).is_file() and not folder.is_symlink():
        record = read_record(folder)
        if (record.origin.location, record.origin.path) == (origin.public().location, origin.path):
            return Record(origin, files=record.files)
    advice = "move it away, or choose another name with --name"
    raise PackError(f"{short(str(folder))} exists already; {advice}")


def _renew(
    project: Path, folder: Path, record: Record, dry_run: bool, back: Sequence[str] = ()
) -> Report:
    notes: list[str] = []
    with opened(record.origin, project) as (checkout, commit):
        files = read_pack(checkout, record.origin.path, notes)
    files = _without_taken_names(files, folder, record, notes)
    texts = {path: file.text for path, file in files.items()}
    for path in back:
        if path not in texts:
            raise PackError(f"the pack has no file '{path}'{suggestion(path, texts)}")
        if not os.path.lexists(folder / path):
            record.files.pop(path, None)
    changes = compare(folder, record, texts, notes)
    if not dry_run:
        apply(folder, Record(record.origin, commit, record.files), texts, changes)
    if any(files[path].reminder.fields.get("run") for path in (*changes.added, *changes.updated)):
        notes.append("it has commands to run; new ones stay off until you run `cuecard trust`")
    return Report(folder.name, record.origin.public().location, commit, changes, notes)


def _without_taken_names(
    files: dict[str, PackFile], folder: Path, record: Record, notes: list[str]
) -> dict[str, PackFile]:
    """The project's own reminders win over a pack's."""
    scope = str(folder.parent) + os.sep
    others = {
        item.reminder.name: item
        for item in options.open_engine(log=ignore).library.listed()
        if item.layer != "project" or item.reminder.source.startswith(scope)
        if not Path(item.reminder.source).is_relative_to(folder)
    }
    free = {}
    for path, file in files.items():
        name = file.reminder.name
        other = others.get(name)
        if other and other.layer == "project":
            notes.append(
                f"{path} is skipped: {short(other.reminder.source)} already has the name '{name}'"
            )
            continue
        if other and path not in record.files:
            notes.append(f"{path} overrides the {other.layer} reminder '{name}'")
        free[path] = file
    if not free and not record.files:
        raise PackError(
            "\n  ".join(["this project already has all of the pack's reminders", *notes[:20]])
        )
    return free


def _show(report: Report, folder: Path) -> None:
    say(f"{report.name}: {report.origin}" + (f" at {report.commit[:12]}" if report.commit else ""))
    changes = asdict(report.changes)
    for verb, paths in changes.items():
        reason = " (you edited or deleted it)" if verb == "kept" else ""
        for path in paths:
            say(f"  {verb:<8}{short(str(folder / path))}{reason}")
    if not any(changes.values()):
        say("  up to date")
    for note in report.notes:
        tell(f"{report.name}: {note}")
