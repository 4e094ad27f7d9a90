"""How a project runs its tests, from its manifests, task files and scripts."""

from __future__ import annotations

import os

from cuecard.calls.languages import is_test_file, language_of_file
from cuecard.core.paths import is_outside
from cuecard.core.text import decoded
from cuecard.cpython import json_loads
from cuecard.data.files import BUILD_FOLDERS, DEPENDENCY_FOLDERS

MAX_ENTRIES = 4000  # looked at in the search for a test file
_MAX_BYTES = 200_000
_NOT_OWN = frozenset((*DEPENDENCY_FOLDERS, *BUILD_FOLDERS, "env"))
_SCRIPTS = (
    "bin/test script/test scripts/test scripts/test.sh scripts/run_tests.sh scripts/run-tests.sh"
    " test.sh run_tests.sh run-tests.sh runtests.sh run_tests.py runtests.py tests/runtests.py"
).split()
# (file, the starts of a line that defines the task, command)
_TASK_FILES = (
    ("mise.toml", ("[tasks.test]", '[tasks."test"]'), "mise run test"),
    (".mise.toml", ("[tasks.test]", '[tasks."test"]'), "mise run test"),
    ("justfile", ("test:", "test ", "@test:"), "just test"),
    ("Justfile", ("test:", "test ", "@test:"), "just test"),
    ("Taskfile.yml", ("  test:",), "task test"),
    ("Taskfile.yaml", ("  test:",), "task test"),
)
_MAKEFILES = ("GNUmakefile", "Makefile", "makefile")
# For each language: (a file that marks the tool, command). The first that is there wins.
_MANIFESTS = {
    "python": (
        ("pytest.ini", "pytest"),
        ("conftest.py", "pytest"),
        ("manage.py", "python manage.py test"),
        *((name, "pytest") for name in ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini")),
    ),
    "javascript": (("deno.json", "deno test"), ("deno.jsonc", "deno test")),
    "go": (("go.mod", "go test ./..."),),
    "rust": (("Cargo.toml", "cargo test"),),
    "java": (
        ("gradlew", "./gradlew test"),
        ("mvnw", "./mvnw test"),
        ("pom.xml", "mvn test"),
        ("settings.gradle", "gradle test"),
        ("settings.gradle.kts", "gradle test"),
        ("build.sbt", "sbt test"),
    ),
    "ruby": (
        ("spec", "bundle exec rspec"),
        ("bin/rails", "bin/rails test"),
        ("Rakefile", "bundle exec rake test"),
    ),
    "php": (("phpunit.xml", "vendor/bin/phpunit"), ("phpunit.xml.dist", "vendor/bin/phpunit")),
    "swift": (("Package.swift", "swift test"),),
    "elixir": (("mix.exs", "mix test"),),
    "dart": (("pubspec.yaml", "dart test"),),
    "c": (("meson.build", "meson test"), ("CMakeLists.txt", "ctest")),
}
# These may stand in every folder of a package, so only the outermost manifest is its own.
_IN_ANY_FOLDER = ("conftest.py", "meson.build", "CMakeLists.txt")
# For test files that have no manifest above them.
_USUAL = {
    "python": "pytest",
    "javascript": "node --test",
    "go": "go test ./...",
    "java": "gradle test",
    "dotnet": "dotnet test",
}
_NODE_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_PYTHON_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"}


class _TooLarge(Exception):
    """The search gave up, so whether there are tests is unknown."""


def find_test_command(project: str, file: str = "") -> str | None:
    """The command that tests `file` (relative to the project), or any of the project's code.

    Empty if there are no such tests. None if that cannot be known, as in an empty folder: an agent
    that edits files and leaves none here works somewhere else, such as in a container.
    """
    if is_outside(file) or file.startswith(("~", "$")):
        return None  # it belongs to another project
    try:
        if all(name.startswith(".") for name in os.listdir(project)):
            return None
        language = language_of_file(file)
        for wanted in [language] if language else _MANIFESTS:
            if command := _Search(project, file, wanted).command():
                return command
    except (OSError, ValueError, _TooLarge):
        return None
    return ""


class _Search:
    """Looks from a file's folder up to the project's root, so a package's own way wins."""

    def __init__(self, project: str, file: str, language: str) -> None:
        self.project, self.language = project, language
        parts = file.split("/")[:-1]
        self.folders = ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]

    def command(self) -> str:
        for folder in self.folders:
            if command := self._declared(folder) or self._implied(folder):
                return f"cd {folder} && {command}" if folder else command
        if self.language in _USUAL and self._has_test_files(""):
            return self._in_environment(_USUAL[self.language])
        return ""

    def _declared(self, folder: str) -> str:
        """A task or script that the project's authors wrote for the purpose."""
        for name, starts, command in _TASK_FILES:
            if any(line.startswith(starts) for line in self._text(folder, name).splitlines()):
                return command
        if target := self._make_target(folder):
            return f"make {target}"
        if self.language == "javascript" and (command := self._package_script(folder)):
            return command
        for script in _SCRIPTS:
            if os.path.isfile(f"{self.project}/{folder}/{script}"):
                if script.endswith(".py"):
                    return self._in_environment(f"python {script}")
                return script if "/" in script else f"./{script}"
        return ""

    def _implied(self, folder: str) -> str:
        """The tool's own command. A manifest alone does not say that anybody wrote a test."""
        for name, command in _MANIFESTS.get(self.language, ()):
            if self._exists(folder, name) and not self._is_part_of_a_package(folder, name):
                if not self._has_test_files(folder):
                    return ""
                if name == "manage.py" and "pytest" in self._text(folder, "pyproject.toml"):
                    command = "pytest"
                if name == "pubspec.yaml" and "flutter:" in self._text(folder, name):
                    command = "flutter test"
                return self._in_environment(command)
        return ""

    def _is_part_of_a_package(self, folder: str, name: str) -> bool:
        above = self.folders[self.folders.index(folder) + 1 :] if name in _IN_ANY_FOLDER else []
        manifests = [manifest for manifest, _ in _MANIFESTS[self.language]]
        return any(self._exists(one, manifest) for one in above for manifest in manifests)

    def _make_target(self, folder: str) -> str:
        targets: set[str] = set()
        for name in _MAKEFILES:
            for line in self._text(folder, name).splitlines():
                names, colon, rest = line.partition(":")
                if colon and not line.startswith(("\t", "#")) and "=" not in names + rest[:1]:
                    targets.update(names.split())
        for target in ("test", "tests"):
            if target in targets:
                return target
        # Outside C, `check` is as often the linter.
        return "check" if "check" in targets and self.language == "c" else ""

    def _package_script(self, folder: str) -> str:
        text = self._text(folder, "package.json")
        try:
            scripts = dict(json_loads(text)["scripts"]) if text else {}
        except (ValueError, KeyError, TypeError, RecursionError):
            scripts = {}
        manager = self._locked_by(_NODE_LOCKS) or "npm"
        for name in sorted(scripts, key=lambda name: (name != "test", name != "test:unit")):
            body = str(scripts[name]).strip()
            # `npm init` writes a script that only says that there are no tests.
            is_stub = all(part.split()[:1] in ([], ["echo"], ["exit"]) for part in body.split("&&"))
            if name.partition(":")[0] == "test" and not is_stub:
                plain = name == "test" and manager != "bun"  # `bun test` is Bun's own runner
                return f"{manager} test" if plain else f"{manager} run {name}"
        for runner, command in (("vitest", "npx vitest run"), ("jest", "npx jest")):
            if f'"{runner}"' in text and self._has_test_files(folder):
                return command
        return ""

    def _in_environment(self, command: str) -> str:
        manager = self._locked_by(_PYTHON_LOCKS) if self.language == "python" else ""
        return f"{manager} run {command}" if manager else command

    def _locked_by(self, managers: dict[str, str]) -> str:
        for folder in self.folders:
            for lock, manager in managers.items():
                if self._exists(folder, lock):
                    return manager
        return ""

    def _has_test_files(self, top: str) -> bool:
        todo, budget = [top], MAX_ENTRIES
        while todo:
            folder = todo.pop(0)
            for entry in self._entries(folder):
                path = f"{folder}/{entry.name}" if folder else entry.name
                budget -= 1
                if budget < 0:
                    raise _TooLarge
                is_likely = "test" in path.lower() or "spec" in path.lower()
                if not entry.is_dir(follow_symlinks=False):
                    if (is_likely or self.language == "rust") and self._is_test(path):
                        return True
                elif is_likely:
                    todo.insert(0, path)
                else:
                    todo.append(path)
        return False

    def _is_test(self, path: str) -> bool:
        if language_of_file(path) != self.language:
            return False
        # Rust keeps its unit tests in the files that they test.
        return is_test_file(path) or (self.language == "rust" and "test]" in self._text("", path))

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(f"{self.project}/{folder}") as entries:
                return [e for e in entries if e.name[0] != "." and e.name not in _NOT_OWN]
        except OSError:
            return []

    def _exists(self, folder: str, name: str) -> bool:
        return os.path.exists(f"{self.project}/{folder}/{name}")

    def _text(self, folder: str, name: str) -> str:
        path = f"{self.project}/{folder}/{name}"
        if not os.path.isfile(path):  # opening a named pipe would wait for ever
            return ""
        with open(path, "rb") as file:
            return decoded(file.read(_MAX_BYTES))
