"""`cuecard prove`, on real repositories."""

import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuecard.workspace.commits import Commits
from tests.support import cli, cli_json, reminder, write

NO_PRINT = r"triggers: [{event: before_tool, path_pattern: '*.py', added_regex: 'print\('}]"
LINT_FIRST = """triggers: [{event: before_tool, command: git commit}]
when: [{seen: {kind: edit}, since: {command: make lint}}]"""


def git(*words):
    return subprocess.run(["git", *words], check=True, capture_output=True, text=True).stdout


def commit(files, message="Work", *options):
    for path, text in files.items():
        write(path, text)
    git("add", "--", *files)
    git("commit", "-qm", message, *options)


def history(count, printing=(), path="app{}.py"):
    for n in range(count):
        commit({path.format(n): f"print({n})\n" if n in printing else f"x = {n}\n"}, f"Add {n}")


def session(name, *calls):
    """Each call is a command, or the path of an edit."""
    messages = [{"role": "user", "content": f"Do {name}"}]
    for n, call in enumerate(calls):
        is_edit = call.endswith(".py") and " " not in call
        args = {"file_path": call, "new_string": "x"} if is_edit else {"command": call}
        function = {"name": "Edit" if is_edit else "Bash", "arguments": json.dumps(args)}
        made = {"id": f"{name}{n}", "type": "function", "function": function}
        messages.append({"role": "assistant", "tool_calls": [made]})
        messages.append({"role": "tool", "tool_call_id": made["id"], "content": "ok"})
    return write(f"../sessions/{name}.json", json.dumps(messages)).parent


def proof(*arguments):
    (one,) = cli_json("prove", *arguments)
    return one


@pytest.mark.parametrize(
    ("printing", "verdict", "status"), [((3, 7), "quiet", 0), ((3, 7, 9), "noisy", 1)]
)
def test_it_may_interrupt_one_in_twenty_of_the_commits_that_can_judge_it(printing, verdict, status):
    history(40, printing)
    history(30, range(30), "note{}.txt")
    reminder("no-print", NO_PRINT)
    found = proof()
    assert found["verdict"] == verdict
    fired = len(printing)
    assert found["commits"] == {"tried": 70, "reach": 40, "fired": fired, "older": fired}
    assert (found["samples"][-1]["what"], found["samples"][-1]["matched"]) == (
        "Add 3",
        ["print(", "app3.py"],
    )
    result = cli("prove")
    assert (result.exit_code, "Add 3" in result.stdout) == (status, True)


def test_one_firing_in_a_short_past_is_no_noise():
    history(2, [0])
    reminder("no-print", NO_PRINT)
    assert proof()["verdict"] == "quiet"


@pytest.mark.parametrize(("printing", "verdict"), [(5, "quiet"), (6, "noisy")])
def test_a_note_may_speak_more_often(printing, verdict):
    history(10, range(printing))
    reminder("no-print", f"{NO_PRINT}\naction: note")
    assert proof()["verdict"] == verdict


def test_a_shadow_is_judged_as_what_it_would_be():
    history(10, [1, 2])
    reminder("no-print", f"{NO_PRINT}\nshadow: true")
    assert proof()["verdict"] == "noisy"


def test_no_reminder_hides_another():
    history(10, [1, 2])
    reminder("no-print", NO_PRINT)
    alone = proof()
    reminder("all-denied", "action: deny\ntriggers: [{kind: edit}]", "x" * 7000)
    assert alone in cli_json("prove")
    assert proof("no-print") == alone


@pytest.mark.parametrize(
    "front",
    [
        LINT_FIRST,
        LINT_FIRST.replace("git commit", "git push"),
        LINT_FIRST.replace("make lint", "pre-commit run").replace("edit", "edit, added_regex: x"),
        "triggers: [{event: before_tool, kind: edit, path_pattern: '*.py'}]",  # by a generator?
        "triggers: [{event: stop, not: {message_regex: tested}}]\nwhen: {seen: {kind: edit}}",
        "triggers: [{kind: edit, added_regex: x}]\nrun: touch ran",
    ],
)
def test_what_a_commit_cannot_show_gives_only_a_reach(front):
    history(5)
    reminder("r", front)
    found = proof()
    assert (found["verdict"], found["commits"]["fired"]) == ("untried", None)
    assert found["commits"]["reach"] == len(found["samples"]) == 5
    assert not Path("ran").exists()


@pytest.mark.parametrize("trigger", ["{event: stop}", "{event: before_tool, command: git commit}"])
@pytest.mark.parametrize(
    "remedy", [", since: {kind: edit, %s}}", "}\nunless: {seen: {kind: edit, %s}}"]
)
def test_files_that_change_together_count_in_any_order(trigger, remedy):
    for n, others in enumerate((["a.md"], ["z.md"], [], [])):
        commit({"m.py": f"{n}\n", **dict.fromkeys(others, "text\n")}, f"Change {n}")
    when = "when: {seen: {kind: edit, path_pattern: '*.py'}" + remedy % "path_pattern: '*.md'"
    reminder("r", f"triggers: [{trigger}]\n{when}")
    assert [sample["what"] for sample in proof()["samples"]] == ["Change 3", "Change 2"]


