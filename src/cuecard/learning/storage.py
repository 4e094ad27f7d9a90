"""What `learn` has stored: its reminder files, and the record of passages beside them.

The team's is in the project's `.cuecard/`. A person's own is outside the repository.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from cuecard.learning.drafts import Draft, is_untouched, stamped, text_digest
from cuecard.learning.passages import CODE_SPAN, Passage
from cuecard.loading import reminder as reminders
from cuecard.loading import saving
from cuecard.loading.problems import Problem
from cuecard.loading.textfiles import read_text

FOLDER, RECORD = Path("reminders", "learned"), Path("learned.jsonl")
FORMAT = 1
_RECORD_BYTES = 64 * 1024 * 1024
# Why a file is kept as it is.
OFF, EDITED, HIDDEN, NO_PASSAGE = "switched off", "edited", "out of sight", "kept from 1.1"
# An entry of a file's `learned` field. The digest is a passage's id. With release 1.1 it was that
# of the lines, and "imported docs/db.md" marked a file that counted only while it was imported.
_ORIGIN = re.compile(r"(?P<source>[^\0\n]+):(?P<first>\d+)(?:-(?P<last>\d+))? (?P<digest>\w{8})")
_PAUSE = "shadow: true  # its rule has changed, so it is silent until that is learned again\n"
_IN_NO_PATH = re.compile(r"[\0\ud800-\udc7f\udd00-\udfff]")
_ALIKE = 0.4  # the share of their letter triples that two wordings of one rule have in common
_SAME_LINE = 0.15  # is added to it


@dataclass
class Entry:
    """What the record says of one passage. With no `skip` and no reminder, that is open."""

    source: str
    by: str = ""  # `template` or `agent`
    skip: str = ""  # why it has no reminder
    was: list[str] = field(default_factory=list)  # the reminders of its earlier wording


class LearnedFile:
    def __init__(self, path: Path, text: str, draft: Draft | None = None) -> None:
        self.path, self.text = path, text
        self.draft = draft  # where this run has written it
        self.replaces: list[LearnedFile] = []  # likewise
        self.reminder, _ = reminders.parse(text, str(path))
        self.learned: list[str] = self.reminder.fields.get("learned", []) if self.reminder else []
        self.origins = [found for entry in self.learned if (found := _ORIGIN.fullmatch(entry))]
        self.name = self.reminder.name if self.reminder else path.stem
        self.ids: list[str] = []  # of the passages that it comes from, as far as they still stand
        self.is_stale = False  # one of them has changed or gone
        self.kept = ""  # why `learn` leaves it as it is
        if self.reminder and not self.reminder.enabled:
            self.kept = OFF
        elif path.is_symlink() or self.name != path.stem or not is_untouched(text):
            self.kept = EDITED

    def quoted(self) -> list[str]:
        text = self.reminder.text if self.reminder else ""
        return re.findall(r"(?m)^> (.+) \(.+:\d+\)$", text)

    @property
    def is_paused(self) -> bool:
        return _PAUSE in self.text

    def pause(self, paused: bool) -> None:
        text = self.text.replace(_PAUSE, "")
        if paused:
            text = text.replace("\nlearned: [", f"\n{_PAUSE}learned: [", 1)
        self.text = stamped(text)

    def cite(self, old: str, new: str) -> None:
        """Its source has another name now."""
        if not self.kept:
            cited = re.sub(rf"""(?<=[("]){re.escape(old)}(?=:\d)""", lambda _: new, self.text)
            self.text = stamped(cited)

    def rewording(self, candidates: Sequence[Passage]) -> Passage | None:
        """The one that most likely holds its rule now."""
        quotes = self.quoted()
        places = {f"{origin['source']}:{origin['first']}" for origin in self.origins}
        spans = [span.strip("`") for span in CODE_SPAN.findall(" ".join(quotes))]

        def likeness(passage: Passage) -> float:
            in_common = max((_overlap(words, passage.text) for words in quotes), default=0)
            return in_common + _SAME_LINE * (passage.place in places)

        if self.kept and spans:  # a wrong guess would keep another rule switched off
            candidates = [one for one in candidates if any(span in one.text for span in spans)]
        closest = max(candidates, key=likeness, default=None)
        return closest if closest and likeness(closest) >= _ALIKE else None


def _overlap(one: str, other: str) -> float:
    """By letter triples, which serve in any language."""
    mine, theirs = (
        {text[at : at + 3] for at in range(len(text) - 2)} for text in (one.lower(), other.lower())
    )
    return len(mine & theirs) / max(min(len(mine), len(theirs)), 1)


def lines_of(origin: re.Match[str], text: str) -> range:
    """Where its rule stands now. Release 1.1 gave the digest of some lines in place of an id."""
    lines = text.split("\n")
    length = int(origin["last"] or origin["first"]) - int(origin["first"]) + 1
    for at in range(len(lines)):
        if text_digest(" ".join(lines[at : at + length])) == origin["digest"]:
            return range(at + 1, at + 1 + length)
    return range(0)


def at_lines(origin: re.Match[str], passages: Sequence[Passage]) -> list[Passage]:
    inside = [passage for passage in passages if passage.source.name == origin["source"]]
    lines = lines_of(origin, inside[0].source.text) if inside else range(0)
    return [one for one in inside if one.line < lines.stop and one.last_line >= lines.start]


class Storage:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.named: list[str] = []  # the files that were named to `learn`, and are read again
        self.tools: dict[str, str] = {}  # for each policy, the file that lists its tools
        self.entries: dict[str, Entry] = {}  # by the passage's id
        self.record = folder / RECORD
        # Each file's text as it was before this run, and as this run last read or wrote it.
        self._stored = {
            path: text_if_readable(path) for path in sorted((folder / FOLDER).glob("*.md"))
        }
        self._saved = dict(self._stored)
        self.files = [LearnedFile(path, text) for path, text in self._stored.items()]
        if self.record.is_file():
            lines = read_text(str(self.record), _RECORD_BYTES).split("\n")
            for number, line in enumerate(lines, 1):
                if line.strip() and (cause := self._read(line)):
                    raise Problem(str(self.record), number, cause)

    def changes(self) -> dict[Path, str]:
        """For each reminder file: `new`, `updated`, `unchanged` or `removed`."""
        changes = dict.fromkeys(self._stored, "removed")
        for file in self.files:
            stored = self._stored.get(file.path)
            is_same = stored == file.text
            changes[file.path] = "new" if stored is None else "unchanged" if is_same else "updated"
        return changes

    def save(self) -> None:
        """The record comes last, so that a run which is cut off leaves its passages open."""
        wanted = {file.path: file.text for file in self.files}
        for path in [*self._saved.keys() - wanted.keys(), *wanted]:
            now = text_if_readable(path)
            if now not in ("", self._saved.get(path)):
                continue  # a person has edited it while the agent was at work
            if path not in wanted:
                path.unlink(missing_ok=True)
            elif wanted[path] != now:
                saving.save(path, wanted[path])
        self._saved = wanted
        is_needed = self.entries or self.named or self.tools or self.record.is_file()
        if is_needed and self._record() != text_if_readable(self.record):
            saving.save(self.record, self._record())

    def _record(self) -> str:
        """One passage a line, in a fixed order, so that git can merge two people's runs."""
        tools = {"tools": dict(sorted(self.tools.items()))} if self.tools else {}
        lines: list[object] = [{"format": FORMAT, "files": sorted(self.named)} | tools]
        for id, entry in sorted(self.entries.items()):
            lines.append({"id": id} | {key: value for key, value in asdict(entry).items() if value})
        return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)

    def _read(self, line: str) -> str:
        """Take in a line of the record, or say what is wrong with it."""
        try:
            fields = {"files": [], "tools": {}, "by": "", "skip": "", "was": []} | json.loads(line)
        except (ValueError, TypeError, RecursionError):
            fields = {}
        match fields:
            case {"format": int(format)} if format != FORMAT:
                return "it is in a newer format; upgrade cuecard"
            case {"format": _, "files": [*files], "tools": dict(tools)}:
                if _are_texts(*files, *tools, *tools.values()):
                    self.named += files
                    self.tools |= tools
                    return ""
            case {"id": id, "source": source, "by": by, "skip": skip, "was": [*was]}:
                if _are_texts(id, source, by, skip, *was):
                    if by or id not in self.entries:  # of both sides of a merge, the settled one
                        self.entries[id] = Entry(source, by, skip, was)
                    return ""
        advice = "after a merge, keep both sides' lines and remove the markers"
        return f"this is no line of the record; {advice}"


def _are_texts(*values: object) -> bool:
    return all(isinstance(one, str) and not _IN_NO_PATH.search(one) for one in values)


def text_if_readable(path: Path) -> str:
    try:
        return read_text(str(path))
    except Problem:
        return ""
