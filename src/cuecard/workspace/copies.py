"""Copies of the person's uncommitted files: for their owner only, and outside the repository.

Each lies under its digest, so a file is copied once however many prompts note it. When work is
lost, its copies are laid out under their own names, for the agent to find.
"""

from __future__ import annotations

import os
import time

from cuecard import places
from cuecard.core.text import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

MAX_BYTES = 500 * 1024 * 1024
MAX_SECONDS = 7 * 24 * 3600


def folder() -> str:
    return os.path.join(places.state_folder(), "copies")


def keep(digests: Mapping[str, str]) -> None:
    """`digests` has one for each file's path."""
    texts = _private_folder("texts")
    is_fuller = False
    for path, name in digests.items():
        copy = os.path.join(texts, name)
        if os.path.exists(copy):
            os.utime(copy)  # its age counts from its last use
        else:
            _copy(path, copy)
            is_fuller = True
    if is_fuller:
        _remove_the_oldest()


def lay_out(digests: Mapping[str, str]) -> str:
    """`digests` has one for each name. The same loss gets the same folder, if a step runs again."""
    texts = {name: os.path.join(folder(), "texts", one) for name, one in digests.items()}
    kept = {name: copy for name, copy in texts.items() if os.path.exists(copy)}
    if not kept:
        return ""
    top = f"lost-{digest(repr(sorted(kept.items()))):08x}"
    for name, copy in kept.items():
        *folders, file = [part.rstrip(":") for part in name.split("/") if part not in ("", "..")]
        _copy(copy, os.path.join(_private_folder(top, *folders), file))
    return os.path.join(folder(), top)


def _private_folder(*names: str) -> str:
    path = places.state_folder()
    os.makedirs(path, mode=0o700, exist_ok=True)
    for name in ("copies", *names):
        path = os.path.join(path, name)
        os.makedirs(path, mode=0o700, exist_ok=True)
    return path


def _copy(source: str, target: str) -> None:
    with open(source, "rb") as file:
        places.write_atomically(target, file.read())


def _remove_the_oldest() -> None:
    copies = []
    for top, _, names in os.walk(folder(), topdown=False):
        try:
            copies += [(os.stat(f"{top}/{name}"), f"{top}/{name}") for name in names]
            if not names and os.stat(top).st_mtime < time.time() - MAX_SECONDS:
                os.rmdir(top)
        except OSError:
            pass  # another process was quicker, or the folder has folders in it
    room = MAX_BYTES
    for about, path in sorted(copies, key=lambda copy: -copy[0].st_mtime):
        room -= about.st_size
        if room < 0 or about.st_mtime < time.time() - MAX_SECONDS:
            try:
                os.unlink(path)
            except FileNotFoundError:
                pass
