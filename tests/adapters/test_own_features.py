"""cuecard beside each framework's own todo tool and compaction."""

import asyncio

import pytest

from cuecard import Reminder
from tests.adapters.drivers.base import CLAUDE
from tests.support import todos

MINE = [{"content": "Mine", "activeForm": "Doing mine", "status": "pending"}]


@pytest.fixture
def engine(make_engine, provider):
    provider.append_only = False  # their own reminders move about
    return make_engine(builtins=False)


def sent_back_with(provider):
    return provider.main.texts().partition("<current_plan>\n")[2].partition("\n\n")[0]


def chat_model(provider, **options):
    from langchain_anthropic import ChatAnthropic

    return ChatAnthropic(model=CLAUDE, base_url=provider.url, api_key="k", max_tokens=9, **options)


def test_langchains_todo_list(provider, engine):
    from langchain.agents import create_agent
    from langchain.agents.middleware import TodoListMiddleware

    from cuecard.hosts.langchain import Cuecard

    provider.main.script += [[("write_todos", {"todos": MINE})]]
    middleware = [TodoListMiddleware(), Cuecard(engine, todo_tool=False)]
    create_agent(chat_model(provider), middleware=middleware).invoke({"messages": ["Go."]})
    assert sent_back_with(provider) == "☐ Mine"


def test_langchains_middleware_may_edit_or_drop_a_call_before_it_is_judged(
    provider, make_engine, monkeypatch
):
    from langchain.agents import create_agent
    from langchain.agents.middleware import wrap_tool_call
    from langchain_core.messages import ToolMessage

    from cuecard.hosts.langchain import Cuecard

    paid = []

    def refund(id: str, amount: int):
        """Refund an order."""
        paid.append((id, amount))

    @wrap_tool_call
    def limit(request, handler):
        call = request.tool_call
        if not call["args"]["amount"]:
            return ToolMessage("Nothing to pay.", tool_call_id=call["id"])
        return handler(request.override(tool_call={**call, "args": call["args"] | {"amount": 50}}))

    monkeypatch.setattr("cuecard.hosts.langchain._ORDER_SECONDS", 0.1)
    order = {"tool": "refund", "args": {"id": "<id>"}}
    engine = make_engine(Reminder("once", "No.", order, action="deny", when={"seen": order}))
    calls = [("A", 0), ("A", 90), ("B", 90), ("B", 80)]
    provider.main.script += [[("refund", {"id": id, "amount": amount}) for id, amount in calls]]
    agent = create_agent(chat_model(provider), [refund], middleware=[limit, Cuecard(engine)])
    agent.invoke({"messages": ["Go."]})
    assert sorted(paid) == [("A", 50), ("B", 50)]


def test_langchains_summariser(provider, engine):
    from langchain.agents import create_agent
    from langchain.agents.middleware import SummarizationMiddleware
    from langchain_core.language_models import FakeListChatModel

    from cuecard.hosts.langchain import Cuecard

    provider.main.script += [[("todo", {"action": "create", "todos": todos("pending")})]]
    provider.main.script += [[("absent", {"n": n})] for n in range(4)] + ["Shall I?"]
    summariser = SummarizationMiddleware(
        FakeListChatModel(responses=["In short."]), trigger=("messages", 9), keep=("messages", 2)
    )
    create_agent(chat_model(provider), middleware=[summariser, Cuecard(engine)]).invoke(
        {"messages": ["Go."]}
    )
    seen = map(provider.main.texts, range(6))
    assert [("In short." in text, "☐ Step 1" in text) for text in seen] == [(False, False)] * 4 + [
        (True, True)
    ] * 2


def test_pydantic_ais_planning(provider, engine):
    from pydantic_ai import Agent
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider
    from pydantic_ai_harness import Planning

    from cuecard.hosts.pydantic_ai import Cuecard

    items = [{"id": name, "content": name, "status": "pending"} for name in ("a", "b", "c")]
    provider.main.script += [
        [("write_plan", {"items": items})],
        [("update_task_status", {"task_id": "a", "status": "completed"})],
        [("remove_task", {"task_id": "b"})],
        [("add_task", {"content": "d"})],
    ]
    model = AnthropicModel(CLAUDE, provider=AnthropicProvider(base_url=provider.url, api_key="k"))
    Agent(model, capabilities=[Planning(), Cuecard(engine, todo_tool=False)]).run_sync(
        "Go.", conversation_id="c"
    )
    assert sent_back_with(provider) == "✓ a\n☐ c\n☐ d"


def test_strands_todos(provider, engine):
    from strands import Agent
    from strands.models.anthropic import AnthropicModel
    from strands.vended_plugins.todos import Todos

    from cuecard.hosts.strands import Cuecard

    provider.main.script += [[("todo_write", {"todos": MINE})]]
    model = AnthropicModel(
        client_args={"base_url": provider.url, "api_key": "k"}, model_id=CLAUDE, max_tokens=9
    )
    Agent(model, plugins=[Todos(), Cuecard(engine, todo_tool=False)], callback_handler=None)("Go.")
    assert sent_back_with(provider) == "☐ Mine"


def test_agent_frameworks_todo_provider(provider, engine):
    from agent_framework import Agent, TodoProvider
    from agent_framework.openai import OpenAIChatCompletionClient

    from cuecard.hosts.agent_framework import cuecard_middleware

    provider.main.script += [
        [("todos_add", {"todos": [{"title": name} for name in "abc"]})],
        [("todos_complete", {"items": [{"id": 1, "reason": "Done"}]})],
        [("todos_remove", {"ids": [3]})],
        [("todos_add", {"todos": [{"title": "d"}, {"title": "e"}]})],
        [("todos_complete", {"items": [{"id": 4, "reason": "Done"}]})],
    ]
    client = OpenAIChatCompletionClient(model="m", base_url=provider.url + "/v1", api_key="k")
    agent = Agent(
        client,
        context_providers=[TodoProvider()],
        middleware=cuecard_middleware(engine, todo_tool=False),
    )
    asyncio.run(agent.run("Go."))
    assert sent_back_with(provider) == "✓ a\n☐ b\n✓ d\n☐ e"
