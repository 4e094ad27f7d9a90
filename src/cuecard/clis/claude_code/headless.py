"""One prompt for Claude Code."""

from cuecard.clis.headless import Launch, Outcome, Record


def launch(project: str) -> Launch:
    arguments = ["-p", "--output-format=json", "--no-session-persistence", "--safe-mode"]
    arguments += ["--tools=Read,Grep,Glob", "--permission-mode=dontAsk", f"--add-dir={project}"]
    # By itself it retries a refused login for minutes, and sends any file that follows an `@`.
    return Launch(
        arguments, {"CLAUDE_CODE_MAX_RETRIES": "4", "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
    )


def note(outcome: Outcome, record: Record) -> None:
    if record.get("type") == "result":
        outcome.text = record.get("result", "")
        outcome.tokens = sum(n for key, n in record["usage"].items() if key.endswith("put_tokens"))
        if record["is_error"]:
            outcome.error = outcome.text or record["subtype"]
