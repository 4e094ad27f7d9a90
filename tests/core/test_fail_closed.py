"""`fail_closed`: what a guard could concern is refused while it cannot be judged."""

import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import redis

from cuecard import Reminder
from cuecard.calls.reading import MAX_LINE_CHARS
from cuecard.hosts.adapter import Adapter
from cuecard.stores.valkey import PREFIX
from tests.core.test_session import FlakyStore
from tests.support import names, reminder, write

REFUSED = ["cannot-judge"]
URL = "sqlite:///state.db"
GUARD = "action: deny\ntriggers: [{tool: refund}]"


def guard(trigger=None, action="deny", text="No.", **fields):
    return Reminder("guard", text, trigger or {"tool": "refund"}, action=action, **fields)


ONCE = guard(when=[{"seen": {"tool": "refund"}}])
PAID = [{"seen": {"tool": "lookup", "result": {"id": "<id>", "total": "<paid>"}}}]
TOO_MUCH = guard({"args": {"id": "<id>", "amount": "><paid>"}}, when=PAID)
OTHER_ORDER = guard({"tool": "refund", "not": {"args": {"id": "<id>"}}}, when=PAID)


@pytest.fixture
def closed(make_engine, errors):
    yield lambda *given, **options: make_engine(*given, builtins=False, fail_closed=True, **options)
    errors.clear()


def refused(session, *tools):
    return [tool for tool in tools if names(session.before_tool(tool, {})) == REFUSED]


@pytest.mark.parametrize(
    ("rule", "tool", "args", "is_refused"),
    [
        (ONCE, "refund", {}, True),
        (ONCE, "lookup", {}, False),
        (TOO_MUCH, "refund", {"id": "A", "amount": 5}, True),
        (TOO_MUCH, "lookup", {"id": "A"}, False),
        (OTHER_ORDER, "refund", {"id": "A"}, True),
        (guard(action="ask"), "refund", {}, True),
        (guard(action="hold"), "refund", {}, False),
        (guard(shadow=True), "refund", {}, False),
        (guard({"args": {"amount": ">500"}}), "refund", {"amount": 900}, True),
        (guard({"args": {"amount": ">500"}}), "refund", {"amount": 20}, False),
        (guard({"tool": "*", "not": {"tool": "lookup"}}), "refund", {}, True),
        (guard({"tool": "*", "not": {"tool": "lookup"}}), "lookup", {}, False),
        (guard({"tool": "refund", "plan": "open"}), "refund", {}, True),
        (guard({"tool": "refund", "plan": "open"}), "lookup", {}, False),
    ],
)
def test_while_the_store_is_down(closed, errors, rule, tool, args, is_refused):
    store, seen = FlakyStore(), []
    store.down = True
    cues = closed(rule, store=store, on_cue=seen.append).session().before_tool(tool, args)
    assert [(cue.name, cue.action) for cue in cues] == [("cannot-judge", "deny")] * is_refused
    assert (seen, errors) == (cues, ["it is down"])


def test_by_default_the_call_goes_on(make_engine, errors):
    store = FlakyStore()
    store.down = True
    engine = make_engine(guard(), store=store)
    assert (engine.fail_closed, engine.session().before_tool("refund")) == (False, [])
    errors.clear()


def test_a_refused_call_does_not_count_once_the_store_is_back(closed):
    session = closed(ONCE, store=(store := FlakyStore())).session()
    store.down = True
    (cue,) = session.before_tool("refund")
    store.down = False
    session.after_tool("refund", None, cue.text)
    assert session.before_tool("refund") == []
    session.after_tool("refund", None, "Done.")
    assert names(session.before_tool("refund")) == ["guard"]


def test_a_newer_format(closed):
    engine = closed(ONCE)
    engine.store.update("session:default", lambda old: ({"format": 99}, None))
    assert refused(engine.session(), "refund", "lookup") == ["refund"]


