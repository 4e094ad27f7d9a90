"""Remember what the agent has made and changed in this session, and what was there before.

Before a call, the disk tells whether a path is new and what a file held. Where there is no disk,
the call's words and its result have to do.
"""

from __future__ import annotations

from cuecard.core.calls.habits import formats_files, restores_files
from cuecard.core.losses import origins
from cuecard.core.losses.origins import (
    BROUGHT_IN,
    MAX_PATHS,
    NEW,
    Origin,
    is_new,
    note,
    origin_of,
    path_of,
    text_digest,
)
from cuecard.core.text import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.calls.shell import Command
    from cuecard.core.events import Event, File
    from cuecard.core.scene import Scene
    from cuecard.core.state import OriginRow, State

# Most calls run none of these, and are spared the rest. `making.py` says what each does.
_MAKERS = frozenset(
    "mkdir touch cp mv gh venv virtualenv uv cargo poetry rails django-admin npm pnpm yarn"
    " unzip".split()
)
_GIT_MAKERS = ("mv", "clone", "init", "worktree", "branch", "checkout", "switch", "stash", "rebase")


def before_tool(scene: Scene, event: Event) -> None:
    """Look at what the call is about to write, while it is still as it was."""
    state = scene.state
    state.began = state.began or scene.facts.now()
    for file in event.files[:MAX_PATHS]:
        if file.kind == "edit" and (not _is_moved(event, file) or scene.facts.stamp(file.absolute)):
            _before_edit(scene, file)
    if state.writing_since and _needs_survey(state, event):
        _survey(scene)
    if event.commands and any(map(_may_make, event.commands)):
        from cuecard.core.losses import made_by_commands

        for path in made_by_commands.paths_to_look_at(scene, event):
            if not _note_if_absent(scene, path, is_folder=True):
                text = scene.facts.text(origins.file_at(scene, path))
                note(state, path, Origin(False, text_digest(text)))


def after_tool(scene: Scene, event: Event) -> None:
    """What is noted is left on the event too, for a subagent's parent."""
    paths = []
    for file in event.files[:MAX_PATHS]:
        if file.kind == "edit" and (event.ok is not False or file.done):
            paths.append(_after_edit(scene, event, file))
    if event.commands and any(map(_may_make, event.commands)):
        from cuecard.core.losses import made_by_commands

        paths += made_by_commands.after_tool(scene, event)
    if paths:
        event.made = _noted_around(scene.state, paths)


def adopt(state: State, event: Event) -> None:
    """What a subagent made, its parent made."""
    for path, row in event.made.items():
        note(state, path, Origin(*row))


def _noted_around(state: State, paths: list[str]) -> dict[str, OriginRow]:
    noted = {}
    for path in paths:
        for one in origins.with_folders(path):
            if one in state.made:
                noted[one] = state.made[one]
    return noted


def _may_make(command: Command) -> bool:
    if command.program == "git":
        return command.verb in _GIT_MAKERS
    return command.program in _MAKERS or command.program.startswith("create-")


def _before_edit(scene: Scene, file: File) -> None:
    state, path = scene.state, path_of(scene, file)
    if origins.is_changed_by_others(scene, path):
        if is_new(state.made, path.rpartition("/")[0]):
            note(state, path, Origin(False, BROUGHT_IN))
        else:
            note(state, path, Origin(False, text_digest(scene.facts.text(file))))
        return
    if path in state.made or is_new(state.made, path) or _note_if_absent(scene, path):
        return
    is_agents = origins.is_by_script(scene, path)
    note(state, path, Origin(is_agents, text_digest(scene.facts.text(file))))


def _after_edit(scene: Scene, event: Event, file: File) -> str:
    state, path, now = scene.state, path_of(scene, file), scene.facts.now()
    if origin := origin_of(state.made, path):
        note(state, path, origin.at(now))
    elif _is_moved(event, file):
        pass  # it is whose it was before
    elif not is_new(state.made, path):
        note(state, path, Origin(_seems_created(event, file), written=now))
    elif now and origins.has_room_for_all_files(state.made):
        note(state, path, NEW.at(now))  # so that a person's later edit of it can be told
    return path


def _needs_survey(state: State, event: Event) -> bool:
    """A formatter or a merge is often taken back whole, and slow enough to ask git before it."""
    stashing = next((c.words for c in event.commands if c.words[:2] == ["git", "stash"]), [])
    if stashing[2:3] == ["pop"] and origins.STASH not in state.made:
        return False  # what comes out is someone else's, and kept nowhere else
    return any(formats_files(command) or restores_files(command) for command in event.commands)


def _survey(scene: Scene) -> None:
    """Note the tracked files that have changes by now, which a rewrite would hide."""
    unsaved = scene.facts.unsaved(".", lambda _: True) or {}
    changed = [path for path, letters in unsaved.items() if letters.strip()]
    for path in changed[: MAX_PATHS // 2]:
        if path in scene.state.made or not _is_rewritten_by_agent(scene, path):
            _before_edit(scene, origins.file_at(scene, path))
    scene.state.surveyed = True


def _is_rewritten_by_agent(scene: Scene, path: str) -> bool:
    return origins.is_rewritten_when_clean(scene, path) or origins.may_be_rewritten(scene, path)


def _note_if_absent(scene: Scene, path: str, is_folder: bool = False) -> bool:
    """Notes the outermost folder that is missing, since the call will make that too."""
    missing = ""
    for one in origins.with_folders(path):
        if "$" in one or scene.facts.changed_at(one) != 0:
            break
        missing = one
    if not missing:
        return False
    # A file gets its time once it has been written.
    is_folder = is_folder or missing != path
    note(scene.state, missing, NEW.at(scene.facts.now()) if is_folder else NEW)
    return True


def _is_moved(event: Event, file: File) -> bool:
    if file.position < 0:
        return event.family == "move"
    command = event.commands[file.position]
    return command.program == "mv" or command.words[:2] == ["git", "mv"]


def _seems_created(event: Event, file: File) -> bool:
    """An agent hardly ever writes over a file without a look at it, and hosts then say so."""
    said = text_of(event.output)[:300].lower()
    return file.whole and "has been updated" not in said and "overwrote" not in said
