"""Run a program for what it prints.

To import `subprocess` takes half as long as a whole hook call, so it is left to the systems that
cannot do without it.
"""

from __future__ import annotations

import os
import select
import time

_MAX_GIVEN_BYTES = 4096  # any pipe takes this much without waiting for its reader
_KILL = 9


def output_of(
    command: list[str], env: dict[str, str], given: bytes, seconds: float
) -> bytes | None:
    """None if it fails, or is cut off. The command starts with the program's whole path."""
    can_spawn = hasattr(os, "posix_spawn") and hasattr(select, "poll")
    if not can_spawn or len(given) > _MAX_GIVEN_BYTES:
        return _through_subprocess(command, env, given, seconds)
    their_input, our_output = os.pipe()
    with open(their_input, "rb"):
        with open(our_output, "wb") as pipe:
            pipe.write(given)
        return _spawned(command, env, their_input, time.monotonic() + seconds)


def _spawned(command: list[str], env: dict[str, str], stdin: int, deadline: float) -> bytes | None:
    our_input, stdout = os.pipe()
    streams = [
        (os.POSIX_SPAWN_DUP2, stdin, 0),
        (os.POSIX_SPAWN_DUP2, stdout, 1),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]
    with open(our_input, "rb"):
        with open(stdout, "wb"):  # closed here, so that the output ends when the program does
            process = os.posix_spawn(command[0], command, env, file_actions=streams)
        printed = None
        try:
            printed = _read_all(our_input, deadline)
        finally:
            status = _end(process, deadline if printed is not None else 0)
    return printed if status == 0 else None


def _read_all(pipe: int, deadline: float) -> bytes | None:
    waiting = select.poll()
    waiting.register(pipe, select.POLLIN)
    chunks = []
    while (left := deadline - time.monotonic()) > 0 and waiting.poll(left * 1000):
        chunks.append(os.read(pipe, 65536))
        if not chunks[-1]:
            return b"".join(chunks)
    return None


def _end(process: int, deadline: float) -> int:
    """Its status, once it has ended. At the deadline it is killed."""
    try:
        while time.monotonic() < deadline:
            ended, status = os.waitpid(process, os.WNOHANG)
            if ended:
                return status
            time.sleep(0.0002)
        os.kill(process, _KILL)
        return os.waitpid(process, 0)[1]
    except ChildProcessError:  # our own program ignores SIGCHLD, so no status is kept
        return 0


def _through_subprocess(
    command: list[str], env: dict[str, str], given: bytes, seconds: float
) -> bytes | None:
    import subprocess

    try:
        done = subprocess.run(command, input=given, capture_output=True, env=env, timeout=seconds)
    except subprocess.TimeoutExpired:
        return None
    return done.stdout if done.returncode == 0 else None
