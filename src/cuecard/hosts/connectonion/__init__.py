"""ConnectOnion: `Agent(..., plugins=[system_reminder])`."""

import functools
import logging
import os
import weakref
from collections.abc import Callable
from typing import Any, Unpack

from cuecard import places
from cuecard.calls.todos import TODO_TOOL
from cuecard.engine import Engine
from cuecard.extras import needs
from cuecard.follow import Follower, Options
from cuecard.hosts.connectonion import original
from cuecard.hosts.connectonion.conversation import Context, Conversation, Link
from cuecard.hosts.connectonion.original import reminder_message

with needs("connectonion"):
    import connectonion

__all__ = ["HeldCall", "SystemReminder", "inject_reminder", "reminder_message", "system_reminder"]

Handler = Callable[[Any], None]
_QUIET: Options = {"gate": False, "hold": False, "todo_tool": False}
_EVENTS = (
    *("after_user_input", "before_llm", "after_llm"),
    *("before_each_tool", "after_each_tool", "on_stop_signal"),
)


class HeldCall(Exception):
    """Raising is how a ConnectOnion plugin refuses a call."""


class _PassingPlan:
    """Stands in for the agent's model, to add text that must not enter the history."""

    def __init__(self, agent: Any) -> None:
        vars(self).update(_agent=agent, _llm=agent.llm)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_llm"), name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._llm, name, value)

    def complete(self, messages: list[Any], *args: Any, **options: Any) -> Any:
        text = (self._agent.current_session or {}).get("cuecard", {}).pop("passing", "")
        extra = [{"role": "user", "content": text}] if text else []
        return self._llm.complete([*messages, *extra], *args, **options)


def _refuse_if_held(agent: Any) -> None:
    if held := agent.current_session.get("cuecard", {}).get("held"):
        raise HeldCall(held)


class _PluginEngine(Engine):
    _built_in = (places.BUILTIN, *places.CONNECTONION_BUILTINS)


@functools.lru_cache(maxsize=16)
def _default_engine(folder: str, user_folder: str) -> Engine:
    return _PluginEngine(project=folder)


class SystemReminder(list[Handler]):
    """The plugin. Call it to give an engine, or to switch on `gate`, `hold` or `todo_tool`.

    `context` is what `context` triggers see: a mapping, or a function of the agent.
    """

    def __init__(
        self,
        engine: Engine | None = None,
        /,
        *,
        context: Context = None,
        **options: Unpack[Options],
    ) -> None:
        self._engine, self._context, self._options = engine, context, _QUIET | options
        self._links: weakref.WeakKeyDictionary[Any, Link] = weakref.WeakKeyDictionary()
        if options:
            self._new_follower()  # refuse bad options now
        events = [*_EVENTS, "after_iteration"] if self._options["gate"] else _EVENTS
        ready = connectonion.on_agent_ready(lambda agent: self._ready(agent))
        super().__init__([ready, *map(self._handler, events)])

    def __call__(
        self, engine: Engine | None = None, *, context: Context = None, **options: Unpack[Options]
    ) -> "SystemReminder":
        return SystemReminder(engine, context=context, **options)

    def _new_follower(self) -> Follower:
        engine = self._engine or _default_engine(os.getcwd(), places.user_folder())
        return Follower(engine, "ConnectOnion", self._options)

    def _link(self, agent: Any) -> Link:
        link = self._links.get(agent)
        if link is None:
            link = self._links[agent] = Link(self._new_follower(), self._context)
        return link

    def _ready(self, agent: Any) -> None:
        if self._options.get("delivery") == "ephemeral":
            # Checked again with the agent's model, which may be one that cannot take it.
            options = self._options | {"model": str(agent.llm.model)}
            Follower(self._link(agent).follower.engine, "ConnectOnion", options)
            agent.llm = _PassingPlan(agent)
        if self._options["todo_tool"]:

            def todo(agent: Any, action: str = "", todos: Any = None) -> str:
                conversation = Conversation(agent, self._link(agent))
                return conversation.todo({"action": action, "todos": todos})

            tool = connectonion.create_tool_from_function(todo)
            about = {"name": "todo", "description": TODO_TOOL["description"]}
            tool.get_parameters_schema = lambda: TODO_TOOL["input_schema"]
            tool.to_function_schema = lambda: {**about, "parameters": TODO_TOOL["input_schema"]}
            agent.add_tool(tool)

    def _handler(self, event: str) -> Handler:
        act = getattr(Conversation, event)

        def handler(agent: Any) -> None:
            try:
                link = self._link(agent)
            except Exception as error:
                logging.getLogger("cuecard").warning("cuecard could not start: %r", error)
                return
            with link.follower.engine.harmless():
                act(Conversation(agent, link))
            if event == "before_each_tool":
                _refuse_if_held(agent)

        return getattr(connectonion, event)(handler)  # type: ignore[no-any-return]


system_reminder = SystemReminder()

# The rest of the original's module, under its names there.

_parse_frontmatter = original.parse_frontmatter
_matches_pattern = original.matches_pattern
_find_reminder = original.find_reminder
_REMINDERS = original.bundled()


def inject_reminder(agent: Any) -> None:
    """The original's one handler. It knows only `_REMINDERS`, and fires at every match."""
    try:
        call, message = agent.current_session["trace"][-1], agent.current_session["messages"][-1]
        is_result = call.get("type") == "tool_result" and message.get("role") == "tool"
        if is_result and (text := _find_reminder(_REMINDERS, call["name"], call.get("args"))):
            message["content"] += f"\n\n{text}"
    except Exception as error:
        logging.getLogger("cuecard").warning("inject_reminder failed: %r", error)


connectonion.after_each_tool(inject_reminder)
