"""What a release's `install` wrote still runs, and can be upgraded and uninstalled."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from cuecard.clis import setup_of
from cuecard.installing.folder import Receipt
from tests.conftest import program
from tests.release import files
from tests.support import cli, reminder

INSTALLS = sorted(files.HERE.glob("v*/installs/*.json"))
# As opencode calls a plugin after a tool. The plugin adds the cues to the output.
CALL_PLUGIN = """
const { Cuecard } = await import(process.argv[1])
const client = { session: { get: async () => ({}) } }
const hooks = await Cuecard({ client, directory: process.cwd() })
const input = { sessionID: "s", tool: "write", args: { filePath: "a.txt" } }
const output = { output: "Written." }
await hooks["tool.execute.after"](input, output)
process.stdout.write(output.output, () => process.exit())
"""


@pytest.fixture(params=INSTALLS, ids=lambda path: f"{path.parts[-3]}-{path.stem}")
def install(request, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    as_stored = json.loads(request.param.read_bytes())
    files.put_back(files.moved(as_stored["after"], files.local))
    return files.load(request.param)


def settings():
    return files.present(".", Path.home())


def output_of(words, given=""):
    return subprocess.run(words, input=given, capture_output=True, text=True, check=True).stdout


def after_an_edit(host, is_users):
    """What the installed hook answers, when it is called as the host would."""
    setup = setup_of(host)
    folder = Path(setup.settings_folder(None if is_users else os.getcwd()))
    if host == "opencode":
        plugin = (folder / setup.hooks_file).rename(folder / "plugin.mjs")
        node = [program("node"), "--input-type=module", "-e", CALL_PLUGIN]
        return output_of([*node, plugin.as_uri()])
    payload = setup.sample_edit(os.getcwd(), "a.txt")
    plugin = folder / "skills/cuecard-hooks/.claude-plugin/plugin.json"
    wiring = json.loads((plugin if plugin.exists() else folder / setup.hooks_file).read_bytes())
    (entry,) = wiring["hooks"][payload["hook_event_name"]]
    (hook,) = entry.get("hooks", [entry])
    if hook.get("type") != "mcp_tool":
        line = hook.get("command") or hook["bash"]
        return output_of([program("sh"), "-c", line], json.dumps(payload))

    if host == "codex":
        servers = tomllib.loads((folder / "config.toml").read_text("utf-8"))["mcp_servers"]
    else:
        servers = (
            wiring.get("mcpServers") or json.loads(Path(".mcp.json").read_bytes())["mcpServers"]
        )
        payload["tool_input"] = json.dumps(payload["tool_input"])  # it sends only text
    server = servers[hook["server"].rpartition(":")[2]]
    params = {
        "name": hook["tool"],
        "arguments": {key: payload.get(key, "") for key in hook["input"]},
    }
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return output_of([server["command"], *server["args"]], json.dumps(call) + "\n")


def test_the_hook_runs_as_it_was_installed(install):
    reminder("edited")
    assert "Mind edited." in after_an_edit(install["words"][0], "--user" in install["words"])


def test_a_receipt_knows_the_files_that_it_was_written_for(install):
    """If not, `uninstall` would take its other way, and the recorded one would go untested."""
    words = install["words"]
    folder = setup_of(words[0]).settings_folder(None if "--user" in words else os.getcwd())
    receipt = Receipt(folder)
    for name in receipt.edited_files():
        text = Path(folder, name).read_bytes().decode()
        assert receipt.undone(name, text) != text


def uninstall(words):
    assert cli("uninstall", words[0], *{"--user"}.intersection(words)).exit_code == 0


def test_uninstall_puts_back_what_was_there(install):
    uninstall(install["words"])
    assert settings() == install["before"]


def test_an_upgrade_gives_what_a_fresh_install_does(install):
    words = install["words"]
    assert cli("install", *words).exit_code == 0
    upgraded = settings()
    uninstall(words)
    assert settings() == install["before"]
    cli("install", *words)
    assert meanings(settings()) == meanings(upgraded)


def meanings(found):
    """The order of a file's keys may differ."""
    parsers = {".json": json.loads, ".toml": tomllib.loads, ".js": str, ".md": str}
    return {path: parsers[Path(path).suffix]("\n".join(lines)) for path, lines in found.items()}
