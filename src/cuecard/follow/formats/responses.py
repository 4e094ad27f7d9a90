"""OpenAI Responses, whose items the Agents SDK and Codex use too."""

from collections.abc import Iterable, Iterator

from cuecard.core.text import text_of
from cuecard.follow.history import (
    MARK,
    Call,
    Compaction,
    Edit,
    HostedCall,
    Message,
    Part,
    Prompt,
    Reply,
    Result,
    as_arguments,
    edited,
    extended,
    record,
    records,
    words,
)

_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "shell_call", "apply_patch_call")
_OUTPUTS = tuple(f"{call}_output" for call in _CALLS)
_TEXT_OUTPUTS = ("function_call_output", "custom_tool_call_output")
# Tools that the provider runs. One item holds the call and, under this key, its result.
_HOSTED = {
    "web_search_call": "results",
    "file_search_call": "results",
    "code_interpreter_call": "outputs",
    "image_generation_call": "revised_prompt",
    "mcp_call": "output",
}


def read(messages: Iterable[Message]) -> Iterator[Part]:
    for at, item in enumerate(messages):
        kind, id = text_of(item.get("type")), text_of(item.get("call_id") or item.get("id"))
        if kind in _CALLS:
            yield _call(id, item)
        elif kind in _OUTPUTS:
            yield _result(id, item, at)
        elif kind in _HOSTED:
            yield _hosted(id, item)
        elif kind == "compaction":
            yield Compaction(id)
        elif item.get("role") == "user":
            yield Prompt(words(item.get("content")), at, ours=item.get(MARK) is True)
        elif item.get("role") == "assistant":
            yield Reply(words(item.get("content")), final=item.get("phase") == "final_answer")


def _call(id: str, item: Message) -> Call:
    action = record(item.get("action"))
    if "commands" in action:
        return Call(id, "shell", {"command": text_of(action["commands"])})
    if action:
        return Call(id, "shell", action)
    if "operation" in item:
        return Call(id, "apply_patch", item["operation"])
    return Call(id, text_of(item.get("name")), item.get("arguments", item.get("input")))


def _hosted(id: str, item: Message) -> HostedCall:
    kind, error = text_of(item["type"]), item.get("error")
    if kind == "mcp_call":
        tool, args = text_of(item.get("name")), as_arguments(item.get("arguments"))
    else:
        tool = kind.removesuffix("_call")
        args = item.get("action") or {key: item[key] for key in ("queries", "code") if key in item}
    ok = not error and item.get("status") != "failed"
    return HostedCall(id, tool, args, error or item.get(_HOSTED[kind]), ok)


def _result(id: str, item: Message, at: int) -> Result:
    output = item.get("output")
    ok = False if item.get("status") == "failed" else None
    if item["type"] == "shell_call_output" and (commands := records(output)):
        # A command that timed out has no exit code.
        ok = all(record(one.get("outcome")).get("exit_code") == 0 for one in commands)
        output = text_of([[one.get("stdout"), one.get("stderr")] for one in commands])
    return Result(id, words(output), ok, at)


def defused(item: Message, edit: Edit) -> Message:
    if item.get("type") in _OUTPUTS and "output" in item:
        return {**item, "output": edited(item["output"], edit)}
    if item.get("role") == "user" and "content" in item:
        return {**item, "content": edited(item["content"], edit)}
    return item


def place(items: list[Message], at: int, text: str, role: str) -> None:
    item = items[at]
    if role == "inline" and item.get("role") == "user":
        items[at] = {**item, "content": extended(item["content"], text, "input_text")}
    elif role == "inline" and item.get("type") in _TEXT_OUTPUTS:
        items[at] = {**item, "output": extended(item["output"], text, "input_text")}
    else:
        items.insert(at + 1, {"role": "developer" if role == "system" else "user", "content": text})
