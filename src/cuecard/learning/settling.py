"""Settle passages with the templates' drafts, and hold every new reminder to its proof."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from cuecard.evidence.proof.verdicts import Proof
from cuecard.learning import templates
from cuecard.learning.drafts import Draft
from cuecard.learning.passages import Passage
from cuecard.learning.shelf import LearnedFile
from cuecard.learning.study import Study
from cuecard.loading.reminder import Reminder

Prove = Callable[[list[Reminder]], list[Proof]]


def apply_templates(study: Study) -> None:
    drafted = _drafted(study)
    for id, passage in study.passages.items():
        if study.entry(passage).by == "template" or (drafted[id] and study.is_open(passage)):
            _settle(study, passage, drafted[id])


def narrowed(study: Study) -> list[Passage]:
    """Those that a template settled, and would not settle where they stand now."""
    drafted = _drafted(study)
    by_template = [one for one in study.passages.values() if study.entry(one).by == "template"]
    return [passage for passage in by_template if not drafted[passage.id]]


def _drafted(study: Study) -> dict[str, list[Draft]]:
    """By id. A passage that stands in several places must be clear in each."""
    found: dict[Passage, list[Draft]] = {}
    for passages in study.by_source():
        found |= templates.drafts_of(passages, study.project)
    return {
        id: found[copies[0]] if all(one in found for one in copies) else []
        for id, copies in study.copies.items()
    }


def _settle(study: Study, passage: Passage, drafts: list[Draft]) -> None:
    """With no drafts, what a template wrote earlier is taken back."""
    entry, written = study.entry(passage), [file.name for file in study.reminders_of(passage)]
    new = [
        one for one in drafts if one.name not in written and _longer(one, passage) not in written
    ]
    faults = (fault for draft in new for fault in draft.faults(study.assembly, study.project))
    if fault := next(faults, ""):
        study.remarks[passage.id] = f"a template's draft did not pass `check`: {fault}"
        return
    for file in study.owned_by(passage):
        if file.is_stale or not drafts:
            study.remove(file)
    entry.by = "template" if drafts else ""
    entry.was = [file.name for file in study.earlier(passage)]
    for draft in new:
        _place(study, passage, draft)


def _longer(draft: Draft, passage: Passage) -> str:
    return f"{draft.name}-{passage.id[:4]}"


def _place(study: Study, passage: Passage, draft: Draft) -> None:
    shelf = study.shelf(passage)
    twin = next((one for one in [*study.team.files, *shelf.files] if one.name == draft.name), None)
    if draft.name in study.assembly.book.settings.disable:
        study.covered[passage.id] = f"you switched {draft.name} off"
    elif twin and twin.kept:
        study.covered[passage.id] = f"{draft.name} is {twin.kept}, and stays as it is"
    elif twin and draft.front in twin.text:
        study.covered[passage.id] = f"{draft.name} says the same"
    elif twin:
        study.put(replace(draft, name=_longer(draft, passage)))
    elif study.holder_of(draft.name, shelf):
        study.covered[passage.id] = f"you have a reminder called {draft.name}, which stays as it is"
    else:
        study.put(draft)


def hold_to_proof(study: Study, files: Sequence[LearnedFile], prove: Prove) -> dict[str, Proof]:
    """A new one that is noisy becomes a note, or is left out. Returns the proofs, by name."""
    tried = [
        file for file in files if file.reminder and file.reminder.enabled and not file.is_stale
    ]
    found = prove([file.reminder for file in tried if file.reminder])
    for file, proof in zip(tried, found, strict=True):
        if file.draft and proof.noise:
            _quieten(study, file, file.draft, proof)
    return {proof.name: proof for proof in found}


def _quieten(study: Study, file: LearnedFile, draft: Draft, proof: Proof) -> None:
    note = draft.as_note(proof.noise)
    as_note = replace(proof, interrupts=False, sessions=replace(proof.sessions, interrupted=0))
    study.remove(file)
    if as_note.noise or any(note.faults(study.assembly, study.project)):
        remark = f"{file.name} is left out as too noisy: {proof.noise}"
    else:
        remark = f"{file.name} is only a note: {proof.noise}"
        study.put(note)
    for id in file.ids:
        passage = study.passages[id]
        study.remarks[id] = remark
        if study.entry(passage).by == "agent" and study.is_open(passage):
            study.entry(passage).skip = remark
