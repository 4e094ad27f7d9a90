"""A host's settings file, JSON or TOML, edited without disturbing the rest of it."""

import copy
import json
import os
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cuecard.clis.setup import Key
from cuecard.installing import jsonc, toml_edits
from cuecard.loading import saving
from cuecard.loading.problems import Problem
from cuecard.loading.textfiles import decode, encoding_of


class ChangedMeanwhile(Problem):
    """Another program, such as a running host, wrote the file after it was read."""


class TextFile:
    """A file's text as it was, and as it will be once it is saved."""

    def __init__(self, path: str) -> None:
        self.path, self.existed = path, os.path.exists(path)
        if self.existed and not os.path.isfile(path):
            raise Problem(path, 1, "it is not a regular file")
        try:
            self._data = Path(path).read_bytes() if self.existed else b""
        except OSError as error:
            raise Problem(path, 1, f"cannot be read: {error.strerror}") from None
        self.text = self.original = decode(self._data, path)

    @property
    def empty(self) -> bool:
        return self.text.strip() in ("", "{}")

    def check_writable(self) -> None:
        """Saving replaces the file, which its own permissions would not prevent."""
        if self.existed and not os.access(self.path, os.W_OK):
            raise Problem(self.path, 1, "it is read-only, so it is left alone")

    def check_unchanged(self) -> None:
        if TextFile(self.path)._data != self._data:
            cause = "another program keeps changing it, so it is left alone; try again later"
            raise ChangedMeanwhile(self.path, 1, cause)

    def save(self) -> None:
        target = os.path.realpath(self.path)  # a link to the user's dotfiles stays a link
        os.makedirs(os.path.dirname(target), exist_ok=True)
        saving.rewrite(target, self.text.encode(encoding_of(self._data)), self.check_unchanged)


class SettingsFile(TextFile):
    """Each edit is parsed again, and refused unless it changed that one value and no other."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._toml = path.endswith(".toml")
        try:
            if not isinstance(self.get(()), dict):
                raise Problem(path, 1, "it does not hold a JSON object, so it is left alone")
        except json.JSONDecodeError as error:
            cause = f"not valid JSON, so it is left alone: {error.msg}"
            raise Problem(path, error.lineno, cause) from None
        except (ValueError, RecursionError) as error:
            line = str(error).partition("at line ")[2].partition(",")[0]
            cause = f"it cannot be parsed, so it is left alone: {error}"
            raise Problem(path, int(line or 1), cause) from None

    def _parsed(self, text: str) -> Any:
        if self._toml:
            return tomllib.loads(text, parse_float=str)  # a float `nan` differs from itself
        return jsonc.loads(text) if text.strip() else {}

    def get(self, key: Key) -> Any:
        return _at(self._parsed(self.text), key)

    def was_empty(self, key: Key) -> bool:
        """Whether the file, before any edit, had an object or list there with nothing in it."""
        return self.existed and _at(self._parsed(self.original), key) in ({}, [])

    def put(self, key: Key, value: Any) -> None:
        """Set a value, making the objects and arrays above it as needed."""
        if self.get(key) == value:
            return
        expected = self.get(())
        parent, last = _at(expected, key[:-1]), key[-1]
        in_list = isinstance(last, int)
        if parent is None:
            self.put(key[:-1], [value] if in_list else {last: value})
            return
        if not isinstance(parent, list if in_list else dict):
            wanted = "a list" if in_list else "an object"
            cause = f"'{_dotted(key[:-1])}' is not {wanted}, so the file is left alone"
            raise Problem(self.path, 1, cause)
        if last == len(parent):
            _at(expected, key[:-1]).append(value)
        else:
            _at(expected, key[:-1])[last] = value
        if self._toml:
            self._accept(toml_edits.with_value(self.text, key, value), [expected], key)
        else:
            text = self.text if self.text.strip() else "{}\n"
            self._accept([jsonc.put(text, key, value)], [expected], key)

    def remove(self, key: Key) -> None:
        expected = self.get(())
        del _at(expected, key[:-1])[key[-1]]
        if not self._toml:
            self._accept([jsonc.remove(self.text, key)], [expected], key)
            return
        # A table that was never declared, only implied by this key, goes with it.
        meanings = [copy.deepcopy(expected)]
        for length in range(len(key) - 1, 0, -1):
            if _at(expected, key[:length]) == {}:
                del _at(expected, key[: length - 1])[key[length - 1]]
                meanings.append(copy.deepcopy(expected))
        self._accept(toml_edits.without(self.text, key), meanings, key)

    def _accept(self, texts: Iterable[str], meanings: list[Any], key: Key) -> None:
        for text in texts:
            try:
                if self._parsed(text) in meanings:
                    self.text = text
                    return
            except ValueError:
                continue
        cause = f"changing '{_dotted(key)}' would change other settings too, so it is left alone"
        raise Problem(self.path, 1, cause)


def _dotted(key: Key) -> str:
    return ".".join(map(str, key))


def _at(value: Any, key: Key) -> Any:
    for part in key:
        if isinstance(value, list) and isinstance(part, int):
            value = value[part] if part < len(value) else None
        else:
            value = value.get(part) if isinstance(value, dict) else None
    return value
