"""A command's operands and flags, whichever way they are spelled, and patterns that match them.

A pattern is written as a command: `git push --force`. It matches a command that has the same
program and subcommands, and at least the pattern's other words and flags.
"""

from __future__ import annotations

from cuecard.calls.commands import interpreted, program_name, usual_name
from cuecard.calls.shell import split
from cuecard.core.globs import expand, matches
from cuecard.data import programs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.events import Command

    Flags = dict[str, tuple[str, bool]]  # by spelling: its usual name, and if it takes a value

Pattern = list[str]  # its words, each a glob

_known: dict[str, Flags] = {}


class Arguments:
    """For `git stash push -um x a.py`: `name` is "git stash push", and `operands` is ["a.py"]."""

    def __init__(self, words: Sequence[str]) -> None:
        self.program = self.name = usual_program(words[0])
        self.subcommands: list[str] = []
        self.operands: list[str] = []
        self.flags: dict[str, list[str]] = {}  # by the long name where one is known, with values
        self.before_dashes: int | None = None  # how many operands stand before a `--`
        self.following: dict[str, str] = {}  # the word after an unknown flag may be its value
        self._known = _flags_of(self.name)
        at = 1
        while at < len(words):
            word = words[at]
            if self.before_dashes is not None:
                self.operands.append(word)
            elif word == "--":
                self.before_dashes = len(self.operands)
            elif word.startswith("-") and word != "-":
                following = words[at + 1] if at + 1 < len(words) else ""
                if self._read_flag(word, following):
                    at += 1  # that was its value
            else:
                self._read_operand(word)
            at += 1

    @property
    def verb(self) -> str:
        """The first subcommand, or ""."""
        return self.subcommands[0] if self.subcommands else ""

    def has(self, *flags: str) -> bool:
        return not self.flags.keys().isdisjoint(flags)

    def value(self, *flags: str) -> str:
        """The last value of the first of these flags that has one, or ""."""
        for flag in flags:
            if self.flags.get(flag):
                return self.flags[flag][-1]
        return ""

    def _read_operand(self, word: str) -> None:
        if self.name == "cargo" and word.startswith("+"):
            return  # a toolchain
        if self.name in programs.WITH_SUBCOMMANDS and not self.operands:
            word = programs.ALIASES.get(self.name, {}).get(word, word)
            self.subcommands.append(word)
            self.name += " " + word
            if self.name in programs.FLAGS:
                self._known = self._known | _flags_of(self.name)
            return
        if self.name == "git push" and word.startswith("+"):
            self.flags.setdefault("--force", [])
            word = word[1:]
        self.operands.append(word)

    def _read_flag(self, word: str, following: str) -> bool:
        """Note a flag or a bundle of letters. Returns whether the following word was its value."""
        if self.program in programs.ONE_DASH:
            word = "--" + word.lstrip("-")
        if word.startswith("--"):
            spelling, equals, value = word.partition("=")
            return self._note(spelling, value if equals else None, following)
        for at in range(1, len(word)):
            spelling, rest = "-" + word[at], word[at + 1 :]
            _, takes_value = self._look_up(spelling)
            # What follows is a value in `-mtext`, `-j4`, `-n=1` and `-i.bak`.
            is_joined = spelling in programs.JOINED_VALUES.get(self.name, ())
            if not rest[:1].isalpha() or takes_value or is_joined:
                return self._note(spelling, rest.removeprefix("=") if rest else None, following)
            self._note(spelling, None, "")
        return False

    def _look_up(self, spelling: str) -> tuple[str, bool]:
        """A flag's usual name, and whether it takes a value."""
        if spelling in self._known:
            return self._known[spelling]
        # These count only before the subcommand: `git -C app diff -C` has two different flags.
        return spelling, spelling in programs.GLOBAL_OPTIONS.get(self.name, "").split()

    def _note(self, spelling: str, value: str | None, following: str) -> bool:
        if names := programs.SHORTHANDS.get(self.name, {}).get(spelling):
            self.flags.update({name: [] for name in names})
            return False
        name, takes_value = self._look_up(spelling)
        values = self.flags.setdefault(name, [])
        if value is not None:
            values.append(value)
        elif takes_value and following:
            values.append(following)
        elif spelling not in self._known and following:
            self.following[name] = following
        return value is None and takes_value


def usual_program(program: str) -> str:
    """`pip` for `pip3.12`, and `gradle` for `gradlew`."""
    bare = program.rstrip("0123456789.")
    return bare if bare in programs.VERSIONED else programs.WRAPPERS.get(program, program)


def _flags_of(name: str) -> Flags:
    if name not in programs.FLAGS:
        return {}
    if name not in _known:
        flags: Flags = {}
        for entry in programs.FLAGS[name].split():
            spellings = entry.removesuffix("=").split("|")
            usual = next((s for s in spellings if s.startswith("--")), spellings[0])
            flags |= dict.fromkeys(spellings, (usual, entry.endswith("=")))
        _known[name] = flags
    return _known[name]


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
    program = usual_program(program_name(command.words[0]))
    return usual_name([program, *command.words[1:]])


def program_of(pattern: Pattern) -> str:
    """A glob that the first word of some layer of a matching command fits."""
    program = pattern[0]
    has_longer_names = program in programs.VERSIONED or program in programs.WRAPPERS.values()
    return program + "*" if has_longer_names else program


def pattern_matches(pattern: Pattern, command: Command) -> bool:
    script = interpreted(command.words) if command.words else []
    for words in [*command.layers, script] if script else command.layers:
        if not matches(pattern[0], usual_program(words[0])):
            continue
        # Read with the program's real name, the pattern's flags get that program's spellings.
        wanted, given = Arguments([words[0], *pattern[1:]]), Arguments(words)
        # In `sudo ls --help`, the flag is not sudo's.
        is_innermost = words is script or words[0] == command.program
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
