"""A hand-written loop with reminders, held calls, the todo tool and the gate.

Needs anthropic and ANTHROPIC_API_KEY.
"""

import json
from pathlib import Path

from anthropic import Anthropic

import cuecard


def write_file(path: str, content: str) -> str:
    """Write a file."""
    Path(path).write_text(content)
    return f"Wrote {path}"


session = cuecard.Engine().session("chat-1", todo_tool=True)
client = cuecard.wrap(Anthropic(), session)
schema = {
    "type": "object",
    "properties": {"path": {"type": "string"}, "content": {"type": "string"}},
}
tools = [cuecard.TODO_TOOL, {"name": "write_file", "input_schema": schema}]


def run(call, reply):
    if held := session.before_tool(call.name, call.input, batch=reply.id):
        return cuecard.render(held)
    return json.dumps(session.todo(call.input)) if call.name == "todo" else write_file(**call.input)


messages = [{"role": "user", "content": "Write hello.py."}]
while True:
    reply = client.messages.create(
        model="claude-opus-5-5", max_tokens=4000, tools=tools, messages=messages
    )
    messages.append({"role": "assistant", "content": reply.content})
    answer = "".join(block.text for block in reply.content if block.type == "text")
    if calls := [block for block in reply.content if block.type == "tool_use"]:
        results = [
            {"type": "tool_result", "tool_use_id": c.id, "content": run(c, reply)} for c in calls
        ]
        messages.append({"role": "user", "content": results})
    elif cues := session.stop(answer):
        messages.append({"role": "user", "content": cuecard.render(cues)})
    else:
        break
print(answer)
