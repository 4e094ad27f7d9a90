"""Tests: whether a call runs them, whether an edit needs them, and the command to name for them.

An edit that was taken back needs none. So the text that a file had before the turn's first edit is
remembered, as a digest.
"""

from __future__ import annotations

from cuecard.calls.reading import call_event, written_text
from cuecard.core.paths import is_outside, is_under, tidy
from cuecard.core.rules import ANY_EVENT, field
from cuecard.core.text import digest
from cuecard.core.update import Sense, append, put, stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from cuecard.calls.tests import Run
    from cuecard.core.events import Event, File
    from cuecard.core.matching import Match
    from cuecard.core.update import Update

MAX_LANGUAGES = 16
MAX_COMMAND_CHARS = 200
MAX_FILES = 64
UNKNOWN_COMMAND = "the project's usual command"


def _run_in(update: Update, event: Event) -> Run | None:
    """A shell runs them, or a tool of no kind waits for a run to end."""
    if event.kind not in ("shell", ""):
        return None
    from cuecard.calls.tests import run_of

    return run_of(event, update.book.settings.tests)


@field(
    "choices",
    about="commands",
    kinds=("shell", ""),
    choices=("ran", "passed", "failed", "unknown", "not-started"),
)
def _tests(wanted: Sequence[str], match: Match) -> bool:
    """The call runs tests, with this result. `ran` is any result but `not-started`. In `when` and
    `unless`, runs for different languages are kept apart.
    """
    run = _run_in(match.update, match.event)
    if run is None:
        return False
    match.explain(f"the test run's result is {run.result}")
    if not (run.result in wanted or (run.has_run and "ran" in wanted)):
        return False
    if run.language:  # so that history keeps them apart: `pytest` does not answer for `go test`
        match.binding = {**match.binding, "language": run.language}
    if run.command is None:
        return True
    return match.keep_commands([command for command in match.commands if command is run.command])


@field("flag", about="files", is_fact=True)
def _substantial(wanted: bool, match: Match) -> bool:
    """Whether the edit can change what the project does. A throwaway script, a comment and a
    formatter's work cannot.
    """
    from cuecard.calls.substance import why_trivial  # only edits of code need it

    kept = []
    for file in match.files:
        if file.relative in Tests(match.update).rewritten:
            reason = "is written again with the same text"
        else:
            reason = why_trivial(match.event, file, match.update.facts)
        if reason:
            match.explain(f"{file.relative} {reason}")
        if bool(reason) != wanted:
            kept.append(file)
    return match.keep_files(kept)


@field("choices", events=ANY_EVENT, choices=("found", "missing", "unknown"), is_fact=True)
def _test_suite(wanted: Sequence[str], match: Match) -> bool:
    """Whether the project has tests for the file, or for the files that `when` saw."""
    for path in _paths(match):
        commands, subject = _commands_for(path, match), path or "the project"
        if commands:
            status, reason = "found", f"{subject} is tested with `{commands[0]}`"
        elif commands is None:
            status, reason = "unknown", f"nothing shows whether {subject} has tests"
        else:
            status, reason = "missing", f"{subject} has no tests"
        match.explain(reason)
        if status in wanted:
            return True
    return False


def _test_command(match: Match) -> str:
    """Never one that a reminder would hold: the agent could not follow both."""
    from cuecard.core import holds

    update, project = match.update, match.update.setup.project
    for path in _paths(match):
        for command in _commands_for(path, match) or ():
            call = call_event("before_tool", "bash", {"command": command}, {}, project, project)
            call.session, call.context = update.setup.id, update.setup.context
            if not holds.would_stop(update, call):
                return command
    return UNKNOWN_COMMAND


def _paths(match: Match) -> Sequence[str]:
    """The files that a cue is about. The empty path stands for the project as a whole."""
    if own_files := match.own_files():
        return [file.relative for file in own_files]
    if not match.seen_files:
        return [""]
    tests = Tests(match.update)
    paths = [path for path in match.seen_files if not tests.is_undone(path)]
    if not paths:
        match.explain(f"the edits of {', '.join(match.seen_files)} were taken back")
    return paths


def _commands_for(path: str, match: Match) -> list[str] | None:
    """The best first. Empty if there are no tests for the file, and None if that is unknown.

    What the agent has run is known to work here, which a command read from a manifest is not.
    """
    from cuecard.calls.languages import language_of_file

    update = match.update
    if update.book.settings.test_command:
        return [update.book.settings.test_command]
    language = language_of_file(path) or match.binding.get("language", "")
    used, is_narrow = Tests(update).used_for(language)
    declared = update.facts.test_command(path)
    if declared is None and not used:
        return None
    ranked = [declared, used] if is_narrow and path else [used, declared]
    return [command for command in ranked if command]


def _is_discarded_later(file: File, event: Event) -> bool:
    """As a script is that one line writes, runs and removes."""
    later = [other for other in event.files if other.position > file.position]
    return any(one.kind == "delete" and is_under(file.relative, one.relative) for one in later)


