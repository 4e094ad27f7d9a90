"""An edit counts however it was made. This finds those that no call shows, such as a script's.

Asking git after every call would be slow. So `scripts.py` only records when such a call began and
ended. Before a commit and at a stop git is asked once, and each changed file is put down to the
call that was running when it was written. That keeps history in order: a script that ran before
the tests is not taken for an untested change. A file that changed while none ran, or before the
prompt, is someone else's.
"""

from __future__ import annotations

from cuecard.core import scripts
from cuecard.core.calls.paths import is_under
from cuecard.core.calls.reading import call_event
from cuecard.core.events import File
from cuecard.core.state import put

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.events import Event
    from cuecard.core.scene import Scene
    from cuecard.core.scripts import ScriptRun
    from cuecard.core.state import State

MAX_EDITED = 256
MAX_NOTICED = 1000
_SLACK = 50_000_000  # nanoseconds


def locate(scene: Scene, event: Event) -> None:
    """Give each file its true name, so that it is the same in a worktree and through a link."""
    if "*" in event.command and event.files and scene.facts.now():
        from cuecard.core.wildcards import expanded

        event.files = expanded(scene.facts, scene.setup.project, event.files)
    for file in event.files:
        names = scene.facts.names(file.relative)
        if names != (file.relative,):
            file.relative = names[-1]
            file.forms = (*names, f"{scene.setup.project}/{file.relative}")


def on_disk(scene: Scene, file: File) -> str:
    """Where a file really is. In a worktree, that is not where its name points."""
    return file.absolute.removeprefix(scene.setup.project + "/") or file.relative


def begin(scene: Scene) -> None:
    """What is on the disk by now is not the agent's to answer for."""
    _start_afresh(scene.state, scene.facts.now())
    _end_running_calls(scene.state)


def before_tool(scene: Scene, event: Event) -> None:
    state = scene.state
    state.noticed_until = state.noticed_until or scene.facts.now()
    scripts.before_tool(scene, event)


def after_tools(scene: Scene, events: Sequence[Event]) -> None:
    state, now = scene.state, scene.facts.now()
    if now and not state.noticed_until:
        state.noticed_until = now
    has_script = False
    for event in events:
        scripts.after_tool(scene, event, now)
        if event.ran and event.ran.by != scripts.TESTS:
            has_script = True
    if now:
        if has_script:
            _end_running_calls(state)
        _note_visible_edits(scene, events, now)


def adopt(scene: Scene, event: Event) -> None:
    """What a subagent ran and edited, its parent did."""
    state, now = scene.state, scene.facts.now()
    if event.ran:
        scripts.add(state, event.ran)
    if now:
        state.noticed_until = state.noticed_until or now
        _note_visible_edits(scene, [event], now)


def hides_edits(event: Event) -> bool:
    """Whether a call is the last chance to look: it commits the changes, or stashes them."""
    return any(one.program == "git" and one.verb in ("commit", "stash") for one in event.commands)


def notice(scene: Scene) -> list[tuple[int, Event]]:
    """The edits made unseen since the last look: an event for each call, with its clock."""
    state = scene.state
    runs = [run for run in scripts.unnoticed(state) if run.by != scripts.TESTS]
    editing = [run for run in runs if run.by != scripts.GIT]
    if not editing:
        return []
    looked_at = scene.facts.now()
    folders = sorted({run.folder for run in editing})
    project = scene.setup.project
    files: dict[ScriptRun, list[File]] = {}
    for path, time in scene.facts.changed_files(folders, state.noticed_until).items():
        run = next((run for run in runs if run.covers(time, _SLACK)), None)
        if run is None or len(files.get(run, ())) == MAX_NOTICED:
            continue
        kind = "delete" if scene.facts.changed_at(path) == 0 else "edit"
        if not _was_seen(state, kind, path, time):
            files.setdefault(run, []).append(File(kind, path, "", project, project))
    _start_afresh(state, looked_at)
    return [(run.clock, _event(scene, run, files[run])) for run in editing if run in files]


def _start_afresh(state: State, now: int) -> None:
    state.noticed_until, state.edited = now, {}
    scripts.mark_noticed(state)


def _end_running_calls(state: State) -> None:
    state.writing_since = 0
    if state.surveyed:
        state.surveyed = False


def _note_visible_edits(scene: Scene, events: Sequence[Event], now: int) -> None:
    """They have been counted, and must not count again when git shows them."""
    state = scene.state
    if not (state.unnoticed_runs or state.writing_since):
        state.noticed_until = now  # every edit so far was seen
        return
    for event in events:
        for file in event.files[:MAX_EDITED]:
            if file.kind in ("edit", "delete") and (event.ok is not False or file.done):
                key = _key(file.kind, on_disk(scene, file))
                state.edited = put(state.edited, key, now, MAX_EDITED)


def _key(kind: str, path: str) -> str:
    """In `State.edited`, a deleted path ends in a slash: it stands for all that was in it."""
    return path.rstrip("/") + "/" if kind == "delete" else path


def _was_seen(state: State, kind: str, path: str, time: int) -> bool:
    """Whether a call has visibly made that change, or a later one."""
    if kind == "edit":
        return state.edited.get(path, 0) >= time
    return any(is_under(path, key) for key in state.edited if key.endswith("/"))


def _event(scene: Scene, run: ScriptRun, files: list[File]) -> Event:
    """It keeps the call's line, so that a reminder can leave out a formatter's edits."""
    project = scene.setup.project
    event = call_event("after_tool", "shell", {"command": run.line}, {}, project, project)
    event.noticed, event.folder, event.files = True, run.folder, files
    locate(scene, event)
    return event
