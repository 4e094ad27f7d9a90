"""What a release stored opens whole. `record.py` shows how it came to be."""

import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from cuecard.follow import Follower
from cuecard.follow.formats import chat
from tests.conftest import program
from tests.release import files
from tests.support import cli, cli_json, hook, names, reminder, said, todos, write


def releases(name="state.sql"):
    """Those that stored such a thing."""
    found = files.having(name)
    assert found, name
    return pytest.mark.parametrize("release", found, ids=lambda release: release.name)


@pytest.fixture
def stored(release, home, make_engine):
    shutil.copytree(release / "project", ".cuecard")
    write("tests/test_a.py", "")  # without tests, nothing asks for a run
    files.hold_every_hard_reset()
    write(home / "log.jsonl", files.local((release / "log.jsonl").read_text("utf-8")))
    with closing(sqlite3.connect(home / "state.db", isolation_level=None)) as db:
        db.executescript(files.local((release / "state.sql").read_text("utf-8")))
        db.execute("UPDATE cuecard SET updated = ?", (time.time(),))
    return make_engine(store="shared")


@releases()
def test_reminders_and_settings(stored):
    assert cli("check", "--strict").exit_code == 0
    settings = stored.rulebook().settings
    assert (settings.stale_after, settings.test_command) == (7, "./ci")
    assert "sql" in names(stored.session("new").after_tool("save", {"path": "a.ddl"}))
    assert not {row["name"]: row["enabled"] for row in cli_json("list")}["no-plan"]


@releases()
def test_the_log(stored, release):
    records = (release / "log.jsonl").read_text("utf-8").splitlines()
    assert len(cli("log", "--all", "--json", "-n", 100).stdout.splitlines()) == len(records)
    assert "Mind a.sql." in cli("log", "--all").stdout
    fired = {row["name"]: row["fired"] for row in cli_json("stats", "--all")["reminders"]}
    assert fired["sql"] == sum('"name":"sql"' in record for record in records)


def assert_it_goes_on(session):
    assert session.plan == todos("completed", "in_progress")
    assert "sql" not in names(session.after_tool("Edit", {"path": "a.sql"}))  # it fires once
    assert session.before_tool("Bash", {"command": "git reset --hard"}) == []  # already held once
    assert session.before_tool("Bash", {"command": "git reset --hard HEAD"})
    assert names(session.stop("Done.")) == ["plan-open", "untested-changes"]


@releases()
def test_a_session_goes_on_where_it_was(stored, release):
    session = stored.session(release.name)
    assert names(session.after_tool("Edit", {"path": "a.sql"})) == ["external"]  # a waiting signal
    assert_it_goes_on(session)


@releases("snapshot.json")
def test_a_snapshot_is_restored(stored, release):
    session = stored.session("another")
    assert session.restore(files.load(release / "snapshot.json"))
    assert_it_goes_on(session)


@releases("snapshot.json")
def test_a_tenants_session_keeps_its_mute_and_its_waiting_cue(stored, make_engine):
    session = make_engine(store="shared", namespace="acme").session("chat")
    assert session.plan == todos("pending")
    assert names(session.prompt("Go on")) == ["sql"]


@releases("hooked.json")
def test_a_hooks_session_and_its_subagent_go_on(stored, release):
    edit = files.load(release / "hooked.json")
    for speaker in ({}, {"agent_id": "helper"}):
        assert hook("claude-code", "PostToolUse", session="hooked", **edit, **speaker) == {}
    assert "Mind c.sql." in said(hook("claude-code", "PostToolUse", session="new", **edit))
    assert "☐ Step 1" in said(hook("claude-code", "Stop", session="hooked"))


@releases()
def test_a_journal_puts_its_cues_back(stored, release, make_engine):
    sent = files.load(release / "request.json")
    Path(".cuecard/reminders/sql.md").unlink()  # so that only the journal can have its text
    session = make_engine(store="shared").session("loop")
    again = Follower(session.engine, "test", {}).rewrite(session, chat, sent["history"])
    assert again == sent["request"] != sent["history"]


@releases("branches.json")
def test_a_journal_returns_to_a_branch_and_undoes_its_end(stored, release):
    sent = files.load(release / "branches.json")
    follower, session = Follower(stored, "test", {}), stored.session("branches")
    assert session.plan == []
    assert follower.rewrite(session, chat, sent["history"]) == sent["request"]
    assert session.plan == todos("pending")
    follower.rewrite(session, chat, sent["history"][:-2])
    assert session.plan == []


