"""The reminders that an engine has found, in the project's root and in its subfolders."""

import click

from cuecard.engine import Engine
from cuecard.loading.assemble import Listed
from cuecard.loading.shapes import suggestion


def all_listed(engine: Engine) -> list[Listed]:
    """Also those that are switched off or overridden."""
    return [item for assembly in engine.library.assemblies() for item in assembly.listed]


def is_worth_showing(item: Listed) -> bool:
    """A reminder that was switched off by name is shown as off. These others would be clutter."""
    return not item.off.startswith(("overridden", "the built-ins"))


def check_known(name: str, engine: Engine) -> None:
    names = {item.reminder.name for item in all_listed(engine)}
    if name not in names:
        hint = suggestion(name, names) or "; `cuecard list` shows their names"
        raise click.ClickException(f"there is no reminder '{name}'{hint}")
