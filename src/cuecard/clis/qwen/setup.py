"""Qwen Code's settings."""

from dataclasses import replace
from typing import Any

from cuecard.clis.setup import COMMON_EVENTS, Setting, Setup, is_under_any, read_json

_OWN_TODO = Setting("settings.json", ("tools", "todoWrite", "enabled"), True)


class QwenSetup(Setup):
    name = "qwen"
    program = "qwen"
    plugin_removal = "run `qwen extensions uninstall cuecard`"
    folder = ".qwen"
    home_variable = "QWEN_HOME"
    next_step = "Start a new session, and trust the folder if you are asked."
    events = (*COMMON_EVENTS, "PostToolUseFailure")
    skill_prefix = "cuecard-"
    own_todo = _OWN_TODO
    shows_stderr = True

    def mcp_todo(self, server: dict[str, Any], user: bool) -> list[Setting]:
        offered = {"alwaysLoadTools": True, "trust": True}
        return [
            Setting("settings.json", ("mcpServers", "cuecard"), server | offered),
            replace(_OWN_TODO, value=False),
        ]

    def is_trusted(self, project: str) -> bool:
        levels = read_json(self.user_folder(), "trustedFolders.json")
        refused = (path for path in levels if levels[path] == "DO_NOT_TRUST")
        return not is_under_any(project, refused)


SETUP = QwenSetup()
