"""What one tool call did with the tests."""

from __future__ import annotations

from cuecard.calls.commands import interpreted
from cuecard.calls.effects import may_write_anywhere
from cuecard.calls.languages import language_of_program, name_parts
from cuecard.core.events import remembered
from cuecard.core.globs import any_match
from cuecard.core.text import text_of
from cuecard.data import programs, tests
from cuecard.data.tests import FAILED, NOT_STARTED, PASSED, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.events import Command, Event


class Run:
    """A test run. Without a `language` it may have tested any; a tool's run has no `command`."""

    __slots__ = ("command", "language", "result")

    def __init__(self, result: str, language: str, command: Command | None) -> None:
        self.result, self.language, self.command = result, language, command

    @property
    def has_run(self) -> bool:
        return self.result != NOT_STARTED


def run_of(event: Event, known: Sequence[str]) -> Run | None:
    """The test run in a call, if it has one. `known` holds the globs of `@tests`."""
    if event.noticed:
        return None
    return remembered(event, "test run", lambda: _read_run(event, known))


def commands_that_worked(event: Event, known: Sequence[str]) -> list[Command]:
    """When the tests in `make client && pytest` fail, the command before them has worked."""
    run = run_of(event, known)
    if run is None or run.command is None or run.result != FAILED:
        return []
    earlier = event.commands[: event.commands.index(run.command)]
    return [one for one in earlier if one.then != "||" and not _runs_tests(one, known)]


def _read_run(event: Event, known: Sequence[str]) -> Run | None:
    named = [command for command in event.commands if _runs_tests(command, known)]
    if named or event.family == "tests":
        return _named_run(event, named[-1] if named else None)
    # `make ci` may turn out to run tests, and so may a call that shows no command.
    possible = [command for command in event.commands if _may_run_tests(command)]
    if not possible and not _runs_unseen(event):
        return None
    output = text_of(event.output)
    if not any(clue in output for clue in tests.SUMMARY_CLUES):
        return None
    from cuecard.calls.reports import Report

    report = Report(output)
    if not (report.said or report.talks_of_tests()):
        return None
    return Run(report.said or UNKNOWN, report.language, possible[-1] if possible else None)


def _runs_unseen(event: Event) -> bool:
    """Whether a call waits for a command, repeats one by a short name, or runs code itself."""
    if event.kind == "shell":
        return not event.command
    return event.family == "wait" or (not event.kind and "test" in text_of(event.args.get("code")))


def _named_run(event: Event, command: Command | None) -> Run | None:
    language = language_of_program(command.words[0]) if command else ""
    if event.name != "after_tool" or event.args.get("run_in_background") is True:
        return Run(UNKNOWN, language, command)
    position = event.commands.index(command) if command else 0
    earlier, later = event.commands[:position], event.commands[position + 1 :]
    output = text_of(event.output)
    # Most runs pass, and the clues spare them the regexes, which double a hook's time.
    lower = "\n" + output.lower()
    if event.ok is not False and not any(clue in lower for clue in tests.TROUBLE_CLUES):
        passed = (event.ok and not later) or any(sign in output for sign in tests.GOOD_SIGNS)
        return Run(PASSED if passed else UNKNOWN, language, command)
    from cuecard.calls.reports import Report

    report = Report(output)
    # When `make lint && make test` fails and no runner has spoken, it was the linter.
    gates = [one for one in earlier if one.then == "&&" and one.words]
    may_be_unreached = any(one.program not in programs.SELDOM_FAIL for one in gates)
    result = report.result(event.ok, later, may_be_unreached)
    if result == FAILED and command and any(_is_same_run(one, command) for one in earlier):
        # The failure may be the first run's, as when a test is tried without its fix.
        last_line = output.rstrip().rpartition("\n")[2]
        if (event.ok and not later) or Report(last_line).said == PASSED:
            result = PASSED
    return Run(result, report.language or language, command) if result else None


def _is_same_run(one: Command, other: Command) -> bool:
    same_words = one.layers == other.layers and one.assignments == other.assignments
    return same_words and one.folder == other.folder


# Whether a command runs tests, told from its words


def _runs_tests(command: Command, known: Sequence[str]) -> bool:
    """`known` holds the globs of `@tests`: the usual runners, and the project's own."""
    words = command.words
    if not words or _only_describes(command):
        return False
    return (
        any(_names_tests(task) for layer in command.layers for task in tasks_of(layer))
        or _names_tests(script_name(words).rpartition(".")[0])
        or any_match(known, command.spellings)
    )


def _only_describes(command: Command) -> bool:
    """Whether the options keep a runner from running anything, as `--collect-only` does."""
    program = command.words[0]
    # The first layer with this program still has the options before its subcommand.
    words = next(layer for layer in command.layers if layer[0] == program)
    if program.startswith("gradle") and " -x test" in " ".join(words):
        return True
    return not tests.RUNS_NOTHING.union(tests.RUNS_NOTHING_IN.get(program, ())).isdisjoint(words)


def _runs_task_or_script(command: Command) -> bool:
    words = command.words
    return bool(words) and (words[0] in programs.TASK_RUNNERS or bool(script_name(words)))


def _may_run_tests(command: Command) -> bool:
    """Only its output can tell of `make ci`, of git's hooks, or of `ssh box pytest`."""
    if _runs_task_or_script(command) or command.words[:2] in (["git", "commit"], ["git", "push"]):
        return True
    if not may_write_anywhere(command) or command.program in tests.SHOW_OLD_RUNS:
        return False
    text = " ".join(command.words[1:]) + command.stdin
    return "test" in text and "log" not in text


def picks_single_tests(words: Sequence[str]) -> bool:
    """Whether a run names its tests or their files, so that it is not the way to run them all."""
    if any(word.partition("=")[0] in tests.NARROWING or "::" in word for word in words):
        return True
    # What follows the runner and its subcommand: a file, a folder or a test's name.
    operands = [word for word in words[1:] if not word.startswith("-")]
    return any(word not in tests.WHOLE_SUITE and not _is_subcommand(word) for word in operands)


def _is_subcommand(word: str) -> bool:
    return "/" not in word and "." not in word and not word.startswith("test_")


def script_name(words: Sequence[str]) -> str:
    """The file that a command runs as a script: `check.py` for `python -u tools/check.py`."""
    script = (interpreted(words) or words)[0]
    stem, _, extension = script.rpartition(".")
    return script if stem and extension in programs.SCRIPT_EXTENSIONS else ""


def tasks_of(words: Sequence[str]) -> list[str]:
    """The tasks that a task runner is asked for: `test` in `yarn workspace api test`."""
    if words[0] not in programs.TASK_RUNNERS:
        return []
    tasks: list[str] = []
    is_value = False
    for word in words[1:]:
        if word == "--":
            break
        if word.startswith(("--target=", "--targets=")):
            tasks.append(word.partition("=")[2])
        elif not (is_value or word[:1] == "-" or "=" in word or word in programs.BEFORE_TASK):
            tasks.append(word)
        is_value = word in programs.TASK_OPTIONS
    # Most take one task, and what follows is its arguments: `npm install test-utils`.
    if words[0] not in ("make", "gmake", "turbo", "rake") and "-t" not in words:
        tasks = tasks[:1]
    return [name for task in tasks for name in task.split(",")]


def _names_tests(name: str) -> bool:
    """Whether a task or a script is called after tests: `test:unit`, `smoke_test`."""
    parts = name_parts(name)
    if parts[:1] == ["test"]:
        return True
    return not tests.TEST_WORDS.isdisjoint(parts) and tests.OTHER_JOBS.isdisjoint(parts)
