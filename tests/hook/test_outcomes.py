"""A command that fails in a live session fails in its replay too, and only then."""

from pathlib import Path

import pytest

from cuecard import clis

GEMINI = [
    ("Output: fine\nProcess Group PGID: 7", True),
    ("Output: no\nExit Code: 2\nProcess Group PGID: 7", False),
    ("Output: (empty)\nSignal: 9\nProcess Group PGID: 7", False),
    ("Output: fine\nExit Code: 0\nSignal: (none)", True),
    ("Output: the old job\nprocess exited with code 1\nProcess Group PGID: 7", True),
]
COPILOT = [
    ("exit code: 1\n<shellId: 0 completed with exit code 0>", True),
    ("no\n<shellId: 0 completed with exit code 2>\n", False),
    ("no\n<exited with exit code 3>", False),
    ("<command with shellId: 0 is still running>", None),
]


def replayed(host, *lines):
    entries = clis.part(host, "transcript").read(iter(lines), Path("session.jsonl"))
    return [entry.ok for entry in entries if hasattr(entry, "ok")]


@pytest.mark.parametrize(("output", "ok"), GEMINI)
def test_gemini(output, ok):
    payload = {"tool_name": "run_shell_command", "tool_response": {"llmContent": output}}
    assert clis.hook_of("gemini", payload).outcome() == (output, ok)
    result = [{"functionResponse": {"response": {"output": output}}}]
    call = {"name": "run_shell_command", "status": "success", "result": result}
    assert replayed("gemini", {"type": "gemini", "toolCalls": [call]}) == [ok]


@pytest.mark.parametrize(("output", "ok"), COPILOT)
def test_copilot(output, ok):
    result = {"result_type": "success", "text_result_for_llm": output}
    payload = {"tool_name": "bash", "tool_result": result}
    assert clis.hook_of("copilot", payload).outcome() == (output, ok)
    start = {"type": "tool.execution_start", "data": {"toolName": "bash"}}
    end = {"type": "tool.execution_complete", "data": {"result": {"content": output}}}
    assert replayed("copilot", start, end) == [ok]
