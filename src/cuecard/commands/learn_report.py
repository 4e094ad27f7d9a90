"""What `cuecard learn` prints."""

import shlex
from collections import Counter
from collections.abc import Iterator
from typing import Any

from cuecard.commands.output import counted, emit, say, table
from cuecard.core.text import clipped, printable
from cuecard.evidence.proof.occasions import is_rule
from cuecard.evidence.proof.verdicts import InSessions, Place
from cuecard.learning.briefing import Proofs
from cuecard.learning.catalog import Catalog
from cuecard.learning.failed_commands import FailedCommands
from cuecard.learning.passages import Passage, Prompt
from cuecard.learning.settling import narrowed
from cuecard.learning.storage import EDITED, FOLDER, HIDDEN, NO_PASSAGE, OFF, LearnedFile
from cuecard.places import short

_RULE_CHARS = 70
_MOST_LISTED = 8
_KEPT = {
    EDITED: "you edited it, so it stays as it is",
    OFF: "you switched it off, so it stays as it is",
    HIDDEN: "one of its sources is out of sight, so it stays as it is",
    NO_PASSAGE: "its rule stands where `learn` no longer looks, so it stays as it is",
}


def print_changes(catalog: Catalog, as_json: bool) -> bool:
    """Whether there are any, for `--check`. A person's own files do not count."""
    new = [
        passage for passage in (*catalog.new, *narrowed(catalog)) if not passage.source.is_private
    ]
    if as_json:
        changed = [_entry(one, None) | {"note": "new or changed"} for one in new]
        gone = [
            _NO_RULE | {"source": one.source, "note": "changed or gone"} for one in catalog.gone
        ]
        emit(changed + gone)
    elif new or catalog.gone:
        for passage in new:
            say(f"{passage.place}: new or changed: {_short(passage.text)}")
        for source, count in Counter(entry.source for entry in catalog.gone).items():
            say(f"{source}: {counted(count, 'earlier passage')} changed or gone")
        say("Run `cuecard learn`, and commit what it changes in .cuecard/.")
    return bool(new or catalog.gone)


def print_corrections(found: dict[str, list[Prompt]], as_json: bool) -> None:
    if as_json:
        emit([{"rule": rule, "dates": [one.date for one in said]} for rule, said in found.items()])
        return
    for rule, said in found.items():
        say(rule)
        for prompt in said:
            say(f"  {prompt.date}  {printable(prompt.words, 110)}")
        say(f"  To keep it: cuecard remember -- {shlex.quote(rule)}\n")
    if not found:
        say("Nothing was found that you said in two sessions or more.")


# JSON

_NO_RULE: dict[str, Any] = {
    **dict.fromkeys(("id", "source", "line", "rule", "name")),
    "note": "",
    "occasions": None,
    "broken": None,
    "breaks": [],
}


def print_entries(catalog: Catalog, proofs: Proofs, failures: FailedCommands) -> None:
    entries = []
    for passage in catalog.passages.values():
        files: list[LearnedFile | None] = [*catalog.reminders_of(passage)]
        for file in files or [None]:
            entry = _entry(passage, file) | {"note": _note(catalog, passage, file)}
            proof = proofs.get(file.name) if file else None
            if proof and proof.sessions.tried:
                entry |= _counts(proof.sessions)
            entries.append(entry)
    for draft, sessions in failures.found():
        fix = {"source": "history", "rule": draft.advice.partition(". ")[0], "name": draft.name}
        note = f"this happened in {len(sessions.breaks)} sessions"
        entries.append(_NO_RULE | fix | {"note": note} | _counts(sessions))
    emit(entries)


def _entry(passage: Passage, file: LearnedFile | None) -> dict[str, Any]:
    place = {"id": passage.id, "source": passage.source.name, "line": passage.line}
    rule = passage.text or " ".join(passage.code)
    return _NO_RULE | place | {"rule": rule, "name": file.name if file else None}


def _note(catalog: Catalog, passage: Passage, file: LearnedFile | None) -> str:
    remark = catalog.remarks.get(passage.id, "")
    if file:
        return _KEPT.get(file.kept, remark)
    if not catalog.is_open(passage):
        return catalog.entry(passage).skip or catalog.covered[passage.id]
    paused = [
        f"you edited {one.name}, which is for its earlier wording"
        if one.kept
        else f"{one.name} is silent until it is settled"
        for one in catalog.earlier(passage)
    ]
    return "; ".join(filter(None, ["open", *paused, remark]))


def _counts(sessions: InSessions) -> dict[str, Any]:
    breaks = [{"file": one.file, "run": one.run, "step": one.step} for one in sessions.breaks]
    return {"occasions": _occasions(sessions), "broken": len(breaks), "breaks": breaks}


