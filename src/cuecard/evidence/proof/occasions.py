"""A rule's occasions, and whether commits and recorded sessions show enough to judge it.

An occasion is a moment at which a rule can be kept or broken, such as any commit after an edit,
or any edit of the files whose text it looks at.
"""

from collections.abc import Iterable, Sequence

from cuecard.calls.reading import call_event
from cuecard.calls.tools import kind_of
from cuecard.core.facts import Facts
from cuecard.core.matching import Match
from cuecard.core.rules import Clause, Condition, Rule
from cuecard.core.text import secure_digest
from cuecard.core.update import Setup, State
from cuecard.loading.compile import FIELDS
from cuecard.loading.indexing import rulebook
from cuecard.loading.reminder import Reminder
from cuecard.settings import Settings
from cuecard.step import Step

# These fields tell a break from a mere occasion.
_TEXT = {"added_regex", "removed_regex", "content_regex", "syntax", "adds_key", "message_regex"}
_IN_A_COMMIT = {*_TEXT, "changed_lines", "exists"}
_ANY_MESSAGE: list[tuple[str, list[str]]] = [("", [])]
_TURNS = ("start", "prompt", "compact", "stop")


def occasion_of(rule: Rule) -> Rule:
    """A shadow that fires at each of a rule's occasions. Those that are alike have one name."""
    if _is_a_guard(rule):
        calls = [
            Condition(one.event, {"tool": one.wanted["tool"]}, one.written, one.words, (), FIELDS)
            for one in rule.triggers
        ]
        name = secure_digest(repr([rule.scope, _described(calls)]))
        return Rule(name, scope=rule.scope, triggers=calls, action="hold", cooldown=0)
    triggers = [_without_text(trigger) for trigger in rule.triggers]
    if not _has_remedy(rule):  # then the right way to do the same is an occasion too
        triggers += rule.expect
    # What `when` has seen makes one occasion: the next commit, say, or the end of its turn.
    ends = [_end_of(trigger) for trigger in triggers]
    when = []
    for clause in rule.when:
        seen = [_without_text(condition) for condition in clause.seen]
        key = secure_digest(repr([rule.scope, _described(seen), _described(ends)]))
        when.append(Clause(key, seen, ends, clause.times, clause.step))
    causes = [rule.scope, _described(triggers), [(one.key, one.times, one.step) for one in when]]
    return Rule(
        secure_digest(repr([causes, rule.interrupts, rule.even_if_asking])),
        scope=rule.scope,
        triggers=triggers,
        when=when,
        action="hold" if rule.interrupts else "note",
        even_if_asking=rule.even_if_asking,
        cooldown=0,
    )


def _described(conditions: Sequence[Condition]) -> list[object]:
    return [(one.event, one.wanted, _described(one.negated)) for one in conditions]


def can_be_kept(rule: Rule) -> bool:
    """Whether an occasion can pass without a break. That of a plain ban cannot."""
    if _is_a_guard(rule):
        return bool(rule.when or rule.unless or _fields(rule.triggers) - {"tool"})
    return bool(rule.expect) or _has_remedy(rule)


def is_about_own_tools(rule: Rule) -> bool:
    """Whether each trigger names its tools, such as a shop's, and asks for no file or command."""
    return all(
        "tool" in one.wanted
        and not (one.about_files or one.about_commands or "kind" in one.wanted)
        and not any(kind_of(name) or name == "*" for name in one.wanted["tool"])
        for one in rule.triggers
    )


def _is_a_guard(rule: Rule) -> bool:
    """Its occasion is any call of its tools."""
    return is_about_own_tools(rule) and rule.interrupts


def _has_remedy(rule: Rule) -> bool:
    in_history = rule.unless or any(clause.since for clause in rule.when)
    return bool(in_history or rule.run or _fields(_causes(rule)) & _IN_A_COMMIT)


def is_rule(reminder: Reminder) -> bool:
    """Whether it was learned from a rule, and its firing shows a break.

    Mere advice is said once in a session, whatever the agent has done before.
    """
    fields = reminder.fields
    remedies = [seen for clause in fields.get("unless", ()) for seen in clause["seen"]]
    has_remedy = any(seen.get("event") != "prompt" for seen in remedies)
    is_advice = fields.get("once") and fields.get("per") != "turn" and not has_remedy
    return bool(reminder.learned_from) and not is_advice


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
    if condition.about_commands or "message_regex" in _fields([condition]):
        return _is_about_a_commit(condition)
    kinds = condition.wanted.get("kind", ["edit"])
    return condition.about_files and ("edit" in kinds or "delete" in kinds)


def _is_about_a_commit(condition: Condition) -> bool:
    step = Step(rulebook([], Settings()), State(), Facts(), Setup("", "", ""))
    commit = call_event(condition.event, "Bash", {"command": "git commit -m Work"}, {}, "", "")
    match = Match(step, condition, commit)
    fields = [field for field in condition.fields if field.about == "commands"]
    fields = [field for field in fields if field.name not in _TEXT]
    return all(field.test(condition.wanted[field.name], match) for field in fields)


def _without_text(condition: Condition) -> Condition:
    wanted = {name: one for name, one in condition.wanted.items() if name not in _IN_A_COMMIT}
    texts = _fields([condition]) & _TEXT
    if texts - {"message_regex"}:
        wanted = {"kind": ["edit", "delete"], **wanted}
    elif texts and condition.event not in _TURNS:
        wanted |= {"message_regex": _ANY_MESSAGE}
    negated = [other for other in condition.negated if not _fields([other]) & _IN_A_COMMIT]
    return _like(condition, condition.event, wanted, negated)


def _end_of(trigger: Condition) -> Condition:
    if trigger.event == "stop":
        return _like(trigger, "prompt", {}, ())
    event = "after_tool" if trigger.event == "before_tool" else trigger.event
    return _like(trigger, event, dict(trigger.wanted), trigger.negated)


def _like(
    condition: Condition, event: str, wanted: dict[str, object], negated: Sequence[Condition]
) -> Condition:
    names = condition.bound, condition.compared
    return Condition(event, wanted, condition.written, condition.words, negated, FIELDS, *names)
