"""What a host's setup part provides: what cuecard needs in its settings, and how to run it."""

import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cuecard.clis.base import UNREADABLE, Fields, at, table
from cuecard.clis.lines import hook_line

Key = tuple[str | int, ...]
APPEND = -1  # as the last part of a key: add to a list
TIMEOUT_SECONDS = 10
RESIDENT_SERVER = "cuecard-hooks"
PLUGIN_ID = "cuecard@cuecard"  # the plugin, at its marketplace
PLUGIN = Path(__file__).parent.parent / "plugin"
SKILLS = PLUGIN / "extension/skills"  # there, since only Gemini cannot be told where to look


@dataclass(frozen=True)
class Setting:
    file: str  # relative to the host's settings folder
    key: Key
    value: Any


@dataclass
class Launch:
    arguments: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    files: dict[str, Fields] = field(default_factory=dict)  # JSON, for the empty folder
    can_read: bool = True
    expands_mentions: bool = False  # it rewrites `@word`, and attaches the files that match


@dataclass
class Outcome:
    text: str = ""
    tokens: int = 0
    error: str = ""


class Setup:
    """The defaults suit a host that keeps `hooks` in a JSON file, in Claude Code's shape."""

    name: str
    program: str
    folder: str  # in a project
    home_variable: str  # names the user's settings folder
    next_step: str  # what the person must do before the hooks run
    plugin_removal: str  # how the person removes the plugin that the host installed
    hooks_file = "settings.json"
    plugin_folder = "extensions/cuecard"  # of a host that lists no plugins in its settings
    skill_prefix = ""  # for a host whose own commands have our skills' names
    resident_file = ""  # holds the resident hooks, where other hosts read `hooks_file` too
    resident_name = RESIDENT_SERVER  # as a hook calls the server
    events: tuple[str, ...] = (
        *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"),
        *("SubagentStart", "SubagentStop", "SessionEnd"),
    )
    required: tuple[Setting, ...] = ()  # without these, the host ignores the hooks
    own_todo: Setting | None = None  # switches the host's todo tool on; None if it always is
    off_switches: tuple[Setting, ...] = (Setting("settings.json", ("disableAllHooks",), True),)
    groups_hooks = True  # an event has a list of groups, each with its `hooks`
    shows_stderr = False  # of a hook that exits with status 0

    def settings_folder(self, project: str | None) -> str:
        """The project's, or the user's."""
        return os.path.join(project, self.folder) if project else self.user_folder()

    def user_folder(self) -> str:
        default = os.path.join(os.path.expanduser("~"), self.folder)
        return os.environ.get(self.home_variable) or default

    def is_present(self, project: str) -> bool:
        folders = (self.settings_folder(project), self.user_folder())
        return bool(shutil.which(self.program)) or any(map(os.path.isdir, folders))

    def is_trusted(self, project: str) -> bool:
        """False only if the host's own files suggest that it will skip the project's hooks."""
        return True

    def has_plugin(self, project: str | None) -> bool:
        """Whether the host itself has installed our plugin, for the user or in this project."""
        for folder in (self.user_folder(), self.settings_folder(project)):
            for name in ("settings.json", "settings.local.json"):
                if at(read_json(folder, name), "enabledPlugins", PLUGIN_ID):
                    return True
        return os.path.isdir(os.path.join(self.user_folder(), self.plugin_folder))

    def commands(self, words: Sequence[str]) -> dict[str, str]:
        """The fields of a hook that hold its command line."""
        return {"command": hook_line(words, silent=self.shows_stderr)}

    def hook(self, event: str, words: Sequence[str]) -> Fields:
        return {"type": "command", **self.commands(words), "timeout": self.timeout(event)}

    def resident_hook(self, event: str) -> Fields | None:
        """A hook that calls the resident process, or None if this event must stay a command."""
        fields = self.resident_fields(event)
        if not fields:
            return None
        call = {"type": "mcp_tool", "server": self.resident_name, "tool": "hook"}
        given = {name: f"${{{name}}}" for name in fields}
        return {**call, "input": given, "timeout": self.timeout(event)}

    def resident_fields(self, event: str) -> Sequence[str]:
        return ()

    def resident_server(self, server: Fields, user: bool) -> list[Setting]:
        """First the entry that starts the resident process, then whatever else it needs."""
        return []

    def former_resident_server(self, user: bool) -> list[Setting]:
        """The same, as an earlier release wrote it, if that was in another place."""
        return []

    def timeout(self, event: str) -> int:
        return TIMEOUT_SECONDS

    def plugin(self, words: Sequence[str]) -> str | None:
        """For a host that has no command hooks: the whole text of `hooks_file`."""
        return None

    def mcp_todo(self, server: Fields, user: bool) -> list[Setting]:
        """First the entry for our MCP server, then what switches the host's todo tool off.

        Empty if cuecard's tool cannot take the place of the host's.
        """
        return []

    def sample_edit(self, project: str, file: str) -> Fields:
        """The payload that follows the writing of a file, for `cuecard doctor`."""
        return {
            "hook_event_name": "PostToolUse",
            "session_id": "doctor",
            "cwd": project,
            "tool_name": "Write",
            "tool_input": {"file_path": file},
        }

    def launch(self, project: str) -> Launch:
        """How to ask it one thing, so that it can only read.

        It starts in an empty folder, never in the project, so it loads none of the project's
        settings. The prompt is its standard input, and it prints JSON.
        """
        raise NotImplementedError

    def note(self, outcome: Outcome, record: Fields) -> None:
        """Fill in the outcome, from each record that it prints."""
        raise NotImplementedError


def read_json(*path: str) -> Fields:
    """One of the host's own files. Empty if it is missing or not as expected."""
    try:
        return table(json.loads(Path(*path).read_bytes()))
    except UNREADABLE:
        return {}
