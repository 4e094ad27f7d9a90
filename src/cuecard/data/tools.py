"""Hosts' names for their tools and for the tools' arguments, and how they report a failure."""

# A family is one tool under many names, and a kind groups families.
# family: (kind, names in lower case)
FAMILIES = {
    "write": ("edit", "write write_file writefile write_to_file create_file create"),
    "edit": (
        "edit",
        "edit edit_file editfile multi_edit multiedit replace replace_in_file str_replace insert"
        " search_replace stringreplace strreplace notebookedit notebook_edit editnotebook"
        " apply_diff replace_string_in_file insert_edit_into_file",
    ),
    "patch": ("edit", "apply_patch applypatch"),
    "editor": ("edit", "str_replace_editor str_replace_based_edit_tool text_editor file_editor"),
    "read": ("read", "read read_file readfile read_many_files view view_file viewcode open"),
    "move": ("edit", "move_file rename_file"),
    "delete": ("delete", "delete delete_file remove_file"),
    "shell": (
        "shell",
        "bash shell sh run run_in_dir exec_command shell_command local_shell run_shell_command"
        " run_command run_shell execute_bash execute_command run_terminal_cmd terminal powershell"
        " pwsh cmd run_in_terminal",
    ),
    "tests": ("shell", "run_tests run_test runtests"),
    "grep": (
        "search",
        "grep rg search_file_content grep_search search_files search_dir search_file",
    ),
    "glob": ("search", "glob find_file file_search"),
    "list": ("search", "ls list_directory list_dir list_files"),
    "lookup": ("search", "semanticsearch codebase_search findclass findfunction findcodesnippet"),
    "fetch": ("web", "webfetch web_fetch fetch fetch_url"),
    "websearch": ("web", "websearch web_search google_web_search"),
    "todo": ("plan", "todo mcp__cuecard__todo mcp_cuecard_todo"),
    "todos": ("plan", "todowrite todo_write write_todos update_plan write_plan task_tracker"),
    "task-add": ("plan", "taskcreate tracker_create_task add_task todos_add"),
    "task-set": ("plan", "taskupdate tracker_update_task update_task_status update_task_statuses"),
    "task-done": ("plan", "todos_complete"),
    "task-drop": ("plan", "remove_task todos_remove"),
    "task-read": (
        "plan",
        "todoread tasklist taskget read_plan tracker_list_tasks tracker_get_task todos_get_all"
        " todos_get_remaining",
    ),
    "ask": (
        "",
        "askuserquestion ask_user_question askquestion ask_user ask_human question"
        " request_user_input ask_followup_question",
    ),
    "wait": (
        "",
        "wait wait_agent sleep write_stdin taskoutput bashoutput read_bash"
        " read_powershell read_agent",
    ),
    "agent": ("", "agent task spawn_agent invoke_agent delegate"),
    "enter-plan-mode": ("", "enterplanmode enter_plan_mode plan_enter"),
    "exit-plan-mode": ("", "exitplanmode exit_plan_mode plan_exit"),
}
# The tools of frameworks' planners, whose names a program's own tools may have too. The first two
# of each are enough to know it by.
PLANNERS = (
    "write_plan read_plan add_task remove_task update_task_status update_task_statuses".split(),
    "todos_add todos_get_remaining todos_get_all todos_complete todos_remove".split(),
)
# Names that a program's own tools may have too. `calls.tools.is_namesake` tells them apart.
EVERYDAY_NAMES = frozenset(
    "create insert open view run delete cmd task agent delegate fetch question todo update_plan"
    " write_plan read_plan add_task remove_task update_task_status update_task_statuses todos_add"
    " todos_get_all todos_complete todos_remove".split()
)
MODES = {"enter-plan-mode": "plan", "exit-plan-mode": "default"}  # family → the mode after it

# The file tools of common MCP servers.
# Names that only a server for local files uses, by family.
MCP_DISTINCT = {
    "write": "create_text_file create_new_file",
    "edit": "edit_block replace_symbol_body insert_after_symbol insert_before_symbol replace_regex"
    " replace_lines insert_at_line delete_lines replace_text_in_file edit_text_file_contents"
    " patch_text_file_contents",
    "read": "read_text_file read_media_file read_multiple_files get_file_text_by_path"
    " get_text_file_contents",
    "shell": "execute_shell_command execute_terminal_command",
    "grep": "search_for_pattern search_in_files_by_text search_in_files_by_regex",
    "list": "directory_tree list_directory_with_sizes list_directory_tree",
    "lookup": "find_symbol find_referencing_symbols get_symbols_overview",
}
# Names that a server for a cloud drive or a code forge may use too.
MCP_COMMON = {
    "write": "write_file create_file",
    "edit": "edit_file replace_content rename_symbol append_file",
    "move": "move_file rename_file",
    "read": "read_file",
    "delete": "delete_file remove_file delete_directory",
    "shell": "start_process execute_command run_command",
    "wait": "read_process_output",
    "grep": "search_files search_code start_search",
    "glob": "find_file",
    "list": "list_directory list_dir",
}
# Words in the name of a server that works on this machine.
LOCAL_SERVERS = frozenset(
    "filesystem file files fs serena desktop commander desktopcommander jetbrains idea morph"
    " local editor shell terminal".split()
)

