"""Reads and writes sessions' journals, and bridges the time in which the store is down."""

from collections.abc import Callable
from typing import Any, TypeVar

from cuecard.core.step import Step
from cuecard.follow import stored
from cuecard.follow.delta import Document
from cuecard.follow.journal import Journal
from cuecard.session import Session
from cuecard.stores.memory import MemoryStore

Outcome = TypeVar("Outcome")
Act = Callable[[Step, Journal], Outcome]
_MAX_MISSED = 8  # updates of one session that wait for the store


class Keeper:
    def __init__(self) -> None:
        # By session: its last `journal`, and the updates that it has `missed` since. A store in
        # memory serves here as a table of bounded size that threads can share.
        self._spares = MemoryStore(max_keys=1000)

    def update(self, session: Session, act: Act[Outcome], late: Act[None]) -> Outcome:
        """Change the state and the journal as one. If that raises, `late` waits for the store."""
        key, store = session.journal_key, session.engine.store
        spare = self._spares.get(key) or {}
        format_1 = None  # a journal of format 1 has a key of its own, until it is converted

        def change(step: Step, act: Act[Any]) -> tuple[Any, Document]:
            journal = stored.load(step.note(stored.NOTE) or format_1)
            outcome = act(step, journal)
            document = stored.dump(journal)
            step.set_note(stored.NOTE, document)
            return outcome, document

        outcome: Outcome
        try:
            if "journal" not in spare:  # so this process has not converted it
                format_1 = store.get(key)
            outcome, document = session.transact(lambda step: change(step, act))
        except Exception:
            missed = [*spare.get("missed", ()), late][-_MAX_MISSED:]
            self._spares.update(key, lambda old: ({**spare, "missed": missed}, None))
            session.later(lambda step: [change(step, one) for one in missed])
            raise
        self._spares.update(key, lambda old: ({"journal": document}, None))
        if format_1 is not None:
            with session.engine.harmless():
                store.delete(key)
        return outcome

    def read(self, session: Session, act: Act[Outcome]) -> Outcome:
        """Like `update`, but nothing is stored. It works while a store is only locked."""

        def rehearsal(step: Step) -> Outcome:
            document = step.note(stored.NOTE) or session.engine.store.get(session.journal_key)
            return act(step, stored.load(document))

        return session.rehearse(rehearsal)

    def spare(self, session: Session) -> Journal:
        """The journal as this process last stored it."""
        return stored.load((self._spares.get(session.journal_key) or {}).get("journal"))


def fork(source: Session, target: Session) -> None:
    """Let a session that has seen no request go on from where another one is."""
    state, journal = source.rehearse(lambda step: (step.snapshot(), step.note(stored.NOTE)))

    def copy(step: Step) -> None:
        if journal and not step.note(stored.NOTE):
            step.restore(state)
            step.set_note(stored.NOTE, journal)

    target.transact(copy)
