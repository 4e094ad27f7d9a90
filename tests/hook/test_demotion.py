"""A learned reminder that keeps being overridden becomes a note."""

import pytest

from tests.support import cli, cli_json, hook, reminder, said

HOLD = "triggers: [{event: before_tool, command: npm}]"
LEARNED = f"{HOLD}\nlearned: ['AGENTS.md:1 00000000']"
TEXT = "The project's instructions say:\n> No npm. (AGENTS.md:1)\nThis call has not run."
CALL = {"tool_name": "Bash", "tool_input": {"command": "npm i"}}


def before(session):
    return hook("claude-code", "PreToolUse", session=session, **CALL)


def override(session):
    """What the person is told."""
    assert "No npm." in said(before(session))
    reply = before(session)
    assert not said(reply)
    hook("claude-code", "PostToolUse", session=session, **CALL)
    return reply.get("systemMessage", "")


def heed(session):
    assert said(before(session))
    hook("claude-code", "Stop", session=session, last_assistant_message="Done.")


def test_after_three_overrides_it_is_a_note_until_its_file_changes():
    reminder("no-npm", LEARNED, TEXT)
    told = [override(session) for session in "abc"]
    assert told[:2] == ["", ""]
    assert "no-npm was overridden 3 times running" in told[2]

    assert before("d") == {}
    note = said(hook("claude-code", "PostToolUse", session="d", **CALL))
    assert note == TEXT.rpartition("\n")[0]
    assert "as a note" in cli("why", "no-npm").stdout
    assert "overridden 3 times" in cli("log").stdout

    reminder("no-npm", f"{LEARNED}\npriority: 1", TEXT)
    assert override("e") == ""


def test_one_that_is_heeded_starts_again():
    reminder("no-npm", LEARNED, TEXT)
    override("a"), override("b"), heed("c"), override("d"), override("e")
    assert said(before("f"))
    (row,) = [row for row in cli_json("stats")["reminders"] if row["fired"]]
    assert (row["interrupted"], row["heeded"], row["overridden"]) == (6, 1, 4)
    table = cli("stats").stdout
    assert table.split()[:6] == "Reminder Fired Characters Interrupted Heeded Overridden".split()
    assert len(table.splitlines()) == 2


@pytest.mark.parametrize("front", [HOLD, f"{LEARNED}\naction: deny"])
def test_what_a_person_wrote_is_never_changed(front):
    reminder("no-npm", front, TEXT)
    for session in "abcde":
        assert said(before(session))
        before(session)


def test_a_note_that_keeps_being_said_is_pointed_out():
    reminder("often", "triggers: [{command: npm}]\ncooldown: 0")
    reminder("once", "triggers: [{command: npm}]\nonce: true")
    for _ in range(11):
        hook("claude-code", "PostToolUse", **CALL)
    notes = {row["name"]: row["note"] for row in cli_json("stats")["reminders"] if row["fired"]}
    assert (notes["once"], notes["often"].partition(":")[0]) == ("", "keeps being said")


def test_a_teams_outcomes_pool(tmp_path):
    reminder("no-npm", HOLD, TEXT)
    override("a"), heed("b")
    export = cli("stats", "--export").stdout
    (tmp_path / "one.jsonl").write_text(export)
    (tmp_path / "two.jsonl").write_text(export.replace('"a"', '"x"'))
    (row,) = [r for r in cli_json("stats", *tmp_path.glob("*.jsonl"))["reminders"] if r["fired"]]
    assert (row["heeded"], row["overridden"]) == (1, 2)
