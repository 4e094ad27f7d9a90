"""An edit counts however it was made, and a file is the same however it is reached."""

import os

import pytest

from tests.support import names, reminder, write
from tests.workspace.conftest import commit, git, run, save, shell

UNLINTED = """\
triggers: [{event: stop}, {event: before_tool, command: git commit}]
when:
  - seen: {kind: edit, path_pattern: "src/*"}
    since: {command: make lint}
"""


@pytest.fixture(autouse=True)
def sources(repository):
    reminder("unlinted", UNLINTED, "Not linted: ${files}.")
    commit(
        **{
            "src/a.py": "a\n",
            "gen.sh": "echo $$ >> src/a.py; echo b > src/b.py\n",
            "Makefile": "lint:\n\ttrue\n",
            "nothing.sh": "true\n",
        }
    )


def test_a_script_s_edits_are_noticed_at_a_stop(begin):
    session = begin()
    assert run(session, "sh gen.sh") == []
    assert "Not linted: src/a.py, src/b.py." in session.stop("Done.")[0].text


def test_a_script_s_edits_are_noticed_before_a_commit(begin):
    session = begin()
    run(session, "sh gen.sh")
    assert names(run(session, "git commit -am work")) == ["unlinted"]


def test_edits_that_the_same_line_commits_are_noticed(begin):
    session = begin()
    run(session, "sh gen.sh && git add -A && git commit -m work")
    assert names(session.stop("Done.")) == ["unlinted"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["sh gen.sh", "make lint"], []),
        (["sh gen.sh && make lint"], []),
        (["make lint", "sh gen.sh"], ["unlinted"]),
        (["sh gen.sh", "make lint", "sh gen.sh"], ["unlinted"]),
        (["sed -i s/a/b/ src/a.py", "make lint", "sh nothing.sh"], []),
        (["sed -i s/a/b/ src/a.py && make lint"], []),
        (["make lint && sed -i s/a/b/ src/a.py"], ["unlinted"]),
        (["sed -i s/a/b/ src/a.py && false"], ["unlinted"]),
    ],
)
def test_an_edit_takes_its_true_place_in_the_history(begin, lines, expected):
    session = begin()
    for line in lines:
        run(session, line)
    assert names(session.stop("Done.")) == expected


def test_a_late_notice_does_not_end_what_came_after_it(begin):
    front = "triggers: [{event: stop}]\nwhen: {seen: {path_pattern: api.yml}, since: {path_pattern: src/b.py}}"  # noqa: E501
    reminder("unlinted", front)
    for lines, expected in (("ab", []), ("ba", ["unlinted"])):
        session = begin()
        for line in lines:
            run(session, {"a": "echo a >> api.yml", "b": "sh gen.sh"}[line])
        assert names(session.stop("Done.")) == expected


@pytest.mark.parametrize("line", ["sh nothing.sh", "git stash -q && git stash pop"])
def test_what_changed_before_the_prompt_is_not_the_agent_s(begin, line):
    shell("sh gen.sh")
    session = begin()
    run(session, line)
    assert session.stop("Done.") == []


def test_what_a_person_changes_between_calls_is_not_the_agent_s(begin):
    session = begin()
    run(session, "sh nothing.sh")
    shell("sh gen.sh; sleep 0.1")
    run(session, "sh nothing.sh")
    assert session.stop("Done.") == []


@pytest.fixture
def deletions(sources):
    front = "triggers: [{event: stop}]\nwhen: {seen: {kind: delete}}"
    reminder("unlinted", front, "${count}: ${files}")
    commit(**{"drop.sh": "rm -r $1", "src/old/b.py": "b", "src/c.py": "c"})


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("sh drop.sh src/a.py", "1: src/a.py"),
        ("sh drop.sh src/old", "1: src/old/b.py"),
        ("sh drop.sh src/a.py && git commit -qam less", "1: src/a.py"),
        ("rm -r src/old && sh nothing.sh", "1: src/old/"),
    ],
)
def test_a_script_s_deletions_are_noticed_once(deletions, begin, line, found):
    session = begin()
    run(session, line)
    assert session.stop("Done.")[0].text.split("\n")[1] == found


