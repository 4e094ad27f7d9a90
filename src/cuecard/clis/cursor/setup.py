"""Cursor's settings."""

import os
from collections.abc import Sequence

from cuecard.clis.base import Fields
from cuecard.clis.cursor import EVENTS
from cuecard.clis.setup import Launch, Outcome, Setting, Setup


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

    def hook(self, event: str, words: Sequence[str]) -> Fields:
        return {**self.commands(words), "timeout": self.timeout(event)}

    def mcp_todo(self, server: Fields, user: bool) -> list[Setting]:
        return [Setting("mcp.json", ("mcpServers", "cuecard"), server)]

    def sample_edit(self, project: str, file: str) -> Fields:
        own = {"hook_event_name": "postToolUse", "workspace_roots": [project]}
        return super().sample_edit(project, file) | own

    def launch(self, project: str) -> Launch:
        """Nothing switches off the hooks of a project that it is given."""
        denied = ["Shell(*)", "Write(**)", "Write(/**)", "WebFetch(*)", "Mcp(*:*)"]
        files = {".cursor/cli.json": {"permissions": {"allow": [], "deny": denied}}}
        arguments = ["-p", "--output-format=json", "--mode=ask", "--trust"]
        return Launch(arguments, files=files, can_read=False)

    def note(self, outcome: Outcome, record: Fields) -> None:
        match record:
            case {"type": "result", "is_error": True, "result": error}:
                outcome.error = error
            case {"type": "result", "result": str(text)}:
                outcome.text = text


SETUP = CursorSetup()
