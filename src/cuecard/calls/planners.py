"""Follow the hosts' own todo tools, so that there is one plan whichever tool wrote it."""

from __future__ import annotations

from cuecard.calls import todos
from cuecard.calls.todos import MARKS, validated
from cuecard.core.text import text_of
from cuecard.cpython import json_loads, json_or_none

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from cuecard.calls.todos import Item
    from cuecard.core.events import Event

_TITLES = ("content", "step", "subject", "title")
_ID_LEADS = ("Task #", "Created task ", '"id":', "id: ")
_ID_ARGUMENTS = ("taskId", "task_id", "id")
_FORCED_STATUS = {"task-done": "completed", "task-drop": "deleted"}
_MAX_ERROR = 100  # a longer result is a task's own text, which may say anything
_OTHER_NAMES = {
    "open": "pending",
    "done": "completed",
    "closed": "completed",
    "canceled": "cancelled",
}
_BOXES = {
    "[ ]": "pending",
    "[~]": "in_progress",
    "[x]": "completed",
    "[-]": "cancelled",
    "[!]": "blocked",
}
_MAX_DEPTH = 4


def mirrored(event: Event, plan: Sequence[Item]) -> list[Item] | None:
    """The plan after a call of a todo tool, or None if the call does not change it."""
    try:
        gone = _lost_by_host(event)
        if gone and any(_id_of(item) == gone for item in plan):
            return [item for item in plan if _id_of(item) != gone]
        if event.ok is False:
            return None
        if event.family == "todo":
            new_plan, _ = todos.run(event.args, plan)
            return new_plan
        if event.family == "task-read":
            items = _kept(_as_reported(event, plan))
            return None if items == list(plan) else items
        if event.family == "task-add":
            return _kept([*plan, *_added(event, plan)])
        if event.family in ("task-set", "task-done", "task-drop"):
            return _kept(_changed(event, plan))
        given = _listed(event.args, "todos", "plan", "items", "task_list")
        if given is None:
            return None
        return _kept(_merged(plan if event.args.get("merge") is True else [], given))
    except (ValueError, RecursionError):
        return None  # not a plan, so the old one stays


def _kept(items: list[Item]) -> list[Item]:
    return validated([item for item in items if item["status"] != "deleted" and "content" in item])


def _listed(args: Mapping[str, Any], *keys: str) -> list[Any] | None:
    value = _first(args, keys)
    if isinstance(value, str):
        value = json_loads(value)
    return value if isinstance(value, list) else None


def _first(given: Mapping[str, Any], keys: Sequence[str]) -> object:
    return next((given[key] for key in keys if given.get(key) not in (None, "")), None)


def _id_of(item: Item) -> str:
    return text_of(item.get("id"))


def _positions(plan: Sequence[Item]) -> dict[str, int]:
    """By id. A host may count from 1 again after it has cleared its list: the newest item wins."""
    return {_id_of(item): position for position, item in enumerate(plan) if _id_of(item)}


def _id_in(args: Mapping[str, Any]) -> str:
    return text_of(_first(args, _ID_ARGUMENTS)).lstrip("#")


def _new_item(given: object) -> Item:
    fields = given if isinstance(given, dict) else {"content": given}
    item: Item = {"status": "pending"}
    if id := text_of(fields.get("id")):
        item["id"] = id
    if description := fields.get("description"):
        item["content"] = description  # unless it has a title
    return _updated(item, fields)


def _updated(item: Item, change: Mapping[str, Any]) -> Item:
    new = {
        "content": _first(change, _TITLES),
        "activeForm": _first(change, ("activeForm", "active_form")),
        "status": status_named(change.get("status")),
    }
    return {**item, **{key: value for key, value in new.items() if value}}


def _merged(plan: Sequence[Item], given: Sequence[object]) -> list[Item]:
    """Items that the plan has already, by id, are updated. The others are added."""
    items = list(plan)
    positions = _positions(plan)
    for one in given:
        if isinstance(one, dict) and (id := _id_of(one)) in positions:
            items[positions[id]] = _updated(items[positions[id]], one)
        else:
            items.append(_new_item(one))
    return items


def _added(event: Event, plan: Sequence[Item]) -> list[Item]:
    given = _listed(event.args, "todos", "items") or [event.args]
    ids = _new_ids(event.output)
    if len(ids) < len(given):  # not told, so count on as the hosts do
        last = max((int(id) for id in map(_id_of, plan) if id.isdecimal()), default=0)
        ids = [str(last + number) for number in range(1, len(given) + 1)]
    return [{**_new_item(one), "id": id} for one, id in zip(given, ids, strict=False)]


def _new_ids(output: object) -> list[str]:
    """Hosts give a task its id in the result: `Task #3 created`, `Created task f050aa: …`."""
    task = output.get("task") if isinstance(output, dict) else None
    if isinstance(task, dict):
        return [_id_of(task)]
    text = text_of(output)
    for lead in _ID_LEADS:
        if lead in text:
            following = (part[:100].split() for part in text.split(lead)[1:])
            return [words[0].strip("\"':,.)]}") for words in following if words]
    return []


