"""One prompt for Codex. It reads files only by running commands, so here it reads none."""

import json

from cuecard.clis.codex.setup import SETUP
from cuecard.clis.headless import Launch, Outcome, Record

_FEATURES = ("shell_tool", "hooks", "plugins", "apps", "multi_agent", "view_image", "goals")


def launch(project: str) -> Launch:
    names = SETUP.user_config().get("mcp_servers", ())
    servers = ",".join(f"{json.dumps(name)}={{enabled=false}}" for name in names)
    settings = (f"mcp_servers={{{servers}}}", "notify=[]", "web_search=disabled")
    arguments = ["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only"]
    arguments += [f"--config={setting}" for setting in (*settings, "approval_policy=never")]
    arguments += [f"--config=features.{feature}=false" for feature in _FEATURES]
    return Launch(arguments, can_read=False)


def note(outcome: Outcome, record: Record) -> None:
    match record:
        case {"item": {"type": "agent_message", "text": text}}:
            outcome.text = text
        case {"type": "turn.completed", "usage": usage}:
            outcome.tokens, outcome.error = usage["input_tokens"] + usage["output_tokens"], ""
        case {"type": "error", "message": error} | {"error": {"message": error}}:
            outcome.error = error
