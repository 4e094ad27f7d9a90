"""Runs a sample of mutants against the tests that reach them, and prints the survivors."""

import multiprocessing
import os
import random
import resource
import signal
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import coverage
from _pytest.runner import runtestprotocol

import cuecard
from tests.mutation.mutants import mutants_of

FOLDERS = [Path(cuecard.__file__).parent / name for name in ("core", "calls", "senses")]
MAX_BYTES = 4 * 1024**3


def pytest_addoption(parser):
    parser.addoption("--mutants", type=int, default=400, help="the size of the sample")
    parser.addoption("--mutant-seed", type=int, default=1)
    parser.addoption("--seconds", type=float, default=30, help="of tests for each mutant")
    parser.addoption("--workers", type=int, default=os.cpu_count())
    parser.addoption("--mutate", default="", help="only files with this in their path")


def pytest_runtestloop(session):
    options = session.config.option
    paths = sorted(path for folder in FOLDERS for path in folder.glob("*.py"))
    paths = [path for path in paths if options.mutate in str(path)]
    mutants = [mutant for path in paths for mutant in mutants_of(path)]
    sample = random.Random(options.mutant_seed).sample(mutants, min(options.mutants, len(mutants)))
    seconds, reached = _survey(session.items)

    def is_caught(number, mutant):
        tests = _likeliest(mutant, seconds, reached, options.seconds)
        culprit = _first_failure(mutant, tests, seconds)
        # It counts only if the same test passes without the mutant.
        caught = culprit is not None and _first_failure(None, [culprit], seconds) is None
        if not caught:
            print(f"{number} survived: {mutant}", flush=True)
        return caught

    with ThreadPoolExecutor(options.workers) as pool:
        caught = sum(pool.map(is_caught, count(1), sample))
    print(f"{caught} of {len(sample)} caught ({caught / len(sample):.1%}); {len(mutants)} exist")
    return True


def _survey(tests):
    """How long each passing test takes, and for each file and line, the tests that reach it."""
    tracer, seconds = coverage.Coverage(data_file=None, source=list(map(str, FOLDERS))), {}
    tracer.start()
    for test in tests:
        tracer.switch_context(test.nodeid)
        began = time.process_time()
        if _passes(test):
            seconds[test] = time.process_time() - began + 0.01
        else:
            print(f"left out, as it fails: {test.nodeid}")
    tracer.stop()
    data, by_id = tracer.get_data(), {test.nodeid: test for test in seconds}
    reached = defaultdict(dict)
    for path in data.measured_files():
        for line, ids in data.contexts_by_lineno(path).items():
            reached[Path(path)][line] = [by_id[id] for id in ids if id in by_id]
    return seconds, reached


def _likeliest(mutant, seconds, reached, budget):
    """Quick tests that reach rarely reached lines near the mutant come first.

    A mutant that outlasts the budget has survived.
    """
    lines, places = reached[mutant.path], mutant.places()
    interest = defaultdict(float)
    for line, tests in lines.items():
        distance = min(abs(line - place) for place in places)
        for test in tests:
            interest[test] += 1 / len(tests) / (1 + distance) ** 2
    # A statement of several lines may be recorded on an earlier one.
    nearby = (lines[line] for line in range(mutant.line, mutant.line - 3, -1) if line in lines)
    candidates = list(interest) if mutant.constant else next(nearby, [])
    chosen, spent = [], 0
    for test in sorted(candidates, key=lambda test: -interest[test] / seconds[test]):
        spent += seconds[test]
        if spent > budget and chosen:
            break
        chosen.append(test)
    return chosen


def _first_failure(mutant, tests, seconds):
    """The test that fails, loops or fills the memory in a fork of this process, if one does."""
    current = multiprocessing.RawValue("i")

    def run():
        resource.setrlimit(resource.RLIMIT_AS, (MAX_BYTES,) * 2)
        if mutant:
            mutant.apply()
        for number, test in enumerate(tests, 1):
            current.value = number
            signal.setitimer(signal.ITIMER_PROF, 3 + 3 * seconds[test])  # of CPU time; ends a loop
            if not _passes(test):
                os._exit(1)
        os._exit(0)

    pid = os.fork()
    if pid == 0:
        try:
            run()
        finally:
            os._exit(2)
    _, status = os.waitpid(pid, 0)
    return tests[current.value - 1] if status and current.value else None


def _passes(test):
    return not any(report.failed for report in runtestprotocol(test, log=False, nextitem=None))
