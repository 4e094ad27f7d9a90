"""Which call a change on disk is put down to, and which lines of it are new."""

import pytest

from tests.core.support import SECOND, Disk, bash, begin, edit, rule, said

STOP = {"event": "stop"}


def edits_at_stop(**seen):
    return rule("edits", STOP, "${count}: ${files}", when={"seen": {"kind": "edit", **seen}})


@pytest.fixture
def disk():
    return Disk()


@pytest.fixture
def session(disk):
    session = begin(edits_at_stop(), facts=disk)
    session.start()
    return session


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        ("python gen.py", True),
        ("cp a $OUT", True),
        ("ls", False),
        ("cat *", False),
        ("pytest", False),
        ("jest -u", True),
        ("git pull", False),
    ],
)
def test_which_commands_may_have_written_a_file(session, disk, line, counts):
    disk.run(session, line, "unseen")
    assert ("unseen" in "".join(said(session.stop()))) is counts


@pytest.mark.parametrize(("tool", "counts"), [("Agent", True), ("Edit", True), ("lookup", False)])
def test_which_tools_may_have(session, disk, tool, counts):
    session.before_tool(tool)
    disk.write("unseen")
    session.after_tool(tool)
    assert ("unseen" in "".join(said(session.stop()))) is counts


@pytest.mark.parametrize(
    ("nanoseconds", "counts"),
    [(-50_000_001, False), (-50_000_000, True), (SECOND, True), (SECOND + 1, False)],
)
def test_a_window_opens_50_ms_early_and_closes_with_its_call(session, disk, nanoseconds, counts):
    disk.time += SECOND
    disk.times["a"] = disk.time + nanoseconds
    disk.run(session, "make")
    assert bool(session.stop()) is counts


def test_each_call_counts_once_for_its_files(session, disk):
    disk.run(session, "make one", "a", "b")
    disk.write("theirs")
    disk.time += SECOND
    disk.run(session, "git stash pop", "restored")
    disk.run(session, "cd x; cd ../web; make two", "c")
    assert said(session.stop()) == ["2: a, b, c"]
    session.stop()
    assert disk.looks == [[""], ["web"]]  # before git rewrites files, and at the first stop


def test_a_noticed_file_goes_by_its_true_name(session, disk):
    disk.names = lambda path: (path, "true")
    disk.run(session, "make", "link")
    assert said(session.stop()) == ["1: true"]


def test_parallel_calls_share_a_window(session, disk):
    session.before_tool("Bash", {"command": "make one"})
    disk.write("a")
    disk.time += SECOND
    disk.run(session, "make two")
    assert said(session.stop()) == ["1: a"]


@pytest.mark.parametrize("ok", [True, False])
def test_a_visible_edit_in_a_window_is_not_counted_again(session, disk, ok):
    session.before_tool("Bash", {"command": "make"})
    disk.write("a")
    edit(session, "a", ok=ok)
    bash(session, "make")
    assert said(session.stop()) == ["1: a"]


def test_a_file_that_a_script_wrote_still_counts_once_it_is_read(session, disk):
    disk.run(session, "make", "a")
    session.after_tool("Read", {"path": "a"})
    assert said(session.stop()) == ["1: a"]


def test_where_calls_are_not_announced_a_window_opens_at_the_last_one(session, disk):
    disk.write("theirs")
    session.after_tool("Read")
    disk.write("a")
    bash(session, "make")
    assert said(session.stop()) == ["1: a"]


def test_a_resume_keeps_the_windows_and_a_prompt_drops_them(session, disk):
    disk.run(session, "make", "a")
    session.start()
    assert said(session.stop()) == ["1: a"]
    disk.run(session, "make", "b")
    session.prompt("Next")
    assert said(session.stop()) == ["1: a"]


def test_git_is_not_asked_after_every_call(session, disk):
    disk.run(session, "git pull", "a")
    session.stop()
    disk.run(session, "make", "b")
    session.before_tool("Bash", {"command": "git push"})
    child = session.subagent("a")
    disk.run(child, "make")
    child.stop()
    assert disk.looks == []
    session.before_tool("Bash", {"command": "git commit -m x"})
    assert len(disk.looks) == 1


def test_a_held_call_opens_no_window_and_one_that_is_asked_about_does(disk):
    rules = [rule(triggers={"command": "make"}, action="ask"), edits_at_stop()]
    session = begin(*rules, facts=disk)
    with pytest.raises(RuntimeError, match="cannot pause"):
        session.before_tool("Bash", {"command": "make"})
    assert "writing_since" not in session.snapshot()
    session.before_tool("Bash", {"command": "make all"}, can_ask=True)
    assert session.state().writing_since == disk.time


def test_what_is_kept_of_windows_is_bounded(disk):
    session = begin(edits_at_stop(), facts=disk)
    session.start()
    for _ in range(65):
        disk.run(session, "make " + "x" * 300)
    session.after_tool("Edit", {"paths": [str(number) for number in range(300)]})
    state = session.state()
    assert (len(state.scripts), len(state.scripts[0]["line"]), len(state.edited)) == (64, 200, 256)
    session.stop()
    assert "make" not in str(session.snapshot())


