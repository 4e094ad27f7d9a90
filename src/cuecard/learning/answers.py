"""Take in an agent's answer. It is untrusted text, so each passage's part is checked or refused."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cuecard.core.rules import GUARDS
from cuecard.core.text import clipped, printable
from cuecard.learning import quoting
from cuecard.learning.drafts import Draft, without_key
from cuecard.learning.passages import Passage
from cuecard.learning.shelf import LearnedFile
from cuecard.learning.study import Study
from cuecard.loading import frontmatter
from cuecard.loading.problems import Problem
from cuecard.loading.reminder import parse
from cuecard.loading.textfiles import with_plain_line_ends

MAX_CHARS = 4_000_000
_MOST_TRIES = 200  # opening braces at which the JSON may start
_MOST_REMINDERS = 8  # of one passage
_REMINDER_CHARS = 8000
_SKIP_CHARS = 200
_PRIVATE_CHARS = 16  # a shorter sentence may stand in two files by chance
_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")
_NOT_ALLOWED = ("run", "enabled", "shadow", "imported")


class Refused(Exception):
    """Its text tells the agent what to repair."""


@dataclass
class Taken:
    """What came of one answer."""

    settled: list[Passage] = field(default_factory=list)
    written: list[LearnedFile] = field(default_factory=list)
    refused: dict[Passage, list[str]] = field(default_factory=dict)  # why, and what it had sent
    unknown: list[str] = field(default_factory=list)  # ids


def entries_in(text: str, source: str) -> list[dict[str, object]]:
    """A model may put words or a code fence around its JSON."""
    if len(text) > MAX_CHARS:
        raise Problem(source, 1, f"the answer is longer than {MAX_CHARS:,} characters, the limit")
    line, cause = 1, f"it begins: {printable(text.strip(), 160) or '(nothing)'}"
    starts = [found.start() for found in re.finditer(r'\{\s*"', text)][:_MOST_TRIES]
    starts += [found.start() for found in re.finditer(r'\{\s*"passages"', text)][-_MOST_TRIES:]
    answers: list[list[dict[str, object]]] = []
    for start in starts:
        try:
            answer, _ = json.JSONDecoder(strict=False).raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            if start == starts[0] and isinstance(error, json.JSONDecodeError):
                line, cause = error.lineno, error.msg.lower()
            continue
        match answer:
            case {"passages": list(entries)} if all(isinstance(one, dict) for one in entries):
                answers.append(entries)
    if answers:  # the others show the form, or are a model's second thoughts
        return max(reversed(answers), key=len)
    raise Problem(source, line, f'the answer is not JSON of the form {{"passages": […]}}; {cause}')


def take(study: Study, entries: list[dict[str, object]]) -> Taken:
    taken = Taken()
    for entry in entries:
        ids = entry.get("id")
        for id in ids if isinstance(ids, list) else [ids]:
            passage = study.passages.get(str(id).strip("[]"))
            if passage is None:
                taken.unknown.append(printable(id, 40))
                continue
            try:
                taken.written += _settle(study, passage, entry)
                taken.settled.append(passage)
            except Refused as refusal:
                taken.refused[passage] = [str(reason) for reason in refusal.args]
    taken.written = [file for file in taken.written if file in study.files]
    return taken


def _settle(study: Study, passage: Passage, entry: dict[str, object]) -> list[LearnedFile]:
    texts, skip = entry.get("reminders") or [], entry.get("skip") or ""
    if not (isinstance(texts, list) and isinstance(skip, str)) or len(texts) > _MOST_REMINDERS:
        raise Refused(
            f"`reminders` must be a list of at most {_MOST_REMINDERS}, and `skip` a text."
        )
    standing, record = study.reminders_of(passage), study.entry(passage)
    if not texts and not skip.strip():
        if not (entry.get("keep") and (standing or record.skip)):
            raise Refused("It has no reminder, so give one, or a reason under `skip`.")
        record.by = "agent"
        return []
    if texts and any(file.kept for file in standing):
        raise Refused("A person has edited or switched off its reminder, so it stays as it is.")

    _refuse_private_words(study, passage, " ".join([skip, *map(str, texts)]))
    own = study.owned_by(passage)
    drafts = [_draft(study, passage, text) for text in texts]
    if not study.lacks_a_moment(passage):  # that name was only the sentence's first words
        _keep_names(drafts, own)
    if faults := list(_faults(study, passage, drafts)):
        raise Refused(*faults, *(f"You sent:\n{text}" for text in texts))
    for file in own:
        study.remove(file)
    record.by, record.was = "agent", [file.name for file in study.earlier(passage)]
    # One that another passage's reminder quotes is settled by that, and open again without it.
    is_served = drafts or study.reminders_of(passage)
    record.skip = "" if is_served else printable(skip.strip(), _SKIP_CHARS)
    study.remarks.pop(passage.id, None)
    for quoted in {quoted for draft in drafts for quoted, _ in draft.quotes}:
        study.entry(quoted).by, study.entry(quoted).skip = "agent", ""
    written = [study.put(draft) for draft in drafts]
    if len(written) == 1:
        written[0].replaces = own
    return written


def _draft(study: Study, passage: Passage, text: object) -> Draft:
    if not isinstance(text, str) or len(text) > _REMINDER_CHARS:
        raise Refused(f"A reminder must be a file's text, of at most {_REMINDER_CHARS} characters.")
    text = with_plain_line_ends(text.encode(errors="replace").decode().lstrip("\ufeff"))
    parts, sent = frontmatter.split(text), f"You sent:\n{text}"
    reminder, problems = parse(text, "")
    if not (parts and reminder):
        raise Refused(*(f"Line {one.line}: {one.cause}" for one in problems), sent)
    brought = [f"`{key}`" for key in _NOT_ALLOWED if key in reminder.fields]
    if reminder.fields.get("action") in GUARDS:
        brought.append(f"`action: {reminder.fields['action']}`")
    if brought:
        raise Refused(f"A learned reminder may not have {' or '.join(brought)}.", sent)
    if not _NAME.fullmatch(reminder.name):
        raise Refused("A name has only small letters from a to z, digits and hyphens.", sent)
    neighbours = [one for one in study.everywhere if one.source is passage.source]
    try:
        quotes, advice = quoting.split(parts.body, passage, neighbours)
    except ValueError as error:
        raise Refused(str(error), sent) from None
    if passage.is_remembered:  # the person has seen no other words
        advice = "Please keep to that."
    front = without_key("learned", without_key("name", parts.front))
    return Draft(reminder.name, front, advice, quotes)


def _keep_names(drafts: list[Draft], own: list[LearnedFile]) -> None:
    """Settings, mutes and statistics go by a reminder's name."""
    renamed = [draft for draft in drafts if draft.name not in [file.name for file in own]]
    left = [file for file in own if file.name not in [draft.name for draft in drafts]]
    if len(renamed) == len(left) == 1:
        renamed[0].name = left[0].name


def _refuse_private_words(study: Study, passage: Passage, text: str) -> None:
    private = (one for one in study.passages.values() if one.source.is_private)
    for words in (words for one in private for words in one.sentences()):
        is_repeated = len(words) >= _PRIVATE_CHARS and words in text
        if is_repeated and not (passage.source.is_private or words in passage.source.text):
            raise Refused("It repeats words of a private file, and would be shared.")


def _faults(study: Study, passage: Passage, drafts: list[Draft]) -> Iterator[str]:
    own = [file.name for file in study.owned_by(passage)]
    for draft in drafts:
        is_taken = study.holder_of(draft.name, study.shelf(passage)) and draft.name not in own
        if is_taken or [other.name for other in drafts].count(draft.name) > 1:
            yield f"{draft.name}: another reminder has that name."
        for fault in draft.faults(study.assembly, study.project, study.tools_of(passage)):
            yield f"{draft.name}: {clipped(fault, 600)}"
