"""`fail_closed`: refuse a call that an `ask` or `deny` could concern, while it cannot be judged."""

from collections.abc import Collection

from cuecard.calls.reading import call_event, unread_part
from cuecard.core.cues import Cue, Firing
from cuecard.core.events import Event, remembered
from cuecard.core.holds import note_text
from cuecard.core.matching import Match, match_event
from cuecard.core.rules import Condition, Rule, Rulebook
from cuecard.core.text import inert
from cuecard.core.update import Update
from cuecard.senses.basics import Basics
from cuecard.settings import REFUSAL

NO_CONTEXT = "cuecard: unknown"  # a key in a context that the program failed to give

# The fields that can still rule a call out, by what is missing.
_WITHOUT_STATE = {field.name for field in Basics.fields}
_WITHOUT_FILES = {"tool", "context"}  # or without the end of the command line, which may name some
_WITHOUT_TEXT = {*_WITHOUT_FILES, "kind", "path_pattern", "exclude_path", "command"}


def fail_closed(update: Update) -> None:
    update.fail_closed = True
    # A call may have been refused while nothing could be stored. It must not count as run.
    note_text(update.state, _refusal(update.book, "", "", "").text)


def settle(update: Update, event: Event, cues: list[Cue]) -> list[Cue]:
    """The cues that the rules gave, or a refusal if the call could run with a guard in doubt."""
    if update.silent or (cues and cues[0].action != "ask"):
        return cues
    failed = {(one.get("name"), one.get("source")) for one in update.records if "error" in one}
    for rule in _guards(update, event):
        if (rule.name, rule.source) in failed:
            cause = f"{rule.name} failed"
        elif _is_cut(event) and _could_concern(update, rule, event):
            cause = f"the call is too large for {rule.name}"
        elif NO_CONTEXT in event.context and _could_concern(update, rule, event):
            cause = f"{rule.name} cannot see the context"
        else:
            continue
        if cues:  # nobody will be asked
            update.delivered = [cue for cue in update.delivered if cue not in cues]
            update.records = [one for one in update.records if one.get("action") != "ask"]
        return _refuse(update, event, cause)
    return cues


def without_state(update: Update, event: Event) -> list[Cue]:
    for rule in _guards(update, event):
        if _could_concern(update, rule, event):
            return _refuse(update, event, f"{rule.name} cannot see the session")
    return []


def by_name(update: Update, tool: str) -> list[Cue]:
    """For a call of which only the tool's name can be read."""
    event = call_event("before_tool", tool, {}, {}, "", "")
    for rule in _guards(update, event, every=True):
        if any(_could_match(update, rule, one, event, {"tool"}) for one in rule.triggers):
            return _refuse(update, event, f"{rule.name} cannot read the call")
    return []


def _refusal(book: Rulebook, session: str, tool: str, because: str) -> Cue:
    rule = book.named(REFUSAL)
    assert rule, "each book of an engine that fails closed has one"
    firing = Firing(rule.id, "before_tool", inert(f"before_tool {tool}", 120), {}, because)
    return Cue(rule, firing, {}, session, "deny")


def _refuse(update: Update, event: Event, because: str) -> list[Cue]:
    cue = _refusal(update.book, update.setup.id, event.tool, because)
    shown = ("name", "source", "event", "reason", "because", "text", "action")
    details = {name: getattr(cue, name) for name in shown}
    update.records.append({"kind": "cue", **details, "interrupted": True})
    update.delivered.append(cue)
    return [cue]


def _guards(update: Update, event: Event, every: bool = False) -> list[Rule]:
    """The index cannot find a rule by a part of the call that was not read."""
    rules = update.book.rules() if every or _is_cut(event) else update.book.concerned(event)
    muted = update.state.muted
    return [one for one in rules if one.guards(event) and not (one.shadow or one.name in muted)]


def _is_cut(event: Event) -> bool:
    return remembered(event, "is cut", lambda: bool(unread_part(event, with_text=True)))


def _could_concern(update: Update, rule: Rule, event: Event) -> bool:
    certain = _WITHOUT_STATE
    if _is_cut(event):
        certain = _WITHOUT_FILES if unread_part(event, with_text=False) else _WITHOUT_TEXT
    if NO_CONTEXT in event.context:
        certain = certain - {"context"}
    triggers = [one for one in rule.triggers if event.command or not one.needs_command]
    return any(_could_match(update, rule, trigger, event, certain) for trigger in triggers)


def _could_match(
    update: Update, rule: Rule, trigger: Condition, event: Event, certain: Collection[str]
) -> bool:
    if trigger.event != event.name:
        return False
    try:
        if _is_certain(trigger, certain):
            return isinstance(match_event(update, rule, trigger, event, from_above=True), list)
        match = Match(update, trigger, event)
        match.scope = rule.scope
        fields = [field for field in trigger.fields if field.name in certain]
        return all(field.test(trigger.wanted[field.name], match) for field in fields)
    except Exception as error:
        update.rule_failed(rule, str(error), error)
        return True


def _is_certain(condition: Condition, certain: Collection[str]) -> bool:
    own = all(name in certain for name in condition.wanted)
    return own and all(_is_certain(other, certain) for other in condition.negated)
