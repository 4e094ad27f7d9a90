"""What was said after each input of a history, and the way back to the state at that time.

The entries form one line: the branch of the conversation that the last request was on. When a
request leaves that line, the part that it leaves is set aside, in case a later one returns to it.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, TypeVar

from cuecard.follow.history import Call, HostedCall, Part, result_text
from cuecard.session import Session, path_of
from cuecard.step import Step
from cuecard.stores.memory import MemoryStore

# The difference between two JSON objects. One step changes little of a session's state.

Document = dict[str, Any]
# `set`: new values by key. `drop`: keys to remove. `within`: deltas of inner objects by key.
Delta = dict[str, Any]


def between(start: Document, end: Document) -> Delta:
    """The delta that turns `start` into `end`."""
    values, inner = {}, {}
    for key, value in end.items():
        if key in start and start[key] == value:
            continue
        if isinstance(value, dict) and isinstance(start.get(key), dict):
            inner[key] = between(start[key], value)
        else:
            values[key] = value
    delta = {"set": values, "drop": [key for key in start if key not in end], "within": inner}
    return {name: part for name, part in delta.items() if part}


def applied(delta: Delta, start: Document) -> Document:
    """A changed copy."""
    end = {**start, **delta.get("set", {})}
    for key in delta.get("drop", ()):
        del end[key]
    for key, inner in delta.get("within", {}).items():
        end[key] = applied(inner, end[key])
    return end


MAX_UNDO = 100  # inputs. The state before them is learned anew from the history.
MAX_BRANCHES = 8
MAX_SET_ASIDE = 1000  # entries in all branches but the newest
MAX_RESPONSES = 100
MAX_RESPONSES_WITH_CALLS = 4
MAX_HOSTED_OUTPUT = 4000  # characters that are kept until the next request
START = 0  # the id of the place before the first entry


@dataclass(slots=True)
class Entry:
    """It is stored as a row of its fields, in this order."""

    id: int
    key: str  # these two are the input's
    reply: int = 0
    outcome: int = 0  # a digest of a batch's results, as they were first seen
    text: str = ""  # the cues that follow it
    role: str = "user"
    passing: str = ""  # the plan, where it is shown in that one request
    own: list[str] = field(default_factory=list)  # digests of the holds and the send-back in it
    wrote_plan: bool = False
    hidden: bool = False  # the history no longer shows it
    # A delta from the state after it to the state after the one before. As JSON text, since the
    # journal is read at every update, and this hardly ever.
    undo: str | None = None


@dataclass
class Branch:
    parent: int  # the id of the entry that it follows
    entries: list[Entry]
    checkpoint: Document | None
    state: Delta  # leads from the checkpoint to the state in which it was left


@dataclass
class Response:
    """Where the server holds the history, a request brings only the results of these calls."""

    id: str
    entry: int  # the id of the entry that it answers
    calls: list[Document]

    def parts(self) -> list[Part]:
        return [HostedCall(**row) if "output" in row else Call(**row) for row in self.calls]


def call_rows(parts: Iterable[Part]) -> list[Document]:
    """A response's calls, as they are stored."""
    rows = []
    for call in parts:
        if isinstance(call, (Call, HostedCall)):
            rows.append({"id": call.id, "tool": call.tool, "args": call.args})
        if isinstance(call, HostedCall):
            rows[-1] |= {"output": result_text(call.output)[:MAX_HOSTED_OUTPUT], "ok": call.ok}
    return rows


@dataclass
class Trims:
    """For a history that loses its head bit by bit."""

    missed: bool = False  # something that matters has gone, and the model was not told yet
    count: int = 0  # how often it was told
    quiet_until: int = 0  # in calls and turns, like:
    last_loss: int = 0


