"""What only the OpenAI Agents SDK has: handoffs, run states, and tools that end a run."""

import asyncio
import json

import pytest
from agents import (
    Agent,
    GuardrailFunctionOutput,
    ModelBehaviorError,
    OpenAIResponsesModel,
    RunConfig,
    Runner,
    RunState,
    SQLiteSession,
    StopAtTools,
    function_tool,
    handoff,
    input_guardrail,
)
from agents.mcp import MCPServer
from agents.testing import ScriptedModel, assistant_message, function_call
from mcp.types import CallToolResult, TextContent, Tool
from openai import AsyncOpenAI

from cuecard import Reminder
from cuecard.hosts.openai_agents import Cuecard, approval_reasons, without_cues
from tests.adapters.test_contract import FINISHES, PLAN, PLANS, work

QUIET = {"run_config": RunConfig(tracing_disabled=True)}
CAREFUL = Reminder("careful", "Think twice!", {"event": "before_tool", "path_pattern": "prod*"})
ASK = """---
name: ask
action: ask
triggers: [{event: before_tool, path_pattern: big}]
---
It is big!"""


@pytest.fixture
def runner(make_engine):
    return Cuecard(make_engine(CAREFUL, Reminder.parse(ASK), builtins=False))


@pytest.fixture
def ran():
    return []


@pytest.fixture
def tool(ran):
    @function_tool
    def work(path: str):
        ran.append(path)
        return f"did {path}"

    return work


@pytest.fixture
def model(provider):
    def model(*script):
        provider.main.script += script
        client = AsyncOpenAI(base_url=provider.url + "/v1", api_key="k")
        return OpenAIResponsesModel("gpt-5.5", client)

    yield model
    assert provider.rejected == []


def scripted(*steps):
    """For agents with different tools, which the mock provider takes for a changed prefix."""
    return ScriptedModel(
        [
            [assistant_message(step)]
            if isinstance(step, str)
            else [
                function_call(name, json.dumps(args), call_id=f"{name}{n}") for name, args in step
            ]
            for n, step in enumerate(steps)
        ]
    )


async def run(runner, agent, input="Go.", stream=False, **options):
    if not stream:
        return await runner.run(agent, input, **QUIET, **options)
    result = runner.run_streamed(agent, input, **QUIET, **options)
    async for _ in result.stream_events():
        pass
    return result


def test_an_agent_from_a_result_belongs_to_nobody(runner, model, tool, provider):
    agent = Agent("worker", tools=[tool], model=model("Hello."))
    first = asyncio.run(run(runner, agent, conversation="alice"))
    assert first.last_agent is agent
    assert (agent.tools, tool.tool_input_guardrails) == ([tool], None)

    provider.conversations["bob"].script += [PLANS, "Shall I?"]
    asyncio.run(run(runner, first.last_agent, "Go. #bob", conversation="bob"))
    history = [*first.to_input_list(), {"role": "user", "content": "Well?"}]
    asyncio.run(run(runner, agent, history, conversation="alice"))
    assert "Step 2" not in provider.main.texts()


def test_the_plain_runner_is_left_as_it_was(runner, model, tool, ran, provider):
    agent = Agent("worker", tools=[tool], model=model(work("prod")))
    asyncio.run(run(Runner, agent))
    assert (ran, list(provider.main.requests[0].tools)) == (["prod"], ["work"])


@pytest.mark.parametrize("wrap", [handoff, lambda agent: agent], ids=["handoff", "agent"])
def test_an_agent_that_is_handed_to_gets_holds_and_the_plan(runner, tool, ran, wrap):
    second = Agent("second", tools=[tool], model=scripted(work("prod"), "Done.", FINISHES, "Now."))
    script = scripted([("todo", PLANS[0][1])], [("transfer_to_second", {})])
    result = asyncio.run(run(runner, Agent("first", handoffs=[wrap(second)], model=script)))
    assert (ran, result.final_output, result.last_agent) == ([], "Now.", second)


def test_an_mcp_tool_is_held(runner, model, ran, provider):
    class Server(MCPServer):
        name = "files"
        connect = cleanup = list_prompts = get_prompt = None

        async def list_tools(self, run_context=None, agent=None):
            return [Tool(name="work", input_schema={"type": "object", "properties": {}})]

        async def call_tool(self, tool_name, arguments, meta=None):
            ran.append(arguments["path"])
            return CallToolResult(content=[TextContent(type="text", text="did it")])

    agent = Agent("worker", mcp_servers=[Server()], model=model(work("prod", "a")))
    asyncio.run(run(runner, agent))
    assert ran == ["a"]
    assert "Think twice!" in provider.main.texts()


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    "behavior", ["stop_on_first_tool", StopAtTools(stop_at_tool_names=["work"])]
)
def test_our_text_is_never_the_final_output(runner, model, tool, behavior, stream):
    script = model(FINISHES, work("prod"), work("prod"))
    agent = Agent("worker", tools=[tool], model=script, tool_use_behavior=behavior)
    assert asyncio.run(run(runner, agent, stream=stream)).final_output == "did prod"


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("history", ["list", "session", "server"])
def test_a_result_covers_the_whole_run(runner, model, provider, history, stream):
    session = SQLiteSession("main") if history == "session" else None
    agent = Agent("worker", model=model(PLANS, "All done.", FINISHES, "Finished."))
    options = {"session": session, "auto_previous_response_id": history == "server"}
    result = asyncio.run(run(runner, agent, stream=stream, **options))
    assert (result.final_output, result.input) == (
        "Finished.",
        [{"role": "user", "content": "Go."}] if session else "Go.",
    )
    assert result.context_wrapper.usage.requests == len(result.raw_responses) == 4
    assert [item.type for item in result.new_items].count("tool_call_item") == 2
    assert provider.main.texts().count(PLAN) == 1
    shown = str([item.raw_item for item in without_cues(result.new_items)])
    assert [text in shown for text in ("Doing 1\\n", "All done.", "Finished.")] == [0, 0, 1]
    if session:
        assert len(asyncio.run(session.get_items())) == len(result.to_input_list())


