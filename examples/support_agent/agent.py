"""A support agent whose business rules are the five files in reminders/.

Needs pydantic-ai-slim[anthropic] and ANTHROPIC_API_KEY. Set REDIS_URL to share state between
workers.
"""

import asyncio
import os
from dataclasses import dataclass
from pathlib import Path

from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, RunContext

import cuecard
from cuecard.hosts.pydantic_ai import Cuecard

REMINDERS = Path(__file__).parent / "reminders"
MODEL = "anthropic:claude-sonnet-4-6"


@dataclass
class Customer:
    name: str
    tier: str
    code: str  # what we sent to their phone


def lookup_order(ctx: RunContext[Customer], order: int) -> dict:
    """Look up an order and its customer."""
    customer = {"name": ctx.deps.name, "vip": ctx.deps.tier == "gold"}
    return {"order": order, "total": 900, "customer": customer}


def verify_identity(ctx: RunContext[Customer], code: str) -> dict:
    """Check the code that the customer was sent."""
    return {"verified": code == ctx.deps.code}


def issue_refund(order: int, amount: float) -> str:
    """Refund all or part of an order."""
    return f"Refunded {amount:g} on order {order}."


def change_email(address: str) -> str:
    """Change the account's email address."""
    return f"The address is now {address}."


def cancel_subscription() -> str:
    """Cancel the customer's subscription."""
    return "The subscription ends this month."


def support_agent(engine: cuecard.Engine) -> Agent:
    """One agent serves all the conversations of a tenant."""
    reminders = Cuecard(engine, context=lambda customer: {"tier": customer.tier})
    return Agent(
        instructions="You are the support agent of a web shop.",
        deps_type=Customer,
        output_type=[str, DeferredToolRequests],  # so that a run can pause for approval
        tools=[lookup_order, verify_identity, issue_refund, change_email, cancel_subscription],
        capabilities=[reminders],
    )


async def chat(agent: Agent, customer: Customer) -> None:
    history = []
    while prompt := input("Customer: "):
        result = await agent.run(prompt, model=MODEL, deps=customer, message_history=history)
        while isinstance(result.output, DeferredToolRequests):
            # A service would store the messages here, and resume when the supervisor answers.
            result = await agent.run(
                model=MODEL,
                deps=customer,
                message_history=result.all_messages(),
                deferred_tool_results=ask_supervisor(result.output),
            )
        history = result.all_messages()
        print("Agent:", result.output)


def ask_supervisor(requests: DeferredToolRequests) -> DeferredToolResults:
    approvals = {}
    for call in requests.approvals:
        print(requests.metadata[call.tool_call_id]["cuecard"])
        approvals[call.tool_call_id] = input("Supervisor (y/n): ") == "y"
    return DeferredToolResults(approvals=approvals)


if __name__ == "__main__":
    store = os.environ.get("REDIS_URL")
    engine = cuecard.Engine(REMINDERS, service=True, namespace="acme", store=store)
    asyncio.run(chat(support_agent(engine), Customer("Ada", tier="gold", code="1234")))
