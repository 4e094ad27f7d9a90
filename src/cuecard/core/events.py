"""What happened, in the same terms for every host."""

from __future__ import annotations

from cuecard.core.paths import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, TypeVar

    Value = TypeVar("Value")

EVENTS = ("after_tool", "before_tool", "prompt", "stop", "start", "compact")
KINDS = ("edit", "read", "shell", "search", "web", "plan", "delete")
LOOKING = ("read", "search", "web", "plan")  # calls of these kinds change nothing in the project

MAX_LINE_CHARS = 256 * 1024  # of a command line
MAX_FILES = 1000  # of one call
MAX_PATH_CHARS = 4096
WINDOW = 256 * 1024  # of a huge text, only this much at each end is searched


class _Unreadable:
    """In place of a value that is there, or will be, but cannot be read. So are all its parts."""

    def __str__(self) -> str:
        return ""


UNREADABLE = _Unreadable()


class File:
    """A file that an event concerns."""

    text: object  # what is written to it; None: see the call's arguments
    replaced = ""  # the lines that a patch takes out of it
    whole = False  # all that it held before is replaced
    moved = False  # it is deleted only in that it gets another name
    position = -1  # which of the event's commands touches it; -1 for a file tool
    done = False  # it was touched even if the command line failed, since that came later

    def __init__(self, kind: str, path: str, text: object, project: str, cwd: str) -> None:
        self.kind, self.path, self.text = kind, path, text
        # `relative` is absolute outside the project. `absolute` is "" where it cannot be known.
        self.relative, self.absolute = locate(project, cwd, path)
        self.forms: tuple[str, ...] = (path,) if self.relative == path else (path, self.relative)
        # Where it really is. In a worktree, `relative` becomes its name in the project.
        self.on_disk = self.relative


class Command:
    """One simple command, without leading keywords and variable assignments."""

    text = ""  # as typed, with its here-document
    stdin = ""  # a here-document
    stdin_expands = False  # its marker has no quotes, so the shell fills in `$NAME`
    # Each `$NAME` and `$(…)` that the shell fills in, as typed, with the commands in it.
    expansions: dict[str, list[Command]] = {}  # noqa: RUF012 (replaced before it is added to)
    then = ""  # the operator after it, such as `&&` or `|`
    reads: tuple[str, ...] = ()  # redirects
    writes: tuple[str, ...] = ()
    appends = False  # it writes with `>>`
    assignments: tuple[str, ...] = ()

    # The rest is filled in when the whole line is read.
    layers: Sequence[list[str]] = ()  # its words with every launcher, then with one less, ...
    spellings: Sequence[str] = ()  # what a command glob is tried on
    variables: Mapping[str, Sequence[str]] = {}  # those that the line has set by then
    moved = ""  # where `cd` has taken the shell since the line began
    folder = ""  # where it runs, as `Event.folder`
    remote = False  # it runs in a container, so its paths are not ours
    redirects_remotely = False  # so does the shell that reads it

    def __init__(self, scope: tuple[int, ...] = ()) -> None:
        self.words: list[str] = []  # unquoted; once the line is read, without launchers
        self.source: list[str] = []  # the words as typed
        self.scope = scope  # the subshells around it, outermost first

    @property
    def program(self) -> str:
        """Empty for a command that is only a redirect."""
        return self.words[0] if self.words else ""

    @property
    def verb(self) -> str:
        """The word after the program, which is often a subcommand."""
        return self.words[1] if len(self.words) > 1 else ""


class Event:
    """One thing that happened in a session. A reminder's predicate is given one.

    `name` is one of `EVENTS`, or `signal`. `ok` is None where the host does not tell.
    """

    tool = ""
    kind = ""
    args: Mapping[str, Any] = {}  # a signal's values, for a signal
    command = ""
    output: Any = None
    ok: bool | None = True
    message = ""  # the prompt, or the final answer
    signal = ""
    session = ""  # the session's id
    context: Mapping[str, Any] = {}  # what the program said about the session
    folder = ""  # where the call runs: "" for the project's root, absolute outside the project
    noticed = False  # a change that was found on disk, not read from a call

    family = ""
    names: Sequence[str] = ()
    files: Sequence[File] = ()
    spellings: list[str] = []  # noqa: RUF012 (never changed in place)
    commands: Sequence[Command] = ()  # in the order in which they run
    content_names: Sequence[str] = ()  # the arguments in which a user's own tool takes text

    # For cuecard's own modules only.
    _line = ""  # as typed, also where `command` is only a part of it
    _began = 0  # when the call did, in nanoseconds, if that was noted

    def __init__(self, name: str, message: str = "") -> None:
        self.name, self.message = name, message
        self._memo: dict[object, Any] = {}

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files]

    def __repr__(self) -> str:
        return f"Event({self.name!r}, {self.tool or self.signal or self.message[:40]!r})"


def replace(event: Event, **changes: object) -> Event:
    """A copy with some attributes changed."""
    twin = Event(event.name)
    vars(twin).update(vars(event), _memo={}, **changes)
    return twin


def remembered(event: Event, key: object, work_out: Callable[[], Value]) -> Value:
    """What is slow to read from an event is kept for the next rule that asks."""
    memo: dict[object, Value] = event._memo
    if key not in memo:
        memo[key] = work_out()
    return memo[key]
