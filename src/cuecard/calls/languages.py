"""The language of a file or a test runner. One language's tests say nothing of another's."""

from __future__ import annotations

from cuecard.data.files import LANGUAGES

_BY_EXTENSION = {word: name for name, (words, _) in LANGUAGES.items() for word in words.split()}
_BY_PROGRAM = {word: name for name, (_, words) in LANGUAGES.items() for word in words.split()}


def language_of_file(path: str) -> str:
    return _BY_EXTENSION.get(path.rpartition(".")[2], "")


def language_of_program(program: str) -> str:
    """Empty for a program such as `make`, which may test anything."""
    return _BY_PROGRAM.get(program) or language_of_file(program)


def is_test_file(path: str) -> bool:
    """Whether a file of code is named or placed as tests are."""
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0]
    if not language_of_file(name) or stem in ("__init__", "conftest"):
        return False
    if name.endswith(".go"):  # `go test` finds no others
        return stem.endswith("_test")
    return (
        stem.startswith("test_")
        or stem.endswith(("_test", "_tests", "_spec", ".test", ".spec", "Test", "Tests"))
        or stem in ("test", "tests")
        or any(folder.lower() in ("test", "tests", "__tests__", "spec") for folder in folders)
    )


def name_parts(name: str) -> list[str]:
    for separator in "_-:./":
        name = name.replace(separator, " ")
    return [part.rstrip("0123456789") for part in name.lower().split()]
