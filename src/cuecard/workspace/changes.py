"""What has changed in a checkout, by git's account and the files' times."""

from __future__ import annotations

import os
import stat

from cuecard.core.facts import IGNORED, UNTRACKED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from cuecard.workspace.facts import Workspace

MAX_NEW_FILES = 1000  # whose lines are counted


def changed_lines(workspace: Workspace, folder: str) -> dict[str, int] | None:
    """See `Facts.changed_lines`."""
    checkout = workspace.checkout(folder)
    if checkout is None:
        return None
    lines, status = workspace.git.changed_lines(checkout), workspace.git.status(checkout)
    if lines is None or status is None:
        return None
    new_files = [path for path, file in status.items() if file.status == UNTRACKED]
    for path in new_files[:MAX_NEW_FILES]:
        lines[path] = len((workspace.read(f"{checkout.root}/{path}") or "").splitlines())
    root = workspace.layout.root_for(workspace.project, checkout.root) + "/"
    return {f"{checkout.root}/{path}".removeprefix(root): n for path, n in lines.items()}


def changed_files(workspace: Workspace, folders: Iterable[str], since: int) -> dict[str, int]:
    """See `Facts.changed_files`."""
    found = [workspace.checkout(folder) for folder in ("", *folders)]
    checkouts = {checkout.root: checkout for checkout in found if checkout}
    project = workspace.layout.real(workspace.project) + "/"
    changed = {}
    removals: dict[str, int] = {}  # by folder
    for root, checkout in checkouts.items():
        status = workspace.git.status(checkout) or {}
        uncommitted = [path for path, file in status.items() if file.status != IGNORED]
        for path in (*uncommitted, *workspace.git.committed_since(checkout, since)):
            place = f"{root}/{path}"
            if os.path.lexists(place):
                time = _written_after(place, since)
            else:
                folder = _nearest_folder(place)
                if folder not in removals:
                    removals[folder] = _last_removal(folder)
                time = removals[folder]
            if time > since:
                changed[place.removeprefix(project)] = time
    return changed


def _written_after(path: str, since: int) -> int:
    """When a file was written, or 0 if that was no later than `since`."""
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return 0
    # A file that was moved, unpacked or copied with its date keeps its old time of writing.
    time = found.st_mtime_ns if found.st_mtime_ns > since else found.st_ctime_ns
    return time if time > since and stat.S_ISREG(found.st_mode) else 0


def _nearest_folder(path: str) -> str:
    while "/" in path and not os.path.isdir(path):
        path = path.rpartition("/")[0]
    return path


def _last_removal(folder: str) -> int:
    """When something was last removed from a folder, or 0 if that cannot be told.

    A deleted file leaves only its folder's time. To add a file sets that too, so it counts only
    if nothing in the folder is as new.
    """
    try:
        time = os.stat(folder).st_mtime_ns
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name != ".git" and entry.stat(follow_symlinks=False).st_ctime_ns >= time:
                    return 0
    except (OSError, ValueError):
        return 0
    return time
