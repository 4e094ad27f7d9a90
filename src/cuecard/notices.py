"""Text that hosts send as a user's message although no person typed it.

A host's own module says who wrote a prompt where it can. These lists serve where nobody has said:
`session.prompt(text)` without `human`, and recorded sessions.
"""

from __future__ import annotations

from cuecard.core.text import OWN_TAGS, opening_tag

# A prompt that starts with one of these says that the person interrupted the agent.
INTERRUPTS = ("[Request interrupted", "<turn_aborted")
# A prompt that starts with one of these is a host's from start to end.
OPENINGS = (
    *("<task-notification", "<subagent_notification", "<hook_prompt", "<teammate-message"),
    *("<local-command-", "<bash-input", "<bash-stdout", "<user_shell_command"),
    *("<agent-notification", "Stop hook feedback:", "# AGENTS.md instructions", *INTERRUPTS),
    "This session is being continued from a previous conversation",
)
# Hosts put blocks with these tags in front of what the person typed.
WRAPPERS = (
    *("system-reminders", "hook_context", "session_context", "environment_context"),
    *("user_instructions", "ide_opened_file", "ide_selection"),
    *("system_instruction", "system-instruction"),
)
# Gemini CLI and Qwen Code put the text of each `@file` behind what the person typed.
ATTACHMENTS = "--- Content from referenced files ---"
_MAX_WRAPPERS = 50


def human_part(prompt: str) -> str:
    """What a person typed. Empty for machine text."""
    text = prompt.strip()
    for _ in range(_MAX_WRAPPERS):
        tag = opening_tag(text)
        if tag not in WRAPPERS and tag not in OWN_TAGS:
            break
        text = text.partition(f"</{tag}>")[2].lstrip()
    return "" if text.startswith(OPENINGS) else text.partition(ATTACHMENTS)[0].rstrip()
