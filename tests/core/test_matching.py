from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard import Engine, Reminder
from cuecard.calls.reading import call_event
from cuecard.core.facts import Facts
from cuecard.core.globs import matches, plausible
from cuecard.core.matching import match_event
from cuecard.core.update import Setup, State
from cuecard.step import Step
from tests.support import names

PATCH = (
    "*** Begin Patch\n*** Add File: a.py\n+eval(x)\n*** Update File:"
    " docs/b.md\n@@\n-exec(y)\n+text\n*** End Patch"
)


@pytest.fixture
def fires(make_engine):
    def fires(trigger, tool, args, output="", ok=True, **options):
        engine = make_engine(Reminder("r", "Text", trigger), builtins=False, **options)
        return bool(engine.session(project="/work/app").after_tool(tool, args, output, ok))

    return fires


@pytest.mark.parametrize(
    ("wanted", "tool", "expected"),
    [
        ("write_file", "Write", True),
        ("Write", "write", True),
        ("write_file", "Edit", False),
        ("bash", "run_shell_command", True),
        ("write*", "write_file", True),
        (["a", "b"], "b", True),
        ("mcp__github__*", "mcp__github__merge", True),
        ("deploy", "deploy_now", False),
    ],
)
def test_tool_names(fires, wanted, tool, expected):
    assert fires({"tool": wanted}, tool, {"path": "a"}) == expected


@pytest.mark.parametrize(
    ("glob", "path", "expected"),
    [
        ("*.py", "a/b/c.py", True),
        ("*.py", "a.PY", False),
        ("**/*.py", "b.py", True),
        ("src/**/*.{ts,tsx}", "src/a.tsx", True),
        ("src/*", "/work/app/src/a.py", True),
        ("src/*", "./lib/../src/a.py", True),
        ("src/*", "src\\a.py", True),
        ("src/*", "/work/application/src/a.py", False),
        ("/work/*", "/work/app/a.py", True),
        ("./**/app/*", "/work/app/a.py", False),
        ("./**/vendor/*", "/elsewhere/vendor/a.py", True),
        ("./*.py", "/elsewhere/a.py", False),
        ("*/area17/*.py", "area17/a.py", False),
        ("v[0-9].?", "v1.x", True),
        ("{a,b}.txt", "{a,b}.txt", True),
        ("*", "", False),
    ],
)
def test_paths(fires, glob, path, expected):
    assert fires({"path_pattern": glob}, "Edit", {"file_path": path}) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("git commit -m x", True),
        ("cd x && FOO=1 git commit", True),
        ("if true; then /usr/bin/git -C x commit; fi", True),
        ("sudo -u me env A=1 git commit", True),
        ("bash -lc 'ls; git commit'", True),
        ("echo $(git commit)", True),
        (["bash", "-lc", "git commit"], True),
        ('echo "git commit"', False),
        ("echo 'a; git commit'", False),
        ("ls # && git commit", False),
        ("cat <<EOF\ngit commit\nEOF", False),
        ("cat <<EOF\nx\nEOF\ngit commit", True),
    ],
)
def test_commands(fires, line, expected):
    assert fires({"command_pattern": "git commit*"}, "Bash", {"command": line}) == expected


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("sed -i 's/a/b/' x.py y.py", [("edit", "x.py"), ("edit", "y.py")]),
        ("sed -i '' -e s/a/b/ x.py", [("edit", "x.py")]),
        ("sed -n 1,5p x.py", [("read", "x.py")]),
        ("perl -pi -e 's/a/b/' x.py", [("edit", "x.py")]),
        ("echo a | tee -a x.py >/dev/null 2>&1", [("edit", "x.py")]),
        ("cd db && cat > 'a b.sql' <<EOF\n> no\nEOF", [("edit", "db/a b.sql")]),
        ("head -n 5 a < b", [("read", "b"), ("read", "a")]),
        ("cp a.py lib/", [("edit", "lib/a.py")]),
        ("rm -rf -- -x; rm y", [("delete", "-x/"), ("delete", "y")]),
        ("git apply <<E\n--- a/x.go\n+++ b/x.go\n+y\nE", [("edit", "x.go")]),
        (f"apply_patch <<'E'\n{PATCH}\nE", [("edit", "a.py"), ("edit", "docs/b.md")]),
        ("echo 'a > b'; [[ a > b ]]; (( a > b )); echo x >&2", []),
    ],
)
def test_files_that_a_command_touches(line, files):
    event = call_event("after_tool", "bash", {"command": line}, {}, "", "")
    assert [(file.kind, file.path) for file in event.files] == files


