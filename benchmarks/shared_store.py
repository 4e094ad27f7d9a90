"""Events a second on one Valkey server, beside the bare round trips that an event needs."""

import multiprocessing
import shutil
import time

import redis

import cuecard
from tests.servers import Valkey

SECONDS = 2


def rate(url, project, worker, bare):
    """The project has no git, or each new session would mostly time `git status`."""
    engine, client = cuecard.Engine([], store=url, project=project), redis.Redis.from_url(url)
    start, events = time.perf_counter(), 0
    while time.perf_counter() - start < SECONDS:
        key = f"{worker} {events % 100}"
        if bare:
            client.set(key, client.get(key) or "x" * 300)
        else:
            engine.session(key).after_tool("Edit", {"path": f"{events}.py"}, "ok")
        events += 1
    assert bare or engine.session(key).state().calls
    return events / SECONDS


def run(scratch, args):
    yield "Worker processes", "Events a second", "Bare GET and SET pairs a second"
    if not (program := shutil.which("valkey-server") or shutil.which("redis-server")):
        yield "needs valkey-server or redis-server on PATH", "", ""
        return
    server = Valkey(program, scratch)
    server.start()
    try:
        for workers in (1, 2, 4):
            with multiprocessing.get_context("spawn").Pool(workers) as pool:
                rates = [
                    sum(
                        pool.starmap(rate, [(server.url, scratch, n, bare) for n in range(workers)])
                    )
                    for bare in (False, True)
                ]
            yield workers, *(f"{one:,.0f}" for one in rates)
    finally:
        server.stop()