class Tests(Sense):
    fields = (_tests, _substantial, _test_suite)
    values = {"test_command": _test_command}  # noqa: RUF012
    inherited = ("test_commands",)

    # By language: the widest test command that the agent has run, and whether it picks tests.
    test_commands: Mapping[str, tuple[str, bool]] = stored({})
    # By file: its stamp and its digest before this turn's edits.
    originals: Mapping[str, tuple[Sequence[int], int]] = stored({})
    undone: Sequence[str] = stored(())  # files and folders that git has put back since an edit
    deleted: Sequence[str] = stored(())  # likewise
    rewritten: Sequence[str] = stored(())  # files that a running call replaces with the same text

    def prompt(self, text: str) -> None:
        self.originals, self.rewritten = {}, ()

    def will_run(self, event: Event) -> None:
        for file in event.files[:MAX_FILES]:
            path = file.relative
            if path in self.rewritten:
                self.rewritten = [other for other in self.rewritten if other != path]
            if file.kind != "edit" or (path in self.originals and not file.whole):
                continue
            text = self.update.facts.text(file)
            if text is None or file.on_disk != path:
                continue
            if path not in self.originals:
                original = (self.update.facts.stamp(path), digest(text.strip()))
                self.originals = put(self.originals, path, original, MAX_FILES)
            if file.whole and text.strip() == written_text(event, file).strip():
                self.rewritten = append(self.rewritten, path, MAX_FILES)

    def after_tool(self, event: Event) -> None:
        if event.kind == "shell":
            self._note_command(event)
        if event.kind in ("shell", "delete") and event.ok is not False:
            self._note_discards(event)
        for file in event.files if self.undone or self.deleted else ():
            if file.kind == "edit" and not _is_discarded_later(file, event):
                self.undone = [one for one in self.undone if not is_under(file.relative, one)]
                self.deleted = [one for one in self.deleted if not is_under(file.relative, one)]

    delegated = after_tool

    def after_tools(self, events: Sequence[Event]) -> None:
        if self.rewritten:
            done = [file.relative for event in events for file in event.files]
            self.rewritten = [path for path in self.rewritten if path not in done]

    def is_undone(self, path: str) -> bool:
        """Whether an edited file was removed again, or holds what it did before."""
        facts, file = self.update.facts, self.update.file(path, "read")
        if any(is_under(path, one) for one in self.deleted):
            return not facts.committed(file)  # to delete an old file is a change like any other
        if any(is_under(path, one) for one in self.undone):
            return facts.committed(file) is not False  # git leaves a new file alone
        if path not in self.originals:
            return False
        stamp, original = self.originals[path]
        if facts.stamp(path) == list(stamp):
            return False  # the edits went to another copy, as in a container
        text = facts.text(file)
        return text is not None and digest(text.strip()) == original

    def used_for(self, language: str) -> tuple[str, bool]:
        """The command with which the agent has run these tests, and whether it picks some."""
        commands = self.test_commands
        for key in (language, ""):  # a command such as `make test` has no language
            if key in commands:
                return commands[key]
        if commands and not language:
            return next(iter(commands.values()))
        return "", True

    def _note_discards(self, event: Event) -> None:
        from cuecard.calls.effects import restores_files

        deletes = any(file.kind == "delete" for file in event.files)
        if not (deletes or any(map(restores_files, event.commands))):
            return
        from cuecard.calls.discards import WHOLE_CHECKOUT, discards

        for discard in discards(event):
            path = "" if discard.target == WHOLE_CHECKOUT else tidy(discard.target)
            if discard.what == "files":
                self.deleted = append(self.deleted, path, MAX_FILES)
            elif discard.what in ("changes", "unstaged"):
                self.undone = append(self.undone, path, MAX_FILES)

    def _note_command(self, event: Event) -> None:
        """Keep the widest way in which the agent has run each language's tests."""
        from cuecard.calls.tests import picks_single_tests

        run = _run_in(self.update, event)
        if run is None or not run.has_run or not (run.command or event.family == "tests"):
            return
        text, is_narrow = event.tool, False  # a tool that runs the tests
        if command := run.command:
            if command.program == "git" or command.stdin:
                return  # a hook or a one-off script ran them, which is no command to suggest
            text, is_narrow = " ".join(command.source), picks_single_tests(command.words)
            text = f"cd {command.folder} && {text}" if command.folder else text
            if "$" in text or is_outside(command.folder):
                return  # it needs the rest of its line, or may test another copy
        if run.language in self.test_commands:
            earlier, was_narrow = self.test_commands[run.language]
            if (is_narrow, len(text)) >= (was_narrow, len(earlier)):
                return  # of two alike, the shorter stays
        if len(text) <= MAX_COMMAND_CHARS:
            entry = (text, is_narrow)
            self.test_commands = put(self.test_commands, run.language, entry, MAX_LANGUAGES)
