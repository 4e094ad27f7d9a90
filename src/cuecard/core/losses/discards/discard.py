"""One thing that a command would throw away."""

from __future__ import annotations

from cuecard.core.matching.globs import any_match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    What = Literal[
        "files",  # these files, but no folder
        "trees",  # these files and folders, with all that is in them
        "changes",  # what was not committed in tracked files
        "unstaged",  # the same, but what was staged stays
        "untracked",
        "ignored",
        "branches",
        "stashes",
        "history",  # commits on a remote, or the reflog
    ]

WHOLE_CHECKOUT = ":/"  # as git spells it
UNTRACKED, IGNORED = "??", "!!"  # the letters of `git status`
# In place of those: a `.git` folder, or a file of a checkout within the checkout. Git's own
# commands leave these alone, and only a recursive delete takes them.
OUT_OF_REACH = "  "


class Discard:
    """`targets` are paths or globs from the command's folder, or else the names of git's things."""

    def __init__(
        self,
        what: What,
        targets: Sequence[str],
        names: Sequence[str] = (),
        *,
        spared: Sequence[str] = (),
        spares_new_folders: bool = False,
        is_doubtful: bool = False,
    ) -> None:
        self.what = what
        self.targets = targets
        self.names = names  # if there are any, only what has such a name goes, at any depth
        self.spared = spared  # names that stay
        self.spares_new_folders = spares_new_folders  # as `git clean` does without `-d`
        self.is_doubtful = is_doubtful  # there may be no such path, so only git can tell

    @property
    def is_delete(self) -> bool:
        return self.what in ("files", "trees")

    @property
    def takes_changes(self) -> bool:
        return self.what in ("changes", "unstaged")

    def reaches(self, target: str, file: str, letters: str) -> bool:
        """Whether it takes this file, which lies at or under one of its targets."""
        names = file.removeprefix(target + "/").split("/")
        if self.names and not any_match(self.names, names):
            return False
        if any_match(self.spared, [file, *names]):
            return False
        if self.what == "trees":
            return True
        if letters == OUT_OF_REACH:
            return False
        if self.what == "files":
            return file.count("/") == target.count("/") and target != "."
        if letters == UNTRACKED:
            return self.what == "untracked"
        if letters == IGNORED:
            return self.what == "ignored"
        is_unstaged = letters[1] != " "  # the second letter is about the working tree
        return self.what == "changes" or (self.what == "unstaged" and is_unstaged)
