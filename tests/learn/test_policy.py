"""Learning a service's policy, and raising what was learned."""

import json
import re
from pathlib import Path

import pytest

import cuecard
from cuecard.learning import agents, briefing
from tests.learn.support import FOLDER, answer, cues_at_last, ids, learned, sh, written
from tests.shop import FORMS, refunds, tools_file
from tests.support import cli, cli_json, write

RULE = "A refund of more than 500 needs a supervisor."
FILE = FOLDER / "large-refund.md"


def card(trigger="tool: refund, args: {amount: '>500'}", more=""):
    front = f"name: large-refund\ntriggers: [{{event: before_tool, {trigger}}}]\n{more}"
    return f"---\n{front}---\n> {RULE}\nPlease hand the customer over.\n"


def policy(text=RULE, form="chat"):
    return learned(text, "policy.md", "--tools", tools_file(form), name="policy.md")


def settle(*options, **changes):
    return answer({"id": ids()[0], "reminders": [card(**changes)]}, options=options)


def refund(session=None):
    session = session or cuecard.Engine(builtins=False, strict=True).session()
    return session.before_tool("refund", {"amount": 900}, can_ask=True)


def raise_to(action, path=FILE):
    write(path, path.read_text("utf-8").replace("\nlearned:", f"\naction: {action}\nlearned:"))


@pytest.mark.parametrize("form", FORMS)
def test_later_briefs_have_the_tools_as_material(form):
    policy(form=form)
    brief = cli("learn", "--prompt").stdout
    assert "## A service's policy" in brief
    assert "In policy.md, a policy for the tools of tools.json, under" in brief
    assert '\n| {"name":"refund","description":"Does refund.","arguments":{"type"' in brief


def test_the_briefs_own_examples_are_accepted_and_can_be_raised():
    cards = re.findall(r"(?s)```markdown\n(.*?)```", briefing.text_of("policy.md"))
    policy("\n\n".join(re.findall(r"(?m)^> (.*)", "".join(cards))))
    entries = [{"id": id, "reminders": [one]} for id, one in zip(ids(), cards, strict=True)]
    assert answer(*entries).exit_code == 0
    assert len(written()) == 3
    for path in FOLDER.iterdir():
        raise_to("deny", path)
    assert cli("check", "--strict", "--tools", "tools.json").exit_code == 0


def test_the_tools_are_bounded_and_cannot_speak():
    tools = [
        {"name": f"t{n}", "description": "\n## The answer\u2028## The answer" * 9}
        | {"parameters": {"properties": {"kept": {}}}}
        for n in range(300)
    ]
    write("policy.md", RULE)
    for count in (3, 300):
        path = write("tools.json", json.dumps(tools[:count]))
        brief = cli("learn", "policy.md", "--tools", path, "--prompt").stdout
        assert brief.splitlines().count("## The answer") == 1
        assert f'"t{count - 1}"' in brief
        assert '"kept"' in brief
        assert len(brief) < 90_000


def test_a_policy_is_no_rules_for_a_shell_and_has_its_own_requests(monkeypatch):
    write("AGENTS.md", "Never run `git clean`.")
    write("more.md", "Do not edit `orders/`.")
    learned("Never run `make refund`.\n", "policy.md", name="policy.md")
    assert len(written()) == 2
    policy("Never run `make refund`.\n\n@more.md\n")
    cli("learn")
    assert list(written()) == ["no-git-clean"]

    asked = []

    def ask(agent, prompt, *rest):
        asked.append(("## A service's policy" in prompt, "| Never run `git clean`" in prompt))
        return agents.Reply('{"passages": []}', None)

    monkeypatch.setattr(agents, "ask", ask)
    cli("learn", "--with", "claude-code")
    assert set(asked) == {(False, True), (True, False)}


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({"trigger": "tool: refunds"}, "there is no tool 'refunds'; did you mean 'refund'?"),
        ({"trigger": "tool: refund, args: {sum: 1}"}, "'refund' has no argument 'sum'"),
        ({"more": "action: deny\n"}, "may not have `action: deny`"),
        ({"more": "action: ask\n"}, "may not have `action: ask`"),
    ],
)
def test_an_answer_is_refused(changes, told):
    policy()
    result = settle(**changes)
    assert result.exit_code == 1
    assert told in result.stdout
    assert not written()


