"""`cuecard hook`: one payload in, at most one reply out, and exit status 0 whatever happens."""

from __future__ import annotations

import os
import sys

from cuecard import clis, cpython, places
from cuecard.clis.base import FIRST_LINE, Fields, Hook
from cuecard.clis.hook.errors import Errors
from cuecard.core.text import decoded, printable
from cuecard.cpython import json_dumps, json_loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn

    from cuecard.core.cues import Cue
    from cuecard.engine import Engine

DEADLINE_SECONDS = 9  # the installed hooks are given 10
MAX_PAYLOAD = 64 * 1024 * 1024
_OPEN_PROJECTS = 8
_ACTIONS = {"hold": "held a call", "deny": "refused a call", "ask": "asks for approval"}


def run(arguments: list[str]) -> NoReturn:
    try:
        if "--resident" in arguments:
            from cuecard.clis.hook.resident import Resident

            Resident([word for word in arguments if word != "--resident"]).serve()
        else:
            responder = Responder()
            _set_deadline(responder)
            _print(responder.answer(arguments, _read()))
    finally:
        # Also skips the interpreter's clean-up and the store's flush on closing: both are slow.
        os._exit(0)


def _set_deadline(responder: Responder) -> None:
    signals = cpython.signal()

    def give_up(*_: object) -> None:
        try:
            _print(responder.give_up())
        finally:
            os._exit(0)

    if hasattr(signals, "alarm"):
        signals.signal(signals.SIGALRM, give_up)
        signals.alarm(DEADLINE_SECONDS)
    else:  # Windows
        cpython.call_later(DEADLINE_SECONDS, give_up)


def _print(reply: Fields) -> None:
    for message in filter(None, (reply.pop(FIRST_LINE, None), reply)):
        sys.stdout.buffer.write(json_dumps(message).encode() + b"\n")
    sys.stdout.buffer.flush()


def _read() -> bytes:
    """All of it, also when it is not wanted: a host may treat a closed pipe as a failure."""
    data = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
    while len(data) > MAX_PAYLOAD and sys.stdin.buffer.read(1 << 20):
        pass
    return data


class Responder:
    """Keeps each project's engine open between payloads. For one thread at a time."""

    def __init__(self) -> None:
        self.errors = Errors()
        self._engines: dict[str, Engine] = {}
        self._serving: Hook | None = None

    def answer(self, arguments: Sequence[str], payload: bytes | Fields) -> Fields:
        """The reply, which is empty when there is nothing to say. Never raises.

        `arguments` are those of `cuecard hook`.
        """
        if places.is_switched_off():
            return {}
        try:
            fields = parsed(payload) if isinstance(payload, bytes) else payload
            host, todo_tool = options(arguments)
            hook = clis.caller(host, fields)
        except Exception as error:
            self.errors.failed(error)
            self.errors.log_all()
            return {}
        if not hook.event() or not hook.session_id():
            return {}
        reply: Fields = {}
        lines: list[str] = []
        self._serving = hook
        try:
            reply, lines = self._serve(hook, todo_tool)
        except Exception as error:
            self.errors.failed(error)
        self._serving = None
        return {**reply, **self._for_the_person(hook, lines)}

    def give_up(self) -> Fields:
        """The reply to the payload in hand, when its time has run out."""
        self.errors.add(f"the hook gave up after {DEADLINE_SECONDS} seconds")
        if self._serving:
            return self._for_the_person(self._serving, [])
        self.errors.log_all()
        return {}

    def close(self) -> None:
        while self._engines:
            _, engine = self._engines.popitem()
            engine.store.close()

    def _serve(self, hook: Hook, todo_tool: bool) -> tuple[Fields, list[str]]:
        """The reply for the model, and lines for the person."""
        from cuecard.clis.hook.serve import expect_echo, reply, serve

        todo_tool = todo_tool and hook.reports_todo_calls
        cues: list[Cue] = []
        sessions, lines = [], []
        for view in hook.views():
            engine = self._engine(view.project() or ".")
            sessions.append(engine.session(view.session_id(), todo_tool=todo_tool))
            said = [(cue.name, cue.text) for cue in cues]
            new = [cue for cue in serve(sessions[-1], view) if (cue.name, cue.text) not in said]
            cues += new
            if new and engine.rulebook().settings.notify:
                lines += [_notice(cue, hook) for cue in new]
        if cues and len(sessions) > 1 and hook.event() == "stop" and hook.echoes_send_backs:
            for session in sessions:
                expect_echo(session)
        return reply(hook, cues), lines

    def _engine(self, folder: str) -> Engine:
        from cuecard.engine import Engine

        folder = folder if os.path.isdir(folder) else "."  # the agent may have deleted it
        if folder not in self._engines:
            if len(self._engines) >= _OPEN_PROJECTS:
                self.close()
            engine = Engine(project=folder, store="shared", log=self.errors.log, cache=True)
            self._engines[folder] = engine
        else:  # an engine reports a problem once, but each session should hear of it
            self._engines[folder].runtime.reporter.forget()
            self._engines[folder].library.notice_mutes()
            for problem in self._engines[folder].problems:
                if problem.severity == "error":
                    self.errors.add(printable(problem, 1000))
        return self._engines[folder]

    def _for_the_person(self, hook: Hook, lines: list[str]) -> Fields:
        if not hook.tell_person("anything"):  # the host cannot show it at this event
            self.errors.put_off(hook.session_id())
            return {}
        errors = self.errors.message(hook.session_id(), may_repeat=hook.event() != "after_tool")
        # A file's name may hold escape codes, which the person's terminal would obey.
        words = "\n".join(printable(line, 1000) for line in (*lines, errors) if line)
        return hook.tell_person(words) if words else {}


def _notice(cue: Cue, hook: Hook) -> str:
    done = "sent the agent back" if hook.event() == "stop" else _ACTIONS.get(cue.action, "fired")
    return f"cuecard: {cue.name} {done} ({printable(cue.reason, 120)})"


def parsed(data: bytes) -> Fields:
    if len(data) > MAX_PAYLOAD:
        raise ValueError(f"the payload is larger than {MAX_PAYLOAD >> 20} MiB, the limit")
    try:
        payload = json_loads(decoded(data).lstrip("\ufeff"))
    except RecursionError:
        raise ValueError("the payload is nested too deeply") from None
    except ValueError as error:
        raise ValueError(f"the payload is not JSON: {error}") from None
    if not isinstance(payload, dict):
        raise ValueError("the payload is not a JSON object")
    return payload


def options(arguments: Sequence[str]) -> tuple[str, bool]:
    """The host that is named, if any, and whether the agent has a todo tool."""
    todo_tool = "--todo-tool" in arguments
    words = [part for word in arguments for part in word.split("=", 1) if part != "--todo-tool"]
    if not words:
        return "", todo_tool
    if len(words) == 2 and words[0] == "--host" and words[1] in clis.NAMES:
        return words[1], todo_tool
    wanted = f"--host {'|'.join(clis.NAMES)} [--todo-tool] [--resident]"
    raise ValueError(f"unknown arguments '{' '.join(arguments)}'; it takes {wanted}")
