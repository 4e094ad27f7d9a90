"""Tell what a session repeats from another: a resumed one, a fork, or a later copy of its file.

Hosts keep a call's id in all of these. Prompts and answers are known by the call that they follow.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from os.path import realpath

from cuecard.clis.recording import Copied, Delegated, Entry
from cuecard.follow.history import Call, Compaction, Prompt, Reply, Result

_SHORTEST_ID = 16  # a shorter one may be a counter, which every session starts anew


@dataclass
class Seen:
    """What the sessions that were read so far hold."""

    keys: set[int] = field(default_factory=set)
    subagent_files: set[str] = field(default_factory=set)


def key_of(call: Call) -> int | None:
    """The same in every copy of a call. None if its id is too weak to tell."""
    return hash((call.id, call.tool, repr(call.args))) if len(call.id) >= _SHORTEST_ID else None


def marked(entries: Iterable[Entry], seen: Seen, own: set[int] | None = None) -> Iterator[Entry]:
    """The entries, with `Copied` around those that were seen. `own` are this session's calls."""
    own = set() if own is None else own
    rest, opening, first = iter(entries), [], None
    for entry in rest:
        opening.append(entry)
        if isinstance(entry, Call):
            first = key_of(entry)
            break
    was_copy = is_copy = first in seen.keys
    yield Copied(is_copy)
    key = None
    for entry in chain(opening, rest):
        if isinstance(entry, Delegated):
            if entry.file:
                seen.subagent_files.add(realpath(entry.file))
            entry.entries = list(marked(_after_fork(entry.entries, own), seen, own))
        elif isinstance(entry, Call):
            key = key_of(entry)
            is_copy = _was_seen(key, seen)
            own.update([key] if key else [])
        elif key and isinstance(entry, Prompt | Reply | Compaction):
            key = hash((key, repr(entry)))
            is_copy = _was_seen(key, seen)
        if is_copy != was_copy:
            yield Copied(was_copy := is_copy)
        yield entry


def _was_seen(key: int | None, seen: Seen) -> bool:
    if key is None or key in seen.keys:
        return key is not None
    seen.keys.add(key)
    return False


def _after_fork(entries: list[Entry], own: set[int]) -> list[Entry]:
    """A subagent may begin with its parent's conversation. It inherits that history anyway."""
    calls = {at: e.id for at, e in enumerate(entries) if isinstance(e, Call) and key_of(e) in own}
    ids, last = set(calls.values()), max(calls, default=-1)
    return [one for one in entries[last + 1 :] if not (isinstance(one, Result) and one.id in ids)]
