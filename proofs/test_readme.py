"""The README's first screen, from an installed cuecard in an empty home to a real Claude Code."""

import json
import re
import shlex
import subprocess
import sys

import pytest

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


def test_a_rule_of_agents_md_holds_a_commit(programs, tmp_path):
    project, out = tmp_path / "project", tmp_path / "out"
    (out / "home").mkdir(parents=True)
    subprocess.run(["git", "init", "-q", project], check=True)
    rules = re.search(r"<!-- file: AGENTS.md -->\n```markdown\n(.*?)```", README, re.S)[1]
    (project / "AGENTS.md").write_text(rules)

    def person_types(line):
        env = {"HOME": str(out / "home"), "PATH": f"{programs}:/usr/bin:/bin", "COLUMNS": "200"}
        return subprocess.check_output(shlex.split(line), cwd=project, env=env, text=True)

    install, learn, replay = re.findall(r"^\$ (cuecard .*)", README, re.M)[:3]
    person_types(install)
    person_types(learn)
    person_types("cuecard doctor")

    commit = "git add -A && git -c user.name=a -c user.email=a@example.com commit -m Refunds"
    steps = [{"write": "refunds.py", "content": "x = 1\n"}, {"shell": commit}]
    (tmp_path / "steps.json").write_text(json.dumps(steps))
    harness("install", CLIS, "claude-code")
    folders = f"--clis={CLIS}", f"--project={project}", f"--out={out}", f"--path={programs}"
    cue = "> Run `make lint` before you commit. (AGENTS.md:1)"
    harness("run", "claude-code", f"--script={tmp_path}/steps.json", *folders, f"--expect={cue}")

    assert not any((project / ".git/refs/heads").iterdir())  # the commit did not run
    assert cue in person_types(replay)
    assert cue in person_types("cuecard log")
