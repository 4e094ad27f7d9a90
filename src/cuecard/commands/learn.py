"""`cuecard learn`."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from cuecard.commands import options, prove
from cuecard.commands.learn_report import print_changes, print_entries, print_summary
from cuecard.commands.options import DRY_RUN_NOTE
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


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False))
@click.option(
    "--with",
    "agent",
    metavar="HOST",
    help="Have this agent settle the open passages: a host such as claude-code, or the URL of an"
    " OpenAI-compatible endpoint.",
)
@click.option("--model", metavar="NAME", help="The agent's model. A URL needs one.")
@click.option(
    "--prompt", "as_brief", is_flag=True, help="Write nothing, and print the brief for an agent."
)
@click.option(
    "--answer",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    help="Check, write and prove an agent's answer to the brief, and print what to repair.",
)
@click.option(
    "--check",
    "only_check",
    is_flag=True,
    help="Write nothing, and exit with 1 if a passage is new, changed or gone since the last run.",
)
@prove.history
@options.dry_run
@options.as_json
def learn(
    files: tuple[str, ...],
    agent: str | None,
    model: str | None,
    as_brief: bool,
    answer: str | None,
    only_check: bool,
    sessions: tuple[Path, ...],
    dry_run: bool,
    as_json: bool,
) -> None:
    """Turn the rules in AGENTS.md, CLAUDE.md and the like into reminders.

    Templates settle the few sentences that cannot be misread, and your own agent the rest. Each
    reminder is proven on the project's past, and goes into .cuecard/reminders/learned/. FILES are
    read beside the usual ones.

    \b
    Examples:
      cuecard learn
      cuecard learn --with claude-code
      cuecard learn CONTRIBUTING.md --dry-run
    """
    _refuse_together(with_=agent, prompt=as_brief, answer=answer, check=only_check)
    _refuse_together(prompt=as_brief, json=as_json)
    _refuse_together(with_=agent, dry_run=dry_run)
    found = Sources((), None, ".", {})  # the built-ins are not needed, and slow to read
    study = Study(found.project, assemble(found.survey(""), [], {}, None), files)
    for problem in study.problems:
        tell(problem)
    if only_check:
        sys.exit(print_changes(study, as_json) or bool(study.problems))

    run = _Run(study, prove.Past(study.project, prove.COMMITS, sessions))
    run.begin(proves_all=not answer or as_json)
    if as_brief:
        say(
            briefing.brief(
                briefing.material(study, study.waiting(), run.proofs, {}), briefing.BY_FILE
            )
        )
        sys.exit(run.failed)
    if answer:
        run.take_answer(answer, quietly=as_json)
    if not dry_run:
        study.save()
    if agent:
        run.consult(agent, model)
    if as_json:
        print_entries(study, run.proofs, run.slips)
    else:
        print_summary(study, {} if answer else run.proofs, run.slips)
        if dry_run:
            say(DRY_RUN_NOTE)
        elif not (agent or answer) and (agent := _offer(study)):
            run.consult(agent, model)
            print_summary(study, run.proofs, run.slips)
    sys.exit(run.failed)


def _refuse_together(**given: object) -> None:
    flags = [f"--{name.strip('_').replace('_', '-')}" for name, value in given.items() if value]
    if flags[1:]:
        raise click.UsageError(f"{flags[0]} and {flags[1]} cannot be used together")


def _offer(study: Study) -> str | None:
    """The agent that the person agrees to ask. Only a person at a terminal can."""
    waiting = study.waiting()
    is_at_a_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    found = agents.installed(study.project) if waiting and is_at_a_terminal else []
    if not found:
        return None
    say(f"\nFound {found[0]}. It can settle these, on your own account and at its cost.")
    say(_what_is_sent(study, rounds.batches(study)[: rounds.MAX_BATCHES]))
    return found[0] if click.confirm(f"Ask {found[0]}?") else None


def _what_is_sent(study: Study, batches: list[list[Passage]]) -> str:
    passages = [passage for batch in batches for passage in batch]
    names = list(dict.fromkeys(passage.source.name for passage in passages))
    size = len(briefing.material(study, passages, {}, {}).encode()) // 1000 + 1
    return (
        f"It is sent {counted(len(passages), 'passage')} ({size} KB) of {', '.join(names)}, and"
        " a few lines of your commits and sessions where its reminders fire, with keys masked."
        f" That takes {len(batches)} to {len(batches) * rounds.ROUNDS} requests."
        " It can read the project, and change nothing."
    )


class _Run:
    def __init__(self, study: Study, past: prove.Past) -> None:
        self.study, self.past = study, past
        self.proofs: dict[str, Proof] = {}
        self.slips = Slips()
        self._failed = bool(study.problems)

    @property
    def failed(self) -> bool:
        return self._failed or self.past.failed

    def begin(self, proves_all: bool) -> None:
        """All that needs no model."""
        study = self.study
        if not (study.sources or study.problems):
            if not (self.past.transcripts or study.files or study.gone):
                raise click.ClickException(f"{_NO_FILE}; name the file that holds your rules")
            tell(_NO_FILE)
        for name in sorted(study.hidden):
            tell(f"{name} is out of sight here, so its reminders stay as they are")
        study.follow_changes()
        apply_templates(study)
        files = [file for file in study.files if proves_all or file.draft]
        self.proofs = hold_to_proof(study, files, lambda reminders: self._prove(reminders, True))
        for draft, _ in self.slips.found():
            if (
                not study.holder_of(draft.name, study.team)
                and draft.name not in study.assembly.book.settings.disable
            ):
                study.put(draft)

    def take_answer(self, path: str, quietly: bool) -> None:
        with click.open_file(path, "rb") as file:
            text = decode(file.read(4 * answers.MAX_CHARS), path)
        result = rounds.take_answer(self.study, text, path, self._prove)
        self._note(result)
        self._failed |= bool(result.taken.refused or result.taken.unknown)
        if again := result.to_repair(self.study):
            material = briefing.material(self.study, again, result.proofs, result.taken.refused)
            (tell if quietly else say)(f"{briefing.AGAIN}\n\n{material}\n")

    def consult(self, agent: str, model: str | None) -> None:
        batches = rounds.batches(self.study)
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
