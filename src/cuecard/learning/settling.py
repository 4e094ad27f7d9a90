"""Settle passages with the templates' drafts, and hold every new reminder to its proof."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

from cuecard.evidence.proof.verdicts import Proof
from cuecard.learning import templates
from cuecard.learning.catalog import Catalog
from cuecard.learning.drafts import ONCE_A_SESSION, Draft, slug
from cuecard.learning.passages import Passage, Prompt
from cuecard.learning.storage import LearnedFile
from cuecard.loading.reminder import Reminder

Prove = Callable[[list[Reminder]], list[Proof]]


def apply_templates(catalog: Catalog, passages: Sequence[Passage]) -> None:
    drafted = _drafted(catalog)
    for passage in passages:
        drafts = drafted[passage.id]
        if catalog.entry(passage).by == "template" or (drafts and catalog.is_open(passage)):
            _settle(catalog, passage, drafts)
    _keep_remembered(catalog)


def _keep_remembered(catalog: Catalog) -> None:
    """A remembered sentence that has no other reminder is said once in each session."""
    for passage in catalog.passages.values():
        if passage.is_remembered and not catalog.reminders_of(passage):
            name = slug(" ".join(passage.text.split()[:5]))
            if not name or catalog.is_taken(name, catalog.own):
                name = f"{name or 'remembered'}-{passage.id[:4]}"
            catalog.put(Draft(name, ONCE_A_SESSION, "", [(passage, passage.text)]))


def narrowed(catalog: Catalog) -> list[Passage]:
    """Those that a template settled, and would not settle where they stand now."""
    drafted = _drafted(catalog)
    by_template = [one for one in catalog.passages.values() if catalog.entry(one).by == "template"]
    return [passage for passage in by_template if not drafted[passage.id]]


def _drafted(catalog: Catalog) -> dict[str, list[Draft]]:
    """By id. A passage that stands in several places must be clear in each."""
    found: dict[Passage, list[Draft]] = {}
    for source, passages in groupby(catalog.everywhere, lambda passage: passage.source):
        if not source.tools:  # in a policy, a word in backticks is no command
            found |= templates.drafts_of(list(passages), catalog.project)
    return {
        id: found[copies[0]] if all(one in found for one in copies) else []
        for id, copies in catalog.copies.items()
    }


def _settle(catalog: Catalog, passage: Passage, drafts: list[Draft]) -> None:
    """With no drafts, what a template wrote earlier is taken back."""
    entry, written = catalog.entry(passage), {file.name for file in catalog.reminders_of(passage)}
    new = [one for one in drafts if written.isdisjoint([one.name, _longer(one, passage)])]
    faults = (fault for draft in new for fault in draft.faults(catalog.assembly, catalog.project))
    if fault := next(faults, ""):
        catalog.remarks[passage.id] = f"a template's draft did not pass `check`: {fault}"
        return
    for file in catalog.owned_by(passage):
        if file.is_stale or not drafts:
            catalog.remove(file)
    entry.by = "template" if drafts else ""
    entry.was = [file.name for file in catalog.earlier(passage)]
    for draft in new:
        if covered := _place(catalog, passage, draft):
            catalog.covered[passage.id] = covered


def _longer(draft: Draft, passage: Passage) -> str:
    return f"{draft.name}-{passage.id[:4]}"


def _place(catalog: Catalog, passage: Passage, draft: Draft) -> str:
    """Put it among the files, or say why that is not needed."""
    storage = catalog.storage_of(passage)
    twins = [one for one in [*catalog.team.files, *storage.files] if one.name == draft.name]
    if catalog.is_disabled(draft.name):
        return f"you switched {draft.name} off"
    if twins and twins[0].kept:
        return f"{draft.name} is {twins[0].kept}, and stays as it is"
    if twins and draft.front in twins[0].text and not passage.is_remembered:
        return f"{draft.name} says the same"
    if not twins and catalog.is_taken(draft.name, storage):
        return f"you have a reminder called {draft.name}, which stays as it is"
    catalog.put(replace(draft, name=_longer(draft, passage)) if twins else draft)
    return ""


def hold_to_proof(catalog: Catalog, files: Sequence[LearnedFile], prove: Prove) -> dict[str, Proof]:
    """A new one that is noisy becomes a note, or is left out. Returns the proofs, by name."""
    tried = {file: file.reminder for file in files if file.reminder and not file.is_stale}
    tried = {file: reminder for file, reminder in tried.items() if reminder.enabled}
    found = prove(list(tried.values()))
    for file, proof in zip(tried, found, strict=True):
        if not (file.draft and file.ids):
            continue
        passage = catalog.passages[file.ids[0]]
        is_the_agents = catalog.entry(passage).by == "agent" and not catalog.lacks_a_moment(passage)
        if passage.is_remembered and not is_the_agents:
            continue  # the person's own words need no proof
        if fault := _misses(proof, passage.correction):
            catalog.remove(file)
            catalog.own.files += [one for one in file.replaces if one not in catalog.own.files]
            catalog.entry(passage).by = ""
            catalog.remarks[passage.id] = f"{file.name} is left out: {fault}"
        elif proof.noise:
            _quieten(catalog, file, file.draft, proof)
    _keep_remembered(catalog)
    return {proof.name: proof for proof in found}


def _misses(proof: Proof, correction: Prompt | None) -> str:
    """Why a reminder would not have spared the person a correction, or nothing."""
    sessions = proof.sessions
    if not (correction and sessions.can_judge and correction.session in sessions.names):
        return ""
    steps = [one.step or 0 for one in sessions.breaks if (one.file, one.run) == correction.session]
    if not steps or steps[0] > correction.step:
        return "it does not fire before the user had to say so"
    is_late = steps[-1] > correction.step
    return f"it still fires at step {steps[-1]}, after the correction" if is_late else ""


def _quieten(catalog: Catalog, file: LearnedFile, draft: Draft, proof: Proof) -> None:
    note = draft.as_note(proof.noise)
    as_note = replace(proof, interrupts=False, sessions=replace(proof.sessions, interrupted=0))
    catalog.remove(file)
    if as_note.noise or any(note.faults(catalog.assembly, catalog.project)):
        remark = f"{file.name} is left out as too noisy: {proof.noise}"
    else:
        remark = f"{file.name} is only a note: {proof.noise}"
        catalog.put(note)
    for id in file.ids:
        passage = catalog.passages[id]
        catalog.remarks[id] = remark
        if catalog.entry(passage).by == "agent" and catalog.is_open(passage):
            catalog.entry(passage).skip = remark
