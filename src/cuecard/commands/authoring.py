"""Commands for writing reminders."""

import json
import re
from pathlib import Path
from typing import Any

import click

from cuecard import places
from cuecard.commands import options
from cuecard.commands.options import MakeEngine
from cuecard.commands.output import emit, say, table, tell
from cuecard.loading.saving import create, folder_to_write, path_for, project_folder
from cuecard.loading.shapes import suggestion
from cuecard.log import ignore
from cuecard.places import short

_STARTER = """\
---
name: {name}
description: A database migration was edited.
# After firing, a reminder is silent for a while. To fire on every match, which usually suits a
# rule about content (added_regex, content_regex, syntax), add this line:
# per: each
triggers:
  - kind: edit
    path_pattern: "**/migrations/*"
examples:
  fires:
    - {{kind: edit, path: app/migrations/0002_email.py}}
  silent:
    - {{kind: read, path: app/migrations/0002_email.py}}
---
${{file_path}} may already have run elsewhere. If so, consider adding a new migration instead.
"""
_PLUGIN = '''\
"""Reminders for this project's agents. Edit them in prompts/system-reminders/."""

from pathlib import Path

from cuecard import Engine
from cuecard.hosts.connectonion import SystemReminder, reminder_message

__all__ = ["reminder_message", "system_reminder"]

# For more, add `gate=True`, `hold=True` or `todo_tool=True`.
system_reminder = SystemReminder(Engine(project=Path(__file__).parent.parent))
'''
_for_user = click.option(
    "--user", is_flag=True, help="Write to your own folder, whose reminders apply in every project."
)


def _folder(user: bool) -> Path:
    return Path(places.user_folder(), "reminders") if user else project_folder()


@click.command("list")
@options.reads_reminders
@options.as_json
def list_(make_engine: MakeEngine, as_json: bool) -> None:
    """List the reminders, and where each comes from.

    \b
    Example:
      cuecard list --no-builtins
    """
    assemblies = make_engine(log=ignore).library.assemblies()
    listed = [item for assembly in assemblies for item in assembly.listed]
    rows = [
        {
            "name": item.reminder.name,
            "category": item.reminder.fields.get("category"),
            "description": str(item.reminder.fields.get("description") or ""),
            "layer": item.layer,
            "source": item.reminder.source,
            "enabled": not item.off,
            "off_because": item.off or None,
        }
        for item in sorted(listed, key=lambda item: item.reminder.name)
        if item.is_worth_showing
    ]
    if as_json:
        emit(rows)
    else:
        table(("Name", "Category", "From", "About"), map(_listing, rows))
    for problem in dict.fromkeys(str(p) for assembly in assemblies for p in assembly.problems):
        tell(problem)


def _listing(row: dict[str, Any]) -> tuple[str, ...]:
    origin = "built-in" if row["layer"] == "built-in" else short(row["source"])
    about = row["description"] if row["enabled"] else f"off ({row['off_because']})"
    return row["name"], row["category"] or "", origin, about


@click.command()
@click.argument("name", default="my-reminder")
@_for_user
def new(name: str, user: bool) -> None:
    """Create a reminder file from a working example, for you to edit.

    It goes into the nearest .cuecard/reminders/, at or above the working folder.

    \b
    Example:
      cuecard new migrations
    """
    name = name.removesuffix(".md")
    if not re.fullmatch(r"\w[\w .-]{0,99}", name):
        raise click.BadParameter("use letters, digits, dots and dashes", param_hint="NAME")
    is_plain_yaml = re.fullmatch(r"[a-z][\w-]*", name) and name != "null"
    quoted = name if is_plain_yaml else json.dumps(name, ensure_ascii=False)
    path = path_for(_folder(user), name)
    if not create(path, _STARTER.format(name=quoted)):
        raise click.ClickException(f"{short(str(path))} exists already; choose another name")
    say(short(str(path)))
    tell("Edit it, then run `cuecard check`.")


def _builtins() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(places.BUILTIN).glob("*.md"))}


def _complete_builtin(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return [name for name in _builtins() if name.startswith(start)]


@click.command()
@click.argument("names", nargs=-1, shell_complete=_complete_builtin)
@_for_user
@click.option(
    "--plugin",
    is_flag=True,
    help="With system_reminder: write what `co copy` does, in this folder.",
)
def copy(names: tuple[str, ...], user: bool, plugin: bool) -> None:
    """Copy built-in reminders into this project, so that you can edit them.

    A copy is used instead of its original. With no name, all of them are copied.

    \b
    Example:
      cuecard copy test-reminder
      cuecard copy system_reminder    (the two that ConnectOnion's plugin has)
      cuecard copy system_reminder --plugin
    """
    if plugin and (user or "system_reminder" not in names):
        raise click.UsageError("--plugin goes with the name system_reminder, and not with --user")
    originals = _originals(names)
    folder = folder_to_write(".", Path(places.CONNECTONION_REMINDERS)) if plugin else _folder(user)
    copies = {folder / path.name: path.read_text("utf-8") for path in originals}
    if plugin:
        copies[folder_to_write(".", Path("plugins")) / "system_reminder.py"] = _PLUGIN
    for path, text in copies.items():
        if create(path, text):
            say(short(str(path)))
        else:
            tell(f"{path} exists already, and is left as it is")


def _originals(names: tuple[str, ...]) -> list[Path]:
    builtins = _builtins()
    paths: list[Path] = []
    for name in names or builtins:
        if name == "system_reminder":
            paths += map(Path, places.CONNECTONION_BUILTINS)
        elif name in builtins:
            paths.append(builtins[name])
        else:
            raise click.BadParameter(f"there is no built-in '{name}'{suggestion(name, builtins)}")
    return paths


@click.command()
def schema() -> None:
    """Print the JSON Schema of a reminder's front matter, for an editor.

    \b
    Example:
      cuecard schema > reminder.schema.json
    """
    from cuecard.loading.fields import json_schema

    click.echo(json.dumps(json_schema(), indent=2))
