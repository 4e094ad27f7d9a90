"""Options that several commands share."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import click

from cuecard.commands.output import tell
from cuecard.engine import Engine, session_at
from cuecard.loading.shapes import suggestion
from cuecard.log import Record
from cuecard.session import Session
from cuecard.stores import IDLE_SECONDS

Command = Callable[..., None]
MakeEngine = Callable[..., Engine]
DRY_RUN_NOTE = "This was a dry run: nothing was written."

dry_run = click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_store = click.option(
    "--store",
    metavar="URL",
    default="shared",
    help="Look for sessions in this store, such as your service's. Default: the hooks' store.",
)
_namespace = click.option(
    "--namespace",
    metavar="NAME",
    default="",
    help="Look for sessions in this namespace, as given to your service's Engine.",
)
context = click.option(
    "--context",
    multiple=True,
    metavar="KEY=VALUE",
    callback=lambda ctx, option, pairs: key_values(pairs),
    help="A value of the sessions' context, which no recording holds.",
)


def session(meaning: str) -> Callable[[Command], Command]:
    text = f"{meaning}. ID is one from `cuecard log`, or `last` for the latest."
    return click.option("--session", "session_id", metavar="ID", help=text)


def stored_session(meaning: str) -> Callable[[Command], Command]:
    """With the options that say where it is stored."""
    return lambda command: session(meaning)(_store(_namespace(command)))


def tools(meaning: str) -> Callable[[Command], Command]:
    text = f"{meaning} FILE is JSON, in the form of OpenAI, Anthropic or MCP."
    file = click.Path(exists=True, dir_okay=False)
    return click.option("--tools", metavar="FILE", type=file, help=text)


def tell_errors(record: Record) -> None:
    if record["kind"] == "error":
        tell(record["text"])


def open_engine(*sources: Any, **options: Any) -> Engine:
    try:
        return Engine(*sources, **{"log": tell_errors, **options})
    except ValueError as error:
        raise click.ClickException(str(error)) from error


def reads_reminders(command: Command) -> Command:
    """Adds `--reminders` and `--no-builtins`, and passes `make_engine`."""

    @click.option(
        "--reminders",
        "folders",
        multiple=True,
        metavar="DIR",
        type=click.Path(exists=True),
        help="Use the reminders in this folder, instead of your own and the project's.",
    )
    @click.option(
        "--no-builtins",
        is_flag=True,
        help="Leave out the built-in reminders, except the two that show the plan.",
    )
    @functools.wraps(command)
    def wrapped(folders: tuple[str, ...], no_builtins: bool, **rest: Any) -> None:
        make = functools.partial(open_engine, *folders, builtins=False if no_builtins else None)
        command(make_engine=make, **rest)

    return wrapped


def key_values(pairs: tuple[str, ...]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair[1:]:
            raise click.BadParameter(f"'{pair}' is not of the form KEY=VALUE")
    return dict(pair.split("=", 1) for pair in pairs)


def chosen_session(engine: Engine, id: str) -> Session:
    """A stored session, by its id or as `last`."""
    if path := engine.runtime.path_of(id):
        return session_at(engine, path)
    if id == "last" and (recent := engine.recent_sessions(IDLE_SECONDS, ended=True)):
        return recent[0]
    where = f" in the namespace '{engine.namespace}'" if engine.namespace else ""
    if id == "last":
        raise click.ClickException(f"this project has no session{where} yet")
    raise click.ClickException(f"there is no session '{id}'{where}; `cuecard log` shows their ids")


def check_known(name: str, engine: Engine) -> None:
    names = {item.reminder.name for item in engine.library.listed()}
    if name not in names:
        hint = suggestion(name, names) or "; `cuecard list` shows their names"
        raise click.ClickException(f"there is no reminder '{name}'{hint}")


def refuse_together(**given: object) -> None:
    flags = [f"--{name.strip('_').replace('_', '-')}" for name, value in given.items() if value]
    if flags[1:]:
        raise click.UsageError(f"{flags[0]} and {flags[1]} cannot be used together")


def is_at_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()
