"""opencode has no command hooks, so a plugin passes its events on."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from cuecard.clis.base import Fields
from cuecard.clis.opencode import EVENTS
from cuecard.clis.setup import PLUGIN, Launch, Outcome, Setup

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

    def sample_edit(self, project: str, file: str) -> Fields:
        return {
            "hook": "tool.execute.after",
            "session": "doctor",
            "directory": project,
            "input": {"tool": "write", "args": {"filePath": file}},
        }

    def launch(self, project: str) -> Launch:
        """An agent's own permissions come after the user's, and so they win."""
        allowed = dict.fromkeys(("read", "grep", "glob"), "allow")
        folders = {"external_directory": {os.path.join(project, "*"): "allow"}}
        agent = {"mode": "primary", "permission": {"*": "deny", **allowed, **folders}}
        config = {"agent": {"cuecard": agent}, "lsp": False, "snapshot": False, "share": "disabled"}
        arguments = ["run", "--format=json", "--pure", "--agent=cuecard", "--title=cuecard"]
        return Launch(
            [*arguments, "--print-logs", "--log-level=ERROR"],  # only the log says why it retries
            {"OPENCODE_DISABLE_PROJECT_CONFIG": "0"},  # else it would use its usual agent
            {"opencode.json": config},
        )

    def note(self, outcome: Outcome, record: Fields) -> None:
        match record:
            case {"type": "step_start"}:
                outcome.text = ""
            case {"type": "text", "part": {"text": text}}:
                outcome.text += text
            case {"type": "step_finish", "part": {"tokens": {"total": tokens}}}:
                outcome.tokens += tokens
            case {"error": {"data": {"message": error}} | {"name": error}}:
                outcome.error = error


SETUP = OpencodeSetup()
