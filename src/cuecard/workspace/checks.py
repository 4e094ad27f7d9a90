"""Run a reminder's `run` command. Slow to import, so import it only when there is one to run."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO

from cuecard.core.text import placeholders
from cuecard.workspace.arguments import Values, filled
from cuecard.workspace.processes import kill_with_descendants

TIME_LIMIT_SECONDS = 6.0  # a hook has 9, and other things to do
MAX_OUTPUT_BYTES = 8 * 1024 * 1024
KEPT_BYTES = 1000  # of the output's start, and as many of its end
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")


class CheckError(Exception):
    """The command gave no verdict: it could not start, or it was cut off."""


def failure(
    words: Sequence[str], values: Values, folder: str, seconds: float = TIME_LIMIT_SECONDS
) -> str | None:
    """What the command printed if it fails, or None if it passes or has nothing to check."""
    named = [name for word in words for name in placeholders(word) if name in values]
    if not all(any(values[name]) for name in named):
        return None  # without its files, a linter would check the whole project
    try:
        if seconds <= 0:
            raise CheckError("was not run: earlier checks used up the time")
        arguments, variables = filled([_program(words[0], folder), *words[1:]], values)
        return _run(arguments, {**os.environ, "NO_COLOR": "1", **variables}, folder, seconds)
    except (OSError, ValueError) as error:
        raise CheckError(f"`{shlex.join(words)}` was not run: {error}") from error
    except CheckError as error:
        raise CheckError(f"`{shlex.join(words)}` {error}") from None


def _program(name: str, folder: str) -> str:
    """Unlike the system, never take a bare name for a file in the working folder."""
    if placeholders(name):
        raise ValueError("a value cannot be the program to run")
    if os.path.dirname(name):
        folders = [os.path.abspath(folder)]
    else:
        folders = [entry for entry in os.get_exec_path() if os.path.isabs(entry)]
    suffixes = [""]
    if os.name == "nt" and not name.lower().endswith((".exe", ".cmd", ".bat")):
        suffixes = [".exe", ".cmd", ".bat"]
    for path in (os.path.join(entry, name + suffix) for entry in folders for suffix in suffixes):
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return path.replace("/", os.sep)  # cmd takes a slash for an option
    raise ValueError(f"there is no program '{name}'")


def _run(arguments: list[str], env: dict[str, str], folder: str, seconds: float) -> str | None:
    deadline = time.monotonic() + seconds
    with _process_group() as group:
        process = subprocess.Popen(
            arguments,
            cwd=folder,
            env=env,
            bufsize=0,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            process_group=group,
        )
        try:
            assert process.stdout
            output = _Output(process.stdout)
            while process.poll() is None and not output.flooded:
                if time.monotonic() > deadline:
                    raise CheckError(f"was cut off after {seconds:.2g} seconds")
                time.sleep(0.002)
        finally:
            if process.poll() is None:
                kill_with_descendants(process.pid)
                process.wait()
    text = output.text()
    if output.flooded:
        raise CheckError(f"was cut off after printing {MAX_OUTPUT_BYTES >> 20} MiB")
    if process.returncode == 0:
        return None
    return text or f"exit status {process.returncode}"


@contextmanager
def _process_group() -> Iterator[int | None]:
    """A group whose members are killed afterwards, even if this process is killed first."""
    if os.name == "nt":
        yield None
        return
    # The guard's input ends when we close it or die. It then kills its own group.
    with subprocess.Popen(
        ["/bin/sh", "-c", "read line; kill -s KILL 0"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,
    ) as guard:
        try:
            yield guard.pid
        finally:
            with suppress(OSError):
                os.killpg(guard.pid, 9)  # a fork of this process may be holding the input open


class _Output:
    """Reads a pipe in a thread, and keeps only its start and its end."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._start = self._end = b""
        self._size = 0
        self._reader = threading.Thread(target=self._read, args=(pipe,), daemon=True)
        self._reader.start()

    @property
    def flooded(self) -> bool:
        return self._size > MAX_OUTPUT_BYTES

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while not self.flooded and (chunk := pipe.read(65536)):
                room = KEPT_BYTES - len(self._start)
                self._start += chunk[:room]
                self._end = (self._end + chunk[room:])[-KEPT_BYTES:]
                self._size += len(chunk)

    def text(self) -> str:
        self._reader.join(0.5)  # a daemon that the command started may keep the pipe open
        gap = "\n…\n".encode() if self._size > 2 * KEPT_BYTES else b""
        text = (self._start + gap + self._end).decode("utf-8", "replace")
        return _TERMINAL_CODES.sub("", text).replace("\r\n", "\n").strip()
