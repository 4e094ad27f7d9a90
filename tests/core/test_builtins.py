import hashlib
from pathlib import Path

import pytest

from cuecard import Engine, migrations, places, render
from cuecard.evidence.examples import failed_examples
from cuecard.evidence.replay import replays
from cuecard.loading.fields import CATEGORIES
from cuecard.loading.lint import lint
from tests.support import names, todos

BUILTINS = sorted(path.stem for path in Path(places.BUILTIN).glob("*.md"))


@pytest.fixture
def session(make_engine):
    return make_engine().session(todo_tool=True)


@pytest.mark.parametrize("name", BUILTINS)
def test_each_is_gentle_and_passes_its_examples(name, project):
    assembly = Engine().library.assembly()
    reminder = next(item.reminder for item in assembly.listed if item.reminder.name == name)
    assert assembly.problems == []
    assert reminder.fields["category"] in CATEGORIES
    assert set(reminder.fields["examples"]) == {"fires", "silent"}
    problems = [
        *lint(reminder, assembly.book.named(name), assembly.patterns),
        *failed_examples(reminder, assembly, str(project)),
    ]
    assert list(map(str, problems)) == []


def test_counts_stored_in_earlier_formats_reach_the_rewritten_clauses():
    book = Engine().rulebook()
    keys = [
        book.named(name).when[0].key for name in ("untested-changes", "failing-tests", "lock-file")
    ]
    assert keys == list(migrations._REWORDED_IN_2.values())
    assert book.named("untested-changes").unless[0].key == "20caedf2f98e"  # as format 2 has it


def test_two_hundred_edits_give_one_reminder(session):
    cues = [
        cue for n in range(200) for cue in session.after_tool("write_file", {"path": f"{n}.py"})
    ]
    assert names(cues).count("test-reminder") == 1
    assert names(cues).count("no-plan") == 1


def test_only_one_reminder_speaks_of_tests_at_a_stop(session):
    session.after_tool("Edit", {"path": "a.py"})
    session.after_tool("Bash", {"command": "pytest"}, ok=False)
    assert names(session.stop("Done.")) == ["failing-tests"]
    session.after_tool("Edit", {"path": "a.py"})
    assert names(session.stop("Done.")) == ["untested-changes"]


def test_a_failed_edit_or_a_docs_edit_asks_for_no_tests(session):
    assert names(session.after_tool("Edit", {"path": "a.py"}, "", ok=False)) == ["edit-failed"]
    assert session.after_tool("Write", {"path": "README.md"}) == session.stop("Done.") == []


def test_finishing_the_plan_suggests_verifying_once(session):
    session.after_tool("TodoWrite", {"todos": todos("pending")})
    finished = [
        names(session.after_tool("TodoWrite", {"todos": todos("completed")})) for _ in range(2)
    ]
    assert finished == [["plan-done"], []]


def test_a_key_is_never_repeated(session):
    key = "ghp_" + hashlib.sha256(b"any").hexdigest()[:36]
    text = render(session.after_tool("Bash", {"command": f"echo {key} > deploy.yml"}))
    assert "seems to contain a key" in text
    assert key not in text


def test_quiet_on_real_sessions(shared, make_engine):
    results = [
        one
        for path in shared.glob("transcripts/*/*")
        for one in replays(str(path), make_engine(), print)
    ]
    cues = [cue for result in results for _, cue in result.cues() if not cue.shows_plan]
    hundreds = sum(result.tool_calls for result in results) / 100
    assert 1 < len(cues) / hundreds <= 3.5
    assert len(render(cues)) / hundreds <= 2500


def test_the_folders_above_a_project_may_be_called_anything(make_engine):
    root = "/scratch/secret/build/vendor/app"
    session = make_engine().session(project=root)
    assert session.after_tool("Read", {"path": f"{root}/notes.txt"}) == []
    assert names(session.after_tool("Edit", {"path": f"{root}/a.py"})) == ["test-reminder"]
