"""GitHub Copilot CLI's settings. It reads every file in a `hooks` folder, so we keep our own."""

import os
import shutil
from collections.abc import Sequence

from cuecard.clis.base import Fields
from cuecard.clis.lines import powershell_line, sh_line
from cuecard.clis.setup import Launch, Outcome, Setting, Setup, read_json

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
    events = (*Setup.events, "PostToolUseFailure")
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

    def hook(self, event: str, words: Sequence[str]) -> Fields:
        return {"type": "command", **self.commands(words), "timeoutSec": self.timeout(event)}

    def launch(self, project: str) -> Launch:
        """It gets no tools. Only a trusted folder's settings can switch the user's hooks off.

        `--add-dir` would run the project's hooks in spite of that switch, and `--allow-all-paths`
        would let the project's instructions ask for any file of the person's.
        """
        servers = read_json(self.user_folder(), "mcp-config.json").get("mcpServers", ())
        arguments = ["--output-format=json", "--no-custom-instructions", "--disable-builtin-mcps"]
        arguments += ["--available-tools=none", "--trust-folder"]
        arguments += [f"--disable-mcp-server={name}" for name in servers]
        files = {".github/copilot/settings.json": {"disableAllHooks": True}}
        return Launch(arguments, files=files, can_read=False)

    def note(self, outcome: Outcome, record: Fields) -> None:
        match record:
            case {"type": "assistant.message", "data": {"content": text}}:
                outcome.text = text
            case {"type": "session.error", "data": {"message": error}}:
                outcome.error = error


SETUP = CopilotSetup()
