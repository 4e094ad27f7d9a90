"""The stored form of a session: one JSON object, which holds only what was ever set.

Its keys are the attributes of `State`, and those that the senses declare. A new key needs no new
format: a release that does not know it passes it on. So a key whose meaning changes gets a new
name, and `migrations.py` converts the old one. A new format would lock out the workers that have
not been upgraded yet.
"""

from __future__ import annotations

from cuecard.core.cues import Firing
from cuecard.core.update import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Document = dict[str, Any]

FORMAT = 2
REVISION = 1  # of that format. A release that does not know it passes it on too.
# Only the release before writes these, and it may have done so since we last wrote the session.
RETIRED = frozenset(
    (
        *("made", "began", "runs", "unnoticed_runs", "testing_since", "surveyed"),
        *("named_in_answer", "offered_delete", "aside", "background", "background_until"),
    )
)


def load(document: Document | None) -> State:
    state = State()
    if not document:
        return state
    is_ours = document.get("format") == FORMAT and "revision" in document
    if not (is_ours and RETIRED.isdisjoint(document)):
        from cuecard.migrations import migrated

        document = {key: value for key, value in migrated(document).items() if key not in RETIRED}
    vars(state).update(document)
    if state.waiting:
        state.waiting = [_read_firing(row) for row in document["waiting"]]
    return state


def dump(state: State) -> Document:
    document = {**vars(state), "format": FORMAT, "revision": REVISION}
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
