"""When a stop is sent back, and when it goes through."""

import pytest

from cuecard import ToolResult, render
from tests.core.support import bash, begin, edit, rule
from tests.support import names, todos

STOP = {"event": "stop"}
PLAN_OPEN = rule("open", STOP, "${plan}")


def sent_back_after_work(session, **options):
    session.after_tool("work")
    return bool(session.stop("Done.", **options))


def test_the_host_s_word_keeps_the_cap_when_our_text_returns_as_a_prompt():
    session, sent_back = begin(rule(triggers=STOP)), []
    for number in range(5):
        sent_back.append(sent_back_after_work(session, continued=number > 0))
        session.prompt("An echo that nobody would recognise")
    assert sent_back == [True, True, True, False, False]
    assert sent_back_after_work(session)


def test_a_question_frees_only_the_stop_that_follows_it():
    session = begin(rule(triggers=STOP))
    session.after_tool("AskUserQuestion")
    assert session.stop() == []
    assert sent_back_after_work(session)
    session.after_tool("AskUserQuestion")
    session.prompt("The first")
    assert session.stop()


def test_what_a_question_puts_off():
    about_work = {"when": {"seen": {"tool": "work"}}}
    session = begin(
        rule("always", STOP, even_if_asking=True),
        rule("answer", STOP),
        rule("open", STOP, "${plan}", **about_work),
    )
    session.set_plan(todos("pending"))
    session.after_tool("work")
    assert (names(session.stop("Which?")), session.due()) == (["always"], [])
    session = begin(rule("work", STOP, **about_work))
    session.after_tool("work")
    assert (session.stop("Which?"), names(session.prompt("That"))) == ([], ["work"])


@pytest.mark.parametrize(
    ("prompt", "goes_on"),
    [("Continue", True), ("OK, now please go on!", True), ("Don't continue", False), ("Hi", False)],
)
@pytest.mark.parametrize("interrupted", [True, False])
def test_a_plan_that_was_left_sends_back_only_if_it_is_to_go_on(prompt, goes_on, interrupted):
    session = begin(PLAN_OPEN)
    session.set_plan(todos("pending"))
    session.stop(interrupted=interrupted)
    session.prompt("What time is it")
    assert not sent_back_after_work(session)
    session.prompt(prompt)
    assert sent_back_after_work(session) is goes_on
    session.set_plan(todos("in_progress"))
    assert session.stop()


@pytest.mark.parametrize(
    ("prompt", "wants_the_work"),
    [
        ("Just write a plan for the import.", False),
        ("Move us to Postgres. Plan only!", False),
        ("List the steps. Don’t write any code yet", False),
        ("Do not start on it yet.", False),
        ("Think it through. Change nothing yet.", False),
        ("Make a plan for the import.", True),
        ("Just follow the plan.", True),
        ("Don't just plan, do it.", True),
        ("Just make a plan, then carry it out.", True),
        ("There is no code yet. Build it.", True),
        ("The server does not start yet.", True),
        ("The servers don't start yet.", True),
        ("The free plan only allows 3 projects.", True),
        ("Just make a plan for it and carry it out.", True),
        ("Plan only?", True),
        ("Don't change the API.", True),
    ],
)
def test_who_asks_only_for_a_plan_does_not_want_it_carried_out(prompt, wants_the_work):
    session = begin(PLAN_OPEN)
    session.prompt(prompt)
    session.set_plan(todos("pending"))
    assert sent_back_after_work(session) is wants_the_work
    session.after_tool("work")
    session.prompt("Looks good.")
    assert sent_back_after_work(session)


def test_a_changed_plan_or_a_subagent_s_edit_is_something_done():
    session = begin(PLAN_OPEN)
    session.set_plan(todos("pending"))
    assert session.stop()
    session.set_plan(todos("pending"))
    assert not session.stop()
    session.set_plan(todos("in_progress"))
    assert session.stop()
    edit(session.subagent("a"), "x")
    assert session.stop()


@pytest.mark.parametrize(
    ("call", "is_pending"),
    [
        (ToolResult("Bash", {"run_in_background": True}), True),
        (ToolResult("Bash", {"run_in_background": True}, ok=False), False),
        (ToolResult("run_shell_command", {"is_background": True}), True),
        (ToolResult("Bash", {"command": "cat a"}, "Command running in background"), False),
        (ToolResult("Bash", {"command": "cat a"}, "Async agent launched"), False),
        (ToolResult("Agent", {}, "Async agent launched"), True),
        (ToolResult("Agent", {}, "The log says: Async agent launched"), False),
        (ToolResult("Agent", {}, "Spawned successfully.\nThe agent is now running"), True),
        (ToolResult("SendMessage", {}, {"message": "Message sent to ada's inbox"}), True),
        (ToolResult("SendMessage", {}, "Sent"), False),
        (ToolResult("Read", {}, "running in background"), False),
        (ToolResult("Bash", {}, {"running in background": 1}), False),
    ],
)
def test_what_starts_background_work(call, is_pending):
    session = begin(rule(triggers=STOP))
    session.after_tools([call])
    assert bool(session.stop()) is not is_pending


