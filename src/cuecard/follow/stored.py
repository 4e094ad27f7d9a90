"""How a journal is written down.

Format 2 is a note in the session's own document, so the two change together or not at all.
Format 1 had a key of its own, and no states to go back to.
"""

from typing import Any

from cuecard.follow.delta import Document
from cuecard.follow.journal import Branch, Entry, Journal, Response, Trims

NOTE = "journal"
FORMAT = 2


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
    return [
        [
            *(e.id, e.key, e.reply, e.outcome),
            *(e.text, e.role, e.passing, list(e.own)),
            *(e.wrote_plan, e.hidden, e.undo),
        ]
        for e in entries
    ]


def _entries(rows: list[list[Any]]) -> list[Entry]:
    return [
        Entry(id, key, reply, outcome, text, role, passing, tuple(own), wrote_plan, hidden, undo)
        for id, key, reply, outcome, text, role, passing, own, wrote_plan, hidden, undo in rows
    ]


def _from_format_1(document: Document) -> Journal:
    journal = Journal()
    for key, text, role, wrote_plan in document["entries"]:
        entry = journal.new_entry(key, 0)
        entry.text, entry.role, entry.wrote_plan = text, role, wrote_plan
        entry.own = (key,)  # a prompt's key is its seal: it went out undefused, and must stay so
        journal.entries.append(entry)
    if journal.entries:
        last = journal.entries[-1]
        last.passing = document["passing"]
        last.own += tuple(document["own"])
    if document["response"]:
        journal.responses.append(Response(document["response"], journal.last_id, document["calls"]))
    return journal
