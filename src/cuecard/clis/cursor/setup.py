"""Cursor's settings."""

import os
from collections.abc import Sequence
from typing import Any

from cuecard.clis.cursor.hook import EVENTS
from cuecard.clis.setup import Setting, Setup


class CursorSetup(Setup):
    name = "cursor"
    program = "cursor-agent"
    plugin_removal = "delete ~/.cursor/plugins/local/cuecard"
    plugin_folder = "plugins/local/cuecard"
    folder = ".cursor"
    next_step = "Open a new chat in a trusted workspace."
    hooks_file = "hooks.json"
    events = tuple(EVENTS)
    groups_hooks = False
    required = (Setting("hooks.json", ("version",), 1),)
    off_switches = ()

    def user_folder(self) -> str:
        return os.path.expanduser("~/.cursor")

    def hook(self, event: str, words: Sequence[str]) -> dict[str, Any]:
        return {**self.commands(words), "timeout": self.timeout(event)}

    def mcp_todo(self, server: dict[str, Any], user: bool) -> list[Setting]:
        return [Setting("mcp.json", ("mcpServers", "cuecard"), server)]

    def sample_edit(self, project: str, file: str) -> dict[str, Any]:
        own = {"hook_event_name": "postToolUse", "workspace_roots": [project]}
        return super().sample_edit(project, file) | own


SETUP = CursorSetup()
