"""Placement, retries and changed histories, and that the mock provider is strict."""

import json

import anthropic
import openai
import pytest
from google import genai

import cuecard
from cuecard import Reminder
from tests.adapters.drivers import wrapped
from tests.support import todos

RULES = [
    Reminder("plain", "Plain!", {"path_pattern": "*.py"}, cooldown=0),
    Reminder("valued", "See ${file_path}!", {"path_pattern": "*.md"}),
    Reminder("asked", "Asked ${count}!", {"event": "prompt"}),
]
WORK = [[("work", {"path": "a.py"})], [("work", {"path": "b.md"})]]
USER = {"role": "user", "content": "Go."}


@pytest.fixture
def engine(make_engine):
    return make_engine(RULES, builtins=False)


def roles(provider):
    atoms = provider.main.requests[-1].atoms
    return [
        next(a[0] for a in atoms if a[0] != "assistant" and text in a[-1])
        for text in ("Plain!", "See b.md!")
    ]


@pytest.mark.parametrize(
    ("model", "role", "expected"),
    [
        ("claude-opus-5-5", None, ["system", "user"]),
        ("claude-opus-5-5", "system", ["system", "system"]),
        ("claude-opus-5-5", "user", ["user", "user"]),
        ("claude-sonnet-5", None, ["user", "user"]),
        ("claude-opus-4-20250514", None, ["user", "user"]),
    ],
)
def test_roles_on_anthropic(provider, engine, model, role, expected):
    provider.main.script += WORK
    driver = wrapped.Anthropic(provider, engine, inject_role=role)
    driver.model = model
    driver.run()
    assert roles(provider) == expected


@pytest.mark.parametrize("api", [wrapped.Chat, wrapped.Responses])
def test_roles_on_openai_itself(provider, engine, api, monkeypatch):
    monkeypatch.setattr("cuecard.hosts.wrap._OPENAI_HOSTS", ("127.0.0.1",))
    provider.main.script += WORK
    api(provider, engine).run()
    assert roles(provider) == ["developer", "user"]


def test_a_strict_local_server(provider, engine):
    provider.local = True
    provider.main.script += WORK
    wrapped.Chat(provider, engine).run()
    assert roles(provider) == ["tool", "tool"]


def test_what_a_model_cannot_take_is_refused_or_else_reported(provider, engine, errors):
    client = anthropic.Anthropic(base_url=provider.url, api_key="k")
    with pytest.raises(ValueError, match="signed reasoning"):
        cuecard.wrap(client, engine.session(), delivery="ephemeral", model="claude-opus-5-5")
    with pytest.raises(ValueError, match="ignores a system message"):
        cuecard.wrap(client, engine.session(), inject_role="system", model="claude-sonnet-5")
    engine.session().set_plan(todos("pending"))
    client = cuecard.wrap(client, engine.session(), delivery="ephemeral")
    reply = client.messages.create(model="claude-opus-5-5", max_tokens=9, messages=[USER])
    client.messages.create(
        model="claude-opus-5-5",
        max_tokens=9,
        messages=[USER, {"role": "assistant", "content": reply.content}, USER],
    )
    assert "append" in errors.pop()


@pytest.fixture
def ask(provider, engine):
    plain = openai.OpenAI(base_url=provider.url + "/v1", api_key="k", max_retries=0)
    client = cuecard.wrap(cuecard.wrap(plain, engine.session()), engine.session()).with_options(
        timeout=9
    )
    assert isinstance(client, openai.OpenAI)

    def ask(*texts):
        messages = [
            {"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)
        ]
        client.chat.completions.create(model="m", messages=messages)
        return [word for word in provider.main.texts().split("\n") if word.startswith("Asked")]

    ask.client, ask.plain = client, plain
    return ask


def test_a_retry_fires_nothing_twice_and_the_original_client_is_untouched(ask, provider):
    provider.failures = 1
    with pytest.raises(openai.InternalServerError):
        ask("a")
    assert ask("a") == ["Asked 1!"]
    provider.append_only = False
    ask.plain.chat.completions.create(model="m", messages=[USER])
    assert provider.main.texts() == "Go."


def test_a_trimmed_or_edited_history_keeps_the_cues_of_what_is_left(ask, provider):
    provider.append_only = False
    assert ask("a") + ask("a", ".", "go") + ask("a", ".", "go", ".", "go") == [
        f"Asked {n}!" for n in (1, 1, 2, 1, 2, 3)
    ]
    assert ask("a", ".", "go", ".", "edited") == ["Asked 1!", "Asked 2!", "Asked 3!"]
    assert ask("go", ".", "edited", ".", "go") == ["Asked 2!", "Asked 3!", "Asked 4!"]


def test_a_history_met_halfway_gives_its_plan_and_is_not_changed(ask, provider):
    call = {
        "id": "1",
        "type": "function",
        "function": {
            "name": "todo",
            "arguments": json.dumps({"action": "create", "todos": todos("pending")}),
        },
    }
    past = [
        USER,
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "ok"},
        {"role": "assistant", "content": "?"},
    ]
    ask.client.chat.completions.create(model="m", messages=iter([*past, USER]))
    sent = provider.main.requests[0].body["messages"]
    assert sent[:4] == past
    assert "☐ Step 1" in sent[4]["content"]


