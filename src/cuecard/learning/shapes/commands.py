"""A command as a rule quotes it, turned into the patterns that match its uses."""

import re
from dataclasses import dataclass

from cuecard.learning.drafts import slug
from cuecard.learning.reading.terms import ASSIGNMENTS, is_program
from cuecard.learning.vocabulary import STOCK, Fields, Target, words

_PLACEHOLDER = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\{[^{}]*\}|\.\.\.$|…|\"[^\"]*\"|'[^']*'|\S*\$\S+")
_PLAIN_WORD = re.compile(r"[A-Za-z][\w:.-]*")
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun", "mise")  # `pnpm run lint` is `pnpm lint`
_INTERPRETERS = ("python", "python3", "node", "bash", "sh", "ruby", "php")
_NO_STEP = re.compile(r"(?:cd|export|source|echo|set)\b|git (?:add|commit|push|checkout)|gh pr")


@dataclass(frozen=True)
class Quoted:
    """For `CI=1 uv run pytest -x <file>`: variables CI, launcher `uv run`, words `pytest -x`."""

    text: str
    variables: tuple[str, ...]
    launcher: str
    words: tuple[str, ...]

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2]

    @property
    def flags(self) -> list[str]:
        return [word.partition("=")[0] for word in self.words if re.match(r"--?\w", word)]

    @property
    def task(self) -> list[str]:
        """The program and the words that say what it is to do, without flags and files."""
        rest = _without_leading_options(list(self.words[1:]))
        if self.program in _INTERPRETERS:
            script = rest[0].rpartition("/")[2] if rest else ""
            if "-m" in self.words and script:
                return [script]
            return [self.program, rest[0]] if rest else [self.program]
        if self.program in _SCRIPT_RUNNERS and rest[:1] == ["run"]:
            rest = _without_leading_options(rest[1:])
        if is_program(self.program) and self.program not in words("program_with_subcommands"):
            return [self.program]
        depth = 2 if self.program in ("gh", "go", "docker", "uv", "zig") else 1
        task = [self.program]
        for word in rest[:depth]:
            if not _PLAIN_WORD.fullmatch(word):
                break
            task.append(word)
        return task

    @property
    def name(self) -> str:
        return slug(*self.task)

    @property
    def sample(self) -> str:
        """A command line that does it."""
        variables = [f"{name}=1" for name in self.variables]
        return " ".join(filter(None, [*variables, self.launcher, *self.words]))

    def any_use(self) -> Target:
        """With whatever flags, files and launcher."""
        return Target(self.name, [{"command": pattern_of(self.task)}], {"command": self.sample})

    def exact_use(self) -> Target:
        """With at least these words and flags."""
        given = [self.program, *(word for word in self.words[1:] if word != "--")]
        if self.program in _SCRIPT_RUNNERS and given[1:2] == ["run"] and given[2:]:
            del given[1]
        pattern = pattern_of([*self.launcher.split()[:2], *given])
        return Target(slug(self.launcher, *given), [{"command": pattern}], {"command": self.sample})

    def beyond(self, other: "Quoted") -> Fields | None:
        """A trigger for what this has and `other` lacks, where it is a fuller form of `other`."""
        if " ".join(self.words) in STOCK["launchers"]:
            return {"command": " ".join(self.words)}
        if self.task[: len(other.task)] != other.task and self.program != other.program:
            return None
        if self.launcher and self.launcher != other.launcher:
            return {"command": " ".join(self.launcher.split()[:2])}
        if "/" in self.words[0] and "/" not in other.words[0]:
            return {"command_pattern": f"*{self.words[0].removeprefix('./')}*"}
        if set(self.variables) - set(other.variables):
            return {"command_regex": rf"\b{self.variables[0]}="}
        if set(other.words) < set(self.words) and self.task[: len(other.task)] == other.task:
            extra = [word for word in self.words if word not in other.words]
            flags = [word.partition("=")[0] for word in extra if word.startswith("-")]
            return {"command": pattern_of([*other.task, *(flags or extra)[:1]])}
        return None


def pattern_of(given: list[str]) -> str:
    """The value of a `command` field. A script matches with or without `run` before it."""
    program, *rest = given
    is_script = rest and _PLAIN_WORD.fullmatch(rest[0]) and rest[0] not in words("npm_command")
    if program in ("npm", "bun", "mise") and is_script:
        rest[0] = "{,run }" + rest[0]
    return " ".join([program, *rest])


def steps_of(line: str) -> list[Quoted]:
    """The commands of a line that do its work."""
    line = re.sub(r"(?:^|\s)#.*", "", line.removeprefix("$ "))
    pieces = (piece.partition(" | ")[0].strip() for piece in re.split(r"&&|;", line))
    found = (quoted(piece) for piece in pieces if not _NO_STEP.match(piece))
    return [step for step in found if step]


def quoted(text: str) -> Quoted | None:
    """None if it is no single, simple command. Placeholders such as `<file>` are dropped."""
    assignments = ASSIGNMENTS.match(text)
    variables = tuple(re.findall(r"(\w+)=\S* ", assignments[0])) if assignments else ()
    # Go's `./...` is an argument and no placeholder, so it is hidden meanwhile.
    rest = _PLACEHOLDER.sub(" ", ASSIGNMENTS.sub("", text).replace("./...", "./\0"))
    given = [word.replace("\0", "...").rstrip("=") for word in rest.split()]
    given = [word for word in given if "path/to" not in word and word != "..."]
    launcher: list[str] = []
    for length in (2, 1):
        if " ".join(given[:length]) in STOCK["launchers"]:
            inner = _without_leading_options(given[length:])
            if inner:
                launcher, given = given[: len(given) - len(inner)], inner
            break
    if not given or not re.fullmatch(r"(?!-)[\w./-]*\w", given[0]):
        return None
    if any(re.search(r"[|&;<>(){}\[\]\\`'\"]", word) for word in given):
        return None
    return Quoted(text, variables, " ".join(launcher), tuple(given))


def _without_leading_options(given: list[str]) -> list[str]:
    while given and given[0].startswith(("-", "+")):
        has_value = given[0] in words("option_with_value") and len(given) > 2
        given = given[2:] if has_value else given[1:]
    return given
