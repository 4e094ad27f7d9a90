"""Rules whose time is clear, although no call shows whether they are kept."""

import re

from cuecard.learning.drafts import BEFORE, Draft, any_of, before, only_mentioned, slug
from cuecard.learning.reading.document import Document
from cuecard.learning.reading.statements import Statement
from cuecard.learning.shapes.code import regex_of
from cuecard.learning.shapes.commands import quoted
from cuecard.learning.shapes.occasions import occasions_of, timing_of
from cuecard.learning.shapes.paths import is_broad, paths_target
from cuecard.learning.vocabulary import Target, named_in, says

# As in "Integration tests (`tests/e2e/`)".
_TITLE_WITH_PATH = re.compile(r"((?:[\w-]+ ){1,3}\()?`0`")


def advice(statement: Statement, document: Document) -> list[Draft]:
    """One draft for each occasion, so that all the advice for one of them ends up together."""
    calls = occasions_of(statement, document)
    timing = timing_of(statement, document)
    own_files = timing.changed or timing.before_editing
    if failing := _failing_commands(statement):
        return [_after_call(f"on-failed-{failing.name}", failing, "error")]
    if calls and not (own_files and not timing.before):
        return [_on_call(call) for call in calls]
    files = own_files or _subject_files(statement, document) or _files_above(statement, document)
    if not files:
        return []
    trigger, example = {"kind": "edit"} | files.triggers[0], {"kind": "edit"} | files.example
    # To hold the first edit of any test, or of any Go file, would cost more than it helps.
    event = BEFORE if timing.before_editing and not is_broad(files) else {}
    name = slug("before" if event else "on", "editing", files.name)
    silent = only_mentioned(example)
    required = statement.terms_in("code", "want") if statement.says("must_hold") else []
    if len(required) == 1:  # "must have `x`"
        trigger["not"] = {"content_regex": regex_of(required[0].text)}
        name = slug(files.name, "with", required[0].text)
        example["content"] = "count = 1"
    return [Draft(name, [event | trigger], [event | example], silent, shows_break=False)]


def _failing_commands(statement: Statement) -> Target | None:
    conditions = [part for part in statement.having("condition") if says("fails", part.text)]
    commands = [quoted(term.text) for part in conditions for term in part.terms("command")]
    targets = [command.any_use() for command in commands if command]
    return any_of(targets) if targets else None


def _after_call(name: str, call: Target, outcome: str) -> Draft:
    triggers = [trigger | {"outcome": outcome} for trigger in call.triggers]
    fires = [call.example | {"outcome": "error"}]
    return Draft(name, triggers, fires, only_mentioned(call.example), shows_break=False)


def _on_call(call: Target) -> Draft:
    if call.name == "tests":  # a test run changes nothing, so it need not be held
        return _after_call("on-tests", call, "any")
    return Draft(
        slug("on", call.name),
        before(call.triggers),
        [BEFORE | call.example],
        only_mentioned(call.example),
        shows_break=False,
        about_the_change=call.entry.get("submits", False),
    )


def _subject_files(statement: Statement, document: Document) -> Target | None:
    """ "Files in `x` must..." """
    if len(statement.parts) < 2:
        return None
    subject, demand = statement.parts[:2]
    if subject.role != "plain" or not demand.marker.startswith(("must", "should")):
        return None
    opening = subject.text.partition("`")[0]
    is_about_files = says("inside", opening) or not opening
    return paths_target(subject.terms("path"), document) if is_about_files else None


def _files_above(statement: Statement, document: Document) -> Target | None:
    """Those that the start of its passage, its lead-in or its heading is about."""
    opening = statement.sentence.earlier()[-1:]
    for outer in [*(document[s] for s in opening), *document.above(statement)[:2]]:
        timing = timing_of(outer, document)
        if files := timing.changed or timing.before_editing:
            return files
        is_title = outer.sentence.passage.level or outer.sentence.passage.items
        if is_title and (named := _TITLE_WITH_PATH.match(outer.text)):
            is_an_order = statement.says("prescribes") or (statement.says("rule") and not named[1])
            if outer.terms[0].kind == "path" and is_an_order:
                return paths_target(outer.terms[:1], document)
        if outer.sentence.passage.level:
            places = named_in(outer.text, "place", "heading")
            return any_of(places) if places else None
    return None
