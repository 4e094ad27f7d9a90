"""One hook process, over `python -c pass`. Interleaved, with the built-ins on."""

import os
from statistics import median

from benchmarks.hook_process import CODE, COMMAND, EDIT, after, install, seconds
from benchmarks.rules import write_rules

ROUNDS = 41
CALLS = {
    "edit": EDIT,
    "command": COMMAND,
    "chained command": (
        "Bash",
        {"command": "cd src && FOO=1 uv run pytest -q 2>&1 | tail -20; git diff"},
    ),
}


def make_project(project, count):
    write_rules(project / ".cuecard/reminders", count)
    (project / "src").mkdir()
    (project / "src/app.py").write_text(CODE)
    (project / ".claude").mkdir()
    for n in range(count):
        event = ("file", "bash")[n % 2]
        front = f"name: rule{n}\nenabled: true\nevent: {event}\npattern: area{n}/"
        (project / f".claude/hookify.rule{n}.local.md").write_text(f"---\n{front}\n---\nMind it.\n")


def run(scratch, args):
    python, hook = install()
    commands = [[python, "-c", "pass"], hook]
    if args.hookify:
        os.environ["CLAUDE_PLUGIN_ROOT"] = str(args.hookify)
        commands.append([python, args.hookify / "hooks/posttooluse.py"])
    yield "Files", "Call", "Bare Python, ms", "cuecard", "hookify"
    for count in (10, 1000):
        project = scratch / str(count)
        make_project(project, count)
        for name, call in CALLS.items():
            times = []
            for _ in range(ROUNDS):
                payload = after(project, call, session=f"{count} {name}")
                times.append([seconds(command, project, payload) for command in commands])
            bare, ours, *theirs = map(median, zip(*times, strict=True))
            hookify = f"{theirs[0] / bare:.2f}" if theirs else "not given"
            yield f"{count:,}", name, f"{bare * 1000:.1f}", f"{ours / bare:.2f}", hookify
