"""opencode has no command hooks, so a plugin passes its events on."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cuecard.clis.opencode.hook import EVENTS
from cuecard.clis.setup import PLUGIN, Setup

_LISTED = re.compile(rb'(?m)^(?!\s*//).*cuecard[/\\]+plugin/?"')


class OpencodeSetup(Setup):
    name = "opencode"
    program = "opencode"
    plugin_removal = "take it out of `plugin` in opencode.json"
    folder = ".opencode"
    next_step = "Restart opencode."
    hooks_file = "plugins/cuecard.js"
    events = tuple(EVENTS)
    off_switches = ()

    def user_folder(self) -> str:
        config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        return os.path.join(config, "opencode")

    def plugin(self, words: Sequence[str]) -> str:
        source = (PLUGIN / "opencode.js").read_text("utf-8")
        command = json.dumps(list(words), ensure_ascii=False)
        return re.sub(r"(?<=const COMMAND = ).*", lambda _: command, source)

    def has_plugin(self, project: str | None) -> bool:
        """Its settings, which may have comments, list the plugin by its folder."""
        folders = {self.user_folder(), self.settings_folder(project), project or self.user_folder()}
        files = (file for folder in folders for file in Path(folder).glob("opencode.json*"))
        return any(_LISTED.search(file.read_bytes()) for file in files if file.is_file())

    def sample_edit(self, project: str, file: str) -> dict[str, Any]:
        return {
            "hook": "tool.execute.after",
            "session": "doctor",
            "directory": project,
            "input": {"tool": "write", "args": {"filePath": file}},
        }


SETUP = OpencodeSetup()
