"""PowerShell's and cmd's own commands, put into the words of the Unix commands that do the same.

So `Remove-Item -Recurse src` and `rd /s src` are both `rm -r src` to every reminder.
"""

from __future__ import annotations

from cuecard.calls.shell import CMD, POWERSHELL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.calls.shell import Dialect
    from cuecard.core.events import Command

# A Unix program, and the cmdlets, aliases and commands of cmd that do its job.
_SAME_JOB = {
    "rm": "remove-item ri rm del erase rd rmdir",
    "cp": "copy-item cpi cp copy",
    "mv": "move-item mi mv move rename-item rni ren",
    "cat": "get-content gc cat type",
    "tee": "set-content add-content ac out-file tee-object",
    "touch": "new-item ni",
    "truncate": "clear-content clc",
    "mkdir": "mkdir md",
    "cd": "set-location sl cd chdir",
    "pushd": "push-location pushd",
    "popd": "pop-location",
    "ls": "get-childitem gci dir ls get-item",
    "grep": "select-string sls",
    "echo": "write-output write-host",
    "test": "test-path",
    "pwd": "get-location",
    "sleep": "start-sleep",
}
_PROGRAMS = {name: program for program, names in _SAME_JOB.items() for name in names.split()}
# PowerShell takes any beginning of a parameter's name. Where two begin alike, the first wins.
_SWITCHES = (
    *("recurse", "force", "whatif", "confirm", "append", "raw", "nonewline", "passthru"),
    *("verbose", "directory", "file", "simplematch", "casesensitive", "quiet", "list", "wait"),
)
_WITH_VALUE = (
    *("path", "literalpath", "filepath", "destination", "newname", "value", "inputobject"),
    *("itemtype", "type", "name", "pattern", "include", "exclude", "filter", "encoding"),
    *("erroraction", "ea", "totalcount", "tail", "head", "first", "last", "context", "depth"),
)
_CMD_SWITCHES = {"/s": "recurse", "/f": "force", "/q": "quiet", "/y": "force", "/d": "", "/b": ""}


class _Parameters:
    def __init__(self, words: list[str]) -> None:
        self.named: dict[str, list[str]] = {}
        self.positional: list[list[str]] = []
        values: list[str] = []  # those that a comma adds to
        waiting = False  # a parameter has been named, and its value comes next
        continued = False  # the last word ended in a comma
        for word in words:
            if switches := _cmd_switches(word):
                self.named.update({name: [] for name in switches})
            elif word.startswith("-") and word[1:2].isalpha() and not waiting:
                spelling, colon, value = word[1:].partition(":")
                name = _full_name(spelling.lower())
                if value.lower() != "$false":
                    values = self.named[name] = [value] if value else []
                waiting = name in _WITH_VALUE and not colon
            else:
                if not (waiting or continued or word.startswith(",")):
                    values = []
                    self.positional.append(values)
                values.append(word)
                waiting, continued = False, word.endswith(",")

    def take(self, *names: str) -> list[str]:
        """The values of the first of these that is named, or else the next without a name."""
        for name in names:
            if name in self.named:
                return self.named[name]
        return self.positional.pop(0) if self.positional else []

    def take_paths(self, *names: str) -> list[str]:
        return _as_paths(self.take(*names))

    def flags(self, **flags: str) -> list[str]:
        return [flag for name, flag in flags.items() if name in self.named]


def _as_paths(values: list[str]) -> list[str]:
    return [path.replace("\\", "/") for value in values for path in value.split(",") if path]


def _cmd_switches(word: str) -> list[str]:
    switches = ["/" + letter for letter in word.lower().split("/")[1:]]
    if word.startswith("/") and all(switch in _CMD_SWITCHES for switch in switches):
        return [_CMD_SWITCHES[switch] for switch in switches]
    return []


def _full_name(spelling: str) -> str:
    if spelling in _WITH_VALUE:
        return spelling
    names = ("path", *_SWITCHES, *_WITH_VALUE)
    return next((name for name in names if name.startswith(spelling)), "")


