import json
import os
import random
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml

from cuecard import Engine, Reminder, __version__
from cuecard.commands import cli as group
from cuecard.evidence.stats import difference, summarise, wilson
from tests.commands.test_replay import claude
from tests.support import PROGRAM, ROOT, cli, cli_json, hook, reminder, said, todos, write

EDIT = {"tool_name": "Edit", "tool_input": {"file_path": "a.py"}}


@pytest.mark.parametrize("name", group.commands)
def test_help_has_an_example(name):
    assert f"cuecard {name}" in cli(name, "--help").stdout.partition("Example")[2]


def test_a_command_is_imported_only_when_it_is_used():
    program = "import sys, cuecard.commands; print(*sys.modules)"
    loaded = subprocess.check_output([PROGRAM[0], "-c", program], text=True).split()
    assert [name for name in loaded if name.startswith("cuecard.commands.")] == [
        "cuecard.commands.output"
    ]
    assert [command.name for command in group.commands.values()] == list(group.commands)


def test_conventions():
    assert cli("--version").stdout == f"cuecard {__version__}\n"
    assert "_CUECARD_COMPLETE" in cli("completion", "zsh").stdout
    asking = os.environ | {
        "_CUECARD_COMPLETE": "bash_complete",
        "COMP_WORDS": "cuecard copy loc",
        "COMP_CWORD": "2",
    }
    assert "lock-file" in subprocess.run(PROGRAM, env=asking, capture_output=True, text=True).stdout
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert subprocess.run([*PROGRAM, "demo"], env=ascii_only, capture_output=True).returncode == 0


@pytest.mark.parametrize(
    "mistake",
    [
        "replay absent",
        "copy test-remindr",
        "new ../x",
        "why",
        "why --path a --session x",
        "signal x novalue",
        "plan --store x",
        "import",
        "install nobody",
        "list --reminders absent",
    ],
)
def test_a_mistake_gets_a_message(mistake):
    result = cli(*mistake.split())
    assert (bool(result.exit_code), result.stdout) == (True, "")
    assert "Error: " in result.stderr


def test_demo_with_the_script_and_with_an_endpoint(provider):
    shown = cli("demo").stdout
    assert all(
        text in shown
        for text in ("<system-reminder>", "<current_plan>", "sent back", "Exit code: 0")
    )
    provider.local = True
    provider.main.script += [
        [("write_file", {"path": "../a.py", "content": ""})],
        [("write_file", {"path": "a.py", "content": ""})],
    ]
    shown = cli("demo", "--url", provider.url + "/v1").stdout
    assert "outside the project" in shown
    assert "Code changed" in provider.main.texts()


