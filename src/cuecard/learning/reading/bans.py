"""What a statement bans, and how firmly."""

import re
from dataclasses import dataclass

from cuecard.learning.reading.document import Document
from cuecard.learning.reading.statements import TERM, Part, Statement
from cuecard.learning.reading.terms import Kind, Term
from cuecard.learning.vocabulary import phrase, says, words

_WORDS_BEFORE_OBJECT = 4


@dataclass
class Ban:
    part: Part
    statement: Statement
    objects: list[Term]
    rest: str  # the words after the last object

    def of(self, kind: Kind) -> list[Term]:
        return [term for term in self.objects if term.is_a(kind)]

    def verb_is(self, *lists: str) -> bool:
        verbs = [self.part.verb, *re.findall(r"^\w+ or (\w+)", self.part.text)]
        return any(verb in words(name) for verb in verbs for name in lists)

    def neighbour(self, distance: int) -> Part | None:
        parts = self.statement.parts
        at = parts.index(self.part) + distance if self.part in parts else -1
        return parts[at] if 0 <= at < len(parts) else None

    @property
    def only_describes(self) -> bool:
        """As the "no" in "it has no `pre-commit` hook" does."""
        is_an_order = self.statement.says("starts_with_no") or self.statement.says("rule")
        return self.part.marker.endswith("no") and not is_an_order

    @property
    def is_for_others(self) -> bool:
        """Whether it is for something other than the reader or some files: "models must not"."""
        subject = self.neighbour(-1)
        if not subject or subject.role != "plain":
            return False
        if not self.part.marker.startswith(("must", "should", "never")):
            return False
        is_a_label = any(subject.text + mark in self.statement.text for mark in ":,")
        return not (is_a_label or says("reader", subject.text + " ") or subject.terms("path"))

    @property
    def is_conditional(self) -> bool:
        statement = self.statement
        if statement.says("hedge") or self.part.marker == "ask first" or self.is_for_others:
            return True
        limits = (f"{p.marker} {p.text}" for p in statement.having("condition", "exception"))
        if not all(says("place_only", limit) for limit in limits):
            return True
        has_a_purpose = any(says("purpose", want.text) for want in statement.having("want"))
        is_everyday = all(term.text in words("everyday_program") for term in self.of("command"))
        return self.part.role == "rival" and has_a_purpose and is_everyday

    @property
    def is_firm(self) -> bool:
        """Whether nothing in the rule excuses a use."""
        return not self.is_conditional and says("no_limit", phrase("place").sub("", self.rest))


def bans_in(statement: Statement, document: Document) -> list[Ban]:
    bans = [Ban(part, statement, *_objects(part)) for part in _banning_parts(statement)]
    for ban in bans:
        following = ban.neighbour(1)
        if following and following.role == "rival" and not ban.rest.strip():
            ban.objects = ban.objects[:-1]  # "avoid short names: `context`, not `ctx`"
        elif ban.part.verb in ("use", "run", "call") and says("pronoun", ban.part.text):
            ban.objects = _opening_term(statement, document)
    return [ban for ban in bans if not ban.only_describes]


def _banning_parts(statement: Statement) -> list[Part]:
    if statement.says("illustration") or statement.says("without_doing"):
        return []
    parts = statement.having("ban")
    if statement.sentence.passage.level:  # "No surprises" is a title
        parts = [part for part in parts if not part.marker.endswith("no")]
    if any(want.verb != "see" for want in statement.having("want")) or statement.says("pair"):
        parts += statement.having("rival")
    if found := phrase("only_when_asked").search(statement.text):
        action = re.sub(r"(?<=mit|ush)t?ing\b", "", found[1] or found[2]).replace("ating", "ate")
        parts.append(Part("ban", "ask first", action.rstrip("."), statement.terms))
    return parts


def _opening_term(statement: Statement, document: Document) -> list[Term]:
    """What "never use it" is about. A list below the ban speaks for itself."""
    passage = statement.sentence.passage
    opening = document[passage.sentences[0]]
    return opening.terms[:1] if opening.text.startswith("`") and not passage.items else []


def _objects(part: Part) -> tuple[list[Term], str]:
    """The terms that the verb is about: `a` and `b`, but not `c`, in "use `a` or `b` for `c`"."""
    objects: list[Term] = []
    rest, is_open, distance = "", True, 0
    for word in re.finditer(r"`\d+`|e\.g\.|[\w'-]+|:", part.text):
        if TERM.fullmatch(word[0]):
            if is_open and distance <= _WORDS_BEFORE_OBJECT:
                objects += part.terms(text=word[0])
                rest, distance = part.text[word.end() :], 0
        elif word[0] == ":" or phrase("object_again").fullmatch(word[0]):
            is_open, distance = not objects or word[0] in ("like", "e.g."), 0
        elif word[0] == "from" and part.verb.startswith("import") and not objects:
            continue
        elif phrase("end_of_object").fullmatch(word[0]):
            is_open = False
        else:
            distance += 1
    return objects, rest
