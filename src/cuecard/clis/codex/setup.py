"""Codex CLI's settings."""

import tomllib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cuecard.clis.base import table
from cuecard.clis.setup import (
    PLUGIN_ID,
    RESIDENT_SERVER,
    TIMEOUT_SECONDS,
    Setting,
    Setup,
    is_under_any,
)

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
        return 3 if event == "SessionEnd" else TIMEOUT_SECONDS  # Codex allows no more there

    def resident_fields(self, event: str) -> Sequence[str]:
        return (*_ALWAYS_SENT, *_SENT[event]) if event in _SENT else ()

    def resident_server(self, server: dict[str, Any], user: bool) -> list[Setting]:
        return [Setting("config.toml", ("mcp_servers", RESIDENT_SERVER), server | _ENVIRONMENT)]

    def mcp_todo(self, server: dict[str, Any], user: bool) -> list[Setting]:
        offered = {"omit_tools_from": ["deferred"], "default_tools_approval_mode": "approve"}
        return [
            Setting("config.toml", ("mcp_servers", "cuecard"), server | offered | _ENVIRONMENT),
            replace(_OWN_TODO, value=False),
        ]

    def user_config(self) -> dict[str, Any]:
        try:
            return tomllib.loads(Path(self.user_folder(), "config.toml").read_text("utf-8-sig"))
        except (OSError, ValueError):
            return {}

    def has_plugin(self, project: str | None) -> bool:
        return bool(table(table(self.user_config(), "plugins"), PLUGIN_ID).get("enabled"))

    def is_trusted(self, project: str) -> bool:
        try:
            projects = self.user_config()["projects"]
            levels = {path: about.get("trust_level") for path, about in projects.items()}
        except (KeyError, AttributeError):
            return False
        return is_under_any(project, (path for path in levels if levels[path] == "trusted"))


SETUP = CodexSetup()
