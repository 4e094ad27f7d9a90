"""Questions for git. Without git, or if it fails or is slow, the answer is None: unknown."""

from __future__ import annotations

import os
import time

from cuecard.workspace.layout import first_line
from cuecard.workspace.processes import output_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.workspace.layout import Checkout

SECONDS_AN_EVENT = 2.5
# Read only, and start nothing that a repository's own settings name.
_OPTIONS = ("--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false")
# Inside a git hook, these would point at another repository.
_POINTERS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_BRANCH = "ref: refs/heads/"


class Git:
    """Serves one event. It asks nothing twice, and all its questions share one time limit."""

    def __init__(self) -> None:
        self._answers: dict[tuple[str, ...], bytes | None] = {}
        self._seconds_left = SECONDS_AN_EVENT

    def ask(self, checkout: Checkout, *words: str, given: str = "") -> str | None:
        """What a git command prints, with `given` as its input."""
        key = (checkout.root, given, *words)
        if key not in self._answers:
            self._answers[key] = self._run(checkout, words, given)
        answer = self._answers[key]
        return None if answer is None else answer.decode("utf-8", "surrogateescape")

    def branch(self, checkout: Checkout) -> str | None:
        head = first_line(f"{checkout.git_folder}/HEAD")
        if head == _BRANCH + ".invalid":  # the references are in a table that only git reads
            answer = self.ask(checkout, "branch", "--show-current")
            return None if answer is None else answer.strip()
        if not head:
            return None
        return head.removeprefix(_BRANCH) if head.startswith(_BRANCH) else ""

    def is_committed(self, checkout: Checkout, path: str) -> bool | None:
        if "\n" in path:
            return None
        answer = self.ask(checkout, "cat-file", "--batch-check", given=f"HEAD:{path}\n")
        return None if answer is None else not answer.endswith(" missing\n")

    def committed_text(self, checkout: Checkout, path: str) -> str | None:
        if "\n" in path:
            return None
        answer = self.ask(checkout, "cat-file", "--batch", given=f"HEAD:{path}\n")
        return None if answer is None else answer.partition("\n")[2].removesuffix("\n")

    def files(self, checkout: Checkout) -> list[str] | None:
        """All that are not ignored."""
        return _split(self.ask(checkout, "ls-files", "-z", "-co", "--exclude-standard"))

    def status(self, checkout: Checkout) -> dict[str, tuple[str, str]] | None:
        """The uncommitted paths, each with two letters for its state and its committed text's id.

        An ignored folder and a checkout within this one are one path each, with a final slash.
        """
        options = ("-z", "-uall", "--ignored=matching", "--no-renames", "--ignore-submodules=none")
        lines = _split(self.ask(checkout, "status", "--porcelain=v2", *options))
        if lines is None:
            return None
        found = {}
        for line in lines:
            if line[0] in "?!":
                found[line[2:]] = (line[0] * 2, "")
            elif line[0] in "1u":  # a change, or a conflict
                fields = line.split(" ", 8 if line[0] == "1" else 10)
                _, letters, submodule, *_, path = fields
                committed = fields[6 if line[0] == "1" else 8]
                found[f"{path}/" if submodule[0] == "S" else path] = (letters, committed)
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
        return _split(self.ask(checkout, "log", *options, f"--since=@{since // 10**9}")) or []

    def changed_lines(self, checkout: Checkout) -> dict[str, int] | None:
        """Added and removed lines by file, against the last commit. Binary files have none."""
        options = ("--numstat", "-z", "--find-renames", "--no-ext-diff", "--no-textconv")
        rows = _split(self.ask(checkout, "diff-index", *options, "HEAD", "--"))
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

    def _run(self, checkout: Checkout, words: tuple[str, ...], given: str) -> bytes | None:
        program = git_program()
        if not (program and self._seconds_left > 0 and first_line(f"{checkout.git_folder}/HEAD")):
            return None
        command = [program, "-C", checkout.root, *_OPTIONS, *words]
        env = {name: value for name, value in os.environ.items() if name not in _POINTERS}
        began = time.monotonic()
        try:
            return output_of(command, env, os.fsencode(given), self._seconds_left)
        except (OSError, ValueError):
            return None
        finally:
            self._seconds_left -= time.monotonic() - began


def git_program() -> str:
    """Empty if there is none. Never one in the working folder, where Windows would look first."""
    name = "git.exe" if os.name == "nt" else "git"
    paths = [os.path.join(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder)]
    return next((path for path in paths if os.path.isfile(path)), "")


def _split(answer: str | None) -> list[str] | None:
    return None if answer is None else [part for part in answer.split("\0") if part]
