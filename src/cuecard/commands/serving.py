"""`cuecard hook` and `cuecard mcp`, which hosts run."""

import click

from cuecard.clis import NAMES


@click.command()
@click.option(
    "--host",
    type=click.Choice(NAMES),
    help="The host that sends the event. Default: guessed from the event.",
)
@click.option(
    "--todo-tool", is_flag=True, help="The agent has a todo tool, so a reminder may suggest it."
)
@click.option(
    "--resident", is_flag=True, help="Keep running, and answer each line of stdin or each MCP call."
)
def hook(host: str | None, todo_tool: bool, resident: bool) -> None:
    """Answer one event of a coding agent.

    `cuecard install` sets the agent up to run this. It reads the event as JSON from stdin, prints
    the reply, and always exits 0.

    \b
    Example:
      cuecard hook --host claude-code < payload.json
    """
    # `__main__` normally answers before this module is imported, to save time.
    from cuecard.clis.hook import run

    flags = {f"--host={host}": host, "--todo-tool": todo_tool, "--resident": resident}
    run([flag for flag, given in flags.items() if given])


@click.command()
def mcp() -> None:
    """Serve the todo tool over MCP, on stdin and stdout.

    \b
    Example:
      cuecard install codex --todo mcp    (the host then runs `cuecard mcp` itself)
    """
    from cuecard.mcp_server import serve

    serve()
