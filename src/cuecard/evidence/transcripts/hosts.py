"""The command-line hosts' transcript readers."""

import functools
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import cast

from cuecard import clis
from cuecard.clis.recording import Entry, Reader, newest
from cuecard.follow.history import Message


@functools.cache
def readers() -> dict[str, Reader]:
    """By the host's name."""
    return {name: cast(Reader, clis.part(name, "transcript")) for name in clis.NAMES}


def in_database(path: Path) -> Iterator[tuple[str, Iterator[Entry]]] | None:
    """The host's name and the entries for each session, if the file is a host's database."""
    for name, reader in readers().items():
        if hasattr(reader, "sessions") and (sessions := reader.sessions(path)) is not None:
            return zip(repeat(name), sessions)
    return None


def host_of(line: Message) -> str | None:
    """Later hosts are asked first, as some copy an earlier one's records and add to them."""
    for name, reader in reversed(readers().items()):
        if reader.recognises(line):
            return name
    return None


def recent_transcripts(project: str, limit: int | None = None) -> list[Path]:
    """The sessions that the hosts recorded for a project, newest first."""
    return newest(path for reader in readers().values() for path in reader.recent(project))[:limit]
