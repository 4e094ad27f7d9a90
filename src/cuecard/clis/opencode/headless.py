"""One prompt for opencode. An agent's own permissions come after the user's, and so they win."""

import os

from cuecard.clis.headless import Launch, Outcome, Record


def launch(project: str) -> Launch:
    allowed = dict.fromkeys(("read", "grep", "glob"), "allow")
    folders = {"external_directory": {os.path.join(project, "*"): "allow"}}
    agent = {"mode": "primary", "permission": {"*": "deny", **allowed, **folders}}
    config = {"agent": {"cuecard": agent}, "lsp": False, "snapshot": False, "share": "disabled"}
    arguments = ["run", "--format=json", "--pure", "--agent=cuecard", "--title=cuecard"]
    return Launch(
        [*arguments, "--print-logs", "--log-level=ERROR"],  # only the log says why it retries
        {"OPENCODE_DISABLE_PROJECT_CONFIG": "0"},  # without our agent, it would use its usual one
        {"opencode.json": config},
    )


def note(outcome: Outcome, record: Record) -> None:
    match record:
        case {"type": "step_start"}:
            outcome.text = ""
        case {"type": "text", "part": {"text": text}}:
            outcome.text += text
        case {"type": "step_finish", "part": {"tokens": {"total": tokens}}}:
            outcome.tokens += tokens
        case {"error": {"data": {"message": error}} | {"name": error}}:
            outcome.error = error
