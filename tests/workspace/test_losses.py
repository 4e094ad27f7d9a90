"""`destructive-command` holds what would lose work for good, and nothing else."""

import os
import shutil
import time

import pytest

from cuecard.core.calls.reading import call_event
from cuecard.core.facts import Facts
from cuecard.core.losses import origins
from cuecard.evidence.status import RecordedStatus
from tests.support import write
from tests.workspace.conftest import commit, git, run, save, shell

SWEEPING = r"""
rm -rf src
rm -R ./src/
sudo /bin/rm src --recursive
(cd build && make); rm -rf src
cd build; cd -; rm -rf src
cd build && rm -rf ../src
mkdir -p src && rm -rf src
rm -rf src && mkdir src
rm -rf {build,src}
D=src; rm -rf "$D"
for d in build src; do rm -rf $d; done
rm -rf *
rm -rf .
rm -rf .git
rm src/*
rm src/*.py
bash -c 'rm -rf src'
find src -type f -delete
find . -name '*.py' -exec rm {} +
find . -mindepth 1 -maxdepth 1 ! -name .git -exec rm -rf {} +
find src -print0 | xargs -0 rm -f
find src -type f | while read f; do rm "$f"; done
rm $(find src -name '*.py')
rm -rf $(ls)
rm -rf "$(git rev-parse --show-toplevel)/src"
fd -e py . src -x rm
git ls-files src | xargs rm
npx rimraf src
npx shx rm -rf src
rsync -a --delete empty/ src/
python -c "import shutil; shutil.rmtree('src')"
Remove-Item -Recurse -Force src
Get-ChildItem src | ForEach-Object { Remove-Item $_ -Recurse }
cmd /c rd /s /q src
mkdir junk && mv src junk/ && rm -rf junk
git reset --hard
git -C src reset HEAD --hard
git restore .
git checkout -- .
git checkout src/a.py
git checkout HEAD src
git checkout -f main
git switch --discard-changes main
git checkout-index -a -f
git diff --name-only | xargs git checkout --
git restore $(git diff --name-only)
git add src && git checkout HEAD src
git stash push src && git stash pop && git restore src
git stash push src && rm -rf src
git read-tree --reset -u HEAD
git rm -rf src
git clean -f
git diff --stat > x && git restore .
git add -A && git reset --hard
git clean -d --force
git clean -xfd src
git stash && git clean -fd
git stash && git stash drop
git stash drop
git stash clear
git branch -D theirs
rtk git push --force
git push origin +main
git reflog expire --expire=now --all
""".strip().split("\n")

HARMLESS = r"""
git commit -m "ban git push --force here" && git push -u origin feature/x
git push --force-with-lease
git push -f --dry-run
git clean -nfd
git reset --soft HEAD~1
git restore --staged .
git checkout main
git checkout -b fix main
git checkout --theirs src/a.py
git rm -rf --cached src
git branch -d theirs
git checkout -B fresh && git checkout main && git branch -D fresh
git worktree remove -f .claude/worktrees/agent-a1 && git branch -D worktree-agent-a1
git branch -d done && git push origin --delete done
git checkout HEAD~3 -- docs/lost.md
rm -rf web/app-dist ~/.claude/teams/review ~/.claude/tasks/review
git branch kept theirs && git branch -D theirs
git push origin theirs && git branch -D theirs
git add -u && git commit -m x && git reset --hard
git stash && git reset --hard
git stash -u && git clean -fd
git add -A && git commit -m x && git reset --hard
git stash apply && git stash drop
rm -rf build node_modules src/__pycache__ *.egg-info
cd build && rm -rf *
rm -rf /tmp/scratch-1 "$TMPDIR/x"
d=$(mktemp -d); cd "$d"; git reset --hard; rm -rf "$d"
mkdir repro && touch repro/a && rm -rf repro
rm -rf repro && mkdir -p repro/a
cp -r src ../kept && rm -rf src
tar czf ../kept.tgz src && rm -rf src
git diff > ../kept.patch && git checkout -- .
git add src && git commit -m x && rm -rf src
git add -A && git commit -m x && rm -rf src
git stash -u && rm -rf src
git stash push -m wip src/a.py && git checkout src/a.py
cp src/a.py /tmp/a.py && git checkout src/a.py
git diff src > ../kept.patch && git restore src
git add src && git commit -m x && git checkout HEAD src
git tag -d old && git push origin :refs/tags/old && git push -d origin v1.2.0
find . -regex '.*\.pyc' -delete
find . -type f -size 0 -delete
find . -name '*~' -delete
rm -rf "$WORK" "$WORK/first"
rm -rf ~/.npm/_npx ~/Library/Caches/tool /var/lib/apt/lists/*
rm -ri src
find . -name node_modules -prune -exec rm -rf {} +
rm -Force a.txt
rm -rf a.txt
rm -f .git/index.lock
Remove-Item -Recurse src -WhatIf
find . -name '*.pyc' -delete
find . -type d -name __pycache__ | xargs rm -rf
find . -type d -empty -delete
docker compose exec web rm -rf src
grep -r "rm -rf src" .
rm --help -r src
""".strip().split("\n")