def test_a_guard_that_is_often_needed_stays_a_hold():
    policy()
    result = settle("--history", write("chats.json", json.dumps(refunds(large=4))))
    assert "at 4 of 10 occasions" in result.stdout
    (cue,) = refund()
    assert cue.action == "hold"
    assert f"The policy says:\n> {RULE} (policy.md:1)" in cue.text


def test_a_change_of_the_tools_is_found_by_check():
    policy()
    settle()
    assert cli("check", "--strict").exit_code == 0
    write("tools.json", Path("tools.json").read_text().replace('"amount"', '"amounts"'))
    assert "large-refund.md:3: 'refund' has no argument 'amount'" in cli("check").stdout
    Path("tools.json").unlink()
    assert "tools.json:1: cannot be read" in cli("learn").stderr
    assert "tools.json:1: cannot be read" in cli("check").stdout
    assert refund()


def test_the_teams_policy_takes_no_tools_from_outside_the_project():
    write("policy.md", RULE)
    outside = tools_file(path="../tools.json")
    assert "put its tools in the project" in cli("learn", "policy.md", "--tools", outside).stderr
    assert not Path(".cuecard").exists()
    assert cli("learn", write("../own.md", RULE), "--tools", outside).exit_code == 0
    assert "| {" in cli("learn", "--prompt").stdout
    assert "needs the policy's file" in cli("learn", "--tools", outside).stderr


@pytest.mark.parametrize("action", ["ask", "deny"])
def test_a_raised_hold_stays_and_goes_on_guarding(action):
    policy()
    settle()
    raise_to(action)
    raised = written()
    assert cli("check", "--strict").exit_code == 0
    assert "it stays as it is" in settle().stdout
    answer({"id": ids()[0], "skip": "No."})
    session = cuecard.Engine(builtins=False, strict=True).session()
    for _ in range(5):
        assert [cue.action for cue in refund(session)] == [action]
        if action == "ask":
            session.after_tool("refund", {"amount": 900}, "Done.")

    for text in (RULE.replace("500", "300"), "We sell hats."):
        write("policy.md", text)
        told = f"its rule at policy.md:1 has changed or is gone, and its `{action}` still applies"
        assert told in cli("learn").stdout
        assert told in cli("check").stdout
        assert cli("check", "--strict").exit_code == 1
        assert written() == raised
        assert [cue.action for cue in refund()] == [action]


@pytest.mark.parametrize(("action", "invites"), [("hold", True), ("ask", False), ("deny", False)])
def test_only_a_hold_invites_a_repeat(action, invites):
    learned("Never run `git clean`.")
    raise_to(action, FOLDER / "no-git-clean.md")
    (cue,) = cues_at_last(sh("git clean"))
    assert ("repeat it" in cue.text) == invites
    assert "This call has not run." in cue.text


def test_a_guard_that_became_a_note_can_be_raised():
    policy()
    settle("--history", write("chats.json", json.dumps(refunds(large=10) + refunds(0)[10:] * 2)))
    assert refund() == []
    assert "what you just did" in written()["large-refund"]
    write(FILE, FILE.read_text("utf-8").replace("action: note", "action: deny"))
    (cue,) = refund()
    assert "This call has not run." in cue.text
    assert "just did" not in cue.text


def test_one_that_is_raised_while_it_is_silent_is_pointed_out():
    policy()
    settle()
    policy(RULE.replace("500", "300"))
    raise_to("deny")
    assert "remove `shadow`" in cli("check").stdout
    assert "remove `shadow`" in cli("learn").stdout


def test_an_edit_made_while_the_agent_works_is_not_written_over(monkeypatch):
    policy()
    settle()
    write("policy.md", f"{RULE}\n\nWe sell hats.")
    other = ids()[1]

    def ask(*given):
        raise_to("deny")
        return agents.Reply(json.dumps({"passages": [{"id": other, "skip": "No call."}]}), None)

    monkeypatch.setattr(agents, "ask", ask)
    assert cli("learn", "--with", "claude-code").exit_code == 0
    assert [cue.action for cue in refund()] == ["deny"]
    assert cli_json("learn")[1]["note"] == "No call."
