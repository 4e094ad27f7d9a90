"""A rule's occasions, and whether commits and recorded sessions show enough to judge it.

An occasion is a moment at which a rule can be kept or broken, such as any commit after an edit,
or any edit of the files whose text it looks at.
"""

from collections.abc import Iterable, Sequence
from copy import copy

from cuecard.calls.reading import call_event
from cuecard.core.facts import Facts
from cuecard.core.matching import Match
from cuecard.core.rules import Clause, Condition, Rule
from cuecard.core.state import State
from cuecard.core.update import Setup
from cuecard.loading.compile import FIELDS
from cuecard.loading.indexing import rulebook
from cuecard.settings import Settings
from cuecard.step import Step

# These fields tell a break from a mere occasion.
_TEXT = {"added_regex", "removed_regex", "content_regex", "syntax", "adds_key", "message_regex"}
_IN_A_COMMIT = {*_TEXT, "changed_lines", "exists"}
_TURNS = ("start", "prompt", "compact", "stop")


def occasion_of(rule: Rule, name: str) -> Rule:
    """A rule that fires at each of another's occasions."""
    twin = copy(rule)
    twin.name, twin.run, twin.unless, twin.expect = name, (), (), ()
    twin.once, twin.every, twin.cooldown, twin.per = False, 0, 0, "session"
    twin.triggers = [_without_text(trigger) for trigger in rule.triggers]
    # What `when` has seen makes one occasion: the next commit, say, or the end of its turn.
    ends = [_end_of(trigger) for trigger in twin.triggers]
    twin.when = twin.clauses = [
        Clause(f"{clause.key} {name}", [*map(_without_text, clause.seen)], ends, clause.times)
        for clause in rule.when
    ]
    return twin


def can_be_kept(rule: Rule) -> bool:
    """Whether an occasion can pass without a break. That of a plain ban cannot."""
    has_remedy = rule.unless or rule.run or any(clause.since for clause in rule.when)
    return bool(has_remedy or _fields(_causes(rule)) & _TEXT)


def commits_can_judge(rule: Rule) -> bool:
    """A commit shows text, the files that change together, and a message.

    A change of a file says nothing by itself, since a generator's output looks like an edit.
    """
    remedies = [condition for clause in rule.when for condition in clause.since]
    remedies += [condition for clause in rule.unless for condition in clause.seen]
    if rule.run or not all(map(_is_shown, remedies)) or not any(map(_is_shown, rule.triggers)):
        return False
    return bool(_fields(_causes(rule)) & _IN_A_COMMIT) or any(c.about_files for c in remedies)


def sessions_can_judge(rule: Rule) -> bool:
    """A recording has no disk, and none of the signals that a person or a program raises."""
    fields = _fields(_causes(rule)) - _TEXT
    return not (rule.run or "signal" in fields or any(FIELDS[name].is_fact for name in fields))


def _causes(rule: Rule) -> list[Condition]:
    return [*rule.triggers, *(condition for clause in rule.when for condition in clause.seen)]


def _fields(conditions: Iterable[Condition]) -> set[str]:
    return {name for one in conditions for name in (*one.wanted, *_fields(one.negated))}


def _is_shown(condition: Condition) -> bool:
    """Whether a commit would show it, had it happened."""
    if condition.event in _TURNS:
        return "message_regex" not in _fields([condition])
    if condition.about_commands:
        return _is_about_a_commit(condition)
    kinds = condition.wanted.get("kind", ["edit"])
    return condition.about_files and ("edit" in kinds or "delete" in kinds)


def _is_about_a_commit(condition: Condition) -> bool:
    step = Step(rulebook([], Settings()), State(), Facts(), Setup("", "", ""))
    commit = call_event(condition.event, "Bash", {"command": "git commit -m Work"}, {}, "", "")
    match = Match(step, condition, commit)
    fields = [field for field in condition.fields if field.about == "commands"]
    return all(field.test(condition.wanted[field.name], match) for field in fields)


def _without_text(condition: Condition) -> Condition:
    wanted = {name: value for name, value in condition.wanted.items() if name not in _TEXT}
    if any(FIELDS[name].about == "files" for name in _fields([condition]) & _TEXT):
        wanted = {"kind": ["edit"], **wanted}
    negated = [other for other in condition.negated if not _fields([other]) & _TEXT]
    return _like(condition, condition.event, wanted, negated)


def _end_of(trigger: Condition) -> Condition:
    if trigger.event == "stop":
        return _like(trigger, "prompt", {}, ())
    event = "after_tool" if trigger.event == "before_tool" else trigger.event
    return _like(trigger, event, dict(trigger.wanted), trigger.negated)


def _like(
    condition: Condition, event: str, wanted: dict[str, object], negated: Sequence[Condition]
) -> Condition:
    return Condition(event, wanted, condition.written, condition.words, negated, FIELDS)
