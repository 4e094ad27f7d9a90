"""For those who write an adapter: see docs/python.md."""

from cuecard.follow.follower import (
    Due,
    Follower,
    Options,
    Verdict,
    is_marked,
    todo_text,
    without_cues,
)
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

Courier = Follower  # its released name, for hosts that show no history
