"""A reminder as its author wrote it: in a file, or in Python."""

import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any

from cuecard.core.cues import BUDGET
from cuecard.core.events import Event
from cuecard.core.text import size
from cuecard.loading import frontmatter
from cuecard.loading.fields import HARMLESS, validate
from cuecard.loading.problems import Problem
from cuecard.loading.shapes import Findings, plain_key
from cuecard.loading.textfiles import decode, read_text, with_plain_line_ends

_TAG_BYTES = 40  # the tag around a text counts towards its size


class Reminder:
    """A reminder defined in Python. It takes the fields of a file; a bad one raises `ValueError`.

    `predicate` must also hold for it to fire. Without `triggers` it is asked after every
    successful call. It can run more than once for an event, so it should have no side effects.
    The same goes for `text` where it is a function of the event; an empty result gives no cue.
    """

    source = "<python>"
    text_line = 1
    in_code = True  # written by the program's author, and not read from a file or a database
    write: Callable[[Event], object] | None = None
    _warnings: Sequence[Problem] = ()  # about the text that `parse` was given

    def __init__(
        self,
        name: str,
        text: str | Callable[[Event], object],
        triggers: list[dict[str, Any]] | dict[str, Any] | None = None,
        *,
        predicate: Callable[[Event], object] | None = None,
        **fields: Any,
    ) -> None:
        if triggers is not None or predicate:
            fields["triggers"] = [{}] if triggers is None else triggers
        findings = Findings()
        self.fields = validate({"name": name, **fields}, findings)
        self.text = "" if callable(text) else text.strip()
        self.write = text if callable(text) else None
        self.predicate = predicate
        self.document = frontmatter.Document()
        if not (self.text or self.write) and self.enabled:
            findings.add((), "the text is empty")
        for role, function in (("predicate", predicate), ("text", self.write)):
            if inspect.iscoroutinefunction(function):
                advice = "look things up first, and pass them as the session's context"
                findings.add((), f"the {role} cannot be async; {advice}")
        if findings.found:
            raise ValueError(f"reminder {name!r}: {findings}")

    @classmethod
    def parse(cls, markdown: str | bytes, source: str = "<text>") -> "Reminder":
        """From the text of a reminder file, such as a database's row. Its `run` is never run.

        A mistake raises `ValueError`, which names `source`, the line and the cause.
        """
        data = markdown.encode("utf-8", "replace") if isinstance(markdown, str) else markdown
        try:
            reminder, problems = parse(with_plain_line_ends(decode(data, source)), source)
        except Problem as problem:
            reminder, problems = None, [problem]
        errors = [str(problem) for problem in problems if problem.severity == "error"]
        if errors or reminder is None:
            raise ValueError("; ".join(errors))
        reminder._warnings = problems
        return reminder

    @property
    def name(self) -> str:
        return str(self.fields["name"])

    @property
    def enabled(self) -> bool:
        return bool(self.fields.get("enabled", True))

    @property
    def learned_from(self) -> tuple[str, int] | None:
        """The instruction file and the line at which its rule stood, if it was learned."""
        found = re.match(r"(.+):(\d+)[- ]", next(iter(self.fields.get("learned", ())), ""))
        return (found[1], int(found[2])) if found else None

    def line(self, *path: str | int) -> int:
        """Where a field is in the file, however its keys are spelt."""
        lines = {
            tuple(plain_key(part) if isinstance(part, str) else part for part in at): line
            for at, line in self.document.lines.items()
        }
        return frontmatter.Document(lines=lines).line(path)

    def __repr__(self) -> str:
        return f"Reminder({self.name!r})"


def read(path: str) -> tuple[Reminder | None, list[Problem]]:
    try:
        return parse(read_text(path), path)
    except Problem as problem:
        return None, [problem]


def parse(text: str, path: str) -> tuple[Reminder | None, list[Problem]]:
    """The reminder, unless a mistake could make it fire wrongly, and all that is wrong."""
    parts = frontmatter.split(text)
    if parts is None:
        if text.lstrip().startswith("---"):
            cause = "the front matter has no closing `---` line; add one above the reminder's text"
        else:
            cause = "the front matter is missing; start with a `---` line"
        return None, [Problem(path, 1, cause)]
    body, body_line = parts.body, parts.body_line
    try:
        document = frontmatter.parse(parts.front, path, parts.front_line)
    except Problem as problem:
        return None, [problem]
    findings = Findings()
    fields = validate(document.data, findings)
    for at in document.repeated:
        findings.add(at, f"'{at[-1]}' is given twice; the last one counts", "warning")
    found = findings.found
    problems = [Problem(path, document.line(one.at), one.cause, one.severity) for one in found]
    broken = {one.key for one in found if one.severity == "error"}
    if fields and not body and fields.get("enabled", True):
        cause = "there is no text after the front matter; write what the model is to read there"
        problems.append(Problem(path, body_line, cause))
        broken.add("")
    if size(body) > BUDGET - _TAG_BYTES:
        cause = f"the text is cut to {BUDGET:,} bytes, the limit for one event; shorten it"
        problems.append(Problem(path, body_line, cause, "warning"))
    if broken.difference(HARMLESS):
        return None, problems
    reminder = Reminder.__new__(Reminder)
    reminder.fields = {name: value for name, value in fields.items() if name not in broken}
    reminder.text, reminder.predicate, reminder.document = body, None, document
    reminder.source, reminder.text_line = path, body_line
    reminder.in_code = False
    return reminder, problems
