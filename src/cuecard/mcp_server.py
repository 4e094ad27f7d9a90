"""`cuecard mcp`: the `todo` tool over MCP, for hosts that have none.

The server is not reliably told its session, so it stores nothing. The hook, which is, notes who is
about to call, and afterwards mirrors the call into the plan. Without hooks it keeps the list.
"""

from typing import Any

from cuecard.calls.todos import TODO_TOOL
from cuecard.clis.hook.plans import todo_caller
from cuecard.engine import Engine
from cuecard.extras import needs
from cuecard.follow.follower import is_todo_error, todo_text
from cuecard.version import __version__

with needs("mcp"):
    import anyio
    from mcp import types
    from mcp.server import Server
    from mcp.server.stdio import stdio_server


def serve() -> None:
    own = Engine([], builtins=False).session()
    hooks = Engine(store="shared", cache=True)

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool(**TODO_TOOL)])

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        request = params.arguments or {}
        with hooks.harmless():
            if caller := todo_caller(hooks):
                own.set_plan(caller.plan)
        text = todo_text(own, request) if params.name == "todo" else "Error: the only tool is todo"
        return types.CallToolResult(
            content=[types.TextContent(text=text)], is_error=is_todo_error(text)
        )

    async def run() -> None:
        server = Server(
            "cuecard", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)
