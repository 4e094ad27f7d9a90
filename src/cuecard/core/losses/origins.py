"""Where a file came from: the agent, or someone else. Times are in nanoseconds.

Paths are relative to the project, whose root is ".". A folder stands for all that is in it.
"""

from __future__ import annotations

from cuecard.core import scripts
from cuecard.core.calls.paths import inside, is_anchored, locate
from cuecard.core.events import File
from cuecard.core.state import put
from cuecard.core.testing.languages import language_of_file
from cuecard.core.text import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from cuecard.core.calls.shell import Command
    from cuecard.core.scene import Scene
    from cuecard.core.scripts import ScriptRun
    from cuecard.core.state import OriginRow, State

    Made = Mapping[str, OriginRow]

MAX_PATHS = 128
MAX_PATH_CHARS = 300

# In place of the digest of a file's earlier text.
UNKNOWN_TEXT = -1
BROUGHT_IN = -2  # by a move, or by someone else, so the folder around it says nothing about it

# Git's things are kept under names that no path has.
STASH = ":stash"
BRANCH = ":branch "
CLEAN = ":clean"  # git has shown that nobody had uncommitted changes

_SLACK = 5_000_000  # narrow, so that a file saved just before a script stays its author's
_SETTLING = 2_000_000_000  # after an edit, the host's formatter may write the file for this long
_TYPED_BY_HAND = (".md", ".rst", ".txt", ".sh", ".sql", ".toml", ".yaml", ".yml", ".css", ".ipynb")


class Origin:
    """Whether the agent made a path, a digest of what it held before, and when it wrote it."""

    __slots__ = ("earlier_text", "is_agents", "written")

    def __init__(self, is_agents: bool, earlier_text: int = UNKNOWN_TEXT, written: int = 0) -> None:
        self.is_agents = is_agents
        self.earlier_text = earlier_text
        self.written = written

    def row(self) -> OriginRow:
        return self.is_agents, self.earlier_text, self.written

    def at(self, time: int) -> Origin:
        return Origin(self.is_agents, self.earlier_text, time)


NEW = Origin(is_agents=True)


def origin_of(made: Made, path: str) -> Origin | None:
    return Origin(*made[path]) if path in made else None


def note(state: State, path: str, origin: Origin) -> None:
    if len(path) <= MAX_PATH_CHARS and path not in (".", "/"):
        state.made = put(state.made, path, origin.row(), MAX_PATHS)


def is_new(made: Made, path: str) -> bool:
    """Whether the agent made a path, or a folder around it."""
    return _made_with(made, path) is not None


def has_room_for_all_files(made: Made) -> bool:
    """Files in the agent's own folders are noted only until they could crowd out other paths."""
    return len(made) < MAX_PATHS // 2


def is_by_script(scene: Scene, path: str) -> bool:
    """Whether a file appeared while one of the agent's commands ran.

    To rewrite a file, as a formatter does, leaves its folder's time alone. To add one does not.
    """
    run = _run_that_wrote(scene, path)
    if run is None or not _is_own(run):
        return False
    return _changed_at(scene, path.rpartition("/")[0]) >= run.began - _SLACK


def may_be_rewritten(scene: Scene, path: str) -> bool:
    """Whether a script of the agent's was the last to write a file, or without a disk may be."""
    if not scene.facts.now():
        return bool(scene.state.runs)
    run = _run_that_wrote(scene, path)
    return run is not None and _is_own(run)


def is_rewritten_when_clean(scene: Scene, path: str) -> bool:
    """For a path that is not noted: whether its only change is by the agent's formatter or git."""
    run = _run_that_wrote(scene, path)
    return run is not None and run.is_surveyed


def is_changed_by_others(scene: Scene, path: str) -> bool:
    """Whether someone else has written a file since the agent wrote it, or made its folder."""
    made = scene.state.made
    origin = origin_of(made, path)
    is_noted = origin is not None
    if not is_noted and has_room_for_all_files(made) and _is_typed_by_hand(path):
        origin = _made_with(made, path)
    if origin is None or not origin.written:
        return False
    changed = _changed_at(scene, path)
    if changed <= origin.written + _SETTLING:
        return False
    runs = scripts.all_runs(scene.state)
    if len(runs) == scripts.MAX_RUNS and changed < runs[0].began:
        return False  # a run that has been forgotten may have written it
    if not is_noted and any(run.goes_on for run in runs):
        return False  # a server or a generator may be filling the folder
    return not any(run.covers(changed, _SLACK) for run in runs)


def text_digest(text: str | None) -> int:
    if text is None:
        return UNKNOWN_TEXT
    return digest(text.removeprefix("\ufeff").replace("\r\n", "\n").rstrip("\n"))


def place(scene: Scene, command: Command, path: str) -> str:
    """A command's path as seen from the project."""
    project = scene.setup.project
    relative, _ = locate(project, project, inside(command.folder, path))
    return relative.rstrip("/") or "/"


def path_of(scene: Scene, file: File) -> str:
    project = scene.setup.project
    if not is_anchored(file.relative) and file.absolute == f"{project}/{file.relative}":
        return file.relative.rstrip("/")  # by far the most common
    relative, _ = locate(project, project, file.absolute or file.relative)
    return relative.rstrip("/")


def file_at(scene: Scene, path: str) -> File:
    return File("edit", path, "", scene.setup.project, scene.setup.project)


def with_folders(path: str) -> Iterator[str]:
    """A path, and then each folder around it."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def _made_with(made: Made, path: str) -> Origin | None:
    """The origin of the path, or of the folder around it, that makes it the agent's."""
    for one in with_folders(path):
        if one in made:
            origin = Origin(*made[one])
            if origin.is_agents:
                return origin
            if origin.earlier_text == BROUGHT_IN:
                return None
    return None


def _is_typed_by_hand(path: str) -> bool:
    """Other files, such as screenshots, may come from a tool that does not say what it writes."""
    return path.endswith(_TYPED_BY_HAND) or bool(language_of_file(path))


def _is_own(run: ScriptRun) -> bool:
    return run.by in (scripts.SCRIPT, scripts.TESTS)


def _changed_at(scene: Scene, path: str) -> int:
    return scene.facts.changed_at(path) or 0


def _run_that_wrote(scene: Scene, path: str) -> ScriptRun | None:
    """Where a subagent's script ran within the call that started it, this is the script."""
    if not scene.state.runs:
        return None
    changed = _changed_at(scene, path)
    for run in scripts.all_runs(scene.state):
        if run.covers(changed, _SLACK):
            return run
    return None
