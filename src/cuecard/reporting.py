"""Where cues and problems go: the log, `on_cue`, OpenTelemetry, and with `strict` an exception."""

from __future__ import annotations

import os
import sys
import time

from cuecard.core.text import printable
from cuecard.loading.problems import Problem
from cuecard.stores import StoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from cuecard.core.cues import Cue
    from cuecard.log import Record

MAX_REMEMBERED = 1000
MAX_CHARS = 1000
_CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"  # OpenTelemetry's own switch


class Reporter:
    """Tells of each problem once. An outage of the store is news again after it has recovered.

    The exception of a `with reporter:` block is reported instead of raised.
    """

    def __init__(
        self,
        project: str,
        log: Callable[[Record], object],
        on_cue: Callable[[Cue], object] | None = None,
        strict: bool = False,
    ) -> None:
        self.project = project
        self.strict = strict
        self._log = log
        self._on_cue = on_cue
        self._told: set[str] = set()
        self._outages: set[str] = set()

    def report(self, message: str, error: BaseException | None = None) -> None:
        """`error` is the cause, whose traceback goes to the log."""
        if self.strict:
            raise error or RuntimeError(message)
        message = printable(message, MAX_CHARS)  # a file's name may hold escape codes
        told = self._outages if isinstance(error, StoreError) else self._told
        if message in told:
            return
        if len(told) >= MAX_REMEMBERED:
            told.clear()
        told.add(message)
        record = {"kind": "error", "project": self.project, "text": message}
        if error is not None and error.__traceback__:
            import traceback

            record["traceback"] = "".join(traceback.format_exception(error))[-4 * MAX_CHARS :]
        self._write(record)

    def failed(self, error: BaseException) -> None:
        speaks_for_itself = isinstance(error, (StoreError, Problem))
        self.report(f"{error}" if speaks_for_itself else f"{type(error).__name__}: {error}", error)

    def store_works(self) -> None:
        if self._outages:
            self._outages.clear()

    def forget(self) -> None:
        """Each problem is news again."""
        self._told.clear()
        self._outages.clear()

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if isinstance(error, Exception):
            self.failed(error)
        return isinstance(error, Exception)

    def publish(
        self, session: str, project: str, records: Iterable[Record], cues: Iterable[Cue]
    ) -> None:
        for record in records:
            if record["kind"] == "error":
                self.report(record["text"], record.get("error"))
            else:
                self._write({"session": session, "project": project, **record})
        for cue in cues:
            with self:
                _trace(cue)
            if self._on_cue:
                with self:
                    self._on_cue(cue)

    def _write(self, record: Record) -> None:
        try:
            self._log({"time": time.time(), **record})
        except Exception as error:
            if record["kind"] != "error":
                self.failed(error)


def _trace(cue: Cue) -> None:
    """Add a cue to the current span. A program that has not imported OpenTelemetry has none."""
    current_span = getattr(sys.modules.get("opentelemetry.trace"), "get_current_span", None)
    if not (current_span and current_span().is_recording()):
        return
    facts = {"name": cue.name, "event": cue.event, "action": cue.action, "session": cue.session}
    if os.environ.get(_CAPTURE, "").lower() in ("true", "span_only", "span_and_event"):
        facts |= {"text": cue.text, "reason": cue.reason, "because": cue.because}
    name = "cuecard.refusal" if cue.action in ("hold", "deny") else "cuecard.cue"
    current_span().add_event(name, {f"cuecard.{key}": fact for key, fact in facts.items() if fact})
