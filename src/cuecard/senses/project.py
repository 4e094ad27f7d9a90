"""The trigger fields about the project as it is just now."""

from __future__ import annotations

from cuecard.core.facts import REPO_STATES
from cuecard.core.globs import any_match, matches, with_names
from cuecard.core.matching import Unknown, known, those_known
from cuecard.core.paths import inside, is_outside, is_under
from cuecard.core.rules import ANY_EVENT, WITH_FILES, field
from cuecard.core.update import Sense

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.events import Command
    from cuecard.core.facts import Facts
    from cuecard.core.matching import Match


@field("globs", events=ANY_EVENT, is_fact=True)
def _branch(globs: Sequence[str], match: Match) -> bool:
    """A glob for the branch that is checked out."""

    def is_wanted(branch: str) -> bool:
        match.explain(f"the branch is {branch}" if branch else "no branch is checked out")
        return any_match(globs, (branch,))

    if match.own_commands():
        return match.keep_commands([c for c in match.commands if is_wanted(_branch_at(c, match))])
    return is_wanted(known(match.update.facts.branch(match.folder())))


def _branch_at(command: Command, match: Match) -> str:
    """In `git switch -c fix && git commit`, the commit is made on `fix`."""
    from cuecard.calls.effects import branch_after, makes_checkout

    line, facts = match.event.commands, match.update.facts
    for earlier in reversed(line[: line.index(command)]):
        if command.folder and makes_checkout(earlier):
            raise Unknown  # the folder may be the new one, which the disk does not show yet

        def is_committed(path: str, folder: str = earlier.folder) -> bool | None:
            return facts.committed(match.update.file(inside(folder, path)))

        switched_to = branch_after(earlier, is_committed)
        if switched_to is not None and _share_checkout(facts, earlier.folder, command.folder):
            return known(switched_to or None)
    return known(facts.branch(command.folder))


@field("choices", events=ANY_EVENT, choices=REPO_STATES, is_fact=True)
def _repo(states: Sequence[str], match: Match) -> bool:
    """The state of the checkout, as of the last fetch."""

    def is_wanted(command: Command | None) -> bool:
        found = those_known(states, lambda state: known(_state_at(command, state, match)))
        match.explain(f"the checkout is {'' if found else 'not '}{' or '.join(found or states)}")
        return bool(found)

    if match.own_commands():
        return match.keep_commands(those_known(match.commands, is_wanted))
    return is_wanted(None)


def _state_at(command: Command | None, state: str, match: Match) -> bool | None:
    """In `git commit && git push`, there is something to push by then."""
    event, facts = match.event, match.update.facts
    answer = facts.repo(command.folder if command else match.folder(), state)
    if command is None or event.name != "before_tool":
        return answer
    from cuecard.calls.effects import makes_checkout, state_after

    for position, earlier in enumerate(event.commands[: event.commands.index(command)]):
        if makes_checkout(earlier):
            return None
        if _share_checkout(facts, earlier.folder, command.folder):
            answer = state_after(earlier, state, answer)
        for file in event.files if state == "uncommitted" else ():
            is_changed = file.position == position and file.kind in ("edit", "delete")
            if is_changed and not is_outside(file.relative):
                answer = (answer or None) if file.kind == "edit" else None
    return answer


def _share_checkout(facts: Facts, one: str, other: str) -> bool:
    if one == other:
        return True
    root = facts.checkout_root(one)
    return root is not None and root == facts.checkout_root(other)


@field("globs", events=ANY_EVENT, is_fact=True)
def _exists(globs: Sequence[str], match: Match) -> bool:
    """A glob that some file of the project matches."""
    wanted = [with_names(glob, match.binding).removeprefix("./") for glob in globs]
    return known(match.update.facts.exists(wanted, match.scope, match.folder()))


@field("lines", events=ANY_EVENT, is_fact=True)
def _changed_lines(wanted: tuple[Sequence[str], Sequence[str]], match: Match) -> bool:
    """The size of the uncommitted change, such as `">300"`. Generated files do not count."""
    # `wanted` holds the comparisons, and the globs of the files that nobody writes by hand.
    comparisons, ignored = wanted
    total = 0
    for path, lines in known(match.update.facts.changed_lines(match.folder())).items():
        is_ignored = any(matches(glob.removeprefix("./"), path) for glob in ignored)
        if is_under(path, match.scope) and not is_ignored:
            total += lines
    match.values = {**match.values, "changed_lines": total}
    match.explain(f"{total} lines have changed")
    from cuecard.senses.comparing import amounts, compare, comparison  # seldom needed

    limits = map(comparison, comparisons)
    return any(compare(total, sign, amounts(limit)[:1]) for sign, limit in limits)


@field("flag", about="files", events=WITH_FILES, is_fact=True)
def _committed(wanted: bool, match: Match) -> bool:
    """Whether the file is in the last commit."""
    kept = []
    for file in match.files:
        is_committed = known(match.update.facts.committed(file))
        match.explain(f"{file.relative} is {'in' if is_committed else 'not in'} the last commit")
        if is_committed == wanted:
            kept.append(file)
    return match.keep_files(kept)


class Project(Sense):
    fields = (_branch, _repo, _exists, _committed, _changed_lines)
