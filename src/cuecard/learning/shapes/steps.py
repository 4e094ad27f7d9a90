"""Run X before a commit, a push, a pull request or finishing. If you change PATH, run X."""

import re
from dataclasses import dataclass

from cuecard.learning.drafts import Draft, any_of, one_or_all
from cuecard.learning.reading.document import Document
from cuecard.learning.reading.statements import Part, Statement
from cuecard.learning.shapes import papers
from cuecard.learning.shapes.commands import steps_of
from cuecard.learning.shapes.occasions import Timing
from cuecard.learning.shapes.paths import doing, is_broad
from cuecard.learning.shapes.schedule import due, first_do, script_of, until_done
from cuecard.learning.shapes.tasks import ways_to_run
from cuecard.learning.vocabulary import Target, named_in, says

_MOST_STEPS = 8  # a longer block is a list of what there is, not of what to do


@dataclass
class _Step:
    command: Target
    line: str = ""  # if it is in the code block below the rule


def required_steps(statement: Statement, document: Document) -> list[Draft]:
    timing = due(statement, document)
    if reading := papers.to_read(statement, document, timing):
        return [reading]
    if statement.says("optional") or statement.says("all_in_one"):
        return []
    steps = _steps(statement, document) if timing else []
    if not steps:
        return papers.to_update(statement, document, timing)
    if timing.before or timing.at_finish or timing.changed:
        calls = {call.name for call in timing.before}
        return [
            _draft(ways_to_run(step.command, statement, document), step.line, timing, len(steps))
            for step in steps
            if step.command.name not in calls
        ]
    if timing.before_editing and not is_broad(timing.before_editing):
        return [first_do(step.command, doing("edit", timing.before_editing)) for step in steps]
    return []


def _steps(statement: Statement, document: Document) -> list[_Step]:
    """What it asks to be run: in code spans, in the code block below, or in plain words."""
    parts = [part for part in statement.parts if _can_name_a_step(part)]
    if commands := _in_spans(parts, statement, document):
        return [_Step(command) for command in commands]
    if script := script_of(statement, document):
        return _in_script(script, statement, document)
    if any("`" in item.text for item in statement.sentence.passage.items):
        return []  # its list has the steps
    asked = " ".join(f"{part.marker} {part.plain}" for part in parts).strip()
    return [_Step(check) for check in named_in(asked.replace("running", "run"), "check")]


def _can_name_a_step(part: Part) -> bool:
    if part.role == "condition":
        return bool(re.search(r": `\d+`", part.text))  # "Before a commit: `make lint`"
    if part.role == "ban":
        return says("without_doing", part.text)
    return part.role in ("want", "plain")


def _in_spans(parts: list[Part], statement: Statement, document: Document) -> list[Target]:
    terms = [term for part in parts for term in part.terms("command")]
    if not terms and statement.says("refers_back") and statement.says("runs"):
        terms = document.mentioned(statement, "command")[:1]
    found = {step.name: step.any_use() for term in terms for step in steps_of(term.text)}
    if found and len(terms) > 1 and statement.says("alternatives"):
        return [any_of(list(found.values()))]
    return list(found.values())


def _in_script(script: list[str], statement: Statement, document: Document) -> list[_Step]:
    found: dict[str, _Step] = {}
    comment = ""
    for line in script:
        comment = line if line.startswith("#") else comment
        for step in steps_of(line):
            if document.runs(step.words[0]) and not says("only_sometimes", f"{comment} {line}"):
                found.setdefault(step.name, _Step(step.any_use(), line))
    steps = list(found.values())
    if steps and statement.says("one_of"):
        return [_Step(any_of([step.command for step in steps]), steps[0].line)]
    return steps if len(steps) <= _MOST_STEPS else []


def _draft(command: Target, line: str, timing: Timing, count: int) -> Draft:
    # The rule asks for the run. What it reports, the agent sees for itself.
    ran = [trigger | {"outcome": "any"} for trigger in command.triggers]
    draft = until_done(Target(command.name, ran, command.example), timing)
    if timing.before and says("sets_up", command.name.replace("-", " ")):  # once is enough
        draft.when, draft.unless = [{"seen": draft.when[0]["seen"]}], [{"seen": one_or_all(ran)}]
    draft.quoted_line = line
    sample = command.example["command"]
    if line or count > 1:
        draft.summary = f"Run `{sample}`" + draft.name.removeprefix(command.name).replace("-", " ")
    draft.step = "run that" if command.entry else f"run `{sample}`"
    draft.step_command = sample
    return draft