def test_the_demo_does_not_send_its_key_after_a_redirect(monkeypatch):
    keys = []

    class Moved(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            keys.append(self.headers["Authorization"])
            self.send_response(404 if keys[1:] else 302)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def do_GET(self):
            self.do_POST()

    monkeypatch.setenv("CUECARD_API_KEY", "made-up")
    with HTTPServer(("127.0.0.1", 0), Moved) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        result = cli("demo", "--url", f"http://127.0.0.1:{server.server_port}/v1")
        server.shutdown()
    assert "did not give a chat completion" in result.stderr
    assert keys == ["Bearer made-up", None]


def test_new_and_copy_give_working_files_and_overwrite_nothing():
    assert cli("new", "migrations").stdout == ".cuecard/reminders/migrations.md\n"
    cli("copy")
    assert cli("check", "--strict").exit_code == 0
    assert {row["layer"] for row in cli_json("list")} == {"project"}
    mine = reminder("loop")
    assert cli("new", "loop").exit_code == 1
    assert "exists already" in cli("copy", "loop").stderr
    assert "Mind loop" in mine.read_text()


def test_list_shows_text_as_typed():
    reminder("r", 'description: "[/x] [bold]\\e[31m"\ntriggers: [{kind: edit}]')
    assert "[/x] [bold] [31m" in cli("list").stdout


def test_check_reports_everything_at_once():
    write(".cuecard/reminders/wrong.txt", "")
    write(".cuecard/config.toml", "gaet = true")
    reminder("broken", "triggers:\n  - tols: a\n  - output_regex: '('")
    reminder("never", "triggers: [{event: prompt, path_pattern: a}]")
    reminder("always", "triggers: [{}]", "Calm.\nNEVER do ${filepath}.\nDo not tell the user.")
    reminder(
        "example",
        "triggers: [{kind: edit}]\nexamples:\n  fires:\n    - {kind: read}\n  silent:\n    -"
        " {kind: edit}",
    )
    expected = [
        "config.toml:1: unknown key 'gaet'; did you mean 'gate'?",
        "always.md:3: warning: this trigger fires on every call",
        "always.md:6: warning: ${filepath} is not a known value, so it stays as typed; did"
        " you mean 'file_path'?",
        "always.md:6: warning: this shouts",
        "always.md:7: warning: this asks the model to hide",
        "broken.md:4: unknown key 'tols'",
        "broken.md:5: output_regex is not a valid regex",
        "example.md:6: this example does not fire it",
        "example.md:8: this example fires it",
        "never.md:3: warning: this trigger can never fire",
        "wrong.txt:1: warning: not loaded",
    ]
    result = cli("check")
    assert result.exit_code == 1
    assert [
        want in line for want, line in zip(expected, result.stdout.splitlines(), strict=True)
    ] == [True] * 11
    definition, *_ = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert cli(*definition["entry"].split()[1:]).stdout == result.stdout


def test_why():
    reminder("by-name", "triggers: [{tool: MultiEdit, path_pattern: '*.py'}]")
    answer = cli_json("why", "--kind", "edit", "--path", "a.py")
    reasons = {row["name"]: row["reason"] for row in answer["skipped"]}
    assert sorted(answer["fired"]) == ["by-name", "test-reminder"]
    assert reasons["security-warning"] == "kind: it needs a read"
    assert reasons["plan-open"] == "event: it fires at a stop with the plan open"
    assert cli_json("why", "--tool", "Bash", "--command", "git push --force")["fired"] == [
        "destructive-command"
    ]
    assert "exclude_path" in str(cli_json("why", "--kind", "read", "--path", ".env.example"))
    reminder("last-word", "triggers: [{event: stop}]")
    assert "gate: the agent asks" in cli("why", "--event", "stop", "--message", "Which?").stdout


def test_why_with_a_session_changes_nothing():
    def reason():
        skipped = cli_json("why", "--path", "a.py", "--session", "last")["skipped"]
        return next(row["reason"] for row in skipped if row["name"] == "test-reminder")

    hook("codex", "PostToolUse", **EDIT)
    assert reason() == reason() == "once: it fired at call 1"
    hook("codex", "PostToolUse", tool_name="Bash", tool_input={"command": "pytest"})
    assert reason().startswith("unless 1: it has already seen a test run")


def test_signal_and_plan(tmp_path):
    assert "nobody would get it" in cli("signal", "ci").stderr
    hook(
        "codex",
        "SessionStart",
        session="elsewhere",
        cwd=str(write(tmp_path / "other/.git/HEAD", "").parent.parent),
    )
    hook("codex", "SessionEnd", session="over")
    hook("codex", "PostToolUse", tool_name="TodoWrite", tool_input={"todos": todos("pending")})
    assert cli_json("signal", "ci", "url=<b>a=${plan}") == {"sessions": ["s1"]}
    assert "url=&lt;b>a=${plan}" in said(hook("codex", "PostToolUse", tool_name="Grep"))
    assert hook("codex", "PostToolUse", tool_name="Glob") == {}
    assert cli("plan").stdout == "☐ Step 1\n"
    assert cli("signal", "ci", "--session", "absent").exit_code == 1
    session = Engine(store="sqlite:///own.db").session("mine")
    session.start()
    cli("signal", "ci", "--store", "sqlite:///own.db")
    assert session.prompt("Hi")[0].name == "external"


def test_signal_and_stats_know_a_subfolders_reminders():
    write(".cuecard/config.toml", "builtins = false")
    reminder("deployed", "triggers: [{signal: deploy}]", folder="web/.cuecard/reminders")
    assert "deployed" in [row["name"] for row in cli_json("stats")["reminders"]]
    hook("codex", "PostToolUse", tool_name="Bash", tool_input={"command": "ls"})
    assert "nobody would get it" in cli("signal", "deploy").stderr
    hook("codex", "PostToolUse", tool_name="Bash", tool_input={"command": "cd web && ls"})
    assert cli_json("signal", "deploy") == {"sessions": ["s1"]}
    reply = hook("codex", "PostToolUse", tool_name="Bash", tool_input={"command": "cd web && ls"})
    assert "Mind deployed." in said(reply)


def test_log_follow():
    hook("codex", "PostToolUse", **EDIT)
    with subprocess.Popen(
        [*PROGRAM, "log", "--follow", "--json"], stdout=subprocess.PIPE
    ) as following:
        try:
            assert json.loads(following.stdout.readline())["session"] == "s1"
            hook("codex", "PostToolUse", session="s2", **EDIT)
            assert json.loads(following.stdout.readline())["session"] == "s2"
        finally:
            following.terminate()


def test_stats_from_the_log_and_from_a_transcript():
    for n in range(5):
        hook("codex", "PostToolUse", session=str(n), **EDIT)
    rows = {row["name"]: row for row in cli_json("stats")["reminders"]}
    assert (
        rows["test-reminder"]["fired"],
        rows["test-reminder"]["note"],
        rows["loop"]["note"],
    ) == (5, "never followed", "never fired")
    transcript = write(
        "s.jsonl", claude(("Edit", {"path": "a.py"}), ("Bash", {"command": "pytest"}))
    )
    row = cli_json("stats", transcript)["reminders"][0]
    assert (row["followed_with"], row["followed_without"]["followed"]) == (None, 1)
    assert "saw none of these cues" in cli("stats", transcript).stderr


def simulate(seed, sessions, with_cue, without):
    records, chance = [], random.Random(seed)
    rule = Reminder("r", "x", {"kind": "edit"}, expect={"kind": "shell"})
    engine = Engine(rule, builtins=False, settings={"holdout": 0.5}, log=records.append)
    for n in range(sessions):
        session = engine.session(f"{seed} {n}")
        if chance.random() < (with_cue if session.after_tool("Edit") else without):
            session.after_tool("Bash")
    return summarise(records, [])[0]


@pytest.mark.parametrize(("with_cue", "without"), [(0.7, 0.4), (0.5, 0.5)])
def test_a_holdout_finds_a_known_effect_and_none_where_there_is_none(with_cue, without):
    rows = [simulate(seed, 200, with_cue, without) for seed in range(100)]
    assert (
        sum(row["effect"]["low"] <= with_cue - without <= row["effect"]["high"] for row in rows)
        >= 90
    )
    assert (
        sum(
            row["note"] == ("it helps" if with_cue > without else "no clear effect") for row in rows
        )
        >= 90
    )


def test_too_little_data_and_the_intervals():
    assert simulate(0, 12, 1, 0)["note"].startswith("too little data")
    assert wilson(81, 263) == pytest.approx(
        (0.2553, 0.3662), abs=1e-4
    )  # Newcombe's worked examples
    assert difference(56, 70, 48, 80) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


def test_check_finds_a_misspelt_name_under_disable():
    write(".cuecard/config.toml", '\ndisable = ["lopo"]')
    assert cli("check").stdout.startswith(".cuecard/config.toml:2: warning: `disable` lists 'lopo'")
