"""Replay the transcripts that a command was given, or else the project's recent ones."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from cuecard.clis.recording import file_of
from cuecard.commands.output import safe, short, tell
from cuecard.commands.replay.run import TEXT_CHARS, replays
from cuecard.commands.replay.timeline import Replay
from cuecard.commands.replay.transcripts import recent_transcripts
from cuecard.engine import Engine
from cuecard.loading.problems import Problem

RECENT = 5
_SUFFIXES = (".json", ".jsonl", ".traj")
LONG_WORK_BYTES = 5_000_000  # from here on, progress is shown
NO_TRANSCRIPT = "found no recorded session there; `cuecard replay --help` lists the formats"
_KEPT_WHOLE_BYTES = 20_000_000  # of transcripts. Beyond it, less is kept of each text.
_FEWEST_CHARS = 240


def files_in(paths: Sequence[Path]) -> list[Path]:
    """The files that are named, and those in the named folders that may be transcripts."""
    files = []
    for path in paths:
        if path.is_dir():
            found = (file for file in path.rglob("*") if file.suffix.lower() in _SUFFIXES)
            files += sorted(file for file in found if file.is_file())
        else:
            files.append(path)
    return files


class Transcripts:
    """Problems are told as they come. A folder may hold other files beside its transcripts."""

    def __init__(self, paths: Sequence[Path], project: str) -> None:
        self.named = set(paths)
        self.files = files_in(paths) if paths else recent_transcripts(project, RECENT)
        self.failed = False  # a file that was named could not be replayed
        if not paths and not self.files:
            raise click.ClickException(
                "found no recorded session of this project; name a transcript file or folder"
            )

    def replay(self, engine: Engine) -> Iterator[Replay]:
        played = False
        share = _KEPT_WHOLE_BYTES / max(_KEPT_WHOLE_BYTES, sum(map(size_of, self.files)))
        quiet_chars = max(_FEWEST_CHARS, int(TEXT_CHARS * share))
        for file in self.files:
            try:
                for result in _with_progress(file, engine, quiet_chars):
                    played = True
                    yield result
            except Problem as problem:
                tell(problem)
                self.failed = self.failed or file in self.named
        if not played and not self.failed:
            raise click.ClickException(NO_TRANSCRIPT)


def size_of(path: Path) -> int:
    return os.path.getsize(file_of(path))


def _with_progress(file: Path, engine: Engine, quiet_chars: int) -> list[Replay]:
    size = size_of(file)
    with click.progressbar(
        length=size,
        label=safe(short(str(file))),
        file=sys.stderr,
        hidden=size < LONG_WORK_BYTES or not sys.stderr.isatty(),
        update_min_steps=size // 200 + 1,
    ) as bar:
        return list(replays(str(file), engine, tell, bar.update, quiet_chars))
