import asyncio

from anthropic import AsyncAnthropic
from pydantic_ai import (
    Agent,
    BinaryContent,
    DeferredToolRequests,
    DeferredToolResults,
    ModelRetry,
    UsageLimits,
)
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import (
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelResponse,
    TextPart,
    UserPromptPart,
)
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider

from cuecard.hosts import pydantic_ai
from tests.adapters.drivers import base


class Driver(base.Service):
    def start(self, engine):
        driver = self

        class Own(AbstractCapability):
            async def before_tool_execute(self, ctx, *, call, tool_def, args):
                driver.own_hook.append(call.tool_name)
                return args

        def work(path: str):
            if "png" in path:
                return BinaryContent(base.PNG, media_type="image/png")
            try:
                return self.work(path)
            except RuntimeError as error:
                raise ModelRetry(str(error)) from error

        async def delegate(input: str):
            helper = Agent(self.model(), tools=tools, capabilities=[cuecard])
            return (await helper.run(input)).output

        cuecard, tools = pydantic_ai.Cuecard(engine, **self.options), [work, *self.business_tools()]
        self.agent = Agent(tools=[*tools, delegate], capabilities=[Own(), cuecard])

    def model(self):
        client = AsyncAnthropic(base_url=self.url, api_key="k", max_retries=0)
        return AnthropicModel(base.CLAUDE, provider=AnthropicProvider(anthropic_client=client))

    def settings(self, conversation):
        return {
            "model": self.model(),
            "message_history": self.history[conversation],
            "conversation_id": conversation,
            "deps": self.carried,
            "output_type": [str, DeferredToolRequests] if self.approvals else str,
            "usage_limits": UsageLimits(request_limit=None),
        }

    def finish(self, result, conversation):
        stored = result.all_messages_json()
        self.history[conversation] = ModelMessagesTypeAdapter.validate_json(stored)
        self.usage = result.usage.requests
        self.requests = getattr(result.output, "approvals", [])
        self.pending = [call.tool_name for call in self.requests]
        return result.output

    async def arun(self, prompt, conversation, stream):
        async def drain(ctx, events):
            async for _ in events:
                pass

        result = await self.agent.run(
            prompt, event_stream_handler=drain if stream else None, **self.settings(conversation)
        )
        return self.finish(result, conversation)

    def run_sync(self, prompt, conversation):
        return self.finish(self.agent.run_sync(prompt, **self.settings(conversation)), conversation)

    def resume(self, approve):
        answers = DeferredToolResults(approvals={c.tool_call_id: approve for c in self.requests})
        running = self.agent.run(deferred_tool_results=answers, **self.settings("main"))
        return self.finish(asyncio.run(running), "main")

    def compact(self, conversation):
        self.history[conversation] = [
            ModelRequest([UserPromptPart("A summary.")]),
            ModelResponse([TextPart("Noted.")]),
        ]

    def shown(self):
        return pydantic_ai.without_cues(self.history["main"])

    def user_texts(self, without_cues):
        messages = self.history["main"]
        messages = pydantic_ai.without_cues(messages) if without_cues else messages
        parts = [part for message in messages for part in message.parts]
        return [str(part.content) for part in parts if isinstance(part, UserPromptPart)]
