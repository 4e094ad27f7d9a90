"""Whether a rule fires on an event, and if not, why.

The stages come in the order of their cost: the trigger, the history, the pacing, the facts, and
last the rule's own command. Each is reached only by what the stage before it let through.
"""

from __future__ import annotations

from cuecard.core import history, pacing
from cuecard.core.matching import NO_MATCH, Miss, match_event, narrow_by_facts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from cuecard.core.events import Event, File
    from cuecard.core.matching import Match
    from cuecard.core.rules import Rule
    from cuecard.core.update import Update

    # What is left of a match, or why nothing is.
    Stage = Callable[[Rule, Match], list[Match] | Miss]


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
        if rule.per in pacing.PER_FILE:
            _apply(pacing.per_file, judgement)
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
    reason = pacing.resting(match.update.state, rule, match)
    return Miss(reason) if reason else [match]


def _confirmed(rule: Rule, match: Match) -> list[Match] | Miss:
    miss = narrow_by_facts(match) if match.condition.needs_facts else None
    return miss or [match]


def _merged(rule: Rule, matches: list[Match]) -> list[Match]:
    """Several triggers may match one event. They give one cue, about all their files."""
    by_key: dict[str, Match] = {}
    for match in matches:
        first = by_key.setdefault(pacing.mark_key(rule, match), match)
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
        try:
            answer = rule.predicate(event)
        except TypeError:
            # A model may send `"900"` for a number, which its framework converts only later.
            answer = rule.predicate(_with_numbers(event))
        if hasattr(answer, "__await__"):
            raise TypeError("a predicate cannot be async")
        return bool(answer)
    except Exception as error:
        update.rule_failed(rule, f"its predicate raised {error!r}", error)
        # A guard does not wave through what it cannot judge, unless it would stop every tool.
        return rule.guards(event) and all(condition.wanted for condition in rule.triggers)


def _with_numbers(event: Event) -> Event:
    from cuecard.core.comparing import amounts

    twin = event.copy()
    twin.args = dict(event.args)
    for name, value in event.args.items():
        numbers = amounts(value) if isinstance(value, str) else []
        if len(numbers) == 1:
            twin.args[name] = int(numbers[0]) if numbers[0].is_integer() else numbers[0]
    return twin
