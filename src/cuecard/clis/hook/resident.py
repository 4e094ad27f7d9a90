"""`cuecard hook --resident`: a process that its host starts and ends, and that answers each event.

It reads one JSON message a line. To Claude Code and Codex it is an MCP server, whose hooks call its
tool `hook`. That tool is not listed, so it is never offered to the model. A line that is not
JSON-RPC is a payload, and gets its reply as a line.

The MCP library is not used: it is an extra, and takes longer to start than a host will wait.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator

from cuecard import clis
from cuecard.clis.base import Fields, table
from cuecard.clis.hook import DEADLINE_SECONDS, MAX_PAYLOAD, Responder, options, parsed
from cuecard.clis.lines import AS_MODULE
from cuecard.cpython import json_dumps
from cuecard.version import RUNNING, __version__, installed_at

_PROTOCOLS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
_PARSE_ERROR, _METHOD_NOT_FOUND = -32700, -32601
_IDLE_RESPONDERS = 4


class Resident:
    def __init__(self, arguments: list[str]) -> None:
        self._arguments = arguments
        self._host = options(arguments)[0] or clis.NAMES[0]
        self._idle: list[Responder] = []
        self._writing = threading.Lock()

    def serve(self) -> None:
        """Each message has a thread, so that one reminder's slow check holds up no other event."""
        for line in _lines():
            threading.Thread(target=self._handle, args=(line,), daemon=True).start()
        deadline = time.monotonic() + DEADLINE_SECONDS
        for thread in threading.enumerate():
            if thread is not threading.current_thread():
                thread.join(max(0, deadline - time.monotonic()))

    def _handle(self, line: bytes) -> None:
        try:
            message = parsed(line)
        except ValueError as error:
            self._answer(line)  # which logs what is wrong with it
            # Without a line in reply, opencode's plugin would keep the agent waiting.
            problem = {"code": _PARSE_ERROR, "message": str(error)}
            self._send({"jsonrpc": "2.0", "id": None, "error": problem})
            return
        if "jsonrpc" not in message:
            self._send(self._answer(message))
        elif "id" in message and "method" in message:
            self._send({"jsonrpc": "2.0", "id": message["id"], **self._respond(message)})

    def _respond(self, request: Fields) -> Fields:
        method, params = request["method"], table(request, "params")
        if method == "tools/call" and params.get("name") == "hook":
            payload = clis.part(self._host).HOOK.payload_of_call(params)
            reply = json_dumps(self._answer(payload))
            return {"result": {"content": [{"type": "text", "text": reply}]}}
        if method == "initialize":
            asked = params.get("protocolVersion")
            about: Fields = {
                "protocolVersion": asked if asked in _PROTOCOLS else _PROTOCOLS[0],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "cuecard-hooks", "version": __version__},
            }
            return {"result": about}
        if method == "tools/list":
            return {"result": {"tools": []}}
        if method == "ping":
            return {"result": {}}
        return {"error": {"code": _METHOD_NOT_FOUND, "message": "Method not found"}}

    def _answer(self, payload: bytes | Fields) -> Fields:
        """A thread cannot be ended, so one that is late is left to itself."""
        try:
            responder = self._idle.pop()
        except IndexError:
            responder = Responder()
        replies: list[Fields] = []
        worker = threading.Thread(
            target=lambda: replies.append(self._work(responder, payload)), daemon=True
        )
        worker.start()
        worker.join(DEADLINE_SECONDS)
        if not replies:
            return responder.give_up()
        if len(self._idle) < _IDLE_RESPONDERS:
            self._idle.append(responder)
        else:
            responder.close()
        return replies[0]

    def _work(self, responder: Responder, payload: bytes | Fields) -> Fields:
        """After an upgrade this process would mix old code with new, so it asks a new one."""
        if installed_at() == RUNNING:
            return responder.answer(self._arguments, payload)
        command = [sys.executable, *AS_MODULE, "hook", *self._arguments]
        given = payload if isinstance(payload, bytes) else json_dumps(payload).encode()
        try:
            done = subprocess.run(command, input=given, capture_output=True, check=True)
            return parsed(done.stdout or b"{}")
        except (OSError, ValueError, subprocess.CalledProcessError):
            responder.errors.add("cuecard was removed or replaced; start a new session")
            return responder.answer(self._arguments, payload)

    def _send(self, message: Fields) -> None:
        with self._writing:
            try:
                sys.stdout.buffer.write(json_dumps(message).encode() + b"\n")
                sys.stdout.buffer.flush()
            except OSError:
                os._exit(0)  # the host has gone


def _lines() -> Iterator[bytes]:
    """A line past the limit is cut, so that it is refused without filling the memory."""
    while line := sys.stdin.buffer.readline(MAX_PAYLOAD + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(1 << 20)
        if line.strip():
            yield line
