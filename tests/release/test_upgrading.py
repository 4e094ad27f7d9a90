"""Workers of this release and of the last one take turns on one store."""

import itertools
import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.release.files import RELEASED, checkout_of
from tests.support import ROOT, cli, reminder, todos, write

RULES = {
    "verify": "action: deny\ntriggers: [{tool: refund}]\nunless: [{seen: {tool: verify}}]",
    "one-refund": "action: deny\ntriggers: [{tool: refund}]\nwhen: [{seen: {tool: refund}}]",
    "large": "action: deny\ntriggers: [{tool: ship}]\n"
    "when: [{seen: {tool: refund, args: {amount: '>500'}}, since: {tool: review}}]",
    "careful": "action: hold\ntriggers: [{tool: cancel}]",
    "vip": "once: true\ntriggers: [{tool: verify}]",
}


@pytest.fixture(scope="module")
def old_source(tmp_path_factory):
    return checkout_of(RELEASED[-1], tmp_path_factory.mktemp("release") / "old", "src") / "src"


@pytest.fixture(params=["sqlite", "valkey"])
def workers(request, old_source):
    """The old worker and the new. Each takes a session's path, a method and its arguments."""
    url = "sqlite:///state.db"
    if request.param == "valkey":
        url = request.getfixturevalue("valkey").url
    for name, front in RULES.items():
        reminder(name, front, folder="rules")
    write("tests/test_a.py", "")

    def start(source):
        command = [sys.executable, "-P", Path(__file__).with_name("worker.py"), url]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        env = os.environ | {"PYTHONPATH": str(source)}
        process = running.enter_context(subprocess.Popen(command, env=env, **pipes))
        assert Path(json.loads(process.stdout.readline())).is_relative_to(source)

        def ask(*words):
            print(json.dumps(words), file=process.stdin, flush=True)
            answer, problems = json.loads(process.stdout.readline())
            assert problems == []
            return answer

        return ask

    with ExitStack() as running:
        yield start(old_source), start(ROOT / "src")


def orders(workers):
    """For each order of turns, a name and a function that asks the next worker."""
    for order in ("01", "10", "0011", "1100", "011", "100", "0", "1"):
        turns = itertools.cycle([workers[int(digit)] for digit in order])
        yield order, lambda *words, turns=turns: next(turns)(*words)


def test_history_holds_plans_and_mutes_last(workers):
    for name, ask in orders(workers):
        for path in ([name], [f"{name}/slash"], [f"{name}-parent", "child"]):
            ask(path, "prompt", "Refund me.")
            assert ask(path, "before_tool", "refund") == ["verify"]
            assert ask(path, "after_tool", "verify") == ["vip"]
            assert ask(path, "after_tool", "verify") == []
            assert ask(path, "before_tool", "refund", {"amount": 900}) == []
            ask(path, "after_tool", "refund", {"amount": 900})
            ask(path, "set_plan", todos("completed"))
            ask(path, "prompt", "Again.")
            assert ask(path, "before_tool", "refund") == ["one-refund"]
            assert ask(path, "before_tool", "ship") == ["large"]
            ask(path, "after_tool", "review")
            assert ask(path, "before_tool", "ship") == []
            assert ask(path, "before_tool", "cancel") == ["careful"]
            assert ask(path, "before_tool", "cancel") == []
            ask(path, "mute", "one-refund")
            assert ask(path, "before_tool", "refund") == []
            assert ask(path, "plan") == todos("completed")


def test_the_built_ins_count_the_same_things(workers):
    for name, ask in orders(workers):
        for id, prompt, cues in (
            ("a", "Fix it.", ["untested-changes"]),
            ("b", "Don't run the tests.", []),
        ):
            path = [name + id]
            ask(path, "prompt", prompt)
            ask(path, "after_tool", "Edit", {"path": "app.py"})
            assert ask(path, "stop", "Done.") == cues


def test_a_followed_history_keeps_its_cues_and_can_be_edited(workers):
    def ran(tool):
        call = {"id": tool, "type": "function", "function": {"name": tool, "arguments": "{}"}}
        result = {"role": "tool", "tool_call_id": tool, "content": "ok"}
        return [{"role": "assistant", "content": None, "tool_calls": [call]}, result]

    for name, ask in orders(workers):
        path, history, sent = [name], [], []
        for new in ([{"role": "user", "content": "Refund me."}], ran("verify"), ran("refund")):
            history += new
            earlier, sent = sent, ask(path, "request", history)
            assert sent[: len(earlier)] == earlier
        assert json.dumps(sent).count("Mind vip.") == 1
        assert ask(path, "request", history) == sent
        assert ask(path, "before_tool", "refund") == ["one-refund"]
        ask(path, "request", [history[0], *ran("lookup")])
        assert "verify" in ask(path, "before_tool", "refund")
        assert ask(path, "request", history) == sent
        assert ask(path, "before_tool", "refund") == ["one-refund"]


def test_a_session_of_the_old_worker_is_not_taken_for_its_namesake(workers):
    old, new = workers
    for stored, other in ((["a/1"], ["a", "1"]), (["b", "1"], ["b/1"])):
        old(stored, "after_tool", "verify")
        assert new(other, "before_tool", "refund") == ["verify"]
        assert new(stored, "before_tool", "refund") == old(stored, "before_tool", "ship") == []


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "## Never run `git clean`\n\nIt eats data.\n"},
        {"examples/AGENTS.md": "- Never run `git clean`.\n"},
        {"AGENTS.md": "- Never run `git clean`.\n", "AGENTS.override.md": "Be brief.\n"},
    ],
)
@pytest.mark.parametrize("later", ["Be kind.\n", "Be kind.\n\n<!--\n{}-->\n"])
def test_what_the_last_release_learned_stays_as_long_as_its_rule_does(files, later, old_source):
    for name, text in files.items():
        write(name, text)
    env = os.environ | {"PYTHONPATH": str(old_source)}
    subprocess.run([sys.executable, "-P", "-m", "cuecard", "learn"], env=env, check=True)
    (learned,) = Path().glob("**/learned/*.md")
    before = learned.read_text("utf-8")
    assert "kept from 1.1" in cli("learn").output
    assert learned.read_text("utf-8") == before
    assert cli("check", "--strict").exit_code == 0

    name, text = next(iter(files.items()))
    write(name, later.format(text))
    cli("learn")
    assert not learned.exists()
