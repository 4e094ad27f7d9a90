"""One prompt for Copilot CLI. Only a trusted folder's settings can switch the user's hooks off.

It gets no tools. `--add-dir` would run the project's hooks in spite of that switch, and
`--allow-all-paths` would let the project's instructions ask for any file of the person's.
"""

from cuecard.clis.copilot.setup import SETUP
from cuecard.clis.headless import Launch, Outcome, Record
from cuecard.clis.setup import read_json


def launch(project: str) -> Launch:
    servers = read_json(SETUP.user_folder(), "mcp-config.json").get("mcpServers", ())
    arguments = ["--output-format=json", "--no-custom-instructions", "--disable-builtin-mcps"]
    arguments += ["--available-tools=none", "--trust-folder"]
    arguments += [f"--disable-mcp-server={name}" for name in servers]
    files = {".github/copilot/settings.json": {"disableAllHooks": True}}
    return Launch(arguments, files=files, can_read=False)


def note(outcome: Outcome, record: Record) -> None:
    match record:
        case {"type": "assistant.message", "data": {"content": text}}:
            outcome.text = text
        case {"type": "session.error", "data": {"message": error}}:
            outcome.error = error
