"""The text of a learned reminder's file."""

import json
import re
from collections.abc import Iterator
from typing import Any

from cuecard.core.text import defuse, placeholders
from cuecard.core.values import PREFIXES
from cuecard.learning import origin
from cuecard.learning.drafts import OUTSIDE, STOP, Draft, listed, one_or_all
from cuecard.learning.lessons import Lesson
from cuecard.learning.quoting import Quote
from cuecard.learning.reading.markdown import Sentence
from cuecard.learning.vocabulary import Fields, says
from cuecard.loading.compile import VALUES

_WIDTH = 96
_NEEDS_NO_QUOTES = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z][\w ./-]*\w", re.I)


def fields_of(lesson: Lesson) -> Fields:
    """What decides when it fires."""
    draft = lesson.draft
    triggers = [_giving_way(trigger, lesson) for trigger in draft.triggers]
    fields = {"triggers": triggers, "when": draft.when, "unless": draft.unless}
    once: Fields = {"once": True} if draft.once or not draft.shows_break else {}
    if draft.triggers == [STOP] and not once:
        once = {"once": True, "per": "turn"}
    return {name: value for name, value in fields.items() if value} | once


def _giving_way(trigger: Fields, lesson: Lesson) -> Fields:
    """The person's word counts for more than the file's, and a model does as a cue says."""
    draft = lesson.draft
    if draft.step_command:
        exceptions = [*listed(trigger.get("not", [])), {"declined": draft.step_command}]
        return trigger | {"not": one_or_all(exceptions)}
    # Who asks for a commit may not know of the branch, or of a step that is due first.
    has_circumstances = "branch" in trigger or draft.when or draft.unless
    if has_circumstances or not (lesson.quotes and draft.shows_break):
        return trigger
    if any(name.startswith("command") for name in trigger):
        return trigger | {"requested": False}
    bans_the_file = trigger.keys() <= {"event", "kind", "path_pattern", "exclude_path"}
    if bans_the_file and (trigger.get("event"), trigger.get("kind")) == ("before_tool", "edit"):
        return trigger | {"requested_edit": False}
    return trigger


def file_text(lesson: Lesson) -> str:
    draft = lesson.draft
    examples = {"fires": [draft.fires], "silent": [draft.silent]}
    front = {"name": draft.name, **fields_of(lesson), "examples": examples}
    lines = "".join(line + "\n" for line in _yaml_lines(front))
    return origin.stamped(lines, _cue(lesson), lesson.quotes)


def _yaml_lines(fields: Fields, indent: str = "") -> Iterator[str]:
    """One line for each list entry, as a person would write it and as PyYAML does not."""
    for name, value in fields.items():
        if name == "examples":
            yield "examples:"
            yield from _yaml_lines({key: list(map(_single, value[key])) for key in value}, "  ")
        elif name in ("triggers", "when", "unless", "fires", "silent"):
            yield f"{indent}{name}:"
            for entry in value:
                yield from _entry_lines(entry, indent + "  ")
        else:
            yield f"{indent}{name}: {_inline(value)}"


def _entry_lines(entry: Fields | list[Fields], indent: str) -> Iterator[str]:
    is_explained = _inline(OUTSIDE) in _inline(entry)
    if len(indent + _inline(entry)) < _WIDTH and not is_explained:
        yield f"{indent}- {_inline(entry)}"
        return
    if isinstance(entry, list):
        lines = [f"- {_inline(event)}" for event in entry]
    else:
        lines = [f"{name}: {_inline(_single(value))}" for name, value in entry.items()]
    lines = [x + "  # outside the project" if _inline(OUTSIDE) in x else x for x in lines]
    yield f"{indent}- {lines[0]}"
    yield from (f"{indent}  {line}" for line in lines[1:])


def _single(value: Any) -> Any:
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_inline(inner)}" for name, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    if not isinstance(value, str) or not value.isprintable():
        return json.dumps(value, ensure_ascii=False)
    if _NEEDS_NO_QUOTES.fullmatch(value):
        return value
    return "'" + value.replace("'", "''") + "'"


def _cue(lesson: Lesson) -> str:
    lines = ["The project's instructions say:"] if lesson.quotes else []
    said: set[Sentence] = set()
    rules = {quote.rule for quote in lesson.quotes}
    heading = ""
    for quote in lesson.quotes:
        passage = quote.rule.passage
        title = passage.heading.text if passage.heading else ""
        is_telling = passage.heading and passage.heading.line > 1 and not says("empty_title", title)
        if is_telling and title != heading:
            heading = title
            lines.append(f"> # {title}")
        context = [other for other in quote.context if other not in said | rules]
        said.update(context)
        lines.append(_quoted(quote, context))
    if lesson.draft.remark:
        lines.append(lesson.draft.remark)
    return _harmless("\n".join([*lines, _closing(lesson.draft)]))


def _closing(draft: Draft) -> str:
    """What to do next. A model that is only told how things stand often just passes that on."""
    holds = [trigger.get("event") == "before_tool" for trigger in draft.triggers]
    if not any(holds):
        if draft.step:
            return f"Please {draft.step} before you finish, unless the user asked you not to."
        return "If what you just did goes against this, please put it right."
    # In a framework, a held call gets the cue as its whole result.
    held = "This call has not run." if all(holds) else "A held call has not run."
    if draft.step:
        return f"{held} Please {draft.step} first, and then make the call again."
    if all("added_regex" in trigger for trigger in draft.triggers):
        advice = (
            "The file is not written yet. Please write it again, with code that keeps the rule."
        )
    else:
        advice = "Please correct it to keep the rule, and try again."
    return f"{held} {advice} If the user asked for exactly this, repeat it unchanged."


def _quoted(quote: Quote, context: list[Sentence]) -> str:
    def position(sentence: Sentence) -> tuple[int, int]:
        return sentence.passage.line, sentence.number

    pieces = [sentence.text for sentence in sorted([quote.rule, *context], key=position)]
    pieces += ["`" + " ".join(line.split()) + "`" for line in quote.script]
    return f"> {' '.join(pieces)} ({quote.source.name}:{quote.rule.line})"


def _harmless(text: str) -> str:
    """The same words, unable to act as a tag or as one of a reminder's values."""
    for name in placeholders(text):
        if name in VALUES or name.startswith(PREFIXES):
            text = text.replace("${" + name + "}", "$ {" + name + "}")
    return defuse("".join(c if c.isprintable() or c == "\n" else " " for c in text))
