"""A rule fires: it is marked, and its text gets the values of the event."""

from __future__ import annotations

from cuecard.core import trials
from cuecard.core.matching import pacing, values
from cuecard.core.state import Firing
from cuecard.core.testing.fields import test_command
from cuecard.core.text import defuse, inert, inert_lines, tagged, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from cuecard.core.matching.judge import Judgement
    from cuecard.core.matching.match import Match
    from cuecard.core.matching.rules import Rule
    from cuecard.core.scene import Scene

OUTPUT_CHARS = 3000
_MATCHED_PIECES = 8


def fire(scene: Scene, judgements: Iterable[Judgement]) -> list[Firing]:
    firings: list[Firing] = []
    for judgement in judgements:
        rule = judgement.rule
        for match in judgement.matches:
            times_fired = pacing.mark(scene.state, rule, match)
            if trials.withhold(scene, rule, match.event):
                continue
            firing = _firing(rule, match, match.count if rule.when else times_fired)
            if rule.write:
                firing.text = _written(scene, rule, match)
            if firing.text or not rule.write:
                firings = merged(firings, [firing])
    return firings


def merged(earlier: Iterable[Firing], later: Iterable[Firing]) -> list[Firing]:
    """Both, without those that would only say the same again."""
    distinct: dict[object, Firing] = {}
    for firing in (*earlier, *later):
        distinct.setdefault((firing.rule, firing.text, *firing.values.items()), firing)
    return list(distinct.values())


def _firing(rule: Rule, match: Match, count: int) -> Firing:
    event = match.event
    paths = match.paths()
    first_path = paths[0] if paths else ""
    known: dict[str, object] = {
        "file_path": first_path,
        "files": ", ".join(paths),
        "tool_name": event.tool,
        "command": event.command,
        "count": count,
        **match.binding,
        **match.values,
    }
    if event.signal:
        pairs = [f"{name}={value}" for name, value in event.args.items() if name != "signal"]
        known |= {"values": ", ".join(pairs) or "none", "signal": event.signal, **event.args}
        if paths:
            known["files"] = ", ".join(paths)

    filled = {}
    for name in rule.uses:
        if name == "output" and rule.run:
            filled[name] = inert_lines(match.output, OUTPUT_CHARS)
        elif name in known:
            filled[name] = inert(known[name])
        elif name == "test_command":
            filled[name] = inert(test_command(match))
        elif name.startswith(values.PREFIXES):
            filled[name] = inert(values.shown(name, event))

    subject = " ".join(filter(None, (event.name, event.signal or event.tool, first_path)))
    firing = Firing(rule.id, event.name, inert(subject, 120), filled, _because(rule, match))
    firing.matched = match.pieces()[:_MATCHED_PIECES]
    return firing


def _because(rule: Rule, match: Match) -> str:
    parts = [str(match.condition)]
    parts += [f"seen {clause}" for clause in rule.when]
    parts += [f"not seen {clause}" for clause in rule.unless]
    if rule.run:
        parts.append(f"`{' '.join(rule.run)}` failed")
    return "; ".join(parts)[:600]


def _written(scene: Scene, rule: Rule, match: Match) -> str:
    """The text from a reminder's function. It may quote a customer, so it cannot forge our tags."""
    assert rule.write
    try:
        text = text_of(rule.write(match.event)).strip()
    except Exception as error:
        scene.rule_failed(rule, f"its text raised {error!r}", error)
        return ""
    return tagged(defuse(text)) if text else ""
