"""Which tool a call is to, whatever its host calls it."""

from __future__ import annotations

from cuecard.data import tools
from cuecard.settings import OwnTool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from cuecard.core.events import Event

    OwnTools = Mapping[str, str | OwnTool]  # by name in lower case; a string is a kind

OTHER = "other"  # in settings: the tool is of none of these kinds, whatever its name suggests
TOOLS = {
    name: (family, kind)
    for family, (kind, names) in tools.FAMILIES.items()
    for name in names.split()
}
_DISTINCT = {name: family for family, names in tools.MCP_DISTINCT.items() for name in names.split()}
_COMMON = {name: family for family, names in tools.MCP_COMMON.items() for name in names.split()}
_LONGEST_MCP_NAME = 5  # in words


def planner_tools(offered: Iterable[str]) -> dict[str, str]:
    """The kinds to give a session, from the names of all the tools that its model is offered."""
    names = set(offered)
    present = [planner for planner in tools.PLANNERS if names.issuperset(planner[:2])]
    return {tool: "plan" for planner in present for tool in planner}


def tools_beside(tool: str) -> dict[str, OwnTool]:
    """The kinds of all the tools of a planner, once one of them has been seen to write a plan."""
    return {name: OwnTool("plan") for names in tools.PLANNERS if tool in names for name in names}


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
        if server == ["mcp"] or tools.LOCAL_SERVERS.intersection(server):
            family = family or _COMMON.get(name)
        if family:
            return family, tools.FAMILIES[family][0]
    return "", ""


def is_namesake(name: str, event: Event) -> bool:
    """For one of `EVERYDAY_NAMES`. Only its arguments tell a shop's `create` from a host's."""
    args = event.args
    match name:
        case "create" | "insert" | "open" | "view" | "run" | "delete" | "cmd":
            return not (event.files or event.command)
        case "task" | "agent" | "delegate":
            return bool(args) and args.keys().isdisjoint(tools.INSTRUCTIONS)
        case "fetch":
            return bool(args) and args.keys().isdisjoint(("url", "urls"))
        case "question":
            return "questions" not in args
        case "todo":
            writes = "todos" in args and args.keys() <= {"action", "todos"}
            return not writes and args != {"action": "list"}
        case "update_plan":
            return not _lists(args.get("plan"), "step")
        case "write_plan":
            return not _lists(args.get("items"), "content")
        case "add_task":
            return "active_form" not in args
        case "todos_add":
            return not _lists(args.get("todos"), "title")
    return True  # the others count only beside the rest of their planner: see `planner_tools`


def _lists(value: object, field: str) -> bool:
    """Whether a value is a list of items that have this field. Some models send it as JSON."""
    if isinstance(value, str):
        return value.lstrip().startswith("[") and f'"{field}"' in value
    return isinstance(value, list) and all(isinstance(one, dict) and field in one for one in value)
