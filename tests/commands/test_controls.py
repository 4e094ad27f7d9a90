"""Muting, clearing the plan, the log, pooled statistics, and what reaches the terminal."""

import json
import os
import subprocess

import click
import pytest

from cuecard import Engine, commands
from cuecard.loading import personal
from cuecard.log import FileLog
from tests.commands.test_replay import claude
from tests.hook.test_resident import resident
from tests.support import cli, cli_json, hook, payload, reminder, said, todos, write

DEPLOY = {
    "tool_name": "Bash",
    "tool_input": {"command": "cd app\n" + "true; " * 99 + "make deploy"},
}


@pytest.fixture
def fires():
    reminder("noisy", "cooldown: 0\ntriggers: [{tool: lookup}]")
    return lambda id: "noisy" in said(hook("codex", "PostToolUse", session=id, tool_name="lookup"))


def test_mute_for_one_session(fires):
    assert fires("a")
    assert cli("mute", "noisy", "--session", "last").stdout == "noisy is muted in session a.\n"
    assert (fires("a"), fires("b")) == (False, True)
    assert "--session a" in cli("unmute", "noisy").stdout
    cli("unmute", "noisy", "--session", "a")
    assert fires("a")


@pytest.mark.parametrize(
    "before",
    [
        b"",
        b'# mine\nstale_after = 5 # soon\n\n[patterns]\ngenerated = ["x"]\n',
        b'disable = [\n  "loop", # too eager\n]\n',
        b'\xef\xbb\xbfdisable = ["loop"]\r\ngate = false\r\n',
        "gate = false\n".encode("utf-16"),
    ],
)
def test_mute_for_good_and_back_leaves_the_settings_as_they_were(fires, home, before):
    settings = write(home / "config.toml", before)
    cli("mute", "noisy")
    cli("mute", "noisy")
    assert not fires("a")
    assert cli("check").exit_code == 0
    cli("unmute", "noisy")
    assert (fires("a"), settings.read_bytes()) == (True, before)


def git(*words):
    who = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
    return subprocess.check_output(["git", *who, *map(str, words)], text=True)


def test_mute_for_one_project_holds_in_its_worktrees_and_no_other(fires, tmp_path, monkeypatch):
    here, worktree, clone = os.getcwd(), tmp_path / "worktree", tmp_path / "clone"
    write("web/.cuecard/config.toml", "")
    for words in (["init"], ["add", "."], ["commit", "-m", "a"], ["worktree", "add", worktree]):
        git(*words)
    git("clone", here, clone)
    monkeypatch.chdir(worktree / "web")
    assert "muted in this project" in cli("mute", "noisy", "--project").stdout
    for folder, is_muted in ((here, True), (worktree, True), (clone, False)):
        monkeypatch.chdir(folder)
        assert fires("a") != is_muted
        assert git("status", "--porcelain", "--ignored") == ""
        for command in (["list"], ["why", "noisy"], ["why", "--tool", "lookup"]):
            assert ("muted in this project" in cli(*command).stdout) == is_muted
    monkeypatch.chdir(here)
    assert cli("unmute", "noisy").stdout == "noisy is no longer muted in this project.\n"
    assert fires("a")


def test_a_mute_for_one_project_and_one_for_all_are_kept_apart(fires):
    cli("mute", "noisy")
    cli("mute", "noisy", "--project")
    assert "muted in every project" in cli("list").stdout
    assert "still off: muted in every project" in cli("unmute", "noisy", "--project").stdout
    assert not fires("a")
    cli("mute", "noisy", "--project")
    assert cli("unmute", "noisy").stdout.count("no longer") == 2
    assert fires("a")
    assert cli("mute", "noisy", "--project", "--session", "a").exit_code == 2
    assert cli("mute", "nosy", "--project").exit_code == 1


def test_a_mute_reaches_a_subfolders_reminder(make_engine):
    reminder("r", folder="web/.cuecard/reminders")
    reminder("other")
    cli("mute", "r", "--project")
    cues = make_engine(builtins=False).session().after_tool("Edit", {"path": "web/a"})
    assert [cue.name for cue in cues] == ["other"]


@pytest.mark.parametrize("where", [["--project"], []])
def test_the_resident_process_follows_a_mute_from_its_next_call(fires, where):
    event = payload("PostToolUse", tool_name="lookup")
    with resident("claude-code") as client:
        assert said(client.answer(event))
        for _ in range(2):
            cli("mute", "noisy", *where)
            assert not said(client.answer(event))
            cli("unmute", "noisy")
            assert said(client.answer(event))


@pytest.mark.parametrize("text", ["{", "[]", '{"format": 1}', '{"format": 2, "entries": {}}'])
def test_mutes_that_cannot_be_read_are_reported_and_not_overwritten(fires, text):
    file = write(os.path.join(personal.folder_of(os.getcwd()), personal.MUTED), text)
    assert "muted.json:1: it is" in cli("check").output
    assert cli("mute", "noisy", "--project").exit_code == 1
    assert (fires("a"), file.read_text()) == (True, text)


def test_mute_refuses_a_wrong_name_and_broken_settings(fires, home):
    assert "did you mean 'noisy'" in cli("mute", "nosy").stderr
    settings = write(home / "config.toml", "gate = false\ndisable = [\n")
    assert cli("mute", "noisy").exit_code == 1
    assert settings.read_text() == "gate = false\ndisable = [\n"


