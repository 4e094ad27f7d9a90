"""Claude Agent SDK: `options = with_cuecard(ClaudeAgentOptions(...))`."""

from __future__ import annotations

from collections import deque
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from cuecard.calls.todos import TODO_TOOL
from cuecard.clis.base import Hook
from cuecard.clis.claude_code import ClaudeCodeHook
from cuecard.clis.claude_code.setup import TODO_TOOLS
from cuecard.clis.hook import serve
from cuecard.core.holds import report_unasked
from cuecard.core.text import defuse
from cuecard.engine import Engine
from cuecard.extras import needs
from cuecard.follow import Follower, Options, edited, todo_text
from cuecard.follow.follower import is_todo_error
from cuecard.hosts.adapter import in_order
from cuecard.session import Session, ToolResult

if TYPE_CHECKING:
    from cuecard.clis.base import EventName, Fields
    from cuecard.core.cues import Cue

with needs("claude-agent-sdk"):
    from claude_agent_sdk import ClaudeAgentOptions, HookMatcher, create_sdk_mcp_server, tool

__all__ = ["with_cuecard"]

_EVENTS = (
    *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"),
    *("PostToolBatch", "Stop", "SubagentStop"),
)
_TODO = "mcp__cuecard__todo"


def with_cuecard(
    agent_options: ClaudeAgentOptions | None = None,
    engine: Engine | None = None,
    **options: Unpack[Options],
) -> ClaudeAgentOptions:
    """A copy of the options with cuecard's hooks after your own, and its `todo` tool."""
    given = agent_options or ClaudeAgentOptions()
    if options.get("delivery") == "ephemeral" or options.get("inject_role"):
        raise ValueError(
            "the Claude Agent SDK places and keeps hook text itself, so it takes neither"
            " delivery='ephemeral' nor inject_role"
        )
    follower = Follower(engine or Engine(project=given.cwd), "the Claude Agent SDK", options)
    hooks = _Hooks(follower, can_ask=bool(given.can_use_tool or given.permission_prompt_tool_name))
    merged: Any = dict(given.hooks or {})
    for event in _EVENTS:
        merged[event] = [*merged.get(event, ()), HookMatcher(hooks=[hooks.answer])]
    if not follower.todo_tool:
        return replace(given, hooks=merged)
    if not isinstance(given.mcp_servers, dict):
        raise ValueError(
            "give mcp_servers as a dict so that the todo tool can be added, or pass todo_tool=False"
        )
    todo = tool("todo", TODO_TOOL["description"], TODO_TOOL["input_schema"])(hooks.todo)
    server: Any = {**create_sdk_mcp_server("cuecard", tools=[todo]), "alwaysLoad": True}
    return replace(
        given,
        hooks=merged,
        mcp_servers={**given.mcp_servers, "cuecard": server},
        allowed_tools=[*given.allowed_tools, _TODO],
        disallowed_tools=[*given.disallowed_tools, *TODO_TOOLS],
    )


class _SdkHook(ClaudeCodeHook):
    """Claude Code's payload, but the cues of a batch of calls come together, after all of them."""

    def _ends_batch(self) -> bool:
        return self.field("hook_event_name") == "PostToolBatch"

    def event(self) -> EventName:
        return "after_tool" if self._ends_batch() else super().event()

    def results(self) -> list[ToolResult]:
        return [] if self._ends_batch() and not self.refused_calls() else super().results()

    def carries_text(self) -> bool:
        return self.event() != "after_tool" or self._ends_batch()

    def send_back(self, words: str) -> Fields:
        """No person sees it here, and every version of the SDK obeys this form."""
        return Hook.send_back(self, words)


class _Hooks:
    """The command-line hook's logic, in this process."""

    def __init__(self, follower: Follower, can_ask: bool) -> None:
        self.follower, self.can_ask = follower, can_ask
        # An MCP tool is not told who calls it, but the hook sees each call first.
        self.callers: deque[tuple[object, Session]] = deque(maxlen=100)

    async def answer(self, payload: Any, tool_use_id: str | None, context: Any) -> Any:
        hook = _SdkHook(payload)
        try:
            with self.follower.engine.harmless():
                async with in_order((hook.session_id(), hook.field("agent_id"))):
                    return await self.follower.aside(self._answer, hook)
        except Exception as error:  # a strict engine's. The host would log it, and run the call.
            if hook.event() != "before_tool":
                raise
            return hook.hold(str(error))
        return {}

    async def todo(self, request: dict[str, Any]) -> dict[str, Any]:
        text = await self.follower.aside(todo_text, self._caller_of(request), request)
        return {"content": [{"type": "text", "text": text}], "is_error": is_todo_error(text)}

    def _caller_of(self, request: dict[str, Any]) -> Session:
        """The session that the hook saw make this request, or else a blank one."""
        for arguments, session in list(self.callers):
            if arguments == request:
                self.callers.remove((arguments, session))
                return session
        return Engine([], builtins=False).session()

    def _answer(self, hook: _SdkHook) -> Fields:
        main, event = self.follower.session(hook.session_id()), hook.event()
        hook.can_ask = self.can_ask
        if event == "prompt" and not main.state().turn:
            main.start(deliver=False)  # the SDK's hooks are not yet attached at SessionStart
        reply = serve.reply(hook, self._cues(main, hook))
        if event == "before_tool" and hook.tool() == _TODO and not reply:
            self.callers.append((hook.arguments(), serve.speaker(main, hook)))
        return reply or self._defused(hook)

    def _cues(self, main: Session, hook: _SdkHook) -> list[Cue]:
        follower, event = self.follower, hook.event()
        # Switched off, these two still count the event, and let notes fire.
        if event == "before_tool" and not follower.holds:
            follower.verdict(serve.speaker(main, hook), hook.tool(), hook.arguments())
        elif event == "stop" and not follower.gate:
            follower.send_back(main, hook.answer())
        elif event:
            cues = serve.serve(main, hook)
            if cues and event == "before_tool" and not self.can_ask:
                with follower.engine.harmless():
                    main.transact(lambda step: report_unasked(step, cues))
            return cues
        return []

    def _defused(self, hook: _SdkHook) -> Fields:
        """A reply that replaces a result in which someone has forged our tags."""
        output = hook.payload.get("tool_response")
        safe = edited(output, defuse) if self.follower.defuses else output
        if safe == output:
            return {}
        return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": safe}}