@pytest.mark.parametrize("kind", ["sqlite", "valkey"])
def test_a_damaged_session_does_not_start_afresh_until_it_is_ended(closed, request, kind):
    url = URL if kind == "sqlite" else request.getfixturevalue("valkey").url
    session = closed(ONCE, store=url).session()
    session.after_tool("refund")
    if kind == "sqlite":
        with closing(sqlite3.connect("state.db", isolation_level=None)) as db:
            db.execute("UPDATE cuecard SET document = '{cut'")
    else:
        with redis.from_url(url) as client:
            client.set(f"{PREFIX}session:default", "{cut")
    session.prompt("Again.")
    assert refused(session, "refund", "lookup", "refund") == ["refund", "refund"]
    assert session.engine.session("other").before_tool("refund") == []
    assert session.end()
    assert session.before_tool("refund") == []
    session.engine.store.close()


def test_a_corrupt_file_is_not_replaced(closed):
    write("state.db", b"\xee" * 8192)
    assert refused(closed(ONCE, store=URL).session(), "refund", "lookup") == ["refund"]
    assert Path("state.db").read_bytes() == b"\xee" * 8192


@pytest.mark.parametrize(
    "rule",
    [
        guard(text=lambda event: 1 / 0),
        guard(action="ask", predicate=lambda event: 1 / 0),
        guard({"tool": "refund", "content_regex": "^(a|aa)+$(?<!a)"}),
    ],
    ids=["text", "predicate", "slow regex"],
)
def test_a_guard_that_fails(closed, rule):
    seen, args = [], {"content": "a" * 200}
    session = closed(rule, on_cue=seen.append).session()
    assert names(session.before_tool("refund", args, can_ask=True)) == names(seen) == REFUSED
    assert session.before_tool("lookup", args) == []
    session.mute("guard")
    assert session.before_tool("refund", args) == []


def test_a_failure_that_is_not_a_guards_refuses_nothing(closed):
    hold = Reminder("hold", lambda event: 1 / 0, {"tool": "refund"}, action="hold")
    assert closed(ONCE, hold).session().before_tool("refund") == []


def test_a_fault_in_cuecard_itself(closed, monkeypatch):
    session = closed(ONCE).session()
    monkeypatch.setattr("cuecard.session.Step.__init__", lambda *_: 1 / 0)
    assert refused(session, "refund", "lookup") == ["refund"]


def test_a_context_function_that_raises(closed):
    engine = closed(guard({"tool": "refund", "context": {"tier": "free"}}))
    adapter = Adapter(engine, "test", {}, lambda carried: {"tier": carried["tier"]})
    assert refused(adapter.open("a", {}, None), "refund", "lookup") == ["refund"]
    assert adapter.open("a", {"tier": "gold"}, None).before_tool("refund") == []


@pytest.mark.parametrize(
    ("around", "limit"),
    [(lambda line: f"sh -c {shlex.quote(line)}", 2), ("x=$({})".format, 16), ("sudo {}".format, 7)],
)
def test_a_command_nested_past_a_limit(closed, around, limit):
    push = closed(guard({"command": "git push"})).session()
    line = "reboot"
    for _ in range(limit):
        line = around(line)
    assert push.before_tool("Bash", {"command": line}) == []
    assert names(push.before_tool("Bash", {"command": around(line)})) == REFUSED


def test_a_call_past_a_size_limit(closed):
    push = closed(guard({"command": "git push"})).session()
    line = f"echo {'a' * MAX_LINE_CHARS}; git push"
    assert names(push.before_tool("Bash", {"command": line})) == REFUSED
    assert push.before_tool("Bash", {"command": "echo a"}) == []

    text = f"{'a' * 300_000} secret {'a' * 300_000}"
    secret = closed(guard({"path_pattern": "*.py", "content_regex": "secret"})).session()
    assert names(secret.before_tool("Write", {"path": "a.py", "content": text})) == REFUSED
    assert secret.before_tool("Write", {"path": "a.txt", "content": text}) == []
    assert push.before_tool("Write", {"path": "a.py", "content": text}) == []


