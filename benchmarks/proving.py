"""`cuecard prove` with 100 reminders, against only reading the same commits and sessions.

A session has about 100 calls and 1 MB, as those that public projects record do.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import time

COMMITS, SESSIONS, CALLS, AREAS = 100, 30, 100, 20
PARSE = "import json, sys\nfor path in sys.argv[1:]:\n  for line in open(path): json.loads(line)"
REMINDERS = (
    "triggers: [{event: before_tool, command: make reset%(n)s}]",
    "triggers: [{event: before_tool, kind: edit, path_pattern: './gen/part%(n)s/*'}]",
    "triggers: [{event: before_tool, path_pattern: '*.py', added_regex: '\\bold_call%(n)s\\('}]",
    "triggers: [{event: before_tool, command: git commit}]\n"
    "when: {seen: {kind: edit, path_pattern: './src/part%(n)s/*'}, since: {command: make lint}}",
    "triggers: [{event: stop}]\nonce: true\nper: turn\n"
    "when: {seen: {kind: edit, path_pattern: './src/part%(n)s/*'},"
    " since: {kind: edit, path_pattern: './docs/*'}}",
)
LINES = ("make lint", "git status", "pytest -q | tail", "git commit -am Work", "grep -rn value src")


def code(draw, lines):
    return "".join(f"value{draw.randrange(10**6)} = compute(item, {n})\n" for n in range(lines))


def path(draw):
    return f"src/part{draw.randrange(AREAS)}/file{draw.randrange(5)}.py"


def git(folder, *words):
    person = ("-c", "user.name=Dev", "-c", "user.email=dev@example.com")
    subprocess.run(["git", *person, *words], cwd=folder, check=True, capture_output=True)


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def records(draw, project, id):
    def record(role, content, **more):
        message = {"role": role, "content": content, "id": f"{id}-{draw.random()}"}
        about = {"sessionId": id, "cwd": str(project), "uuid": message["id"]}
        return {"type": role, "message": message, **about, **more}

    for n in range(CALLS):
        if n % 15 == 0:
            yield record("user", f"Do part {n} of {id}.")
        file = str(project / path(draw))
        edit = {"file_path": file, "old_string": code(draw, 5), "new_string": code(draw, 10)}
        calls = (
            ("Read", {"file_path": file}),
            ("Edit", edit),
            ("Bash", {"command": draw.choice(LINES)}),
        )
        (name, args), call, output = draw.choice(calls), f"{id}-{n}", code(draw, 130)
        yield record("assistant", [{"type": "tool_use", "id": call, "name": name, "input": args}])
        result = {"type": "tool_result", "tool_use_id": call, "content": output}
        yield record("user", [result], toolUseResult={"stdout": output})
        if n % 15 == 14:
            yield record("assistant", [{"type": "text", "text": "Done."}])


def measured(command, folder):
    """Seconds, and the peak memory in MB."""
    start = time.perf_counter()
    child = subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    assert child.returncode in (0, 1)  # 1: a reminder is noisy
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def run(scratch, args):
    draw, project = random.Random(1), scratch / "project"
    git(scratch, "init", "project")
    for _ in range(COMMITS):
        for _ in range(5):
            write(project / path(draw), code(draw, 40))
        git(project, "add", "-A")
        git(project, "commit", "-m", "Work")
    for number in range(AREAS * len(REMINDERS)):
        front = REMINDERS[number % len(REMINDERS)] % {"n": number // len(REMINDERS)}
        text = f"---\nname: r{number}\n{front}\n---\nMind rule {number}.\n"
        write(project / f".cuecard/reminders/r{number}.md", text)
    files = [scratch / "sessions" / f"{n}.jsonl" for n in range(SESSIONS)]
    for file in files:
        write(file, "".join(json.dumps(one) + "\n" for one in records(draw, project, file.stem)))

    commands = (
        ["git", "log", "-p", f"-{COMMITS}"],
        [sys.executable, "-c", PARSE, *files],
        [sys.executable, "-m", "cuecard", "prove", "--history", scratch / "sessions"],
    )
    rounds = [[measured(command, project) for command in commands] for _ in range(5)]
    log, parse, prove = (statistics.median(one[n][0] for one in rounds) for n in range(3))
    memory = max(one[2][1] for one in rounds)
    yield "`cuecard prove`", "`git log -p`", "Parsing the sessions", "Ratio", "Memory"
    yield (
        f"{prove:.2f} s",
        f"{log:.2f} s",
        f"{parse:.2f} s",
        f"{prove / (log + parse):.1f}",
        f"{memory:.0f} MB",
    )
