"""The reminders in force, kept up to date with the files.

The project's root has one rulebook, and so has each subfolder with a `.cuecard/` of its own. A
subfolder's is read only once a session has worked under it, so no hook walks the whole tree.
"""

from __future__ import annotations

import time

from cuecard import places
from cuecard.cpython import Lock
from cuecard.loading.cache import Cache
from cuecard.loading.problems import Problem
from cuecard.loading.sources import RECHECK_SECONDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, Protocol

    from cuecard.core.rules import Rule, Rulebook
    from cuecard.loading.assemble import Assembly, Listed
    from cuecard.loading.cache import Cache
    from cuecard.loading.compiled_files import Memo
    from cuecard.loading.problems import Problem
    from cuecard.loading.sources import Layers, Sources

    Record = dict[str, Any]

    class Rules(Protocol):
        """What a session needs of a library."""

        stacks: bool
        fail_closed: bool

        def current(self, scopes: Sequence[str] = ()) -> Rulebook: ...
        def scopes_of(self, folder: str) -> Sequence[str]: ...
        def count_outcomes(self, settled: Sequence[tuple[Rule, bool]]) -> list[Record]: ...


class Library:
    def __init__(
        self, sources: Sources, cache: bool, report: Callable[[Problem], None], fail_closed: bool
    ) -> None:
        self.fail_closed = fail_closed
        self._sources = sources
        self.start = self._sources.start
        self.stacks = self._sources.discovers  # subfolders can add reminders
        self.project = self._sources.project
        self._caches = (
            cache
            and not fail_closed  # a cache may load only some of the files at first
            and not self._sources.defined  # a function cannot be stored
            and not places.may_be_shipped(places.cache_folder(), self.project)
        )
        self._report = report
        self._shelves: dict[str, Shelf] = {}
        self._root = self._shelf("")
        self._personal: Layers = []

    @property
    def problems(self) -> list[Problem]:
        return [problem for shelf in list(self._shelves.values()) for problem in shelf.problems]

    def current(self, scopes: Sequence[str] = ()) -> Rulebook:
        """The root's rules, together with those of some subfolders."""
        book = self._root.current()
        if scopes and self._sources.discovers:
            return book.with_nested([self._shelf(scope).current() for scope in scopes])
        return book

    def notice_mutes(self) -> None:
        """Files are looked at once a second, but a person who mutes expects silence at once."""
        earlier, self._personal = self._personal, self._sources.survey_personal(reminders=True)
        if earlier != self._personal:
            for shelf in list(self._shelves.values()):
                shelf.due = 0.0

    def count_outcomes(self, settled: Sequence[tuple[Rule, bool]]) -> list[Record]:
        """Returns a record for each learned reminder that is now demoted."""
        records: list[Record] = []
        for rule, heeded in settled:
            if rule.learned:
                from cuecard.loading import demotion

                records += demotion.count(self._sources.overridden, rule, overridden=not heeded)
        if records:
            self.notice_mutes()
        return records

    def scopes_of(self, folder: str) -> Sequence[str]:
        """The subfolders with a `.cuecard/` on the way from the root to a folder."""
        return self._sources.scopes_of(folder)

    def all_scopes(self) -> list[str]:
        """Every subfolder with a `.cuecard/`. This walks the project, so it is for commands."""
        return self._sources.all_scopes()

    def assembly(self) -> Assembly:
        """All that the root's folders hold, also what is switched off or overridden."""
        return self._root.assembly()

    def assemblies(self) -> list[Assembly]:
        """The root's, and then each subfolder's."""
        return [self._shelf(scope).assembly() for scope in ("", *self.all_scopes())]

    def listed(self) -> list[Listed]:
        """Every reminder, also those that are switched off or overridden."""
        return [item for assembly in self.assemblies() for item in assembly.listed]

    def _shelf(self, scope: str) -> Shelf:
        if scope not in self._shelves:
            name = " ".join((scope, *self._sources.paths))
            cache = Cache(self.project, name) if self._caches else None
            shelf = Shelf(self._sources, scope, cache, self._report, self.fail_closed)
            self._shelves.setdefault(scope, shelf)
        return self._shelves[scope]


COMPILE_SECONDS = 2.5  # of a hook's 9. With a cache, the next hook goes on from there.
PAUSE_SECONDS = 10.0  # after running out of time, so that one hook does not start again


class Shelf:
    """Holds the rulebook of the project's root, or of one subfolder (its `scope`)."""

    def __init__(
        self,
        sources: Sources,
        scope: str,
        cache: Cache | None,
        report: Callable[[Problem], None],
        fail_closed: bool,
    ) -> None:
        self._fail_closed = fail_closed
        self._sources = sources
        self._scope = scope
        self._cache = cache
        self._report = report
        self._lock = Lock()
        self.due = 0.0
        self._made_from: Layers = []
        self._memo: Memo | None = None
        self._book: Rulebook | None = None
        self.problems: list[Problem] = []

    def current(self) -> Rulebook:
        # While one thread reloads, the others go on with what there is.
        is_due = time.monotonic() >= self.due
        if (is_due or not self._book) and self._lock.acquire(blocking=not self._book):
            try:
                self._refresh()
                self.due = max(self.due, time.monotonic() + RECHECK_SECONDS)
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
        # Another process's book lacks the last good version of a file that is now broken.
        if stored and not (self._book and stored[1]):
            self._book, self.problems = stored
            self._made_from = layers
        else:
            if self._cache:
                assembly = self._assemble_with(self._cache, layers, inputs)
            else:
                assembly = self._assemble(layers, self._memo, self._book)
                self._memo = assembly.memo
            self._book, self.problems = assembly.book, assembly.problems
            self._made_from = layers if assembly.is_final else []
        for problem in self.problems:
            if problem.severity == "error":
                self._report(problem)

    def _assemble_with(self, cache: Cache, layers: Layers, inputs: object) -> Assembly:
        from cuecard.loading.compiled_files import Memo

        assembly = self._assemble(layers, Memo.unpack(cache.memo()), self._book, COMPILE_SECONDS)
        cache.save_memo(assembly.memo.pack())
        if assembly.is_final and not assembly.keeps_earlier:
            cache.save_book(inputs, assembly.book, assembly.problems)
        elif assembly.out_of_time:
            self.due = time.monotonic() + PAUSE_SECONDS
            cause = "not all reminders are loaded yet; the next few calls load the rest"
            assembly.problems.append(Problem(self._sources.project, 1, cause))
        return assembly

    def _assemble(
        self,
        layers: Layers,
        memo: Memo | None,
        running: Rulebook | None = None,
        seconds: float | None = None,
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
            running=running,
            fail_closed=self._fail_closed,
        )
