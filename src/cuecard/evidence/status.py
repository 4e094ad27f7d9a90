"""What a transcript's `git status` calls show of the work that was in no commit."""

import re

from cuecard.core.calls.arguments import Arguments
from cuecard.core.calls.paths import is_anchored, is_under
from cuecard.core.calls.shell import Command
from cuecard.core.events import Event
from cuecard.core.matching.globs import matches
from cuecard.core.text import text_of

_SHORT = re.compile(r"(?m)^(\?\?|[ MADRU]?[MADRU] ?) (?:\S+ -> )?(\S+)$")
_TRACKED = re.compile(r"(?m)^\s+(modified|new file|renamed|both modified): +(?:\S+ -> )?(\S+)$")
_UNTRACKED = re.compile(r"(?m)^\t(\S+)$")
_LONG_BEGINNINGS = ("On branch ", "HEAD detached ")


class RecordedStatus:
    """Keeps the files that every status has listed. One that turns up later is the agent's."""

    def __init__(self) -> None:
        self._files: dict[str, str] | None = None
        self._added: list[str] = []  # paths that the next commit will take

    def saw(self, event: Event) -> None:
        for command in event.commands if event.ok is not False else ():
            self._follow_commits(command)
        listed = _listed(event)
        if listed is None:
            return
        if self._files is not None:
            listed = {path: letters for path, letters in listed.items() if path in self._files}
        self._files = listed

    def _follow_commits(self, command: Command) -> None:
        if command.program != "git" or command.folder or not self._files:
            return
        if command.verb == "add":
            given = Arguments(command.words)
            self._added += given.operands or (["."] if given.has("--all") else [])
        elif command.verb == "commit":
            self._files = {
                path: letters
                for path, letters in self._files.items()
                if not any(is_under(path, one) for one in self._added)
            }
            self._added = []

    def unsaved(self, glob: str) -> dict[str, str] | None:
        """See `Facts.unsaved`."""
        if self._files is None or is_anchored(glob):
            return None
        found = {}
        for path, letters in self._files.items():
            if glob == "." or matches(glob, path) or matches(glob + "/*", path):
                found[path.rstrip("/")] = letters
            elif path.endswith("/") and glob.startswith(path):  # within an untracked folder
                found[glob] = letters
        return found

    def in_untracked_folder(self, path: str) -> bool | None:
        if self._files is None:
            return None
        return any(one.endswith("/") and f"{path}/".startswith(one) for one in self._files)


def _listed(event: Event) -> dict[str, str] | None:
    """The files in the output of a call with a whole `git status` at the root."""
    statuses = [command for command in event.commands if command.words[:2] == ["git", "status"]]
    if not statuses or event.ok is False:
        return None
    command, output = statuses[-1], text_of(event.output)
    given = Arguments(command.words)
    if command.folder or command.then == "|" or command.writes or given.operands:
        return None
    if given.has("-s", "--short", "--porcelain"):
        return {path: letters.rjust(2)[-2:] for letters, path in _SHORT.findall(output)}
    if not any(beginning in output for beginning in _LONG_BEGINNINGS):
        return None
    tracked = {path: "AM" if how == "new file" else " M" for how, path in _TRACKED.findall(output)}
    return tracked | dict.fromkeys(_UNTRACKED.findall(output), "??")
