"""One prompt for Qwen Code."""

from cuecard.clis.headless import Launch, Outcome, Record

# Safe mode ignores a list of tools to keep. Those that edit or run are off without a terminal.
_OTHER_TOOLS = (
    "agent,list_agents,send_message,task_stop,skill,tool_call,tool_search,web_fetch,web_search,"
    "get_goal,update_goal,read_mcp_resource,zoom_image,report_findings,record_artifact,"
    "enter_worktree,exit_worktree,cron_create,cron_list,cron_delete,loop_wakeup"
)


def launch(project: str) -> Launch:
    arguments = ["--output-format=stream-json", "--chat-recording=false", "--safe-mode"]
    arguments += ["--approval-mode=default", f"--include-directories={project}"]
    arguments += [f"--exclude-tools={_OTHER_TOOLS}"]
    # By itself it waits on a rate limit for 40 minutes. Safe mode skips a folder's settings.
    files = {"defaults.json": {"model": {"generationConfig": {"maxRetries": 0}}}}
    environment = {"QWEN_CODE_SYSTEM_DEFAULTS_PATH": "defaults.json"}
    return Launch(arguments, environment, files, expands_mentions=True)


def note(outcome: Outcome, record: Record) -> None:
    match record:
        case {"type": "result", "error": {"message": error}}:
            outcome.error = error
        case {"type": "result", "result": text, "usage": usage}:
            outcome.text, outcome.tokens = text, usage["input_tokens"] + usage["output_tokens"]
