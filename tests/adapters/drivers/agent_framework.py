import asyncio
import json

from agent_framework import (
    Agent,
    AgentSession,
    BaseChatClient,
    ChatMiddlewareLayer,
    ChatResponse,
    ChatResponseUpdate,
    Content,
    FunctionInvocationLayer,
    Message,
    function_middleware,
)

from cuecard.hosts import agent_framework
from tests.adapters.drivers import base

USAGE = {"output_token_count": 1}


def _wire(message):
    results = [c for c in message.contents if c.type == "function_result"]
    if results:
        return [
            {
                "role": "tool",
                "tool_call_id": c.call_id,
                "content": [
                    {"type": i.type, **({"text": i.text} if i.text else {})} for i in c.items or ()
                ],
            }
            for c in results
        ]
    calls = [
        {"id": c.call_id, "function": {"name": c.name, "arguments": c.arguments}}
        for c in message.contents
        if c.type == "function_call"
    ]
    return [{"role": message.role, "content": message.text, "tool_calls": calls}]


class Client(FunctionInvocationLayer, ChatMiddlewareLayer, BaseChatClient):
    def _inner_get_response(self, *, messages, stream, options, **rest):
        async def contents():
            tools = [tool.to_json_schema_spec() for tool in options.get("tools") or ()]
            reply = await asyncio.to_thread(
                self.chat, [one for m in messages for one in _wire(m)], tools
            )
            calls = [
                Content.from_function_call(
                    c["id"], c["function"]["name"], arguments=c["function"]["arguments"]
                )
                for c in reply.get("tool_calls", ())
            ]
            return calls or [Content.from_text(reply["content"])]

        async def whole():
            return ChatResponse(
                messages=[Message("assistant", await contents())], usage_details=USAGE
            )

        async def updates():
            yield ChatResponseUpdate(
                role="assistant", contents=[*await contents(), Content.from_usage(USAGE)]
            )

        return self._build_response_stream(updates()) if stream else whole()


class Driver(base.Service):
    modes = ("async", "stream")
    picture = "[data]"

    def start(self, engine):
        def work(path: str):
            return Content.from_data(base.PNG, "image/png") if "png" in path else self.work(path)

        @function_middleware
        async def own(context, call_next):
            self.own_hook.append(context.function.name)
            await call_next()

        client = Client(function_invocation_configuration={"max_iterations": 100})
        client.chat = self.chat
        tools = [work, *self.business_tools()]
        cuecard = agent_framework.cuecard_middleware(engine, **self.options)
        helper = Agent(client, name="delegate", tools=tools, middleware=cuecard)
        delegate = helper.as_tool(arg_name="input")
        self.agent = Agent(client, tools=[*tools, delegate], middleware=[own, *cuecard])

    def session(self, conversation):
        saved = self.history[conversation]
        return AgentSession.from_dict(saved) if saved else AgentSession(session_id=conversation)

    async def arun(self, prompt, conversation, stream):
        session = self.session(conversation)
        running = self.agent.run(
            prompt, session=session, stream=stream, function_invocation_kwargs=self.carried
        )
        result = await (running.get_final_response() if stream else running)
        self.history[conversation] = json.loads(json.dumps(session.to_dict()))
        self.usage = (result.usage_details or {}).get("output_token_count")
        self.requests = result.user_input_requests
        self.pending = [request.function_call.name for request in self.requests]
        return result.text

    def resume(self, approve):
        answers = [request.to_function_approval_response(approve) for request in self.requests]
        return self.run(Message("user", answers))

    def compact(self, conversation):
        session = AgentSession(session_id=conversation)
        summary = [Message("user", ["A summary."]), Message("assistant", ["Noted."])]
        session.state["in_memory"] = {"messages": summary}
        self.history[conversation] = session.to_dict()

    def shown(self):
        messages = self.session("main").state["in_memory"]["messages"]
        return [message.text for message in agent_framework.without_cues(messages)]

    def user_texts(self, without_cues):
        messages = self.session("main").state["in_memory"]["messages"]
        messages = agent_framework.without_cues(messages) if without_cues else messages
        return [message.text for message in messages if message.role == "user"]
