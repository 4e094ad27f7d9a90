"""Two workers of LiteLLM's real proxy, which share a Valkey server."""

import itertools
import subprocess
from contextlib import ExitStack

import anthropic
import openai
import pytest
from google import genai
from google.genai import types

from tests.adapters import litellm_proxy
from tests.conftest import program
from tests.providers.server import Provider
from tests.servers import Valkey
from tests.support import reminder

pytestmark = pytest.mark.timeout(600)  # the first run installs the proxy

REMINDERS = {
    "once": "once: true\ntriggers: [{path_pattern: '*.sql'}]",
    "each": "per: each\ntriggers: [{path_pattern: '*.py'}]",
    "hello": "once: true\ntriggers: [{event: prompt}]",
    "acme": "triggers: [{event: prompt, context: {tenant: acme, tier: gold}}]",
}


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    folder, programs = tmp_path_factory.mktemp("proxy"), litellm_proxy.environment()
    with ExitStack() as running:
        provider = running.enter_context(Provider())
        valkey = Valkey(program("valkey-server", "redis-server"), folder)
        valkey.start()
        running.callback(valkey.stop)
        litellm_proxy.configure(folder, provider.url, valkey.url)
        for name, fields in REMINDERS.items():
            reminder(name, fields, folder=folder / ".cuecard/reminders")
        workers = [litellm_proxy.Worker(programs, folder) for _ in range(2)]
        for worker in workers:
            running.callback(worker.stop)
        for worker in workers:
            worker.wait()
        yield provider, [worker.url for worker in workers]
        assert provider.rejected == []
        assert not any("cuecard: " in worker.log.read_text() for worker in workers)


def work(path):
    return [("work", {"path": path})]


def user(text):
    return {"role": "user", "content": text}


def test_a_streaming_client_in_javascript_gets_its_cues_from_either_worker(proxy):
    provider, urls = proxy
    talk = provider.conversations["node"]
    talk.script += [work("a.sql"), work("b.py"), work("c.sql"), work("d.py"), "Finished."]
    agent = [program("node"), litellm_proxy.HERE / "agent.mjs", "Go. #node", *urls]
    assert subprocess.check_output(agent, text=True) == "Finished.\n"
    assert all(request.body["stream"] for request in talk.requests)
    assert [talk.texts().count(f"Mind {name}.") for name in ("hello", "once", "each")] == [1, 1, 2]
    assert talk.kept_prefix() == 4


def test_conversations_that_open_alike_do_not_mix(proxy):
    provider, urls = proxy
    talk, provider.append_only = provider.conversations["alike"], False
    clients = itertools.cycle([openai.OpenAI(base_url=url, api_key="sk-acme") for url in urls])
    histories = [[user("Hi. #alike")] for _ in range(11)]
    for step in range(3):
        for history in histories:
            talk.script.append(work(f"{step}.sql"))
            reply = next(clients).chat.completions.create(model="chat", messages=history)
            message = reply.choices[0].message
            result = {"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": "ok"}
            history += [message, result]
            assert talk.texts().count("Mind hello.") == 1
            assert talk.texts().count("Mind once.") == min(step, 1)
    provider.append_only = True


@pytest.mark.parametrize(
    "named",
    [
        {"extra_headers": {"x-cuecard-session": "one"}},
        {"extra_headers": {"x-litellm-session-id": "two"}},
        {"metadata": {"cuecard_session": "three"}},
    ],
)
def test_a_named_session_outlives_a_summary_and_stays_within_its_key(proxy, named):
    provider, urls = proxy
    talk = provider.conversations["named"]
    talk.may_change = True
    plan = '{"action": "create", "todos": [{"content": "Secret", "status": "pending"}]}'
    call = {"id": "1", "type": "function", "function": {"name": "todo", "arguments": plan}}
    planned = [
        user("Go. #named"),
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "ok"},
    ]

    def seen(url, key, messages):
        client = openai.OpenAI(base_url=url, api_key=key)
        client.chat.completions.create(model="chat", messages=messages, **named)
        return talk.texts()

    seen(urls[0], "sk-acme", planned)
    assert "Secret" not in seen(urls[1], "sk-other", [user("Summary: we planned. #named")])
    assert "☐ Secret" in seen(urls[1], "sk-acme", [user("Summary: we planned. #named")])


@pytest.mark.parametrize("key", ["acme", "other"])
def test_the_keys_context_overrides_the_clients(proxy, key):
    provider, urls = proxy
    talk = provider.conversations[key]
    openai.OpenAI(base_url=urls[0], api_key=f"sk-{key}").chat.completions.create(
        model="chat",
        messages=[user(f"Go. #{key}")],
        extra_body={"metadata": {"cuecard_context": {"tenant": "acme", "tier": "gold"}}},
    )
    assert ("Mind acme." in talk.texts()) == (key == "acme")


@pytest.mark.parametrize("model", ["claude", "chat"])
def test_the_messages_route(proxy, model):
    provider, urls = proxy
    talk, history = provider.conversations[model], [user(f"Go. #{model}")]
    talk.script += [work("a.py"), work("b.py")]
    for url in urls:
        client = anthropic.Anthropic(base_url=url, api_key="sk-acme")
        reply = client.messages.create(model=model, max_tokens=9, messages=history)
        result = {"type": "tool_result", "tool_use_id": reply.content[-1].id, "content": "ok"}
        history += [{"role": "assistant", "content": reply.content}, user([result])]
    assert [talk.texts().count(f"Mind {name}.") for name in ("hello", "each")] == [1, 1]


def test_the_responses_route(proxy):
    provider, urls = proxy
    talk, history = provider.conversations["items"], [user("Go. #items")]
    talk.script += [work("a.py"), work("b.py")]
    for url in urls:
        client = openai.OpenAI(base_url=url, api_key="sk-acme")
        reply = client.responses.create(
            model="chat", input=history, metadata={"cuecard_session": "items"}
        )
        id = reply.output[-1].call_id
        history += [*reply.output, {"type": "function_call_output", "call_id": id, "output": "ok"}]
    assert [talk.texts().count(f"Mind {name}.") for name in ("hello", "each")] == [1, 1]
    assert "cuecard_session" not in str(talk.requests[-1].body)


@pytest.mark.parametrize("model", ["gemini", "chat"])
def test_geminis_route(proxy, model):
    provider, urls = proxy
    name = "contents" + model
    talk, history = provider.conversations[name], [types.UserContent(f"Go. #{name}")]
    talk.script += [work("a.py"), "Finished."]
    plain, streaming = (
        genai.Client(api_key="sk-acme", http_options={"base_url": url, "api_version": "v1beta"})
        for url in urls
    )
    reply = plain.models.generate_content(model=model, contents=history)
    result = types.FunctionResponse(
        id=reply.function_calls[0].id, name="work", response={"output": "ok"}
    )
    history += [
        reply.candidates[0].content,
        types.UserContent(types.Part(function_response=result)),
    ]
    list(streaming.models.generate_content_stream(model=model, contents=history))
    assert [talk.texts().count(f"Mind {name}.") for name in ("hello", "each")] == [1, 1]
