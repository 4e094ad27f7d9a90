"""The README's first screen, from an installed cuecard in an empty home to a real Claude Code."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from cuecard.learning.passages import Source, passages_of
from proofs.conftest import CLIS, ROOT, harness
from tests.release.test_installed import repository_of_the_working_tree, uv

README = (ROOT / "README.md").read_text("utf-8")


@pytest.fixture(params=["wheel", "git"])
def programs(request, tmp_path):
    """A folder that holds only the `cuecard` program, as after `pipx install`."""
    checkout = repository_of_the_working_tree(tmp_path / "checkout")
    source = f"git+{checkout.as_uri()}"
    if request.param == "wheel":
        uv("build", "--out-dir", tmp_path / "dist", checkout)
        (source,) = tmp_path.glob("dist/*.whl")
    uv("venv", "--python", sys.executable, tmp_path / "env")
    uv("pip", "install", "--python", tmp_path / "env", source)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/cuecard").symlink_to(tmp_path / "env/bin/cuecard")
    return tmp_path / "bin"


def test_a_learned_and_a_remembered_rule_reach_the_model(programs, tmp_path):
    project, out = tmp_path / "project", tmp_path / "out"
    (out / "home").mkdir(parents=True)
    subprocess.run(["git", "init", "-q", project], check=True)
    rules = re.search(r"<!-- file: AGENTS.md -->\n```markdown\n(.*?)```", README, re.S)[1]
    (project / "AGENTS.md").write_text(rules)
    (project / "migrations").mkdir()
    (project / "migrations/0.py").touch()
    install, learn, remember = re.findall(r"(?m)^(?:\$ )?(cuecard (?:install|learn|rem).*)", README)

    def person_types(line):
        env = {"HOME": str(out / "home"), "PATH": f"{programs}:/usr/bin:/bin", "COLUMNS": "200"}
        return subprocess.check_output(shlex.split(line), cwd=project, env=env, text=True)

    def model_answers(steps, *flags):
        script = tmp_path / "steps.json"
        script.write_text(json.dumps(steps))
        folders = f"--clis={CLIS}", f"--project={project}", f"--out={out}", f"--path={programs}"
        harness("run", "claude-code", f"--script={script}", *folders, *flags)
        return (out / "requests.jsonl").read_text("utf-8")

    harness("install", CLIS, "claude-code")
    person_types(install)
    person_types("cuecard doctor")

    lint, migrations = passages_of(Source("AGENTS.md", "", rules))
    front = "name: migrations\ntriggers: [{kind: edit, path_pattern: './migrations/*'}]"
    card = f"---\n{front}\n---\n> {migrations.text}\nPlease add a new migration.\n"
    entries = [{"id": lint.id, "keep": True}, {"id": migrations.id, "reminders": [card]}]
    learner = tmp_path / "learner"
    learner.write_text(f"#!/bin/sh\nexec {learn}\n")
    learner.chmod(0o755)
    model_answers([{"say": json.dumps({"passages": entries})}], f"--instead={learner}")
    person_types("cuecard learn --check")
    person_types(remember)

    commit = "git add -A && git -c user.name=a -c user.email=a@example.com commit -m Refunds"
    steps = [{"write": "migrations/1.py", "content": "x = 1\n"}]
    seen = model_answers([*steps, {"shell": "git stash"}, {"shell": commit}])
    shown = re.search(r"```text\n(.*?)\n```", README, re.S)[1]
    assert all(line in seen for line in shown.splitlines())
    assert "Please add a new migration." in seen
    assert "The user asked you to remember:" in seen
    assert not any((project / ".git/refs/heads").iterdir())  # the commit did not run
    for report in ("cuecard replay", "cuecard log"):
        assert shown.splitlines()[1] in person_types(report)
