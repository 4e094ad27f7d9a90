"""The plugin, installed by each host's own commands, and the skills that `install` brings."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from cuecard.clis import setup_of
from docs.generate import MISSING, PLUGIN
from proofs.conftest import CLIS, ROOT
from proofs.steps import DONE, QUESTION
from proofs.test_hosts import HELD, RESIDENT, assert_the_main_path, hosts, reminders  # noqa: F401

# As docs/cli-hosts.md gives them. REPO is a checkout.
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
    streamed = {"claude-code": ["--arg=--output-format=stream-json", "--arg=--verbose"]}
    steps = [{"shell": "echo a"}, {"shell": "mv data gone"}, DONE]
    requests = project.run(steps, *streamed.get(project.host, []), with_cuecard=False)
    shown = "".join(capfd.readouterr())
    (project.scratch / "shown").write_text(shown)
    assert (project.path / "gone/keep").exists()
    assert len(requests) == 3
    assert shown.count(MISSING) + requests[-1].count(MISSING) == 1
