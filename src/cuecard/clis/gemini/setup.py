"""Gemini CLI's settings."""

import os
from dataclasses import replace

from cuecard import places
from cuecard.clis.base import Fields
from cuecard.clis.gemini import EVENTS
from cuecard.clis.setup import APPEND, Launch, Outcome, Setting, Setup, read_json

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
        return super().timeout(event) * 1000  # in milliseconds

    def mcp_todo(self, server: Fields, user: bool) -> list[Setting]:
        return [
            Setting("settings.json", ("mcpServers", "cuecard"), server),
            Setting("settings.json", ("tools", "exclude", APPEND), "write_todos"),
            replace(_OWN_TODO, value=False),
        ]

    def is_trusted(self, project: str) -> bool:
        levels = read_json(self.user_folder(), "trustedFolders.json")
        trusted = (path for path in levels if levels[path] != "DO_NOT_TRUST")
        return any(places.is_inside(project, folder) for folder in trusted)

    def sample_edit(self, project: str, file: str) -> Fields:
        return super().sample_edit(project, file) | {"hook_event_name": "AfterTool"}

    def launch(self, project: str) -> Launch:
        """Only a trusted folder's settings can switch its hooks off."""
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

    def note(self, outcome: Outcome, record: Fields) -> None:
        match record:
            case {"type": "message", "role": "assistant", "content": piece}:
                outcome.text += piece
            case {"type": "tool_use"}:
                outcome.text = ""
            case {"type": "result", "error": {"message": error}}:
                outcome.error = error
            case {"type": "result", "stats": {"total_tokens": tokens}}:
                outcome.tokens = tokens


SETUP = GeminiSetup()
