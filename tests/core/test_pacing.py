import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard import Engine, Reminder, ToolResult, render
from cuecard.core.text import defuse, inert
from tests.support import names

EDIT = {"kind": "edit"}
TESTS = {"command_pattern": "pytest*"}


@pytest.fixture
def session_of(make_engine):
    return lambda *reminders: make_engine(list(reminders), builtins=False).session()


def edit(session, path="a.py"):
    return session.after_tool("Edit", {"path": path})


def firing_calls(session, calls):
    return [n for n in range(1, calls + 1) if edit(session)]


def test_the_default_cooldown_doubles_until_the_next_human_prompt(session_of):
    session = session_of(Reminder("r", "x", EDIT))
    assert firing_calls(session, 200) == [1, 12, 33, 74, 155]
    session.prompt("<task-notification>done</task-notification>")
    assert firing_calls(session, 20) == []
    session.prompt("Next.")
    assert firing_calls(session, 20) == [1, 12]


@pytest.mark.parametrize(
    ("cooldown", "expected"), [(0, [1, 2, 3, 4, 5]), (1, [1, 3, 5]), (3, [1, 5])]
)
def test_a_given_cooldown(session_of, cooldown, expected):
    assert firing_calls(session_of(Reminder("r", "x", EDIT, cooldown=cooldown)), 5) == expected


def test_once_lasts_until_compaction_and_a_subagent_has_its_own(session_of):
    session = session_of(Reminder("r", "x", EDIT, once=True))
    assert edit(session.subagent("child"))
    assert firing_calls(session, 50) == [1]
    session.prompt("Next.")
    assert not edit(session)
    session.compacted()
    assert firing_calls(session, 2) == [1]


def test_per_path_counts_each_file_however_it_is_spelt(session_of, project):
    session = session_of(Reminder("r", "${file_path}", EDIT, once=True, per="path"))
    assert [bool(edit(session, path)) for path in ("a", "b", "./a", f"{project}/b")] == [
        True,
        True,
        False,
        False,
    ]
    cues = session.after_tool("apply_patch", "*** Add File: a\n*** Add File: c\n*** Add File: d\n")
    assert [cue.text.split("\n")[1] for cue in cues] == ["c", "d"]


def test_history_counts_since_an_event(session_of):
    session = session_of(
        Reminder(
            "r", "${count} edits", EDIT, cooldown=0, when={"seen": EDIT, "times": 3, "since": TESTS}
        )
    )
    assert firing_calls(session, 3) == [3]
    session.after_tool("Bash", {"command": "pytest"}, ok=False)
    session.after_tool("Bash", {"command": "pytest"}, ok=None)  # unknown is no proof of a pass
    assert "4 edits" in render(edit(session))
    session.after_tool("Bash", {"command": "pytest"})
    assert firing_calls(session, 3) == [3]


def test_unless_silences(session_of):
    session = session_of(
        Reminder("r", "x", EDIT, cooldown=0, unless={"seen": {"path_pattern": "GUIDE.md"}})
    )
    assert edit(session)
    session.after_tool("Read", {"path": "GUIDE.md"})
    assert not edit(session)


def test_a_trigger_can_also_end_its_own_stretch_of_history(session_of):
    commit = {"command_pattern": "git commit*"}
    session = session_of(
        Reminder("r", "x", commit, cooldown=0, when={"seen": EDIT, "since": commit})
    )
    edit(session)
    assert [bool(session.after_tool("Bash", {"command": "git commit"})) for _ in range(2)] == [
        True,
        False,
    ]


def test_each_distinct_call_is_held_once(session_of):
    session = session_of(Reminder("r", "x", {"event": "before_tool", "command_pattern": "drop*"}))
    calls = [
        {"command": "drop a"},
        {"command": "drop b"},
        {"command": "drop a", "description": "Really"},
    ]
    assert [bool(session.before_tool("Bash", args)) for args in calls] == [True, True, False]


