"""One prompt for Gemini CLI. Only a trusted folder's settings can switch its hooks off."""

from cuecard.clis.headless import Launch, Outcome, Record


def launch(project: str) -> Launch:
    settings = {
        "hooksConfig": {"enabled": False},
        "skills": {"enabled": False},
        "tools": {"core": ["read_file", "list_directory", "glob", "grep_search"]},
        "context": {"includeDirectories": [project]},
        "general": {"maxAttempts": 3},
    }
    arguments = ["--output-format=stream-json", "--approval-mode=default", "--extensions=none"]
    return Launch(
        [*arguments, "--allowed-mcp-server-names=none"],
        {"GEMINI_CLI_TRUST_WORKSPACE": "true"},
        {".gemini/settings.json": settings},
        expands_mentions=True,
    )


def note(outcome: Outcome, record: Record) -> None:
    match record:
        case {"type": "message", "role": "assistant", "content": piece}:
            outcome.text += piece
        case {"type": "tool_use"}:
            outcome.text = ""
        case {"type": "result", "error": {"message": error}}:
            outcome.error = error
        case {"type": "result", "stats": {"total_tokens": tokens}}:
            outcome.tokens = tokens
