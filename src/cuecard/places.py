"""Where cuecard looks for reminders and keeps its own files, and whether it is switched off."""

from __future__ import annotations

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_PACKAGE = os.path.dirname(os.path.abspath(__file__))
BUILTIN = os.path.join(_PACKAGE, "builtin")
# What ConnectOnion's plugin comes with. Its test reminder fires wherever the original's does.
CONNECTONION_BUILTINS = (
    os.path.join(_PACKAGE, "hosts", "connectonion", "test-reminder.md"),
    os.path.join(BUILTIN, "security-warning.md"),
)
PROJECT_REMINDERS = os.path.join(".cuecard", "reminders")
CONNECTONION_REMINDERS = os.path.join("prompts", "system-reminders")
PROJECT_SETTINGS = os.path.join(".cuecard", "config.toml")
_REPLACE_RETRIES = 50 if os.name == "nt" else 0


def is_switched_off() -> bool:
    return os.environ.get("CUECARD_OFF", "").lower() not in ("", "0", "false", "no", "off")


def _usual(variable: str, linux: str, macos: str, windows: str) -> str:
    """`variable` and `windows` name variables. The others are folders in the home folder."""
    home = os.path.expanduser("~")
    if sys.platform == "win32":
        return os.path.join(os.environ.get(windows) or home, "cuecard")
    base = os.environ.get(variable, "")
    if not os.path.isabs(base):
        base = os.path.join(home, macos if sys.platform == "darwin" else linux)
    return os.path.join(base, "cuecard")


def _cuecard_home() -> str:
    home = os.environ.get("CUECARD_HOME")
    return os.path.abspath(os.path.expanduser(home)) if home else ""


def user_folder() -> str:
    """Holds the user's `reminders/` and `config.toml`."""
    return _cuecard_home() or _usual(
        "XDG_CONFIG_HOME", ".config", "Library/Application Support", "APPDATA"
    )


def state_folder() -> str:
    """Holds `state.db` and `log.jsonl`."""
    return _cuecard_home() or _usual(
        "XDG_STATE_HOME", ".local/state", "Library/Application Support", "LOCALAPPDATA"
    )


def cache_folder() -> str:
    base = _cuecard_home() or _usual("XDG_CACHE_HOME", ".cache", "Library/Caches", "LOCALAPPDATA")
    return os.path.join(base, "cache")


def _upward(start: str) -> list[str]:
    folders = [os.path.abspath(start)]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def nearest(start: str, name: str) -> str:
    """The closest folder at or above `start` that holds `name`, or nothing."""
    for folder in _upward(start):
        path = os.path.join(folder, name)
        if os.path.exists(path) and path != _cuecard_home() and not _planted(folder, path):
            return folder
    return ""


def _planted(folder: str, path: str) -> bool:
    """Whether another user left this in a folder that is open to all, such as `/tmp`."""
    return bool(os.stat(folder).st_mode & 0o1000) and os.stat(path).st_uid != os.geteuid()


def is_home(folder: str) -> bool:
    return os.path.normcase(folder) == os.path.normcase(os.path.expanduser("~"))


def nearest_project(start: str) -> str:
    """The closest folder with a `.cuecard/`, or else the repository's root.

    Commands such as `new` and `install` write here. In a monorepo it may be one package.
    """
    found = nearest(start, ".cuecard") or nearest(start, CONNECTONION_REMINDERS)
    if not found or is_home(found):  # reminders in a home folder serve many projects
        found = nearest(start, ".git") or found
    return found or os.path.abspath(start)


def outermost_project(start: str) -> str:
    """The folder that an agent's paths are relative to, wherever in it the agent was started.

    It is the repository's root. Without git it is the outermost folder with a `.cuecard/`.
    """
    project = nearest_project(start)
    if not os.path.isdir(os.path.join(project, ".cuecard")):
        return project
    repository = nearest(project, ".git")
    if repository and not is_home(repository):
        return repository
    while True:
        above = nearest(os.path.dirname(project), ".cuecard")
        if above in ("", project) or is_home(above):
            return project
        project = above


def is_inside(path: str, folder: str) -> bool:
    """Whether a path is in a folder once links are followed."""
    return _starts_with(os.path.realpath(path), os.path.realpath(folder))


def _starts_with(path: str, folder: str) -> bool:
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def may_be_shipped(path: str, project: str) -> bool:
    """Whether the project's repository could have supplied one of cuecard's own files.

    It could if `CUECARD_HOME` or the like points into it. A home folder is no such repository,
    even if it is kept in git.
    """
    above = [folder for folder in _upward(project) if os.path.lexists(os.path.join(folder, ".git"))]
    for root in {os.path.abspath(project), *above}:
        inside = _starts_with(path, root) or is_inside(path, root)
        if inside and not is_inside(_account_home(), root):
            return True
    return False


def _account_home() -> str:
    """A repository's settings can set `HOME` for a hook, so ask the system where it can."""
    try:
        import pwd

        return pwd.getpwuid(os.getuid()).pw_dir
    except (ImportError, KeyError):
        return os.path.expanduser("~")


def write_atomically(
    path: str, data: bytes, mode: int = 0o600, prepare: Callable[[str], None] | None = None
) -> None:
    """A reader sees the old file or the new one, whenever this process dies.

    `prepare` is given the new file just before it takes the old one's place.
    """
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        if prepare:
            prepare(temporary)
        _replace(temporary, path)
    finally:
        if os.path.exists(temporary):
            os.unlink(temporary)


def _replace(source: str, target: str) -> None:
    """Windows refuses while the target is open, so wait a little for its readers."""
    for _ in range(_REPLACE_RETRIES):
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(0.01)
    return os.replace(source, target)


def short(path: str) -> str:
    """Relative to the working directory, where it is inside it."""
    return path.removeprefix(os.getcwd().rstrip(os.sep) + os.sep)
