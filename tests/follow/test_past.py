"""Stops, and the past of a new rule, read from the messages."""

import pytest

from cuecard import Reminder
from cuecard.stores.memory import MemoryStore
from tests.follow.chats import Chat, answer, call, said, user

REFUND = {"event": "before_tool", "tool": "refund"}
YES = {"seen": {"event": "prompt", "message_regex": "Yes"}, "since": {"event": "stop"}}
CONFIRM = Reminder("confirm", "Confirm!", REFUND, action="deny", unless=[YES])
VERIFY = Reminder("verify", "Verify!", REFUND, action="deny", unless=[{"seen": {"tool": "check"}}])


@pytest.fixture
def chat(make_engine):
    store = MemoryStore()
    return lambda *rules: Chat(make_engine(list(rules), service=True, store=store))


def refuses(talk):
    return bool(talk.session.before_tool("refund", {}))


@pytest.mark.parametrize(
    ("then", "refused"),
    [
        (call("1", "check"), False),
        (answer() + user("No!"), True),
        (call("1", "final_result") + user("No!"), True),  # a structured output ends the turn
        (user("And quickly."), False),
    ],
)
@pytest.mark.parametrize("is_old", [False, True], ids=["followed", "first seen now"])
def test_a_yes_lasts_until_the_agent_stops(chat, then, refused, is_old):
    talk = chat(CONFIRM)
    talk.play(*([user("Yes.") + then] if is_old else [user("Yes."), then]))
    assert refuses(talk) == refused


def test_a_changed_rule_counts_each_call_once_through_retries(chat):
    def counting(tool):
        return Reminder(
            "count", "${count}!", {"event": "prompt"}, per="each", when=[{"seen": {"tool": tool}}]
        )

    history = chat(counting("a")).play(user("Go."), call("1", "a"), call("2", "a"), call("3", "b"))
    talk = chat(counting("[ab]"))
    for prompt in ("More.", "More.", "Else."):
        assert said(talk.send(history + answer() + user(prompt))) == ["3!"]


def test_a_rule_that_is_back_keeps_what_the_messages_lost_but_no_old_yes(chat):
    chat(CONFIRM, VERIFY).play(user("Yes."), call("1", "check"))
    history = user("Summary: all is well.")
    history = chat().play([], answer() + user("No!"), start=history)
    talk = chat(CONFIRM, VERIFY)
    talk.play(answer("Well?") + user("Hm."), start=history)
    assert [cue.name for cue in talk.session.before_tool("refund", {})] == ["confirm"]


def test_a_new_rule_does_not_count_a_call_that_was_denied(chat):
    talk = chat(Reminder("no", "No!", {"tool": "check", "event": "before_tool"}, action="deny"))
    history = talk.play(user("Go."))
    history = talk.play(
        call("1", "check", talk.follower.verdict(talk.session, "check", {}).text), start=history
    )
    talk = chat(VERIFY)
    talk.play(answer() + user("More."), start=history)
    assert refuses(talk)


def test_a_held_call_that_the_host_tries_again_is_still_held(chat):
    talk = chat(Reminder("careful", "Careful!", REFUND))
    tries = [("first", "1"), ("first", "1"), ("second", "1"), ("second", "1")]
    verdicts = [talk.follower.verdict(talk.session, "refund", {}, b, id=id) for b, id in tries]
    assert [verdict.action for verdict in verdicts] == ["hold", "hold", "", ""]
