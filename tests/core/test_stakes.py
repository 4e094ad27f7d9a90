"""Whose work a call would discard, on a repository that the test describes, and on none."""

import pytest

from cuecard import Engine, ToolResult
from cuecard.core.facts import Facts
from tests.core.support import SECOND, Disk, bash, edit, rule, said

LOSES = rule(triggers={"event": "before_tool", "loses_work": True}, text="${at_stake}")


class Repository(Disk):
    def __init__(self, status):
        super().__init__()
        self.status, self.stashes, self.is_committed = {}, 0, False
        for path, letters in status.items():
            self.change(path, letters)
        self.time += 60 * SECOND

    def change(self, path, letters="??", text="theirs", seconds_later=1):
        self.status[path] = letters
        self.write(path, text, seconds_later)
        while path := path.rpartition("/")[0]:
            self.times.setdefault(path, self.time)

    def unsaved(self, glob, skips):
        files = self.status.items()
        return {
            path: one for path, one in files if glob == "." or f"{path}/".startswith(f"{glob}/")
        }

    def stash_count(self, folder):
        return self.stashes

    def committed_since(self, file, since):
        return self.is_committed and 0 < since <= self.time


def session_on(facts, project="/home/ann/p", reminder=LOSES):
    engine = Engine([reminder], builtins=False, strict=True)
    return engine.session(facts=facts, project=project)


def at_stake(session, line):
    call = ToolResult("Bash", {"command": line})
    return "".join(said(session.rehearse(lambda step: step.before_tool(call))))


STATUS = {
    "d/edited": " M",
    "d/staged": "M ",
    "d/new": "??",
    "d/.env": "!!",
    "d/bin/tool": "!!",
    "d/node_modules/x": "??",
}
ALL = "d/edited, d/staged, d/new, d/.env"


@pytest.mark.parametrize(
    ("line", "lost"),
    [
        ("rm -r d", ALL),
        ("rm d", ""),
        ("rm .", ""),
        ("rm d/new d/.env d/bin/tool d/new", "d/new, d/.env"),
        ("find d -name new -delete", "d/new"),
        ("git reset --hard", "d/edited, d/staged"),
        ("git restore .", "d/edited"),
        ("git checkout d", "d/edited"),
        ("git clean -fd", "d/new"),
        ("git clean -fdX", "d/.env"),
        ("git clean -fd -e new", ""),
        ("git add . && git restore . && git clean -f", ""),
        ("git add -A && git reset --hard", "d/edited, d/staged"),
        ("git add a && git clean -f", "d/new"),
        ("ls . && git clean -f", "d/new"),
        ("git commit -a && git reset --hard", ""),
        ("git commit && git reset --hard", "d/edited, d/staged"),
        ("git add . && git commit && git reset --hard", ""),
        ("git stash && git clean -f", "d/new"),
        ("git stash && git stash pop && git restore .", "d/edited"),
        ("git stash && git stash drop", "stash@{0}"),
        ("git stash && git stash apply && git stash drop", ""),
        ("git stash drop", ""),
        ("git commit && git restore .", "d/edited"),
        ("git branch -D a b c d e f g", "a, b, c, d, e"),
        ("git branch -D a", "a"),
        ("git branch a && git branch -D a", ""),
        ("git merge a && git branch -D a b", "b"),
        ("git switch -c a && git push o :a", ""),
        ("cp -r d/* e && rm -r d", ""),
        ("cp e f d && rm -r d", ALL),
        ("cp -r d e && git restore d", ""),
        ("cp d/edited e && git reset --hard", "d/staged"),
        ("mv d/new box/ && rm -r box", "d/new"),
        ("mv d/new box/ && rm -r other", ""),
        ("mv d/new box/ && rm box", ""),
        ("echo > d/new && rm d/new", "d/new"),
        ("touch d/new && rm d/new", "d/new"),
        ("rm -r d && mkdir d", ALL),
        ("rm -r .git/refs", ".git/refs"),
        ("rm -r .git/hooks .git/refs/a.lock build/x/.git", ""),
        ("rm .git/refs; find .git -name x -delete", ""),
        ("cd /tmp/x; git push -f; git branch -D a", ""),
    ],
)
def test_what_is_at_stake(line, lost):
    assert at_stake(session_on(Repository(STATUS)), line) == lost


