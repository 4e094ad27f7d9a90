"""What a command line runs and where, seen through `cd`, variables, `sudo` and `bash -c`."""

from __future__ import annotations

from cuecard.calls.shell import CMD, POSIX, POWERSHELL, is_assignment, split
from cuecard.core import globs, paths
from cuecard.data import programs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from cuecard.calls.shell import Dialect, Scope
    from cuecard.core.events import Command

    Variables = Mapping[str, Sequence[str]]  # a loop's variable has several values

_MAX_LAYERS = 8
_MAX_SCRIPTS_DEEP = 2
_MAX_PUSHED = 16
_MAX_INHERITED_CHARS = 1_000_000  # of launchers, over all the commands of a script
MAX_VARIABLES = 32
MAX_VALUES = 64
MAX_CHARS = 1024
TEMPORARY = "$TMPDIR/mktemp"  # stands for what `mktemp` makes
_HERE = ("$PWD", "${PWD}", "$(pwd)", "`pwd`", "$pwd", "%CD%", "%cd%")
_HOME = ("$HOME", "${HOME}", "$env:USERPROFILE", "%USERPROFILE%")
_STARTERS = frozenset(
    name.partition(" ")[0]
    for name in (*programs.LAUNCHERS, *programs.GLOBAL_OPTIONS, *programs.OTHER_NAMES)
)


class _Shell:
    """What a shell remembers from one command to the next. A subshell starts with a copy."""

    def __init__(self) -> None:
        self.folder = ""
        self.previous = paths.UNKNOWN
        self.pushed: tuple[str, ...] = ()
        self.variables: Variables = {}

    def copy(self) -> _Shell:
        twin = _Shell()
        vars(twin).update(vars(self))
        return twin

    def assign(self, assignments: list[str] | tuple[str, ...]) -> None:
        for assignment in filter(is_assignment, assignments):
            name, _, value = assignment.partition("=")
            self.variables = with_variable(self.variables, name, [value])

    def run(self, words: list[str]) -> None:
        if words[0] in ("cd", "pushd", "popd"):
            self._change_folder(words)
        elif words[0] in ("export", "local", "declare", "readonly", "set"):
            self.assign(words[1:])
        elif words[0] == "for" and words[2:3] == ["in"]:
            self.variables = with_variable(self.variables, words[1], words[3:])

    def entered(self, folder: str, word: str) -> str:
        targets = paths_for(word, self.variables)
        return paths.enter(folder, targets[0]) if len(targets) == 1 else paths.UNKNOWN

    def _change_folder(self, words: list[str]) -> None:
        targets = [word for word in words[1:] if word == "-" or not word.startswith("-")]
        if words[0] == "popd":
            folder = self.pushed[-1] if self.pushed else paths.UNKNOWN
            self.pushed = self.pushed[:-1]
        elif targets in (["-"], ["$OLDPWD"]):
            folder = self.previous
        else:
            folder = self.entered(self.folder, targets[-1] if targets else "~")
        if words[0] == "pushd":
            self.pushed = (*self.pushed[-_MAX_PUSHED:], self.folder)
        self.previous, self.folder = self.folder, folder


def parse(line: str, dialect: Dialect = POSIX) -> tuple[list[str], list[Command]]:
    """Every spelling that a command glob is tried on, and the commands in running order."""
    reader = _Reader()
    reader.read(line, dialect, _Shell())
    return list(filter(None, dict.fromkeys(reader.spellings))), reader.commands


class _Reader:
    def __init__(self) -> None:
        self.spellings: list[str] = []
        self.commands: list[Command] = []

    def read(
        self,
        line: str,
        dialect: Dialect,
        shell: _Shell,
        outer: Command | None = None,
        depth: int = 0,
    ) -> None:
        """`outer` is the command that runs the line as its script, such as `sudo bash -c`."""
        self.spellings.append(line)
        found = split(line, dialect)
        if dialect is POSIX and any(map(_is_for_windows, found)):
            dialect = POWERSHELL
            found = split(line, dialect)
        started_by = _launchers_of(outer, len(found)) if outer else []
        shells: dict[Scope, _Shell] = {(): shell}
        for command in found:
            shell = _shell_of(command.scope, shells)
            if dialect is not POSIX and command.words:
                from cuecard.calls import windows

                windows.plain_command(command, dialect)
            if not command.words:
                shell.assign(command.assignments)
            if command.words or command.reads or command.writes:
                command.moved = command.folder = shell.folder
                command.remote = command.redirects_remotely = outer is not None and outer.remote
                command.variables = shell.variables
                if outer and 0 < len(outer.expansions) <= MAX_VARIABLES:
                    command.expansions = command.expansions | outer.expansions
                self.commands.append(command)
            if command.words:
                _unwrap(command, dialect, shell, started_by)
                self.spellings += command.spellings
                shell.run(command.words)
                script, its_dialect = _script(command)
                if script and depth < _MAX_SCRIPTS_DEEP:
                    its_shell = shell.copy()
                    its_shell.folder = command.folder  # as with `uv run --directory api bash -c`
                    self.read(script, its_dialect, its_shell, command, depth + 1)


