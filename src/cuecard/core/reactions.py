"""What an event does to the rules: it counts in their history, and it may fire them."""

from __future__ import annotations

from cuecard.core import delivery, edits, trials
from cuecard.core.events import OWN_SIGNALS, File
from cuecard.core.firing import fire
from cuecard.core.matching import history
from cuecard.core.matching.globs import any_match
from cuecard.core.matching.judge import judge_all
from cuecard.core.signals import UNCLAIMED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from cuecard.core.events import Event
    from cuecard.core.matching.rules import Rule
    from cuecard.core.scene import Scene


def react(scene: Scene, event: Event) -> None:
    """What fires waits for the next delivery."""
    rules = concerned(scene, event)
    if not (rules or scene.state.expecting):
        return
    endings = remember(scene, rules, event)
    if judgements := judge_all(scene, rules, event):
        delivery.wait(scene, fire(scene, judgements))
    history.close(scene, endings)


def react_to_signal(scene: Scene, name: str, values: dict[str, Any]) -> None:
    react(scene, _signal_event(scene, name, values))
    if name not in OWN_SIGNALS and not any_match(list(scene.book.signals), (name,)):
        react(scene, _signal_event(scene, UNCLAIMED, {**values, "signal": name}))


def concerned(scene: Scene, event: Event) -> list[Rule]:
    return scene.book.rules() if scene.explain else scene.book.concerned(event)


def remember(scene: Scene, rules: list[Rule], event: Event) -> list[history.Ending]:
    """Count the event. What it ends is closed later, so that it can still be judged by it."""
    if scene.state.expecting:
        trials.observe(scene, event)
    return history.record(scene, rules, event, scene.state.clock)


def _signal_event(scene: Scene, name: str, values: dict[str, Any]) -> Event:
    event, project = scene.event("signal"), scene.setup.project
    event.signal, event.args = name, values
    paths = values.get("files") or values.get("file_path") or values.get("path") or []
    if not isinstance(paths, list):
        paths = [paths]
    event.files = [File("", path, "", project, project) for path in paths]
    edits.locate(scene, event)
    return event
