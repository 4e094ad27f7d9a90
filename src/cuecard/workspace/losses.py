"""What git could not bring back, asked only when a command is about to discard something."""

from __future__ import annotations

import os
from itertools import islice

from cuecard.core.losses.discards import IGNORED, OUT_OF_REACH, UNTRACKED
from cuecard.core.matching.globs import matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from cuecard.workspace.facts import Workspace
    from cuecard.workspace.git import Git
    from cuecard.workspace.layout import Checkout

MAX_LISTED = 200  # files of one folder that git does not look into
_STATUS = ("--porcelain", "-z", "-uall", "--ignored=matching", "--no-renames")


def unsaved(workspace: Workspace, glob: str, skips: Callable[[str], bool]) -> dict[str, str] | None:
    """See `Facts.unsaved`."""
    start, wanted = _start_and_rest(glob)
    place = workspace.absolute(start).removesuffix("/.")
    if "$" in glob or "\0" in glob:
        return None
    if os.path.islink(place) and not wanted:
        return {}  # only the link goes
    checkout = workspace.layout.checkout(place)
    answer = workspace.git.ask(checkout, "status", *_STATUS) if checkout else None
    if checkout is None or answer is None:
        return None

    real = workspace.layout.real(place)
    shown = "" if start == "." else start
    found = {}
    if real == checkout.root and not wanted and os.path.isdir(f"{real}/.git"):
        found[_renamed(f"{real}/.git", real, shown)] = OUT_OF_REACH  # the commits themselves
    for entry in filter(None, answer.split("\0")):
        letters, path = entry[:2], f"{checkout.root}/{entry[3:]}"
        if path.endswith("/") and f"{real}/".startswith(path):
            path = real  # it lies inside an ignored folder
        if not f"{path}/".startswith(f"{real}/") or not os.path.lexists(path):
            continue
        if letters in (UNTRACKED, IGNORED) and skips(_renamed(path.rstrip("/"), real, shown)):
            continue
        path = path.rstrip("/")
        if path != real and os.path.lexists(f"{path}/.git"):  # a checkout within the checkout
            inner = unsaved(workspace, _renamed(path, real, shown), skips) or {}
            files = dict.fromkeys(inner, OUT_OF_REACH)
        else:
            listed = islice(_files_at(path), MAX_LISTED)
            files = {_renamed(one, real, shown): letters for one in listed}
        for file, mark in files.items():
            if _fits(wanted, file.removeprefix(f"{shown}/").split("/")):
                found[file] = mark
    return found


def in_untracked_folder(workspace: Workspace, path: str) -> bool | None:
    """See `Facts.in_untracked_folder`."""
    place = workspace.absolute(path)
    checkout = workspace.layout.checkout(place)
    if checkout is None:
        return None
    listed = workspace.git.ask(checkout, "ls-files", "-z", "--others", "--directory")
    if listed is None:
        return None
    folders = [f"{checkout.root}/{entry}" for entry in listed.split("\0") if entry.endswith("/")]
    return f"{workspace.layout.real(place)}/".startswith(tuple(folders))


def _start_and_rest(glob: str) -> tuple[str, list[str]]:
    """The folder before the first wildcard, and the names from there on."""
    parts = glob.split("/")
    for at, part in enumerate(parts):
        if "*" in part or "?" in part:
            return "/".join(parts[:at]) or ("/" if at else "."), parts[at:]
    return glob, []


def _fits(globs: list[str], names: list[str]) -> bool:
    """As in a shell, `*` does not match a name that begins with a dot."""
    if len(names) < len(globs):
        return False
    pairs = zip(globs, names, strict=False)
    return all(matches(glob, name) and (name[:1] != "." or glob[0] == ".") for glob, name in pairs)


def _renamed(path: str, real: str, shown: str) -> str:
    """A path as the caller spells it, whatever links led there."""
    return shown + path[len(real) :] if shown else path[len(real) + 1 :]


def _files_at(path: str) -> Iterator[str]:
    if os.path.islink(path):
        return
    if not os.path.isdir(path):
        yield path
    for folder, _, names in islice(os.walk(path), MAX_LISTED):
        yield from (f"{folder.replace(os.sep, '/')}/{name}" for name in names)


def has_own_commits(git: Git, checkout: Checkout, branch: str) -> bool | None:
    """See `Facts.has_own_commits`."""
    if "$" in branch:
        return None
    references = (f"refs/heads/{branch}", f"refs/remotes/{branch}")
    listed = git.ask(checkout, "for-each-ref", "--format=%(refname) %(upstream:track)", *references)
    if listed is None:
        return None
    reference, _, upstream = listed.partition("\n")[0].partition(" ")
    if reference not in references:
        # A remote may have a branch that was never fetched.
        remotes = ["origin", *(git.ask(checkout, "remote") or "").split()]
        return None if branch.partition("/")[0] in remotes else False
    if upstream == "[gone]":
        return False  # it was merged there, most often squashed
    holders = git.ask(checkout, "for-each-ref", "--format=%(refname)", "--contains", reference)
    return None if holders is None else holders.split() == [reference]


def stash_count(git: Git, checkout: Checkout) -> int | None:
    listed = git.ask(checkout, "stash", "list", "--format=%H", "--no-show-signature")
    return None if listed is None else len(listed.split())
