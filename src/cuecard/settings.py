"""The settings, once they have been read. `loading/settings.py` says what each means."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

REFUSAL = "cannot-judge"  # the reminder that has the words for `fail_closed`


class OwnTool:
    """What the settings say about a tool: its kind, and the arguments with its path and text."""

    def __init__(
        self, kind: str = "", path: tuple[str, ...] = (), content: tuple[str, ...] = ()
    ) -> None:
        self.kind, self.path, self.content = kind, path, content


class Settings:
    """Validated settings, with their defaults."""

    builtins = True
    project_reminders = True
    plan = True
    gate = True
    notify = False
    keep_copies = True
    stale_after = 15
    context_low = 0.8
    holdout = 0.0
    store = ""
    disable: Sequence[str] = ()
    kinds: Mapping[str, OwnTool] = {}  # the user's own tools, by lower-case name
    tests: Sequence[str] = ()  # globs of the commands that run tests
    test_command = ""  # the one to name in a cue
    secrets: Sequence[str] = ()  # globs of files that are work although git ignores them
    disposable: Sequence[str] = ()  # the user's globs of files that are none

    def __init__(self, **given: Any) -> None:
        vars(self).update(given)

    def pack(self) -> dict[str, Any]:
        """Plain data, for the cache."""
        kinds = {name: (tool.kind, tool.path, tool.content) for name, tool in self.kinds.items()}
        return {**vars(self), "kinds": kinds}

    @classmethod
    def unpack(cls, packed: dict[str, Any]) -> Settings:
        kinds = {name: OwnTool(*tool) for name, tool in packed["kinds"].items()}
        return cls(**{**packed, "kinds": kinds})
