"""Quoted code as a regex, the files in which a rule holds, and rules that ask for some code."""

import re
from dataclasses import dataclass
from itertools import pairwise

from cuecard.learning.drafts import CODE_EDIT, Draft, any_of, listed, slug
from cuecard.learning.reading.document import Document
from cuecard.learning.reading.statements import Statement
from cuecard.learning.reading.terms import Term
from cuecard.learning.shapes.paths import language_target, paths_target
from cuecard.learning.vocabulary import STOCK, Fields, Target, named_in, phrase, says, stock

# What stands for "anything" in quoted code: `f(...)`, `get_*`, `<name>`, `foo`, `List[T]`.
_GAP = re.compile(
    r"(\.\.\.|…|(?<=\w)\*|\{\w\}|(?<![\w>])<[a-z][\w -]*>(?=.)|\b(?:foo|bar|xxx|X|Y|(?<=[\[<])T)\b)"
)
_OUTSIDE_COMMENTS = r"(?m)^(?!\s*(# |//|\* )).*"
_PROSE = re.compile(r"[A-Z][a-z]+(?: [a-z-]+){3}")
_NEW_TEST = r"(?m)^\s*(func Test|(async )?def test_|(it|test)\(|fn test_)"
# Code that is distinctive enough to show what an edit is about: `RunState`, `on_send`, `open()`.
DISTINCTIVE = re.compile(r"^[@#\[.]*[A-Za-z][\w.:]*(?:[a-z][A-Z]|_\w|\.\w|\(|!)|^@\w+$")
# "Pass `timeout` to `requests.get`": the code after the preposition.
_RECEIVER = re.compile(r"(?i)(?:pass|use|add|set) `\d+` (?:to|in|inside|with|on) ((?:\S+ )?`.*)")
# "Every `Handler` class" or "`Model` subclasses", before a "must".
_SUBJECT = re.compile(r"(?i)(?:(?:every|each|all|any|new) (?:\w+ )?)`\d+`(?: \w+){0,2}|`\d+` \w+s")
_IN = r"\b(?:in|inside|within|for|writing|adding) (?:\w+ ){0,2}"


@dataclass
class Scope:
    """The files in which a rule about code holds."""

    fields: Fields
    sample: str


def regex_of(text: str) -> str:
    """What finds the quoted code, whatever its spacing, quotes and arguments."""
    text = re.sub(r"\((?:\.\.\.|…)?\)(\]?)$", "(", text)
    pieces = []
    for number, piece in enumerate(_GAP.split(text)):
        if number % 2:
            pieces.append(".*")
            continue
        escaped = re.sub(r"([\\.^$*+?{}\[\]|()])", r"\\\1", piece)
        pieces.append(re.sub(r"['\"]", "['\"]", re.sub(r" +", r"\\s*", escaped)))
    start = r"\b" if re.match(r"\w", text) else ""
    end = r"\b" if re.search(r"[^\W_]$", text) else ""
    return (start + "".join(pieces) + end).removesuffix(".*")


def sample_of(text: str) -> str:
    return _GAP.sub("x", text)


def code_target(term: Term, is_import: bool = False) -> Target | None:
    text = term.text
    if keyword := STOCK["keyword"].get(text.removesuffix("()")):
        name, (regex, sample) = text, keyword
    elif is_import:
        module = re.escape(text).replace(r"\-", "-")
        regex = rf"\b(import|from|require|use)\b[ ('\"]+{module}(?![\w/-])"
        name, sample = text, f"import {text}"
    elif len(_GAP.sub("", text)) < 3 or _PROSE.match(text):
        return None
    else:
        name, regex, sample = text, regex_of(text), sample_of(text)
        if re.fullmatch(r"[A-Za-z]+", text):
            regex = rf"(?<![\w.'\"/-]){text}(?![\w'\"-])"
        if re.match(r"[\w.]", text) and not re.search(r"ignore|disable|no\w+|TODO|FIXME", text):
            regex = _OUTSIDE_COMMENTS + regex
    return Target(slug(name) or "code", [{"added_regex": regex}], {"content": sample})


