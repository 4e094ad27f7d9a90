"""The plan as hosts' todo tools write it and report it, and as it is shown."""

import json

import pytest

from cuecard.calls import planners, todos
from cuecard.senses import waiting
from tests.core.support import begin

A = {"id": "1", "content": "A", "status": "pending"}
B = {"id": "2", "content": "B", "status": "completed"}
C = {"content": "C", "status": "pending"}
UNCHANGED = "1 A ☐, 2 B ✓, C ☐"


def plan_after(tool, args, output="", ok=True):
    session = begin(kinds={"plan": ["todos_complete", "todos_remove"]})
    session.set_plan([A, B, C])
    session.after_tool(tool, args, output, ok)
    lines = [f"{x.get('id', '')} {x['content']} {todos.MARKS[x['status']]}" for x in session.plan]
    return ", ".join(map(str.strip, lines))


@pytest.mark.parametrize(
    ("tool", "args", "output", "plan"),
    [
        ("todo", {"action": "create", "todos": [C]}, "", "C ☐"),
        ("todo", {"action": "create", "todos": ["C"]}, "", UNCHANGED),
        ("TodoWrite", {"todos": json.dumps([B])}, "", "2 B ✓"),
        ("TodoWrite", {"todos": "[cut"}, "", UNCHANGED),
        ("TodoWrite", {"todos": {"a": 1}}, "", UNCHANGED),
        ("TodoWrite", {"todos": "", "items": ["D", {"id": 1}]}, "", "D ☐"),
        ("TodoWrite", {"todos": [{"description": "D", "status": "Done"}]}, "", "D ✓"),
        ("TodoWrite", {"todos": [{"description": "x", "title": "D"}]}, "", "D ☐"),
        (
            "TodoWrite",
            {"merge": True, "todos": [{"id": 1, "status": "in-progress"}, "D"]},
            "",
            "1 A →, 2 B ✓, C ☐, D ☐",
        ),
        ("TaskCreate", {"subject": "D"}, "", f"{UNCHANGED}, 3 D ☐"),
        ("TaskCreate", {"subject": "D"}, "Task #7 created", f"{UNCHANGED}, 7 D ☐"),
        ("TaskCreate", {"subject": "D"}, {"task": {"id": 8}}, f"{UNCHANGED}, 8 D ☐"),
        ("TaskCreate", {"subject": "D"}, "Created task f0: D", f"{UNCHANGED}, f0 D ☐"),
        ("TaskCreate", {"items": ["D", "E"]}, "id: 7", f"{UNCHANGED}, 3 D ☐, 4 E ☐"),
        ("TaskCreate", {"items": ["D"]}, "id: 7, id: 8", f"{UNCHANGED}, 7 D ☐"),
        ("TaskUpdate", {"taskId": "#1", "status": "canceled"}, "", "1 A ✗, 2 B ✓, C ☐"),
        ("TaskUpdate", {"taskId": "1", "status": "deleted"}, "", "2 B ✓, C ☐"),
        ("TaskUpdate", {"taskId": "1", "status": "odd"}, "", UNCHANGED),
        ("TaskUpdate", {"taskId": "9", "status": "done"}, "", UNCHANGED),
        ("TaskUpdate", {"id": "9", "status": "done"}, "'C' is done", "1 A ☐, 2 B ✓, C ✓"),
        ("TaskUpdate", {"id": "9", "status": "done"}, "[9] C -> done", "1 A ☐, 2 B ✓, C ✓"),
        ("TaskUpdate", {"id": "9", "status": "done"}, "'A' is done", UNCHANGED),
        ("TaskUpdate", {"taskId": "1"}, "Task #1 not found", "2 B ✓, C ☐"),
        ("TaskUpdate", {"taskId": "1"}, "Task not found".ljust(99), "2 B ✓, C ☐"),
        ("TaskUpdate", {"taskId": "1"}, "Task not found".ljust(100), UNCHANGED),
        ("TaskUpdate", {}, "Task not found", UNCHANGED),
        ("TaskGet", {"taskId": "1"}, "Task #1: Fix task not found", UNCHANGED),
        ("TaskCreate", {"id": "1", "title": "D"}, "Task not found", f"{UNCHANGED}, 3 D ☐"),
        ("todos_complete", {"ids": [1]}, "", "1 A ✓, 2 B ✓, C ☐"),
        ("todos_remove", {"ids": [1, 2]}, "", "C ☐"),
        ("TaskGet", {"taskId": "2"}, "Task #2: B\nStatus: open\nx", "1 A ☐, 2 B ☐, C ☐"),
        ("TaskList", {}, "#9 [completed] C", "2 B ✓, C ✓"),
        ("TaskList", {}, "No tasks found", "2 B ✓, C ☐"),
        ("TaskList", {}, "Busy", UNCHANGED),
        ("todos_get_remaining", {}, [], "1 A ✓, 2 B ✓, C ☐"),
    ],
)
def test_the_plan_after_a_call(tool, args, output, plan):
    assert plan_after(tool, args, output) == plan


def test_a_failed_call_leaves_the_plan():
    assert plan_after("TodoWrite", {"todos": []}, ok=False) == UNCHANGED


def test_the_first_task_is_number_one():
    session = begin()
    session.after_tool("TaskCreate", {"subject": "A"})
    assert session.plan == [A]


