"""The files in a host's settings folder. Nothing is written until all have been read and edited."""

import contextlib
import difflib
import os
from collections.abc import Container

from cuecard import places
from cuecard.clis.setup import APPEND, Key, Setting
from cuecard.commands.install.receipt import Receipt
from cuecard.commands.install.settings_file import SettingsFile, TextFile
from cuecard.loading.problems import Problem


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

    def restore_texts(self) -> None:
        for name in self.receipt.edited_files():
            file = self.file(name)
            file.text = self.receipt.undone(name, file.text)

    def undo_settings(self, but: Container[Setting] = ()) -> None:
        """Whatever the user has changed since stays as they left it."""
        for setting, old in reversed(self.receipt.changed):
            file, key = self.settings(setting.file), setting.key
            if not self.has(setting) or setting in but:
                continue
            if key[-1] == APPEND:
                self.remove(setting.file, (*key[:-1], file.get(key[:-1]).index(setting.value)))
            elif old is None:
                self.remove(setting.file, key)
            else:
                file.put(key, old)
        self.receipt.changed = [entry for entry in self.receipt.changed if entry[0] in but]

    # Saving

    def changed_files(self) -> list[TextFile]:
        return list(self._changed().values())

    def _changed(self) -> dict[str, TextFile]:
        return {
            name: file
            for name, file in self._files.items()
            if file.text != file.original and (file.existed or not file.empty)
        }

    def diff(self) -> str:
        lines: list[str] = []
        for file in self.changed_files():
            before, after = file.original.splitlines(True), file.text.splitlines(True)
            lines += difflib.unified_diff(before, after, file.path, file.path)
        return "".join(lines)

    def save(self, keep_receipt: bool) -> None:
        changed = self._changed()
        for name, file in changed.items():
            file.check_writable()
            if keep_receipt:
                self.receipt.note_edit(name, file.original, file.text)
        try:
            if keep_receipt:
                self.receipt.save()
            for name, file in changed.items():
                is_the_users = (name,) in self.receipt.kept or os.path.islink(file.path)
                if file.empty and not is_the_users:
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
