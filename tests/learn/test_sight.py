"""A source that is out of sight keeps its reminders, and one that was deleted does not."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.conftest import program
from tests.support import PROGRAM, cli, cli_json, write

NUKE, WIPE = "Never run `make nuke`.\n", "Never run `make wipe`.\n"


def git(*arguments):
    options = ["user.name=a", "user.email=a@example.com", "protocol.file.allow=always"]
    command = ["git", *(word for option in options for word in ("-c", option)), *arguments]
    subprocess.run(command, check=True, capture_output=True)


def commit(files, folder="."):
    for path, text in files.items():
        write(Path(folder, path), text)
    for words in (["init"], ["add", "-A"], ["commit", "-m", "Change"]):
        git("-C", folder, *words)


def written():
    return {path.stem: path.read_text() for path in Path(".cuecard/reminders").rglob("*.md")}


def learn_and_commit(files):
    commit(files)
    cli("learn")
    commit({})
    assert written()
    return written()


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
@pytest.mark.parametrize(
    "files",
    [
        {"web/AGENTS.md": NUKE},
        {"AGENTS.md": "@web/rules.md", "web/rules.md": NUKE},
        {"web/AGENTS.md": "@../rules.md", "rules.md": NUKE},
        {"AGENTS.md": "@web/index.md", "web/index.md": "@../rules.md", "rules.md": NUKE},
        {"AGENTS.md": NUKE + "\n@web/rules.md", "web/rules.md": "Do not run `make nuke`."},
    ],
)
def test_a_sparse_checkout_changes_no_reminder(files, index):
    before = learn_and_commit(files)
    git("sparse-checkout", "set", index, ".cuecard")
    assert not Path("web").exists()
    done = cli("learn")
    assert (done.exit_code, written()) == (0, before)
    assert "out of sight" in done.stderr
    assert cli_json("check") == []


@pytest.mark.parametrize("delete", [os.remove, lambda path: git("rm", path)])
@pytest.mark.parametrize("source", ["api/AGENTS.md", "api/rules.md"])
def test_a_deleted_source_drops_its_reminders_beside_a_hidden_one(delete, source):
    learn_and_commit({"web/AGENTS.md": NUKE, "api/AGENTS.md": "@rules.md"} | {source: WIPE})
    git("sparse-checkout", "set", ".cuecard", "api")
    delete(source)
    assert ["which is gone" in problem["cause"] for problem in cli_json("check")] == [True]
    cli("learn")
    assert list(written()) == ["web-no-make-nuke"]


def test_a_hidden_file_that_nothing_imports_any_more_drops_its_reminders():
    learn_and_commit({"AGENTS.md": "@web/rules.md", "web/rules.md": NUKE})
    git("sparse-checkout", "set", ".cuecard")
    write("AGENTS.md", WIPE)
    cli("learn")
    assert list(written()) == ["no-make-wipe"]


@pytest.mark.parametrize(
    ("change", "is_kept"),
    [
        (["submodule", "deinit", "shared"], True),
        (["-C", "shared", "sparse-checkout", "set", "other"], True),
        (["-C", "shared", "rm", "docs/rules.md"], False),
        (["rm", "shared"], False),
    ],
)
def test_a_source_in_a_submodule(tmp_path, change, is_kept):
    commit({"docs/rules.md": NUKE}, tmp_path / "shared")
    git("init")
    git("submodule", "add", tmp_path / "shared", "shared")
    before = learn_and_commit({"AGENTS.md": "@shared/docs/rules.md"})
    git(*change)
    assert not Path("shared/docs/rules.md").exists()
    cli("learn")
    assert written() == (before if is_kept else {})


def test_an_unreadable_importer_leaves_its_imports_reminders_as_they_are():
    before = learn_and_commit({"web/AGENTS.md": "@rules.md", "web/rules.md": NUKE})
    write("web/AGENTS.md", b"@rules.md \xff")
    assert (cli("learn").exit_code, written()) == (1, before)


def test_nothing_is_dropped_when_git_cannot_say():
    before = learn_and_commit({"web/AGENTS.md": NUKE})
    shutil.rmtree("web")
    write(".git/index", "damaged")
    cli("learn")
    assert written() == before


@pytest.mark.skipif(os.name == "nt", reason="needs Unix permissions")
def test_a_folder_that_is_closed_to_us():
    before = learn_and_commit({"web/AGENTS.md": NUKE})
    as_anyone = []
    if os.geteuid() == 0:
        as_anyone = [program("setpriv"), "--bounding-set=-dac_override,-dac_read_search"]
    os.chmod("web", 0)
    done = subprocess.run([*as_anyone, *PROGRAM, "learn"], capture_output=True, text=True)
    os.chmod("web", 0o755)
    assert "web/AGENTS.md is out of sight" in done.stderr
    assert written() == before
