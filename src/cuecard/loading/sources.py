"""Where a library's reminders and settings come from."""

from __future__ import annotations

import os
import time

from cuecard import places
from cuecard.core.paths import is_outside
from cuecard.data.files import DEPENDENCY_FOLDERS
from cuecard.loading.survey import survey

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.loading.reminder import Reminder
    from cuecard.loading.survey import Entry, Layers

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
    ) -> None:
        """Without `given`, the user's and the project's folders are used."""
        self.built_in = built_in
        self.start = os.path.abspath(start)
        self.discovers = given is None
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
        self._scopes: dict[str, Sequence[str]] = {}
        self._scopes_due = 0.0

    def survey(self, scope: str) -> Layers:
        """The files that a scope's rulebook is made from."""
        layers = [
            ("user settings", survey(os.path.join(self.user, "config.toml"))),
            ("project settings", self._survey_settings(scope)),
        ]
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
        return layers + [("given", survey(path, required=True)) for path in self.paths]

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
