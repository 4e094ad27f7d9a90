"""Read a pack. Only valid reminder files are taken from it, and no link is followed."""

import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cuecard import places
from cuecard.commands.packs.origins import PackError
from cuecard.loading import reminder as reminders
from cuecard.loading.problems import Problem
from cuecard.loading.reminder import Reminder
from cuecard.loading.survey import is_ignored
from cuecard.loading.textfiles import read_text

MAX_FILES = 2000
_USUAL_FOLDERS = (".cuecard/reminders", "reminders")
# A project is checked out on every system, so a name must be legal on all of them.
_UNPORTABLE = re.compile(r'[\\:*?"<>|]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)


@dataclass
class PackFile:
    text: str
    reminder: Reminder


def read_pack(checkout: Path, path: str, notes: list[str]) -> dict[str, PackFile]:
    """The reminders, by their path in the pack. What is skipped is added to `notes`."""
    root = checkout / path
    folder = next((root / name for name in _USUAL_FOLDERS if (root / name).is_dir()), root)
    if not places.is_inside(str(folder), str(checkout)):
        raise PackError("the folder of reminders lies outside the pack")
    if not folder.is_dir():
        raise PackError(f"the pack has no folder '{path}'")
    if (root / places.PROJECT_SETTINGS).exists():
        notes.append(f"{places.PROJECT_SETTINGS} is not copied: a pack cannot change your settings")
    files: dict[str, PackFile] = {}
    errors: list[Problem] = []
    for name in _markdown_files(folder, "", notes):
        try:
            text = read_text(str(folder / name))
        except Problem as problem:
            errors.append(Problem(name, problem.line, problem.cause))
            continue
        if folder == root and not text.lstrip().startswith("---"):
            notes.append(f"{name} is skipped: it has no front matter")
            continue
        reminder, problems = reminders.parse(text, name)
        errors += [problem for problem in problems if problem.severity == "error"]
        if reminder:
            files[name] = PackFile(text, reminder)
        if len(files) + len(errors) > MAX_FILES:
            raise PackError(f"the pack has too many files: the limit is {MAX_FILES:,}")
    errors += _clashes(files)
    if errors:
        raise PackError("\n  ".join(["the pack has mistakes:", *map(str, errors[:20])]))
    if not files:
        raise PackError("\n  ".join(["found no reminders in the pack", *notes[:20]]))
    return files


def _markdown_files(folder: Path, prefix: str, notes: list[str]) -> Iterator[str]:
    if prefix.count("/") > 20:
        raise PackError(f"the pack's folders are nested too deeply: {prefix}")
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        name = prefix + entry.name
        if is_ignored(entry.name) or entry.name == "node_modules":
            continue
        if entry.is_symlink():
            notes.append(f"{name!r} is skipped: it is a link")
        elif not entry.is_dir() and not name.lower().endswith(".md"):
            continue
        elif not _is_portable(entry.name):
            notes.append(f"{name!r} is skipped: some operating systems do not allow its name")
        elif entry.is_dir():
            yield from _markdown_files(Path(entry.path), name + "/", notes)
        elif entry.is_file():
            yield name


def _is_portable(name: str) -> bool:
    # The length leaves room for a temporary file's suffix.
    return name.isprintable() and len(name.encode()) <= 200 and not _UNPORTABLE.search(name)


def _clashes(files: dict[str, PackFile]) -> Iterator[Problem]:
    by_path: dict[str, str] = {}
    by_name: dict[str, str] = {}
    for path, file in files.items():
        other = by_path.setdefault(unicodedata.normalize("NFC", path).casefold(), path)
        if other != path:
            yield Problem(path, 1, f"on some systems this is the same file as {other}")
        other = by_name.setdefault(file.reminder.name, path)
        if other != path:
            yield Problem(path, file.reminder.line("name"), f"{other} has the same name")
