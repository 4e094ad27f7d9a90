"""Play a commit as if an agent had made it: one edit of all its files, a stop, and the commands."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from cuecard.core.events import Event, File
from cuecard.core.globs import any_match
from cuecard.core.rules import Rulebook
from cuecard.core.update import Setup, State
from cuecard.step import Step, ToolResult
from cuecard.workspace import ParsingFacts
from cuecard.workspace.commits import Commit, Commits

_EDIT = ToolResult("Edit")
SHIPPING = ("git push", "gh pr create")


class _Facts(ParsingFacts):
    def __init__(self, commit: Commit, commits: Commits) -> None:
        self._changes = commit.changes
        self._files = cache(lambda: commits.files(commit))

    def committed(self, file: File) -> bool | None:
        change = self._changes.get(file.relative)
        return change.status not in "AR" if change else None

    def exists(self, globs: Sequence[str], under: str = "", folder: str = "") -> bool | None:
        prefix = f"{under}/" if under else ""
        inside = (path.removeprefix(prefix) for path in self._files() if path.startswith(prefix))
        return any_match(globs, inside)

    def changed_lines(self, folder: str) -> Mapping[str, int] | None:
        return {path: (one.added + one.removed).count("\n") for path, one in self._changes.items()}


class _CommitStep(Step):
    files: Sequence[File] = ()

    def _read(self, name: str, call: ToolResult) -> Event:
        event = super()._read(name, call)
        if call is _EDIT:
            event.files = self.files
        return event


def play(
    commit: Commit,
    commits: Commits,
    book: Rulebook,
    project: str,
    is_generated: Callable[[str], bool],
) -> Step:
    """Of a generated file only the name counts, as nobody wrote its text by hand."""
    setup = Setup(commit.hash, project, project)
    step = _CommitStep(book, State(), _Facts(commit, commits), setup)
    step.files = [_file(path, commit, project, is_generated(path)) for path in commit.changes]
    # The order of the edits is unknown, so each is judged with all of them in the history.
    step.after_tools([_EDIT])
    step.before_tool(_EDIT)
    step.stop("")
    calls = [ToolResult("Bash", {"command": line}) for line in lines(commit)]
    for call in calls:
        step.before_tool(call)
    step.after_tools(calls)
    return step


def lines(commit: Commit) -> list[str]:
    return [f"git commit -m {shlex.quote(commit.message)}", *SHIPPING]


def _file(path: str, commit: Commit, project: str, is_generated: bool) -> File:
    change = commit.changes[path]
    file = File("delete" if change.status == "D" else "edit", path, "", project, project)
    if not is_generated:
        file.text, file.replaced = change.added, change.removed
    return file
