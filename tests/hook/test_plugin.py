"""The plugin's files, and the skills that `install` brings. proofs/ has them in the real hosts."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cuecard.clis import NAMES, setup_of
from cuecard.clis.setup import PLUGIN, SKILLS
from cuecard.learning.sources import instruction_files
from docs.generate import MISSING, manifests
from tests.conftest import program
from tests.support import ROOT, cli, cli_json, hook, said, write

BIN, BARE = os.path.dirname(sys.executable), "/usr/bin:/bin"
MINE = "---\nname: remember\n---\nNever run `make clean`.\n"


@pytest.fixture(autouse=True)
def on_path(monkeypatch):
    monkeypatch.setenv("PATH", BIN, prepend=os.pathsep)


def skills(host):
    return sorted(Path(setup_of(host).folder).glob("skills/*/SKILL.md"))


def test_the_generated_files_are_current():
    made = manifests()
    assert {name: (ROOT / name).read_text("utf-8") for name in made} == made, "run docs/generate.py"
    assert {path.relative_to(ROOT).as_posix() for path in PLUGIN.rglob("*.json")} <= set(made)


@pytest.mark.parametrize("host", NAMES)
def test_install_brings_the_skills_and_learn_passes_over_them(host):
    cli("install", host)
    assert len(skills(host)) == 2
    for path, source in zip(skills(host), sorted(SKILLS.glob("*/SKILL.md")), strict=True):
        assert f"\nname: {path.parent.name}\n" in path.read_text("utf-8")
        assert source.read_text("utf-8").partition("description:")[2] in path.read_text("utf-8")
    assert instruction_files(os.getcwd()) == []


def test_a_teammate_with_no_receipt_removes_the_skills(monkeypatch, tmp_path):
    cli("install", "codex")
    monkeypatch.setenv("CUECARD_HOME", str(tmp_path / "theirs"))
    cli("uninstall")
    assert not Path(".codex/skills").exists()


def test_a_persons_own_skill_stays_and_is_learned_from():
    mine = write(".claude/skills/remember/SKILL.md", MINE)
    assert "remember/SKILL.md, which is not as" in cli("install", "claude-code").stderr
    assert instruction_files(os.getcwd()) == [os.path.abspath(mine)]
    cli("uninstall")
    assert (skills("claude-code"), mine.read_text()) == ([mine], MINE)


def test_an_edited_skill_stays():
    cli("install", "codex")
    path = skills("codex")[0]
    edited = write(path, path.read_text("utf-8").replace("Run", "First run")).read_bytes()
    cli("install", "codex")
    cli("uninstall")
    assert (skills("codex"), path.read_bytes()) == ([path], edited)


def test_a_persons_own_command_is_not_hidden():
    write(".claude/commands/learn.md", "Teach me.")
    assert "your own command /learn" in cli("install", "claude-code").stderr
    assert [path.parent.name for path in skills("claude-code")] == ["remember"]


def test_skills_that_link_out_of_the_project_do_not_stop_the_hooks(tmp_path):
    Path(".codex").mkdir()
    Path(".codex/skills").symlink_to(write(tmp_path / "elsewhere/keep", "").parent)
    assert cli("install", "codex").exit_code == 0
    assert os.listdir(tmp_path / "elsewhere") == ["keep"]
    assert Path(".codex/hooks.json").exists()


LISTED = {
    "claude-code": (
        "settings.json",
        '{"enabledPlugins":{"cuecard@cuecard":%s}}',
        "true",
        "false",
    ),
    "codex": ("config.toml", '[plugins."cuecard@cuecard"]\nenabled = %s', "true", "false"),
    "opencode": ("opencode.jsonc", '{"plugin": [\n%s "/a/src/cuecard/plugin"\n]}', "", "//"),
}


@pytest.mark.parametrize("host", LISTED)
def test_doctor_and_uninstall_know_the_plugin(host, monkeypatch):
    name, text, on, off = LISTED[host]
    path = write(Path(setup_of(host).user_folder(), name), text % off)
    assert (cli("doctor").exit_code, cli("uninstall").stderr) == (1, "")
    write(path, text % on)
    assert {finding["level"] for finding in cli_json("doctor")} == {"ok"}
    cli("install", host)
    assert "both the plugin and hooks" in cli("doctor").stdout
    assert setup_of(host).plugin_removal in cli("uninstall").stderr
    assert path.read_text() == text % on
    monkeypatch.setenv("PATH", BARE)
    assert "as a plugin, `cuecard` is not on PATH" in cli("doctor").stdout


@pytest.mark.parametrize("shell", [("sh", "-c"), ("pwsh", "-NoProfile", "-Command")], ids=min)
@pytest.mark.parametrize(
    ("path", "source", "tells"),
    [(BARE, "startup", True), (BARE, "compact", False), (f"{BIN}:{BARE}", "startup", False)],
    ids=["missing", "missing-later", "present"],
)
def test_only_a_new_session_without_cuecard_is_told_how_to_get_it(shell, path, source, tells):
    (group,) = json.loads((PLUGIN / "hooks/hooks.json").read_bytes())["hooks"]["SessionStart"]
    done = subprocess.run(
        [program(shell[0]), *shell[1:], group["hooks"][0]["command"]],
        input=json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "source": source}),
        capture_output=True,
        text=True,
        env=os.environ | {"PATH": path, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"},
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout or "{}") == ({"systemMessage": MISSING} if tells else {})


def test_the_stand_in_answers_each_request_by_its_own_id():
    params = {"arguments": {"a": 1, "id": 9}}
    requests = [
        {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params},
        {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params},
        {"method": "tools/call", "params": params, "jsonrpc": "2.0", "id": "two"},
    ]
    lines = "".join(json.dumps(one, separators=(",", ":")) + "\n" for one in requests)
    command = [program("sh"), PLUGIN / "resident"]
    replies = subprocess.check_output(command, input=lines, text=True, env={"PATH": BARE})
    assert [json.loads(line)["id"] for line in replies.splitlines()] == [1, "two"]


def test_opencodes_plugin_says_once_that_cuecard_is_missing(tmp_path):
    script = """
    const { Cuecard } = await import(process.argv[1])
    const showToast = async ({ body }) => console.log(body.message)
    const session = { get: async () => ({}) }
    const hooks = await Cuecard({ client: { session, tui: { showToast } } })
    for (const callID of "ab") await hooks["tool.execute.before"]({ sessionID: "s", callID }, {})
    """
    node = [program("node"), "--input-type=module", "-e", script, (PLUGIN / "index.js").as_uri()]
    assert subprocess.check_output(node, text=True, env={"PATH": str(tmp_path)}) == MISSING + "\n"


@pytest.mark.parametrize(("tokens", "refused"), [(None, False), ({"total": 9}, True)])
def test_a_skill_that_gemini_took_off_the_prompt_is_the_persons_call(tokens, refused, tmp_path):
    call = {"functionCall": {"name": "activate_skill", "args": {"name": "remember"}}}
    record = {"type": "gemini", "content": [call], "tokens": tokens}
    chat = write(tmp_path / "session-1.jsonl", json.dumps(record, separators=(",", ":")) + "\n")
    hook("gemini", "BeforeAgent", prompt="Use uv.", transcript_path=str(chat))
    remember = {"command": "cuecard remember 'Use uv.'"}
    reply = hook("gemini", "BeforeTool", tool_name="run_shell_command", tool_input=remember)
    assert ("Only the user" in said(reply)) == refused
