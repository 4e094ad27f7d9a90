"""One rulebook, kept up to date with its files."""

from __future__ import annotations

import time

from cuecard.cpython import Lock
from cuecard.loading.problems import Problem
from cuecard.loading.sources import RECHECK_SECONDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from cuecard.core.rulebook import Rulebook
    from cuecard.loading.assemble import Assembly
    from cuecard.loading.cache import Cache
    from cuecard.loading.compiled_files import Memo
    from cuecard.loading.sources import Sources
    from cuecard.loading.survey import Layers

COMPILE_SECONDS = 2.5  # of a hook's 9. With a cache, the next hook goes on from there.
PAUSE_SECONDS = 10.0  # after running out of time, so that one hook does not start again


class Shelf:
    """Holds the rulebook of the project's root, or of one subfolder (its `scope`)."""

    def __init__(
        self, sources: Sources, scope: str, cache: Cache | None, report: Callable[[Problem], None]
    ) -> None:
        self._sources = sources
        self._scope = scope
        self._cache = cache
        self._report = report
        self._lock = Lock()
        self._due = 0.0
        self._made_from: Layers = []
        self._memo: Memo | None = None
        self._book: Rulebook | None = None
        self.problems: list[Problem] = []

    def current(self) -> Rulebook:
        # While one thread reloads, the others go on with what there is.
        is_due = time.monotonic() >= self._due
        if (is_due or not self._book) and self._lock.acquire(blocking=not self._book):
            try:
                self._refresh()
                self._due = max(self._due, time.monotonic() + RECHECK_SECONDS)
            finally:
                self._lock.release()
        assert self._book
        return self._book

    def assembly(self) -> Assembly:
        """All that its folders hold, also what is switched off or overridden."""
        assembly = self._assemble(self._sources.survey(self._scope), self._memo)
        self._memo = assembly.memo
        return assembly

    def _refresh(self) -> None:
        layers = self._sources.survey(self._scope)
        if layers == self._made_from:
            return
        inputs = (layers, self._sources.overrides, self._sources.trusts_user)
        stored = self._cache.book(inputs) if self._cache else None
        if stored:
            self._book, self.problems = stored
            self._made_from = layers
        else:
            if self._cache:
                assembly = self._assemble_with(self._cache, layers, inputs)
            else:
                assembly = self._assemble(layers, self._memo)
                self._memo = assembly.memo
            self._book, self.problems = assembly.book, assembly.problems
            self._made_from = layers if assembly.is_final else []
        for problem in self.problems:
            if problem.severity == "error":
                self._report(problem)

    def _assemble_with(self, cache: Cache, layers: Layers, inputs: object) -> Assembly:
        from cuecard.loading.compiled_files import Memo

        assembly = self._assemble(layers, Memo.unpack(cache.memo()), COMPILE_SECONDS)
        cache.save_memo(assembly.memo.pack())
        if assembly.is_final:
            cache.save_book(inputs, assembly.book, assembly.problems)
        elif assembly.out_of_time:
            self._due = time.monotonic() + PAUSE_SECONDS
            cause = "not all reminders are loaded yet; the next few calls load the rest"
            assembly.problems.append(Problem(self._sources.project, 1, cause))
        return assembly

    def _assemble(
        self, layers: Layers, memo: Memo | None, seconds: float | None = None
    ) -> Assembly:
        from cuecard.loading.assemble import assemble  # imports the parsers, which are slow

        sources = self._sources
        return assemble(
            layers,
            [] if self._scope else sources.defined,
            sources.overrides,
            memo,
            scope=self._scope,
            stacks=sources.discovers,
            trust_user=sources.trusts_user,
            seconds=seconds,
        )
