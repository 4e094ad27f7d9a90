"""Run the installed hook as a host does: a new process for each event."""

import atexit
import functools
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support import ROOT

CODE = "def total(items):\n    return sum(item.price for item in items)\n"
EDIT = ("Edit", {"file_path": "src/app.py", "old_string": "pass", "new_string": CODE})
COMMAND = ("Bash", {"command": "git status"})
_numbers = itertools.count()


@functools.cache
def install():
    """An environment of its own: the start-up files of other packages would flatter the ratios."""
    scratch = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, scratch)
    uv, python = [sys.executable, "-m", "uv", "--quiet"], scratch / "env/bin/python"
    create = ["venv", "--no-project", "--python", sys.executable, scratch / "env"]
    subprocess.run([*uv, *create], check=True)
    options = ["--compile-bytecode", "--refresh-package", "cuecard", "--python", python]
    subprocess.run([*uv, "pip", "install", *options, f"{ROOT}[syntax]"], check=True)
    hook = [python.with_name("cuecard"), "hook", "--host", "claude-code", "--todo-tool"]
    return python, hook


def event(project, name, session="s", **fields):
    common = {"session_id": session, "cwd": str(project), "permission_mode": "default"}
    return {**common, "hook_event_name": name, **fields}


def after(project, call, session="s"):
    """Each has an id and a result of its own, so that none looks like a repeat."""
    (tool, given), number = call, next(_numbers)
    fields = {"tool_use_id": f"call-{number}", "tool_response": f"result {number}"}
    return event(project, "PostToolUse", session, tool_name=tool, tool_input=given, **fields)


def timed(command, project, payload=None):
    """The seconds that a process took, and what it printed."""
    unset = ("PYTHONDONTWRITEBYTECODE", "PYTHONPATH")
    env = {name: value for name, value in os.environ.items() if name not in unset}
    data = json.dumps(payload).encode()
    start = time.perf_counter()
    done = subprocess.run(
        command, input=data, cwd=project, env=env, capture_output=True, check=True
    )
    return time.perf_counter() - start, done.stdout.decode()


def seconds(command, project, payload=None):
    """For a call that must go well: a hook that fails early would look fast."""
    taken, printed = timed(command, project, payload)
    assert "systemMessage" not in printed, printed
    return taken
