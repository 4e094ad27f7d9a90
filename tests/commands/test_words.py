"""`log`, `why` and `check` give their reasons in words."""

import json
import os

import pytest

from cuecard.loading.wording import words
from cuecard.log import FileLog
from tests.support import ROOT, cli, cli_json, hook, reminder, write

MIGRATE = """\
triggers: [{event: before_tool, command: git commit}]
when: [{seen: {kind: edit, path_pattern: app/models/*}, since: {command: alembic revision}}]"""
WORDS = (
    "before the command `git commit`, after an edit of app/models/*,"
    " with no command `alembic revision` since"
)
NEEDS = "it needs an edit of app/models/* since the last command `alembic revision`"


def test_one_reminder_from_waiting_to_the_log():
    reminder("r", MIGRATE)
    commit = ("why", "r", "--command", "git commit")
    assert f"it waits to fire {WORDS} (" in cli("why", "r").stdout
    assert cli(*commit).stdout == f"r is silent: {NEEDS}, and has seen none (when 1)\n"
    assert cli_json(*commit)["skipped"][0]["reason"] == f"when 1: {NEEDS}, and has seen none"
    hook("codex", "PostToolUse", tool_name="Edit", tool_input={"file_path": "app/models/a.py"})
    assert cli(*commit, "--session", "last").stdout == f"r fires: {WORDS}\n"
    hook("codex", "PreToolUse", tool_name="Bash", tool_input={"command": "git commit"})
    shown = cli("log", "-n", 1).stdout
    assert "r (held)  before Bash" in shown
    assert f"    why: {WORDS}\n" in shown


def test_a_failed_example():
    reminder("r", MIGRATE + "\nexamples: {fires: [{event: before_tool, command: git commit}]}")
    assert f"this example does not fire it: {NEEDS}" in cli("check").output


@pytest.mark.parametrize(
    ("trigger", "expected"),
    [
        ({}, "a call"),
        ({"kind": ["edit", "delete"], "path_pattern": ["a"]}, "an edit or a deletion of a"),
        ({"tool": ["Edit"], "path_pattern": ["a"]}, "a call to Edit on a"),
        ({"command": ["a", "b {}"]}, "the command `a` or `b {}`"),
        ({"committed": True}, "a call where the file is committed"),
        ({"committed": False}, "a call where the file is not committed"),
        ({"args": {"n": [">5"], "to": ["a", "b"]}}, "a call with n `>5` and to `a` or `b`"),
        (
            {"command": ["a"], "not": [{"command": ["b"]}]},
            "the command `a` (but not the command `b`)",
        ),
        ({"new": ["a", "b"]}, "a call with new `a` or `b`"),
        ({"new": False}, "a call with new `false`"),
        (
            {"output_regex": ["x" * 99, "y" * 20, "z"]},
            f"a call with output matching `{'x' * 49}…` or 2 more",
        ),
        ({"path_pattern": ["a\n\x1b"]}, "a call on a"),
    ],
)
def test_a_trigger(trigger, expected):
    assert words("after_tool", trigger) == expected


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (
            {"kind": "shadow", "reason": "before_tool Bash", "action": "hold", "text": "Mind."},
            "r (shadow, would have fired)  before Bash",
        ),
        ({"kind": "heeded"}, "r (heeded)  the agent changed course"),
        ({"kind": "overridden"}, "r (overridden)  the agent did the same again"),
        ({"kind": "demoted", "text": "It is a note."}, "session s\n    It is a note."),
        ({"kind": "cue", "event": "stop", "reason": "stop", "interrupted": True}, "r (sent back)"),
        ({"kind": "cue", "event": "stop", "reason": "stop"}, "  r  stop"),
    ],
)
def test_each_kind_of_record(record, expected):
    FileLog()(
        {"time": 1, "project": os.getcwd(), "name": "r", "source": "r.md", "session": "s", **record}
    )
    assert expected in cli("log").stdout


@pytest.mark.parametrize(
    "old", sorted(ROOT.glob("tests/release/v*/log.jsonl")), ids=lambda path: path.parent.name
)
def test_a_released_log_prints_as_it_was_worded(old):
    write(FileLog().path, old.read_bytes())
    shown = cli("log", "--all", "-n", 1000).stdout
    records = [json.loads(line) for line in old.read_text("utf-8").splitlines()]
    cues = [record for record in records if record["kind"] == "cue"]
    assert cues
    assert all(cue["name"] in shown and cue.get("because", "") in shown for cue in cues)
