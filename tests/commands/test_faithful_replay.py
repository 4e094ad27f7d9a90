"""A replay counts each thing once, and places it where it happened."""

import json
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import cli, reminder, write

THERE = "/home/ann/shop"  # on another machine


def says(role, content, **more):
    return {"type": role, "message": {"role": role, "content": content}, **more}


def id_of(number):
    return f"toolu_{number:020}"


def use(number, tool, args, **more):
    block = {"type": "tool_use", "id": id_of(number), "name": tool, "input": args}
    return says("assistant", [block], **more)


def result(number, text="", failed=False, **more):
    block = {"type": "tool_result", "tool_use_id": id_of(number), "content": text}
    return says("user", [block | {"is_error": failed}], **more)


def bash(number, command, output="", failed=False, **more):
    return [use(number, "Bash", {"command": command}, **more), result(number, output, failed)]


def edit(number, path, **more):
    return [use(number, "Edit", {"file_path": path}, **more), result(number)]


def turn(number):
    end = {"type": "system", "subtype": "turn_duration"}
    return [
        says("user", f"Do {number}."),
        *bash(number, f"make {number}"),
        says("assistant", "Done."),
        end,
    ]


def save(path, lines):
    return write(path, "".join(json.dumps(line) + "\n" for line in lines))


def replayed(*paths):
    done = cli("replay", *paths, "--json", "--no-builtins")
    assert done.exit_code == 0, done.output
    return [json.loads(line) for line in done.stdout.splitlines()]


def fired(lines):
    [session] = replayed(save("s.jsonl", lines))
    return [(cue["step"], cue["name"]) for cue in session["cues"]]


def each(name, trigger, more=""):
    reminder(name, f"cooldown: 0\ntriggers: [{trigger}]\n{more}")


@pytest.fixture
def checkout(project):
    for path in ("src/a.py", "web/app/b.js"):
        write(path, "")
    each("root", "{kind: shell, folder: .}")
    each("elsewhere", "{kind: shell, not: {folder: .}}")
    return project


# Paths


@pytest.mark.parametrize(
    ("cwd", "command", "name"),
    [
        (THERE, "make", "root"),
        (THERE, "make -C web", "elsewhere"),
        (f"{THERE}/web", "make", "elsewhere"),
        (f"{THERE}/web", "make -C ..", "root"),
        (f"{THERE}/.claude/worktrees/web", "make", "root"),
        (THERE, "make -C .worktrees/fix", "root"),
        (THERE, "make -C .worktrees/fix/web", "elsewhere"),
        (THERE, "cd web && make", "elsewhere"),
        (THERE, "make && cd web", "root"),
        (None, "make", None),
        (None, "cd web && make", None),
    ],
)
def test_a_commands_folder(checkout, cwd, command, name):
    assert fired(bash(1, command, cwd=cwd)) == ([(1, name)] if name else [])


def test_files_tell_a_subfolder_from_a_project_of_the_same_name(checkout):
    for file, name in (("app/b.js", "elsewhere"), ("src/a.py", "root")):
        lines = [*bash(1, "make", cwd="/home/ann/web"), *edit(2, f"/home/ann/web/{file}")]
        assert fired(lines) == [(1, name)]


def test_a_root_that_is_in_doubt_gives_no_folder(checkout):
    write(f"{checkout.name}/c.py", "")
    assert fired(bash(1, "make", cwd=f"/home/ann/{checkout.name}")) == []


def test_a_session_whose_files_do_not_fit_gives_no_folder(checkout):
    assert fired([*bash(1, "make", cwd="/home/ann"), *edit(2, f"{THERE}/src/a.py")]) == []


@pytest.mark.parametrize("cwd", [None, "/home/ann"])
def test_only_a_command_that_leaves_is_outside_a_root_in_doubt(cwd):
    each("inside", "{command: make, not: {folder: '/*'}}")
    lines = [*edit(1, f"{THERE}/a.py", cwd=cwd), *bash(2, "make"), *bash(3, "cd /opt && make")]
    assert fired(lines) == [(2, "inside")]


