"""The trigger fields about what an event itself shows: its tool, files, commands and values."""

from __future__ import annotations

from cuecard.core.events import KINDS, remembered
from cuecard.core.globs import any_match, with_names
from cuecard.core.matching import Unknown, binding_of, find, forms_of, known, may_find, those_known
from cuecard.core.paths import UNKNOWN, is_outside
from cuecard.core.rules import ANY_EVENT, CALLS, WITH_FILES, field
from cuecard.core.text import text_of
from cuecard.core.update import Sense

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.calls.arguments import Pattern
    from cuecard.core.events import Command, File
    from cuecard.core.matching import Match, Regex
    from cuecard.core.values import Wanted

_MAX_SEARCHED = 64  # commands of a line that a regex is tried on one by one


@field("globs", events=("signal",))
def _signal(globs: Sequence[str], match: Match) -> bool:
    """A signal's name, built in or your own."""
    return any_match(globs, (match.event.signal,))


@field("tools")
def _tool(globs: Sequence[str], match: Match) -> bool:
    """The tool's name, or a glob. Hosts' names for the same tool match each other."""
    return any_match(globs, match.event.names)


@field("choices", choices=KINDS)
def _kind(kinds: Sequence[str], match: Match) -> bool:
    """What the call does, whatever its tool is called."""
    # A shell call is also an edit of the files that it writes, and a patch may delete some.
    event = match.event
    goes_by_file = event.noticed or (event.kind == "edit" and event.files)
    if event.kind in kinds and not goes_by_file:
        return True
    return match.keep_files([file for file in match.files if file.kind in kinds])


@field("choice", events=("after_tool",), choices=("ok", "error", "any"))
def _outcome(wanted: str, match: Match) -> bool:
    """How the call ended. The default is `ok`, or with `tests` it is `any`."""
    event, tests = match.event, match.update.book.settings.tests
    if wanted != "ok":
        return wanted == "any" or event.ok is False
    if event.ok is None and match.in_history and not match.condition.about_files:
        # A test run whose outcome is unknown is no proof that the tests passed.
        return not any_match(tests, event.spellings)
    if event.ok is not False:
        return True
    if match.condition.about_files:
        # In `sed -i … && pytest`, the file is written although the line fails.
        return match.keep_files([file for file in match.files if file.done])
    if match.whole_line:
        return False
    from cuecard.calls.tests import commands_that_worked  # seldom needed

    worked = commands_that_worked(event, tests)
    return match.keep_commands([command for command in match.commands if command in worked])


# Files


@field("globs", about="files", events=WITH_FILES)
def _path_pattern(globs: Sequence[str], match: Match) -> bool:
    """A glob for the file's path."""
    if match.binding:  # under a `not`
        globs = [with_names(glob, match.binding) for glob in globs]
    kept = [file for file in match.files if binding_of(globs, file, match.scope) is not None]
    return match.keep_files(kept)


@field("globs", about="files", events=WITH_FILES, only_excludes=True)
def _exclude_path(globs: Sequence[str], match: Match) -> bool:
    """A glob for paths that do not count."""
    if not match.files:
        return True
    kept = [file for file in match.files if binding_of(globs, file, match.scope) is None]
    return match.keep_files(kept)


@field("regexes", about="files", events=WITH_FILES)
def _path_regex(patterns: Sequence[Regex], match: Match) -> bool:
    """A regex that is found in the path."""

    def is_found(file: File) -> bool:
        return any(find(patterns, form) is not None for form in forms_of(file, match.scope))

    return match.keep_files([file for file in match.files if is_found(file)])


# Commands


@field("words", about="commands")
def _command(patterns: Sequence[Pattern], match: Match) -> bool:
    """A command's words and flags, in any order and spelling, such as `git push --force`."""
    if not match.commands:
        return False
    from cuecard.calls.arguments import pattern_matches  # a call without commands can do without

    def find_all() -> list[Command]:
        return [c for c in match.event.commands if any(pattern_matches(p, c) for p in patterns)]

    found = remembered(match.event, f"command {patterns}", find_all)  # many rules wait for the same
    match.whole_line = False  # the other fields now judge the same command
    return match.keep_commands([one for one in found if one in match.commands])


@field("globs", about="commands")
def _command_pattern(globs: Sequence[str], match: Match) -> bool:
    """A glob for the whole command line, or for one command in it."""
    kept = [command for command in match.commands if any_match(globs, command.spellings)]
    if kept:
        return match.keep_commands(kept)
    return match.whole_line and any_match(globs, match.event.spellings)


@field("globs", about="commands", only_excludes=True)
def _exclude_command(globs: Sequence[str], match: Match) -> bool:
    """A glob for commands that keep the trigger from matching."""
    if match.whole_line:
        return not any_match(globs, match.event.spellings)
    return match.keep_commands([c for c in match.commands if not any_match(globs, c.spellings)])


