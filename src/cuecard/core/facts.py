"""What the core may ask about the project. It reads no disk itself."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Mapping, Sequence

    from cuecard.core.events import File
    from cuecard.core.rules import Rule

REPO_STATES = ("uncommitted", "unpushed", "behind", "merged")
UNTRACKED, IGNORED = "??", "!!"  # as `git status` has them
CONFLICTS = ("UU", "AA", "UD", "DU", "AU", "UA")
SKIPPED = "S-"  # changed, but marked so that git's commands leave it alone
NESTED = "//"  # in place of those: the path is a checkout of its own


class Uncommitted:
    """A path that differs from the last commit.

    `status` has a letter for the index and one for the working tree, each "." if unchanged.
    `committed` is the digest of its text in the last commit, if it is in that.
    """

    __slots__ = ("committed", "status")

    def __init__(self, status: str, committed: str = "") -> None:
        self.status, self.committed = status, committed


class Work:
    """What git keeps and what it does not. This one knows nothing.

    Paths are as `Facts.real` gives them, and `root` is a checkout's.
    """

    def uncommitted(self, root: str) -> Mapping[str, Uncommitted] | None:
        """Of an ignored folder and of a checkout within this one, no file is listed."""
        return None

    def files_under(self, glob: str) -> list[tuple[str, str]] | None:
        """At least those that no commit has, each with its status, which is empty without git."""
        return None

    def digests(self, paths: Collection[str]) -> Mapping[str, str] | None:
        """What git would call each file's text. Files that are gone or empty are left out."""
        return None

    def in_git(self, root: str, with_index: bool) -> Collection[str] | None:
        """The digests of the texts in the newest commits and the stashes."""
        return None

    def only_in(self, root: str, reference: str) -> Collection[str] | None:
        """The digests of the commits and texts that nothing but a branch or a stash keeps."""
        return None

    def is_committed(self, root: str, digest: str) -> bool:
        """Whether one of the newest commits has this text. A stash does not count."""
        return False

    def set_aside(self, root: str) -> Collection[str]:
        """The digests of the texts that only stashes and other branches keep."""
        return ()

    def left_behind(self, root: str, tips: Sequence[str]) -> Collection[str]:
        """The paths that were changed by those former tips that no branch or stash has now."""
        return ()

    def saved_since(self, root: str, tips: Sequence[str]) -> Mapping[str, str]:
        """The paths that commits and stashes made since these tips change, with their digests."""
        return {}

    def as_merged(self, root: str) -> Collection[str]:
        """During a conflict: the digests of the texts as git's merge has left them."""
        return ()

    def has_own_filters(self, root: str) -> bool:
        """If so, git may keep a file under another digest than `digests` gives."""
        return False

    def tips(self, root: str) -> list[str]:
        """The digests of each branch's last commit, and of the stashes."""
        return []

    def git_stamp(self, root: str) -> list[int]:
        """Differs whenever the index, a branch or a stash may have changed."""
        return []

    def committed_since(self, path: str, since: int) -> bool:
        """Whether a commit made here after that time has changed a file."""
        return False

    def keep_copies(self, digests: Mapping[str, str]) -> None:
        """Copy files, each under its digest."""

    def lay_out_copies(self, digests: Mapping[str, str]) -> str:
        """The folder in which those copies now lie under their paths. Empty if there are none."""
        return ""


class Facts:
    """Knows nothing: None means "unknown". Subclasses answer what they can.

    Paths and folders are relative to the project ("" is its root), or absolute outside it.
    """

    problems: Sequence[str] = ()  # why some answers are unknown, for the person

    def now(self) -> int:
        """The time in nanoseconds, on the clock that stamps the files. 0 without a disk."""
        return 0

    def names(self, path: str) -> tuple[str, ...]:
        """What a path is called in the project, whichever worktree or link leads to it.

        The file's true name is last.
        """
        return (path,)

    def folder_name(self, folder: str) -> str:
        """A folder's true name."""
        return folder

    def real(self, path: str) -> str:
        """Absolute, with the links followed that lead to its folder."""
        return path

    def stamp(self, path: str) -> list[int]:
        """Differs whenever a file has changed. Empty if there is no such file."""
        return []

    def listing(self, folder: str) -> list[str]:
        """The names in a folder, sorted."""
        return []

    def branch(self, folder: str) -> str | None:
        """The branch that is checked out in a folder. Empty if none is."""
        return None

    def repo(self, folder: str, state: str) -> bool | None:
        """Whether the checkout around a folder is in one of `REPO_STATES`."""
        return None

    def exists(self, globs: Sequence[str], under: str = "", folder: str = "") -> bool | None:
        """Whether some file matches a glob, which is relative to `under`.

        `folder` is where the agent works, and so says which worktree is meant.
        """
        return None

    def committed(self, file: File) -> bool | None:
        """Whether a file is in the last commit."""
        return None

    def text(self, file: File) -> str | None:
        """What a file holds now."""
        return None

    def committed_text(self, file: File) -> str | None:
        """What a file held at the last commit. Empty if it is not in it."""
        return None

    def changed_lines(self, folder: str) -> Mapping[str, int] | None:
        """For each file with uncommitted changes, how many lines were added or removed."""
        return None

    def changed_files(self, folders: Iterable[str], since: int) -> Mapping[str, int]:
        """The files that were changed or deleted after that time, each with the time."""
        return {}

    def test_command(self, path: str) -> str | None:
        """The command that tests a file, or for "" the project. Empty if there are no tests."""
        return None

    def changed_at(self, path: str) -> int | None:
        """When a file or folder was last written, as `now` tells it. 0 if there is none."""
        return None

    def checkout_root(self, folder: str) -> str | None:
        """The top of the working tree around a folder. It is absolute."""
        return None

    def syntax_matches(self, pattern: str, path: str, text: str) -> list[tuple[int, str]] | None:
        """Where an ast-grep pattern is found in a text: the line, from 0, and the code."""
        return None

    def failure(self, rule: Rule, values: Mapping[str, Sequence[str]], folder: str) -> str | None:
        """Run a rule's command, and return its output if it fails."""
        return None

    def work(self) -> Work:
        return Work()
