"""What a call would throw away, read from its words alone.

These are the usual spellings, and no more. What any other command takes is noticed afterwards.
"""

from __future__ import annotations

from cuecard.calls.arguments import Arguments
from cuecard.calls.commands import paths_for
from cuecard.calls.effects import branch_after
from cuecard.core.paths import inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from cuecard.core.events import Command, Event

    What = Literal[
        "files",  # all that is at or under the target
        "changes",  # what was not committed in tracked files
        "unstaged",  # the same, but what was staged stays
        "untracked",
        "ignored",
        "reference",  # the target is a branch or a stash
        "history",  # commits on a remote
    ]

WHOLE_CHECKOUT = ":/"  # as git spells it
MAX_TARGETS = 200


class Discard:
    """`target` is a path or a glob as seen from the project, or a name of git's."""

    def __init__(self, what: What, target: str, command: Command | None) -> None:
        self.what, self.target, self.command = what, target, command

    @property
    def may_be_branch(self) -> bool:
        """`git checkout WORD` takes a branch or a path."""
        switches = self.command is not None and branch_after(self.command) is not None
        return switches and self.what == "unstaged"


def discards(event: Event) -> list[Discard]:
    found = []
    for file in event.files:
        if file.kind == "delete" and not file.moved:
            command = event.commands[file.position] if file.position >= 0 else None
            found.append(Discard("files", file.on_disk, command))
    is_saved = False  # `git stash && git reset --hard` takes nothing
    for command in event.commands:
        given = Arguments(command.words) if command.program == "git" else None
        if given and not command.remote:
            for what, target in _by_git(given):
                if not (is_saved and what in ("changes", "unstaged")):
                    found += [Discard(what, one, command) for one in _placed(what, target, command)]
        saves = given is not None and given.name in ("git stash", "git stash push", "git commit")
        is_saved = (is_saved or saves) and command.then == "&&"
    return found[:MAX_TARGETS]


def _placed(what: What, target: str, command: Command) -> list[str]:
    targets = paths_for(target, command.variables)
    if what in ("reference", "history") or target == WHOLE_CHECKOUT:
        return targets
    return [inside(command.folder, path) for path in targets]


def _by_git(given: Arguments) -> Sequence[tuple[What, str]]:
    if given.has("--dry-run", "--patch", "--interactive", "--help"):
        return []
    verb, operands, forced = " ".join(given.subcommands), given.operands, given.has("--force")
    if (verb == "reset" and given.has("--hard")) or (verb == "switch" and forced):
        return [("changes", WHOLE_CHECKOUT)]
    if verb == "checkout":
        return _by_checkout(given)
    if verb == "restore" and (given.has("--worktree") or not given.has("--staged")):
        return [("changes" if given.has("--staged") else "unstaged", path) for path in operands]
    if verb == "clean" and forced:
        kinds: list[What] = [] if given.has("-X") else ["untracked"]
        kinds += ["ignored"] if given.has("-x", "-X") else []
        return [(what, path) for what in kinds for path in operands or ["."]]
    if verb == "worktree remove" and forced:
        return [("files", path) for path in operands]
    if verb == "branch" and forced and given.has("--delete") and not given.has("--remotes"):
        return [("reference", f"refs/heads/{name}") for name in operands]
    if verb == "stash drop":
        stash = operands[0] if operands else "0"
        return [("reference", f"stash@{{{stash}}}" if stash.isdecimal() else stash)]
    if verb == "stash clear":
        return [("reference", "refs/stash")]
    return _by_push(given) if verb == "push" else []


def _by_checkout(given: Arguments) -> Sequence[tuple[What, str]]:
    operands = given.operands
    if given.has("--force") and given.before_dashes is None and len(operands) < 2:
        return [("changes", WHOLE_CHECKOUT)]
    if given.has("-b", "-B", "--track", "--detach", "--orphan"):
        return []
    if given.before_dashes:  # a commit stands before them
        return [("changes", path) for path in operands[given.before_dashes :]]
    return [("unstaged", path) for path in operands]


def _by_push(given: Arguments) -> Sequence[tuple[What, str]]:
    remote, *references = given.operands or ["the remote"]
    if given.has("--force", "--mirror"):
        return [("history", name) for name in [f"{remote}/{one}" for one in references] or [remote]]
    deleted = [one.lstrip(":") for one in references if given.has("--delete") or one[:1] == ":"]
    return [("reference", f"refs/remotes/{remote}/{name}") for name in deleted]
