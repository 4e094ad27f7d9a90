"""The stored form of a session: one JSON object, which holds only what was ever set.

Its keys are the attributes of `State`, and those that the senses declare. A new key needs no new
format: a release that does not know it passes it on. A key whose name or meaning changes does,
with a step in `migrations.py`.
"""

from __future__ import annotations

from cuecard.core.cues import Firing
from cuecard.core.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Document = dict[str, Any]

FORMAT = 3


def load(document: Document | None) -> State:
    state = State()
    if not document:
        return state
    if document.get("format") != FORMAT:
        from cuecard.migrations import migrated

        document = migrated(document)
    vars(state).update(document)
    if state.waiting:
        state.waiting = [_read_firing(row) for row in document["waiting"]]
    return state


def dump(state: State) -> Document:
    document = {**vars(state), "format": FORMAT}
    if state.waiting:
        document["waiting"] = [_write_firing(firing) for firing in state.waiting]
    return document


def _read_firing(row: Document) -> Firing:
    because, text = row.get("because", ""), row.get("text", "")
    return Firing(row["name"], row["event"], row["reason"], row["values"], because, text)


def _write_firing(firing: Firing) -> Document:
    return {
        "name": firing.rule,
        "event": firing.event,
        "reason": firing.reason,
        "values": firing.values,
        "because": firing.because,
        "text": firing.text,
    }