def test_the_main_checkout_is_known_from_a_worktree_inside_it(checkout):
    main = f"/home/ann/{checkout.name}"
    assert fired(bash(1, f"make -C {main}", cwd=f"{main}/.worktrees/fix")) == [(1, "root")]


def test_a_call_runs_where_it_was_made_and_not_where_it_ends(checkout):
    each("web", "{command: make, folder: web}")
    each("main", "{command: make, branch: main}")
    made = use(1, "Bash", {"command": "cd web && make"}, cwd=THERE, gitBranch="main")
    assert {(1, "web"), (1, "main")} <= set(
        fired([made, result(1, cwd=f"{THERE}/web", gitBranch="fix")])
    )


@pytest.mark.parametrize(
    ("command", "path", "fires"),
    [
        ("ls", f"{THERE}/.claude/worktrees/fix/src/a.py", True),
        ("ls", f"{THERE}/.worktrees/ann/fix/src/new.py", True),
        ("git worktree add -b fix ../fix", "/home/ann/fix/src/a.py", True),
        ("git -C /opt/other worktree add /home/ann/fix", "/home/ann/fix/src/a.py", False),
        ("git worktree list", "/home/ann/listed/src/a.py", True),
        ("ls", "/home/ann/fix/src/a.py", False),
        ("ls", f"{THERE}/vendor/lib/src/a.py", False),
    ],
)
def test_a_file_in_a_worktree_that_is_gone(checkout, command, path, fires):
    each("source", "{path_pattern: ./src/*}")
    listing = f"{THERE}  1234abc [main]\n/home/ann/listed  1234abc [fix]"
    assert (
        (2, "source") in fired([*bash(1, command, listing, cwd=THERE), *edit(2, path)])
    ) == fires


def test_a_file_in_a_worktree_that_is_still_there(checkout, tmp_path):
    each("source", "{path_pattern: ./src/*}")
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for words in ("init", "commit --allow-empty -m x", f"worktree add {tmp_path.as_posix()}/fix"):
        subprocess.run([*git, *words.split()], check=True, capture_output=True)
    assert fired(edit(1, str(tmp_path / "fix/src/a.py"), cwd=str(checkout))) == [(1, "source")]


@pytest.mark.parametrize(
    ("first", "push", "cwd", "branch"),
    [
        ("ls", "git push", THERE, "main"),
        ("ls", "cd web && git push", THERE, "main"),
        ("ls", "git switch fix && cd web && git push", THERE, "other"),
        ("ls", "cd ../fix && git push", THERE, None),
        ("ls", "git -C gone push", THERE, None),
        ("ls", "git push", f"{THERE}/.claude/worktrees/fix", None),
        ("git worktree add -b fix ../fix", "git -C ../fix push", THERE, "other"),
        ("git -C ../fix switch fix", "git push", THERE, "main"),
        ("git -C web switch fix", "git push", THERE, "other"),
    ],
)
def test_a_branch_belongs_to_one_checkout(checkout, first, push, cwd, branch):
    each("main", "{command: git push, branch: main}")
    each("other", "{command: git push, not: {branch: main}}")
    lines = [
        *bash(1, first, cwd=THERE, gitBranch="main"),
        *bash(2, push, cwd=cwd, gitBranch="main"),
    ]
    names = [name for _, name in fired(lines) if name in ("main", "other")]
    assert names == ([branch] if branch else [])


# Subagents

ASK = use(2, "Agent", {"prompt": "Help."})
WORK = [says("user", "Help."), *bash(3, "git commit"), says("assistant", "Helped.")]
SIDE = [
    {**line, "isSidechain": True, "uuid": f"u{at + 1}", "parentUuid": f"u{at}"}
    for at, line in enumerate(WORK)
]
PROGRESS = [
    {"type": "progress", "parentToolUseID": id_of(2)}
    | {"data": {"type": "agent_progress", "message": line}}
    for line in WORK
]


