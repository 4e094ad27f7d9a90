"""What a transcript shows of its project. The disk has moved on, or is another machine's."""

import re
from collections.abc import Callable, Mapping, Sequence

from cuecard.core.calls.arguments import Arguments
from cuecard.core.calls.habits import branch_after
from cuecard.core.calls.paths import is_anchored
from cuecard.core.calls.shell import Command
from cuecard.core.events import Event, File
from cuecard.core.losses.making import is_trunk, may_be_new
from cuecard.core.matching.globs import any_match
from cuecard.core.testing.languages import is_test_file, language_of_file
from cuecard.core.text import text_of
from cuecard.evidence.status import RecordedStatus
from cuecard.workspace import ParsingFacts

MAX_PATHS = 20_000
_LISTING_CHARS = 50_000
_LISTERS = ("ls", "find", "tree", "fd", "rg", "grep")
_LOOKERS = (*_LISTERS, "du", "wc", "diff")
_NAME = re.compile(r"[\w@+-]+(?:\.[\w@+-]+)*|(?<![\w.])\.[\w-]+")
_GIT_LISTERS = ("ls-files", "status", "diff", "show", "grep")
_PATH = re.compile(r"(?<![\w./@-])[\w./@-]{1,300}\.[A-Za-z]\w{0,9}(?![\w./(-])")
_TEST_FOLDER = re.compile(r"(?m)(?:^|[\s/])(?:tests?|__tests__|spec)(?:/|$)")
_CREATED = re.compile(r"(?i)\bcreated\b")
# The command that a language's tests most often have. A transcript seldom shows the project's own.
_USUAL_COMMANDS = {
    "python": "pytest",
    "javascript": "npm test",
    "go": "go test ./...",
    "rust": "cargo test",
    "ruby": "bundle exec rake",
    "dotnet": "dotnet test",
}


class RecordedFacts(ParsingFacts):
    """Learns from each finished call. What no call has shown so far is unknown."""

    def __init__(self, project: str) -> None:
        self._project = project.rstrip("/")
        self._branch: str | None = None
        self._paths: set[str] = set()  # known to exist
        self._made: set[str] = set()  # by the agent
        self._looked_at: set[str] = set()  # each name in the paths and branches that calls gave
        self._uncommitted: set[str] = set()  # made since its last commit
        self._tested: set[str] = set()  # languages with test files
        self._has_test_folder = False
        self._has_listed = False
        self._status = RecordedStatus()

    def on_branch(self, name: str) -> None:
        self._branch = name

    def saw(self, event: Event) -> None:
        self._status.saw(event)
        self._saw_names(event)
        for file in event.files:
            if event.ok is not False or file.done:
                self._saw_file(event, file)
        if _lists_files(event):
            self._saw_listing(text_of(event.output)[:_LISTING_CHARS])
        for command in event.commands if event.ok is not False else ():
            if command.words[:2] == ["git", "commit"]:
                self._uncommitted.clear()
            if (branch := branch_after(command)) is not None:
                self._branch = branch or None

    def branch(self, folder: str) -> str | None:
        return self._branch

    def exists(self, globs: Sequence[str], under: str = "", folder: str = "") -> bool | None:
        prefix = f"{under}/" if under else ""
        paths = [path.removeprefix(prefix) for path in self._paths if path.startswith(prefix)]
        return any_match(globs, paths) or None

    def unsaved(self, glob: str, skips: Callable[[str], bool]) -> Mapping[str, str] | None:
        listed = self._status.unsaved(glob)
        return {} if listed is None and self._seems_committed(glob) else listed

    def in_untracked_folder(self, path: str) -> bool | None:
        return self._status.in_untracked_folder(path)

    def committed(self, file: File) -> bool | None:
        return False if file.relative in self._uncommitted else None

    def has_own_commits(self, branch: str, folder: str) -> bool | None:
        """A guess: an agent that has looked at a branch knows where its commits are kept."""
        is_known = branch.rpartition("/")[2] in self._looked_at
        return False if is_known and not is_trunk(branch) else None

    def test_command(self, path: str) -> str | None:
        language = language_of_file(path) or min(self._tested, default="")
        found_there = self._paths - self._made
        # Go keeps its tests beside the code, so there a folder called `test` says nothing.
        seems_tested = self._has_test_folder and path in found_there and language != "go"
        if language in self._tested or seems_tested:
            return _USUAL_COMMANDS.get(language)
        # It has looked around or built several files, and all the code is its own: a new project.
        has_seen_enough = self._has_listed or len(self._made) > 1
        is_new = has_seen_enough and not any(map(language_of_file, found_there))
        return "" if is_new and not self._has_test_folder else None

    def _seems_committed(self, folder: str) -> bool:
        """A guess: in a git project, a minor folder that the agent has looked at holds no new work.

        A folder such as `src` is large enough to hold some that the agent has not seen.
        """
        if not self._branch or is_anchored(folder) or not may_be_new(folder):
            return False
        return folder.rpartition("/")[2] in self._looked_at

    def _saw_names(self, event: Event) -> None:
        """A call that deletes is no look, so that a hold is not lifted by an earlier one."""
        if len(self._looked_at) > MAX_PATHS:
            return
        texts = [file.relative for file in event.files if file.kind != "delete"]
        if event.kind == "search":
            texts += [text_of(value) for value in event.args.values()]
        for command in event.commands:
            if command.program in _LOOKERS or (command.program == "git" and not _forces(command)):
                texts += command.words[1:]
        self._looked_at.update(_NAME.findall(" ".join(texts)[:_LISTING_CHARS]))

    def _saw_file(self, event: Event, file: File) -> None:
        path = file.relative
        if file.kind == "delete":
            self._paths.discard(path)
            return
        if file.kind == "edit" and file.whole and path not in self._paths and _creates(event):
            self._made.add(path)
            self._uncommitted.add(path)
        self._add(path)

    def _saw_listing(self, output: str) -> None:
        self._has_listed = True
        self._has_test_folder = self._has_test_folder or bool(_TEST_FOLDER.search(output))
        for path in _PATH.findall(output):
            self._add(path.removeprefix(f"{self._project}/").removeprefix("./"))

    def _add(self, path: str) -> None:
        if path.startswith("/") and self._project:
            return
        if len(self._paths) < MAX_PATHS:
            self._paths.add(path)
        # A script that the agent has dropped into the root is no test suite.
        if is_test_file(path) and ("/" in path or path not in self._made):
            self._tested.add(language_of_file(path))


def _creates(event: Event) -> bool:
    if event.kind == "shell" or event.family == "patch":
        return True  # it does not say, but agents hardly ever overwrite a file unseen
    return bool(_CREATED.search(text_of(event.output)[:200]))


def _forces(command: Command) -> bool:
    return Arguments(command.words).has("--force", "--hard")


def _lists_files(event: Event) -> bool:
    for command in event.commands:
        is_git_listing = command.program == "git" and command.verb in _GIT_LISTERS
        if command.program in _LISTERS or is_git_listing:
            return True
    return event.kind == "search"
