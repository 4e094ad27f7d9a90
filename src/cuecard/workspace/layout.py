"""Which checkout a folder is in, and what a path is called once links and worktrees are undone.

Every call with a file asks this, so it reads git's files itself and starts no process.
"""

from __future__ import annotations

import os
import time

from cuecard.core.paths import is_outside

RECHECK_SECONDS = 1.0


class Checkout:
    """A git working tree. All the worktrees of a repository have the same `repository`."""

    __slots__ = ("git_folder", "repository", "root")

    def __init__(self, root: str) -> None:
        self.root = root
        self.git_folder = f"{root}/.git"
        pointer = first_line(self.git_folder)  # in a worktree or submodule, `.git` is a file
        if pointer.startswith("gitdir: "):
            self.git_folder = os.path.join(root, pointer.removeprefix("gitdir: "))
        shared = first_line(f"{self.git_folder}/commondir")
        self.repository = os.path.realpath(os.path.join(self.git_folder, shared))


class Layout:
    """Remembers its answers for a second."""

    def __init__(self) -> None:
        self._real: dict[str, str] = {}
        self._checkouts: dict[str, Checkout | None] = {}
        self._names: dict[tuple[str, str], tuple[str, ...]] = {}
        self._due = 0.0

    def refresh(self) -> None:
        if time.monotonic() >= self._due:
            self._real, self._checkouts, self._names = {}, {}, {}
            self._due = time.monotonic() + RECHECK_SECONDS

    def real(self, folder: str) -> str:
        """With links followed, and with forward slashes."""
        real = self._real.get(folder)
        if real is None:
            real = self._real[folder] = os.path.realpath(folder).replace(os.sep, "/")
        return real

    def checkout(self, folder: str) -> Checkout | None:
        """The innermost one around a folder, which need not exist yet."""
        checkouts, folder = self._checkouts, self.real(folder)
        if folder not in checkouts:
            root = folder
            while root and not os.path.lexists(f"{root}/.git"):
                root = root.rpartition("/")[0]
            checkouts[folder] = Checkout(root) if root else None
        return checkouts[folder]

    def root_for(self, project: str, folder: str) -> str:
        """The project's folder in the worktree that holds another folder."""
        real = self.real(project)
        ours, theirs = self.checkout(project), self.checkout(folder)
        if ours and theirs and ours.repository == theirs.repository:
            return theirs.root + real.removeprefix(ours.root)
        return real

    def name_of(self, project: str, folder: str) -> str | None:
        """A folder relative to the project, with a final slash. None if it lies outside."""
        root, real = self.root_for(project, folder).rstrip("/") + "/", self.real(folder) + "/"
        return real.removeprefix(root) if real.startswith(root) else None

    def names(self, project: str, path: str) -> tuple[str, ...]:
        """What a path is called in the project, with its true name last."""
        names = self._names.get((project, path))
        if names is None:
            names = self._names[project, path] = self._find_names(project, path)
        return names

    def _find_names(self, project: str, path: str) -> tuple[str, ...]:
        if not path or "\0" in path:
            return (path,)
        given = absolute(project, path).rstrip("/")
        # On Windows this also gives the name in the letter case that it has on the disk.
        place = self.real(given) if os.name == "nt" or os.path.islink(given) else given
        folder, _, name = place.rpartition("/")
        in_project = self.name_of(project, folder or "/")
        if in_project is None:
            return (path,)
        true_name = in_project + name + ("/" if path.endswith("/") else "")
        if true_name == path:
            return (path,)
        # A link is one more name for a file. A worktree's folder is no part of any name.
        through_link = place != given or self.real(folder) != folder
        return (path, true_name) if through_link else (true_name,)


def absolute(project: str, path: str) -> str:
    path = os.path.expanduser(path) if path.startswith("~") else path  # `~$a.doc` stays a name
    return path if is_outside(path) or os.path.isabs(path) else f"{project}/{path}"


def read_bytes(path: str, limit: int = -1) -> bytes | None:
    """None if it cannot be read, or is no regular file, as a pipe would keep us waiting."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            return file.read(limit)
    except OSError:
        return None


def first_line(path: str) -> str:
    return os.fsdecode((read_bytes(path, 4096) or b"").partition(b"\n")[0]).strip()
