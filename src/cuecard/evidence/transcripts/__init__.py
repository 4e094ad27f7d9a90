"""Recorded sessions, in any known format, read into the neutral parts of `cuecard.follow`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from cuecard.clis.recording import Entry
from cuecard.evidence.transcripts import atif, messages
from cuecard.evidence.transcripts.hosts import host_of, in_database, readers, recent_transcripts
from cuecard.evidence.transcripts.source import values
from cuecard.follow.history import record, records
from cuecard.loading.problems import Problem

__all__ = ["FORMATS", "Progress", "Run", "Warn", "read_runs", "recent_transcripts"]

FORMATS = (*readers(), "openai", "anthropic", "atif")
_LOOK_AHEAD = 200

Warn = Callable[[Problem], None]
Progress = Callable[[int], object]  # is given the characters read since its last call
_Conversation = tuple[str, Iterator[Entry]]  # a format's name, and the entries


@dataclass
class Run:
    """One recorded session. Its entries are read from the file as they are used, and only once."""

    file: str
    format: str
    entries: Iterator[Entry]
    number: int | None = None  # from 1, in a file that holds several


def read_runs(path: str, warn: Warn, progress: Progress = lambda size: None) -> Iterator[Run]:
    """The sessions in a file, whose format is told from its content. Raises `Problem`."""
    conversations = in_database(Path(path)) or _conversations(values(path, warn, progress))
    first = list(islice(conversations, 2))  # enough to know whether there are several
    if not first:
        known = ", ".join(FORMATS)
        raise Problem(path, 1, f"not a transcript that cuecard knows; it reads {known}")
    for number, conversation in enumerate(chain(first, conversations), 1):
        if conversation is None:
            warn(Problem(path, 1, f"run {number} is in no known format; it is skipped", "warning"))
        else:
            yield Run(path, *conversation, number if len(first) > 1 else None)


def _conversations(source: Iterator[object]) -> Iterator[_Conversation | None]:
    """The values are the records of one session, or each is a whole one. None: one that is not."""
    head: list[object] = []
    for value in source:
        head.append(value)
        if host := host_of(record(value)):
            yield host, readers()[host].read(map(record, chain(head, source)))
            return
        if found := _in_document(value):
            yield from (None for earlier in head[:-1])
            yield from found
            for later in source:
                if not atif.is_subagents(record(later)):
                    yield from _in_document(later) or [None]
            return
        if len(head) > _LOOK_AHEAD:
            break
    if messages.are_messages(head):
        yield messages.read(records([*head, *source]), {})


def _in_document(value: object) -> list[_Conversation | None]:
    if isinstance(value, list):
        return _in_list(value)
    document = record(value)
    if host := host_of(document):
        return [(host, readers()[host].read(iter([document])))]
    if atif.recognises(document):
        return [("atif", atif.read(document))]
    found = messages.in_document(document)
    return [found] if found else []


def _in_list(entries: list[object]) -> list[_Conversation | None]:
    try:
        if all(records(record(one).get("messages")) for one in entries):  # whole chats
            found = [chat for one in entries for chat in _in_document(one) or [None]]
            return found if any(found) else []
        return list(_conversations(iter(entries)))
    except RecursionError:  # lists within lists, hundreds deep
        return []
