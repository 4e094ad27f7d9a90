"""Where uncommitted work is, by git's account. `core.facts.Work` says what each answer means."""

from __future__ import annotations

import os
from itertools import islice

from cuecard import places
from cuecard.core.facts import NESTED, Uncommitted, Work
from cuecard.core.paths import is_under
from cuecard.data.files import MADE_BY_TOOLS
from cuecard.workspace import copies
from cuecard.workspace.git import DIGEST_CHARS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

    from cuecard.workspace.facts import Workspace
    from cuecard.workspace.git import Status
    from cuecard.workspace.layout import Checkout

MAX_WALKED = 2000  # files, where there is no git
_NEWEST = "--max-count=100"  # commits
_PATHS_A_COMMAND = 100


class GitWork(Work):
    """Serves one event, and works nothing out twice."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._project = workspace, workspace.project
        self._layout, self._git = workspace.layout, workspace.git
        self._listed: dict[str, dict[str, Uncommitted] | None] = {}
        self._digests: dict[str, str] = {}
        self._objects: dict[tuple[str, ...], set[str] | None] = {}

    def uncommitted(self, root: str) -> Mapping[str, Uncommitted] | None:
        if root not in self._listed:
            checkout = self._checkout(root)
            status = self._git.status(checkout) if checkout and checkout.root == root else None
            self._listed[root] = None if status is None else self._as_files(root, status)
        return self._listed[root]

    def _as_files(self, root: str, status: Status) -> dict[str, Uncommitted]:
        files, ours = {}, self._layout.real(places.state_folder()) + "/"
        for name, file in status.items():
            path = f"{root}/{name.rstrip('/')}"
            if path.startswith(ours):
                continue  # a home folder may be a checkout
            if not name.endswith("/"):
                files[path] = file
            elif os.path.lexists(f"{path}/.git"):
                files[path] = Uncommitted(NESTED)
        return files

    def files_under(self, glob: str) -> list[tuple[str, str]] | None:
        path = glob.partition("*")[0].rpartition("/")[0] if "*" in glob else glob
        checkout = self._checkout(path)
        if checkout is None:
            return [(one, "") for one in islice(_walk(path), MAX_WALKED)]
        files = self.uncommitted(checkout.root) or {}
        return [(one, file.status) for one, file in files.items() if is_under(one, path)]

    def digests(self, paths: Collection[str]) -> Mapping[str, str] | None:
        """Git makes them, since it may change line ends on a text's way into a commit."""
        by_root: dict[str, list[str]] = {}
        for path in dict.fromkeys(paths):
            if path not in self._digests and _has_text(path):
                checkout = self._checkout(os.path.dirname(path)) or self._checkout(self._project)
                by_root.setdefault(checkout.root if checkout else "", []).append(path)
        for root, todo in by_root.items():
            for start in range(0, len(todo), _PATHS_A_COMMAND):
                batch = todo[start : start + _PATHS_A_COMMAND]
                names = [path.removeprefix(f"{root}/") for path in batch]
                answer = self._ask(root, "hash-object", "--", *names)
                if answer is None:
                    return None
                self._digests.update(zip(batch, _ids(answer), strict=True))
        return {path: self._digests[path] for path in paths if path in self._digests}

    def in_git(self, root: str, with_index: bool) -> Collection[str] | None:
        if not os.path.lexists(f"{root}/.git"):  # it is gone, or the file is in no checkout
            project = self._checkout(self._project)
            root = project.root if project else root
        starts = ["--all", *self._stashes(root), *(["--indexed-objects"] if with_index else [])]
        return self._reached(root, _NEWEST, *starts)

    def only_in(self, root: str, reference: str) -> Collection[str] | None:
        if reference == "refs/stash":
            starts = self._stashes(root)
        else:
            starts = [] if self._is_kept_another_way(root, reference) else [reference]
        name = "refs/stash" if reference.startswith("stash") else reference
        return self._reached(root, *starts, "--not", f"--exclude={name}", "--all") if starts else ()

    def is_committed(self, root: str, digest: str) -> bool:
        if not self._ask(root, "rev-parse", f"--disambiguate={digest}"):
            return False  # most texts are new, and this spares the long list
        return digest in (self._reached(root, _NEWEST, "--exclude=refs/stash", "--all") or ())

    def set_aside(self, root: str) -> Collection[str]:
        starts = ("--branches", *self._stashes(root))
        return self._reached(root, _NEWEST, *starts, "--not", "HEAD") or ()

    def left_behind(self, root: str, tips: Sequence[str]) -> Collection[str]:
        present = self.tips(root)
        gone = [tip for tip in tips if tip not in present]
        return self._changed_by(root, gone, "--all", *self._stashes(root)) if gone else ()

    def saved_since(self, root: str, tips: Sequence[str]) -> Mapping[str, str]:
        return self._changed_by(root, self.tips(root), "--remotes", *tips)

    def _changed_by(self, root: str, tips: Sequence[str], *but: str) -> dict[str, str]:
        """The files that some commits change, each with its newest digest."""
        starts = [*tips, *(f"{tip}^3" for tip in tips)]  # a stash has its untracked files there
        as_diffs = ("-z", "--raw", "--no-abbrev", "--no-renames", "--root", "-m", "--first-parent")
        options = (*as_diffs, "--format=", "--no-show-signature", "--ignore-missing", _NEWEST)
        answer = self._ask(root, "log", *options, *starts, "--not", *but, "--") if tips else ""
        fields = (answer or "").split("\0")
        changed: dict[str, str] = {}
        for about, name in zip(fields[::2], fields[1::2], strict=False):
            changed.setdefault(f"{root}/{name}", about.split()[3][:DIGEST_CHARS])
        return changed

    def as_merged(self, root: str) -> Collection[str]:
        return self._reached(root, "AUTO_MERGE") or ()

    def has_own_filters(self, root: str) -> bool:
        checkout = self._checkout(root)
        return checkout is not None and self._git.has_own_filters(checkout)

    def _is_kept_another_way(self, root: str, reference: str) -> bool:
        if not reference.startswith("stash"):
            # A branch whose upstream is gone was merged there, most often squashed.
            upstream = self._ask(root, "for-each-ref", "--format=%(upstream:track)", reference)
            return upstream == "[gone]\n"
        has_untracked_files = self._ask(
            root, "rev-parse", "--revs-only", f"{reference}^3", may_fail=True
        )
        options = ("--numstat", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty")
        is_applied = self._ask(root, "diff-index", *options, reference, "--", may_fail=True) == ""
        return is_applied and not has_untracked_files

    def tips(self, root: str) -> list[str]:
        return [*_ids(self._ask(root, "rev-parse", "--branches") or ""), *self._stashes(root)]

    def git_stamp(self, root: str) -> list[int]:
        """Git writes through a lock file beside what it changes, which sets that folder's time."""
        checkout = self._checkout(root)
        if checkout is None:
            return []
        folders = (checkout.git_folder, checkout.repository, f"{checkout.repository}/refs")
        return [os.stat(folder).st_mtime_ns for folder in folders if os.path.isdir(folder)]

    def committed_since(self, path: str, since: int) -> bool:
        checkout = self._checkout(os.path.dirname(path))
        if checkout is None:
            return False
        return path.removeprefix(f"{checkout.root}/") in self._git.committed_since(checkout, since)

    def keep_copies(self, digests: Mapping[str, str]) -> None:
        self._copy(copies.keep, digests)

    def lay_out_copies(self, digests: Mapping[str, str]) -> str:
        return self._copy(copies.lay_out, digests) or ""

    def _copy(
        self, write: Callable[[Mapping[str, str]], str | None], digests: Mapping[str, str]
    ) -> str | None:
        """Without copies, a discard can still be held and a loss told."""
        is_wanted = digests and self._workspace.keeps_copies
        if is_wanted and not places.may_be_shipped(copies.folder(), self._project):
            try:
                return write(digests)
            except OSError as error:
                self._workspace.note_problem(f"no copy of uncommitted work can be kept: {error}")
        return None

    def _stashes(self, root: str) -> list[str]:
        checkout = self._checkout(root)
        signs = ("logs/refs/stash", "reftable")  # without either there is none, and no need to ask
        if not (checkout and any(os.path.exists(f"{checkout.repository}/{s}") for s in signs)):
            return []
        words = ("rev-list", "--walk-reflogs", "refs/stash", "--")
        return _ids(self._ask(root, *words, may_fail=True) or "")

    def _reached(self, root: str, *words: str) -> set[str] | None:
        key = (root, *words)
        if key not in self._objects:
            options = ("--objects", "--no-object-names", "--missing=allow-any")
            answer = self._ask(root, "rev-list", *options, *words, "--", may_fail=True)
            self._objects[key] = None if answer is None else set(_ids(answer))
        return self._objects[key]

    def _ask(self, root: str, *words: str, may_fail: bool = False) -> str | None:
        checkout = self._checkout(root)
        return self._git.ask(checkout, *words, may_fail=may_fail) if checkout else None

    def _checkout(self, folder: str) -> Checkout | None:
        return self._layout.checkout(folder) if folder and "\0" not in folder else None


def _has_text(path: str) -> bool:
    is_plain = os.path.isfile(path) and not os.path.islink(path) and os.access(path, os.R_OK)
    return is_plain and os.path.getsize(path) > 0


def _walk(path: str) -> Iterator[str]:
    if os.path.islink(path):
        return
    if os.path.isfile(path):
        yield path
    for folder, subfolders, names in islice(os.walk(path), MAX_WALKED):
        subfolders[:] = [name for name in subfolders if name not in MADE_BY_TOOLS]
        yield from (f"{folder.replace(os.sep, '/')}/{name}" for name in names)


def _ids(answer: str) -> list[str]:
    return [line[:DIGEST_CHARS] for line in answer.split()]
