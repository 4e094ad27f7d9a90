import copy

from strands import Agent, tool
from strands.agent.conversation_manager import NullConversationManager
from strands.hooks import BeforeToolCallEvent
from strands.models.anthropic import AnthropicModel
from strands.session import SnapshotSessionManager
from strands.storage import InMemoryStorage

from cuecard.hosts import strands
from tests.adapters.drivers import base


class Driver(base.Service):
    def start(self, engine):
        self.cuecard = strands.Cuecard(engine, **self.options)
        self.storage = getattr(self, "storage", InMemoryStorage())
        self.replaced = {}  # conversation → the messages that its next run starts from

    def agent(self, conversation):
        def work(path: str):
            """Work on a file."""
            image = {"image": {"format": "png", "source": {"bytes": base.PNG}}}
            return {"status": "success", "content": [image]} if "png" in path else self.work(path)

        client = {"base_url": self.url, "api_key": "k", "max_retries": 0}
        model = AnthropicModel(client_args=client, model_id=base.CLAUDE, max_tokens=100)
        tools = [tool(one) for one in (work, *self.business_tools())]
        common = {"plugins": [self.cuecard], "callback_handler": None, "retry_strategy": None}
        helper = Agent(model, tools=tools, name="delegate", description="Delegate.", **common)
        agent = Agent(
            model,
            tools=[*tools, helper.as_tool()],
            conversation_manager=NullConversationManager(),
            session_manager=SnapshotSessionManager(conversation, storage=self.storage),
            **common,
        )
        agent.add_hook(
            lambda event: self.own_hook.append(event.tool_use["name"]), BeforeToolCallEvent
        )
        if conversation in self.replaced:
            agent.messages[:] = self.replaced.pop(conversation)
        self.history[conversation] = agent.messages
        return agent

    def finish(self, result):
        self.usage = len(result.metrics.latest_agent_invocation.cycles)
        self.interrupts = result.interrupts or ()
        self.pending = [one.reason["tool"] for one in self.interrupts]
        return str(result).strip()

    async def arun(self, prompt, conversation, stream):
        agent, state = self.agent(conversation), dict(self.carried)
        if stream:
            events = [event async for event in agent.stream_async(prompt, invocation_state=state)]
            return self.finish(events[-1]["result"])
        return self.finish(await agent.invoke_async(prompt, invocation_state=state))

    def run_sync(self, prompt, conversation):
        return self.finish(self.agent(conversation)(prompt, invocation_state=dict(self.carried)))

    def resume(self, approve):
        answer = "yes" if approve else "no"
        answers = [{"interruptId": one.id, "response": answer} for one in self.interrupts]
        return self.run_sync([{"interruptResponse": one} for one in answers], "main")

    def compact(self, conversation):
        self.replaced[conversation] = [
            {"role": role, "content": [{"text": "A summary."}]} for role in ("user", "assistant")
        ]

    def load(self, saved):
        self.replaced["main"] = copy.deepcopy(saved["main"])

    def shown(self):
        return strands.without_cues(self.agent("main").messages)

    def user_texts(self, without_cues):
        messages = self.agent("main").messages
        messages = strands.without_cues(messages) if without_cues else messages
        blocks = [
            b for message in messages if message["role"] == "user" for b in message["content"]
        ]
        return [block["text"] for block in blocks if "text" in block]
