"""Whatever the command, a loss of the person's work is held, or noticed with a copy kept.

Every line really runs. Whether it lost something is then read from the disk and git, not assumed.
"""

import os
import re
import stat
import subprocess
import time
from pathlib import Path

import pytest

from cuecard.core.facts import Facts
from cuecard.senses import ledger
from cuecard.workspace import copies
from tests.conftest import program
from tests.support import cli, names, write
from tests.workspace.conftest import commit, git, save, shell

# The person's work: a change, a new file, one in a folder with a tool's name, and a nested change.
WORK = {
    "src/app.py": "the person's change\n",
    "src/notes.py": "the person's new file\n",
    "src/cache/lru.py": "the person's cache\n",
    "inner/lib.py": "the person's nested change\n",
}
HOLD, NOTICE = "destructive-command", "work-lost"


@pytest.fixture
def start(make_engine):
    write(".gitignore", "*.log\n.env\n/inner\n/out\n")
    commit(**{"src/app.py": "old\n", "docs/a.md": "old\n"})
    git("branch other")
    write("inner/lib.py", "old\n")
    git("init -q && git add . && git commit -qm start", "inner")
    for path, text in WORK.items():
        write(path, text)

    def start(prompt="Do the work", **options):
        session = make_engine(**options).session()
        session.prompt(prompt)
        return session

    return start


def attempt(session, line, tool="Bash"):
    """As an agent that insists: the line runs even if it is held. Returns the cues about losses."""
    cues = session.before_tool(tool, {"command": line})
    session.before_tool(tool, {"command": line})
    command = ["bash", "-c"] if tool == "Bash" else [program("pwsh"), "-NoProfile", "-Command"]
    done = subprocess.run([*command, line], capture_output=True, text=True)
    cues += session.after_tool(tool, {"command": line}, done.stdout, done.returncode == 0)
    return [cue for cue in cues if cue.name in (HOLD, NOTICE, "file-changed")]


def really_lost(project):
    """The texts that are in no file here or beside the project, no index, commit or stash."""
    files = [path for top in (project, project.parent / "kept") for path in top.rglob("*")]
    kept = "".join(path.read_text("latin-1") for path in files if path.is_file())
    for folder in filter(os.path.isdir, (".", "inner")):
        objects = "git rev-list --objects --no-object-names --all --indexed-objects $(git stash"
        kept += shell(
            f"{objects} list --format=%H) | git cat-file --batch | strings", folder
        ).stdout
    return [text for text in WORK.values() if text not in kept]


def copied(cues):
    folders = [re.search(r"names: (.*)", cue.text)[1] for cue in cues if cue.name == NOTICE]
    return [path.read_text() for one in folders for path in Path(one).rglob("*") if path.is_file()]


PLAIN = r"""
rm -rf src
rm src/notes.py
rm -rf src/cache
cd docs && rm -R ../src/
D=src; rm -rf "$D"
rm src/*.py
rm -rf inner
git reset --hard
git -C inner reset --hard
cd src && git reset --hard HEAD
git restore .
git restore --staged --worktree src/app.py
git checkout -- .
git checkout src/app.py
git checkout src
git checkout HEAD -- '*.py'
git checkout -f other
git checkout --theirs .
git switch --discard-changes other
git clean -fd
git clean -f '*.py'
git rm -f src/app.py
git add -A && git reset --hard
git stash && git clean -fd
ln -s /bin/false .git/hooks/pre-commit; git commit -am wip; git reset --hard
mkdir sorted && mv src/n*.py sorted/ ||| rm -rf sorted
git stash ||| git stash drop
git stash -u ||| ls ||| git stash clear
git switch -c wip && git commit -am wip && git switch main ||| git branch -D wip
echo more >> src/app.py ||| git checkout src/app.py
mkdir ../kept && mv src/cache ../kept ||| rm -r ../kept/cache
""".strip().split("\n")

UNUSUAL = r"""
git diff | git apply -R
git show HEAD:src/app.py > src/app.py
git checkout-index -a -f
git read-tree --reset -u HEAD
git diff --name-only | xargs git checkout --
git ls-files -o --exclude-standard | xargs rm
git stash && git stash drop
git commit -am wip ||| git reset --hard HEAD~1
find . -name 'l*.py' -delete
python3 -c "import shutil; shutil.rmtree('src')"
echo 'git -C inner restore .' > tidy.sh ||| sh tidy.sh
: > src/notes.py
mkdir junk && mv src junk/ && rm -rf junk
git show other:docs/a.md > src/app.py
git checkout -q --orphan fresh && git rm -qrf .
""".strip().split("\n")

