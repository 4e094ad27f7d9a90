"""A store for many processes on one machine."""

from __future__ import annotations

import os
import time

from cuecard import cpython
from cuecard.cpython import json_dumps
from cuecard.stores import IDLE_SECONDS, PATIENCE_SECONDS, StoreError, decoded

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable

    from cuecard.stores.protocol import Change, Document, Result
else:
    sqlite3 = cpython.sqlite3()

FORMAT = 1
_STUCK_SECONDS = 0.1
_MAX_WAL_BYTES = 256 * 1024
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS cuecard (key TEXT PRIMARY KEY, updated REAL NOT NULL, document TEXT);
    CREATE INDEX IF NOT EXISTS cuecard_by_age ON cuecard (updated);
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""
_WRITE = """
    INSERT INTO cuecard VALUES (?, ?, ?)
    ON CONFLICT (key) DO UPDATE SET updated = excluded.updated, document = excluded.document
"""


class SQLiteStore:
    blocking = True

    def __init__(
        self,
        path: str | os.PathLike[str],
        report: Callable[[str], None] = lambda message: None,
        *,
        idle_seconds: float = IDLE_SECONDS,
        repair: bool = True,
    ) -> None:
        self.path = os.path.abspath(os.path.expanduser(path))
        self._repair = repair
        self._report, self._idle_seconds = report, idle_seconds
        self._lock = cpython.RLock()
        # By process id, since a connection may not cross a fork.
        self._connections: dict[int, sqlite3.Connection] = {}
        self._last_read: tuple[str | None, Document | None] = (None, None)
        self._inode = 0
        self._stuck = f"{self.path}-stuck"  # exists from a wait that ran out until the next write

    def get(self, key: str) -> Document | None:
        return self._decoded(self._attempt(lambda db: self._text(db, key)))

    def update(self, key: str, change: Change[Result]) -> Result:
        def transaction(db: sqlite3.Connection) -> Result:
            db.execute("BEGIN IMMEDIATE")
            with db:
                text, now = self._text(db, key), time.time()
                old = self._decoded(text)
                if text is None:  # a new key is a good time to clear out the idle ones
                    db.execute("DELETE FROM cuecard WHERE updated < ?", (now - self._idle_seconds,))
                elif old is None:
                    if not self._repair:
                        raise StoreError(f"{self.path}: {key} is unreadable")
                    db.execute(
                        "UPDATE OR REPLACE cuecard SET key = 'damaged:' || key WHERE key = ?",
                        (key,),
                    )
                    self._report(f"{self.path}: {key} was unreadable; it is kept as damaged:{key}")
                new, result = change(old)
                if new is not None:
                    db.execute(_WRITE, (key, now, json_dumps(new)))
                return result

        result = self._attempt(transaction)
        if os.path.exists(self._stuck):
            _remove(self._stuck)
        return result

    def delete(self, key: str) -> None:
        self._attempt(lambda db: db.execute("DELETE FROM cuecard WHERE key = ?", (key,)))

    def recent(self, prefix: str, seconds: float) -> list[tuple[str, Document]]:
        query = "SELECT key, document FROM cuecard WHERE updated > ? ORDER BY updated DESC"
        since = time.time() - min(seconds, self._idle_seconds)
        rows = self._attempt(lambda db: db.execute(query, (since,)).fetchall())
        return [(k, doc) for k, text in rows if k.startswith(prefix) and (doc := decoded(text))]

    def close(self) -> None:
        with self._lock:
            if db := self._connections.pop(os.getpid(), None):
                db.close()

    def _decoded(self, text: str | None) -> Document | None:
        """An update usually follows a get, and need not decode again while it holds the lock."""
        known, document = self._last_read
        if text != known:
            document = decoded(text)
            self._last_read = (text, document)
        return document

    def _text(self, db: sqlite3.Connection, key: str) -> str | None:
        query = "SELECT document FROM cuecard WHERE key = ? AND updated > ?"
        row = db.execute(query, (key, time.time() - self._idle_seconds)).fetchone()
        return str(row[0]) if row else None

    def _attempt(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """SQLite's own waiting backs off so far that a busy process can starve, so we wait here."""
        with self._lock:
            began, may_repair = time.monotonic(), self._repair
            while True:
                try:
                    return work(self._connection())
                except (sqlite3.Error, OSError) as error:
                    code = getattr(error, "sqlite_errorname", "")
                    if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) and may_repair:
                        may_repair = not self._set_aside()
                    elif not (code.startswith("SQLITE_BUSY") and self._wait(began)):
                        raise StoreError(f"{self.path}: {error}") from error

    def _wait(self, began: float) -> bool:
        """False if it has waited enough. A store that stays locked slows one process, not each."""
        patience = _STUCK_SECONDS if os.path.exists(self._stuck) else PATIENCE_SECONDS
        if time.monotonic() - began < patience:
            time.sleep(0.001 + os.urandom(1)[0] / 64_000)
            return True
        try:
            os.close(os.open(self._stuck, os.O_CREAT | os.O_WRONLY, 0o600))
        except OSError:
            pass  # then the next one waits too
        return False

    def _connection(self) -> sqlite3.Connection:
        """To the file that is there now, since someone may have cleared the folder."""
        db = self._connections.get(os.getpid())
        if db and _inode(self.path) == self._inode:
            return db
        self.close()
        return self._connect()

    def _connect(self) -> sqlite3.Connection:
        if not os.path.exists(self.path):
            os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        self._inode = os.stat(self.path).st_ino
        db = sqlite3.connect(self.path, timeout=0, isolation_level=None, check_same_thread=False)
        try:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise StoreError(
                    f"{self.path} has format {version}, newer than ours; upgrade cuecard"
                )
            db.execute("PRAGMA synchronous = NORMAL")
            if version == 0:
                db.execute("PRAGMA journal_mode = WAL").fetchall()
                db.executescript(_SCHEMA)
            # A hook exits without closing, which saves two disk flushes and leaves this to us.
            elif _size(self.path + "-wal") > _MAX_WAL_BYTES:
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        except BaseException:
            db.close()
            raise
        self._connections[os.getpid()] = db
        return db

    def _set_aside(self) -> bool:
        self.close()
        aside = f"{self.path}.corrupt-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
        try:
            if os.stat(self.path).st_ino != self._inode:
                return True  # another process was quicker
            for suffix in ("-wal", "-shm"):
                if os.path.exists(self.path + suffix):
                    os.rename(self.path + suffix, aside + suffix)
            os.rename(self.path, aside)
        except FileNotFoundError:
            return True
        except OSError as error:
            raise StoreError(f"{self.path} is corrupt and cannot be set aside: {error}") from error
        self._report(f"{self.path} was corrupt; it is kept as {aside}, and a new one is in use")
        return True


def _size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except OSError:
        return 0


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except FileNotFoundError:
        return None


def _remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        pass  # another process was quicker
