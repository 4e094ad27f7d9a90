"""`cuecard replay`."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import click

from cuecard.commands import options, page
from cuecard.commands.options import MakeEngine
from cuecard.commands.output import (
    ACTIONS,
    counted,
    emit,
    one_line,
    safe,
    say,
    show_cue,
    styled,
    tell,
)
from cuecard.engine import Engine
from cuecard.evidence.replay import TEXT_CHARS, Replay, Row, replays
from cuecard.evidence.transcripts import Seen, Warn, files_in, in_order, recent_transcripts, size_of
from cuecard.loading.problems import Problem
from cuecard.log import ignore
from cuecard.places import short

_RECENT = 30
_PRINTED = 5  # as text, each session takes a screen or more
_LONG_WORK_BYTES = 5_000_000  # from here on, progress is shown
_KEPT_WHOLE_BYTES = 20_000_000  # of transcripts. Beyond it, less is kept of each text.
_FEWEST_CHARS = 240
_NONE_THERE = "found no recorded session there; `cuecard replay --help` lists the formats"
_NONE_RECORDED = "found no recorded session of this project; name a transcript file or folder"
_INDENT = " " * 7
_WIDTH = 100
_EFFECTS = {**ACTIONS, "back": "sent back"}


class Transcripts:
    """Those that a command was given, or else the project's recent ones.

    Problems are told as they come. A folder may hold other files beside its transcripts.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        project: str,
        recent: int = _RECENT,
        context: Mapping[str, object] | None = None,
    ) -> None:
        self.named, self.context = set(paths), context
        files = files_in(paths) if paths else recent_transcripts(project)
        if not paths and len(files) > recent:
            tell(f"Reading the latest {recent} of {len(files)} sessions. Name others to read them.")
        self.files = in_order(files if paths else files[:recent])
        self.failed = False  # a file that was named could not be replayed
        share = _KEPT_WHOLE_BYTES / max(_KEPT_WHOLE_BYTES, sum(map(size_of, self.files)))
        self._chars = max(_FEWEST_CHARS, int(TEXT_CHARS * share))

    def __bool__(self) -> bool:
        return bool(self.named or self.files)

    def replay(self, engine: Engine, warn: Warn = tell) -> Iterator[Replay]:
        played, copies, seen = False, 0, Seen()
        for file in self.files:
            try:
                results = self._replay_file(file, engine, warn, seen)
            except Problem as problem:
                warn(problem)
                self.failed = self.failed or file in self.named
                continue
            new = [result for result in results if result.rows or not result.continues]
            played, copies = played or bool(results), copies + len(results) - len(new)
            yield from new
        if copies and warn is tell:
            tell(f"Left out {counted(copies, 'session')} that only repeated another.")
        if not played and not self.failed:
            raise click.ClickException(_NONE_THERE if self else _NONE_RECORDED)

    def _replay_file(self, file: Path, engine: Engine, warn: Warn, seen: Seen) -> list[Replay]:
        size = size_of(file)
        with click.progressbar(
            length=size,
            label=safe(short(str(file))),
            file=sys.stderr,
            hidden=size < _LONG_WORK_BYTES or not sys.stderr.isatty(),
            update_min_steps=size // 200 + 1,
        ) as bar:
            return [*replays(str(file), engine, warn, bar.update, self._chars, seen, self.context)]


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@page.option("replay")
@click.option(
    "--all", "every_step", is_flag=True, help="Show every step, not only those with a cue."
)
@options.context
@options.reads_reminders
@options.as_json
def replay(
    paths: tuple[Path, ...],
    html: str | None,
    every_step: bool,
    context: dict[str, str],
    make_engine: MakeEngine,
    as_json: bool,
) -> None:
    """Show what would have fired in recorded sessions.

    With no path, it finds this project's recent sessions. A path is a transcript, or a folder of
    them: a command-line agent's session, a list of OpenAI, Anthropic or Gemini messages, a
    history of Pydantic AI or LangChain, a mini-swe-agent run, or an ATIF trajectory.

    \b
    Examples:
      cuecard replay
      cuecard replay --html
      cuecard replay session.jsonl --html page.html
    """
    html, named = page.apart(html)
    paths = (*map(Path, named), *paths)
    engine = make_engine(settings={"holdout": 0})
    transcripts = Transcripts(
        paths, engine.project, _RECENT if html or as_json else _PRINTED, context
    )
    for_the_page = []
    for result in transcripts.replay(engine):
        if html:
            for_the_page.append(result)
        if as_json:
            emit(result.as_json())
        elif not html:
            _show(result, every_step)
    if html and for_the_page:
        _write_page(html, for_the_page, transcripts, engine)
    sys.exit(transcripts.failed)


def _write_page(path: str, played: list[Replay], transcripts: Transcripts, engine: Engine) -> None:
    """Its broken rules come from a proof of the reminders that were learned."""
    from cuecard.evidence.proof import Prover, candidates_of
    from cuecard.evidence.proof.occasions import is_rule

    rules = [(one, assembly) for one, assembly in candidates_of(engine) if is_rule(one)]
    prover = Prover(engine.project, rules)
    for again in transcripts.replay(prover.engine, ignore) if rules else ():
        prover.add_session(again)
    page.write(path, "replay", engine, replays=played, proofs=prover.proofs())


def _show(replay: Replay, every_step: bool) -> None:
    kind = f"{replay.format}, continues another session" if replay.continues else replay.format
    click.echo(styled(one_line(f"{replay.name} ({kind})"), bold=True))
    for row in replay.rows:
        if every_step or row.cues or row.let_go or row.kind == "prompt":
            _show_row(row)
    cues = [cue for _, cue in replay.cues()]
    totals = (
        counted(replay.tool_calls, "tool call"),
        counted(len(cues), "cue"),
        counted(sum(len(cue.text) for cue in cues), "character"),
        "no plan" if replay.open_todos is None else counted(replay.open_todos, "open todo"),
    )
    say(", ".join(totals) + "\n")


def _show_row(row: Row) -> None:
    title = f"{row.title} (failed)" if row.failed else row.title
    title = f"subagent: {title}" if row.by_subagent else title
    say(f"{row.step:>5}  {one_line(title)}  {_text(row)}".rstrip())
    for reason in row.let_go:
        say(f"{_INDENT}let go: {reason}")
    for cue in row.cues:
        effect = _EFFECTS.get(row.effect_of(cue))
        event = f"{cue.event}, {effect}" if effect else cue.event
        show_cue(f"{cue.name} ({event})\n{cue.text}", _INDENT)
        click.echo(styled(f"{_INDENT}why: {one_line(cue.because, 2 * _WIDTH)}", dim=True))


def _text(row: Row) -> str:
    """The start of the row's text, and what matched if that comes later."""
    text = one_line(row.text, _WIDTH)
    matched = [piece for cue in row.cues for piece in cue.matched if piece in row.text]
    if matched and one_line(matched[0]) not in text:
        return f"{one_line(row.text, _WIDTH // 2)} {one_line(matched[0], _WIDTH)}"
    return text
