"""One prompt for Cursor. Nothing switches off the hooks of a project that it is given."""

from cuecard.clis.headless import Launch, Outcome, Record


def launch(project: str) -> Launch:
    denied = ["Shell(*)", "Write(**)", "Write(/**)", "WebFetch(*)", "Mcp(*:*)"]
    files = {".cursor/cli.json": {"permissions": {"allow": [], "deny": denied}}}
    arguments = ["-p", "--output-format=json", "--mode=ask", "--trust"]
    return Launch(arguments, files=files, can_read=False)


def note(outcome: Outcome, record: Record) -> None:
    match record:
        case {"type": "result", "is_error": True, "result": error}:
            outcome.error = error
        case {"type": "result", "result": str(text)}:
            outcome.text = text
