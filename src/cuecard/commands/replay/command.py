"""`cuecard replay`."""

import os
import sys
from pathlib import Path

import click

from cuecard import places
from cuecard.commands import options
from cuecard.commands.options import MakeEngine
from cuecard.commands.output import emit, tell
from cuecard.commands.replay import terminal
from cuecard.commands.replay.sources import Transcripts
from cuecard.commands.replay.timeline import Replay
from cuecard.engine import Engine

DEFAULT_PAGE = "replay.html"


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--html",
    metavar="[PAGE]",
    is_flag=False,
    flag_value=DEFAULT_PAGE,
    help=f"Write a page to open in a browser (default: {DEFAULT_PAGE}).",
)
@click.option(
    "--all", "every_step", is_flag=True, help="Show every step, not only those with a cue."
)
@options.reads_reminders
@options.as_json
def replay(
    paths: tuple[Path, ...],
    html: str | None,
    every_step: bool,
    make_engine: MakeEngine,
    as_json: bool,
) -> None:
    """Show what would have fired in recorded sessions.

    With no path, it finds this project's recent sessions. A path is a transcript, or a folder of
    them: a command-line agent's session, a list of OpenAI, Anthropic or Gemini messages, a
    mini-swe-agent run, or an ATIF trajectory.

    \b
    Examples:
      cuecard replay
      cuecard replay --html
      cuecard replay session.jsonl --html page.html
    """
    if html and not html.lower().endswith((".html", ".htm")) and os.path.exists(html):
        # `--html FILE` must not overwrite a transcript.
        paths, html = (Path(html), *paths), DEFAULT_PAGE
    engine = make_engine(settings={"holdout": 0})
    transcripts = Transcripts(paths, engine.project)
    for_the_page = []
    for result in transcripts.replay(engine):
        if html:
            for_the_page.append(result)
        if as_json:
            emit(result.as_json())
        elif not html:
            terminal.show(result, every_step)
    if html and for_the_page:
        _write_page(html, for_the_page, engine)
    sys.exit(transcripts.failed)


def _write_page(path: str, replays: list[Replay], engine: Engine) -> None:
    from cuecard.commands.replay.page import page

    text = page(replays, engine)
    try:
        # A new file takes the name. So a link there, which a cloned repository may ship, is never
        # followed, and an earlier page's permissions do not carry over.
        places.write_atomically(path, text.encode(), mode=0o600)
    except OSError as error:
        raise click.ClickException(f"{path} cannot be written: {error.strerror}") from None
    tell(
        f"Wrote {path}, which only you can read.\n"
        "It holds prompts, commands and results. What looks like a key is masked, but read it"
        " before you share it."
    )
