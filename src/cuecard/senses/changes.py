"""An edit counts however it was made. This finds those that no call shows, such as a script's.

Asking git after every call would be slow. So only the times are noted at which such a call began
and ended. Before a commit and at a stop git is asked once, and each changed file is put down to
the call that was running when it was written. That keeps history in order: a script that ran
before the tests is not taken for an untested change.
"""

from __future__ import annotations

from cuecard.calls.reading import call_event, may_run_scripts
from cuecard.core import history
from cuecard.core.paths import is_under
from cuecard.core.update import Sense, append, put, stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import TypedDict

    from cuecard.core.events import Event, File
    from cuecard.core.rules import Rule

    class Script(TypedDict):
        """A call that could write files without naming them. Times are in nanoseconds."""

        began: int
        ended: int
        clock: int
        folder: str
        line: str
        restores: bool  # git put other versions back, which is no edit


MAX_SCRIPTS = 64
MAX_LINE_CHARS = 200
MAX_EDITED = 256
MAX_NOTICED = 1000
_LAG = 50_000_000  # the clock that stamps files runs a little behind


class Changes(Sense):
    scripts: Sequence[Script] = stored(())  # whose edits have not been looked for yet
    writing_since = stored(0)  # when such a call began, while it runs
    noticed_until = stored(0)  # changes on disk up to this time are accounted for
    # When a call last visibly wrote a file. A deleted path ends in a slash.
    edited: Mapping[str, int] = stored({})

    @staticmethod
    def is_needed_by(rule: Rule) -> bool:
        return any(clause.counts_edits for clause in rule.clauses)

    def start(self) -> None:
        self.noticed_until = self.noticed_until or self.update.facts.now()

    def prompt(self, text: str) -> None:
        """What is on the disk by now is not the agent's to answer for."""
        self._start_afresh(self.update.facts.now())
        self.writing_since = 0

    def before_tool(self, event: Event) -> None:
        """A commit or a stash hides the changes, so this is the last chance to look."""
        if any(one.program == "git" and one.verb in ("commit", "stash") for one in event.commands):
            self._notice()

    def will_run(self, event: Event) -> None:
        self.start()
        # Calls that run side by side share the first one's start.
        now = 0 if self.writing_since else self.update.facts.now()
        if now and may_run_scripts(event, self.update.book.settings.tests):
            self.writing_since = now

    def after_tools(self, events: Sequence[Event]) -> None:
        now = self.update.facts.now()
        if not now:
            return
        self.noticed_until = self.noticed_until or now
        began = self.writing_since or self.noticed_until
        for event in events:
            if may_run_scripts(event, self.update.book.settings.tests):
                event._began, self.writing_since = began, 0  # for a subagent's parent too
                self._note_script(event, now)
        self._note_visible_edits(events, now)

    def delegated(self, event: Event) -> None:
        now = self.update.facts.now()
        if event._began:
            self._note_script(event, now)
        if now:
            self.noticed_until = self.noticed_until or event._began or now
            self._note_visible_edits([event], now)

    def stop(self, event: Event) -> None:
        if not self.update.setup.parent:  # a subagent's parent will look
            self._notice()

    def _note_script(self, event: Event, now: int) -> None:
        from cuecard.calls.effects import restores_files, scripts_in

        # In `cd worktree && make && cd .. && ls`, the place to look is where `make` ran.
        writers = scripts_in(event.commands, self.update.book.settings.tests)
        script: Script = {
            "began": event._began,
            "ended": now,
            "clock": self.state.clock,
            "folder": writers[-1].folder if writers else event.folder,
            "line": event.command[:MAX_LINE_CHARS],
            "restores": any(map(restores_files, event.commands)),
        }
        self.scripts = append(self.scripts, script, MAX_SCRIPTS)

    def _note_visible_edits(self, events: Sequence[Event], now: int) -> None:
        """They have been counted, and must not count again when git shows them."""
        if not (self.scripts or self.writing_since):
            self.noticed_until = now  # every edit so far was seen
            return
        for event in events:
            for file in event.files[:MAX_EDITED]:
                if file.kind in ("edit", "delete") and (event.ok is not False or file.done):
                    key = file.on_disk.rstrip("/") + "/" if file.kind == "delete" else file.on_disk
                    self.edited = put(self.edited, key, now, MAX_EDITED)

    def _notice(self) -> None:
        """They count in history, but fire nothing: to run a generator is not to edit by hand."""
        update, scripts = self.update, self.scripts
        folders = sorted({script["folder"] for script in scripts if not script["restores"]})
        if not folders:
            return
        looked_at = update.facts.now()
        changed = update.facts.changed_files(folders, self.noticed_until)
        written: list[list[File]] = [[] for _ in scripts]
        for path, time in changed.items():
            for script, files in zip(scripts, written, strict=True):
                if script["began"] - _LAG <= time <= script["ended"]:
                    files += self._unseen(path, time) if len(files) < MAX_NOTICED else []
                    break
        self._start_afresh(looked_at)
        for script, files in zip(scripts, written, strict=True):
            if files and not script["restores"]:
                self._count(script, files)

    def _unseen(self, path: str, time: int) -> list[File]:
        """The file, unless a call has visibly made that change or a later one."""
        if self.update.facts.changed_at(path) == 0:
            deleted = [key for key in self.edited if key.endswith("/")]
            kind, was_seen = "delete", any(is_under(path, key) for key in deleted)
        else:
            kind, was_seen = "edit", self.edited.get(path, 0) >= time
        return [] if was_seen else [self.update.file(path, kind)]

    def _count(self, script: Script, files: list[File]) -> None:
        """The event keeps the call's line, so that a reminder can leave out a formatter's edits."""
        update, project = self.update, self.update.setup.project
        event = call_event("after_tool", "shell", {"command": script["line"]}, {}, project, project)
        event.noticed, event.folder, event.files = True, script["folder"], files
        update.locate(event)
        update.seen.append(event)
        rules = update.book.concerned(event)
        history.close(update, history.record(update, rules, event, script["clock"]))

    def _start_afresh(self, now: int) -> None:
        self.noticed_until, self.edited, self.scripts = now, {}, ()
