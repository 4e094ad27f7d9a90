"""Which tool a call is to, whatever its host calls it."""

from __future__ import annotations

from cuecard.data.tools import (
    FAMILIES,
    INSTRUCTIONS,
    LOCAL_SERVERS,
    MCP_COMMON,
    MCP_DISTINCT,
    PLANNERS,
)
from cuecard.settings import OwnTool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

    from cuecard.core.events import Event

    OwnTools = Mapping[str, str | OwnTool]  # by name in lower case; a string is a kind

OTHER = "other"  # in settings: the tool is of none of these kinds, whatever its name suggests
TOOLS = {
    name: (family, kind) for family, (kind, names) in FAMILIES.items() for name in names.split()
}
_LONGEST_MCP_NAME = 5  # in words


def planner_tools(offered: Iterable[str]) -> dict[str, str]:
    """The kinds to give a session, from the names of all the tools that its model is offered."""
    names = set(offered)
    present = [tools for tools in PLANNERS if names.issuperset(tools[:2])]
    return {tool: "plan" for tools in present for tool in tools}


def tools_beside(tool: str) -> dict[str, OwnTool]:
    """The kinds of all the tools of a planner, once one of them has been seen to write a plan."""
    return {name: OwnTool("plan") for tools in PLANNERS if tool in tools for name in tools}


def classify(name: str, own_tools: OwnTools | None = None) -> tuple[str, str]:
    """The family and the kind of a tool, by its name in lower case."""
    family, kind = TOOLS.get(name) or _of_mcp_server(name)
    own = own_tools.get(name) if own_tools else None
    own_kind = own.kind if isinstance(own, OwnTool) else own
    if own_kind == OTHER:
        return "", ""
    if own_kind and own_kind != kind:
        return "", own_kind
    return family, kind


def family_of(tool: str, own_tools: OwnTools | None = None) -> str:
    return classify(tool.lower(), own_tools)[0]


def kind_of(tool: str, own_tools: OwnTools | None = None) -> str:
    return classify(tool.lower(), own_tools)[1]


def aliases(name: str) -> list[str]:
    """What a tool's name, or a glob of names, is compared by: itself and its family."""
    name = name.lower()
    return [name, "=" + TOOLS[name][0]] if name in TOOLS else [name]


def _of_mcp_server(tool: str) -> tuple[str, str]:
    """Hosts write `mcp__server__tool`, `mcp_server_tool`, `server-tool` or `MCP:tool`."""
    for separator in "-:./":
        tool = tool.replace(separator, "_")
    words = tool.split("_")
    for start in range(max(0, len(words) - _LONGEST_MCP_NAME), len(words) - 1):
        name, server = "_".join(words[start:]), words[:start]
        family = _DISTINCT.get(name)
        # Cursor leaves the server's name out.
        if server == ["mcp"] or LOCAL_SERVERS.intersection(server):
            family = family or _COMMON.get(name)
        if family:
            return family, FAMILIES[family][0]
    return "", ""


def _by_name(families: dict[str, str]) -> dict[str, str]:
    return {name: family for family, names in families.items() for name in names.split()}


_DISTINCT, _COMMON = _by_name(MCP_DISTINCT), _by_name(MCP_COMMON)


# Tools with everyday names. Only its arguments tell a host's `create` from a shop's.


def _has_file_or_command(event: Event) -> bool:
    return bool(event.files or event.command)


def _instructs_an_agent(event: Event) -> bool:
    return not event.args or any(name in event.args for name in INSTRUCTIONS)


def _has_address(event: Event) -> bool:
    return not event.args or "url" in event.args or "urls" in event.args


def _lists(value: object, *names: str) -> bool:
    """Whether a value is a list of items that have these fields. Some models send it as JSON."""
    if isinstance(value, str):
        return value.lstrip().startswith("[") and all(f'"{name}"' in value for name in names)
    if not isinstance(value, list):
        return False
    return all(isinstance(item, dict) and item.keys() >= set(names) for item in value)


def _is_todo_call(event: Event) -> bool:
    args = event.args
    return ("todos" in args and args.keys() <= {"action", "todos"}) or args == {"action": "list"}


def _never(event: Event) -> bool:
    return False


# For each name: is this call one to the tool that hosts know by it?
AMBIGUOUS: dict[str, Callable[[Event], bool]] = {
    **dict.fromkeys(
        ("create", "insert", "open", "view", "run", "delete", "cmd"), _has_file_or_command
    ),
    **dict.fromkeys(("task", "agent", "delegate"), _instructs_an_agent),
    "fetch": _has_address,
    "question": lambda event: "questions" in event.args,
    "todo": _is_todo_call,
    "update_plan": lambda event: _lists(event.args.get("plan"), "step"),
    "write_plan": lambda event: _lists(event.args.get("items"), "content"),
    "add_task": lambda event: "active_form" in event.args,
    "todos_add": lambda event: _lists(event.args.get("todos"), "title"),
    # These count only beside the rest of their planner: see `planner_tools`.
    **dict.fromkeys(
        "read_plan remove_task update_task_status update_task_statuses todos_complete todos_remove"
        " todos_get_all".split(),
        _never,
    ),
}
