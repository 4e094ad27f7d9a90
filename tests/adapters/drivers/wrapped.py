"""Hand-written loops around `cuecard.wrap`, one for each API."""

import asyncio
import copy
import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import anthropic
import openai
from google import genai

import cuecard
from cuecard.follow import todo_text
from tests.adapters.drivers import base

TODO = cuecard.TODO_TOOL
SCHEMAS = {"work": {"type": "object"}, "todo": TODO["input_schema"]}


class Loop(base.Driver):
    """`ask` and `aask` return the messages to keep, the calls, and the text."""

    tells_stops = True

    def start(self, engine):
        self.engine = engine
        self.tells_stops = self.options.pop("gate", self.tells_stops)
        self.options.pop("hold", None)  # the loop's own call of `before_tool` is what tells of one

    def user(self, text):
        return {"role": "user", "content": text}

    def result(self, session, name, args, batch):
        self.own_hook.append(name)
        if held := session.before_tool(name, args, batch=batch):
            return cuecard.render(held)
        if name == "todo":
            return todo_text(session, args)
        try:
            return None if "png" in args["path"] else self.work(args["path"])
        except RuntimeError as error:
            return f"Error: {error}"

    def go_on(self, session, messages, before, reply):
        assert messages == before, "the caller's messages were changed"
        kept, calls, text = reply
        messages += kept
        if calls:
            batch = uuid.uuid4().hex
            with ThreadPoolExecutor() as pool:
                results = pool.map(lambda c: (*c[:2], self.result(session, *c[1:], batch)), calls)
            messages += self.results(list(results))
        elif cues := self.tells_stops and session.stop(text):
            messages.append(self.user(cuecard.render(cues)))
        return bool(calls or cues)

    def run_sync(self, prompt, conversation):
        session, messages = self.engine.session(conversation), self.history[conversation]
        client = cuecard.wrap(self.client(False), session, **self.options)
        messages.append(self.user(prompt))
        while self.go_on(
            session,
            messages,
            copy.deepcopy(messages),
            reply := self.read(self.ask(client, messages)),
        ):
            pass
        return reply[2]

    async def arun(self, prompt, conversation, stream):
        session, messages = self.engine.session(conversation), self.history[conversation]
        client = cuecard.wrap(self.client(True), session, **self.options)
        messages.append(self.user(prompt))
        while True:
            before = copy.deepcopy(messages)
            reply = self.read(await (self.stream if stream else self.ask)(client, messages))
            if not await asyncio.to_thread(self.go_on, session, messages, before, reply):
                return reply[2]


class Anthropic(Loop):
    model = "claude-opus-5-5"

    def client(self, is_async):
        return (anthropic.AsyncAnthropic if is_async else anthropic.Anthropic)(
            base_url=self.url, api_key="k"
        )

    def request(self, messages):
        model = base.CLAUDE if self.options.get("delivery") else self.model
        tools = [{"name": name, "input_schema": schema} for name, schema in SCHEMAS.items()]
        return {"model": model, "max_tokens": 100, "messages": messages, "tools": tools}

    def ask(self, client, messages):
        return client.messages.create(**self.request(messages))

    async def stream(self, client, messages):
        async with client.messages.stream(**self.request(messages)) as stream:
            return await stream.get_final_message()

    def read(self, reply):
        calls = [(b.id, b.name, b.input) for b in reply.content if b.type == "tool_use"]
        return (
            [{"role": "assistant", "content": reply.content}],
            calls,
            getattr(reply.content[-1], "text", ""),
        )

    def results(self, results):
        image = [{"type": "image", "source": {"type": "url", "url": "a.png"}}]
        return [
            self.user(
                [
                    {"type": "tool_result", "tool_use_id": id, "content": text or image}
                    for id, _, text in results
                ]
            )
        ]


class Chat(Loop):
    picture = "[image_url]"

    def client(self, is_async):
        return (openai.AsyncOpenAI if is_async else openai.OpenAI)(
            base_url=self.url + "/v1", api_key="k"
        )

    def ask(self, client, messages, **more):
        tools = [
            {"type": "function", "function": {"name": n, "parameters": s}}
            for n, s in SCHEMAS.items()
        ]
        return client.chat.completions.create(model="m", messages=messages, tools=tools, **more)

    async def stream(self, client, messages):
        return [chunk async for chunk in await self.ask(client, messages, stream=True)][-1]

    def read(self, reply):
        message = getattr(reply.choices[0], "message", None) or reply.choices[0].delta
        calls = [
            (c.id, c.function.name, json.loads(c.function.arguments))
            for c in message.tool_calls or ()
        ]
        return [message], calls, message.content

    def results(self, results):
        image = [{"type": "image_url", "image_url": {"url": "a.png"}}]
        return [
            {"role": "tool", "tool_call_id": id, "content": text or image}
            for id, _, text in results
        ]


class Responses(Chat):
    picture = "[input_image]"

    def ask(self, client, messages, **more):
        tools = [
            {"type": "function", "name": name, "parameters": schema}
            for name, schema in SCHEMAS.items()
        ]
        return client.responses.create(model="m", input=messages, tools=tools, **more)

    def read(self, reply):
        reply = getattr(reply, "response", reply)
        calls = [
            (i.call_id, i.name, json.loads(i.arguments))
            for i in reply.output
            if i.type == "function_call"
        ]
        return reply.output, calls, reply.output_text

    def results(self, results):
        image = [{"type": "input_image", "image_url": "a.png"}]
        return [
            {"type": "function_call_output", "call_id": id, "output": text or image}
            for id, _, text in results
        ]


class Gemini(Loop):
    picture = '{"width": 1}'

    def client(self, is_async):
        self.is_async = is_async
        return genai.Client(api_key="k", http_options={"base_url": self.url})

    def compact(self, conversation):
        self.history[conversation] = [self.user("Summary: we planned.")]

    def user(self, text):
        return {"role": "user", "parts": [{"text": text}]}

    def request(self, messages):
        tools = [
            {
                "function_declarations": [
                    {"name": n, "parameters_json_schema": s} for n, s in SCHEMAS.items()
                ]
            }
        ]
        return {"model": "gemini-3.1-pro-preview", "contents": messages, "config": {"tools": tools}}

    def ask(self, client, messages):
        return (client.aio if self.is_async else client).models.generate_content(
            **self.request(messages)
        )

    async def stream(self, client, messages):
        return [
            chunk
            async for chunk in await client.aio.models.generate_content_stream(
                **self.request(messages)
            )
        ][-1]

    def read(self, reply):
        content = reply.candidates[0].content
        return (
            [content],
            [(c.id, c.name, c.args) for c in reply.function_calls or ()],
            content.parts[0].text,
        )

    def results(self, results):
        parts = [
            {
                "function_response": {
                    "id": id,
                    "name": name,
                    "response": {"output": text or {"width": 1}},
                }
            }
            for id, name, text in results
        ]
        return [{"role": "user", "parts": parts}]
