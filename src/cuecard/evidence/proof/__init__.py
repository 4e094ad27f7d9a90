"""Try reminders on a project's past: its commits and its recorded sessions.

Each reminder is played as a shadow, so that none can silence another, and beside it a rule that
fires at each of its occasions. Nothing is written, and no reminder's command is run.
"""

import os
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache

from cuecard import places
from cuecard.core.cues import Cue
from cuecard.core.globs import any_match, with_names
from cuecard.core.paths import is_outside, is_under
from cuecard.core.rules import Rule, Rulebook
from cuecard.engine import Engine
from cuecard.evidence.proof import occasions, playing
from cuecard.evidence.proof.verdicts import Place, Proof
from cuecard.evidence.replay import Replay
from cuecard.loading.assemble import Assembly
from cuecard.loading.compile import compiled
from cuecard.loading.forms import globs
from cuecard.loading.indexing import fields_of, rulebook
from cuecard.loading.problems import Problem
from cuecard.loading.reminder import Reminder
from cuecard.loading.textfiles import read_text
from cuecard.log import Record
from cuecard.workspace import Layout, Workspace
from cuecard.workspace.commits import Commit, Commits

_QUOTE_START = 30  # characters. The rest may be on another line.
_NOT_BY_HAND = ["@generated", "@lock_files", "**/.cuecard/*"]


@dataclass
class _Subject:
    reminder: Reminder
    rule: Rule
    proof: Proof
    needs_context: bool


@dataclass
class _Met:
    matched: list[str]
    files: list[str]  # of the call, or else those that `when` saw
    is_occasion: bool = False
    fired: bool = False
    interrupted: bool = False


def candidates_of(engine: Engine, names: Sequence[str] = ()) -> list[tuple[Reminder, Assembly]]:
    """The named reminders, or else all that are in force and not built in."""
    return [
        (item.reminder, assembly)
        for assembly in engine.library.assemblies()
        for item in assembly.listed
        if item.reminder.enabled and item.is_worth_showing
        if (item.reminder.name in names if names else not item.off and item.layer != "built-in")
    ]


class Prover:
    """`candidates` are the reminders to try, each with the assembly whose folder it is for."""

    def __init__(self, project: str, candidates: Sequence[tuple[Reminder, Assembly]]) -> None:
        self.project = project
        self._subjects = [_subject(*candidate) for candidate in candidates]
        # To replay sessions with. Its cues go to `add_session`.
        self.engine = Engine([], builtins=False, project=project, log=self._note_failure)
        own = self.engine.library.assembly()
        generated = globs(_NOT_BY_HAND, own.patterns)
        self._is_generated = cache(lambda path: any_match(generated, (path, f"./{path}")))
        # For each rule that is played: the proofs for which it fires, or marks an occasion.
        self._firing: dict[tuple[str, str], Proof] = {}
        self._marking: dict[str, list[Proof]] = {}
        self._books = _Books(own.book, [assembly.book for _, assembly in candidates], self._rules())
        self.engine.runtime.rules = self._books

    def add_commit(self, commit: Commit, commits: Commits) -> None:
        scopes = {scope for path in commit.changes for scope in self._books.scopes_of(path)}
        book = self._books.current(sorted(scopes))
        step = playing.play(commit, commits, book, self.project, self._is_generated)
        for record in step.records:
            self._note_failure(record)
        for subject in self._subjects:
            subject.proof.commits.tried += 1
        lines = playing.lines(commit)
        for proof, met in self._met(step.shadowed):
            shown = [piece for piece in met.matched if piece not in lines]
            if set(met.matched) & set(playing.SHIPPING) and not met.files:
                continue  # only what it changes ties a commit to a push
            pieces = list(dict.fromkeys([*shown, *met.files]))
            place = Place(commit.subject, pieces, commit.hash, commit.date)
            proof.commits.reached.append(place)
            if met.fired and proof.commits.can_judge:
                proof.commits.fired.append(place)

    def add_session(self, replay: Replay) -> None:
        for subject in self._subjects:
            counts = subject.proof.sessions
            counts.names.add((replay.file, replay.number))
            counts.tried += 1
            counts.calls += replay.tool_calls
            counts.can_judge &= replay.has_context or not subject.needs_context
        for number, row in enumerate(replay.rows):
            for proof, met in self._met(row.shadows):
                counts = proof.sessions
                counts.fired += met.fired
                counts.interrupted += met.interrupted
                if counts.occasions is not None:
                    counts.occasions += met.is_occasion
                if met.fired and (met.is_occasion or counts.occasions is None):
                    pieces = list(dict.fromkeys([*met.matched, *met.files]))
                    place = Place(row.text, pieces, file=replay.file, run=replay.number)
                    place.step, place.row = row.step, number
                    counts.breaks.append(place)

    def proofs(self, commits: Commits | None = None) -> list[Proof]:
        """Call it once, when the past has been added."""
        workspace = Workspace(self.project, Layout())
        for subject in self._subjects:
            subject.proof.remarks += _idle_globs(subject, workspace)
            if commits and subject.proof.commits.fired:
                _mark_older(subject, commits, self.project)
        return [subject.proof for subject in self._subjects]

    def _rules(self) -> list[Rule]:
        rules = []
        for subject in self._subjects:
            rule = subject.rule
            rules.append(copy(rule))
            self._firing[rule.source, rule.name] = subject.proof
            if occasions.can_be_kept(rule):
                occasion = occasions.occasion_of(rule)
                rules += [] if occasion.name in self._marking else [occasion]
                self._marking.setdefault(occasion.name, []).append(subject.proof)
        for rule in rules:
            rule.shadow, rule.template, rule.uses = True, "${files}", ["files"]
        return rules

    def _met(self, shadows: Iterable[tuple[Cue, bool]]) -> Iterable[tuple[Proof, _Met]]:
        """The reminders that came up at one place."""
        found: dict[Proof, _Met] = {}
        for cue, interrupts in shadows:
            files = cue.text.split(", ") if cue.text else []
            if proof := self._firing.get((cue.source, cue.name)):
                met = found.setdefault(proof, _Met(cue.matched, files))
                met.fired, met.matched, met.files = True, cue.matched, files
                met.interrupted |= interrupts
            for proof in self._marking.get(cue.name, ()):
                # A stop that was let go ended on a question, and the work was not finished then.
                if interrupts or cue.event != "stop" or not proof.interrupts:
                    found.setdefault(proof, _Met(cue.matched, files)).is_occasion = True
        return found.items()

    def _note_failure(self, record: Record) -> None:
        for subject in self._subjects if record["kind"] == "error" else ():
            place, is_its, cause = record["text"].partition(f"{subject.rule.source}: ")
            if is_its and not subject.proof.remarks:
                subject.proof.remarks.append(f"It failed: {place}{cause}")


