"""A rule about the history is right in every adapter, in the real framework."""

import re
import threading

import pytest

from cuecard import Reminder, Session
from tests.adapters import test_contract
from tests.adapters.test_contract import DRIVERS, work
from tests.support import write

kind = test_contract.kind


def rule(name, fields):
    return Reminder.parse(f"---\nname: {name}\n{fields}\n---\nMind {name}!")


def without(*hosts):
    names = [name for name in DRIVERS if not name.startswith(hosts)]
    return pytest.mark.parametrize("kind", names, indirect=True)


def one_refund(lasts):
    seen = f"seen: {{path_pattern: 'refund*'}}, even_if_rolled_back: {lasts}"
    return rule("one", f"action: deny\n{REFUND}\nwhen: [{{{seen}}}]")


REFUND = "triggers: [{path_pattern: 'refund*'}]"
CONFIRM = rule(
    "confirm",
    f"action: deny\n{REFUND}\n"
    "unless: [{seen: {event: prompt, message_regex: Yes}, since: {event: stop}}]",
)
VERIFY = rule(
    "verify", f"action: deny\n{REFUND}\nunless: [{{seen: {{path_pattern: '*identity'}}}}]"
)
TWO = rule(
    "two", f"action: deny\n{REFUND}\nwhen: [{{seen: {{path_pattern: 'refund*'}}, times: 2}}]"
)
THIRD_TURN = rule("third", "triggers: [{event: prompt}]\nwhen: [{seen: {event: stop}, times: 2}]")
APPROVE = rule("approve", f"action: ask\n{REFUND}")
FOLLOWERS = without("claude_agent_sdk")  # it shows no messages


@pytest.fixture
def engine(make_engine, tmp_path):
    store = f"sqlite:///{tmp_path}/state.db"
    return lambda *rules, **more: make_engine(list(rules), service=True, store=store, **more)


@pytest.fixture
def turn(provider):
    def turn(driver, prompt, *calls):
        provider.main.script += [*calls, f"Answer {len(provider.main.requests)}."]
        driver.run(prompt)

    yield turn
    assert provider.rejected == []


# Stops


def test_a_stop_counts_without_the_gate(kind, provider, engine, turn):
    driver = kind(provider, engine(CONFIRM), gate=False)
    turn(driver, "Yes.")
    turn(driver, "No!", work("refund-1"))
    turn(driver, "Yes, after all.", work("refund-2"))
    assert driver.ran == ["refund-2"]


@pytest.mark.parametrize("gate", [True, False])
def test_a_stop_counts_once(kind, provider, engine, turn, gate):
    driver = kind(provider, engine(THIRD_TURN), gate=gate)
    for number in range(3):
        turn(driver, f"Message {number}.")
    assert ["Mind third!" in provider.main.texts(n) for n in range(3)] == [False, False, True]


@FOLLOWERS
def test_a_stop_still_counts_when_the_next_prompt_is_edited(kind, provider, engine, turn):
    provider.append_only = False
    driver = kind(provider, engine(CONFIRM))
    turn(driver, "Yes.")
    saved = driver.save()
    turn(driver, "Hm.")
    driver.load(saved)
    turn(driver, "No!", work("refund"))
    assert driver.ran == []


@pytest.mark.parametrize("interrupts", [True, False])
def test_a_note_comes_with_the_result_or_the_next_prompt(kind, provider, engine, turn, interrupts):
    notes = [
        rule("call", "action: note\ntriggers: [{event: before_tool, path_pattern: 'refund*'}]"),
        rule("stop", "action: note\ntriggers: [{event: stop, message_regex: Answer}]"),
    ]
    driver = kind(provider, engine(*notes), gate=interrupts, hold=interrupts)
    turn(driver, "Go.", work("other"), work("refund"))
    turn(driver, "Thanks.")
    assert driver.ran == ["other", "refund"]
    for name, request in (("call", 2), ("stop", 3)):
        counts = [provider.main.new_texts(n).count(f"Mind {name}!") for n in range(1, 4)]
        assert counts == [n == request for n in range(1, 4)]


