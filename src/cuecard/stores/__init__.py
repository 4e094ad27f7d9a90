"""Stores keep a small JSON document for each key, and update it atomically."""

from __future__ import annotations

from cuecard.cpython import json_loads

__all__ = ["Change", "Document", "Result", "Store", "StoreError", "open_store"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from cuecard.stores.protocol import Change, Document, Result, Store
else:

    def __getattr__(name):
        """The types load on first use, since they import `typing`."""
        if name not in __all__:
            raise AttributeError(f"module 'cuecard.stores' has no attribute {name!r}")
        return getattr(__import__("cuecard.stores.protocol", fromlist=[name]), name)


IDLE_SECONDS = 30 * 24 * 3600
PATIENCE_SECONDS = 3.0  # for a turn at a document that others are updating


class StoreError(Exception):
    """The store cannot be used just now. Nothing in it was changed."""


def open_store(url: str, report: Callable[[str], None] = lambda message: None) -> Store:
    """Nothing is read or connected until first use. `report` hears of damage that was repaired."""
    return store_at(url, report, repair=True)


def store_at(url: str, report: Callable[[str], None], repair: bool) -> Store:
    """Without `repair`, what is damaged stays as it is, and an update of it raises `StoreError`."""
    scheme, _, rest = url.partition("://")
    if scheme == "memory":
        from cuecard.stores.memory import MemoryStore

        return MemoryStore()
    if scheme == "sqlite" and rest.startswith("/") and rest != "/":
        from cuecard.stores.sqlite import SQLiteStore

        return SQLiteStore(rest[1:], report, repair=repair)
    if scheme in ("redis", "rediss", "valkey", "valkeys"):
        from cuecard.stores.valkey import ValkeyStore

        return ValkeyStore(url, report, repair=repair)
    # Nothing is quoted: in a mistyped URL, any part may be the password.
    raise ValueError(
        "unknown store: use memory, sqlite:///relative.db, sqlite:////absolute.db"
        " or redis://host:port"
    )


def decoded(text: str | None) -> Document | None:
    """A stored document, or None if there is none or it is damaged."""
    try:
        document = json_loads(text) if text else None
    except ValueError:
        return None
    return document if isinstance(document, dict) else None
