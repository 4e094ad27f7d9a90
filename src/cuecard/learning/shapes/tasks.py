"""What else counts as running a step: a task of the project's that includes it."""

import json
import os
import re

from cuecard.learning.drafts import any_of
from cuecard.learning.reading.document import Document
from cuecard.learning.reading.statements import Statement
from cuecard.learning.shapes.commands import Quoted, quoted, steps_of
from cuecard.learning.vocabulary import Target, says
from cuecard.loading.problems import Problem
from cuecard.loading.textfiles import read_text

_TASK_FILES = {"make": ("Makefile", "GNUmakefile"), "just": ("justfile", "Justfile")}
_RECIPE = re.compile(r"^([\w-]+) *:(?!=)([^#\n]*).*\n?((?:[ \t].*\n?)*)", re.MULTILINE)
_KIND_OF_TEST = re.compile(r"test-(?P<after>integration|e2e)|(?P<before>integration|e2e)-test")
_MOST_OTHERS = 6


def ways_to_run(step: Target, statement: Statement, document: Document) -> Target:
    command = quoted(step.example["command"])
    if step.entry or not command:
        return step
    others = [*_shortcuts(statement, document), *_wider_tasks(command, document)]
    if "test" in step.name and not statement.sentence.passage.script:
        others += _whole_suites(document)
    ways = [step, *(other.any_use() for other in others[:_MOST_OTHERS])]
    if kind := _KIND_OF_TEST.search(step.name):
        # `go test -tags integration` is as good as `make test-integration`.
        directly = {"command_pattern": "@tests", "command_regex": kind["after"] or kind["before"]}
        ways.append(Target("", [directly], {}))
    return any_of(ways)


def _shortcuts(statement: Statement, document: Document) -> list[Quoted]:
    """A section may offer one command that does all its steps."""
    offers = [s for s in document.under(statement.sentence.passage.heading) if s.says("all_in_one")]
    lines = [steps_of(term.text) for offer in offers for term in offer.terms[:1]]
    return [steps[0] for steps in lines if len(steps) == 1]


def _whole_suites(document: Document) -> list[Quoted]:
    """The commands that the file's code blocks describe as running every kind of test."""
    lines = (line for passage in document.passages for line in passage.script)
    return [step for line in lines if says("every_kind_of_test", line) for step in steps_of(line)]


def _wider_tasks(command: Quoted, document: Document) -> list[Quoted]:
    if len(command.task) != 2:
        return []
    runner, name = command.task
    uses = _recipes(runner, document) if runner in _TASK_FILES else _scripts(runner, document)
    found = [name]
    for inner in found:  # the list grows, so this also finds the tasks that use those
        found += [task for task in uses if inner in uses[task] and task not in found]
    prefix = runner if runner in _TASK_FILES else f"{runner} run"
    return [step for task in found[1:] for step in steps_of(f"{prefix} {task}")]


def _recipes(runner: str, document: Document) -> dict[str, list[str]]:
    """For each target, those that it depends on or calls."""
    text = "".join(_text_of(name, document) for name in _TASK_FILES[runner])
    return {
        name: needs.split() + re.findall(rf"(?:{runner}|\$\(MAKE\)) +([\w-]+)", body)
        for name, needs, body in _RECIPE.findall(text)
    }


def _scripts(runner: str, document: Document) -> dict[str, list[str]]:
    if runner not in ("npm", "pnpm", "yarn", "bun"):
        return {}
    try:
        scripts = dict(json.loads(_text_of("package.json", document))["scripts"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return {}
    calls = re.compile(r"\b(?:npm|pnpm|yarn|bun) (?:run )?([\w:-]+)")
    return {name: calls.findall(str(line)) for name, line in scripts.items()}


def _text_of(name: str, document: Document) -> str:
    try:
        return read_text(os.path.join(document.project, document.source.folder, name))
    except Problem:
        return ""