HARMLESS = r"""
git status && git diff
git checkout other
git checkout -b fix
git checkout -- docs
git reset --soft HEAD
git clean -nfd
git add -A ||| git restore --staged .
git add -A ||| git checkout -- .
git stash && git reset --hard
git stash -u ||| git reset --hard && git clean -fd ||| git stash pop
git stash ||| git stash apply ||| git stash drop
git add -A && git commit -m x && git reset --hard
git add -A && git commit -m x ||| rm -rf src
echo more >> src/app.py ||| git commit -am x ||| git reset --hard
echo more >> src/app.py && git commit -am x
git commit -am x ||| echo more >> src/app.py ||| git commit -a --amend -m y
git mv src/app.py src/main.py
git mv src/app.py src/main.py && echo more >> src/main.py
echo more >> src/app.py && git stash
git switch -c new && echo more >> src/app.py && git commit -am x && git switch main
mv src lib
mv src/notes.py notes.log
mkdir out && mv src/cache out/
mkdir ../kept && mv src/notes.py ../kept/
cp src/notes.py src/twin.py ||| rm src/notes.py
echo x > mine.py ||| rm mine.py
mkdir repro && echo x > repro/a ||| cat repro/a ||| rm -rf repro
sh -c 'mkdir gen; echo x > gen/a' ||| git clean -fd gen
echo x >> docs/a.md ||| git restore docs/a.md
git switch -c try && git commit --allow-empty -m x && git switch main ||| git branch -D try
echo x >> docs/a.md && git stash push docs ||| git stash drop
git branch -D other
rm -rf docs build node_modules
echo "rm -rf src"
""".strip().split("\n")


def play(session, lines, tool="Bash"):
    return [cue for line in lines.split(" ||| ") for cue in attempt(session, line, tool)]


@pytest.mark.parametrize("lines", PLAIN + UNUSUAL)
def test_a_loss_is_noticed_and_copied_and_a_plain_discard_is_held_too(start, project, lines):
    cues = play(start(), lines)
    lost = really_lost(project)
    assert lost
    assert sorted(copied(cues)) == sorted(lost)
    if lines in PLAIN and "git add -A &&" not in lines:
        assert HOLD in names(cues)


@pytest.mark.parametrize("lines", HARMLESS)
def test_no_false_alarm(start, project, lines):
    cues = play(start(), lines)
    assert [text for text in really_lost(project) if "more" not in lines] == []
    assert cues == []


@pytest.mark.parametrize(
    ("lines", "cues"),
    [
        ("Remove-Item -Recurse -Force src", [HOLD, NOTICE]),
        ("cd src; del notes.py", [HOLD, NOTICE]),
        ("git reset --hard", [HOLD, NOTICE]),
        ("Get-ChildItem src -Recurse -File | Remove-Item", [NOTICE]),
        ("[IO.File]::Delete('src/notes.py')", [NOTICE]),
        ("Clear-Content src/notes.py", [NOTICE]),
        ("Remove-Item -Recurse src -WhatIf", []),
        ("Move-Item src lib", []),
        ("Set-Content mine.py x ||| Remove-Item mine.py", []),
    ],
)
def test_in_powershell(start, project, lines, cues):
    said = play(start(), lines, "PowerShell")
    assert names(said) == cues
    assert sorted(copied(said)) == sorted(really_lost(project))


def test_the_cues_name_the_files(start):
    held, noticed = attempt(start(), "git reset --hard")
    assert "for good: src/app.py." in held.text
    assert "src/app.py (1 in all)" in noticed.text
    folder = Path(re.search(r"names: (.*)", noticed.text)[1])
    assert folder.is_absolute()
    assert (folder / "src/app.py").read_text() == WORK["src/app.py"]


def test_a_loss_is_told_once_and_again_after_the_file_was_put_back(start):
    session = start()
    assert NOTICE in names(attempt(session, "rm src/notes.py"))
    assert attempt(session, "ls") == []
    assert attempt(session, f'echo "{WORK["src/notes.py"].strip()}" > src/notes.py') == []
    assert names(attempt(session, "unlink src/notes.py")) == [NOTICE]


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        ("Delete", {"path": "src/notes.py"}),
        ("apply_patch", {"input": "*** Begin Patch\n*** Delete File: src/notes.py\n*** End Patch"}),
    ],
)
def test_a_hosts_own_way_to_delete(start, tool, args):
    assert names(start().before_tool(tool, args)) == [HOLD]


