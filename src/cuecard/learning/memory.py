"""The sentences that a person has had remembered in a project. Each is a private passage."""

import os
from dataclasses import asdict

from cuecard import places
from cuecard.core.text import printable
from cuecard.learning.passages import REMEMBERED, Passage, Prompt, Source
from cuecard.loading import personal
from cuecard.loading.problems import Problem

MAX_CHARS = 600


def passages(project: str) -> list[Passage]:
    """None where the project's own files could have supplied them."""
    if places.may_be_shipped(_path(project), project):
        return []
    found = []
    for number, (sentence, kept) in enumerate(personal.read(_path(project)).items(), 1):
        if kept and not _is_a_prompt(kept):
            raise Problem(_path(project), 1, "it is damaged; delete it to start afresh")
        correction = Prompt(**kept) if kept else None
        source = Source(REMEMBERED, "", sentence, is_private=True)
        found.append(Passage(source, number, number, sentence, correction=correction))
    return found


def keep(project: str, sentence: str, correction: Prompt | None) -> str:
    """Returns the sentence as it is kept, which may be an earlier spelling of it."""
    if places.may_be_shipped(_path(project), project):
        cause = "it lies inside the project, whose files anyone may write; move CUECARD_HOME out"
        raise Problem(_path(project), 1, cause)
    for known in passages(project):
        if _words(known.text) == _words(sentence):
            sentence, correction = known.text, correction or known.correction
    personal.put(_path(project), sentence, asdict(correction) if correction else {})
    return sentence


def drop(project: str, sentence: str) -> None:
    if sentence in [passage.text for passage in passages(project)]:
        personal.put(_path(project), sentence, None)


def as_sentence(text: str) -> str:
    """On one line. Raises `ValueError` if it is empty or too long."""
    sentence = " ".join(printable(text, len(text)).split())
    if not 0 < len(sentence) <= MAX_CHARS:
        raise ValueError(f"a sentence to remember has from 1 to {MAX_CHARS} characters")
    return sentence


def _is_a_prompt(kept: object) -> bool:
    match kept:
        case {"run": int() | None, "step": int(), "before": [*before], **texts}:
            are_texts = all(isinstance(one, str) for one in (*before, *texts.values()))
            return are_texts and texts.keys() == {"date", "file", "words"}
    return False


def _words(sentence: str) -> str:
    return sentence.replace("`", "").rstrip(".!").casefold()


def _path(project: str) -> str:
    return os.path.join(personal.folder_of(project), "remembered.json")
