"""List the files that a rulebook is made from, with enough about each to notice a change."""

from __future__ import annotations

import os
import stat

from cuecard import places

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
    """Hidden files, editors' backups and the like."""
    return name[0] in ".#" or name[-1] == "~" or name.lower() in _IGNORED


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
                if is_ignored(entry.name):
                    continue
                path = prefix + entry.name
                if entry.is_file(follow_symlinks=False):
                    found.append(_file(path, entry))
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


def _file(path: str, entry: os.DirEntry[str] | None = None) -> Entry:
    try:
        found = entry.stat() if entry else os.stat(path)
    except OSError as error:
        return _unreadable(path, error)
    complaint = "" if stat.S_ISREG(found.st_mode) else "it is not a regular file"
    return path, complaint, found.st_mtime_ns, found.st_ctime_ns, found.st_size


def _unreadable(path: str, error: OSError) -> Entry:
    return _refused(path, f"cannot be read: {error.strerror}")


def _refused(path: str, complaint: str) -> Entry:
    return path, complaint, 0, 0, 0
