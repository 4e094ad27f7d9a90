"""Bans of editing, deleting, reading or committing certain files."""

import re

from cuecard.learning.drafts import BEFORE, Draft, any_of, held, slug
from cuecard.learning.reading.bans import Ban
from cuecard.learning.reading.document import Document, subjects
from cuecard.learning.reading.statements import Statement
from cuecard.learning.reading.terms import Term
from cuecard.learning.shapes.paths import doing, files_of, paths_target
from cuecard.learning.vocabulary import Target, named_in, phrase, says, stock


def files(ban: Ban, document: Document) -> list[Draft]:
    part, statement = ban.part, ban.statement
    if part.role == "rival" and not (ban.verb_is("editing") and part.verb.endswith("ing")):
        return []
    if part.verb in ("commit", "stage", "check"):
        return _staged(ban)
    if says("no_javascript", part.text):
        return [_in_javascript(statement)]
    kind = _kind(ban)
    found, is_whole = _banned_files(ban, document) if kind else (None, False)
    if not found:
        return []
    target = doing(kind, found)
    (trigger,) = target.triggers
    # A rule that protects migrations means those that there are, since new ones must be written.
    is_migration = kind == "edit" and "migrat" in found.name and ban.verb_is("editing")
    if says("existing", part.text) or (is_migration and not ban.statement.says("by_hand")):
        trigger["committed"] = target.example["committed"] = True
    elif says("new_files", part.text):
        is_whole = False  # it may replace a file that is there already
        if part.verb.startswith("creat"):
            trigger["tool"] = target.example["tool"] = "Write"
    if excepted := paths_target(statement.terms_in("path", "exception"), document):
        trigger["exclude_path"] = excepted.triggers[0]["path_pattern"]
    draft = held(f"no-{kind}-{found.name}", target, is_whole and not ban.is_conditional)
    if kind == "read":
        draft.silent = [BEFORE | {"kind": "read", "path": "src/other.py"}]
    return [draft]


def generated(statement: Statement, document: Document) -> list[Draft]:
    """ "`x` is generated from `y`" bans nothing in so many words, so this is said once."""
    if not statement.says("generated") or not statement.says("starts_with_files"):
        return []
    found = paths_target(subjects(statement, "path"), document)
    if not found or statement.terms[0].kind != "path":
        return []
    return [held(f"no-edit-{found.name}", doing("edit", found), is_firm=False)]


def _kind(ban: Ban) -> str:
    if ban.verb_is("editing", "creating"):
        return "edit"
    if ban.verb_is("deleting"):
        return "delete"
    return "read" if ban.part.verb in ("read", "open") and not ban.part.terms("code") else ""


def _banned_files(ban: Ban, document: Document) -> tuple[Target | None, bool]:
    """The files, and whether any change to them is banned, not only one kind of change."""
    part, statement = ban.part, ban.statement
    if not part.marker and statement.text.startswith("`"):  # an item below "Do not edit these:"
        return paths_target(subjects(statement, "path"), document), True
    if ban.of("path"):
        return paths_target(ban.of("path"), document), says("no_limit", ban.rest)
    for group in phrase("terms").finditer(part.text):
        opening = part.text[: group.start()]
        if says("inside", opening) and (paths := part.terms("path", group[0])):
            is_whole = says("whole_files", opening) or len(opening.split()) <= 2
            return paths_target(paths, document), is_whole and not part.terms("code")
    if says("pronoun", part.text):
        return _referred_to(ban, document), True
    if ban.verb_is("editing") or says("by_hand", f"{part.marker} {part.text}"):
        return _narrow(named_in(part.text, "place", where="<verb_and_article>")), True
    if says("new_files", part.text) and says("new_prose", part.text):
        return stock("place", "docs"), False
    return None, False


def _referred_to(ban: Ban, document: Document) -> Target | None:
    """The "it" of "never edit it"."""
    statement = ban.statement
    own = _paths_before(ban)
    is_about_a_detail = ban.part.marker.startswith("should") and not statement.text.startswith("`")
    if is_about_a_detail or (statement.sentence.passage.items and not own):
        return None
    paths = paths_target(own or document.mentioned(statement, "path"), document)
    return paths or _narrow(named_in(statement.text, "place")[:1])


def _narrow(places: list[Target]) -> Target | None:
    kept = [place for place in places if not place.entry.get("is_broad")]
    return any_of(kept) if kept else None


def _paths_before(ban: Ban) -> list[Term]:
    """The last that were named before the ban, but not those that they are generated from."""
    paths: list[Term] = []
    for part in ban.statement.parts:
        for group in phrase("terms").finditer(part.text):
            if not (paths and says("origin", part.text[: group.start()])):
                paths = [term for term in part.terms(text=group[0]) if term.kind == "path"] or paths
        if part is ban.part:
            break
    return paths


def _in_javascript(statement: Statement) -> Draft:
    target = doing("edit", files_of("javascript"))
    if "tests" in statement.text.lower():
        target.triggers[0]["path_regex"], target.example["path"] = "test|spec", "app.test.js"
    return held("no-javascript", target, is_firm=False)


def _staged(ban: Ban) -> list[Draft]:
    names = [term.text.strip("/") for term in ban.of("path")]
    names = [name for name in names if re.fullmatch(r"[\w./*-]+", name)]
    if not names:
        return []
    trigger = {"command": [f"git add {{,*/}}{name}{{,/*}}" for name in names]}
    example = {"command": "git add " + names[0].replace("*", "x")}
    return [held(slug("no commit of", names[0]), Target("", [trigger], example), is_firm=True)]
