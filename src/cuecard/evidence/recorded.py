"""What a transcript shows of its project. The disk has moved on, or is another machine's."""

import re
from collections.abc import Sequence

from cuecard.calls.effects import branch_after
from cuecard.calls.languages import is_test_file, language_of_file
from cuecard.core.cues import Cue
from cuecard.core.events import Event, File
from cuecard.core.globs import any_match
from cuecard.core.text import text_of
from cuecard.workspace import ParsingFacts

MAX_PATHS = 20_000
_LISTING_CHARS = 50_000
_LISTERS = ("ls", "find", "tree", "fd", "rg", "grep")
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
        self._uncommitted: set[str] = set()  # made since its last commit
        self._tested: set[str] = set()  # languages with test files
        self._has_test_folder = False
        self._has_listed = False
        self.shadowed: list[tuple[Cue, bool]] = []

    def take_in(self, shadowed: Sequence[tuple[Cue, bool]]) -> None:
        self.shadowed += shadowed

    def on_branch(self, name: str) -> None:
        self._branch = name

    def saw(self, event: Event) -> None:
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

    def committed(self, file: File) -> bool | None:
        return False if file.relative in self._uncommitted else None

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


def _lists_files(event: Event) -> bool:
    for command in event.commands:
        is_git_listing = command.program == "git" and command.verb in _GIT_LISTERS
        if command.program in _LISTERS or is_git_listing:
            return True
    return event.kind == "search"
