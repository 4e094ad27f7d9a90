"""What the host says of the agent: its mode, and how full its context is."""

from __future__ import annotations

from cuecard.core.update import Sense, stored
from cuecard.data.tools import MODES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.events import Event
    from cuecard.core.rules import Rule


class Mode(Sense):
    signals = ("mode-changed", "context-low")

    mode = stored("")
    context_low = stored(False)

    def set_mode(self, mode: str) -> None:
        previous, self.mode = self.mode, mode
        if mode != previous and (previous or mode == "plan"):
            self.update.raise_signal("mode-changed", {"mode": mode, "previous": previous})

    def set_context_used(self, share: float) -> None:
        is_low = share >= self.update.book.settings.context_low
        if is_low and not self.context_low:
            self.update.raise_signal("context-low", {"percent": str(min(round(share * 100), 100))})
        self.context_low = is_low

    def after_tool(self, event: Event) -> None:
        if event.family in MODES and event.ok is not False:
            self.set_mode(MODES[event.family])

    def reason_to_stop(self, event: Event) -> str:
        return "the agent is in plan mode" if self.mode == "plan" else ""

    @staticmethod
    def is_needed_by(rule: Rule) -> bool:
        return rule.judges_stops
