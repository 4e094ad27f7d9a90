"""Remember the edits that the agent has taken back, since they leave nothing to test."""

from __future__ import annotations

from cuecard.core.calls.habits import restores_files
from cuecard.core.losses import origins
from cuecard.core.losses.origins import MAX_PATHS, is_new, place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.events import Event
    from cuecard.core.scene import Scene

MAX_UNDONE = 64


def after_tool(scene: Scene, event: Event) -> None:
    state = scene.state
    if event.kind == "edit" and event.family != "move" and not (state.undone or event.commands):
        return  # a plain edit takes nothing back
    last_steps: dict[str, tuple[int, bool]] = {}  # by path: where in the line, and if it undoes
    if event.ok is not False and not event.noticed:
        for position, command in enumerate(event.commands):
            if restores_files(command):
                last_steps |= dict.fromkeys(_restored(scene, event, position), (position, True))
    for file in event.files[:MAX_PATHS]:
        # To delete a file that was there before is a change like any other.
        undoes = file.kind == "delete" and is_new(state.made, file.relative)
        position, _ = last_steps.get(file.relative, (-1, False))
        if (undoes or file.kind == "edit") and file.position >= position:
            last_steps[file.relative] = (file.position, undoes)
    undone = [path for path in state.undone if path not in last_steps]
    undone += [path for path, (_, undoes) in last_steps.items() if undoes]
    if undone != list(state.undone):
        state.undone = undone[-MAX_UNDONE:]


def is_undone(scene: Scene, path: str) -> bool:
    """Git has put the file back, or edits have: it holds what it did before the first of them."""
    if path in scene.state.undone:
        return True
    origin = origins.origin_of(scene.state.made, path)
    if origin is None or origin.earlier_text in (origins.UNKNOWN_TEXT, origins.BROUGHT_IN):
        return False
    if (scene.facts.changed_at(path) or 0) < scene.state.began:
        return False  # the edits went to another copy, as in a container
    text = scene.facts.text(origins.file_at(scene, path))
    return origins.text_digest(text) == origin.earlier_text


def _restored(scene: Scene, event: Event, position: int) -> list[str]:
    """The files that the agent had changed, and that a git command puts back."""
    from cuecard.core.losses.discards import WHOLE_CHECKOUT, discards  # most calls restore nothing

    folders = []
    for discard in discards(event.commands, position):
        if discard.takes_changes and not discard.names:
            for target in discard.targets:
                path = place(scene, event.commands[position], target)
                folders.append("" if path == "." or target == WHOLE_CHECKOUT else f"{path}/")
    known = scene.state.made
    # Git leaves alone a file that it does not track.
    changed = [path for path in known if not is_new(known, path)]
    return [path for path in changed if f"{path}/".startswith(tuple(folders))]
