"""Turn a validated reminder into a rule for the core."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from cuecard import senses
from cuecard.core import delivery
from cuecard.core.globs import names_in
from cuecard.core.holds import ACTIONS
from cuecard.core.rules import GUARDS, LASTING, Clause, Condition, Rule
from cuecard.core.text import placeholders, secure_digest, tagged
from cuecard.loading.forms import Patterns, compile_value
from cuecard.loading.raising import text_for_action
from cuecard.loading.reminder import Reminder
from cuecard.loading.wording import words
from cuecard.senses.comparing import lenient, names_of

Trigger = dict[str, Any]  # as validated
FIELDS = senses.fields()
VALUES = (*delivery.VALUES, *senses.values())  # those that any text may use
_AT_PROMPTS = {"not", *(name for name, field in FIELDS.items() if "prompt" in field.events)}
# A built-in's clause that was reworded keeps its key, which earlier releases count under.
_EARLIER_KEYS = {
    "688e49c7008b": "20caedf2f98e",  # untested-changes, `unless`
    "abe4c6961b06": "7d84ddf32e08",  # lock-file
}
_COPIED = "action cooldown even_if_asking every once per priority run shadow".split()


def compiled(
    reminder: Reminder, patterns: Patterns, scope: str = "", trusted: bool = False
) -> Rule:
    given, uses = reminder.fields, placeholders(reminder.text)
    # A text that shows the plan has nothing to say without one.
    implied = {"plan": ["open"]} if "plan" in uses else {}
    event = default_event(given)
    triggers = [{**implied, **one, "event": events_of(one, event)} for one in given["triggers"]]
    may_be_demoted = "learned" in given and given.get("action", "hold") == "hold"
    guards = given.get("action") in GUARDS
    when, unless = given.get("when", ()), given.get("unless", ())
    plain = lone_names(reminder)
    return Rule(
        reminder.name,
        source=reminder.source,
        scope=scope,
        template=tagged(text_for_action(reminder)),
        uses=uses,
        is_live=senses.is_live(uses),
        triggers=_conditions(triggers, patterns, plain, guards),
        when=[_clause(one, patterns, plain, scope, "seen" if guards else "") for one in when],
        unless=[_clause(one, patterns, plain, scope, "since" if guards else "") for one in unless],
        expect=_conditions(given.get("expect", ()), patterns, plain),
        learned=secure_digest(repr((given, reminder.text)))[:16] if may_be_demoted else "",
        trusted=trusted,
        predicate=reminder.predicate and lenient(reminder.predicate),
        write=reminder.write,
        **{name: given[name] for name in _COPIED if name in given},
    )


def default_event(fields: dict[str, Any]) -> str:
    """An action other than a note is about a call that has not run."""
    return "before_tool" if fields.get("action") in ACTIONS else "after_tool"


def events_of(trigger: Trigger, default: str = "after_tool") -> list[str]:
    if "skill" in trigger and default == "after_tool" and trigger.keys() <= _AT_PROMPTS:
        return [default, "prompt"]  # the person may call it too
    return ["signal"] if "signal" in trigger else list(trigger.get("event", [default]))


def _clause(
    given: dict[str, Any], patterns: Patterns, plain: set[str], scope: str, wary: str
) -> Clause:
    """`wary` names the part that matches in doubt: the one that brings a refusal nearer."""
    seen = _conditions(given["seen"], patterns, plain, wary == "seen")
    since = _conditions(given.get("since", []), patterns, plain, wary == "since")
    # From what the author wrote, so that a count outlives a reload or an upgrade.
    written = scope + repr((given["seen"], given.get("since", [])))
    key = (LASTING if given.get("even_if_rolled_back") else "") + secure_digest(written)[:12]
    key = _EARLIER_KEYS.get(key, key)
    return Clause(key, seen, since, given.get("times", 1), given.get("step", ""))


def choices_in(trigger: Trigger) -> list[str]:
    """All that its `args`, `result` and `context` ask of a value."""
    tables = _tables_in(trigger)
    return [choice for table in tables for choices in table.values() for choice in choices]


def _tables_in(trigger: Trigger) -> list[dict[str, list[str]]]:
    return [trigger[name] for name in trigger if name in FIELDS and FIELDS[name].form == "values"]


def lone_names(reminder: Reminder) -> set[str]:
    """Those that stand in one place only. They tie nothing, so in a value they are text."""
    given = reminder.fields
    places = _places(given["triggers"]) + _places(given.get("expect", ()))
    for clause in (*given.get("when", ()), *given.get("unless", ())):
        places += _places(clause["seen"]) + _places(clause.get("since", ()))
    shown = placeholders(f"{reminder.text} {given.get('run', '')}")
    lone = {name for name, count in places.items() if count == 1 and name not in shown}
    return {name for name in lone if not name.startswith("_")}


def _places(alternatives: Iterable[Trigger]) -> Counter[str]:
    """In how many places each name stands, in the trigger that has it most often."""
    most: Counter[str] = Counter()
    for trigger in alternatives:
        places = _places(trigger.get("not", ()))
        for name in ("path_pattern", "exists"):
            places.update(set(names_in(" ".join(trigger.get(name, ())))))
        for table in _tables_in(trigger):
            for choices in table.values():
                places.update({name for one in choices for part in names_of(one) for name in part})
        most |= places
    return most


def is_text(choice: str, plain: set[str]) -> bool:
    """Whether it only looks as if it bound a name, as `<script>` does."""
    names = names_of(choice)[0]
    return bool(names) and plain.issuperset(names)


def _as_text(choice: str, plain: set[str]) -> str:
    return choice.replace("<", "[<]") if is_text(choice, plain) else choice


def may_doubt(condition: Condition) -> bool:
    """Whether it can meet a value that it cannot read for certain."""
    choices = choices_in(dict(condition.wanted))
    compares = any("<" in one or one.startswith((">", "!=")) for one in choices)
    return compares or any(map(may_doubt, condition.negated))


def _conditions(
    triggers: list[Trigger], patterns: Patterns, plain: set[str], wary: bool = False
) -> list[Condition]:
    found = []
    for trigger in triggers:
        for event in events_of(trigger):
            # `tests` says for itself how the call ended.
            defaults = {"outcome": "ok"} if event == "after_tool" and "tests" not in trigger else {}
            found.append(_condition(event, trigger, patterns, plain, defaults, wary))
    return found


def _condition(
    event: str,
    trigger: Trigger,
    patterns: Patterns,
    plain: set[str],
    defaults: Trigger,
    in_doubt: bool,
) -> Condition:
    given = defaults | trigger
    wanted = {
        name: compile_value(field, given[name], patterns)
        for name, field in FIELDS.items()
        if name in given
    }
    for name, table in wanted.items():
        if plain and FIELDS[name].form == "values":
            wanted[name] = {key: [_as_text(one, plain) for one in table[key]] for key in table}
    others = [inner for inner in trigger.get("not", ()) if event in events_of(inner, event)]
    negated = [_condition(event, inner, patterns, plain, {}, not in_doubt) for inner in others]
    written = {name: words(event, {name: value}) for name, value in given.items() if name in wanted}
    if others:
        written["not"] = words(event, {"not": others})
    whole = words(event, {**trigger, "not": others})
    names = [names_of(choice) for choice in choices_in(wanted)]
    bound = [name for binds, _ in names for name in binds]
    compared = [name for _, compares in names for name in compares]
    return Condition(event, wanted, written, whole, negated, FIELDS, bound, compared, in_doubt)