@pytest.fixture
def session(make_engine):
    commit(**{"src/a.py": "a\n", "lib/b.py": "b\n", "a.txt": "a", ".gitignore": "build\ndata\n"})
    session = make_engine().session()
    session.prompt("Do the work")
    return session


def by_person(path, text="theirs\n", seconds=-60):
    write(path, text)
    os.utime(path, (time.time() + seconds,) * 2)


def held(session, line):
    session.prompt("Go on")  # a repeat within a turn goes through
    cues = session.before_tool("Bash", {"command": line})
    return [cue.text for cue in cues if cue.name == "destructive-command"]


def wrongly_judged(session):
    missed = [line for line in SWEEPING if not held(session, line)]
    return missed, [line for line in HARMLESS if held(session, line)]


def test_every_spelling_with_work_at_stake(session):
    git("switch -qc theirs && git commit -q --allow-empty -m theirs && git switch -q main")
    write("src/a.py", "stashed\n")
    git("stash -q")
    for path in ("src/a.py", "src/new.py", "build/x", "src/__pycache__/a.pyc", "a.txt~"):
        by_person(path)
    assert wrongly_judged(session) == ([], [])


def test_every_spelling_without_git(session):
    shutil.rmtree(".git")
    assert wrongly_judged(session) == ([], [])


def test_every_spelling_in_a_replay(session):
    assert wrongly_judged(session.engine.session("replay", facts=Facts())) == ([], [])


def test_what_git_can_bring_back_is_no_loss(session):
    git("branch theirs")
    still_held = [line for line in SWEEPING if held(session, line)]
    assert still_held == ["rm -rf .", "rm -rf .git", *SWEEPING[-3:]]


def test_the_cue_names_what_is_at_stake(session):
    by_person("src/new.py")
    by_person("lib/b.py")
    assert "good: src/new.py. " in held(session, "rm -rf src")[0]
    assert "good: lib/b.py. " in held(session, "cd src && git reset --hard")[0]
    assert held(session, "rm src/new.py")
    assert session.before_tool("Delete", {"path": "src/new.py"})
    assert not held(session, "cd src && git checkout -- .")
    git("add lib")
    assert not held(session, "git restore lib")
    assert held(session, "git restore --staged --worktree lib")


def test_ignored_files_may_be_work(session):
    by_person("data/raw/results.csv")
    assert all(held(session, line) for line in ("rm -rf data/raw", "git clean -fdx"))
    assert not held(session, "git clean -fd")


@pytest.mark.parametrize(
    ("files", "is_work"),
    [
        ("env/pyvenv.cfg env/lib/cacert.pem", False),
        ("apidocs/index.html apidocs/logo.png", False),
        (".stack-work/install/a", False),
        ("cdk.out/manifest.json", False),
        ("es/index.js es/index.d.ts", False),
        ("wheelhouse/a.whl", False),
        ("public/assets/app.css", False),
        ("vendor/lib/data/test.key", False),
        ("public/uploads/index.html public/uploads/a.png", True),
        (".wrangler/state/d1.sqlite", True),
        (".vscode/settings.json", True),
        ("experiments/one.json", True),
    ],
)
def test_an_ignored_folder_is_a_tool_s_or_a_person_s(session, files, is_work):
    folder = files.partition("/")[0]
    commit(**{".gitignore": folder})
    for path in files.split():
        by_person(path)
    assert bool(held(session, f"rm -rf {folder}")) is is_work


def test_a_lock_file_can_be_made_again(session):
    commit(**{"go.sum": "a", "package-lock.json": "a"})
    for path in ("go.sum", "package-lock.json", "Gemfile.lock"):
        by_person(path)
    assert not held(session, "rm go.sum Gemfile.lock && git checkout package-lock.json")


def test_what_the_agent_s_test_run_leaves_is_no_loss(session):
    commit(Makefile="test:\n\techo ok > report.xml\n")
    run(session, "make test")
    assert not held(session, "rm report.xml")


