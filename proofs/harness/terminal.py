"""Types one line into a host's own screen: terminal.py LINE REQUESTS_FILE TURNS COMMAND...

Some hosts know a skill's slash command only there.
"""

import os
import pty
import select
import sys
import termios
import time
from pathlib import Path

QUIET_SECONDS = 4


def main(line: str, requests: str, turns: str, *command: str) -> None:
    child, screen = pty.fork()
    if not child:
        os.execve(command[0], command, os.environ | {"TERM": "xterm-256color"})
    termios.tcsetwinsize(screen, (50, 160))

    def watch(seconds: float) -> bytes:
        shown, end = b"", time.monotonic() + seconds
        while time.monotonic() < end:
            if select.select([screen], [], [], 0.1)[0]:
                shown += os.read(screen, 1 << 16)
        sys.stdout.buffer.write(shown)
        sys.stdout.flush()
        return shown

    while len(watch(1)) < 1000:
        pass
    watch(QUIET_SECONDS)
    for keys in (line, "\r"):
        os.write(screen, keys.encode())
        watch(1)
    while Path(requests).read_text("utf-8").count('"side": false') < int(turns):
        watch(1)
    os.close(screen)  # which hangs up on the host


if __name__ == "__main__":
    main(*sys.argv[1:])
