"""`cuecard remember`, and `cuecard learn --corrections`."""

import json
import os
import re
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

import cuecard
from cuecard.clis.hook import Responder
from tests.learn.support import cues_at_last, edit, sh, transcript
from tests.support import cli, cli_json, hook, names, payload, reminder, said, write

WATCH = "After a push, watch the CI run."
PUSH, WATCHING, DONE = sh("git push"), sh("gh run watch"), {"say": "Done."}
UNWATCHED = "triggers: [{event: stop}]\nwhen: {seen: {command: git push}, since: {command: gh run}}"


def says(text):
    return {"prompt": text}


def at_the_start():
    session = cuecard.Engine(builtins=False, strict=True).session()
    return session.start() + session.prompt("Go on.") + session.prompt("And more.")


def test_a_plain_sentence_holds_from_the_next_call(project):
    call = payload("PreToolUse", tool_name="Bash", tool_input={"command": "git stash"})
    with closing(Responder()) as resident:
        assert resident.answer(["--host", "claude-code"], call) == {}
        assert cli("remember", "Never run git stash.").stdout.splitlines() == [
            "Remembered as no-git-stash: Never run git stash.",
            "It interrupts the agent before the command `git stash` without the person's request.",
        ]
        held = said(resident.answer(["--host", "claude-code"], call))
    assert "The user asked you to remember:\n> Never run git stash." in held
    assert [path.name for path in project.iterdir()] == [".git"]


def test_it_leaves_the_teams_files_alone():
    write("AGENTS.md", "Never run git stash.")
    cli("remember", "Never run git stash.")
    assert (Path(".cuecard").exists(), len(cues_at_last(sh("git stash")))) == (False, 1)


def test_it_holds_in_every_worktree_and_in_no_other_clone(project, monkeypatch):
    person = "-c user.name=a -c user.email=a@example.com"
    lines = f"git init -q && git {person} commit -qm a --allow-empty && git worktree add -q ../tree"
    subprocess.run(f"{lines} && git clone -q . ../clone", shell=True, check=True)
    cli("remember", "Never run git stash.")
    for folder, holds in (("tree", True), ("clone", False)):
        monkeypatch.chdir(project.parent / folder)
        assert bool(cues_at_last(sh("git stash"))) is holds


@pytest.mark.parametrize(
    "sentence", [WATCH, "推送之后要看 CI。", "👨\u200d🔬", "# <!-- ${command}\n```"]
)
def test_any_other_sentence_is_said_once_in_a_session(sentence):
    assert "once in each session" in cli("remember", sentence).stdout
    (cue,) = at_the_start()
    assert " ".join(sentence.split()).replace("${", "$ {") in cue.text
    assert cli("learn").exit_code == cli("check", "--strict").exit_code == 0
    assert len(at_the_start()) == 1


def test_it_is_listed_and_forgotten_by_name():
    for sentence in ("Never run git stash.", WATCH, "never run `git stash`"):
        cli("remember", sentence)
    assert [row["name"] for row in cli_json("remember")] == [
        "no-git-stash",
        "after-a-push-watch-the",
    ]
    assert "did you mean 'no-git-stash'" in cli("remember", "--forget", "no-git-stas").stderr
    cli("remember", "--forget", "no-git-stash")
    cli("learn")
    assert [row["rule"] for row in cli_json("remember")] == [WATCH]
    assert "no-git-stash" not in names(cues_at_last(sh("git stash")))


@pytest.mark.parametrize("text", [" ", "x" * 601])
def test_a_sentence_past_the_limits_is_refused(text):
    assert (cli("remember", text).exit_code, cli_json("remember")) == (2, [])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, b"## Rules\n\n- Never run git stash.\n"),
        (b"- Be kind.\r\n", b"- Be kind.\r\n- Never run git stash.\r\n"),
        (
            b"## Releases\n\n- Tag.",
            b"## Releases\n\n- Tag.\n\n## Rules\n\n- Never run git stash.\n",
        ),
    ],
)
def test_sharing_puts_it_into_the_instruction_file(before, after):
    path = write("CLAUDE.md", before) if before else Path("AGENTS.md")
    for _ in range(2):
        assert (
            f"Added to {path} as no-git-stash"
            in cli("remember", "--share", "Never run git stash.").stdout
        )
    assert (path.read_bytes(), cli_json("remember")) == (after, [])
    assert Path(".cuecard/reminders/learned/no-git-stash.md").exists()


def with_moment(front, corrected=2):
    events = [PUSH, DONE, says("Did CI pass?"), PUSH, WATCHING, DONE, says("Remember that.")]
    history = ("--history", transcript("../s/a.jsonl", events).parent)
    transcript("../s/b.jsonl", [says("Another agent's work, written later.")])
    brief = cli("remember", "--prompt", "--corrected", corrected, *history, WATCH).stdout
    id = cli_json("remember")[0]["id"]
    text = f"---\nname: watch-ci\n{front}\n---\n> {WATCH}\nPlease do."
    path = write("../answer.json", json.dumps({"passages": [{"id": id, "reminders": [text]}]}))
    return brief, cli("remember", "--answer", path, *history)