@pytest.mark.parametrize("path", ["repro/a.py", "repro/notes.md"])
@pytest.mark.parametrize("edits_again", [False, True])
def test_a_person_s_edit_in_the_agent_s_folder_is_theirs(session, path, edits_again):
    run(session, "mkdir repro")
    save(session, "repro/a.py", "mine")
    by_person(path, seconds=60)
    save(session, path if edits_again else "repro/b.py", "mine")
    assert f"good: {path}. " in held(session, "rm -rf repro")[0]


def test_what_a_tool_may_have_left_in_the_agent_s_folder_is_no_loss(session):
    run(session, "mkdir repro")
    by_person("repro/screenshot.png", seconds=60)
    assert not held(session, "rm -rf repro")
    run(session, "sh -c true & make -v")
    by_person("repro/routes.ts", seconds=60)
    assert not held(session, "rm -rf repro")


def test_what_the_agent_made_is_no_loss(session):
    for line in ("mkdir repro", "echo x > repro/a", "sh -c 'install -D a.txt made/by/script'"):
        assert run(session, line) == []
    save(session, "notes/today/plan.md", "mine")
    save(session, "src/a.py", "mine")
    assert run(session, "sed -i s/b/c/ lib/b.py && git branch mine") == []
    lines = ("rm -rf repro made notes", "git reset --hard", "git clean -fd", "git branch -D mine")
    assert [line for line in lines if held(session, line)] == []


def test_a_persons_work_stays_theirs_when_the_agent_touches_it(session):
    for path in ("src/a.py", "drafts/one.md", "loose/two.md"):
        by_person(path)
    os.utime("drafts", (1, 1))
    save(session, "src/a.py", "theirs\nand mine\n")
    for line in ("mkdir -p drafts", "sh -c 'truncate -s 3 drafts/one.md'", "mkdir box"):
        run(session, line)
    run(session, "mv loose box/")
    assert all(held(session, line) for line in ("git restore src", "rm -r drafts", "rm -r box"))
    run(session, "git commit -qam both")
    save(session, "src/a.py", "only mine")
    assert not held(session, "git restore src")


def test_a_persons_later_edit_makes_it_theirs(session):
    save(session, "src/a.py", "mine")
    by_person("src/a.py", seconds=60)
    assert held(session, "git restore .")


def test_subagents_and_their_parent_share_what_they_made(session):
    run(session, "mkdir first && echo x > first/a")
    child = session.subagent("child")
    run(child, "mkdir second && echo x > second/a")
    assert not held(child, "rm -rf first")
    assert not held(session, "rm -rf second")


def test_a_replay_knows_what_was_made_from_the_calls(session):
    replay = session.engine.session("replay", facts=Facts())
    for line in ("mkdir -p repro/a", "git clone https://example.com/x/tool.git", "mkdir -p src"):
        replay.after_tool("Bash", {"command": line})
    replay.after_tool("Bash", {"command": "mkdir old"}, "mkdir: old: File exists", ok=False)
    replay.after_tool("Edit", {"file_path": "src/a.py"})
    assert not held(replay, "rm -rf repro/a tool; git checkout src/a.py")
    assert all(held(replay, line) for line in ("rm -rf src", "rm -rf old", "git reset --hard"))


def test_what_is_remembered_is_bounded(session):
    for number in range(3):
        line = "mkdir " + " ".join(f"d{number}-{n}" for n in range(100))
        session.after_tool("Bash", {"command": line})
    assert len(session.snapshot()["made"]) == origins.MAX_PATHS


def test_to_undo_a_formatter_by_name_is_no_loss(session):
    run(session, "sh -c 'truncate -s 1 lib/b.py'")
    assert not held(session, "git checkout lib/b.py")
    assert held(session, "git checkout .")  # nobody knows what it held before the script ran


def test_a_formatters_changes_may_all_be_undone_but_not_a_persons_under_them(session):
    write("Makefile", "fmt:\n\techo tidy >> $(FILE)\n")
    commit()
    run(session, "make fmt FILE=lib/b.py")
    run(session, "git stash && git stash pop")
    assert not held(session, "git checkout .")
    by_person("src/a.py")
    run(session, "make fmt FILE=src/a.py")
    assert "good: src/a.py. " in held(session, "git checkout .")[0]
    assert held(session, "git checkout src/a.py")


