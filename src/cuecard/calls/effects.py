"""What a command is known to do beyond the files that it names."""

from __future__ import annotations

from cuecard.calls.arguments import Arguments
from cuecard.calls.commands import script_of
from cuecard.core.globs import any_match
from cuecard.data import programs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from cuecard.core.events import Command


def scripts_in(line: Sequence[Command], tests: Sequence[str]) -> list[Command]:
    """Those that may edit files which they do not name. `tests` holds the globs of `@tests`."""

    def only_tests(command: Command) -> bool:
        """Tests leave the sources alone, unless they renew snapshots."""
        return "-u" not in command.words and any_match(tests, command.spellings)

    return [command for command in line if may_write_anywhere(command) and not only_tests(command)]


def may_write_anywhere(command: Command) -> bool:
    """Whether it may change files that it does not name, as a script or a formatter does."""
    if any(is_open_ended(path) for path in command.writes):
        return True
    if not command.words or script_of(command.words, command.stdin):
        return False  # the commands of a script are judged one by one
    program, args = command.words[0], command.words[1:]
    if program in ("rm", "tee"):
        return command.layers[0][0] == "xargs" or any(map(is_open_ended, args))
    if program == "sed":
        return Arguments(command.words).has("--in-place")
    if program == "find":
        return any(action in args for action in programs.FIND_ACTIONS)
    if program == "sort":
        return Arguments(command.words).has("-o", "--output")
    if program == "git":
        return bool(args) and args[0] not in programs.GIT_LOOKS and not _looks_at_stash(args)
    return program not in programs.PLAIN and args not in (["--version"], ["--help"])


def is_open_ended(path: str) -> bool:
    return "*" in path or "$" in path


def _looks_at_stash(args: list[str]) -> bool:
    return args[:2] in (["stash", "list"], ["stash", "show"], ["stash", "drop"], ["stash", "clear"])


def restores_files(command: Command) -> bool:
    """Whether it puts versions from git into the working tree, which does not count as an edit."""
    if command.words[:3] == ["gh", "pr", "checkout"]:
        return True
    if len(command.words) < 2 or command.words[0] != "git":
        return False
    verb, given = command.words[1], Arguments(command.words)
    if verb == "reset":
        return given.has("--hard", "--merge", "--keep")
    if verb == "restore":
        return given.has("--worktree") or not given.has("--staged")
    if verb in ("checkout", "switch") and _new_branch(given):
        return bool(given.operands)  # without a starting point the files stay
    return verb in programs.GIT_RESTORES and not _looks_at_stash(command.words[1:])


def makes_checkout(command: Command) -> bool:
    """Whether it makes a working tree, which has a branch of its own."""
    if command.program != "git":
        return False
    return command.verb in ("init", "clone") or command.words[1:3] == ["worktree", "add"]


def state_after(command: Command, state: str, before: bool | None) -> bool | None:
    """Whether its checkout is in one of `REPO_STATES` once it has run. None if that is unknown."""
    if command.program in ("gh", "glab"):
        syncs = {"merge", "checkout", "create", "sync"}.intersection(command.words[2:3])
        return None if syncs else before
    if command.program != "git":
        may_edit = state == "uncommitted" and may_write_anywhere(command)
        return (before or None) if may_edit else before
    given, verb = Arguments(command.words), command.verb
    if branch_after(command) is not None:
        return None
    if state == "uncommitted":
        return before if verb in programs.GIT_LOOKS else None
    if verb == "commit" and not given.has("--amend", "--dry-run"):
        return True if state == "unpushed" and before is not None else before
    if verb == "pull" and state == "behind" and not given.operands and command.then == "&&":
        return None if before is None else False
    has_target = bool(given.operands or given.subcommands[1:])
    syncs_or_moves = verb in ("fetch", "push") or (verb in ("branch", "remote") and has_target)
    keeps = verb in programs.GIT_LOOKS or verb in programs.GIT_KEEPS_BRANCHES
    return before if keeps and not syncs_or_moves else None


def branch_after(
    command: Command, is_committed: Callable[[str], bool | None] = lambda path: None
) -> str | None:
    """The branch that it switches to: "" if that is unknown, None if it does not switch.

    `is_committed` tells whether git has a file: `git checkout rel.next` may name one, or a branch.
    """
    if command.words[:3] == ["gh", "pr", "checkout"]:
        return ""
    if command.program != "git":
        return None
    given = Arguments(command.words)
    if given.name == "git branch" and given.has("--move") and given.operands:
        return _known(given.operands[0]) if len(given.operands) == 1 else ""
    if given.name == "git stash branch" and given.operands:
        return _known(given.operands[0])
    if given.name not in ("git checkout", "git switch"):
        return None
    if new := _new_branch(given):
        return _known(new)
    if given.has("--detach"):
        return ""
    takes_files = given.before_dashes == 0 or given.has("--patch", "--ours", "--theirs")
    if takes_files or len(given.operands) != 1:
        return None
    target = given.operands[0]
    if given.has("--track"):
        return _known(target.partition("/")[2])
    if given.name == "git switch" or given.before_dashes:
        return _known(target)
    if target.startswith((".", "/", ":", "~")) or target.endswith("/") or "*" in target:
        return None  # no branch has such a name
    if _looks_like_path(target) and is_committed(target) is not False:
        return None
    return _known(target)


def _looks_like_path(word: str) -> bool:
    """For `git checkout WORD`, which takes a branch or a path: `src/a.py` is one, `v1.x` not."""
    stem, dot, suffix = word.rpartition("/")[2].rpartition(".")
    if not dot:
        return suffix in ("Makefile", "Dockerfile", "Gemfile", "LICENSE")
    is_version = stem[-1:].isdigit() and suffix == "x"
    return suffix[:1].isalpha() and suffix.isalnum() and not is_version


def _new_branch(given: Arguments) -> str:
    return given.value("-b", "-B", "--create", "--force-create", "--orphan")


def _known(name: str) -> str:
    unknown = name in ("-", "HEAD") or name.startswith("origin/")
    return "" if unknown or any(char in name for char in "$`~^@") else name
