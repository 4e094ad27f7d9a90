"""What both modules need of the host: its config, its messages and `coordinator.todo_state`."""

import difflib
import logging
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from cuecard.calls import todos
from cuecard.calls.outcome import settled
from cuecard.calls.todos import Item
from cuecard.core.text import text_of
from cuecard.follow import Message, Part, Result
from cuecard.follow.formats import chat
from cuecard.follow.history import Batch, as_arguments, batched, record, records, words


def warn_of_unknown_keys(module: str, config: Mapping[str, Any], known: Collection[str]) -> None:
    """Not an error: the host adds keys of its own, and a module that raises is not mounted."""
    for key in config:
        if key not in known:
            close = difflib.get_close_matches(str(key), known, n=1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            message = f"{module} ignores the unknown config key {key!r}{hint}"
            logging.getLogger("cuecard").warning(message)


def publish(coordinator: Any, plan: list[Item]) -> None:
    # The original hook reads `activeForm` without checking for it.
    coordinator.todo_state = [
        {**item, "activeForm": item.get("activeForm") or item["content"]} for item in plan
    ]


async def messages(coordinator: Any) -> list[Message]:
    context = coordinator.get("context")
    return records(await context.get_messages()) if context else []


def calls_and_results(message: Message, at: int) -> Iterator[Part]:
    if message.get("role") == "assistant":
        yield from chat.read([message])
    elif message.get("role") == "tool":
        content = message.get("content")
        output, ok = outcome(as_arguments(content))
        ran = not words(content).startswith("Denied by hook")
        yield Result(text_of(message.get("tool_call_id")), output, ok, at, ran)


def outcome(result: object) -> tuple[object, bool | None]:
    """A tool's output, and what the host says of its success, from either loop's form of it."""
    if isinstance(result, dict) and "success" in result and result.keys() & {"output", "error"}:
        if result["success"]:
            return result.get("output"), True
        return text_of([result.get("output"), result.get("error")]), False
    return result, False if result == "Failed" else None  # a failure with no output or message


async def restore(coordinator: Any) -> None:
    """After a resume, take the plan from the arguments of the `todo` calls in the history."""
    if getattr(coordinator, "todo_state", None):
        return
    parts: list[Part] = []
    for at, message in enumerate(await messages(coordinator)):
        parts += calls_and_results(message, at)
    batches = [batch for batch in batched(parts) if isinstance(batch, Batch)]
    for call in (call for batch in batches for call in batch.calls):
        if call.tool != "todo" or not (call.result and call.result.ran):
            continue
        if settled(call.tool, call.result.output, call.result.ok) is not False:
            plan, _ = todos.run(record(call.args), [])
            if plan is not None:
                publish(coordinator, plan)
