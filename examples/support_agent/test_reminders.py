"""The reminders, tested with no model and no framework. Run `pytest` in this folder."""

from pathlib import Path

import pytest

import cuecard

REMINDERS = Path(__file__).parent / "reminders"


@pytest.fixture
def engine():
    # `strict` raises on a broken reminder, where a running agent would only log it.
    return cuecard.Engine(REMINDERS, service=True, strict=True)


@pytest.fixture
def session(engine):
    return engine.session("chat", context={"tier": "gold"})


def names(cues):
    return [cue.name for cue in cues]


@pytest.mark.parametrize(("amount", "asks"), [(500, False), (500.01, True), ("900", True)])
def test_a_refund_over_500_needs_approval(session, amount, asks):
    cues = session.before_tool("issue_refund", {"order": 7, "amount": amount}, can_ask=True)
    assert [cue.action for cue in cues] == (["ask"] if asks else [])


@pytest.mark.parametrize("tool", ["change_email", "cancel_subscription"])
def test_an_account_is_not_changed_before_identity_is_verified(session, tool):
    assert names(session.before_tool(tool, {})) == ["verify-first"]
    session.after_tool("verify_identity", {"code": "0000"}, {"verified": False})
    assert names(session.before_tool(tool, {})) == ["verify-first"]
    session.after_tool("verify_identity", {"code": "1234"}, {"verified": True})
    assert session.before_tool(tool, {}) == []


def test_one_customers_identity_is_not_anothers(engine):
    engine.session("alice").after_tool("verify_identity", {"code": "1234"}, {"verified": True})
    assert names(engine.session("bob").before_tool("change_email", {})) == ["verify-first"]


def test_a_vip_is_pointed_out_each_time(session):
    def lookup(name, vip):
        result = {"customer": {"name": name, "vip": vip}}
        return cuecard.render(session.after_tool("lookup_order", {"order": 7}, result))

    assert "Ada is a VIP" in lookup("Ada", True)
    assert lookup("Bo", False) == ""
    assert "Ada is a VIP" in lookup("Ada", True)


def test_the_tone_is_recalled_every_tenth_turn(session):
    turns = [turn for turn in range(1, 26) if "tone" in names(session.prompt(f"Message {turn}"))]
    assert turns == [1, 11, 21]


@pytest.mark.parametrize(("tier", "fires"), [("free", True), ("gold", False)])
def test_phone_support_is_limited_only_on_the_free_plan(engine, tier, fires):
    cues = engine.session("chat", context={"tier": tier}).prompt("Can you call me?")
    assert ("free-tier" in names(cues)) == fires
