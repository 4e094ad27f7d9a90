"""What lies between the wrapped client and the model's server."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import httpx2

from cuecard.demo import as_function, text_tool

_FINISH = as_function(text_tool("finish", "Answer the user, once the work is done.", "answer"))


@dataclass(frozen=True)
class Server:
    url: str
    model: str
    key: str
    answers: Path  # a folder that keeps each answer
    opening: str = ""  # the words with which the model is made to start each reply


def _finishing_by_call(body: dict) -> dict:
    """Left to answer in words, a small model says that it ran a command in place of running it.

    So each reply must be a call, and a final answer is the call `finish`.
    """
    messages = []
    for message in body["messages"]:
        if message["role"] != "assistant" or message.get("tool_calls"):
            messages.append(message)
            continue
        finish = {"name": "finish", "arguments": json.dumps({"answer": message["content"]})}
        call = {"id": f"finish_{len(messages)}", "type": "function", "function": finish}
        messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": "Sent."})
    tools = [*body["tools"], _FINISH]
    # The answer's words are not judged, so no time is spent on writing them.
    stop = ['"answer"']
    return body | {"messages": messages, "tools": tools, "tool_choice": "required", "stop": stop}


class Line(httpx2.BaseTransport):
    """Asks the model each distinct request once.

    So two arms take the very same steps until a cue sets them apart, at no further cost.
    """

    def __init__(self, server: Server) -> None:
        self.server = server
        self.is_scripted = True  # the request passes through cuecard, but goes nowhere
        self.network = httpx2.HTTPTransport()

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        if self.is_scripted:
            return httpx2.Response(200, json={})
        body = _finishing_by_call(json.loads(request.read()))
        if self.server.opening:
            body["messages"].append({"role": "assistant", "content": self.server.opening})
        key = hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()
        saved = self.server.answers / f"{key}.json"
        if not saved.exists():
            headers = {"authorization": request.headers["authorization"]}
            onward = httpx2.Request(
                "POST", request.url, json=body, headers=headers, extensions=request.extensions
            )
            response = self.network.handle_request(onward)
            if response.status_code != 200:
                return response
            saved.parent.mkdir(parents=True, exist_ok=True)
            saved.with_suffix(".part").write_bytes(response.read())
            saved.with_suffix(".part").replace(saved)
        return httpx2.Response(200, json=json.loads(saved.read_bytes()))

    def close(self) -> None:
        self.network.close()
