"""`cuecard trust`: show a project's `run` commands, and let them run."""

import json
import shlex
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import click

from cuecard.commands import options
from cuecard.commands.output import safe, say, tell
from cuecard.engine import Engine
from cuecard.places import short
from cuecard.workspace import trust as trusting
from cuecard.workspace.scripts import scripts_named


@dataclass
class _Command:
    project: str
    source: str
    words: Sequence[str]
    scripts: list[str]
    fingerprint: str  # taken before it is shown, so that a later change is not trusted


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Trust them without asking.")
@click.option(
    "--list", "only_list", is_flag=True, help="Only show them. Exit 1 if one is not trusted."
)
@click.option("--revoke", is_flag=True, help="Stop trusting all of this project's commands.")
@click.option(
    "--reminders",
    "folders",
    multiple=True,
    metavar="DIR",
    type=click.Path(exists=True),
    help="Also review this folder, such as one that your program passes to Engine.",
)
def trust(yes: bool, only_list: bool, revoke: bool, folders: tuple[str, ...]) -> None:
    """Show the commands that this project's reminders would run, and ask whether they may.

    A reminder with a `run` command stays silent until you have trusted that command.

    \b
    Example:
      cuecard trust
    """
    engines = [options.open_engine()]
    if folders:
        engines.append(options.open_engine(*folders))
    try:
        if revoke:
            for engine in engines:
                trusting.revoke(engine.project)
            say("This project's commands are off.")
        else:
            _review(engines, yes, only_list)
    except trusting.TrustError as error:
        raise click.ClickException(safe(error)) from error


def _review(engines: list[Engine], yes: bool, only_list: bool) -> None:
    commands = [command for engine in engines for command in _commands(engine)]
    if not commands:
        say("This project's reminders run no commands.")
        return
    off = []
    for command in commands:
        is_on = command.fingerprint in trusting.agreed_to(command.project, command.source)
        _show(command, is_on)
        if not is_on:
            off.append(command)
    if only_list or not off:
        sys.exit(bool(off))
    if not (yes or _agrees(len(off))):
        tell("Nothing new was trusted. To trust them without being asked, pass --yes.")
        sys.exit(1)
    for command in off:
        trusting.record(command.project, command.source, command.fingerprint)
    say("Trusted. You will be asked again if a command or one of its scripts changes.")


def _commands(engine: Engine) -> Iterator[_Command]:
    for assembly in engine.library.assemblies():
        for rule in assembly.book.rules():
            if rule.run and not rule.trusted:
                scripts = scripts_named(rule.run, engine.project, rule.scope)
                fingerprint = trusting.fingerprint(rule.run, scripts)
                yield _Command(engine.project, rule.source, rule.run, sorted(scripts), fingerprint)


def _show(command: _Command, is_on: bool) -> None:
    say(_visible(short(command.source)) + (" (trusted)" if is_on else ""))
    say("    " + " ".join(map(_quoted, command.words)))
    for script in command.scripts:
        say(f"    runs {_visible(script)}")


def _quoted(word: str) -> str:
    if not word.isprintable():
        return _visible(word)
    is_placeholder = word.startswith("${") and word.endswith("}") and word[2:-1].isidentifier()
    return word if is_placeholder else shlex.quote(word)


def _visible(text: str) -> str:
    """Line breaks and control characters could hide a part of what is being agreed to."""
    return text if text.isprintable() else json.dumps(text)


def _agrees(count: int) -> bool:
    question = "Let this command run, with your rights, whenever its reminder matches?"
    if count > 1:
        question = f"Let {count} commands run, with your rights, whenever their reminders match?"
    try:
        return click.confirm(question, err=True)
    except click.Abort:
        tell("")
        return False
