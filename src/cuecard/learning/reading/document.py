"""One instruction file as statements, each of which can see those around it."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from cuecard.learning.reading.markdown import Passage, Sentence, read_passages
from cuecard.learning.reading.statements import Part, Statement, read_statement
from cuecard.learning.reading.terms import Kind, Term, is_program
from cuecard.learning.sources import Source
from cuecard.learning.vocabulary import says, words

_NOT_PROGRAMS = frozenset("if for while export import from use let const def class return".split())


class Document:
    def __init__(self, source: Source, project: str) -> None:
        self.source, self.project = source, project
        self.passages = read_passages(source.text)
        self.programs = _own_programs(self.passages)
        self._statements: dict[Sentence, Statement] = {}
        self._sections: dict[Passage | None, list[Statement]] = {}
        for passage in self.passages:
            for sentence in passage.sentences:
                self._statements[sentence] = self._read(sentence)
                self._sections.setdefault(passage.heading, []).append(self[sentence])

    def __iter__(self) -> Iterator[Statement]:
        return iter(self._statements.values())

    def __getitem__(self, sentence: Sentence) -> Statement:
        return self._statements[sentence]

    def has(self, path: str) -> bool:
        """Whether a path exists in the folder that the file speaks for. With `/`, as a folder."""
        return os.path.exists(os.path.join(self.project, self.source.folder, path))

    def runs(self, program: str) -> bool:
        """Whether a word that starts a line of a code block is a program."""
        return is_program(program) or program in self.programs or "/" in program.rstrip("/")

    def under(self, heading: Passage | None) -> list[Statement]:
        """The statements of a section, without those of its subsections."""
        return self._sections.get(heading, [])

    def above(self, statement: Statement) -> list[Statement]:
        """Its lead-ins, then its headings, nearest first."""
        passage = statement.sentence.passage
        outer = [*passage.leads(), *passage.headings()]
        outer = [other for other in outer if other.sentences and not _is_file_name(other)]
        return [self[other.sentences[-1]] for other in outer]

    def mentioned(self, statement: Statement, kind: Kind) -> list[Term]:
        """What "it" or "them" would mean: the terms nearest before it, in its passage or above."""
        passage = statement.sentence.passage
        earlier = statement.sentence.earlier()
        for outer in (passage.lead, passage.heading):
            earlier += outer.sentences[::-1] if outer and not _is_file_name(outer) else []
        for sentence in earlier:
            if terms := subjects(self[sentence], kind):
                return terms
        return []

    def _read(self, sentence: Sentence) -> Statement:
        statement = read_statement(sentence, self.programs)
        ban = self._ban_above(statement)
        if ban and statement.parts and not statement.having("ban"):
            first = statement.parts[0]
            if first.role == "plain" or (first.role == "want" and not ban.verb):
                verb = first.verb or ban.verb
                marker = ban.marker if ban.marker == "ask first" else ""
                statement.parts[0] = replace(first, role="ban", marker=marker, implied_verb=verb)
        return statement

    def _ban_above(self, statement: Statement) -> Part | None:
        """The "Never:" or "Do not edit these:" that a list item completes."""
        passage = statement.sentence.passage
        if not passage.is_item or statement.sentence is not passage.sentences[0]:
            return None
        for outer in self.above(statement)[:2]:
            for ban in outer.having("ban"):
                if says("pronoun", ban.text) and (ban.verb or not ban.text):
                    return ban
            if outer.says("heading_of_bans"):
                return Part("ban", "ask first" if outer.says("asked") else "", "", [])
            if outer.says("heading_of_generated") and not passage.lead:
                return Part("ban", "", "", [], "edit")
            is_a_label = len(outer.text.split()) <= 2  # such as "Do:", after the list of don'ts
            if is_a_label or outer.says("rule") or outer.sentence.passage.level:
                break
        return None


def _is_file_name(heading: Passage) -> bool:
    return heading.level == 1 and bool(re.match(r"`?(?:AGENTS|CLAUDE|GEMINI)\.md", heading.text))


def subjects(statement: Statement, kind: Kind) -> list[Term]:
    """The first terms of a kind, as far as they form one list: "`a` and `b` come from `c`"."""
    for part in statement.parts:
        for group in re.finditer(r"`\d+`(?:[ ,/]*(?:and |or )?`\d+`)*", part.text):
            if terms := part.terms(kind, group[0]):
                return terms
    return []


def _own_programs(passages: list[Passage]) -> frozenset[str]:
    """The programs that the file's shell blocks run with a subcommand or a flag."""
    lines = (line for passage in passages for line in passage.script)
    starts = (re.match(r"(?:\$ )?([a-z.][\w./-]*\w) (?:--?)?[a-z][\w:-]*(?: |$)", x) for x in lines)
    names = {start[1] for start in starts if start}
    return frozenset(names - _NOT_PROGRAMS - words("imperative"))
