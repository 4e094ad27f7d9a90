"""What happened, in the same terms for every host."""

from __future__ import annotations

from cuecard.core.calls.paths import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from cuecard.core.calls.shell import Command
    from cuecard.core.scripts import ScriptRun
    from cuecard.core.state import OriginRow

EVENTS = ("after_tool", "before_tool", "prompt", "stop", "start", "compact")
OWN_SIGNALS = ("plan-stale", "plan-done", "loop", "file-changed", "context-low", "mode-changed")


class File:
    """A file that an event concerns."""

    text: object  # what is written to it; None: see the call's arguments
    replaced = ""  # the lines that a patch takes out of it
    whole = False  # all that it held before is replaced
    position = -1  # which of the event's commands touches it; -1 for a file tool
    done = False  # it was touched even if the command line failed, since that came later

    def __init__(self, kind: str, path: str, text: object, project: str, cwd: str) -> None:
        self.kind, self.path, self.text = kind, path, text
        # `relative` is absolute outside the project. `absolute` is "" where it cannot be known.
        self.relative, self.absolute = locate(project, cwd, path)
        self.forms: tuple[str, ...] = (path,) if self.relative == path else (path, self.relative)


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
    made: Mapping[str, OriginRow] = {}  # what the session noted about the paths that it wrote
    ran: ScriptRun | None = None  # when it ran, if it could write files that it does not name

    def __init__(self, name: str, message: str = "") -> None:
        self.name, self.message = name, message

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files]

    def __repr__(self) -> str:
        return f"Event({self.name!r}, {self.tool or self.signal or self.message[:40]!r})"


def copy_of(event: Event) -> Event:
    twin = Event(event.name)
    vars(twin).update(vars(event))
    return twin