def test_moved_kept_and_generated_lines_are_not_added():
    commit({"a.py": "print(1)\n" + "x = 1\n" * 9})
    commit({"a.py": "x = 1\n" * 9 + "print(1)\n", "api_pb2.py": "print(2)\n"})
    git("mv", "a.py", "b.py")
    commit({"b.py": "x = 1\n" * 9 + "print(1)\ny = 2\n"})
    reminder("no-print", NO_PRINT)
    assert proof("--commits", 2)["commits"] == {"tried": 2, "reach": 2, "fired": 0, "older": 0}


def test_bots_releases_and_merges_are_left_out():
    commit({"a.py": "print(1)\n"}, "Update", "--author", "renovate[bot] <a@example.com>")
    commit({"b.py": "print(1)\n"}, "chore(release): v1.2.0")
    git("switch", "-qc", "side")
    commit({"c.py": "print(1)\n"}, "Support Python 3.13", "--author", "Abbot <b@example.com>")
    git("switch", "-q", "main")
    git("merge", "-q", "--no-ff", "side", "-m", "Merge")
    reminder("no-print", NO_PRINT)
    assert [one["what"] for one in proof("--commits", 1)["samples"]] == ["Support Python 3.13"]
    assert "1 merges, 1 releases, 1 by bots" in cli("prove").stderr


@pytest.mark.parametrize("learned", [False, True])
def test_code_older_than_the_rule_counts_and_is_marked(learned):
    history(3, [0, 1])
    if learned:
        commit({"AGENTS.md": "# Rules\nNo print.\n"})
        moved = "It says:\n> No print. (AGENTS.md:9)"
        reminder("no-print", f"{NO_PRINT}\nlearned: ['AGENTS.md:9 00000000']", moved)
    else:
        path = reminder("no-print", NO_PRINT)
        commit({str(path): path.read_text()})
    history(1, [0], "new{}.py")
    assert [sample["older"] for sample in proof()["samples"]] == [False, True, True]
    assert "It fires in 3, 2 of them older than the rule." in cli("prove").stdout


