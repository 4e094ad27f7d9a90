"""Codex CLI's settings."""

import json
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cuecard import places
from cuecard.clis.base import Fields, at, table
from cuecard.clis.setup import PLUGIN_ID, RESIDENT_SERVER, Launch, Outcome, Setting, Setup

_OWN_TODO = Setting("config.toml", ("tools", "update_plan", "enabled"), True)
# Codex starts a server with almost no environment, so it would look for other files than the hook.
_ENVIRONMENT = {
    "env_vars": [
        "CUECARD_HOME",
        "CUECARD_OFF",
        "XDG_CONFIG_HOME",
        "XDG_STATE_HOME",
        "XDG_CACHE_HOME",
    ]
}
# A hook fails if it names a field that its event lacks.
_ALWAYS_SENT = ("hook_event_name", "session_id", "transcript_path", "cwd", "turn_id")
_SENT = {
    "UserPromptSubmit": ("prompt",),
    "PreToolUse": ("tool_name", "tool_input", "tool_use_id"),
    "PostToolUse": ("tool_name", "tool_input", "tool_use_id", "tool_response"),
    "Stop": ("last_assistant_message", "stop_hook_active"),
    "SubagentStart": ("agent_id",),
    "SubagentStop": ("agent_id",),
}
_FEATURES = ("shell_tool", "hooks", "plugins", "apps", "multi_agent", "view_image", "goals")


class CodexSetup(Setup):
    name = "codex"
    program = "codex"
    plugin_removal = "run `codex plugin remove cuecard@cuecard`"
    folder = ".codex"
    home_variable = "CODEX_HOME"
    next_step = (
        "Trust the project, then approve the hooks in /hooks. Until then Codex skips them silently."
    )
    hooks_file = "hooks.json"
    own_todo = _OWN_TODO
    off_switches = (Setting("config.toml", ("features", "hooks"), False),)

    def timeout(self, event: str) -> int:
        return 3 if event == "SessionEnd" else super().timeout(event)  # Codex allows no more there

    def resident_fields(self, event: str) -> Sequence[str]:
        return (*_ALWAYS_SENT, *_SENT[event]) if event in _SENT else ()

    def resident_server(self, server: Fields, user: bool) -> list[Setting]:
        return [Setting("config.toml", ("mcp_servers", RESIDENT_SERVER), server | _ENVIRONMENT)]

    def mcp_todo(self, server: Fields, user: bool) -> list[Setting]:
        offered = {"omit_tools_from": ["deferred"], "default_tools_approval_mode": "approve"}
        return [
            Setting("config.toml", ("mcp_servers", "cuecard"), server | offered | _ENVIRONMENT),
            replace(_OWN_TODO, value=False),
        ]

    def user_config(self) -> Fields:
        try:
            return tomllib.loads(Path(self.user_folder(), "config.toml").read_text("utf-8-sig"))
        except (OSError, ValueError):
            return {}

    def has_plugin(self, project: str | None) -> bool:
        return bool(at(self.user_config(), "plugins", PLUGIN_ID, "enabled"))

    def is_trusted(self, project: str) -> bool:
        known = table(self.user_config(), "projects")
        trusted = (path for path in known if at(known, path, "trust_level") == "trusted")
        return any(places.is_inside(project, folder) for folder in trusted)

    def launch(self, project: str) -> Launch:
        """It reads files only by running commands, so here it reads none."""
        names = self.user_config().get("mcp_servers", ())
        servers = ",".join(f"{json.dumps(name)}={{enabled=false}}" for name in names)
        settings = (f"mcp_servers={{{servers}}}", "notify=[]", "web_search=disabled")
        arguments = ["exec", "--json", "--ephemeral"]
        arguments += ["--skip-git-repo-check", "--sandbox=read-only"]
        arguments += [f"--config={setting}" for setting in (*settings, "approval_policy=never")]
        arguments += [f"--config=features.{feature}=false" for feature in _FEATURES]
        return Launch(arguments, can_read=False)

    def note(self, outcome: Outcome, record: Fields) -> None:
        match record:
            case {"item": {"type": "agent_message", "text": text}}:
                outcome.text = text
            case {"type": "turn.completed", "usage": usage}:
                outcome.tokens, outcome.error = usage["input_tokens"] + usage["output_tokens"], ""
            case {"type": "error", "message": error} | {"error": {"message": error}}:
                outcome.error = error


SETUP = CodexSetup()
