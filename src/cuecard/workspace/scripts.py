"""The project's own scripts that a command names. To trust the command is to trust those.

No program's options are known here. Any file that a word could name counts, so as to err toward
asking again. Only a data file may change, since it is often the very thing that is being checked.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from glob import glob
from hashlib import file_digest, sha256
from itertools import accumulate, pairwise

from cuecard import places
from cuecard.workspace.arguments import program_name

_INTERPRETER = re.compile(r"(ba|da|z|k|fi|pw)?sh|python[\d.]*|node|bun|ruby|perl|php|source|\.")
_DATA = (".json", ".jsonl", ".yaml", ".yml", ".toml", ".md", ".txt", ".csv", ".xml", ".lock")
# What a system or an interpreter adds to a name, so that `./lint` or `node lint` finds the file.
_ADDED_BY_SYSTEM = (".exe", ".cmd", ".bat") if os.name == "nt" else ()
_ADDED_BY_INTERPRETER = (".js", ".ts", "/index.js", "/__main__.py")
_MODULE_FILES = (".py", "/__init__.py", "/__main__.py")
_MAX_FOLDERS = 64
_MAX_OPTIONS = 16  # letters in one word
# Task runners, and the files in which a task's name is looked up.
_TASK_FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
}


def scripts_named(words: Sequence[str], root: str, scope: str) -> dict[str, str]:
    """Each script's path from `root`, and its checksum. The command runs in `root`/`scope`."""
    # A word may be a path with spaces, or a whole script for `sh -c`.
    pieces = [piece for word in words for piece in re.split(r"""[\s;&|()<>`"'=]+""", word) if piece]
    named = [*_candidates(words), *_candidates(pieces)]
    root = os.path.realpath(root)
    start = os.path.join(root, scope)
    folders = [start]
    for name, _ in named:  # as in `cd web && cd tools && ./lint`
        entered = (os.path.normpath(os.path.join(folder, name)) for folder in folders)
        folders = list(dict.fromkeys([*folders, *filter(os.path.isdir, entered)]))[:_MAX_FOLDERS]
    found = {}
    for folder in folders:
        paths = [(os.path.join(folder, name), may_be_run) for name, may_be_run in named]
        for previous, pattern in pairwise(pieces):  # as in `sh hooks/*.sh`
            if _is_interpreter(previous):
                matching = glob(pattern, root_dir=folder)
                paths += [(os.path.join(folder, name), True) for name in matching]
        for path, may_be_run in paths:
            # By its name or by where it leads, since either may go through a link.
            ours = os.path.normpath(path).startswith(root + os.sep) or places.is_inside(path, root)
            if ours and os.path.isfile(path) and (may_be_run or not _is_data(path)):
                found[os.path.relpath(path, root)] = _checksum(path)
    return found


def _candidates(words: Sequence[str]) -> list[tuple[str, bool]]:
    """Names that may be files, and whether they count even if they look like data.

    They do as an option's value, and anywhere after an interpreter.
    """
    found = []
    previous, is_interpreted = "", False
    for word in words:
        names = [(word, previous)]
        if word.startswith("-"):  # a value may be joined to any of its letters: `-sfMakefile.dev`
            names += [(word[at:], word[:at]) for at in range(2, min(len(word), _MAX_OPTIONS))]
        if "$" in word:  # a variable may stand for the folder: `$PWD/lint`
            names.append((word.rpartition("$")[2].partition("/")[2], previous))
        for name, before in names:
            is_value = before.startswith("-")
            found += [(name + end, is_interpreted or is_value) for end in ("", *_ADDED_BY_SYSTEM)]
            if is_value and before.endswith("m"):  # a Python module
                modules = accumulate(name.split("."), lambda package, one: f"{package}/{one}")
                found += [(module + end, True) for module in modules for end in _MODULE_FILES]
        if _is_interpreter(previous):
            found += [(word + end, True) for end in _ADDED_BY_INTERPRETER]
        found += [(name, True) for name in _TASK_FILES.get(program_name(word), ())]
        is_interpreted = is_interpreted or _is_interpreter(word)
        previous = word
    return found


def _is_interpreter(word: str) -> bool:
    return bool(_INTERPRETER.fullmatch(program_name(word)))


def _is_data(path: str) -> bool:
    return path.lower().endswith(_DATA) and not os.stat(path).st_mode & 0o111


def _checksum(path: str) -> str:
    with open(path, "rb") as file:
        if os.path.basename(path) == "package.json":
            try:  # a new dependency or version is no new script
                return sha256(json.dumps(json.load(file)["scripts"]).encode()).hexdigest()
            except (ValueError, LookupError, TypeError, RecursionError):
                file.seek(0)
        return file_digest(file, "sha256").hexdigest()