@pytest.mark.parametrize(("files", "ending"), [(5, "d/4"), (6, "d/4 and more")])
def test_five_things_are_named(files, ending):
    repository = Repository({f"d/{number}": "??" for number in range(files)})
    assert at_stake(session_on(repository), "rm -r d") == f"d/0, d/1, d/2, d/3, {ending}"


@pytest.mark.parametrize(("before", "lost"), [(199, "d/new"), (200, "")])
def test_200_targets_are_weighed(before, lost):
    assert at_stake(session_on(Repository(STATUS)), f"rm {'x ' * before} d/new") == lost


@pytest.mark.parametrize(
    ("line", "lost"),
    [
        ("rm -r src", "src"),
        ("rm -r .hidden ..", ".hidden, /home/ann"),
        ("rm -r a.txt", ""),
        ("rm src", ""),
        ("rm d/* d/*.py d/*.txt d/a.py", "d/*, d/*.py"),
        ("rm -r old*", "old*"),
        ("rm -r old && mkdir old/a", ""),
        ("rm -r old && mkdir other", "old"),
        ("rm -r old && mv a old", "old"),
        ("rm -r src && mkdir src", "src"),
        ("mkdir -p x && rm -r x", ""),
        ("find . -name '*.py' -delete", "*.py"),
        ("find d -name cases -delete", "cases in d"),
        ("find d -name '*.txt' -o -name node_modules -delete", ""),
        ("git reset --hard", "uncommitted changes"),
        ("git restore d", "changes in d"),
        ("git checkout main", ""),
        ("git clean -f a.txt", "untracked files in a.txt"),
        ("git clean -fX", "ignored files"),
        ("git stash drop", "stash@{0}"),
        ("rm -r /tmp/x build/a", ""),
    ],
)
def test_what_seems_at_stake_without_a_disk(line, lost):
    assert at_stake(session_on(Facts()), line) == lost


@pytest.mark.parametrize(
    ("project", "path", "is_work"),
    [
        ("/tmp/work/p", "/tmp/work/other", True),
        ("/tmp/work/p", "/tmp/work", True),
        ("/tmp/work/p", "/tmp/scratch", False),
        ("/home/build/p", "/home/build/other", True),
    ],
)
def test_a_project_s_neighbours_are_no_scratch_files(project, path, is_work):
    assert bool(at_stake(session_on(Facts(), project), f"rm -r {path}")) is is_work


