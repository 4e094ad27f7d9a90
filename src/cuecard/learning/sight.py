"""Tell a file that was deleted from one that is only out of sight."""

import os
from functools import cache

from cuecard.log import ignore
from cuecard.workspace.git import SUBMODULE, Git
from cuecard.workspace.layout import Checkout, Layout


class Sight:
    def __init__(self, project: str) -> None:
        self._project, self._layout = project, Layout()
        self._index = cache(_read_index)

    def hides(self, name: str) -> bool:
        """Whether a file that cannot be found may still be there for others.

        It may be outside a sparse checkout, in a submodule that is not initialised, or in a folder
        that is closed to us. If git cannot say, it may be.
        """
        folder, base = os.path.split(os.path.join(self._project, name))
        try:
            os.stat(os.path.join(folder, base))
            return False
        except PermissionError:
            return True
        except (OSError, ValueError):
            pass
        checkout = self._layout.checkout(folder)
        index = self._index(checkout.root) if checkout else {}
        if index is None:
            return True
        path = f"{self._layout.real(folder)}/{base}"
        if index.get(path) == "skipped":
            return True
        while path := path.rpartition("/")[0]:
            if index.get(path) == "submodule":
                return True
        return False

    def hides_any(self, folder: str) -> bool:
        """Whether a sparse checkout leaves out some of a folder's files."""
        checkout, inside = self._layout.checkout(self._project), self._layout.real(self._project)
        index = (self._index(checkout.root) if checkout else None) or {}
        skipped = (path for path, kind in index.items() if kind == "skipped")
        return any(
            path.startswith(f"{inside}/{folder}/") and not os.path.exists(path) for path in skipped
        )

    def tracked(self) -> list[str]:
        """The paths of the project's files, with those that are not checked out."""
        checkout = self._layout.checkout(self._project)
        return list(self._index(checkout.root) or ()) if checkout else []


def _read_index(root: str) -> dict[str, str] | None:
    """What git holds at each path. None if it cannot say."""
    checkout = Checkout(root)
    if not os.path.exists(f"{checkout.git_folder}/HEAD"):
        return {}
    listing = Git(report=ignore).ask(checkout, "ls-files", "-z", "-t", "--stage")
    if listing is None:
        return None
    index = {}
    for entry in listing.split("\0")[:-1]:
        about, _, path = entry.partition("\t")
        tag, mode, *_ = about.split()
        kind = "skipped" if tag == "S" else "file"
        index[f"{root}/{path}"] = "submodule" if mode == SUBMODULE else kind
    return index
