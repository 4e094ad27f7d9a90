"""What the page's script is given. Every text from a session passes through `_shown`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cuecard import places
from cuecard.core.cues import Cue
from cuecard.core.text import clipped, opening_tag, without_tags
from cuecard.evidence.excerpts import excerpt
from cuecard.evidence.masking import MASK, masked, secrets_in
from cuecard.evidence.replay import Replay, Row
from cuecard.loading.reminder import Reminder
from cuecard.places import short

Json = dict[str, Any]
_TITLE_CHARS = 90
_WORD_CHARS = 40
_EMPTY_PROMPT_CHARS = 10
_EVIDENCE_CHARS = 240
_MARKED_CHARS = 300  # more of a match may not be in the excerpt
_TITLES = {"start": "Start", "prompt": "Prompt", "stop": "Answer", "compact": "Compaction"}
_QUOTED_RULE = re.compile(r"^> (.+:\d+\))$", re.MULTILINE)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
# Control characters, and those that reorder text, could make a command look like another.
_INVISIBLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@dataclass
class BrokenRule:
    """A rule of the project's instruction files, and where the sessions broke it."""

    text: str
    source: str  # file:line
    occasions: int
    evidence: list[tuple[int, int]]  # positions of a replay and of its row, from 0


def overview(
    replays: Sequence[Replay], rules: Sequence[BrokenRule], descriptions: dict[str, str]
) -> Json:
    sources = {cue.name: cue.source for replay in replays for _, cue in replay.cues()}
    return {
        "sessions": [_summary(id, replay) for id, replay in enumerate(replays, 1)],
        "reminders": [
            {"name": name, "description": descriptions.get(name, ""), "source": _file(source)}
            for name, source in sources.items()
        ],
        "rules": [_rule(rule, replays) for rule in rules],
    }


def timeline(replay: Replay) -> list[Json]:
    return [_row(row) for row in replay.rows]


def why(reminder: Reminder) -> str:
    """Its description, or else the rules that it was learned from, with their files and lines."""
    if "description" in reminder.fields or "learned" not in reminder.fields:
        return _shown(reminder.fields.get("description", ""))
    return _shown(" ".join(_QUOTED_RULE.findall(reminder.text)) or reminder.text.split("\n")[0])


def _shown(text: str, row: Row | None = None) -> str:
    """`row` is the one that the text is from. Its secret arguments may turn up anywhere in it."""
    for secret in secrets_in(row.arguments) if row else ():
        text = text.replace(secret, MASK)
    return _INVISIBLE.sub(lambda char: f"‹U+{ord(char[0]):04X}›", masked(text))


def _file(source: str) -> str:
    if source.startswith(places.BUILTIN):
        return "built-in: " + source[len(places.BUILTIN) + 1 :]
    return _shown(short(source))


def _summary(id: int, replay: Replay) -> Json:
    file = short(replay.file) + (f", run {replay.number}" if replay.number else "")
    return {
        "id": id,
        "title": _title(replay) or _shown(file),
        "file": _shown(file),
        "format": replay.format,
        "project": _shown(replay.project),
        "calls": replay.tool_calls,
        "rows": len(replay.rows),
        "unread": [_shown(f"{what} ({count})") for what, count in replay.unread.most_common()],
        "cues": [
            _cue(cue, row) | _place(position, row) | {"characters": len(cue.text)}
            for position, row in enumerate(replay.rows)
            for cue in row.cues
        ],
    }


def _title(replay: Replay) -> str:
    """The start of the first prompt that says more than "yes" or "go on"."""
    prompts = [row.text for row in replay.rows if row.kind == "prompt"] or [""]
    prompt = next((text for text in prompts if len(text) > _EMPTY_PROMPT_CHARS), prompts[0])
    prompt = without_tags(prompt, (opening_tag(prompt),))
    words = _shown(prompt).split()
    # A long word, such as a URL, gives way first, so that the words after it are still seen.
    excess = len(" ".join(words)) - _TITLE_CHARS
    shorter = (_without_middle(word, max(_WORD_CHARS, len(word) - excess)) for word in words)
    return clipped(" ".join(shorter), _TITLE_CHARS)


def _without_middle(word: str, limit: int) -> str:
    half = (limit - 1) // 2
    return word if len(word) <= limit else f"{word[:half]}…{word[-half:]}"


def _rule(rule: BrokenRule, replays: Sequence[Replay]) -> Json:
    return {
        "text": _shown(rule.text),
        "source": _shown(rule.source),
        "occasions": rule.occasions,
        "broken": len(rule.evidence),
        "evidence": [
            {"session": session + 1, **_place(position, replays[session].rows[position])}
            for session, position in rule.evidence
        ],
    }


def _place(position: int, row: Row) -> Json:
    """Enough of a row to list it away from its session."""
    matched = [piece for cue in row.cues for piece in cue.matched]
    return {
        "row": position + 1,
        "kind": row.kind,
        "step": row.step,
        "title": _shown(_TITLES.get(row.kind, row.title)),
        "text": excerpt(_shown(row.text, row), _EVIDENCE_CHARS, matched),
    }


def _cue(cue: Cue, row: Row) -> Json:
    return {
        "name": cue.name,
        "event": cue.event,
        "effect": row.effect_of(cue) or "cue",
        "matched": [_shown(piece, row)[:_MARKED_CHARS] for piece in cue.matched if piece.strip()],
    }


def _row(row: Row) -> Json:
    """Empty fields are left out, as a page may hold a hundred thousand rows."""
    optional = {
        "text": _shown(row.text, row),
        "failed": row.failed,
        "letGo": [_shown(reason) for reason in row.let_go],
        "cues": [
            _cue(cue, row) | {"text": _shown(cue.text, row), "because": _shown(cue.because)}
            for cue in row.cues
        ],
        "arguments": [[_shown(name), _shown(text, row)] for name, text in row.arguments.items()],
    }
    found: Json = {name: value for name, value in optional.items() if value}
    found |= {"step": row.step, "kind": row.kind, "title": _shown(_TITLES.get(row.kind, row.title))}
    if row.output is not None:
        found["output"] = _shown(_COLOUR_CODE.sub("", row.output), row)
    if row.plan is not None:
        found["plan"] = [
            {"content": _shown(item["content"]), "status": item["status"]} for item in row.plan
        ]
    return found
