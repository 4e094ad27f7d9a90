"""Time and memory at a usual size and at ten times that, each in a process of its own.

The resident process takes as long as the other cases together, so it runs beside them.
"""

import json
import multiprocessing
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

import cuecard
from benchmarks.cold_hook import make_project
from benchmarks.hook_process import COMMAND, after, install, seconds
from benchmarks.resident import Resident
from cuecard.evidence.replay import replays

CALLS_A_LIVE_SESSION = 3
RESIDENT_EVENTS = 10_000


def transcript(megabytes, scratch):
    with open(path := scratch / "session.jsonl", "w") as file:
        for n in range(megabytes * 200):
            call = {
                "type": "tool_use",
                "id": f"c{n}",
                "name": ("Read", "Edit")[n % 2],
                "input": {"file_path": f"{n}.py"},
            }
            result = {"type": "tool_result", "tool_use_id": f"c{n}", "content": "some text " * 475}
            for role, block in (("assistant", call), ("user", result)):
                print(json.dumps({"type": role, "message": {"content": [block]}}), file=file)

    def work(engine):
        (replay,) = replays(str(path), engine, print)
        assert replay.tool_calls == megabytes * 200
        return ""

    return work


def long_session(calls, scratch):
    def work(engine):
        session = engine.session()
        for n in range(calls):
            session.after_tool(
                ("Read", "Edit")[n % 2], {"path": f"src/{n}.py" if n % 4 else f"{n}.env"}, "ok"
            )
        return f"; state {len(json.dumps(session.snapshot())) / 1024:.0f} KiB"

    return work


def live_sessions(count, scratch):
    def work(engine):
        for n in range(CALLS_A_LIVE_SESSION * count):
            engine.session(str(n % count)).after_tool("Edit", {"path": f"{n}.py"}, "ok")
        return ""

    return work


def long_line(pairs, scratch):
    def work(engine):
        engine.session().after_tool("Bash", {"command": "cd a; cat b;" * pairs}, "ok")
        return ""

    return work


CASES = (
    ("MB of transcript", transcript, 10),
    ("calls in a session", long_session, 10_000),
    ("live sessions", live_sessions, 1000),
    ("times `cd a; cat b;` in one line", long_line, 2000),
)


def measure(prepare, size, scratch):
    work, engine = prepare(size, scratch), cuecard.Engine([], project=scratch)
    start = time.process_time()
    note = work(engine)
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
    return time.process_time() - start, peak, note


def resident_growth(hook, project):
    """Measured after a tenth of the events, and after all. A new session begins every 100."""
    make_project(project, 10)
    seconds(hook, project, after(project, COMMAND, "compiling the reminders"))
    results = []
    with Resident(hook, project) as resident:
        for number in range(1, 10 * RESIDENT_EVENTS + 1):
            resident.seconds(after(project, COMMAND, session=f"session {number // 100}"))
            if number in (RESIDENT_EVENTS, 10 * RESIDENT_EVENTS):
                process = psutil.Process(resident.pid)
                used, size = process.cpu_times(), process.memory_info().rss / 2**20
                results.append((used.user + used.system, size, ""))
    return results


def row(name, small, big):
    cells = ["{:.1f} s, {:.0f} MiB{}".format(*result) for result in (small, big)]
    return name, *cells, f"{big[0] / small[0]:.1f}", f"{big[1] / small[1]:.1f}"


def run(scratch, args):
    yield "Input", "Usual", "Ten times", "CPU time ratio", "Peak memory ratio"
    _, hook = install()
    with ThreadPoolExecutor() as threads:
        resident = threads.submit(resident_growth, hook, scratch / "resident")
        (scratch / "project").mkdir()
        for name, prepare, size in CASES:
            with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
                small = pool.apply(measure, (prepare, size, scratch / "project"))
                big = pool.apply(measure, (prepare, 10 * size, scratch / "project"))
            yield row(f"{size:,} {name}", small, big)
        yield row(f"{RESIDENT_EVENTS:,} events in the resident process", *resident.result())