# How the names of MCP tools end that commit or write a pull request, without `_` and `-`.
COMMITTERS = ("commit", "pushfiles", "createorupdatefile", "deletefile")
PULL_REQUESTS = (
    *("createpullrequest", "updatepullrequest", "pullrequestcreate"),
    *("createmergerequest", "updatemergerequest"),
)
# The tools that load a skill, and the arguments that name it.
SKILL_TOOLS = ("skill", "skills", "activate_skill", "load_skill", "use_skill", "slashcommand")
SKILL_NAMES = ("skill", "skill_name", "name", "command")

# The names that tools give to their arguments.
PATHS = ("path", "file_path", "filePath", "notebook_path", "absolute_path", "target_file")
_PATHS_OF_SEARCHES = (*PATHS, "relative_path", "dir_path", "target_directory")
_PATHS_OF_FILE_TOOLS = (
    *(*PATHS, "relative_path", "pathInProject", "filename", "file_name", "file"),
    *("paths", "files", "file_paths"),
)
PATHS_BY_KIND = {
    "edit": _PATHS_OF_FILE_TOOLS,
    "read": _PATHS_OF_FILE_TOOLS,
    "delete": _PATHS_OF_FILE_TOOLS,
    "search": _PATHS_OF_SEARCHES,
}
DESTINATIONS = ("destination", "destination_path", "new_path")
SOURCES = ("source", "source_path", "old_path", "path")
FOLDERS = ("workdir", "cwd", "directory", "dir_path", "working_directory")
WRITTEN = frozenset(
    "content contents text file_text insert_text new_source code_edit body new_string new_str"
    " new_text newString newText replace replacement_text repl after".split()
)
PROSE = ("description", "summary", "justification", "explanation", "timeout")
EDITOR_COMMANDS = {"view": ("read", "read"), "create": ("write", "edit")}
REPLACED = "old_string old_str old_text oldString oldText old before search needle".split()
INSTRUCTIONS = ("prompt", "instruction", "instructions", "subagent_type", "agent_type", "agent")
BACKGROUND_FLAGS = ("run_in_background", "is_background")

# What stands before an exit status: at the start of a line, or anywhere in it.
STATUS_LEADS = (
    *("exit code:", "exit code", "exit status:", "<returncode>", "return code:"),
    *("process exited with code", "command exited with code", "command failed with exit code"),
)
STATUS_LEADS_ANYWHERE = (
    *('"exit_code":', '"returncode":', "'returncode':", '"exitcode":'),
    *("finished with exit code", "exited with exit code", "completed with exit code"),
)
STATUS_KEYS = ("exit_code", "exitCode", "returncode", "return_code", "exit_status", "exit")
WRAPPER_KEYS = ("metadata", "output", "outcome", "result")
# How hosts and frameworks begin the text of a failure.
FAILURES = (
    *("error:", "<tool_use_error>", "an error occurred", "tool execution failed", "denied by"),
    *("error executing", "error invoking", "error calling", "error running", "error editing"),
    *("apply_patch verification failed", "failed to parse", "your proposed edit has introduced"),
)
# A command or a file may begin so too, so these only count from other tools.
FAILURES_IN_OWN_WORDS = ("failed to ", "failed:", "error reading", "error writing", "denied:")
# Lines of an output that differ from run to run.
BOOKKEEPING = ("Process Group PGID:", "Wall time:", "Chunk ID:")

# Work that goes on in the background, and reports in a later prompt.
WAITS = ("sleep", "wait", "watch")  # programs that poll it
# These report back later, and so wake the agent.
WATCHING_TOOLS = ("Monitor", "Workflow", "ScheduleWakeup", "CronCreate")
# How a host's result begins when it has started another agent.
AGENT_STARTED = ("Async agent launched", "Spawned successfully", "Agent launched in background")
# The result tells this tool from a service's own of that name, which writes to a customer.
MESSAGE_TOOL, MESSAGE_TO_AGENT = "SendMessage", ("'s inbox", "in the background")
JOB_ENDED, JOB_GOES_ON = "<task-notification", "<event>"  # in a host's notice
