"""Printing. Users' text is never taken for markup or terminal codes."""

import json
import os
import textwrap
from typing import Any

import click

from cuecard.core.text import clipped

ACTIONS = {"hold": "held", "ask": "needs approval", "deny": "denied"}  # what became of a call
_HARMLESS = "\n\t\u200c\u200d"  # Persian spelling and emoji need the joiners


def safe(text: object) -> str:
    """Without the characters that a terminal would obey."""
    return "".join(char if char.isprintable() or char in _HARMLESS else " " for char in str(text))


def one_line(text: str, limit: int = 1000) -> str:
    """Line breaks are shown, so that a script does not read as one command."""
    line = " ⏎ ".join(text.strip().splitlines())
    return safe(clipped(line, limit))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def short(path: str) -> str:
    """Relative to the working directory, where it is inside it."""
    return path.removeprefix(os.getcwd().rstrip(os.sep) + os.sep)


def styled(text: object, **style: Any) -> str:
    return safe(text) if os.environ.get("NO_COLOR") else click.style(safe(text), **style)


def say(text: object = "") -> None:
    click.echo(safe(text))


def tell(message: object) -> None:
    click.echo(short(safe(message)), err=True)


def emit(data: object) -> None:
    click.echo(json.dumps(data))


def show_cue(text: str, indent: str = "    ") -> None:
    click.echo(styled(textwrap.indent(text, indent + "│ ", lambda line: True), fg="yellow"))
