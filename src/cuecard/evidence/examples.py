"""Described events, as `examples` and `cuecard why` give them, played through a real step."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from cuecard.calls.languages import is_test_file
from cuecard.calls.tools import TOOLS, family_of
from cuecard.core.events import File
from cuecard.core.facts import IGNORED, UNTRACKED, Work
from cuecard.core.globs import any_match
from cuecard.core.judge import Judgement
from cuecard.core.paths import is_under
from cuecard.core.rules import Rule, Rulebook
from cuecard.core.update import Setup, State
from cuecard.loading.assemble import Assembly
from cuecard.loading.compile import compiled
from cuecard.loading.forms import globs
from cuecard.loading.indexing import fields_of, rulebook
from cuecard.loading.problems import Problem
from cuecard.loading.reminder import Reminder
from cuecard.senses.plan import Plan
from cuecard.settings import OwnTool, Settings
from cuecard.step import Step, ToolResult
from cuecard.workspace import ParsingFacts

_ODD_FAMILIES = ("tests", "move")  # their tools do not take a command or a path as others do
# Shell tools whose lines are read in their own way, each with a sign that a line is not theirs.
_OTHER_SYNTAX = {"powershell": "<<", "pwsh": "<<", "cmd": "'"}
_OUTCOMES = {"ok": True, "error": False, "unknown": None}
_STATUSES = {"open": "pending", "done": "completed"}


@dataclass(frozen=True)
class Sample:
    """`SAMPLE_FIELDS` in `loading/fields.py` says what each field means."""

    event: str = "after_tool"
    tool: str | None = None
    kind: str | None = None
    path: str | None = None
    command: str | None = None
    folder: str | None = None
    content: str | None = None
    old: str | None = None
    args: Mapping[str, Any] = field(default_factory=dict)
    output: str = ""
    result: object = None
    outcome: str = "ok"
    message: str = ""
    signal: str | None = None
    plan: str | None = None
    times: int = 1
    context: Mapping[str, object] | None = None
    branch: str | None = None
    files: Sequence[str] | None = None
    committed: bool | None = None
    changed_lines: int | None = None
    check: str | None = None
    skill: str | None = None
    repo: Sequence[str] | None = None

    @property
    def is_call(self) -> bool:
        return self.signal is None and self.event in ("before_tool", "after_tool")

    def arguments(self) -> dict[str, Any]:
        named = {"path": self.path, "command": self.command, "skill": self.skill}
        if self.old is None:
            named["content"] = self.content
        else:
            named |= {"old_string": self.old, "new_string": self.content or ""}
        return {name: value for name, value in named.items() if value is not None} | {**self.args}

    def variants(
        self, own_tools: Mapping[str, OwnTool], every_name: bool = True
    ) -> Iterator["Sample"]:
        """A sample that names no tool stands for every tool of its kind.

        Without `every_name`, tools that differ in nothing but their name count as one.
        """
        if self.tool is not None or not self.is_call:
            yield self
            return
        tools = self._tools(own_tools)
        for tool in tools if every_name else _one_of_each(tools):
            yield replace(self, tool=tool, kind=None if self.old is None else self.kind)

    def _tools(self, own_tools: Mapping[str, OwnTool]) -> list[str]:
        if self.skill is not None:
            return ["skill"]
        if self.old is not None:  # only these replace one text with another
            return [name for name in TOOLS if family_of(name) == "edit"]
        known = {
            name: kind for name, (family, kind) in TOOLS.items() if family not in _ODD_FAMILIES
        }
        known |= {name: tool.kind for name, tool in own_tools.items()}
        for name, foreign in _OTHER_SYNTAX.items():
            if foreign in (self.command or ""):
                known.pop(name, None)
        kinds = self._kinds()
        return [name for name, kind in known.items() if kind in kinds] or ["tool"]

    def _kinds(self) -> list[str]:
        if self.command is not None and (self.path is None or not self.kind):
            return ["shell"]  # also for a command that edits or reads
        if self.kind:
            return [self.kind]
        if self.content is not None:
            return ["edit"]
        return ["edit", "read"] if self.path is not None else []


def _one_of_each(tools: list[str]) -> list[str]:
    firsts: dict[str, str] = {}
    for tool in tools:
        is_known = tool in TOOLS and tool not in _OTHER_SYNTAX
        firsts.setdefault(family_of(tool) if is_known else f"tool {tool}", tool)
    return list(firsts.values())


def play(step: Step, sample: Sample) -> list[Judgement]:
    """The judgements on the sample's last repeat."""
    step.explain = True
    if sample.context is not None:
        step.setup.context = sample.context
    if sample.tool and sample.kind:
        step.setup.kinds = {sample.tool.lower(): OwnTool(sample.kind, (), ())}
    if sample.plan == "unused":
        Plan(step).todo_tool = True
    if sample.plan in _STATUSES:
        step.set_plan([{"content": "An item", "status": _STATUSES[sample.plan]}])
    for _ in range(sample.times):
        step.judgements = []
        _act(step, sample)
    return step.judgements


