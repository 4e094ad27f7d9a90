"""What a Claude model can take, told from its name."""

import re

# The first version of each line with a feature. An allow-list: Sonnet 5 takes a system message in
# mid-conversation and ignores it.
_SYSTEM_TURNS = {
    "opus": (4, 8),
    "fable": (5, 0),
    "mythos": (5, 0),
    "sonnet": (5, 5),
    "haiku": (5, 5),
}
_BOUND_THINKING = {
    "opus": (5, 5),
    "fable": (5, 1),
    "mythos": (5, 1),
    "sonnet": (5, 5),
    "haiku": (5, 5),
}


_VERSION = re.compile(r"(opus|fable|mythos|sonnet|haiku)-(\d{1,2})(?!\d)(?:[-.](\d{1,2})(?!\d))?")


def _has(feature: dict[str, tuple[int, int]], model: str) -> bool:
    found = _VERSION.search(model)
    if not found:
        return False
    line, major, minor = found.groups()
    return (int(major), int(minor or 0)) >= feature[line]


def takes_system_turns(model: str) -> bool:
    """Whether the model heeds a system message in mid-conversation."""
    return _has(_SYSTEM_TURNS, model)


def binds_thinking(model: str) -> bool:
    """Whether the model's signed reasoning is voided when an earlier message changes."""
    return _has(_BOUND_THINKING, model)