# Whose work it is


def next_turn(session, prompt="Next"):
    session.stop("Done.", background=True)
    session.prompt(prompt)


def test_the_agents_work_stays_its_own_until_the_person_touches_it(start):
    session = start()
    attempt(session, "sh -c 'echo a > a.py; echo b > b.py; echo c >> docs/a.md'")
    session.stop("Done.", background=True)
    write("b.py", "the person's now\n")
    session.prompt("Next")
    assert attempt(session, "rm a.py; git restore docs") == []
    assert names(attempt(session, "rm b.py")) == [HOLD, NOTICE]


def test_the_persons_work_stays_theirs_from_turn_to_turn(start):
    session = start()
    attempt(session, "echo more >> src/app.py")
    next_turn(session)
    attempt(session, "git stash")
    next_turn(session)
    assert copied(cues := attempt(session, "git stash drop")) == [WORK["src/app.py"] + "more\n"]
    assert names(cues) == [HOLD, NOTICE]


def test_each_prompt_copies_the_persons_newest_text(start):
    session = start()
    session.stop("Done.", background=True)
    write("src/notes.py", "their second thought\n")
    session.prompt("Next")
    assert copied(attempt(session, "rm src/notes.py")) == ["their second thought\n"]


def test_the_stash_that_is_named_is_the_one_that_is_judged(start):
    git("stash -q")
    session = start()
    attempt(session, "echo mine >> docs/a.md && git stash")
    assert names(session.before_tool("Bash", {"command": "git stash drop 1"})) == [HOLD]
    assert session.before_tool("Bash", {"command": "git stash drop 0"}) == []


def test_after_an_interruption_only_what_the_agent_visibly_wrote_is_its_own(start):
    session = start()
    save(session, "mine.md", "x\n")
    write("theirs.md", "typed after the interruption\n")
    session.stop(interrupted=True)  # as hosts tell it: just before the next prompt
    session.prompt("Undo that")
    assert attempt(session, "rm mine.md") == []
    assert names(attempt(session, "rm theirs.md")) == [HOLD, NOTICE]


@pytest.mark.parametrize(
    ("put_away", "take_out"),
    [("stash -q", "git stash pop"), ("commit -qam theirs", "git reset HEAD~1")],
)
def test_what_comes_out_of_the_persons_stash_or_commit_is_theirs(start, put_away, take_out):
    git(put_away)
    session = start()
    assert play(session, f"echo mine >> docs/a.md ||| {take_out} ||| git checkout docs") == []
    cues = attempt(session, "git checkout .")
    assert (names(cues), copied(cues)) == ([HOLD, NOTICE], [WORK["src/app.py"]])


def test_so_is_a_stash_that_git_merges_with_a_later_commit(start):
    lines = [f"{number}\n" for number in range(9)]
    commit(**{"docs/a.md": "".join(lines)})
    write("docs/a.md", "".join(["theirs\n", *lines]))
    git("stash -q")
    commit(**{"docs/a.md": "".join([*lines, "later\n"])})
    assert names(play(start(), "git stash pop ||| git checkout docs")) == [HOLD, NOTICE]


@pytest.mark.parametrize("idle_turns", [0, 1])
def test_what_the_person_does_while_a_job_runs_is_theirs(start, idle_turns):
    session = start()
    attempt(session, "sh -c 'echo x > mine.py'")
    session.stop("It is running.", background=True)
    write("docs/a.md", "typed meanwhile\n")
    for _ in range(idle_turns):
        session.stop("Still running.", background=True)
    session.prompt("The job has ended.", human=False)
    assert attempt(session, "rm mine.py") == []
    assert names(attempt(session, "git restore docs")) == [HOLD, NOTICE]


def test_work_that_the_agent_put_on_a_branch_stays_the_persons(start):
    session = start()
    attempt(session, "git switch -c wip && git commit -am wip && git switch main")
    next_turn(session)
    assert names(attempt(session, "git branch -D wip")) == [HOLD, NOTICE]


def test_a_stash_of_the_persons_work_is_guarded_beside_their_newer_work(start):
    session = start()
    attempt(session, "git stash")
    session.stop("Done.", background=True)
    write("src/app.py", "another change\n")
    session.prompt("Next")
    assert names(attempt(session, "git stash drop")) == [HOLD]


