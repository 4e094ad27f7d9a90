"""The engine and its sessions, as a service uses them."""

import asyncio
import threading

import pytest

import cuecard
from cuecard import Problem, Reminder, stored
from cuecard.engine import session_at
from cuecard.session import path_of
from cuecard.stores import StoreError
from cuecard.stores.memory import MemoryStore
from tests.support import names, reminder, todos

ANY = Reminder("any", "Mind it.", {"tool": "t"}, per="each")


class FlakyStore(MemoryStore):
    down = False

    def update(self, key, change):
        if self.down:
            raise StoreError("it is down")
        return super().update(key, change)

    def delete(self, key):
        self.update(key, lambda old: (None, super(FlakyStore, self).delete(key)))


def keys(store):
    return sorted(key for key, _ in store.recent("", 60))


def test_a_key_of_a_later_release_is_passed_on():
    document = {"format": stored.FORMAT, "revision": stored.REVISION, "calls": 3, "novelty": [1]}
    assert stored.dump(stored.load(document)) == document


def test_namespaces_share_nothing(make_engine):
    store = MemoryStore()
    spaces = ("", "a", "a:session:b", "b")
    engines = [make_engine([], store=store, namespace=name) for name in spaces]
    for count, engine in enumerate(engines, 1):
        engine.session("b:session:c").set_plan(todos(*["pending"] * count))
    assert [len(engine.session("b:session:c").plan) for engine in engines] == [1, 2, 3, 4]
    assert all(engine.session("c").plan == [] for engine in engines)
    assert all([one.id for one in e.recent_sessions(60)] == ["b:session:c"] for e in engines)
    assert len({engine.session("c").journal_key for engine in engines}) == 4


def test_end_forgets_subagents_and_says_whether_it_could(make_engine, errors):
    store = FlakyStore()
    engine = make_engine([], store=store)
    engine.session("other").prompt("a")
    session = engine.session("s")
    session.subagent("a").subagent("b").prompt("a")
    session.subagent("c").after_tool("Read", {"path": "a"})
    store.down = True
    assert (session.end(), errors.pop()) == (False, "it is down")
    store.down = False
    assert (session.end(), keys(store)) == (True, ["session:other"])


def test_each_outage_is_reported_once_with_its_traceback():
    records, store = [], FlakyStore()
    session = cuecard.Engine([], store=store, log=records.append).session()
    for store.down in (True, True, False, True, True):
        session.prompt("a")
    assert [record["text"] for record in records] == ["it is down"] * 2
    assert "raise StoreError" in records[0]["traceback"]


def test_reports_go_on_after_any_number_and_hold_no_escape_codes(make_engine, errors):
    engine = make_engine([])
    for number in range(2500):
        engine.report(f"\x1b[2J{number}")
    assert (len(errors), errors[-1]) == (2500, " [2J2499")
    errors.clear()


def test_strict_raises_what_is_otherwise_reported():
    broken = Reminder("r", "a", predicate=lambda event: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        cuecard.Engine(broken, strict=True).session().after_tool("t")
    store = FlakyStore()
    store.down = True
    with pytest.raises(StoreError):
        cuecard.Engine([], strict=True, store=store).session().set_plan([])
    reminder("r", "triggers: [{knid: edit}]")
    with pytest.raises(Problem, match=r"r\.md:3"):
        cuecard.Engine(strict=True)


@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda t: t.encode("utf-16")]
)
def test_a_reminder_is_parsed_from_text(make_engine, saved):
    parsed = Reminder.parse(saved("---\nname: r\ntriggers: [{tool: t}]\n---\nOne.\nTwo.\n"))
    assert "One.\nTwo." in make_engine(parsed).session().after_tool("t")[0].text


def test_parsed_text_names_its_mistakes_and_never_runs_a_command(make_engine, errors, project):
    with pytest.raises(ValueError, match="row 7:3: unknown key 'tol'"):
        Reminder.parse("---\nname: r\ntriggers: [{tol: t}]\n---\na", "row 7")
    parsed = Reminder.parse("---\nname: r\nrun: touch ran\ntriggers: [{tool: t}]\n---\na")
    assert make_engine(parsed).session().after_tool("t") == []
    assert "is off" in errors.pop()
    assert not (project / "ran").exists()


def test_a_slow_rule_keeps_no_other_session_waiting(make_engine, tmp_path):
    """The first session's predicate returns only once the second session's event is done."""
    url, judging, done = f"sqlite:///{tmp_path}/s.db", threading.Event(), threading.Event()
    slow = Reminder("slow", "a", predicate=lambda event: judging.set() or done.wait(60))
    first, results = make_engine(slow, store=url).session("first"), []
    thread = threading.Thread(target=lambda: results.append(first.after_tool("t")))
    thread.start()
    judging.wait(60)
    second = make_engine(ANY, store=url).session("second").after_tool("t")
    done.set()
    thread.join()
    assert (names(second), names(results[0])) == (["any"], ["slow"])


