"""`when` and `unless`: count what a session has seen, and judge a match by those counts.

A clause has one tally for each thing that its `<name>`s stand for, so just one if it has none.
Past the limit, the oldest tallies are added up in one whose names are unknown. That may be about
anything, so it counts for the `when` of an `ask` or `deny`, and for nothing else.
"""

from __future__ import annotations

from cuecard.core.events import UNREADABLE, replace
from cuecard.core.matching import (
    MAX_BINDINGS,
    NO_MATCH,
    UNKNOWN,
    Miss,
    agree,
    match_event,
    narrow_by_facts,
)
from cuecard.core.rules import LASTING
from cuecard.core.update import drop, put

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from cuecard.core.events import Event
    from cuecard.core.matching import Binding, Match
    from cuecard.core.rules import Clause, Condition, Rule
    from cuecard.core.update import Effects, State, Tally, Update


MAX_CLAUSES = 1024
MAX_FILES = 10
MAX_PATH_CHARS = 300
MAX_RUNNING = 1024  # of what the calls add and end, over all clauses and bindings
_ENDS = "ends "  # in a call's effects, before the key of a clause that it ends
_SLASH = "\x1f"  # in a key, for one in a value. No value has a control character.
_MAX_POSITIONS = 8  # matching commands of one line that are judged


class Ending:
    """A `since` that has matched. `after` holds what the same line did later, which counts anew."""

    __slots__ = ("after", "binding", "clause", "clock")

    def __init__(self, clause: Clause, binding: Binding, clock: int, after: list[Match]) -> None:
        self.clause, self.binding, self.clock, self.after = clause, binding, clock, after


# Counting


def record(update: Update, rules: Iterable[Rule], event: Event, clock: int) -> list[Ending]:
    """Count what an event adds to the rules' history. What it ends is for `close`."""
    endings, done = [], set()
    for rule in rules:
        for clause in rule.clauses:
            if clause.key in done or event.name not in clause.events:  # rules may share a clause
                continue
            done.add(clause.key)
            # A subfolder's rule must be set off under it, but can be satisfied from above.
            seen = happened(update, rule, clause.seen, event, from_above=clause in rule.unless)
            if not (seen or clause.key in update.state.history or update.facts.now()):
                continue  # nothing is to end, and without a disk no edit is noticed late
            for since in happened(update, rule, clause.since, event):
                ended = [match for match in seen if agree(match.binding, since.binding)]
                later = [match for match in ended if _is_later(match, since)]
                endings.append(Ending(clause, since.binding, clock, later))
                seen = [match for match in seen if match not in ended]
                for match in ended:
                    _forget(update.state, clause, match.binding, clock)
            if seen:
                _count(update.state, clause, seen, clock)
    return endings


def close(update: Update, endings: Sequence[Ending]) -> None:
    state = update.state
    for ending in endings:
        clause = ending.clause
        _forget(state, clause, ending.binding, ending.clock)
        if clause.counts_edits:
            resets = state.resets.get(clause.key, {})
            key = _key_of(ending.binding)
            resets = put(resets, key, max(ending.clock, resets.get(key, 0)), MAX_BINDINGS)
            state.resets = put(state.resets, clause.key, resets, MAX_CLAUSES)
        _count(state, clause, ending.after, ending.clock)


def as_past(state: State) -> dict[str, dict[str, Tally]]:
    """A session's tallies for another session, whose clock has yet to start."""
    return {
        clause: {key: (count, 0, files) for key, (count, _, files) in tallies.items()}
        for clause, tallies in state.history.items()
    }


def lasting(state: State) -> dict[str, dict[str, Tally]]:
    """The tallies that outlive a rollback, which also sets the clock back."""
    return {key: tallies for key, tallies in as_past(state).items() if key.startswith(LASTING)}


def _without(tallies: Mapping[str, Tally], ends: Iterable[str], in_doubt: bool) -> dict[str, Tally]:
    ended = [_binding(key) for key in ends]
    return {
        key: tally
        for key, tally in tallies.items()
        if not any(agree(_binding(key), binding, in_doubt) for binding in ended)
    }