def test_each_piece_of_background_work_ends_with_its_notice():
    session = begin(rule(triggers=STOP))
    session.prompt("<task-notification>")
    for _ in range(2):
        session.after_tool("Bash", {"run_in_background": True})
    for notice in ("<task-notification>", "Another notice", "x" * 28 + "notification>"):
        session.prompt(notice, human=False)
        assert not session.stop()
    session.prompt("<task-notification>", human=False)
    assert session.stop()


@pytest.mark.parametrize(("tool", "later_turns"), [("Bash", 0), ("Agent", 2), ("SendMessage", 2)])
def test_the_person_may_chat_while_another_agent_works(tool, later_turns):
    session, let_go = begin(rule(triggers=STOP)), 0
    args = {"prompt": "Review it", "run_in_background": tool == "Bash"}
    session.after_tool(tool, args, "Async agent launched, and working in the background")
    for _ in range(4):
        session.prompt("Is it still alive?")
        let_go += not session.stop()
    assert let_go == later_turns


def test_who_wrote_a_prompt():
    session = begin(rule(triggers=STOP), rule("p", {"event": "prompt", "message_regex": "^(Hi)?$"}))
    echo = render(session.stop())
    for machine_text in (echo, "Mind r.", "<system-reminder>x</system-reminder>"):
        session.prompt(machine_text)
    assert session.state().turn == 0
    for prompt in ("", "<system-reminder>x</system-reminder>" * 49 + " Hi"):
        assert names(session.prompt(prompt)) == ["p"]
    session.prompt("Mind r.")
    assert session.state().turn == 3


def in_the_next_turn(prompt, answered=True):
    """The agent wrote a plan, worked on it and left it open. Then the person writes."""
    session = begin(PLAN_OPEN)
    session.prompt("Build it.")
    session.set_plan(todos("pending"))
    session.after_tool("work")
    if answered:
        assert session.stop("Which colour?") == []
    session.prompt(prompt)
    return session


@pytest.mark.parametrize("answered", [True, False])
@pytest.mark.parametrize("prompt", ["Stop.", "Halt!", "やめて", "Хватит.", "Don't continue.", ""])
def test_a_person_who_only_talks_does_not_lead_back_to_the_plan(prompt, answered):
    assert in_the_next_turn(prompt, answered).stop("Very well.") == []


@pytest.mark.parametrize("prompt", ["Continue.", "Thanks. Please go on with the plan"])
def test_a_person_who_says_to_go_on_does(prompt):
    assert in_the_next_turn(prompt).stop("Very well.")


@pytest.mark.parametrize(
    ("work", "leads_back"),
    [
        (lambda session: session.after_tool("Read", {"path": "a"}), False),
        (lambda session: bash(session, "git commit -am work"), False),
        (lambda session: edit(session, "a"), True),
        (lambda session: edit(session.subagent("a"), "a"), True),
        (lambda session: session.after_tool("book_flight"), True),
        (lambda session: (bash(session, "ps"), session.after_tool("KillShell")), False),
        (lambda session: bash(session, "git log > /elsewhere/log.txt"), False),
        (lambda session: session.set_plan(todos("in_progress")), True),
    ],
)
def test_so_does_work_but_not_a_look_or_a_chore(work, leads_back):
    session = in_the_next_turn("Warum ist es langsam?")
    work(session)
    assert bool(session.stop()) is leads_back


def test_a_plan_that_a_program_sets_between_turns_is_for_the_next():
    session = in_the_next_turn("Stop.")
    session.stop()
    session.set_plan(todos("pending", "pending"))
    session.prompt("Now the second job.")
    assert session.stop()


@pytest.mark.parametrize(("calls", "is_sent_back"), [(25, True), (26, False)])
def test_a_list_that_the_agent_does_not_keep_sends_nothing_back(calls, is_sent_back):
    session = begin(PLAN_OPEN)
    session.prompt("Build it.")
    session.set_plan(todos("pending"))
    session.after_tools([ToolResult("work")] * calls)
    assert bool(session.stop("Done.")) is is_sent_back


@pytest.mark.parametrize(
    "take_up",
    [lambda s: s.set_plan(todos("pending")), lambda s: s.prompt("Go on.")],
    ids=["the agent", "the person"],
)
def test_such_a_list_counts_again_once_it_is_taken_up(take_up):
    session = in_the_next_turn("Go on.")
    session.after_tools([ToolResult("work")] * 40)
    assert session.stop("Done.") == []
    take_up(session)
    assert session.stop("Done.")


@pytest.mark.parametrize(
    ("statuses", "leads_back"),
    [(("pending", "pending"), False), (("completed", "pending"), True), (("pending",) * 3, True)],
)
def test_to_set_an_item_back_is_not_to_take_the_plan_up(statuses, leads_back):
    session = begin(PLAN_OPEN)
    session.prompt("Build it.")
    session.set_plan(todos("in_progress", "pending"))
    session.prompt("Halt!")
    session.set_plan(todos(*statuses))
    assert bool(session.stop("Very well.")) is leads_back


@pytest.mark.parametrize(
    ("prompt", "leads_back"), [("Stop. Undo that edit.", False), ("Stop the server.", True)]
)
def test_after_a_plain_stop_not_even_an_edit_leads_back(prompt, leads_back):
    session = in_the_next_turn(prompt)
    edit(session, "a")
    assert bool(session.stop("Very well.")) is leads_back
