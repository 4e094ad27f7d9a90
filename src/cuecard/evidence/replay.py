"""Feed a recorded session to a real one, and keep what happened as a timeline."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, count, islice
from typing import Any, Literal

from cuecard import clis
from cuecard.calls import todos as plans
from cuecard.calls.outcome import settled
from cuecard.calls.reading import identity
from cuecard.clis.recording import Branch, Copied, Delegated, Entry, Subagent, Unread
from cuecard.core.cues import Cue
from cuecard.core.events import Event
from cuecard.core.history import end_call
from cuecard.engine import Engine
from cuecard.evidence.checkouts import Checkouts
from cuecard.evidence.excerpts import excerpt, named_arguments, on_one_line
from cuecard.evidence.recorded import RecordedFacts
from cuecard.evidence.transcripts import Progress, Run, Seen, Warn, frameworks, read_runs
from cuecard.follow.history import (
    Batch,
    Call,
    Compaction,
    HostedCall,
    Part,
    Prompt,
    Reply,
    Result,
    Status,
    batched,
    result_text,
)
from cuecard.loading.problems import Problem
from cuecard.notices import INTERRUPTS, human_part
from cuecard.places import short
from cuecard.session import Session
from cuecard.step import Step, ToolResult

TEXT_CHARS = 3000  # of each text that a row keeps
_LOOK_AHEAD = 300  # entries, from which the project's root is told

Kind = Literal["start", "prompt", "call", "stop", "compact"]


@dataclass(slots=True)
class Row:
    """One event. Its long texts are cut around what matched."""

    step: int  # the tool calls so far, this one included
    kind: Kind
    title: str  # a call's tool
    text: str = ""  # the prompt, the answer, or a call's command, paths or arguments
    cues: list[Cue] = field(default_factory=list)
    arguments: dict[str, str] = field(default_factory=dict)
    output: str | None = None  # None: the transcript has no result
    failed: bool = False
    plan: list[dict[str, Any]] | None = None  # the items, where this call changed them
    let_go: list[str] = field(default_factory=list)  # why a stop was not sent back
    shadows: list[tuple[Cue, bool]] = field(default_factory=list)  # see `Update.shadowed`
    by_subagent: bool = False

    def effect_of(self, cue: Cue) -> str:
        """`hold`, `ask`, `deny`, `back` for a send-back, or nothing if it is only shown."""
        return "back" if self.kind == cue.event == "stop" else cue.action


@dataclass
class Replay:
    file: str
    format: str
    number: int | None = None  # from 1, in a file that holds several runs
    project: str = ""
    tool_calls: int = 0
    open_todos: int | None = None  # None: there never was a plan
    rows: list[Row] = field(default_factory=list)
    unread: Counter[str] = field(default_factory=Counter)  # activity that was not understood
    has_context: bool = False  # it was given one, which no recording holds
    continues: bool = False  # what it shares with a session that was read before is left out

    @property
    def name(self) -> str:
        return short(self.file) + (f", run {self.number}" if self.number else "")

    def cues(self) -> list[tuple[int, Cue]]:
        """Each cue with its step."""
        return [(row.step, cue) for row in self.rows for cue in row.cues]

    def as_json(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "run": self.number,
            "format": self.format,
            "tool_calls": self.tool_calls,
            "open_todos": self.open_todos,
            "not_understood": dict(self.unread),
            "cues": [
                {
                    "step": row.step,
                    "name": cue.name,
                    "event": cue.event,
                    "text": cue.text,
                    "interrupted": bool(row.effect_of(cue)),
                }
                for row in self.rows
                for cue in row.cues
            ],
        }


def replays(
    path: str,
    engine: Engine,
    warn: Warn,
    progress: Progress = lambda size: None,
    quiet_chars: int = TEXT_CHARS,
    seen: Seen | None = None,
    context: Mapping[str, object] | None = None,
) -> Iterator[Replay]:
    """Replay each session in a file. Raises `Problem` if the file is no transcript."""
    for run in read_runs(path, warn, progress, seen):
        result = play(run, engine, quiet_chars, context)
        if result.unread:
            warn(Problem(path, 1, _not_understood(result), "warning"))
        elif all(row.kind == "start" for row in result.rows) and not result.continues:
            warn(Problem(path, 1, "no prompt, call or answer was found", "warning"))
        yield result


def play(
    run: Run,
    engine: Engine,
    quiet_chars: int = TEXT_CHARS,
    context: Mapping[str, object] | None = None,
) -> Replay:
    """`quiet_chars` is how much is kept of each text in a row without a cue."""
    opening = list(islice(run.entries, _LOOK_AHEAD))
    checkouts = Checkouts(engine.project, opening, engine.runtime.layout)
    result = Replay(run.file, run.format, run.number, checkouts.project, has_context=bool(context))
    id = f"{run.file}#{run.number}" if run.number else run.file
    facts = RecordedFacts(checkouts)
    main = engine.session(id, project=checkouts.project, facts=facts, context=context)
    player = _Player(_Stage(result, main, facts, quiet_chars), main, checkouts.first_cwd)
    player.is_copy = opening[:1] == [Copied(True)]
    try:
        if cues := player.tell(Step.start):
            player.add_row("start", "start", cues)
        player.play(chain(opening, run.entries))
    finally:
        main.end()
    return result


def _not_understood(result: Replay) -> str:
    where = f" in run {result.number}" if result.number else ""
    kinds = [f"{what[:100]} ({count})" for what, count in result.unread.most_common(5)]
    return f"some activity was not understood{where}, so cues may be missing: {'; '.join(kinds)}"


@dataclass
class _Stage:
    """What an agent and its subagents share."""

    result: Replay
    main: Session
    facts: RecordedFacts
    quiet_chars: int
    errors: set[str] = field(default_factory=set)  # each is told once, at its first step
    numbers: Iterator[int] = field(default_factory=count)

    def subagent(self) -> Session:
        return self.main.subagent(f"subagent-{next(self.numbers)}")


@dataclass
class _Made:
    """How things stood when a call was made. It is played later, once its result has been read."""

    id: str
    cwd: str
    branch: tuple[str, str] | None  # a change since the last call: the folder, and its branch
    is_copy: bool
    subagents: list[Delegated] = field(default_factory=list)


class _Player:
    """Plays one agent's thread. A copy is played only for the state that it leaves."""

    def __init__(self, stage: _Stage, session: Session, cwd: str, is_child: bool = False) -> None:
        self.stage, self.result = stage, stage.result
        self.session, self.is_child = session, is_child
        self.cwd = cwd
        self.branch: tuple[str, str] | None = None
        self.mode: str | None = None
        self.is_copy = False  # of the event that is being played
        self.reads_copy = False  # of the last entry, which may be further on
        self.answer: tuple[str, bool] | None = None  # its last text, if it did nothing since
        self.made: deque[_Made] = deque()
        self.held: set[str] = set()  # the calls of this turn that the recording shows refused
        self.plan: list[plans.Item] = []
        self.unpaired_results = 0
        self.has_unanswered = False  # an earlier call may still be running
        self.shadows: list[tuple[Cue, bool]] = []  # since the last row

    def play(self, entries: Iterable[Entry]) -> None:
        for part in batched(self.conversation(entries)):
            self.is_copy = self.reads_copy
            match part:
                case Status():
                    self.observe(part)
                case Prompt() | Reply() if self.is_child:
                    pass  # no person speaks to it, and it is never sent back
                case Prompt():
                    self.prompt(part)
                case Reply():
                    self.answer = (part.text, self.is_copy) if part.text else self.answer
                    if part.final:
                        self.stop()
                case Batch():
                    self.batch(part.calls)
                case HostedCall():
                    call = Call(part.id, part.tool, part.args, Result("", part.output, part.ok))
                    self.begin(call, _Made(part.id, self.cwd, None, self.is_copy))()
                case Compaction():
                    self.add_row("compact", "compaction", self.tell(Step.compacted))
        if self.unpaired_results > 0:
            self.result.unread["a result without its call"] += self.unpaired_results

    def conversation(self, entries: Iterable[Entry]) -> Iterator[Part]:
        """Takes note of what the transcript says besides the conversation, and yields the rest."""
        for entry in entries:
            match entry:
                case Status():
                    self.cwd = entry.cwd or self.cwd
                    if entry.context_used is not None or entry.mode not in (None, self.mode):
                        yield entry
                case Call():
                    self.made.append(_Made(entry.id, self.cwd, self.branch, self.reads_copy))
                    self.branch = None
                    yield entry
                case Unread():
                    self.result.unread.update([] if self.reads_copy else [entry.what])
                case Subagent():
                    if self.session is self.stage.main:
                        self.session = self.stage.subagent()
                case Delegated():
                    if made := next((one for one in self.made if one.id == entry.call), None):
                        made.subagents.append(entry)
                    else:
                        self.delegate(entry, self.cwd)
                case Copied():
                    self.reads_copy = entry.on
                    self.result.continues |= entry.on
                case Branch():
                    self.branch = self.cwd, entry.name
                case _:
                    self.unpaired_results += isinstance(entry, Result | HostedCall)
                    yield entry

    def act(self, event: Callable[[Step], list[Cue]]) -> list[Cue]:
        """One update. A rule's failure is given its place in the recording."""
        stage, result, errors = self.stage, self.result, set()

        def placed(step: Step) -> list[Cue]:
            cues = event(step)
            if self.is_copy:
                step.records.clear()
                return []
            self.shadows += step.shadowed
            for record in [record for record in step.records if record["kind"] == "error"]:
                if record["text"] in stage.errors:
                    step.records.remove(record)
                errors.add(record["text"])
                record["text"] = f"{result.name}, step {result.tool_calls}: {record['text']}"
            return cues

        cues: list[Cue] = []
        with self.session.engine.harmless():
            cues = self.session.transact(placed)
        stage.errors |= errors
        return cues

    def tell(self, event: Callable[[Step], object], deliver: bool = True) -> list[Cue]:
        def told(step: Step) -> list[Cue]:
            event(step)
            return step.deliver() if deliver else []

        return self.act(told)

    def observe(self, status: Status) -> None:
        self.session.observe(mode=status.mode, context_used=status.context_used)
        self.mode = status.mode or self.mode

    def switch(self, branch: tuple[str, str] | None) -> None:
        if branch:
            self.stage.facts.on_branch(*branch)

    def prompt(self, prompt: Prompt) -> None:
        typed = human_part(prompt.text) if prompt.human is not False else ""
        if prompt.text.lstrip().startswith(INTERRUPTS):
            self.act(lambda step: step.stop("", interrupted=True))
            self.answer = None
        elif typed:
            self.stop()
            self.held.clear()
            self.add_row("prompt", "prompt", self.tell(lambda one: one.prompt(typed, True)), typed)
        else:
            self.tell(lambda step: step.prompt(prompt.text, False), deliver=False)

    def stop(self) -> None:
        self.switch(self.branch)
        self.branch = None
        if self.answer is None:
            return
        (answer, self.is_copy), self.answer = self.answer, None
        reasons: list[str] = []

        def stop(step: Step) -> list[Cue]:
            cues = step.stop(answer)
            let_go = [record for record in step.records if record["kind"] == "let-go"]
            reasons[:] = [f"{record['name']}, because {record['reason']}" for record in let_go]
            return cues

        self.add_row("stop", "stop", self.act(stop), answer).let_go = reasons
        self.is_copy = self.reads_copy

    def batch(self, calls: list[Call]) -> None:
        self.answer = None
        self.has_unanswered |= any(call.result is None for call in calls)
        # With an id, what each call will do is worked out ahead. Only a call beside it needs that.
        id = str(next(self.stage.numbers)) if calls[1:] or self.has_unanswered else ""
        begun = (self.begin(call, self.made.popleft(), id) for call in calls)
        # A framework runs them side by side: each is judged before any has a result.
        for finish in list(begun) if self.result.format in frameworks.FORMATS else begun:
            finish()

    def begin(self, call: Call, made: _Made, batch: str = "") -> Callable[[], None]:
        """Plays a call until it runs. Returns what plays the rest."""
        self.is_copy = made.is_copy
        self.unpaired_results -= call.result is not None
        if not call.tool:
            self.result.unread["a call without a tool's name"] += 1
        self.switch(made.branch)
        given = ToolResult(call.tool, call.args, cwd=made.cwd)
        event, cues = self.before(given, batch)
        row = self.add_row("call", call.tool, cues)
        if call.result and not call.result.ran:
            self.tell(lambda step: end_call(step.state, identity(event)), deliver=False)
        for work in made.subagents:
            self.delegate(work, made.cwd)
        return lambda: self.finish(call, given, event, row)

    def finish(self, call: Call, given: ToolResult, event: Event, row: Row) -> None:
        # A plan that was written counts, even if the transcript ends there.
        result = call.result or (Result(call.id, "") if event.kind == "plan" else None)
        if result and not result.ran:
            if self.result.format in clis.NAMES:  # a service's rules judge each try on its own
                self.held.add(identity(event))
            row.failed = True
        elif result:
            own_tools = self.session.engine.rulebook().settings.kinds
            event.output = given.output = result.output
            event.ok = given.ok = settled(call.tool, result.output, result.ok, own_tools)
            self.stage.facts.saw(event)
            row.cues = [*row.cues, *self.tell(lambda step: _finish(step, given))]
            row.shadows, self.shadows = [*row.shadows, *self.shadows], []
            row.failed = event.ok is False

        arguments = named_arguments(call.args)
        row.text = self.cut(_gist(event) or on_one_line(arguments), row.cues)
        row.arguments = {name: self.cut(text, row.cues) for name, text in arguments.items()}
        if call.result:
            row.output = self.cut(_as_text(call.result.output), row.cues)
        if event.kind == "plan" and not self.is_child:
            self.note_plan(row)

    def before(self, call: ToolResult, batch: str) -> tuple[Event, list[Cue]]:
        """The call as the session has read it, and its cues. A held call's repeat has had those."""
        event, is_repeat = Event("before_tool"), False

        def before(step: Step) -> list[Cue]:
            nonlocal event, is_repeat
            cues = step.before_tool(call, can_ask=True, batch=batch)
            event = step.seen[0]
            if is_repeat := bool(self.held) and identity(event) in self.held:
                step.records.clear()
                step.shadowed.clear()
            return [] if is_repeat else cues

        self.result.tool_calls += not self.is_copy
        cues = self.act(before)
        if is_repeat:
            self.held.remove(identity(event))
            self.result.tool_calls -= not self.is_copy
        return event, cues

    def delegate(self, work: Delegated, cwd: str) -> None:
        child = _Player(self.stage, self.stage.subagent(), cwd, is_child=True)
        if any(isinstance(entry, Call) for entry in work.entries):
            child.is_copy = work.entries[0] == Copied(True)
            child.tell(Step.start, deliver=False)
            child.play(work.entries)

    def note_plan(self, row: Row) -> None:
        items = self.session.plan
        if items != self.plan:
            row.plan = self.plan = items
            self.result.open_todos = plans.open_items(items)

    def add_row(self, kind: Kind, title: str, cues: list[Cue], text: str = "") -> Row:
        row = Row(self.result.tool_calls, kind, title[:80], self.cut(text, cues), cues)
        row.by_subagent = self.is_child
        row.shadows, self.shadows = self.shadows, []
        if not self.is_copy:
            self.result.rows.append(row)
        return row

    def cut(self, text: str, cues: list[Cue]) -> str:
        matched = [piece for cue in cues for piece in cue.matched]
        return excerpt(text, TEXT_CHARS if cues else self.stage.quiet_chars, matched)


def _finish(step: Step, call: ToolResult) -> None:
    """It ran although we held it, so the next one like it is no repeat."""
    if step.state.holds:
        step.state.holds = {}
    step.after_tools([call])


def _gist(event: Event) -> str:
    """The command or the files, where they say what a call did. A search needs its pattern too."""
    if event.kind == "search":
        return ""
    return event.command or ", ".join(file.relative for file in event.files)


def _as_text(output: object) -> str:
    return output if isinstance(output, str) else result_text(output)
