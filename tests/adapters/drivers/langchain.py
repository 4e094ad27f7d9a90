import base64

from langchain.agents import create_agent
from langchain.agents.middleware import after_model
from langchain_anthropic import ChatAnthropic
from langchain_core.messages import HumanMessage
from langchain_core.tools import StructuredTool, ToolException
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from cuecard.hosts import langchain
from tests.adapters.drivers import base


class Driver(base.Service):
    saver = None

    def start(self, engine):
        self.cuecard = langchain.Cuecard(engine, **self.options)
        if self.approvals and self.saver is None:
            self.saver = InMemorySaver()

    def agent(self):
        def work(path: str):
            """Work on a file."""
            if "png" in path:
                data = base64.b64encode(base.PNG).decode()
                return [{"type": "image", "base64": data, "mime_type": "image/png"}]
            try:
                return self.work(path)
            except RuntimeError as error:
                raise ToolException(str(error)) from error

        def delegate(input: str):
            """Delegate."""
            helper = create_agent(model, tools, middleware=[self.cuecard])
            return helper.invoke({"messages": [input]})["messages"][-1].text

        @after_model
        def own(state, runtime):
            self.own_hook.append("after_model")

        model = ChatAnthropic(
            model=base.CLAUDE, base_url=self.url, api_key="k", max_tokens=100, max_retries=0
        )
        tools = [StructuredTool.from_function(work, handle_tool_error=True), *self.business_tools()]
        return create_agent(
            model, [*tools, delegate], middleware=[own, self.cuecard], checkpointer=self.saver
        )

    def arguments(self, prompt, conversation):
        messages = [*self.history[conversation], {"role": "user", "content": prompt}]
        return {"input": {"messages": messages}, **self.settings(conversation)}

    def settings(self, conversation):
        return {"config": {"configurable": {"thread_id": conversation}}, "context": self.carried}

    def finish(self, state, conversation):
        messages = self.history[conversation] = state["messages"]
        self.usage = sum(message.type == "ai" for message in messages)
        self.interrupts = state.get("__interrupt__", ())
        self.pending = [one.value["action_requests"][0]["name"] for one in self.interrupts]
        return messages[-1].text

    async def arun(self, prompt, conversation, stream):
        arguments = self.arguments(prompt, conversation)
        if stream:
            events = self.agent().astream(**arguments, stream_mode=["messages", "values"])
            state = [data async for kind, data in events if kind == "values"][-1]
        else:
            state = await self.agent().ainvoke(**arguments)
        return self.finish(state, conversation)

    def run_sync(self, prompt, conversation):
        return self.finish(
            self.agent().invoke(**self.arguments(prompt, conversation)), conversation
        )

    def resume(self, approve):
        answer = {"decisions": [{"type": "approve" if approve else "reject"}]}
        command = Command(resume={one.id: answer for one in self.interrupts})
        return self.finish(self.agent().invoke(command, **self.settings("main")), "main")

    def compact(self, conversation):
        summary = HumanMessage("A summary.", additional_kwargs={"lc_source": "summarization"})
        self.history[conversation] = [summary]

    def shown(self):
        return langchain.without_cues(self.history["main"])

    def user_texts(self, without_cues):
        messages = self.history["main"]
        messages = langchain.without_cues(messages) if without_cues else messages
        return [message.text for message in messages if message.type == "human"]
