"""Feed a recorded session to a real one, and keep what happened as a timeline."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Literal

from cuecard import places
from cuecard.calls import todos as plans
from cuecard.calls.outcome import settled
from cuecard.calls.reading import call_event
from cuecard.clis.recording import Branch, Entry, Subagent, Unread
from cuecard.core.cues import Cue
from cuecard.core.events import Event
from cuecard.engine import Engine
from cuecard.evidence.excerpts import excerpt, named_arguments, on_one_line
from cuecard.evidence.recorded import RecordedFacts
from cuecard.evidence.transcripts import Progress, Run, Warn, read_runs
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
    as_arguments,
    batched,
    result_text,
)
from cuecard.loading.problems import Problem
from cuecard.notices import INTERRUPTS, human_part
from cuecard.step import Step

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
                {"step": step, "name": cue.name, "event": cue.event, "text": cue.text}
                for step, cue in self.cues()
            ],
        }


TEXT_CHARS = 3000  # of each text that a row keeps


def replays(
    path: str,
    engine: Engine,
    warn: Warn,
    progress: Progress = lambda size: None,
    quiet_chars: int = TEXT_CHARS,
) -> Iterator[Replay]:
    """Replay each session in a file. Raises `Problem` if the file is no transcript."""
    for run in read_runs(path, warn, progress):
        result = play(run, engine, quiet_chars)
        if result.unread:
            warn(Problem(path, 1, _not_understood(result), "warning"))
        elif all(row.kind == "start" for row in result.rows):
            warn(Problem(path, 1, "no prompt, call or answer was found", "warning"))
        yield result


def play(run: Run, engine: Engine, quiet_chars: int = TEXT_CHARS) -> Replay:
    """`quiet_chars` is how much is kept of each text in a row without a cue."""
    project, entries = with_root(run.entries)
    player = _Player(engine, Replay(run.file, run.format, run.number, project), quiet_chars)
    try:
        player.play(entries)
    finally:
        player.main.end()
    return player.result


def _not_understood(result: Replay) -> str:
    where = f" in run {result.number}" if result.number else ""
    kinds = [f"{what[:100]} ({count})" for what, count in result.unread.most_common(5)]
    return f"some activity was not understood{where}, so cues may be missing: {'; '.join(kinds)}"


class _Player:
    def __init__(self, engine: Engine, result: Replay, quiet_chars: int) -> None:
        self.result = result
        self.quiet_chars = quiet_chars
        self.own_tools = engine.rulebook().settings.kinds
        id = f"{result.file}#{result.number}" if result.number else result.file
        self.facts = RecordedFacts(result.project)
        self.main = self.session = engine.session(id, project=result.project, facts=self.facts)
        self.cwd: str | None = None
        self.mode: str | None = None
        self.answer: str | None = None  # the model's last text, if it did nothing since
        self.plan: list[plans.Item] = []
        self.unpaired_results = 0

    def play(self, entries: Iterable[Entry]) -> None:
        if cues := self.session.start():
            self.add_row("start", "start", cues)
        for part in batched(self.conversation(entries)):
            match part:
                case Status():
                    self.observe(part)
                case Prompt():
                    self.prompt(part)
                case Reply():
                    self.answer = part.text or self.answer
                    if part.final:
                        self.stop()
                case Batch():
                    self.answer = None
                    batch = str(self.result.tool_calls)
                    for call in part.calls:
                        self.call(call, batch)
                case HostedCall():
                    self.call(Call(part.id, part.tool, part.args, Result("", part.output, part.ok)))
                case Compaction():
                    self.add_row("compact", "compaction", self.session.compacted())
        if self.unpaired_results > 0:
            self.result.unread["a result without its call"] = self.unpaired_results

    def conversation(self, entries: Iterable[Entry]) -> Iterator[Part]:
        """Takes note of what the transcript says besides the conversation, and yields the rest."""
        for entry in entries:
            match entry:
                case Unread():
                    self.result.unread[entry.what] += 1
                case Subagent():
                    self.session = self.main.subagent("subagent")
                case Branch():
                    self.facts.on_branch(entry.name)
                case _:
                    self.unpaired_results += isinstance(entry, Result | HostedCall)
                    yield entry

    def observe(self, status: Status) -> None:
        self.cwd = status.cwd or self.cwd
        if status.context_used is not None or status.mode not in (None, self.mode):
            self.session.observe(mode=status.mode, context_used=status.context_used)
            self.mode = status.mode or self.mode

    def prompt(self, prompt: Prompt) -> None:
        typed = human_part(prompt.text) if prompt.human is not False else ""
        if prompt.text.lstrip().startswith(INTERRUPTS):
            self.session.stop("", interrupted=True)
            self.answer = None
        elif typed:
            self.stop()
            self.add_row("prompt", "prompt", self.session.prompt(typed, human=True), typed)
        else:
            self.session.prompt(prompt.text, human=False, deliver=False)

    def stop(self) -> None:
        if self.answer is None:
            return
        answer, self.answer = self.answer, None

        def act(step: Step) -> tuple[list[Cue], list[str]]:
            cues = step.stop(answer)
            let_go = [record for record in step.records if record["kind"] == "let-go"]
            return cues, [f"{record['name']}, because {record['reason']}" for record in let_go]

        with self.session.engine.harmless():
            cues, reasons = self.session.transact(act)
            self.add_row("stop", "stop", cues, answer).let_go = reasons

    def call(self, call: Call, batch: str | None = None) -> None:
        self.result.tool_calls += 1
        self.unpaired_results -= call.result is not None
        if not call.tool:
            self.result.unread["a call without a tool's name"] += 1
        project = self.result.project
        cwd = self.cwd or project
        event = call_event("after_tool", call.tool, call.args, self.own_tools, project, cwd)

        cues = self.session.before_tool(call.tool, call.args, cwd=cwd, can_ask=True, batch=batch)
        # A plan that was written counts, even if the transcript ends there.
        result = call.result or (Result(call.id, "") if event.kind == "plan" else None)
        if result:
            event.output = result.output
            event.ok = settled(call.tool, result.output, result.ok, self.own_tools)
            self.facts.saw(event)
            cues += self.session.after_tool(call.tool, call.args, event.output, event.ok, cwd=cwd)

        arguments = named_arguments(call.args)
        row = self.add_row("call", call.tool, cues, _gist(event) or on_one_line(arguments))
        row.arguments = {name: self.cut(text, cues) for name, text in arguments.items()}
        row.failed = event.ok is False
        if call.result:
            row.output = self.cut(_as_text(call.result.output), cues)
        if event.kind == "plan":
            self.note_plan(row)

    def note_plan(self, row: Row) -> None:
        items = self.session.plan
        if items != self.plan:
            row.plan = self.plan = items
            self.result.open_todos = plans.open_items(items)

    def add_row(self, kind: Kind, title: str, cues: list[Cue], text: str = "") -> Row:
        row = Row(self.result.tool_calls, kind, title[:80], self.cut(text, cues), cues)
        row.shadows, self.facts.shadowed = self.facts.shadowed, []
        self.result.rows.append(row)
        return row

    def cut(self, text: str, cues: list[Cue]) -> str:
        matched = [piece for cue in cues for piece in cue.matched]
        return excerpt(text, TEXT_CHARS if cues else self.quiet_chars, matched)


def _gist(event: Event) -> str:
    """The command or the files, where they say what a call did. A search needs its pattern too."""
    if event.kind == "search":
        return ""
    return event.command or ", ".join(file.relative for file in event.files)


def _as_text(output: object) -> str:
    return output if isinstance(output, str) else result_text(output)


# The root of the project that a recorded session worked in.

_LOOK_AHEAD = 300
_NAMED_IN_PROMPT = re.compile(r"<(?:cwd|uploaded_files)>\s*(/[^<\n]+?)\s*</")
_CHANGE_OF_FOLDER = re.compile(r"\s*cd\s+['\"]?(/[^\s;&|'\"]+)")
_NOT_A_PROJECT = re.compile(r"/$|/(tmp|dev|proc|etc|usr/(lib|bin|local))(/|$)|.*/site-packages")
_INSIDE_A_PROJECT = re.compile(r"(?<!^/usr)/(src|lib|tests?|docs|cmd|internal|packages)(/.*)?$")


def with_root(entries: Iterator[Entry]) -> tuple[str, Iterator[Entry]]:
    """The root, or nothing if there is no clue to it, and all of the entries again."""
    head: list[Entry] = []
    for entry in entries:
        head.append(entry)
        if isinstance(entry, Status) and entry.cwd:
            return _around(entry.cwd), chain(head, entries)
        if len(head) >= _LOOK_AHEAD:
            break
    return _inferred(head), chain(head, entries)


def _around(cwd: str) -> str:
    """The agent may have started in a subfolder. Only this machine's disk can tell."""
    return places.outermost_project(cwd) if os.path.isabs(cwd) and os.path.isdir(cwd) else cwd


def _inferred(entries: list[Entry]) -> str:
    """The folder that a prompt names, or else the one that holds what the agent worked on."""
    folders: list[str] = []
    for entry in entries:
        if isinstance(entry, Prompt) and (named := _NAMED_IN_PROMPT.search(entry.text)):
            return named[1]
        if isinstance(entry, Call):
            folders += _folders(entry)
    # The deepest folder that holds nearly all of them, so that one stray file does not count.
    counts = Counter(above for folder in folders for above in _upward(folder))
    shared = [folder for folder, count in counts.items() if count >= 0.8 * len(folders)]
    return _INSIDE_A_PROJECT.sub("", max(shared, key=len, default=""))


def _folders(call: Call) -> list[str]:
    event = call_event("after_tool", call.tool, as_arguments(call.args), {}, "", "")
    folders = [posixpath.dirname(path) for path in event.paths if path.startswith("/")]
    if changed := _CHANGE_OF_FOLDER.match(event.command):
        folders.append(changed[1])
    return [posixpath.normpath(folder) for folder in folders if not _NOT_A_PROJECT.match(folder)]


def _upward(folder: str) -> list[str]:
    parts = folder[:1000].split("/")
    return ["/".join(parts[:length]) for length in range(2, len(parts) + 1)]
