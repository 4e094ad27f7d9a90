"""Run a program for what it prints, and leave nothing of it running.

To import `subprocess` takes half as long as a whole hook call, so it is left to the systems that
cannot do without it.
"""

from __future__ import annotations

import os
import select
import time

_MAX_GIVEN_BYTES = 4096  # any pipe takes this much without waiting for its reader
_KILL = 9


class ProgramError(Exception):
    """It ended with an error status. The text is what it said of that."""


def output_of(
    command: list[str], env: dict[str, str], given: bytes, seconds: float, may_prompt: bool = False
) -> bytes:
    """Raises `TimeoutError` if it is cut off. The command starts with the program's whole path.

    One that `may_prompt` for a password stays in our process group, which alone has the terminal.
    """
    can_spawn = hasattr(os, "posix_spawn") and hasattr(select, "poll")
    if can_spawn and len(given) <= _MAX_GIVEN_BYTES and not may_prompt:
        status, printed, complaint = _spawned(command, env, given, seconds)
    else:
        status, printed, complaint = _through_subprocess(command, env, given, seconds, may_prompt)
    if status:
        raise ProgramError(complaint.decode("utf-8", "replace").strip())
    return printed


def kill_with_descendants(process: int) -> None:
    """Windows has no group to kill, and elsewhere a child can leave it, as `timeout` does."""
    from contextlib import suppress

    import psutil

    family = []
    with suppress(psutil.Error):
        parent = psutil.Process(process)
        family = [parent, *parent.children(recursive=True)]
    for member in family:
        with suppress(psutil.Error):
            member.kill()
    if hasattr(os, "killpg"):  # for those whose parent has ended, if it led a group
        with suppress(OSError):
            os.killpg(process, _KILL)


def _spawned(
    command: list[str], env: dict[str, str], given: bytes, seconds: float
) -> tuple[int, bytes, bytes]:
    deadline = time.monotonic() + seconds
    (stdin, to_stdin), (from_stdout, stdout), (from_stderr, stderr) = (os.pipe() for _ in range(3))
    with open(to_stdin, "wb") as pipe:
        pipe.write(given)
    streams = [(os.POSIX_SPAWN_DUP2, end, at) for at, end in enumerate((stdin, stdout, stderr))]
    with open(from_stdout, "rb"), open(from_stderr, "rb"):
        # Closed here, so that the output ends when the program does.
        with open(stdin, "rb"), open(stdout, "wb"), open(stderr, "wb"):
            process = os.posix_spawn(command[0], command, env, file_actions=streams, setpgroup=0)
        try:
            printed, complaint = _read_all((from_stdout, from_stderr), deadline)
            return _status(process, deadline), printed, complaint
        except BaseException:
            kill_with_descendants(process)
            _status(process, time.monotonic() + 1)
            raise


def _read_all(pipes: tuple[int, ...], deadline: float) -> list[bytes]:
    chunks: dict[int, list[bytes]] = {pipe: [] for pipe in pipes}
    waiting, still_open = select.poll(), len(pipes)
    for pipe in pipes:
        waiting.register(pipe, select.POLLIN)
    while still_open:
        left = deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError
        for pipe, _ in waiting.poll(left * 1000):
            chunks[pipe].append(os.read(pipe, 65536))
            if not chunks[pipe][-1]:
                waiting.unregister(pipe)
                still_open -= 1
    return [b"".join(chunks[pipe]) for pipe in pipes]


def _status(process: int, deadline: float) -> int:
    while time.monotonic() < deadline:
        try:
            ended, status = os.waitpid(process, os.WNOHANG)
        except ChildProcessError:  # our own program ignores SIGCHLD, so no status is kept
            return 0
        if ended:
            return status
        time.sleep(0.0002)
    raise TimeoutError


def _through_subprocess(
    command: list[str], env: dict[str, str], given: bytes, seconds: float, may_prompt: bool
) -> tuple[int, bytes, bytes]:
    from subprocess import PIPE, Popen, TimeoutExpired

    group = 0 if hasattr(os, "killpg") and not may_prompt else None
    with Popen(command, env=env, stdin=PIPE, stdout=PIPE, stderr=PIPE, process_group=group) as one:
        try:
            printed, complaint = one.communicate(given, seconds)
        except TimeoutExpired:
            kill_with_descendants(one.pid)
            raise TimeoutError from None
    return one.returncode, printed, complaint
