"""State follows the history."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cuecard
from cuecard import Reminder
from cuecard.follow import journal
from tests.follow.chats import Chat, answer, call, said, user
from tests.support import names, todos

VERIFIED = {"seen": {"tool": "verify", "outcome": "any", "output_regex": "ok"}}
RULES = [
    Reminder("turn", "Turn ${count}!", {"event": "prompt"}),
    Reminder("once", "Once!", {"tool": "lookup"}, once=True),
    Reminder("shrunk", "Shrunk!", {"event": "compact"}),
    Reminder("careful", "Careful!", {"event": "before_tool", "tool": "refund"}),
    Reminder(
        "verify",
        "Verify!",
        {"event": "before_tool", "tool": "change"},
        action="deny",
        unless=[VERIFIED],
    ),
]
PLANS = call("p", "todo", action="create", todos=todos("pending"))
CANCELS = user("Cancel my subscription."), call("v", "verify"), PLANS


@pytest.fixture
def new_chat(make_engine, tmp_path):
    """Each is another worker on one store."""
    store = f"sqlite:///{tmp_path}/state.db"
    return lambda name="chat": Chat(make_engine(RULES, builtins=False, store=store), name)


@pytest.fixture
def chat(new_chat):
    return new_chat()


def is_verified(chat):
    return not chat.session.before_tool("change")


@pytest.mark.parametrize("start", [[], user("Hi.") + answer()], ids=["first", "later"])
def test_an_edit_forgets_its_branch_on_any_worker_and_is_no_compaction(chat, new_chat, start):
    chat.play(*CANCELS, start=start)
    assert is_verified(chat)
    other = new_chat()
    request = other.send(start + user("Change my email."))
    assert said(request) == ["Turn 1!"]
    assert (other.session.plan, other.session.stop("Done.")) == ([], [])
    assert not is_verified(other)


def test_an_edit_keeps_what_came_before_it(chat):
    start = chat.play(*CANCELS, call("1", "lookup")) + answer()
    chat.play(user("One thing."), start=start)
    chat.play(user("Another."), call("2", "lookup"), start=start)
    assert said(chat.last) == ["Turn 1!", "Once!", "Turn 2!"]
    assert is_verified(chat)
    assert chat.session.plan == todos("pending")


def test_a_regenerated_answer_gets_the_same_request_and_is_logged_once(make_engine):
    cues = []
    chat = Chat(make_engine(RULES, builtins=False, on_cue=cues.append))
    history = chat.play(user("Hi."), call("1", "lookup"))
    first = chat.last
    chat.play(PLANS, answer() + user("More."), start=history)
    assert chat.send(history) == first
    assert chat.session.plan == []
    assert names(cues).count("once") == 1


def test_a_retry_undoes_a_hold_that_the_model_never_saw(chat):
    history = chat.play(user("Refund."))
    assert chat.session.before_tool("refund")
    chat.send(history)
    assert chat.session.before_tool("refund")


def test_the_same_call_with_another_result_is_another_branch(chat):
    start = chat.play(user("Hi."))
    chat.play(call("v", "verify"), start=start)
    chat.play(call("v", "verify", "wrong"), start=start)
    assert not is_verified(chat)


def test_a_side_request_disturbs_nothing(chat):
    history = chat.play(*CANCELS)
    before, held = chat.last, cuecard.render(chat.session.before_tool("refund"))
    chat.send(user("Give this chat a title."))
    request = chat.send(history + call("r", "refund", held))
    assert request == before + call("r", "refund", held)
    assert chat.session.before_tool("refund") == []
    assert is_verified(chat)


def test_what_the_program_sets_survives_a_retry_and_an_edit(chat):
    chat.play(user("Hi."))
    chat.session.set_plan(todos("pending"))
    chat.session.mute("turn")
    assert said(chat.send(user("Hello."))) == []
    assert chat.session.plan == todos("pending")


def size_apart_from_digits(document):
    """Each whole number counts as one character, since stored digests differ in length."""
    with_zeros = json.loads(json.dumps(document), parse_int=lambda digits: 0)
    return len(json.dumps(with_zeros))


def test_an_edit_from_long_ago_learns_the_state_anew_and_storage_is_bounded(make_engine):
    chat = Chat(make_engine(RULES, builtins=False))
    start = chat.play(user("Hi."), PLANS) + answer()
    work = [call(str(n), "work", n=n) for n in range(journal.MAX_UNDO + 5)]
    chat.play(user("Go."), call("v", "verify"), *work, start=start)
    assert said(chat.send(start + user("No."))) == ["Turn 1!", "Turn 1!"]
    assert chat.session.plan == todos("pending")
    assert not is_verified(chat)

    sizes = []
    for number in range(100, 160):
        chat.send(start + user(f"Edit {number}."))
        sizes.append(size_apart_from_digits(chat.session.state().notes))
    assert sizes[-1] == sizes[20]


def test_a_repeated_prompt_is_told_from_a_retry_behind_a_window(chat):
    history = user("continue")
    for turn in range(1, 12):
        request = chat.send(history[-7:])
        assert chat.send(history[-7:]) == request
        assert chat.session.state().turn == turn
        history += answer(f"Part {turn}.") + user("continue")


def test_an_edit_that_slides_the_window_back_is_a_branch(chat):
    history = chat.play(user("Hi."))
    for step in (answer("One.") + user("a"), call("v", "verify"), answer("Two.") + user("b")):
        history += step
        chat.send(history[-4:])
    chat.send(history[:2] + user("x"))
    assert not is_verified(chat)
    assert chat.session.state().turn == 2


@pytest.mark.parametrize(
    "shortened",
    [
        user("Summary:\nWe planned."),
        user("Here is a summary of the work so far."),
        user("Wir haben geplant.") + user("Weiter."),
        user("What happened so far.") + answer() + user("Go on."),
        user("Cancel my subscription.") + user("In summary, we planned.") + call("9", "work"),
        [{"role": "system", "content": "Summary of the conversation: a plan."}, *user("Go on.")],
        user("What happened so far.") + PLANS + answer() + user("Go on."),
    ],
)
def test_a_summary_is_a_compaction_and_no_branch(chat, shortened):
    chat.play(*CANCELS)
    request = chat.send(shortened)
    assert said(request).count("Shrunk!") == 1
    assert "☐ Step 1" in str(request)
    assert is_verified(chat)
    assert said(chat.send(shortened + call("10", "work"))) == said(request)


def test_a_program_can_say_that_it_compacted(chat):
    chat.play(*CANCELS)
    chat.session.compacted(deliver=False)
    assert said(chat.send(user("Wir haben geplant."))).count("Shrunk!") == 1
    assert is_verified(chat)


@pytest.mark.parametrize("window", [3, 10, 20, 50])
def test_a_sliding_window_does_not_feed_itself(make_engine, window):
    cues = []
    chat = Chat(make_engine(on_cue=cues.append))
    history = user("Go.")
    for number in range(300):
        history += call(str(number), "Edit", file_path=f"src/m{number}.py")
        chat.send(history[-2 * window :])
    assert "compacted" in names(cues)
    assert len(cues) <= 12
    assert len(chat.session.state().notes["journal"]["entries"]) <= journal.MAX_UNDO + 1


@pytest.mark.parametrize(("calls_a_prompt", "compactions"), [(30, 3), (60, 5)])
def test_large_cuts_are_each_told_unless_they_keep_coming(chat, calls_a_prompt, compactions):
    history = []
    for first in range(0, 360, calls_a_prompt):
        work = [call(str(n), "work", n=n) for n in range(first, first + calls_a_prompt)]
        history = chat.play(user(f"From {first}."), *work, start=history)[-20:] + answer()
    assert chat.session.state().epoch == compactions


def test_a_window_over_results_with_pictures_does_not_feed_itself_either(chat):
    history = chat.play(user("Go."))
    for number in range(50):
        history += call(str(number), "screenshot") + user("")
        chat.send(history[-12:])
    assert chat.session.state().epoch == 1


@pytest.mark.parametrize("kept", [True, False])
def test_a_note_after_each_result_never_traps_a_held_call(chat, kept):
    history = chat.play(user("Refund."), call("1", "work"))
    chat.send(history + user("Be brief, please."))
    history += user("Be brief, please.") * kept
    held = cuecard.render(chat.session.before_tool("refund"))
    chat.send(history + call("2", "refund", held) + user("Be short."))
    assert chat.session.before_tool("refund") == []


def test_a_locked_store_loses_no_event(chat, tmp_path, errors):
    history = chat.play(user("Go."), PLANS, call("1", "lookup"))
    history += call("2", "todo", action="update", todos=todos("completed"))
    with closing(sqlite3.connect(tmp_path / "state.db", isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        assert said(chat.send(history)) == ["Turn 1!", "Once!"]
    assert chat.session.stop("Done.") == []
    assert chat.session.plan == todos("completed")
    chat.send(history + answer() + user("Thanks."))
    assert chat.session.state().calls == 3
    assert "locked" in errors.pop()


STEPS = [
    lambda id: answer(f"Answer {id}.") + user("yes"),
    lambda id: answer(f"Answer {id}.") + user(f"Question {id}."),
    lambda id: call(id, "lookup"),
    lambda id: call(id, "verify"),
    lambda id: call(id, "todo", action="create", todos=[{"content": id, "status": "pending"}]),
]


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from([None, *STEPS])), max_size=8))
def test_any_walk_through_the_branches_ends_as_a_straight_conversation_does(moves):
    engine = cuecard.Engine(RULES, builtins=False, strict=True)
    walker, straight = Chat(engine, "walker"), Chat(engine, "straight")
    paths = [[user("Hi.")]]
    walker.play(*paths[0])
    for number, (back, step) in enumerate(moves):
        path = paths[max(0, len(paths) - 1 - back)] + ([step(str(number))] if step else [])
        walker.play([message for part in path for message in part])
        paths.append(path)
    straight.play(*paths[-1])
    assert walker.last == straight.last
    assert walker.session.plan == straight.session.plan
    assert is_verified(walker) == is_verified(straight)


KEYS = st.sampled_from("abc")
VALUES = st.recursive(st.none() | st.integers(0, 2), lambda inner: st.dictionaries(KEYS, inner))


@given(st.dictionaries(KEYS, VALUES), st.dictionaries(KEYS, VALUES))
def test_a_delta_leads_from_one_state_to_the_other(start, end):
    before = json.dumps(start)
    assert journal.applied(journal.between(start, end), start) == end
    assert json.dumps(start) == before
