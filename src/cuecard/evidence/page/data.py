"""What the page's script is given. Every text from a session passes through `_shown`."""

import re
from collections.abc import Sequence
from typing import Any

from cuecard import places
from cuecard.core.cues import Cue
from cuecard.core.text import clipped, opening_tag, without_tags
from cuecard.engine import Engine
from cuecard.evidence.excerpts import excerpt
from cuecard.evidence.masking import MASK, masked, secrets_in
from cuecard.evidence.proof.occasions import is_rule
from cuecard.evidence.proof.verdicts import Place, Proof
from cuecard.evidence.proof.words import findings
from cuecard.evidence.replay import Replay, Row
from cuecard.loading.reminder import Reminder
from cuecard.places import short

Json = dict[str, Any]
_Sessions = dict[tuple[str, int | None], tuple[int, list[Row]]]  # by file and run: id and rows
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


def overview(
    engine: Engine, replays: Sequence[Replay], proofs: Sequence[Proof], stats: Sequence[Json]
) -> Json:
    listed = [item.reminder for item in engine.library.listed() if item.is_worth_showing]
    by_name = {reminder.name: reminder for reminder in listed}
    by_source = {(reminder.source, reminder.name): reminder for reminder in listed}
    sessions = {(one.file, one.number): (id, one.rows) for id, one in enumerate(replays, 1)}
    proven = [(proof, by_source[proof.source, proof.name]) for proof in proofs]
    rules = [_rule(proof, reminder, sessions) for proof, reminder in proven if is_rule(reminder)]
    rules.sort(key=lambda rule: -len(rule["evidence"]))
    cues = (cue for replay in replays for row in replay.rows for cue, _ in _cues(row))

    def why(name: str) -> str:
        return _why(by_name[name]) if name in by_name else ""

    return {
        "sessions": [_summary(id, replay) for id, replay in enumerate(replays, 1)],
        "reminders": [
            {"name": name, "description": why(name), "source": _file(source)}
            for name, source in {cue.name: cue.source for cue in cues}.items()
        ],
        "hasLearned": any(reminder.learned_from for reminder in by_name.values()),
        "rulesTried": len(rules),
        "rules": [rule for rule in rules if rule["evidence"]],
        "proofs": [_proof(proof, reminder, sessions) for proof, reminder in proven],
        "stats": [
            row | {"name": _shown(row["name"]), "description": why(row["name"])} for row in stats
        ],
    }


def timeline(replay: Replay) -> list[Json]:
    return [_row(row) for row in replay.rows]


def _proof(proof: Proof, reminder: Reminder, sessions: _Sessions) -> Json:
    return {
        "name": proof.name,
        "description": _why(reminder),
        "source": _file(proof.source),
        "verdict": proof.verdict,
        "reason": proof.noise,
        "findings": [_shown(line) for line in findings(proof)],
        "commits": len(proof.commits.fired),
        "fired": proof.sessions.fired,
        "samples": _places(proof.name, proof.samples(), sessions),
    }


def _rule(proof: Proof, reminder: Reminder, sessions: _Sessions) -> Json:
    return {
        "name": proof.name,
        "text": _why(reminder),
        "source": _file(proof.source),
        "occasions": proof.sessions.occasions,
        "evidence": _places(proof.name, proof.sessions.breaks, sessions),
    }


def _places(name: str, found: Sequence[Place], sessions: _Sessions) -> list[Json]:
    shown = (_commit(place) if place.commit else _in_session(place, sessions) for place in found)
    return [place | {"name": name} for place in shown if place]


def _in_session(place: Place, sessions: _Sessions) -> Json | None:
    """Nothing if a live session had not come so far when it was replayed."""
    id, rows = sessions.get((place.file or "", place.run), (0, []))
    # The start has a row only if it had a cue, and a proof is played without cues.
    position = (place.row or 0) + sum(first.kind == "start" for first in rows[:1])
    if position >= len(rows):
        return None
    return {"session": id} | _place(position, rows[position], place.matched)


def _why(reminder: Reminder) -> str:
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
    return {
        "id": id,
        "title": _title(replay) or _shown(replay.name),
        "file": _shown(replay.name),
        "format": replay.format,
        "project": _shown(replay.project),
        "calls": replay.tool_calls,
        "rows": len(replay.rows),
        "unread": [_shown(f"{what} ({count})") for what, count in replay.unread.most_common()],
        "cues": [
            {"name": cue.name, "effect": effect, "characters": len(cue.text)}
            | _place(position, row, cue.matched)
            for position, row in enumerate(replay.rows)
            for cue, effect in _cues(row)
            if effect != "shadow"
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


def _commit(place: Place) -> Json:
    found = place.as_json()
    return found | {"what": _shown(found["what"]), "matched": _marks(found["matched"])}


def _place(position: int, row: Row, matched: Sequence[str]) -> Json:
    """Enough of a row to list it away from its session."""
    return {
        "row": position + 1,
        "kind": row.kind,
        "step": row.step,
        "title": _heading(row),
        "text": excerpt(_shown(row.text, row), _EVIDENCE_CHARS, matched),
        "matched": _marks(matched, row),
    }


def _heading(row: Row) -> str:
    return "Subagent: " * row.by_subagent + _shown(_TITLES.get(row.kind, row.title))


def _marks(matched: Sequence[str], row: Row | None = None) -> list[str]:
    return [_shown(piece, row)[:_MARKED_CHARS] for piece in matched if piece.strip()]


def _cues(row: Row) -> list[tuple[Cue, str]]:
    """Each with its effect, shadows included."""
    shown = [(cue, row.effect_of(cue) or "cue") for cue in row.cues]
    return shown + [(cue, "shadow") for cue, _ in row.shadows]


def _cue(cue: Cue, effect: str, row: Row) -> Json:
    return {
        "name": cue.name,
        "event": cue.event,
        "effect": effect,
        "matched": _marks(cue.matched, row),
        "text": _shown(cue.text, row),
        "because": _shown(cue.because),
    }


def _row(row: Row) -> Json:
    """Empty fields are left out, as a page may hold a hundred thousand rows."""
    optional = {
        "text": _shown(row.text, row),
        "failed": row.failed,
        "letGo": [_shown(reason) for reason in row.let_go],
        "cues": [_cue(cue, effect, row) for cue, effect in _cues(row)],
        "arguments": [[_shown(name), _shown(text, row)] for name, text in row.arguments.items()],
    }
    found: Json = {name: value for name, value in optional.items() if value}
    found |= {"step": row.step, "kind": row.kind, "title": _heading(row)}
    if row.output is not None:
        found["output"] = _shown(_COLOUR_CODE.sub("", row.output), row)
    if row.plan is not None:
        found["plan"] = [
            {"content": _shown(item["content"]), "status": item["status"]} for item in row.plan
        ]
    return found