@releases("trust.json")
def test_a_trusted_command_runs_until_its_script_changes(release, make_engine, errors):
    program("sh")
    files.put_back(files.load(release / "trust.json"))
    (cue,) = make_engine().session().after_tool("Grep")
    assert "Not tidy" in cue.text
    write("check.sh", "echo Changed; exit 1\n")
    assert make_engine().session().after_tool("Grep") == []
    assert "cuecard trust" in errors.pop()


@releases("pack.json")
def test_a_pack_is_updated_and_keeps_an_edited_file(release):
    files.put_back(files.load(release / "pack.json"))
    origin = Path.home() / "pack"
    (origin / "dropped.md").unlink()
    for name in ("renewed", "edited"):
        reminder(name, text="New.", folder=origin)
    reminder("edited", text="Mine.", folder=".cuecard/reminders/pack")
    (pack,) = cli_json("update")
    changes = [pack[key] for key in ("added", "updated", "removed", "kept")]
    assert changes == [[], ["renewed.md"], ["dropped.md"], ["edited.md"]]


@releases("learned.json")
def test_learned_reminders_fire_and_are_still_learns_own(release, make_engine):
    files.put_back(files.load(release / "learned.json"))
    assert cli("check", "--strict").exit_code == 0
    (cue,) = make_engine(builtins=False).session().before_tool("Bash", {"command": "git clean"})
    assert "Never run `git clean`. (AGENTS.md:1)" in cue.text
    write("AGENTS.md", "- Never edit `gen/`.\n")
    cli("learn")  # it removes only files that it knows to be as it wrote them
    (left,) = Path(".cuecard/reminders/learned").glob("*.md")
    assert left.stem == "no-edit-gen"


@releases("learned.json")
def test_learning_again_keeps_each_reminder_whose_rule_is_still_there(release):
    files.put_back(files.load(release / "learned.json"))
    before = sorted(Path(".cuecard/reminders").rglob("*.md"))
    assert cli("learn").exit_code == 0
    assert sorted(Path(".cuecard/reminders").rglob("*.md")) == before


@releases("answered.json")
def test_what_an_agent_settled_stays_settled(release, make_engine):
    files.put_back(files.load(release / "answered.json"))
    assert cli("learn", "--check").exit_code == 0
    (cue,) = make_engine(builtins=False).session().before_tool("Bash", {"command": "make deploy"})
    assert "before lunch. (AGENTS.md:1)" in cue.text
    write("AGENTS.md", Path("AGENTS.md").read_text("utf-8").replace("short", "long"))
    assert cli("learn", "--check").exit_code == 1


@releases("personal.json")
def test_what_a_person_had_remembered_muted_and_overridden_is_known(release):
    files.put_back(files.load(release / "personal.json"))
    assert "Ask before a large change." in said(hook("claude-code", "SessionStart"))
    read = {"tool_name": "Read", "tool_input": {"file_path": ".env"}}
    assert hook("claude-code", "PostToolUse", **read) == {}
    stash = {"tool_name": "Bash", "tool_input": {"command": "git stash"}}
    assert "Never run `git stash`." in said(hook("claude-code", "PreToolUse", **stash))
    assert "overridden 3 times" in hook("claude-code", "PreToolUse", **stash)["systemMessage"]


@releases("copied.json")
def test_copies_of_the_built_ins_still_pass_their_examples(release):
    files.put_back(files.load(release / "copied.json"))
    assert cli("check", "--strict").exit_code == 0
    layers = [row["layer"] for row in cli_json("list")]
    assert layers.count("project") == len(files.present(".cuecard")) > 20


def test_a_script_and_a_job_of_format_2_are_still_known(make_engine):
    def session_with(**keys):
        session = make_engine().session()
        assert session.restore({"format": 2, "turn": 3, "plan": todos("pending"), **keys})
        return session

    assert names(session_with().stop("Done.")) == ["plan-open"]
    assert session_with(background=1).stop("Done.") == []
    assert session_with(notes={"background": {"a": 3}}).stop("Done.") == []
    assert names(session_with(notes={"background": {"a": 2}}).stop("Done.")) == ["plan-open"]
    runs = [(1, 2, by, False, False, 7, "web", "make") for by in ("script", "tests", "git")]
    scripts = session_with(runs=runs, unnoticed_runs=3).state().scripts
    assert [(one["line"], one["restores"]) for one in scripts] == [("make", False), ("make", True)]
