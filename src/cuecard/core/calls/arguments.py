"""A command's words, sorted into its operands and its flags, whichever way they are spelled."""

from __future__ import annotations

from cuecard.core.calls import programs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    Flags = dict[str, tuple[str, bool]]  # by spelling: its usual name, and if it takes a value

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