def scope_of(statement: Statement, document: Document, in_prose: bool = False) -> Scope:
    """From "in tests" or "under `src/`" in the rule, or else above it, less its exceptions."""
    scope = Scope({"path_pattern": "./*"} if in_prose else dict(CODE_EDIT), "src/app.py")
    tests = stock("place", "tests")
    excluded = []
    for part in statement.having("exception"):
        if places := paths_target(part.terms("path"), document):
            excluded += listed(places.triggers[0]["path_pattern"])
        if re.search(r"\btest", part.text):
            excluded.append(tests.triggers[0]["path_pattern"])
    if statement.says("not_in_tests") and not re.search(r"tests? (?:or|and)", statement.text):
        excluded.append(tests.triggers[0]["path_pattern"])
    files = _files_named(statement, document) or _files_above(statement, document)
    # Code such as `#[test]` shows a test by itself, and may stand in any file.
    shows_a_test = any(re.search(r"test\b", t.text) for t in statement.terms_in("code", "ban"))
    holds_elsewhere = shows_a_test or excluded or statement.says("not_in_tests")
    if files and files.name == "tests" and holds_elsewhere:
        files = None
    if files:
        scope = Scope(dict(files.triggers[0]), files.example["path"])
    if excluded:
        scope.fields["exclude_path"] = [*listed(scope.fields.get("exclude_path", [])), *excluded]
    scope.fields = {"kind": "edit"} | scope.fields
    return scope


def _files_named(statement: Statement, document: Document) -> Target | None:
    has_banned = False
    for part in statement.having("plain", "condition", "ban", "want", "rival"):
        if has_banned and part.role == "want":
            break  # where the alternative goes says nothing of where the ban holds
        has_banned = has_banned or part.role == "ban"
        text = f"{part.marker} {part.text}"
        if part.role == "plain" and re.fullmatch(r"(?i)(?:all |unit )?tests", part.text):
            return stock("place", "tests")
        for group in phrase("terms").finditer(text):
            paths = part.terms("path", group[0])
            if paths and says("inside", text[: group.start()]):
                return paths_target(paths, document)
        places = named_in(text, "place", where=_IN)
        if files := language_target(text):
            return files
        if places:
            return places[0]
    return None


def _files_above(statement: Statement, document: Document) -> Target | None:
    for outer in document.above(statement):
        passage = outer.sentence.passage
        if not passage.level and (files := _files_named(outer, document)):
            return files
        if passage.level:
            is_about_tests = re.search(r"(?i)^(?!.*(?:\band\b|&)).*\btest(?:s|ing)?\b", outer.text)
            return stock("place", "tests") if is_about_tests else language_target(outer.text)
    return None


def required_code(statement: Statement, document: Document) -> list[Draft]:
    """ "When you use `a`, add `b`", "always pass `b` to `a`", "always call `b` in tests"."""
    if not statement.says("rule") or statement.says("optional"):
        return []
    anchors = _anchors(statement)
    wanted = [term for term in statement.terms_in("code", "want") if term not in anchors]
    required = wanted[0] if wanted and len(_GAP.sub("", wanted[0].text)) > 2 else None
    if not (anchors or required):
        return []
    scope = scope_of(statement, document)
    targets = [target for target in map(code_target, anchors) if target]
    if not targets and required and statement.says("insists") and statement.says("in_every_test"):
        tests = stock("place", "tests")
        scope = Scope({"kind": "edit"} | tests.triggers[0], tests.example["path"])
        targets = [Target("tests", [{"added_regex": _NEW_TEST}], {"content": "def test_a():"})]
    if not targets:
        return []
    code = any_of(targets)
    trigger = scope.fields | code.triggers[0]
    edit = {"kind": "edit", "path": scope.sample}
    silent = edit | {"content": "count = 1"}
    if required and not re.search(regex_of(required.text), code.example["content"]):
        trigger["not"] = {"content_regex": regex_of(required.text)}
        silent["content"] = f"{code.example['content']} {sample_of(required.text)}"
    name = slug(required.text, "with", code.name) if required else f"on-{code.name}"
    return [Draft(name, [trigger], [edit | code.example], [silent], shows_break=False)]


def _anchors(statement: Statement) -> list[Term]:
    """The code whose presence shows that the rule applies."""
    anchors = []
    for part in statement.having("condition"):
        anchors += part.terms("code") if says("about_code", part.text) else []
    for part in statement.having("want"):
        if receiver := _RECEIVER.match(part.text):
            anchors += part.terms("code", receiver[1])
    for subject, demand in pairwise(statement.parts[:2]):
        if demand.marker.startswith(("must", "should")) and _SUBJECT.fullmatch(subject.text):
            anchors += subject.terms("code")
    return [
        term for term in anchors if term.text in STOCK["keyword"] or DISTINCTIVE.search(term.text)
    ]
