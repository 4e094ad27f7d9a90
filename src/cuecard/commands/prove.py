"""`cuecard prove`."""

import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import click

from cuecard.clis.recording import newest
from cuecard.commands import options, page
from cuecard.commands.options import MakeEngine
from cuecard.commands.output import counted, emit, say, styled, tell
from cuecard.commands.replay import Transcripts
from cuecard.evidence.proof import Prover, candidates_of
from cuecard.evidence.proof.verdicts import Proof
from cuecard.evidence.proof.words import evidence
from cuecard.evidence.replay import Replay, replays
from cuecard.evidence.transcripts import Warn
from cuecard.loading.assemble import Assembly
from cuecard.loading.reminder import Reminder
from cuecard.log import ignore
from cuecard.workspace.commits import Commits

COMMITS = 100
_NO_REMINDER = "There is no reminder to prove. `cuecard learn` and `cuecard new` write some."
_COLOURS = {"noisy": "red", "quiet": "green", "untried": "yellow"}

history = click.option(
    "--history",
    "sessions",
    multiple=True,
    metavar="PATH",
    type=click.Path(exists=True, path_type=Path),
    help="Read the sessions in this transcript or folder. Default: the project's recent ones.",
)


@click.command()
@click.argument("names", nargs=-1)
@click.option(
    "--commits",
    "count",
    metavar="N",
    type=click.IntRange(0, 10_000),
    default=COMMITS,
    help=f"Try them on the last N commits (default: {COMMITS}).",
)
@history
@options.context
@page.option("prove")
@options.reads_reminders
@options.as_json
def prove(
    names: tuple[str, ...],
    count: int,
    sessions: tuple[Path, ...],
    context: dict[str, str],
    html: str | None,
    make_engine: MakeEngine,
    as_json: bool,
) -> None:
    """Try reminders on the project's commits and recorded sessions.

    Each is called noisy, quiet or untried, and shown with places where it would have fired. With
    no NAMES, it tries all but the built-in ones. It writes and runs nothing, and exits with 1 if
    one is noisy or cannot be loaded.

    \b
    Examples:
      cuecard prove
      cuecard prove no-print --commits 300
      cuecard prove --html
    """
    engine = make_engine(settings={"holdout": 0})
    html, named = page.apart(html, {item.reminder.name for item in engine.library.listed()})
    names = (*named, *names)
    for name in names:
        options.check_known(name, engine)
    candidates = candidates_of(engine, names)
    past = Past(engine.project, count, sessions, context)
    proofs = past.proofs(candidates) if candidates else []
    if as_json:
        emit([proof.as_json() for proof in proofs])
    elif proofs and not html:
        for proof in sorted(proofs, key=lambda proof: list(_COLOURS).index(proof.verdict)):
            _show(proof)
        verdicts = Counter(proof.verdict for proof in proofs)
        say(", ".join(f"{verdicts[verdict]} {verdict}" for verdict in _COLOURS) + ".")
    summary = past.summary(proofs[0]) if proofs else _NO_REMINDER
    tell(summary)
    if html:
        # The sessions are played again, with all reminders in force, for the samples to lead into.
        played = [*past.transcripts.replay(engine, ignore)] if past.transcripts and proofs else []
        page.write(html, "prove", engine, summary=summary, replays=played, proofs=proofs)
    is_broken = any(problem.severity == "error" for problem in engine.problems)
    sys.exit(past.failed or is_broken or any(proof.verdict == "noisy" for proof in proofs))


class Past:
    """A project's commits and sessions, to prove reminders on. Progress is shown."""

    def __init__(
        self,
        project: str,
        count: int,
        sessions: Sequence[Path],
        context: Mapping[str, object] | None = None,
    ) -> None:
        self.project = project
        self.commits = Commits(project, count, tell)
        self.transcripts = Transcripts(sessions, project, context=context)
        self._warn: Warn = tell

    @property
    def failed(self) -> bool:
        """A transcript that was named could not be read."""
        return self.transcripts.failed

    def proofs(
        self,
        candidates: Sequence[tuple[Reminder, Assembly]],
        watch: Callable[[Replay], None] | None = None,
    ) -> list[Proof]:
        """`watch` is shown each session too."""
        prover = Prover(self.project, candidates)
        with click.progressbar(
            self.commits if candidates else (),
            length=len(self.commits),
            label="Trying commits",
            file=sys.stderr,
            hidden=not (sys.stderr.isatty() and self.commits and candidates),
        ) as commits:
            for commit in commits:
                prover.add_commit(commit, self.commits)
        if self.transcripts and (candidates or watch):
            for replay in self.transcripts.replay(prover.engine, self._warn):
                prover.add_session(replay)
                if watch:
                    watch(replay)
            self._warn = ignore  # once is enough
        return prover.proofs(self.commits)

    def latest(self, count: int) -> list[Replay]:
        """The sessions that were written last, newest first."""
        files, engine = newest(self.transcripts.files)[:count], Prover(self.project, []).engine
        return [one for file in files for one in replays(str(file), engine, ignore)]

    def summary(self, proof: Proof) -> str:
        commits, sessions = proof.commits, proof.sessions
        text = f"Tried on {counted(commits.tried, 'commit')}"
        if left_out := [f"{count} {why}" for why, count in self.commits.left_out.items()]:
            text += f" (left out: {', '.join(left_out)})"
        text += f" and {counted(sessions.tried, 'session')} with {counted(sessions.calls, 'call')}."
        if self.commits.is_shallow:
            text += " This clone is shallow: `git fetch --unshallow` gets the older commits."
        return text


def _show(proof: Proof) -> None:
    verdict = styled(proof.verdict, fg=_COLOURS[proof.verdict], bold=True)
    reason = f": {proof.noise}" if proof.noise else ""
    click.echo(f"{styled(proof.name, bold=True)}  {verdict}{reason}")
    for line in evidence(proof):
        say(f"  {line}")
    say()
