"""`when` and `unless` with names and command lines, and `not`."""

import pytest

from cuecard import Reminder, ToolResult
from cuecard.core.history import MAX_BINDINGS, MAX_FILES

STOP = {"event": "stop"}
COMMIT = {"event": "before_tool", "command": "git commit"}
SOURCE, LOG = {"path_pattern": "p/<pkg>/src/*"}, {"path_pattern": "p/<pkg>/LOG.md"}


@pytest.fixture
def session_with(make_engine):
    def make(triggers, text="${files}", **fields):
        return make_engine(Reminder("r", text, triggers, **fields), builtins=False).session()

    return make


def edit(session, *paths):
    return bodies(session.after_tools([ToolResult("Edit", {"path": path}) for path in paths]))


def before(session, line):
    return bodies(session.before_tool("Bash", {"command": line}))


def bodies(cues):
    return [cue.text.split("\n")[1] for cue in cues]


def test_a_name_is_counted_for_each_thing_that_it_stands_for(session_with):
    when = {"seen": SOURCE, "since": LOG}
    session = session_with(STOP, "${pkg} ${count} ${file_path} ${files}", when=when)
    edit(session, "p/a/src/1", "p/b/src/1", "p/c/src/1", "p/c/src/2", "p/b/LOG.md")
    assert bodies(session.stop()) == [
        "a 1 p/a/src/1 p/a/src/1",
        "c 2 p/c/src/1 p/c/src/1, p/c/src/2",
    ]


def test_a_since_without_a_name_ends_them_all(session_with):
    session = session_with(STOP, when={"seen": SOURCE, "since": {"tool": "release"}})
    edit(session, "p/a/src/1", "p/b/src/1")
    session.after_tool("release")
    assert session.stop() == []


def test_a_name_in_a_trigger_picks_its_own_history(session_with):
    session = session_with(SOURCE, "${pkg}", unless={"seen": LOG})
    assert edit(session, "p/a/LOG.md", "p/a/src/1", "p/b/src/1", "p/c/src/1") == ["b", "c"]
    assert edit(session, "p/b/src/2") == []  # each has its own cooldown


def test_two_clauses_agree_on_a_name(session_with):
    session = session_with(STOP, "${pkg} ${count}", when=[{"seen": SOURCE}, {"seen": LOG}])
    edit(session, "p/a/src/1", "p/b/src/1", "p/b/src/2", "p/b/LOG.md", "p/c/LOG.md")
    assert bodies(session.stop()) == ["b 2"]


@pytest.mark.parametrize(
    ("glob", "path", "expected"),
    [
        ("src/<x>.py", "src/cart.py", ["cart"]),
        ("src/<x>.py", "src/deep/cart.py", []),
        ("**/test_<x>.py", "a/b/test_cart.py", ["cart"]),
        ("./<x>/<x>.go", "cart/cart.go", ["cart"]),
        ("./<x>/<x>.go", "cart/tax.go", []),
        ("<x>/[ab].c", "é.+/a.c", ["é.+"]),
    ],
)
def test_a_name_stands_for_one_folder_or_stem(session_with, glob, path, expected):
    assert edit(session_with({"path_pattern": glob}, "${x}"), path) == expected


def test_a_trigger_s_own_file_comes_before_those_of_its_history(session_with):
    session = session_with([{"path_pattern": "b"}, COMMIT], when={"seen": {"path_pattern": "a"}})
    assert edit(session, "a", "b") == ["b"]
    assert before(session, "git commit > log") == ["a"]


def test_per_path_speaks_of_each_file_of_the_history_once(session_with):
    session = session_with(STOP, when={"seen": {"kind": "edit"}}, per="path", once=True)
    edit(session, "a", "b")
    assert bodies(session.stop()) == ["a", "b"]
    edit(session, "a", "c")
    assert bodies(session.stop()) == ["c"]


def test_per_each_tells_of_every_fault(session_with):
    session = session_with({"kind": "edit"}, per="each")
    assert [edit(session, f"{n % 5}.py") for n in range(25)] == [[f"{n % 5}.py"] for n in range(25)]


def test_history_is_bounded(session_with):
    session = session_with(STOP, when={"seen": SOURCE})
    edit(
        session, *(f"p/{n}/src/{m}" for n in range(MAX_BINDINGS + 5) for m in range(MAX_FILES + 1))
    )
    (tallies,) = session.state().history.values()
    assert {len(files) for _, _, files in tallies.values()} == {MAX_FILES, 0}  # 0: the oldest
    assert len(tallies) == MAX_BINDINGS


@pytest.mark.parametrize(
    ("edited", "line", "held"),
    [
        (True, "git commit", True),
        (True, "make lint && git commit", False),
        (True, "git commit && make lint", True),
        (True, 'echo "make lint" && git commit', True),
        (True, "make lint && echo a > b && git commit", True),
        (True, "make lint && git commit && echo a > b", False),
        (True, "make lint && git commit && echo a > b && git commit", True),
        (False, "echo a > b && git commit", True),
        (False, "echo a > b && make lint && git commit", False),
    ],
)
def test_the_earlier_commands_of_a_line_count(session_with, edited, line, held):
    when = {"seen": {"kind": "edit"}, "since": {"command": "make lint"}}
    session = session_with(COMMIT, when=when)
    edit(session, *["a"] * edited)
    assert bool(before(session, line)) == held
    assert bool(before(session, "git commit -m again")) == edited  # the line has not run


@pytest.mark.parametrize(
    ("trigger", "line", "fires"),
    [
        ({"command": "pytest", "not": {"command": "uv run"}}, "uv run pytest", False),
        ({"command": "pytest", "not": {"command": "uv run"}}, "uv run a && pytest", True),
        ({"command_pattern": "pytest*", "not": {"command_pattern": "uv *"}}, "uv a; pytest", True),
        ({"command_regex": "pytest", "not": {"command_regex": "^uv"}}, "uv run pytest; a", False),
        ({"command_regex": "pytest", "not": {"command_regex": "^uv"}}, "uv a; pytest", True),
        ({"command": "rm", "command_regex": "x"}, "rm a; ls x", False),
        ({"command": "rm", "command_pattern": "*x"}, "rm a; ls x", False),
        ({"command": "rm", "exclude_command": "ls*"}, "rm a; ls x", True),
        ({"command": "rm", "exclude_command": "rm a"}, "rm a; ls x", False),
        ({"command_pattern": "rm*", "exclude_command": "ls*"}, "rm a; ls x", False),
        ({"command_regex": "a; ls"}, "rm a; ls x", True),
        ({"kind": "shell", "not": {"command": "ls"}}, "rm a; ls x", False),
        ({"command": "rm", "not": [{"command": "rm -i"}, {"command": "rm -v"}]}, "rm -v a", False),
        ({"command": "rm", "not": {"command": "rm", "not": {"command": "rm -f"}}}, "rm -f a", True),
        ({"kind": "delete", "not": {"path_pattern": "a"}}, "rm a b", True),
        ({"kind": "delete", "not": {"path_pattern": "a"}}, "rm a", False),
        ({"command": "ls", "folder": "web"}, "cd web && ls", True),
        ({"command": "ls", "folder": "web"}, "ls; cd web && pwd", False),
        ({"command": "ls", "folder": "."}, "ls", True),
    ],
)
def test_fields_are_judged_on_the_same_command_or_file(session_with, trigger, line, fires):
    assert bool(before(session_with({"event": "before_tool", **trigger}), line)) == fires