@pytest.mark.parametrize(
    ("inline", "file", "named_by"),
    [
        (SIDE, None, None),
        (PROGRESS, None, "result"),
        (PROGRESS, "all/s/subagents/agent-a1", "result"),
        ([], "all/s/subagents/agent-a1", "note"),
        ([], "all/agent-a1", "result"),
    ],
)
def test_a_subagent_is_played_once_between_its_parents_calls(inline, file, named_by):
    each("after-edit", "{command: git commit}", "when: [{seen: {kind: edit}}]")
    each("after-commit", "{command: git push}", "when: [{seen: {command: git commit}}]")
    each("talk", "{event: prompt}, {event: stop}")
    if file:
        save(f"{file}.jsonl", SIDE)
    if named_by == "note":
        write(f"{file}.meta.json", json.dumps({"toolUseId": id_of(2)}))
    answer = result(2, toolUseResult={"agentId": "a1"} if named_by == "result" else {})
    save("all/s.jsonl", [*edit(1, "a.py"), ASK, *inline, answer, *bash(4, "git push")])
    [session] = replayed("all")
    cues = [(cue["step"], cue["name"]) for cue in session["cues"]]
    assert (cues, session["not_understood"]) == ([(3, "after-edit"), (4, "after-commit")], {})


def test_a_subagents_id_leads_to_no_other_folder():
    save("secret.jsonl", SIDE)
    write("all/agent-/x", "")
    save("all/s.jsonl", [ASK, result(2, toolUseResult={"agentId": "/../../secret"})])
    assert replayed("all/s.jsonl")[0]["tool_calls"] == 1


def codex():
    def call(number, tool, output):
        item = {"call_id": id_of(number), "name": tool, "arguments": '{"cmd": "make"}'}
        yield {"type": "response_item", "payload": {"type": "function_call", **item}}
        answer = {"type": "function_call_output", "call_id": id_of(number), "output": output}
        yield {"type": "response_item", "payload": answer}

    parent = {"type": "session_meta", "payload": {"id": "parent"}}
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}}
    child = {"type": "session_meta", "payload": {"id": "child", "source": source}}
    spawn = list(call(1, "spawn_agent", '{"agent_id":"child"}'))
    save("all/sessions/2026/01/01/rollout-1.jsonl", [parent, *spawn])
    forked = [child, parent, *spawn, *call(2, "exec_command", "")]
    save("all/sessions/2026/01/02/rollout-2.jsonl", forked)


def gemini():
    ask = {"id": "1", "name": "invoke_agent", "agentId": "child"}
    work = {"id": "2", "name": "run_shell_command", "args": {"command": "make"}}
    for path, kind, call in (("session-1", "main", ask), ("parent/child", "subagent", work)):
        header = {"projectHash": "x", "sessionId": "parent", "kind": kind}
        save(f"all/{path}.jsonl", [header, {"type": "gemini", "toolCalls": [call]}])


def qwen():
    def call(id, name, **more):
        asked = {"functionCall": {"id": id, "name": name, "args": {"command": "make"}}}
        for kind, part in (("assistant", asked), ("tool_result", {"functionResponse": {"id": id}})):
            yield {"sessionId": "s", "type": kind, "message": {"parts": [part]}, **more}

    save("all/chats/s.jsonl", call("1", "agent"))
    save("all/subagents/s/agent-a.jsonl", call("2", "run_shell_command", isSidechain=True))
    write("all/subagents/s/agent-a.meta.json", '{"toolUseId": "1"}')


def copilot():
    ask = {"toolCallId": "1", "toolName": "task"}
    work = {"toolCallId": "2", "toolName": "bash", "arguments": {"command": "make"}}
    work["parentToolCallId"] = "1"
    events = (("start", ask), ("start", work), ("complete", work), ("complete", ask))
    save("all/events.jsonl", [{"type": f"tool.execution_{at}", "data": one} for at, one in events])


