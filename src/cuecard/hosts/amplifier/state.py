"""What the host keeps: its messages, and `coordinator.todo_state`, the plain list of todos."""

from collections.abc import Iterator
from typing import Any

from cuecard.calls import todos
from cuecard.calls.outcome import settled
from cuecard.calls.todos import Item
from cuecard.core.text import text_of
from cuecard.follow import Call, Message, Part, Reply, Result
from cuecard.follow.history import Batch, as_arguments, batched, record, records, words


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
        yield Reply(words(message.get("content")))
        for call in records(message.get("tool_calls")):
            tool = text_of(call.get("tool") or call.get("name"))
            yield Call(text_of(call.get("id")), tool, call.get("arguments"))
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
        if call.tool == "todo" and _worked(call):
            plan, _ = todos.run(record(call.args), [])
            if plan is not None:
                publish(coordinator, plan)


def _worked(call: Call) -> bool:
    result = call.result
    if result is None or not result.ran:
        return False
    return settled(call.tool, result.output, result.ok) is not False
