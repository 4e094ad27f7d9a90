"""The language of a file or a test runner. One language's tests say nothing of another's."""

from __future__ import annotations

# language: (file extensions, programs that only test this language)
_LANGUAGES = {
    "python": ("py pyi", "pytest py.test unittest tox nox nosetests nose2 python python3 hatch"),
    "javascript": (
        "js jsx mjs cjs ts tsx mts cts vue svelte",
        "jest vitest mocha ava karma playwright cypress node tsx deno bun npm pnpm yarn ng",
    ),
    "go": ("go", "go gotestsum ginkgo"),
    "rust": ("rs", "cargo"),
    "java": ("java kt scala", "mvn mvnw gradle gradlew sbt"),
    "ruby": ("rb", "rspec rails rake ruby"),
    "php": ("php", "phpunit pest php composer"),
    "dotnet": ("cs", "dotnet"),
    "swift": ("swift", "swift xcodebuild"),
    "elixir": ("ex exs", "mix"),
    "dart": ("dart", "dart flutter"),
    "c": ("c h cc cpp hpp", "ctest meson"),
}
_BY_EXTENSION = {word: name for name, (words, _) in _LANGUAGES.items() for word in words.split()}
_BY_PROGRAM = {word: name for name, (_, words) in _LANGUAGES.items() for word in words.split()}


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
