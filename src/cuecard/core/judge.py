"""Whether a rule fires on an event, and if not, why.

The stages come in the order of their cost: the trigger, the history, the pacing, the facts, and
last the rule's own command. Each is reached only by what the stage before it let through.
"""

from __future__ import annotations

from cuecard.core import history
from cuecard.core.matching import NO_MATCH, Miss, match_event, narrow_by_facts
from cuecard.core.text import digest
from cuecard.core.update import put

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from cuecard.core.events import Event, File
    from cuecard.core.matching import Match
    from cuecard.core.rules import Rule
    from cuecard.core.update import State, Update

    # What is left of a match, or why nothing is.
    Stage = Callable[[Rule, Match], list[Match] | Miss]

COOLDOWN = 10
MAX_MARKS = 1024
_MAX_DOUBLINGS = 20
_PER_FILE = ("path", "each")


class Judgement:
    """A rule fires once for each of the `matches`. Without any, `reason` says why."""

    __slots__ = ("event", "matches", "reason", "rule", "triggered")

    def __init__(self, rule: Rule, event: Event) -> None:
        self.rule = rule
        self.event = event
        self.matches: list[Match] = []
        self.reason = NO_MATCH
        self.triggered = False  # the event itself matched, whatever the later stages said

    def closeness(self) -> tuple[bool, bool, int]:
        """The higher, the closer the rule came to firing."""
        return bool(self.matches), self.triggered, self.reason.progress

    def overrule(self, reason: str) -> None:
        self.matches, self.reason = [], Miss(reason)


def judge_all(
    update: Update, rules: Iterable[Rule], event: Event, *, paced: bool = True
) -> list[Judgement]:
    """The judgements of the rules that fire."""
    if update.silent:
        return []
    if not update.explain:
        rules = _within_reach(update, rules, event)
    judgements = [judge(update, rule, event, paced) for rule in rules]
    if update.explain:
        update.judgements += judgements
    return [judgement for judgement in judgements if judgement.matches]


def _within_reach(update: Update, rules: Iterable[Rule], event: Event) -> list[Rule]:
    """Without the rules that a quick look at the event, or an empty history, rules out."""
    may_count_more = update.ahead or event.commands[1:]  # see `history.judge`
    kept = []
    for rule in rules:
        first = rule.when[0] if rule.when else None
        if first and not (first.key in update.state.history or first.step or may_count_more):
            continue
        for condition in rule.triggers:
            if condition.may_match(event):
                kept.append(rule)
                break
    return kept


def silence(update: Update, rules: Iterable[Rule], event: Event, reason: str) -> None:
    """These rules may not fire. For `why`, give those that would have fired this reason."""
    if update.explain:
        for judgement in judge_all(update, rules, event):
            judgement.overrule(reason)


def judge(update: Update, rule: Rule, event: Event, paced: bool) -> Judgement:
    judgement = Judgement(rule, event)
    try:
        _match_triggers(update, judgement)
        if not judgement.matches:
            return judgement
        judgement.triggered = True
        if rule.name in update.state.muted:
            judgement.overrule("muted: for this session")
        if rule.predicate and judgement.matches and not _predicate_holds(update, rule, event):
            judgement.overrule("predicate: it does not hold")
        if rule.when or rule.unless:
            _apply(history.judge, judgement)
        if rule.per in _PER_FILE:
            _apply(_per_file, judgement)
        if paced:
            _apply(_unless_resting, judgement)
        _apply(_confirmed, judgement)
        if judgement.matches:
            judgement.matches = _merged(rule, judgement.matches)
        if rule.run:
            _apply(_failing, judgement)
    except Exception as error:
        update.rule_failed(rule, str(error), error)
        judgement.overrule(str(error))
    return judgement


def _match_triggers(update: Update, judgement: Judgement) -> None:
    rule, event = judgement.rule, judgement.event
    misses = []
    for condition in rule.triggers:
        if condition.event == event.name:
            # With `when`, the history ties a rule to its folder: a call may be made from anywhere.
            result = match_event(update, rule, condition, event, from_above=bool(rule.when))
            if isinstance(result, list):
                judgement.matches += result
            else:
                misses.append(result)
        elif update.explain:
            misses.append(Miss(f"it fires {condition.occasion}", -1, "event"))
    if update.explain and misses:
        judgement.reason = max(misses, key=lambda miss: miss.progress)


