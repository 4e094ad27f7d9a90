"""What a project's past shows of one reminder, and the verdict on that."""

import os
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from cuecard.core.text import clipped
from cuecard.evidence.masking import masked

# A reminder may fire once in this many commits that can judge it, and once in this many calls.
# A shorter past counts as that long, so that a single firing is never called noise.
_COMMITS, _CALLS = 20, 100
_COMMITS_FOR_A_NOTE, _CALLS_FOR_A_NOTE = 2, 20
_FEWEST_OCCASIONS = 5
_NEARLY_ALL = 0.9
_SAMPLES = 5
_SAMPLE_CHARS = 200


@dataclass
class Place:
    """Where a reminder fired, or where its occasion came: in a commit, or else in a session."""

    what: str  # the commit's subject, the call, or the answer
    matched: list[str]
    commit: str | None = None
    date: str | None = None
    older: bool = False  # than the rule
    file: str | None = None
    run: int | None = None
    step: int | None = None
    row: int | None = None  # in `Replay.rows`

    @property
    def where(self) -> str:
        if self.commit:
            return f"{self.commit[:8]} {self.date}" + " (before the rule)" * self.older
        run = f" run {self.run}" if self.run else ""
        return f"{os.path.basename(self.file or '')}{run} step {self.step}"

    def as_json(self) -> dict[str, Any]:
        names = ("commit", "date", "older") if self.commit else ("file", "run", "step")
        return {
            **{name: getattr(self, name) for name in names},
            "what": _shown(self.what),
            "matched": [_shown(piece) for piece in self.matched],
        }


def _shown(text: str) -> str:
    return clipped(masked(text), _SAMPLE_CHARS)


@dataclass
class InCommits:
    tried: int = 0
    can_judge: bool = False  # else they give only a reach
    reached: list[Place] = field(default_factory=list)
    fired: list[Place] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return {
            "tried": self.tried,
            "reach": len(self.reached),
            "fired": len(self.fired) if self.can_judge else None,
            "older": sum(place.older for place in self.fired),
        }


@dataclass
class InSessions:
    names: set[tuple[str, int | None]] = field(default_factory=set)  # each one's file and run
    tried: int = 0
    calls: int = 0
    can_judge: bool = False  # else only a firing says something
    occasions: int | None = None  # None: they cannot be told from the breaks, as for a ban
    breaks: list[Place] = field(default_factory=list)  # the firings that came at an occasion
    fired: int = 0
    interrupted: int = 0

    def as_json(self) -> dict[str, Any]:
        counts = ("tried", "calls", "occasions", "fired", "interrupted")
        return {name: getattr(self, name) for name in counts} | {"broken": len(self.breaks)}


@dataclass(eq=False)
class Proof:
    name: str
    source: str
    interrupts: bool
    commits: InCommits = field(default_factory=InCommits)
    sessions: InSessions = field(default_factory=InSessions)
    remarks: list[str] = field(default_factory=list)
    is_about_own_tools: bool = False  # such as a service's, which no commit shows

    @property
    def verdict(self) -> str:
        if self.noise:
            return "noisy"
        commits, sessions = self.commits, self.sessions
        came_up = sessions.calls if sessions.occasions is None else sessions.occasions
        by_sessions = sessions.fired or (sessions.can_judge and came_up)
        return "quiet" if by_sessions or (commits.can_judge and commits.reached) else "untried"

    @property
    def noise(self) -> str:
        """Why it is noisy, or nothing."""
        commits, sessions = self.commits, self.sessions
        fired, judges = len(commits.fired), len(commits.reached)
        one_in = _COMMITS if self.interrupts else _COMMITS_FOR_A_NOTE
        if _is_too_often(fired, judges, one_in):
            does = "interrupt" if self.interrupts else "speak at"
            return f"it would {does} {fired} of the {judges} commits that can judge it"
        # How often a guard is needed depends on the customers, so it goes by its occasions alone.
        is_a_guard = self.is_about_own_tools and self.interrupts
        if not is_a_guard and _is_too_often(sessions.interrupted, sessions.calls, _CALLS):
            return f"it would interrupt {sessions.interrupted} times in {sessions.calls:,} calls"
        if not is_a_guard and _is_too_often(sessions.fired, sessions.calls, _CALLS_FOR_A_NOTE):
            return f"it would speak {sessions.fired} times in {sessions.calls:,} calls"
        occasions, breaks = sessions.occasions or 0, len(sessions.breaks)
        if self.interrupts and occasions >= _FEWEST_OCCASIONS and breaks >= _NEARLY_ALL * occasions:
            return f"it finds a break at {breaks} of {occasions} occasions"
        return ""

    def samples(self) -> list[Place]:
        """A few of its firings, from commits and from different sessions. Else a few occasions."""
        by_session: dict[object, list[Place]] = {}
        for place in self.sessions.breaks:
            by_session.setdefault((place.file, place.run), []).append(place)
        in_sessions = _in_turns(*by_session.values())
        reached = [] if self.commits.can_judge else self.commits.reached
        return (_in_turns(self.commits.fired, in_sessions) or reached)[:_SAMPLES]

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "source": self.source,
            "verdict": self.verdict,
            "reason": self.noise,
            "interrupts": self.interrupts,
            "commits": self.commits.as_json(),
            "sessions": self.sessions.as_json(),
            "remarks": self.remarks,
            "samples": [place.as_json() for place in self.samples()],
        }


def _is_too_often(times: int, chances: int, one_in: int) -> bool:
    return times * one_in > max(chances, one_in)


def _in_turns(*lists: list[Place]) -> list[Place]:
    return [place for places in zip_longest(*lists) for place in places if place]