@field("globs")
def _folder(globs: Sequence[str], match: Match) -> bool:
    """A glob for the folder that the command runs in. The project's root is `.`."""
    from_the_root = [glob[2:] for glob in globs if glob.startswith("./")]  # as in a path's glob

    def is_wanted(folder: str) -> bool | None:
        name = match.update.facts.folder_name(folder)  # absolute, if it is outside the project
        if name.startswith(UNKNOWN):  # it is not shown to have left the project, as `/*` asks
            return False if all(map(is_outside, globs)) else None
        if match.scope:
            name = (name + "/").removeprefix(match.scope + "/").rstrip("/")
        return any_match(globs, (name or ".",)) or (
            not is_outside(name) and any_match(from_the_root, (name,))
        )

    if not match.commands:
        return known(is_wanted(match.event.folder))
    # `cd web && make` does nothing at the root.
    commands = [c for c in match.commands if c.program not in ("cd", "pushd")] or match.commands
    kept = [command for command in commands if is_wanted(command.folder)]
    return match.keep_commands(kept or [c for c in commands if known(is_wanted(c.folder))])


@field("regexes", about="commands")
def _command_regex(patterns: Sequence[Regex], match: Match) -> bool:
    """A regex that is found in the command line. Beside `command`, it sees only that command."""
    line = match.event.command
    if match.whole_line and not (line and match.finds(patterns, line)):
        return False
    commands = match.commands[:_MAX_SEARCHED]
    kept = [command for command in commands if match.finds(patterns, command.text)]
    if kept:
        return match.keep_commands(kept)
    return match.whole_line  # it spans several commands


@field("regexes")
def _line_regex(patterns: Sequence[Regex], match: Match) -> bool:
    """A regex that is found in the whole command line, also beside `command`."""
    return bool(match.event._line) and match.finds(patterns, match.event._line)


# Values


def _has(wanted: Wanted, holder: object, match: Match) -> bool:
    from cuecard.senses.comparing import bindings  # most rules have no values

    given = match.bindings or [match.binding]
    match.bindings = bindings(wanted, holder, given, match.condition.in_doubt)
    return bool(match.bindings)


@field("values", events=WITH_FILES)
def _args(wanted: Wanted, match: Match) -> bool:
    """The call's arguments, or a signal's values, such as `{amount: ">500"}`."""
    return _has(wanted, match.event.args, match)


@field("values", events=("after_tool",))
def _result(wanted: Wanted, match: Match) -> bool:
    """Values in the tool's result, a structure or JSON text, such as `{customer.vip: true}`."""
    return _has(wanted, match.event.output, match)


@field("values", events=ANY_EVENT)
def _context(wanted: Wanted, match: Match) -> bool:
    """Values that your program gave the session, such as `{tier: free}`."""
    return _has(wanted, match.event.context, match)


@field("regexes", events=("after_tool",))
def _output_regex(patterns: Sequence[Regex], match: Match) -> bool:
    """A regex that is found in the tool's output."""
    # A structure is searched as JSON too, which is how other hosts pass the same result on.
    output = match.event.output
    if match.finds(patterns, text_of(output)):
        return True
    return isinstance(output, (dict, list)) and match.finds(patterns, _as_json(output))


def _as_json(value: object) -> str:
    import json

    try:
        return json.dumps(value, ensure_ascii=False, default=text_of)
    except (TypeError, ValueError, RecursionError):
        return ""


@field("regexes", about="commands", events=("prompt", "stop", *CALLS))
def _message_regex(patterns: Sequence[Regex], match: Match) -> bool:
    """A regex that is found in the prompt, in the final answer, or in the message of a commit or a
    pull request.
    """
    update, event = match.update, match.event
    if event.name not in CALLS:
        return match.finds(patterns, event.message)
    from cuecard.calls import messages

    def is_in(message: str | None) -> bool:
        if message is None:
            return False
        start, gap, _ = message.partition(messages.GAP)
        if gap and not start:  # only a body: what is found must not depend on the title
            if messages.GAP in (find(patterns, message) or messages.GAP):
                raise Unknown
            return match.finds(patterns, message)
        is_found = match.finds(patterns, start.removesuffix("\n"))
        if gap and not is_found and may_find(patterns, start):  # only a title
            raise Unknown
        return is_found

    if not event.commands:
        return is_in(messages.of_tool(event))
    kept = those_known(match.commands, lambda one: is_in(messages.of_command(update, event, one)))
    return match.keep_commands(kept)


class Basics(Sense):
    fields = (
        _signal,
        _tool,
        _kind,
        _path_pattern,
        _exclude_path,
        _path_regex,
        _command,
        _command_pattern,
        _exclude_command,
        _folder,
        _outcome,
        _context,
        _args,
        _result,
        _command_regex,
        _line_regex,
        _message_regex,
        _output_regex,
    )
