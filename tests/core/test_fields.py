"""Trigger fields and history together: which file or command of a call each one is about."""

import pytest

from cuecard.core.facts import Facts
from cuecard.workspace import ParsingFacts
from tests.core.support import Disk, bash, begin, edit, rule, said
from tests.support import names, reminder, todos


class OnMain(Facts):
    def branch(self, folder):
        return "other" if folder.endswith("web") else "main"

    def committed(self, file):
        return file.relative == "old"

    def changed_lines(self, folder):
        return {"a.py": 3, "web/b.py": 4, "uv.lock": 900}


@pytest.mark.parametrize(
    ("triggers", "line", "matched"),
    [
        ({"command_pattern": "a *"}, "a 1; b; a 2", ["a 1", "a 2"]),
        ({"command_pattern": "a;*"}, "a; b", ["a", "b"]),
        ({"command": "b", "command_pattern": "a*"}, "a; b", None),
        ({"exclude_command": "b"}, "a; b", None),
        ({"exclude_command": "b"}, "a", []),
        ({"command": "a", "exclude_command": "* 1"}, "a 1; a 2", ["a 2"]),
        ({"command_regex": "[12]"}, "a 1; b", ["1", "a 1"]),
        ({"command_regex": "a; b"}, "a; b", ["a; b", "a", "b"]),
        ({"command_regex": "^b"}, "a; b", None),
        ({"command_regex": "^$"}, "", None),
        ({"command": "b", "command_regex": "^b"}, "a; b", ["b"]),
        ({"command": "b", "command_regex": "a"}, "a; b", None),
        ({"command": "a", "command_regex": "1"}, "a;" * 63 + "a 1", ["1", "a 1"]),
        ({"command": "a", "folder": "."}, "a 1; cd web; a 2", ["a 1"]),
        ({"command": "a", "folder": "web"}, "a 1; cd web; a 2", ["a 2"]),
        ({"folder": "."}, "", []),
        ({"command": "a", "not": {"command": "a 1"}}, "a 1; a 2", ["a 2"]),
        ({"command_pattern": "a*", "not": {"command_pattern": "*1*"}}, "a 1; a 2", ["a 2"]),
        ({"kind": "shell", "not": {"command": "a"}}, "a; b", None),
        ({"command": "a", "not": {"kind": "edit"}}, "a; b > c", None),
        ({"kind": "edit", "not": {"path_pattern": "a"}}, "tee a b", ["b"]),
        ({"kind": "edit", "not": {"committed": True}}, "tee old new", ["new"]),
        ({"kind": "edit", "not": {"command": "tee"}}, "tee a", None),
        ({"kind": "edit", "committed": True}, "tee old new", ["old"]),
        ({"exclude_path": "a"}, "make", []),
        ({"kind": ["edit", "shell"]}, "tee a", []),
        ({"path_regex": "^b"}, "tee a ./b", ["./b"]),
        ({"path_pattern": "./a"}, "tee d/a a", ["a"]),
        ({"path_pattern": "./*a"}, "tee /elsewhere/a C:/a", None),
        ({"path_pattern": "./*/a"}, "tee /elsewhere/a", ["/elsewhere/a"]),
        ({"content_regex": "x"}, "tee a <<E\nx\nE\ntee b <<E\ny\nE", ["x", "a"]),
        ({"content_regex": "^$"}, "cat a", None),
        ({"added_regex": "^$"}, "cat a", None),
        ({"kind": "edit", "adds_key": False}, "tee a", ["a"]),
        ({"command": "a", "branch": "main"}, "a 1; cd web; a 2", ["a 1"]),
        ({"command": "a", "branch": "main"}, "a 1; git switch fix; a 2", ["a 1"]),
        ({"command": "a", "branch": "main"}, "git -C web switch fix; a", ["a"]),
        ({"command": "a", "branch": "*"}, "git switch -; a", None),
        ({"branch": "main"}, "a; cd web; b", []),
        ({"branch": "other"}, "cd web; b", None),
        ({"kind": "edit", "branch": "other"}, "tee web/a", ["web/a"]),
        ({"changed_lines": ">6"}, "a", []),
        ({"changed_lines": ">7"}, "a", None),
    ],
    ids=lambda value: str(value)[:50],
)
def test_what_a_trigger_picks_out_of_a_line(triggers, line, matched):
    cues = bash(begin(rule(triggers=triggers), facts=OnMain()), line)
    assert (cues[0].matched if cues else None) == matched


def test_the_size_of_the_change_is_a_value():
    session = begin(rule(triggers={"changed_lines": ">1"}, text="${changed_lines}"), facts=OnMain())
    assert said(session.after_tool("go")) == ["7"]


def test_text_may_be_written_to_no_file():
    assert begin(rule(triggers={"content_regex": "x"})).after_tool("post", {"body": "x"})


def test_two_triggers_give_one_cue_about_all_their_files():
    session = begin(rule(triggers=[{"path_pattern": "a"}, {"path_pattern": "b"}], text="${files}"))
    assert said(bash(session, "tee a b c")) == ["a, b"]


