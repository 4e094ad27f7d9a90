"""The trigger fields about the text that a call writes."""

from __future__ import annotations

from cuecard.core.calls.edits import added_text, new_lines, old_and_new
from cuecard.core.calls.reading import written_text
from cuecard.core.matching.match import known
from cuecard.core.matching.regexes import found_in
from cuecard.core.state import append, drop, put
from cuecard.core.text import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.events import Event, File
    from cuecard.core.facts import Facts
    from cuecard.core.matching.match import Match
    from cuecard.core.matching.regexes import Regex
    from cuecard.core.scene import Scene
    from cuecard.core.state import State

MAX_KEPT_FILES = 4
MAX_KEPT_LINES = 2000
_MAX_PLACES = 50


def written_regex(patterns: Sequence[Regex], match: Match) -> bool:
    def is_written_to(file: File | None) -> bool:
        if file and match.event.noticed:
            text = _added(match, file)
        else:
            text = written_text(match.event, file)
        return bool(text) and found_in(patterns, text, match)

    if not match.event.files:
        return is_written_to(None)
    return match.keep_files([file for file in match.files if is_written_to(file)])


def added_regex(patterns: Sequence[Regex], match: Match) -> bool:
    def is_in(text: str) -> bool:
        return bool(text) and found_in(patterns, text, match)

    def is_added_to(file: File) -> bool:
        lines = _whole_lines(match.scene.facts, match.event, file)
        if lines is None:
            return is_in(_added(match, file))
        old, new = lines
        # What stands in the rest of a line, which the edit does not touch, is kept and not added.
        return is_in(new_lines(old, new)) and (is_in(_added(match, file)) or not is_in(old))

    return match.keep_files([file for file in match.files if is_added_to(file)])


def adds_key(wanted: bool, match: Match) -> bool:
    from cuecard.core.keys import holds_real_key

    def is_added_to(file: File) -> bool:
        # Only a text that holds a key is worth comparing with the file's earlier one.
        event = match.event
        has_key = event.noticed or holds_real_key(written_text(event, file))
        return has_key and holds_real_key(_added(match, file))

    return match.keep_files([file for file in match.files if is_added_to(file) == wanted])


def syntax(patterns: Sequence[str], match: Match) -> bool:
    return match.keep_files([file for file in match.files if _adds_code(patterns, match, file)])


def keep_earlier_lines(scene: Scene, event: Event) -> None:
    """Before a call replaces a file: afterwards the disk no longer says which lines are new."""
    if not scene.book.reads_added_lines:
        return
    for file in event.files:
        if file.kind == "edit" and file.whole:
            _keep(scene.state, file.relative, scene.facts.text(file), written_text(event, file))


def _keep(state: State, path: str, old: str | None, new: str) -> None:
    others = [other for other in state.rewritten if other != path]
    if old is not None and old.strip() == new.strip():
        state.rewritten = append(others, path, MAX_KEPT_FILES)
    elif state.rewritten:
        state.rewritten = others
    written = set(_bare_lines(new))
    kept = [line for line in _bare_lines(old or "") if line in written]
    if len(kept) <= MAX_KEPT_LINES:  # as digests: the state holds no file's content
        state.kept_lines = put(state.kept_lines, path, sorted(map(digest, kept)), MAX_KEPT_FILES)


def forget_earlier_lines(scene: Scene, event: Event) -> None:
    state = scene.state
    for file in event.files:
        state.kept_lines = drop(state.kept_lines, file.relative)
        if file.relative in state.rewritten:
            state.rewritten = [path for path in state.rewritten if path != file.relative]


def _added(match: Match, file: File) -> str:
    event, facts = match.event, match.scene.facts
    if file.kind != "edit":
        return ""
    if event.noticed:
        return new_lines(known(facts.committed_text(file)), known(facts.text(file)))
    if file.whole:
        return added_text(event, file, _earlier_text(match, file))
    return added_text(event, file)


def _earlier_text(match: Match, file: File) -> str | None:
    """What a file held before the call replaced it, or as much of that as matters."""
    scene = match.scene
    if match.event.name == "before_tool":
        return scene.facts.text(file)
    if file.relative in scene.state.kept_lines:
        written = {digest(line): line for line in _bare_lines(written_text(match.event, file))}
        return "\n".join(written.get(kept, "") for kept in scene.state.kept_lines[file.relative])
    return scene.facts.committed_text(file)


def _bare_lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines()]


def _adds_code(patterns: Sequence[str], match: Match, file: File) -> bool:
    added = set(_bare_lines(_added(match, file))) - {""}
    if not added:
        return False
    text, edited_lines = _in_its_file(match, file)
    lines = text.split("\n")
    old, new = _whole_lines(match.scene.facts, match.event, file) or ("", "")
    for pattern in patterns:
        for number, code in known(match.scene.facts.syntax_matches(pattern, file.relative, text)):
            start = code.split("\n")[0].strip()
            # An edit may add only a part of its first and last lines.
            is_new = any(start in part and part in lines[number] for part in added)
            if not is_new and start in new and lines[number] in new:  # the edit may complete it
                is_new = not match.scene.facts.syntax_matches(pattern, file.relative, old)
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
    whole = None if file.whole else match.scene.facts.text(file)
    if whole and event.name == "before_tool":
        old = event.args.get("old_string") or event.args.get("old_str")
        whole = whole.replace(old, fragment, 1) if isinstance(old, str) else None
    if whole and fragment and whole.count(fragment) == 1:
        first = whole.count("\n", 0, whole.index(fragment))
        return whole, range(first, first + fragment.count("\n") + 1)
    if whole and all(line in whole for line in fragment.splitlines()):  # as after a patch
        return whole, range(whole.count("\n") + 1)
    return fragment, range(fragment.count("\n") + 1)


def _whole_lines(facts: Facts, event: Event, file: File) -> tuple[str, str] | None:
    """The lines that an edit changes, before and after. None if its place cannot be told.

    An edit may replace only a part of a line, such as `string` with `any`. The file has the rest.
    """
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
