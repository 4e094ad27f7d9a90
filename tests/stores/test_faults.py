"""In each case the agent goes on, nothing stored is lost, and the person can find out why."""

import os
import shutil
import signal
import socket
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
import redis

from cuecard import Engine
from cuecard.log import FileLog
from cuecard.stores import StoreError
from cuecard.stores.sqlite import SQLiteStore
from tests.servers import Valkey
from tests.support import cli, hook, hook_process, names, payload, said, todos, write

URL = "sqlite:///state.db"


@pytest.fixture
def stored(make_engine):
    engine = make_engine(store=URL, builtins=False)
    engine.session().set_plan(todos("pending"))
    engine.store.close()
    return Path("state.db")


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


@pytest.mark.parametrize("keep", [0, 4096], ids=["header", "pages"])
def test_a_corrupt_file_is_set_aside_and_reported_once(stored, make_engine, errors, keep):
    write("test_a.py", "")
    damaged = stored.read_bytes()[:keep].ljust(stored.stat().st_size, b"\xee")
    stored.write_bytes(damaged)
    session = make_engine(store=URL).session()
    assert session.stop("Done.") == []
    assert names(session.after_tool("Edit", {"path": "a.py"})) == ["test-reminder"]
    assert damaged in [path.read_bytes() for path in Path().glob("state.db.corrupt-*")]
    assert "was corrupt" in errors.pop()


def test_a_damaged_session_is_kept(stored, make_engine, errors):
    write("test_a.py", "")
    sql(stored, "UPDATE cuecard SET document = '{cut'")
    assert names(make_engine(store=URL).session().after_tool("Edit", {"path": "a.py"})) == [
        "test-reminder"
    ]
    assert sql(stored, "SELECT document FROM cuecard WHERE key LIKE 'damaged:%'") == [("{cut",)]
    assert "unreadable" in errors.pop()


@pytest.mark.parametrize(
    "newer",
    ["PRAGMA user_version = 2", "UPDATE cuecard SET document = json_set(document, '$.format', 99)"],
)
def test_a_newer_format_is_refused_untouched(stored, make_engine, errors, newer):
    sql(stored, newer)
    before, engine = stored.read_bytes(), make_engine(store=URL)
    assert engine.session().prompt("a") == engine.session().stop("Done.") == []
    engine.store.close()
    assert stored.read_bytes() == before
    assert "upgrade cuecard" in errors.pop()