def test_in_a_failed_line_only_the_files_that_were_written_count():
    session = begin(rule(triggers={"kind": "edit"}, text="${files}"), rule("c", {"command": "tee"}))
    assert said(bash(session, "tee a && make && tee b", ok=False)) == ["a"]


def test_the_states_of_the_plan():
    states = ("done", "none", "open", "unused")
    session = begin(*(rule(one, {"tool": "go", "plan": one}, cooldown=0) for one in states))
    assert names(session.after_tool("go")) == ["none"]
    for plan, fired in [([], ["none", "unused"]), (["pending"], ["open"]), (["blocked"], ["done"])]:
        session.after_tool("TodoWrite", {"todos": todos(*plan)})
        assert names(session.after_tool("go")) == fired


def test_a_predicate_is_given_numbers_of_the_right_type():
    def predicate(event):
        return event.args["n"] > 0 and seen.append(event.args)

    seen = []
    given = {"n": "2", "x": "1.5", "s": "a", "b": True}
    begin(rule(predicate=predicate)).after_tool("go", given)
    assert given["n"] == "2"
    assert repr(seen) == "[{'n': 2, 'x': 1.5, 's': 'a', 'b': True}]"


@pytest.mark.parametrize("shape", ["*{}.py", "*folder{}/*"])
def test_one_of_hundreds_of_reminders_is_found_by_a_short_or_a_long_path(shape):
    session = begin(*(rule(f"r{n}", {"path_pattern": shape.format(n)}) for n in range(100, 400)))
    assert names(edit(session, "folder123/123.py")) == ["r123"]
    assert names(edit(session, "x" * 260 + "/folder234/234.py")) == ["r234"]


class Parses(Disk):
    syntax_matches = ParsingFacts.syntax_matches


@pytest.mark.parametrize(
    ("held", "new", "is_found"),
    [
        ("a\nOLD\nb", "print(1)", True),
        ("a\nOLD\nb", "c\nprint(1)", True),
        ("a\nif b: OLD", "print(1)", True),
        ('"""\nOLD\n"""', "print(1)", False),
        ('"""\nOLD\n"""\nprint(1)', "  print(1)", False),
        ("OLD\nprint(1)", "c", False),
        (None, "c\nprint(1)", True),
    ],
)
@pytest.mark.parametrize("event", ["before_tool", "after_tool"])
def test_syntax_is_judged_in_its_file(held, new, is_found, event):
    session = begin(
        rule(triggers={"event": event, "syntax": "print($A)"}), facts=(disk := Parses())
    )
    disk.write("a.py", held.replace("OLD", new) if held and event == "after_tool" else held)
    args = {"file_path": "a.py", "old_string": "OLD", "new_string": new}
    cues = getattr(session, event)("Edit", args)
    assert [cue.matched for cue in cues] == ([["print(1)", "a.py"]] if is_found else [])


def test_only_an_edit_adds_a_key():
    session = begin(rule(triggers={"adds_key": True}, cooldown=0))
    key = "AKIA" + "Q7ZK3WM9XT2RJ8VN"
    assert edit(session, "a", old_string="x", new_string=key)
    assert not edit(session, "a", old_string=key, new_string=f"{key}\nx")


def test_a_reminder_that_runs_nothing_may_take_a_signal_s_output():
    session = begin(rule(triggers={"signal": "s"}, text="${output}"))
    session.signal("s", output="x")
    assert said(session.due()) == ["x"]


# History


def counting(seen, **clause):
    return begin(rule(text="${count} ${files}", cooldown=0, when={"seen": seen, **clause}))


def test_an_event_counts_once_for_each_clause():
    clause = {"seen": [{"kind": "edit"}, {"path_pattern": "*.py"}]}
    session = begin(*(rule(name, text="${count}", when=clause) for name in "ab"))
    edit(session, "a.py")
    assert said(session.after_tool("go")) == ["1", "1"]


def test_the_count_and_the_files_are_those_of_the_first_clause():
    when = [{"seen": {"path_pattern": "a"}}, {"seen": {"path_pattern": "b"}}]
    session = begin(rule(text="${count} ${files}", when=when))
    for path in "abb":
        edit(session, path)
    assert said(session.after_tool("go")) == ["1 a"]


def test_history_keeps_10_files_of_300_characters_for_256_names():
    session = counting({"kind": "edit"})
    bash(session, "tee " + " ".join("abcdefghijk"))
    assert said(session.after_tool("go")) == ["1 a, b, c, d, e, f, g, h, i, j"]
    session = counting({"path_pattern": "<app>/*"})
    bash(session, "tee " + " ".join(f"{number}/{'x' * 400}" for number in range(257)))
    (tallies,) = session.snapshot()["history"].values()
    assert (len(tallies), len(tallies["app=2"][2][0])) == (256, 300)


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("make; tee a", ["1 a"]),
        ("tee a; make", []),
        ("make > a", []),
        ("tee a; make; tee b; make", []),
        ("make; make; tee a", ["1 a"]),
    ],
)
def test_the_order_within_a_line_counts(line, left):
    session = counting({"kind": "edit"}, since={"command": "make"})
    edit(session, "earlier")
    bash(session, line)
    assert said(session.after_tool("go")) == left


