"""Which of a project's `run` commands the person has agreed to.

Trust is given to one command, in one reminder file, in one folder on this machine, with the
scripts that it names as they were then. It is recorded outside the project. A git worktree also
has the trust of its main checkout, since it is one more branch of the same clone.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from hashlib import sha256

from cuecard import places
from cuecard.workspace.layout import Layout, first_line
from cuecard.workspace.scripts import scripts_named

FORMAT = 1


class TrustError(Exception):
    """Trust cannot be recorded."""


def is_trusted(
    project: str, source: str, words: Sequence[str], scope: str = "", checkout: str = ""
) -> bool:
    """Whether the command of the reminder file `source` may run. Any doubt is a no.

    It would run in the subfolder `scope` of the project, or of the worktree `checkout`.
    """
    try:
        agreed = agreed_to(project, source)
        if not agreed:
            return False
        return fingerprint(words, scripts_named(words, checkout or project, scope)) in agreed
    except (OSError, ValueError):
        return False


def fingerprint(words: Sequence[str], scripts: Mapping[str, str]) -> str:
    """Stands for all that the person is shown. It changes if any of that does."""
    return sha256(json.dumps([list(words), scripts], sort_keys=True).encode()).hexdigest()


def agreed_to(project: str, source: str) -> set[str]:
    """The fingerprints of the commands that this reminder file may run."""
    if not os.path.isabs(source):
        return set()
    name, here = _name(source), os.path.realpath(project)
    found = [_recorded(project).get(name)]
    main = _in_main_checkout(project)
    if main and not places.may_be_shipped(_record_path(main), project):
        is_inside = name.startswith(here + os.sep)
        found.append(_recorded(main).get(main + name.removeprefix(here) if is_inside else name))
    return {fingerprint for fingerprint in found if isinstance(fingerprint, str)}


def record(project: str, source: str, fingerprint: str) -> None:
    path = _record_path(project)
    if places.may_be_shipped(path, project):
        raise TrustError(
            f"{places.state_folder()} is inside the repository, which could then vouch for"
            " itself; set CUECARD_HOME to a folder outside it"
        )
    commands = {**_recorded(project), _name(source): fingerprint}
    document = {"format": FORMAT, "project": os.path.realpath(project), "commands": commands}
    os.makedirs(places.state_folder(), mode=0o700, exist_ok=True)
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    places.write_atomically(path, json.dumps(document, indent=2).encode())


def revoke(project: str) -> None:
    for folder in filter(None, (project, _in_main_checkout(project))):
        with suppress(FileNotFoundError):
            os.unlink(_record_path(folder))


def _in_main_checkout(project: str) -> str:
    """The same folder in the main checkout, if the project is in a worktree.

    Any folder can have a `.git` file that points to a repository, so that must point back.
    """
    layout = Layout()
    checkout = layout.checkout(project)
    if not checkout or os.path.basename(checkout.repository) != ".git":
        return ""
    entry = os.path.realpath(checkout.git_folder)
    if os.path.dirname(entry) != os.path.join(checkout.repository, "worktrees"):
        return ""
    points_to = os.path.join(entry, first_line(os.path.join(entry, "gitdir")))
    if layout.real(os.path.dirname(points_to)) != checkout.root:
        return ""
    below_root = layout.real(project).removeprefix(checkout.root)
    return os.path.normpath(os.path.dirname(checkout.repository) + below_root)


def _recorded(project: str) -> dict[str, str]:
    path = _record_path(project)
    if places.may_be_shipped(path, project):
        return {}
    try:
        with open(path, "rb") as file:
            document = json.load(file)
        return {**document["commands"]} if document["format"] == FORMAT else {}
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return {}


def _name(source: str) -> str:
    """The file's own link is not followed: a link to a trusted file is another reminder."""
    folder, name = os.path.split(source)
    return os.path.join(os.path.realpath(folder), name)


def _record_path(project: str) -> str:
    name = sha256(os.fsencode(os.path.realpath(project))).hexdigest()[:32]
    return os.path.join(places.state_folder(), "trust", name + ".json")
