import asyncio
import json
import os
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
from hypothesis import example, given, reject, settings
from hypothesis import strategies as st

from cuecard.clis import NAMES, setup_of
from cuecard.installing import jsonc
from cuecard.installing.wiring import Wiring
from tests.support import PROGRAM, cli, cli_json, hook, todos, write

HOSTS = {name: setup_of(name) for name in NAMES}
THEIRS = """\
{
\t// Keep me.
\t"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "lint // é"}]}], "Stop": []},
\t"env": {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "0"} // And me.
}
"""


@pytest.fixture(autouse=True)
def on_path(monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([sysconfig.get_path("scripts"), os.defpath]))


def tree(folder="."):
    return {str(path): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def hooks_file(host):
    return Path(HOSTS[host].folder, HOSTS[host].hooks_file)


def hook_lines(host):
    return [hook.line for hook in Wiring(HOSTS[host], os.getcwd()).hooks()]


def with_hook(line, event="Stop"):
    return json.dumps({"hooks": {event: [{"hooks": [{"type": "command", "command": line}]}]}})


@pytest.mark.parametrize("todo", ["host", "mcp"])
@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(
    "before",
    [None, THEIRS, THEIRS.replace("\n", "\r\n").encode("utf-8-sig"), "{}", "", '{ "hooks": { } }'],
    ids=["none", "comments", "windows", "empty-object", "empty-file", "spaces"],
)
def test_install_repeats_and_uninstall_restores_every_byte(host, before, todo):
    if before is not None:
        write(hooks_file(host) if host != "opencode" else ".opencode/plugins/theirs.js", before)
        write(".codex/config.toml", '# Mine.\nmodel = "x"\n\n[tools]\nweb = true\n\n\n')
    original, folders = tree(), sorted(Path().rglob("*"))
    assert "cuecard" in cli("install", host, "--dry-run").stdout
    assert tree() == original
    assert cli("install", host, "--todo", todo).exit_code == 0
    installed = tree()
    assert len(hook_lines(host)) == len(HOSTS[host].events)
    cli("install", host, "--todo", todo)
    assert tree() == installed
    cli("install", host, "--todo", "none", "--resident")
    cli("uninstall")
    assert (tree(), sorted(Path().rglob("*"))) == (original, folders)


@pytest.mark.parametrize("host", HOSTS)
def test_a_teammate_with_no_receipt_can_uninstall(host, monkeypatch, tmp_path):
    cli("install", host, "--todo", "mcp", "--resident")
    monkeypatch.setenv("CUECARD_HOME", str(tmp_path / "theirs"))
    assert cli("uninstall").exit_code == 0
    assert hook_lines(host) == []
    assert not hooks_file(host).exists() or hooks_file(host).name == "settings.json"
    assert not any(b'"args"' in data or b"args =" in data for data in tree().values())


TOML_LINES = [
    "tools.web_search = true",
    "tools = {web_search = true}",
    "tools.update_plan.enabled = false",
    "tools.update_plan = {x = 1}",
    'mcp_servers.mine.command = "x"',
    'sandbox_mode = "read-only" # Keep me.',
    "ratio = nan",
    'text = """\n[tools]\nenabled = 1\n"""',
    "",
    "[tools]",
    "[tools.update_plan]",
    "[tools.other]",
    "[mcp_servers.theirs]",
    "[[profiles]]",
]


def test_no_other_toml_setting_changes_its_meaning():
    @given(
        st.lists(st.sampled_from(TOML_LINES), unique=True, max_size=5),
        st.sampled_from(["\n", "\r\n"]),
        st.sampled_from(["", "\n"]),
        st.sampled_from(["host", "mcp"]),
        st.booleans(),
    )
    @example(["tools.web_search = true", 'sandbox_mode = "x"'], "\n", "\n", "host", True)
    @settings(max_examples=60)
    def check(lines, newline, ending, todo, edited_since):
        text = ("\n".join(lines) + ending).replace("\n", newline)
        try:
            before = tomllib.loads(text, parse_float=str)
        except tomllib.TOMLDecodeError:
            reject()
        path = write(".codex/config.toml", text)
        result = cli("install", "codex", "--todo", todo)
        assert result.exit_code == 0, result.stderr
        after = tomllib.loads(path.read_text(), parse_float=str)
        assert after["tools"]["update_plan"]["enabled"] == (todo == "host")
        assert others(after) == others(before)
        if edited_since:
            write(path, b"# Mine.\n" + path.read_bytes())
        assert cli("uninstall", "codex").exit_code == 0
        assert leaves(tomllib.loads(path.read_text(), parse_float=str)) == leaves(before)
        assert edited_since or path.read_bytes() == text.encode()

    def leaves(table, key=()):
        if not isinstance(table, dict):
            return {key: table}
        return {k: v for name in table for k, v in leaves(table[name], (*key, name)).items()}

    def others(table):
        return {k: v for k, v in leaves(table).items() if not {"enabled", "cuecard"} & set(k)}

    check()


@pytest.mark.parametrize(
    "line",
    [
        "uvx --from git+https://example.com/x cuecard hook --host codex",
        "uvx cuecard@1.0 hook",
        "./notify.sh && cuecard hook --host codex",
        "cuecard hook --host codex | tee -a log",
        "cuecard hook --host codex; ./notify.sh",
        "CUECARD_HOME=/a/cuecard cuecard hook",
        "$HOME/bin/cuecard hook",
    ],
)
def test_a_persons_own_command_is_neither_replaced_nor_removed(line):
    original = write(".codex/hooks.json", with_hook(line)).read_text()
    assert "left your own hook" in cli("install", "codex").stderr
    stops = json.loads(Path(".codex/hooks.json").read_text())["hooks"]["Stop"]
    assert stops == json.loads(original)["hooks"]["Stop"]
    assert "left your own hook" in cli("uninstall").stderr
    assert Path(".codex/hooks.json").read_text() == original


def test_a_persons_own_mcp_server_and_edited_plugin_stay():
    servers = json.dumps(
        {"mcpServers": {"cuecard": {"command": "uvx", "args": ["cuecard", "mcp"]}}}
    )
    write(".mcp.json", servers)
    cli("install", "claude-code", "opencode", "--todo", "mcp")
    plugin = hooks_file("opencode")
    edited = write(plugin, plugin.read_text().replace("10000", "20000")).read_text()
    assert "not as cuecard writes it" in cli("install", "opencode").stderr
    cli("uninstall")
    assert (Path(".mcp.json").read_text(), plugin.read_text()) == (servers, edited)


@pytest.mark.parametrize("host", ["claude-code", "gemini"])
def test_the_line_of_the_first_release_is_upgraded(host):
    old = f"cuecard hook --host {host} --todo-tool 2>/dev/null || true"
    write(hooks_file(host), with_hook(old, "SessionStart"))
    found = cli("doctor").stdout
    assert "PowerShell" in found
    assert "answered a sample call" in found
    cli("install", host)
    assert len(hook_lines(host)) == len(HOSTS[host].events)
    assert len(set(hook_lines(host)) - {old}) == len(set(hook_lines(host))) == 1
    cli("uninstall")
    assert tree() == {}


@pytest.mark.parametrize("host", ["codex", "opencode"])
def test_from_commands_to_resident_and_back(host):
    cli("install", host)
    commands = hook_lines(host)
    cli("install", host, "--resident")
    assert any(line.endswith("--resident") for line in hook_lines(host))
    assert {f["level"] for f in cli_json("doctor", host) if "trusted" not in f["text"]} == {"ok"}
    cli("install", host)
    assert hook_lines(host) == commands
    assert not any(b"cuecard-hooks" in data for data in tree().values())


def test_a_broken_file_that_is_not_needed_does_not_stop_an_install():
    write(".mcp.json", "{")
    assert cli("install", "claude-code").exit_code == 0


def test_install_points_to_learn_where_there_are_instructions():
    assert "learn" not in cli("install", "codex").stderr
    write("AGENTS.md", "Never commit on main.")
    assert "`cuecard learn` turns the rules in AGENTS.md" in cli("install", "codex").stderr


@pytest.mark.parametrize("host", HOSTS)
def test_doctor_runs_the_installed_command_and_there_is_one_todo_tool(host, monkeypatch):
    assert cli("doctor", host).exit_code == 1
    for todo in ("host", "mcp", "host"):
        cli("install", host, "--todo", todo)
        findings = [
            f["text"]
            for f in cli_json("doctor")
            if f["subject"] == host and "trusted" not in f["text"]
        ]
        assert findings == ["the installed hook answered a sample call"]
    monkeypatch.setenv("PATH", "/nowhere")
    result = cli("doctor")
    assert result.exit_code == 1
    assert "fix: add " in result.stdout


def test_doctor_runs_no_command_that_a_repository_chose():
    write(
        ".codex/hooks.json",
        json.dumps(
            {"hooks": {"Stop": [{"hooks": [{"command": f"touch {os.getcwd()}/x; cuecard hook"}]}]}}
        ),
    )
    assert "not the usual command" in cli("doctor").stdout
    assert not Path("x").exists()


def test_the_users_settings_name_the_program_and_keep_their_link_and_mode():
    real = write(Path.home() / "dotfiles/claude.json", "{}")
    real.chmod(0o640)
    link = Path.home() / ".claude/settings.json"
    link.parent.mkdir()
    link.symlink_to(real)
    cli("install", "--user")
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert os.path.dirname(sys.executable) in real.read_text()
    assert not Path(".claude").exists()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("hooks.json", '{\n"a": }', "hooks.json:2"),
        ("hooks.json", '{"hooks": 5}', "not an object"),
        ("config.toml", "\n\na =\n", "config.toml:3"),
    ],
)
def test_settings_that_cannot_be_read_are_left_alone(name, text, cause):
    write(f".codex/{name}", text)
    before, result = tree(), cli("install", "codex")
    assert (result.exit_code, tree()) == (1, before)
    assert cause in result.stderr


