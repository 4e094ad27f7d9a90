"""Line a recorded session's paths up with the checkout that is here now.

The session may have run on another machine, in a subfolder, or in a worktree that is gone.
"""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Sequence

from cuecard import places
from cuecard.calls.reading import call_event
from cuecard.clis.recording import Entry
from cuecard.core import paths
from cuecard.follow.history import Call, Prompt, Status, as_arguments
from cuecard.workspace import Layout

# Where hosts and people keep worktrees, such as `.claude/worktrees/NAME`.
_WORKTREE = re.compile(r".*/\.(?:(?!git/)[^/]+/)?worktrees/[^/]+")
_NAMED_IN_PROMPT = re.compile(r"<(?:cwd|uploaded_files)>\s*(/[^<\n]+?)\s*</")
_CHANGE_OF_FOLDER = re.compile(r"\s*cd\s+['\"]?(/[^\s;&|'\"]+)")
_NOT_A_PROJECT = re.compile(r"/$|/(tmp|dev|proc|etc|usr/(lib|bin|local))(/|$)|.*/site-packages")
_INSIDE_A_PROJECT = re.compile(r"(?<!^/usr)/(src|lib|tests?|docs|cmd|internal|packages)(/.*)?$")


class Checkouts:
    """The working trees of the project that a session has used, by their recorded paths."""

    def __init__(self, here: str, opening: Sequence[Entry], layout: Layout) -> None:
        """`here` is the project on this disk, and `opening` the session's first entries."""
        self._here, self._layout = paths.tidy(here), layout
        self._found: dict[str, str | None] = {}
        self.is_sure = True  # of the root. If not, no folder's name is known.
        folders = (entry.cwd for entry in opening if isinstance(entry, Status))
        self.first_cwd = next(filter(None, folders), paths.UNKNOWN)
        self.project = self._root(self.first_cwd, opening)  # empty if there is no clue to it
        self._roots = {paths.tidy(self.project).rstrip("/")} if self.project else set()
        if kept := _WORKTREE.match(paths.tidy(self.project)):  # it may lie in the main one
            self._roots.update(list(filter(self._is_namesake, _upward(kept[0])[:-1]))[-1:])

    def add(self, folder: str) -> None:
        """The session has shown that a folder is a worktree."""
        self._roots.add(self._whole(folder))
        self._found.clear()

    def root_of(self, path: str) -> str | None:
        """None outside the project's working trees, as far as they are known."""
        if path not in self._found:
            self._found[path] = self._find(self._whole(path))
        return self._found[path]

    def name(self, path: str) -> str:
        """What a file or folder is called in the project, whichever worktree it is in."""
        root = self.root_of(path)
        if root is None or root == self._whole(""):
            return path
        name = self._whole(path)[len(root) + 1 :]
        return f"{name or '.'}/" if path.endswith("/") else name

    def is_plain_folder(self, name: str) -> bool:
        """Whether the checkout here has this folder, and not as a repository of its own."""
        parts = name.split("/")
        folders = ["/".join([self._here, *parts[: depth + 1]]) for depth in range(len(parts))]
        return os.path.isdir(folders[-1]) and not any(os.path.lexists(f"{f}/.git") for f in folders)

    def _whole(self, path: str) -> str:
        return paths.tidy(paths.inside(self.project, path)).rstrip("/")

    def _find(self, path: str) -> str | None:
        known = max((r for r in self._roots if paths.is_under(path, r)), key=len, default=None)
        if path.startswith(paths.UNKNOWN) or "\0" in path or not self.project:
            return None
        kept = _WORKTREE.match(path)
        if kept and known and len(kept[0]) > len(known):
            # A worktree's name may have slashes, as its branch's has.
            deeper = (folder for folder in _upward(path) if len(folder) >= len(kept[0]))
            root = next((folder for folder in deeper if self._lines_up(path, folder)), kept[0])
            if not any(paths.is_under(other, root) and other != root for other in self._roots):
                return root
        if os.path.isdir(self.project):  # git can tell, of the worktrees that are still there
            root = self._layout.root_for(self.project, path)
            if paths.is_under(path, root) and len(root) > len(known or ""):
                return root
        return known

    def _root(self, cwd: str, opening: Sequence[Entry]) -> str:
        if cwd == paths.UNKNOWN:
            return _inferred(opening)
        if os.path.isabs(cwd) and os.path.isdir(cwd):
            return places.outermost_project(cwd)
        start, calls = paths.tidy(cwd), (one for one in opening if isinstance(one, Call))
        events = (call_event("", one.tool, as_arguments(one.args), {}, "", start) for one in calls)
        files = {file.absolute for event in events for file in event.files}
        kept = _WORKTREE.match(start)

        def support(root: str) -> tuple[int, int]:
            """The files that it puts in their place, and then the names of folders that fit."""
            placed = sum(self._lines_up(file, root) for file in files)
            return placed, self._is_namesake(root) + is_above(root)

        def is_above(root: str) -> bool:
            return root != start and os.path.isdir(self._here + start[len(root) :])

        supports = {root: support(root) for root in _upward(start) if not kept or kept[0] in root}
        most = max(supports.values(), default=(0, 0))
        best = [root for root in supports if supports[root] == most and any(most)]
        # If it worked on files and nothing fits, it may have begun above the project.
        self.is_sure = len(best) == 1 or not (best or files)
        return best[0] if len(best) == 1 and best[0] != start else cwd

    def _is_namesake(self, folder: str) -> bool:
        return posixpath.basename(folder) == posixpath.basename(self._here)

    def _lines_up(self, path: str, root: str) -> bool:
        """Whether the checkout here has that file, or at least its folder, if this is the root."""
        if not path.startswith(f"{root}/"):
            return False
        name = path[len(root) + 1 :]
        return os.path.exists(f"{self._here}/{posixpath.dirname(name) or name}")


def _inferred(entries: Sequence[Entry]) -> str:
    """The folder that a prompt names, or else the one that holds what the agent worked on."""
    folders: list[str] = []
    for entry in entries:
        if isinstance(entry, Prompt) and (named := _NAMED_IN_PROMPT.search(entry.text)):
            return named[1]
        if isinstance(entry, Call):
            folders += _folders(entry)
    # The deepest folder that holds nearly all of them, so that one stray file does not count.
    counts = Counter(above for folder in folders for above in _upward(folder))
    shared = [folder for folder, count in counts.items() if count >= 0.8 * len(folders)]
    return _INSIDE_A_PROJECT.sub("", max(shared, key=len, default=""))


def _folders(call: Call) -> list[str]:
    event = call_event("after_tool", call.tool, as_arguments(call.args), {}, "", "")
    folders = [posixpath.dirname(path) for path in event.paths if path.startswith("/")]
    if changed := _CHANGE_OF_FOLDER.match(event.command):
        folders.append(changed[1])
    return [posixpath.normpath(folder) for folder in folders if not _NOT_A_PROJECT.match(folder)]


def _upward(folder: str) -> list[str]:
    parts = folder[:1000].split("/")
    return ["/".join(parts[:length]) for length in range(2, len(parts) + 1)]