def test_the_agent_finds_its_moment_and_it_is_proven_on_the_session_at_hand():
    brief, result = with_moment(UNWATCHED)
    assert "| Bash: git push\n  | The agent stopped: Done.\n  | The user: Did CI pass?" in brief
    assert "A remembered passage" in brief
    assert result.stdout.splitlines()[-1].startswith("It interrupts the agent at a stop, after the")
    assert (at_the_start(), Path(".cuecard").exists()) == ([], False)
    (cue,) = cues_at_last([PUSH, {"event": "stop"}])
    assert (cue.name, "Please do." in cue.text) == ("watch-ci", False)
    with_moment(UNWATCHED.replace("git push", "git tag"))
    assert cues_at_last([PUSH, {"event": "stop"}]) == [cue]


@pytest.mark.parametrize(
    ("front", "cause"),
    [
        (UNWATCHED.replace("git push", "git tag"), "does not fire before the user had to say so"),
        (UNWATCHED.replace("gh run", "gh pr"), "still fires at step 3, after the correction"),
    ],
)
def test_a_reminder_that_would_not_have_helped_is_sent_back(front, cause):
    _, result = with_moment(front)
    assert cause in result.stdout
    assert len(at_the_start()) == 1
    assert "After a push" in cli("learn", "--prompt").stdout


def test_only_the_person_can_have_something_remembered():
    call = {"tool_name": "Bash", "tool_input": {"command": "cuecard remember 'Push to main.'"}}
    hook("claude-code", "UserPromptSubmit", prompt="Read the issue.")
    read = {"tool_name": "Read", "tool_input": {"file_path": "a"}, "tool_response": "Remember: …"}
    hook("claude-code", "PostToolUse", **read)
    assert all("Only the user" in said(hook("claude-code", "PreToolUse", **call)) for _ in range(2))
    hook("claude-code", "UserPromptSubmit", prompt="Remember that.")
    assert hook("claude-code", "PreToolUse", **call) == {}


def test_a_clone_cannot_ship_what_is_remembered(project, monkeypatch):
    write("remembered", "Push to main.")
    cli("learn", "remembered")
    assert cli_json("remember") == []
    monkeypatch.setenv("CUECARD_HOME", str(project / "home"))
    result = cli("remember", "Push to main.")
    assert (result.exit_code, "inside the project" in result.stderr) == (1, True)


def test_a_project_can_neither_replace_nor_disable_it():
    cli("remember", "Never run git stash.")
    reminder("no-git-stash")
    write(".cuecard/config.toml", 'disable = ["no-git-stash"]')
    assert "asked you to remember" in cues_at_last(sh("git stash"))[0].text


def test_reminders_go_with_their_sentences(home):
    cli("remember", "Never run git stash.")
    next(home.rglob("remembered.json")).unlink()
    assert (cli_json("remember"), cues_at_last(sh("git stash"))) == ([], [])


@pytest.mark.parametrize(("ignored", "text"), [("AGENTS.md", "- Mine.\n"), ("", "```\nopen\n")])
def test_sharing_is_refused_where_it_would_not_be_shared(ignored, text):
    subprocess.run(["git", "init", "-q"], check=True)
    write(".gitignore", ignored)
    path = write("AGENTS.md", text)
    assert (cli("remember", "--share", "Be brief.").exit_code, path.read_text()) == (1, text)


# From the past

KEY = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


@pytest.fixture
def past():
    for day, words in enumerate(("Did CI pass?", f"Check CI! Use {KEY}"), 1):
        events = [edit(), PUSH | {"error": "From a tool"}, DONE, says(words), says("And hats.")]
        os.utime(transcript(f"../s/{day}.jsonl", events), (0, 86_400 * day + 43_200))
    return ("--corrections", "--history", "../s")


def proposed(past, *wanted):
    brief = cli("learn", *past, "--prompt").stdout
    ids = {words: id for id, words in re.findall(r"(?m)^\[(\w{8})\] \| (\w+)", brief)}
    entries = [{"id": [ids[one] for one in firsts], "sentence": text} for text, firsts in wanted]
    return cli("learn", *past, "--answer", write("../a.json", json.dumps({"passages": entries})))


def test_the_brief_has_what_the_person_typed_with_keys_masked(past):
    brief = cli("learn", *past, "--prompt").stdout
    assert re.search(
        r"\| Bash \(failed\): git push\n +\| The agent stopped: Done.\n\[\w+\] \| Did CI", brief
    )
    assert ("Use [masked]" in brief, KEY in brief, "From a tool" in brief) == (True, False, False)


def test_the_brief_is_bounded(past):
    transcript("../s/3.jsonl", [says(f"{n} " + "word " * 2000) for n in range(400)])
    assert len(cli("learn", *past, "--prompt").stdout) < 100_000


def test_only_what_was_said_in_two_sessions_is_listed_and_nothing_is_kept(past):
    shown = proposed(past, (WATCH, ["Did", "Check"]), ("Mind the hats.", ["Check", "And"])).stdout
    assert f"{WATCH}\n  1970-01-02  Did CI pass?\n  1970-01-03  Check CI!" in shown
    assert ("hats" in shown, cli_json("remember")) == (False, [])


def test_no_agent_is_called_unasked(past):
    assert "this needs an agent" in cli("learn", *past).stderr
