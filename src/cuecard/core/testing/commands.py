"""Whether a command runs tests, told from its words."""

from __future__ import annotations

from cuecard.core.calls.habits import may_write_anywhere
from cuecard.core.matching.globs import any_match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.calls.shell import Command

# Programs that run a task of the project by its name.
_TASK_RUNNERS = frozenset(
    "make gmake just task mise rake npm pnpm yarn bun deno nx turbo lerna moon composer"
    " poe invoke inv mage ninja pdm pixi hatch rye pipenv".split()
)
# Words that stand between such a program and the task, and those that also take a value.
_BEFORE_TASK = ("run", "run-script", "r", "task", "affected", "run-many")
_WITH_VALUE = (
    "-C -f -F -d -p --prefix --workspace --filter --dir --cwd --directory --file --scope"
    " --projects --base --head"
).split()
_INTERPRETERS = frozenset("python pypy py bash sh zsh node tsx ts-node ruby php pwsh".split())
# After one of these an interpreter runs code from elsewhere, or only checks a script.
_NO_SCRIPT = ("-c", "-e", "-p", "-r", "-", "-n", "-l", "--check", "--eval")
_SCRIPT_EXTENSIONS = ("py", "sh", "bash", "js", "mjs", "cjs", "ts", "rb", "php", "ps1", "bats")
_TEST_WORDS = frozenset(("test", "tests", "runtests", "runtest", "unittest", "unittests", "e2e"))
# `build:test` and `setup-tests.sh` prepare for tests, and run none.
_OTHER_JOBS = frozenset(
    "build setup install clean lint fmt format gen generate create update fix add list data"
    " fixtures deps typecheck".split()
)
# With one of these a runner describes, lists or compiles, and runs nothing.
_RUNS_NOTHING = frozenset(
    "--version --help -h --collect-only --collectonly --co --fixtures --markers --setup-plan"
    " --list --listTests --list-tests -list --showConfig --show-only --no-run --dry-run --init"
    " --notest -DskipTests -DskipTests=true -Dmaven.test.skip -Dmaven.test.skip=true"
    " --clearCache -run=^$".split()
)
_RUNS_NOTHING_IN = {
    "pytest": ("-V",),
    "make": ("-n", "--just-print"),
    "go": ("-c", "^$"),
    "tox": ("-l", "-a", "list"),
    "nox": ("-l",),
    "ctest": ("-N",),
    "vitest": ("list",),
    "cargo": ("list",),
}
_SHOW_OLD_RUNS = frozenset("git gh glab curl wget sed awk find sort".split())
_WHOLE_SUITE = (".", "./...", "test/", "tests/", "manage.py")
_NARROWING = ("-k", "-run", "-t", "-g", "--grep", "--testNamePattern", "--tests", "--lf")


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
    return not _RUNS_NOTHING.union(_RUNS_NOTHING_IN.get(program, ())).isdisjoint(words)


def may_hide_tests(words: Sequence[str]) -> bool:
    """Whether a command such as `make ci` might run tests, which only its output can tell."""
    return bool(words) and (words[0] in _TASK_RUNNERS or bool(script_name(words)))


def may_launch_tests(command: Command) -> bool:
    """The same for a launcher that is not known, as in `ssh box pytest` or `./dev test`."""
    if command.words[:2] in (["git", "commit"], ["git", "push"]):
        return True  # in a hook
    if not may_write_anywhere(command) or command.program in _SHOW_OLD_RUNS:
        return False
    text = " ".join(command.words[1:]) + command.stdin
    return "test" in text and "log" not in text


def picks_single_tests(words: Sequence[str]) -> bool:
    """Whether a run names its tests or their files, so that it is not the way to run them all."""
    if any(word.partition("=")[0] in _NARROWING or "::" in word for word in words):
        return True
    # What follows the runner and its subcommand: a file, a folder or a test's name.
    operands = [word for word in words[1:] if not word.startswith("-")]
    return any(word not in _WHOLE_SUITE and not _is_subcommand(word) for word in operands)


def _is_subcommand(word: str) -> bool:
    return "/" not in word and "." not in word and not word.startswith("test_")


def script_name(words: Sequence[str]) -> str:
    """The file that a command runs as a script: `check.py` for `python -u tools/check.py`."""
    script = words[0]
    if script.rstrip("0123456789.") in _INTERPRETERS:
        script = ""
        for word in words[1:]:
            if word in _NO_SCRIPT and not (word == "-e" and words[0].endswith("sh")):
                break
            if not word.startswith("-") and "." in word:
                script = word.replace("\\", "/").rpartition("/")[2]
                break
    stem, _, extension = script.rpartition(".")
    return script if stem and extension in _SCRIPT_EXTENSIONS else ""


def tasks_of(words: Sequence[str]) -> list[str]:
    """The tasks that a task runner is asked for: `test` in `yarn workspace api test`."""
    if words[0] not in _TASK_RUNNERS:
        return []
    tasks: list[str] = []
    is_value = False
    for word in words[1:]:
        if word == "--":
            break
        if word.startswith(("--target=", "--targets=")):
            tasks.append(word.partition("=")[2])
        elif not (is_value or word[:1] == "-" or "=" in word or word in _BEFORE_TASK):
            tasks.append(word)
        is_value = word in _WITH_VALUE
    # Most take one task, and what follows is its arguments: `npm install test-utils`.
    if words[0] not in ("make", "gmake", "turbo", "rake") and "-t" not in words:
        tasks = tasks[:1]
    return [name for task in tasks for name in task.split(",")]


def name_parts(name: str) -> list[str]:
    for separator in "_-:./":
        name = name.replace(separator, " ")
    return [part.rstrip("0123456789") for part in name.lower().split()]


def _names_tests(name: str) -> bool:
    """Whether a task or a script is called after tests: `test:unit`, `smoke_test`."""
    parts = name_parts(name)
    if parts[:1] == ["test"]:
        return True
    return not _TEST_WORDS.isdisjoint(parts) and _OTHER_JOBS.isdisjoint(parts)
