"""The right reminder in front of an AI agent, at the moment it matters."""

from cuecard.version import __version__ as __version__

__all__ = [
    "TODO_TOOL",
    "Cue",
    "Engine",
    "Event",
    "Problem",
    "Reminder",
    "Session",
    "ToolResult",
    "prove",
    "render",
    "replay",
    "wrap",
]

# Names load on first use, so that the hook pays only for what it needs.
_HOMES = {
    "TODO_TOOL": "calls.todos",
    "Cue": "core.cues",
    "Engine": "engine",
    "Event": "core.events",
    "Problem": "loading.problems",
    "Reminder": "loading.reminder",
    "Session": "session",
    "ToolResult": "session",
    "prove": "evidence.histories",
    "render": "core.cues",
    "replay": "evidence.histories",
    "wrap": "hosts.wrap",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.calls.todos import TODO_TOOL
    from cuecard.core.cues import Cue, render
    from cuecard.core.events import Event
    from cuecard.engine import Engine
    from cuecard.evidence.histories import prove, replay
    from cuecard.hosts.wrap import wrap
    from cuecard.loading.problems import Problem
    from cuecard.loading.reminder import Reminder
    from cuecard.session import Session, ToolResult
else:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'cuecard' has no attribute {name!r}")
        value = globals()[name] = getattr(
            __import__(f"cuecard.{_HOMES[name]}", fromlist=["_"]), name
        )
        return value

    def __dir__():
        return [*__all__, "__version__"]
