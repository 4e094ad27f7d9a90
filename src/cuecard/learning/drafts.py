"""A reminder that is being learned, before it has its text."""

import re
from dataclasses import dataclass, field
from typing import Any

from cuecard.learning.vocabulary import Fields, Target

Example = list[Fields]  # events, of which the last is judged
BEFORE = {"event": "before_tool"}
OUTSIDE = {"folder": "/*"}  # of the project, since the folders inside it are relative
STOP = {"event": "stop"}
# An edit that makes an earlier run of a check stale.
CODE_EDIT = {"kind": "edit", "path_pattern": "./*", "exclude_path": "*.{md,mdx,rst,txt}"}
_LONGEST_NAME = 48


@dataclass
class Draft:
    name: str
    triggers: list[Fields]
    fires: Example
    silent: Example
    when: list[Fields] = field(default_factory=list)
    unless: list[Fields] = field(default_factory=list)
    # Whether a firing shows that the rule is broken. If not, it is advice, and is given once.
    shows_break: bool = True
    once: bool = False  # although it shows a break
    # The times at which the rule can be kept or broken, if there are more than the triggers match.
    occasions: list[Fields] = field(default_factory=list)
    # Whether it is about a change as a whole, so that a subfolder's applies once that was edited.
    about_the_change: bool = False
    is_for_every_call: bool = False  # each of its calls is an occasion, whatever was edited
    remark: str = ""  # said after the rule's own words
    step: str = ""  # what the rule asks to be done, such as "run `make lint`"
    step_command: str = ""  # if that is to run one
    summary: str = ""  # for the table of breaks, where the rule's sentence does not tell it apart
    quoted_line: str = ""  # of the code block below the rule


def slug(*words: str) -> str:
    name = re.sub(r"[^a-z0-9]+", "-", " ".join(words).lower()).strip("-")
    if len(name) <= _LONGEST_NAME:
        return name
    whole_words = name[: _LONGEST_NAME + 1].rpartition("-")[0]
    return whole_words or name[:_LONGEST_NAME]


def before(triggers: list[Fields]) -> list[Fields]:
    return [BEFORE | trigger for trigger in triggers]


def only_mentioned(example: Fields) -> Example:
    """The same words, where they do nothing."""
    if "command" in example:
        quoted = example["command"].replace("'", "").replace('"', "")
        return [BEFORE | {"command": f'echo "{quoted}"'}]
    return [BEFORE | {"kind": "read", "path": example["path"]}]


def held(name: str, target: Target, is_firm: bool) -> Draft:
    """A reminder that holds the target's calls."""
    fires, silent = [BEFORE | target.example], only_mentioned(target.example)
    return Draft(name, before(target.triggers), fires, silent, shows_break=is_firm)


def any_of(targets: list[Target]) -> Target:
    """One target for several. Triggers that differ only in their one field become a list."""
    triggers: list[Fields] = []
    for trigger in (trigger for target in targets for trigger in target.triggers):
        alike = next((t for t in triggers if len(t) == 1 and t.keys() == trigger.keys()), None)
        if alike:
            (name,) = trigger
            values = dict.fromkeys([*listed(alike[name]), *listed(trigger[name])])
            alike[name] = one_or_all(list(values))
        elif trigger not in triggers:
            triggers.append(dict(trigger))
    return Target(targets[0].name, triggers, targets[0].example)


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def one_or_all(values: list[Any]) -> Any:
    """A list of one is written without its brackets."""
    return values[0] if len(values) == 1 else values
