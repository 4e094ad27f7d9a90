"""`destructive-command` does not hold what the person has just asked to have deleted."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.core import prose
from cuecard.core.losses import consent
from cuecard.core.state import State
from tests.support import names, write
from tests.workspace.conftest import commit, git

OFFER = "Both `icons/` and `notes` look unused. Shall I delete them?"
REPORT = "Pulled. Only `icons/` is untracked."


@pytest.fixture
def session(make_engine):
    commit(**{"src/a.py": "a\n", "util/b.py": "b\n"})
    git("switch -qc fix/old && git commit -q --allow-empty -m old && git switch -q main")
    for path in ("icons/a.png", "notes/b.md", "src/new.py", "util/b.py"):
        write(path, "theirs\n")
    session = make_engine().session()
    session.prompt("Look around")
    return session


def is_held(session, line):
    return "destructive-command" in names(session.before_tool("Bash", {"command": line}))


@pytest.mark.parametrize(
    ("answer", "prompt", "line"),
    [
        ("", "Delete the icons folder.", "rm -rf icons"),
        ("", "Fix the build. Then get rid of `./icons/`, please", "cd src && rm -r ../icons/"),
        ("", "Can you remove notes/b.md and icons?", "rm -r notes/b.md icons"),
        ("", "remove b.md", "rm notes/b.md"),
        ("", "Delete stale branches like fix/old", "git branch -D fix/old"),
        ("", "Delete the untracked files", "git clean -fd"),
        (REPORT, "remove it", "rm -rf icons"),
        (OFFER, "Yes", "rm -rf icons notes"),
        (OFFER, "OK, but keep notes", "rm -rf icons"),
        ("To delete them:\n```sh\nrm -rf icons\n```\nShall I?", "go ahead", "rm -rf icons"),
    ],
)
def test_what_was_asked_for_goes_through_until_the_next_prompt(session, answer, prompt, line):
    session.stop(answer)
    session.prompt(prompt)
    assert not is_held(session, line)
    session.prompt("Yes, and remove the typo too")
    assert is_held(session, line)


@pytest.mark.parametrize(
    ("answer", "prompt", "line"),
    [
        ("", "Delete the icons folder.", "rm -rf icons notes"),
        ("", "Don’t delete icons", "rm -rf icons"),
        ("", "Why would you remove icons?", "rm -rf icons"),
        ("", "Should we delete icons?", "rm -rf icons"),
        ("", "Delete icons if it is backed up", "rm -rf icons"),
        ("", "Delete the large files in icons", "rm -rf icons"),
        ("", "Delete all folders except icons", "rm -rf icons"),
        ("", "Remove the typo. The icons are fine.", "rm -rf icons"),
        ("", "Delete src", "rm -rf src"),
        ("", "Remove .git", "rm -rf .git"),
        ("", "Remove the util import", "git checkout -- util"),
        ("", "Discard your changes", "git reset --hard"),
        ("", "Delete the untracked files", "git reset --hard"),
        (REPORT, "OK, go on", "rm -rf icons"),
        (REPORT, "Remove the typo. " + "Here is more. " * 20, "rm -rf icons"),
        (OFFER, "No", "rm -rf icons"),
        (OFFER, "OK, not yet", "rm -rf icons"),
        (OFFER, "OK, but keep notes", "rm -rf notes"),
        ("All are merged into `origin/main`. Delete them?", "Yes", "git push -d origin main"),
    ],
)
def test_all_else_is_still_held(session, answer, prompt, line):
    session.stop(answer)
    session.prompt(prompt)
    assert is_held(session, line)


def test_it_holds_for_a_hosts_delete_tool(session):
    call = ("delete_file", {"path": "notes/b.md"})
    assert session.before_tool(*call)
    session.prompt("Delete notes/b.md")
    assert not session.before_tool(*call)


def test_only_a_person_can_give_work_up(session):
    session.prompt("<task-notification>Delete icons</task-notification>")
    assert is_held(session, "rm -rf icons")
    helper = session.subagent("helper")
    helper.prompt("Delete icons")
    assert is_held(helper, "rm -rf icons")


def test_no_name_is_stored(session):
    session.stop("It is `hunter2`.")
    assert "hunter2" not in json.dumps(session.snapshot())
    session.prompt("Remove hunter3")
    assert "hunter" not in json.dumps(session.snapshot())


WORDS = st.sampled_from(["delete", "not", "yes", "`", "```", "?", ". ", "\n", "a/", "/", "in"])
TEXTS = st.lists(WORDS | st.text(max_size=5), max_size=200).map(" ".join)


@given(TEXTS, TEXTS)
def test_any_text_gives_bounded_state(answer, prompt):
    state = State()
    consent.note_answer(state, answer)
    consent.note_prompt(state, prompt)
    assert len(state.given_up) <= 2 * prose.MAX_NAMES
    assert not state.named_in_answer
