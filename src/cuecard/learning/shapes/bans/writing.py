"""Bans of a piece of code."""

import re
from dataclasses import replace

from cuecard.learning.drafts import BEFORE, CODE_EDIT, Draft, any_of, held, listed, slug
from cuecard.learning.reading.bans import Ban
from cuecard.learning.reading.document import Document
from cuecard.learning.reading.statements import Statement
from cuecard.learning.reading.terms import Term
from cuecard.learning.shapes.code import DISTINCTIVE, code_target, regex_of, sample_of, scope_of
from cuecard.learning.vocabulary import STOCK, Target, named_in, phrase, says, words


def code(ban: Ban, document: Document) -> list[Draft]:
    is_import = ban.part.verb.startswith("import") or "import" in ban.rest[:12]
    if ban.part.role == "rival":
        is_import = is_import or any(p.verb == "import" for p in ban.statement.having("want"))
    found = [
        code_target(term, (is_import and " " not in term.text) or _is_library(term))
        for term in _terms(ban, is_import)
    ]
    targets = [target for target in found if target]
    what = re.split(r" (?:in|for|anywhere|unless)\b", ban.part.text)[0]
    for piece in [ban.part.text, *re.split(r",? or |,? and |, ", what)]:
        targets += [target for target in named_in(piece, "code") if target not in targets]
    return [_draft(targets, ban.statement, document, ban.is_firm)] if targets else []


def implied(statement: Statement, document: Document) -> list[Draft]:
    """ "Imports go at the top" bans those further down."""
    targets = named_in(statement.text, "code", "wanted_as")
    return [_draft(targets, statement, document, is_firm=False)] if targets else []


def named(ban: Ban) -> list[Draft]:
    """ "Never change `MAX_SIZE`": said once, when an edit comes near it."""
    names = [term.text for term in ban.part.terms("code") if DISTINCTIVE.search(term.text)]
    if not names or not ban.verb_is("editing") or ban.part.role == "rival" or ban.is_for_others:
        return []
    trigger = CODE_EDIT | {"content_regex": [regex_of(name) for name in names]}
    example = {"kind": "edit", "path": "src/app.py", "content": sample_of(names[0])}
    return [held(slug("no edit", names[0]), Target("", [trigger], example), is_firm=False)]


def _terms(ban: Ban, is_import: bool) -> list[Term]:
    part = ban.part
    terms = ban.objects if is_import or says("in_scripts", ban.rest) else ban.of("code")
    if part.verb and not ban.verb_is("writing"):  # "never hide an error with `x`"
        means = phrase("by_means_of").search(part.text)
        given = part.terms("code", part.text[means.start() :]) if means else []
        terms = [] if ban.verb_is("editing", "running") else [t for t in terms if t in given]
    if part.role == "rival":  # a string is only an illustration
        terms = [term for term in terms if not term.text.startswith('"')]
    if re.match(r" ?prefix", ban.rest):
        return [replace(term, text=term.text + "*") for term in terms]
    if ban.is_firm or part.marker == "not":
        return terms
    # A plain word is too common to be judged without its circumstances, unless it is called.
    return [term if _stands_out(term) else replace(term, text=term.text + "()") for term in terms]


def _stands_out(term: Term) -> bool:
    is_known = term.text in STOCK["keyword"] or _is_library(term)
    return is_known or not re.fullmatch("[a-z]+", term.text)


def _is_library(term: Term) -> bool:
    return term.text in words("unquoted_library")


def _draft(targets: list[Target], statement: Statement, document: Document, is_firm: bool) -> Draft:
    """A firm ban holds the edit. A preference is mentioned after it."""
    scope = scope_of(statement, document, all(target.entry.get("in_prose") for target in targets))
    banned = any_of(targets)
    trigger = scope.fields | banned.triggers[0]
    event = BEFORE if is_firm else {}
    edit = event | {"kind": "edit", "path": scope.sample}
    silent = edit | {"content": "count = 1"}
    for wanted in statement.terms_in("code", "want")[:1]:
        silent["content"] = sample_of(wanted.text)
        if any(re.search(regex, silent["content"]) for regex in listed(trigger["added_regex"])):
            trigger["not"] = {"added_regex": regex_of(wanted.text)}
    name = ("no-" if is_firm else "avoid-") + banned.name
    return Draft(name, [event | trigger], [edit | banned.example], [silent], shows_break=is_firm)