def _occasions(sessions: InSessions) -> int:
    return len(sessions.breaks) if sessions.occasions is None else sessions.occasions


# For a person


def print_summary(catalog: Catalog, proofs: Proofs, failures: FailedCommands) -> None:
    if rows := list(_file_rows(catalog)):
        table(("Reminder", "", "From", "Rule"), rows)
        say()
    for line in (*dict.fromkeys(_remarks(catalog, proofs)), *_open(catalog)):
        say(line)
    for storage in (catalog.team, catalog.own):
        counts = Counter(storage.changes().values())
        if counts or storage is catalog.team:
            summary = ", ".join(f"{count} {what}" for what, count in counts.items()) or "none"
            say(f"Reminders in {short(str(storage.folder / FOLDER))}/: {summary}.")
    _print_breaks(catalog, proofs, failures)


def _file_rows(catalog: Catalog) -> Iterator[tuple[str, ...]]:
    """In the order of their passages."""
    changes = catalog.team.changes() | catalog.own.changes()
    order = {id: at for at, id in enumerate(catalog.passages)}
    for file in sorted(catalog.files, key=lambda one: order[one.ids[0]] if one.ids else len(order)):
        state = file.kept or ("paused" if file.is_stale else changes[file.path])
        yield file.name, state, _place(catalog, file), _short(_rule(file))
    yield from ((path.stem, what, "", "") for path, what in changes.items() if what == "removed")


def _place(catalog: Catalog, file: LearnedFile) -> str:
    if file.ids:
        return catalog.passages[file.ids[0]].place
    return file.origins[0]["source"] if file.origins else "history"


def _rule(file: LearnedFile) -> str:
    return (file.quoted() or [file.reminder.text if file.reminder else ""])[0]


def _remarks(catalog: Catalog, proofs: Proofs) -> Iterator[str]:
    for id, remark in catalog.remarks.items():
        yield f"{catalog.passages[id].place}: {clipped(remark, 300)}"
    for file in catalog.files:
        if file.kept == EDITED and (cause := catalog.why_outdated(file)):
            yield f"{short(str(file.path))}: {cause}."
        if not file.draft and file.name in proofs and (noise := proofs[file.name].noise):
            yield f"{file.name} is noisy: {noise}. `cuecard prove {file.name}` shows where."


def _open(catalog: Catalog) -> Iterator[str]:
    passages = catalog.passages.values()
    left = [passage for passage in passages if catalog.is_open(passage)]
    to_review = sum(map(catalog.is_up_for_review, passages))
    review = f" ({to_review} up for review)" if to_review else ""
    yield f"Passages: {len(passages) - len(left)} settled{review}, {len(left)} open."
    for passage in left[:_MOST_LISTED]:
        yield f"  {passage.place}  {_short(passage.text or ' '.join(passage.code))}"
    if left[_MOST_LISTED:]:
        yield f"  and {len(left) - _MOST_LISTED} more, which `--json` lists"
    if left or to_review:
        job = "settle them" if left else "review what the templates wrote"
        yield f"Your own agent can {job}: `cuecard learn --with HOST`, or give it `--prompt`."


def _print_breaks(catalog: Catalog, proofs: Proofs, failures: FailedCommands) -> None:
    tried = next((proof.sessions for proof in proofs.values() if proof.sessions.tried), None)
    counts = [
        (_place(catalog, file), _rule(file), proofs[file.name].sessions)
        for file in catalog.files
        if file.name in proofs and file.reminder and is_rule(file.reminder)
    ]
    counts += [("history", draft.advice, sessions) for draft, sessions in failures.found()]
    met = sorted((one for one in counts if _occasions(one[2])), key=lambda one: -len(one[2].breaks))
    scope = ""
    if tried:
        scope = f" in {counted(tried.tried, 'session')} ({counted(tried.calls, 'tool call')})"
    if met:
        say(f"\nHow the rules were kept{scope}:")
        table(("From", "Rule", "Occasions", "Broken", "Where"), (_break_row(*one) for one in met))
    elif tried:
        say(f"\nNo rule that can be checked came up{scope}.")


def _break_row(place: str, rule: str, sessions: InSessions) -> tuple[object, ...]:
    occasions, breaks = _occasions(sessions), sessions.breaks
    broken = f"{len(breaks)} ({len(breaks) / occasions:.0%})" if breaks else "0"
    return place, _short(rule), occasions, broken, _where(breaks)


def _where(breaks: list[Place]) -> str:
    others = len({(one.file, one.run) for one in breaks}) - 1
    more = f", and in {counted(others, 'more session')}" if others else ""
    return breaks[0].where + more if breaks else ""


def _short(rule: str) -> str:
    return clipped(rule, _RULE_CHARS)