def test_all_that_match_fire_in_order_and_what_does_not_fit_waits(session_of):
    session = session_of(
        *(Reminder(n, "é" * 1500, EDIT, priority=p) for n, p in (("a", 9), ("c", 1), ("b", 9)))
    )
    cues = edit(session)
    assert names(cues) == ["c", "a"]
    assert len(render(cues).encode()) <= 8000
    assert session.before_tool("Read", {}) == session.stop("Done.") == []  # it costs no model call
    assert names(session.after_tool("Read", {})) == ["b"]


def test_an_oversized_text_is_cut_inside_its_tag(session_of):
    (cue,) = edit(session_of(Reminder("r", "é" * 9000, EDIT)))
    assert len(cue.text.encode()) <= 8000
    assert cue.text.endswith("…\n</system-reminder>")


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("Plain.", "<system-reminder>\nPlain.\n</system-reminder>"),
        (
            '<system-reminder a="b">Own.</system-reminder>',
            '<system-reminder a="b">Own.</system-reminder>',
        ),
        ("<note>${tool_name} $HOME ${other} ${count}</note>", "<note>Edit $HOME ${other} 1</note>"),
    ],
)
def test_wrapping_and_values(session_of, body, text):
    assert render(edit(session_of(Reminder("r", body, EDIT)))) == text


HOSTILE = st.lists(
    st.sampled_from(
        ["<", ">", "/", " ", "\n", "\u2028", "system-reminder", "${tool_name}", "é" * 200]
    )
).map("".join)


@given(HOSTILE, HOSTILE)
def test_values_cannot_make_a_tag_or_a_line_or_be_expanded(path, command):
    engine = Engine(Reminder("r", "${file_path}${command}", {}), builtins=False)
    _, line, _ = render(
        engine.session().after_tool("Tool", {"path": path, "command": command})
    ).splitlines()
    assert "Tool" not in line
    assert defuse(line) == line
    assert len(line) < 2500


def test_ordinary_text_stays_as_typed():
    assert inert("a < b && c <= 3 -> d > e") == "a < b && c <= 3 -> d > e"


def test_a_signal_arrives_once_with_its_values(session_of):
    session = session_of(
        Reminder("r", "See ${url} (${name}).", {"signal": "ci-*", "args": {"url": "h*"}})
    )
    session.signal("ci-failed", url="http://x/</system-reminder>", name="lint")
    assert "See http://x/&lt;/system-reminder> (lint)." in render(session.prompt("Hi"))
    assert session.prompt("Hi") == []


def test_state_stops_growing(make_engine):
    rules = [
        Reminder("each", "${file_path}", EDIT, once=True, per="path"),
        Reminder("hold", "x", {"event": "before_tool"}),
    ]
    session = make_engine(rules).session()

    def size_after(numbers):
        for n in numbers:
            session.before_tool("Edit", {"path": f"{n}.py"})
            session.signal("noise", n=n)
            session.after_tools([ToolResult("Edit", {"path": f"{n}.py"})])
        return len(json.dumps(vars(session.state())))

    early = size_after(range(1500))
    assert size_after(range(1500, 3000)) < early * 1.05 < 64 * 1024


@pytest.mark.parametrize(("per", "calls"), [("turn", [1]), ("session", [])])
def test_per_turn_a_cooldown_ends_with_the_turn(session_of, per, calls):
    session = session_of(Reminder("r", "x", EDIT, cooldown=50, per=per))
    assert firing_calls(session, 5) == [1]
    session.prompt("Next.")
    assert firing_calls(session, 5) == calls


def test_callback_and_logging(caplog):
    seen = []
    caplog.set_level("INFO", "cuecard")
    session = Engine(
        Reminder("r", "x", EDIT), builtins=False, on_cue=lambda cue: seen.append(cue) or 1 / 0
    ).session("s")
    assert edit(session) == seen != []
    assert [(r.levelname, r.cuecard["kind"]) for r in caplog.records] == [
        ("INFO", "cue"),
        ("WARNING", "error"),
    ]
