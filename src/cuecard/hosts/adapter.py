"""What the frameworks' adapters share: whose session a run is, and what it knows of its user."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from cuecard.core.rules import Rule
from cuecard.doubt import NO_CONTEXT
from cuecard.engine import Engine, session_at
from cuecard.follow import Call, Follower, Options, Verdict
from cuecard.session import Session, path_of

Values = Mapping[str, object]
# A function is given what the framework already carries for a run, such as `deps`.
ContextSource = Values | Callable[[Any], Values | None] | None

REJECTED = "This call was not approved, so it did not run."
# Acting on a send-back takes one model call for a tool, and one more for the new answer.
CALLS_FOR_A_SEND_BACK = 2


@dataclass
class RunningCall:
    """A tool call in progress. An agent that starts inside it is a subagent of its session."""

    session: Session
    id: str
    over: bool = False

    def enter(self) -> "RunningCall":
        _running.set(self)
        return self


_running: ContextVar[RunningCall | None] = ContextVar("cuecard_running_call", default=None)


def running_call() -> RunningCall | None:
    """A task that a tool left behind inherits this variable, but is no longer part of the call."""
    call = _running.get()
    return None if call is None or call.over else call


@contextmanager
def calling(session: Session, id: str) -> Iterator[None]:
    call = RunningCall(session, id)
    token = _running.set(call)
    try:
        yield
    finally:
        call.over = True
        _running.reset(token)


class Proxy:
    """Takes the place of a host's object. What it does not define is that object's."""

    def __init__(self, inner: Any, **own: Any) -> None:
        vars(self).update(own, _inner=inner)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_inner"), name)  # a copy has none at first

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._inner, name, value)


_queues: WeakValueDictionary[object, AbstractAsyncContextManager[None]] = WeakValueDictionary()


def in_order(response: object) -> AbstractAsyncContextManager[None]:
    """Lets a response's calls be judged as they arrive, since the earlier count for the later."""
    import asyncio  # slow, and the commands that read transcripts never get here

    return _queues.setdefault((asyncio.get_running_loop(), response), asyncio.Lock())


class Adapter(Follower):
    def __init__(
        self,
        engine: Engine | None,
        host: str,
        options: Options,
        context: ContextSource,
        roles: tuple[str, ...] = ("user",),
    ) -> None:
        if not (context is None or callable(context) or isinstance(context, Mapping)):
            raise TypeError(f"context must be a mapping or a function, not {context!r}")
        super().__init__(engine, host, options, roles)
        self._context = context

    def open(
        self,
        name: object,
        carried: object,
        caller: RunningCall | None,
        kinds: Mapping[str, str] | None = None,
    ) -> Session:
        """The session of the conversation `name`, or of a subagent if a tool is the caller."""
        if caller is None:
            return self.session(name, self._values(carried), kinds)
        parent = caller.session
        if parent.engine is not self.engine:  # a subagent has the reminders of its own engine
            parent = session_at(self.engine, path_of(parent), parent.context)
        # A subagent that is given nothing to carry has its parent's context.
        context = self._values(carried) if carried or not callable(self._context) else {}
        own_name = caller.id if str(name) == parent.id else str(name)
        return parent.subagent(own_name, context=context, kinds=kinds)

    def _values(self, carried: object) -> Values:
        if not callable(self._context):
            return dict(self._context or {})
        with self.engine.harmless():
            return dict(self._context(carried) or {})
        return {NO_CONTEXT: True} if self.engine.fail_closed else {}

    async def judge(
        self, session: Session, call: Call, batch: str | None, can_ask: bool, approved: bool = False
    ) -> Verdict:
        """`verdict`, in a thread. A call that a person has `approved` is not asked about again."""
        async with in_order((path_of(session), batch)):
            verdict = await self.aside(
                self.verdict, session, call.tool, call.args, batch, can_ask or approved, call.id
            )
        if approved and verdict.action == "ask":
            await self.aside(self.approved, session, call.tool, call.args)
            return Verdict()
        return verdict

    def may_ask(self) -> bool:
        """Whether any reminder asks for approval. This may read files, so use it `aside`."""
        return self._has_rule(lambda rule: rule.action == "ask" and rule.interrupts)

    def minds_order(self) -> bool:
        """Likewise, whether one call of a response can count for the verdict on the next."""
        return self._has_rule(lambda rule: rule.interrupts and bool(rule.while_running()))

    def _has_rule(self, test: Callable[[Rule], bool]) -> bool:
        with self.engine.harmless():
            return self.holds and any(map(test, self.engine.rulebook().rules()))
        return False
