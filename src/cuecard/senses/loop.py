"""`loop`: one call, or a short cycle of calls, repeats with the same results."""

from __future__ import annotations

from cuecard.calls.reading import identity
from cuecard.core.text import digest, text_of
from cuecard.core.update import Sense, append, stored
from cuecard.data.tools import BOOKKEEPING, WAITS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.events import Event

ROUNDS = 3
LONGEST_CYCLE = 4
_EDGE = 2000  # characters at each end of an output, where timings are printed


class Loop(Sense):
    signals = ("loop",)

    trail: Sequence[int] = stored(())  # digests of the last calls with their results

    def prompt(self, text: str) -> None:
        self.trail = ()

    def after_tool(self, event: Event) -> None:
        if event.family == "wait" or any(command.program in WAITS for command in event.commands):
            self.trail = ()  # polling repeats itself on purpose
            return
        call = digest(f"{identity(event)} {event.ok} {_steady(text_of(event.output))}")
        trail = self.trail = append(self.trail, call, ROUNDS * LONGEST_CYCLE)
        if trail.count(call) < ROUNDS:
            return
        for length in range(1, LONGEST_CYCLE + 1):
            if trail[-ROUNDS * length :] == trail[-length:] * ROUNDS:
                values = {"count": str(ROUNDS), "length": str(length), "tool_name": event.tool}
                self.update.raise_signal("loop", values)
                self.trail = ()
                return


def _steady(output: str) -> str:
    """The output without the timings at its ends, which differ from run to run."""
    head, rest = output[:_EDGE], output[_EDGE:]
    middle, tail = rest[:-_EDGE], rest[-_EDGE:]
    lines = [line for line in f"{head}\n{tail}".split("\n") if not line.startswith(BOOKKEEPING)]
    words = " ".join(lines).split()
    # A duration, such as `(0.12s)`, is only its unit once its brackets and digits are gone.
    kept = [word for word in words if word.strip("(),").lstrip("0123456789.") not in ("s", "ms")]
    return " ".join(kept) + middle
