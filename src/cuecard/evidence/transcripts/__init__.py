"""Recorded sessions, in any known format, read into the neutral parts of `cuecard.follow`."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, repeat
from pathlib import Path
from typing import cast

from cuecard import clis
from cuecard.clis.recording import Delegated, Entry, Reader, Subagent, Unread, file_of, newest
from cuecard.evidence.jsonfiles import values
from cuecard.evidence.transcripts import atif, frameworks, messages, repeats
from cuecard.evidence.transcripts.repeats import Seen as Seen
from cuecard.follow.history import Call, record, records
from cuecard.loading.problems import Problem
from cuecard.log import ignore

_READERS = {name: cast(Reader, clis.part(name, "transcript")) for name in clis.NAMES}
FORMATS = (*_READERS, "openai", "anthropic", "atif", *frameworks.FORMATS)
_SUFFIXES = (".json", ".jsonl", ".traj")
_LOOK_AHEAD = 200
_MAX_DEPTH = 20  # of subagents that start subagents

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


def recent_transcripts(project: str) -> list[Path]:
    """The sessions that the hosts recorded for a project, newest first."""
    return newest(path for reader in _READERS.values() for path in reader.recent(project))


def files_in(paths: Sequence[Path]) -> list[Path]:
    """The files that are named, and those in the named folders that may be transcripts."""
    files = []
    for path in paths:
        if path.is_dir():
            found = (file for file in path.rglob("*") if file.suffix.lower() in _SUFFIXES)
            files += sorted(file for file in found if file.is_file() and not _is_a_label(file))
        else:
            files.append(path)
    return files


def _is_a_label(file: Path) -> bool:
    """Hosts keep one beside a subagent's transcript."""
    return file.name.endswith(".meta.json")


def in_order(files: Sequence[Path]) -> list[Path]:
    """As given, but the longest of a session's copies leads them, and subagents' files come last.

    Then a session is read whole, and the others add only what it lacks.
    """
    groups: dict[object, list[Path]] = {}
    subagents = []
    for file in files:
        opening = _opening(file) if len(files) > 1 else None
        if isinstance(opening, Subagent):
            subagents.append(file)
        else:
            groups.setdefault((opening and repeats.key_of(opening)) or file, []).append(file)
    copies = [sorted(group, key=size_of, reverse=True) for group in groups.values()]
    return [*chain.from_iterable(copies), *subagents]


def size_of(path: Path) -> int:
    return os.path.getsize(file_of(path))


def _opening(file: Path) -> Subagent | Call | None:
    with suppress(Problem):  # it is reported when the file is read
        for _, entries in filter(None, islice(_in_file(file, ignore), 1)):
            return next((one for one in entries if isinstance(one, Subagent | Call)), None)
    return None


def read_runs(
    path: str, warn: Warn, progress: Progress = lambda size: None, seen: Seen | None = None
) -> Iterator[Run]:
    """The sessions in a file, whose format is told from its content. Raises `Problem`.

    Give one `seen` for all files, taken `in_order`, and what they share is counted once.
    """
    seen = seen or Seen()
    if os.path.realpath(path) not in seen.subagent_files:
        yield from _runs(_in_file(Path(path), warn, progress), path, warn, seen)


def runs_in(document: object, name: str, warn: Warn) -> Iterator[Run]:
    """Likewise, in JSON that has been read."""
    return _runs(_conversations(iter([document]), Path(name)), name, warn, Seen())


def _runs(
    conversations: Iterator[_Conversation | None], path: str, warn: Warn, seen: Seen
) -> Iterator[Run]:
    first = list(islice(conversations, 2))  # enough to know whether there are several
    if not first:
        known = ", ".join(FORMATS)
        raise Problem(path, 1, f"not a transcript that cuecard knows; it reads {known}")
    for number, conversation in enumerate(chain(first, conversations), 1):
        if conversation is None:
            warn(Problem(path, 1, f"run {number} is in no known format; it is skipped", "warning"))
        else:
            format, entries = conversation
            if format in _READERS:  # elsewhere, unrelated runs may have the same ids
                entries = repeats.marked(_with_subagents(entries, warn, set()), seen)
            yield Run(path, format, entries, number if len(first) > 1 else None)


def _in_file(
    path: Path, warn: Warn, progress: Progress = lambda size: None
) -> Iterator[_Conversation | None]:
    for host, reader in _READERS.items():  # some keep their sessions in a database
        if hasattr(reader, "sessions") and (sessions := reader.sessions(path)) is not None:
            return zip(repeat(host), sessions)
    return _conversations(values(str(path), warn, progress), path)


def _host_of(value: object) -> str | None:
    """Later hosts are asked first, as some copy an earlier one's records and add to them."""
    hosts = (host for host in reversed(_READERS) if _READERS[host].recognises(record(value)))
    return next(hosts, None)


def _with_subagents(
    entries: Iterator[Entry], warn: Warn, files: set[str], depth: int = 0
) -> Iterator[Entry]:
    """Read each subagent's own file, once. `files` are those that this session has read."""
    for entry in entries:
        if isinstance(entry, Delegated) and entry.file and os.path.isfile(entry.file):
            file = os.path.realpath(entry.file)
            if file in files or depth > _MAX_DEPTH:
                continue
            files.add(file)
            try:
                for _, own in filter(None, _in_file(entry.file, warn)):
                    entry.entries = list(_with_subagents(own, warn, files, depth + 1))
            except Problem as problem:
                yield Unread(f"a subagent's file ({problem.cause})")
        yield entry


def _conversations(source: Iterator[object], path: Path) -> Iterator[_Conversation | None]:
    """The values are the records of one session, or each is a whole one. None: one that is not."""
    head: list[object] = []
    source = atif.with_subagents(source)
    for value in source:
        head.append(value)
        if host := _host_of(value):
            yield host, _READERS[host].read(map(record, chain(head, source)), path)
            return
        if found := _in_document(value, path):
            yield from (None for earlier in head[:-1])
            yield from found
            for later in source:
                yield from _in_document(later, path) or [None]
            return
        if len(head) > _LOOK_AHEAD:
            break
    if messages.are_messages(head):
        yield messages.read(records([*head, *source]), {})


def _in_document(value: object, path: Path) -> list[_Conversation | None]:
    if isinstance(value, list):
        return _in_list(value, path)
    document = record(value)
    if host := _host_of(document):
        return [(host, _READERS[host].read(iter([document]), path))]
    if atif.recognises(document):
        return [("atif", atif.read(document))]
    found = messages.in_document(document)
    return [found] if found else []


def _in_list(entries: list[object], path: Path) -> list[_Conversation | None]:
    try:
        if all(records(record(one).get("messages")) for one in entries):  # whole chats
            found = [chat for one in entries for chat in _in_document(one, path) or [None]]
            return found if any(found) else []
        return list(_conversations(iter(entries), path))
    except RecursionError:  # lists within lists, hundreds deep
        return []
