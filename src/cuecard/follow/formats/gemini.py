"""Gemini's `contents`. Its keys come in camel case or snake case."""

from collections.abc import Iterable, Iterator

from cuecard.core.text import text_of
from cuecard.follow.history import (
    Call,
    Edit,
    HostedCall,
    Message,
    Part,
    Prompt,
    Reply,
    Result,
    edited,
    record,
    records,
    words,
)

# Where the SDK, ADK and Google's own examples put a function's value.
_VALUE_KEYS = ("output", "result", "content", "error")


def _field(part: Message, camel: str, snake: str) -> Message:
    return record(part.get(camel) or part.get(snake))


def _response_key(part: Message) -> str:
    return next((key for key in ("functionResponse", "function_response") if part.get(key)), "")


def read(messages: Iterable[Message]) -> Iterator[Part]:
    for at, content in enumerate(messages):
        parts = records(content.get("parts"))
        text = words([part for part in parts if not part.get("thought")])
        results = [record(part[key]) for part in parts if (key := _response_key(part))]
        for result in results:
            yield _result(result, at)
        if content.get("role") == "model":
            yield from _reply(text, parts)
        elif text or not results:
            yield Prompt(text, at)


def _result(result: Message, at: int) -> Result:
    response = record(result.get("response"))
    output: object = response
    if list(response) in (["output"], ["result"]):
        (output,) = response.values()
    elif list(response) == ["error"] and isinstance(response["error"], str):
        output = response["error"]
    return Result(text_of(result.get("id")), output, False if response.get("error") else None, at)


def _reply(text: str, parts: list[Message]) -> Iterator[Part]:
    calls = [call for part in parts if (call := _field(part, "functionCall", "function_call"))]
    yield Reply(text, final=not calls)
    code: Message = {}
    for part in parts:
        code = _field(part, "executableCode", "executable_code") or code
        if ran := _field(part, "codeExecutionResult", "code_execution_result"):
            ok = ran.get("outcome") == "OUTCOME_OK"
            yield HostedCall(
                "", "code_execution", {"code": code.get("code")}, ran.get("output"), ok
            )
    for call in calls:
        yield Call(text_of(call.get("id")), text_of(call.get("name")), call.get("args"))


def defused(content: Message, edit: Edit) -> Message:
    parts = records(content.get("parts"))
    if content.get("role") != "model":
        return {**content, "parts": edited(parts, edit)} if parts else content
    if any(map(_response_key, parts)):
        return {**content, "parts": [edited(p, edit) if _response_key(p) else p for p in parts]}
    return content


def place(contents: list[Message], at: int, text: str, role: str) -> None:
    parts = records(contents[at].get("parts"))
    responses = [number for number, part in enumerate(parts) if _response_key(part)]
    if responses:  # a part beside a function response can be taken for the model's own
        parts[responses[-1]] = _with_text(parts[responses[-1]], text)
    else:
        parts.append({"text": text})
    contents[at] = {**contents[at], "parts": parts}


def _with_text(part: Message, text: str) -> Message:
    key = _response_key(part)
    response = dict(record(part[key].get("response")))
    name = next((name for name in _VALUE_KEYS if isinstance(response.get(name), str)), None)
    if name:
        response[name] += f"\n\n{text}"
    else:
        response["cuecard"] = text
    return {**part, key: {**part[key], "response": response}}
