"""What a person typed in recorded sessions, and which of it an agent finds them repeating."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from pathlib import Path

from cuecard.clis.recording import file_of
from cuecard.core.text import printable, secure_digest
from cuecard.evidence.masking import masked
from cuecard.evidence.replay import Replay, Row
from cuecard.learning import briefing, memory
from cuecard.learning.passages import Prompt

FEWEST_SESSIONS = 2
_MAX_CHARS = 90_000  # of all prompts in one brief. The oldest are left out.
_PROMPT_CHARS, _BEFORE_CHARS = 500, 160
_CALLS_BEFORE, _CALLS_IN_A_BRIEF = 8, 2
_DATE = re.compile(rb'"(?:timestamp|startTime)":\s*"(\d{4}-\d\d-\d\d)')


def typed_in(replay: Replay) -> Iterator[Prompt]:
    """Each prompt, with keys masked."""
    day = _date_of(Path(replay.file))
    turn: list[Row] = []
    for row in replay.rows:
        if row.kind == "prompt":
            before = [_line(one) for one in turn[-_CALLS_BEFORE:]]
            words = printable(masked(row.text), _PROMPT_CHARS)
            yield Prompt(day, replay.file, replay.number, row.step, words, before)
            turn = []
        elif row.kind == "stop" or (row.kind == "call" and not row.by_subagent):
            turn.append(row)


def _line(row: Row) -> str:
    what = "The agent stopped" if row.kind == "stop" else row.title + " (failed)" * row.failed
    return printable(f"{what}: {masked(row.text)}", _BEFORE_CHARS)


def _date_of(path: Path) -> str:
    with open(file_of(path), "rb") as file:
        found = _DATE.search(file.read(100_000))
    return found[1].decode() if found else str(date.fromtimestamp(file_of(path).stat().st_mtime))


def by_id(prompts: Iterable[Prompt]) -> dict[str, Prompt]:
    """The latest that fit into a brief, oldest first."""
    found, room = {}, _MAX_CHARS
    for prompt in sorted(prompts, key=lambda prompt: prompt.date)[::-1]:
        room -= len(prompt.words) + sum(map(len, prompt.before[-_CALLS_IN_A_BRIEF:])) + 40
        if room < 0:
            break
        found[secure_digest(f"{Path(prompt.file).name} {prompt.step} {prompt.words}")[:8]] = prompt
    return dict(reversed(found.items()))


def brief(prompts: Mapping[str, Prompt], known: Iterable[str], how: str) -> str:
    """`known` holds the sentences that are remembered already."""
    text = briefing.text_of("corrections.md")
    lines = [f"{text}{how}", "", "## Remembered already", "", *(f"| {one}" for one in known)]
    lines += ["", "## The prompts"]
    sessions: list[tuple[str, int | None]] = []
    for id, prompt in prompts.items():
        if prompt.session not in sessions:
            sessions.append(prompt.session)
            lines += ["", f"Session {len(sessions)}, {prompt.date}"]
        lines += [f"    | {line}" for line in prompt.before[-_CALLS_IN_A_BRIEF:]]
        lines.append(f"[{id}] | {prompt.words}")
    return "\n".join(lines)


def repeated(
    entries: list[dict[str, object]], prompts: Mapping[str, Prompt]
) -> dict[str, list[Prompt]]:
    """The answer's sentences for which it names prompts of enough sessions, the most said first."""
    found = {}
    for entry in entries:
        ids, sentence = entry.get("id"), entry.get("sentence")
        if isinstance(ids, list) and isinstance(sentence, str):
            said = {one.session: one for id, one in prompts.items() if id in ids}
            if len(said) >= FEWEST_SESSIONS and 0 < len(sentence.strip()) <= memory.MAX_CHARS:
                found[memory.as_sentence(sentence)] = list(said.values())
    return dict(sorted(found.items(), key=lambda pair: -len(pair[1])))
