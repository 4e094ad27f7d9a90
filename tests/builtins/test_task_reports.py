"""A plan that the host knows to be done is done, whoever finished it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.calls.planners import tasks_in
from tests.support import names

DONE = [{"id": "1", "subject": "A", "status": "completed"}]


@pytest.fixture
def session(make_engine):
    session = make_engine(builtins=False).session()
    session.after_tool("TaskCreate", {"subject": "A"}, "Task #1 created successfully: A")
    return session


@pytest.mark.parametrize(
    "call",
    [
        ("TaskList", {}, {"tasks": DONE}),
        ("TaskList", {}, json.dumps({"tasks": DONE})),
        ("TaskList", {}, "#1 [completed] A (helper)\n#2 [pending] Another agent's"),
        ("TaskList", {}, {"tasks": []}),
        ("TodoWrite", {"merge": True, "todos": [{"id": "1", "status": "completed"}]}, ""),
        ("TaskList", {}, "No tasks found"),
        ("TaskGet", {"taskId": "1"}, {"task": DONE[0]}),
        ("TaskGet", {"taskId": "1"}, "Task #1: A\nStatus: completed\nDescription: x"),
        ("TaskGet", {"taskId": "1"}, "Task not found"),
        ("tracker_list_tasks", {"status": "closed"}, {"llmContent": "- [1] A (a) (closed)"}),
        ("tracker_get_task", {"id": "1"}, '{"id": "1", "title": "A", "status": "closed"}'),
    ],
)
def test_done_or_gone(session, call):
    session.after_tool(*call)
    assert session.stop("Done.") == []


@pytest.mark.parametrize(
    "call",
    [
        ("TaskList", {}, "#1 [in_progress] A"),
        ("TaskList", {}, ""),
        (
            "TodoWrite",
            {"merge": True, "todos": [{"id": "2", "content": "B", "status": "done"}]},
            "",
        ),
        ("TaskList", {}, "Some other form"),
        ("TaskGet", {"taskId": "2"}, "Task not found"),
        ("TaskGet", {"taskId": "1"}, "Task #1: Fix 'task not found'\nStatus: pending"),
        ("tracker_list_tasks", {"status": "closed"}, "No tasks found matching the criteria."),
    ],
)
def test_still_open(session, call):
    session.after_tool(*call)
    assert names(session.stop("Done.")) == ["plan-open"]


@pytest.mark.parametrize(
    ("result", "status"),
    [
        ("1. [x] [9f] A\n\nSummary: 1 completed", "completed"),
        ('[{"id": 1, "title": "A", "is_complete": false}]', "pending"),
    ],
)
def test_the_lists_of_frameworks(result, status):
    assert [(task.title, task.status) for task in tasks_in(result)] == [("A", status)]


@given(st.text("#[]()- 1x\n{:pendig", max_size=30))
def test_any_text_is_read(text):
    assert all(task.status for task in tasks_in(text))
