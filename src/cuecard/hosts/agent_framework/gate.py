"""The gate: the framework's own loop runs the agent again for each send-back."""

import warnings
from dataclasses import dataclass, field
from typing import Any

from agent_framework import AgentLoopMiddleware, add_usage_details

from cuecard.hosts.adapter import Adapter
from cuecard.hosts.agent_framework.messages import cue_message
from cuecard.session import Session


@dataclass
class Gate:
    adapter: Adapter
    session: Session
    text: str = ""
    earlier: list[Any] = field(default_factory=list)  # the responses that were sent back

    async def run(self, context: Any, call_next: Any) -> None:
        with warnings.catch_warnings(action="ignore"):  # it announces that it is experimental
            loop = AgentLoopMiddleware(
                self._goes_on,
                next_message=lambda **_: cue_message(self.text),
                inject_progress=False,
                return_final_only=True,
            )
        await loop.process(context, call_next)
        if context.stream:
            context.result.with_update_transform(self._unseen).with_result_transform(self._whole)
        else:
            self._whole(context.result)

    async def _goes_on(self, last_result: Any, **_: Any) -> bool:
        last = last_result.messages[-1] if last_result.messages else None
        if last is None or last.role != "assistant" or last_result.user_input_requests:
            return False  # middleware ended the run, or it waits for the program
        self.text = await self.adapter.aside(self.adapter.send_back, self.session, last.text)
        if self.text:
            self.earlier.append(last_result)
        return bool(self.text)

    def _unseen(self, update: Any) -> Any:
        """The loop streams its next message too, and a chat would print it."""
        if update.role == "user" and update.text == self.text:
            update.contents = []
        return update

    def _whole(self, response: Any) -> Any:
        """Cover every round. `text` joins all messages, so answers sent back are left out."""
        for earlier in reversed(self.earlier):
            response.messages = [*earlier.messages[:-1], *response.messages]
            usage = add_usage_details(earlier.usage_details, response.usage_details)
            response.usage_details = usage or None
        return response