def test_a_command_is_an_edit_only_of_the_files_that_it_writes(fires):
    line = {"command": "cat a.py > migrations/b.sql"}
    assert fires({"kind": "edit", "path_pattern": "migrations/**"}, "Bash", line)
    assert not fires({"kind": "edit", "path_pattern": "*.py"}, "Bash", line)
    assert fires({"kind": "read", "path_pattern": "*.py"}, "Bash", line)


@pytest.mark.parametrize(
    ("tool", "args", "expected"),
    [
        ("Write", {"file_path": "a.py", "content": "eval(x)"}, True),
        ("Edit", {"file_path": "a.py", "old_string": "x", "new_string": "eval(x)"}, True),
        ("MultiEdit", {"file_path": "a.py", "edits": [{"new_string": "eval(x)"}]}, True),
        ("apply_patch", PATCH, True),
        ("Bash", {"command": "echo 'eval(x)' >> a.py"}, True),
        ("Edit", {"file_path": "a.py", "old_string": "eval(x)", "new_string": "x"}, False),
        ("Write", {"file_path": "a.md", "content": "eval(x)"}, False),
        ("apply_patch", PATCH.replace("a.py", "a.md").replace("b.md", "b.py"), False),
    ],
)
def test_written_text(fires, tool, args, expected):
    assert (
        fires({"path_pattern": "*.py", "content_regex": r"(eval|exec)\("}, tool, args) == expected
    )


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [("ok", [True, True, False]), ("error", [False, False, True]), ("any", [True] * 3)],
)
def test_outcomes(fires, outcome, expected):
    assert [fires({"outcome": outcome}, "t", {}, ok=ok) for ok in (True, None, False)] == expected


def test_arguments_output_exclusions_and_own_tools(fires):
    assert fires(
        {"args": {"env": "prod*", "force": True}}, "deploy", {"env": "production", "force": True}
    )
    assert not fires({"args": {"env": "*"}}, "deploy", {})
    assert fires({"output_regex": "(?i)deprecat"}, "t", {}, {"content": [{"text": "Deprecated"}]})
    assert fires({"path_pattern": "*", "exclude_path": "docs/*"}, "apply_patch", {"command": PATCH})
    assert not fires({"kind": "edit", "exclude_path": "docs/*"}, "Edit", {"path": Path("docs/a")})
    assert fires({"kind": "edit"}, "save_doc", {}, settings={"kinds": {"edit": "save_doc"}})
    assert not fires({"kind": "edit"}, "str_replace_editor", {"command": "view", "path": "a"})


def test_a_regex_sees_both_ends_of_a_huge_text_but_not_its_middle(fires):
    pad = "x" * 300_000
    found = [
        fires({"output_regex": "key"}, "t", {}, text)
        for text in (f"key{pad * 2}", f"{pad * 2}key", f"{pad}key{pad}")
    ]
    assert found == [True, True, False]


def test_a_predicate_decides_and_its_failure_spares_the_rest(make_engine, errors):
    big = Reminder(
        "big", "Big.", predicate=lambda event: len(event.output) > 3 and event.paths == ["a"]
    )
    broken = Reminder("broken", "Never.", predicate=lambda event: 1 / 0)
    session = make_engine(big, broken, builtins=False).session()
    assert names(session.after_tool("t", {"path": "a"}, "abc")) == []
    assert names(session.after_tool("t", {"path": "a"}, "abcd")) == ["big"]
    assert "broken: its predicate raised" in errors.pop()


