"""Run a reminder's `examples`. They see only the facts that they state, so they pass anywhere."""

from collections.abc import Iterator, Mapping, Sequence

from cuecard.commands.check.samples import Sample, play
from cuecard.core.events import File
from cuecard.core.matching.globs import any_match
from cuecard.core.matching.judge import Judgement
from cuecard.core.matching.rulebook import Rulebook
from cuecard.core.matching.rules import Rule
from cuecard.core.matching.summaries import Summary
from cuecard.core.scene import Setup
from cuecard.core.settings import Settings
from cuecard.core.state import State
from cuecard.core.step import Step
from cuecard.core.testing.languages import is_test_file
from cuecard.loading.assemble import Assembly
from cuecard.loading.compile import compiled
from cuecard.loading.problems import Problem
from cuecard.loading.reminder import Reminder
from cuecard.workspace import ParsingFacts


class AssumedFacts(ParsingFacts):
    """A fact that one event of an example states holds for all, unless another says otherwise."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self.samples = samples
        self.current = 0

    def stated(self, name: str) -> object:
        """By the current event, or else the last one before it, or else the first one after."""
        order = [*reversed(self.samples[: self.current + 1]), *self.samples[self.current + 1 :]]
        values = (getattr(sample, name) for sample in order)
        return next((value for value in values if value is not None), None)

    def branch(self, folder: str) -> str | None:
        branch = self.stated("branch")
        return branch if isinstance(branch, str) else None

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

    def failure(self, rule: Rule, values: Mapping[str, Sequence[str]], folder: str) -> str | None:
        return None if self.stated("check") == "passes" else "(the command's output)"


def failed_examples(reminder: Reminder, assembly: Assembly, project: str) -> Iterator[Problem]:
    theirs = assembly.book.settings
    settings = Settings(kinds=theirs.kinds, tests=theirs.tests)
    rule = compiled(reminder, assembly.patterns)
    book = Rulebook([rule], settings)
    names_matter = bool(settings.kinds) or "tool" in Summary.of(rule).fields
    for expected, examples in reminder.fields.get("examples", {}).items():
        for number, events in enumerate(examples):
            samples = [Sample(**fields) for fields in events]
            judgements = _judgements(book, project, samples, names_matter)
            if cause := _fault(expected, judgements):
                yield Problem(reminder.source, reminder.line("examples", expected, number), cause)


def _fault(expected: str, judgements: list[Judgement]) -> str:
    fired = any(judgement.matches for judgement in judgements)
    if expected == "silent":
        return "this example fires it, but should not" if fired else ""
    if fired:
        return ""
    closest = max(judgements, key=Judgement.closeness, default=None)
    return f"this example does not fire it ({closest.reason if closest else 'no event'})"


def _judgements(
    book: Rulebook, project: str, samples: list[Sample], names_matter: bool
) -> list[Judgement]:
    """On an example's last event, with each tool that it stands for, until one fires."""
    own_tools, judgements = book.settings.kinds, []
    earlier = [next(sample.variants(own_tools)) for sample in samples[:-1]]
    for last in samples[-1].variants(own_tools, every_name=names_matter):
        facts = AssumedFacts(samples)
        step = Step(book, State(), facts, Setup("example", project, project))
        for number, sample in enumerate([*earlier, last]):
            facts.current = number
            play(step, sample)
        judgements += step.judgements
        if any(judgement.matches for judgement in step.judgements):
            break
    return judgements
