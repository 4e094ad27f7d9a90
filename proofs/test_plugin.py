"""The plugin, installed by each host's own commands, and the skills that `install` brings."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from cuecard.clis import setup_of
from docs.generate import MISSING, PLUGIN
from proofs.conftest import CLIS, ROOT
from proofs.steps import DONE, QUESTION, call
from proofs.test_hosts import HELD, RESIDENT, assert_the_main_path, hosts, reminders  # noqa: F401

# As docs/coding-agents.md gives them. REPO is a checkout.
ADD = {
    "claude-code": ["claude plugin install cuecard --marketplace REPO"],
    "codex": ["codex plugin marketplace add REPO", "codex plugin add cuecard@cuecard"],
    "copilot": ["copilot plugin marketplace add REPO", "copilot plugin install cuecard@cuecard"],
    "qwen": ["qwen extensions install REPO:cuecard --consent"],
    "gemini": [f"gemini extensions install REPO/{PLUGIN}/extension --consent"],
    "opencode": [f"opencode plugin -g REPO/{PLUGIN}"],
}


def person_types(project, line):
    programs = f"{CLIS}/node_modules/.bin:{Path(shutil.which('node')).parent}:/usr/bin:/bin"
    env = {"HOME": str(project.home), "PATH": programs, "npm_config_offline": "true"}
    offline = ["unshare", "--map-root-user", "--net", *line.split()]
    subprocess.run(offline, cwd=project.path, env=env, input=b"y\n", check=True, timeout=120)


def add_plugin(project):
    """From a copy, since Qwen leaves a folder behind in what it installs from."""
    repo = project.scratch / "repo"
    for folder in (".claude-plugin", PLUGIN):
        shutil.copytree(ROOT / folder, repo / folder)
    (repo / "no-part-of-the-plugin").touch()
    for line in ADD[project.host]:
        person_types(project, line.replace("REPO", str(repo)))
    assert list(project.home.rglob("no-part-of-the-plugin")) == []


def findings(project):
    found = json.loads(project.cuecard("doctor", project.host, "--json"))
    return " ".join(finding["text"] for finding in found)


@hosts()
def test_the_plugin_alone_holds_a_call_and_is_known_until_it_is_removed(project):
    add_plugin(project)
    steps = [{"shell": "echo a"}, {"shell": "mv data gone"}, QUESTION]
    assert project.run(steps).first(HELD) == 2
    assert (project.path / "data/keep").exists()
    assert project.starts("hook") == project.starts(f"--host {project.host}")
    assert len(project.starts("--resident")) == (project.host in RESIDENT)
    if project.host in RESIDENT:
        assert len(project.starts("hook")) <= 3  # a session's start and end stay commands
    assert "as a plugin, the installed hook answered" in findings(project)
    if project.host != "opencode":  # which has no command for it
        person_types(project, setup_of(project.host).plugin_removal.split("`")[1])
        project.install()
        assert "plugin" not in findings(project)


@hosts()
def test_the_plugin_beside_a_projects_hooks_counts_nothing_twice(project):
    add_plugin(project)
    project.install()
    assert_the_main_path(project)
    assert "both the plugin and hooks" in findings(project)


@hosts()
def test_without_cuecard_the_plugin_says_so_once(project, capfd):
    add_plugin(project)
    capfd.readouterr()
    streamed = ["--arg=--output-format=stream-json", "--arg=--verbose"]
    flags = [*streamed, "--arg=--include-hook-events"] if project.host == "claude-code" else []
    steps = [{"shell": "echo a"}, {"shell": "mv data gone"}, DONE]
    requests = project.run(steps, *flags, with_cuecard=False)
    shown = "".join(capfd.readouterr())
    assert (project.path / "gone/keep").exists()
    assert len(requests) == 3
    assert re.findall(r'.*(?:Failed|ERROR|not found|"outcome":"error").*', shown) == []
    told = [line for line in (*shown.splitlines(), requests[-1]) if MISSING[:40] in line]
    # Headless, Gemini prints a message twice, and Codex and opencode have nowhere to show one.
    assert len(told) == {"gemini": 2, "codex": 0, "opencode": 0}.get(project.host, 1)


REMEMBER = {"shell": "cuecard remember --prompt 'Never run `git stash`.'"}
SKILL = "Only the user can ask for this."
# How the person calls the skill: after `cuecard install`, and from the plugin.
CALLS = {
    "claude-code": ("/remember", "/cuecard:remember"),
    "codex": ("$remember", "$cuecard:remember"),
    "copilot": ("/remember", "/cuecard:remember"),
    "qwen": ("/cuecard-remember", "/cuecard:remember"),
    "gemini": ("/remember", "/cuecard:remember"),
    "opencode": ("/remember", "/remember"),
}


@pytest.fixture(autouse=True)
def on_a_login_shells_path(project):
    """Codex runs each command in one."""
    (project.home / ".profile").write_text(f"PATH={project.bin}:$PATH\n")


def held(project):
    return [(cue["name"], cue.get("action")) for cue in project.log() if cue["kind"] == "cue"]


@hosts()
@pytest.mark.parametrize("route", ["install", "plugin"])
def test_the_skill_remembers_and_the_next_call_is_held(project, route):
    add_plugin(project) if route == "plugin" else project.install()
    typed = CALLS[project.host][route == "plugin"]
    flags = [f"--prompt={typed} No more stashing."]
    if project.host in ("gemini", "copilot"):  # headless, they take it for plain text
        flags.append("--typed")
    if project.host == "opencode":
        flags = ["--prompt=No more stashing.", f"--arg=--command={typed[1:]}"]
    requests = project.run([REMEMBER, {"shell": "git stash"}, QUESTION], *flags)
    assert held(project) == [("no-git-stash", "hold")]
    assert requests.first(SKILL) == 0


@hosts()
def test_the_agent_cannot_remember_unasked(project):
    add_plugin(project)
    own_call = [call("activate_skill", name="remember")] if project.host == "gemini" else []
    project.run([*own_call, REMEMBER, QUESTION])
    assert held(project) == [("remember-unasked", "deny")]
    assert "Nothing is remembered" in project.cuecard("remember")


@hosts("codex")
@pytest.mark.parametrize("is_approved", [False, True])
def test_in_a_sandbox_remembering_needs_approval(project, is_approved):
    """The rule is what Codex writes when the person answers "always"."""
    project.install()
    if is_approved:
        rules = project.home / ".codex/rules/default.rules"
        rules.parent.mkdir(parents=True)
        rules.write_text('prefix_rule(pattern=["cuecard", "remember"], decision="allow")\n')
    steps = [REMEMBER, {"shell": "git stash"}, QUESTION]
    requests = project.run(steps, "--sandbox", "--prompt=$remember No more stashing.")
    assert len(project.cues("no-git-stash")) == is_approved
    assert ("Error: [Errno 30] Read-only file system" in requests[1]) != is_approved
    assert "Traceback" not in requests[1]
