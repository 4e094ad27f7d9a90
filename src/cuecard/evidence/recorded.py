"""What a transcript shows of its project. The disk has moved on, or is another machine's."""

import re
from collections.abc import Sequence

from cuecard.calls.arguments import Arguments
from cuecard.calls.effects import branch_after
from cuecard.calls.languages import is_test_file, language_of_file
from cuecard.core.events import Command, Event, File
from cuecard.core.globs import any_match
from cuecard.core.paths import UNKNOWN, folder_in, inside, is_absolute
from cuecard.core.text import text_of
from cuecard.evidence.checkouts import Checkouts
from cuecard.workspace import ParsingFacts

MAX_PATHS = 20_000
_LISTING_CHARS = 50_000
_LISTERS = ("ls", "find", "tree", "fd", "rg", "grep")
_GIT_LISTERS = ("ls-files", "status", "diff", "show", "grep")
_PATH = re.compile(r"(?<![\w./@-])[\w./@-]{1,300}\.[A-Za-z]\w{0,9}(?![\w./(-])")
_TEST_FOLDER = re.compile(r"(?m)(?:^|[\s/])(?:tests?|__tests__|spec)(?:/|$)")
_LISTED_WORKTREE = re.compile(r"(?m)^(?:worktree (/.+)|(/\S+) +[0-9a-f]{7,} [\[(].*)$")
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

    def __init__(self, checkouts: Checkouts) -> None:
        self._checkouts = checkouts
        self._project = checkouts.project.rstrip("/")
        self._branches: dict[str, str | None] = {}  # by checkout
        self._stood_in: set[str] = set()  # the folders for which a host has named a branch
        self._paths: set[str] = set()  # known to exist
        self._made: set[str] = set()  # by the agent
        self._uncommitted: set[str] = set()  # made since its last commit
        self._tested: set[str] = set()  # languages with test files
        self._has_test_folder = False
        self._has_listed = False

    def on_branch(self, cwd: str, name: str) -> None:
        """Git has a branch in one worktree only. A host may go on naming it in the next."""
        holders = (folder for folder, branch in self._branches.items() if branch == name)
        if not any(folder == self._checkouts.root_of(folder) for folder in holders):
            folder = folder_in(self._checkouts.project, cwd, "")
            self._stood_in.add(folder)
            self._branches[self._checkout(folder)] = name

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
                # If its checkout is in doubt, so is the branch of the one around it.
                self._branches.pop(self._checkouts.root_of(command.folder) or "", None)
                self._branches[self._checkout(command.folder)] = branch or None
            if command.program == "git" and "worktree" in command.words:
                self._saw_worktrees(command, text_of(event.output))

    def names(self, path: str) -> tuple[str, ...]:
        if self._checkouts.first_cwd == UNKNOWN:
            path = path.removeprefix(f"{UNKNOWN}/")  # a file is taken to be named from the root
        return (self._checkouts.name(path),)

    def folder_name(self, folder: str) -> str:
        name = self._checkouts.name(folder)
        return name if self._checkouts.is_sure or is_absolute(name) else UNKNOWN

    def branch(self, folder: str) -> str | None:
        return self._branches.get(self._checkout(folder))

    def checkout_root(self, folder: str) -> str | None:
        root = self._checkouts.root_of(folder)
        return root if root == self._checkout(folder) else None

    def _checkout(self, folder: str) -> str:
        """A command's folder that is not here now may have been a checkout of its own."""
        checkouts = self._checkouts
        root, name = checkouts.root_of(folder), checkouts.name(folder)
        is_plain = not name or is_absolute(folder) or checkouts.is_plain_folder(name)
        return root if root and (is_plain or folder in self._stood_in) else folder

    def _saw_worktrees(self, command: Command, output: str) -> None:
        if not self._checkouts.root_of(command.folder):
            return  # they are another repository's
        given = Arguments(command.words)
        if given.name == "git worktree add" and given.operands:
            self._checkouts.add(folder := inside(command.folder, given.operands[0]))
            branch = given.value("-b", "-B")
            self._branches[self._checkout(folder)] = (
                branch if branch and "$" not in branch else None
            )
        elif given.name == "git worktree list":
            for listed in _LISTED_WORKTREE.finditer(output[:_LISTING_CHARS]):
                self._checkouts.add(listed[1] or listed[2])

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
