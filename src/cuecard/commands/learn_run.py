"""One run of learning, with its progress and errors told. `learn` and `remember` share it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import click

from cuecard import places
from cuecard.commands import prove
from cuecard.commands.output import counted, say, tell
from cuecard.evidence.proof.verdicts import Proof
from cuecard.learning import agents, answers, briefing, rounds
from cuecard.learning.catalog import Catalog
from cuecard.learning.failed_commands import FailedCommands
from cuecard.learning.passages import Passage
from cuecard.learning.settling import apply_templates, hold_to_proof
from cuecard.loading.assemble import assemble
from cuecard.loading.problems import Problem
from cuecard.loading.reminder import Reminder
from cuecard.loading.sources import Sources
from cuecard.loading.textfiles import decode

_NO_FILE = "found no AGENTS.md, CLAUDE.md, GEMINI.md or other instruction file"


def project_here() -> str:
    return places.outermost_project(".")


def read_answer(path: str) -> str:
    with click.open_file(path, "rb") as file:
        return decode(file.read(4 * answers.MAX_CHARS), path)


class Run:
    """With `private_only`, it leaves the team's passages and files as they are."""

    def __init__(
        self,
        sessions: Sequence[Path],
        files: Sequence[str] = (),
        private_only: bool = False,
        tools: str | None = None,
    ) -> None:
        found = Sources((), None, ".", {})  # the built-ins are not needed, and slow to read
        self.catalog = Catalog(found.project, assemble(found, found.survey("")), files, tools)
        self.private_only = private_only
        self._sessions = sessions
        self.proofs: dict[str, Proof] = {}
        self.failures = FailedCommands()
        self._failed = False
        for problem in self.catalog.problems if not private_only else ():
            tell(problem)
            self._failed = True

    @cached_property
    def past(self) -> prove.Past:
        return prove.Past(self.catalog.project, prove.COMMITS, self._sessions)

    @property
    def failed(self) -> bool:
        return self._failed or self.past.failed

    def begin(self, proves_all: bool) -> None:
        """All that needs no model."""
        catalog = self.catalog
        if not (catalog.passages or catalog.sources or catalog.problems):
            if not (self.past.transcripts or catalog.files or catalog.gone):
                raise click.ClickException(f"{_NO_FILE}; name the file that holds your rules")
            tell(_NO_FILE)
        for name in sorted(catalog.hidden):
            tell(f"{name} is out of sight here, so its reminders stay as they are")
        passages = catalog.passages.values()
        for passage in passages if not self.private_only else ():
            catalog.tools_of(passage)  # a bad list ends the run before anything is written
        catalog.follow_changes()
        chosen = [one for one in passages if one.source.is_private or not self.private_only]
        apply_templates(catalog, chosen)
        files = [file for file in catalog.files if proves_all or file.draft]
        self.proofs = hold_to_proof(catalog, files, lambda ones: self._prove(ones, proves_all))
        for draft, _ in self.failures.found():
            if not (catalog.is_disabled(draft.name) or catalog.is_taken(draft.name, catalog.team)):
                catalog.put(draft)

    def save(self, shared: bool = False) -> None:
        self.catalog.save(team=shared or not self.private_only)

    def take_answer(self, path: str, quietly: bool = False) -> list[Passage]:
        """Returns the passages that it settled."""
        result = answers.take(self.catalog, read_answer(path), path, self._prove)
        self._note(result)
        self._failed |= bool(result.refused or result.unknown)
        if again := result.to_repair(self.catalog):
            material = briefing.material(self.catalog, again, result.proofs, result.refused)
            (tell if quietly else say)(f"{material}\n")
        return result.settled

    def consult(self, agent: str, model: str | None) -> None:
        waiting = rounds.batches(self.catalog)
        batches = waiting[: rounds.MAX_BATCHES]
        replies: list[agents.Reply] = []

        def ask(prompt: str) -> str:
            replies.append(agents.ask(agent, prompt, self.catalog.project, model))
            return replies[-1].text

        try:
            for number, batch in enumerate(batches, 1):
                about = counted(len(batch), "passage")
                tell(f"Part {number} of {len(batches)}: asking about {about}…")
                for result in rounds.consult(self.catalog, batch, self.proofs, ask, self._prove):
                    written = counted(len(result.written), "reminder")
                    tell(f"  {len(result.settled)} settled ({written}), {len(result.refused)} not")
                    self.save()
                    self._note(result)
        except (agents.AgentError, Problem) as error:
            tell(f"{error}\nWhat was settled so far is saved. Run it again to go on.")
            self._failed = True
        if len(waiting) > len(batches):
            tell("That is as much as one run asks. Run it again to go on.")
        if replies:
            tokens = sum(reply.tokens or 0 for reply in replies)
            cost = f", with {counted(tokens, 'token')}" if tokens else ""
            tell(f"That took {counted(len(replies), 'request')}{cost}.")

    def _note(self, result: answers.Result) -> None:
        self.proofs |= result.proofs
        for id in result.unknown:
            tell(f"The answer names {id}, which is no passage's id.")
        for passage, reasons in result.refused.items():
            self.catalog.remarks[passage.id] = f"the agent's answer was refused: {reasons[0]}"

    def _prove(self, reminders: list[Reminder], with_failures: bool = False) -> list[Proof]:
        candidates = [(reminder, self.catalog.assembly) for reminder in reminders]
        return self.past.proofs(candidates, self.failures.add if with_failures else None)