def translated(command: Command, words: list[str], dialect: Dialect) -> list[str]:
    """The same command in Unix words, or [] if it has none. Sets `stdin` to the text it writes."""
    name = words[0].lower()
    program = _PROGRAMS.get(name)
    if program is None or (name == program and _has_unix_flags(words)):
        return []
    given = _Parameters(words[1:])
    if "whatif" in given.named:
        return ["echo", *words]
    if program == "echo":
        return ["echo", *words[1:]]
    pattern = given.take("pattern") if program == "grep" else []
    paths = given.take_paths("path", "literalpath", "filepath")
    if program in ("tee", "touch"):
        return _writing(command, name, given, paths)
    if program in ("cp", "mv"):
        target = given.take_paths("destination", "newname")
        if name in ("rename-item", "rni", "ren") and paths and target and "/" not in target[0]:
            folder, slash, _ = paths[0].rpartition("/")  # it stays in its folder
            target = [folder + slash + target[0]]
        return [program, *given.flags(recurse="-r", force="-f"), *paths, *target]
    paths += [path for values in given.positional for path in _as_paths(values)]
    if program == "rm":
        return _removal(name, given, paths, dialect)
    if program == "ls" and (names := _names_wanted(given)):
        return ["find", *(paths or ["."]), *names]
    if program == "grep":
        return ["grep", *given.flags(quiet="-q", list="-l"), "-e", ",".join(pattern), *paths]
    if program == "truncate":
        return ["truncate", "-s", "0", *paths]
    return [program, *paths]


def _has_unix_flags(words: list[str]) -> bool:
    """The line may be for a Unix shell after all, as with `rm -rf`."""
    flags = [word[1:].partition(":")[0].lower() for word in words[1:] if word.startswith("-")]
    return any(not flag or not _full_name(flag) for flag in flags) or "p" in flags


def _removal(name: str, given: _Parameters, paths: list[str], dialect: Dialect) -> list[str]:
    recursive = "recurse" in given.named
    if name in ("rd", "rmdir") and not recursive and dialect is CMD:
        return ["rmdir", *paths]  # it only removes an empty folder
    names = _names_wanted(given)
    if name in ("del", "erase") and recursive and paths and all("*" in path for path in paths):
        names = _any_name([path.rpartition("/")[2] for path in paths])  # in every subfolder
        paths = list(dict.fromkeys(path.rpartition("/")[0] or "." for path in paths))
    if names:
        return ["find", *(path.removesuffix("*") or "." for path in paths), *names, "-delete"]
    return ["rm", *given.flags(recurse="-r", force="-f"), *paths]


def _names_wanted(given: _Parameters) -> list[str]:
    return _any_name(_as_paths(given.named.get("include", []) + given.named.get("filter", [])))


def _any_name(globs: list[str]) -> list[str]:
    """As `find` says it: `-name a -o -name b`."""
    words: list[str] = []
    for glob in globs:
        words += ["-o", "-name", glob] if words else ["-name", glob]
    return words


def _writing(command: Command, name: str, given: _Parameters, paths: list[str]) -> list[str]:
    if "name" in given.named:
        names = _as_paths(given.named["name"])
        paths = [f"{paths[0]}/{one}" for one in names] if paths else names
    kind = "".join(given.named.get("itemtype") or given.named.get("type") or ()).lower()
    if kind.startswith("d"):
        return ["mkdir", *given.flags(force="-p"), *paths]
    command.stdin = "\n".join(given.take("value", "inputobject"))
    if name in ("new-item", "ni") and not command.stdin:
        return ["touch", *paths]
    appends = name in ("add-content", "ac") or "append" in given.named
    return ["tee", "-a", *paths] if appends else ["tee", *paths]


def plain_command(command: Command, dialect: Dialect) -> None:
    """Take off what is no program: `$out = ` in PowerShell, `if exist x` in cmd."""
    words, skip = command.words, 0
    first = words[0].lower()
    if dialect is POWERSHELL and first.startswith("$") and words[1:2] == ["="]:
        skip = 2
        if len(words) == 3 and command.source[2][0] in "'\"":
            command.assignments, skip = (f"{words[0][1:]}={words[2]}",), 3
    elif dialect is POWERSHELL and command.source[0].startswith(("'", '"', "@'", '@"')):
        if len(words) == 1 and (command.then == "|" or command.writes):
            command.words = ["echo", *words]  # a text by itself is printed
    elif first in ("if", "exist", "not"):
        lowered = [word.lower() for word in words[:3]]
        skip = lowered.index("exist") + 2 if "exist" in lowered else 0
    if skip:
        command.words, command.source = words[skip:], command.source[skip:]
