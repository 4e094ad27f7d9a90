"""ConnectOnion: `Agent(..., plugins=[system_reminder])`."""

import functools
import logging
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Unpack
from weakref import WeakKeyDictionary

from cuecard import places
from cuecard.calls.todos import TODO_TOOL
from cuecard.core.cues import render
from cuecard.core.globs import any_match
from cuecard.engine import Engine
from cuecard.extras import needs
from cuecard.follow import Options
from cuecard.hosts.adapter import ContextSource, Proxy
from cuecard.hosts.connectonion.conversation import AgentAdapter, Conversation
from cuecard.loading import frontmatter
from cuecard.loading.reminder import Reminder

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


class _PassingPlan(Proxy):
    """Stands in for the agent's model, to add text that must not enter the history."""

    def complete(self, messages: list[Any], *args: Any, **options: Any) -> Any:
        text = (self._agent.current_session or {}).get("cuecard", {}).pop("passing", "")
        extra = [{"role": "user", "content": text}] if text else []
        return self._inner.complete([*messages, *extra], *args, **options)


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
        context: ContextSource = None,
        **options: Unpack[Options],
    ) -> None:
        self._engine, self._context, self._options = engine, context, _QUIET | options
        self._adapters: WeakKeyDictionary[Any, AgentAdapter] = WeakKeyDictionary()
        if options or context is not None:
            self._new_adapter(self._options)  # refuse bad options now
        events = [*_EVENTS, "after_iteration"] if self._options["gate"] else _EVENTS
        ready = connectonion.on_agent_ready(lambda agent: self._ready(agent))
        super().__init__([ready, *map(self._handler, events)])

    def __call__(
        self,
        engine: Engine | None = None,
        *,
        context: ContextSource = None,
        **options: Unpack[Options],
    ) -> "SystemReminder":
        return SystemReminder(engine, context=context, **options)

    def _new_adapter(self, options: Options) -> AgentAdapter:
        engine = self._engine or _default_engine(os.getcwd(), places.user_folder())
        return AgentAdapter(engine, "ConnectOnion", options, self._context)

    def _adapter(self, agent: Any) -> AgentAdapter:
        adapter = self._adapters.get(agent)
        if adapter is None:
            adapter = self._adapters[agent] = self._new_adapter(self._options)
        return adapter

    def _ready(self, agent: Any) -> None:
        if self._options.get("delivery") == "ephemeral":
            # Checked again with the agent's model, which may be one that cannot take it.
            options = self._options | {"model": str(agent.llm.model)}
            self._adapters[agent] = self._new_adapter(options)
            agent.llm = _PassingPlan(agent.llm, _agent=agent)
        if self._options["todo_tool"]:

            def todo(agent: Any, action: str = "", todos: Any = None) -> str:
                conversation = Conversation(agent, self._adapter(agent))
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
                adapter = self._adapter(agent)
            except Exception as error:
                logging.getLogger("cuecard").warning("cuecard could not start: %r", error)
                return
            with adapter.engine.harmless():
                act(Conversation(agent, adapter))
            if event == "before_each_tool":
                _refuse_if_held(agent)

        return getattr(connectonion, event)(handler)  # type: ignore[no-any-return]


system_reminder = SystemReminder()

# The rest of the original's module, under its names there, for code and tests that use them.

Reminders = Mapping[str, Mapping[str, Any]]  # by name, each with `content` and `triggers`


def reminder_message(text: str) -> dict[str, Any]:
    """A reminder as a message of its own, which the host's UI hides."""
    content = f"<system-reminder>\n{text.strip()}\n</system-reminder>"
    return {"role": "user", "content": content, "internal": True}


def _parse_frontmatter(text: str) -> tuple[dict[str, Any], str]:
    parts = frontmatter.split(text)
    if parts is None:
        return {}, text
    return frontmatter.parse(parts.front, "<text>", parts.front_line).data or {}, parts.body


def _matches_pattern(pattern: str | list[str] | None, value: str | None) -> bool:
    globs = [pattern] if isinstance(pattern, str) else pattern
    return bool(globs and value and any_match(globs, [value]))


def _bundled() -> Reminders:
    reminders = {}
    for path in places.CONNECTONION_BUILTINS:
        fields, body = _parse_frontmatter(Path(path).read_text("utf-8"))
        reminders[fields["name"]] = {"content": body, "triggers": fields["triggers"]}
    return reminders


def _find_reminder(reminders: Reminders, tool_name: str, args: object) -> str | None:
    """What these reminders say after one call, in a session of its own."""
    given = [
        Reminder(name, reminder["content"], reminder["triggers"])
        for name, reminder in reminders.items()
    ]
    session = Engine(list(given), builtins=False).session()
    return render(session.after_tool(tool_name, args)) or None


_REMINDERS = _bundled()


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
