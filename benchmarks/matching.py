"""A call that matches nothing, beside ConnectOnion's own plugin."""

import importlib
import itertools
import statistics
import time

import cuecard
from benchmarks.rules import write_rules

ARGS = {"path": "src/other/notes.txt", "content": "x = 1\n"}


class Agent:
    """What a plugin sees after a call."""

    def __init__(self):
        call = {"type": "tool_result", "tool_id": "1", "name": "write_file", "args": ARGS}
        self.current_session = {
            "trace": [{**call, "status": "success", "result": "ok"}],
            "messages": [{"role": "tool", "tool_call_id": "1", "content": "ok"}],
        }


def microseconds(works, rounds=21):
    """Medians of interleaved rounds, each about 20 ms long."""
    times = [[] for _ in works]
    for _ in range(rounds):
        for work, own in zip(works, times, strict=True):
            start, calls = time.perf_counter(), 0
            while (spent := time.perf_counter() - start) < 0.02:
                work()
                calls += 1
            own.append(spent / calls * 1e6)
    return map(statistics.median, times)


def measure(folder):
    from cuecard.hosts.connectonion import system_reminder

    original = importlib.import_module("connectonion.useful_plugins.system_reminder")
    original._REMINDERS = original._load_reminders(folder)
    engine, agent = cuecard.Engine(folder, builtins=False), Agent()
    session, with_builtins = engine.session(), cuecard.Engine(folder).session()
    handler = next(h for h in system_reminder(engine) if h._event_type == "after_each_tool")
    assert session.after_tool("write_file", {"path": "src/area1/a.py"})
    results = map(str, itertools.count())  # the same one each time would be a loop, and fire
    return microseconds(
        [
            lambda: original.inject_reminder(agent),
            lambda: session.after_tool("write_file", ARGS, "ok"),
            lambda: handler(agent),
            lambda: with_builtins.after_tool("write_file", ARGS, next(results)),
        ]
    )


def run(scratch, args):
    yield (
        "Files",
        "Original, µs",
        "`after_tool`, µs",
        "Whole plugin, µs",
        "`after_tool` with the built-ins, µs",
    )
    for count in (2, 100, 1000, 10_000):
        theirs, *ours = measure(write_rules(scratch / str(count), count))
        yield (
            f"{count:,}",
            f"{theirs:,.0f}",
            *(f"{t:.0f} ({theirs / t:,.{1 + (theirs < t)}f}×)" for t in ours),
        )
