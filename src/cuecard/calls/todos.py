"""The todo list: what a valid one is, how it is shown, and the `todo` tool that writes it."""

from __future__ import annotations

from cuecard.core.text import inert, printable, size, text_of
from cuecard.cpython import json_loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

Item = dict[str, "Any"]
MAX_ITEMS = 500
MAX_CHARS = 256 * 1024
SHOWN_BYTES = 4000
MARKS = {"pending": "☐", "in_progress": "→", "completed": "✓", "blocked": "⊘", "cancelled": "✗"}
OPEN = ("pending", "in_progress")

TODO_TOOL: dict[str, Any] = {
    "name": "todo",
    "description": (
        "Keep a todo list for work that takes several steps. `create` and `update` replace the"
        " whole list; `list` shows it. Keep one item in_progress, and mark each completed as soon"
        " as it is. Mark an item blocked if it waits for someone, cancelled if it is not needed."
    ),
    "input_schema": {
        "type": "object",
        "properties": {
            "action": {"type": "string", "enum": ["create", "update", "list"]},
            "todos": {
                "type": "array",
                "description": "The whole list, for create and update.",
                "items": {
                    "type": "object",
                    "properties": {
                        "content": {"type": "string", "description": "What to do: Run the tests"},
                        "activeForm": {"type": "string", "description": "Running the tests"},
                        "status": {"type": "string", "enum": list(MARKS)},
                    },
                    "required": ["content", "status"],
                },
            },
        },
        "required": ["action"],
    },
}


def validated(todos: object) -> list[Item]:
    """A copy of the plan, or a `ValueError` that a model can act on."""
    if isinstance(todos, str):
        try:
            todos = json_loads(todos)
        except (ValueError, RecursionError):
            raise ValueError("todos is text that is not valid JSON; send a list of items") from None
    if not isinstance(todos, (list, tuple)):
        raise ValueError("todos must be a list of items, each with content and status")
    if len(todos) > MAX_ITEMS:
        raise ValueError(f"a plan holds at most {MAX_ITEMS} items; this one has {len(todos)}")
    items = [_item(item, number) for number, item in enumerate(todos)]
    if len(repr(items)) > MAX_CHARS:
        raise ValueError(f"a plan holds at most {MAX_CHARS // 1024} KiB of text; shorten its items")
    return items


def _item(item: object, number: int) -> Item:
    if not isinstance(item, dict):
        raise ValueError(f"Todo {number} must be an object with content and status")
    content, status = item.get("content"), item.get("status")
    if not isinstance(content, str) or not content.strip():
        raise ValueError(f"Todo {number} needs content: a short text that says what to do")
    if not isinstance(status, str) or status not in MARKS:
        found = "no status" if status is None else f"the unknown status '{inert(status, 40)}'"
        raise ValueError(f"Todo {number} has {found}; use one of {', '.join(MARKS)}")
    if not isinstance(item.get("activeForm"), (str, type(None))):
        raise ValueError(f"Todo {number} has an activeForm that is not text")
    return {text_of(key): _plain(value, 3) for key, value in item.items()}


def _plain(value: object, depth: int) -> object:
    if isinstance(value, dict) and depth:
        return {text_of(key): _plain(inner, depth - 1) for key, inner in value.items()}
    if isinstance(value, (list, tuple)) and depth:
        return [_plain(inner, depth - 1) for inner in value]
    return value if isinstance(value, (str, int, float, type(None))) else text_of(value)


def open_items(plan: Sequence[Item]) -> int:
    return sum(item["status"] in OPEN for item in plan)


def lines(plan: Sequence[Item], limit: int = SHOWN_BYTES, *, escape: bool = True) -> str:
    """One line an item. A long plan keeps its order, but open items get the room first.

    `escape` is for the model, which must not find tags in an item. A person needs none.
    """
    clean = inert if escape else printable
    shown = [f"{MARKS[item['status']]} {clean(_wording(item))}" for item in plan]
    if size("\n".join(shown)) <= limit:
        return "\n".join(shown)
    urgency = {"in_progress": 0, "pending": 1, "blocked": 2}
    kept, room = [], limit - 80
    for number in sorted(range(len(plan)), key=lambda n: urgency.get(plan[n]["status"], 3)):
        room -= size(shown[number]) + 1
        if room < 0:
            break
        kept.append(number)
    still_open = open_items(plan) - open_items([plan[number] for number in kept])
    note = f"… {len(plan) - len(kept)} more items not shown ({still_open} of them open)"
    return "\n".join([*(shown[number] for number in sorted(kept)), note])


def _wording(item: Item) -> str:
    active_form = (item.get("activeForm") or "").strip()
    return str(active_form if active_form and item["status"] == "in_progress" else item["content"])


def run(request: object, plan: Sequence[Item]) -> tuple[list[Item] | None, dict[str, Any]]:
    """The new plan (None: unchanged) and the tool's result."""
    try:
        new, output = _act(request if isinstance(request, dict) else {}, plan)
    except ValueError as error:
        return None, {"success": False, "error": {"message": f"{error}. The plan is unchanged."}}
    return new, {"success": True, "output": output}


def _act(request: dict[str, Any], plan: Sequence[Item]) -> tuple[list[Item] | None, dict[str, Any]]:
    action = request.get("action")
    if action == "list":
        return None, {"status": "listed", "count": len(plan), "todos": validated(plan)}
    if action not in ("create", "update"):
        raise ValueError("Unknown action; use create, update or list")
    if request.get("todos") is None:
        raise ValueError(f"{action} needs todos: the whole list, or [] to clear it")
    new = validated(request["todos"])
    if action == "create":
        return new, {"status": "created", "count": len(new), "todos": validated(new)}
    counts = {name: sum(item["status"] == name for item in new) for name in MARKS}
    shown = {k: n for k, n in counts.items() if n or k not in ("blocked", "cancelled")}
    return new, {"status": "updated", "count": len(new), **shown}
