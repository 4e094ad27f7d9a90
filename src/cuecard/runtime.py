"""Runs a step on a stored session, as one atomic update.

The step itself runs outside the store's lock, since it may wait for a regex, git or a check. Its
result is written only if the session has not changed meanwhile; otherwise it runs again.
"""

from __future__ import annotations

from cuecard import stored
from cuecard.step import Step
from cuecard.workspace import Layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import TypeVar

    from cuecard.core.facts import Facts
    from cuecard.core.update import Setup, State
    from cuecard.loading.library import Rules
    from cuecard.reporting import Reporter
    from cuecard.stores.protocol import Document, Store

    Result = TypeVar("Result")
    Act = Callable[[Step], Result]
    Path = tuple[str, ...]  # a main session's id, and those of the subagents on the way down

KEY = "session:"
OWNER = "owner"  # a note: the session's path, where another session could have the same id
_APART = "//path"
MAX_POSTPONED = 1000
MAX_SCOPES = 64
_TRIES_OUTSIDE_THE_LOCK = 5


class Runtime:
    """What the sessions of one engine share."""

    def __init__(self, rules: Rules, store: Store, reporter: Reporter, namespace: str = "") -> None:
        self.rules = rules
        self.store = store
        self.reporter = reporter
        self.layout = Layout()
        # With its length in front, no namespace can be the start of another.
        self.prefix = f"namespace:{len(namespace)}:{namespace}:" if namespace else ""
        self._postponed: dict[Path, Act[object]] = {}

    def key(self, id: str, kind: str = KEY) -> str:
        return _escaped(self.prefix + kind + id)

    def locate(self, path: Path) -> tuple[str, Document | None]:
        """A session's key, and what is stored there.

        `("a/b",)` and `("a", "b")` have the same id. The first to be stored has the key that
        earlier releases give to both, so their workers still find it. The other is kept apart.
        """
        id = "/".join(path)
        key = self.key(id)
        document = self.store.get(key)
        if not _is_ambiguous(path) or (document and _is_owner(path, document)):
            return key, document
        apart = self.key(_APART + ascii(path))
        own = self.store.get(apart)
        return (apart, own) if own or document or id.startswith(_APART) else (key, None)

    def path_of(self, id: str) -> Path | None:
        """That of the stored session with this id: a main session, or else a subagent."""
        if self.locate((id,))[1] is not None:
            return (id,)
        parent = (self.store.get(self.key(id)) or {}).get("parent")
        if not parent:
            return None
        return (*(self.path_of(parent) or (parent,)), id.removeprefix(f"{parent}/"))

    def read(self, path: Path) -> State:
        return stored.load(self.locate(path)[1])

    def forget(self, path: Path) -> None:
        """Delete all that is kept of a session and its subagents."""
        id, (key, document) = "/".join(path), self.locate(path)
        for subagent in stored.load(document).subagents:
            self.forget((*path, subagent.removeprefix(f"{id}/")))
        self._postponed.pop(path, None)
        if key == self.key(id):
            self.store.delete(self.key(id, "journal:"))
        self.store.delete(key)  # last, so that a failure leaves the list for another try

    def postpone(self, path: Path, act: Act[object]) -> None:
        """Have `act` run first in this session's next update. It replaces an earlier one."""
        if len(self._postponed) >= MAX_POSTPONED:
            self._postponed.pop(next(iter(self._postponed)), None)
        self._postponed[path] = act

    def update(
        self, path: Path, setup: Setup, facts: Facts, act: Act[Result]
    ) -> tuple[Result, Step]:
        """Raises what the store raises, and then nothing was changed."""
        if _is_ambiguous(path):
            act = in_turn(lambda step: step.set_note(OWNER, list(path)), act)
        postponed = self._postponed.get(path)
        if postponed:
            act = in_turn(postponed, act)
        for _ in range(_TRIES_OUTSIDE_THE_LOCK):
            key, read = self.locate(path)
            result, step = self.rehearse(read, setup, facts, act)
            if self._replace(key, read, step.finish()):
                break
        else:
            result, step = self._update_inside_the_lock(self.locate(path)[0], setup, facts, act)
        if postponed and self._postponed.get(path) is postponed:
            self._postponed.pop(path, None)
        self.reporter.store_works()
        for problem in facts.problems:
            self.reporter.report(problem)
        if step.records:
            if step.settled and facts.now():  # a replay or an example is no use
                with self.reporter:
                    step.records += self.rules.count_outcomes(step.settled)
            self.reporter.publish(setup.id, setup.project, step.records, step.delivered)
        return result, step

    def rehearse(
        self, document: Document | None, setup: Setup, facts: Facts, act: Act[Result]
    ) -> tuple[Result, Step]:
        """Run a step, and store nothing.

        A step that reaches a subfolder with reminders of its own is run again, with those.
        """
        state = stored.load(document)
        step = self._step(state, facts, setup)
        result = act(step)
        if self.rules.stacks and (new := self._new_scopes(step, state.scopes)):
            afresh = stored.load(document)
            afresh.scopes = [*state.scopes, *new][-MAX_SCOPES:]
            step = self._step(afresh, facts, setup)
            result = act(step)
        return result, step

    def _step(self, state: State, facts: Facts, setup: Setup) -> Step:
        step = Step(self.rules.current(state.scopes), state, facts, setup)
        if self.rules.fail_closed:
            from cuecard import doubt

            doubt.fail_closed(step)
        return step

    def _update_inside_the_lock(
        self, key: str, setup: Setup, facts: Facts, act: Act[Result]
    ) -> tuple[Result, Step]:
        """Others keep getting in first. By now the slow facts are known, so the lock is brief."""

        def change(document: Document | None) -> tuple[Document, tuple[Result, Step]]:
            result, step = self.rehearse(document, setup, facts, act)
            return step.finish(), (result, step)

        return self.store.update(key, change)

    def _replace(self, key: str, old: Document | None, new: Document) -> bool:
        def change(present: Document | None) -> tuple[Document | None, bool]:
            return (new, True) if present is old or present == old else (None, False)

        return self.store.update(key, change)

    def _new_scopes(self, step: Step, known: Sequence[str]) -> list[str]:
        folders = {step.setup.folder}
        for event in step.seen:
            for file in event.files:
                folders.add(file.relative.rpartition("/")[0])
            for command in event.commands:
                folders.add(step.facts.folder_name(command.folder))
        met = [scope for folder in folders if folder for scope in self.rules.scopes_of(folder)]
        return [scope for scope in dict.fromkeys(met) if scope not in known]


def _escaped(text: str) -> str:
    """A store may refuse half a character."""
    return text.encode("utf-8", "backslashreplace").decode()


def _is_ambiguous(path: Path) -> bool:
    """A slash may lead to a subagent, and a backslash may spell half a character."""
    id = _escaped(path[0])
    return len(path) > 1 or "/" in id or "\\" in id


def _is_owner(path: Path, document: Document) -> bool:
    """Earlier releases noted only a subagent's parent."""
    if owner := document.get("notes", {}).get(OWNER):
        return tuple(owner) == path
    return bool(document.get("parent", "") == "/".join(path[:-1]))


def in_turn(first: Act[object], second: Act[Result]) -> Act[Result]:
    def both(step: Step) -> Result:
        first(step)
        return second(step)

    return both
