"""Work that is spared: the cache, the index, and what no reminder listens to."""

import pytest

from cuecard.loading import indexing
from cuecard.loading.cache import Cache
from tests.calls.support import call
from tests.core.support import Disk, bash, begin, edit, rule


def book_of(*reminders, **settings):
    return begin(*reminders, **settings).engine.rulebook()


def test_a_rulebook_comes_back_from_the_cache_as_it_was():
    book = book_of(
        rule(
            triggers={"kind": "edit", "not": {"path_pattern": "*.md"}},
            when={"seen": {"tool": "a"}, "since": {"tool": "b"}, "times": 2},
            unless={"seen": {"tool": "c"}},
            expect={"tool": "d"},
            cooldown=0,
        ),
        tools={"save": {"kind": "edit", "path": "doc"}},
    )
    Cache("project", "name").save_book("inputs", book, [])
    cached, _ = Cache("project", "name").book("inputs")
    (one,) = cached.concerned(call("Edit", path="a"))
    assert (one.pack(), cached.settings.pack()) == (book.named("r").pack(), book.settings.pack())
    assert (one.cooldown, one.when[0].counted(2)) == (
        0,
        "a call to a 2 times since the last call to b",
    )


def test_rules_stand_in_the_order_of_priority_and_name():
    book = book_of(rule("b"), rule("c", priority=1), rule("a"))
    assert [one.name for one in book.concerned(call("go"))] == ["c", "a", "b"]


def keys_of(*triggers):
    rules = [book_of(rule(triggers=one)).named("r") for one in triggers]
    return [[key[1:] for key in keys] for keys in indexing._choose_keys(rules, ())]


@pytest.mark.parametrize(
    ("trigger", "keys"),
    [
        ({"kind": "edit", "path_pattern": "*.json"}, [("path", ".jso")]),
        ({"path_pattern": "*/db/*.py"}, [("part", "db")]),
        ({"path_pattern": "*[a/b/c]*.go"}, [("short path", ".go")]),
        ({"path_pattern": "a*.go"}, [("short path", ".go")]),
        ({"path_pattern": ["*.go", "*"], "kind": "edit"}, [("kind", "edit")]),
        ({"command": "make"}, [("command", "make")]),
        ({"tool": "go"}, [("tool", "go")]),
        ({"tool": "go*"}, [("any", "")]),
        ({"tests": "ran"}, [("kind", "shell"), ("kind", "")]),
    ],
)
def test_a_rule_is_filed_under_the_rarest_thing_that_it_needs(trigger, keys):
    assert keys_of(trigger) == [keys]


def test_rules_that_look_alike_are_filed_apart():
    chosen = keys_of({"path_pattern": "docs/a"}, {"path_pattern": "docs/b"})
    assert chosen == [[("part", "a")], [("part", "b")]]
    chosen = keys_of({"path_pattern": "docs/a*"}, {"path_pattern": "docs/b*"})
    assert chosen == [[("path", "cs/a")], [("path", "cs/b")]]
    chosen = keys_of(*[{"path_pattern": "*.json"}] * 2)
    assert chosen == [[("path", ".jso")], [("path", "json")]]
    chosen = keys_of(*[{"path_pattern": "*.jav", "tool": "go"}] * 18)
    assert chosen[-2:] == [[("path", ".jav")], [("tool", "go")]]


def test_nothing_is_kept_for_signals_that_no_reminder_listens_to():
    session = begin(rule(), facts=(disk := Disk()))
    disk.write("a")
    session.after_tool("Read", {"path": "a"})
    assert not {"watched", "trail", "kept_lines", "holds", "resets"} & session.snapshot().keys()


def test_without_a_disk_no_window_or_file_is_kept():
    session = begin(rule(triggers={"signal": "file-changed", "path_pattern": "*"}))
    session.start()
    session.prompt("Hi")
    session.before_tool("Bash", {"command": "make"})
    bash(session, "make")
    edit(session, "a")
    assert not {"noticed_until", "scripts", "ledger_time", "watched"} & session.snapshot().keys()


@pytest.mark.parametrize(("seen", "asks"), [({"kind": "edit"}, True), ({"tool": "go"}, False)])
def test_a_scripts_edits_are_looked_for_only_if_a_reminder_counts_edits(seen, asks):
    class Counts(Disk):
        def changed_files(self, folders, since):
            self.looks.append("git")
            return {}

    session = begin(rule(when={"seen": seen}), facts=(facts := Counts()))
    session.prompt("Hi")
    bash(session, "python generate.py")
    session.stop("Done.")
    assert ("git" in facts.looks) == asks


def test_facts_are_asked_for_last():
    class Counts(Disk):
        def branch(self, folder):
            self.looks.append(folder)
            return "main"

    session = begin(rule(triggers={"branch": "main", "args": {"n": 1}}), facts=(facts := Counts()))
    for number in (2, 1, 1):
        session.after_tool("go", {"n": number})
    assert facts.looks == [""]


def test_a_watched_file_is_read_only_when_its_stamp_has_changed():
    class Counts(Disk):
        def text(self, file):
            self.looks.append(file.relative)
            return super().text(file)

    session = begin(rule(triggers={"signal": "file-changed"}), facts=(disk := Counts()))
    disk.write("a")
    session.after_tool("Read", {"path": "a"})
    session.prompt("Hi")
    assert disk.looks == ["a"]


def test_a_new_session_stores_next_to_nothing():
    session = begin(rule())
    session.after_tool("other")
    assert session.snapshot().keys() == {"format", "revision", "project", "calls", "idle", "folder"}
