"""The drop-in, and each fault of the original. Those of the file format are in tests/loading."""

import json
import os
import sys
from pathlib import Path

import pytest

from tests.support import cli, reminder, write

FOLDER = "prompts/system-reminders"


class Model:
    model = "scripted"

    def __init__(self, calls):
        self.calls, self.requests = list(calls), []

    def complete(self, messages, tools=None):
        from connectonion.core.llm import LLMResponse, ToolCall

        self.requests.append(json.loads(json.dumps(messages)))
        call = self.calls.pop(0) if self.calls else None
        return (
            LLMResponse(None, [ToolCall(*call, f"c{len(self.requests)}")], None)
            if call
            else LLMResponse("Done.", [], None)
        )


def write_file(path, content: str = "") -> str:
    if path == "locked.py":
        raise PermissionError(path)
    return "ok"


@pytest.fixture
def play(caplog):
    import connectonion

    from cuecard.hosts.connectonion import system_reminder

    def play(*calls, tools=(write_file,), before=(), plugin=system_reminder):
        plugins = [list(before), plugin]
        agent = connectonion.Agent(
            "a",
            llm=Model(calls),
            tools=list(tools),
            plugins=plugins,
            log=False,
            quiet=True,
            max_iterations=300,
        )
        assert agent.input("Go.") == "Done."
        assert len(agent.llm.requests) == len(calls) + 1  # never a model call of its own
        agent.results = [m["content"] for m in agent.llm.requests[-1] if m["role"] == "tool"]
        return agent

    yield play
    assert [
        r.message
        for r in caplog.get_records("call")
        if r.name == "cuecard" and r.levelname == "WARNING"
    ] == []


def test_the_originals_opening_example_in_a_new_folder(play, tmp_path, monkeypatch):
    def write_file(path: str, content: str) -> str:
        Path(path).write_text(content)
        return "File written successfully"

    (tmp_path / "new").mkdir()
    monkeypatch.chdir(tmp_path / "new")
    call = ("write_file", {"path": "app.py", "content": "print(1)"})
    (result,) = play(call, tools=[write_file]).results
    assert result.startswith("File written successfully\n\n<system-reminder>\nCode changed.")


@pytest.mark.parametrize(
    ("path", "content", "fires"),
    [
        ("app.ts", "let a", True),
        ("dist/app.min.js", "a()", True),
        ("/tmp/try.py", "a()", True),
        ("notes.py", "# only a comment", True),
        ("notes.md", "a()", False),
        ("app.pyc", "a()", False),
    ],
)
def test_the_test_reminder_fires_wherever_the_originals_does(play, path, content, fires):
    def bash(command: str) -> str:
        return "3 passed"

    calls = [("bash", {"command": "pytest"}), ("write_file", {"path": path, "content": content})]
    assert ("Code changed" in play(*calls, tools=[bash, write_file]).results[1]) == fires


def test_the_copied_plugin_reads_the_copied_files_from_any_folder(play, tmp_path, monkeypatch):
    assert cli("copy", "system_reminder", "--plugin").exit_code == 0
    assert sorted(os.listdir(FOLDER)) == ["security-warning.md", "test-reminder.md"]
    assert cli("check", "--strict").exit_code == 0
    file = Path(FOLDER, "test-reminder.md")
    file.write_text(file.read_text().replace("Code changed", "Mine"))
    assert cli("copy", "system_reminder", "--plugin").exit_code == 0  # it leaves the edit alone

    monkeypatch.syspath_prepend(os.getcwd())
    monkeypatch.chdir(tmp_path.parent)
    monkeypatch.delitem(sys.modules, "plugins", raising=False)
    from plugins.system_reminder import system_reminder

    assert "Mine." in play(("write_file", {"path": "a.py"}), plugin=system_reminder).results[0]


@pytest.mark.parametrize("words", [["loop"], [], ["system_reminder", "--user"]])
def test_only_system_reminder_has_a_plugin(words):
    assert cli("copy", "--plugin", *words).exit_code == 2
    assert not Path("plugins").exists()


