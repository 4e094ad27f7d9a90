"""When a rule applies: before a commit, on finishing, or once certain files have changed."""

import functools
import re
from dataclasses import dataclass, field

from cuecard.learning.reading.document import Document
from cuecard.learning.reading.statements import Part, Statement
from cuecard.learning.shapes.commands import quoted
from cuecard.learning.shapes.paths import files_in, paths_target
from cuecard.learning.vocabulary import Target, named_in, phrase, says

_PLACES = ("for", "in", "on", "within", "inside", "under")


@dataclass
class Timing:
    """What one statement says of its time."""

    before: list[Target] = field(default_factory=list)  # calls that it must precede
    during: list[Target] = field(default_factory=list)  # calls that it is about
    at_finish: bool = False
    changed: Target | None = None  # it applies once these files were edited
    before_editing: Target | None = None
    has_other_condition: bool = False

    def __bool__(self) -> bool:
        return bool(self.before or self.at_finish or self.changed or self.before_editing)


@functools.lru_cache(maxsize=256)  # a lead-in is asked about for each of its items
def timing_of(statement: Statement, document: Document) -> Timing:
    timing = Timing(at_finish=statement.says("finishing") or statement.says("any_change"))
    for part in statement.having("condition"):
        calls = _calls(part)
        files = _edited_files(part, statement, document)
        if part.marker == "to":  # "To add a migration, run..."
            is_specific = files and files.name not in ("tests", "docs")
            timing.before_editing = files if is_specific else None
        elif says("before", part.marker):
            timing.before += calls
            if not calls:
                timing.before_editing = timing.before_editing or files
        elif files:
            timing.changed = timing.changed or files
        elif calls and part.marker != "after":
            timing.during += calls
        elif not timing.at_finish and part.marker not in ("in", "on"):
            timing.has_other_condition |= not says("no_condition", part.text)
    for ban in statement.having("ban"):  # "never push without running the tests"
        if without := phrase("without_doing").search(ban.text):
            timing.before += named_in(ban.text[: without.start()], "occasion")
    timing.has_other_condition |= statement.says("hedge")
    if prefixed := phrase("before_a_hook_runs").search(statement.text):
        timing.before += named_in(prefixed[1], "occasion")
    for first in statement.parts[:1]:
        if first.role == "plain" and says("starts_with_changes", first.text):
            timing.changed = timing.changed or paths_target(first.terms("path"), document)
    if timing.before:
        # "Before finishing a commit" is one time, and "before finishing or committing" two.
        timing.at_finish = statement.says("finishing") and " or " in statement.text
    return timing


def _calls(part: Part) -> list[Target]:
    """The calls that "before committing" or "when you run `x`" names."""
    if part.marker in (*_PLACES, "to") or says("fails", part.text):
        return []
    if says("about_command", part.text) or (re.match(r"`\d+`", part.text) and part.marker != "if"):
        commands = [quoted(term.text) for term in part.terms("command")]
        if any(commands):
            return [command.any_use() for command in commands if command]
    if part.marker == "if":
        return []
    if says("before", part.marker):
        return named_in(part.text, "occasion", where="<anywhere_in_a_list>")
    opening = re.split(r"[,:]", part.text)[0]
    if re.match(r"(?i)(?:review|triag|investigat|iterat)", opening):
        return []
    return named_in(opening, "occasion", where="<near_the_start>")


def _edited_files(part: Part, statement: Statement, document: Document) -> Target | None:
    """The files in "when you change `api/`", or in an opening "In `api/`, ..."."""
    opens_with_a_place = part.marker in _PLACES and part is statement.parts[0]
    if opens_with_a_place and re.fullmatch(r"(?:\w+ ){0,3}`\d+`[^a-z]*\w*", part.text):
        return paths_target(part.terms("path"), document)
    if not says("changes", part.text):
        return None
    if files := files_in(part, document, "<after_changing>"):
        return files
    if says("changes_it", part.text):
        own = statement.terms_in("path", "plain")
        return paths_target(own or document.mentioned(statement, "path"), document)
    return None


def section_occasions(statement: Statement, document: Document) -> list[Target]:
    """The calls that its nearest heading about one names."""
    for heading in statement.sentence.passage.headings():
        is_title = heading is document.passages[0] and heading.level == 1
        calls = named_in(heading.text, "occasion", "heading")
        if not calls and re.search(r"(?i)\b(?:comments?|reviews?|reviewing)\b", heading.text):
            break
        if calls and not (is_title and len(heading.text.split()) > 4):
            return calls
    return []


def _gives_an_order(statement: Statement) -> bool:
    parts = statement.parts
    starts_with_one = bool(parts) and parts[0].role in ("want", "ban")
    return starts_with_one or statement.says("prescribes")


@functools.lru_cache(maxsize=1024)
def occasions_of(statement: Statement, document: Document) -> list[Target]:
    """The calls that a statement is about: by its own words, its lead-in or its heading."""
    leads = [outer for outer in document.above(statement) if not outer.sentence.passage.level]
    opening = document[statement.sentence.passage.sentences[0]]
    sets_the_topic = named_in(opening.plain, "occasion", "topic", where="^") or (
        opening.parts and opening.parts[0].role == "condition"
    )
    for candidate in (statement, *([opening] if sets_the_topic else []), *leads):
        timing = timing_of(candidate, document)
        rule = " ".join(f"{p.marker} {p.plain}" for p in candidate.parts if p.role != "reason")
        calls = timing.before + timing.during + named_in(rule.strip(), "occasion", "topic")
        if calls:
            return list({call.name: call for call in calls}.values())
    passage = statement.sentence.passage
    is_for_rules = passage.level or (passage.heading and says("plain_title", passage.heading.text))
    if not is_for_rules and not any(map(_gives_an_order, document.under(passage.heading))):
        return []  # it describes something, such as the commits that the product makes
    calls = section_occasions(statement, document)
    named = [call for call in named_in(statement.text, "occasion") if call in calls]
    return named or calls
