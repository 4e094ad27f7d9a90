"""The stored form of a session: one JSON object, which holds only what was ever set.

The keys below are the format. `State` has an attribute for each, and a test holds it to that.
A new key needs no new format: a release that does not know it passes it on. A key whose name or
meaning changes does, with a migration.
"""

from __future__ import annotations

from cuecard.core.state import Firing, State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Document = dict[str, Any]

FORMAT = 2

# A tuple is stored as a list in the same order.
KEYS = {
    "project",
    "folder",
    "scopes",
    "parent",
    "subagents",
    "ended",
    "event_ids",
    "notes",
    "calls",
    "delegated",
    "turn",
    "epoch",
    "marks",  # key → [call, turn, epoch, repeats, total]
    "history",  # clause → binding → [count, clock, files]
    "resets",  # clause → binding → clock
    "waiting",  # [{name, event, reason, values, because, text}]
    "signals",  # [[name, values]]
    "muted",
    "holds",  # call → [batch, rules, passed]
    "hold_texts",
    "requested",
    "declined",
    "requested_edits",
    "expecting",
    "noticed_until",
    "writing_since",
    "edited",
    "kept_lines",
    "rewritten",
    "watched",  # file → [time, size, digest of its text]
    "test_commands",  # language → [command, it picks single tests]
    "undone",
    "began",
    "made",  # path → [is new, digest before, time written]
    "given_up",
    "named_in_answer",
    "offered_delete",
    "runs",  # [[began, ended, by, is surveyed, goes on, clock, folder, line]]
    "unnoticed_runs",
    "testing_since",
    "surveyed",
    "planner",
    "plan",
    "plan_seen",
    "plan_repeats",
    "plan_parked",
    "plan_left",
    "aside",
    "plan_only",
    "todo_tool",
    "send_backs",
    "send_backs_in_a_row",
    "sent_back",
    "idle",
    "interrupted",
    "asked",
    "background",
    "background_until",
    "trail",
    "mode",
    "context_low",
}
# A clause's key comes from its text. These built-ins' `when` has another text than in format 1.
_REWRITTEN_CLAUSES = {
    "ee7f487ce74a": "8d811acec8d4",  # untested-changes
    "13afb5e4a024": "8a204d185f57",  # failing-tests
    "417d6a282482": "7d84ddf32e08",  # lock-file
}


def load(document: Document | None) -> State:
    state = State()
    if not document:
        return state
    version = document.get("format", 1)
    if version == 1:
        document = _from_format_1(document)
    elif version != FORMAT:
        raise ValueError(f"the session is stored in format {version}; upgrade cuecard")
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


def _from_format_1(old: Document) -> Document:
    """Format 1 had a bare count for each clause, and a list of the calls that were held."""
    counts = old.get("counts", {})
    # The old keys stay too, for a user's copy of a built-in.
    counts = counts | {new: counts[key] for key, new in _REWRITTEN_CLAUSES.items() if key in counts}
    return {
        **{key: value for key, value in old.items() if key in KEYS},
        "history": {key: {"": (count, 0, [])} for key, count in counts.items()},
        "holds": {str(call): ("", [], False) for call in old.get("held", ())},
        "writing_since": int(old.get("writing", False)),
    }
