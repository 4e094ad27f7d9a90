"""Keep a session's plan up to date, and signal when it is finished or has gone stale."""

from __future__ import annotations

from cuecard.core.calls.tools import tools_beside
from cuecard.core.plan.items import open_items
from cuecard.core.signals import raise_signal, withdraw

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.events import Event
    from cuecard.core.plan.items import Item
    from cuecard.core.scene import Scene
    from cuecard.core.state import State


def replace(scene: Scene, items: list[Item]) -> None:
    state = scene.state
    if items != list(state.plan):
        withdraw(state, "plan-done")
        statuses = {item["status"] for item in items} - {"cancelled"}
        if statuses == {"completed"} and open_items(state.plan):
            raise_signal(scene, "plan-done", {})
        state.plan, state.idle = items, False
    state.plan_seen, state.plan_repeats = state.calls, 0
    state.plan_parked = state.plan_left = state.aside = False


def note_work(state: State, event: Event) -> None:
    """An agent that edits is doing more than to answer a question, or to commit."""
    if any(file.kind == "edit" for file in event.files):
        state.aside = False


def mirror(scene: Scene, event: Event) -> None:
    """Follow a call of the host's own todo tool."""
    from cuecard.core.plan.mirror import mirrored  # most calls can do without it

    state = scene.state
    state.todo_tool = True
    if tools_beside(event.names[0]):
        state.planner = event.names[0]
    items = mirrored(event, state.plan)
    if items is not None:
        replace(scene, items)


def check_stale(scene: Scene) -> None:
    """The plan is shown again after `stale_after` calls, then after twice as many."""
    state = scene.state
    patience = scene.book.settings.stale_after * 2**state.plan_repeats
    unseen_for = state.calls - state.plan_seen
    if 0 < patience <= unseen_for:
        if open_items(state.plan) and not state.plan_parked:
            raise_signal(scene, "plan-stale", {"count": str(unseen_for)})
        state.plan_seen = state.calls
        state.plan_repeats += 1
