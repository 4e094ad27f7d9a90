import asyncio
import copy

from google.adk.agents import LlmAgent, RunConfig
from google.adk.agents.run_config import StreamingMode
from google.adk.apps import App
from google.adk.events import Event
from google.adk.models import Gemini
from google.adk.sessions import InMemorySessionService
from google.adk.tools import AgentTool
from google.genai import Client, types
from pydantic import BaseModel

from cuecard.hosts import google_adk
from tests.adapters.drivers import base

CONFIRMATION = "adk_request_confirmation"


class Task(BaseModel):
    input: str


class Driver(base.Service):
    picture = '{"width": 1}'

    def start(self, engine):
        self.cuecard = google_adk.Cuecard(engine, **self.options)
        self.sessions = getattr(self, "sessions", InMemorySessionService())

    def runner(self):
        async def work(path: str):
            try:
                if "png" in path:
                    return {"image": {"width": 1}}
                return await asyncio.to_thread(self.work, path)
            except RuntimeError as error:
                return {"error": str(error)}

        def own(tool, args, tool_context, tool_response):
            self.own_hook.append(tool.name)

        model = Gemini(model="gemini-3.1-pro-preview")
        model.api_client = Client(api_key="k", http_options={"base_url": self.url})
        tools = [work, *self.business_tools()]
        helper = LlmAgent(name="delegate", model=model, tools=tools, input_schema=Task)
        agent = LlmAgent(
            name="worker", model=model, tools=[*tools, AgentTool(helper)], after_tool_callback=own
        )
        app = App(name="app", root_agent=agent, plugins=[self.cuecard])
        return google_adk.Runner(app=app, session_service=self.sessions, auto_create_session=True)

    def arguments(self, message, conversation):
        return {
            "user_id": "u",
            "session_id": conversation,
            "new_message": types.UserContent(message),
        }

    def finish(self, events):
        self.usage = sum(e.content.role == "model" and not e.partial for e in events if e.content)
        calls = [call for event in events for call in event.get_function_calls()]
        self.requests = [call for call in calls if call.name == CONFIRMATION]
        self.pending = [call.args["originalFunctionCall"]["name"] for call in self.requests]
        return events[-1].content.parts[0].text

    async def arun(self, prompt, conversation, stream):
        config = RunConfig(streaming_mode=StreamingMode.SSE if stream else StreamingMode.NONE)
        events = self.runner().run_async(
            run_config=config, state_delta=self.carried, **self.arguments(prompt, conversation)
        )
        return self.finish([event async for event in events])

    def run_sync(self, prompt, conversation):
        return self.finish(list(self.runner().run(**self.arguments(prompt, conversation))))

    def events(self, conversation="main"):
        return self.sessions.sessions["app"]["u"][conversation].events

    def resume(self, approve):
        self.events()[:] = [Event.model_validate_json(e.model_dump_json()) for e in self.events()]
        answer = {"name": CONFIRMATION, "response": {"confirmed": approve}}
        parts = [types.Part(function_response={"id": c.id, **answer}) for c in self.requests]
        return asyncio.run(self.arun(parts, "main", False))

    def compact(self, conversation):
        self.events(conversation)[:] = [
            Event(author="user", content=types.UserContent("A summary.")),
            Event(author="worker", content=types.ModelContent("Noted.")),
        ]

    def save(self):
        return copy.deepcopy(self.sessions.sessions)

    def load(self, saved):
        self.sessions.sessions = copy.deepcopy(saved)

    def shown(self):
        return google_adk.without_cues(self.events())

    def user_texts(self, without_cues):
        events = google_adk.without_cues(self.events()) if without_cues else self.events()
        assert any(event.author == "worker" for event in events[-1:])  # the answer is never a cue
        return [event.content.parts[0].text for event in events if event.author == "user"]
