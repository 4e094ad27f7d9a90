"""A conversation in the same terms for every host.

An adapter turns its host's messages into a row of parts. `at` is a position in the host's own
list of messages.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from cuecard.follow.content import as_arguments

MARK = "cuecard"  # a message of ours has this key set to True, itself or in its metadata
_LONG_BATCH = 50
_MAX_UNANSWERED = 500


@dataclass
class Prompt:
    """Text in the user's role.

    human: False for text that a program wrote, such as a summary. None: the host does not tell.
    ours: the message bears cuecard's mark.
    """

    text: str
    at: int = 0
    human: bool | None = None
    ours: bool = False


@dataclass
class Reply:
    """The model's text. `final`: the turn is known to end here."""

    text: str
    final: bool = False


@dataclass
class Call:
    """A call that the model asks for. `batched` fills in `result`."""

    id: str
    tool: str
    args: Any
    result: "Result | None" = None


@dataclass
class Result:
    """What a call gave back, in any form.

    ok: only what the host itself says, else None.
    ran: False for a call that was refused.
    takes_cue: False where the provider accepts nothing after this result.
    told: the adapter has given it to `session.after_tool` itself.
    """

    id: str
    output: object
    ok: bool | None = None
    at: int = 0
    ran: bool = True
    takes_cue: bool = True
    told: bool = False


@dataclass
class HostedCall:
    """A finished call of a tool that the provider runs itself, such as its web search."""

    id: str
    tool: str
    args: Any
    output: object
    ok: bool


@dataclass
class Compaction:
    """What came before was replaced by this summary."""

    summary: str = ""


@dataclass
class Status:
    """What a transcript knows besides the messages."""

    cwd: str | None = None
    mode: str | None = None
    context_used: float | None = None


@dataclass
class Batch:
    """Calls made together, in the model's order, each with its result if it got one."""

    calls: list[Call] = field(default_factory=list)

    @property
    def at(self) -> int:
        """The position of the last result, or -1 if there is none."""
        return max((call.result.at for call in self.calls if call.result), default=-1)


Part = Prompt | Reply | Call | Result | HostedCall | Compaction | Status


def batched(
    parts: Iterable[Part],
) -> Iterator[Prompt | Reply | Batch | HostedCall | Compaction | Status]:
    """Pair calls with results. Ids may be missing, or reused from one batch to the next."""
    calls: list[Call] = []
    waiting: list[Call] = []
    for part in parts:
        some_answered = len(waiting) < len(calls)
        if isinstance(part, Call):
            if some_answered and len(calls) >= _LONG_BATCH:  # the others will get no answer
                yield Batch(calls)
                calls, waiting = [], []
            call = Call(part.id, part.tool, as_arguments(part.args))
            calls.append(call)
            waiting.append(call)
            complete = len(waiting) > _MAX_UNANSWERED
        elif isinstance(part, Result):
            _pair(part, waiting)
            complete = not waiting
        elif isinstance(part, Prompt):
            complete = part.human is not False
        elif isinstance(part, Reply):
            complete = some_answered
        else:
            complete = isinstance(part, Compaction)
        if complete and calls:
            yield Batch(calls)
            calls, waiting = [], []
        if not isinstance(part, (Call, Result)):
            yield part
    if calls:
        yield Batch(calls)


def _pair(result: Result, waiting: list[Call]) -> None:
    for number, call in enumerate(waiting):
        if call.id == result.id or not call.id or not result.id:
            call.result = result
            del waiting[number]
            return
