"""`loop`: one call, or a short cycle of calls, repeats with the same results."""

from __future__ import annotations

from cuecard.core.calls.reading import identity
from cuecard.core.signals import raise_signal
from cuecard.core.state import append
from cuecard.core.text import digest, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.events import Event
    from cuecard.core.scene import Scene

ROUNDS = 3
LONGEST_CYCLE = 4
_WAITS = ("sleep", "wait", "watch")
_BOOKKEEPING = ("Process Group PGID:", "Wall time:", "Chunk ID:")
_EDGE = 2000  # characters at each end of an output, where timings are printed


def after_tool(scene: Scene, event: Event) -> None:
    state = scene.state
    if event.family == "wait" or any(command.program in _WAITS for command in event.commands):
        state.trail = ()  # polling repeats itself on purpose
        return
    call = digest(f"{identity(event)} {event.ok} {_steady(text_of(event.output))}")
    trail = state.trail = append(state.trail, call, ROUNDS * LONGEST_CYCLE)
    if trail.count(call) < ROUNDS:
        return
    for length in range(1, LONGEST_CYCLE + 1):
        if trail[-ROUNDS * length :] == trail[-length:] * ROUNDS:
            values = {"count": str(ROUNDS), "length": str(length), "tool_name": event.tool}
            raise_signal(scene, "loop", values)
            state.trail = ()
            return


def _steady(output: str) -> str:
    """The output without the timings at its ends, which differ from run to run."""
    head, rest = output[:_EDGE], output[_EDGE:]
    middle, tail = rest[:-_EDGE], rest[-_EDGE:]
    lines = [line for line in f"{head}\n{tail}".split("\n") if not line.startswith(_BOOKKEEPING)]
    words = " ".join(lines).split()
    # A duration, such as `(0.12s)`, is only its unit once its brackets and digits are gone.
    kept = [word for word in words if word.strip("(),").lstrip("0123456789.") not in ("s", "ms")]
    return " ".join(kept) + middle
