"""One run of learning, with its progress and errors told. `learn` and `remember` share it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import click

from cuecard import places
from cuecard.commands import prove
from cuecard.commands.output import counted, say, tell
from cuecard.evidence.proof.verdicts import Proof
from cuecard.learning import agents, answers, briefing, rounds
from cuecard.learning.passages import Passage
from cuecard.learning.settling import apply_templates, hold_to_proof
from cuecard.learning.slips import Slips
from cuecard.learning.study import Study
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
        study = self.study = Study(
            found.project, assemble(found.survey(""), [], {}, None), files, tools
        )
        self.private_only = private_only
        self._sessions = sessions
        for problem in study.problems if not private_only else ():
            tell(problem)
        self.proofs: dict[str, Proof] = {}
        self.slips = Slips()
        self._failed = bool(study.problems) and not private_only

    @cached_property
    def past(self) -> prove.Past:
        return prove.Past(self.study.project, prove.COMMITS, self._sessions)

    @property
    def failed(self) -> bool:
        return self._failed or self.past.failed

    def begin(self, proves_all: bool) -> None:
        """All that needs no model."""
        study = self.study
        if not (study.passages or study.sources or study.problems):
            if not (self.past.transcripts or study.files or study.gone):
                raise click.ClickException(f"{_NO_FILE}; name the file that holds your rules")
            tell(_NO_FILE)
        for name in sorted(study.hidden):
            tell(f"{name} is out of sight here, so its reminders stay as they are")
        passages = study.passages.values()
        for passage in passages if not self.private_only else ():
            study.tools_of(passage)  # a bad list ends the run before anything is written
        study.follow_changes()
        apply_templates(
            study, [p for p in passages if p.source.is_private or not self.private_only]
        )
        files = [file for file in study.files if proves_all or file.draft]
        self.proofs = hold_to_proof(study, files, lambda ones: self._prove(ones, proves_all))
        for draft, _ in self.slips.found():
            is_off = draft.name in study.assembly.book.settings.disable
            if not (is_off or study.holder_of(draft.name, study.team)):
                study.put(draft)

    def save(self, shared: bool = False) -> None:
        self.study.save(team=shared or not self.private_only)

    def take_answer(self, path: str, quietly: bool = False) -> list[Passage]:
        """Returns the passages that it settled."""
        result = rounds.take_answer(self.study, read_answer(path), path, self._prove)
        self._note(result)
        self._failed |= bool(result.taken.refused or result.taken.unknown)
        if again := result.to_repair(self.study):
            material = briefing.material(self.study, again, result.proofs, result.taken.refused)
            (tell if quietly else say)(f"{briefing.AGAIN}\n\n{material}\n")
        return result.taken.settled

    def consult(self, agent: str, model: str | None) -> None:
        batches = rounds.batches(self.study, self.study.waiting())
        replies: list[agents.Reply] = []

        def ask(prompt: str) -> str:
            replies.append(agents.ask(agent, prompt, self.study.project, model))
            return replies[-1].text

        try:
            for result in self._results(batches, ask):
                self._note(result)
        except (agents.AgentError, Problem) as error:
            tell(f"{error}\nWhat was settled so far is saved. Run it again to go on.")
            self._failed = True
        if batches[rounds.MAX_BATCHES :]:
            tell("That is as much as one run asks. Run it again to go on.")
        if replies:
            tokens = sum(reply.tokens or 0 for reply in replies)
            cost = f", with {counted(tokens, 'token')}" if tokens else ""
            tell(f"That took {counted(len(replies), 'request')}{cost}.")

    def _results(
        self, batches: list[list[Passage]], ask: Callable[[str], str]
    ) -> Iterator[rounds.Result]:
        batches = batches[: rounds.MAX_BATCHES]
        for number, batch in enumerate(batches, 1):
            tell(f"Part {number} of {len(batches)}: asking about {counted(len(batch), 'passage')}…")
            for result in rounds.consult(self.study, batch, self.proofs, ask, self._prove):
                taken = result.taken
                written = counted(len(taken.written), "reminder")
                tell(f"  {len(taken.settled)} settled ({written}), {len(taken.refused)} not")
                self.save()
                yield result

    def _note(self, result: rounds.Result) -> None:
        self.proofs |= result.proofs
        for id in result.taken.unknown:
            tell(f"The answer names {id}, which is no passage's id.")
        for passage, reasons in result.taken.refused.items():
            self.study.remarks[passage.id] = f"the agent's answer was refused: {reasons[0]}"

    def _prove(self, reminders: list[Reminder], with_slips: bool = False) -> list[Proof]:
        candidates = [(reminder, self.study.assembly) for reminder in reminders]
        return self.past.proofs(candidates, self.slips.add if with_slips else None)