def happened(
    update: Update,
    rule: Rule,
    conditions: Sequence[Condition],
    event: Event,
    from_above: bool = True,
) -> list[Match]:
    """The matches of an event with conditions on what has happened."""
    found = []
    for condition in conditions:
        if not condition.may_match(event):
            continue
        if event.noticed and not condition.counts_edits:
            continue  # its command was counted when it ran
        try:
            matches = match_event(update, rule, condition, event, from_above, in_history=True)
            if isinstance(matches, list):
                if condition.needs_facts:
                    matches = [match for match in matches if not narrow_by_facts(match)]
                found += matches
        except Exception as error:
            update.rule_failed(rule, str(error), error)
    return found


def _is_later(match: Match, other: Match) -> bool:
    """Whether it comes after the other in their command line."""
    mine, theirs = match.positions(), other.positions()
    return bool(mine and theirs) and mine[-1] > theirs[-1]


def _count(state: State, clause: Clause, matches: Sequence[Match], clock: int) -> None:
    counted = set()
    for match in matches:
        if match.event.noticed and _was_reset(state, clause, match.binding, clock):
            continue
        key = _key_of(match.binding) if match.binding else ""
        tallies = dict(state.history.get(clause.key, {}))
        count, last_seen, files = tallies.pop(key, (0, 0, ()))
        if key not in counted:  # an event counts once, however many conditions it matches
            counted.add(key)
            count += 1
        for file in match.own_files():
            if len(files) < MAX_FILES and (path := file.relative[:MAX_PATH_CHARS]) not in files:
                files = [*files, path]
        tallies[key] = (count, max(last_seen, clock), files)
        state.history = put(state.history, clause.key, _bounded(tallies), MAX_CLAUSES)


def _bounded(tallies: dict[str, Tally]) -> dict[str, Tally]:
    while len(tallies) > MAX_BINDINGS:
        oldest = next(iter(tallies))
        count, last_seen, _ = tallies.pop(oldest)
        rest = _key_of(dict.fromkeys(_binding(oldest), UNKNOWN))
        others, others_seen, _ = tallies.pop(rest, (0, 0, ()))
        tallies[rest] = (count + others, max(last_seen, others_seen), ())
    return tallies


def _was_reset(state: State, clause: Clause, binding: Binding, clock: int) -> bool:
    """An edit is noticed late, and what ends its stretch of history may have come since."""
    resets = state.resets.get(clause.key, {})
    return any(at >= clock and agree(_binding(key), binding) for key, at in resets.items())


def _forget(state: State, clause: Clause, binding: Binding, clock: int) -> None:
    """Drop the tallies that an ending covers, except those that were added to after it."""
    if clause.key not in state.history:
        return
    kept = {}
    for key, tally in state.history[clause.key].items():
        _, last_seen, _ = tally
        if last_seen > clock or not agree(_binding(key), binding, clause.ends_in_doubt):
            kept[key] = tally
    stays = kept or clause.key.startswith(LASTING)  # or a rollback would bring the old ones back
    state.history = (
        {**state.history, clause.key: kept} if stays else drop(state.history, clause.key)
    )


# Judging


def judge(rule: Rule, match: Match) -> list[Match] | Miss:
    """The match once for each binding that the history allows, or why it allows none."""
    update, event = match.update, match.event
    positions = match.positions() if event.name == "before_tool" else []
    if not any(positions):
        return _judge(rule, match)
    # Before a call, the earlier commands of its line count, as if they had run.
    state, answer = update.state, Miss()
    for position in positions[:_MAX_POSITIONS]:
        history, resets = state.history, state.resets
        close(update, record(update, [rule], _line_before(event, position), state.clock + 1))
        result = _judge(rule, match)
        state.history, state.resets = history, resets
        if isinstance(result, list):
            return result
        answer = result
    return answer


def _judge(rule: Rule, match: Match) -> list[Match] | Miss:
    matches = [match]
    for number, clause in enumerate(rule.when, 1):
        if clause.step:
            continue
        joined = [new for one in matches for new in _joined(clause, one, number == 1)]
        if not joined and not match.update.explain:
            return NO_MATCH
        if not joined:
            seen = sum(count for _, (count, _, _) in _seen(clause, match))
            reason = f"it needs {clause.counted(clause.times)}, and has seen {seen or 'none'}"
            return Miss(reason, field=f"when {number}")
        matches = joined
    for number, clause in enumerate(rule.unless, 1):
        if clause.step:
            continue
        counts = [_times_finished(clause, one) for one in matches]
        matches = [one for one, count in zip(matches, counts, strict=True) if count < clause.times]
        if not matches:
            return Miss(
                f"it has already seen {clause.counted(counts[0])}", field=f"unless {number}"
            )
    if any(clause.step for clause in rule.clauses):
        due = [new for one in matches for new in _with_missing_steps(rule, one)]
        return due or Miss("no step is missing", field="step")
    return matches


