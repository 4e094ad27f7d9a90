"""Signals: things worked out from several events, which a reminder can fire on."""

from __future__ import annotations

from cuecard.core.state import append

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from cuecard.core.scene import Scene
    from cuecard.core.state import State

MAX_SIGNALS = 32
UNCLAIMED = "external"  # raised in place of a user's signal that no reminder names


def raise_signal(scene: Scene, name: str, values: Mapping[str, object]) -> None:
    """It is matched at the next delivery."""
    state = scene.state
    is_new = not any(name == raised and values == theirs for raised, theirs in state.signals)
    if is_new and not scene.silent:
        state.signals = append(state.signals, (name, dict(values)), MAX_SIGNALS)


def withdraw(state: State, name: str) -> None:
    if state.signals:
        state.signals = [(raised, values) for raised, values in state.signals if raised != name]
