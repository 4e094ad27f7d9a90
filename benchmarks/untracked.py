"""A hook before a discard, among many untracked files, beside `git status` on the same files."""

import subprocess
from statistics import median

from benchmarks.hook_process import event, install, seconds, timed
from tests.support import write

ROUNDS = 7
DISCARD = {"tool_name": "Bash", "tool_input": {"command": "git clean -fd"}}


def one_round(hook, project, session):
    status = seconds(["git", "status", "--porcelain", "-uall"], project)
    prompt = seconds(hook, project, event(project, "UserPromptSubmit", session, prompt="Tidy up."))
    discard, reply = timed(hook, project, event(project, "PreToolUse", session, **DISCARD))
    assert "has not run" in str(reply)
    return status, prompt, discard


def run(scratch, args):
    _, hook = install()
    yield "Untracked files", "`git status`, ms", "A prompt, ms", "`git clean -fd`, ms"
    for count in (8_000, 80_000):
        project = scratch / str(count)
        for n in range(count):
            write(project / f"data/d{n // 100}/f{n}.txt", f"{n}\n")
        subprocess.run(["git", "init", "-q", project], check=True)
        rounds = [one_round(hook, project, f"{count} {n}") for n in range(ROUNDS)]
        status, *ours = map(median, zip(*rounds, strict=True))
        shown = (f"{taken * 1000:.0f} ({taken / status:.1f}×)" for taken in ours)
        yield f"{count:,}", f"{status * 1000:.0f}", *shown
