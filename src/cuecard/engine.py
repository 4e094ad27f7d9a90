"""The engine joins the reminders to a store, and makes sessions."""

from __future__ import annotations

import os

from cuecard import places, stored
from cuecard.loading.library import Library
from cuecard.loading.sources import Sources
from cuecard.log import to_logging
from cuecard.reporting import Reporter
from cuecard.runtime import OWNER, Runtime
from cuecard.session import Session
from cuecard.stores import store_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from cuecard.core.cues import Cue
    from cuecard.core.facts import Facts
    from cuecard.core.rules import Rulebook
    from cuecard.loading.problems import Problem
    from cuecard.loading.sources import Source
    from cuecard.log import Record
    from cuecard.stores.protocol import Store


class Engine:
    """Safe to share between threads and conversations.

    Args:
        sources: folders, files or `Reminder`s, used in place of the user's and the project's.
        builtins: whether the built-in reminders are on. The plan's own stay on either way.
        store: `memory`, `sqlite:///file`, `redis://…`, `shared` (the hooks' store), or a store.
        project: where to look for the project, upward. Default: the working directory.
        settings: override those of `config.toml`. A bad one raises `ValueError`.
        on_cue: called with each cue that is delivered.
        log: called with each record. Default: standard `logging`.
        cache: keep compiled reminders on disk, for short-lived processes.
        namespace: keeps its sessions apart from those of other engines in the same store.
        service: none of a coding agent's defaults: no built-ins, plan or todo tool, no look at
            the disk or git, and nothing from the user's or the project's folders.
        strict: raise what is otherwise only reported. For tests.
        fail_closed: refuse a call that an `ask` or `deny` could concern while it cannot be judged.
    """

    _built_in: tuple[str, ...] = (places.BUILTIN,)  # of two with one name, the later wins

    def __init__(
        self,
        *sources: Source | list[Source],
        builtins: bool | None = None,
        store: str | Store | None = None,
        project: str | os.PathLike[str] | None = None,
        settings: Mapping[str, object] | None = None,
        on_cue: Callable[[Cue], object] | None = None,
        log: Callable[[Record], object] | None = None,
        cache: bool = False,
        namespace: str = "",
        service: bool = False,
        strict: bool = False,
        fail_closed: bool = False,
    ) -> None:
        self.service = service
        overrides: dict[str, object] = {"builtins": False, "plan": False} if service else {}
        overrides |= settings or {}
        if builtins is not None:
            overrides["builtins"] = builtins
        given: list[Source] = []
        for source in sources:
            given += source if isinstance(source, (list, tuple)) else [source]
        self._cwd = os.path.abspath(project or ".")
        found_in = Sources(
            self._built_in, given if sources else None, self._cwd, overrides, service
        )
        self.library = Library(found_in, cache, self.failed, fail_closed)
        self.project = self.library.project
        self.namespace = str(namespace or "")
        self.fail_closed = fail_closed
        self._reporter = Reporter(self.project, log or to_logging, on_cue, strict)
        self.runtime = Runtime(self.library, self._open(store), self._reporter, self.namespace)

    def _open(self, store: str | Store | None) -> Store:
        settings = self.rulebook().settings
        if store is None:
            store = "memory"
        elif store == "shared":
            store = settings.store or "sqlite:///" + os.path.join(places.state_folder(), "state.db")
        if isinstance(store, str):  # a session that starts afresh would forget what a guard needs
            return store_at(store, self.report, repair=not self.fail_closed)
        return store

    @property
    def store(self) -> Store:
        return self.runtime.store

    @store.setter
    def store(self, store: Store) -> None:
        self.runtime.store = store

    def session(
        self,
        id: str = "default",
        *,
        todo_tool: bool = False,
        project: str | None = None,
        watch_files: bool = True,
        context: Mapping[str, object] | None = None,
        kinds: Mapping[str, str] | None = None,
        facts: Facts | None = None,
    ) -> Session:
        """The session of that name, new or stored.

        Args:
            todo_tool: the agent has a todo tool, so a reminder may suggest it.
            project: the folder that paths are relative to, if not the engine's.
            watch_files: False where the agent's files are not on this machine.
            context: values for a trigger's `context`, such as a customer's tier. Not stored.
            kinds: the kinds of this agent's own tools, by name. The settings override them.
            facts: answers questions about the project, in place of the disk and git.
        """
        return Session(
            self,
            str(id),
            todo_tool=todo_tool,
            project=self.project if project is None else project,
            cwd=self._cwd if project is None else project,
            watch_files=watch_files and not self.service,
            context=context,
            kinds=kinds,
            facts=facts,
        )

    def recent_sessions(self, seconds: float, *, ended: bool = False) -> list[Session]:
        """This project's sessions that were active within that time, newest first."""
        prefix, sessions = self.runtime.key(""), []
        for key, document in self.store.recent(prefix, seconds):
            try:
                state = stored.load(document)
            except ValueError:
                continue  # a newer release's
            is_listed = not state.parent and (ended or not state.ended)
            if is_listed and places.is_inside(state.project or os.sep, self.project):
                path = document.get("notes", {}).get(OWNER) or [key.removeprefix(prefix)]
                sessions.append(session_at(self, path))
        return sessions

    @property
    def problems(self) -> list[Problem]:
        """What is wrong with the reminder files and settings."""
        self.rulebook()
        return self.library.problems

    def rulebook(self) -> Rulebook:
        return self.library.current()

    def report(self, message: str) -> None:
        """Tell the person of a problem, once."""
        self._reporter.report(message)

    def failed(self, error: BaseException) -> None:
        """Tell the person of an exception, once."""
        self._reporter.failed(error)

    def harmless(self) -> Reporter:
        """A `with` block whose exception is reported instead of raised."""
        return self._reporter

    def publish(self, session: Session, records: list[Record], cues: list[Cue]) -> None:
        """Hand records to the log, and cues to `on_cue`."""
        self._reporter.publish(session.id, session.project, records, cues)


def session_at(
    engine: Engine, path: Sequence[str], context: Mapping[str, object] | None = None
) -> Session:
    """The session or subagent that has this path. See `session.path_of`."""
    session = engine.session(path[0], context=context)
    for id in path[1:]:
        session = session.subagent(id)
    return session
