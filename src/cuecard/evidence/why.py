"""What a described event fires, and what keeps each other reminder silent.

The answers are the step's own judgements, from a rehearsal that stores and runs nothing.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from cuecard.core.judge import Judgement
from cuecard.core.matching import Miss
from cuecard.core.rules import Rule, listed
from cuecard.core.update import Setup
from cuecard.engine import Engine
from cuecard.evidence.examples import Sample, play
from cuecard.loading.assemble import PLAN_REMINDERS
from cuecard.step import Step
from cuecard.stores.protocol import Document
from cuecard.workspace import Layout, Workspace

_IF_IT_FAILS = "if `{}` fails"


@dataclass
class Answer:
    name: str
    fires: bool
    reason: str
    field: str = ""  # of the reminder, where the reason does not start with it

    def __str__(self) -> str:
        return str(Miss(self.reason, field=self.field))


class _Onlooker(Workspace):
    """The real project, but no command is run and no file is copied."""

    keeps_copies = False
    states: Sequence[str] | None = None  # those that the checkout is assumed to be in

    def repo(self, folder: str, state: str) -> bool | None:
        return super().repo(folder, state) if self.states is None else state in self.states

    def failure(self, rule: Rule, values: Mapping[str, Sequence[str]], folder: str) -> str | None:
        return "(the command's output)"


def explain(engine: Engine, samples: list[Sample], stored: Document | None = None) -> list[Answer]:
    """`stored` is a session's state, for its history and cooldowns."""
    facts, settings = _Onlooker(engine.project, Layout()), engine.rulebook().settings
    closest: dict[str, Judgement] = {}
    for sample in samples:
        facts.states = sample.repo
        for variant in sample.variants(settings.kinds):
            setup = Setup("why", engine.project, engine.library.start)
            act = partial(_play_alone, sample=variant)
            judgements, _ = engine.runtime.rehearse(stored, setup, facts, act)
            for judgement in judgements:
                best = closest.setdefault(judgement.rule.id, judgement)
                closest[judgement.rule.id] = max(best, judgement, key=Judgement.closeness)

    answers = [_answer(judgement) for judgement in closest.values()]
    if not settings.builtins:  # the plan's stay on, but are no answer about a call
        answers = [
            answer
            for answer in answers
            if not (answer.name in PLAN_REMINDERS and answer.field == "event")
        ]
    for item in engine.library.assembly().listed:
        if item.off and item.is_worth_showing:
            answers.append(Answer(item.reminder.name, False, f"off: {item.off}"))
    return answers


def describe(engine: Engine, name: str) -> list[Answer]:
    """What the reminders of a name wait for."""
    answers = []
    for assembly in engine.library.assemblies():
        for item in assembly.listed:
            if item.reminder.name == name and item.off:
                answers.append(Answer(name, False, f"{item.reminder.source} is off: {item.off}"))
        for rule in assembly.book.rules():
            if rule.name == name:
                reason = f"it waits to fire {occasions_of(rule)}{_manner(rule)} ({rule.source})"
                answers.append(Answer(name, False, reason))
    return answers


def occasions_of(rule: Rule) -> str:
    return rule.in_words(listed([trigger.occasion for trigger in rule.triggers], 400), _IF_IT_FAILS)


def _play_alone(step: Step, sample: Sample) -> list[Judgement]:
    step.state.waiting, step.state.signals = (), ()
    return play(step, sample)


def _answer(judgement: Judgement) -> Answer:
    rule = judgement.rule
    if not judgement.matches:
        return Answer(rule.name, False, judgement.reason.reason, judgement.reason.field)
    words = rule.in_words(judgement.matches[0].occasion(), _IF_IT_FAILS)
    return Answer(rule.name, True, words + _manner(rule))


def _manner(rule: Rule) -> str:
    if rule.shadow:
        return ", but is only logged"
    return ", as a note" if rule.action == "note" else ""
