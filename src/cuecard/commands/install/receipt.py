"""What `install` changed, kept in the state folder so that `uninstall` can put it back."""

import contextlib
import difflib
import json
import os
from typing import Any

from cuecard import places
from cuecard.clis.setup import Key, Setting, read_json
from cuecard.core.text import seal

_INSTALLS_KEPT = 20


class Receipt:
    """The stored form, format 1:

    todo     the choice of todo tool, and then "resident" if that was chosen too
    changed  [file, key, value, the value before] for each setting
    kept     [file, *key] for each empty object, list or file that was the user's
    undo     for each file, a list of [seal of the text after an install, the lines to put back]
    """

    def __init__(self, folder: str) -> None:
        self._path = os.path.join(places.state_folder(), "installed", f"{seal(folder)}.json")
        stored = read_json(self._path)
        self.choice: str = stored.get("todo", "")
        self.changed: list[tuple[Setting, Any]] = [
            (Setting(file, tuple(key), value), old)
            for file, key, value, old in stored.get("changed", [])
        ]
        self.kept: set[Key] = {tuple(place) for place in stored.get("kept", [])}
        self._undo: dict[str, list[Any]] = stored.get("undo", {})

    def edited_files(self) -> list[str]:
        return list(self._undo)

    def note_edit(self, file: str, before: str, after: str) -> None:
        """Only the lines that were replaced are kept, since a settings file may hold secrets."""
        old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
        way_back = difflib.SequenceMatcher(None, new, old).get_opcodes()
        changes = [
            [start, end, "".join(old[old_start:old_end])]
            for kind, start, end, old_start, old_end in way_back
            if kind != "equal"
        ]
        self._undo[file] = [*self._undo.get(file, []), [seal(after), changes]][-_INSTALLS_KEPT:]

    def undone(self, file: str, text: str) -> str:
        """The text as it was before, to the last space, if nobody has edited it since."""
        for expected, changes in reversed(self._undo.get(file, [])):
            if seal(text) != expected:
                break
            lines = text.splitlines(keepends=True)
            for start, end, old in reversed(changes):
                lines[start:end] = [old]
            text = "".join(lines)
        return text

    def save(self) -> None:
        stored = {
            "format": 1,
            "todo": self.choice,
            "changed": [[s.file, s.key, s.value, old] for s, old in self.changed],
            "kept": sorted(self.kept, key=str),
            "undo": self._undo,
        }
        os.makedirs(places.state_folder(), mode=0o700, exist_ok=True)
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        places.write_atomically(self._path, json.dumps(stored, default=str).encode())

    def delete(self) -> None:
        with contextlib.suppress(OSError):
            os.unlink(self._path)
