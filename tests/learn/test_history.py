"""What recorded sessions show."""

from pathlib import Path

from tests.learn.support import cues_at_last, edit, learned, read, sh, transcript
from tests.support import cli, cli_json, write

LINT_RULE = "Run `make lint` before every commit."
COMMIT = sh("git commit -m Fix")
FOUR_COMMITS = [
    *(edit(), sh("make lint"), COMMIT),
    *(edit(), COMMIT),
    *(edit(), sh("make lint && git commit -m Fix")),
    *(edit(), sh('echo "make lint"'), COMMIT),
]


def test_occasions_and_breaks_are_counted():
    transcript("sessions/a.jsonl", FOUR_COMMITS)
    write("sessions/notes.json", "{}")
    learned(LINT_RULE)
    (entry,) = learned(LINT_RULE, "--history", "sessions")
    assert (entry["occasions"], entry["broken"]) == (4, 2)
    assert [place["step"] for place in entry["breaks"]] == [5, 10]
    last_line = cli("learn", "--history", "sessions").stdout.splitlines()[-1]
    assert last_line.split() == f"AGENTS.md:1 {LINT_RULE} 4 2 (50%) a.jsonl step 5".split()


def test_the_wanted_command_is_an_occasion_too():
    transcript("a.jsonl", [sh("npm install"), sh("pnpm install"), sh("npm install")])
    learned("Use `pnpm`, not `npm`.")
    (entry,) = learned("Use `pnpm`, not `npm`.", "--history", "a.jsonl")
    assert (entry["occasions"], entry["broken"]) == (3, 2)


def test_a_noisy_draft_is_only_a_note():
    calls = [sh(f"{'grep' if n < 3 else 'ls'} {n} .") for n in range(60)]
    transcript("a.jsonl", calls)
    (noisy,) = learned("Never use `grep`.", "--history", "a.jsonl")
    assert noisy["note"] == "no-grep is only a note: it would interrupt 3 times in 60 calls"
    assert [cue.action for cue in cues_at_last(sh("grep a ."))] == [""]


def test_a_file_that_was_there_is_only_pointed_out():
    learned("Never use `grep`.")
    transcript("a.jsonl", [sh(f"grep {n} .") for n in range(3)])
    assert (
        "no-grep is noisy: it would interrupt 3 times"
        in cli("learn", "--history", "a.jsonl").stdout
    )
    assert [cue.action for cue in cues_at_last(sh("grep a ."))] == ["hold"]


def test_a_named_file_that_is_no_transcript_is_an_error():
    write("AGENTS.md", LINT_RULE)
    result = cli("learn", "--history", write("a.json", "{}"))
    assert result.exit_code == 1
    assert "not a transcript" in result.stderr


def record_slips(count, wrong, right, error="sh: command not found: hunter2"):
    for n in range(count):
        failure = sh(wrong.format(n)) | {"error": error}
        transcript(f"sessions/{n}.jsonl", [failure, read("a.py"), sh(right.format(n))])
    return cli_json("learn", "--history", "sessions")


def test_a_slip_in_three_sessions_gets_a_reminder():
    (entry,) = record_slips(3, "python {}.py --key hunter2", "python3 {}.py --key hunter2")
    assert (entry["source"], entry["name"], entry["broken"]) == ("history", "python3-not-python", 3)
    assert "hunter2" not in Path(".cuecard/reminders/learned/python3-not-python.md").read_text()
    assert cues_at_last(sh("python other.py"))
    assert cues_at_last(sh("python3 other.py")) == []
    assert cues_at_last(sh("uv run python other.py")) == []
    assert cli("check", "--strict").exit_code == 0


def test_a_missing_launcher_is_a_slip():
    record_slips(3, "pytest tests/{}.py", "uv run pytest tests/{}.py")
    assert cues_at_last(sh("pytest"))
    assert cues_at_last(sh("uv run pytest")) == []


def test_two_sessions_are_no_pattern():
    assert record_slips(2, "python {}.py", "python3 {}.py") == []


def test_a_secret_that_made_it_work_is_not_kept():
    assert record_slips(3, "deploy {}", "API_TOKEN=hunter2 deploy {}") == []


def test_another_program_is_a_variant_only_of_one_that_is_missing():
    assert record_slips(3, "cat {}", "ls {}", error="cat: it is a directory") == []
    assert record_slips(3, "rg {}", "grep {}")[0]["name"] == "grep-not-rg"
