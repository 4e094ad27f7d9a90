"""What one tool call did with the tests."""

from __future__ import annotations

from cuecard.core.testing import commands
from cuecard.core.testing.languages import language_of_program
from cuecard.core.text import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.calls.shell import Command
    from cuecard.core.events import Event
    from cuecard.core.testing.summaries import Report

PASSED, FAILED, NOT_STARTED, UNKNOWN = "passed", "failed", "not-started", "unknown"
# A filter that finds no line fails, although the tests before it may have passed.
_FILTERS = ("grep", "egrep", "rg")
_TROUBLE_CLUES = (
    *("fail", "error", "exception", "not ", "no ", "missing", "deselected", "denied"),
    *("can't", "ran 0 ", "fault"),
)
_GOOD_SIGNS = (" passed", " passing", "ok  \t", "OK\n", "\nOK", "Successful")
_SUMMARY_CLUES = (
    *("pass", "Pass", "PASS", "fail", "Fail", "FAIL", "ok ", "OK", "error", "ERROR"),
    *("succeeded", " test\n"),
)


class Run:
    """A test run. Without a `language` it may have tested any; a tool's run has no `command`."""

    __slots__ = ("command", "language", "result")

    def __init__(self, result: str, language: str, command: Command | None) -> None:
        self.result, self.language, self.command = result, language, command


def run_of(event: Event, known: Sequence[str]) -> Run | None:
    """As `read_run`, but read only once for an event, however many rules ask."""
    if event.noticed or not (event.commands or event.family == "tests" or _runs_unseen(event)):
        return None
    memo = vars(event)
    # A copy of an event may have other commands.
    if memo.get("_run_of") is not event.commands:
        memo["_run_of"], memo["_run"] = event.commands, read_run(event, known)
    run: Run | None = memo["_run"]
    return run


def read_run(event: Event, known: Sequence[str]) -> Run | None:
    """The test run in a call, if it has one. `known` holds the globs of `@tests`."""
    named = [command for command in event.commands if commands.runs_tests(command, known)]
    if named or event.family == "tests":
        return _named_run(event, named[-1] if named else None)
    # `make ci` may turn out to run tests, and so may a call that shows no command.
    possible = [command for command in event.commands if _may_run_tests(command)]
    if not possible and not _runs_unseen(event):
        return None
    output = text_of(event.output)
    if not any(clue in output for clue in _SUMMARY_CLUES):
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
    return commands.may_hide_tests(command.words) or commands.may_launch_tests(command)


def _named_run(event: Event, command: Command | None) -> Run | None:
    language = language_of_program(command.words[0]) if command else ""
    if event.name != "after_tool" or event.args.get("run_in_background") is True:
        return Run(UNKNOWN, language, command)
    position = event.commands.index(command) if command else 0
    earlier, later = event.commands[:position], event.commands[position + 1 :]
    output = text_of(event.output)
    status_is_good = bool(event.ok and not later)
    if event.ok is not False and not _hints_at_trouble(output):
        passed = status_is_good or any(sign in output for sign in _GOOD_SIGNS)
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
    if report.never_started(status_is_good):
        return NOT_STARTED
    if status_is_good:
        return PASSED
    if ok is not False:
        return FAILED if report.crashed() else UNKNOWN
    if report.text and any(map(_may_have_ended_line, earlier)):
        return ""
    is_filtered = any(command.program in _FILTERS for command in later)
    return UNKNOWN if is_filtered else FAILED


def _hints_at_trouble(output: str) -> bool:
    """Most runs pass, and this spares them the regexes, which double a hook's time."""
    lower = output.lower()
    return any(clue in lower for clue in _TROUBLE_CLUES)


def _may_have_ended_line(command: Command) -> bool:
    """When `make lint && make test` fails and no runner has spoken, it was the linter."""
    return command.then == "&&" and commands.may_hide_tests(command.words)


def _report(output: str) -> Report:
    from cuecard.core.testing.summaries import Report

    return Report(output)
