"""A call that waits for a person counts from when it runs, and only once."""

import pytest
from pydantic_ai import ApprovalRequired, RunContext

from tests.adapters import test_history, test_services
from tests.adapters.drivers import openai_agents, pydantic_ai
from tests.adapters.test_history import rule
from tests.adapters.test_services import refund

kind, engine = test_services.kind, test_history.engine

BIG = rule("big", "action: ask\ntriggers: [{tool: refund, args: {amount: '>500'}}]")


def at_most(times):
    seen = f"seen: {{tool: refund}}, times: {times}, even_if_rolled_back: true"
    return rule("limit", f"action: deny\ntriggers: [{{tool: refund}}]\nwhen: [{{{seen}}}]")


class Crash(BaseException):
    """No framework makes a result of it."""


class Crashes(list):
    def append(self, amount):
        raise Crash


def test_an_approved_call_counts_if_the_run_crashes(kind, provider, engine):
    cues = []
    provider.main.script += [refund(900)]
    service = engine(BIG, at_most(1), on_cue=cues.append)
    driver = kind(provider, service, approvals=True)
    driver.ran = Crashes()
    driver.run()
    with pytest.raises((Crash, BaseExceptionGroup)):
        driver.resume(True)
    session = service.session(cues[0].session)
    session.restore(None)
    assert [cue.name for cue in session.before_tool("refund", {"amount": 20})] == ["limit"]


@pytest.mark.parametrize("approve", [True, False])
def test_a_call_counts_once_although_the_host_converts_its_arguments(
    kind, provider, engine, approve
):
    provider.main.script += [refund("900"), refund("10"), "Done.", *map(refund, (20, 30, 40))]
    driver = kind(provider, engine(BIG, at_most(3)), approvals=True)
    driver.run()
    driver.resume(approve)
    driver.run("More.")
    assert driver.ran == ([900, 10, 20] if approve else [10, 20, 30])


class PausingPydanticAI(pydantic_ai.Driver):
    def business_tools(self):
        def refund(ctx: RunContext, amount: float):
            if not ctx.tool_call_approved:
                raise ApprovalRequired
            self.ran.append(amount)

        return [refund]


class PausingOpenAIAgents(openai_agents.Driver):
    def agent(self):
        agent = super().agent()
        (tool,) = [tool for tool in agent.tools if tool.name == "refund"]
        tool.needs_approval = lambda *call: True
        return agent


@pytest.mark.parametrize("approve", [True, False])
@pytest.mark.parametrize("pausing", [PausingPydanticAI, PausingOpenAIAgents])
def test_a_tool_that_asks_for_itself_is_not_its_own_twin(pausing, provider, engine, approve):
    provider.main.script += [refund(10.0), "Done.", refund(20.0), "Done."]
    driver = pausing(provider, engine(BIG, at_most(1)), approvals=True)
    driver.run()
    driver.resume(approve)
    driver.run("Again.")
    if driver.pending:
        driver.resume(True)
    assert driver.ran == ([10] if approve else [20])
