"""A subagent starts with its parent's history, and what it edits and runs counts there too."""

from __future__ import annotations

from cuecard.core import edits
from cuecard.core.events import copy_of
from cuecard.core.losses import made
from cuecard.core.matching import history
from cuecard.core.plan import progress
from cuecard.core.reactions import remember
from cuecard.core.state import append
from cuecard.core.testing import fields as testing
from cuecard.core.testing import undone

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from cuecard.core.events import Event
    from cuecard.core.scene import Scene
    from cuecard.core.state import State

MAX_SUBAGENTS = 1024
_LOOKING = ("read", "search", "web", "plan")  # a subagent's calls of these kinds count only for it


def inherit(scene: Scene, parent: State) -> None:
    """A new subagent knows what has happened so far, such as that an identity was verified."""
    state = scene.state
    state.parent = scene.setup.parent
    state.history = history.as_past(parent)
    state.scopes, state.test_commands = parent.scopes, parent.test_commands
    state.made, state.runs, state.began = parent.made, parent.runs, parent.began


def work_in(scene: Scene) -> list[Event]:
    """What a subagent edited and ran in one update. Its parent has not seen what it read."""
    work = []
    for event in scene.seen:
        if event.name == "after_tool" and event.kind not in _LOOKING:
            part = copy_of(event)
            part.files = [file for file in event.files if file.kind != "read"]
            work.append(part)
    return work


def adopt(scene: Scene, subagent: str, work: Iterable[Event]) -> None:
    """Count a subagent's work in its parent's history."""
    state = scene.state
    if subagent not in state.subagents:
        state.subagents = append(state.subagents, subagent, MAX_SUBAGENTS)
    for event in work:
        state.delegated += 1
        made.adopt(state, event)
        undone.after_tool(scene, event)
        state.idle = False
        progress.note_work(state, event)
        scene.seen.append(event)
        testing.remember(scene, event)
        history.close(scene, remember(scene, scene.book.concerned(event), event))
        edits.adopt(scene, event)
