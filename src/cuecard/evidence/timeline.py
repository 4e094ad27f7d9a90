"""What happened in a replayed session, event by event."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

from cuecard.core.cues import Cue

Kind = Literal["start", "prompt", "call", "stop", "compact"]


@dataclass(slots=True)
class Row:
    """One event. Its long texts are cut around what matched."""

    step: int  # the tool calls so far, this one included
    kind: Kind
    title: str  # a call's tool
    text: str = ""  # the prompt, the answer, or a call's command, paths or arguments
    cues: list[Cue] = field(default_factory=list)
    arguments: dict[str, str] = field(default_factory=dict)
    output: str | None = None  # None: the transcript has no result
    failed: bool = False
    plan: list[dict[str, Any]] | None = None  # the items, where this call changed them
    let_go: list[str] = field(default_factory=list)  # why a stop was not sent back
    shadows: list[tuple[Cue, bool]] = field(default_factory=list)  # see `Update.shadowed`
    by_subagent: bool = False

    def effect_of(self, cue: Cue) -> str:
        """`hold`, `ask`, `deny`, `back` for a send-back, or nothing if it is only shown."""
        return "back" if self.kind == cue.event == "stop" else cue.action

    def is_interrupted_by(self, cue: Cue) -> bool:
        return self.effect_of(cue) in ("hold", "ask", "deny", "back")


@dataclass
class Replay:
    file: str
    format: str
    number: int | None = None  # from 1, in a file that holds several runs
    project: str = ""
    tool_calls: int = 0
    open_todos: int | None = None  # None: there never was a plan
    rows: list[Row] = field(default_factory=list)
    unread: Counter[str] = field(default_factory=Counter)  # activity that was not understood
    has_context: bool = False  # it was given one, which no recording holds
    continues: bool = False  # what it shares with a session that was read before is left out

    def cues(self) -> list[tuple[int, Cue]]:
        """Each cue with its step."""
        return [(row.step, cue) for row in self.rows for cue in row.cues]

    def as_json(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "run": self.number,
            "format": self.format,
            "tool_calls": self.tool_calls,
            "open_todos": self.open_todos,
            "not_understood": dict(self.unread),
            "cues": [
                {
                    "step": row.step,
                    "name": cue.name,
                    "event": cue.event,
                    "text": cue.text,
                    "interrupted": row.is_interrupted_by(cue),
                }
                for row in self.rows
                for cue in row.cues
            ],
        }