def opencode():
    write("all/x", "")
    with closing(sqlite3.connect("all/opencode.json")) as database, database:
        database.execute("create table session (id, directory, parent_id, time_updated)")
        database.execute("create table message (id, session_id, data, time_created)")
        database.execute("create table part (id, message_id, data)")
        for id, parent, tool in (("parent", None, "task"), ("child", "parent", "bash")):
            state = {"status": "completed", "input": {"command": "make"}}
            state["metadata"] = {"sessionId": "child"}
            part = json.dumps({"type": "tool", "tool": tool, "callID": id, "state": state})
            database.execute("insert into session values (?, '/app', ?, 0)", (id, parent))
            database.execute("insert into message values (?, ?, '{}', 0)", (id, id))
            database.execute("insert into part values (?, ?, ?)", (id, id, part))


def atif():
    def trajectory(id, tool, **more):
        call = {"tool_call_id": id, "function_name": tool, "arguments": {"command": "make"}}
        seen = {"source_call_id": id, "subagent_trajectory_ref": [{"session_id": "child"}]}
        step = {"source": "agent", "tool_calls": [call], "observation": {"results": [seen]}}
        return {"session_id": id, "steps": [step], **more}

    child = trajectory("child", "bash", parent_trajectory_ref={"session_id": "parent"})
    write("all/run.json", json.dumps([trajectory("parent", "Agent"), child]))


@pytest.mark.parametrize("record", [codex, gemini, qwen, copilot, opencode, atif])
def test_each_hosts_subagent_is_part_of_its_parents_session(record):
    each("made", "{kind: shell}")
    record()
    [session] = replayed("all")
    assert (session["tool_calls"], [cue["step"] for cue in session["cues"]]) == (2, [2])
    assert re.search(r"2  subagent: \w+  make", cli("replay", "all").stdout)


# Prompts that were typed in mid-turn


def queue(operation, **more):
    return {"type": "queue-operation", "operation": operation, **more}


ATTACHED = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Also this."}}


@pytest.mark.parametrize(
    ("then", "times"),
    [
        ([queue("remove")], 1),
        ([queue("remove"), ATTACHED], 1),
        ([ATTACHED, queue("remove")], 1),
        ([queue("dequeue"), says("user", "Also this.")], 1),
        ([queue("remove"), says("user", "Also this.")], 1),
        ([queue("popAll"), queue("remove")], 0),
        ([], 0),
    ],
)
def test_a_queued_prompt_is_read_once_if_the_agent_got_it(then, times):
    each("heard", "{event: prompt}")
    call, answer = bash(1, "make")
    lines = [call, queue("enqueue", content="Also this."), answer, *then, *bash(2, "ls")]
    assert fired(lines) == [(1, "heard")] * times


# Counting once


def counts(sessions):
    return [(session["tool_calls"], len(session["cues"])) for session in sessions]


def test_copies_of_a_session_count_as_the_longest():
    each("all", "{event: prompt}, {kind: shell}, {event: stop}")
    whole = [*turn(1), *turn(2)]
    for length in range(2, len(whole) + 1):
        save(f"all/{length}.jsonl", whole[:length])
    assert counts(replayed("all")) == counts(replayed(f"all/{len(whole)}.jsonl")) == [(2, 6)]
    assert "Left out 8 sessions that only repeated another" in cli("replay", "all").stderr


def test_a_fork_adds_its_own_turns_and_keeps_the_history():
    each("all", "{event: prompt}, {kind: shell}, {event: stop}")
    reminder("once", "once: true\ntriggers: [{kind: shell}]")
    each("later", "{command: make 4}", "when: [{seen: {command: make 1}}]")
    save("all/a.jsonl", [*turn(1), *turn(2), *turn(3)])
    save("all/b.jsonl", [*turn(1), *turn(4)])
    _, fork = replayed("all")
    names = sorted(cue["name"] for cue in fork["cues"])
    assert (fork["tool_calls"], names) == (1, ["all", "all", "all", "later"])


