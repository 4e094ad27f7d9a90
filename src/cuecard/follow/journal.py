"""What was said after each input of a history, and the way back to the state at that time.

The entries form one line: the branch of the conversation that the last request was on. When a
request leaves that line, the part that it leaves is set aside, in case a later one returns to it.
"""

import json
from dataclasses import dataclass, field
from typing import Any

from cuecard.follow import delta
from cuecard.follow.delta import Delta, Document

MAX_UNDO = 100  # inputs. The state before them is learned anew from the history.
MAX_BRANCHES = 8
MAX_SET_ASIDE = 1000  # entries in all branches but the newest
MAX_RESPONSES = 100
MAX_RESPONSES_WITH_CALLS = 4
START = 0  # the id of the place before the first entry


@dataclass(slots=True)
class Entry:
    id: int
    key: str  # these two are the input's
    reply: int = 0
    outcome: int = 0  # a digest of a batch's results, as they were first seen
    text: str = ""  # the cues that follow it
    role: str = "user"
    passing: str = ""  # the plan, where it is shown in that one request
    own: tuple[str, ...] = ()  # seals of texts in it that are our own: a hold, a send-back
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
    calls: list[dict[str, Any]]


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
            state = delta.applied(json.loads(entry.undo), state)
        return state

    def leave(self, position: int, state: Document) -> None:
        """Set aside all that follows a position. `state` is the present one."""
        checkpoint, left = self.state_at(position), self.entries[position + 1 :]
        if left:
            since = delta.between(self.checkpoint or {}, state)
            self.branches.append(Branch(self.id_at(position), left, self.checkpoint, since))
        self.entries, self.checkpoint = self.entries[: position + 1], checkpoint

    def take_up(self, branch: Branch, position: int, state: Document) -> Document:
        """Go on with a branch whose parent is at a position. Returns the branch's state."""
        self.leave(position, state)
        self.branches = [other for other in self.branches if other is not branch]
        self.entries += branch.entries
        self.checkpoint = branch.checkpoint
        return delta.applied(branch.state, branch.checkpoint or {})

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
    return json.dumps(delta.between(state, before), separators=(",", ":"))
