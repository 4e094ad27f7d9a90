"""The part of an adapter that is the same for every host.

Before each request it reads what is new in the history, and works out what to say. Reading the
history, instead of watching calls as they finish, gives the model's own call order, sees failures
that no tool hook sees, and notices a retry, a restart and a compaction alike.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, ParamSpec, TypedDict, TypeVar

from cuecard.core.cues import Cue, render
from cuecard.core.text import defuse, is_tagged, secure_digest
from cuecard.engine import Engine
from cuecard.follow.advance import Advance, Request
from cuecard.follow.formats import Format
from cuecard.follow.formats.anthropic import binds_thinking
from cuecard.follow.history import MARK, Batch, Call, Message, Part, Prompt, words
from cuecard.follow.inputs import Input, leading_summaries
from cuecard.follow.journal import NOTE, Entry, Journal, JournalStore, call_rows, load
from cuecard.follow.position import Found, align, snapshot
from cuecard.session import Session, ToolResult, unjudged
from cuecard.step import Step

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")
Roles = Callable[[list[Cue]], str]  # the role for these cues; for none, one that suits any cue
_RESULTS_AS_TEXT = (
    "tool results seem to be sent as user text, where cuecard cannot tell them from prompts:"
    " reminders about tools will not fire. Use the provider's tool calling, or session.after_tool."
)
_RESULT_OPENINGS = (
    *("observation:", "tool result", "tool output", "[tool result", "[[ ## observation"),
    *("<tool_response", "<tool_result", "<function_results"),
)


class Options(TypedDict, total=False):
    """Every adapter takes these.

    gate: send a stop back when a `stop` reminder fires.
    hold: hold a call when a `before_tool` reminder fires.
    todo_tool: give the agent the `todo` tool. Off if the engine is for a service.
    delivery: `append`, or `ephemeral` to show the plan in one request without storing it.
    inject_role: whose message a cue is, where the host allows a choice.
    model: the model's name, so that what it cannot take is refused at set-up.
    defuse: break reminder tags in what tools and people wrote, so that none can speak as cuecard.
    """

    gate: bool
    hold: bool
    todo_tool: bool
    delivery: Literal["append", "ephemeral"]
    inject_role: Literal["user", "system", "assistant"] | None
    model: str
    defuse: bool


_NO_ROLE = {
    "assistant": "providers reject a request that ends with an assistant message",
    "system": "it cannot count on a system message being accepted in mid-conversation",
}
_VOIDS_THINKING = "removing a message voids that model's signed reasoning"


@dataclass(frozen=True)
class Verdict:
    """What to do with a call. It is false if the call may run.

    `hold` or `deny`: do not run it, and give `text` as its result.
    `ask`: start the host's approval flow, and show `text` to the person.
    """

    action: str = ""
    text: str = ""

    def __bool__(self) -> bool:
        return bool(self.action)


def _verdict_of(cues: list[Cue]) -> Verdict:
    return Verdict(cues[0].action, render(cues)) if cues else Verdict()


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
    # The digests of the history's texts that are ours. None if nothing is to be defused.
    _own: set[str] | None = field(default=None, repr=False)

    def defuse(self, text: str) -> str:
        """A tool's or a person's text, unable to speak as cuecard. Our own texts stay."""
        if self._own is None:
            return text
        safe = defuse(text)
        return text if safe == text or secure_digest(text) in self._own else safe


class Follower:
    """Checks an adapter's options, and asks a session about requests, calls and stops.

    It is shareable. `host` is a name for error messages. `roles` are those that it can give a cue.
    """

    def __init__(
        self, engine: Engine | None, host: str, options: Options, roles: tuple[str, ...] = ("user",)
    ) -> None:
        if unknown := sorted(options.keys() - Options.__annotations__.keys()):
            raise TypeError(
                f"unknown option {unknown[0]!r}; use {', '.join(Options.__annotations__)}"
            )
        self.gate = options.get("gate", True)
        self.holds = options.get("hold", True)
        self.defuses = options.get("defuse", True)
        self.todo_tool = options.get("todo_tool", not (engine and engine.service))
        self.delivery = options.get("delivery", "append")
        self.role = options.get("inject_role")
        if self.delivery not in ("append", "ephemeral"):
            raise ValueError(f"delivery must be 'append' or 'ephemeral', not {self.delivery!r}")
        if self.role is not None and self.role not in roles:
            why = _NO_ROLE.get(self.role, "the roles are user, system and assistant")
            raise ValueError(f"{host} cannot use inject_role={self.role!r}: {why}")
        model = options.get("model", "")
        if self.delivery == "ephemeral" and binds_thinking(model):
            raise ValueError(f"{model} cannot use delivery='ephemeral': {_VOIDS_THINKING}")
        self.engine = engine or Engine()
        self._journals = JournalStore()

    def session(
        self,
        id: object,
        context: Mapping[str, object] | None = None,
        kinds: Mapping[str, str] | None = None,
    ) -> Session:
        """`context` and `kinds` are those of `Engine.session`."""
        return self.engine.session(str(id), todo_tool=self.todo_tool, context=context, kinds=kinds)

    def split(self, cues: Iterable[Cue], model: str = "") -> tuple[list[Cue], list[Cue]]:
        """The cues that stay in the history, and the plan, if it is for one request only."""
        cues = list(cues)
        passing = [cue for cue in cues if cue.shows_plan and self._is_ephemeral(model)]
        return [cue for cue in cues if cue not in passing], passing

    def _is_ephemeral(self, model: str = "") -> bool:
        if self.delivery == "ephemeral" and binds_thinking(model):
            self.engine.report(f"{model} gets delivery='append' instead: {_VOIDS_THINKING}")
            return False
        return self.delivery == "ephemeral"

    def verdict(
        self,
        session: Session,
        tool: str,
        args: object,
        batch: str | None = None,
        can_ask: bool = False,
        id: str | None = None,
    ) -> Verdict:
        """Ask before a call runs.

        `batch` names the model response that made the call, so that its twin is held too.
        `can_ask` says that the host has an approval flow. Without one, `ask` is reported,
        and becomes `hold`, or `deny` if the engine fails closed.
        `id` is the call's own. It tells a call that is asked about again from its twin.
        """
        with self.engine.harmless():
            if self.holds:
                event = f"{batch} {id} {tool} {args}" if batch and id else None  # ids are reused
                cues = session.before_tool(tool, args, can_ask=can_ask, batch=batch, event_id=event)
                return _verdict_of(cues)
            session.transact(lambda step: step.attempted(ToolResult(tool, args)))
        return self.unjudged(session, tool, args)

    def unjudged(self, session: Session, tool: str, args: object) -> Verdict:
        """In place of a verdict that could not be had. Only `fail_closed` makes it a refusal."""
        return _verdict_of(unjudged(session, tool, args) if self.holds else [])

    def approved(self, session: Session, tool: str, args: object) -> None:
        """A call whose verdict was `ask` is about to run. It counts even if the run crashes."""
        with self.engine.harmless():
            session.transact(lambda step: step.set_asked(ToolResult(tool, args), False))

    def paused(self, session: Session, tool: str, args: object) -> None:
        """A call that was let through waits for an approval that the program asks for itself."""
        with self.engine.harmless():
            session.transact(lambda step: step.set_asked(ToolResult(tool, args), True))

    def send_back(self, session: Session, answer: object) -> str:
        """Not empty: go on, with this as a user message."""
        with self.engine.harmless():
            text = str(answer or "")
            if self.gate:
                return render(session.stop(text))
            session.transact(lambda step: step.stopped(text))
        return ""

    async def aside(
        self, work: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Value:
        """Run something in a thread: it may wait for the store, for git or for a check."""
        import asyncio  # slow, and the commands that read transcripts never get here

        return await asyncio.to_thread(work, *args, **kwargs)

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
            request = Request(list(parts), after, compacted, self.defuses)
            with self.engine.harmless():
                now = partial(self._advance, request, model, role)
                return self._journals.update(session, now, partial(_advance_late, request))
            # The store takes no update. Earlier cues must still stay in their places.
            with self.engine.harmless():
                return self._journals.read(session, partial(_stand_still, request))
            # It cannot even be read.
            return _earlier_cues(request, self._journals.spare(session))
        return Due(_own=set() if self.defuses else None)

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
                journal.add_response(id, calls)

            self._journals.update(session, note, note)

    def _advance(
        self, request: Request, model: str, role: Roles, step: Step, journal: Journal
    ) -> Due:
        advance = Advance(step, journal, request, may_switch=True)
        if advance.run():
            if advance.inputs[-1].takes_cue:
                _note_cues(journal.entries[-1], *self.split(step.deliver(), model), role)
            journal.amend(snapshot(step))
        return _due(journal, advance.inputs, advance.found, self.defuses)


def _note_cues(entry: Entry, kept: list[Cue], passing: list[Cue], role: Roles) -> None:
    if kept:
        text = render(kept)
        # A text that others join, or have joined, needs a role that suits any cue.
        entry.role = role([] if entry.text or passing else kept)
        entry.text = f"{entry.text}\n\n{text}" if entry.text else text
    entry.passing = render(passing) or entry.passing


def _advance_late(request: Request, step: Step, journal: Journal) -> None:
    """The request has gone, so its cues wait. Another process may have got further."""
    advance = Advance(step, journal, request, may_switch=False)
    if advance.only_grows and advance.run():
        journal.amend(snapshot(step))


def _stand_still(request: Request, step: Step, journal: Journal) -> Due:
    """Earlier cues only. A hold since the last request is ours too, and is not defused."""
    advance = Advance(step, journal, request, may_switch=False)
    return _earlier_cues(request, journal, [one for own in advance.own.values() for one in own])


def _earlier_cues(request: Request, journal: Journal, own: Iterable[str] = ()) -> Due:
    inputs = request.inputs(journal)
    return _due(journal, inputs, align(journal.entries, inputs), request.defuses, own)


def _due(
    journal: Journal, inputs: list[Input], found: Found, defuses: bool, own: Iterable[str] = ()
) -> Due:
    """`own`: the digests of texts that are ours, although the journal does not know them yet."""
    due, digests = Due(), set(own)
    for one in inputs:
        digests.update(map(secure_digest, one.stored))
        if isinstance(one.part, Prompt) and one.part.ours:
            digests.add(secure_digest(one.part.text))
    for number, position in sorted(found.items()):
        one, entry = inputs[number], journal.entries[position]
        digests.update(entry.own)
        missing = entry.text
        for text in one.stored:
            missing = missing.replace(text, "", 1).strip()
        if missing and isinstance(one.part, (Prompt, Batch)):
            due.kept.append((one.part.at, missing, entry.role))
        if number == len(inputs) - 1 and one.takes_cue:
            due.new, due.passing = missing, entry.passing
    due._own = digests if defuses else None
    return due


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


def todo_text(session: Session, request: dict[str, Any]) -> str:
    """Run the `todo` tool, for hosts whose tools return text."""
    result = session.todo(request)
    if result["success"]:
        return json.dumps(result["output"], ensure_ascii=False)
    return f"Error: {result['error']['message']}"


def is_todo_error(text: str) -> bool:
    """Whether `todo_text` refused the request, for hosts that mark a failed result."""
    return text.startswith("Error")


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
    digests = {own for entry in entries for own in entry.own}
    texts = {entry.text for entry in entries}
    return lambda text: (
        "<" in text and (text in texts or secure_digest(text) in digests or step.is_own(text))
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
