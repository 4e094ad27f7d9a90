"""Have the person's agent settle the passages: ask, check, prove, and ask again."""

from collections.abc import Callable, Iterator, Sequence

from cuecard.learning import answers, briefing
from cuecard.learning.catalog import Catalog
from cuecard.learning.passages import Passage
from cuecard.learning.settling import Prove

ROUNDS = 3  # for each batch: one answer, and two repairs
MAX_BATCHES = 12  # in one run
_BATCH_CHARS = 24_000
_UNANSWERED = "The answer left it out."


def batches(catalog: Catalog) -> list[list[Passage]]:
    """A person's own passages go apart from the team's, whose reminders could repeat them.

    A policy's go apart too, since they get a brief of their own.
    """
    found: list[list[Passage]] = []
    room = 0
    for passage in catalog.waiting():
        size = len("\n".join(briefing.lines_of(catalog, passage, {}, [])))
        if size > room or _audience(passage) != _audience(found[-1][-1]):
            found.append([])
            room = _BATCH_CHARS
        found[-1].append(passage)
        room -= size
    return found


def _audience(passage: Passage) -> tuple[bool, str]:
    return passage.source.is_private, passage.source.tools


def consult(
    catalog: Catalog,
    batch: Sequence[Passage],
    proofs: briefing.Proofs,
    ask: Callable[[str], str],
    prove: Prove,
) -> Iterator[answers.Result]:
    """Yields after each answer, which the caller can then save."""
    brief = briefing.brief(catalog, batch, briefing.BY_REPLY, proofs)
    replies: list[str] = []
    for round in range(ROUNDS):
        reply = ask(brief)
        if reply in replies:
            return
        replies.append(reply)
        result = answers.take(catalog, reply, "the agent's reply", prove)
        for passage in batch if not round else ():
            if catalog.is_open(passage):
                result.refused.setdefault(passage, [_UNANSWERED])
            elif result.settled and passage not in result.refused:
                catalog.entry(passage).by = "agent"  # it saw the reminder, and had no objection
        yield result
        again = result.to_repair(catalog, every_firing=not round)
        if not again:
            return
        brief = briefing.brief(catalog, again, briefing.BY_REPLY, result.proofs, result.refused)
