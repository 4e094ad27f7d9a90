"""`--html`, which `replay`, `prove` and `stats` share."""

import os
from collections.abc import Callable, Container
from typing import Any

import click

from cuecard import places
from cuecard.commands.options import Command
from cuecard.commands.output import tell
from cuecard.engine import Engine


def option(command: str) -> Callable[[Command], Command]:
    return click.option(
        "--html",
        metavar="[PAGE]",
        is_flag=False,
        flag_value=f"{command}.html",
        help=f"Write a page to open in a browser (default: {command}.html).",
    )


def apart(html: str | None, names: Container[str] = ()) -> tuple[str | None, list[str]]:
    """The page, and the argument that `--html` took for one: a transcript is never overwritten."""
    is_argument = html and (os.path.exists(html) or html in names)
    if html and is_argument and not html.lower().endswith((".html", ".htm")):
        return f"{click.get_current_context().command.name}.html", [html]
    return html, []


def write(path: str, command: str, engine: Engine, **contents: Any) -> None:
    from cuecard.evidence.page import render

    text = render(command, engine, **contents)
    try:
        # A new file takes the name. So a link there, which a cloned repository may ship, is never
        # followed, and an earlier page's permissions do not carry over.
        places.write_atomically(path, text.encode(), mode=0o600)
    except OSError as error:
        raise click.ClickException(f"{path} cannot be written: {error.strerror}") from None
    tell(f"Wrote {path}, which only you can read.")
    if command != "stats":  # that one holds only names and counts
        tell(
            "It may hold prompts, commands, results and code. What looks like a key is masked, but"
            " read it before you share it."
        )