def test_a_look_at_the_tasks_does_not_take_up_a_plan_that_was_set_aside():
    session = begin()
    session.set_plan([A])
    session.stop(interrupted=True)
    session.prompt("Something else")
    session.after_tool("TaskList", {}, "#1 [pending] A")
    assert session.state().plan_parked


@pytest.mark.parametrize(
    ("result", "tasks"),
    [
        ("#1. [open] A\n#2 [odd] B\n#3 pending] C\nx [open] D", [("1", "pending", "A")]),
        ("- [f0] A (b) (done)\n- f1] B (open)", [("f0", "completed", "A (b)")]),
        ("1. [~] [9f] A\n2. [?] [9e] B", [("9f", "in_progress", "A")]),
        ('{"tasks": [{"id": 1, "status": "open", "subject": "A"}]}', [("1", "pending", "A")]),
        ({"id": 1, "is_complete": True, "title": "A"}, [("1", "completed", "A")]),
        ({"id": 1, "is_complete": False, "content": "A"}, [("1", "pending", "A")]),
        ([{"id": 1}, {"status": "open"}, 7], []),
        ([[[[A]]]], [("1", "pending", "A")]),
        ([[[[[A]]]]], []),
        (json.dumps([[[A]]]), [("1", "pending", "A")]),
        (json.dumps([[[[A]]]]), []),
    ],
)
def test_the_tasks_in_a_result(result, tasks):
    assert [(task.id, task.status, task.title) for task in planners.tasks_in(result)] == tasks


def test_how_hosts_say_that_there_are_no_tasks():
    empty = [[], {"tasks": []}, '{"tasks": []}', "No plan yet"]
    assert list(filter(planners.says_no_tasks, [*empty, {}, "", {"tasks": [A]}])) == empty


def test_the_limits_of_a_plan():
    assert len(todos.validated([C] * 500)) == 500
    with pytest.raises(ValueError, match="at most 500 items; this one has 501"):
        todos.validated([C] * 501)
    with pytest.raises(ValueError, match="at most 256 KiB"):
        todos.validated([{**C, "content": "x" * 256 * 1024}])
    nested = {**C, "more": {"a": [{"b": ["x"], "c": {"d": "y"}, "e": 1}]}}
    assert todos.validated([nested])[0]["more"] == {"a": [{"b": "x", "c": "y", "e": 1}]}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (None, "create needs todos"),
        (7, "todos must be a list"),
        (["A"], "Todo 0 must be an object"),
        ([{**C, "content": " "}], "Todo 0 needs content"),
        ([{"content": "A"}], "Todo 0 has no status"),
        ([{**C, "status": "x" * 50}], f"Todo 0 has the unknown status '{'x' * 39}…'"),
        ([{**C, "activeForm": 7}], "Todo 0 has an activeForm that is not text"),
    ],
)
def test_a_bad_plan_is_explained(given, message):
    plan, result = todos.run({"action": "create", "todos": given}, [])
    assert (plan, result["success"]) == (None, False)
    assert result["error"]["message"].startswith(message)


def test_a_plan_that_does_not_fit_keeps_its_open_items():
    statuses = ["completed", "blocked", "pending", "in_progress"]
    plan = [{"content": "x" * 95, "status": status} for status in statuses]  # 100 bytes a line

    def marks(limit):
        return "".join(line[0] for line in todos.lines(plan, limit).split("\n"))

    assert list(map(marks, [399, 398, 380, 379, 279])) == ["✓⊘☐→", "⊘☐→…", "⊘☐→…", "☐→…", "→…"]
    assert todos.lines(plan, 279).endswith("… 3 more items not shown (1 of them open)")


def test_the_model_s_plan_is_escaped_and_a_person_s_is_not():
    plan = [{"content": "Vec<T>", "status": "pending", "activeForm": "Doing it"}]
    assert (todos.lines(plan), todos.lines(plan, escape=False)) == ("☐ Vec&lt;T>", "☐ Vec<T>")


@pytest.mark.parametrize(
    ("answer", "asks"),
    [
        ("Which?\n\nThanks.", True),
        ("Which?\n\nOne.\n\nTwo words here.\n\nThree.", False),
        ("Which?\n\nDone here.\n\nBye now.", False),
        ("Which?\n\n- a\n\n- b\n\n10. c\n\n**d) e\n\nThanks a lot.", True),
        ("Which?\n\n100. a\n\nYes. b", False),
        ("Which?\n\nIt is.\n\nSo it is.", False),
        ("Done it.\n\n- a?\n\n- b\n\n- c", False),
        ("Done it.\n\n- a\n\n- b?", True),
        ("# Why?\nBecause.", False),
        ("It is `a?` now, or `b? c`.", False),
        ("`a` or `b`, which?", True),
        ("```\nWhich?\n```", False),
        ("```\na\n```\nWhich?", True),
        ("See a?b=1", False),
        ("See https://x/é?b=1", False),
        ("哪个?请说", True),
        ("Ποιο;", True),
        ("α;", True),
        ("ω;", True),
        ("Ποιο.", False),
        ("x = 1;", False),
        ("Which?" + " " * 19_999, True),
        ("Which?" + " " * 20_000, False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_where_a_question_counts(answer, asks):
    assert waiting.asks(answer) is asks