# A rule that comes in mid-conversation


@FOLLOWERS
def test_a_new_rule_knows_the_past(kind, provider, engine, turn):
    late = rule("late", "triggers: [{path_pattern: identity}]\nunless: [{seen: {tool: never}}]")
    careful = rule("careful", "triggers: [{event: before_tool, path_pattern: refund-held}]")
    driver = kind(provider, engine(careful))
    turn(driver, "Go.", work("identity"), work("refund-1"), work("refund-held"))
    driver.start(engine(VERIFY, TWO, late))
    turn(driver, "More.", work("refund-2"))
    turn(driver, "Still more.", work("refund-3"))
    assert driver.ran == ["identity", "refund-1", "refund-2"]
    assert "Mind two!" in provider.main.texts()
    assert "Mind late!" not in provider.main.texts()


@FOLLOWERS
@pytest.mark.parametrize("gate", [True, False])
def test_a_new_rule_knows_the_stops_of_the_past(kind, provider, engine, turn, gate):
    driver = kind(provider, engine(), gate=gate)
    turn(driver, "Yes.")
    driver.start(engine(CONFIRM, THIRD_TURN))
    turn(driver, "No!", work("refund"))
    assert (driver.ran, "Mind third!" in provider.main.texts()) == ([], False)
    turn(driver, "Well?")
    assert "Mind third!" in provider.main.texts()


@FOLLOWERS
def test_a_denied_call_has_not_run_although_the_session_was_lost(kind, provider, make_engine, turn):
    rules = [VERIFY, one_refund(lasts=True)]
    driver = kind(provider, make_engine(rules, service=True))
    turn(driver, "Go.", work("refund-1"))
    driver.start(make_engine(rules, service=True))
    provider.main.may_change = True  # the refusal is now defused
    turn(driver, "It is me.", work("identity"), work("refund-2"), work("refund-3"))
    assert driver.ran == ["identity", "refund-2"]


# Calls in one response, and calls that are rolled back


@pytest.mark.parametrize("paths", ["123", "111"])
def test_two_of_three_refunds_in_one_response_run(kind, provider, engine, turn, paths):
    driver = kind(provider, engine(TWO))
    name = "refund" if "connectonion" in kind.__module__ else "refund-pair"  # it runs one by one
    turn(driver, "Go.", work(*(name + path for path in paths)))
    assert len(driver.ran) == 2
    assert [provider.main.texts().count(text) for text in ("did refund", "Mind two!")] == [2, 1]


@without("connectonion", "amplifier", "wrapped")  # there the order is the host's, or the loop's
@pytest.mark.parametrize(
    ("calls", "ran"), [("bank refund", "bank"), ("refund bank", "bank refund")]
)
def test_the_calls_of_one_response_are_judged_in_their_order(
    kind, provider, engine, turn, monkeypatch, calls, ran
):
    first, judge, overtaken = calls.split()[0], Session.before_tool, threading.Event()

    def slow_at_first(session, tool, args, **more):
        if first in str(args):
            overtaken.wait(0.3)
        cues = judge(session, tool, args, **more)
        overtaken.set()
        return cues

    monkeypatch.setattr(Session, "before_tool", slow_at_first)
    guard = rule("bank", f"action: deny\n{REFUND}\nwhen: [{{seen: {{path_pattern: bank}}}}]")
    driver = kind(provider, engine(guard))
    turn(driver, "Go.", work(*calls.split()))
    assert sorted(driver.ran) == ran.split()


