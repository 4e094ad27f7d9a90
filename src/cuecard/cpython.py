"""The only place that names CPython's private modules. Each has a public fallback.

A hook is a new process for every tool call, so importing is most of its work. The public modules
import `re`, `enum`, `collections` or `datetime`, which together take longer than all the rest.
"""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from threading import Lock, RLock
    from typing import Any
else:
    try:
        from _thread import RLock
        from _thread import allocate_lock as Lock
    except ImportError:
        from threading import Lock, RLock

__all__ = [
    "Lock",
    "RLock",
    "call_later",
    "json_dumps",
    "json_loads",
    "json_or_none",
    "regex_tree",
    "signal",
    "sqlite3",
]


def sqlite3() -> Any:
    """The `sqlite3` module, less its date types."""
    return _private_or_public("_sqlite3", "sqlite3", needed="connect")


def signal() -> Any:
    """The `signal` module, with plain numbers for signals."""
    return _private_or_public("_signal", "signal", needed="signal")


def call_later(seconds: float, function: Callable[[], object]) -> None:
    """In a thread that does not keep the process alive."""

    def wait_and_call() -> None:
        time.sleep(seconds)
        function()

    from _thread import start_new_thread  # documented, and `threading` needs it too

    start_new_thread(wait_and_call, ())


def _private_or_public(private: str, public: str, needed: str) -> Any:
    try:
        module = __import__(private)
    except ImportError:
        return __import__(public)
    return module if hasattr(module, needed) else __import__(public)


def regex_tree(pattern: str) -> Any:
    """The parsed pattern, or None. No public module gives this, so callers must do without."""
    try:
        return __import__("re._parser", fromlist=["parse"]).parse(pattern)
    except Exception:  # syntax that only `regex` has, or a Python whose parser has moved
        return None


class _DecoderOptions:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def json_loads(text: str) -> Any:
    try:
        from _json import make_scanner

        text = text.strip(" \t\r\n")
        value, end = make_scanner(_DecoderOptions)(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except Exception:
        pass  # the public module gives the real error
    import json

    return json.loads(text)


def json_or_none(text: str) -> Any:
    try:
        return json_loads(text)
    except (ValueError, RecursionError):
        return None


def json_dumps(value: object) -> str:
    """Compact and ASCII, so it is safe in any locale."""
    try:
        from _json import encode_basestring_ascii, make_encoder

        encode = make_encoder({}, str, encode_basestring_ascii, None, ":", ",", False, False, True)
    except (ImportError, TypeError):
        import json

        return json.dumps(value, separators=(",", ":"), default=str)
    return "".join(encode(value, 0))
