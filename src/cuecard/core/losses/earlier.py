"""What the earlier commands of a line will have done by the time a later one runs.

The disk cannot show it yet: in `git stash && git reset --hard`, nothing is stashed so far.
"""

from __future__ import annotations

from cuecard.core.calls.arguments import Arguments
from cuecard.core.calls.paths import is_under
from cuecard.core.losses.discards import IGNORED, OUT_OF_REACH, UNTRACKED
from cuecard.core.losses.made_by_commands import origin_after
from cuecard.core.losses.making import makings, new_branch
from cuecard.core.losses.origins import BRANCH, MAX_PATHS, NEW, STASH, path_of, place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.calls.shell import Command
    from cuecard.core.events import Event
    from cuecard.core.losses.discards import Discard
    from cuecard.core.scene import Scene


class Earlier:
    def __init__(self, scene: Scene, event: Event) -> None:
        self.scene, self.event = scene, event
        self.made = dict(scene.state.made)
        self.moves: list[tuple[str, str]] = []  # from where, and to where
        self.saved: set[str] = set()  # the kinds of discard that would find nothing left to take
        self.stashed = False  # the newest stash holds what is in the working tree now
        self._added_all = False
        self._added: list[str] = []  # paths that are staged, and not yet committed
        self._copied: list[str] = []  # paths whose content is now somewhere else too
        self._changes_kept: list[str] = []  # likewise, but only that of tracked files

    def follow(self, position: int) -> None:
        command = self.event.commands[position]
        if command.words:
            given = Arguments(command.words)
            self._follow_makings(command)
            if given.program == "git" and given.name != "git mv":
                self._follow_git(command, given)
            else:
                self._copied += self._places(command, _copied_by(given))
        for file in self.event.files:
            if file.position == position and file.kind == "edit":
                path = path_of(self.scene, file)
                if self.scene.facts.changed_at(path) == 0:
                    self.made.setdefault(path, NEW.row())

    def keeps_all(self, path: str, discard: Discard) -> bool:
        """Whether all that a discard takes at or under a path will be kept elsewhere."""
        kept = list(self._copied)
        if discard.what != "changes":  # which takes what is staged too
            kept += self._added
        if discard.takes_changes:
            kept += self._changes_kept
        return any(is_under(path, one) for one in kept)

    def keeps_file(self, path: str, letters: str, discard: Discard) -> bool:
        """The same for one file, with the letters that `git status` gives it."""
        if self.keeps_all(path, discard):
            return True
        if not discard.is_delete or letters in (IGNORED, OUT_OF_REACH):
            return False
        if letters == UNTRACKED:
            return "untracked" in self.saved
        return "changes" in self.saved or any(is_under(path, one) for one in self._changes_kept)

    def _follow_makings(self, command: Command) -> None:
        for making in makings(command)[:MAX_PATHS]:
            path = place(self.scene, command, making.path)
            origin = origin_after(self.scene, self.event, command, making, self.made)
            if origin and (making.source or not self.scene.facts.changed_at(path)):
                self.made[path] = origin.row()
            if making.source:
                self.moves.append((place(self.scene, command, making.source), path))

    def _follow_git(self, command: Command, given: Arguments) -> None:
        for branch in (new_branch(command), *_branches_kept(given)):
            if branch:
                self.made[BRANCH + branch] = NEW.row()
        if given.verb == "stash":
            self._follow_stash(command, given)
        elif given.verb == "diff" and command.writes and _prints_patch(given):
            paths = [word for word in given.operands if word != "HEAD"]
            if paths:
                self._changes_kept += self._places(command, paths)
            else:
                self.saved |= {"changes", "unstaged"} if given.operands else {"unstaged"}
        elif given.verb == "add" and (given.has("--all") or "." in given.operands):
            self._added_all = True
            self.saved |= {"unstaged", "untracked"}
        elif given.verb == "add" and given.has("--update") and not given.operands:
            self._added_all = True
            self.saved.add("unstaged")
        elif given.verb == "add" and not given.flags:
            self._added += self._places(command, given.operands)
        elif given.verb == "commit":
            self._copied += self._added + self._places(command, given.operands)
            self._added = []
            if given.has("--all") or self._added_all:
                self.saved |= {"changes", "unstaged"}

    def _follow_stash(self, command: Command, given: Arguments) -> None:
        pushes = given.name in ("git stash", "git stash push")
        takes_untracked = given.has("--include-untracked", "--all")
        if pushes and given.operands:
            kept = self._copied if takes_untracked else self._changes_kept
            kept += self._places(command, given.operands)
        elif pushes or given.name == "git stash save":
            self.stashed = True
            self.saved |= {"changes", "unstaged"}
            if takes_untracked:
                self.saved.add("untracked")
        elif given.name in ("git stash pop", "git stash apply"):
            self.stashed, self.saved, self._changes_kept = False, set(), []
            self.made[STASH] = NEW.row()

    def _places(self, command: Command, paths: Sequence[str]) -> list[str]:
        return [place(self.scene, command, path) for path in paths[:MAX_PATHS]]


def _copied_by(given: Arguments) -> list[str]:
    """The paths that a command copies, moves or packs."""
    if given.name in ("cp", "mv", "git mv", "rsync"):
        return [path.removesuffix("/*") for path in given.operands[:-1]]
    if given.name == "tar" and given.operands:
        is_old_style = given.operands[0].startswith("c")  # `tar czf`
        return given.operands if is_old_style or given.has("-c", "--create") else []
    return given.operands if given.name == "zip" else []


def _branches_kept(given: Arguments) -> list[str]:
    """Those whose commits a git command keeps elsewhere too, so that they are not needed."""
    if given.verb == "merge":
        return given.operands
    if given.verb == "branch" and given.has("--delete") and not given.has("--force"):
        return given.operands  # git refuses unless they are merged
    if given.verb in ("branch", "tag", "push") and not given.has("--delete", "--dry-run"):
        return given.operands[1:]  # the first is the new name, or the remote
    return []


def _prints_patch(given: Arguments) -> bool:
    """Unlike `git diff --stat`."""
    return set(given.flags) <= {"--binary", "--no-color"}
