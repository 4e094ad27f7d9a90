"""Look for a file by its glob: in git's list, or without git on the disk."""

from __future__ import annotations

import os

from cuecard.core.globs import any_match
from cuecard.data.files import DEPENDENCY_FOLDERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.workspace.facts import Workspace

MAX_WALKED = 20_000  # files looked at where there is no git


def exists(workspace: Workspace, globs: Sequence[str], under: str, folder: str) -> bool | None:
    """See `Facts.exists`."""
    top = workspace.layout.root_for(workspace.project, workspace.absolute(folder))
    root = os.path.join(top, under)
    wild = [glob for glob in globs if not set(glob).isdisjoint("*?[")]
    if any(os.path.lexists(os.path.join(root, glob)) for glob in globs if glob not in wild):
        return True
    if not wild:
        return False
    checkout = workspace.layout.checkout(root)
    files = workspace.git.files(checkout) if checkout else None
    if checkout is None or files is None:
        return _walk_finds(root, wild)
    prefix = f"{root.rstrip('/')}/".removeprefix(f"{checkout.root}/")
    inside = (path.removeprefix(prefix) for path in files if path.startswith(prefix))
    # Git also lists a file that was deleted since the last commit.
    return any(any_match(wild, (p,)) and os.path.lexists(f"{root}/{p}") for p in inside)


def _walk_finds(root: str, globs: Sequence[str]) -> bool | None:
    walked = 0
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name not in (".git", *DEPENDENCY_FOLDERS)]
        prefix = os.path.relpath(folder, root).replace(os.sep, "/") + "/"
        if any_match(globs, [prefix.removeprefix("./") + name for name in names]):
            return True
        walked += len(names) + 1
        if walked > MAX_WALKED:
            return None
    return False