def _launchers_of(outer: Command, commands: int) -> list[list[str]]:
    """What starts a shell starts its script too: `uv run bash -c pytest` is `uv run pytest`."""
    if sum(map(len, outer.spellings)) * commands > _MAX_INHERITED_CHARS:
        return []
    shell_words = len(outer.words)
    return [layer[:-shell_words] for layer in outer.layers if len(layer) > shell_words]


def _is_for_windows(command: Command) -> bool:
    program = command.program.lower()
    if program in ("rm", "rmdir", "cp", "mv", "ls", "dir", "cat"):
        return any(word.lower() in programs.WINDOWS_FLAGS for word in command.words)
    if program == "cd":
        return command.source[-1][1:3] == ":\\"
    return program in programs.WINDOWS_COMMANDS or (program == "exist" and len(command.words) > 2)


def _shell_of(scope: Scope, shells: dict[Scope, _Shell]) -> _Shell:
    if scope not in shells:
        shells[scope] = _shell_of(scope[:-1], shells).copy()
    return shells[scope]


def _unwrap(command: Command, dialect: Dialect, shell: _Shell, started_by: list[list[str]]) -> None:
    """Take the launchers off a command, and note each layer."""
    layers: list[list[str]] = []
    words = command.words
    while words and len(layers) < _MAX_LAYERS:
        words = [program_name(words[0]), *words[1:]]
        layers.append(words)
        for folder in folders_named(words):
            command.folder = shell.entered(command.folder, folder)
        inner = launched(words)
        if inner and words[0] in programs.CONTAINERS and inner[0] != words[0]:
            command.remote = True
        words = inner
    if dialect is not POSIX and not command.remote:
        from cuecard.calls import windows

        if same := windows.translated(command, layers[-1], dialect):
            layers.append(same)
    if started_by:
        layers = [launcher + layers[0] for launcher in started_by] + layers
    command.words, command.layers = layers[-1], layers
    command.spellings = list(dict.fromkeys(map(" ".join, (command.source, *layers))))


def _script(command: Command) -> tuple[str, Dialect]:
    """The command line that this command hands to another shell."""
    program = command.words[0].lower()
    if program not in ("pwsh", "powershell", "cmd"):
        return script_of(command.words, command.stdin), POSIX
    dialect = CMD if program == "cmd" else POWERSHELL
    for at, word in enumerate(command.words, 1):
        if word.lower() in ("-command", "-c", "/c", "//c", "/k"):
            count = len(command.words) - at
            # One word is a quoted script. Several are one themselves, and keep their quotes.
            words = command.source[-count:] if count > 1 else command.words[at:]
            return " ".join(words), dialect
    if len(command.words) == 2 and " " in command.words[1]:
        return command.words[1], dialect
    return command.stdin, dialect


# Programs that start another: `sudo`, `uv run`, `docker compose exec web`, `bash -c`


def program_name(word: str) -> str:
    """`git`, from `/usr/bin/git` or `C:\\Git\\Git.exe`."""
    name = word.rpartition("/")[2].rpartition("\\")[2]
    if name[-4:].lower() in (".exe", ".cmd", ".bat"):
        return name[:-4].lower()
    return name


def usual_name(words: list[str]) -> list[str]:
    """`docker compose up` for `docker-compose up`."""
    return programs.OTHER_NAMES[words[0]] + words[1:] if words[0] in programs.OTHER_NAMES else words


def launched(words: list[str]) -> list[str]:
    """The command without its outermost launcher or its global options; [] if it has neither."""
    program = words[0]
    if program not in _STARTERS:
        return _module(words) if program.rstrip("0123456789.") in programs.PYTHONS else []
    if program == "git" and (len(words) == 1 or not words[1].startswith("-")):
        return []  # by far the most common
    if program in programs.OTHER_NAMES:
        return usual_name(words)
    if words[:2] in (["command", "-v"], ["command", "-V"]):
        return []
    if words[:2] == ["yarn", "workspace"] and words[3:]:
        return ["yarn", *words[3:]]
    if words[:3] == ["yarn", "workspaces", "foreach"] and words[3:]:
        return ["yarn", *_after_options(words[3:], "--include --exclude --from -j --jobs")]
    for length in (3, 2, 1):
        name, rest = " ".join(words[:length]), words[length:]
        if name in programs.LAUNCHERS:
            rest = _after_options(rest, programs.LAUNCHERS[name])
            if program in programs.WITH_OPERAND:
                rest = _after_options(rest[1:], programs.LAUNCHERS[name])
            return _without_version(rest)
        if name in programs.GLOBAL_OPTIONS and rest and rest[0].startswith("-"):
            rest = _after_options(rest, programs.GLOBAL_OPTIONS[name])
            return words[:length] + rest if rest else []
    return []


