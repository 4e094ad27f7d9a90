"""A firing is a rule that has matched. A cue is its text, ready for the model."""

from __future__ import annotations

from cuecard.core.text import fill, outer_tag, shorten, size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from cuecard.core.rules import Rule

BUDGET = 8000  # bytes an event


class Firing:
    """A rule that has fired, and whose cue is not delivered yet."""

    __slots__ = ("because", "event", "matched", "reason", "rule", "text", "values")

    def __init__(
        self,
        rule: str,
        event: str,
        reason: str,
        values: dict[str, str],
        because: str = "",
        text: str = "",
    ) -> None:
        self.rule = rule  # its id
        self.event = event
        self.reason = reason
        self.values = values
        self.because = because
        self.text = text  # only where a function wrote it
        self.matched: Sequence[str] = ()  # never stored, as it may be a secret


class Cue:
    """What the model is shown, and why.

    Attributes:
        name: the reminder's.
        text: the words for the model.
        event: what fired it.
        source: the reminder's file.
        session: the session's id.
        action: before a call, `hold`, `ask` or `deny`. Otherwise empty.
        reason: the event in a few words, such as `after_tool Edit app.py`.
        because: the trigger and the history that matched, in words.
        matched: the pieces of the call that matched. Empty for a cue that had to wait.
    """

    __slots__ = (
        "action",
        "because",
        "event",
        "has_values",
        "matched",
        "name",
        "reason",
        "session",
        "shows_plan",
        "source",
        "text",
    )

    def __init__(
        self,
        rule: Rule,
        firing: Firing,
        live_values: Mapping[str, str],
        session: str = "",
        action: str = "",
    ) -> None:
        self.name = rule.name
        self.source = rule.source
        self.session = session
        self.action = action
        self.event = firing.event
        self.reason = firing.reason
        self.because = firing.because
        self.matched = list(firing.matched)
        self.shows_plan = rule.is_live  # under its public name
        values = {**firing.values, **live_values}
        self.has_values = bool(values or firing.text)
        self.text = _fitted(firing.text or fill(rule.template, values))

    def __repr__(self) -> str:
        return f"Cue({self.name!r}, {self.text!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cue) and (self.name, self.text) == (other.name, other.text)

    def __hash__(self) -> int:
        return hash((self.name, self.text))


def render(cues: Iterable[Cue]) -> str:
    """The cues as one text, empty when there is nothing to say."""
    return "\n\n".join([cue.text for cue in cues])


def _fitted(text: str) -> str:
    if size(text) <= BUDGET:
        return text
    tag = outer_tag(text)
    closing = f"\n</{tag}>" if tag else ""
    return shorten(text, BUDGET - size(closing)) + closing
