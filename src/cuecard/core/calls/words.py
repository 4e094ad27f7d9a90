"""Match a command by its words and flags, in any order and spelling.

A pattern is written as a command: `git push --force`. It matches a command that has the same
program and subcommands, and at least the pattern's other words and flags.
"""

from __future__ import annotations

from cuecard.core.calls import launchers, programs
from cuecard.core.calls.arguments import Arguments, usual_program
from cuecard.core.calls.shell import split
from cuecard.core.matching.globs import expand, matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.calls.shell import Command

Pattern = list[str]  # its words, each a glob


def compile_pattern(text: str) -> list[Pattern]:
    """One pattern for each choice in `{a,b}`. Raises ValueError if the text is not one command."""
    as_written, *choices = expand(text)
    return [_compile(choice) for choice in choices or [as_written]]


def _compile(text: str) -> Pattern:
    commands = split(text)
    if len(commands) > 1 or (commands and commands[0].then):
        raise ValueError(f"`{text}` is more than one command; write a list of them")
    if not commands or not commands[0].words or commands[0].words[0].startswith("-"):
        raise ValueError(f"`{text}` does not begin with a program; write `* {text}` for any")
    command = commands[0]
    if command.reads or command.writes or command.stdin or command.assignments:
        raise ValueError(f"`{text}` has a redirect or a variable; use command_regex for those")
    program = usual_program(launchers.program_name(command.words[0]))
    return launchers.usual_name([program, *command.words[1:]])


def program_of(pattern: Pattern) -> str:
    """A glob that the first word of some layer of a matching command fits."""
    program = pattern[0]
    has_longer_names = program in programs.VERSIONED or program in programs.WRAPPERS.values()
    return program + "*" if has_longer_names else program


def pattern_matches(pattern: Pattern, command: Command) -> bool:
    for words in command.layers:
        if not matches(pattern[0], usual_program(words[0])):
            continue
        # Read with the program's real name, the pattern's flags get that program's spellings.
        wanted, given = Arguments([words[0], *pattern[1:]]), Arguments(words)
        is_innermost = words[0] == command.program  # in `sudo ls --help`, the flag is not sudo's
        if is_innermost and given.has("--help") and not wanted.has("--help"):
            continue  # it does nothing but print its manual
        if _has_flags(wanted, given) and _has_words(wanted, given):
            return True
    return False


def _has_flags(wanted: Arguments, given: Arguments) -> bool:
    for glob, wanted_values in wanted.flags.items():
        names = [name for name in given.flags if matches(glob, name)]
        values = [value for name in names for value in given.flags[name]]
        values += [given.following[name] for name in names if name in given.following]
        if not names or not _all_found(wanted_values, values):
            return False
    return True


def _has_words(wanted: Arguments, given: Arguments) -> bool:
    # Where a flag is unknown, the pattern's `--env prod` has to match `--env=prod` too.
    values = [value for name in wanted.following for value in given.flags.get(name, ())]
    for subcommands in _ways_to_say(given):
        words = subcommands + given.operands
        leading = len(wanted.subcommands)
        if len(words) < leading or not all(map(matches, wanted.subcommands, words)):
            continue
        if _all_found(wanted.operands, words[leading:] + values):
            return True
    return False


def _ways_to_say(given: Arguments) -> list[list[str]]:
    """The subcommands as they are, and with or without `run` where that means the same."""
    said = given.subcommands
    script = said[-1] if said else "run"
    if given.program == "npm":
        same = script in programs.NPM_SCRIPTS_WITHOUT_RUN
    elif given.program == "bun" and script in ("test", "build"):
        same = False  # bun's own
    else:
        same = given.program in programs.SCRIPT_RUNNERS and script not in programs.NOT_SCRIPTS
    return [[script], ["run", script]] if same else [said]


def _all_found(globs: Sequence[str], words: Sequence[str]) -> bool:
    return all(any(_fits(glob, word) for word in words) for glob in globs)


def _fits(glob: str, word: str) -> bool:
    """As `matches`, but `./src/` is `src`."""
    if matches(glob, word):
        return True
    plain = word.removesuffix("/").removeprefix("./")
    return bool(plain) and matches(glob.removesuffix("/").removeprefix("./"), plain)