def _with_missing_steps(rule: Rule, match: Match) -> list[Match]:
    """A step is missing if its entry, taken alone, would let the rule fire."""
    found: dict[str, tuple[Match, list[str]]] = {}
    for clause in (clause for clause in rule.clauses if clause.step):
        if clause in rule.when:
            due = _joined(clause, match, is_first=not match.count)
        else:
            due = [match] if _times_finished(clause, match) < clause.times else []
        for one in due:
            found.setdefault(_key_of(one.binding), (one, []))[1].append(clause.step)
    for one, steps in found.values():
        missing = ", ".join(dict.fromkeys(steps))
        one.values = {**one.values, "missing": missing}
        one.explain(f"missing: {missing}")
    return [one for one, _ in found.values()]


def _joined(clause: Clause, match: Match, is_first: bool) -> list[Match]:
    joined: dict[str, Match] = {}
    counts: dict[str, int] = {}
    for binding, (count, _, files) in _seen(clause, match):
        key = _key_of({**binding, **match.binding})  # several tallies may be about the same thing
        counts[key] = counts.get(key, 0) + count
        if counts[key] >= clause.times:
            new = joined[key] = match.copy()
            new.binding = {**binding, **match.binding}
            new.seen_files = match.seen_files or files
            if is_first:
                new.count = counts[key]
    return list(joined.values())


def _seen(clause: Clause, match: Match) -> list[tuple[Binding, Tally]]:
    """For `when`: with the calls that are still running."""
    update = match.update
    tallies = list(update.state.history.get(clause.key, {}).items())
    for effects in update.ahead:
        tallies += [(key, (count, 0, ())) for key, count in effects.get(clause.key, {}).items()]
    return _about(match.binding, clause, tallies)


def _times_finished(clause: Clause, match: Match) -> int:
    """For `unless`: without what the calls that are still running will end."""
    update = match.update
    ends = [key for effects in update.ahead for key in effects.get(_ENDS + clause.key, ())]
    tallies = _without(update.state.history.get(clause.key, {}), ends, clause.ends_in_doubt)
    return sum(count for _, (count, _, _) in _about(match.binding, clause, tallies.items()))


def _about(
    binding: Binding, clause: Clause, by_key: Iterable[tuple[str, Tally]]
) -> list[tuple[Binding, Tally]]:
    tallies = [(_binding(key), tally) for key, tally in by_key]
    in_doubt = clause.in_doubt
    return [
        (theirs, tally)
        for theirs, tally in tallies
        if agree(theirs, binding, in_doubt) and (in_doubt or UNKNOWN not in theirs.values())
    ]


def _line_before(event: Event, position: int) -> Event:
    """The commands before one in a line, as a call that has succeeded."""
    commands = event.commands[:position]
    return replace(
        event,
        name="after_tool",
        ok=True,
        commands=commands,
        command="\n".join(command.text for command in commands),
        spellings=[spelling for command in commands for spelling in command.spellings],
        files=[file for file in event.files if 0 <= file.position < position],
    )


# Bindings


def _key_of(binding: Binding) -> str:
    pairs = (f"{name}={value}" for name, value in sorted(binding.items()))
    return "/".join(pair.replace("/", _SLASH) for pair in pairs)


def _binding(key: str) -> Binding:
    pairs = (pair.partition("=") for pair in key.split("/") if pair)
    return {name: value.replace(_SLASH, "/") for name, _, value in pairs}


# Calls that were let through, and whose end is not known yet.
#
# The later calls of the same response are judged as if these had done harm, but no good: they add
# to a `when` and end an `unless`, and never the other way round. A call that finishes leaves this
# list, and is counted like any other.


def calls_ahead(update: Update, call: str, batch: str) -> list[Effects]:
    """What the calls before this one do. It may be among them itself, if it is judged again."""
    if not batch:
        return []
    state = update.state
    _go_on_to(state, batch)
    return [effects for *_, effects in state.running[: _place(state, call, update.event_id)]]


