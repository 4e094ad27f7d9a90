"""`file-changed`: someone else changed a file that the agent read or wrote.

A change is only reported when the agent cannot have made it. After a call that could write
anywhere (a script, a subagent), the files are taken as they then are.
"""

from __future__ import annotations

from cuecard.calls.reading import may_run_scripts
from cuecard.core.paths import is_under
from cuecard.core.text import digest
from cuecard.core.update import Sense, put, stored
from cuecard.senses.changes import Changes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from cuecard.core.events import Event, File

MAX_WATCHED = 64
MAX_REPORTED = 10
MAX_PATH_CHARS = 512


class Watching(Sense):
    signals = ("file-changed",)
    needs = ("changes",)

    watched: Mapping[str, Sequence[int]] = stored({})  # file → its time, size and digest

    def prompt(self, text: str) -> None:
        self._compare([], is_agents_turn=False)

    def notice(self, text: str) -> None:
        self._compare([])

    def will_run(self, event: Event) -> None:
        """The last look before the agent writes. A parallel call may report back in between."""
        self._compare([])
        written = [file for file in event.files if file.kind != "read"]
        kept = [path for path in self.watched if not _is_among(path, written)]
        self.watched = {path: self.watched[path] for path in kept}

    def after_tools(self, events: Sequence[Event]) -> None:
        self._compare(events)

    def _compare(self, finished: Sequence[Event], is_agents_turn: bool = True) -> None:
        """Compare the watched files with the disk, given the calls that have just finished."""
        files = [file for event in finished for file in event.files]
        earlier = self.watched
        if not (files or earlier) or not self.update.facts.now():
            return
        watched: dict[str, Sequence[int]] = {}
        changed = []
        for path, before in earlier.items():
            if stamp := self._stamp(path, before):
                watched[path] = stamp
            if _differ(before, stamp) and not _is_among(path, files):
                changed.append(path)
        if changed and not (is_agents_turn and self._may_be_the_agents(finished)):
            self.update.raise_signal("file-changed", {"files": changed[:MAX_REPORTED]})
            for path in changed:  # said once, until the agent looks again
                watched.pop(path, None)
        for file in files:
            path = file.on_disk
            if len(path) < MAX_PATH_CHARS and (known := watched.get(path) or self._stamp(path)):
                watched = put(watched, path, known, MAX_WATCHED)
        self.watched = watched

    def _may_be_the_agents(self, finished: Sequence[Event]) -> bool:
        tests = self.update.book.settings.tests
        is_running = bool(Changes(self.update).writing_since)
        return is_running or any(may_run_scripts(event, tests) for event in finished)

    def _stamp(self, path: str, earlier: Sequence[int] = ()) -> Sequence[int]:
        """Time and size, and a digest of the text, which is read only if those two have changed."""
        facts = self.update.facts
        stamp = facts.stamp(path)
        if not stamp:
            return []
        if stamp == list(earlier[:2]):
            return earlier
        text = facts.text(self.update.file(path, "read"))
        return stamp if text is None else [*stamp, digest(text)]


def _is_among(path: str, files: Sequence[File]) -> bool:
    """To delete, move or copy over a folder is to do so with all that is in it."""
    for file in files:
        takes_folders = file.kind in ("edit", "delete")
        if path == file.on_disk or (takes_folders and is_under(path, file.on_disk)):
            return True
    return False


def _differ(earlier: Sequence[int], now: Sequence[int]) -> bool:
    """A file that was saved unchanged has a new time, but has not changed."""
    have_digests = len(earlier) == len(now) == 3
    if have_digests:
        return earlier[-1] != now[-1]
    return list(earlier) != list(now)