@pytest.mark.parametrize(
    ("earlier", "output", "ok", "line", "is_held"),
    [
        ("mkdir src", "", True, "rm -r src", False),
        ("mkdir src", "", False, "rm -r src", True),
        ("mkdir -p x", "exists", True, "rm -r x", False),
        ("mkdir x && make", "", False, "rm -r x", False),
        ("mkdir x", "File exists", False, "rm -r x", True),
        ("sed -i 1d x/a; mkdir -p x", "", True, "rm -r x", True),
        ("npx create-app x", "", True, "rm -r x", False),
        ("mkdir x; mv src x/", "", True, "rm -r x", True),
        ("mkdir x y; mv y x/", "", True, "rm -r x", False),
        ("mkdir x; mv src x/", "", True, "rm -r build", False),
        ("mkdir x; mv x y", "", True, "rm -r y", False),
        ("echo > x", "", True, "rm -r x", False),
        ("echo > x", "The file has been updated", True, "rm -r x", True),
        ("echo > x", "Overwrote x", True, "rm -r x", True),
        ("echo >> x", "", True, "rm -r x", True),
        ("echo >> x1", "", True, "rm -r x*", False),
        ("sed -i 1d x", "", True, "git restore x", False),
        ("sed -i 1d x", "", False, "git restore x", True),
        ("sed -i 1d x && make", "", False, "git restore x", False),
        ("cat x", "", True, "git restore x", True),
        ("black .", "", True, "git restore a.py", False),
        ("black .", "", True, "git restore .env", True),
        ("black .", "", True, "git restore *.py", True),
        ("black .", "", True, "git clean -f a.py", True),
        ("ls", "", True, "git restore a.py", True),
        ("git stash", "", True, "git stash drop", False),
        ("git stash", "", True, "git stash clear", True),
        ("git stash", "No local changes to save", True, "git stash drop", True),
        ("git stash list", "", True, "git stash drop", True),
        ("git stash; git stash drop", "", True, "git stash drop", True),
        ("git stash; git stash pop", "", True, "git stash drop", True),
        ("git stash pop", "CONFLICT", False, "git stash drop", False),
        ("git branch a", "", True, "git branch -D a", False),
        ("git branch a", "a already exists", False, "git branch -D a", True),
        ("mkdir " + "x" * 300, "", True, "rm -r " + "x" * 300, False),
        ("mkdir " + "x" * 301, "", True, "rm -r " + "x" * 301, True),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_earlier_calls_show_to_be_the_agent_s(earlier, output, ok, line, is_held):
    session = session_on(Facts())
    bash(session, earlier, output, ok)
    assert bool(at_stake(session, line)) is is_held


def test_the_last_128_paths_are_remembered():
    session = session_on(Facts())
    for line in ("mkdir first second", "mkdir " + " ".join(map(str, range(127)))):
        bash(session, line)
    assert at_stake(session, "rm -r first second") == "first"


@pytest.mark.parametrize(("stashes", "lost"), [(1, ""), (2, "stash@{*}")])
def test_the_agent_may_clear_its_own_stash(stashes, lost):
    session = session_on(repository := Repository({}))
    bash(session, "git stash")
    repository.stashes = stashes
    assert at_stake(session, "git stash clear") == lost


def by_agent(session, repository, path, letters=" M"):
    session.before_tool("Edit", {"file_path": path})
    repository.change(path, letters, "mine")
    edit(session, path)


@pytest.mark.parametrize(
    ("before", "is_committed", "lost"),
    [("saved", False, ""), ("\ufeffsaved\r\n", False, ""), ("new", False, "a"), ("new", True, "")],
)
def test_a_file_that_the_agent_edited_may_hold_earlier_work(before, is_committed, lost):
    session = session_on(repository := Repository({}))
    repository.write("a", before)
    repository.in_last_commit["a"], repository.is_committed = "saved", is_committed
    by_agent(session, repository, "a")
    by_agent(session, repository, "a")
    assert at_stake(session, "git restore .") == lost


@pytest.mark.parametrize(("seconds", "lost"), [(2, ""), (2.002, "a")])
@pytest.mark.parametrize("edits_again", [False, True])
def test_a_change_after_two_seconds_is_a_person_s(seconds, lost, edits_again):
    session = session_on(repository := Repository({}))
    by_agent(session, repository, "a", "??")
    repository.change("a", seconds_later=seconds)
    if edits_again:
        by_agent(session, repository, "a", "??")
    assert at_stake(session, "rm a") == lost


@pytest.mark.parametrize("later_runs", [0, 64])
def test_a_change_by_the_agent_s_script_is_not(later_runs):
    session = session_on(repository := Repository({}))
    by_agent(session, repository, "a", "??")
    repository.time += 10 * SECOND
    repository.run(session, "black .", "a")
    for _ in range(later_runs):
        repository.run(session, "make")
    assert at_stake(session, "rm a") == ""


@pytest.mark.parametrize(
    ("line", "milliseconds", "folder_changed", "lost"),
    [
        ("make", -5, True, ""),
        ("make", -6, True, "d/a"),
        ("make", 1000, True, ""),
        ("make", 1001, True, "d/a"),
        ("make", 0, False, "d/a"),
        ("git stash pop", 0, True, "d/a"),
    ],
)
@pytest.mark.parametrize("by_subagent", [False, True])
def test_a_file_that_appears_while_a_script_runs(
    line, milliseconds, folder_changed, lost, by_subagent
):
    session = session_on(repository := Repository({"d/a": "??"}))
    written = repository.time + milliseconds * SECOND // 1000
    repository.run(session.subagent("a") if by_subagent else session, line)
    repository.times |= dict.fromkeys(["d/a", "d"] if folder_changed else ["d/a"], written)
    assert at_stake(session, "rm d/a") == lost


@pytest.mark.parametrize(("existed", "lost"), [(False, ""), (True, "d/a")])
def test_the_disk_tells_whether_a_folder_is_new(existed, lost):
    session = session_on(repository := Repository({"d/a": "??"} if existed else {}))
    repository.run(session, "mkdir -p d")
    repository.change("d/a")
    assert at_stake(session, "rm -r d") == lost


@pytest.mark.parametrize(("line", "lost"), [("./gen", ""), ("black .", "a.py"), ("ls", "a.py")])
def test_to_undo_a_script_by_name_is_deliberate_unless_work_was_seen_there(line, lost):
    session = session_on(repository := Repository({"a.py": " M"}))
    repository.run(session, line, "a.py")
    assert at_stake(session, "git restore a.py") == lost


def test_to_undo_a_build_of_a_file_without_an_extension_is_deliberate():
    session = session_on(repository := Repository({"tool": " M"}))
    repository.run(session, "go build", "tool")
    assert at_stake(session, "git restore tool") == ""


def test_a_scratch_clone_may_push_to_the_real_remote():
    repository = Repository({})
    repository.branch = lambda folder: "main"
    assert at_stake(session_on(repository), "cd /tmp/x; git push -f o") == "o"


def test_a_host_s_own_delete_tool():
    session = session_on(Repository(STATUS))
    assert said(session.before_tool("delete_file", {"paths": ["d/new", "saved"]})) == ["d/new"]


@pytest.mark.parametrize(
    ("call", "lost"),
    [
        (ToolResult("Bash", {"command": "mv a b"}), "b"),
        (ToolResult("Bash", {"command": "git mv a b"}), "b"),
        (ToolResult("move_file", {"source": "a", "destination": "b"}), "b"),
        (ToolResult("Bash", {"command": "cp a b"}), ""),
        (ToolResult("Bash", {"command": "touch b"}), ""),
    ],
)
def test_a_file_that_was_only_moved_is_still_its_author_s(call, lost):
    session = session_on(repository := Repository({"a": "??"}))
    session.before_tool(call.tool, call.args)
    session.after_tools([call])
    repository.change("b")
    assert at_stake(session, "rm b") == lost


def test_a_subagent_knows_what_its_parent_made_and_ran():
    session = session_on(repository := Repository({"d/a": "??"}))
    repository.run(session, "make", "d/a", "d")
    by_agent(session, repository, "b", "??")
    assert session.subagent("a").before_tool("Bash", {"command": "rm d/a b"}) == []


def test_the_field_can_ask_for_the_opposite_or_about_one_command():
    def reminder(**fields):
        return rule(triggers={"event": "before_tool", **fields})

    safe = session_on(Facts(), reminder=reminder(loses_work=False))
    assert [bool(at_stake(safe, x)) for x in ("ls", "rm a", "rm -r src")] == [True, True, False]
    only_git = session_on(Facts(), reminder=reminder(loses_work=True, command="git"))
    assert not at_stake(only_git, "git status; rm -r src")
    (cue,) = session_on(Facts()).before_tool("Bash", {"command": "ls; rm -r src"})
    assert cue.matched == ["rm -r src"]
