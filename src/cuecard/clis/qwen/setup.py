"""Qwen Code's settings."""

from dataclasses import replace

from cuecard import places
from cuecard.clis.base import Fields
from cuecard.clis.setup import Launch, Outcome, Setting, Setup, read_json

_OWN_TODO = Setting("settings.json", ("tools", "todoWrite", "enabled"), True)
# Safe mode ignores a list of tools to keep. Those that edit or run are off without a terminal.
_OTHER_TOOLS = (
    "agent,list_agents,send_message,task_stop,skill,tool_call,tool_search,web_fetch,web_search,"
    "get_goal,update_goal,read_mcp_resource,zoom_image,report_findings,record_artifact,"
    "enter_worktree,exit_worktree,cron_create,cron_list,cron_delete,loop_wakeup"
)


class QwenSetup(Setup):
    name = "qwen"
    program = "qwen"
    plugin_removal = "run `qwen extensions uninstall cuecard`"
    folder = ".qwen"
    home_variable = "QWEN_HOME"
    next_step = "Start a new session, and trust the folder if you are asked."
    events = (*Setup.events, "PostToolUseFailure")
    skill_prefix = "cuecard-"
    own_todo = _OWN_TODO
    shows_stderr = True

    def mcp_todo(self, server: Fields, user: bool) -> list[Setting]:
        offered = {"alwaysLoadTools": True, "trust": True}
        return [
            Setting("settings.json", ("mcpServers", "cuecard"), server | offered),
            replace(_OWN_TODO, value=False),
        ]

    def is_trusted(self, project: str) -> bool:
        levels = read_json(self.user_folder(), "trustedFolders.json")
        refused = (path for path in levels if levels[path] == "DO_NOT_TRUST")
        return not any(places.is_inside(project, folder) for folder in refused)

    def launch(self, project: str) -> Launch:
        arguments = ["--output-format=stream-json", "--chat-recording=false", "--safe-mode"]
        arguments += ["--approval-mode=default", f"--include-directories={project}"]
        arguments += [f"--exclude-tools={_OTHER_TOOLS}"]
        # By itself it waits on a rate limit for 40 minutes. Safe mode skips a folder's settings.
        files = {"defaults.json": {"model": {"generationConfig": {"maxRetries": 0}}}}
        environment = {"QWEN_CODE_SYSTEM_DEFAULTS_PATH": "defaults.json"}
        return Launch(arguments, environment, files, expands_mentions=True)

    def note(self, outcome: Outcome, record: Fields) -> None:
        match record:
            case {"type": "result", "error": {"message": error}}:
                outcome.error = error
            case {"type": "result", "result": text, "usage": usage}:
                outcome.text, outcome.tokens = text, usage["input_tokens"] + usage["output_tokens"]


SETUP = QwenSetup()
