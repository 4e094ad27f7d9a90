"""Split a Markdown file, and read its YAML into plain data that knows its lines.

Scalars stay text (`no` and `1.10` mean what they say); the field that takes one converts it.
"""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import yaml

from cuecard.loading.problems import Problem

Path = tuple[str | int, ...]
MAX_DEPTH = 24
MAX_NODES = 50_000
_FENCED = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$\n?", re.M | re.S)
# YAML reserves these at the start of a value, where globs and pattern sets have them.
_STAND_INS = {"*": "\U000f0001", "@": "\U000f0002"}
_RESTORE = str.maketrans({stand_in: char for char, stand_in in _STAND_INS.items()})
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass
class Document:
    data: Any = None
    lines: dict[Path, int] = field(default_factory=dict)
    repeated: list[Path] = field(default_factory=list)

    def line(self, path: Path) -> int:
        while path and path not in self.lines:
            path = path[:-1]
        return self.lines.get(path, 1)


class Parts(NamedTuple):
    front: str
    front_line: int  # the number of its first line
    body: str
    body_line: int


def split(text: str) -> Parts | None:
    """None if the text has no front matter."""
    stripped = text.lstrip()
    found = _FENCED.match(stripped)
    if not found:
        return None
    body = stripped[found.end() :].lstrip()

    def first_line_of(rest: str) -> int:
        return text.count("\n", 0, len(text) - len(rest)) + 1

    return Parts(found[1], first_line_of(stripped) + 1, body.rstrip(), first_line_of(body))


def parse(source: str, path: str, first_line: int = 1) -> Document:
    builder = _Builder(path, first_line)
    try:
        return builder.build(yaml.parse(_protected(source), Loader=_Loader))
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        if error.context_mark and mark and mark.index >= len(source.rstrip()):
            mark = error.context_mark  # something was left open: say where it began
        number = mark.line if mark else 0
        lines = source.split("\n")
        advice = _advice(str(error.problem), lines[min(number, len(lines) - 1)])
        cause = f"not valid YAML: {error.problem}; {advice}{_lookalike(lines[: number + 1][-2:])}"
        raise Problem(path, first_line + number, cause) from None
    except (yaml.YAMLError, ValueError) as error:
        line = first_line + source.count("\n", 0, getattr(error, "position", 0))
        cause = "not valid YAML: it holds a control character; remove that"
        raise Problem(path, line, cause) from None


def _advice(problem: str, line: str) -> str:
    """What to write instead, from the parser's complaint and the line that it is about."""
    value = line.partition(": ")[2].strip()
    if "escape" in problem or "hexdecimal" in problem:  # as libyaml spells it
        return "put a regex in single quotes"
    if "\t" in line and "cannot start" in problem:
        return "indent with spaces"
    if "mapping values" in problem and ": " in value:
        return "put a value that holds `: ` in quotes"
    if value.startswith(("!", "`", "%")) or (value.startswith("{") and ":" not in value):
        return f"put a value that starts with {value[0]} in quotes"
    return "check the indentation, and that every quote and bracket is closed"


def _lookalike(lines: list[str]) -> str:
    """Pasted text may have spaces and dashes that YAML takes for letters."""
    for char in "".join(lines):
        if not char.isascii() and unicodedata.category(char) in ("Zs", "Pd"):
            return f"; or retype the {unicodedata.name(char).lower()} in this line or the one above"
    return ""


def _protected(source: str) -> str:
    """With a stand-in for each `*` and `@`, except the `*` of a real alias."""
    anchors = set(re.findall(r"(?:^|[\s\[{,])&([\w-]+)(?=\s)", source))

    def protect(found: re.Match[str]) -> str:
        alias = found[1] == "*" and found[2] in anchors
        return found[0] if alias else _STAND_INS[found[1]] + found[2]

    return re.sub(r"([*@])([\w./-]*)", protect, source)


class _Builder:
    """Works from the parser's events, so that depth and aliases can be bounded as they come."""

    def __init__(self, path: str, first_line: int) -> None:
        self.path, self.first_line = path, first_line
        self.document, self.nodes = Document(), 0
        self.anchors: dict[str, tuple[Any, int]] = {}

    def build(self, events: Any) -> Document:
        for event in events:
            if isinstance(event, yaml.NodeEvent):
                self.document.data = self.node(event, events, ())
        return self.document

    def node(self, event: Any, events: Any, at: Path) -> Any:
        line, before = self.first_line + event.start_mark.line, self.nodes
        self.document.lines.setdefault(at, line)
        if isinstance(event, yaml.AliasEvent):
            # It counts as all the values that it repeats, or a small file could grow without end.
            value, weight = self.anchors.get(event.anchor or "", (None, 1))
            self.count(weight, at, line)
            return value
        self.count(1, at, line)
        if event.tag and not event.tag.startswith("tag:yaml.org"):
            raise Problem(self.path, line, "quote a value that starts with `!`")
        if isinstance(event, yaml.ScalarEvent):
            empty = not event.style and event.value in ("", "~", "null")
            value = None if empty else event.value.translate(_RESTORE)
            self.nodes += len(event.value) // 100  # an alias of a long text weighs more
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := next(events), yaml.SequenceEndEvent):
                value.append(self.node(item, events, (*at, len(value))))
        else:
            value = self.mapping(events, at)
        if event.anchor:
            self.anchors[event.anchor] = value, self.nodes - before
        return value

    def count(self, nodes: int, at: Path, line: int) -> None:
        self.nodes += nodes
        if self.nodes > MAX_NODES or len(at) > MAX_DEPTH:
            limits = f"{MAX_NODES:,} values and {MAX_DEPTH} levels"
            raise Problem(self.path, line, f"the front matter is past its limit of {limits}")

    def mapping(self, events: Any, at: Path) -> dict[str, Any]:
        own: dict[str, Any] = {}
        while not isinstance(event := next(events), yaml.MappingEndEvent):
            line = self.first_line + event.start_mark.line
            if not isinstance(event, yaml.ScalarEvent):
                raise Problem(self.path, line, "a key must be a plain word; put `{{…}}` in quotes")
            key = event.value.translate(_RESTORE)
            if key in own:
                self.document.repeated.append((*at, key))
            self.document.lines[*at, key] = line
            own[key] = self.node(next(events), events, (*at, key))
        merged = own.pop("<<") if isinstance(own.get("<<"), dict) else {}
        return {**merged, **own}
