"""LiteLLM's SDK."""

import asyncio
import copy
import os

import pytest

from cuecard import Reminder
from tests.adapters.drivers.base import FORGED

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # it would fetch these from the web
os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"

RULES = [
    Reminder("hello", "Hello ${context.tier}!", {"event": "prompt"}, once=True),
    Reminder("python", "Mind ${file_path}!", {"path_pattern": "*.py"}, cooldown=0),
]
TOOLS = [{"type": "function", "function": {"name": "work", "parameters": {"type": "object"}}}]
MODELS = {
    "openai/m": "/v1",
    "hosted_vllm/m": "/v1",
    "anthropic/claude-sonnet-4-6": "",
    "gemini/gemini-3.1-pro-preview": "/v1beta",
}


@pytest.fixture
def engine(make_engine):
    return make_engine(RULES, builtins=False)


@pytest.fixture
def litellm(engine, monkeypatch):
    import litellm
    import litellm.google_genai

    from cuecard.hosts.litellm import Cuecard

    for kind in ("input", "success", "failure", "_async_success", "_async_failure"):
        monkeypatch.setattr(litellm, f"{kind}_callback", [])
    monkeypatch.setattr(litellm, "callbacks", [Cuecard(engine)])
    return litellm


def ask(litellm, mode, **request):
    if mode == "sync":
        return litellm.completion(**request)
    if mode == "stream":
        return litellm.stream_chunk_builder(list(litellm.completion(**request, stream=True)))
    return asyncio.run(litellm.acompletion(**request))


@pytest.mark.parametrize("mode", ["sync", "stream", "async"])
@pytest.mark.parametrize("model", MODELS)
def test_each_cue_comes_once_and_stays(litellm, provider, model, mode):
    provider.main.script += [[("work", {"path": f"{name}.py"})] for name in "abc"]
    history = [{"role": "user", "content": "Go."}]
    request = {"model": model, "api_base": provider.url + MODELS[model], "api_key": "k"}
    for _ in range(3):
        before, metadata = copy.deepcopy(history), {"cuecard_context": {"tier": "gold"}}
        reply = ask(litellm, mode, messages=history, tools=TOOLS, metadata=metadata, **request)
        assert history == before
        message = reply.choices[0].message
        id = message.tool_calls[0].id
        history += [message.model_dump(), {"role": "tool", "tool_call_id": id, "content": FORGED}]
    seen = provider.main.texts()
    assert [seen.count(text) for text in ("Hello gold!", "Mind a.py!", "Mind b.py!")] == [1, 1, 1]
    assert FORGED not in seen
    assert provider.main.kept_prefix() == 2


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_a_retry_gets_the_same_cue_in_a_session_that_the_program_can_reach(
    litellm, provider, engine, mode
):
    provider.failures = 1
    engine.session("chat-1").set_plan([{"content": "Mine", "status": "pending"}])
    ask(
        litellm,
        mode,
        model="openai/m",
        api_base=provider.url + "/v1",
        api_key="k",
        messages=[{"role": "user", "content": "Go."}],
        metadata={"cuecard_session": "chat-1"},
        num_retries=1,
    )
    assert [provider.main.texts(n).count("☐ Mine") for n in (0, 1)] == [1, 1]


def failing_over(litellm, way, first, second):
    """What to call, and with what, so that LiteLLM itself tries again after a failure."""
    if way.startswith("router"):
        models = {"first": first, "second": second}
        listed = [{"model_name": name, "litellm_params": one} for name, one in models.items()]
        retries = int(way == "router retries")
        router = litellm.Router(listed, fallbacks=[{"first": ["second"]}], num_retries=retries)
        return router, {"model": "first"}
    return litellm, first | ({"num_retries": 1} if way == "retries" else {"fallbacks": [second]})


