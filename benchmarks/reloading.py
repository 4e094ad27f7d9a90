"""Hook calls that find new or changed reminder files, over a call that finds none."""

from statistics import median

from benchmarks.hook_process import EDIT, after, install, seconds, timed
from benchmarks.rules import write_rules

ROUNDS = 15
MAX_CALLS = 30
# Its name sorts last, so it fires only once every file is loaded.
LAST = "---\nname: last\ncooldown: 0\ntriggers: [{kind: edit}]\n---\nVersion %s is loaded.\n"


def first_calls(hook, project):
    """The time of each call, until all files are loaded."""
    (project / ".cuecard/reminders/zz-last.md").write_text(LAST % "one")
    times = []
    for _ in range(MAX_CALLS):
        taken, printed = timed(hook, project, after(project, EDIT, project.name))
        times.append(taken)
        if "Version one is loaded" in printed:
            return times
    raise AssertionError(f"{project.name} was not loaded after {MAX_CALLS} calls")


def one_edited_file(hook, project):
    write_rules(project / ".cuecard/reminders", 5000)
    first_calls(hook, project)
    edited, warm = [], []
    for n in range(ROUNDS):
        (project / ".cuecard/reminders/zz-last.md").write_text(LAST % n)
        taken, printed = timed(hook, project, after(project, EDIT, project.name))
        assert f"Version {n} is loaded" in printed, printed
        edited.append(taken)
        warm.append(seconds(hook, project, after(project, EDIT, project.name)))
    return [median(edited)], median(warm)


def new_files(hook, project):
    times = first_calls(hook, project)
    warm = [timed(hook, project, after(project, EDIT, project.name))[0] for _ in range(ROUNDS)]
    return times, median(warm)


def many_files(hook, project):
    write_rules(project / ".cuecard/reminders", 19_000)
    return new_files(hook, project)


def brace_globs(hook, project):
    """Each glob is within its limit, but the file is refused."""
    globs = "".join(f'  - "{n}/{"{a,b}" * 9}"\n' for n in range(1100))
    folder = write_rules(project / ".cuecard/reminders", 0)
    front = f"name: braces\ntriggers:\n- path_pattern:\n{globs}"
    (folder / "braces.md").write_text(f"---\n{front}---\nText\n")
    return new_files(hook, project)


CASES = {
    "One edited file among 5,000": one_edited_file,
    "19,000 new files": many_files,
    "A new 60 KB file of brace globs": brace_globs,
}


def run(scratch, args):
    _, hook = install()
    yield "Change", "Calls until loaded", "Slowest call, ms", "Warm call, ms", "Ratio"
    for name, case in CASES.items():
        times, warm = case(hook, scratch / case.__name__)
        slowest = max(times)
        yield (
            name,
            len(times),
            f"{slowest * 1000:.0f}",
            f"{warm * 1000:.0f}",
            f"{slowest / warm:.1f}",
        )
