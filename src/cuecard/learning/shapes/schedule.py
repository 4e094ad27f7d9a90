"""When a step is due, and the reminder that fires while it has not been done."""

import re
from dataclasses import replace

from cuecard.learning.drafts import BEFORE, CODE_EDIT, STOP, Draft, any_of, before, one_or_all, slug
from cuecard.learning.reading.document import Document
from cuecard.learning.reading.statements import Statement
from cuecard.learning.shapes.occasions import Timing, section_occasions, timing_of
from cuecard.learning.shapes.paths import doing, paths_target
from cuecard.learning.vocabulary import Target, phrase, says

NEW_PROMPT = {"event": "prompt"}


def due(statement: Statement, document: Document) -> Timing:
    """Its own timing, completed by that of the lead-in or heading under which it is a step."""
    own = timing_of(statement, document)
    if own.before or own.at_finish or not _is_a_step(statement):
        return own
    goes_on = statement.says("goes_on") or script_of(statement, document)
    earlier = [document[sentence] for sentence in statement.sentence.earlier()[:1] if goes_on]
    for outer in (*earlier, *document.above(statement)):
        timing, is_heading = timing_of(outer, document), outer.sentence.passage.level
        if is_heading and any(term.kind == "command" for term in outer.terms):
            return own  # the heading is a whole rule
        if timing and not outer.having("ban"):
            is_limited = timing.has_other_condition or own.has_other_condition
            changed = own.changed or timing.changed
            return replace(timing, changed=changed, has_other_condition=is_limited)
        if not is_heading and len(outer.text.split()) > 3 and not outer.says("introduces_steps"):
            return own
    return _by_topic(own, statement, document) if statement.says("asks_for_a_run") else own


def _by_topic(own: Timing, statement: Statement, document: Document) -> Timing:
    """Where nothing says "before", a heading about commits, say, still tells the time."""
    calls = [call for call in section_occasions(statement, document) if call.entry.get("submits")]
    changed = own.changed or _changed_before(statement, document)
    # What must pass, must pass by the time that the work is done, if no call is named.
    above = " ".join(outer.text for outer in document.above(statement))
    is_named = re.search(r"(?i)commit|push|\bPR|pull", above)
    must_pass = statement.says("must_pass") and bool(statement.terms)
    at_finish = must_pass and not is_named and not changed
    return replace(own, before=calls, at_finish=at_finish, changed=changed)


def _changed_before(statement: Statement, document: Document) -> Target | None:
    """The files in an earlier "changes to `x`" of the same passage."""
    for sentence in statement.sentence.earlier():
        for part in document[sentence].parts:
            if found := phrase("changes_to").search(part.text):
                return paths_target(part.terms("path", part.text[found.start() :]), document)
    return None


def _is_a_step(statement: Statement) -> bool:
    """Whether it starts with the thing to do, at most after a label or a condition."""
    sentence = statement.sentence
    if sentence.passage.script and not sentence.later():
        return True
    if not statement.parts or (sentence.earlier() and not statement.says("rule")):
        return False
    first = statement.parts[0]
    is_a_choice = statement.having("rival") or first.role == "ban" or first.verb in ("use", "see")
    if is_a_choice or statement.says("hedge"):
        return False
    has_the_form = statement.says("is_only_a_command") or statement.says("must_pass")
    return first.role in ("want", "condition") or has_the_form


def script_of(statement: Statement, document: Document) -> list[str]:
    """A code block belongs to the sentence above it that says when to run it, or to the last."""
    passage = statement.sentence.passage
    if not passage.script:
        return []
    statements = [document[sentence] for sentence in passage.sentences]
    timed = (other for other in statements if not other.terms and timing_of(other, document))
    return passage.script if next(timed, statements[-1]) is statement else []


def until_done(step: Target, timing: Timing) -> Draft:
    """Fires at the rule's time, unless the step was done after the last edit that calls for it."""
    edit = _edit_that_calls_for(step, timing)
    if timing.before:
        calls = any_of(timing.before)
        name = slug(step.name, "before", calls.name)
        occasions = before(calls.triggers) + ([STOP] if timing.at_finish else [])
        last, ends = BEFORE | calls.example, step.triggers
    else:  # without a call to wait for, a turn answers for its own edits alone
        name = slug(step.name, "after", edit.name)
        occasions, last, ends = [STOP], STOP, [*step.triggers, NEW_PROMPT]
    draft = Draft(
        name,
        list(occasions),
        [edit.example, last],
        [edit.example, step.example, last],
        when=[{"seen": edit.triggers[0], "since": one_or_all(ends)}],
        shows_break=not timing.has_other_condition,
        occasions=occasions,
        about_the_change=True,
        is_for_every_call=STOP not in occasions and not timing.changed,
    )
    if timing.changed and not timing.before and not timing.at_finish:
        # Said at once, it may spare the stop from being sent back.
        draft.triggers, draft.fires = [*edit.triggers, STOP], [edit.example]
    return draft


def _edit_that_calls_for(step: Target, timing: Timing) -> Target:
    if timing.changed:
        return doing("edit", timing.changed)
    edit = dict(CODE_EDIT)
    if says("checks_prose", step.name.replace("-", " ")):
        del edit["exclude_path"]
    return Target("changes", [edit], {"kind": "edit", "path": "src/app.py"})


def first_do(step: Target, occasion: Target) -> Draft:
    """Holds the occasion's call, unless the step was done at some time in the session."""
    last, triggers = BEFORE | occasion.example, before(occasion.triggers)
    name, unless = slug(step.name, "before", occasion.name), [{"seen": one_or_all(step.triggers)}]
    return Draft(name, triggers, [last], [step.example, last], unless=unless, once=True)