@pytest.mark.parametrize(("max_turns", "requests"), [(2, 2), (3, 2), (4, 4)])
def test_max_turns_covers_the_whole_run(runner, model, tool, provider, max_turns, requests):
    agent = Agent("worker", tools=[tool], model=model(PLANS, "All done.", *[work("a")] * 9))
    assert asyncio.run(run(runner, agent, max_turns=max_turns)).final_output == "All done."
    assert len(provider.main.requests) == requests


@pytest.mark.parametrize("stream", [False, True])
def test_an_input_guardrail_that_refuses_a_send_back_leaves_the_answer(runner, model, stream):
    @input_guardrail
    def no_tags(context, agent, input):
        return GuardrailFunctionOutput(None, tripwire_triggered="<" in str(input))

    agent = Agent("worker", model=model(PLANS, "All done."), input_guardrails=[no_tags])
    assert asyncio.run(run(runner, agent, stream=stream)).final_output == "All done."


async def resumed(runner, agent, result, decide=RunState.approve, **options):
    state = await RunState.from_string(agent, result.to_state().to_string())
    for item in state.get_interruptions():
        decide(state, item)
    return await run(runner, agent, state, **options)


def test_a_subagent_asks_through_the_outer_run(runner, tool, ran):
    helper = Agent("helper", tools=[tool], model=scripted(work("big"), work("prod"), "Helped."))
    script = scripted([("helper", {"input": "Help."})], "Finished.")
    agent = Agent("worker", tools=[helper.as_tool(None, "Help.")], model=script)
    paused = asyncio.run(run(runner, agent, conversation="c"))
    assert ([item.tool_name for item in paused.interruptions], ran) == (["work"], [])
    assert "It is big!" in approval_reasons(paused)["work0"]
    result = asyncio.run(resumed(runner, agent, paused, conversation="c"))
    assert (result.final_output, ran) == ("Finished.", ["big"])


def test_a_call_stays_paused_until_someone_decides(runner, tool, ran):
    agent = Agent("worker", tools=[tool], model=scripted(work("big"), "Finished."))
    paused = asyncio.run(run(runner, agent))
    again = asyncio.run(resumed(runner, agent, paused, decide=lambda state, item: None))
    assert (list(approval_reasons(again)), ran) == (["work0"], [])


@pytest.mark.parametrize("stream", [False, True])
def test_a_paused_run_knows_its_conversation(runner, model, tool, ran, provider, stream):
    async def both():
        script = model(PLANS, "All done.", work("prod", "big"), work("prod"), FINISHES, "Finished.")
        agent = Agent("worker", tools=[tool], model=script)
        return await resumed(runner, agent, await run(runner, agent, stream=stream), stream=stream)

    result = asyncio.run(both())
    assert (result.final_output, ran, len(result.raw_responses)) == (
        "Finished.",
        ["big", "prod"],
        6,
    )


def test_a_tools_own_approval_still_applies(runner, ran):
    async def over_nine(context, args, call_id):
        return args["amount"] > 9

    @function_tool(needs_approval=over_nine)
    def pay(amount: int):
        ran.append(amount)

    agent = Agent(
        "worker", tools=[pay], model=scripted([("pay", {"amount": 1})], [("pay", {"amount": 10})])
    )
    assert (len(asyncio.run(run(runner, agent)).interruptions), ran) == (1, [1])


def test_a_tool_that_was_disabled_meanwhile_does_not_run(runner, tool, ran):
    answers = [True]
    tool.is_enabled = lambda context, agent: bool(answers and answers.pop())
    with pytest.raises(ModelBehaviorError, match="disabled"):
        asyncio.run(run(runner, Agent("worker", tools=[tool], model=scripted(work("a")))))
    assert ran == []


def test_a_branch_of_a_history_on_the_server_forgets_the_other(runner, model, provider):
    provider.append_only = False
    agent = Agent("worker", model=model("Hello.", PLANS, "Shall I?", "Changed."))

    async def talk():
        first = await run(runner, agent, "Hi.", conversation="c", auto_previous_response_id=True)
        after = {"conversation": "c", "previous_response_id": first.last_response_id}
        await run(runner, agent, "Cancel.", **after)
        return await run(runner, agent, "Change my email.", **after)

    assert asyncio.run(talk()).final_output == "Changed."
    assert PLAN not in provider.main.texts()


def test_run_sync_stays_on_the_threads_event_loop_as_the_sdk_does(runner, model):
    """Clients and sessions are bound to the loop that first used them."""
    loops = []

    @function_tool(name_override="work")
    async def note_loop(path: str):
        loops.append(asyncio.get_running_loop())

    script = PLANS, work("a"), "All done.", work("b"), FINISHES, "Done.", work("c"), "Done."
    agent = Agent(name="a", model=model(*script), tools=[note_loop])
    first = runner.run_sync(agent, "Go.", conversation="c", **QUIET)
    history = [*first.to_input_list(), {"role": "user", "content": "More."}]
    runner.run_sync(agent, history, conversation="c", **QUIET)
    assert loops == [asyncio.get_event_loop()] * 3
