"""What the core may ask about the project. It reads no disk itself."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence

    from cuecard.core.events import File
    from cuecard.core.matching.rules import Rule


class Facts:
    """Knows nothing: None means "unknown". Subclasses answer what they can.

    Paths and folders are relative to the project ("" is its root), or absolute outside it.
    """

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

    def stamp(self, path: str) -> list[int]:
        """Differs whenever a file has changed. Empty if there is no such file."""
        return []

    def listing(self, folder: str) -> list[str]:
        """The names in a folder, sorted."""
        return []

    def branch(self, folder: str) -> str | None:
        """The branch that is checked out in a folder. Empty if none is."""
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
        """The top of the working tree around a folder. The project's own root is "."."""
        return None

    def unsaved(self, glob: str, skips: Callable[[str], bool]) -> Mapping[str, str] | None:
        """The files at or under a path that are in no commit as they are now.

        Each has the two letters of `git status`. A repository's `.git` is among them, with two
        spaces. `skips` rules out untracked and ignored ones.
        """
        return None

    def in_untracked_folder(self, path: str) -> bool | None:
        """Whether a path is or lies in a folder of which git tracks nothing."""
        return None

    def committed_since(self, file: File, since: int) -> bool | None:
        """Whether a commit made after that time has changed a file."""
        return None

    def has_own_commits(self, branch: str, folder: str) -> bool | None:
        """Whether a branch, such as `fix` or `origin/fix`, has commits that no other keeps."""
        return None

    def stash_count(self, folder: str) -> int | None:
        return None

    def syntax_matches(self, pattern: str, path: str, text: str) -> list[tuple[int, str]] | None:
        """Where an ast-grep pattern is found in a text: the line, from 0, and the code."""
        return None

    def failure(self, rule: Rule, values: Mapping[str, Sequence[str]], folder: str) -> str | None:
        """Run a rule's command, and return its output if it fails."""
        return None