def _changed(event: Event, plan: Sequence[Item]) -> list[Item]:
    items = list(plan)
    positions = _positions(plan)
    without_id = iter(_named_in_result(event, plan))
    for given in _listed(event.args, "updates", "items", "ids") or [event.args]:
        change = dict(given) if isinstance(given, dict) else {"id": given}
        if event.family in _FORCED_STATUS:
            change["status"] = _FORCED_STATUS[event.family]
        id = _id_in(change)
        position = positions[id] if id in positions else next(without_id, None)
        if position is not None:
            items[position] = _updated(items[position], change)
    return items


def _named_in_result(event: Event, plan: Sequence[Item]) -> list[int]:
    """Where the host made up ids that we never saw, its result names the items, in order."""
    said = text_of(event.output).replace("] ", "'").replace(" -> ", "'")  # `[id] item -> status`
    found = [
        (said.find(f"'{item['content']}'"), position)
        for position, item in enumerate(plan)
        if not _id_of(item)
    ]
    return [position for at, position in sorted(found) if at >= 0]


def _as_reported(event: Event, plan: Sequence[Item]) -> list[Item]:
    """The host knows best: a subagent or a person may have finished or removed an item.

    Tasks that the plan never had are not taken in, since they may be another agent's.
    """
    tasks = tasks_in(event.output)
    is_whole_list = not event.args and bool(tasks or says_no_tasks(event.output))
    by_id = {task.id: task for task in tasks}
    by_title = {task.title: task for task in tasks}
    items = []
    for item in plan:
        task = by_id.get(_id_of(item)) if _id_of(item) else by_title.get(item["content"])
        if task:
            items.append({**item, "status": task.status or item["status"]})
        elif not (is_whole_list and _id_of(item)):
            items.append(item)
        elif item["status"] == "completed" or "remaining" in event.tool:
            items.append({**item, "status": "completed"})
    return items


def _lost_by_host(event: Event) -> str:
    """The id of a task that the host says it does not have."""
    said = text_of(event.output).lower()
    is_error = len(said) < _MAX_ERROR and not tasks_in(event.output)
    if is_error and event.family in ("task-set", "task-read"):
        id = _id_in(event.args)
        forms = ("task not found", f"task {id} not found", f"task #{id} not found")
        if any(form in said for form in forms):
            return id
    return ""


# What a host's task tool says of its tasks: in a structure, as JSON or in lines of text


class Task:
    __slots__ = ("id", "status", "title")

    def __init__(self, id: str, status: str, title: str) -> None:
        self.id, self.status, self.title = id, status_named(status), title.strip()


def status_named(name: object) -> str:
    """Our word for a host's status. Empty if there is none."""
    status = text_of(name).strip().lower().replace("-", "_")
    status = _OTHER_NAMES.get(status, status)
    return status if status in MARKS or status == "deleted" else ""


def tasks_in(result: object, depth: int = 0) -> list[Task]:
    if depth > _MAX_DEPTH:
        return []
    if isinstance(result, str):
        return _tasks_in_text(result, depth)
    if isinstance(result, dict):
        if "id" in result and ("status" in result or "is_complete" in result):
            unnamed = "completed" if result.get("is_complete") else "pending"
            title = text_of(result.get("subject") or result.get("title") or result.get("content"))
            return [Task(text_of(result["id"]), text_of(result.get("status", unnamed)), title)]
        result = list(result.values())
    if isinstance(result, (list, tuple)):
        return [task for part in result for task in tasks_in(part, depth + 1)]
    return []


def says_no_tasks(result: object) -> bool:
    if result == [] or (isinstance(result, dict) and result.get("tasks") == []):
        return True
    text = "".join(text_of(result)[:100].lower().split())
    return text.startswith(("notasks", "noplan", "[]", '{"tasks":[]'))


def _tasks_in_text(text: str, depth: int) -> list[Task]:
    if text.lstrip().startswith(("{", "[")):
        return tasks_in(json_or_none(text), depth + 1)
    if text.startswith("Task #"):  # `Task #2: Title`, and below it `Status: pending`
        id, colon, title = text.partition("\n")[0].removeprefix("Task #").partition(":")
        status = text.partition("\nStatus:")[2].partition("\n")[0]
        return [Task(id, status, title)] if colon else []  # not `Task #2 not found`
    tasks = (_task_in_line(line.strip()) for line in text.split("\n"))
    return [task for task in tasks if task and task.status]


def _task_in_line(line: str) -> Task | None:
    first, _, rest = line.partition(" ")
    if first.startswith("#") and rest.startswith("["):  # `#2 [pending] Title`
        status, _, title = rest[1:].partition("]")
        return Task(first[1:].rstrip("."), status, title)
    if first == "-" and rest.startswith("["):  # `- [f050aa] Title (open)`
        id, _, rest = rest[1:].partition("]")
        title, _, status = rest.rpartition("(")
        return Task(id, status.rstrip(")"), title)
    if rest[:3] in _BOXES:  # `1. [x] [9f] Title`
        id, _, title = rest[3:].strip().removeprefix("[").partition("]")
        return Task(id, _BOXES[rest[:3]], title)
    return None
