"""Whether an earlier firing keeps a rule silent: `once`, `every` and `cooldown`."""

from __future__ import annotations

from cuecard.core.state import put
from cuecard.core.text import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.matching import Match
    from cuecard.core.rules import Rule
    from cuecard.core.state import State

COOLDOWN = 10
MAX_MARKS = 1024
_MAX_DOUBLINGS = 20
PER_FILE = ("path", "each")


def mark_key(rule: Rule, match: Match) -> str:
    """Matches with the same key are paced together, and give one cue."""
    if rule.per in PER_FILE and (match.files or match.seen_files):
        path = match.files[0].relative if match.files else match.seen_files[0]
        return f"{rule.id} {digest(path):x}"
    if match.binding:
        return f"{rule.id} {digest(repr(sorted(match.binding.items()))):x}"
    return rule.id


def per_file(rule: Rule, match: Match) -> list[Match]:
    """A match for each file, for a rule that is paced by file."""
    matches = []
    if match.seen_files and not match.own_files():
        for path in match.seen_files:
            one = match.copy()
            one.files, one.seen_files = (), [path]
            matches.append(one)
    else:
        for file in match.files:
            one = match.copy()
            one.files, one.seen_files = [file], ()
            matches.append(one)
    return matches or [match]


def resting(state: State, rule: Rule, match: Match) -> str:
    """Why an earlier firing keeps the rule silent, or nothing."""
    mark = state.marks.get(mark_key(rule, match))
    if mark is None or rule.guards(match.event):
        return ""
    call, turn, epoch, repeats, _ = mark
    remembered = epoch == state.epoch  # after a compaction the model no longer has the cue
    same_turn = turn == state.turn
    if rule.once and remembered and (same_turn or rule.per != "turn"):
        return f"once: it fired at call {call}"
    if state.turn - turn < rule.every:
        return f"every: it fired in turn {turn}, and is silent until turn {turn + rule.every}"

    cooldown = rule.cooldown or 0
    after_tool = match.event.name == "after_tool"
    comes_with_result = after_tool or (match.event.name == "before_tool" and rule.action == "note")
    if comes_with_result and remembered and _backs_off(rule):
        cooldown = COOLDOWN * 2**repeats if same_turn else COOLDOWN
    # The call that is being judged has been counted already if it has finished.
    calls_between = state.calls - call - (1 if after_tool else 0)
    if cooldown and calls_between < cooldown:
        left = cooldown - calls_between
        return f"cooldown: it fired at call {call}, and is silent for {left} more"
    return ""


def _backs_off(rule: Rule) -> bool:
    """Whether a rule leaves its pacing to us. Each failure of a `run` is news."""
    is_paced = rule.cooldown is not None or rule.once or rule.every > 0
    return not (is_paced or rule.per == "each" or rule.run)


def mark(state: State, rule: Rule, match: Match) -> int:
    """Note a firing, and return how many there have been."""
    key = mark_key(rule, match)
    repeats, total = 0, 1
    if key in state.marks:
        _, turn, epoch, earlier_repeats, earlier_total = state.marks[key]
        total = earlier_total + 1
        if (turn, epoch) == (state.turn, state.epoch):
            repeats = min(earlier_repeats + 1, _MAX_DOUBLINGS)
    new = (state.calls, state.turn, state.epoch, repeats, total)
    state.marks = put(state.marks, key, new, MAX_MARKS)
    return total