@pytest.mark.parametrize("line", ["merge other", "cherry-pick -n other", "checkout other -- ."])
def test_what_the_agent_took_from_other_commits_is_no_loss(session, line):
    git("switch -qc other")
    commit(**{"src/a.py": "other\n", "src/added.py": "other\n"})
    git("switch -q main")
    commit(**{"src/a.py": "main\n"})
    assert run(session, f"git {line}") == []
    assert shell("git status --short").stdout
    assert not held(session, "git reset --hard")
    by_person("lib/b.py")
    assert held(session, "git reset --hard")


def test_what_comes_out_of_a_persons_stash_is_theirs(session):
    by_person("src/a.py")
    git("stash -q")
    run(session, "git stash pop")
    assert held(session, "git reset --hard")


def test_a_branch_whose_pull_request_the_agent_merged_is_no_loss(session):
    git("switch -qc theirs && git commit -q --allow-empty -m theirs")
    session.after_tool("Bash", {"command": "gh pr merge --squash"}, "not mergeable", ok=False)
    assert held(session, "git switch main && git branch -D theirs")
    session.after_tool("Bash", {"command": "gh pr merge --squash"}, "", ok=True)
    assert not held(session, "git switch main && git branch -D theirs")


def test_git_clean_enters_new_folders_only_when_told_to(session):
    by_person("drafts/old/one.md")
    assert not held(session, "git clean -f")
    assert all(held(session, line) for line in ("git clean -fd", "git clean -f drafts"))


def test_a_folder_outside_the_project_is_held_only_if_it_is_there(session, project):
    assert not held(session, "rm -rf ~/drafts ../drafts")
    by_person(project.parent / "drafts/one.md")
    assert held(session, "rm -rf ../drafts")
    assert held(session, "rm -rf $UNSET/*")


def test_a_replay_knows_a_folder_that_was_made_and_filled_in_one_line(session):
    replay = session.engine.session("replay", facts=Facts())
    replay.after_tool("Bash", {"command": "mkdir -p ~/trial && echo x > ~/trial/a"})
    assert not held(replay, "rm -rf ~/trial")


@pytest.mark.parametrize(("said", "is_held"), [("", False), ("Applied autostash.\n", True)])
def test_a_replay_knows_that_a_rebase_leaves_no_changes(session, said, is_held):
    replay = session.engine.session("replay", facts=Facts())
    replay.after_tool("Bash", {"command": "git rebase main"}, said + "Successfully rebased")
    assert bool(held(replay, "git reset --hard main")) == is_held


def test_a_trip_through_the_stash_does_not_make_a_persons_work_the_agents(session):
    by_person("src/a.py")
    by_person("src/new.py")
    run(session, "git stash -u && git stash pop")
    assert all(held(session, line) for line in ("git checkout src/a.py", "git clean -f"))


def test_only_what_a_command_reaches_counts(session):
    git("worktree add -q nested")
    for path in ("lib/b.py", "src/new.py", "nested/new.md"):
        by_person(path)
    reaching = ("git checkout lib", "git restore '*.py'", "git worktree remove -f nested")
    reaching += ("git stash push src && git reset --hard", "git push origin --delete unfetched")
    assert [line for line in reaching if not held(session, line)] == []
    sparing = ("git clean -fd -e new.py", "find . -maxdepth 1 -name '*.py' -delete")
    sparing += ("git restore '*.md'", "find nested -name '*.py' -delete")
    assert [line for line in sparing if held(session, line)] == []


@pytest.mark.parametrize("line", ["echo x > t && mv t {}", "touch {}", "cp a.txt {}"])
def test_however_the_agent_writes_a_file_what_it_held_before_decides(session, line):
    by_person("lib/b.py")
    for path in ("src/a.py", "lib/b.py"):
        run(session, line.format(path))
    assert not held(session, "git restore src")
    assert held(session, "git restore lib")


@pytest.mark.parametrize("line", ["git status", "git status --short", "git log -1; git status -sb"])
def test_a_replay_learns_from_git_status_what_was_not_committed(session, line):
    def recorded():
        event = call_event("after_tool", "Bash", {"command": line}, {}, "/p", "/p")
        event.output = shell(line).stdout.strip()
        status.saw(event)

    status = RecordedStatus()
    assert status.unsaved("src") is None
    by_person("src/a.py")
    by_person("drafts/old/one.md")
    recorded()
    write("lib/b.py", "the agent's, since it comes later")
    recorded()
    assert status.unsaved(".") == {"src/a.py": " M", "drafts": "??"}
    assert status.unsaved("drafts/old") == {"drafts/old": "??"}
    assert status.unsaved("lib") == {}
