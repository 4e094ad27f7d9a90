"""Write files that belong to a person: reminders and settings."""

import errno
import glob
import os
import re
import shutil
import stat
from collections.abc import Callable
from pathlib import Path

from cuecard import places
from cuecard.loading.problems import Problem
from cuecard.loading.textfiles import encoding_of, with_plain_line_ends

_IRREPLACEABLE = (errno.EPERM, errno.EACCES, errno.EBUSY, errno.EINVAL, errno.ENOTSUP)


def path_for(folder: Path, name: str) -> Path:
    stem = re.sub(r"[^\w.-]+", "-", name).strip(".-")[:60]
    return folder / f"{stem or 'reminder'}.md"


def create(path: Path, text: str) -> bool:
    """Whether the file was written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with open(path, "x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True


def save(path: Path, text: str) -> None:
    """Write a reminder. If it replaces one, it takes over that one's encoding and line ends."""
    old = path.read_bytes() if path.is_file() else b""
    encoding = encoding_of(old)
    if "\r\n" in old.decode(encoding, "replace"):
        text = with_plain_line_ends(text).replace("\n", "\r\n")
    path.parent.mkdir(parents=True, exist_ok=True)
    # The name of a file may hold a byte that is no character. JSON reads its escape back.
    rewrite(str(path), text.encode(encoding, "backslashreplace"))


def rewrite(path: str, data: bytes, last_check: Callable[[], None] = lambda: None) -> None:
    """Give a file new content in one step, and keep its owner, permissions and attributes.

    `last_check` may raise to call it off. A link is replaced, not followed.
    """
    for leftover in glob.glob(f"{glob.escape(path)}.{'[0-9a-f]' * 8}.tmp"):  # of a killed run
        os.unlink(leftover)
    old = os.lstat(path) if os.path.lexists(path) else None
    if old is None or not stat.S_ISREG(old.st_mode):
        places.write_atomically(path, data, 0o666, lambda _: last_check())
        return

    def take_its_place(new: str) -> None:
        if hasattr(os, "chown"):
            os.chown(new, old.st_uid, old.st_gid)
        shutil.copystat(path, new)
        os.utime(new)
        last_check()

    if old.st_nlink == 1:
        try:
            places.write_atomically(path, data, 0o600, take_its_place)
            return
        except OSError as error:
            if error.errno not in _IRREPLACEABLE:
                raise
    # Written in place: a new file would lose its hard links or its owner, or it is a mount.
    last_check()
    with open(path, "r+b") as file:
        file.write(data)
        file.truncate()


def project_folder() -> Path:
    return folder_to_write(places.nearest_project("."), Path(places.PROJECT_REMINDERS))


def folder_to_write(project: str, relative: Path) -> Path:
    """A cloned repository could ship a link there, to have files written anywhere."""
    folder = Path(project, relative)
    if not places.is_inside(str(folder), project):
        cause = "it links to a place outside the project, so nothing is written"
        raise Problem(str(folder), 1, cause)
    return folder
