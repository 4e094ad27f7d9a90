"""Before each request: read what is new in the history, and work out what to say.

Reading the history, instead of watching calls as they finish, gives the model's own call order,
sees failures that no tool hook sees, and notices a retry, a restart and a compaction alike.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from cuecard.core.cues import Cue, render
from cuecard.core.text import OWN_TAGS, defuse, is_tagged, secure_digest
from cuecard.engine import Engine
from cuecard.follow.advance import Advance
from cuecard.follow.courier import Courier, Options
from cuecard.follow.formats import Format
from cuecard.follow.history import MARK, Batch, Call, Message, Part, Prompt, words
from cuecard.follow.inputs import Input, leading_summaries, read_inputs, without_stored_cues
from cuecard.follow.journal import NOTE, Entry, Journal, JournalStore, load
from cuecard.follow.position import Found, align, call_rows, inputs_after, note_response, snapshot
from cuecard.session import Session
from cuecard.step import Step

# What one request needs.


@dataclass
class Due:
    """The cues of a request, for either kind of host.

    new: for hosts that keep what is added: the text to add after the last message.
    kept: for hosts that do not: every cue so far, as position, text and role.
    passing: to add at the end, in this request only.
    """

    new: str = ""
    passing: str = ""
    kept: list[tuple[int, str, str]] = field(default_factory=list)
    # The seals of the history's texts that are ours. None if nothing is to be defused.
    _own: set[str] | None = field(default=None, repr=False)

    def defuse(self, text: str) -> str:
        """A tool's or a person's text, unable to speak as cuecard. Our own texts stay."""
        if self._own is None or "<" not in text:
            return text
        lowered = text.lower()  # most markup has none of our tags, and this finds that out fast
        if not any(tag in lowered for tag in OWN_TAGS) or secure_digest(text) in self._own:
            return text
        return defuse(text)


def nothing_due(defuses: bool) -> Due:
    return Due(_own=set() if defuses else None)


def due_for(
    journal: Journal, inputs: list[Input], found: Found, defuses: bool, own: Iterable[str] = ()
) -> Due:
    """`own`: the seals of texts that are ours, although the journal does not know them yet."""
    due, seals = Due(), set(own)
    for one in inputs:
        seals.update(map(secure_digest, one.stored))
        if isinstance(one.part, Prompt) and one.part.ours:
            seals.add(secure_digest(one.part.text))
    for number, position in sorted(found.items()):
        one, entry = inputs[number], journal.entries[position]
        seals.update(entry.own)
        missing = entry.text
        for text in one.stored:
            missing = missing.replace(text, "", 1).strip()
        if missing and isinstance(one.part, (Prompt, Batch)):
            due.kept.append((one.part.at, missing, entry.role))
        if number == len(inputs) - 1 and one.takes_cue:
            due.new, due.passing = missing, entry.passing
    due._own = seals if defuses else None
    return due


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
            inputs = inputs_after(journal, self.after, self.parts)
        return without_stored_cues(inputs, {entry.text for entry in journal.entries if entry.text})


class Follower(Courier):
    """A courier for hosts that show it the history."""

    def __init__(
        self, engine: Engine | None, host: str, options: Options, roles: tuple[str, ...] = ("user",)
    ) -> None:
        super().__init__(engine, host, options, roles)
        self._journals = JournalStore()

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
                return self._journals.update(session, now, late)
            # The store takes no update. Earlier cues must still stay in their places.
            with self.engine.harmless():
                return self._journals.read(session, partial(self._stand_still, request))
            # It cannot even be read.
            return self._earlier_cues(request, self._journals.spare(session))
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
            calls = call_rows(parts)

            def note(step: Step, journal: Journal) -> None:
                note_response(journal, id, calls)

            self._journals.update(session, note, note)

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
        own = [text for texts in advance.own.values() for text in texts] if advance else []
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


# Telling cuecard's messages from a person's, so that a chat UI can leave them out.

AnyMessage = TypeVar("AnyMessage")
_METADATA = ("metadata", "additional_kwargs", "additional_properties", "custom_metadata")


def is_marked(message: object) -> bool:
    """Whether a message of any host has `MARK` set to True, itself or in its metadata."""
    places = [message, *(_field(message, name) for name in _METADATA)]
    places.append(_field(_field(message, "metadata"), "custom"))
    return any(isinstance(place, Mapping) and place.get(MARK) is True for place in places)


def without_cues(
    messages: Iterable[AnyMessage], session: Session | None = None
) -> list[AnyMessage]:
    """The messages that are not cuecard's, nor answers that it sent back.

    One that bears no mark is known by its text. With the session, that must be a text that cuecard
    wrote. Without, it is any user message that begins and ends with a reminder tag.
    """
    whole = list(messages)

    def without(is_cue: Callable[[str], bool]) -> list[AnyMessage]:
        return shown(whole, lambda message: is_marked(message) or is_cue(_user_text(message)))

    if session is not None:
        with session.engine.harmless():
            return session.rehearse(lambda step: without(_written_by(step)))
    return without(is_tagged)


def shown(
    messages: Iterable[AnyMessage],
    is_cue: Callable[[AnyMessage], bool],
    role: Callable[[AnyMessage], object] = lambda message: _field(message, "role"),
) -> list[AnyMessage]:
    """Without the cues, and the answers that they sent back.

    Only a send-back follows an answer. If a person spoke next, no other answer took its place.
    """
    kept: list[AnyMessage] = []
    next_role, sent_back = None, False
    for message in reversed(list(messages)):
        if is_cue(message):
            sent_back = next_role != "user"
        elif not (sent_back and role(message) in ("assistant", "model")):
            kept.append(message)
            next_role, sent_back = role(message), False
    return kept[::-1]


def _written_by(step: Step) -> Callable[[str], bool]:
    entries = load(step.note(NOTE)).entries
    seals = {own for entry in entries for own in entry.own}
    texts = {entry.text for entry in entries}
    return lambda text: (
        "<" in text and (text in texts or secure_digest(text) in seals or step.is_own(text))
    )


def _user_text(message: object) -> str:
    if _field(message, "role") != "user":
        return ""
    content = _field(message, "content") or _field(message, "parts")
    if isinstance(content, list):
        content = [block if isinstance(block, str) else _field(block, "text") for block in content]
    return words(content)


def _field(holder: object, name: str) -> Any:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
