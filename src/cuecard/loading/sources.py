"""Where a library's reminders and settings come from, with enough of each to notice a change."""

from __future__ import annotations

import os
import stat
import time

from cuecard import places
from cuecard.core.paths import is_outside
from cuecard.data.files import DEPENDENCY_FOLDERS
from cuecard.loading import personal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.loading.reminder import Reminder

    Source = str | os.PathLike[str] | Reminder

RECHECK_SECONDS = 1.0
_NOT_OURS = (*DEPENDENCY_FOLDERS, ".git", "..")
_MAX_FOLDERS_WALKED = 100_000


class Sources:
    """A scope is a subfolder with a `.cuecard/` of its own, or "" for the project's root."""

    def __init__(
        self,
        built_in: Sequence[str],
        given: list[Source] | None,
        start: str,
        overrides: dict[str, object],
        isolated: bool = False,
    ) -> None:
        """Without `given`, the user's and the project's folders are used.

        `isolated`: nothing of theirs is read, not even the settings.
        """
        self.built_in = built_in
        self.start = os.path.abspath(start)
        self.isolated = isolated
        self.discovers = given is None and not isolated
        find_root = places.outermost_project if self.discovers else places.nearest_project
        self.project = find_root(self.start)
        self.paths: list[str] = []
        self.defined: list[Reminder] = []
        for source in given or ():
            if isinstance(source, (str, os.PathLike)):
                self.paths.append(os.path.abspath(source))
            else:
                self.defined.append(source)
        self.overrides = overrides
        self.user = places.user_folder()
        self.trusts_user = not places.may_be_shipped(self.user, self.project)
        whole = self.project if self.discovers else places.outermost_project(self.start)
        self._personal = personal.folder_of(whole)
        self._muted = os.path.join(self._personal, personal.MUTED)
        self.overridden = os.path.join(self._personal, personal.OVERRIDDEN)
        self._scopes: dict[str, Sequence[str]] = {}
        self._scopes_due = 0.0

    def survey(self, scope: str) -> Layers:
        """The files that a scope's rulebook is made from."""
        layers = [*self.survey_personal(), ("project settings", self._survey_settings(scope))]
        if self.isolated:
            layers = [(name, []) for name, _ in layers]
        connectonion, ours = places.CONNECTONION_REMINDERS, places.PROJECT_REMINDERS
        if scope:
            folder = os.path.join(self.project, scope, ours)
            return [*layers, ("project", survey(folder, self.project))]
        layers += [("built-in", survey(path)) for path in self.built_in]
        if self.discovers:
            layers.append(("user", survey(os.path.join(self.user, "reminders"))))
            # ConnectOnion's folder belongs to the agent that starts there, and does not stack.
            for name, start in ((connectonion, self.start), (ours, self.project)):
                if root := places.nearest(start, name):
                    layers.append(("project", survey(os.path.join(root, name), root)))
            layers.append(self._survey_remembered())
        return layers + [("given", survey(path, required=True)) for path in self.paths]

    def _survey_remembered(self) -> tuple[str, list[Entry]]:
        """A repository that could have supplied them must not speak as the person."""
        found = survey(os.path.join(self._personal, "reminders"))
        is_shipped = found and places.may_be_shipped(self._personal, self.project)
        return "personal", [] if is_shipped else found

    def survey_personal(self, reminders: bool = False) -> Layers:
        """What `cuecard mute` writes, the count of overrides, and perhaps what is remembered."""
        return [
            ("user settings", survey(os.path.join(self.user, "config.toml"))),
            ("mute settings", survey(self._muted)),
            ("override settings", survey(self.overridden)),
            *([self._survey_remembered()] if reminders else []),
        ]

    def _survey_settings(self, scope: str) -> list[Entry]:
        """The root's, then those on the way to this subfolder, or to where the agent started."""
        started_in = self.start.removeprefix(self.project).replace(os.sep, "/").strip("/")
        root = places.nearest(self.project, places.PROJECT_SETTINGS) or self.project
        entries = survey(os.path.join(root, places.PROJECT_SETTINGS), root)
        for above in self.scopes_of(scope or started_in):
            path = os.path.join(self.project, above, places.PROJECT_SETTINGS)
            entries += survey(path, self.project)
        return entries

    def scopes_of(self, folder: str) -> Sequence[str]:
        """The scopes on the way from the root to a folder."""
        if not (self.discovers and folder):
            return ()
        if time.monotonic() >= self._scopes_due:
            self._scopes, self._scopes_due = {}, time.monotonic() + RECHECK_SECONDS
        scopes = self._scopes.get(folder)
        if scopes is None:
            scopes = self._scopes[folder] = self._find_scopes(folder)
        return scopes

    def _find_scopes(self, folder: str) -> list[str]:
        if is_outside(folder):
            return []
        scopes, path = [], ""
        for name in folder.split("/"):
            path = f"{path}/{name}" if path else name
            if not _is_ours(f"{self.project}/{path}"):
                break
            if os.path.isdir(f"{self.project}/{path}/.cuecard"):
                scopes.append(path)
        return scopes

    def all_scopes(self) -> list[str]:
        """Every scope below the root. This walks the project, so it is for commands."""
        if not self.discovers:
            return []
        found = []
        for walked, (folder, subfolders, _) in enumerate(os.walk(self.project)):
            if walked > _MAX_FOLDERS_WALKED:
                break
            if ".cuecard" in subfolders and folder != self.project:
                found.append(os.path.relpath(folder, self.project).replace(os.sep, "/"))
            subfolders[:] = [name for name in subfolders if _is_ours(f"{folder}/{name}")]
        return sorted(found)


