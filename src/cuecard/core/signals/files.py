"""`file-changed`: someone else changed a file that the agent read or wrote.

A change is only reported when the agent cannot have made it. After a call that could write
anywhere (a script, a subagent), the files are taken as they then are.
"""

from __future__ import annotations

from cuecard.core.edits import on_disk
from cuecard.core.events import File
from cuecard.core.scripts import writes_unseen
from cuecard.core.signals import raise_signal
from cuecard.core.state import drop, put
from cuecard.core.text import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from cuecard.core.events import Event
    from cuecard.core.scene import Scene

MAX_WATCHED = 64
MAX_REPORTED = 10
MAX_PATH_CHARS = 512


def before_tool(scene: Scene, event: Event) -> None:
    """The last look before the agent writes. A parallel call may report back in between."""
    compare(scene, [])
    for file in event.files:
        if file.kind != "read":
            scene.state.watched = drop(scene.state.watched, on_disk(scene, file))


def compare(scene: Scene, finished: Sequence[Event]) -> None:
    """Compare the watched files with the disk, given the calls that have just finished."""
    state = scene.state
    touched = [on_disk(scene, file) for event in finished for file in event.files]
    if not (touched or state.watched):
        return
    stamps = {path: _stamp(scene, path) for path in (*state.watched, *touched)}
    changed = _changed_by_others(scene, finished, touched, stamps)
    if changed:
        raise_signal(scene, "file-changed", {"files": changed})
        stamps |= {path: [] for path in changed}  # said once, until the agent looks again
    state.watched = {path: stamps[path] for path in state.watched if stamps[path]}
    for path in touched:
        if stamps[path] and len(path) < MAX_PATH_CHARS:
            state.watched = put(state.watched, path, stamps[path], MAX_WATCHED)


def _changed_by_others(
    scene: Scene, finished: Sequence[Event], touched: Sequence[str], stamps: Mapping[str, list[int]]
) -> list[str]:
    state = scene.state
    changed = []
    for path, earlier in state.watched.items():
        if _differ(earlier, stamps[path]) and path not in touched:
            changed.append(path)
    if not changed or state.writing_since:
        return []
    if any(writes_unseen(scene, event) for event in finished):
        return []
    return changed[:MAX_REPORTED]


def _stamp(scene: Scene, path: str) -> list[int]:
    """Time and size, and a digest of the text, which is read only when those two have changed."""
    stamp = scene.facts.stamp(path)
    if not stamp:
        return []
    earlier = list(scene.state.watched.get(path, ()))
    if stamp == earlier[:2]:
        return earlier
    project = scene.setup.project
    text = scene.facts.text(File("read", path, "", project, project))
    return stamp if text is None else [*stamp, digest(text)]


def _differ(earlier: Sequence[int], now: Sequence[int]) -> bool:
    """A file that was saved unchanged has a new time, but has not changed."""
    have_digests = len(earlier) == len(now) == 3
    if have_digests:
        return earlier[-1] != now[-1]
    return list(earlier) != list(now)
