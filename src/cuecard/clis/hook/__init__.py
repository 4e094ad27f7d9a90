"""`cuecard hook`: one payload in, at most one reply out, and exit status 0 whatever happens."""

from __future__ import annotations

import os
import sys

from cuecard import cpython
from cuecard.clis.base import FIRST_LINE
from cuecard.clis.hook.responder import DEADLINE_SECONDS, MAX_PAYLOAD, Responder
from cuecard.cpython import json_dumps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from cuecard.clis.base import Fields


def run(arguments: list[str]) -> NoReturn:
    try:
        if "--resident" in arguments:
            from cuecard.clis.hook.resident import Resident

            Resident([word for word in arguments if word != "--resident"]).serve()
            os._exit(0)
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