class Hostile:
    def __str__(self):
        raise RuntimeError

    __repr__ = __str__


LOOP = []
LOOP.append(LOOP)
ODD = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | st.binary()
    | st.sampled_from(["\ud800", "a\0.py", "/", "~"])
    | st.builds(Hostile)
    | st.builds(lambda: LOOP),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.text(max_size=3) | st.integers(), inner, max_size=3)
    ),
    max_leaves=6,
)
KEYS = st.sampled_from(
    "path file_path command cmd content edits todos plan action taskId workdir".split()
)
TOOLS = st.sampled_from(
    "Write Edit Read Bash apply_patch todo TodoWrite TaskCreate TaskUpdate other".split()
)


def test_no_argument_of_any_type_is_an_error(make_engine):
    session = make_engine(Reminder("all", "${file_path} ${command}", {}, cooldown=0)).session()

    @given(TOOLS | ODD, st.dictionaries(KEYS, ODD) | ODD, ODD)
    def check(tool, args, output):
        session.before_tool(tool, args)
        assert "all" in names(session.after_tool(tool, args, output))

    check()


GLOBS = st.lists(st.text("ab/.*?[]", min_size=1, max_size=8), min_size=1, max_size=2)
TRIGGERS = st.fixed_dictionaries(
    {},
    optional={
        "path_pattern": GLOBS,
        "command_pattern": GLOBS,
        "tool": st.sampled_from(["write", "b*", "Bash"]),
        "kind": st.sampled_from(["edit", "read", "shell"]),
    },
)


@given(GLOBS, st.text("ab/.", max_size=8))
def test_no_glob_that_matches_is_ruled_out_beforehand(globs, text):
    matching = {glob for glob in globs if matches(glob.removeprefix("./"), text)}
    assert matching <= set(plausible(globs, [text]))
    assert matching <= set(plausible(globs, [text, "link.txt"]))  # a file may have several names


def test_a_glob_is_ruled_out_by_its_end_or_its_first_plain_text():
    kept = ["*.py", "*/src/*", "*.p?", "*/<name>"]
    assert plausible([*kept, "*.js", "*/dist/*", "src/*.md"], ["a/src/b.py"]) == kept


@given(st.lists(TRIGGERS, min_size=1, max_size=8), st.text("ab/.", max_size=8))
def test_the_index_misses_no_rule_that_a_scan_finds(triggers, text):
    book = Engine(
        [Reminder(f"r{n}", "x", t) for n, t in enumerate(triggers)], builtins=False
    ).rulebook()
    scene = Step(book, State(), Facts(), Setup("s", "/p", "/p"))
    for tool, args in (("Write", {"path": text}), ("bash", {"command": f"{text} > {text}"})):
        event = call_event("after_tool", tool, args, {}, "/p", "/p")
        scanned = {
            rule.name
            for rule in book.rules()
            for trigger in rule.triggers
            if trigger.event == event.name
            and isinstance(match_event(scene, rule, trigger, event, False), list)
        }
        assert scanned <= {rule.name for rule in book.concerned(event)}


def test_the_index_looks_at_few_of_many_similar_rules():
    rules = [
        Reminder(f"r{n}", "x", {"tool": "write_file", "path_pattern": f"*/area{n}/*.py"})
        for n in range(1000)
    ]
    book = Engine(rules, builtins=False).rulebook()

    def concerned(path):
        return names(
            book.concerned(call_event("after_tool", "write_file", {"path": path}, {}, "", ""))
        )

    assert concerned("src/other/a.py") == []
    assert "r17" in concerned("src/area17/a.py")
    assert len(concerned("src/area17/a.py")) < 20
    book = Engine(
        [Reminder(f"r{n}", "x", {"tool": f"tool{n}", "path_pattern": "*.py"}) for n in range(1000)],
        builtins=False,
    ).rulebook()
    assert len(concerned("a.py")) < 20
