"""One event in the resident process, over `python -c pass`."""

import json
import os
import subprocess
import time
from statistics import mean, median

from benchmarks.cold_hook import CALLS, make_project
from benchmarks.hook_process import after, install, seconds

ROUNDS = 31


class Resident(subprocess.Popen):
    def __init__(self, hook, project):
        env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        super().__init__([*hook, "--resident"], cwd=project, env=env, **pipes)
        self.replies = open(self.stdout.fileno(), "rb", closefd=False)  # noqa: SIM115

    def seconds(self, payload):
        """From writing the call, as Claude Code sends it, to having read the reply."""
        texts = {k: v if isinstance(v, str) else json.dumps(v) for k, v in payload.items()}
        call = {"method": "tools/call", "params": {"name": "hook", "arguments": texts}}
        line = json.dumps({"jsonrpc": "2.0", "id": 1, **call}).encode() + b"\n"
        start = time.perf_counter()
        self.stdin.write(line)
        reply = self.replies.readline()
        taken = time.perf_counter() - start
        assert b'"result"' in reply, reply
        assert b"systemMessage" not in reply, reply
        return taken


def run(scratch, args):
    python, hook = install()
    peers = [[python, "-c", "pass"]]
    if args.hookify:
        os.environ["CLAUDE_PLUGIN_ROOT"] = str(args.hookify)
        peers.append([python, args.hookify / "hooks/posttooluse.py"])
    yield "Files", "Call", "Bare Python, ms", "Resident, median", "Resident, mean", "hookify"
    for count in (10, 1000):
        project = scratch / str(count)
        make_project(project, count)
        with Resident(hook, project) as resident:
            for name, call in CALLS.items():
                resident.seconds(after(project, call, "warming up"))
                times = []
                for _ in range(ROUNDS):
                    payload = after(project, call, session=f"{count} {name}")
                    others = [seconds(peer, project, payload) for peer in peers]
                    times.append([resident.seconds(payload), *others])
                ours, *others = zip(*times, strict=True)
                bare, *theirs = map(median, others)
                hookify = f"{theirs[0] / bare:.2f}" if theirs else "not given"
                ratios = (f"{median(ours) / bare:.2f}", f"{mean(ours) / bare:.2f}", hookify)
                yield f"{count:,}", name, f"{bare * 1000:.1f}", *ratios
