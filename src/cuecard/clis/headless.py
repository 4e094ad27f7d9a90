"""What a host's headless part provides: how to ask it one thing, so that it can only read.

The host starts in an empty folder, never in the project, so it loads none of the project's
settings. The prompt is its standard input, and it prints JSON.
"""

from dataclasses import dataclass, field
from typing import Any

Record = dict[str, Any]


@dataclass
class Launch:
    arguments: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    files: dict[str, Record] = field(default_factory=dict)  # JSON, for the empty folder
    can_read: bool = True
    expands_mentions: bool = False  # it rewrites `@word`, and attaches the files that match


@dataclass
class Outcome:
    """A host's `note(outcome, record)` fills it in, from each record that the host prints."""

    text: str = ""
    tokens: int = 0
    error: str = ""
