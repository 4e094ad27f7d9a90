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

    def __init__(
        self,
        *,
        builtins: bool = True,
        project_reminders: bool = True,
        plan: bool = True,
        gate: bool = True,
        notify: bool = False,
        keep_copies: bool = True,
        stale_after: int = 15,
        context_low: float = 0.8,
        holdout: float = 0.0,
        store: str = "",
        disable: Sequence[str] = (),
        kinds: Mapping[str, OwnTool] | None = None,
        tests: Sequence[str] = (),
        test_command: str = "",
        secrets: Sequence[str] = (),
        disposable: Sequence[str] = (),
    ) -> None:
        self.builtins = builtins
        self.project_reminders = project_reminders
        self.plan = plan
        self.gate = gate
        self.notify = notify
        self.keep_copies = keep_copies
        self.stale_after = stale_after
        self.context_low = context_low
        self.holdout = holdout
        self.store = store
        self.disable = disable
        self.kinds = kinds or {}  # the user's own tools, by lower-case name
        self.tests = tests  # globs of the commands that run tests
        self.test_command = test_command  # the one to name in a cue
        self.secrets = secrets  # globs of files that are work although git ignores them
        self.disposable = disposable  # the user's globs of files that are none

    def pack(self) -> dict[str, Any]:
        """Plain data, for the cache."""
        kinds = {name: (tool.kind, tool.path, tool.content) for name, tool in self.kinds.items()}
        return {**vars(self), "kinds": kinds}

    @classmethod
    def unpack(cls, packed: dict[str, Any]) -> Settings:
        kinds = {name: OwnTool(*tool) for name, tool in packed["kinds"].items()}
        return cls(**{**packed, "kinds": kinds})
