"""When the agent ran something that can write files without naming them, such as a script.

A file's time then tells who wrote it. `edits.py` uses that to find the edits that no call shows,
and `losses/` to tell the agent's files from a person's.
"""

from __future__ import annotations

from cuecard.core.calls.habits import may_write_anywhere, restores_files
from cuecard.core.matching.globs import any_match
from cuecard.core.plan import jobs
from cuecard.core.state import append

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.calls.shell import Command
    from cuecard.core.events import Event
    from cuecard.core.scene import Scene
    from cuecard.core.state import RunRow, State

MAX_RUNS = 64
MAX_LINE_CHARS = 200

# Who wrote the files that changed during a run.
SCRIPT = "script"  # a command of the agent's
TESTS = "tests"  # likewise, but it leaves reports and no edits
GIT = "git"  # it puts back versions that may be anyone's
ANYONE = "anyone"  # a person may have too: a subagent ran, or nobody told us when the call began


class ScriptRun:
    """One such call. Times are in nanoseconds."""

    __slots__ = ("began", "by", "clock", "ended", "folder", "goes_on", "is_surveyed", "line")

    def __init__(
        self,
        began: int,
        ended: int,
        by: str,
        is_surveyed: bool = False,
        goes_on: bool = False,
        clock: int = 0,
        folder: str = "",
        line: str = "",
    ) -> None:
        self.began = began
        self.ended = ended
        self.by = by
        self.is_surveyed = is_surveyed  # other people's changes were noted before it
        self.goes_on = goes_on  # it left a process in the background
        # The rest is kept only until its edits have been looked for.
        self.clock = clock
        self.folder = folder
        self.line = line

    def row(self) -> RunRow:
        lasting = (self.began, self.ended, self.by, self.is_surveyed, self.goes_on)
        return (*lasting, self.clock, self.folder, self.line)

    def covers(self, time: int, slack: int) -> bool:
        """`slack` allows for the clock that stamps files, which runs a little behind."""
        return self.began - slack <= time <= self.ended


def writes_unseen(scene: Scene, event: Event) -> bool:
    """Whether a call could edit files that it does not name."""
    return _writer(scene, event) in (SCRIPT, ANYONE)


def before_tool(scene: Scene, event: Event) -> None:
    state = scene.state
    if state.writing_since:
        return  # calls that run side by side share the first one's start
    writer = _writer(scene, event)
    if writer in (SCRIPT, ANYONE):
        state.writing_since = scene.facts.now()
    elif writer == TESTS and scene.book.follows_work:
        state.testing_since = scene.facts.now()


def after_tool(scene: Scene, event: Event, now: int) -> None:
    """Record a call's run. It is left on the event too, for a subagent's parent."""
    state = scene.state
    if not now:  # without a disk, all that matters is whether there was any
        if scene.book.follows_work and not state.runs and writes_unseen(scene, event):
            event.ran = ScriptRun(0, 0, ANYONE)
            state.runs = [event.ran.row()]
        return
    writer = _writer(scene, event)
    if writer in (SCRIPT, ANYONE):
        event.ran = _run_of(scene, event, writer, now)
    elif writer == TESTS and state.testing_since:
        event.ran = ScriptRun(state.testing_since, now, TESTS, goes_on=_goes_on(event))
        state.testing_since = 0
    if event.ran:
        add(state, event.ran)


def add(state: State, run: ScriptRun) -> None:
    """Add a run, as made at this point of the session's history."""
    run.clock = state.clock
    state.runs = append(state.runs, run.row(), MAX_RUNS)
    if run.ended and (run.by != TESTS or state.unnoticed_runs):
        state.unnoticed_runs = min(state.unnoticed_runs + 1, MAX_RUNS)


def all_runs(state: State) -> list[ScriptRun]:
    """The oldest first."""
    return [ScriptRun(*row) for row in state.runs]


def unnoticed(state: State) -> list[ScriptRun]:
    """The runs whose edits have not been looked for yet."""
    first = max(0, len(state.runs) - state.unnoticed_runs)
    return [ScriptRun(*row) for row in state.runs[first:]]


def mark_noticed(state: State) -> None:
    if state.unnoticed_runs:
        runs = all_runs(state)
        for run in runs:
            run.clock, run.folder, run.line = 0, "", ""
        state.runs, state.unnoticed_runs = [run.row() for run in runs], 0


def _writer(scene: Scene, event: Event) -> str:
    """`SCRIPT`, `TESTS` or `ANYONE`. Empty for a call that writes only what it names."""
    if event.family in ("agent", "wait") or (event.kind == "edit" and not event.files):
        return ANYONE
    if event.kind != "shell":
        return ""
    for file in event.files:
        if file.kind != "read" and ("*" in file.path or "$" in file.path):
            return SCRIPT
    writer = ""
    for command in event.commands:
        if may_write_anywhere(command):
            if not _only_tests(scene, command):
                return SCRIPT
            writer = TESTS
    return writer


def _only_tests(scene: Scene, command: Command) -> bool:
    """Tests leave the sources alone, unless they renew snapshots."""
    return "-u" not in command.words and any_match(scene.book.settings.tests, command.spellings)


def _run_of(scene: Scene, event: Event, writer: str, now: int) -> ScriptRun:
    state = scene.state
    run = ScriptRun(state.writing_since, now, writer, state.surveyed, _goes_on(event))
    if state.writing_since <= 1:  # format 1 stored only that a call was running
        run.began, run.by = state.noticed_until, ANYONE
    if any(map(restores_files, event.commands)):
        run.by = GIT
    run.folder, run.line = _folder_written(scene, event), event.command[:MAX_LINE_CHARS]
    return run


def _folder_written(scene: Scene, event: Event) -> str:
    """In `cd worktree && make && cd .. && ls`, the place to look is where `make` ran."""
    for command in reversed(event.commands):
        if may_write_anywhere(command) and not _only_tests(scene, command):
            return command.folder
    return event.folder


def _goes_on(event: Event) -> bool:
    return jobs.starts_one(event) or any(one.then == "&" for one in event.commands)
