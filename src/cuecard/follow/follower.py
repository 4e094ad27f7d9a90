"""Before each request: read what is new in the history, and work out what to say.

Reading the history, instead of watching calls as they finish, gives the model's own call order,
sees failures that no tool hook sees, and notices a retry, a restart and a compaction alike.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from cuecard.core.cues import Cue, render
from cuecard.core.step import Step
from cuecard.engine import Engine
from cuecard.follow import chains
from cuecard.follow.advance import Advance
from cuecard.follow.alignment import align
from cuecard.follow.content import Message
from cuecard.follow.courier import Courier, Options
from cuecard.follow.due import Due, due_for, nothing_due
from cuecard.follow.formats import Format
from cuecard.follow.history import MARK, Call, Part, Prompt
from cuecard.follow.inputs import Input, leading_summaries, read_inputs, without_stored_cues
from cuecard.follow.journal import Entry, Journal
from cuecard.follow.keeper import Keeper
from cuecard.follow.position import snapshot
from cuecard.session import Session

Roles = Callable[[list[Cue]], str]  # the role for these cues; for none, one that suits any cue
_RESULTS_AS_TEXT = (
    "tool results seem to be sent as user text, where cuecard cannot tell them from prompts:"
    " reminders about tools will not fire. Use the provider's tool calling, or session.after_tool."
)
_RESULT_OPENINGS = (
    *("observation:", "tool result", "tool output", "[tool result", "[[ ## observation"),
    *("<tool_response", "<tool_result", "<function_results"),
)


@dataclass
class _Request:
    parts: list[Part]
    model: str
    role: Roles
    after: str | None
    compacted: bool

    def __post_init__(self) -> None:
        # Read once, since an update may be tried several times.
        self._inputs = read_inputs(self.parts) if self.after is None else []

    def inputs(self, journal: Journal) -> list[Input]:
        inputs = self._inputs
        if self.after is not None:
            inputs = chains.inputs_after(journal, self.after, self.parts)
        return without_stored_cues(inputs, {entry.text for entry in journal.entries if entry.text})


class Follower(Courier):
    """A courier for hosts that show it the history."""

    def __init__(
        self, engine: Engine | None, host: str, options: Options, roles: tuple[str, ...] = ("user",)
    ) -> None:
        super().__init__(engine, host, options, roles)
        self._keeper = Keeper()

    def follow(
        self,
        session: Session,
        parts: Iterable[Part],
        *,
        model: str = "",
        role: Roles = lambda cues: "user",
        after: str | None = None,
        compacted: bool = False,
    ) -> Due:
        """Call it before each request to the model. It never raises.

        Args:
            after: where the server holds the history, the id of the response that the parts
                follow, or "" for the last one.
            compacted: the host says that it has just shortened the history.
        """
        with self.engine.harmless():
            request = _Request(list(parts), model, role, after, compacted)
            with self.engine.harmless():
                now, late = partial(self._advance, request), partial(self._advance_late, request)
                return self._keeper.update(session, now, late)
            # The store takes no update. Earlier cues must still stay in their places.
            with self.engine.harmless():
                return self._keeper.read(session, partial(self._stand_still, request))
            # It cannot even be read.
            return self._earlier_cues(request, self._keeper.spare(session))
        return nothing_due(self.defuses)

    def rewrite(
        self,
        session: Session,
        format: Format,
        messages: list[Message],
        *,
        model: str = "",
        role: Roles = lambda cues: "user",
        after: str | None = None,
    ) -> list[Message]:
        """For hosts that keep no cues: a copy of the messages, with every cue back in its place."""
        with self.engine.harmless():
            parts = [*leading_summaries(messages), *format.read(messages)]
            due = self.follow(session, parts, model=model, role=role, after=after)
            if _has_results_as_text(parts):
                self.engine.report(_RESULTS_AS_TEXT)
            copy = [_unmarked(format.defused(message, due.defuse)) for message in messages]
            for at, text, chosen in reversed(due.kept):
                format.place(copy, at, text, chosen)
            if due.passing:
                format.place(copy, len(copy) - 1, due.passing, role([]))
            return copy
        return messages

    def saw_response(self, session: Session, id: str, parts: Iterable[Part]) -> None:
        """Note a response's calls: a request that is chained to it brings only their results."""
        with self.engine.harmless():
            calls = chains.call_rows(parts)

            def note(step: Step, journal: Journal) -> None:
                chains.note_response(journal, id, calls)

            self._keeper.update(session, note, note)

    def _advance(self, request: _Request, step: Step, journal: Journal) -> Due:
        advance = self._located(request, step, journal, may_switch=True)
        if advance is None:
            return nothing_due(self.defuses)
        if advance.run():
            if advance.inputs[-1].takes_cue:
                self._say(step.deliver(), journal.entries[-1], request)
            journal.amend(snapshot(step))
        due = due_for(journal, advance.inputs, advance.found, self.defuses)
        journal.prune()
        return due

    def _advance_late(self, request: _Request, step: Step, journal: Journal) -> None:
        """The request has gone, so its cues wait. Another process may have got further."""
        advance = self._located(request, step, journal, may_switch=False)
        if advance and advance.only_grows and advance.run():
            journal.amend(snapshot(step))
            journal.prune()

    def _stand_still(self, request: _Request, step: Step, journal: Journal) -> Due:
        """Earlier cues only. A hold since the last request is ours too, and is not defused."""
        advance = self._located(request, step, journal, may_switch=False)
        own = [seal for seals in advance.own.values() for seal in seals] if advance else []
        return self._earlier_cues(request, journal, own)

    def _earlier_cues(self, request: _Request, journal: Journal, own: Iterable[str] = ()) -> Due:
        inputs = request.inputs(journal)
        return due_for(journal, inputs, align(journal.entries, inputs), self.defuses, own)

    def _located(
        self, request: _Request, step: Step, journal: Journal, may_switch: bool
    ) -> Advance | None:
        inputs = request.inputs(journal)
        if not inputs:
            return None
        return Advance(
            step,
            journal,
            inputs,
            after=request.after,
            compacted=request.compacted,
            defuses=self.defuses,
            may_switch=may_switch,
        )

    def _say(self, cues: list[Cue], entry: Entry, request: _Request) -> None:
        kept, passing = self.split(cues, request.model)
        if kept:
            text = render(kept)
            # A text that others join, or have joined, needs a role that suits any cue.
            entry.role = request.role([] if entry.text or passing else kept)
            entry.text = f"{entry.text}\n\n{text}" if entry.text else text
        entry.passing = render(passing) or entry.passing


def _has_results_as_text(parts: list[Part]) -> bool:
    if len(parts) < 2 or not isinstance(parts[-1], Prompt):
        return False
    opening = parts[-1].text[:100].lstrip().lower()
    return isinstance(parts[-2], Call) or opening.startswith(_RESULT_OPENINGS)


def _unmarked(message: Message) -> Message:
    """Providers refuse a key that they do not know."""
    if MARK not in message:
        return message
    return {key: value for key, value in message.items() if key != MARK}
