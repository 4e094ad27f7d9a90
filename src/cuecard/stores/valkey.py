"""A store for services on several machines: Valkey or Redis. Each operation uses one key."""

from __future__ import annotations

import random
import re
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from cuecard.cpython import json_dumps
from cuecard.extras import needs
from cuecard.stores import IDLE_SECONDS, PATIENCE_SECONDS, StoreError, decoded
from cuecard.stores.protocol import Change, Document, Result

with needs("valkey"):
    import redis
    from redis.backoff import NoBackoff
    from redis.retry import Retry

PREFIX = "cuecard:"
TIMEOUT_SECONDS = 0.5
PAUSE_SECONDS = 2.0  # after a time-out, so that a dead server does not slow every call
_MAX_REMEMBERED = 256
_ADDRESS_ALONE = re.compile(r"(?:[\w.-]+|\[[\w:.]+\])(?::\d+)?(?:/\d*)?")
_MALFORMED = (
    "the store's URL cannot be read: check its port and options, and percent-encode the signs in"
    " its password, such as %2F for / and %23 for #"
)
# Writes ARGV[2] if the key still holds ARGV[1]. If not, it returns what the key holds.
_SWAP = """
local stored = redis.call('GET', KEYS[1]) or ''
if stored ~= ARGV[1] then return stored end
redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3])
return 1
"""


class ValkeyStore:
    blocking = True

    def __init__(
        self,
        url: str,
        report: Callable[[str], None] = lambda message: None,
        *,
        idle_seconds: float = IDLE_SECONDS,
        repair: bool = True,
    ) -> None:
        try:
            self._client = _client_for(url)
        except Exception:
            raise ValueError(_MALFORMED) from None  # the cause quotes the URL
        self._swap = self._client.register_script(_SWAP)
        # A mistake can put a password anywhere in a URL, and both the client and the server quote
        # what they were given. So if it holds more than an address, none of them is quoted.
        address = url.partition("://")[2]
        self._may_quote = bool(_ADDRESS_ALONE.fullmatch(address))
        self._name = f"the store at {address}" if self._may_quote else "the store"
        self._repair = repair
        self._report, self._idle_ms = report, int(idle_seconds * 1000)
        self._paused_until = 0.0
        # An update usually follows a get. Starting from what that read saves a round trip.
        self._last_read: dict[str, bytes] = {}

    def get(self, key: str) -> Document | None:
        stored = self._read(key)
        if len(self._last_read) >= _MAX_REMEMBERED:
            self._last_read.clear()
        document = _decoded(stored)
        if document is not None:
            self._last_read[key] = stored
        return document

    def update(self, key: str, change: Change[Result]) -> Result:
        deadline = time.monotonic() + PATIENCE_SECONDS
        guess = self._last_read.pop(key, None)
        stored = guess or self._read(key)
        while time.monotonic() < deadline:
            new, result = change(self._decoded_or_set_aside(key, stored))
            if new is None:
                if guess is None:
                    return result
                # No write will show whether the guess was right.
                stored = self._read(key)
                if stored == guess:
                    return result
            else:
                arguments = [stored, json_dumps(new), self._idle_ms]
                reply = self._send(self._swap, [PREFIX + key], arguments)
                if reply == 1:
                    return result
                stored = reply
                if guess is None:  # a real race: let the others get through
                    time.sleep(random.random() / 100)
                    stored = self._read(key)
            guess = None
        raise StoreError(f"{self._name} is too busy with {key}")

    def delete(self, key: str) -> None:
        self._send(self._client.delete, PREFIX + key)

    def recent(self, prefix: str, seconds: float) -> list[tuple[str, Document]]:
        # Every write renews the expiry, so the time left tells a key's age.
        rows = sorted(self._send(self._with_time_left, PREFIX + prefix), reverse=True)
        return [
            (key.removeprefix(PREFIX), document)
            for left, key, stored in rows
            if self._idle_ms - left < seconds * 1000 and (document := _decoded(stored))
        ]

    def close(self) -> None:
        self._client.close()

    def _read(self, key: str) -> bytes:
        return self._send(self._client.get, PREFIX + key) or b""

    def _with_time_left(self, prefix: str) -> list[tuple[int, str, bytes]]:
        ours = {key.decode() for key in self._client.scan_iter(PREFIX + "*", count=1000)}
        keys = [key for key in ours if key.startswith(prefix)]
        batch = self._client.pipeline(transaction=False)
        for key in keys:
            batch.pttl(key).get(key)
        replies = batch.execute()
        return list(zip(replies[::2], keys, replies[1::2], strict=True))

    def _decoded_or_set_aside(self, key: str, stored: bytes) -> Document | None:
        document = _decoded(stored)
        if stored and document is None:
            if not self._repair:
                raise StoreError(f"{self._name}: {key} is unreadable")
            self._send(self._client.psetex, f"{PREFIX}damaged:{key}", self._idle_ms, stored)
            self._report(f"{self._name}: {key} was unreadable; it is kept as damaged:{key}")
        return document

    def _send(self, command: Callable[..., Any], *arguments: object) -> Any:
        unreachable = f"{self._name} cannot be reached"
        if time.monotonic() < self._paused_until:
            raise StoreError(unreachable)
        try:
            return self._following_failover(command, *arguments)
        except Exception as error:
            detail = str(error) if self._may_quote else type(error).__name__
            if isinstance(error, redis.TimeoutError):
                self._paused_until = time.monotonic() + PAUSE_SECONDS
            if isinstance(error, redis.AuthenticationError):
                message = f"{unreachable}: {detail}"
            elif isinstance(error, (redis.TimeoutError, redis.ConnectionError)):
                message = unreachable
            else:
                message = f"{self._name}: {detail}"
            raise StoreError(message) from (error if self._may_quote else None)

    def _following_failover(self, command: Callable[..., Any], *arguments: object) -> Any:
        """After a failover, open connections lead to a replica, and new ones to the primary."""
        try:
            return command(*arguments)
        except redis.ResponseError as error:
            # By the text, since before Redis 7 a script's error has no class of its own.
            if not any(words in str(error) for words in ("read only", "Link with MASTER is down")):
                raise
        self._client.connection_pool.disconnect(inuse_connections=False)
        return command(*arguments)  # it was refused, so it cannot be applied twice


def _client_for(url: str) -> Any:
    parts = urlsplit(url)
    options = [field.partition("=")[0] for field in parts.query.split("&")]
    if "@" in "".join([parts.path, parts.fragment, *options]):
        raise ValueError("a sign cut the password short, so its start would be taken for a server")
    scheme, _, rest = url.partition("://")
    client: Any = redis.Redis.from_url(
        f"{scheme.replace('valkey', 'redis')}://{rest}",
        socket_timeout=TIMEOUT_SECONDS,
        socket_connect_timeout=TIMEOUT_SECONDS,
        retry=Retry(NoBackoff(), 0),  # a write whose reply was lost must not be applied twice
    )
    # The URL may be shared with an application, and its options win over arguments.
    settings = client.get_connection_kwargs()
    settings.update(decode_responses=False, encoding="utf-8")
    client.connection_pool.connection_class(**settings)  # refuses an unknown option, unconnected
    return client


def _decoded(stored: bytes | None) -> Document | None:
    return decoded(stored.decode("utf-8", "replace")) if stored else None
