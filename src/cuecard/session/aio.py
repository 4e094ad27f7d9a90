"""A session's methods to await."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

if TYPE_CHECKING:
    from cuecard.session import Session

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class AsyncSession:
    """`session.aio`: each method runs in a thread, with the arguments of the session's own."""

    def __init__(self, session: Session) -> None:
        self.start = _in_thread(session.start)
        self.prompt = _in_thread(session.prompt)
        self.before_tool = _in_thread(session.before_tool)
        self.after_tool = _in_thread(session.after_tool)
        self.after_tools = _in_thread(session.after_tools)
        self.stop = _in_thread(session.stop)
        self.compacted = _in_thread(session.compacted)
        self.due = _in_thread(session.due)
        self.catch_up = _in_thread(session.catch_up)
        self.signal = _in_thread(session.signal)
        self.observe = _in_thread(session.observe)
        self.mute = _in_thread(session.mute)
        self.unmute = _in_thread(session.unmute)
        self.end = _in_thread(session.end)
        self.plan = _in_thread(lambda: session.plan)
        self.set_plan = _in_thread(session.set_plan)
        self.todo = _in_thread(session.todo)
        self.snapshot = _in_thread(session.snapshot)
        self.restore = _in_thread(session.restore)


def _in_thread(
    method: Callable[Arguments, Result],
) -> Callable[Arguments, Coroutine[Any, Any, Result]]:
    async def awaitable(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return await asyncio.to_thread(method, *args, **kwargs)

    return awaitable