def test_earlier_cues_stay_in_place_while_the_store_is_down(ask, engine, errors, monkeypatch):
    ask("a")
    with monkeypatch.context() as patch:
        for method in ("get", "update"):
            patch.setattr(engine.store, method, lambda *_: 1 / 0)
        assert ask("a", ".", "b") == ["Asked 1!"]
    # Nothing is lost: the cue that was missed comes with the next one.
    assert ask("a", ".", "b", ".", "c") == ["Asked 1!", "Asked 2!", "Asked 3!"]
    errors.clear()


def test_a_journal_that_cannot_be_read_is_not_replaced(ask, engine, errors):
    engine.session().transact(lambda step: step.set_note("journal", {"format": 3}))
    assert ask("a") == []
    assert engine.session().state().notes["journal"] == {"format": 3}
    assert "upgrade cuecard" in errors.pop()


def test_an_ephemeral_plan_never_joins_a_system_message(provider, make_engine):
    session = make_engine(Reminder("plain", "Plain!", {"event": "prompt"})).session()
    session.set_plan(todos("pending"))
    client = anthropic.Anthropic(base_url=provider.url, api_key="k")
    cuecard.wrap(client, session, delivery="ephemeral").messages.create(
        model="claude-opus-4-8", max_tokens=9, messages=[USER]
    )
    assert [atom[0] for atom in provider.main.requests[0].atoms] == ["user"] * 3


@pytest.mark.parametrize("stream", [False, True])
def test_a_history_that_the_server_holds_gets_each_cue_once(ask, provider, stream):
    provider.main.script += WORK
    previous, given = openai.omit, "Go."
    for _ in range(3):
        reply = ask.client.responses.create(
            model="m", input=given, previous_response_id=previous, stream=stream
        )
        reply = list(reply)[-1].response if stream else reply
        previous, given = (
            reply.id,
            [
                {
                    "type": "function_call_output",
                    "call_id": getattr(reply.output[-1], "call_id", ""),
                    "output": "ok",
                }
            ],
        )
    assert [provider.main.texts().count(text) for text in ("Asked", "Plain!", "See b.md!")] == [
        1,
        1,
        1,
    ]


def test_the_agents_sdk_with_a_history_that_the_server_holds(provider, engine):
    from tests.adapters.drivers.openai_agents import Driver

    provider.main.script += [
        *WORK,
        [("work", {"path": "page.txt"})],
        [("todo", {"action": "create", "todos": todos("pending")})],
        "Done.",
    ]
    driver = Driver(provider, engine)
    driver.runner.run_sync(**driver.arguments("Go.", "main"), auto_previous_response_id=True)
    assert [
        provider.main.texts().count(text)
        for text in ("Asked", "Plain!", "See b.md!", "&lt;system", "☐")
    ] == [1] * 5


def test_genai_chats_with_automatic_function_calling(provider, engine):
    def work(path: str) -> str:
        return "ok"

    provider.main.script += WORK
    client = cuecard.wrap(
        genai.Client(api_key="k", http_options={"base_url": provider.url}), engine.session()
    )
    chat = client.chats.create(model="gemini-3.1-pro-preview", config={"tools": [work]})
    chat.send_message("Go.")
    assert roles(provider) == ["tool", "tool"]
    assert "Plain" not in str(chat.get_history())


CALLED = {
    "role": "assistant",
    "content": [{"type": "tool_use", "id": "1", "name": "t", "input": {}}],
}
RESULT, CUE = (
    {"type": "tool_result", "tool_use_id": "1", "content": "ok"},
    {"type": "text", "text": "Cue"},
)
SYSTEM = {"role": "system", "content": "Cue"}


@pytest.mark.parametrize(
    ("model", "messages", "cause"),
    [
        (
            "claude-opus-5-5",
            [USER, CALLED, {"role": "user", "content": [CUE, RESULT]}],
            "between a call and its result",
        ),
        ("claude-opus-5-5", [USER, CALLED, SYSTEM], "must follow a user turn"),
        (
            "claude-opus-5-5",
            [USER, {"role": "assistant", "content": "Cue"}],
            "ends with the model's turn",
        ),
        ("claude-opus-5-5", [USER, {**SYSTEM, "clear_at": "next_user_message"}], "clear_at"),
        (
            "claude-opus-5-5",
            [
                USER,
                {"role": "assistant", "content": [{"type": "thinking", "signature": "old"}]},
                USER,
            ],
            "changed prefix",
        ),
        ("claude-sonnet-4-6", [USER, SYSTEM], "takes no system message"),
        ("claude-sonnet-4-6", [{"role": "user", "content": "Changed."}], "not a prefix"),
    ],
)
def test_the_mock_rejects_a_wrong_placement(provider, model, messages, cause):
    create = anthropic.Anthropic(base_url=provider.url, api_key="k").messages.create
    create(model=model, max_tokens=9, messages=[USER])
    with pytest.raises(anthropic.BadRequestError, match=cause):
        create(model=model, max_tokens=9, messages=messages)


def test_the_mock_rejects_a_wrong_placement_on_the_other_apis(ask, provider):
    provider.local = True
    with pytest.raises(openai.BadRequestError, match="not first"):
        ask.plain.chat.completions.create(model="m", messages=[USER, SYSTEM])
    with pytest.raises(openai.BadRequestError, match="without its reasoning"):
        ask.plain.responses.create(model="m", input=[USER, {"type": "function_call"}])
    client = genai.Client(api_key="k", http_options={"base_url": provider.url})
    mixed = {
        "role": "user",
        "parts": [{"function_response": {"name": "t", "response": {}}}, {"text": "Cue"}],
    }
    with pytest.raises(genai.errors.ClientError, match="holds something else"):
        client.models.generate_content(model="m", contents=[mixed])
