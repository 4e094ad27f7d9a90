"""Claude Code's settings."""

import os
from collections.abc import Sequence

from cuecard.clis.base import Fields
from cuecard.clis.claude_code import STRUCTURES, TEXTS
from cuecard.clis.setup import APPEND, RESIDENT_SERVER, Launch, Outcome, Setting, Setup

TODO_TOOLS = ("TodoWrite", "TaskCreate", "TaskUpdate", "TaskGet", "TaskList")


class ClaudeCodeSetup(Setup):
    name = "claude-code"
    program = "claude"
    plugin_removal = "run `claude plugin uninstall cuecard`"
    folder = ".claude"
    home_variable = "CLAUDE_CONFIG_DIR"
    next_step = "Start a new session, and accept the folder trust dialog if it appears."
    events = (*Setup.events, "PostToolUseFailure", "PostToolBatch")
    # Copilot drops all of settings.json over one resident hook. Only Claude Code loads this plugin.
    resident_file = f"skills/{RESIDENT_SERVER}/.claude-plugin/plugin.json"
    resident_name = f"plugin:{RESIDENT_SERVER}:{RESIDENT_SERVER}"
    own_todo = Setting("settings.json", ("env", "CLAUDE_CODE_ENABLE_TODO_TOOLS"), "1")

    def _registry(self, user: bool) -> str:
        """The file that lists MCP servers."""
        if not user:
            return "../.mcp.json"
        return ".claude.json" if os.environ.get(self.home_variable) else "../.claude.json"

    def resident_fields(self, event: str) -> Sequence[str]:
        """No server is connected at a session's start or end."""
        return () if event in ("SessionStart", "SessionEnd") else (*TEXTS, *STRUCTURES)

    def resident_server(self, server: Fields, user: bool) -> list[Setting]:
        """A project's plugin is skipped, without a word, in a headless run in a new folder."""
        if not user:
            return []
        return [
            Setting(self.resident_file, ("mcpServers", RESIDENT_SERVER), server),
            Setting(self.resident_file, ("name",), RESIDENT_SERVER),
        ]

    def former_resident_server(self, user: bool) -> list[Setting]:
        entry = Setting(self._registry(user), ("mcpServers", RESIDENT_SERVER), None)
        approval = Setting("settings.json", ("enabledMcpjsonServers", APPEND), RESIDENT_SERVER)
        return [entry] if user else [entry, approval]

    def mcp_todo(self, server: Fields, user: bool) -> list[Setting]:
        registry = self._registry(user)
        return [
            Setting(registry, ("mcpServers", "cuecard"), {**server, "alwaysLoad": True}),
            Setting("settings.json", ("permissions", "allow", APPEND), "mcp__cuecard__todo"),
            *(Setting("settings.json", ("permissions", "deny", APPEND), t) for t in TODO_TOOLS),
        ]

    def launch(self, project: str) -> Launch:
        arguments = ["-p", "--output-format=json", "--no-session-persistence", "--safe-mode"]
        arguments += ["--tools=Read,Grep,Glob", "--permission-mode=dontAsk", f"--add-dir={project}"]
        # By itself it retries a refused login for minutes, and sends any file that follows an `@`.
        return Launch(
            arguments, {"CLAUDE_CODE_MAX_RETRIES": "4", "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
        )

    def note(self, outcome: Outcome, record: Fields) -> None:
        if record.get("type") == "result":
            outcome.text = record.get("result", "")
            outcome.tokens = sum(
                n for key, n in record["usage"].items() if key.endswith("put_tokens")
            )
            if record["is_error"]:
                outcome.error = outcome.text or record["subtype"]


SETUP = ClaudeCodeSetup()