def _without_version(words: list[str]) -> list[str]:
    """`pnpm install` for the `pnpm@11 install` that `npx` is given."""
    name, _, version = words[0].rpartition("@") if words else ("", "", "")
    has_version = version[:1].isdigit() or version in ("latest", "next")
    return [name, *words[1:]] if name and has_version else words


def _module(words: list[str]) -> list[str]:
    """`pytest -q` for `python -u -m pytest -q`."""
    at = 1
    while at < len(words) and words[at].startswith("-") and words[at] != "-c":
        if words[at] == "-m":
            return words[at + 1 :]
        if words[at].startswith("-m"):
            return [words[at][2:], *words[at + 1 :]]
        at += 2 if words[at] in ("-W", "-X") else 1
    return []


def _after_options(words: list[str], with_value: str) -> list[str]:
    at, takes_value = 0, with_value.split()
    while at < len(words) and (words[at].startswith("-") or is_assignment(words[at])):
        at += 2 if words[at] in takes_value else 1
    return words[at:]


def folders_named(words: list[str]) -> list[str]:
    """The folders that a program changes into by itself, as in `git -C app status`."""
    options = programs.FOLDER_OPTIONS.get(words[0])
    if not options or not any(word.startswith(options) for word in words):
        return []
    if words[0] in ("git", "env"):  # further on, `-C` means something else
        inner = _after_options(words[1:], programs.GLOBAL_OPTIONS["git"] + " -u --chdir")
        words = words[: len(words) - len(inner)]
    found = []
    for at, word in enumerate(words):
        name, equals, value = word.partition("=")
        if name in options:
            found += [value] if equals else words[at + 1 : at + 2]
    return found


def script_of(words: list[str], stdin: str = "") -> str:
    """The script in `bash -c SCRIPT` or `eval SCRIPT`, or that a shell reads from its input."""
    program = program_name(words[0]) if words else ""
    if program == "eval":
        return " ".join(words[1:])
    if program not in programs.SHELLS:
        return ""
    for at in range(1, len(words) - 1):
        word = words[at]
        if word.startswith("-") and not word.startswith("--") and "c" in word:  # also `-lc`
            return words[at + 1]
    return stdin


def interpreted(words: Sequence[str]) -> list[str]:
    """`x.sh -v` for `bash -eu tools/x.sh -v`. Empty if it hands no file to an interpreter."""
    program = words[0].rstrip("0123456789.") or words[0]
    if program not in programs.INTERPRETERS:
        return []
    at = 1
    while at < len(words) and words[at].startswith(("-", "+")):
        option = words[at]
        if program in programs.SHELLS:
            letters = "" if option.startswith("--") else option[1:]
            runs_no_file, takes_value = "c" in letters or "n" in letters, letters.endswith("o")
        else:
            runs_no_file = option in programs.NO_SCRIPT
            takes_value = option in ("-W", "-X")
        if runs_no_file:
            return []
        at += 2 if takes_value else 1
    return [program_name(words[at]), *words[at + 1 :]] if at < len(words) else []


# The paths that a word stands for, as far as its own command line shows them


def with_variable(variables: Variables, name: str, words: Sequence[str]) -> Variables:
    """A copy in which the variable is set."""
    if len(variables) >= MAX_VARIABLES and name not in variables:
        return variables
    values = [value for word in words[:MAX_VALUES] for value in _filled(word, variables)]
    return {**variables, name: values[:MAX_VALUES]}


def paths_for(word: str, variables: Variables) -> list[str]:
    """With `{a,b}` and known variables filled in. An unknown variable stays as it is."""
    if "$" not in word and "{" not in word and "%" not in word:
        return [word]
    for here in _HERE:
        if word == here or word.startswith(here + "/"):
            word = word[len(here) + 1 :] or "."
    paths = []
    for path in _filled(word, variables):
        start, slash, rest = path.partition("/")
        paths.append("~" + slash + rest if start in _HOME else path)
    return paths


def _filled(word: str, variables: Variables) -> list[str]:
    if len(word) > MAX_CHARS:
        return [word]
    if word.startswith(("$(mktemp", "`mktemp")):
        return [TEMPORARY + word.replace("`", ")").rpartition(")")[2]]
    first, *parts = word.split("$")
    found = [first]
    for part in parts:
        name, rest = _name_and_rest(part)
        endings = [value + rest for value in variables.get(name, ())] or ["$" + part]
        found = [start + ending for start in found for ending in endings][:MAX_VALUES]
        if len(found[0]) > MAX_CHARS:
            return [word]
    return [choice for one in found for choice in _choices(one)][:MAX_VALUES]


def _name_and_rest(text: str) -> tuple[str, str]:
    if text.startswith("{"):
        name, _, rest = text[1:].partition("}")
        return name.partition(":?")[0], rest
    length = 0
    while length < len(text) and (text[length].isalnum() or text[length] == "_"):
        length += 1
    return text[:length], text[length:]


def _choices(word: str) -> list[str]:
    if not 0 < word.count("{") <= 3 or "," not in word:
        return [word]
    try:
        return globs.expand(word)[1:] or [word]
    except ValueError:
        return [word]
