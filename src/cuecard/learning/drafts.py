"""A reminder that is being learned, and the text of its file."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import yaml

from cuecard.core.text import defuse, placeholders, printable, secure_digest
from cuecard.core.values import PREFIXES
from cuecard.evidence.examples import failed_examples
from cuecard.evidence.schemas import Tool, misnamed
from cuecard.learning.passages import Passage
from cuecard.loading.assemble import Assembly
from cuecard.loading.compile import VALUES, compiled
from cuecard.loading.lint import lint
from cuecard.loading.raising import AFTERWARDS, HELD
from cuecard.loading.reminder import parse

Fields = dict[str, Any]
_LONGEST_NAME = 48
ONCE_A_SESSION = "triggers: [{event: start}, {event: prompt}]\nonce: true\n"
_CHECKSUM = re.compile(r"(?<=checksum )\w{8}(?=\]\n---\n)")
_BLANK = "0" * 8


@dataclass
class Draft:
    name: str
    front: str  # its other fields, as YAML
    advice: str  # what to do, which follows the rule's own words
    quotes: list[tuple[Passage, str]] = field(default_factory=list)  # the first passage owns it

    @classmethod
    def of(cls, name: str, advice: str, fires: object, silent: object, **fields: Any) -> "Draft":
        """`fires` and `silent` are its two examples."""
        fields["examples"] = {"fires": [fires], "silent": [silent]}
        plain = json.loads(json.dumps(fields))  # an object that stands twice would be an alias
        front = yaml.safe_dump(
            plain, width=200, default_flow_style=None, sort_keys=False, allow_unicode=True
        )
        return cls(slug(name), front, advice)

    def as_note(self, why: str) -> "Draft":
        front = f"{without_key('action', self.front)}action: note  # as a hold, {why}\n"
        return replace(self, front=front, advice=AFTERWARDS if self.quotes else self.advice)

    def text(self) -> str:
        front = f"name: {self.name}\n{self.front}"
        passages = dict.fromkeys(passage for passage, _ in self.quotes)
        origins = [json.dumps(f"{one.place} {one.id}", ensure_ascii=False) for one in passages]
        learned = f"learned: [{', '.join([*origins, f'checksum {_BLANK}'])}]\n"
        lines = [_inert(f"> {words} ({passage.place})") for passage, words in self.quotes]
        held = [HELD] if _holds(front) and HELD not in self.advice else []
        lines = (
            [_opening(passage) for passage, _ in self.quotes[:1]]
            + lines
            + [" ".join([*held, self.advice])]
        )
        cue = "\n".join(printable(line, len(line)) for line in "\n".join(lines).split("\n"))
        return stamped(f"---\n{front}{learned}---\n{defuse(cue).strip()}\n")

    def faults(self, assembly: Assembly, project: str, tools: Sequence[Tool] = ()) -> Iterator[str]:
        """What `cuecard check --strict` would report."""
        text = self.text()
        reminder, problems = parse(text, self.name)
        if reminder and not problems:
            problems += misnamed(reminder, tools, assembly.patterns) if tools else ()
            problems += lint(reminder, compiled(reminder, assembly.patterns), assembly.patterns)
            problems += failed_examples(reminder, assembly, project)
        lines = text.split("\n")
        for problem in problems:
            yield f"{problem.cause} (at `{lines[min(problem.line, len(lines)) - 1].strip()[:160]}`)"


def _opening(passage: Passage) -> str:
    if passage.is_remembered:
        return "The user asked you to remember:"
    return "The policy says:" if passage.source.tools else "The project's instructions say:"


def _holds(front: str) -> bool:
    reminder, _ = parse(f"---\n{front}---\n-", "")
    if not (reminder and "triggers" in reminder.fields):
        return False
    rule = compiled(reminder, {})
    return rule.interrupts and all(trigger.event == "before_tool" for trigger in rule.triggers)


def _inert(quote: str) -> str:
    """The same words, unable to act as one of a reminder's values."""
    for name in placeholders(quote):
        if name in VALUES or name.startswith(PREFIXES):
            quote = quote.replace("${" + name + "}", "$ {" + name + "}")
    return quote


def slug(words: str) -> str:
    name = re.sub(r"[^a-z0-9]+", "-", words.lower()).strip("-")
    if len(name) <= _LONGEST_NAME:
        return name
    return name[: _LONGEST_NAME + 1].rpartition("-")[0] or name[:_LONGEST_NAME]


def without_key(key: str, front: str) -> str:
    """Front matter without one of its keys, and without the indented lines of its value."""
    return re.sub(rf"(?im)^[\"']?{key}[\"']? *:.*\n(?:[ -].*\n)*", "", front)


def text_digest(text: str) -> str:
    return secure_digest(" ".join(text.split()))[:8]


def stamped(text: str) -> str:
    """With the checksum that shows whether a person has edited the file. White space is no edit."""
    blank = _CHECKSUM.sub(_BLANK, text, count=1)
    return _CHECKSUM.sub(text_digest(blank), blank, count=1)


def is_untouched(text: str) -> bool:
    return bool(_CHECKSUM.search(text)) and stamped(text) == text
