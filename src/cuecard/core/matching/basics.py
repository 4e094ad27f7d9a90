"""The trigger fields about what an event is and how it ended, and about the plan."""

from __future__ import annotations

from cuecard.core.matching.globs import any_match
from cuecard.core.matching.regexes import found_in
from cuecard.core.plan import items

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.matching.match import Match
    from cuecard.core.matching.regexes import Regex


def signal(globs: Sequence[str], match: Match) -> bool:
    return any_match(globs, (match.event.signal,))


def tool(globs: Sequence[str], match: Match) -> bool:
    return any_match(globs, match.event.names)


def outcome(wanted: str, match: Match) -> bool:
    failed = match.event.ok is False
    if failed and wanted == "ok" and match.condition.about_files:
        # In `sed -i … && pytest`, the file is written although the line fails.
        return match.keep_files([file for file in match.files if file.done])
    if failed and wanted == "ok" and not match.whole_line:
        from cuecard.core.testing.earlier import keep_commands_that_worked  # seldom needed

        return keep_commands_that_worked(match)
    return wanted == "any" or failed == (wanted == "error")


def plan(wanted: Sequence[str], match: Match) -> bool:
    state = match.scene.state
    status = items.status(state.plan, state.todo_tool)
    return status in wanted or (status == "unused" and "none" in wanted)


def message(patterns: Sequence[Regex], match: Match) -> bool:
    return found_in(patterns, match.event.message, match)
