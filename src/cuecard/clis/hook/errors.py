"""The hook's errors go to the log, and to the person once."""

from __future__ import annotations

import os
import time

from cuecard import places
from cuecard.core.text import digest, printable
from cuecard.log import FOR_THE_PERSON, FileLog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.log import Record

_REMEMBERED = 500
_KEPT = 100
_SHOWN = 3
# Each line of the file `told` has a session's digest and one of these signs. Then comes the digest
# of a problem, the digest of a failure, or the text of an error that the host has yet to show.
_SIGNS = "-!?"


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

    def put_off(self, session: str) -> None:
        """For an event at which the person cannot be told. A later one still may."""
        self._settle(session, can_tell=False, may_repeat=False)

    def message(self, session: str, may_repeat: bool) -> str:
        """A line that shows what this session has yet to be told.

        On a full disk nothing can note what was told. Then all is told again, if it `may_repeat`.
        """
        untold = self._settle(session, can_tell=True, may_repeat=may_repeat)
        texts = list(dict.fromkeys(text[:250] for text in untold))
        more = f" ({len(texts) - _SHOWN} more in `cuecard log`)" if texts[_SHOWN:] else ""
        return f"cuecard: {'; '.join(texts[:_SHOWN])}{more}" if texts else ""

    def _settle(self, session: str, can_tell: bool, may_repeat: bool) -> list[str]:
        """Log the errors that are new to this session, and return all that it was not told of."""
        records, self._kept = self._kept, []
        try:
            records, earlier = _remember(session, records, can_tell)
        except OSError:
            records, earlier = records if may_repeat else [], []
        self._write(records, session)
        return [record["text"] for record in records] + earlier

    def _write(self, records: list[Record], session: str) -> None:
        try:
            for record in records:
                self._file({"session": session, **record})
        except OSError:
            pass  # there is nowhere left to say it


def _remember(session: str, met: list[Record], can_tell: bool) -> tuple[list[Record], list[str]]:
    """Mark an event's errors. Returns the new ones, and the texts that were put off before."""
    path, before = os.path.join(places.state_folder(), "told"), []
    if os.path.isfile(path):
        with open(path, "rb") as file:
            before = file.read().decode("utf-8", "replace").splitlines()
    problem, failure, untold = (f"{digest(session):x}{sign}" for sign in _SIGNS)
    marks, new = before.copy(), []
    if not any("traceback" in record for record in met):
        marks = [mark for mark in marks if not mark.startswith(failure)]
    for record in met:
        mark = f"{failure if 'traceback' in record else problem}{digest(record['text']):x}"
        if mark not in marks:
            marks.append(mark)
            new.append(record)
    earlier = [mark.removeprefix(untold) for mark in marks if mark.startswith(untold)]
    if can_tell:
        marks = [mark for mark in marks if not mark.startswith(untold)]
    else:
        marks += [untold + printable(record["text"]) for record in new]
    if marks != before:
        os.makedirs(places.state_folder(), mode=0o700, exist_ok=True)
        places.write_atomically(path, "\n".join(marks[-_REMEMBERED:]).encode())
    return new, earlier
