"""Weigh what a call would discard: which of it is work that nothing else keeps?

Where git can be asked, `work.py` settles that file by file. Where it cannot, `guesses.py` judges.
"""

from __future__ import annotations

from cuecard.core.calls.paths import is_anchored, is_under, tidy
from cuecard.core.losses import origins
from cuecard.core.losses.discards import WHOLE_CHECKOUT, Discard, discards
from cuecard.core.losses.earlier import Earlier
from cuecard.core.losses.guesses import guessed_loss
from cuecard.core.losses.made_by_commands import makings_in
from cuecard.core.losses.making import is_trunk, may_be_new
from cuecard.core.losses.origins import BRANCH, STASH, place
from cuecard.core.losses.work import MAX_NAMED, Work
from cuecard.core.prose import is_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.calls.shell import Command
    from cuecard.core.events import Event
    from cuecard.core.scene import Scene

MAX_TARGETS = 200
_HISTORY_IN_GIT_FOLDER = ("", "*", "objects", "refs", "logs", "modules")


class Stakes:
    """Serves one call. `disposable` holds the globs for what can be made again."""

    def __init__(self, scene: Scene, event: Event, disposable: Sequence[str]) -> None:
        self.scene, self.event, self.facts = scene, event, scene.facts
        self.earlier = Earlier(scene, event)
        self.work = Work(scene, self.earlier, disposable)
        self.targets_left = MAX_TARGETS
        self.to_be_made = [
            place(scene, command, making.path)
            for command, making in makings_in(event)
            if not making.source
        ]

    def of_tool(self) -> list[str]:
        """What a host's own delete tool would lose."""
        lost = []
        for file in self.event.files:
            lost += self._lost_at(origins.path_of(self.scene, file), Discard("files", ()))
        return lost

    def of_commands(self) -> list[tuple[Command, list[str]]]:
        """Each command that would lose something, with the first few of those things."""
        line, found = self.event.commands, []
        for position, command in enumerate(line[:MAX_TARGETS]):
            lost = []
            for discard in discards(line, position):
                lost += self._lost_by(command, discard)
            if lost:
                found.append((command, lost))
            self.earlier.follow(position)
        return found

    def _lost_by(self, command: Command, discard: Discard) -> list[str]:
        folder = place(self.scene, command, ".")
        if discard.what in ("history", "branches", "stashes"):
            names = discard.targets[:MAX_NAMED]
            return [name for name in names if self._holds_work(discard, name, folder)]
        if discard.what in self.earlier.saved:
            return []
        lost: list[str] = []
        for target in discard.targets[: max(0, self.targets_left)]:
            self.targets_left -= 1
            path = place(self.scene, command, target)
            if target.startswith(WHOLE_CHECKOUT):
                from_root = target.removeprefix(WHOLE_CHECKOUT)
                path = tidy(f"{self._root_of(folder)}/{from_root}").rstrip("/") or "."
            if not (self._is_made_afresh(path) or self._undoes_script(path, discard)):
                lost += self._lost_at(path, discard)
            if discard.what == "trees":
                lost += self._moved_into(path, discard)
        return lost

    def _moved_into(self, folder: str, discard: Discard) -> list[str]:
        """What `mv src junk/ && rm -r junk` loses, which the disk still shows in its old place."""
        lost = []
        for source, new_place in self.earlier.moves[:MAX_NAMED]:
            if is_under(new_place, folder):
                lost += self._unsaved_work(source, discard, is_moved=True)
        return lost

    def _holds_work(self, discard: Discard, name: str, folder: str) -> bool:
        """Whether to lose a branch, a stash or some history is to lose work."""
        is_scratch = self.work.is_scratch(folder)
        if discard.what == "history":
            # A scratch clone may well push to the real remote.
            return not is_scratch or bool(self.facts.branch(folder))
        if is_scratch:
            return False
        if discard.what == "branches":
            return self._branch_holds_work(name, folder)
        return self._stash_holds_work(name, folder)

    def _branch_holds_work(self, name: str, folder: str) -> bool:
        # An answer about other branches names the trunk too: "all are merged into `main`".
        if is_named(self.scene.state.given_up, name) and not is_trunk(name):
            return False
        if self.work.is_disposable_branch(name):
            return False
        without_remote = name.partition("/")[2]
        if BRANCH + name in self.earlier.made or BRANCH + without_remote in self.earlier.made:
            return False
        return self.facts.has_own_commits(name, folder) is not False

    def _stash_holds_work(self, name: str, folder: str) -> bool:
        if self.earlier.stashed:  # `git stash && git stash drop`
            return bool(self._lost_at(self._root_of(folder), Discard("changes", ())))
        own_stashes = 1 if STASH in self.earlier.made else 0
        if own_stashes and name in ("stash@{0}", "0"):
            return False
        count = self.facts.stash_count(folder)
        return count is None or count > own_stashes

    def _root_of(self, folder: str) -> str:
        return self.facts.checkout_root(folder) or folder

    def _lost_at(self, path: str, discard: Discard) -> list[str]:
        if discard.is_doubtful and not self.facts.changed_at(path):
            return []  # a branch or a missing file, and no reason to ask git
        if self.earlier.keeps_all(path, discard) or self._is_wished_away(path, discard):
            return []
        if discard.is_delete and "/.git/" in f"/{path}/":
            return [path] if self._deletes_history(path, discard) else []
        if is_anchored(path) and self.work.is_scratch(path):
            return []
        return self._unsaved_work(path, discard)

    def _is_wished_away(self, path: str, discard: Discard) -> bool:
        """A main folder such as `src` is named too easily, and holds too much, to go on a word."""
        state = self.scene.state
        if discard.what == "untracked" and is_named(state.given_up, "untracked"):
            return True
        if discard.takes_changes or not may_be_new(path) or "/.git/" in f"/{path}/":
            return False
        return is_named(state.given_up, path)

    def _deletes_history(self, path: str, discard: Discard) -> bool:
        """For a path in `.git`. Its hooks, locks and settings hold no work."""
        if discard.what != "trees" or discard.names or self.work.is_scratch(path):
            return False
        within = f"/{path}/".partition("/.git/")[2]
        return within.partition("/")[0] in _HISTORY_IN_GIT_FOLDER and ".lock" not in within

    def _unsaved_work(self, path: str, discard: Discard, is_moved: bool = False) -> list[str]:
        lost = self.work.taken_at(path, discard, is_moved)
        return guessed_loss(self.work, path, discard) if lost is None else lost

    def _undoes_script(self, path: str, discard: Discard) -> bool:
        """To restore, by name, a file that a formatter has just rewritten is deliberate."""
        if not discard.takes_changes or path in self.earlier.made:
            return False
        has_extension = "." in path.rpartition("/")[2][1:] and "*" not in path
        is_file = has_extension or bool(self.facts.stamp(path))  # such as a built program
        return is_file and origins.may_be_rewritten(self.scene, path)

    def _is_made_afresh(self, path: str) -> bool:
        """In `rm -rf x && mkdir x`, the delete only makes sure of a clean start."""
        if self.facts.changed_at(path) or not may_be_new(path):
            return False
        return any(is_under(one, path) for one in self.to_be_made)