@pytest.mark.parametrize("line", ["sh nothing.sh", "sh gen.sh"])
def test_a_file_deleted_before_the_prompt_is_not_the_script_s(deletions, begin, line):
    shell("rm src/c.py")
    session = begin()
    run(session, line)
    assert session.stop("Done.") == []


def test_a_file_that_is_deleted_and_made_again_is_an_edit(begin):
    session = begin()
    run(session, "rm src/a.py && sh gen.sh")
    assert "Not linted: src/a.py, src/b.py." in session.stop("Done.")[0].text


def test_a_noticed_edit_counts_once_and_fires_no_trigger(begin):
    reminder("by-hand", "triggers: [{kind: edit, path_pattern: src/b.py}]")
    reminder("unlinted", UNLINTED + "    times: 2\n")
    session = begin()
    run(session, "sh gen.sh")
    assert run(session, "git commit -qm nothing") == session.stop("Done.") == session.due() == []


def test_content_fields_see_a_script_s_lines(begin):
    front = "triggers: [{event: stop}]\nwhen: {seen: {added_regex: '(?m)^%s$'}}"
    reminder("unlinted", front % "b", "${files}")
    reminder("kept", front % "a")
    session = begin()
    run(session, "sh gen.sh")
    assert [cue.text.split()[1] for cue in session.stop("Done.")] == ["src/b.py"]


@pytest.mark.parametrize(
    "work", [lambda child: save(child, "src/a.py", "b"), lambda child: run(child, "sh gen.sh")]
)
def test_a_subagent_s_edits_count_for_all_above_it(begin, work):
    parent = begin()
    work(parent.subagent("a").subagent("b"))
    assert names(run(parent, "git commit -am work")) == ["unlinted"]


def test_a_subagent_s_commands_count_for_its_parent(begin):
    parent = begin()
    save(parent, "src/a.py", "b")
    run(parent.subagent("a"), "make lint")
    assert parent.stop("Done.") == []


def test_what_a_subagent_read_its_parent_has_not(begin):
    front = "triggers: [{event: before_tool, kind: edit}]\nunless: {seen: {kind: read}}"
    reminder("docs", front)
    parent = begin()
    run(parent.subagent("a"), "cat Makefile")
    assert save(parent.subagent("a"), "x", "") == []
    assert names(save(parent, "x", "")) == ["docs"]


@pytest.mark.parametrize("worktree", [".claude/worktrees/w", "../sibling"])
def test_a_file_is_the_same_in_a_worktree(begin, worktree):
    git(f"worktree add -q {worktree}")
    reminder("api", "triggers: [{path_pattern: 'src/api/*', exclude_path: '.claude/*'}]")
    session = begin()
    assert names(save(session, os.path.abspath(f"{worktree}/src/api/a.py"), "")) == ["api"]
    assert "Not linted: src/api/a.py." in session.stop("Done.")[0].text


def test_a_script_s_edits_are_noticed_in_a_worktree(begin):
    git("worktree add -q ../sibling")
    session = begin()
    run(session, "cd ../sibling && sh gen.sh")
    assert "Not linted: src/a.py, src/b.py." in session.stop("Done.")[0].text


def test_another_repository_s_file_is_another_file(begin, tmp_path):
    git("init -q ../other")
    session = begin()
    save(session, tmp_path / "other/src/a.py", "")
    assert session.stop("Done.") == []


@pytest.mark.parametrize("path", ["alias.py", "code/a.py", "../door/src/a.py"])
def test_a_file_is_the_same_through_a_link(begin, project, path):
    os.symlink("src/a.py", "alias.py")
    os.symlink("src", "code")
    os.symlink(project, "../door")
    session = begin()
    save(session, path, "b")
    assert "Not linted: src/a.py." in session.stop("Done.")[0].text


def test_a_link_keeps_its_own_name_too(begin):
    write("config/production", "")
    os.symlink("config/production", ".env")
    reminder("env", "triggers: [{kind: read, path_pattern: .env}]")
    assert names(begin().after_tool("Read", {"file_path": os.path.abspath(".env")})) == ["env"]