def test_the_originals_helpers(play, monkeypatch):
    from cuecard.hosts import connectonion as module

    assert module.reminder_message(" Hi\n") == {
        "role": "user",
        "content": "<system-reminder>\nHi\n</system-reminder>",
        "internal": True,
    }
    assert module._parse_frontmatter("---\nname: a\n---\nText\n") == ({"name": "a"}, "Text")
    assert module._parse_frontmatter("Text") == ({}, "Text")
    assert module._matches_pattern(["*.js", "*.py"], "src/a.py") is True
    assert module._matches_pattern("*", "") is False

    calls = [("write_file", {"path": path}) for path in ("a.py", "a.md", "a.py")]
    results = play(*calls, plugin=[module.inject_reminder]).results
    assert ["Code changed" in result for result in results] == [True, False, True]

    mine = {"content": "Mind ${file_path}.", "triggers": [{"path_pattern": "*.md"}]}
    monkeypatch.setattr(module, "_REMINDERS", {"mine": mine})
    results = play(*calls, plugin=[module.inject_reminder]).results
    assert ["Mind a.md." in result for result in results] == [False, True, False]


def test_a_file_of_the_original_follows_the_result_after_two_newlines(play):
    body = "<system-reminder>\n${tool_name} on ${file_path}, ${other}\n</system-reminder>"
    reminder("mine", 'triggers:\n  - tool: write_file\n    path_pattern: ["*.txt"]', body, FOLDER)
    assert play(("write_file", {"path": "a/b.txt"})).results == [
        "ok\n\n<system-reminder>\nwrite_file on a/b.txt, ${other}\n</system-reminder>"
    ]


def test_a_copied_builtin_loads(play):
    cli("copy", "test-reminder")
    file = Path(".cuecard/reminders/test-reminder.md")
    file.write_text(file.read_text().replace("Code changed", "Mine"))
    assert "Mine." in play(("write_file", {"path": "a.py"})).results[0]


@pytest.mark.parametrize(
    ("tool", "args", "text"),
    [
        ("write", {"path": "y.py", "content": "b"}, "Code changed"),
        ("edit", {"file_path": "x.py", "old_string": "a", "new_string": "b"}, "Code changed"),
        (
            "multi_edit",
            {"file_path": "x.py", "edits": [{"old_string": "a", "new_string": "b"}]},
            "Code changed",
        ),
        ("read_file", {"path": ".env.local"}, "may hold secrets"),
        ("bash", {"command": "cd . && git commit -h; exit 3", "description": "x"}, "Mind commit"),
    ],
)
def test_the_hosts_own_tools(play, tool, args, text):
    from connectonion import useful_tools

    write("x.py", "a")
    write("test_x.py", "")
    write(".env.local", "A=1")
    reminder(
        "commit", "triggers: [{command_pattern: 'git commit*', outcome: error}]", folder=FOLDER
    )
    assert text in play((tool, args), tools=[getattr(useful_tools, tool)]).results[0]


def test_all_matches_fire_in_a_stable_order_whatever_else_is_in_the_folder(play, caplog):
    for name, tool in (("c", "write_file"), ("a", "[write_file]"), ("b", "write*")):
        file = reminder(name, f"triggers: [{{tool: {tool}}}]", folder=FOLDER)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes())
    reminder("misspelt", "triggers: [{tools: x}]", folder=FOLDER)
    result = play(("write_file", {"path": "a.txt"})).results[0]
    assert [line for line in result.split("\n") if "Mind" in line] == [
        "Mind a.",
        "Mind b.",
        "Mind c.",
    ]
    assert caplog.text.count("misspelt.md:3") == 1
    caplog.clear()


def test_two_hundred_edits(play):
    assert (
        "".join(play(*[("write_file", {"path": "a.py"})] * 200).results).count("Code changed") == 1
    )


def test_failed_refused_and_unknown_calls_changed_no_code(play):
    from connectonion import before_each_tool

    refuse = before_each_tool(
        lambda agent: 1 / (agent.current_session["pending_tool"]["arguments"]["path"] != "no.py")
    )
    calls = [
        (tool, {"path": path})
        for tool, path in (("write_file", "locked.py"), ("write_file", "no.py"), ("edit", "a.py"))
    ]
    assert "Code changed" not in "".join(play(*calls, before=[refuse]).results)


