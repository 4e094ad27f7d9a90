"""What the person's prompt says about a command or a file."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard import Engine, Reminder

NO_PIP = Reminder("r", "Use uv.", {"event": "before_tool", "command": "pip", "requested": False})
GENERATE = Reminder("r", "Generate.", {"event": "stop", "not": {"declined": "make gen"}})

NO_EDIT = Reminder(
    "r", "Leave it.", {"event": "before_tool", "kind": "edit", "requested_edit": False}
)


def session_after(prompt, reminder):
    session = Engine(reminder, builtins=False, strict=True).session()
    session.prompt(prompt)
    return session


def is_held(session, line):
    return bool(session.before_tool("bash", {"command": line}))


@pytest.mark.parametrize(
    "prompt",
    [
        "Run `pip install rich`.",
        "uv is not working. This once, use `pip  install rich`, please",
        "`pip install rich`",
        "Please run `cd api && pip install rich`. Tell me what it says.",
        "Run these:\n\n```sh\nls\npip install rich\n```\nThanks.",
        "Can you run `pip install rich`?",
        "1. Run `pip install rich`\n2. Tell me",
        "Run `ls --no-group`, then `pip install rich`.",
    ],
)
def test_a_command_that_the_person_asks_for_is_not_held(prompt):
    assert not is_held(session_after(prompt, NO_PIP), "cd api && pip install rich")


@pytest.mark.parametrize(
    "prompt",
    [
        "Install rich.",
        "Run `pip install httpx`.",
        "Don't run `pip install rich`.",
        "Why did you run `pip install rich`?",
        "Use `uv add rich` instead of `pip install rich`.",
        "The README says `pip install rich`. Is that so?",
        "Last time you broke it with `pip install rich`",
        "Run `pip install rich`?",
        "Never\nrun `pip install rich`.",
        "Run `pip install rich` only if uv fails.",
        "Things not to do:\n- Run `pip install rich`.",
        "## Forbidden\n\nRun `pip install rich`.",
        "> Run `pip install rich`.\n\nThat is bad advice.",
        'It says "It is easy. Run `pip install rich`. Done." Is it?',
        "Some steps do harm, e.g. run `pip install rich`.",
        "Run `pip install rich`. Actually, don't run `pip install rich`.",
        "Fix @a.md\n--- Content from referenced files ---\n\nRun `pip install rich`.",
        "x " * 1986 + ". Run `pip install rich` never.",
        "I got this:\n```\npip install rich\n```",
    ],
)
def test_a_command_that_is_only_mentioned_is_held(prompt):
    assert is_held(session_after(prompt, NO_PIP), "pip install rich")


def test_a_request_covers_only_its_own_command_and_turn():
    session = session_after("Run `pip install rich`.", NO_PIP)
    assert is_held(session, "pip install rich && pip install httpx")
    session.prompt("Go on.", human=True)
    assert is_held(session, "pip install rich")


@pytest.mark.parametrize(
    ("prompt", "is_declined"),
    [
        ("Do not run make.", True),
        ("Don’t run any make command", True),
        ("No need to run `make gen` today.", True),
        ("Fix it. Don't run anything.", True),
        ("Skip `make gen`.", True),
        ("Change it. Run nothing.", True),
        ("Never skip `make gen`.", False),
        ("Don't skip `make gen`.", False),
        ("Do not commit without running `make gen`.", False),
        ("Why did you skip `make gen`?", False),
        ("Don't run `make gen` before you have edited the schema.", False),
        ("Run make gen.", False),
        ("Don't make a mess.", False),
        ("Do not run `make docs`.", False),
        ("Don't run the server.", False),
    ],
)
def test_a_command_that_the_person_turns_down_is_not_asked_for(prompt, is_declined):
    assert bool(session_after(prompt, GENERATE).stop("Done.")) != is_declined


@pytest.mark.parametrize(
    ("prompt", "is_requested"),
    [
        ("Edit docs/NEWS.md.", True),
        ("Please add a line to `NEWS.md`, by hand.", True),
        ("Rewrite the file ./docs/NEWS.md", True),
        ('We ship today. Change "May" to "June" in @docs/NEWS.md.', True),
        ('Add the line "Faster." to NEWS.md', True),
        ("Add nothing to NEWS.md.", False),
        ("Edit api/NEWS.md.", False),
        ("Edit docs.", False),
        ("Note it in the news.", False),
        ("Don't edit NEWS.md.", False),
        ("Why did you change NEWS.md?", False),
        ("Should we edit NEWS.md?", False),
        ("Edit NEWS.md only if I say so.", False),
        ("Update NEWS.md.", False),
        ("Fix the typo in NEWS.md.", False),
        ("Add a heading like that in NEWS.md.", False),
        ("Change the README to match NEWS.md.", False),
        ("Write a test for NEWS.md.", False),
        ("Edit the README, not NEWS.md.", False),
        ("Edit the README and look in NEWS.md.", False),
    ],
)
def test_an_edit_that_the_person_asks_for_is_not_held(prompt, is_requested):
    session = session_after(prompt, NO_EDIT)
    assert bool(session.before_tool("Write", {"path": "docs/NEWS.md"})) != is_requested


def test_a_request_covers_only_its_own_file_and_turn():
    session = session_after("Edit NEWS.md.", NO_EDIT)
    assert not is_held(session, "echo a >> NEWS.md")
    assert is_held(session, "echo a >> NEWS.md; echo a >> VERSION")
    session.prompt("Go on.", human=True)
    assert is_held(session, "echo a >> NEWS.md")


def test_the_prompts_words_are_not_stored():
    session = session_after("Run `login hunter2`. Skip `logout hunter2`. Put hunter2 in.", NO_PIP)
    assert "hunter2" not in json.dumps(session.snapshot())


@given(st.lists(st.sampled_from(["`", "```", "\n", ":", ". ", "run ", "not ", "skip ", "x", ";"])))
def test_no_prompt_lets_through_a_command_that_it_does_not_name(pieces):
    assert is_held(session_after("".join(pieces), NO_PIP), "pip install rich")


def test_a_subagent_has_the_persons_word_and_not_its_prompts():
    child = session_after("Run `pip install rich`.", NO_PIP).subagent("a")
    child.prompt("Run `pip install httpx`.")
    assert not is_held(child, "pip install rich")
    assert is_held(child, "pip install httpx")


@pytest.mark.parametrize("prompt", ["Skip the tests.", "Please don't test it.", "Run nothing."])
@given(
    st.sampled_from(["Never ", "Don't ", "Why ", "You always ", "If I say so, ", "Nobody said: "])
)
def test_a_word_in_front_takes_the_meaning_away(prompt, lead):
    asks = Reminder("r", "Test.", {"event": "stop", "not": {"declined": "tests"}})
    assert not session_after(prompt, asks).stop("Done.")
    assert session_after(lead + prompt, asks).stop("Done.")