def test_unmute_says_what_still_keeps_a_reminder_off(fires):
    write(".cuecard/config.toml", 'disable = ["noisy"]')
    assert "still off" in (told := cli("unmute", "noisy").stdout)
    assert ".cuecard/config.toml:1" in told


def test_the_plan_is_printed_unaltered_and_can_be_cleared():
    content = "Return Vec<T> می\u200cخواهم 👩\u200d💻"
    session = Engine(store="shared").session("a")
    session.set_plan([{"content": content, "status": "pending"}])
    assert cli("plan").stdout == f"☐ {content}\n"
    assert cli_json("plan", "--clear") == {"session": "a", "todos": []}
    assert session.stop("Done.") == []


def test_the_log_names_a_held_command_and_why_a_stop_was_let_go():
    reminder("careful", "triggers: [{event: before_tool, command: make deploy}]")
    hook("codex", "PreToolUse", session="other", **DEPLOY)
    hook("codex", "PreToolUse", **DEPLOY)
    hook("codex", "PostToolUse", tool_name="TodoWrite", tool_input={"todos": todos("pending")})
    hook("codex", "Stop", last_assistant_message="Which one?")
    shown = cli("log", "--session", "last").stdout
    for part in (
        "careful (held)",
        "$ cd app\n",
        "… make deploy",
        "why: ",
        "plan-open (let go)",
        "asks the",
    ):
        assert part in shown
    assert "session other" not in shown


def test_a_teams_logs_are_pooled_and_nothing_counts_twice(home):
    reminder("lint", "triggers: [{kind: edit}]\nexpect: {command: make lint}", "Private words.")
    for machine in ("a", "b", "c"):
        log = FileLog(home / f"{machine}.jsonl")
        engine = Engine(builtins=False, log=log, settings={"holdout": 0.5})
        for number in range(25):
            session = engine.session(f"{machine}{number}", watch_files=False)
            if session.after_tool("Edit", {"path": "a.py"}):
                session.after_tool("Bash", {"command": "make lint"})
        exported = cli("stats", log.path, "--export").stdout
        assert "Private" not in exported
        write(f"team/{machine}.jsonl", exported.encode("utf-16" if machine == "a" else "utf-8"))
    write("team/d.jsonl", '{"format": 1, "time": 1, "kind": "cue"}\n')
    assert "too little data" in cli_json("stats", "team/a.jsonl")["reminders"][0]["note"]
    result = cli("stats", "team", home / "b.jsonl", "--json")
    row = json.loads(result.stdout)["reminders"][0]
    assert (row["note"], row["effect"]["sessions"]) == ("it helps", 75)
    assert row["fired"] == row["followed_with"]["of"]
    assert "d.jsonl:1: warning" in result.stderr
    assert "either logs or" in cli("stats", "team", write("s.jsonl", claude())).stderr


def test_zeros_at_the_start_of_a_file_cost_only_that_line():
    record = '{"format":1,"time":1,"kind":"cue","name":"a","session":"s"}\n'
    for command, text in (("stats", record), ("replay", claude(("Edit", {"path": "a.py"})))):
        whole = cli(command, write("a.jsonl", text), "--json").stdout
        damaged = cli(command, write("a.jsonl", "\0" * 512 + "\n" + text), "--json")
        assert (damaged.exit_code, damaged.stdout) == (0, whole)
        assert "a.jsonl:1: warning" in damaged.stderr


def test_escape_codes_never_reach_the_terminal():
    code = "\x1b]0;title\x07\x9b2J"
    reminder(f"a{code}".encode().hex(), "triggers: [{tool: '*'}]", "${tool_name}")
    write(f".cuecard/reminders/{code}.md", "---\nbroken")
    transcript = write(f"{code}.jsonl", claude((code, {code: code}), prompt=code))
    hook("codex", "PostToolUse", session=code, tool_name=code)
    log = write("log.jsonl", cli("stats", "--export").stdout)
    for arguments in (
        ("replay", transcript, "--all"),
        ("replay", f"missing{code}"),
        ("replay", transcript, "--html", f"{code}/page.html"),
        ("stats", log, transcript),
        ("mute", code),
        ("plan", "--session", code),
        ("log",),
        ("list",),
        ("check",),
    ):
        output = cli(*arguments).output
        assert output
        assert not set(output) & set("\x1b\x07\x9b"), arguments


def test_the_help_starts_with_the_first_commands_and_lists_every_one(monkeypatch):
    monkeypatch.setitem(commands.cli.commands, "later", click.Command("later"))
    lines = cli("--help").stdout.partition("Get started:\n")[2].splitlines()
    listed = [line.split()[0] for line in lines if line.startswith("  ") and line[2] != " "]
    first = [name for name in ("install", "learn", "replay") if name in commands.cli.commands]
    assert listed[: len(first)] == first
    assert sorted(listed) == sorted(commands.cli.commands)


def test_a_log_that_another_process_has_just_rotated_is_no_error(monkeypatch):
    log, close = FileLog(), os.close

    def close_and_rotate(handle):
        close(handle)
        os.replace(log.path, log.path + ".1")

    with monkeypatch.context() as patch:
        patch.setattr("cuecard.log.MAX_BYTES", 1)
        patch.setattr(os, "close", close_and_rotate)
        log({"kind": "error", "time": 1, "text": "Kept."})
    assert [record["text"] for record in log.records()] == ["Kept."]
