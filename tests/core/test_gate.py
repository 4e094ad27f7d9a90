import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard import Engine, Reminder, render
from cuecard.core.text import bare
from tests.support import names, todos


@pytest.fixture
def session(make_engine):
    session = make_engine(builtins=False).session()
    session.prompt("Do it.")
    session.set_plan(todos("pending"))
    return session


def work(session):
    session.after_tool("Grep", {})


def send_backs(session, tries=6):
    return sum(bool(work(session) or session.stop("Done.")) for _ in range(tries))


@pytest.mark.parametrize(
    "answer",
    [
        "Which database should I use?",
        "**Shall I go on?**",
        "Which one?\n\n1. Postgres\n\n2. SQLite\n\n3. Neither\n\nTell me and I will go on.",
        "Should I deploy? I will wait for your word.",
        "Please confirm the target.",
        "どちらを使いますか。",
        "要继续吗",
        "用哪个数据库？请告诉我。",
        "هل أتابع؟",
        "¿Sigo con el despliegue",
        "Να συνεχίσω;",
        "Շարունակե՞մ։",
        "계속할까요",
        "ทำต่อไหม",
    ],
)
def test_a_question_is_let_through_in_any_language(session, answer):
    assert session.stop(answer) == []


@pytest.mark.parametrize(
    "answer",
    [
        "All done.",
        "",
        "See https://example.com/?page=2 for more.",
        "I wrote `a ? b : c` and `empty?`.",
        "Done:\n```ruby\nx.nil?\n```",
        "Why did it fail?\n\nA typo.\n\nIt is fixed.\n\nAll is well.",
        "## What changed?\nThe parser.",
        "Done. Let me know if you need anything else.",
    ],
)
def test_other_answers_are_sent_back(session, answer):
    assert names(session.stop(answer)) == ["plan-open"]


def test_asking_by_tool(session):
    session.after_tool("AskUserQuestion", {})
    assert session.stop("Waiting.") == []


def test_an_interruption_lasts_until_the_person_writes(session):
    assert session.stop("", interrupted=True) == []
    assert send_backs(session) == 0
    session.prompt("Go on.")
    assert send_backs(session) == 3


def test_background_work_spends_no_budget(session):
    assert [session.stop("Waiting.", background=True) for _ in range(5)] == [[]] * 5
    session.after_tool("Bash", {"command": "make", "run_in_background": True})
    assert session.stop("Waiting.") == []
    session.prompt("<task-notification>done</task-notification>")
    assert send_backs(session) == 3


def test_nothing_done_since_the_last_send_back(session):
    assert [bool(session.stop("Done.")) for _ in range(3)] == [True, False, False]
    session.set_plan(todos("in_progress"))
    assert session.stop("Done.")


def test_machine_text_neither_refills_the_gate_nor_fires_prompt_rules(session):
    own = render(session.stop("Done."))
    for text in (
        own,
        bare(own),
        f"<hook_context>x</hook_context>\n\n{bare(own)}",
        "Stop hook feedback: x",
        "<system_instruction>x</system_instruction>\n<system-instruction>y</system-instruction>",
        "<task-notification>x",
    ):
        assert session.prompt(text) == []
    assert session.prompt("A cron job", human=False) == []
    assert send_backs(session) == 2
    assert names(session.prompt("<system-reminder>x</system-reminder><task>Go on</task>")) == [
        "plan"
    ]


def test_switched_off_or_in_a_subagent(make_engine, session):
    for free in (make_engine(settings={"gate": False}).session(), session.subagent("child")):
        free.set_plan(todos("pending"))
        assert free.stop("Done.") == []


ACTS = {
    "work": work,
    "plan": lambda s: s.set_plan(todos("pending") * (len(s.plan) % 2 + 1)),
    "compact": lambda s: s.compacted(),
    "start": lambda s: s.start(),
    "signal": lambda s: s.signal("x"),
    "notice": lambda s: s.prompt("<task-notification>x</task-notification>"),
    "resume": lambda s: s.end(resumable=True),
}


def test_no_sequence_of_events_exceeds_the_cap():
    engine = Engine(Reminder("always", "<note>\nMore ${count}!\n</note>", {"event": "stop"}))
    reached = set()

    @given(
        st.lists(
            st.sampled_from([*ACTS, "work", "work", "echo", "bare echo", "human"]),
            min_size=10,
            max_size=40,
        )
    )
    def check(acts):
        session, sent, last = engine.session(), 0, "<task-notification>"
        session.end()
        for act in acts:
            if act == "human":
                sent, last = 0, "<task-notification>"
                session.prompt("Go on.")
            elif act.endswith("echo"):
                session.prompt(bare(last) if act == "bare echo" else last)
            else:
                ACTS[act](session)
            if cues := session.stop("Done."):
                sent, last = sent + 1, render(cues)
            reached.add(sent)

    check()
    assert max(reached) == 3


@pytest.mark.parametrize(
    ("prompt", "taken_up"),
    [("Drop that. What is 2+2?", False), ("Sorry, please continue.", True), ("go ahead", True)],
)
def test_an_interrupted_plan_is_set_aside_until_it_is_taken_up(session, prompt, taken_up):
    session.stop(interrupted=True)
    assert bool(session.prompt(prompt)) == bool(session.stop("4")) == taken_up
    session.set_plan(session.plan)
    assert session.prompt("And now?")
