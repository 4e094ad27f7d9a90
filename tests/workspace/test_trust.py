import shutil
from pathlib import Path

import pytest

from cuecard.workspace import trust
from cuecard.workspace.scripts import scripts_named
from tests.support import reminder, write

LINT = ["ruff", "check", "${file_path}"]


def agree(project, words, source=None, scope=""):
    source = str(source or reminder("lint").resolve())
    scripts = scripts_named(words, str(project), scope)
    trust.record(str(project), source, trust.fingerprint(words, scripts))
    assert trust.is_trusted(str(project), source, words, scope)
    return source


def test_trust_is_for_one_command_in_one_file_in_one_folder(project, tmp_path):
    assert not trust.is_trusted(str(project), str(reminder("lint").resolve()), LINT)
    source = agree(project, LINT)
    assert not trust.is_trusted(str(project), source, [*LINT, "--fix"])
    assert not trust.is_trusted(str(project), source, ["ruff check", "${file_path}"])
    assert not trust.is_trusted(str(project), str(reminder("other").resolve()), LINT)
    clone = shutil.copytree(project, tmp_path / "clone")
    assert not trust.is_trusted(str(clone), str(clone / ".cuecard/reminders/lint.md"), LINT)


@pytest.mark.parametrize(
    ("words", "script"),
    [
        (["./lint.sh"], "lint.sh"),
        (["bash", "-e", "tools/my lint"], "tools/my lint"),
        (["uv", "run", "tools/lint.py"], "tools/lint.py"),
        (["python3", "-m", "tools.lint"], "tools/lint.py"),
        (["sh", "-c", "cd web && node lint.js"], "web/lint.js"),
        (["eslint", "--config=rules.mjs"], "rules.mjs"),
        (["make", "lint"], "Makefile"),
        (["make", "-f", "Makefile.dev", "lint"], "Makefile.dev"),
        (["make", "-sfMakefile.dev", "lint"], "Makefile.dev"),
        (["make", "-Cweb", "lint"], "web/Makefile"),
        (["bash", "-euo", "pipefail", "scripts/lint"], "scripts/lint"),
        (["bash", "-o", "errexit", "steps.txt"], "steps.txt"),
        (["python3", "-Bmtools.lint"], "tools/lint.py"),
        (["node", "tools/lint"], "tools/lint.js"),
        (["node", "tools"], "tools/index.js"),
        (["python3", "-m", "tools.lint"], "tools/__init__.py"),
        (["sh", "-c", "sh hooks/*.sh"], "hooks/a.sh"),
        (["sh", "-c", "sh $PWD/tools/lint"], "tools/lint"),
        (["sh", "-c", "cd web && cd tools && sh lint"], "web/tools/lint"),
        (["unheard-of", "run", "rules.xyz"], "rules.xyz"),
        (["task", "--taskfile", "ci.yml"], "ci.yml"),
        (["npm", "run", "lint"], "package.json"),
    ],
)
def test_a_new_or_changed_script_needs_trust_again(project, words, script):
    source = agree(project, words)
    write(script, "one")
    assert not trust.is_trusted(str(project), source, words)
    agree(project, words)
    write(script, "two")
    assert not trust.is_trusted(str(project), source, words)


def test_a_script_is_found_beside_a_subfolders_reminders(project):
    write("web/lint.sh", "one")
    source = agree(project, ["./lint.sh"], scope="web")
    write("web/lint.sh", "two")
    assert not trust.is_trusted(str(project), source, ["./lint.sh"], "web")


@pytest.mark.parametrize("words", [["sh", "-c", "eslint src src/*.js"], ["eslint", "src"]])
def test_the_files_that_a_linter_finds_by_itself_may_change(project, words):
    write("src/index.js", "one")
    source = agree(project, words)
    write("src/index.js", "two")
    assert trust.is_trusted(str(project), source, words)


def test_data_and_dependencies_may_change(project):
    words = ["npm", "run", "lint", "openapi.yaml"]
    write("openapi.yaml", "one")
    write("package.json", '{"version": "1", "scripts": {"lint": "a"}}')
    source = agree(project, words)
    write("openapi.yaml", "two")
    write("package.json", '{"version": "2", "scripts": {"lint": "a"}}')
    assert trust.is_trusted(str(project), source, words)
    write("package.json", '{"version": "2", "scripts": {"lint": "b"}}')
    assert not trust.is_trusted(str(project), source, words)


@pytest.mark.parametrize("variable", ["CUECARD_HOME", "XDG_STATE_HOME", "HOME"])
@pytest.mark.parametrize("subfolder", ["", "web"])
def test_a_repository_cannot_vouch_for_itself(project, home, monkeypatch, variable, subfolder):
    (project / subfolder).mkdir(exist_ok=True)
    source = agree(project / subfolder, LINT)
    for shipped in ("x", "x/cuecard", "x/.local/state/cuecard"):
        shutil.copytree(home / "trust", project / shipped / "trust")
    monkeypatch.delenv("CUECARD_HOME")
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    monkeypatch.setenv(variable, str(project / "x"))
    assert not trust.is_trusted(str(project / subfolder), source, LINT)
    with pytest.raises(trust.TrustError, match="inside the repository"):
        trust.record(str(project / subfolder), source, "")


@pytest.mark.parametrize("damage", [b"", b"[]", b"\xff", b'{"format": 1, "commands": 7}'])
def test_a_damaged_record_trusts_nothing(project, home, damage):
    source = agree(project, LINT)
    write(next(Path(home, "trust").iterdir()), damage)
    assert not trust.is_trusted(str(project), source, LINT)
