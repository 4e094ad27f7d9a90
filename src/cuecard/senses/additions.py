"""The text that a call writes, and which of its lines are new."""

from __future__ import annotations

from cuecard.calls.edits import added_text, new_lines, old_and_new
from cuecard.calls.reading import written_text
from cuecard.core.events import remembered
from cuecard.core.matching import known
from cuecard.core.rules import field
from cuecard.core.text import digest
from cuecard.core.update import Sense, drop, put, stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from cuecard.core.events import Event, File
    from cuecard.core.facts import Facts
    from cuecard.core.matching import Match, Regex

MAX_KEPT_FILES = 4
MAX_KEPT_LINES = 2000
_MAX_PLACES = 50


@field("regexes", about="files")
def _content_regex(patterns: Sequence[Regex], match: Match) -> bool:
    """A regex that is found in the text being written, also in lines that were there before."""

    def is_written_to(file: File | None) -> bool:
        if file and match.event.noticed:
            text = added_lines(match, file)
        else:
            text = written_text(match.event, file)
        return bool(text) and match.finds(patterns, text)

    if not match.event.files:
        return is_written_to(None)
    return match.keep_files([file for file in match.files if is_written_to(file)])


@field("regexes", about="files", kinds=("edit",), is_fact=True)
def _added_regex(patterns: Sequence[Regex], match: Match) -> bool:
    """A regex that is found in the lines that the edit adds, and not in those that it keeps."""

    def is_in(text: str) -> bool:
        return bool(text) and match.finds(patterns, text)

    def is_added_to(file: File) -> bool:
        lines = whole_lines(match.update.facts, match.event, file)
        if lines is None:
            return is_in(added_lines(match, file))
        old, new = lines
        # What stands in the rest of a line, which the edit does not touch, is kept and not added.
        return is_in(new_lines(old, new)) and (is_in(added_lines(match, file)) or not is_in(old))

    return match.keep_files([one for one in match.files if one.kind == "edit" and is_added_to(one)])


@field("texts", about="files", is_fact=True)
def _syntax(patterns: Sequence[str], match: Match) -> bool:
    """An ast-grep pattern that is found in added code, such as `print($$$)`."""
    return match.keep_files([file for file in match.files if _adds_code(patterns, match, file)])


def added_lines(match: Match, file: File) -> str:
    return remembered(match.event, ("added lines", file), lambda: _added_lines(match, file))


def _added_lines(match: Match, file: File) -> str:
    event, facts = match.event, match.update.facts
    if file.kind != "edit":
        return ""
    if event.noticed:
        return new_lines(known(facts.committed_text(file)), known(facts.text(file)))
    if file.whole:
        return added_text(event, file, _earlier_text(match, file))
    return added_text(event, file)


def _earlier_text(match: Match, file: File) -> str | None:
    """What a file held before the call replaced it, or as much of that as matters."""
    update, kept_lines = match.update, Additions(match.update).kept_lines
    if match.event.name == "before_tool":
        return update.facts.text(file)
    if file.relative in kept_lines:
        written = {digest(line): line for line in _bare_lines(written_text(match.event, file))}
        return "\n".join(written.get(kept, "") for kept in kept_lines[file.relative])
    return update.facts.committed_text(file)


def _bare_lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines()]


def _adds_code(patterns: Sequence[str], match: Match, file: File) -> bool:
    added = set(_bare_lines(added_lines(match, file))) - {""}
    if not added:
        return False
    text, edited_lines = _in_its_file(match, file)
    lines = text.split("\n")
    old, new = whole_lines(match.update.facts, match.event, file) or ("", "")
    for pattern in patterns:
        for number, code in known(match.update.facts.syntax_matches(pattern, file.relative, text)):
            start = code.split("\n")[0].strip()
            # An edit may add only a part of its first and last lines.
            is_new = any(start in part and part in lines[number] for part in added)
            if not is_new and start in new and lines[number] in new:  # the edit may complete it
                is_new = not match.update.facts.syntax_matches(pattern, file.relative, old)
            if is_new and number in edited_lines:
                match.found = [*match.found, start]
                return True
    return False


def _in_its_file(match: Match, file: File) -> tuple[str, range]:
    """The file as the call leaves it, and the lines that the call writes.

    Only the whole file shows whether a fragment lies in a string or a comment. Where it cannot be
    had, the fragment stands alone.
    """
    event = match.event
    fragment = written_text(event, file)
    whole = None if file.whole else match.update.facts.text(file)
    if whole and event.name == "before_tool":
        old = event.args.get("old_string") or event.args.get("old_str")
        whole = whole.replace(old, fragment, 1) if isinstance(old, str) else None
    if whole and fragment and whole.count(fragment) == 1:
        first = whole.count("\n", 0, whole.index(fragment))
        return whole, range(first, first + fragment.count("\n") + 1)
    if whole and all(line in whole for line in fragment.splitlines()):  # as after a patch
        return whole, range(whole.count("\n") + 1)
    return fragment, range(fragment.count("\n") + 1)


def whole_lines(facts: Facts, event: Event, file: File) -> tuple[str, str] | None:
    """The lines that an edit changes, before and after. None if its place cannot be told.

    An edit may replace only a part of a line, such as `string` with `any`. The file has the rest.
    """
    return remembered(event, ("whole lines", file), lambda: _whole_lines(facts, event, file))


def _whole_lines(facts: Facts, event: Event, file: File) -> tuple[str, str] | None:
    if file.kind != "edit" or file.whole or event.noticed:
        return None
    old, new = old_and_new(event, file)
    text = facts.text(file) if old and new else None
    if not text:
        return None
    places = _surroundings(text, old if event.name == "before_tool" else new)
    if len(places) > 1 and event.name == "after_tool":
        # The new text may have stood elsewhere already.
        committed = facts.committed_text(file) or ""
        places = [(left, right) for left, right in places if left + old + right in committed]
    if len(places) != 1:
        return None
    left, right = places[0]
    return left + old + right, left + new + right


def _surroundings(text: str, fragment: str) -> list[tuple[str, str]]:
    """For each place where a fragment stands, the rest of its first line and of its last."""
    if text.count(fragment) > _MAX_PLACES:
        return []
    places = []
    start = text.find(fragment)
    while start >= 0:
        end = start + len(fragment)
        left = text[:start].rpartition("\n")[2]
        right = "" if fragment.endswith("\n") else text[end:].partition("\n")[0]
        places.append((left, right))
        start = text.find(fragment, end)
    return list(dict.fromkeys(places))


class Additions(Sense):
    fields = (_content_regex, _added_regex, _syntax)

    # By file: the lines that a running call writes again, as digests. The state holds no text.
    kept_lines: Mapping[str, Sequence[int]] = stored({})

    def will_run(self, event: Event) -> None:
        """Once a call has replaced a file, the disk no longer says which lines are new."""
        for file in event.files:
            if file.kind == "edit" and file.whole and self.update.facts.now():
                written = set(_bare_lines(written_text(event, file)))
                earlier = _bare_lines(self.update.facts.text(file) or "")
                kept = sorted(digest(line) for line in earlier if line in written)
                if len(kept) <= MAX_KEPT_LINES:
                    self.kept_lines = put(self.kept_lines, file.relative, kept, MAX_KEPT_FILES)

    def after_tools(self, events: Sequence[Event]) -> None:
        for event in events if self.kept_lines else ():
            for file in event.files:
                self.kept_lines = drop(self.kept_lines, file.relative)
