"""The hook's errors go to the log, and to the person once."""

from __future__ import annotations

import os
import time

from cuecard import places
from cuecard.core.text import digest
from cuecard.cpython import json_dumps, json_loads
from cuecard.log import FOR_THE_PERSON, FileLog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.log import Record

_REMEMBERED = 500
_KEPT = 100
_SHOWN = 3


class Errors:
    """A log that keeps errors back until the payload has been answered.

    A problem in a file is told once a session. A failure, such as a store that is down, is told
    once too, but again if it returns after an event went well.
    """

    def __init__(self) -> None:
        self._file = FileLog()
        self._kept: list[Record] = []

    def log(self, record: Record) -> None:
        if record["kind"] not in FOR_THE_PERSON:
            self._file(record)
        elif len(self._kept) < _KEPT:
            self._kept.append(record)

    def add(self, text: str, **facts: str) -> None:
        self.log({"time": time.time(), "kind": "error", "text": text[:1000], **facts})

    def failed(self, error: Exception) -> None:
        import traceback

        text = f"hook: {error}" if isinstance(error, ValueError) else f"hook: {error!r}"
        self.add(text, traceback="".join(traceback.format_exception(error, limit=-20))[-4000:])

    def log_all(self) -> None:
        """For errors that belong to no session."""
        records, self._kept = self._kept, []
        self._write(records, "")

    def log_new(self, session: str) -> None:
        """For an event at which the person cannot be told. A later one still may."""
        records = self._take_new(f"{session} in the log") or []
        self._write(records, session)
        try:
            _Told("untold", session).keep([record["text"] for record in records])
        except OSError:
            pass  # then this error will come again, when it can be told

    def message(self, session: str, may_repeat: bool) -> str:
        """Log the errors that are new to this session, and return a line that shows them.

        On a full disk nothing can note what was told. Then all is told again, if it `may_repeat`.
        """
        try:
            for text in _Told("untold", session).take():
                self.add(text, logged="earlier")
        except OSError:
            pass
        kept, records = self._kept, self._take_new(session)
        if records is None:
            records = kept if may_repeat else []
        self._write([record for record in records if "logged" not in record], session)
        texts = list(dict.fromkeys(record["text"][:250] for record in records))
        more = f" ({len(texts) - _SHOWN} more in `cuecard log`)" if texts[_SHOWN:] else ""
        return f"cuecard: {'; '.join(texts[:_SHOWN])}{more}" if texts else ""

    def _take_new(self, audience: str) -> list[Record] | None:
        """None if that cannot be told, as the state folder is out of reach."""
        records, self._kept = self._kept, []
        failures = [record for record in records if "traceback" in record]
        problems = [record for record in records if "traceback" not in record]
        failing, told = _Told("failing", audience), _Told("told", audience)
        try:
            if not failures:
                failing.forget()
            return failing.add(failures) + told.add(problems)
        except OSError:
            return None

    def _write(self, records: list[Record], session: str) -> None:
        try:
            for record in records:
                self._file({"session": session, **record})
        except OSError:
            pass  # there is nowhere left to say it


class _Told:
    """A file with a line for each error that a session has been told of, or has yet to be."""

    def __init__(self, name: str, session: str) -> None:
        self._path = os.path.join(places.state_folder(), name)
        self._prefix = b"%x-" % digest(session)

    def add(self, records: list[Record]) -> list[Record]:
        """Mark these, and return those that were not marked yet."""
        if not records:
            return []
        told = self._read()
        marks = {self._prefix + b"%x" % digest(record["text"]): record for record in records}
        new = {mark: record for mark, record in marks.items() if mark not in told}
        if new:
            self._write([*told, *new])
        return list(new.values())

    def keep(self, texts: list[str]) -> None:
        if texts:
            self._write(
                [*self._read(), *(self._prefix + json_dumps(one).encode() for one in texts)]
            )

    def take(self) -> list[str]:
        """The texts that were kept, which are then forgotten."""
        ours = [line for line in self._read() if line.startswith(self._prefix)]
        if ours:
            self.forget()
        return [json_loads(line.removeprefix(self._prefix).decode()) for line in ours]

    def forget(self) -> None:
        told = self._read()
        others = [mark for mark in told if not mark.startswith(self._prefix)]
        if others != told:
            self._write(others)

    def _read(self) -> list[bytes]:
        if not os.path.isfile(self._path):
            return []
        with open(self._path, "rb") as file:
            return file.read().splitlines()

    def _write(self, marks: list[bytes]) -> None:
        os.makedirs(places.state_folder(), mode=0o700, exist_ok=True)
        places.write_atomically(self._path, b"\n".join(marks[-_REMEMBERED:]))
