"""The lines that a call takes out of a file."""

from __future__ import annotations

from cuecard.calls.edits import deleted_by_sed, new_lines, old_and_new
from cuecard.core.matching import Match, Unknown, known, those_known
from cuecard.core.rules import field
from cuecard.core.text import digest
from cuecard.core.update import Sense, drop, put, stored
from cuecard.senses.additions import whole_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from cuecard.core.events import Event, File
    from cuecard.core.matching import Regex

MAX_NOTED = 64
MAX_IN_FOLDER = 200


@field("regexes", about="files", is_fact=True)
def _removed_regex(patterns: Sequence[Regex], match: Match) -> bool:
    """A regex that is found in the lines that the edit takes out, and not in those that it keeps or
    moves.
    """
    noted = Removals(match.update).removed if match.event.name == "after_tool" else {}

    def loses(file: File) -> bool:
        answer = None if match.event.noticed else noted.get(_key(patterns, file))
        return _is_taken_out(patterns, match, file) if answer is None else answer

    return match.keep_files(those_known(match.files, loses))


def _is_taken_out(patterns: Sequence[Regex], match: Match, file: File) -> bool:
    def is_in(text: str) -> bool:
        return bool(text) and match.finds(patterns, text)

    if file.kind not in ("edit", "delete") or file.moved:
        return False
    event = match.event
    old, new = _before_and_after(match, file)
    gone = new_lines(new, old)
    if lines := whole_lines(match.update.facts, event, file):
        old, new = lines
        # What stands in the rest of a line, which the edit does not touch, is kept.
        if not is_in(gone) and is_in(new):
            return False
        gone = new_lines(new, old)
    if not is_in(gone):
        return False
    others = [other for other in event.files if other is not file and other.kind == "edit"]
    moved = "\n".join(old_and_new(event, other)[1] for other in others)
    return not moved or is_in(new_lines(moved, gone))


def _before_and_after(match: Match, file: File) -> tuple[str, str]:
    """The part of the file that the call changes."""
    event, facts = match.event, match.update.facts
    old, new = old_and_new(event, file)
    if file.kind == "delete":
        return old or _earlier_text(match, file), ""
    if event.noticed:
        return _earlier_text(match, file), known(facts.text(file))
    if file.whole:
        old = _earlier_text(match, file)
        return old, new if not old or _shows_its_text(event, file, new) else _result(match, file)
    if text := deleted_by_sed(event, file):
        lines = _earlier_text(match, file).split("\n")
        return "\n".join(line for line in lines if text in line), ""
    if not old and (file.text is None or not new):
        raise Unknown  # it goes by line numbers or a pattern
    return old, new


def _earlier_text(match: Match, file: File) -> str:
    facts = match.update.facts
    if match.event.name == "after_tool":
        return known(None if file.path.endswith("/") else facts.committed_text(file))
    if known(facts.changed_at(file.on_disk.rstrip("/"))) == 0:
        return ""
    if not file.path.endswith("/"):
        return known(facts.text(file))
    paths = [file.on_disk.rstrip("/")]
    for path in paths:  # the list grows
        paths += [f"{path}/{name}" for name in facts.listing(path)]
        if len(paths) > MAX_IN_FOLDER:
            raise Unknown
    return "\n".join(facts.text(match.update.file(path)) or "" for path in paths)


def _shows_its_text(event: Event, file: File, text: str) -> bool:
    """`cp a b` and `sort a > b` do not."""
    if file.position < 0:
        return event.family != "move"
    command = event.commands[file.position]
    return bool(text) and (
        not command.writes or command.program in ("cat", "echo", "printf", "tee")
    )


def _result(match: Match, file: File) -> str:
    return known(match.update.facts.text(file) if match.event.name == "after_tool" else None)


def _key(patterns: Sequence[Regex], file: File) -> str:
    return f"{digest(file.on_disk)} {digest(repr([pattern for pattern, _ in patterns]))}"


class Removals(Sense):
    fields = (_removed_regex,)

    # By file and regexes: whether a running call takes out such a line. The state holds no text.
    removed: Mapping[str, bool] = stored({})

    def will_run(self, event: Event) -> None:
        """Once a call has replaced or deleted a file, the disk no longer says what it held."""
        files = [
            file
            for file in event.files[:MAX_NOTED]
            if file.whole or file.kind == "delete" or deleted_by_sed(event, file)
        ]
        if not (files and self.update.facts.now()):
            return
        for rule in self.update.book.concerned(event, "after_tool"):
            conditions = rule.conditions()
            for condition in conditions:  # the list grows, so that each `not` is reached too
                conditions += condition.negated
                if condition.event == "after_tool" and "removed_regex" in condition.wanted:
                    try:
                        self._note(Match(self.update, condition, event), files)
                    except TimeoutError as error:
                        self.update.rule_failed(rule, str(error), error)

    def _note(self, match: Match, files: Sequence[File]) -> None:
        patterns = match.condition.wanted["removed_regex"]
        for file in files:
            key = _key(patterns, file)
            try:
                answer = _is_taken_out(patterns, match, file)
                self.removed = put(self.removed, key, answer, MAX_NOTED)
            except Unknown:
                self.removed = drop(self.removed, key)

    def after_tools(self, events: Sequence[Event]) -> None:
        done = {str(digest(file.on_disk)) for event in events for file in event.files}
        self.removed = {key: one for key, one in self.removed.items() if key.split()[0] not in done}