@without("connectonion")
def test_a_check_that_has_not_finished_verifies_nobody(kind, provider, engine, turn):
    refused = threading.Event()

    class Waiting(kind):
        def work(self, path):
            refused.wait(20)  # so the check is still running when the refund is judged
            return super().work(path)

    driver = Waiting(provider, engine(VERIFY, on_cue=lambda cue: refused.set()))
    turn(driver, "Go.", work("identity", "refund-1"), work("refund-2"))
    assert driver.ran == ["identity", "refund-2"]


def test_a_refund_that_failed_leaves_room_for_another(kind, provider, engine, turn):
    driver = kind(provider, engine(one_refund(lasts=True)))
    turn(driver, "Go.", work("refund-fail"), work("refund-1"), work("refund-2"))
    assert driver.ran == ["refund-fail", "refund-1"]


@FOLLOWERS
@pytest.mark.parametrize("lasts", [True, False])
@pytest.mark.parametrize("again", ["Refund it.", "Refund it, please."], ids=["retry", "edit"])
def test_a_refund_outlives_a_rollback(kind, provider, engine, turn, lasts, again):
    provider.append_only = False
    driver = kind(provider, engine(one_refund(lasts)))
    turn(driver, "Hi.")
    saved = driver.save()
    turn(driver, "Refund it.", work("refund"))
    driver.load(saved)
    turn(driver, again, work("refund"))
    assert driver.ran == ["refund"] * (1 if lasts else 2)


# A run that cannot pause

CANNOT_PAUSE = without("openai_agents", "strands", "google_adk", "agent_framework")


@CANNOT_PAUSE
@pytest.mark.parametrize("fail_closed", [False, True])
def test_ask_with_nobody_to_ask_is_reported(kind, provider, engine, turn, errors, fail_closed):
    driver = kind(provider, engine(APPROVE, fail_closed=fail_closed))
    turn(driver, "Go.", work("other"))
    assert errors == []
    turn(driver, "More.", work("refund"), work("refund"), work("refund-2"))
    assert driver.ran == (["other"] if fail_closed else ["other", "refund"])
    assert "Mind approve!" in provider.main.texts()
    assert ["approve: this run cannot pause" in error for error in errors] == [True]
    errors.clear()


@CANNOT_PAUSE
def test_ask_with_nobody_to_ask_raises_when_strict(kind, provider, engine, turn):
    driver = kind(provider, engine(APPROVE, strict=True))
    try:
        turn(driver, "Go.", work("refund"))
        told = provider.main.texts()  # these hosts catch what a hook raises
    except RuntimeError as error:
        told = str(error)
    assert "approve: this run cannot pause" in told
    assert driver.ran == []


# One option for a service


def test_a_service_has_none_of_a_coding_agents_defaults(kind, provider, engine, turn, home):
    anywhere = "---\nname: {0}\ntriggers: [{{event: prompt}}]\n---\nMind {0}!"
    write(home / "reminders/user.md", anywhere.format("user"))
    write(".cuecard/reminders/project.md", anywhere.format("project"))
    write(home / "config.toml", 'disable = ["verify"]')
    write(".cuecard/config.toml", "this is no TOML")
    write("tests/test_a.py", "")
    on_disk = rule("disk", "triggers: [{event: prompt, exists: tests/test_a.py}]")
    driver = kind(provider, engine(VERIFY, on_disk))
    turn(driver, "Go.", work("refund"), work("a.py"))
    said = re.findall(r"Mind \w+!", provider.main.texts())
    assert (said, driver.ran) == (["Mind verify!"], ["a.py"])
    assert [rule.name for rule in engine().rulebook().rules()] == []


@without("wrapped", "connectonion", "amplifier")  # their drivers add the tool themselves
def test_a_service_has_no_todo_tool_unless_it_asks(kind, provider, engine):
    for name, options in (("plain", {}), ("asks", {"todo_tool": True})):
        talk = provider.conversations[name]
        kind(provider, engine(), **options).run(f"Go. #{name}", name)
        (request,) = talk.requests
        assert ("todo" in str(request.body["tools"])) == bool(options)
