"""Gemini CLI's settings."""

import os
from dataclasses import replace
from typing import Any

from cuecard.clis.gemini.hook import EVENTS
from cuecard.clis.setup import APPEND, TIMEOUT_SECONDS, Setting, Setup, is_under_any, read_json

_OWN_TODO = Setting("settings.json", ("experimental", "taskTracker"), True)


class GeminiSetup(Setup):
    name = "gemini"
    program = "gemini"
    plugin_removal = "run `gemini extensions uninstall cuecard`"
    folder = ".gemini"
    home_variable = "GEMINI_CLI_HOME"
    next_step = (
        "Trust the folder (headless: GEMINI_CLI_TRUST_WORKSPACE=true). --skip-trust runs without"
        " hooks."
    )
    events = tuple(EVENTS)
    own_todo = _OWN_TODO
    off_switches = (Setting("settings.json", ("hooksConfig", "enabled"), False),)
    shows_stderr = True

    def user_folder(self) -> str:
        home = os.environ.get(self.home_variable) or os.path.expanduser("~")
        return os.path.join(home, self.folder)

    def timeout(self, event: str) -> int:
        return TIMEOUT_SECONDS * 1000

    def mcp_todo(self, server: dict[str, Any], user: bool) -> list[Setting]:
        return [
            Setting("settings.json", ("mcpServers", "cuecard"), server),
            Setting("settings.json", ("tools", "exclude", APPEND), "write_todos"),
            replace(_OWN_TODO, value=False),
        ]

    def is_trusted(self, project: str) -> bool:
        levels = read_json(self.user_folder(), "trustedFolders.json")
        return is_under_any(project, (path for path in levels if levels[path] != "DO_NOT_TRUST"))

    def sample_edit(self, project: str, file: str) -> dict[str, Any]:
        return super().sample_edit(project, file) | {"hook_event_name": "AfterTool"}


SETUP = GeminiSetup()