def test_a_locked_store(stored, make_engine, errors, monkeypatch):
    monkeypatch.setattr("cuecard.stores.sqlite.PATIENCE_SECONDS", 0.05)
    session = make_engine(store=URL).session()
    with closing(sqlite3.connect(stored, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert session.stop("Done.") == []
        assert not session.todo({"action": "create", "todos": []})["success"]
    assert "locked" in errors.pop()
    assert names(session.stop("Done.")) == ["plan-open"]


def test_a_store_that_stays_locked_keeps_only_the_first_process_waiting(tmp_path, monkeypatch):
    """On a clock that only waiting moves."""
    waits = []
    clock = SimpleNamespace(monotonic=lambda: sum(waits), sleep=waits.append, time=time.time)
    monkeypatch.setattr("cuecard.stores.sqlite.time", clock)

    def seconds_lost():
        waits.clear()
        with closing(SQLiteStore(tmp_path / "a.db")) as store, suppress(StoreError):
            store.get("key")
            store.update("key", lambda old: ({}, None))
        return round(sum(waits), 1)

    assert seconds_lost() == 0
    for _ in range(2):
        with closing(sqlite3.connect(tmp_path / "a.db", isolation_level=None)) as other:
            other.execute("BEGIN EXCLUSIVE")
            assert [seconds_lost() for _ in range(3)] == [3, 0.1, 0.1]
        assert seconds_lost() == 0


def test_a_store_whose_folder_was_cleared_goes_on_in_the_new_file(tmp_path):
    path = tmp_path / "state/a.db"
    with closing(SQLiteStore(path)) as old, closing(SQLiteStore(path)) as new:
        old.update("before", lambda _: ({"a": 1}, None))
        shutil.rmtree(path.parent)
        new.update("theirs", lambda _: ({"a": 2}, None))
        old.update("ours", lambda _: ({"a": 3}, None))
        assert (old.get("before"), old.get("theirs"), new.get("ours")) == (None, {"a": 2}, {"a": 3})


def test_a_full_disk(home):
    import resource  # not on Windows

    hook("codex", "PostToolUse", tool_name="TodoWrite", tool_input={"todos": todos("pending")})

    def no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    for event in ("SessionStart", "PreToolUse", "Stop"):
        reply = hook_process(payload(event, tool_name="Read"), preexec_fn=no_room)
        assert ("state.db" in reply["systemMessage"], said(reply)) == (True, "")
    assert "☐ Step 1" in said(hook_process(payload("Stop")))


def test_a_home_that_cannot_be_written(monkeypatch):
    monkeypatch.setenv("CUECARD_HOME", str(write("../file", "").resolve() / "home"))
    assert hook_process(payload("PostToolUse", tool_name="Read")) == {}
    assert "state.db" in hook_process(payload("PreToolUse", tool_name="Read"))["systemMessage"]


def test_valkey_restarts_in_mid_run(valkey, make_engine, errors):
    session = make_engine(store=valkey.url).session()
    session.set_plan(todos("pending"))
    valkey.stop()
    assert session.prompt("a") == session.stop("Done.") == session.plan == []
    valkey.start()
    assert names(session.stop("Done.")) == ["plan-open"]
    assert "cannot be reached" in errors.pop()


def test_valkey_hangs(valkey, make_engine, errors):
    session = make_engine(store=valkey.url).session()
    session.set_plan(todos("pending"))
    os.kill(valkey.process.pid, signal.SIGSTOP)
    try:
        assert [session.prompt("a") for _ in range(1000)] == [[]] * 1000  # not a time-out each
    finally:
        os.kill(valkey.process.pid, signal.SIGCONT)
    assert "cannot be reached" in errors.pop()


def test_valkey_fails_over(valkey, make_engine, errors, tmp_path, monkeypatch):
    """A name now leads to the promoted server, while the old one stays up as its replica."""
    (tmp_path / "second").mkdir()
    promoted = Valkey(valkey.command[0], tmp_path / "second")
    promoted.start()
    try:
        session = make_engine(store=valkey.url).session()
        session.prompt("a")
        with redis.Redis.from_url(valkey.url, socket_timeout=5) as old:
            old.replicaof("127.0.0.1", promoted.port)
        assert not session.todo({"action": "create", "todos": todos("pending")})["success"]
        assert "read only" in errors.pop()

        resolve = socket.getaddrinfo
        monkeypatch.setattr(
            socket, "getaddrinfo", lambda host, port, *rest: resolve(host, promoted.port, *rest)
        )
        session.set_plan(todos("pending"))
        assert names(session.stop("Done.")) == ["plan-open"]
    finally:
        promoted.stop()


def all_that_is_told(home, settings):
    write(home / "config.toml", settings)
    told = [cli(command).output for command in ("doctor", "check", "plan")]
    return f"{told} {hook('codex', 'SessionStart')} {list(FileLog().records())}".lower()


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        *((f"redis://me:zqj{sign}xwv@HOST", "percent-encode") for sign in "/#?[℀"),
        *((f"redis://127.0.0.1:1{sign}xwv@HOST", "percent-encode") for sign in "/#?"),
        ("redis://127.0.0.1:1?zqj=xwv@HOST", "percent-encode"),
        ("redis://:[zqj]@HOST", "percent-encode"),
        ("redis://:zqj", "percent-encode"),
        ("redis://HOST,password=zqj", "percent-encode"),
        ("redis://HOST?password=zqj&xwv=1", "percent-encode"),
        ("redis://HOST?password=zqj#xwv@1", "percent-encode"),
        ("redis://HOST?password=zqj@xwv", "cannot be reached"),
        ("redis://HOST/0;password=zqj", "cannot be reached"),
        ("valkey://:zqj%2Fxwv@HOST", "cannot be reached"),
        *((f"{start}:zqj@HOST", "unknown store") for start in ("redis:/", "redis//", "reds://")),
        ("me:zqj://xwv@HOST", "unknown store"),
    ],
)
def test_no_part_of_a_password_is_told(home, url, cause):
    told = all_that_is_told(home, f"store = '{url.replace('HOST', '127.0.0.1:1')}'")
    assert cause in told
    assert [part for part in ("zqj", "xwv") if part in told] == []


@pytest.mark.parametrize("form", ["store = {}", "'{}' = 1", "['{0}']\n['{0}']", "tools.'{}' = 1"])
def test_a_mistake_in_the_settings_does_not_quote_a_password(home, form):
    told = all_that_is_told(home, form.format("redis://:zqj@127.0.0.1:1"))
    assert "config.toml:" in told
    assert "zqj" not in told


def test_a_mistake_in_given_settings_does_not_quote_a_password():
    with pytest.raises(ValueError, match=r"unknown key 'redis…$"):
        Engine(settings={"redis://:zqj@127.0.0.1:1": True})


def test_a_server_that_repeats_the_password_is_not_quoted(valkey, home):
    valkey.stop()
    valkey.command += ["--rename-command", "AUTH", "", "--rename-command", "HELLO", ""]
    valkey.url += "?protocol=2"
    valkey.start()
    told = all_that_is_told(home, f"store = '{valkey.url}&password=zqj'")
    assert "responseerror" in told
    assert "zqj" not in told


def test_an_address_alone_is_named(home):
    told = all_that_is_told(home, "store = 'redis://127.0.0.1:1/0'")
    assert "the store at 127.0.0.1:1/0 cannot be reached" in told


@pytest.mark.parametrize("form", [":z%2F%23@q@{}/0", "{}?password=z/%23@q"])
def test_a_password_with_signs_works_when_it_can_be_read(valkey, make_engine, errors, form):
    with redis.Redis.from_url(valkey.url) as client:
        client.config_set("requirepass", "z/#@q")
    url = "redis://" + form.format(f"127.0.0.1:{valkey.port}")
    session = make_engine(store=url).session()
    session.set_plan(todos("pending"))
    assert names(session.stop("Done.")) == ["plan-open"]
    assert make_engine(store=url.replace("z", "y")).session().stop("Done.") == []
    assert errors.pop() == "the store cannot be reached: AuthenticationError"