@pytest.mark.parametrize(
    ("front", "tools"),
    [
        ("action: deny\ntriggers: [{tool: refund, arg: {a: 1}}]", ["refund"]),
        ("action: denny\ntriggers: [{tool: refund}]", ["refund"]),
        ("action: deny\ntriggers: [{tool: refund, args: {a: '>5OO'}}]", ["refund"]),
        ("action: deny\ntriggers: [{tool: refund, args: {a: '>500'}}]", []),
        ("acton: ask\ntriggers: {tool: refund}", ["refund"]),
        ("action: deny\ntriggers: [{tol: refund}]", ["refund", "lookup"]),
        ("action: deny\ntriggers: [{tool: refund", ["refund", "lookup"]),
        ("action: hold\ntriggers: [{tool: refund", []),
        ("description: When to ask\ntriggers: [{tol: refund}]", []),
    ],
)
def test_a_file_that_has_never_loaded(closed, monkeypatch, front, tools):
    monkeypatch.setattr("cuecard.loading.library.RECHECK_SECONDS", 0)
    path = reminder("guard", front)
    session = closed().session()
    assert refused(session, "refund", "lookup") == tools
    path.unlink()
    assert refused(session, "refund", "lookup") == []


@pytest.mark.parametrize(
    ("front", "tools"),
    [
        ("acton: deny\ntriggers: {tool: refund}", ["refund"]),
        ("action: deny\ntriggers: {tool: refund, args: {amount: '=>500'}}", ["refund"]),
        ("action: deny\ntriggers: {tool: refund, args: {amount: '>=500'}}", []),
        ("acton: deny\nshadow: true\ntriggers: {tool: refund}", []),
        ("acton: deny\nenabled: false\ntriggers: {tool: refund}", []),
        ("owner: sales\ntriggers: {tool: refund}", []),
    ],
)
def test_a_mistyped_guard_in_code_is_taken_as_one_in_a_file(closed, front, tools):
    engine = closed(Reminder.parse(f"---\nname: guard\n{front}\n---\nNo.", "row 7"))
    assert refused(engine.session(), "refund", "lookup") == tools
    assert [one.file for one in engine.problems if one.severity == "error"] == ["row 7"] * len(
        tools
    )


def test_a_folder_that_is_missing(closed):
    assert refused(closed("no-such-folder").session(), "lookup") == ["lookup"]


def test_a_mistyped_limit_keeps_the_last_good_one(make_engine, errors, monkeypatch):
    monkeypatch.setattr("cuecard.loading.library.RECHECK_SECONDS", 0)
    front = "action: deny\ntriggers: [{tool: refund, args: {amount: '%s'}}]"
    reminder("guard", front % ">500")
    session = make_engine(builtins=False).session()
    reminder("guard", front % ">10OO")
    assert names(session.before_tool("refund", {"amount": 900})) == ["guard"]
    assert any("'>10OO' is taken as text" in str(one) for one in session.engine.problems)
    errors.clear()
    reminder("guard", front % ">1000")
    assert session.before_tool("refund", {"amount": 900}) == []


def test_a_guard_that_has_loaded_once_still_judges(closed, monkeypatch):
    monkeypatch.setattr("cuecard.loading.library.RECHECK_SECONDS", 0)
    reminder("guard", GUARD)
    session = closed().session()
    reminder("guard", GUARD[:-2])
    assert (names(session.before_tool("refund")), session.before_tool("lookup")) == (["guard"], [])


def test_the_words_can_be_replaced(closed):
    reminder("cannot-judge", "triggers: [{signal: cannot-judge}]", "Nicht jetzt.")
    reminder("guard", GUARD[:-2])
    assert "Nicht jetzt." in closed().session().before_tool("refund")[0].text


def test_a_guard_without_the_colon_after_action(closed):
    path = reminder("guard", GUARD.replace("action:", "action"))
    assert refused(closed(path).session(), "refund") == ["refund"]


@pytest.mark.parametrize("args", ["{action: approve}", "{mode: deny}"])
def test_a_reminder_with_a_warning_is_no_guard_for_its_arguments(closed, monkeypatch, args):
    monkeypatch.setattr("cuecard.loading.library.RECHECK_SECONDS", 0)
    front = f"owner: me\ntriggers: [{{tool: review, not: {{args: {args}}}}}]"
    session = closed(reminder("note", front)).session()
    assert refused(session, "review") == []
    reminder("note", front.replace("review", "approve"))
    assert names(session.after_tool("approve", {})) == ["note"]
