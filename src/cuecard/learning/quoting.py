"""What a cue quotes of an instruction file: the rule, and what it needs to make sense."""

from bisect import bisect
from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from cuecard.learning.drafts import Draft
from cuecard.learning.reading.document import Document
from cuecard.learning.reading.markdown import Sentence
from cuecard.learning.reading.statements import Statement
from cuecard.learning.sources import Source

_CONTEXT_CHARS = 240  # that are quoted after a rule, to say why or what to do instead
_LABEL_CHARS = 30  # a shorter first sentence is a label for its passage, such as "Testing."
_MOST_SCRIPT_LINES = 3


@dataclass
class Quote:
    """A rule's sentence, and the sentences that it needs to make sense."""

    source: Source
    rule: Sentence
    context: list[Sentence] = field(default_factory=list)
    script: list[str] = field(default_factory=list)  # lines of the code block below

    def sentences(self) -> list[Sentence]:
        return [self.rule, *self.context]


def quote_of(
    statement: Statement, draft: Draft, document: Document, exact: Container[Sentence]
) -> Quote:
    """`exact` holds the sentences that have an exact trigger of their own."""
    sentence = statement.sentence
    quote = Quote(document.source, sentence, list(_context_before(statement)))
    if sentence in exact:
        quote.context += _context_after(sentence, document, exact)
    last = max(quote.sentences(), key=lambda other: (other.line, other in sentence.later()))
    if draft.quoted_line:
        quote.script = [draft.quoted_line]
    elif last.text.endswith(":") and len(last.passage.script) <= _MOST_SCRIPT_LINES:
        quote.script = last.passage.script
    return quote


def _context_before(statement: Statement) -> Iterator[Sentence]:
    """The lead-in of its list, and its passage's label or the sentence that it refers back to."""
    sentence, passage = statement.sentence, statement.sentence.passage
    if passage.lead and passage.lead.sentences:
        yield passage.lead.sentences[-1]
    first = passage.sentences[0]
    if first is sentence:
        return
    if len(first.text) < _LABEL_CHARS:
        yield first
    elif statement.says("refers_back"):
        yield sentence.earlier()[0]


def _context_after(
    sentence: Sentence, document: Document, exact: Container[Sentence]
) -> Iterator[Sentence]:
    """What follows it, up to the next rule."""
    room = _CONTEXT_CHARS
    for later in _following(sentence, document):
        room -= len(later.text)
        if room < 0 or (later in exact and not document[later].says("follow_up")):
            return
        yield later


def _following(sentence: Sentence, document: Document) -> list[Sentence]:
    """The rest of its passage, and the next one if that says what to do instead."""
    later = sentence.later()
    at = bisect(document.passages, sentence.passage.line, key=lambda other: other.line)
    for passage in document.passages[at : at + 1]:
        opening = passage.sentences[0].text.lower()
        if not passage.level and (opening.startswith("instead") or opening.endswith("instead:")):
            later.append(passage.sentences[0])
    return later
