"""The reminders in force, kept up to date with the files.

The project's root has one rulebook, and so has each subfolder with a `.cuecard/` of its own. A
subfolder's is read only once a session has worked under it, so no hook walks the whole tree.
"""

from __future__ import annotations

from cuecard import places
from cuecard.loading.cache import Cache
from cuecard.loading.shelf import Shelf

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Protocol

    from cuecard.core.rulebook import Rulebook
    from cuecard.loading.assemble import Assembly, Listed
    from cuecard.loading.problems import Problem
    from cuecard.loading.sources import Sources

    class Rules(Protocol):
        """What a session needs of a library."""

        stacks: bool

        def current(self, scopes: Sequence[str] = ()) -> Rulebook: ...

        def scopes_of(self, folder: str) -> Sequence[str]: ...


class Library:
    def __init__(self, sources: Sources, cache: bool, report: Callable[[Problem], None]) -> None:
        self._sources = sources
        self.start = self._sources.start
        self.stacks = self._sources.discovers  # subfolders can add reminders
        self.project = self._sources.project
        self._caches = (
            cache
            and not self._sources.defined  # a function cannot be stored
            and not places.may_be_shipped(places.cache_folder(), self.project)
        )
        self._report = report
        self._shelves: dict[str, Shelf] = {}
        self._root = self._shelf("")

    @property
    def problems(self) -> list[Problem]:
        return [problem for shelf in list(self._shelves.values()) for problem in shelf.problems]

    def current(self, scopes: Sequence[str] = ()) -> Rulebook:
        """The root's rules, together with those of some subfolders."""
        book = self._root.current()
        if scopes and self._sources.discovers:
            return book.with_nested([self._shelf(scope).current() for scope in scopes])
        return book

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
            self._shelves.setdefault(scope, Shelf(self._sources, scope, cache, self._report))
        return self._shelves[scope]
