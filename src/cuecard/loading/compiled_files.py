"""Compile reminder files, and remember each one, so that a reload reads only what changed."""

from __future__ import annotations

import functools
import os
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from cuecard.core.rules import GUARDS, Rule
from cuecard.loading import reminder as reminders
from cuecard.loading.compile import compiled
from cuecard.loading.forms import Patterns
from cuecard.loading.indexing import Summary
from cuecard.loading.lint import mistyped_values
from cuecard.loading.problems import Problem, Unreadable
from cuecard.loading.reminder import Reminder
from cuecard.loading.sources import Entry


class CompiledFile(NamedTuple):
    """All that is needed of a file to settle whether it is in force, and to put it in a book."""

    source: str
    problems: Sequence[Problem] = ()
    name: str = ""  # empty: it gives no reminder
    name_line: int = 1
    shows_plan: bool = False
    summary: Summary | None = None  # None: it is switched off, or gives no reminder
    reminder: Reminder | None = None  # not kept on disk, since only commands look at it

    @classmethod
    def of(cls, rule: Rule) -> CompiledFile:
        return cls(rule.source, name=rule.name, shows_plan=rule.is_live, summary=Summary.of(rule))

    @property
    def is_final(self) -> bool:
        return not any(isinstance(problem, Unreadable) for problem in self.problems)

    def pack(self) -> tuple[object, ...]:
        problems = tuple(problem.args for problem in self.problems)
        summary = self.summary.pack() if self.summary else None
        return self.source, problems, self.name, self.name_line, self.shows_plan, summary

    @classmethod
    def unpack(cls, packed: tuple[Any, ...]) -> CompiledFile:
        source, problems, name, name_line, shows_plan, summary = packed
        problems = [Problem(*problem) for problem in problems]
        summary = Summary(**summary) if summary else None
        return cls(source, problems, name, name_line, shows_plan, summary)


class Compiler:
    """Compiles the files of one rulebook. `known` is what an earlier compiler did.

    With `seconds`, it stops compiling after that time, and the next compiler goes on from there.
    """

    def __init__(
        self, scope: str, patterns: Patterns, known: Memo | None, seconds: float | None = None
    ) -> None:
        self._scope = scope
        self._patterns = patterns
        self._known = known.files if known and known.patterns == patterns else {}
        self._built_ins = _built_ins_for(repr(patterns))
        self._seconds = seconds
        self._began: tuple[float, float] | None = None
        self.memo = Memo(patterns, {})
        self.out_of_time = False

    def file(self, entry: Entry, trusted: bool) -> CompiledFile:
        key = (*entry, trusted)
        file = self._known.get(key)
        if file is None:
            if self._is_out_of_time():
                return CompiledFile(entry[0])
            file = self._compile(entry, trusted)
            if not file.is_final:
                return file
        self.memo.files[key] = file
        return file

    def built_in(self, entry: Entry) -> CompiledFile:
        """These are shared within the process, since a service may make an engine for each user."""
        key, shared = (*entry, False), self._built_ins
        if key in shared:
            self.memo.files[key] = shared[key]
            return shared[key]
        file = self.file(entry, trusted=False)
        if file.reminder:
            shared[key] = file
        return file

    def _compile(self, entry: Entry, trusted: bool) -> CompiledFile:
        reminder, problems = _read(entry)
        file = self.reminder(reminder, trusted) if reminder else CompiledFile(entry[0])
        return file._replace(problems=[*problems, *file.problems])

    def reminder(self, reminder: Reminder, trusted: bool) -> CompiledFile:
        summary, problems = None, list(reminder._warnings)
        if reminder.enabled:
            summary = Summary.of(compiled(reminder, self._patterns, self._scope, trusted))
            if reminder.fields.get("action") in GUARDS:
                problems += mistyped_values(reminder)
        return CompiledFile(
            reminder.source,
            problems,
            name=reminder.name,
            name_line=reminder.line("name"),
            shows_plan="${plan}" in reminder.text,
            summary=summary,
            reminder=reminder,
        )

    def _is_out_of_time(self) -> bool:
        """The time starts with the first file, so that each compiler gets at least one done.

        It is CPU time, so that a busy machine leaves no reminder out, unless the wait grows long.
        """
        if self._began is None:
            self._began = time.thread_time(), time.monotonic()
        elif self._seconds is not None:
            worked, waited = time.thread_time() - self._began[0], time.monotonic() - self._began[1]
            self.out_of_time = worked >= self._seconds or waited >= 2 * self._seconds
        return self.out_of_time


class Memo(NamedTuple):
    """Compiled files, by their entry and whether they are trusted, for one set of patterns."""

    patterns: Patterns
    files: dict[tuple[object, ...], CompiledFile]

    def pack(self) -> object:
        return self.patterns, [(key, file.pack()) for key, file in self.files.items()]

    @classmethod
    def unpack(cls, packed: Any) -> Memo:
        patterns, files = packed or ({}, ())
        return cls(patterns, {key: CompiledFile.unpack(file) for key, file in files})


@functools.lru_cache(maxsize=8)
def _built_ins_for(patterns: str) -> dict[tuple[object, ...], CompiledFile]:
    """Filled by the compilers that have these patterns."""
    return {}


def _read(entry: Entry) -> tuple[Reminder | None, list[Problem]]:
    path, complaint, *_ = entry
    if complaint:
        return None, [Problem(path, 1, complaint)]
    if os.path.splitext(path)[1].lower() != ".md":
        cause = "not loaded: a reminder's file name ends in .md"
        hint = "; `cuecard import` converts Cursor rules" if path.endswith(".mdc") else ""
        return None, [Problem(path, 1, cause + hint, "warning")]
    return reminders.read(path)
