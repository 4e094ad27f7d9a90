import json

from tests.providers.rules import Request, require

CAMEL = {"function_call": "functionCall", "function_response": "functionResponse"}


def read(body, headers, server):
    atoms = []
    for content in body["contents"]:
        role, parts = "assistant" if content["role"] == "model" else "user", content["parts"]
        parts = [{CAMEL.get(key, key): value for key, value in part.items()} for part in parts]
        results = [part["functionResponse"] for part in parts if "functionResponse" in part]
        calls = [part for part in parts if "functionCall" in part]
        require(len(results) in (0, len(parts)), "a function-response turn holds something else")
        require(
            not calls or calls[0].get("thoughtSignature"), "the first call has lost its signature"
        )
        atoms += [(role, "text", part["text"]) for part in parts if "text" in part]
        atoms += [
            (role, "call", part["functionCall"]["name"], part["functionCall"].get("args"))
            for part in calls
        ]
        for result in results:
            values = (
                v if isinstance(v, str) else json.dumps(v) for v in result["response"].values()
            )
            atoms.append(
                (
                    "tool",
                    "result",
                    result["name"],
                    "\n".join([*values, *["[image]"] * ("parts" in result)]),
                )
            )
    tools = {
        one["name"]: one
        for tool in body.get("tools") or ()
        for one in tool.get("functionDeclarations", ())
    }
    return Request(body, json.dumps(body.get("systemInstruction")), tools, atoms)


def write(body, text, calls, signature, server, request):
    parts = [
        {"functionCall": {"id": id, "name": name, "args": args}} for id, name, args in calls
    ] or [{"text": text}]
    parts[0] |= {"thoughtSignature": signature} if calls else {}
    reply = {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}
    reply["usageMetadata"] = {"promptTokenCount": 1, "totalTokenCount": 2}
    return reply, [reply]
