"""Did this call fail? The one answer, for every host that does not say so itself."""

from __future__ import annotations

from cuecard.calls.tools import classify
from cuecard.core.text import text_of
from cuecard.cpython import json_or_none
from cuecard.data import tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from cuecard.calls.tools import OwnTools

_MAX_JSON_CHARS = 1024 * 1024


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
    if start.startswith(tools.FAILURES):
        return False
    if not shows_content and start.startswith(tools.FAILURES_IN_OWN_WORDS):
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
        leads = [lead for lead in tools.STATUS_LEADS if line.startswith(lead)]
        leads += [lead for lead in tools.STATUS_LEADS_ANYWHERE if lead in line]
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
    return json_or_none(output) or {}


def _exit_status(fields: dict[str, Any]) -> bool | None:
    for part in (fields, *(fields.get(key) for key in tools.WRAPPER_KEYS)):
        if not isinstance(part, dict):
            continue
        if part.get("type") == "timeout":
            return False
        for key in tools.STATUS_KEYS:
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
