"""What a command line runs and where, seen through `cd`, `sudo`, `bash -c` and the like."""

from __future__ import annotations

from cuecard.core.calls import launchers, paths
from cuecard.core.calls.shell import CMD, POSIX, POWERSHELL, Command, is_assignment, split
from cuecard.core.calls.variables import paths_for, with_variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.calls.shell import Dialect, Scope
    from cuecard.core.calls.variables import Variables

_MAX_LAYERS = 8
_MAX_SCRIPTS_DEEP = 2
_MAX_PUSHED = 16
_MAX_INHERITED_CHARS = 1_000_000  # of launchers, over all the commands of a script
# These give a line away as PowerShell or cmd, whatever the tool is called.
_WINDOWS_COMMANDS = frozenset(
    "remove-item copy-item move-item rename-item new-item get-childitem get-content set-content"
    " add-content clear-content out-file select-string set-location push-location test-path"
    " del erase rd ri gci cmd cmd.exe".split()
)
_WINDOWS_FLAGS = frozenset(("-recurse", "-force", "-path", "-literalpath", "-whatif", "/s", "/s/q"))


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
                from cuecard.core.calls import windows

                windows.plain_command(command, dialect)
            if not command.words:
                shell.assign(command.assignments)
            if command.words or command.reads or command.writes:
                command.moved = command.folder = shell.folder
                command.remote = command.redirects_remotely = outer is not None and outer.remote
                command.variables = shell.variables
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
        return any(word.lower() in _WINDOWS_FLAGS for word in command.words)
    if program == "cd":
        return command.source[-1][1:3] == ":\\"
    return program in _WINDOWS_COMMANDS or (program == "exist" and len(command.words) > 2)


def _shell_of(scope: Scope, shells: dict[Scope, _Shell]) -> _Shell:
    if scope not in shells:
        shells[scope] = _shell_of(scope[:-1], shells).copy()
    return shells[scope]


def _unwrap(command: Command, dialect: Dialect, shell: _Shell, started_by: list[list[str]]) -> None:
    """Take the launchers off a command, and note each layer."""
    layers: list[list[str]] = []
    words = command.words
    while words and len(layers) < _MAX_LAYERS:
        words = [launchers.program_name(words[0]), *words[1:]]
        layers.append(words)
        for folder in launchers.folders_named(words):
            command.folder = shell.entered(command.folder, folder)
        inner = launchers.launched(words)
        if inner and launchers.enters_container(words, inner):
            command.remote = True
        words = inner
    if dialect is not POSIX and not command.remote:
        from cuecard.core.calls import windows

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
        return launchers.script_of(command.words, command.stdin), POSIX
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