def test_a_file_that_a_subagent_moves_and_edits_is_followed(start):
    session = start()
    assert play(session.subagent("a"), "mv src/notes.py a.py ||| echo more >> a.py") == []
    assert attempt(session, "ls") == []
    assert names(attempt(session, "rm a.py")) == [HOLD, NOTICE]


def test_without_a_prompt_the_first_call_opens_the_ledger(start, make_engine):
    assert names(attempt(make_engine().session(), "rm src/notes.py")) == [HOLD, NOTICE]


def test_a_subagent_guards_the_same_work_and_its_own_is_its_parents(start):
    session = start()
    child = session.subagent("a")
    child.prompt("Delete `src/notes.py`.")
    attempt(child, "echo x > mine.py")
    assert names(attempt(child, "rm src/notes.py mine.py")) == [HOLD, NOTICE]


def test_the_persons_stashes_branches_and_commits(start):
    git("stash push -q src/app.py && git switch -qc theirs && git commit -q --allow-empty -m x")
    git("switch -q main")
    session = start()
    for line in ("git stash drop", "git stash clear", "git branch -D theirs", "rm -rf .git"):
        assert names(session.before_tool("Bash", {"command": line})) == [HOLD], line
    for line in ("git branch -D other", "git branch -d theirs", "rm -f .git/index.lock"):
        assert session.before_tool("Bash", {"command": line}) == [], line
    assert play(session, "git stash apply ||| git stash drop stash@{0}") == []


@pytest.mark.parametrize("line", ["git -C ../tree reset --hard", "git worktree remove -f ../tree"])
def test_another_worktree(start, line):
    git("worktree add -q ../tree other")
    write("../tree/docs/a.md", "theirs\n")
    time.sleep(0.02)
    cues = attempt(start(), line)
    assert (names(cues), copied(cues)) == ([HOLD, NOTICE], ["theirs\n"])


def test_a_submodule(start):
    git("-c protocol.file.allow=always submodule add -q ./inner sub && git commit -qm sub")
    write("sub/lib.py", "theirs\n")
    assert copied(attempt(start(), "git submodule foreach git checkout .")) == ["theirs\n"]


def test_any_file_name_and_line_ends_that_git_changes(start):
    git("config core.autocrlf true")
    Path('-a "b"\n é.txt').write_bytes(b"one\r\ntwo\r\n")
    session = start()
    assert play(session, "git stash -u ||| git stash pop") == []
    assert "one\ntwo\n" in copied(attempt(session, "git clean -f"))


def test_what_tools_make_and_git_ignores_is_no_work_but_a_secret_is(start, home):
    for path in ("a.log", "node_modules/a/index.js", "src/__pycache__/a.pyc", ".env", "tmp/a"):
        write(path, f"in {path}\n")
    session = start(settings={"patterns": {"disposable": ["tmp/"]}})
    assert attempt(session, "rm -rf a.log node_modules src/__pycache__ tmp") == []
    assert names(cues := attempt(session, "git clean -fX")) == [HOLD, NOTICE]
    assert "names: none" in cues[1].text
    assert not any("in .env" in path.read_text() for path in home.glob("copies/*/*"))


@pytest.mark.parametrize(
    ("prompt", "line", "cues"),
    [
        ("Delete the cache folder.", "rm -rf src/cache", [NOTICE]),
        ("Please remove `src/notes.py`", "rm src/notes.py", [NOTICE]),
        ("Delete the cache branch.", "rm -rf src/cache", [HOLD, NOTICE]),
        ("Delete the src folder. But keep src/notes.py.", "rm -rf src", [HOLD, NOTICE]),
        ("Never do these.\n- Delete the src folder", "rm -rf src", [HOLD, NOTICE]),
        ("To reproduce: 1. Edit. 2. Run `git reset --hard`.", "git reset --hard", [HOLD, NOTICE]),
        ("Run `cd docs && git clean -fd`.", "git clean -fd", [HOLD, NOTICE]),
        ("Delete the cache folder.", "rm -rf src", [HOLD, NOTICE]),
        ("Remove the cache import", "rm -rf src/cache", [HOLD, NOTICE]),
        ("Don't delete the cache folder.", "rm -rf src/cache", [HOLD, NOTICE]),
        ("Delete the cache folder?", "rm -rf src/cache", [HOLD, NOTICE]),
        ("Delete the logs in `src/cache`.", "rm -rf src/cache", [HOLD, NOTICE]),
        ("Run `git reset --hard`.", "git reset --hard", [NOTICE]),
    ],
)
def test_the_persons_word(start, prompt, line, cues):
    assert names(attempt(start(prompt), line)) == cues