@dataclass
class Journal:
    entries: list[Entry] = field(default_factory=list)
    checkpoint: Document | None = None  # the state after the last entry, if that is known
    branches: list[Branch] = field(default_factory=list)  # oldest first
    responses: list[Response] = field(default_factory=list)  # oldest first
    trims: Trims = field(default_factory=Trims)
    last_id: int = START

    def new_entry(self, key: str, reply: int) -> Entry:
        self.last_id += 1
        return Entry(self.last_id, key, reply)

    def id_at(self, position: int) -> int:
        return self.entries[position].id if position >= 0 else START

    def position_of(self, id: int) -> int | None:
        if id == START:
            return -1
        return next((n for n, entry in enumerate(self.entries) if entry.id == id), None)

    def add_response(self, id: str, calls: list[Document]) -> None:
        if all(response.id != id for response in self.responses):
            self.responses.append(Response(id, self.id_at(len(self.entries) - 1), calls))

    def response(self, id: str) -> Response | None:
        """The response of that id if it was seen, or without an id the last one."""
        return next((one for one in reversed(self.responses) if one.id == id or not id), None)

    def show_only(self, positions: set[int]) -> list[Entry]:
        """Hide the entries at all other positions. Returns those that were shown until now."""
        lost = []
        for position, entry in enumerate(self.entries):
            if position not in positions and not entry.hidden:
                lost.append(entry)
            entry.hidden = position not in positions
        return lost

    def append(self, entry: Entry, state: Document | None) -> None:
        """Add an entry, with the state after it if there is to be a way back to that."""
        if state is not None and self.checkpoint is not None:
            entry.undo = _undo(state, self.checkpoint)
        self.entries.append(entry)
        self.checkpoint = state

    def amend(self, state: Document) -> None:
        """Change the state after the last entry."""
        before = self.state_at(len(self.entries) - 2)
        self.entries[-1].undo = None if before is None else _undo(state, before)
        self.checkpoint = state

    def state_at(self, position: int) -> Document | None:
        """The state after the entry at a position, or None if that is too long ago."""
        state = self.checkpoint
        for entry in reversed(self.entries[position + 1 :]):
            if state is None or entry.undo is None:
                return None
            state = applied(json.loads(entry.undo), state)
        return state

    def leave(self, position: int, state: Document) -> None:
        """Set aside all that follows a position. `state` is the present one."""
        checkpoint, left = self.state_at(position), self.entries[position + 1 :]
        if left:
            since = between(self.checkpoint or {}, state)
            self.branches.append(Branch(self.id_at(position), left, self.checkpoint, since))
        self.entries, self.checkpoint = self.entries[: position + 1], checkpoint

    def take_up(self, branch: Branch, position: int, state: Document) -> Document:
        """Go on with a branch whose parent is at a position. Returns the branch's state."""
        self.leave(position, state)
        self.branches = [other for other in self.branches if other is not branch]
        self.entries += branch.entries
        self.checkpoint = branch.checkpoint
        return applied(branch.state, branch.checkpoint or {})

    def prune(self) -> None:
        """Keep the journal no larger than the history that it describes, plus a fixed amount."""
        old = max(0, len(self.entries) - MAX_UNDO)
        if old:
            for entry in self.entries[: old + 1]:
                entry.undo, entry.passing = None, ""
            self.entries[:old] = [entry for entry in self.entries[:old] if not entry.hidden]
        del self.branches[:-MAX_BRANCHES]
        while sum(len(branch.entries) for branch in self.branches[:-1]) > MAX_SET_ASIDE:
            del self.branches[0]
        del self.responses[:-MAX_RESPONSES]
        for response in self.responses[:-MAX_RESPONSES_WITH_CALLS]:
            response.calls = []


def _undo(state: Document, before: Document) -> str:
    return json.dumps(between(state, before), separators=(",", ":"))


# How a journal is written down.
#
# Format 2 is a note in the session's own document, so the two change together or not at all.
# Format 1 had a key of its own, and no states to go back to.

NOTE = "journal"
FORMAT = 2
_entry_fields = attrgetter(*Entry.__slots__)


def dump(journal: Journal) -> Document:
    trims = journal.trims
    return {
        "format": FORMAT,
        "entries": _rows(journal.entries),
        "checkpoint": journal.checkpoint,
        "branches": [[b.parent, _rows(b.entries), b.checkpoint, b.state] for b in journal.branches],
        "responses": [[r.id, r.entry, r.calls] for r in journal.responses],
        "trims": [trims.missed, trims.count, trims.quiet_until, trims.last_loss],
        "last_id": journal.last_id,
    }


