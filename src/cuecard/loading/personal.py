"""What is kept for one person about one project, in all its worktrees and outside git.

Each topic has a file, so that the writers of two topics cannot undo each other. The
reminders that were learned from the person's own files are here too.
"""

from __future__ import annotations

import os

from cuecard import places
from cuecard.core.text import digest
from cuecard.cpython import json_dumps, json_loads
from cuecard.loading.problems import Problem, Unreadable
from cuecard.workspace.layout import Layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1
MUTED, OVERRIDDEN = "muted.json", "overridden.json"


def folder_of(project: str) -> str:
    """`project` is the outermost one, in any of its worktrees."""
    layout = Layout()
    project = layout.real(project)
    if checkout := layout.checkout(project):
        project = checkout.repository + project.removeprefix(checkout.root)
    key = os.path.normcase(project)
    name = f"{digest(key):08x}{digest(key[::-1]):08x}"  # `hashlib` is too slow to import in a hook
    return os.path.join(places.state_folder(), "projects", name)


def make_folder(folder: str) -> None:
    os.makedirs(places.state_folder(), mode=0o700, exist_ok=True)
    os.makedirs(folder, mode=0o700, exist_ok=True)


def read(path: str) -> dict[str, Any]:
    """The entries by name, and none if there is no file. Raises `Problem` for one that is bad."""
    try:
        with open(path, encoding="utf-8") as file:
            document = json_loads(file.read())
        if document["format"] != FORMAT:
            raise Problem(path, 1, "it is in another release's format; upgrade cuecard")
        return {**document["entries"]}
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise Unreadable(path, 1, f"cannot be read: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Problem(path, 1, "it is damaged; delete it to start afresh") from None


def put(path: str, name: str, value: object) -> None:
    """Set one entry to a JSON value. None removes it."""
    entries = {key: one for key, one in {**read(path), name: value}.items() if one is not None}
    make_folder(os.path.dirname(path))
    places.write_atomically(path, json_dumps({"format": FORMAT, "entries": entries}).encode())