def _go_on_to(state: State, batch: str) -> None:
    """Only what lasts is kept of an earlier response. After a pause, its end may yet be told."""
    if batch == state.running_in:
        return
    rows = []
    for call, _, asked, effects in state.running:
        lasting = {key: counts for key, counts in effects.items() if LASTING in key}
        if lasting and not asked:
            rows.append((call, 0, False, lasting))
    state.running, state.running_in = rows, batch


def _place(state: State, call: str, event_id: int) -> int:
    """Without ids, the same call is a twin, unless it comes back from a person's approval."""
    for place, (theirs, their_id, asked, _) in enumerate(state.running):
        if theirs == call and (their_id == event_id if event_id and their_id else asked):
            return place
    return len(state.running)


def effects_of(update: Update, rules: Sequence[Rule], event: Event) -> dict[str, list[Binding]]:
    """What a call will add and end, if it succeeds."""
    done = replace(event, name="after_tool", output=UNREADABLE)
    effects = {}
    for rule in rules:
        for clause in rule.clauses:
            ends = [one.binding for one in happened(update, rule, clause.since, done)]
            if clause in rule.unless:
                effects[_ENDS + clause.key] = ends
                continue
            seen = happened(update, rule, clause.seen, done, from_above=False)
            adds = [one.binding for one in seen]
            effects[clause.key] = [one for one in adds if not any(agree(one, e) for e in ends)]
    return {key: bindings for key, bindings in effects.items() if bindings}


def begin_call(
    update: Update, call: str, batch: str, asked: bool, found: dict[str, list[Binding]]
) -> None:
    state, event_id = update.state, update.event_id
    _go_on_to(state, batch)
    rows, place = list(state.running), _place(state, call, event_id)
    effects = {key: dict.fromkeys(map(_key_of, found[key]), 1) for key in found}
    size = sum(len(counts) for *_, theirs in rows for counts in theirs.values())
    if place == len(rows) and size >= MAX_RUNNING:
        # One row whose names are unknown stands for the rest, so that a refusal still sees them.
        if not rows[-1][0]:
            place -= 1
        effects = {key: dict(counts) for row in rows[place:] for key, counts in row[3].items()}
        for key, bindings in found.items():
            counts = effects.setdefault(key, {})
            rest = _key_of(dict.fromkeys(bindings[0], UNKNOWN))
            counts[rest] = counts.get(rest, 0) + 1
        call, event_id, asked = "", 0, False
    rows[place : place + 1] = [(call, event_id, asked, effects)]
    state.running = rows


def is_same_call(one: str, other: str) -> bool:
    """The folder, which follows the space, may be another by now: the call may have changed it."""
    return one.partition(" ")[0] == other.partition(" ")[0]


def end_call(state: State, call: str) -> None:
    for place, (theirs, *_) in enumerate(state.running):
        if is_same_call(theirs, call):
            state.running = [*state.running[:place], *state.running[place + 1 :]]
            return


def set_asked(state: State, call: str, asked: bool) -> None:
    """A call that waits for a person has not run, so it is not counted if nothing more is told."""
    rows = list(state.running)
    for place, (theirs, event_id, was_asked, effects) in reversed(list(enumerate(rows))):
        if theirs == call and was_asked != asked:
            rows[place] = (call, event_id, asked, effects)
            state.running = rows
            return


def end_response(state: State) -> None:
    """All its results are told. What is left was stopped by the host, or ran with other arguments.

    A call without an id may be an earlier response's.
    """
    state.running = [row for row in state.running if not row[1]]


def give_up_calls(state: State) -> None:
    """Their end will not be told. They may have run, which is enough for a clause that lasts."""
    for _, _, asked, effects in state.running:
        if not asked:
            _count_lasting(state, effects)
    if state.running:
        state.running = ()


def _count_lasting(state: State, effects: Effects) -> None:
    for key, counts in effects.items():
        clause = key.removeprefix(_ENDS)
        if not clause.startswith(LASTING):
            continue
        tallies = dict(state.history.get(clause, {}))
        for about, count in counts.items():
            if key == clause:
                earlier, _, files = tallies.pop(about, (0, 0, ()))
                tallies[about] = (earlier + count, state.clock, files)
            else:
                tallies = _without(tallies, [about], in_doubt=True)
        state.history = put(state.history, clause, _bounded(tallies), MAX_CLAUSES)