def test_the_edge_of_a_shallow_clone_adds_nothing(project, monkeypatch):
    history(4, [0, 1])
    git("clone", "-q", "--depth=2", project.as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    reminder("no-print", NO_PRINT)
    assert proof()["commits"] == {"tried": 1, "reach": 1, "fired": 0, "older": 0}
    assert "shallow" in cli("prove").stderr


@pytest.mark.parametrize("with_git", [True, False])
def test_with_no_commit_all_is_untried(tmp_path, monkeypatch, with_git):
    monkeypatch.chdir(write(tmp_path / "new" / "a.py", "").parent)
    if with_git:
        git("init", "-q")
    reminder("no-print", NO_PRINT)
    result = cli("prove")
    assert (result.exit_code, proof()["verdict"]) == (0, "untried")
    assert result.stderr == "Tried on 0 commits and 0 sessions with 0 calls.\n"


def test_a_glob_that_matches_no_file_is_pointed_out():
    history(1, path="src/app{}.py")
    globs = "['./src/*', '*/src/*.{py,rs}', './src/<name>.py', './lib/*', '@tests']"
    reminder("r", f"triggers: [{{kind: edit, path_pattern: {globs}}}]")
    assert proof()["remarks"] == ["`./lib/*` matches no file of the project."]


def test_a_subfolders_reminder_is_tried_there():
    history(2, [0, 1])
    history(2, [0], "web/app{}.py")
    reminder("no-print", NO_PRINT, folder="web/.cuecard/reminders")
    assert proof()["commits"] == {"tried": 4, "reach": 2, "fired": 1, "older": 1}


@pytest.mark.parametrize(("pushes", "verdict"), [(0, "quiet"), (2, "quiet"), (3, "noisy")])
def test_it_may_interrupt_one_in_a_hundred_calls(pushes, verdict):
    folder = session("a", *["git push"] * pushes, *(f"ls {n}" for n in range(200 - pushes)))
    reminder("no-push", "triggers: [{event: before_tool, command: git push}]")
    found = proof("--history", folder)
    assert (found["verdict"], found["sessions"]["interrupted"]) == (verdict, pushes)
    assert [sample["step"] for sample in found["samples"]] == list(range(1, pushes + 1))


@pytest.mark.parametrize(("kept", "verdict"), [(0, "noisy"), (2, "quiet")])
def test_a_break_at_nearly_every_occasion_is_noise(kept, verdict):
    work = ["a.py", "git commit -m a"] * 5 + ["a.py", "make lint", "git commit -m a"] * kept
    folder = session("a", *work, *(f"ls {n}" for n in range(600)))
    reminder("lint-first", LINT_FIRST)
    found = proof("--history", folder)
    assert (found["verdict"], found["sessions"]["occasions"]) == (verdict, 5 + kept)


@pytest.mark.parametrize("front", [LINT_FIRST, "triggers: [{command: ls, changed_lines: '>9'}]"])
def test_sessions_in_which_it_cannot_come_up_do_not_try_it(front):
    reminder("r", front)
    assert proof("--commits", 0, "--history", session("a", "ls"))["verdict"] == "untried"


def test_a_key_in_a_sample_is_masked():
    key = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    commit({"a.py": f"token = '{key}'\n"})
    reminder("r", "triggers: [{kind: edit, added_regex: 'token = .*'}]")
    assert proof()["samples"][0]["matched"][0] == "token = '[masked]'"


def test_it_writes_nothing(home):
    history(2, [0])
    reminder("no-print", NO_PRINT)
    before = git("status", "--porcelain", "--ignored", "-uall")
    cli("prove", "--history", session("a", "a.py"))
    assert (git("status", "--porcelain", "--ignored", "-uall"), list(home.iterdir())) == (
        before,
        [],
    )


def test_an_unknown_name_is_an_error():
    reminder("no-print", NO_PRINT)
    assert "did you mean 'no-print'" in cli("prove", "no-prnt").stderr


_AWKWARD = st.sampled_from(["diff --git a/x b/x", "++ b/y", "-- a/y", "@@ -1 +1 @@", "0" * 40, "é"])


@settings(max_examples=15)
@given(st.text('ab é"\\\t', min_size=1, max_size=6), st.lists(_AWKWARD, min_size=1, max_size=4))
def test_any_name_and_any_line_is_read_back(name, lines):
    path, text = f"f{name}", "".join(f"{line}\n" for line in lines)
    write(path, text)
    git("add", "-A")
    git("commit", "-qm", "Add (#12)\n\nWhy.")
    Path(path).unlink()
    git("commit", "-qam", "Remove")
    removal, addition = Commits(".", 2, pytest.fail)
    assert addition.message == "Add\n\nWhy."
    assert (addition.changes[path].added, removal.changes[path].removed) == (text, text)


@pytest.mark.parametrize(
    "trigger",
    [
        "{event: before_tool, command: git commit, not: {message_regex: '^fix: '}}",
        "{event: before_tool, message_regex: '^(?!fix: )'}",
    ],
)
def test_a_commit_shows_its_message(trigger):
    commit({"a.py": "1"}, 'fix: it\'s "one" $HOME (#4)\n\nWhy')
    commit({"a.py": "2"}, "Two")
    reminder("r", f"triggers: [{trigger}]")
    assert proof()["commits"] == {"tried": 2, "reach": 2, "fired": 1, "older": 1}
    folder = session("a", "ls", "git commit -m Two", "git commit -m 'fix: one'")
    found = proof("--history", folder)["sessions"]
    assert (found["occasions"], found["broken"]) == (2, 1)


def test_a_commit_shows_what_it_removes():
    commit({"a.py": "assert x\ny = 1\n", "b.py": "assert y\n"})
    commit({"a.py": "y = 1\n"}, "Edit")
    git("rm", "-q", "b.py")
    git("commit", "-qm", "Delete")
    reminder("r", "triggers: [{event: before_tool, removed_regex: assert}]")
    assert [sample["what"] for sample in proof()["samples"]] == ["Delete", "Edit"]


def test_every_commit_can_judge_a_rule_about_its_size():
    history(40)
    for name in ("a.py", "b.py"):
        commit({name: "x = 1\n" * 50})
    reminder("r", "triggers: [{event: before_tool, command: git commit, changed_lines: '>40'}]")
    found = proof()
    assert (found["verdict"], found["commits"]["reach"], found["commits"]["fired"]) == (
        "quiet",
        42,
        2,
    )


def test_replay_and_prove_count_the_same_interruptions():
    folder = session("a", "npm i", "npm i", "npm t")
    reminder("r", "triggers: [{event: before_tool, command: npm}]")
    cues = cli_json("replay", "--no-builtins", folder)["cues"]
    assert [cue["interrupted"] for cue in cues] == [True] * 3
    assert proof("--history", folder)["sessions"]["interrupted"] == 3


def test_a_file_that_does_not_load_fails_it():
    reminder("r", "triggers: [{evnet: stop}]")
    assert cli("prove").exit_code == 1


def test_commits_whose_text_a_partial_clone_lacks_are_not_called_quiet(project, monkeypatch):
    history(3, [0, 1], "app.py")
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "-q", "--filter=blob:none", project.as_uri(), "../partial")
    monkeypatch.chdir("../partial")
    reminder("no-print", NO_PRINT)
    assert proof()["verdict"] == "untried"
    assert "that git could not read" in cli("prove").stderr


def test_a_regex_that_times_out_is_reported_with_its_place(monkeypatch):
    monkeypatch.setattr("cuecard.core.matching.DEADLINE_SECONDS", 0.01)
    reminder("r", "triggers: [{command_regex: '^(a|aa)+$'}]")
    (remark,) = proof("--history", session("a", "ls", "a" * 80 + "b"))["remarks"]
    assert remark.endswith("a.json, step 2: a regex ran past its deadline")