def _act(step: Step, sample: Sample) -> None:
    cwd = f"{step.setup.project}/{sample.folder}" if sample.folder else None
    output = sample.output if sample.result is None else sample.result
    call = ToolResult(sample.tool or "", sample.arguments(), output, _OUTCOMES[sample.outcome], cwd)
    if sample.signal is not None:
        step.raise_signal(sample.signal, sample.arguments())
    elif sample.event == "before_tool":
        step.before_tool(call)
        return
    elif sample.event == "stop":
        step.stop(sample.message)
        return
    elif sample.event == "after_tool":
        step.after_tools([call])
    elif sample.event == "prompt":
        step.prompt(f"/{sample.skill} {sample.message}" if sample.skill else sample.message)
    elif sample.event == "start":
        step.start()
    else:
        step.compacted()
    step.deliver()


# A reminder's examples see only the facts that they state, so they pass anywhere.


class AssumedWork(Work):
    """Every path holds unsaved work, unless it is `@disposable` or an earlier event made it."""

    def __init__(self, earlier: Sequence[Sample], disposable: list[str], project: str) -> None:
        self._project = project
        self._disposable = [glob.removeprefix("./") for glob in disposable]
        words = [word for sample in earlier for word in (sample.command or "").split()[1:]]
        self._made = words + [sample.path for sample in earlier if sample.path and sample.content]

    def files_under(self, glob: str) -> list[tuple[str, str]]:
        name = f"{glob}/".removeprefix(f"{self._project}/").rstrip("/")
        is_made = any(path != "." and is_under(name, path) for path in self._made)
        if is_made or any_match(self._disposable, (f"{name}/",)):
            return []
        return [(glob, ".M"), (f"{glob}/new", UNTRACKED), (f"{glob}/.env", IGNORED)]

    def only_in(self, root: str, reference: str) -> list[str]:
        return ["a commit"]


class AssumedFacts(ParsingFacts):
    """A fact that one event of an example states holds for all, unless another says otherwise."""

    def __init__(self, samples: Sequence[Sample], work: Work) -> None:
        self.samples = samples
        self._work = work
        self.current = 0

    def stated(self, name: str) -> object:
        """By the current event, or else the last one before it, or else the first one after."""
        order = [*reversed(self.samples[: self.current + 1]), *self.samples[self.current + 1 :]]
        values = (getattr(sample, name) for sample in order)
        return next((value for value in values if value is not None), None)

    def branch(self, folder: str) -> str | None:
        branch = self.stated("branch")
        return branch if isinstance(branch, str) else None

    def repo(self, folder: str, state: str) -> bool | None:
        states = self.stated("repo")
        return state in states if isinstance(states, list) else None

    def exists(self, globs: Sequence[str], under: str = "", folder: str = "") -> bool | None:
        files = self.stated("files")
        return any_match(globs, files) if isinstance(files, list) else None

    def committed(self, file: File) -> bool | None:
        committed = self.stated("committed")
        return committed if isinstance(committed, bool) else None

    def test_command(self, path: str) -> str | None:
        files = self.stated("files")
        if not isinstance(files, list):
            return None
        return "(the test command)" if any(map(is_test_file, files)) else ""

    def changed_lines(self, folder: str) -> Mapping[str, int] | None:
        lines = self.stated("changed_lines")
        return {"the change": lines} if isinstance(lines, int) else None

    def work(self) -> Work:
        return self._work

    def failure(self, rule: Rule, values: Mapping[str, Sequence[str]], folder: str) -> str | None:
        return None if self.stated("check") == "passes" else "(the command's output)"


def failed_examples(reminder: Reminder, assembly: Assembly, project: str) -> Iterator[Problem]:
    theirs = assembly.book.settings
    settings = Settings(kinds=theirs.kinds, tests=theirs.tests, secrets=theirs.secrets)
    rule = compiled(reminder, assembly.patterns)
    book = rulebook([rule], settings)
    names_matter = bool(settings.kinds) or "tool" in fields_of(rule)
    for expected, examples in reminder.fields.get("examples", {}).items():
        for number, events in enumerate(examples):
            samples = [Sample(**fields) for fields in events]
            work = AssumedWork(samples[:-1], globs(["@disposable"], assembly.patterns), project)
            judgements = _judgements(book, project, samples, work, names_matter)
            if cause := _fault(expected, judgements):
                yield Problem(reminder.source, reminder.line("examples", expected, number), cause)


def _fault(expected: str, judgements: list[Judgement]) -> str:
    fired = any(judgement.matches for judgement in judgements)
    if expected == "silent":
        return "this example fires it, but should not" if fired else ""
    if fired:
        return ""
    closest = max(judgements, key=Judgement.closeness, default=None)
    return f"this example does not fire it: {closest.reason if closest else 'it has no event'}"


def _judgements(
    book: Rulebook, project: str, samples: list[Sample], work: Work, names_matter: bool
) -> list[Judgement]:
    """On an example's last event, with each tool that it stands for, until one fires."""
    own_tools, judgements = book.settings.kinds, []
    earlier = [next(sample.variants(own_tools)) for sample in samples[:-1]]
    for last in samples[-1].variants(own_tools, every_name=names_matter):
        facts = AssumedFacts(samples, work)
        step = Step(book, State(), facts, Setup("example", project, project))
        for number, sample in enumerate([*earlier, last]):
            facts.current = number
            play(step, sample)
        judgements += step.judgements
        if any(judgement.matches for judgement in step.judgements):
            break
    return judgements
