"""Keeping a call from running: a hold, a denial, or a pause for approval."""

from collections.abc import Mapping
from typing import Any

from langchain_core.messages import AIMessage, ToolMessage
from langgraph.config import get_config
from langgraph.types import Command, interrupt

from cuecard.follow import Verdict
from cuecard.hosts.adapter import REJECTED, Adapter
from cuecard.session import Session


def can_ask() -> bool:
    """An interrupt can be resumed only from a checkpoint."""
    return get_config()["configurable"].get("__pregel_checkpointer") is not None


def judge(adapter: Adapter, session: Session, call: Any, reply: AIMessage | None) -> Verdict:
    batch = reply.id if reply else None
    return adapter.verdict(session, call["name"], call["args"], batch, can_ask(), call["id"])


def last_reply(request: Any) -> AIMessage | None:
    messages = reversed(request.state["messages"])
    return next((message for message in messages if isinstance(message, AIMessage)), None)


def stand_in(request: Any, verdict: Verdict) -> ToolMessage | Command[Any] | None:
    """What takes the place of a call that must not run."""
    if not verdict:
        return None
    if verdict.action != "ask":
        return _go_on(request, result_message(request, verdict.text))
    decision = _ask(request.tool_call, verdict.text)
    if decision.get("type") == "approve":
        return None
    text = f"{REJECTED} {decision.get('message') or ''}".strip()
    return _go_on(request, result_message(request, text, status="error"))


def _ask(call: Mapping[str, Any], text: str) -> Mapping[str, Any]:
    """Pause as `HumanInTheLoopMiddleware` does, so that the same screens can answer."""
    action = {"name": call["name"], "args": call["args"], "description": text}
    review = {"action_name": call["name"], "allowed_decisions": ["approve", "reject"]}
    match interrupt({"action_requests": [action], "review_configs": [review]}):
        case {"decisions": [dict() as decision]} | ({"type": _} as decision):
            return decision
        case _:
            return {}


def result_message(request: Any, text: str, **fields: Any) -> ToolMessage:
    call = request.tool_call
    return ToolMessage(text, tool_call_id=call["id"], name=call["name"], **fields)


def _go_on(request: Any, result: ToolMessage) -> ToolMessage | Command[Any]:
    """A batch of `return_direct` tools ends the run, and our text would be its answer."""
    direct = {tool.name for tool in request.runtime.tools if tool.return_direct}
    reply = last_reply(request)
    if reply and all(call["name"] in direct for call in reply.tool_calls):
        return Command(update={"messages": [result]}, goto="model")
    return result
