"""What one tool call did with the tests."""

from __future__ import annotations

from cuecard.calls.effects import may_write_anywhere
from cuecard.calls.languages import language_of_program, name_parts
from cuecard.calls.launchers import interpreted
from cuecard.core.events import remembered
from cuecard.core.globs import any_match
from cuecard.core.text import text_of
from cuecard.data import programs, tests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.calls.reports import Report
    from cuecard.core.events import Command, Event

PASSED, FAILED, NOT_STARTED, UNKNOWN = "passed", "failed", "not-started", "unknown"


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
    return [one for one in earlier if one.then != "||" and not runs_tests(one, known)]


def _read_run(event: Event, known: Sequence[str]) -> Run | None:
    named = [command for command in event.commands if runs_tests(command, known)]
    if named or event.family == "tests":
        return _named_run(event, named[-1] if named else None)
    # `make ci` may turn out to run tests, and so may a call that shows no command.
    possible = [command for command in event.commands if _may_run_tests(command)]
    if not possible and not _runs_unseen(event):
        return None
    output = text_of(event.output)
    if not any(clue in output for clue in tests.SUMMARY_CLUES):
        return None
    report = _report(output)
    result, language = report.summary()
    if not (result or report.talks_of_tests()):
        return None
    return Run(result or UNKNOWN, language, possible[-1] if possible else None)


def _runs_unseen(event: Event) -> bool:
    """Whether a call waits for a command, repeats one by a short name, or runs code itself."""
    if event.kind == "shell":
        return not event.command
    return event.family == "wait" or (not event.kind and "test" in text_of(event.args.get("code")))


def _may_run_tests(command: Command) -> bool:
    return may_hide_tests(command.words) or may_launch_tests(command)


def _named_run(event: Event, command: Command | None) -> Run | None:
    language = language_of_program(command.words[0]) if command else ""
    if event.name != "after_tool" or event.args.get("run_in_background") is True:
        return Run(UNKNOWN, language, command)
    position = event.commands.index(command) if command else 0
    earlier, later = event.commands[:position], event.commands[position + 1 :]
    output = text_of(event.output)
    status_is_good = bool(event.ok and not later)
    if event.ok is not False and not _hints_at_trouble(output):
        passed = status_is_good or any(sign in output for sign in tests.GOOD_SIGNS)
        return Run(PASSED if passed else UNKNOWN, language, command)
    report = _report(output)
    result, language_said = report.summary()
    if result == PASSED and event.ok is False and not later:
        result = FAILED  # such as too little coverage, or a second suite that crashed
    elif result == FAILED and report.is_for_another_machine():
        result = UNKNOWN
    elif not result:
        result = _result_without_summary(report, event.ok, earlier, later)
    return Run(result, language_said or language, command) if result else None


def _result_without_summary(
    report: Report, ok: bool | None, earlier: Sequence[Command], later: Sequence[Command]
) -> str:
    """Empty if the line seems to have ended before it came to the tests."""
    status_is_good = bool(ok and not later)
    if report.was_stopped():
        return UNKNOWN
    if report.found_no_tests():  # a pipe may have cut off the summaries of other packages
        is_cut = any(command.program in (*tests.FILTERS, "head", "tail") for command in later)
        return UNKNOWN if is_cut and report.has_summary_for_each_package() else NOT_STARTED
    if report.never_started(status_is_good):
        return NOT_STARTED
    if status_is_good:
        return PASSED
    if ok is not False:
        return FAILED if report.crashed() else UNKNOWN
    if report.text and any(map(_may_have_ended_line, earlier)):
        return ""
    is_filtered = any(command.program in tests.FILTERS for command in later)
    return UNKNOWN if is_filtered else FAILED


def _hints_at_trouble(output: str) -> bool:
    """Most runs pass, and this spares them the regexes, which double a hook's time."""
    lower = "\n" + output.lower()
    return any(clue in lower for clue in tests.TROUBLE_CLUES)


def _may_have_ended_line(command: Command) -> bool:
    """When `make lint && make test` fails and no runner has spoken, it was the linter."""
    return command.then == "&&" and may_hide_tests(command.words)


def _report(output: str) -> Report:
    from cuecard.calls.reports import Report

    return Report(output)


# Whether a command runs tests, told from its words


def runs_tests(command: Command, known: Sequence[str]) -> bool:
    """`known` holds the globs of `@tests`: the usual runners, and the project's own."""
    words = command.words
    if not words or only_describes(command):
        return False
    return (
        any(_names_tests(task) for layer in command.layers for task in tasks_of(layer))
        or _names_tests(script_name(words).rpartition(".")[0])
        or any_match(known, command.spellings)
    )


def only_describes(command: Command) -> bool:
    """Whether the options keep a runner from running anything, as `--collect-only` does."""
    program = command.words[0]
    # The first layer with this program still has the options before its subcommand.
    words = next(layer for layer in command.layers if layer[0] == program)
    if program.startswith("gradle") and " -x test" in " ".join(words):
        return True
    return not tests.RUNS_NOTHING.union(tests.RUNS_NOTHING_IN.get(program, ())).isdisjoint(words)


def may_hide_tests(words: Sequence[str]) -> bool:
    """Whether a command such as `make ci` might run tests, which only its output can tell."""
    return bool(words) and (words[0] in programs.TASK_RUNNERS or bool(script_name(words)))


def may_launch_tests(command: Command) -> bool:
    """The same for a launcher that is not known, as in `ssh box pytest` or `./dev test`."""
    if command.words[:2] in (["git", "commit"], ["git", "push"]):
        return True  # in a hook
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