def test_a_step_that_is_overtaken_runs_again_and_loses_nothing(make_engine):
    store, overtakings = MemoryStore(), iter(range(5))
    other = make_engine([], store=store).session()

    def overtaken(event):
        return next(overtakings, None) is None or other.after_tool("other") == []

    session = make_engine(Reminder("r", "a", predicate=overtaken), store=store).session()
    assert "r" in names(session.after_tool("t"))
    assert session.state().calls == 6


def test_aio_works_in_another_thread(make_engine):
    main = threading.get_ident()
    elsewhere = Reminder("r", "a", predicate=lambda event: threading.get_ident() != main)
    session = make_engine(elsewhere).session()

    async def converse():
        await session.aio.set_plan(todos("pending"))
        return names(await session.aio.after_tool("t", ok=True)), await session.aio.plan()

    assert asyncio.run(converse()) == (["r"], todos("pending"))


def test_a_repeated_event_changes_nothing(make_engine):
    session = make_engine(ANY).session()
    session.set_plan(todos("pending"))
    for tell in (session.start, session.prompt, session.compacted, session.stop):
        assert tell(event_id=tell.__name__)
        state = session.snapshot()
        assert (tell(event_id=tell.__name__), session.snapshot()) == ([], state)
    assert [len(session.after_tool("t", event_id=id)) for id in "aaba"] == [1, 0, 1, 0]


def test_mute(make_engine):
    session = make_engine(ANY).session()
    session.after_tool("t", deliver=False)
    session.mute("any")
    assert session.after_tool("t") == []
    assert session.engine.session("other").after_tool("t")
    session.unmute("any")
    assert session.after_tool("t")


def test_cuecard_off_silences_all_but_keeps_the_plan(make_engine, monkeypatch):
    monkeypatch.setenv("CUECARD_OFF", "1")
    session = make_engine(ANY).session()
    assert session.todo({"action": "create", "todos": todos("pending")})["success"]
    assert session.before_tool("Bash", {"command": "git push --force"}) == []
    assert session.prompt("a") == session.after_tool("t") == session.stop("Done.") == []
    monkeypatch.setenv("CUECARD_OFF", "0")
    assert names(session.engine.session().stop("Done.")) == ["plan-open"]


def test_restore_goes_back_but_keeps_what_no_message_set(make_engine):
    session = make_engine([]).session()
    snapshot = session.snapshot()
    session.set_plan(todos("pending"))
    session.signal("ci")
    session.mute("loop")
    session.transact(lambda step: step.set_note("n", [1]))
    session.restore(snapshot)
    state = session.state()
    assert (session.plan, state.muted, state.notes["n"]) == ([], ["loop"], [1])
    assert names(session.due()) == ["external"]


def test_what_is_postponed_runs_first_and_once(make_engine, errors):
    store = FlakyStore()
    engine = make_engine([], store=store)
    engine.session().later(lambda step: step.set_plan(todos("pending")))
    store.down = True
    assert (engine.session().stop("Done."), errors.pop()) == ([], "it is down")
    store.down = False
    assert names(engine.session().stop("Done.")) == ["plan-open"]
    engine.session().set_plan([])
    assert engine.session().prompt("a") == []


def test_a_user_s_reminder_may_be_called_plan(make_engine):
    session = make_engine(Reminder("plan", "Think first.", {"event": "prompt"})).session()
    assert names(session.prompt("a")) == ["plan"]


PATHS = [("a/b/c",), ("a", "b/c"), ("a/b", "c"), ("a", "b", "c"), ("\ud800",), ("\\ud800",)]
PATHS.append(("//path" + ascii(PATHS[1]),))


@pytest.mark.parametrize("first", range(len(PATHS)))
def test_sessions_with_the_same_id_share_nothing(make_engine, first):
    engine, paths = make_engine([]), PATHS[first:] + PATHS[:first]
    sessions = [session_at(engine, path) for path in paths]
    for count, session in enumerate(sessions, 1):
        assert session.plan == []
        session.set_plan(todos(*["pending"] * count))
    listed = {path_of(session) for session in engine.recent_sessions(60)}
    assert listed >= {path for path in paths if len(path) == 1}
    for count, session in enumerate(sessions, 1):
        assert len(session.plan) == count
        assert session.end()
        assert session.plan == []


def test_ending_a_session_spares_one_that_is_named_like_its_subagent(make_engine):
    engine = make_engine([])
    engine.session("acme/42").set_plan(todos("pending"))
    engine.session("acme").subagent("42").set_plan(todos("completed"))
    engine.session("acme").end()
    assert keys(engine.store) == ["session:acme/42"]
    assert engine.session("acme/42").plan == todos("pending")


def test_an_entry_that_two_guards_share_takes_a_doubt_as_each_needs(make_engine):
    large = [{"seen": {"tool": "pay", "args": {"amount": ">500"}}}]
    rules = [
        Reminder("after", "No.", {"tool": "a"}, action="deny", when=large),
        Reminder("before", "No.", {"tool": "b"}, action="deny", unless=large),
    ]
    for amount, denied in (("a lot", ["a", "b"]), (900, ["a"]), (20, ["b"])):
        session = make_engine(rules, builtins=False).session()
        session.after_tool("pay", {"amount": amount})
        assert [tool for tool in "ab" if session.before_tool(tool)] == denied
