"""`cuecard demo`."""

import tempfile
from pathlib import Path

import click

from cuecard.commands.output import one_line, show_cue, styled, tell
from cuecard.evidence.excerpts import named_arguments, on_one_line

_CUE_TAGS = ("<system-reminder>", "<current_plan>")


@click.command()
@click.option(
    "--url",
    help="Use a real model at this OpenAI-compatible endpoint. Put its key in CUECARD_API_KEY.",
)
@click.option("--model", default="local", help="The model's name at that endpoint.")
def demo(url: str | None, model: str) -> None:
    """Watch cuecard at work in a small example agent.

    It works in a scratch folder, with a scripted model unless you give --url.
    The tests that a real model writes are run on this machine, with no sandbox.

    \b
    Examples:
      cuecard demo
      cuecard demo --url http://localhost:11434/v1 --model qwen3
    """
    from cuecard import demo as agent

    with tempfile.TemporaryDirectory() as scratch:
        try:
            answer = agent.endpoint(url, model) if url else agent.scripted()
            for message in agent.run(answer, Path(scratch)):
                for tool, args in map(agent.called, message.get("tool_calls", ())):
                    _show_line("\nmodel  ", f"{tool}  {on_one_line(named_arguments(args))}")
                _show_message(message["role"], message.get("content") or "")
        except (OSError, ValueError, LookupError) as error:
            cause = f"{url} did not give a chat completion" if url else "the demo failed"
            raise click.ClickException(f"{cause}: {error}") from error
    tell("\nThe lines marked │ came from cuecard. Next: `cuecard replay`, or `cuecard install`.")


def _show_message(role: str, content: str) -> None:
    if not content:
        return
    start = min((content.find(tag) for tag in _CUE_TAGS if tag in content), default=len(content))
    own_text, cues = content[:start], content[start:]
    if role == "assistant":
        _show_line("\nmodel  ", own_text)
    elif role == "tool":
        _show_line("tool   ", own_text)
    else:
        _show_line("user   " if own_text else "\nThe stop is sent back:", own_text)
    if cues:
        show_cue(cues, " " * 7)


def _show_line(label: str, text: str) -> None:
    click.echo(styled(label, fg="cyan") + one_line(text, 90))