def test_a_since_about_the_whole_call_ends_what_that_call_did():
    session = counting({"kind": "edit"}, since={"kind": "shell"})
    bash(session, "tee a")
    assert session.after_tool("go") == []


def test_a_test_run_of_unknown_outcome_is_no_proof():
    for seen, line, counts in [
        ({"kind": "shell"}, "pytest", False),
        ({"kind": "shell"}, "ls", True),
        ({"kind": "shell", "outcome": "any"}, "pytest", True),
        ({"kind": "edit"}, "tee a; pytest", True),
    ]:
        session = counting(seen)
        bash(session, line, ok=None)
        assert bool(session.after_tool("go")) is counts


@pytest.mark.parametrize(
    ("line", "is_held"),
    [
        ("tee a; commit", True),
        ("commit; tee a", False),
        ("commit > a", False),
        ("tee a; lint; commit", False),
        ("tee a; commit; lint", True),
        ("commit; tee a; commit", True),
        ("commit;" * 7 + "tee a; commit", True),
    ],
)
def test_before_a_call_only_the_earlier_commands_of_its_line_count(line, is_held):
    unlinted = {"seen": {"kind": "edit"}, "since": {"command": "lint"}}
    session = begin(rule(triggers={"event": "before_tool", "command": "commit"}, when=unlinted))
    assert bool(session.before_tool("Bash", {"command": line})) is is_held
    assert not session.before_tool("Bash", {"command": "commit -m next"})


# Subfolders


@pytest.fixture
def in_web(make_engine):
    def in_web(front, text="${files}"):
        reminder("r", f"cooldown: 0\n{front}", text, folder="web/.cuecard/reminders")
        session = make_engine(builtins=False).session()
        session.after_tool("Read", {"path": "web/start"})
        return session

    return in_web


@pytest.mark.parametrize(
    ("trigger", "line", "fires"),
    [
        ("{command: a, folder: .}", "cd web; a", True),
        ("{command: a, folder: src}", "cd web/src; a", True),
        ("{command: a, folder: .}", "cd web/src; a", False),
        ("{command_pattern: 'a*'}", "a; cd web; b", False),
        ("{path_pattern: ./a}", "tee web/a", True),
        ("{path_regex: ^a}", "tee web/a", True),
        ("{path_regex: a}", "tee a", False),
    ],
)
def test_a_subfolder_s_paths_are_relative_to_it(in_web, trigger, line, fires):
    assert bool(bash(in_web(f"triggers: [{trigger}]"), line)) is fires


def test_a_subfolder_s_reminder_on_a_tool_or_a_signal(in_web, project):
    session = in_web("triggers: [{tool: go}, {signal: loop}]")
    assert not session.after_tool("go")
    assert session.after_tool("go", cwd=str(project / "web"))
    assert any(session.after_tool("other", cwd=str(project / "web")) for _ in range(3))


@pytest.mark.parametrize(
    ("words", "line", "matches"),
    [
        ("x.sh", "bash tools/x.sh", True),
        ("x.sh", "sh -e ./x.sh a", True),
        ("x.sh", "cat tools/x.sh", False),
        ("x.sh", "bash -n x.sh", False),
        ("x.sh", "bash y.sh x.sh", False),
        ("git push", r"echo $'a\'b'; git push", True),
        ("git push", r"echo $'a\'; git push'", False),
    ],
)
def test_a_command_behind_an_interpreter_or_an_escaped_quote(words, line, matches):
    assert bool(bash(begin(rule(triggers={"command": words})), line)) == matches


@pytest.mark.parametrize(
    ("body", "kinds"),
    [
        ("*** Delete File: a.py", ["delete a.py"]),
        ("*** Update File: a.py\n*** Move to: b.py\n@@\n-a\n+b", ["delete a.py", "edit b.py"]),
        ("*** Update File: a.py\n@@\n+*** Delete File: b.py", ["edit a.py"]),
    ],
)
def test_a_patch_deletes_and_edits(body, kinds):
    patch = f"*** Begin Patch\n{body}\n*** End Patch"
    rules = [rule(kind, {"kind": kind}, kind + " ${files}") for kind in ("delete", "edit")]
    assert said(begin(*rules).after_tool("apply_patch", {"input": patch})) == kinds
    assert said(bash(begin(*rules), f"apply_patch <<'END'\n{patch}\nEND")) == kinds


@pytest.mark.parametrize(
    ("line", "fires"), [("cd web && make", True), ("cd api/web && make", False)]
)
def test_a_folders_glob_may_start_at_the_root_as_a_paths_does(line, fires):
    session = begin(rule(triggers={"command": "make", "folder": "./web"}))
    assert bool(bash(session, line)) is fires
