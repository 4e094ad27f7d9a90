"""Bring `.cuecard/reminders/learned/` up to date, and leave alone what a person has made theirs."""

import os
from dataclasses import dataclass
from pathlib import Path

from cuecard import places
from cuecard.learning import origin
from cuecard.learning.lessons import Lesson
from cuecard.learning.sight import Sight
from cuecard.learning.writing import file_text
from cuecard.loading import reminder as reminders
from cuecard.loading import saving
from cuecard.loading.assemble import Assembly
from cuecard.loading.problems import Problem
from cuecard.loading.saving import folder_to_write
from cuecard.loading.textfiles import read_text

FOLDER = Path(".cuecard", "reminders", "learned")


@dataclass
class Change:
    path: Path
    what: str  # new, updated, unchanged, removed, or why the file is kept as it is
    text: str = ""


@dataclass
class _Existing:
    path: Path
    text: str
    sources: set[str]
    imports: set[str]  # those of its sources that were read because a file imported them
    kept_because: str


class LearnedFolder:
    def __init__(self, project: str, assembly: Assembly) -> None:
        self.project, self.path = project, folder_to_write(project, FOLDER)
        self.disabled = set(assembly.book.settings.disable)
        self.existing = {path.stem: self._read(path) for path in sorted(self.path.glob("*.md"))}
        own = (item.reminder for item in assembly.listed if item.layer != "built-in")
        self.elsewhere = {
            reminder.name: Path(reminder.source)
            for reminder in own
            if Path(reminder.source) != self.path / f"{reminder.name}.md"
        }

    def _read(self, path: Path) -> _Existing:
        try:
            text = read_text(str(path))
        except Problem:
            text = ""
        reminder, _ = reminders.parse(text, str(path))
        quoted = origin.places_of(reminder) if reminder else []
        is_renamed = reminder is not None and reminder.name != path.stem
        kept_because = ""
        if path.stem in self.disabled or (reminder and not reminder.enabled):
            kept_because = "switched off"
        elif path.is_symlink() or is_renamed or not origin.is_untouched(text):
            kept_because = "edited"
        imports = origin.imports_of(reminder) if reminder else set()
        return _Existing(path, text, {place["source"] for place in quoted}, imports, kept_because)

    def imports(self) -> set[str]:
        """The files that earlier runs learned from because they were imported."""
        return {name for file in self.existing.values() for name in file.imports}

    def sources(self, but: set[str]) -> list[str]:
        """The files that earlier runs learned from, as far as they are in the project."""
        names = {name for file in self.existing.values() for name in file.sources}
        paths = (os.path.join(self.project, name) for name in sorted(names - but))
        return [p for p in paths if os.path.isfile(p) and places.is_inside(p, self.project)]

    def keep_unread(self, read: set[str], sight: Sight) -> list[str]:
        """Keep the files with a source that is neither `read` nor gone, and name those sources."""
        names = {name for file in self.existing.values() for name in file.sources} - read
        unread = {n for n in names if os.path.exists(Path(self.project, n)) or sight.hides(n)}
        for file in self.existing.values():
            if file.sources & unread:
                file.kept_because = file.kept_because or "kept"
        return sorted(unread)

    def change_for(self, lesson: Lesson, sight: Sight) -> Change:
        name, text = lesson.draft.name, file_text(lesson)
        existing = self.existing.get(name)
        if existing and existing.kept_because:
            return Change(existing.path, existing.kept_because)
        if name in self.elsewhere:
            return Change(self.elsewhere[name], "yours")
        if name in self.disabled:
            return Change(self.path / f"{name}.md", "switched off")
        if existing:
            return Change(existing.path, "unchanged" if existing.text == text else "updated", text)
        if sight.hides(str(FOLDER / f"{name}.md")):
            return Change(self.path / f"{name}.md", "kept")
        return Change(self.path / f"{name}.md", "new", text)

    def removals(self, wanted: set[str]) -> list[Change]:
        return [
            Change(file.path, "removed")
            for name, file in self.existing.items()
            if file.sources and name not in wanted and not file.kept_because
        ]


def apply(changes: list[Change]) -> None:
    for change in changes:
        if change.what in ("new", "updated"):
            saving.save(change.path, change.text)
        elif change.what == "removed":
            change.path.unlink(missing_ok=True)