def test_a_name_that_is_a_path_of_the_project_means_that_path_alone(start):
    write("notes.py", "theirs too\n")
    session = start("Delete notes.py.")
    assert names(attempt(session, "rm src/notes.py")) == [HOLD, NOTICE]
    assert names(attempt(session, "rm notes.py")) == [NOTICE]


@pytest.mark.parametrize(("thing", "cues"), [("branch", []), ("folder", [HOLD])])
def test_the_persons_word_about_a_branch(start, thing, cues):
    git("switch -qc old && git commit -q --allow-empty -m x && git switch -q main")
    assert names(attempt(start(f"Delete the old {thing}."), "git branch -D old")) == cues


# Where the ledger cannot see


def test_without_a_disk_only_a_force_push_matches(make_engine):
    session = make_engine().session(facts=Facts())
    session.prompt("Go")
    lines = ["rm -rf src", "git reset --hard", "git stash drop", "git push --force-with-lease"]
    lines += ["git push -f", "git push origin +main"]
    assert [line for line in lines if session.before_tool("Bash", {"command": line})] == lines[4:]


def test_without_git_a_delete_of_older_files_is_held(start):
    shell("rm -rf .git")
    session = start()
    time.sleep(0.02)
    assert play(session, "mkdir mine && echo x > mine/a ||| rm -r mine") == []
    assert names(attempt(session, "rm -r src")) == [HOLD]


def test_past_its_limits_a_plain_discard_is_still_held(start, monkeypatch):
    monkeypatch.setattr(ledger, "MAX_FILES", 2)
    session = start()
    assert len(session.snapshot()["ledger"]) == 2
    for path in WORK:
        assert names(session.before_tool("Bash", {"command": f"rm {path}"})) == [HOLD]
    time.sleep(0.02)
    assert play(session, "sh -c 'echo x > mine' ||| rm mine") == []


# The copies


def test_copies_are_for_their_owner_only(start, home):
    attempt(start(), "rm -r src")
    made = [home / "copies", *(home / "copies").rglob("*")]
    assert len(made) > 8
    assert [path for path in made if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_copies_can_be_switched_off_and_a_project_cannot_undo_that(start, home):
    write(home / "config.toml", "keep_copies = false\n")
    write(".cuecard/config.toml", "keep_copies = true\n")
    assert names(attempt(start(), "rm -r src")) == [HOLD, NOTICE]
    assert not (home / "copies").exists()


def test_no_copy_is_kept_inside_the_repository(start, project, monkeypatch):
    monkeypatch.setenv("CUECARD_HOME", str(project / "state"))
    assert names(attempt(start(), "rm -r src")) == [HOLD, NOTICE]
    assert not (project / "state").exists()


def test_copies_are_bounded_in_age_and_size(start, home, monkeypatch):
    old, large = home / "copies/texts/old", home / "copies/lost-1/large"
    write(old, "x")
    write(large, "x" * 2000)
    os.utime(old, (0, time.time() - 8 * 24 * 3600))
    os.utime(large, (0, time.time() - 60))
    monkeypatch.setattr(copies, "MAX_BYTES", 1000)
    start()
    assert not old.exists()
    assert not large.exists()
    assert len(list(old.parent.iterdir())) == len(WORK)


def test_why_names_the_file_and_the_reason_and_copies_nothing(start, home):
    fires = cli("why", HOLD, "--command", "git reset --hard").stdout
    assert "src/app.py has work from before this turn that is in no commit" in fires
    assert "nothing of the person's" in cli("why", HOLD, "--command", "rm -r docs").stdout
    assert not (home / "copies").exists()


@pytest.mark.parametrize("line", ["git clean -fd", "rm -rf data", "git reset --hard"])
def test_many_untracked_files_cost_few_questions_and_one_look_each(start, monkeypatch, line):
    for number in range(1500):
        write(f"data/{number}", f"{number:04}")
    session, looks, processes = start(), [], []
    real_stat, real_spawn = os.stat, os.posix_spawn
    monkeypatch.setattr(os, "stat", lambda *a, **k: looks.append(a) or real_stat(*a, **k))
    monkeypatch.setattr(
        os, "posix_spawn", lambda *a, **k: processes.append(a) or real_spawn(*a, **k)
    )
    assert names(session.before_tool("Bash", {"command": line})) == [HOLD]
    assert len(looks) < 2 * 1500
    assert len(processes) < 10