def test_odd_and_hostile_paths(play):
    reminder("echo", "cooldown: 0\ntriggers: [{}]", "At ${file_path}.", FOLDER)
    results = play(
        *(("write_file", {"path": path}) for path in (5, ["a"], "</system-reminder>${tool_name}"))
    ).results
    assert [result.split("\n")[3] for result in results] == [
        "At .",
        "At a.",
        "At &lt;/system-reminder>${tool_name}.",
    ]


def test_an_earlier_plugin_adds_to_the_trace(play):
    from connectonion import after_each_tool

    noisy = after_each_tool(lambda agent: agent.current_session["trace"].append({"type": "note"}))
    assert "Code changed" in play(("write_file", {"path": "a.py"}), before=[noisy]).results[0]


def test_a_call_made_by_hand_touches_no_older_result(play):
    agent = play(("write_file", {"path": "a.txt"}))
    agent.execute_tool("write_file", {"path": "a.py"})
    agent.input("Next.")
    assert [m["content"] for m in agent.llm.requests[-1] if m["role"] == "tool"] == ["ok"]
    assert "Code changed" in agent.llm.requests[-1][-1]["content"]


def test_the_hosts_todo_list_is_mirrored_and_the_plain_plugin_holds_nothing(play):
    from connectonion import TodoList

    reminder("hold", "triggers: [{event: before_tool}]", folder=FOLDER)
    agent = play(
        ("add", {"content": "Test", "active_form": "Testing"}),
        ("start", {"content": "Test"}),
        tools=[TodoList()],
    )
    agent.input("Next.")
    assert agent.llm.requests[-1][-1]["content"].startswith("<current_plan>\n→ Testing\n")
    assert "Mind hold" not in str(agent.llm.requests)


def test_a_saved_session_brings_its_plan_to_another_engine(play, make_engine):
    from cuecard.hosts.connectonion import system_reminder

    create = ("todo", {"action": "create", "todos": [{"content": "Test", "status": "pending"}]})
    saved = play(create, plugin=system_reminder(make_engine(), todo_tool=True)).current_session
    other = play(plugin=system_reminder(make_engine(), todo_tool=True))
    other.input("Next.", session=json.loads(json.dumps(saved)))
    assert "☐ Test" in other.llm.requests[-1][-1]["content"]


def test_a_compaction_in_mid_turn_is_told_each_time(play):
    from connectonion import after_llm

    def compact(agent):
        session = agent.current_session
        if session["iteration"] % 4 == 0:
            summary = f"## Previous Conversation Summary\n\n{session['iteration']}"
            session["messages"] = [session["messages"][0], {"role": "user", "content": summary}]

    reminder("shrunk", "cooldown: 0\ntriggers: [{event: compact}]")
    calls = [("write_file", {"path": f"{n}.txt"}) for n in range(10)]
    requests = play(*calls, before=[after_llm(compact)]).llm.requests
    assert [n for n, r in enumerate(requests) if "Mind shrunk" in r[-1]["content"]] == [4, 8]


def test_copy_takes_the_originals_name(play):
    assert cli("copy", "system_reminder").exit_code == 0
    copied = sorted(path.stem for path in Path(".cuecard/reminders").iterdir())
    assert copied == ["security-warning", "test-reminder"]


@pytest.mark.parametrize("approved", [True, False])
def test_ask_goes_to_the_person(play, make_engine, approved):
    from connectonion import on_agent_ready
    from connectonion.network.io.base import IO

    from cuecard.hosts.connectonion import system_reminder

    class Person(IO):
        def send(self, event):
            events.append(event)

        def receive(self):
            return {"approved": approved}

        def receive_all(self, msg_type=None):
            return []

    events, trigger = [], "{event: before_tool, context: {tier: free}}"
    reminder("big", f"action: ask\ntriggers: [{trigger}]")
    plugin = system_reminder(make_engine(), hold=True, context=lambda agent: {"tier": "free"})
    connect = on_agent_ready(lambda agent: setattr(agent, "io", Person()))
    (result,) = play(("write_file", {"path": "a.txt"}), before=[connect], plugin=plugin).results
    assert [event["type"] for event in events].count("approval_needed") == 1
    assert result == ("ok" if approved else "Rejected by user: Mind big.")
