"""A changed folder costs only its changes, and gives what a fresh start would."""

import errno
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuecard import Engine
from cuecard.loading import reminder as reminders
from tests.support import names, reminder, write


@pytest.fixture
def reads(monkeypatch):
    """The names of the files that were parsed."""
    found, read = [], reminders.read
    monkeypatch.setattr(reminders, "read", lambda p: found.append(Path(p).stem) or read(p))
    return found


def load(cache=True):
    return Engine(builtins=False, cache=cache, log=lambda record: None)


def fired(engine, path="a.py"):
    return names(engine.session(path).after_tool("Edit", {"path": path}))


def test_only_the_edited_file_is_read_again(reads):
    for name in "abc":
        reminder(name)
    load()
    reminder("b", "triggers: [{path_pattern: '*.ts'}]")
    reads.clear()
    assert (fired(load()), fired(load(), "a.ts"), reads) == (["a", "c"], ["a", "b", "c"], ["b"])


def test_a_compile_that_runs_out_of_time_keeps_its_progress(reads, monkeypatch):
    load()
    monkeypatch.setattr("cuecard.loading.library.COMPILE_SECONDS", 0)
    for name in "abc":
        reminder(name)
    reads.clear()
    engines = [load() for _ in range(4)]
    assert [fired(engine) for engine in engines] == [["a"], ["a", "b"], *[["a", "b", "c"]] * 2]
    assert ["not all" in str(engine.problems) for engine in engines] == [True, True, False, False]
    assert reads == ["a", "b", "c"]


def test_without_a_cache_there_is_no_time_limit(monkeypatch):
    monkeypatch.setattr("cuecard.loading.library.COMPILE_SECONDS", 0)
    reminder("a")
    assert fired(load(cache=False)) == ["a"]


@pytest.mark.parametrize("file", ["a.md", "config.toml"])
@pytest.mark.parametrize("cache", [True, False])
def test_a_passing_read_error_is_forgotten(file, cache, monkeypatch):
    monkeypatch.setattr("cuecard.loading.library.RECHECK_SECONDS", 0)
    reminder("a"), reminder("b")
    write(".cuecard/config.toml", "disable = ['b']")
    real_open = os.open

    def failing(path, *arguments):
        if str(path).endswith(file):
            raise OSError(errno.EMFILE, "Too many open files")
        return real_open(path, *arguments)

    with monkeypatch.context() as patched:
        patched.setattr(os, "open", failing)
        engine = load(cache)
        assert "Too many open files" in str(engine.problems)
    for again in (load(cache), engine):
        assert (fired(again), again.problems) == (["a"], [])


@pytest.mark.parametrize(
    "trigger",
    [
        "path_pattern: [" + ", ".join(f'"{n}/{"{a,b}" * 9}"' for n in range(1000)) + "]",
        "command: [" + ", ".join(f'"x{n} {"{a,b}" * 9}"' for n in range(1000)) + "]",
        "path_regex: [" + ", ".join(f"'{n}a{{19999}}'" for n in range(3000)) + "]",
    ],
    ids=["globs", "words", "regexes"],
)
def test_a_file_whose_patterns_grow_too_large_is_refused(trigger):
    reminder("a"), reminder("huge", f"triggers: [{{{trigger}}}]")
    engine = load()
    (problem,) = engine.problems
    assert "huge.md:3: " in str(problem)
    assert "written out" in problem.cause
    assert fired(engine) == ["a"]


FRONTS = [
    "triggers: [{kind: edit}]",
    "triggers: [{path_pattern: '@mine'}]\npriority: 1",
    "triggers: [{path_pattern: 'src/*.ts'}]",
    "triggers: [{knd: edit}]",
    "enabled: false",
]
CHANGES = st.one_of(
    st.tuples(
        st.sampled_from(
            [".cuecard/reminders/1.md", ".cuecard/reminders/2.md", "../home/reminders/3.md"]
        ),
        st.builds(
            "---\nname: {}\n{}\n---\nText".format, st.sampled_from("ab"), st.sampled_from(FRONTS)
        )
        | st.none(),
    ),
    st.tuples(
        st.just(".cuecard/config.toml"),
        st.sampled_from(
            [None, "disable = ['a']", "patterns.mine = ['*.py']", "patterns.mine = ['*']"]
        ),
    ),
)


@settings(max_examples=15)
@given(st.lists(CHANGES, min_size=4, max_size=8))
def test_after_any_changes_the_cache_gives_what_a_fresh_start_does(changes):
    def outcome(engine):
        sources = [rule.source for rule in engine.rulebook().rules()]
        return sources, fired(engine), fired(engine, "src/a.ts"), str(engine.problems)

    for path, text in changes:
        write(path, text) if text else Path(path).unlink(missing_ok=True)
        assert outcome(load()) == outcome(load()) == outcome(load(cache=False))


def test_engines_share_the_built_ins_unless_their_patterns_differ(reads):
    load(cache=False)
    reads.clear()
    assert "generated-file" not in fired(Engine(), "a.pb")
    assert reads == []
    settings = {"patterns": {"generated": ["*.pb"]}}
    assert "generated-file" in fired(Engine(settings=settings), "a.pb")


GUARD = "action: deny\ntriggers: [{tool: refund}]"
TYPOS = [
    f"---\nname: guard\n{GUARD.replace(word, word[1:])}\n---\nNo."
    for word in ("action", "deny", "tool", "]")
]


@pytest.mark.parametrize("cache", [True, False])
@pytest.mark.parametrize("broken", ["", "---\nname: [", *TYPOS])
def test_a_running_process_keeps_the_last_good_version(cache, broken, monkeypatch):
    def denied(engine):
        return [tool for tool in ("refund", "cancel") if engine.session().before_tool(tool)]

    monkeypatch.setattr("cuecard.loading.library.RECHECK_SECONDS", 0)
    path, log = reminder("guard", GUARD), []
    engine = Engine(builtins=False, cache=cache, log=log.append)
    write(path, broken)
    assert denied(load(cache)) == []  # a new process has no earlier version
    assert denied(engine) == ["refund"]
    told = [record["text"] for record in log if record["kind"] == "error"]
    assert told == [str(problem) for problem in engine.problems if problem.severity == "error"]
    assert "guard.md:1: until this is mended, the version that last loaded" in told[-1]
    reminder("other")
    assert (denied(engine), denied(load(cache))) == (["refund"], [])

    reminder("guard", GUARD.replace("refund", "cancel"))
    assert (denied(engine), engine.problems) == (["cancel"], [])
    write(path, broken)
    assert denied(engine) == ["cancel"]
    path.unlink()
    assert (denied(engine), engine.problems) == ([], [])


def test_a_guard_can_be_made_a_hold_in_a_file_with_a_warning(monkeypatch):
    monkeypatch.setattr("cuecard.loading.library.RECHECK_SECONDS", 0)
    reminder("guard", f"owner: me\n{GUARD}")
    session = load().session()
    reminder("guard", f"owner: me\n{GUARD.replace('deny', 'hold')}")
    assert session.before_tool("refund")[0].action == "hold"


def test_a_file_that_was_named_as_a_source_is_gone_once_deleted(monkeypatch):
    monkeypatch.setattr("cuecard.loading.library.RECHECK_SECONDS", 0)
    path = reminder("guard", GUARD)
    session = Engine(path, log=lambda record: None).session()
    assert session.before_tool("refund")
    path.unlink()
    assert session.before_tool("refund") == []
