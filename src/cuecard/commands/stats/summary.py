"""What each reminder cost, and how often its `expect` followed."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from cuecard.commands.stats.intervals import difference, wilson
from cuecard.commands.stats.logs import exported, is_counted
from cuecard.log import Record

MIN_SESSIONS = 20  # on each side, for a comparison
MIN_TRIALS = 5  # before a reminder is called never followed


@dataclass
class _Trial:
    session: str
    shown: bool
    randomised: bool
    followed: bool = False


@dataclass
class _Tally:
    fired: int = 0
    characters: int = 0
    trials: list[_Trial] = field(default_factory=list)


def summarise(
    records: Iterable[Record], names: Iterable[str], replayed: bool = False
) -> list[dict[str, Any]]:
    """In a replay the model saw no cue, so what followed is the rate without the reminder."""
    tallies = {name: _Tally() for name in names}
    latest: dict[tuple[str, str], _Trial] = {}
    for record in map(exported, filter(is_counted, records)):
        tally = tallies.setdefault(record["name"], _Tally())
        key = record["session"], record["name"]
        if record["kind"] == "cue":
            tally.fired += 1
            tally.characters += record["characters"]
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
    if not tally.fired and not tally.trials:
        note = "never fired"
    elif len(shown) >= MIN_TRIALS and not any(trial.followed for trial in shown):
        note = "never followed"
    return {
        "name": name,
        "fired": tally.fired,
        "characters": tally.characters,
        "followed_with": _rate(shown),
        "followed_without": _rate([trial for trial in tally.trials if not trial.shown]),
        "effect": effect,
        "note": note,
    }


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
