"""A small shop: its tools in each provider's form, and its recorded conversations."""

import json

from tests.support import write

TEXT = {"type": "string"}


def fields(**properties):
    return {"type": "object", "properties": properties}


SCHEMAS = {
    "look_up_order": fields(order_id=TEXT),
    "refund": fields(order_id=TEXT, amount={"type": "number"}),
    "place_order": fields(
        items={"type": "array", "items": {"$ref": "#/$defs/Item"}},
        address={"anyOf": [fields(city=TEXT), {"type": "null"}]},
        notes={"type": "object"},
    )
    | {"$defs": {"Item": fields(sku=TEXT, gift={"$ref": "#/$defs/Item"})}},
}


def listed(key):
    return [{"name": n, "description": f"Does {n}.", key: s} for n, s in SCHEMAS.items()]


FORMS = {
    "chat": [{"type": "function", "function": tool} for tool in listed("parameters")],
    "responses": [
        {"type": "web_search"},
        *({"type": "function"} | t for t in listed("parameters")),
    ],
    "anthropic": {"tools": listed("input_schema")},
    "mcp": {"jsonrpc": "2.0", "id": 1, "result": {"tools": listed("inputSchema")}},
}


def tools_file(form="chat", path="tools.json"):
    return write(path, json.dumps(FORMS[form], indent=1))


def chat(*calls):
    """OpenAI messages. Each call is a tool, its arguments and its result."""
    messages = [{"role": "user", "content": "Hello."}]
    for number, (tool, args, result) in enumerate(calls):
        call = {"id": f"c{number}", "function": {"name": tool, "arguments": json.dumps(args)}}
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)})
    return messages


def refunds(large, total=100):
    """Conversations of one call each. A tenth are refunds, and `large` of those are over 500."""
    amounts = [900] * large + [20] * (total // 10 - large)
    chats = [chat(("refund", {"order_id": "A1", "amount": amount}, {})) for amount in amounts]
    return chats + [chat(("look_up_order", {"order_id": "A1"}, {}))] * (total - len(chats))