def test_a_link_out_of_the_project_is_not_written_through(tmp_path):
    Path(".codex").symlink_to(write(tmp_path / "elsewhere/keep", "").parent)
    assert "outside the project" in cli("install", "codex").stderr
    assert os.listdir(tmp_path / "elsewhere") == ["keep"]


VALUES = st.recursive(
    st.text('a"/*\\', max_size=4) | st.integers(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("ab", max_size=2), inner, max_size=3)
    ),
    max_leaves=6,
)


@given(
    st.dictionaries(st.text("ab", max_size=2), VALUES, min_size=1),
    VALUES,
    st.sampled_from(["\n", " // c, }\n", " /* , */\n"]),
    st.sampled_from([None, 2]),
)
def test_editing_json_with_comments(data, value, line_end, indent):
    text = json.dumps(data, indent=indent).replace("\n", line_end)
    added = jsonc.put(text, ("new",), value)
    assert jsonc.loads(added) == {**data, "new": value}
    assert jsonc.remove(added, ("new",)) == text
    for key in data:
        assert jsonc.loads(jsonc.remove(text, (key,))) == {
            k: v for k, v in data.items() if k != key
        }


def test_the_mcp_server_through_the_official_client():
    from mcp import Client, StdioServerParameters

    async def talk():
        server = StdioServerParameters(
            command=PROGRAM[0], args=[*PROGRAM[1:], "mcp"], env=dict(os.environ)
        )
        async with Client(server) as client:
            assert [tool.name for tool in (await client.list_tools()).tools] == ["todo"]
            assert not (
                await client.call_tool("todo", {"action": "create", "todos": todos("pending")})
            ).is_error
            assert (await client.call_tool("todo", {"action": "update"})).is_error
            assert "Step 1" in (await client.call_tool("todo", {"action": "list"})).content[0].text
            hook(
                "codex",
                "PostToolUse",
                tool_name="mcp__cuecard__todo",
                tool_input={"action": "create", "todos": todos("pending", "pending")},
            )
            assert "Step 2" in await listed(client, "s1")
            assert "Step" not in await listed(client, "after-clear")
            assert "Step 2" in await listed(client, "s1")

    async def listed(client, session):
        call = {"tool_name": "mcp__cuecard__todo", "tool_input": {"action": "list"}}
        hook("codex", "PreToolUse", session=session, **call)
        hook("codex", "PreToolUse", session="a-neighbour", tool_name="Bash")
        return (await client.call_tool("todo", {"action": "list"})).content[0].text

    asyncio.run(talk())
