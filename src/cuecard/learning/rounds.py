"""Have the person's agent settle the passages: ask, check, prove, and ask again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from cuecard.evidence.proof.verdicts import Proof
from cuecard.learning import answers, briefing
from cuecard.learning.catalog import Catalog
from cuecard.learning.passages import Passage
from cuecard.learning.settling import Prove, hold_to_proof

ROUNDS = 3  # for each batch: one answer, and two repairs
MAX_BATCHES = 12  # in one run
_BATCH_CHARS = 24_000
_UNANSWERED = "The answer left it out."


@dataclass
class Result:
    """Of one answer."""

    taken: answers.Taken
    proofs: dict[str, Proof]

    def to_repair(self, catalog: Catalog, every_firing: bool = True) -> list[Passage]:
        """Without `every_firing`, a reminder that stays within the limits is not shown again."""
        doubtful = {
            id
            for file in self.taken.written
            if (proof := self.proofs.get(file.name))
            if proof.noise
            or file not in catalog.files
            or (every_firing and (proof.samples() or proof.remarks))
            for id in file.ids[:1]
        }
        passages = catalog.passages.values()
        return [one for one in passages if one.id in doubtful or one in self.taken.refused]


def take_answer(catalog: Catalog, text: str, source: str, prove: Prove) -> Result:
    taken = answers.take(catalog, answers.entries_in(text, source))
    return Result(taken, hold_to_proof(catalog, taken.written, prove))


def batches(catalog: Catalog, passages: Sequence[Passage]) -> list[list[Passage]]:
    """A person's own passages go apart from the team's, whose reminders could repeat them.

    A policy's go apart too, since they get a brief of their own.
    """
    found: list[list[Passage]] = []
    room = 0
    for passage in passages:
        size = briefing.size(catalog, passage)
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
    proofs: Mapping[str, Proof],
    ask: Callable[[str], str],
    prove: Prove,
) -> Iterator[Result]:
    """Yields after each answer, which the caller can then save."""
    material = briefing.material(catalog, batch, proofs, {})
    tools = briefing.tools(catalog, batch)
    replies: list[str] = []
    for round in range(ROUNDS):
        reply = ask(briefing.brief(material, briefing.BY_REPLY, bool(round), tools))
        if reply in replies:
            return
        replies.append(reply)
        result = take_answer(catalog, reply, "the agent's reply", prove)
        for passage in batch if not round else ():
            if catalog.is_open(passage):
                result.taken.refused.setdefault(passage, [_UNANSWERED])
            elif result.taken.settled and passage not in result.taken.refused:
                catalog.entry(passage).by = "agent"  # it saw the reminder, and had no objection
        yield result
        again = result.to_repair(catalog, every_firing=not round)
        if not again:
            return
        material = briefing.material(catalog, again, result.proofs, result.taken.refused)
