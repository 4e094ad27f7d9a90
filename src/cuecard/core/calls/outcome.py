"""Did this call fail? The one answer, for every host that does not say so itself."""

from __future__ import annotations

from cuecard.core.calls.tools import classify
from cuecard.core.text import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from cuecard.core.calls.tools import OwnTools

_MAX_JSON_CHARS = 1024 * 1024
# What stands before an exit status: at the start of a line, or anywhere in it.
_LEADS = (
    *("exit code:", "exit code", "exit status:", "<returncode>", "return code:"),
    *("process exited with code", "command exited with code", "command failed with exit code"),
)
_LEADS_ANYWHERE = (
    *('"exit_code":', '"returncode":', "'returncode':", '"exitcode":'),
    *("finished with exit code", "exited with exit code", "completed with exit code"),
)
_STATUS_KEYS = ("exit_code", "exitCode", "returncode", "return_code", "exit_status", "exit")
_WRAPPER_KEYS = ("metadata", "output", "outcome", "result")
# How hosts and frameworks begin the text of a failure.
_FAILURES = (
    *("error:", "<tool_use_error>", "an error occurred", "tool execution failed", "denied by"),
    *("error executing", "error invoking", "error calling", "error running", "error editing"),
    *("apply_patch verification failed", "failed to parse", "your proposed edit has introduced"),
)
# A command or a file may begin so too, so these only count from other tools.
_FAILURES_IN_OWN_WORDS = ("failed to ", "failed:", "error reading", "error writing", "denied:")


def settled(
    tool: str, output: object, ok: bool | None, own_tools: OwnTools | None = None
) -> bool | None:
    """True if a call worked, False if it failed, None if nothing tells.

    `ok` is what the host says, and stands. `output` is text, or a structure such as a dict.
    """
    if ok is not None:
        return ok
    family, kind = classify(tool.lower(), own_tools)
    runs_commands = kind == "shell" or family in ("patch", "wait")
    shows_content = runs_commands or kind in ("read", "search", "web")
    fields = _fields(output)
    if fields:
        told = _exit_status(fields) if runs_commands else None
        # JSON text from a file or a command is content, unless it is nothing but an error.
        is_content = shows_content and isinstance(output, str) and not _is_envelope(fields)
        if told is None and not is_content:
            told = _success_field(fields)
        if told is not None:
            return told
        output = fields.get("llmContent", output)  # Gemini CLI and Qwen Code
    text = text_of(output)
    if runs_commands and (told := read_outcome(text)) is not None:
        return told
    start = text[:200].lstrip().lower()
    if start.startswith(_FAILURES):
        return False
    if not shows_content and start.startswith(_FAILURES_IN_OWN_WORDS):
        return False
    if start.startswith('{"error"') and not fields:  # JSON that was cut short
        return False
    return None


def read_outcome(output: str) -> bool | None:
    """True for status 0, False for another, None where the output does not say."""
    # Hosts write the status before or after the command's own output, never in the middle.
    first_lines = output[:400].lower().split("\n")[:6]
    last_lines = output[-400:].lower().split("\n")[-4:]
    for line in first_lines + last_lines[::-1]:
        if "exit" not in line and "return" not in line:
            continue
        leads = [lead for lead in _LEADS if line.startswith(lead)]
        leads += [lead for lead in _LEADS_ANYWHERE if lead in line]
        for lead in leads:
            rest = line.partition(lead)[2].lstrip(" -")
            after_digits = rest.lstrip("0123456789")
            digits = rest.removesuffix(after_digits)
            if digits:
                return int(digits) == 0
    return None


def _fields(output: object) -> dict[str, Any]:
    """A result as a dict, if it is one or is JSON text that may tell how the call ended."""
    if isinstance(output, dict):
        return output
    if not isinstance(output, str) or output[:1] != "{" or len(output) > _MAX_JSON_CHARS:
        return {}
    if not any(word in output for word in ("rror", '"success"', '"ok"', '"exit', '"return')):
        return {}
    import json

    try:
        return dict(json.loads(output))
    except (ValueError, RecursionError):
        return {}


def _exit_status(fields: dict[str, Any]) -> bool | None:
    for part in (fields, *(fields.get(key) for key in _WRAPPER_KEYS)):
        if not isinstance(part, dict):
            continue
        if part.get("type") == "timeout":
            return False
        for key in _STATUS_KEYS:
            if type(part.get(key)) is int:
                return bool(part[key] == 0)
    return None


def _is_envelope(fields: dict[str, Any]) -> bool:
    return next(iter(fields)) == "error" or fields.keys() <= {"success", "output", "error"}


def _success_field(fields: dict[str, Any]) -> bool | None:
    if fields.get("isError") is True or fields.get("is_error") is True:
        return False
    for key in ("success", "ok"):
        if isinstance(fields.get(key), bool):
            return bool(fields[key])
    # Not `status: failed`, which a tool that looks up a payment or a build rightly returns.
    error, status = fields.get("error"), fields.get("status")
    has_error = isinstance(error, (str, dict, bool)) and bool(error)
    says_error = isinstance(status, str) and status == "error"
    return False if has_error or says_error else None