def test_sessions_that_only_look_alike_both_count():
    for name, id in (("a", id_of(1)), ("b", id_of(2)), ("c", "call_0"), ("d", "call_0")):
        write(f"all/{name}.jsonl", save("s", turn(1)).read_text().replace(id_of(1), id))
    assert [session["tool_calls"] for session in replayed("all")] == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("output", "between", "expected"),
    [
        ("PreToolUse:Bash hook error: Think.", [], (1, ["before", "after"])),
        ("PreToolUse:Bash hook error: Think.", bash(3, "ls"), (2, ["before", "after"])),
        ("Hook PreToolUse:Bash denied", [says("user", "Do.")], (2, ["before", "before", "after"])),
        ("Exit code 1", [], (2, ["before", "after", "before", "after"])),
    ],
)
def test_a_held_call_and_its_repeat_are_one(output, between, expected):
    reminder("before", "action: deny\ntriggers: [{event: before_tool, command: git push}]")
    each("after", "{command: git push, outcome: any}")
    lines = [*bash(1, "git push", output, failed=True), *between, *bash(2, "git push")]
    [session] = replayed(save("s.jsonl", lines))
    assert (session["tool_calls"], [cue["name"] for cue in session["cues"]]) == expected


# What is reported


def test_a_rule_that_fails_is_told_once_with_its_session_and_step():
    each("slow", "{command_regex: '(a|aa)+$'}")
    slow = f"echo {'a' * 200}!"
    save("s.jsonl", [*bash(1, "ls"), *bash(2, slow), *bash(3, slow)])
    [line] = cli("replay", "s.jsonl").stderr.splitlines()
    assert re.search(r"s.jsonl, step 2: .*slow.md: ", line)


def test_each_cue_says_whether_it_interrupted():
    for action in ("hold", "ask", "deny"):
        trigger = f"{{event: before_tool, command: {action}}}"
        reminder(action, f"action: {action}\ntriggers: [{trigger}]")
    each("back", "{event: stop}")
    each("shown", "{command: make}")
    [session] = replayed(
        save("s.jsonl", [*bash(1, "hold"), *bash(2, "ask"), *bash(3, "deny"), *turn(4)])
    )
    interrupted = {cue["name"]: cue["interrupted"] for cue in session["cues"]}
    assert interrupted == {"hold": True, "ask": True, "deny": True, "shown": False, "back": True}


@pytest.mark.parametrize(("more", "unread"), [({"hash": "a1"}, 0), ({"uuid": "u1"}, 1)])
def test_only_a_record_of_the_conversation_can_be_missed(more, unread):
    record = {**says("user", "Go."), "type": "api-request-blob", **more}
    assert len(replayed(save("s.jsonl", [*turn(1), record]))[0]["not_understood"]) == unread


@pytest.mark.parametrize(("recorded", "says_so"), [(30, False), (32, True)])
def test_it_says_when_there_are_more_sessions_than_it_reads(project, recorded, says_so):
    folder = Path.home() / ".claude/projects" / re.sub(r"\W|_", "-", str(project))
    for number in range(recorded):
        save(folder / f"{number}.jsonl", turn(number))
    done = cli("replay", "--json")
    assert len(done.stdout.splitlines()) == 30
    assert ("the latest 30 of 32 sessions" in done.stderr) == says_so
    assert f"the latest 5 of {recorded} sessions" in cli("replay").stderr


@pytest.mark.parametrize(("first", "cues"), [("pay", [(2, "twice")]), ("look", [])])
def test_a_call_without_a_result_may_still_be_running(first, cues):
    when = "when: [{seen: {tool: pay}, even_if_rolled_back: true}]"
    each("twice", "{tool: pay}", f"action: deny\n{when}")
    compacted = {"type": "system", "subtype": "compact_boundary"}
    lines = [use(1, first, {}), compacted, use(2, "pay", {"again": True}), result(2)]
    assert fired(lines) == cues
