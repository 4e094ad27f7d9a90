"""The command-line hosts. Each has a folder here, and a line in `NAMES`.

A host's folder holds three parts, which are imported only when they are needed:

- `__init__.py` has `HOOK`, a subclass of `base.Hook`: what the host sends, and how to answer it.
- `setup.py` has `SETUP`, a `setup.Setup`: what cuecard needs in its settings, and how to run it.
- `transcript.py` reads its recorded sessions.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from cuecard.clis.base import Fields, Hook
    from cuecard.clis.setup import Setup

NAMES = (
    "claude-code",
    "codex",
    "gemini",
    "qwen",
    "copilot",
    "opencode",
    "cursor",
)


def part(host: str, *name: str) -> ModuleType:
    module = ".".join((__name__, host.replace("-", "_"), *name))
    __import__(module)  # `importlib` is too slow to import on the hook's path
    return sys.modules[module]


def setup_of(host: str) -> Setup:
    setup: Setup = part(host, "setup").SETUP
    return setup


def hook_of(host: str, payload: Fields) -> Hook:
    hook: Hook = part(host).HOOK(payload)
    return hook


def caller(named: str, payload: Fields) -> Hook:
    """The payload as its real sender means it. `named` is the host in the hook's line, if any."""
    expected = hook_of(named or NAMES[0], payload)
    if named and not expected.run_by_other_hosts:
        return expected
    hooks = (hook_of(name, payload) for name in NAMES)
    return next((hook for hook in hooks if hook.is_sender()), expected)
