"""The hook in a git repository of 30,000 files, with the built-ins and the example pack."""

import shutil
import subprocess
import time
from statistics import median

from benchmarks.hook_process import CODE, COMMAND, EDIT, after, event, install, seconds, timed
from tests.support import ROOT, write

FILES = 30_000
ROUNDS = 21
PLAIN_EDIT = ("Edit", {**EDIT[1], "file_path": "tools/app.py"})
# The pack's `syntax` rule is about `print(...)` in src/, so only code with that word is parsed.
PARSED_CODE = f"# There is nothing to print here.\n{CODE}"
PARSED_EDIT = ("Edit", {**EDIT[1], "file_path": "src/report.py", "new_string": PARSED_CODE})


def make_repository(project):
    for n in range(FILES):
        write(project / f"packages/p{n % 30}/src/m{n % 600}/f{n}.py", f"x = {n}\n")
    for folder in ("src", "tools"):
        write(project / folder / "app.py", CODE)
    write(project / "src/report.py", PARSED_CODE)
    for reminder in (ROOT / "examples/team-rules").rglob("*.md"):
        if "\nrun:" not in reminder.read_text("utf-8"):  # that would time a linter
            write(project / ".cuecard/reminders" / reminder.name, reminder.read_bytes())
    git = [shutil.which("git"), "-C", project, "-c", "gc.auto=0", "-c", "maintenance.auto=false"]
    author = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    time.sleep(1.1)  # git reads a file again whenever it is as new as the index
    for arguments in (["init", "-qb", "work"], ["add", "-A"], [*author, "commit", "-qm", "Start"]):
        subprocess.run([*git, *arguments], check=True)


def stop_after_a_script(hook, project, session):
    """No call shows the script's edit, so only git can tell of it."""
    seconds(hook, project, event(project, "UserPromptSubmit", session, prompt="Regenerate it."))
    time.sleep(0.02)  # a file's time is coarser than the clock
    write(project / "src/app.py", f"{CODE}# {session}\n")
    seconds(hook, project, after(project, ("Bash", {"command": "python generate.py"}), session))
    stop = event(project, "Stop", session, last_assistant_message="Done.")
    return timed(hook, project, stop)[0]


def prompt(hook, project, session):
    """The person has changed a file, which the ledger notes and copies."""
    write(project / "tools/app.py", f"{CODE}# {session}\n")
    return seconds(hook, project, event(project, "UserPromptSubmit", session, prompt="Go on."))


def run(scratch, args):
    python, hook = install()
    project = scratch / "project"
    make_repository(project)
    rounds = [
        (
            seconds([python, "-c", "pass"], project),
            seconds(["git", "status", "--porcelain"], project),
            seconds(hook, project, after(project, PLAIN_EDIT, "edits")),
            seconds(hook, project, after(project, EDIT, "covered edits")),
            seconds(hook, project, after(project, PARSED_EDIT, "parsed edits")),
            seconds(hook, project, after(project, COMMAND, "commands")),
            prompt(hook, project, f"prompt {n}"),
            stop_after_a_script(hook, project, f"stop {n}"),
        )
        for n in range(ROUNDS)
    ]
    medians = map(median, zip(*rounds, strict=True))
    bare, status, edit, covered, parsed, command, prompted, stop = medians
    yield "Event", "ms", "Ratio"
    calls = {
        "An edit": edit,
        "An edit that a `syntax` rule covers": covered,
        "An edit that it has to parse": parsed,
        "A command": command,
    }
    for name, taken in calls.items():
        yield name, f"{taken * 1000:.0f}", f"{taken / bare:.2f} times bare Python"
    for name, taken in (("A prompt", prompted), ("A stop", stop)):
        added = (taken - command) / status
        yield name, f"{taken * 1000:.0f}", f"a command and {added:.2f} times `git status`"
    yield "`git status`", f"{status * 1000:.0f}", ""
