"""For those who write an adapter: see docs/python.md.

A `Courier` holds calls and sends stops back. A `Follower` is a courier that also reads the host's
messages before each request, and says which cues go where.
"""

from cuecard.follow.courier import Courier, Options, Verdict, todo_text
from cuecard.follow.follower import Due, Follower, is_marked, without_cues
from cuecard.follow.formats import Format
from cuecard.follow.history import (
    MARK,
    Call,
    Compaction,
    Edit,
    HostedCall,
    Message,
    Part,
    Prompt,
    Reply,
    Result,
    edited,
    result_text,
)

__all__ = [
    "MARK",
    "Call",
    "Compaction",
    "Courier",
    "Due",
    "Edit",
    "Follower",
    "Format",
    "HostedCall",
    "Message",
    "Options",
    "Part",
    "Prompt",
    "Reply",
    "Result",
    "Verdict",
    "edited",
    "is_marked",
    "result_text",
    "todo_text",
    "without_cues",
]
