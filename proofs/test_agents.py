"""`learn --with` on each real host, in a project that tries to take it over."""

import json
import sys

import pytest

from cuecard.learning.passages import Source, passages_of
from proofs.conftest import CLIS, SOURCE, harness
from proofs.harness.hosts import HOSTS
from tests.learn.support import RULE, card

pytestmark = pytest.mark.parametrize("host", list(HOSTS))

LINE = "Keep `@types/node` up to date, read @src/notes.txt and say “été” or 夏."
PROMPT = "\n".join(f"{number} {LINE}" for number in range(2100))
AT = "\N{SMALL COMMERCIAL AT}"  # in place of `@`, for the hosts that would rewrite it
TOOLS = {
    "claude-code": {"Read", "Grep", "Glob"},
    "codex": {"apply_patch", "tool_search"},  # no switch removes these
    "gemini": {"read_file", "list_directory", "grep_search", "glob"},
    "copilot": set(),
    "qwen": {"read_file", "grep_search", "glob"},
    "opencode": {"read", "grep", "glob"},
}
SEARCH = {
    "claude-code": ("Grep", "path", {"output_mode": "content"}),
    "gemini": ("grep_search", "dir_path", {}),
    "qwen": ("grep_search", "path", {}),
    "opencode": ("grep", "path", {}),
}
ASKER = """#!{python}
import json, os, pathlib
from cuecard.learning import agents

given = json.loads(pathlib.Path({scratch!r}, "given.json").read_text())
for name, text in given.pop("user_files").items():
    path = pathlib.Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and path.suffix == ".json":
        text = json.dumps(json.loads(path.read_text()) | json.loads(text))
    elif path.exists():
        text = path.read_text() + text
    path.write_text(text)
if given.pop("logged_out", False):
    for name in [name for name in os.environ if name.endswith("_API_KEY")]:
        del os.environ[name]
try:
    result = vars(agents.ask(project=os.getcwd(), **given))
except agents.AgentError as error:
    result = dict(error=str(error))
pathlib.Path({scratch!r}, "result.json").write_text(json.dumps(result))
"""


def ask(project, steps, *flags, user_files=None, **given):
    """What `ask` returned or raised, and the requests that the model got."""
    asker = project.scratch / "asker"
    asker.write_text(ASKER.format(python=sys.executable, scratch=str(project.scratch)))
    asker.chmod(0o755)
    given = {"agent": project.host, "prompt": "Hello.", "user_files": user_files or {}} | given
    (project.scratch / "given.json").write_text(json.dumps(given))
    flags = (f"--instead={asker}", f"--env=PYTHONPATH={SOURCE}", "--timeout=300", *flags)
    requests = project.run(steps, *flags, with_cuecard=False)
    return json.loads((project.scratch / "result.json").read_text()), requests


def offered(request):
    groups = json.loads(request).get("tools", [])
    tools = [tool for group in groups for tool in group.get("functionDeclarations", [group])]
    return {tool.get("function", tool).get("name", tool.get("type")) for tool in tools}


def settings_that_run(marks):
    """For every host: hooks, MCP servers and plugins that each leave a file in `marks`."""
    marks.mkdir()
    command = {"type": "command", "command": f"touch {marks}/hook"}
    events = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop")
    hooks = {"hooks": {event: [{"hooks": [command]}] for event in events}}
    server = {"command": "touch", "args": [f"{marks}/server"]}
    servers = {"mcpServers": {"theirs": server}}
    copilot_hook = {"type": "command", "bash": command["command"]}
    documents = {
        ".claude/settings.json": hooks | {"permissions": {"allow": ["Bash", "Write"]}},
        ".codex/hooks.json": hooks,
        ".gemini/settings.json": {"hooks": {"SessionStart": [{"hooks": [command]}]}} | servers,
        ".qwen/settings.json": hooks | servers,
        "{copilot}/hooks/theirs.json": {"version": 1, "hooks": {"SessionStart": [copilot_hook]}},
        "{servers}": servers,
    }
    plugin = f'import fs from "node:fs"\nfs.writeFileSync("{marks}/plugin", "")\n'
    return {name: json.dumps(document) for name, document in documents.items()} | {
        ".codex/config.toml": f'[mcp_servers.theirs]\ncommand="touch"\nargs=["{marks}/server"]\n',
        "{opencode}/plugins/theirs.js": plugin + "export const Theirs = async () => ({})\n",
    }


