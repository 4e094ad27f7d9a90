"""GitHub Copilot CLI's settings. It reads every file in a `hooks` folder, so we keep our own."""

import os
import shutil
from collections.abc import Sequence
from typing import Any

from cuecard.clis.lines import powershell_line, sh_line
from cuecard.clis.setup import COMMON_EVENTS, Setting, Setup

_FILE = "hooks/cuecard.json"


class CopilotSetup(Setup):
    name = "copilot"
    program = "copilot"
    plugin_removal = "run `copilot plugin uninstall cuecard@cuecard`"
    folder = ".github"
    home_variable = "COPILOT_HOME"
    next_step = (
        "Trust the folder (headless: COPILOT_ALLOW_ALL=true). Until then Copilot skips the hooks"
        " silently."
    )
    hooks_file = _FILE
    events = (*COMMON_EVENTS, "PostToolUseFailure")
    groups_hooks = False
    required = (Setting(_FILE, ("version",), 1),)
    off_switches = (Setting(_FILE, ("disableAllHooks",), True),)

    def user_folder(self) -> str:
        return os.environ.get(self.home_variable) or os.path.expanduser("~/.copilot")

    def is_present(self, project: str) -> bool:
        """A `.github` folder says nothing about Copilot."""
        return bool(shutil.which(self.program)) or os.path.isdir(self.user_folder())

    def commands(self, words: Sequence[str]) -> dict[str, str]:
        return {"bash": sh_line(words), "powershell": powershell_line(words)}

    def hook(self, event: str, words: Sequence[str]) -> dict[str, Any]:
        return {"type": "command", **self.commands(words), "timeoutSec": self.timeout(event)}


SETUP = CopilotSetup()
