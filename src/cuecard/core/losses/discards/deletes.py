"""The files that `rm`, `find -delete` and the like would delete."""

from __future__ import annotations

from cuecard.core.calls.arguments import Arguments
from cuecard.core.calls.paths import inside
from cuecard.core.losses.discards.discard import Discard
from cuecard.core.losses.discards.git import by_pathspec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.calls.shell import Command
    from cuecard.core.losses.discards.discard import What

_REMOVERS = ("rm", "unlink", "shred", "rimraf", "del-cli")
_FILTERS = ("grep", "head", "tail", "sort", "where-object", "where", "?", "select-object")
_EACH = ("foreach-object", "%", "read")
_INTERPRETERS = ("python", "node", "ruby", "perl")
_CALLS_THAT_REMOVE = ("rmtree(", "rmSync(", "rmdirSync(", "rm_rf(", "remove_tree(")
# With one of these, `find` picks a few files by something other than a plain name.
_UNREAD_TESTS = frozenset(
    "-regex -iregex -size -newer -newermt -perm -executable -inum -samefile -user -lname".split()
)


def deleted_by(given: Arguments, line: Sequence[Command], position: int) -> list[Discard]:
    command, program = line[position], given.program
    if program in _REMOVERS:
        return _removed(given, line, position)
    if program == "fd":
        return _found_by_fd(command.words)
    if program == "find" and _find_removes(command.words):
        return _found_by(command.words)
    if program == "rsync":
        return _replaced_by_rsync(given)
    if program == "truncate" and given.value("--size") == "0":
        return [Discard("files", given.operands)]
    if program in _INTERPRETERS:
        return [Discard("trees", _removed_by_code(" ".join(command.words) + command.stdin))]
    return []


def _removed(given: Arguments, line: Sequence[Command], position: int) -> list[Discard]:
    if given.has("--interactive") and not given.has("--force"):
        return []  # it asks about each file
    is_recursive = given.has("--recursive") or given.program in ("rimraf", "del-cli")
    what: What = "trees" if is_recursive else "files"
    named = [word for word in given.operands if word != "{}" and not word.startswith("$_")]
    if not named or _takes_listing(named, line[position - 1]):
        return _piped(line, position, what)
    return [Discard(what, named)]


def _replaced_by_rsync(given: Arguments) -> list[Discard]:
    deletes = any(flag.startswith("--del") for flag in given.flags) and not given.has("--dry-run")
    if not deletes or len(given.operands) < 2:
        return []
    source, target = given.operands[-2:]
    if ":" in target[2:]:  # another machine, and not a drive
        return []
    return [Discard("trees", [inside(target, source.rpartition("/")[2])])]


def _takes_listing(operands: list[str], previous: Command) -> bool:
    """For `rm $(find …)`, and `find … | while read name; do rm "$name"; done`."""
    if len(operands) > 1 or not previous.words:
        return False
    if previous.words[0] == "read":
        return operands[0].strip("${}") == previous.words[-1]
    return operands[0].startswith(("$(", "`")) and operands[0].endswith(previous.text + ")")


def _piped(line: Sequence[Command], position: int, what: What) -> list[Discard]:
    """For `find … | xargs rm`, and PowerShell's `Get-ChildItem … | Remove-Item`."""
    is_filtered = False
    for source in reversed(line[max(0, position - 4) : position]):
        program = source.program.lower()
        if program in _EACH or program.startswith("$_"):
            continue
        is_substituted = len(source.scope) > len(line[position].scope)
        if source.then != "|" and program not in _FILTERS and not is_substituted:
            break
        if program in _FILTERS:
            is_filtered = True
        elif is_filtered:
            break  # which of them go cannot be told
        elif program == "find":
            return _found_by(source.words)
        elif program in ("ls", "echo"):
            paths = Arguments(source.words).operands or ["*"]
            is_listing = program == "ls" and what == "files"
            return [Discard(what, [_entries(path) if is_listing else path for path in paths])]
        elif source.words[:2] == ["git", "ls-files"]:
            given = Arguments(source.words)
            listed: What = "untracked" if given.has("-o", "--others") else "unstaged"
            return by_pathspec(listed, given.operands or ["."])
    return []


def _entries(path: str) -> str:
    return path if "*" in path else inside(path, "*")


def _find_removes(words: list[str]) -> bool:
    runs = [words[at + 1] for at, word in enumerate(words[:-1]) if word in ("-exec", "-execdir")]
    return "-delete" in words or any(run.rpartition("/")[2] in _REMOVERS for run in runs)


def _found_by(words: list[str]) -> list[Discard]:
    if "-empty" in words or "-xtype" in words or _value(words, "-type") == "l":
        return []
    roots = _roots_of_find(words)
    names, spared = _names_in_find(words)
    if not names and not _UNREAD_TESTS.isdisjoint(words):
        return []  # which files go cannot be told
    if names and _value(words, "-maxdepth") == "1":
        return [Discard("trees", [inside(root, name) for root in roots for name in names[:16]])]
    return [Discard("trees", roots, names, spared=spared)]


def _roots_of_find(words: list[str]) -> list[str]:
    roots = []
    for word in words[1:]:
        if word in ("-L", "-H", "-P", "-E"):
            continue
        if word.startswith(("-", "(", "!")):
            break
        roots.append(word)
    return roots or ["."]


def _names_in_find(words: list[str]) -> tuple[list[str], list[str]]:
    """Those that it looks for, and those that it leaves out."""
    names, spared = [], []
    for at, word in enumerate(words[:-1]):
        if word not in ("-name", "-iname", "-path", "-ipath", "-wholename"):
            continue
        name = words[at + 1].removesuffix("/*").rpartition("/")[2]
        if words[at - 1] in ("!", "-not") or words[at + 2 : at + 4] == ["-prune", "-o"]:
            spared.append(name)
        else:
            names.append(name)
    return names, spared


def _found_by_fd(words: list[str]) -> list[Discard]:
    """Its pattern is a regex, so only a search for all files, or for an extension, is read."""
    runs = [at for at, word in enumerate(words[:-1]) if word in ("-x", "-X", "--exec")]
    if not runs or words[runs[0] + 1] not in _REMOVERS:
        return []
    search = words[: runs[0]]
    extension, kind = _value(search, "-e"), _value(search, "-t")
    operands = [word for word in search[1:] if word[:1] != "-" and word not in (extension, kind)]
    if operands[:1] not in ([], ["."]):
        return []
    return [Discard("trees", operands[1:] or ["."], [f"*.{extension}"] if extension else [])]


def _value(words: list[str], option: str) -> str:
    return words[words.index(option) + 1] if option in words[:-1] else ""


def _removed_by_code(code: str) -> list[str]:
    """The plain paths in calls such as `shutil.rmtree("src")`, unless the code makes them too."""
    paths = []
    for call in _CALLS_THAT_REMOVE:
        for arguments in code.split(call)[1:9]:
            quote = arguments[:1]
            if quote not in ("'", '"'):
                continue
            path, _, after = arguments[1:].partition(quote)
            is_whole_argument = after.startswith((")", ","))
            if is_whole_argument and code.count(quote + path + quote) == 1:
                paths.append(path)
    return paths
