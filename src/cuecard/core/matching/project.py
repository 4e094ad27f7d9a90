"""The trigger fields about the project as it is just now."""

from __future__ import annotations

from cuecard.core.calls.habits import branch_after, makes_checkout
from cuecard.core.calls.paths import inside, is_under
from cuecard.core.events import File
from cuecard.core.matching.globs import any_match, matches, with_names
from cuecard.core.matching.match import Unknown, known
from cuecard.core.matching.values import satisfies

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.calls.shell import Command
    from cuecard.core.facts import Facts
    from cuecard.core.matching.match import Match
    from cuecard.core.scene import Scene


def branch(globs: Sequence[str], match: Match) -> bool:
    if match.condition.about_commands and match.commands:
        kept = [c for c in match.commands if any_match(globs, (_branch_at(c, match),))]
        return match.keep_commands(kept)
    return any_match(globs, (known(match.scene.facts.branch(match.folder())),))


def _branch_at(command: Command, match: Match) -> str:
    """In `git switch -c fix && git commit`, the commit is made on `fix`."""
    line, facts = match.event.commands, match.scene.facts
    for earlier in reversed(line[: line.index(command)]):
        if command.folder and makes_checkout(earlier):
            raise Unknown  # the folder may be the new one, which the disk does not show yet
        switched_to = _branch_after(earlier, match.scene)
        if switched_to is not None and _share_checkout(facts, earlier.folder, command.folder):
            return known(switched_to or None)
    return known(facts.branch(command.folder))


def _branch_after(command: Command, scene: Scene) -> str | None:
    def is_committed(path: str) -> bool | None:
        project = scene.setup.project
        return scene.facts.committed(File("", inside(command.folder, path), "", project, project))

    return branch_after(command, is_committed)


def _share_checkout(facts: Facts, one: str, other: str) -> bool:
    if one == other:
        return True
    root = facts.checkout_root(one)
    return root is not None and root == facts.checkout_root(other)


def exists(globs: Sequence[str], match: Match) -> bool:
    wanted = [with_names(glob, match.binding).removeprefix("./") for glob in globs]
    return known(match.scene.facts.exists(wanted, match.scope, match.folder()))


def changed_lines(wanted: tuple[Sequence[str], Sequence[str]], match: Match) -> bool:
    """`wanted` holds the comparisons, and the globs of the files that nobody writes by hand."""
    comparisons, ignored = wanted
    total = 0
    for path, lines in known(match.scene.facts.changed_lines(match.folder())).items():
        is_ignored = any(matches(glob.removeprefix("./"), path) for glob in ignored)
        if is_under(path, match.scope) and not is_ignored:
            total += lines
    match.values = {**match.values, "changed_lines": total}
    return satisfies(comparisons, total)
