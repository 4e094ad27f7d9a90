"""The release, and which install of it this process runs."""

import os

__version__ = "1.2.0"


def installed_at() -> int:
    """0 if it is gone. An install from a git URL can bring new code under the same version."""
    try:
        return os.stat(__file__).st_mtime_ns
    except OSError:
        return 0


RUNNING = installed_at()  # differs from `installed_at()` once an upgrade has come in between
