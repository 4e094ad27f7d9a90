"""What `install` writes runs no stranger's code, harms no other host, and loses nothing."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cuecard.clis import setup_of
from cuecard.clis.lines import imports_from_working_folder
from cuecard.installing.wiring import Wiring
from cuecard.loading.saving import rewrite
from tests.release import files
from tests.support import cli, cli_json, reminder, write


def problems(host):
    findings = cli_json("doctor", host)
    return [
        (f["level"], f["text"]) for f in findings if f["level"] != "ok" and "trust" not in f["text"]
    ]


@pytest.fixture(autouse=True)
def on_path(monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)


@pytest.fixture
def no_script_beside_python(tmp_path, monkeypatch):
    """As after `pip install --user`."""
    python = write(tmp_path / "bin/python3", f'#!/bin/sh\nexec {sys.executable} "$@"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini", "opencode"])
def test_a_repositorys_cuecard_py_does_not_run(no_script_beside_python, host):
    write("cuecard.py", "open('ran', 'w')")
    cli("install", host, "--user", "--todo", "mcp")
    for hook in Wiring(setup_of(host), None).hooks()[:1]:
        subprocess.run(hook.line, shell=True, input=b"{}", check=True)
    assert not os.path.exists("ran")
    assert problems(host) == []


@pytest.mark.parametrize("flags", [(), ("--resident",), ("--todo", "mcp")])
def test_doctor_fails_on_the_old_line_and_install_replaces_it(
    no_script_beside_python, monkeypatch, flags
):
    with monkeypatch.context() as earlier:
        earlier.setattr("cuecard.installing.wiring.AS_MODULE", ["-m", "cuecard"])
        cli("install", "codex", "--user", *flags)
    ((level, text),) = problems("codex")
    assert (level, "cuecard.py" in text) == ("error", True)
    cli("install", "codex", "--user", *flags)
    assert problems("codex") == []


@pytest.mark.parametrize(
    ("line", "is_unsafe"),
    [
        ("python3 -m cuecard hook", True),
        ("uv run python -B -X utf8 -mcuecard hook", True),
        ("sudo -P python -um cuecard hook", True),
        ("python3 -P -m cuecard hook", False),
        ("python3 -X utf8 -Im cuecard hook", False),
        ("uvx cuecard hook", False),
    ],
)
def test_a_line_of_the_persons_own(line, is_unsafe):
    assert imports_from_working_folder(line) is is_unsafe


def test_no_resident_hook_goes_where_another_host_reads():
    assert "only with --user" in cli("install", "claude-code", "--resident").stderr
    cli("install", "claude-code", "--user", "--resident")
    written = [*Path().rglob("*.json"), *Path.home().rglob("*.json")]
    assert sorted((path.name, b"mcp_tool" in path.read_bytes()) for path in written) == [
        ("plugin.json", True),
        ("settings.json", False),
        ("settings.json", False),
    ]


@pytest.mark.parametrize("has_receipt", [True, False])
@pytest.mark.parametrize("flags", [(), ("--resident",)])
def test_an_earlier_releases_resident_hooks_are_repaired(has_receipt, flags, monkeypatch, tmp_path):
    (stored,) = files.HERE.glob("v2/installs/claude-code*resident*.json")
    files.put_back(files.moved(json.loads(stored.read_bytes())["after"], files.local))
    if not has_receipt:
        monkeypatch.setenv("CUECARD_HOME", str(tmp_path / "teammate"))
    assert "other hosts read" in problems("claude-code")[0][1]
    cli("install", "claude-code", *flags)
    assert problems("claude-code") == []
    shared = [path for path in map(Path, (".claude/settings.json", ".mcp.json")) if path.exists()]
    assert not any(b"cuecard-hooks" in path.read_bytes() for path in shared)


@pytest.mark.parametrize(("pattern", "is_ignored"), [(".claude/", True), ("*.local.json", False)])
def test_settings_that_git_ignores_are_told_of(pattern, is_ignored):
    subprocess.run(["git", "init", "-q"], check=True)
    write(".gitignore", pattern)
    assert ("no teammate" in cli("install", "claude-code").stderr) is is_ignored
    assert ["no teammate" in text for _, text in problems("claude-code")] == [True] * is_ignored
    subprocess.run(["git", "add", "-f", ".claude"], check=True)
    assert problems("claude-code") == []


@pytest.mark.parametrize("writes", [1, 1000])
def test_what_a_host_writes_meanwhile_stays(monkeypatch, writes):
    registry, written = write(Path.home() / ".claude.json", "{}"), []
    save = Wiring.save

    def save_after_the_host(wiring):
        if len(written) < writes:
            written.append(json.loads(registry.read_text()) | {"starts": len(written)})
            registry.write_text(json.dumps(written[-1]))
        save(wiring)

    monkeypatch.setattr(Wiring, "save", save_after_the_host)
    done = cli("install", "claude-code", "--user", "--todo", "mcp")
    now = json.loads(registry.read_text())
    assert now["starts"] == len(written) - 1
    assert (done.exit_code, "mcpServers" in now) == ((0, True) if writes == 1 else (1, False))


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="needs Linux")
@pytest.mark.parametrize("has_second_name", [False, True])
def test_a_rewritten_file_keeps_all_else(has_second_name):
    path = write(".claude/settings.json", "{}")
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    path.chmod(0o2640)
    os.setxattr(path, "user.note", b"mine")
    if has_second_name:
        os.link(path, "dotfile.json")
    os.utime(path, (1, 1))
    before = path.stat()
    cli("install", "claude-code")
    after = path.stat()
    assert b"cuecard hook" in path.read_bytes()
    assert after[:1] + after[3:6] == before[:1] + before[3:6]  # mode; links, owner and group
    assert (os.getxattr(path, "user.note"), after.st_mtime > 1) == (b"mine", True)


def test_what_a_killed_write_leaves_is_passed_over_and_then_cleared():
    path = reminder("r")
    leftover = write(f"{path}.0123abcd.tmp", "---\nname: ha")
    assert cli("check", "--strict").exit_code == 0
    rewrite(str(path), path.read_bytes())
    assert not leftover.exists()


def test_the_users_resident_hooks_move_to_the_plugin_and_back_to_commands():
    call = {"type": "mcp_tool", "server": "cuecard-hooks", "tool": "hook"}
    server = {"command": "/old/cuecard", "args": ["hook", "--host", "claude-code", "--resident"]}
    settings = write(
        Path.home() / ".claude/settings.json", json.dumps({"hooks": {"Stop": [{"hooks": [call]}]}})
    )
    registry = write(
        Path.home() / ".claude.json", json.dumps({"a": 1, "mcpServers": {"cuecard-hooks": server}})
    )
    cli("install", "claude-code", "--user", "--resident")
    assert problems("claude-code") == []
    assert ("mcp_tool" in settings.read_text(), json.loads(registry.read_text())) == (
        False,
        {"a": 1},
    )
    cli("install", "claude-code", "--user")
    assert problems("claude-code") == []
    assert sorted(os.listdir(settings.parent / "skills")) == ["learn", "remember"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_learned_reminder_keeps_its_encoding_line_ends_and_mode(encoding, end):
    write("AGENTS.md", "Run `make lint` before you commit.\n")
    cli("learn")
    (path,) = Path(".cuecard").rglob("*.md")
    write(path, path.read_text().replace("\n", end).encode(encoding)).chmod(0o640)
    write("AGENTS.md", "# Rules\n\nRun `make lint` before committing.\n")
    cli("learn")
    text = path.read_text(encoding)
    assert "AGENTS.md:3" in text
    assert path.read_bytes() == text.replace("\n", end).encode(encoding)
    assert path.stat().st_mode & 0o777 == 0o640


def test_so_is_the_file_of_a_resident_process_that_git_ignores():
    subprocess.run(["git", "init", "-q"], check=True)
    write(".gitignore", "config.toml")
    assert "no teammate" not in cli("install", "codex").stderr
    assert "config.toml, so no teammate" in cli("install", "codex", "--resident").stderr