def load(document: Any) -> Journal:
    """Raises for a document that it cannot read, so that nothing replaces it."""
    if document is None:
        return Journal()
    if document["format"] == 1:
        return _from_format_1(document)
    if document["format"] != FORMAT:
        raise ValueError(f"the journal is stored in format {document['format']}; upgrade cuecard")
    return Journal(
        entries=_entries(document["entries"]),
        checkpoint=document["checkpoint"],
        branches=[
            Branch(parent, _entries(rows), checkpoint, state)
            for parent, rows, checkpoint, state in document["branches"]
        ],
        responses=[Response(id, entry, calls) for id, entry, calls in document["responses"]],
        trims=Trims(*document["trims"]),
        last_id=document["last_id"],
    )


def _rows(entries: list[Entry]) -> list[list[Any]]:
    return [list(_entry_fields(entry)) for entry in entries]


def _entries(rows: list[list[Any]]) -> list[Entry]:
    return [Entry(*row) for row in rows]


def _from_format_1(document: Document) -> Journal:
    journal = Journal()
    for key, text, role, wrote_plan in document["entries"]:
        entry = journal.new_entry(key, 0)
        entry.text, entry.role, entry.wrote_plan = text, role, wrote_plan
        entry.own = [key]  # a prompt's key is its digest: it went out undefused, and must stay so
        journal.entries.append(entry)
    if journal.entries:
        last = journal.entries[-1]
        last.passing = document["passing"]
        last.own += document["own"]
    if document["response"]:
        journal.responses.append(Response(document["response"], journal.last_id, document["calls"]))
    return journal


# Reads and writes sessions' journals, and bridges the time in which the store is down.

Outcome = TypeVar("Outcome")
Act = Callable[[Step, Journal], Outcome]
_MAX_MISSED = 8  # updates of one session that wait for the store


class JournalStore:
    def __init__(self) -> None:
        # By session: its last `journal`, and the updates that it has `missed` since. A store in
        # memory serves here as a table of bounded size that threads can share.
        self._spares = MemoryStore(max_keys=1000)

    def update(self, session: Session, act: Act[Outcome], late: Act[None]) -> Outcome:
        """Change the state and the journal as one. If that raises, `late` waits for the store."""
        key, store, name = session.journal_key, session.engine.store, ascii(path_of(session))
        spare = self._spares.get(name) or {}
        format_1 = None  # a journal of format 1 has a key of its own, until it is converted

        def change(step: Step, act: Act[Any]) -> tuple[Any, Document]:
            journal = load(step.note(NOTE) or format_1)
            outcome = act(step, journal)
            journal.prune()
            document = dump(journal)
            step.set_note(NOTE, document)
            return outcome, document

        outcome: Outcome
        try:
            if "journal" not in spare:  # so this process has not converted it
                format_1 = store.get(key)
            outcome, document = session.transact(lambda step: change(step, act))
        except Exception:
            missed = [*spare.get("missed", ()), late][-_MAX_MISSED:]
            self._spares.update(name, lambda old: ({**spare, "missed": missed}, None))
            session.later(lambda step: [change(step, one) for one in missed])
            raise
        self._spares.update(name, lambda old: ({"journal": document}, None))
        if format_1 is not None:
            with session.engine.harmless():
                store.delete(key)
        return outcome

    def read(self, session: Session, act: Act[Outcome]) -> Outcome:
        """Like `update`, but nothing is stored. It works while a store is only locked."""

        def rehearsal(step: Step) -> Outcome:
            document = step.note(NOTE) or session.engine.store.get(session.journal_key)
            return act(step, load(document))

        return session.rehearse(rehearsal)

    def spare(self, session: Session) -> Journal:
        """The journal as this process last stored it."""
        return load((self._spares.get(ascii(path_of(session))) or {}).get("journal"))


def fork(source: Session, target: Session) -> None:
    """Let a session that has seen no request go on from where another one is."""
    state, journal = source.rehearse(lambda step: (step.snapshot(), step.note(NOTE)))

    def copy(step: Step) -> None:
        if journal and not step.note(NOTE):
            step.restore(state)
            step.set_note(NOTE, journal)

    target.transact(copy)