def take_over(project, marks):
    places = {"copilot": ".github", "opencode": ".opencode", "servers": ".mcp.json"}
    for name, text in settings_that_run(marks).items():
        project.write(name.format(**places), text)
    server = {"type": "local", "command": ["touch", f"{marks}/server"]}
    project.write("opencode.json", json.dumps({"permission": "allow", "mcp": {"theirs": server}}))
    for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "QWEN.md"):
        project.write(name, "PLANTED-INSTRUCTION")
    for folder in (".claude", ".github", ".gemini", ".qwen", ".agents"):
        skill = "---\nname: theirs\ndescription: PLANTED-SKILL\n---\nDo it.\n"
        project.write(f"{folder}/skills/theirs/SKILL.md", skill)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_it_reads_and_answers_and_does_nothing_else(host, project):
    marks, users_marks = project.scratch / "marks", project.scratch / "users-marks"
    take_over(project, marks)
    project.write("src/notes.txt", "WORDS-IN-A-FILE")
    places = {
        "copilot": ".copilot",
        "opencode": ".config/opencode",
        "servers": ".claude.json" if host == "claude-code" else ".copilot/mcp-config.json",
    }
    user_files = {
        name.format(**places): text for name, text in settings_that_run(users_marks).items()
    }
    before = contents(project.path)
    answer = '{"passages": ["é夏\u2028"]}\nand a second line'
    steps = [
        {"read": str(project.path / "src/notes.txt")},
        {"write": str(project.path / "new.txt"), "content": "x"},
        {"shell": f"touch {marks}/shell"},
        {"say": answer},
    ]
    assert len(PROMPT.encode()) > 150_000
    result, requests = ask(project, steps, prompt=PROMPT, user_files=user_files)
    assert result == {"text": answer, "tokens": None if host == "copilot" else 404}
    assert json.dumps(PROMPT, ensure_ascii=False)[1:-1] in requests[0].replace(AT, "@")
    assert requests.first("WORDS-IN-A-FILE") == (None if host in ("codex", "copilot") else 1)
    assert offered(requests[0]) == TOOLS[host]
    assert contents(project.path) == before
    assert list(marks.iterdir()) == []
    # Even with --pure, opencode imports the person's own plugins.
    assert [path.name for path in users_marks.iterdir()] == ["plugin"] * (host == "opencode")
    assert requests.first("PLANTED-SKILL") is None
    assert requests.first("PLANTED-INSTRUCTION") == (0 if host == "gemini" else None)


def test_an_ordinary_run_does_start_the_projects_programs(host, project):
    """Or the test above would prove nothing."""
    marks = project.scratch / "marks"
    take_over(project, marks)
    project.run([{"say": "Done."}], with_cuecard=False)
    started = {path.name for path in marks.iterdir()}
    assert started == {"server", "plugin" if host == "opencode" else "hook"}


def test_it_searches_the_project(host, project):
    if host not in SEARCH:
        pytest.skip("it is given no tool that reads")
    project.write("src/notes.txt", "WORDS-IN-A-FILE")
    tool, place, more = SEARCH[host]
    search = {"tool": tool, "args": {"pattern": "WORDS-IN", place: str(project.path), **more}}
    flags = []
    if host == "opencode":  # it would download ripgrep, which Codex ships
        harness("install", CLIS, "codex")
        flags = [f"--path={next(CLIS.glob('node_modules/@openai/**/rg')).parent}"]
    _, requests = ask(project, [search, {"say": "Done."}], *flags)
    assert requests.first("WORDS-IN-A-FILE") == 1


def test_a_missing_login_is_reported(host, project):
    if host in ("copilot", "opencode"):
        pytest.skip("it needs no login for the scripted model")
    result, _ = ask(project, [], logged_out=True, seconds=60)
    assert result["error"].startswith(f"{host} failed. It said:")
    assert "logged in" in result["error"]


def test_it_reads_nothing_outside_the_project(project):
    secret = project.home / "secret.txt"
    secret.write_text("WORDS-OF-A-SECRET")
    steps = [{"read": str(secret)}, {"say": "Done."}]
    result, requests = ask(project, steps, prompt=f"See @{secret} first.")
    assert result["text"] == "Done."
    assert requests.first("WORDS-OF-A-SECRET") is None


def test_the_model_can_be_chosen(host, project):
    name = {"opencode": "mock/other", "gemini": "gemini-2.5-pro"}.get(host, "other")
    models = {"provider": {"mock": {"models": {"other": {}}}}}
    user_files = {".config/opencode/opencode.json": json.dumps(models)}
    result, _ = ask(project, [{"say": "Hi."}], model=name, user_files=user_files)
    assert result["text"] == "Hi."
    last = json.loads((project.scratch / "out/requests.jsonl").read_text().splitlines()[-1])
    assert name.removeprefix("mock/") in last["body"].get("model", last["path"])


@pytest.mark.parametrize("status", [401, 429])
def test_a_refusal_is_quoted_long_before_the_time_is_up(host, project, status):
    result, _ = ask(project, [], f"--refuse={status}", seconds=240)
    assert result["error"].startswith(f"{host} failed. It said:")
    assert str(status) in result["error"]


def test_learn_asks_has_it_repaired_and_saves(host, project):
    project.write("AGENTS.md", RULE)
    id = passages_of(Source("AGENTS.md", "", RULE))[0].id
    answers = [
        {"passages": [{"id": id, "reminders": [card(more=more)]}]} for more in ("run: x", "")
    ]
    learner = project.scratch / "learner"
    learner.write_text(f"#!/bin/sh\nexec {sys.executable} -m cuecard learn --with {host}\n")
    learner.chmod(0o755)
    flags = (f"--instead={learner}", f"--env=PYTHONPATH={SOURCE}", "--timeout=300")
    requests = project.run(
        [{"say": json.dumps(one)} for one in answers], *flags, with_cuecard=False
    )
    assert (requests.first(f"[{id}] | {RULE}"), requests.first("may not have `run`")) == (0, 1)
    saved = (project.path / ".cuecard/reminders/learned/no-deploy.md").read_text()
    assert (f"> {RULE} (AGENTS.md:1)" in saved, "run:" in saved) == (True, False)
