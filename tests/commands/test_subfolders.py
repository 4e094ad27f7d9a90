"""Commands that are run in a package with a `.cuecard/` of its own."""

from pathlib import Path

import pytest

from tests.support import cli, cli_json, reminder, write


@pytest.fixture(autouse=True)
def in_a_package(project, monkeypatch):
    reminder("own", folder="web/.cuecard/reminders")
    monkeypatch.chdir("web")


def test_new_reminders_go_into_the_package():
    write(".cursor/rules/imported.mdc", "---\nglobs: '*.ts'\n---\nMind it.")
    reminder("packed", folder="../../pack")
    for arguments in (["new", "fresh"], ["copy", "loop"], ["import"], ["add", "../../pack"]):
        assert cli(*arguments).exit_code == 0
    written = {path.stem for path in Path(".cuecard").rglob("*.md")}
    assert written == {"own", "fresh", "loop", "imported", "packed"}
    assert not Path("../.cuecard").exists()


def test_learn_reads_and_writes_at_the_root():
    write("../AGENTS.md", "Never run `make nuke`.")
    assert "cuecard learn" in cli("install", "claude-code").stderr
    cli("learn")
    assert Path("../.cuecard/reminders/learned/no-make-nuke.md").exists()


def test_doctor_looks_where_install_wrote():
    cli("install", "claude-code")
    assert Path(".claude/settings.json").exists()
    texts = [finding["text"] for finding in cli_json("doctor", "claude-code")]
    assert "cuecard is not in its settings" not in texts


def test_a_pack_does_not_replace_the_packages_own_reminder():
    for name in ("own", "other"):
        reminder(name, folder="../../pack")
    assert cli_json("add", "../../pack")["added"] == ["other.md"]


def test_the_packages_reminder_can_be_muted():
    assert cli("mute", "own").exit_code == 0
    (own,) = [entry for entry in cli_json("list") if entry["name"] == "own"]
    assert not own["enabled"]
