"""Count the work that goes on in the background, for hosts that do not say so at a stop.

A command may be a server that never ends, so it counts only in the turn in which it began. Another
agent always reports back, and the person may well chat until then. It still counts for only a few
turns, since its report can be missed.
"""

from __future__ import annotations

from cuecard.core.text import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.events import Event
    from cuecard.core.state import State

TURNS_FOR_AN_AGENT = 2  # after the one in which it began
_OPENING_CHARS = 200
_IN_BACKGROUND = (
    *("running in background", "running in the background", "moved to the background"),
    *("launched in background", "launched in the background", "async agent launched"),
    "the agent is now running",
)


def after_tool(state: State, event: Event) -> None:
    if not starts_one(event):
        return
    state.background += 1
    if event.family == "agent" or _wakes_an_agent(event):
        state.background_until = state.turn + TURNS_FOR_AN_AGENT


def after_notice(state: State, notice: str) -> None:
    """A host's notification says that work has ended, unless it passes on a monitor's event."""
    if state.background and "notification>" in notice[:40] and "<event>" not in notice:
        state.background -= 1


def begin_turn(state: State) -> None:
    if state.turn > state.background_until:
        state.background = 0


def starts_one(event: Event) -> bool:
    """A call may ask for that, or the host may decide it and say so at the start of the result."""
    if event.args.get("run_in_background") is True or _wakes_an_agent(event):
        return True
    if event.tool == "Monitor":  # it returns at once, and reports in later prompts
        return True
    if event.kind not in ("shell", "") or not isinstance(event.output, str):
        return False
    opening = event.output[:_OPENING_CHARS].lower()
    return any(phrase in opening for phrase in _IN_BACKGROUND)


def _wakes_an_agent(event: Event) -> bool:
    """The result tells it from a service's own tool of this name, which writes to a customer."""
    if event.tool != "SendMessage":
        return False
    opening = text_of(event.output)[:_OPENING_CHARS]
    return "'s inbox" in opening or "in the background" in opening
