"""The plan, where a host keeps it in files, and where our MCP server needs to find it."""

import time

from cuecard.calls.todos import validated
from cuecard.clis.base import Hook, text
from cuecard.engine import Engine, session_at
from cuecard.session import Session, path_of
from cuecard.step import Step

_CALLER = "todo-caller:"
_CALLER_SECONDS = 3600  # a call may wait for approval; an older note is from hooks that are gone


def follow(step: Step, hook: Hook) -> None:
    """Take over the host's list. At a stop, take only the statuses of the items that we know.

    A subagent may have finished them, and a plan that the person has cleared should stay so.
    """
    ours, theirs = list(step.plan), hook.plan()
    if theirs is None:
        return
    if not hook.wrote_plan():
        if not all("id" in item for item in ours):
            return  # ours came from another tool
        statuses = {text(item, "id"): text(item, "status") for item in theirs}
        kept = (item for item in ours if text(item, "id") in statuses)
        theirs = [{**item, "status": statuses[text(item, "id")]} for item in kept]
    try:
        if theirs != ours:
            step.set_plan(validated(theirs))
    except ValueError:
        pass  # not a plan as we know one, so the old one stays


def note_caller(session: Session) -> None:
    engine = session.engine
    note = {"session": session.id, "path": list(path_of(session)), "time": time.time()}
    engine.store.update(_CALLER + engine.project, lambda old: (note, None))


def todo_caller(engine: Engine) -> Session | None:
    """The session that last called our todo tool in this project, as the hook saw it."""
    note = engine.store.get(_CALLER + engine.project)
    is_fresh = note and time.time() - note["time"] < _CALLER_SECONDS
    return session_at(engine, note.get("path") or [note["session"]]) if note and is_fresh else None