class _Books:
    """In place of an engine's library: these rules, each in the book of its folder."""

    def __init__(self, root: Rulebook, originals: list[Rulebook], rules: list[Rule]) -> None:
        self._books = {
            scope: rulebook(
                [r for r in rules if r.scope == scope], root.settings, scope, like.replaces
            )
            for scope, like in {book.scope: book for book in (root, *originals)}.items()
        }
        self.stacks = len(self._books) > 1
        self.fail_closed = False

    def current(self, scopes: Sequence[str] = ()) -> Rulebook:
        root = self._books[""]
        return root.with_nested([self._books[scope] for scope in scopes]) if scopes else root

    def scopes_of(self, folder: str) -> Sequence[str]:
        return [scope for scope in self._books if scope and is_under(folder, scope)]

    def count_outcomes(self, settled: object) -> list[Record]:
        return []


def _subject(reminder: Reminder, assembly: Assembly) -> _Subject:
    rule = compiled(reminder, assembly.patterns, assembly.book.scope)
    rule.shadow = False  # it is judged as what it is meant to become
    proof = Proof(rule.name, rule.source, rule.interrupts)
    proof.is_about_own_tools = occasions.is_about_own_tools(rule)
    proof.commits.can_judge = occasions.commits_can_judge(rule)
    proof.sessions.can_judge = occasions.sessions_can_judge(rule)
    proof.sessions.occasions = 0 if occasions.can_be_kept(rule) else None
    return _Subject(reminder, rule, proof, "context" in fields_of(rule))


def _idle_globs(subject: _Subject, workspace: Workspace) -> list[str]:
    fields, remarks = subject.reminder.fields, []
    triggers = [
        *fields["triggers"],
        *(seen for one in fields.get("when", ()) for seen in one["seen"]),
    ]
    for glob in dict.fromkeys(glob for one in triggers for glob in one.get("path_pattern", ())):
        if glob.startswith("@") or is_outside(glob):
            continue
        plain = [with_names(one, {}) for one in globs([glob], {})]
        # A leading `*/` also matches the folders above the project.
        wanted = {one.removeprefix(start) for one in plain for start in ("./", "*/")}
        if workspace.exists(sorted(wanted), subject.rule.scope) is False:
            remarks.append(f"`{glob}` matches no file of the project.")
    return remarks


def _mark_older(subject: _Subject, commits: Commits, project: str) -> None:
    reminder, fired = subject.reminder, subject.proof.commits.fired
    path, line = reminder.learned_from or (reminder.source, reminder.line("name"))
    path = os.path.join(project, path)
    if places.is_inside(path, project):
        if reminder.learned_from:
            line = _line_of_quote(reminder.text, path) or line
        older = commits.older_than(os.path.relpath(path, project).replace(os.sep, "/"), line)
        for place in fired:
            place.older = place.commit in older


def _line_of_quote(text: str, path: str) -> int:
    """A rule that was moved still cites its old line. 0 if no line is like it."""
    try:
        lines = read_text(path).split("\n")
    except Problem:
        return 0
    quote = text.partition("\n> ")[2].partition("\n")[0].rpartition(" (")[0]
    starts = (number for number, line in enumerate(lines, 1) if quote[:_QUOTE_START] in line)
    return next(starts, 0) if quote else 0
