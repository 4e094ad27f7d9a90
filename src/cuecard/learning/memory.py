"""The sentences that a person has had remembered in a project. Each is a private passage."""

import os
from dataclasses import asdict
from datetime import date

from cuecard import places
from cuecard.learning.passages import REMEMBERED, Correction, Passage, Source
from cuecard.loading import personal
from cuecard.loading.problems import Problem

MAX_CHARS = 600


def passages(project: str) -> list[Passage]:
    if places.may_be_shipped(_path(project), project):
        return []
    found = []
    for number, (sentence, kept) in enumerate(personal.read(_path(project)).items(), 1):
        try:
            said = [Correction(**one) for one in kept["corrections"]]
        except (TypeError, LookupError):
            raise Problem(_path(project), 1, "it is damaged; delete it to start afresh") from None
        source = Source(REMEMBERED, "", sentence, is_private=True)
        found.append(Passage(source, number, number, sentence, corrections=said))
    return found


def keep(project: str, sentence: str, corrections: list[Correction]) -> None:
    if places.may_be_shipped(_path(project), project):
        cause = "it lies inside the project, whose files anyone may write; move CUECARD_HOME out"
        raise Problem(_path(project), 1, cause)
    kept = {"date": date.today().isoformat(), "corrections": [asdict(one) for one in corrections]}
    personal.put(_path(project), sentence, kept)


def drop(project: str, sentence: str) -> None:
    personal.put(_path(project), sentence, None)


def as_sentence(text: str) -> str:
    """On one line. Raises `ValueError` if it is empty or too long."""
    sentence = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    if not 0 < len(sentence) <= MAX_CHARS:
        raise ValueError(f"a sentence to remember has from 1 to {MAX_CHARS} characters")
    return sentence


def _path(project: str) -> str:
    return os.path.join(personal.folder_of(project), "remembered.json")
