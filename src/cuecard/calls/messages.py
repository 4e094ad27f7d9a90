"""The message of a commit or a pull request, however it is passed.

A pull request's title is its first line. What the call does not show raises `Unknown`.
"""

from __future__ import annotations

from cuecard.calls.arguments import Arguments
from cuecard.calls.printing import Line
from cuecard.core.matching import Unknown
from cuecard.data import programs, tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.events import Command, Event
    from cuecard.core.update import Update

GAP = "\0"  # stands for a title or a body that the call leaves as it is
_SIGN_OFF = "Signed-off-by: Committer <committer@example.com>"  # git fills in the real one


def of_command(update: Update, event: Event, command: Command) -> str | None:
    """None if it neither commits nor writes a pull request."""
    if command.program not in ("git", "gh", "glab"):
        return None
    given, line = Arguments(command.words), Line(update, event)
    if given.has("--help", "--dry-run"):
        return None
    if given.name == "git commit":
        return _of_commit(line, command, given)
    return _of_request(line, command, given) if given.name in programs.PULL_REQUESTS else None


def _of_commit(line: Line, command: Command, given: Arguments) -> str:
    if given.has("--edit", "--fixup", "--squash") or not given.has("--message", "--file"):
        raise Unknown
    parts = [line.word(command, word) for word in given.flags.get("--message", ())]
    if given.has("--file"):
        parts.append(line.file(command, given.value("--file")))
    trailers = [_SIGN_OFF] if given.has("--signoff") else []
    for word in given.flags.get("--trailer", ()):
        trailer = line.word(command, word)
        key = trailer.replace("=", ":").partition(":")[0]
        trailers.append(f"{key.strip()}: {trailer[len(key) + 1 :].strip()}")
    return _paragraphs(*parts, "\n".join(trailers))


def _of_request(line: Line, command: Command, given: Arguments) -> str:
    title = line.word(command, given.value("--title")) if given.has("--title") else GAP
    body = GAP
    if given.has("--body-file"):
        body = line.file(command, given.value("--body-file"))
    elif given.has("--body", "--description") and given.value("--description") != "-":
        body = line.word(command, given.value("--body", "--description"))
    if title == body == GAP:
        raise Unknown
    return _paragraphs(title, body)


def of_tool(event: Event) -> str | None:
    """For an MCP server's tool, whatever the host puts in front of its name."""

    def argument(*names: str) -> str:
        values = [event.args.get(name) for name in names]
        return next((value for value in values if isinstance(value, str)), GAP)

    name = event.tool.lower().replace("_", "").replace("-", "")
    if name.endswith(tools.COMMITTERS):
        message = argument("message", "commit_message")
        return None if message == GAP else _paragraphs(message)
    if not name.endswith(tools.PULL_REQUESTS):
        return None
    title, body = argument("title"), argument("body", "description")
    if title == body == GAP:
        raise Unknown
    return _paragraphs(title, body)


def _paragraphs(*parts: str) -> str:
    """Without the blank lines and the final spaces that git drops."""
    text = "\n\n".join(part.rstrip() for part in parts if part.strip())
    return "\n".join(line.rstrip() for line in text.split("\n")).lstrip("\n")
