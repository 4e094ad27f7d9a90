"""The files that shell commands visibly read, write or delete."""

from __future__ import annotations

from cuecard.core.calls import patches
from cuecard.core.calls.arguments import Arguments
from cuecard.core.calls.paths import inside
from cuecard.core.calls.variables import paths_for
from cuecard.core.events import File

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.calls.shell import Command

MAX_FILES = 1000
MAX_PATH_CHARS = 4096
READERS = frozenset(("cat", "less", "more", "bat", "tac", "strings", "head", "tail", "nl"))
_PATCHERS = ("apply_patch", "applypatch", "patch")
# These show parts of files. The first operand of some is no file, but says what to look for.
_WITH_PATTERN = frozenset(("grep", "egrep", "fgrep", "rg", "ag", "awk", "gawk", "jq", "yq"))
_SEARCHERS = _WITH_PATTERN | {"cut", "sort", "xxd", "od", "base64"}
_SHOWS_NOTHING = ("--quiet", "--count", "--files-with-matches", "--files-without-match", "--files")
_SAME_FLAGS = {"gsed": "sed", "egrep": "grep", "fgrep": "grep", "ag": "rg", "gawk": "awk"}
_WITH_FILES = READERS | _SEARCHERS | {"sed", "gsed", "perl", "tee", "cp", "mv", "rm"}
# When a line fails, one of these is seldom why.
_CHORES = frozenset("cd pushd mkdir touch echo printf export chmod".split())
_SELDOM_FAIL = (_WITH_FILES - _SEARCHERS) | _CHORES


class Touch:
    """What is done to a file, before it is known where that file lies."""

    def __init__(
        self, kind: str, path: str, text: object = "", whole: bool = False, replaced: str = ""
    ) -> None:
        self.kind, self.path, self.text = kind, path, text
        self.whole, self.replaced = whole, replaced

    def file(self, path: str, project: str, cwd: str) -> File:
        file = File(self.kind, path[:MAX_PATH_CHARS], self.text, project, cwd)
        file.whole, file.replaced = self.whole, self.replaced
        return file


def files_of(commands: Sequence[Command], line: str, project: str, cwd: str) -> list[File]:
    """The files of a line's commands. A recursive delete names a folder: `build/`."""
    files: list[File] = []
    reached = True  # nothing that is likely to fail stands before this command in an `&&` chain
    for position, command in enumerate(commands):
        for touch in _touches(command, line):
            # If the line fails, the last command may be why. Its redirects are made before it runs.
            is_last = position == len(commands) - 1
            done = reached and (not is_last or touch.path in command.writes)
            for path in paths_for(touch.path, command.variables):
                if path not in ("", "-") and not path.startswith("/dev/"):
                    file = touch.file(inside(command.moved, path), project, cwd)
                    file.position, file.done = position, done
                    files.append(file)
            if len(files) >= MAX_FILES:
                return files[:MAX_FILES]
        if command.then in ("&&", "||"):
            harmless = not command.words or command.words[0] in _SELDOM_FAIL
            reached = reached and harmless and command.then == "&&"
        elif command.then != "|":
            reached = True
    return files


def patched(patch: str) -> list[Touch]:
    touches = []
    for change in patches.changes(patch):
        added, removed = "\n".join(change.added), "\n".join(change.removed)
        touches.append(Touch("edit", change.path, added, whole=change.is_new, replaced=removed))
    return touches


def _touches(command: Command, line: str) -> list[Touch]:
    found: list[Touch] = []
    if command.redirects_remotely:
        return found
    for path in command.reads:
        found.append(Touch("read", path))
    for path in command.writes:
        found.append(Touch("edit", path, command.stdin or line, whole=not command.appends))
    words = command.words
    if not words or command.remote:
        return found
    if words[0] in _WITH_FILES:
        found += _named(words, command.stdin, line)
    elif command.program == "git" and command.verb in ("rm", "mv"):
        if not Arguments(words).has("--cached", "--dry-run", "-n", "--help"):
            found += _named(words[1:], command.stdin, line)
    elif words[0] in _PATCHERS or words[:2] == ["git", "apply"]:
        only_tries = "--check" in words or "--dry-run" in words
        if not only_tries:
            found += patched(command.stdin or "\n".join(words[1:]))
    return found


def _named(words: list[str], stdin: str, line: str) -> list[Touch]:
    program = _SAME_FLAGS.get(words[0], words[0])
    if program == "perl":
        return [Touch("edit", path, line) for path in _edited_by_perl(words[1:])]
    given = Arguments([program, *words[1:]])
    if program in _SEARCHERS:
        has_pattern = program in _WITH_PATTERN and not given.has("--regexp", "--file")
        searched = given.operands[1:] if has_pattern else given.operands
        return [] if given.has(*_SHOWS_NOTHING) else [Touch("search", path) for path in searched]
    paths = [path for path in given.operands if path]
    if program == "sed":
        if not given.has("--expression", "--file"):
            paths = paths[1:]  # the first is the script
        if given.has("--in-place"):
            return [Touch("edit", path, line) for path in paths]
    elif program == "tee":
        replaces = not given.has("--append")
        return [Touch("edit", path, stdin or line, whole=replaces) for path in paths]
    elif program == "rm":
        if given.has("--recursive"):
            paths = [path.rstrip("/") + "/" for path in paths]
        return [Touch("delete", path) for path in paths]
    elif program in ("cp", "mv"):
        targets = copies(paths, given.value("--target-directory"))
        gone = paths[: len(targets)] if program == "mv" else []
        written = [Touch("edit", path, whole=True) for path in targets]
        return written + [Touch("delete", path) for path in gone]
    return [Touch("read", path) for path in paths]


def copies(operands: list[str], folder: str = "") -> list[str]:
    """The paths that `cp` or `mv` writes."""
    if not folder:
        if len(operands) < 2:
            return []
        *operands, folder = operands
        if len(operands) == 1 and not folder.endswith("/") and folder not in (".", ".."):
            return [folder]
    return [inside(folder, path.rstrip("/").rpartition("/")[2]) for path in operands]


def _edited_by_perl(args: list[str]) -> list[str]:
    paths, in_place, is_script = [], False, False
    for arg in args:
        if is_script:
            is_script = False
        elif arg.startswith("-"):
            if arg[1:2] in "MmI-":  # `-MList::Util` names a module, and is no bundle of letters
                continue
            letters = arg.partition(".")[0]  # `-pi.bak`
            in_place = in_place or "i" in letters
            is_script = arg[-1] in "eE"
        else:
            paths.append(arg)
    return paths if in_place else []
