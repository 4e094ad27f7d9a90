"""Run git so that it only reads, starts nothing that a folder's own settings name, and is brief.

A folder's `.git/config` may be a stranger's, as in an unpacked archive.
"""

from __future__ import annotations

import os
import time

from cuecard.workspace.layout import first_line, read_bytes
from cuecard.workspace.processes import ProgramError, output_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from cuecard.workspace.layout import Checkout

SECONDS_AN_EVENT = 2.5
_OPTIONS = ("--no-optional-locks", "--literal-pathspecs")
_SETTINGS = ("core.fsmonitor=false", f"core.hooksPath={os.devnull}", "core.splitIndex=false")
# A partial clone fetches what it lacks. Older gits know only the second.
_NO_FETCH = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
# Inside a git hook, these would point at another repository.
POINTERS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_IS_BARE = "must be run in a work tree"  # so there are no files to ask about
_PERSONS_SCOPES = ("system", "global", "command")


class GitProcess:
    """Serves one event. It asks nothing twice, and all its questions share one time limit."""

    def __init__(self, report: Callable[[str], None], seconds: float | None = None) -> None:
        self._report = report
        self._answers: dict[tuple[str, ...], str | None] = {}
        self._seconds = self._seconds_left = seconds or SECONDS_AN_EVENT
        self._own_filters: dict[str, list[str]] = {}  # by the root of their checkout

    def ask(
        self,
        checkout: Checkout,
        *words: str,
        given: str = "",
        index: str = "",
        may_fail: bool = False,
    ) -> str | None:
        """What a git command prints, or None. A failure is reported, unless it `may_fail`.

        `given` is its input, and `index` a file to use in place of the checkout's own.
        """
        key = (checkout.root, given, index, *words)
        if key not in self._answers:
            self._answers[key] = None
            if first_line(f"{checkout.git_folder}/HEAD"):  # else it is no repository
                self._answers[key] = self._answer(checkout, words, given, index, may_fail)
        return self._answers[key]

    def has_own_filters(self, checkout: Checkout) -> bool:
        """As the questions so far have shown."""
        return bool(self._own_filters.get(checkout.root))

    def _answer(
        self, checkout: Checkout, words: Sequence[str], given: str, index: str, may_fail: bool
    ) -> str | None:
        try:
            return self._run(checkout, words, self._filters_off(checkout), given, index)
        except TimeoutError:
            cause = f"`git {words[0]}` was cut off after {self._seconds} seconds"
        except (ProgramError, OSError, ValueError) as error:
            if isinstance(error, ProgramError) and (may_fail or _IS_BARE in str(error)):
                return None
            cause = str(error).partition("\n")[0].removeprefix("fatal: ") or "it failed"
        self._report(f"git gave no answer, so the reminders that ask it are silent: {cause}")
        return None

    def _filters_off(self, checkout: Checkout) -> list[str]:
        """Settings that undo the folder's own filters: programs that git would run on files."""
        if checkout.root not in self._own_filters:
            self._own_filters[checkout.root] = self._find_own_filters(checkout)
        names = self._own_filters[checkout.root]
        if any("=" in name for name in names):  # `-c` would take it for the name's end
            raise ValueError(f"{checkout.root} has a filter that cannot be switched off")
        return [f"{name}.{part}=" for name in names for part in ("clean", "process", "required")]

    def _find_own_filters(self, checkout: Checkout) -> list[str]:
        """Each as `filter.NAME`. A filter of the person's, such as Git LFS, is not among them."""
        if not _may_name_filters(checkout):
            return []
        fields = self._run(checkout, ("config", "-z", "--list", "--show-scope")).split("\0")
        return [
            setting.partition("\n")[0].rpartition(".")[0]
            for scope, setting in zip(fields[::2], fields[1::2], strict=False)
            if scope not in _PERSONS_SCOPES and setting.startswith("filter.")
        ]

    def _run(
        self,
        checkout: Checkout,
        words: Sequence[str],
        settings: Sequence[str] = (),
        given: str = "",
        index: str = "",
    ) -> str:
        program = git_program()
        if not program:
            raise OSError("it is not on PATH")
        if self._seconds_left <= 0:
            raise TimeoutError
        options = [word for setting in (*_SETTINGS, *settings) for word in ("-c", setting)]
        command = [program, "-C", checkout.root, *_OPTIONS, *options, *words]
        env = {name: value for name, value in os.environ.items() if name not in POINTERS}
        env |= _NO_FETCH | {"LC_ALL": "C"} | ({"GIT_INDEX_FILE": index} if index else {})
        began = time.monotonic()
        try:
            printed = output_of(command, env, os.fsencode(given), self._seconds_left)
        finally:
            self._seconds_left -= time.monotonic() - began
        return printed.decode("utf-8", "surrogateescape")


def git_program() -> str:
    """Empty if there is none. Never one in the working folder, where Windows would look first."""
    name = "git.exe" if os.name == "nt" else "git"
    paths = [os.path.join(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder)]
    return next((path for path in paths if os.path.isfile(path)), "")


def _may_name_filters(checkout: Checkout) -> bool:
    """Most settings cannot, and are spared a process."""
    text = read_bytes(f"{checkout.repository}/config")
    signs = (b"filter", b"include", b"worktreeconfig")
    return text is None or any(sign in text.lower() for sign in signs)
