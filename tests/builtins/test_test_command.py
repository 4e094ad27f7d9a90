"""How a project runs its tests."""

import os

import pytest

from cuecard.workspace import testing
from cuecard.workspace.testing import find_test_command
from tests.support import write

JEST = '{"scripts": {"test": "jest"}}'
STUB = '{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}'


@pytest.mark.parametrize(
    ("files", "edited", "command"),
    [
        ({"tests/test_a.py": ""}, "a.py", "pytest"),
        (
            {"pyproject.toml": "", "uv.lock": "", "src/a/test_a.py": ""},
            "src/a/a.py",
            "uv run pytest",
        ),
        ({"manage.py": "", "shop/tests.py": ""}, "shop/a.py", "python manage.py test"),
        ({"pyproject.toml": "", "tests/__init__.py": ""}, "a.py", ""),
        ({"a.py": "", "venv/lib/test_x.py": "", ".tox/test_x.py": ""}, "a.py", ""),
        ({"package.json": JEST}, "a.ts", "npm test"),
        ({"package.json": JEST.encode("utf-16"), "yarn.lock": ""}, "a.ts", "yarn test"),
        ({"package.json": JEST, "bun.lock": ""}, "a.ts", "bun run test"),
        ({"package.json": '{"scripts": {"test:unit": "vitest"}}'}, "a.ts", "npm run test:unit"),
        ({"package.json": STUB}, "a.js", ""),
        ({"package.json": "[1", "a.test.js": ""}, "a.js", "node --test"),
        ({"index.html": "", "app.js": ""}, "app.js", ""),
        ({"web/package.json": JEST, "pnpm-lock.yaml": ""}, "web/src/a.ts", "cd web && pnpm test"),
        ({"web/package.json": JEST, "api/a.py": ""}, "api/a.py", ""),
        ({"tests/test_a.py": "", "static/a.js": ""}, "static/a.js", ""),
        ({"go.mod": "", "a/a_test.go": ""}, "main.go", "go test ./..."),
        ({"go.mod": "", "main.go": ""}, "main.go", ""),
        ({"Cargo.toml": "", "src/a.rs": "#[tokio::test]"}, "src/a.rs", "cargo test"),
        ({"Cargo.toml": "", "src/a.rs": "fn a() {}"}, "src/a.rs", ""),
        ({"gradlew": "", "src/test/java/ATest.java": ""}, "src/main/A.java", "./gradlew test"),
        ({"spec/a_spec.rb": ""}, "lib/a.rb", "bundle exec rspec"),
        ({"Makefile": "all:\r\ntest: all\r\n", "tests/test_a.py": ""}, "a.py", "make test"),
        ({"Makefile": "lint test: all\n"}, "a.py", "make test"),
        ({"Makefile": "check: all\n", "tests/a.c": ""}, "a.c", "make check"),
        ({"Makefile": "all:\n\ttest -f a\ntest := 1\n.PHONY: test\n"}, "a.c", ""),
        ({"justfile": "test *args:\n  pytest\n"}, "a.py", "just test"),
        ({"mise.toml": "[tasks.test]\n"}, "a.go", "mise run test"),
        ({"bin/test": ""}, "a.py", "bin/test"),
        ({"run_tests.sh": ""}, "a.py", "./run_tests.sh"),
        ({"go.mod": "", "a_test.go": ""}, "", "go test ./..."),
        ({"tests/test_a.py": ""}, "/elsewhere/a.py", None),
        ({".git/HEAD": ""}, "a.py", None),
    ],
)
def test_the_command(project, files, edited, command):
    for name, text in files.items():
        write(name, text)
    assert find_test_command(str(project), edited) == command


@pytest.mark.parametrize(
    ("top", "inner", "edited", "command"),
    [
        ("pyproject.toml", "conftest.py", "test_a.py", "pytest"),
        ("pyproject.toml", "pyproject.toml", "test_a.py", "cd tests && pytest"),
        ("README.md", "conftest.py", "test_a.py", "cd tests && pytest"),
        ("CMakeLists.txt", "CMakeLists.txt", "a.c", "ctest"),
        ("README.md", "CMakeLists.txt", "a.c", "cd tests && ctest"),
        ("meson.build", "meson.build", "a.c", "meson test"),
    ],
)
def test_a_folder_of_a_package_is_no_package(project, top, inner, edited, command):
    for name in (top, f"tests/{inner}", f"tests/{edited}"):
        write(name, "")
    assert find_test_command(str(project), f"tests/{edited}") == command


def test_a_search_that_gives_up_knows_nothing(project, monkeypatch):
    monkeypatch.setattr(testing, "MAX_ENTRIES", 3)
    for number in range(4):
        write(f"{number}.py", "")
    assert find_test_command(str(project), "0.py") is None
    assert find_test_command(str(project / "gone"), "0.py") is None


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_a_named_pipe_is_not_opened(project):
    os.mkfifo("Makefile")
    assert find_test_command(str(project), "a.py") == ""
