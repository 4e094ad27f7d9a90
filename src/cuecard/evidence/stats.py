"""What each reminder cost, what came of its interruptions, and how often its `expect` followed."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cuecard.core.rules import Rule
from cuecard.core.text import counted
from cuecard.evidence.jsonfiles import open_text
from cuecard.loading.problems import Problem
from cuecard.log import Record, parsed

NEVER_FIRED = "never fired"
MIN_SESSIONS = 20  # on each side, for a comparison
MIN_TRIALS = 5  # before a reminder is called never followed
MIN_REPEATS = 10  # of a note that has no `expect`, before it is pointed out


@dataclass
class _Trial:
    session: str
    shown: bool
    randomised: bool
    followed: bool = False


@dataclass
class _Tally:
    is_note: bool = False
    fired: int = 0
    characters: int = 0
    interrupted: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    shadowed: int = 0
    sessions: set[str] = field(default_factory=set)  # in which it fired
    trials: list[_Trial] = field(default_factory=list)


def summarise(
    records: Iterable[Record], rules: Iterable[Rule], replayed: bool = False
) -> list[dict[str, Any]]:
    """In a replay the model saw no cue, so what followed is the rate without the reminder."""
    tallies = {rule.name: _Tally(is_note=not (rule.interrupts or rule.is_live)) for rule in rules}
    latest: dict[tuple[str, str], _Trial] = {}
    for record in map(exported, filter(is_counted, records)):
        tally = tallies.setdefault(record["name"], _Tally())
        key = record["session"], record["name"]
        if record["kind"] == "cue":
            tally.fired += 1
            tally.characters += record["characters"]
            tally.interrupted += record["interrupted"]
            tally.sessions.add(record["session"])
        elif record["kind"] == "shadow":
            tally.shadowed += 1
        elif not replayed:
            tally.outcomes[record["kind"]] += 1
        if record["trial"]:
            shown = record["kind"] == "cue" and not replayed
            latest[key] = _Trial(record["session"], shown, record["randomised"])
            tally.trials.append(latest[key])
        elif record["kind"] == "followed" and key in latest:
            latest[key].followed = True
    rows = [_row(name, tally) for name, tally in tallies.items()]
    return sorted(rows, key=lambda row: (-row["characters"], row["name"]))


def _row(name: str, tally: _Tally) -> dict[str, Any]:
    shown = [trial for trial in tally.trials if trial.shown]
    effect, note = _effect(tally.trials)
    return {
        "name": name,
        "fired": tally.fired,
        "characters": tally.characters,
        "interrupted": tally.interrupted,
        "heeded": tally.outcomes["heeded"],
        "overridden": tally.outcomes["overridden"],
        "shadowed": tally.shadowed,
        "followed_with": _rate(shown),
        "followed_without": _rate([trial for trial in tally.trials if not trial.shown]),
        "effect": effect,
        "note": _concern(tally, shown) or note,
    }


def _concern(tally: _Tally, shown: list[_Trial]) -> str:
    """What is worth a person's look, or nothing."""
    if not (tally.fired or tally.shadowed or tally.trials):
        return NEVER_FIRED
    if len(shown) >= MIN_TRIALS and not any(trial.followed for trial in shown):
        return "never followed"
    if tally.outcomes["overridden"] >= max(MIN_TRIALS, 2 * tally.outcomes["heeded"]):
        return "mostly overridden"
    # With no `expect`, the only sign that nothing follows is that it has to be said again.
    repeats = tally.fired - len(tally.sessions)
    if tally.is_note and not tally.trials and repeats >= max(MIN_REPEATS, 2 * len(tally.sessions)):
        return "keeps being said: narrow it, or give it an `expect`"
    return ""


