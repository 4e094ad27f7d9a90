"""Guard the tools of every agent in a run, without copying or changing any agent.

The SDK ties approvals and a stored `RunState` to the very agent objects, and reaches agents that
a runner cannot replace: the targets of `handoff(...)` and `as_tool`. But it asks each agent for
its tools at every turn, MCP tools included. So that one method is wrapped. Outside a run of
cuecard's it gives what it always did.
"""

import copy
import functools
import inspect
from typing import Any

from agents import (
    FunctionTool,
    ModelBehaviorError,
    Tool,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
)
from agents.agent import AgentBase

from cuecard.calls.todos import TODO_TOOL
from cuecard.follow import MARK, Call, todo_text
from cuecard.follow.history import as_arguments, record
from cuecard.hosts.adapter import RunningCall
from cuecard.hosts.openai_agents.scope import Scope, current, entered


@functools.cache
def watch_tools() -> None:
    get_all_tools = AgentBase.get_all_tools

    @functools.wraps(get_all_tools)
    async def with_guards(agent: Any, run_context: Any) -> list[Tool]:
        tools = await get_all_tools(agent, run_context)
        if (scope := current.get()) is None:
            return tools
        with scope.adapter.engine.harmless():
            return await _guarded(scope, tools)
        if scope.adapter.engine.fail_closed and scope.adapter.holds:
            return [tool for tool in tools if not isinstance(tool, FunctionTool)]
        return tools

    AgentBase.get_all_tools = with_guards  # type: ignore[method-assign,assignment]


async def _guarded(scope: Scope, tools: list[Tool]) -> list[Tool]:
    if scope.adapter.todo_tool and all(tool.name != "todo" for tool in tools):
        about = TODO_TOOL["name"], TODO_TOOL["description"], TODO_TOOL["input_schema"]
        tools = [*tools, FunctionTool(*about, _todo, strict_json_schema=False)]
    may_ask = bool(scope.paused) or await scope.adapter.aside(scope.adapter.may_ask)
    return [_copy(tool, may_ask) if isinstance(tool, FunctionTool) else tool for tool in tools]


def _copy(original: FunctionTool, may_ask: bool) -> FunctionTool:
    tool = copy.copy(original)
    guard = ToolInputGuardrail[Any](functools.partial(_guard, original, may_ask), MARK)
    tool.tool_input_guardrails = [*(tool.tool_input_guardrails or ()), guard]
    if may_ask and tool.needs_approval is not True:
        if not tool.needs_approval:
            # If a function decides on approval, the SDK asks for it whenever its own invoker
            # would convert an argument. This tool never needed any, so hide the invoker.
            tool.on_invoke_tool = functools.partial(tool.on_invoke_tool)
        tool.needs_approval = functools.partial(_needs_approval, original)
    if tool._is_agent_tool:
        tool.on_invoke_tool = functools.partial(_run_subagent, tool.on_invoke_tool)
    return tool


async def _needs_approval(tool: FunctionTool, context: Any, args: Any, call_id: str) -> bool:
    if scope := current.get():
        if (call_id, tool.name) in scope.paused:
            return True  # the run was resumed with no decision on this call
        if verdict := await scope.verdict(Call(call_id, tool.name, args), can_ask=True):
            return verdict.action == "ask"  # nobody is troubled with a call that will be stopped
    needed = await _decided(tool.needs_approval, context, args, call_id)
    if needed and scope:
        await scope.adapter.aside(scope.adapter.paused, scope.session, tool.name, args)
    return needed


async def _guard(tool: FunctionTool, may_ask: bool, data: Any) -> ToolGuardrailFunctionOutput:
    """Runs in the call's own task, after any approval and just before the tool."""
    scope, context = current.get(), data.context
    if scope is None:
        return ToolGuardrailFunctionOutput.allow()
    if not await _decided(tool.is_enabled, context, data.agent):
        # The SDK makes this check only on an agent's own tools, not on copies.
        raise ModelBehaviorError(f"Tool {tool.name} is currently disabled.")
    call = Call(context.tool_call_id, context.tool_name, context.tool_arguments)
    scope.turn.calls.append(call)
    verdict = await scope.verdict(call, can_ask=may_ask)
    if verdict and verdict.action != "ask":  # a call that had to ask is here only if approved
        scope.turn.own_results.append(verdict.text)
        return ToolGuardrailFunctionOutput.reject_content(verdict.text)
    if verdict:
        await scope.adapter.aside(scope.adapter.approved, scope.session, call.tool, call.args)
    scope.paused.discard((call.id, call.tool))
    scope.turn.running.append(RunningCall(scope.session, call.id).enter())
    if not tool._is_agent_tool and tool.on_invoke_tool is not _todo:
        current.set(None)  # a plain `Runner` inside the tool is not part of this conversation
    return ToolGuardrailFunctionOutput.allow()


async def _decided(setting: Any, *arguments: Any) -> bool:
    """The value of one of the SDK's settings that may be a function, sync or async."""
    answer = setting(*arguments) if callable(setting) else setting
    return bool(await answer if inspect.isawaitable(answer) else answer)


async def _run_subagent(invoke: Any, context: Any, arguments: str) -> Any:
    if (scope := current.get()) is None:
        return await invoke(context, arguments)
    with entered(scope.subagent(context.tool_call_id)):
        return await invoke(context, arguments)


async def _todo(context: Any, arguments: str) -> str:
    scope = current.get()
    assert scope is not None, "the tool is offered only inside a scope"
    text = await scope.adapter.aside(todo_text, scope.session, record(as_arguments(arguments)))
    scope.turn.own_results.append(text)
    return text
