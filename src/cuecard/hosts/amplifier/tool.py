"""`tool-cuecard`, in place of `tool-todo`."""

from collections.abc import Callable
from typing import Any

from amplifier_core import HookResult, ToolResult

from cuecard.calls import todos
from cuecard.hosts.amplifier import state

__all__ = ["mount"]

__amplifier_module_type__ = "tool"


class TodoTool:
    name = todos.TODO_TOOL["name"]
    description = todos.TODO_TOOL["description"]
    input_schema = todos.TODO_TOOL["input_schema"]

    def __init__(self, coordinator: Any) -> None:
        self._coordinator = coordinator

    async def execute(self, input: dict[str, Any]) -> ToolResult:
        plan, result = todos.run(input, getattr(self._coordinator, "todo_state", None) or [])
        if plan is not None:
            state.publish(self._coordinator, plan)
        return ToolResult(**result)


async def mount(coordinator: Any, config: dict[str, Any] | None = None) -> Callable[[], None]:
    async def resumed(event: str, data: dict[str, Any]) -> HookResult:
        await state.restore(coordinator)
        return HookResult(action="continue")

    def cleanup() -> None:
        unregister()
        coordinator.todo_state = []

    state.warn_of_unknown_keys("tool-cuecard", config or {}, ())
    coordinator.todo_state = []
    unregister = coordinator.hooks.register("session:resume", resumed, name="tool-cuecard")
    await coordinator.mount("tools", TodoTool(coordinator), name=TodoTool.name)
    return cleanup
