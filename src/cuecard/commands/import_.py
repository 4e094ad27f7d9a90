"""`cuecard import`."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from cuecard import places
from cuecard.commands import options
from cuecard.commands.output import emit, say, tell
from cuecard.importing.convert import import_files
from cuecard.importing.formats import files_in, found_in
from cuecard.loading.saving import project_folder
from cuecard.places import short


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@options.dry_run
@options.as_json
def import_(paths: tuple[Path, ...], dry_run: bool, as_json: bool) -> None:
    """Convert other tools' rule files into reminders.

    It reads Cursor, Copilot, Claude Code, Windsurf, Devin, Cline, Kiro, Qwen Code, hookify and
    ConnectOnion rules. With no path, it converts what it finds in the project. The reminders go
    into .cuecard/reminders/, and the originals are left alone.

    \b
    Example:
      cuecard import .cursor/rules
    """
    project = Path(places.nearest_project("."))
    files = [file for path in paths for file in files_in(path)] if paths else found_in(project)
    if not files:
        raise click.ClickException(
            "found no rule files; name the files or folders to import,"
            " or run `cuecard learn` for an AGENTS.md or CLAUDE.md"
        )
    rows = import_files(files, project, project_folder(), dry_run)
    if as_json:
        emit([asdict(row) for row in rows])
    else:
        for row in rows:
            if row.target:
                say(f"{short(row.source)} → {short(row.target)}")
            for note in row.notes:
                tell(f"{row.source}: {note}")
        if dry_run:
            tell(options.DRY_RUN_NOTE)
    sys.exit(any(row.format is None for row in rows))
