"""The files in a host's settings folder. Nothing is written until all have been read and edited."""

import contextlib
import difflib
import json
import os
from collections.abc import Container
from pathlib import Path
from typing import Any

from cuecard import places
from cuecard.clis.setup import APPEND, Key, Setting, read_json
from cuecard.core.text import secure_digest
from cuecard.installing.settings_file import SettingsFile, TextFile
from cuecard.loading.problems import Problem

_INSTALLS_KEPT = 20


class Receipt:
    """What `install` changed, so that `uninstall` can put it back. The stored form, format 1:

    todo     the choice of todo tool, and then "resident" if that was chosen too
    changed  [file, key, value, the value before] for each setting
    kept     [file, *key] for each empty object, list or file that was the user's
    undo     for each file, a list of [digest of the text after an install, the lines to put back]
    """

    def __init__(self, folder: str) -> None:
        self._path = Path(places.state_folder(), "installed", f"{secure_digest(folder)}.json")
        stored = read_json(str(self._path))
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
        installs = [*self._undo.get(file, []), [secure_digest(after), changes]]
        self._undo[file] = installs[-_INSTALLS_KEPT:]

    def undone(self, file: str, text: str) -> str:
        """The text as it was before, to the last space, if nobody has edited it since."""
        for expected, changes in reversed(self._undo.get(file, [])):
            if secure_digest(text) != expected:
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
        self._path.parent.mkdir(exist_ok=True)
        places.write_atomically(str(self._path), json.dumps(stored, default=str).encode())

    def delete(self) -> None:
        with contextlib.suppress(OSError):
            os.unlink(self._path)


class SettingsFolder:
    """Files are named relative to it. In a `project`, none may lead outside that."""

    def __init__(self, path: str, project: str | None) -> None:
        self.path, self._project = path, project
        self.receipt = Receipt(path)
        self._files: dict[str, TextFile] = {}

    def file(self, name: str) -> TextFile:
        if name not in self._files:
            path = os.path.normpath(os.path.join(self.path, name))
            if self._project and not places.is_inside(path, self._project):
                cause = "it links to a place outside the project, so it is left alone"
                raise Problem(path, 1, cause)
            is_code = not name.endswith((".json", ".toml"))
            self._files[name] = TextFile(path) if is_code else SettingsFile(path)
        return self._files[name]

    def settings(self, name: str) -> SettingsFile:
        file = self.file(name)
        assert isinstance(file, SettingsFile)
        return file

    def has(self, setting: Setting) -> bool:
        file = self.settings(setting.file)
        if setting.key[-1] != APPEND:
            return bool(file.get(setting.key) == setting.value)
        values = file.get(setting.key[:-1])
        return isinstance(values, list) and setting.value in values

    # Editing

    def set(self, setting: Setting) -> None:
        """Like `put`, and the receipt notes the old value, for `undo_settings`."""
        if not self.has(setting):
            appends = setting.key[-1] == APPEND
            old = None if appends else self.settings(setting.file).get(setting.key)
            self.put(setting)
            self.receipt.changed.append((setting, old))

    def put(self, setting: Setting) -> None:
        file, key = self.settings(setting.file), setting.key
        for length in range(len(key)):
            if file.was_empty(key[:length]):
                self.receipt.kept.add((setting.file, *key[:length]))  # empty, but the user's
        if key[-1] == APPEND:
            values = file.get(key[:-1])
            key = (*key[:-1], len(values) if isinstance(values, list) else 0)
        file.put(key, setting.value)

    def remove(self, name: str, key: Key) -> None:
        """Remove a value, and the objects and lists that held nothing else."""
        file = self.settings(name)
        file.remove(key)
        parent = key[:-1]
        if parent and file.get(parent) in ({}, []) and (name, *parent) not in self.receipt.kept:
            self.remove(name, parent)

    def unset(self, setting: Setting) -> None:
        key = setting.key
        if self.has(setting):
            if key[-1] == APPEND:
                key = (*key[:-1], self.settings(setting.file).get(key[:-1]).index(setting.value))
            self.remove(setting.file, key)

    def restore_texts(self) -> None:
        for name in self.receipt.edited_files():
            file = self.file(name)
            file.text = self.receipt.undone(name, file.text)

    def undo_settings(self, but: Container[Setting] = ()) -> None:
        """Whatever the user has changed since stays as they left it."""
        for setting, old in reversed(self.receipt.changed):
            if not self.has(setting) or setting in but:
                continue
            if old is None:
                self.unset(setting)
            else:
                self.settings(setting.file).put(setting.key, old)
        self.receipt.changed = [entry for entry in self.receipt.changed if entry[0] in but]

    # Saving

    def changed_files(self) -> dict[str, TextFile]:
        return {
            name: file
            for name, file in self._files.items()
            if file.text != file.original and (file.existed or not file.empty)
        }

    def diff(self) -> str:
        lines: list[str] = []
        for file in self.changed_files().values():
            before, after = file.original.splitlines(True), file.text.splitlines(True)
            lines += difflib.unified_diff(before, after, file.path, file.path)
        return "".join(lines)

    def save(self, keep_receipt: bool) -> None:
        changed = self.changed_files()
        for name, file in changed.items():
            file.check_writable()
            file.check_unchanged()
            if keep_receipt:
                self.receipt.note_edit(name, file.original, file.text)
        try:
            if keep_receipt:
                self.receipt.save()
            for name, file in changed.items():
                is_the_users = (name,) in self.receipt.kept or os.path.islink(file.path)
                if file.empty and not is_the_users:
                    file.check_unchanged()
                    self._delete(file.path)
                else:
                    file.save()
        except OSError as error:
            path = str(error.filename or self.path)
            raise Problem(path, 1, f"cannot be written: {error.strerror}") from None
        if not keep_receipt:
            self.receipt.delete()

    def _delete(self, path: str) -> None:
        """Remove a file, and those of the host's folders that held nothing else."""
        os.unlink(path)
        with contextlib.suppress(OSError):
            while places.is_inside(path := os.path.dirname(path), self.path):
                os.rmdir(path)
