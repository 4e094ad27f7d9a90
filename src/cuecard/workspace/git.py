"""Questions for git. Without git, or if it fails or is slow, the answer is None: unknown."""

from __future__ import annotations

import os

from cuecard.core.facts import IGNORED, NESTED, SKIPPED, Uncommitted
from cuecard.workspace.git_process import GitProcess
from cuecard.workspace.layout import Checkout, first_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

Status = dict[str, Uncommitted]
DIGEST_CHARS = 20  # of git's ids
_BRANCH = "ref: refs/heads/"
SUBMODULE = "160000"  # its mode
_ASSUMED, _SKIPPED = "hs", "Ss"  # the letters for assume-unchanged and skip-worktree
# Within a submodule git would obey that one's settings, so each is asked by itself.
_NOT_WITHIN = "--ignore-submodules=dirty"


class Git(GitProcess):
    """Paths are relative to the checkout."""

    def __init__(self, report: Callable[[str], None]) -> None:
        super().__init__(report)
        self._statuses: dict[str, Status | None] = {}
        self._marks: dict[str, list[str]] = {}

    def branch(self, checkout: Checkout) -> str | None:
        head = first_line(f"{checkout.git_folder}/HEAD")
        if head == _BRANCH + ".invalid":  # the references are in a table that only git reads
            answer = self.ask(checkout, "branch", "--show-current")
            return None if answer is None else answer.strip()
        if not head:
            return None
        return head.removeprefix(_BRANCH) if head.startswith(_BRANCH) else ""

    def is_committed(self, checkout: Checkout, path: str) -> bool | None:
        entry = self._committed_entry(checkout, path)
        return None if entry is None else bool(entry)

    def committed_text(self, checkout: Checkout, path: str) -> str | None:
        entry = self._committed_entry(checkout, path)
        return entry and self.ask(checkout, "cat-file", "blob", entry.split()[2], may_fail=True)

    def has_commits(self, checkout: Checkout) -> bool | None:
        answer = self.ask(checkout, "rev-parse", "--revs-only", "HEAD")
        return None if answer is None else bool(answer)

    def _committed_entry(self, checkout: Checkout, path: str) -> str | None:
        """From the tree alone, since a partial clone may lack the file's text."""
        entry = self.ask(checkout, "ls-tree", "HEAD", "--", path, may_fail=True)
        return "" if entry is None and self.has_commits(checkout) is False else entry

    def files(self, checkout: Checkout) -> list[str] | None:
        """All that are not ignored."""
        return _split(self.ask(checkout, "ls-files", "-z", "-co", "--exclude-standard"))

    def status(self, checkout: Checkout) -> Status | None:
        """The uncommitted paths.

        An ignored folder and a checkout within this one are one path each, with a final slash.
        """
        if checkout.root not in self._statuses:
            self._statuses[checkout.root] = self._read_status(checkout)
        return self._statuses[checkout.root]

    def _read_status(self, checkout: Checkout) -> Status | None:
        options = ("-z", "-uall", "--ignored=matching", "--no-renames", _NOT_WITHIN)
        lines = _split(self._ask_of_all_files(checkout, "status", "--porcelain=v2", *options))
        if lines is None:
            return None
        found = {}
        for line in lines:
            if line[0] in "?!":
                found[line[2:]] = Uncommitted(line[0] * 2)
            elif line[0] in "1u":  # a change, or a conflict
                fields = line.split(" ", 8 if line[0] == "1" else 10)
                _, letters, submodule, *_, path = fields
                committed = fields[6 if line[0] == "1" else 8][:DIGEST_CHARS]
                found[f"{path}/" if submodule[0] == "S" else path] = Uncommitted(letters, committed)
        for path in self._marked(checkout, _SKIPPED):
            if path in found:
                found[path].status = SKIPPED
        for path in self._submodules(checkout):
            within = self.status(Checkout(f"{checkout.root}/{path}")) or {}
            if any(file.status != IGNORED for file in within.values()):
                found.setdefault(f"{path}/", Uncommitted(NESTED))
        return found

    def committed_since(self, checkout: Checkout, since: int) -> list[str]:
        """The files of the commits made after a time in nanoseconds."""
        try:
            # Git's own times are whole seconds, and every `git commit` writes this file.
            if os.stat(f"{checkout.git_folder}/COMMIT_EDITMSG").st_mtime_ns < since:
                return []
        except OSError:
            return []
        options = ("-z", "--name-only", "--no-renames", "--format=", "--no-show-signature", "-50")
        words = ("log", *options, f"--since=@{since // 10**9}")
        return _split(self.ask(checkout, *words, may_fail=True)) or []  # it may have no commit

    def changed_lines(self, checkout: Checkout) -> dict[str, int] | None:
        """Added and removed lines by file, against the last commit. Binary files have none."""
        if not self.has_commits(checkout):
            return None
        options = ("--numstat", "-z", "--find-renames", "--no-ext-diff", "--no-textconv")
        words = ("diff-index", *options, _NOT_WITHIN, "HEAD", "--")
        rows = _split(self._ask_of_all_files(checkout, *words))
        if rows is None:
            return None
        lines, remaining = {}, iter(rows)
        for row in remaining:
            added, removed, path = row.split("\t", 2)
            if not path:  # a renamed file: its old and its new name follow
                _, path = next(remaining), next(remaining)
            if added != "-":
                lines[path] = int(added) + int(removed)
        return lines

    def _ask_of_all_files(self, checkout: Checkout, *words: str) -> str | None:
        """Git does not look at files that its index marks, so ask with a copy that marks none."""
        assumed = self._marked(checkout, _ASSUMED)
        skipped = _present(checkout.root, self._marked(checkout, _SKIPPED))
        if not (assumed or skipped):
            return self.ask(checkout, *words)
        import shutil
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            # With its time, by which git knows the files that it must read.
            index = shutil.copy2(f"{checkout.git_folder}/index", f"{folder}/index")
            for mark, paths in (("assume-unchanged", assumed), ("skip-worktree", skipped)):
                unmark = ("update-index", f"--no-{mark}", "-z", "--stdin")
                self.ask(checkout, *unmark, given="\0".join(paths), index=index)
            return self.ask(checkout, *words, index=index)

    def _submodules(self, checkout: Checkout) -> list[str]:
        """Those that are checked out. A link could lead in a circle."""
        if not _may_have_submodules(checkout):
            return []
        entries = _split(self.ask(checkout, "ls-files", "-z", "--stage")) or []
        paths = [entry.partition("\t")[2] for entry in entries if entry.startswith(SUBMODULE)]
        folders = {path: os.path.normpath(f"{checkout.root}/{path}") for path in paths}
        return [
            path
            for path, folder in folders.items()
            if os.path.realpath(folder) == folder and os.path.lexists(f"{folder}/.git")
        ]

    def _marked(self, checkout: Checkout, letters: str) -> list[str]:
        """The paths that `git ls-files -v` shows with one of these letters."""
        if checkout.root not in self._marks:
            listing = "\0" + (self.ask(checkout, "ls-files", "-z", "-v") or "")
            has_marks = listing.count("\0H ") < listing.count("\0") - 1  # most indexes have none
            self._marks[checkout.root] = listing.split("\0")[1:-1] if has_marks else []
        return [entry[2:] for entry in self._marks[checkout.root] if entry[0] in letters]


def _may_have_submodules(checkout: Checkout) -> bool:
    """Whether their mode is anywhere in the index's files. That is quicker than to list it."""
    mode, folder = int(SUBMODULE, 8).to_bytes(4), checkout.git_folder
    for name in os.listdir(folder):
        if name == "index" or name.startswith("sharedindex."):
            with open(f"{folder}/{name}", "rb") as file:
                if mode in file.read():
                    return True
    return False


def _present(root: str, paths: list[str]) -> list[str]:
    """Without what a sparse checkout leaves out, which is mostly whole folders."""
    folders = {path.rpartition("/")[0] for path in paths}
    there = {folder for folder in folders if os.path.isdir(f"{root}/{folder}")}
    return [p for p in paths if p.rpartition("/")[0] in there and os.path.lexists(f"{root}/{p}")]


def _split(answer: str | None) -> list[str] | None:
    return None if answer is None else [part for part in answer.split("\0") if part]