def _is_ours(folder: str) -> bool:
    """Not a dependency, nor another checkout, such as a stranger's that the agent has cloned."""
    if os.path.basename(folder) in _NOT_OURS or os.path.islink(folder):
        return False
    return os.path.isdir(folder) and not os.path.lexists(f"{folder}/.git")


MAX_FILES = 20_000
_MAX_ENTRIES = 5 * MAX_FILES
_IGNORED = ("readme.md", "readme", "thumbs.db", "__pycache__")
_LEADS_OUT = "it links to a place outside the project, so it is not read; copy it in instead"

# A path, a complaint about it (usually none), its two times and its size. It is a plain tuple,
# since every hook makes one for each file and compares it with the cache.
Entry = tuple[str, str, int, int, int]
# Settings and folders of reminders, each under its name. A later one overrides an earlier one.
Layers = list[tuple[str, list[Entry]]]


def survey(path: str, fence: str = "", required: bool = False) -> list[Entry]:
    """A folder's reminder files, or one file. No link may lead out of `fence`, if one is given."""
    if not os.path.lexists(path):
        return [_refused(path, "there is no such file or folder")] if required else []
    if fence and not places.is_inside(path, fence):
        return [_refused(path, _LEADS_OUT)]
    if not os.path.isdir(path):
        return [_file(path)]
    found: list[Entry] = []
    todo, visited, room = [path], set(), _MAX_ENTRIES
    while todo:
        folder = todo.pop()
        try:
            about = os.stat(folder)
            identity = about.st_ino, about.st_dev
            if identity not in visited:  # or a link has led back up
                visited.add(identity)
                room -= _survey_folder(folder, fence, found, todo)
        except OSError as error:
            found.append(_unreadable(folder, error))
        if room < 0 or len(found) > MAX_FILES:
            cause = f"it holds more than {MAX_FILES:,} files, the limit; none is loaded"
            return [_refused(path, cause)]
    return sorted(found)


def is_ignored(name: str) -> bool:
    """Hidden files, editors' backups, what a killed write leaves, and the like."""
    return name[0] in ".#" or name.endswith(("~", ".tmp")) or name.lower() in _IGNORED


def _survey_folder(folder: str, fence: str, found: list[Entry], todo: list[str]) -> int:
    """Add its files to `found` and its folders to `todo`. Returns how many entries it has."""
    # Each hook does this for every file. Through a handle, no path is looked up from its start.
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY) if os.scandir in os.supports_fd else None
    prefix, count = os.path.join(folder, ""), 0
    try:
        with os.scandir(folder if handle is None else handle) as listing:
            for count, entry in enumerate(listing, 1):
                if count > _MAX_ENTRIES:
                    break
                if is_ignored(name := entry.name):
                    continue
                path = prefix + name
                try:
                    about = entry.stat(follow_symlinks=False)
                except OSError as error:
                    found.append(_unreadable(path, error))
                    continue
                if stat.S_ISREG(about.st_mode):
                    found.append((path, "", about.st_mtime_ns, about.st_ctime_ns, about.st_size))
                elif fence and not places.is_inside(path, fence):
                    found.append(_refused(path, _LEADS_OUT))
                elif os.path.isdir(path):
                    todo.append(path)
                else:
                    found.append(_file(path))
    finally:
        if handle is not None:
            os.close(handle)
    return count


def _file(path: str) -> Entry:
    try:
        found = os.stat(path)
    except OSError as error:
        return _unreadable(path, error)
    complaint = "" if stat.S_ISREG(found.st_mode) else "it is not a regular file"
    return path, complaint, found.st_mtime_ns, found.st_ctime_ns, found.st_size


def _unreadable(path: str, error: OSError) -> Entry:
    return _refused(path, f"cannot be read: {error.strerror}")


def _refused(path: str, complaint: str) -> Entry:
    return path, complaint, 0, 0, 0
