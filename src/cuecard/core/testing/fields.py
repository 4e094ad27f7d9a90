"""The trigger fields about tests, and the value `${test_command}`."""

from __future__ import annotations

from cuecard.core.state import put
from cuecard.core.testing.commands import picks_single_tests
from cuecard.core.testing.languages import language_of_file
from cuecard.core.testing.runs import NOT_STARTED, run_of
from cuecard.core.testing.undone import is_undone

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.events import Event, File
    from cuecard.core.matching.match import Match
    from cuecard.core.scene import Scene
    from cuecard.core.state import State

MAX_LANGUAGES = 16
MAX_COMMAND_CHARS = 200
UNKNOWN_COMMAND = "the project's usual command"


def tests(wanted: Sequence[str], match: Match) -> bool:
    run = run_of(match.event, match.scene.book.settings.tests)
    if run is None:
        return False
    has_run = run.result != NOT_STARTED
    if not (run.result in wanted or (has_run and "ran" in wanted)):
        return False
    if run.language:  # so that history keeps them apart: `pytest` does not answer for `go test`
        match.binding = {**match.binding, "language": run.language}
    if run.command is None:
        return True
    return match.keep_commands([command for command in match.commands if command is run.command])


def test_suite(wanted: Sequence[str], match: Match) -> bool:
    for path in _paths(match):
        command = _command_for(path, match)
        if _suite_status(command) in wanted:
            return True
    return False


def _suite_status(command: str | None) -> str:
    if command is None:
        return "unknown"
    return "found" if command else "missing"


def substantial(wanted: bool, match: Match) -> bool:
    from cuecard.core.testing.changes import is_substantial  # only edits of code need it

    def counts(file: File) -> bool:
        is_unchanged = file.relative in match.scene.state.rewritten
        return not is_unchanged and is_substantial(match.event, file, match.scene.facts)

    return match.keep_files([file for file in match.files if counts(file) == wanted])


def test_command(match: Match) -> str:
    commands = (_command_for(path, match) for path in _paths(match))
    return next(filter(None, commands), UNKNOWN_COMMAND)


def remember(scene: Scene, event: Event) -> None:
    """Keep the widest way in which the agent has run each language's tests."""
    run = run_of(event, scene.book.settings.tests)
    if run is None or run.result == NOT_STARTED or not (run.command or event.family == "tests"):
        return
    state, text, is_narrow = scene.state, event.tool, False  # a tool that runs the tests
    if command := run.command:
        if command.words[0] == "git" or command.stdin:
            return  # a hook or a one-off script ran them, which is no command to suggest
        text, is_narrow = " ".join(command.source), picks_single_tests(command.words)
        text = f"cd {command.folder} && {text}" if command.folder else text
    if run.language in state.test_commands:
        earlier, was_narrow = state.test_commands[run.language]
        if (is_narrow, len(text)) >= (was_narrow, len(earlier)):  # of two alike, the shorter stays
            return
    if len(text) <= MAX_COMMAND_CHARS:
        entry = (text, is_narrow)
        state.test_commands = put(state.test_commands, run.language, entry, MAX_LANGUAGES)


def _paths(match: Match) -> Sequence[str]:
    """The files that a cue is about. The empty path stands for the project as a whole."""
    if own_files := match.own_files():
        return [file.relative for file in own_files]
    if not match.seen_files:
        return [""]
    return [path for path in match.seen_files if not is_undone(match.scene, path)]


def _command_for(path: str, match: Match) -> str | None:
    """Empty if there are no tests for the file, and None if that is unknown.

    What the agent has run is known to work here, which a command read from a manifest is not.
    """
    scene = match.scene
    if scene.book.settings.test_command:
        return scene.book.settings.test_command
    language = language_of_file(path) or match.binding.get("language", "")
    used, is_narrow = _used_by_agent(scene.state, language)
    if used and not (is_narrow and path):
        return used
    declared = scene.facts.test_command(path)
    if used and not declared:
        return used
    return declared


def _used_by_agent(state: State, language: str) -> tuple[str, bool]:
    """The command with which it has run a language's tests, and whether that picks single tests."""
    commands = state.test_commands
    for key in (language, ""):  # a command such as `make test` has no language
        if key in commands:
            return commands[key]
    if commands and not language:
        return next(iter(commands.values()))
    return "", True
