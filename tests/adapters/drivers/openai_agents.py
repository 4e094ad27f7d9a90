import asyncio
import base64

from agents import (
    Agent,
    OpenAIResponsesModel,
    RunConfig,
    RunState,
    ToolOutputImage,
    function_tool,
)
from openai import AsyncOpenAI

from cuecard.hosts import openai_agents
from tests.adapters.drivers import base


class Driver(base.Service):
    picture = "[input_image]"

    def start(self, engine):
        self.runner = openai_agents.Cuecard(engine, **self.options)

    def agent(self):
        def work(path: str):
            url = "data:image/png;base64," + base64.b64encode(base.PNG).decode()
            return ToolOutputImage(image_url=url) if "png" in path else self.work(path)

        client = AsyncOpenAI(base_url=self.url + "/v1", api_key="k", max_retries=0)
        model = OpenAIResponsesModel("gpt-5.5", client)
        tools = [function_tool(tool) for tool in (work, *self.business_tools())]
        delegate = Agent("helper", tools=tools, model=model).as_tool("delegate", "Delegate.")
        return Agent("worker", tools=[*tools, delegate], model=model)

    def settings(self, conversation):
        def own(data):
            self.own_hook.append("filter")
            return data.model_data

        return {
            "conversation": conversation,
            "context": self.carried,
            "max_turns": 100,
            "run_config": RunConfig(call_model_input_filter=own, tracing_disabled=True),
        }

    def arguments(self, prompt, conversation):
        input = [*self.history[conversation], {"role": "user", "content": prompt}]
        return {"agent": self.agent(), "input": input, **self.settings(conversation)}

    def finish(self, result, conversation):
        self.history[conversation] = result.to_input_list()
        self.usage = result.context_wrapper.usage.requests
        self.pending = [item.tool_name for item in result.interruptions]
        self.paused = result.to_state().to_string() if self.pending else None
        return result.final_output

    async def arun(self, prompt, conversation, stream):
        if stream:
            result = self.runner.run_streamed(**self.arguments(prompt, conversation))
            assert [event async for event in result.stream_events()]
        else:
            result = await self.runner.run(**self.arguments(prompt, conversation))
        return self.finish(result, conversation)

    def run_sync(self, prompt, conversation):
        return self.finish(
            self.runner.run_sync(**self.arguments(prompt, conversation)), conversation
        )

    def resume(self, approve):
        async def go_on():
            agent = self.agent()
            state = await RunState.from_string(agent, self.paused)
            for item in state.get_interruptions():
                state.approve(item) if approve else state.reject(item)
            return await self.runner.run(agent, state, **self.settings("main"))

        return self.finish(asyncio.run(go_on()), "main")

    def shown(self):
        return openai_agents.without_cues(self.history["main"])

    def user_texts(self, without_cues):
        items = self.history["main"]
        items = openai_agents.without_cues(items) if without_cues else items
        return [item["content"] for item in items if item.get("role") == "user"]