def _effect(trials: list[_Trial]) -> tuple[dict[str, float] | None, str]:
    """How much more often it was followed with the cue than without, and that in words."""
    # Firings within a session are not independent, so each session counts once: its first.
    firsts = {trial.session: trial for trial in reversed(trials) if trial.randomised}
    if not firsts:
        return None, ""
    with_cue = [trial.followed for trial in firsts.values() if trial.shown]
    without = [trial.followed for trial in firsts.values() if not trial.shown]
    if min(len(with_cue), len(without)) < MIN_SESSIONS:
        counts = f"{len(with_cue)} sessions with and {len(without)} without"
        return None, f"too little data: {counts}; {MIN_SESSIONS} of each are needed"
    gap, low, high = difference(sum(with_cue), len(with_cue), sum(without), len(without))
    effect = {"difference": gap, "low": low, "high": high, "sessions": len(firsts)}
    if low > 0:
        return effect, "it helps"
    return effect, "it harms" if high < 0 else "no clear effect"


def _rate(trials: list[_Trial]) -> dict[str, Any] | None:
    hits = sum(trial.followed for trial in trials)
    low, high = wilson(hits, len(trials))
    return {"followed": hits, "of": len(trials), "low": low, "high": high} if trials else None


# 95% intervals that stay sensible for small counts and for rates near 0 or 1.

_Z = 1.959964


def wilson(hits: int, trials: int) -> tuple[float, float]:
    if not trials:
        return 0.0, 1.0
    centre = hits + _Z**2 / 2
    margin = _Z * math.sqrt(hits * (trials - hits) / trials + _Z**2 / 4)
    total = trials + _Z**2
    return max(0.0, (centre - margin) / total), min(1.0, (centre + margin) / total)


def difference(
    hits: int, trials: int, other_hits: int, other_trials: int
) -> tuple[float, float, float]:
    """The first rate minus the second, and its interval (Newcombe's method)."""
    rate, other = hits / trials, other_hits / other_trials
    (low, high), (other_low, other_high) = wilson(hits, trials), wilson(other_hits, other_trials)
    gap = rate - other
    return (
        gap,
        gap - math.hypot(rate - low, other_high - other),
        gap + math.hypot(high - rate, other - other_low),
    )


# Logs from several machines, pooled into one.

_COUNTED = ("cue", "shadow", "heeded", "overridden", "withheld", "followed")
_FIRST_LINES = 3  # the very first may be damaged
_LINE_CHARS = 100_000


def exported(record: Record) -> Record:
    """What the statistics need of a record: no text, command or path."""
    return {
        "format": 1,
        "time": record["time"],
        "kind": record["kind"],
        "session": record["session"],
        "name": record["name"],
        "trial": bool(record.get("trial")),
        "interrupted": bool(record.get("interrupted")),
        "randomised": bool(record.get("randomised")),
        "characters": record.get("characters", len(record.get("text", ""))),
    }


def is_counted(record: Record) -> bool:
    return record["kind"] in _COUNTED


def is_log(path: Path) -> bool:
    if not path.is_file():
        return False
    with open_text(path) as file:
        lines = [file.readline(_LINE_CHARS) for _ in range(_FIRST_LINES)]
    # A machine on which nothing has fired exports nothing.
    return not any(lines) or any("format" in (parsed(line) or ()) for line in lines)


def pooled(paths: Iterable[Path], warn: Callable[[Problem], None]) -> list[Record]:
    """Oldest first. A record that is in several files, as in an older copy, counts once."""
    unique = {json.dumps(record): record for path in paths for record in _records(path, warn)}
    return sorted(unique.values(), key=lambda record: record["time"])


def _records(path: Path, warn: Callable[[Problem], None]) -> Iterator[Record]:
    damaged = []
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            record = parsed(line)
            if not line.strip() or (record and not is_counted(record)):
                continue
            if record and _is_whole(record):
                yield exported(record)
            else:
                damaged.append(number)
    if damaged:
        cause = f"not a record of cuecard's log; skipped {counted(len(damaged), 'such line')}"
        warn(Problem(str(path), damaged[0], cause, "warning"))


def _is_whole(record: Record) -> bool:
    return (
        isinstance(record["time"], (int, float))
        and isinstance(record.get("session"), str)
        and isinstance(record.get("name"), str)
        and isinstance(record.get("text", ""), str)
        and isinstance(record.get("characters", 0), int)
    )