def _apply(stage: Stage, judgement: Judgement) -> None:
    left: list[Match] = []
    for match in judgement.matches:
        result = stage(judgement.rule, match)
        if isinstance(result, list):
            left += result
        else:
            judgement.reason = result
    judgement.matches = left


def _unless_resting(rule: Rule, match: Match) -> list[Match] | Miss:
    reason = _resting(match.update.state, rule, match)
    return Miss(reason) if reason else [match]


def _confirmed(rule: Rule, match: Match) -> list[Match] | Miss:
    miss = narrow_by_facts(match) if match.condition.needs_facts else None
    return miss or [match]


def _merged(rule: Rule, matches: list[Match]) -> list[Match]:
    """Several triggers may match one event. They give one cue, about all their files."""
    by_key: dict[str, Match] = {}
    for match in matches:
        first = by_key.setdefault(_mark_key(rule, match), match)
        files = {file.relative: file for file in (*first.files, *match.files)}
        first.files = list(files.values())
    return list(by_key.values())


def _failing(rule: Rule, match: Match) -> list[Match] | Miss:
    own_files = [file for file in match.own_files() if _can_be_checked(match, file)]
    if match.own_files() and not own_files:
        return Miss("run: the command line leaves no such file")
    paths = [file.relative for file in own_files] or list(match.seen_files)
    paths = [path.removeprefix(f"{rule.scope}/") if rule.scope else path for path in paths]
    given = {name: [value] for name, value in match.binding.items()}
    given |= {"file_path": paths[:1], "files": paths}
    output = match.update.facts.failure(rule, given, match.folder())
    if output is None:
        return Miss("run: the command passed, or is not run here")
    match.output = output
    return [match]


def _can_be_checked(match: Match, file: File) -> bool:
    """A linter fails on `$name.py`, and on a file that its line writes and deletes again."""
    if file.position < 0 or match.event.name != "after_tool":
        return True
    if "$" in file.path or "*" in file.path:
        return bool(match.update.facts.stamp(file.absolute))
    later = [other for other in match.event.files if other.position > file.position]
    kinds = [other.kind for other in later if other.relative == file.relative]
    return kinds[-1:] != ["delete"]


def _predicate_holds(update: Update, rule: Rule, event: Event) -> bool:
    assert rule.predicate
    try:
        answer = rule.predicate(event)
        if hasattr(answer, "__await__"):
            raise TypeError("a predicate cannot be async")
        return bool(answer)
    except Exception as error:
        update.rule_failed(rule, f"its predicate raised {error!r}", error)
        # A guard does not wave through what it cannot judge, unless it would stop every tool.
        return rule.guards(event) and all(condition.wanted for condition in rule.triggers)


# Pacing: whether an earlier firing keeps a rule silent, by `once`, `every` and `cooldown`.


def _mark_key(rule: Rule, match: Match) -> str:
    """Matches with the same key are paced together, and give one cue."""
    if rule.per in _PER_FILE and (match.files or match.seen_files):
        path = match.files[0].relative if match.files else match.seen_files[0]
        return f"{rule.id} {digest(path):x}"
    if match.binding:
        return f"{rule.id} {digest(repr(sorted(match.binding.items()))):x}"
    return rule.id


def _per_file(rule: Rule, match: Match) -> list[Match]:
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


def _resting(state: State, rule: Rule, match: Match) -> str:
    """Why an earlier firing keeps the rule silent, or nothing."""
    mark = state.marks.get(_mark_key(rule, match))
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
    key = _mark_key(rule, match)
    repeats, total = 0, 1
    if key in state.marks:
        _, turn, epoch, earlier_repeats, earlier_total = state.marks[key]
        total = earlier_total + 1
        if (turn, epoch) == (state.turn, state.epoch):
            repeats = min(earlier_repeats + 1, _MAX_DOUBLINGS)
    new = (state.calls, state.turn, state.epoch, repeats, total)
    state.marks = put(state.marks, key, new, MAX_MARKS)
    return total