def test_a_script_before_the_tests_is_tested_and_one_after_them_is_not(disk):
    untested = {"seen": {"kind": "edit"}, "since": {"command": "pytest"}}
    session = begin(rule(triggers=STOP, text="${files}", when=untested), facts=disk)
    session.start()
    disk.run(session, "make", "a")
    disk.run(session, "pytest")
    disk.run(session, "make && pytest", "b")
    disk.run(session, "make", "c")
    assert said(session.stop()) == ["c"]


def test_a_noticed_edit_is_no_second_run_of_its_command(disk):
    runs = rule(triggers=STOP, text="${count}", when={"seen": {"command": "make"}})
    session = begin(runs, facts=disk)
    session.start()
    disk.run(session, "make", "a")
    assert said(session.stop()) == ["1"]


@pytest.mark.parametrize("field", ["added_regex", "content_regex"])
def test_only_the_new_lines_of_a_script_s_file_count(disk, field):
    session = begin(edits_at_stop(**{field: "TODO"}), facts=disk)
    session.start()
    disk.in_last_commit["old"] = "TODO"
    disk.run(session, "make", "old", "new", text="x\nTODO")
    assert said(session.stop()) == ["1: new"]


def save(session, disk, path, text, announced=True):
    args = {"file_path": path, "content": text}
    if announced:
        session.before_tool("Write", args)
    disk.write(path, text)
    return session.after_tool("Write", args)


def test_a_rewrite_is_compared_with_what_the_file_held_just_before(disk):
    session = begin(rule(triggers={"added_regex": "TODO"}, cooldown=0), facts=disk)
    assert save(session, disk, "a", "TODO")
    assert not save(session, disk, "a", "TODO\nx")
    assert save(session, disk, "a", "TODO\nx", announced=False)
    assert not bash(session, "cat a")


@pytest.mark.parametrize(("lines", "is_compared"), [(2000, True), (2001, False)])
def test_up_to_2000_kept_lines_are_remembered(disk, lines, is_compared):
    session = begin(rule(triggers={"added_regex": "7"}), facts=disk)
    disk.write("a", text := "\n".join(map(str, range(lines))))
    assert bool(save(session, disk, "a", text)) is not is_compared


def test_lines_are_kept_for_four_files_and_only_if_a_reminder_asks(disk):
    for triggers, kept in [({"added_regex": "x"}, 4), ({"kind": "edit"}, 0)]:
        session = begin(rule(triggers=triggers), facts=disk)
        session.before_tool("Bash", {"command": "tee a b c d e"})
        assert len(session.snapshot().get("kept_lines", ())) == kept


def test_to_write_the_same_text_again_is_no_change(disk):
    session = begin(rule(triggers={"substantial": True}, cooldown=0), facts=disk)
    disk.write("a.py", "x")
    assert not save(session, disk, "a.py", "x\n")
    assert save(session, disk, "a.py", "y", announced=False)
    session.before_tool("Write", {"file_path": "a.py", "content": "y"})
    assert save(session, disk, "a.py", "z")


@pytest.fixture
def watching(disk):
    return begin(rule(triggers={"signal": "file-changed"}, text="${files}"), facts=disk)


def read(session, disk, *paths):
    for path in paths:
        disk.write(path, "old")
    session.after_tool("Read", {"paths": paths})


def test_64_files_are_watched_and_10_reported_at_a_time(watching, disk):
    read(watching, disk, *(paths := [str(number) for number in range(65)]))
    for path in paths:
        disk.write(path, "new")
    assert said(watching.prompt("Hi")) == [", ".join(paths[1:11])]


@pytest.mark.parametrize(("length", "is_watched"), [(511, True), (512, False)])
def test_a_very_long_path_is_not_watched(watching, disk, length, is_watched):
    read(watching, disk, "a" * length)
    disk.write("a" * length, "new")
    assert bool(watching.prompt("Hi")) is is_watched


@pytest.mark.parametrize(("text", "changed"), [("old", []), ("new", ["a"]), (None, ["a"])])
def test_a_file_has_changed_if_its_text_has_or_cannot_be_read(watching, disk, text, changed):
    read(watching, disk, "a")
    disk.write("a", text)
    assert said(watching.prompt("Hi")) == changed
    disk.write("a", text)
    assert watching.prompt("Hi") == []


def test_a_deleted_file_has_changed(watching, disk):
    read(watching, disk, "a")
    del disk.times["a"]
    assert said(watching.prompt("Hi")) == ["a"]


def test_a_change_is_seen_before_the_agent_writes_over_it(watching, disk):
    read(watching, disk, "a")
    disk.write("a", "theirs")
    assert said(save(watching, disk, "a", "mine")) == ["a"]


@pytest.mark.parametrize(
    ("line", "changed"), [("tee a", []), ("make", []), ("cat a", ["a"])], ids=str
)
def test_a_running_call_may_be_what_changes_a_file(watching, disk, line, changed):
    read(watching, disk, "a")
    watching.before_tool("Bash", {"command": line})
    disk.write("a", "new")
    assert said(watching.after_tool("Grep")) == changed
