"""The only place that names CPython's private modules. Each has a public fallback.

A hook is a new process for every tool call, so importing is most of its work. The public modules
import `re`, `enum`, `collections` or `datetime`, which together take longer than all the rest.
"""

from __future__ import annotations

import marshal
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from threading import Lock, RLock
    from types import ModuleType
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
    "regex_tree",
    "serve_one_event",
    "signal",
    "sqlite3",
]


def serve_one_event() -> None:
    """Set up a process that answers one event and exits. These steps only save time."""
    import gc

    gc.disable()  # it would search everything that is imported, and the memory is soon returned
    _import_sqlite_without_its_cache()
    try:
        from _frozen_importlib import ModuleSpec
        from _frozen_importlib_external import MAGIC_NUMBER
    except ImportError:
        return
    if not sys.flags.optimize and not sys.pycache_prefix:  # those keep bytecode elsewhere
        sys.meta_path.insert(0, _OwnBytecode(ModuleSpec, MAGIC_NUMBER))


def _import_sqlite_without_its_cache() -> None:
    """`_sqlite3` imports `functools`, which is slow, only to cache statements that run again."""
    if "functools" in sys.modules:
        return
    stand_in = sys.modules["functools"] = type(sys)("functools")
    vars(stand_in)["lru_cache"] = lambda size: lambda prepare: prepare
    try:
        __import__("_sqlite3")
    except Exception:
        pass  # the store imports it again, in the usual way
    finally:
        del sys.modules["functools"]


class _OwnBytecode:
    """Imports cuecard's modules straight from their `.pyc` files.

    The usual search takes longer than running a small module does, and a hook imports a hundred.
    A file that is missing or out of date is left to that search.
    """

    def __init__(self, make_spec: type[ModuleSpec], magic_number: bytes) -> None:
        self._make_spec = make_spec
        self._start = magic_number + bytes(4)  # PEP 552: checked by the source's time and size

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if not (path and name.startswith("cuecard.")):
            return None
        folder, stem = path[0], name.rpartition(".")[2]
        code = self._code(folder, stem)
        is_package = code is None
        if is_package:
            folder, stem = f"{folder}{os.sep}{stem}", "__init__"
            code = self._code(folder, stem)
        if code is None:
            return None
        source = f"{folder}{os.sep}{stem}.py"
        spec = self._make_spec(name, self, origin=source, loader_state=code)  # type: ignore[arg-type]
        if is_package:
            spec.submodule_search_locations = [folder]
        return spec

    def _code(self, folder: str, stem: str) -> object:
        try:
            source = os.stat(f"{folder}/{stem}.py")
            written, size = int(source.st_mtime), source.st_size
            stamp = written.to_bytes(4, "little") + size.to_bytes(4, "little")
            bytecode = f"{folder}/__pycache__/{stem}.{sys.implementation.cache_tag}.pyc"
            with open(bytecode, "rb", buffering=0) as file:
                data = file.read()
            return marshal.loads(data[16:]) if data.startswith(self._start + stamp) else None
        except (OSError, ValueError, EOFError, OverflowError):
            return None

    def create_module(self, spec: ModuleSpec) -> None:
        """The usual kind of module will do."""

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        module.__file__ = module.__spec__.origin
        exec(module.__spec__.loader_state, vars(module))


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

    try:
        from _thread import start_new_thread
    except ImportError:
        from threading import Thread

        Thread(target=wait_and_call, daemon=True).start()
    else:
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


def json_dumps(value: object) -> str:
    """Compact and ASCII, so it is safe in any locale."""
    try:
        from _json import encode_basestring_ascii, make_encoder

        encode = make_encoder({}, str, encode_basestring_ascii, None, ":", ",", False, False, True)
    except (ImportError, TypeError):
        import json

        return json.dumps(value, separators=(",", ":"), default=str)
    return "".join(encode(value, 0))
