"""The command line. Data goes to stdout, and messages to stderr."""

import errno
import io
import os
import pkgutil
import sys
from collections import UserDict
from typing import Any

import click

from cuecard.commands.output import safe
from cuecard.loading.problems import Problem
from cuecard.stores import StoreError
from cuecard.version import __version__

# Where each command is defined, below this package.
_HOMES = {
    "add": "packs:add",
    "check": "check:check",
    "copy": "authoring:copy",
    "demo": "demo:demo",
    "doctor": "install:doctor",
    "hook": "serving:hook",
    "import": "import_:import_",
    "install": "install:install",
    "learn": "learn:learn",
    "list": "authoring:list_",
    "log": "log:log",
    "mcp": "serving:mcp",
    "mute": "muting:mute",
    "new": "authoring:new",
    "plan": "live:plan",
    "prove": "prove:prove",
    "remember": "remember:remember",
    "replay": "replay:replay",
    "schema": "authoring:schema",
    "signal": "live:signal",
    "stats": "stats:stats",
    "trust": "trust:trust",
    "uninstall": "install:uninstall",
    "unmute": "muting:unmute",
    "update": "packs:update",
    "why": "why:why",
}
# How `cuecard --help` lists the commands. One that is not named here comes last.
_TASKS = {
    "Get started": ("install", "learn", "replay"),
    "Write reminders": ("remember", "new", "list", "why", "check", "prove", "copy"),
    "Use others' reminders": ("import", "add", "update", "trust"),
    "Watch and steer agents": ("log", "plan", "mute", "unmute", "signal", "stats"),
    "Try and set up": ("demo", "doctor", "uninstall", "completion", "schema"),
    "Run by hosts": ("hook", "mcp"),
}


class _ImportedOnUse(UserDict[str, Any]):
    """Commands by name. To import them all would take longer than most take to run."""

    def __getitem__(self, name: str) -> Any:
        command = self.data[name]
        if isinstance(command, str):
            return pkgutil.resolve_name(f"{__name__}.{command}")
        return command


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        waiting = {name: command for name, command in self.commands.items() if not command.hidden}
        width = max(map(len, waiting))
        for task, names in {**_TASKS, "Other commands": sorted(waiting)}.items():
            rows = [
                (name.ljust(width), waiting.pop(name).get_short_help_str(limit=120))
                for name in names
                if name in waiting
            ]
            if rows:
                with formatter.section(task):
                    formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")  # a terminal that lacks ✓ still gets the rest
                if os.name == "nt" and "PYTHONIOENCODING" not in os.environ:
                    stream.reconfigure(encoding="utf-8", errors="replace")  # also into a pipe
        try:
            return super().invoke(ctx)
        except click.ClickException as error:
            if safe(error.message) == error.message:
                raise
            raise click.ClickException(safe(error.message)) from error  # it quotes a file's name
        except (Problem, StoreError, ImportError, OSError) as error:
            if isinstance(error, OSError) and error.errno == errno.EPIPE:
                raise
            raise click.ClickException(safe(error)) from error


@click.group(
    cls=_Commands,
    commands=_ImportedOnUse(_HOMES),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, "--version", message="cuecard %(version)s")
def cli() -> None:
    """The right reminder in front of an AI agent, at the moment it matters.

    \b
    Examples:
      cuecard install claude-code
      cuecard learn
      cuecard replay --html
    """


@cli.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a script that adds tab completion to your shell.

    \b
    Example:
      eval "$(cuecard completion bash)"
    """
    from click.shell_completion import shell_complete

    shell_complete(cli, {}, "cuecard", "_CUECARD_COMPLETE", f"{shell}_source")
