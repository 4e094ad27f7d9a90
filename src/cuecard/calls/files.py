"""The files that shell commands and patches visibly read, write or delete."""

from __future__ import annotations

from cuecard.calls.arguments import Arguments
from cuecard.calls.commands import paths_for
from cuecard.core.events import MAX_FILES, MAX_PATH_CHARS, File
from cuecard.core.globs import matches
from cuecard.core.paths import inside
from cuecard.data import programs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.events import Command
    from cuecard.core.facts import Facts

MAX_PATHS = 200  # on the way to the files of one glob, and found for one call


class Touch:
    """What is done to a file, before it is known where that file lies."""

    replaced = ""

    def __init__(
        self, kind: str, path: str, text: object = "", whole: bool = False, moved: bool = False
    ) -> None:
        self.kind, self.path, self.text = kind, path, text
        self.whole, self.moved = whole, moved

    def file(self, path: str, project: str, cwd: str) -> File:
        file = File(self.kind, path[:MAX_PATH_CHARS], self.text, project, cwd)
        file.whole, file.moved, file.replaced = self.whole, self.moved, self.replaced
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
            harmless = not command.words or command.words[0] in programs.SELDOM_FAIL
            reached = reached and harmless and command.then == "&&"
        elif command.then != "|":
            reached = True
    return files


def _touches(command: Command, line: str) -> list[Touch]:
    if command.redirects_remotely:
        return []
    found = [Touch("read", path) for path in command.reads]
    for path in command.writes:
        found.append(Touch("edit", path, command.stdin or line, whole=not command.appends))
    words = command.words
    if not words or command.remote:
        return found
    if words[0] in programs.WITH_FILES:
        found += _named(words, command.stdin, line)
    elif command.program == "git" and command.verb in ("rm", "mv"):
        if not Arguments(words).has("--cached", "--dry-run", "-n", "--help"):
            found += _named(words[1:], command.stdin, line)
    elif words[0] in programs.PATCHERS or words[:2] == ["git", "apply"]:
        only_tries = "--check" in words or "--dry-run" in words
        if not only_tries:
            found += patched(command.stdin or "\n".join(words[1:]))
    return found


def _named(words: list[str], stdin: str, line: str) -> list[Touch]:
    program = programs.SAME_FLAGS.get(words[0], words[0])
    if program == "perl":
        return [Touch("edit", path, line) for path in _edited_by_perl(words[1:])]
    given = Arguments([program, *words[1:]])
    if program in programs.SEARCHERS:
        if given.has(*programs.SHOWS_NOTHING):
            return []
        has_pattern = program in programs.WITH_PATTERN and not given.has("--regexp", "--file")
        searched = given.operands[1:] if has_pattern else given.operands
        return [Touch("search", path) for path in searched]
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
        targets = _copies(paths, given.value("--target-directory"))
        gone = paths[: len(targets)] if program == "mv" else []
        written = [Touch("edit", path, whole=True) for path in targets]
        return written + [Touch("delete", path, moved=True) for path in gone]
    return [Touch("read", path) for path in paths]


def _copies(operands: list[str], folder: str = "") -> list[str]:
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


# Patches: a unified diff, or the `*** Begin Patch` format


def patched(patch: str) -> list[Touch]:
    sections: list[tuple[Touch, list[str]]] = []  # each file, with the lines that follow its header
    before = ""
    for line in patch.split("\n"):
        header, _, path = line.partition(": ")
        if header in ("*** Add File", "*** Update File"):
            sections.append((Touch("edit", path.strip(), whole=header == "*** Add File"), []))
        elif header == "*** Delete File":
            sections.append((Touch("delete", path.strip()), []))
        elif header == "*** Move to" and sections:
            sections[-1] = (Touch("delete", sections[-1][0].path, moved=True), [])
            sections.append((Touch("edit", path.strip()), []))
        elif line.startswith("+++ ") and before.startswith("--- "):
            if sections:
                sections[-1][1].pop()  # it began this header, and is no line of the file before
            old, new = _diff_path(before, "a/"), _diff_path(line, "b/")
            sections.append(
                (Touch("edit", new, whole=not old) if new else Touch("delete", old), [])
            )
        elif sections:
            sections[-1][1].append(line)
        before = line
    for touch, lines in sections:
        touch.text = "\n".join(line[1:] for line in lines if line.startswith("+"))
        touch.replaced = "\n".join(line[1:] for line in lines if line.startswith("-"))
    return [touch for touch, _ in sections if touch.path]


def _diff_path(header: str, prefix: str) -> str:
    path = header[4:].partition("\t")[0].strip().strip('"')
    return "" if path == "/dev/null" else path.removeprefix(prefix)


# `cat docs/*.md` reads the files that the shell finds for it, and so should a reminder.


def expanded(facts: Facts, project: str, files: Sequence[File]) -> list[File]:
    """Each glob of a command gives way to its files. One that finds none, or too many, stays."""
    result: list[File] = []
    for file in files:
        # In `cp new/*.sql old/`, the glob says nothing about the files that `old` holds.
        is_glob = file.position >= 0 and "*" in file.path and not file.whole
        paths = _found(facts, file.absolute) if is_glob and len(result) < MAX_PATHS else []
        result += [_at(facts, path, file, project) for path in paths] or [file]
    return result


def _found(facts: Facts, glob: str) -> list[str]:
    start, *parts = glob.rstrip("/").split("/")
    paths = [start]
    for part in parts:
        if "*" in part:
            paths = [f"{one}/{name}" for one in paths for name in _names(facts, one, part)]
        else:
            paths = [f"{one}/{part}" for one in paths]
        if len(paths) > MAX_PATHS:
            return []
    return [path for path in paths if facts.changed_at(path)] if parts else []


def _names(facts: Facts, folder: str, glob: str) -> list[str]:
    names = [name for name in facts.listing(f"{folder}/") if matches(glob, name)]
    return [name for name in names if glob.startswith(".") or not name.startswith(".")]


def _at(facts: Facts, path: str, glob: File, project: str) -> File:
    ending = "/" if glob.path.endswith("/") and not facts.stamp(path) else ""  # a folder
    file = File(glob.kind, path.removeprefix(f"{project}/") + ending, glob.text, project, project)
    file.position, file.done, file.moved = glob.position, glob.done, glob.moved
    return file