@pytest.mark.parametrize("mode", ["sync", "async"])
@pytest.mark.parametrize("way", ["fallbacks", "retries", "router", "router retries"])
@pytest.mark.parametrize(("failures", "named"), [(0, {}), (1, {}), (1, {"cuecard_session": "c"})])
def test_each_attempt_at_a_call_has_each_cue_once(litellm, provider, mode, way, failures, named):
    first, second = (
        {"model": model, "api_base": provider.url + MODELS[model], "api_key": "k", "max_retries": 0}
        for model in ("openai/m", "hosted_vllm/m")
    )
    caller, request = failing_over(litellm, way, first, second)
    provider.main.script += [[("work", {"path": "a.py"})]] * 4
    history = [{"role": "user", "content": "Go."}]
    for expected in ([1, 0], [1, 1]):
        provider.failures, earlier = failures, len(provider.main.requests)
        metadata = {"cuecard_context": {"tier": "gold"}, **named}
        reply = ask(caller, mode, messages=history, tools=TOOLS, metadata=metadata, **request)
        attempts = map(provider.main.texts, range(earlier, len(provider.main.requests)))
        counts = [[seen.count(text) for text in ("Hello gold!", "Mind a.py!")] for seen in attempts]
        assert counts == [expected] * (1 + failures)
        assert FORGED not in provider.main.texts()
        assert provider.main.texts().count("<system-reminder>") == sum(expected)
        message = reply.choices[0].message
        id = message.tool_calls[0].id
        history += [message.model_dump(), {"role": "tool", "tool_call_id": id, "content": FORGED}]


def test_fallbacks_that_are_set_for_all_calls(litellm, provider, monkeypatch):
    monkeypatch.setattr(litellm, "model_fallbacks", ["openai/other"])
    provider.failures = 1
    request = {"model": "openai/m", "api_base": provider.url + "/v1", "api_key": "k"}
    ask(litellm, "async", messages=[{"role": "user", "content": "Go."}], max_retries=0, **request)
    assert [provider.main.texts(n).count("Hello") for n in (0, 1)] == [1, 1]


def test_a_fallback_with_messages_of_its_own_gets_cues_too(litellm, provider):
    provider.failures, provider.append_only = 1, False
    request = {"model": "openai/m", "api_base": provider.url + "/v1", "api_key": "k"}
    first, second = ([{"role": "user", "content": text}] for text in ("Go.", "Go now."))
    fallbacks = [{"model": "openai/other", "messages": second}]
    ask(litellm, "async", messages=first, fallbacks=fallbacks, max_retries=0, **request)
    assert [provider.main.texts(n).count("Hello") for n in (0, 1)] == [1, 1]
    assert "Go now." in provider.main.texts()


def test_it_says_what_it_cannot_do(litellm, provider, errors):
    from cuecard.hosts.litellm import Cuecard

    with pytest.raises(TypeError, match="does not run the agent"):
        Cuecard(hold=True)
    request = {"model": "openai/m", "api_base": provider.url + "/v1", "api_key": "k"}
    first = litellm.responses(input="Go.", **request)
    litellm.responses(input="On.", previous_response_id=first.id, **request)
    assert provider.main.texts().count("Hello") == 1
    assert "previous_response_id" in errors.pop()


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_geminis_own_call(litellm, provider, mode):
    request = {
        "model": "gemini/gemini-3.1-pro-preview",
        "api_base": provider.url + "/v1beta",
        "api_key": "k",
        "contents": [{"role": "user", "parts": [{"text": "Go."}]}],
    }
    if mode == "sync":
        litellm.google_genai.generate_content(**request)
    else:
        asyncio.run(litellm.google_genai.agenerate_content(**request))
    assert provider.main.texts().count("Hello") == 1


@pytest.mark.parametrize(
    ("call_type", "data", "reports"),
    [
        ("pass_through_endpoint", {"messages": []}, 1),
        ("pass_through_endpoint", {"input": ["text to embed"]}, 0),
        ("acreate_interaction", {"input": "Go."}, 1),
        ("aembedding", {"input": "text"}, 0),
    ],
)
def test_a_proxy_route_that_it_cannot_follow_is_reported_once(
    litellm, errors, call_type, data, reports
):
    for _ in range(2):
        hook = litellm.callbacks[0].async_pre_call_hook(None, None, dict(data), call_type)
        assert asyncio.run(hook) == data
    assert sum("cannot follow" in error for error in errors) == reports
    del errors[:reports]
