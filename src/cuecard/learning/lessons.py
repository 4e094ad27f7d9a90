"""Go through the statements of instruction files, and gather what can be learned from them."""

import json
import os
from collections.abc import Container, Iterable
from dataclasses import dataclass

from cuecard import places
from cuecard.core.text import secure_digest
from cuecard.learning.confining import confined
from cuecard.learning.drafts import Draft
from cuecard.learning.quoting import Quote, quote_of
from cuecard.learning.reading.document import Document
from cuecard.learning.reading.markdown import Sentence
from cuecard.learning.reading.statements import Statement
from cuecard.learning.shapes.advice import advice
from cuecard.learning.shapes.bans import banned
from cuecard.learning.shapes.code import required_code
from cuecard.learning.shapes.forms import required_form
from cuecard.learning.shapes.messages import message_rules
from cuecard.learning.shapes.steps import required_steps
from cuecard.learning.sources import Source
from cuecard.learning.vocabulary import says

_UNCLEAR = "no call shows when it applies"
_FULL = "its reminder is full: too many rules have the same trigger"
_MOST_CHARS = 1800  # of rules in one reminder


@dataclass(eq=False)
class Lesson:
    """One reminder. Rules with the same trigger share it."""

    draft: Draft
    quotes: list[Quote]
    left_out: str = ""  # why it is not written


@dataclass
class Finding:
    """What became of one rule."""

    source: str
    line: int | None
    rule: str
    lesson: Lesson | None = None
    note: str = ""


def learn(sources: Iterable[Source], project: str) -> tuple[list[Lesson], list[Finding]]:
    lessons: dict[str, Lesson] = {}
    findings: list[Finding] = []
    for source in sources:
        findings += _Reading(Document(source, project), lessons).findings()
    return list(lessons.values()), findings


def give_names(lessons: list[Lesson], on_disk: Container[str] = ()) -> None:
    """Make the names differ from each other and from the built-ins', by adding a checksum.

    A name that is already `on_disk` with its checksum keeps it, so that no file is renamed.
    """
    taken = {name.removesuffix(".md") for name in os.listdir(places.BUILTIN)}
    for lesson in lessons:
        draft = lesson.draft
        longer = (
            f"{draft.name}-{secure_digest(repr([draft.triggers, draft.when, draft.unless]))[:4]}"
        )
        if draft.name in taken or longer in on_disk:
            draft.name = longer
        taken.add(draft.name)


class _Reading:
    """Goes through one file, and adds to the lessons that all files share."""

    def __init__(self, document: Document, lessons: dict[str, Lesson]) -> None:
        self.document, self.lessons = document, lessons
        self.exact_drafts: dict[Sentence, list[Draft]] = {}
        for statement in document:
            if drafts := _exact_drafts(statement, document):
                self.exact_drafts[statement.sentence] = drafts
        # Sentences that are part of another one's rule, and are quoted in its reminder.
        self.covered: dict[Sentence, Lesson] = {}
        # Those that say what to do in place of a banned thing. They may give advice too.
        self.alternatives: dict[Sentence, Lesson] = {}

    def findings(self) -> list[Finding]:
        """In the file's order. Exact rules are learned first, to know what they cover."""
        exact = {
            sentence: [self.teach(self.document[sentence], draft) for draft in drafts]
            for sentence, drafts in self.exact_drafts.items()
        }
        findings = []
        for statement in self.document:
            findings += exact.get(statement.sentence) or self.without_exact_trigger(statement)
        return findings

    def without_exact_trigger(self, statement: Statement) -> list[Finding]:
        sentence = statement.sentence
        lesson = self.covered.get(sentence)
        if not lesson and _is_advice(statement) and (drafts := advice(statement, self.document)):
            return [self.teach(statement, draft) for draft in drafts]
        if not statement.says("rule") or sentence.passage.level:
            return []
        lesson = lesson or self.alternatives.get(sentence)
        note = "" if lesson else _UNCLEAR
        return [Finding(self.document.source.name, sentence.line, sentence.text, lesson, note)]

    def teach(self, statement: Statement, draft: Draft) -> Finding:
        sentence, source = statement.sentence, self.document.source
        quote = quote_of(statement, draft, self.document, self.exact_drafts)
        lesson = _add(self.lessons, confined(draft, source.folder), quote)
        if lesson and sentence in self.exact_drafts:
            for other in quote.context:
                if _belongs(self.document[other], sentence):
                    self.covered.setdefault(other, lesson)
                elif _is_alternative(self.document[other], statement):
                    self.alternatives.setdefault(other, lesson)
        words = f"{sentence.text} {draft.quoted_line}".strip()
        return Finding(source.name, sentence.line, words, lesson, "" if lesson else _FULL)


def _exact_drafts(statement: Statement, document: Document) -> list[Draft]:
    """Drafts for a rule of a known shape, whose trigger is the call that would break it."""
    if not (statement.terms or statement.sentence.passage.script or _gives_orders(statement)):
        return message_rules(statement, document) if statement.says("prescribes") else []
    drafts = message_rules(statement, document) or banned(statement, document)
    drafts += required_steps(statement, document)
    return drafts or required_form(statement, document) or required_code(statement, document)


def _gives_orders(statement: Statement) -> bool:
    return bool(statement.having("ban", "want", "rival")) or statement.says("rule")


def _is_advice(statement: Statement) -> bool:
    """A rule, or an item of the list that a rule introduces."""
    passage = statement.sentence.passage
    is_a_remedy = [part.marker for part in statement.parts[:2]] == ["", "→"]  # "an error → a fix"
    if passage.level or is_a_remedy or statement.says("optional") or statement.says("pointer"):
        return False
    has_lead = passage.is_item and passage.lead
    gives_a_format = not has_lead and statement.text.lower().startswith("format:")
    return statement.says("rule") or _starts_an_item_of_rules(statement.sentence) or gives_a_format


def _starts_an_item_of_rules(sentence: Sentence) -> bool:
    """Its list is introduced by a rule, by a short label, or by a heading such as "Commits"."""
    passage = sentence.passage
    if not passage.is_item or sentence.earlier():
        return False
    if passage.lead:
        return len(passage.lead.text.split()) <= 3 or says("rule", passage.lead.text)
    return passage.heading is not None and says("plain_title", passage.heading.text)


def _belongs(context: Statement, rule: Sentence) -> bool:
    leads_to_it = context.sentence.passage is rule.passage.lead
    return leads_to_it or context.says("follow_up")


def _is_alternative(context: Statement, rule: Statement) -> bool:
    """As the second sentence of "Never call `panic()`. Return an error." is."""
    comes_next = context.sentence in rule.sentence.later()[:1]
    return comes_next and bool(rule.having("ban")) and not context.having("ban")


def _add(lessons: dict[str, Lesson], draft: Draft, quote: Quote) -> Lesson | None:
    """The lesson that now has the rule, unless it is full."""
    key = json.dumps([draft.name, draft.triggers, draft.when, draft.unless])
    lesson = lessons.setdefault(key, Lesson(draft, []))
    if any(other.rule.text == quote.rule.text for other in lesson.quotes):
        return lesson  # as where CLAUDE.md is a copy of AGENTS.md
    quoted = {sentence for other in (*lesson.quotes, quote) for sentence in other.sentences()}
    if lesson.quotes and sum(len(sentence.text) for sentence in quoted) > _MOST_CHARS:
        return None
    lesson.quotes.append(quote)
    lesson.draft.shows_break |= draft.shows_break
    return lesson
