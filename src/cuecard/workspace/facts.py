"""The core's questions, answered from this machine.

Most events ask only for a file's name and stamp, so the other answers are imported when needed.
"""

from __future__ import annotations

import os
import stat
import time

from cuecard.core.facts import Facts
from cuecard.core.text import decoded
from cuecard.workspace.layout import absolute, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from cuecard.core.events import File
    from cuecard.core.facts import Work
    from cuecard.core.rules import Rule
    from cuecard.workspace.git import Git
    from cuecard.workspace.layout import Checkout, Layout

MAX_TEXT_BYTES = 2 * 1024 * 1024


class ParsingFacts(Facts):
    """Knows nothing of the project, but can parse a text."""

    def syntax_matches(self, pattern: str, path: str, text: str) -> list[tuple[int, str]] | None:
        from cuecard.workspace import syntax

        return syntax.matches(pattern, path, text)


class Workspace(ParsingFacts):
    """Serves one event, and remembers its slow answers in case the step is run again."""

    _git: Git | None = None
    _work: Work | None = None
    _checks_deadline = 0.0
    keeps_copies = True

    def __init__(self, project: str, layout: Layout) -> None:
        layout.refresh()
        self.project = project
        self.layout = layout
        self._checked: dict[str, str | None] = {}

    @property
    def git(self) -> Git:
        if self._git is None:
            from cuecard.workspace.git import Git

            self._git = Git(self.note_problem)
        return self._git

    def note_problem(self, problem: str) -> None:
        self.problems = [*self.problems, problem]

    def absolute(self, path: str) -> str:
        return absolute(self.project, path)

    def now(self) -> int:
        return time.time_ns()

    def names(self, path: str) -> tuple[str, ...]:
        return self.layout.names(self.project, path)

    def folder_name(self, folder: str) -> str:
        if not folder or "\0" in folder:
            return folder
        name = self.layout.name_of(self.project, self.absolute(folder))
        return folder if name is None else name.rstrip("/")

    def real(self, path: str) -> str:
        folder, _, name = self.absolute(path).rpartition("/")
        return path if "\0" in path else f"{self.layout.real(folder or '/').rstrip('/')}/{name}"

    def stamp(self, path: str) -> list[int]:
        try:
            found = os.stat(self.absolute(path))
        except (OSError, ValueError):
            return []
        return [found.st_mtime_ns, found.st_size] if stat.S_ISREG(found.st_mode) else []

    def listing(self, folder: str) -> list[str]:
        try:
            return sorted(os.listdir(self.absolute(folder)))
        except (OSError, ValueError):
            return []

    def branch(self, folder: str) -> str | None:
        checkout = self.checkout(folder)
        return self.git.branch(checkout) if checkout else None

    def repo(self, folder: str, state: str) -> bool | None:
        from cuecard.workspace import branches

        checkout = self.checkout(folder)
        return branches.is_in_state(self.git, checkout, state) if checkout else None

    def exists(self, globs: Sequence[str], under: str = "", folder: str = "") -> bool | None:
        from cuecard.workspace import search

        return search.exists(self, globs, under, folder)

    def committed(self, file: File) -> bool | None:
        tracked = self.in_checkout(file)
        return self.git.is_committed(*tracked) if tracked else None

    def text(self, file: File) -> str | None:
        return self.read(file.absolute or file.relative)

    def committed_text(self, file: File) -> str | None:
        tracked = self.in_checkout(file)
        return self.git.committed_text(*tracked) if tracked else None

    def changed_lines(self, folder: str) -> Mapping[str, int] | None:
        from cuecard.workspace import changes

        return changes.changed_lines(self, folder)

    def changed_files(self, folders: Iterable[str], since: int) -> Mapping[str, int]:
        from cuecard.workspace import changes

        return changes.changed_files(self, folders, since)

    def test_command(self, path: str) -> str | None:
        from cuecard.workspace.testing import find_test_command

        return find_test_command(self.project, path)

    def changed_at(self, path: str) -> int | None:
        try:
            return os.lstat(self.absolute(path)).st_mtime_ns or 1
        except (FileNotFoundError, NotADirectoryError):
            return 0
        except (OSError, ValueError):
            return None

    def checkout_root(self, folder: str) -> str | None:
        checkout = self.checkout(folder)
        return checkout.root if checkout else None

    def work(self) -> Work:
        if self._work is None:
            from cuecard.workspace.work import GitWork

            self._work = GitWork(self)
        return self._work

    def failure(self, rule: Rule, values: Mapping[str, Sequence[str]], folder: str) -> str | None:
        from cuecard.workspace import trust  # slow to import

        checkout = self.layout.root_for(self.project, self.absolute(folder))
        command = rule.source, rule.run, rule.scope
        if not (rule.trusted or trust.is_trusted(self.project, *command, checkout)):
            raise PermissionError("its command is off until you have seen it: run `cuecard trust`")
        from cuecard.workspace import checks  # slower still

        root = os.path.join(checkout, rule.scope)
        # The history remembers files that have been deleted since, and a linter fails on those.
        if left := [p for p in values.get("files", ()) if os.path.lexists(os.path.join(root, p))]:
            values = {**values, "file_path": left[:1], "files": left}
        key = repr((rule.run, values, root))
        if key not in self._checked:
            if not self._checks_deadline:
                self._checks_deadline = time.monotonic() + checks.TIME_LIMIT_SECONDS
            seconds = self._checks_deadline - time.monotonic()
            self._checked[key] = checks.failure(rule.run, values, root, seconds)
        return self._checked[key]

    def checkout(self, folder: str) -> Checkout | None:
        """None also where a shell variable hides which folder is meant."""
        if _has_variable(self.absolute(folder)) or "\0" in folder:
            return None
        return self.layout.checkout(self.absolute(folder))

    def in_checkout(self, file: File) -> tuple[Checkout, str] | None:
        """A file's checkout, and its path there."""
        place = self.absolute(file.absolute or file.relative)
        if "\\" in file.path and os.name != "nt" and self.stamp(file.path):
            place = self.absolute(file.path)  # its backslash is no Windows separator
        if (file.position >= 0 and _has_variable(place)) or "\0" in place:
            return None
        place = self.layout.real(place)
        checkout = self.layout.checkout(place.rpartition("/")[0])
        return (checkout, place.removeprefix(f"{checkout.root}/")) if checkout else None

    def read(self, path: str) -> str | None:
        """None for what is no text file of a usual size."""
        stamp = self.stamp(path)
        if not stamp or stamp[1] > MAX_TEXT_BYTES:
            return None
        data = read_bytes(self.absolute(path), MAX_TEXT_BYTES)
        if data is None:
            return None
        text = decoded(data)
        return None if "\0" in text else text.replace("\r\n", "\n")


def _has_variable(path: str) -> bool:
    """For a path from a command line. Its `$` may also be part of a real name: `routes/$id.tsx`."""
    before, dollar, after = path.rpartition("$")
    return bool(dollar) and not os.path.lexists(before + dollar + after.partition("/")[0])
