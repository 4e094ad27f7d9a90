"""Printing. Users' text is never taken for markup or terminal codes."""

import json
import os
import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

import click

from cuecard.core.text import clipped
from cuecard.core.text import counted as counted
from cuecard.places import short

ACTIONS = {"hold": "held", "ask": "needs approval", "deny": "denied"}  # what became of a call
_HARMLESS = "\n\t\u200c\u200d"  # Persian spelling and emoji need the joiners


def safe(text: object) -> str:
    """Without the characters that a terminal would obey."""
    return "".join(char if char.isprintable() or char in _HARMLESS else " " for char in str(text))


def one_line(text: str, limit: int = 1000) -> str:
    """Line breaks are shown, so that a script does not read as one command."""
    line = " ⏎ ".join(text.strip().splitlines())
    return safe(clipped(line, limit))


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


_GAP = "  "
_NARROWEST = 8


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [[" ".join(safe(cell).split()) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(headings, *cells, strict=True)]
    if sys.stdout.isatty():
        _narrow(widths, shutil.get_terminal_size().columns)
    for line in _lines(headings, widths):
        click.echo(styled(line, bold=True))
    for row in cells:
        for line in _lines(row, widths):
            say(line)


def _narrow(widths: list[int], room: int) -> None:
    """Take from the widest columns until the table fits. The first holds names, and stays whole."""
    for _ in range(sum(widths) + len(_GAP) * (len(widths) - 1) - room):
        widest = max(range(1, len(widths)), key=lambda column: widths[column])
        if widths[widest] > _NARROWEST:
            widths[widest] -= 1


def _lines(row: Sequence[str], widths: list[int]) -> Iterable[str]:
    wrapped = map(_wrapped, row, widths)
    for pieces in zip_longest(*wrapped, fillvalue=""):
        yield _GAP.join(map(_padded, pieces, widths)).rstrip()


def _wrapped(cell: str, width: int) -> list[str]:
    if _width(cell) <= width:
        return [cell]
    widest_character = max(map(_width, cell))
    return textwrap.wrap(cell, width // widest_character, break_on_hyphens=False)


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _width(text))


def _width(text: str) -> int:
    """In a terminal's columns: a Chinese character takes two, and a combining accent none."""
    if text.isascii():
        return len(text)
    spacing = [char for char in text if not unicodedata.combining(char)]
    return len(spacing) + sum(unicodedata.east_asian_width(char) in "WF" for char in spacing)
