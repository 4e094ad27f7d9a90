"""What `learn` has stored: its reminder files, and the record of passages beside them.

The team's storage is the project's `.cuecard/`. A person's own is outside the repository.
"""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

from cuecard.learning.drafts import Draft, is_untouched, stamped
from cuecard.loading import reminder as reminders
from cuecard.loading import saving
from cuecard.loading.problems import Problem
from cuecard.loading.textfiles import decode, read_text

FOLDER, RECORD = Path("reminders", "learned"), Path("learned.jsonl")
FORMAT = 1
OFF, EDITED, HIDDEN = "switched off", "edited", "out of sight"  # why a file is kept as it is
# An entry of a file's `learned` field. The digest is a passage's id. With release 1.1 it was that
# of the lines, and "imported docs/db.md" marked a file that counted only while it was imported.
_ORIGIN = re.compile(r"(?P<source>.+):(?P<first>\d+)(?:-(?P<last>\d+))? (?P<digest>\w{8})")
_PAUSE = "shadow: true  # its rule has changed, so it is silent until that is learned again\n"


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


class Storage:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.named: list[str] = []  # the files that were named to `learn`, and are read again
        self.tools: dict[str, str] = {}  # for each policy, the file that lists its tools
        self.entries: dict[str, Entry] = {}  # by the passage's id
        self._stored: dict[Path, str] = {}  # as it was before this run
        self.files = [self._read(path) for path in sorted((folder / FOLDER).glob("*.md"))]
        if (folder / RECORD).is_file():
            self._read_record(folder / RECORD)
        self._saved = dict(self._stored)  # as this run last read or wrote it

    def changes(self) -> dict[Path, str]:
        """For each reminder file: `new`, `updated`, `unchanged` or `removed`."""
        changes = {path: "removed" for path in self._stored if path.suffix == ".md"}
        for file in self.files:
            stored = self._stored.get(file.path)
            is_same = stored == file.text
            changes[file.path] = "new" if stored is None else "unchanged" if is_same else "updated"
        return changes

    def save(self) -> None:
        """The record comes last, so that a run which is cut off leaves its passages open."""
        wanted = {file.path: file.text for file in self.files}
        if self.entries or self.named or self.tools or self.folder / RECORD in self._stored:
            wanted[self.folder / RECORD] = self._record()
        for path in [*self._saved.keys() - wanted.keys(), *wanted]:
            now = _text_or_nothing(path)
            if path.suffix == ".md" and now not in ("", self._saved.get(path)):
                continue  # a person has edited it while the agent was at work
            if path not in wanted:
                path.unlink(missing_ok=True)
            elif wanted[path] != now:
                saving.save(path, wanted[path])
        self._saved = wanted

    def _read(self, path: Path) -> LearnedFile:
        self._stored[path] = _text_or_nothing(path)
        return LearnedFile(path, self._stored[path])

    def _record(self) -> str:
        """One passage a line, in a fixed order, so that git can merge two people's runs."""
        tools = {"tools": dict(sorted(self.tools.items()))} if self.tools else {}
        lines: list[object] = [{"format": FORMAT, "files": sorted(self.named)} | tools]
        for id, entry in sorted(self.entries.items()):
            lines.append({"id": id} | {key: value for key, value in asdict(entry).items() if value})
        return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)

    def _read_record(self, path: Path) -> None:
        text = self._stored[path] = decode(path.read_bytes(), str(path))
        for number, line in enumerate(text.split("\n"), 1):
            try:
                self._take(json.loads(line) if line.strip() else {"format": FORMAT})
            except (ValueError, RecursionError):
                advice = "after a merge, keep both sides' lines and remove the markers"
                raise Problem(
                    str(path), number, f"this is no line of the record; {advice}"
                ) from None
            except NotImplementedError:
                raise Problem(
                    str(path), number, "it is in a newer format; upgrade cuecard"
                ) from None

    def _take(self, line: object) -> None:
        match line:
            case {"format": int(format)} if format != FORMAT:
                raise NotImplementedError
            case {"format": _, **rest}:
                self.named += _texts(rest.get("files", []))
                if not isinstance(tools := rest.get("tools", {}), dict):
                    raise ValueError
                self.tools |= zip(tools, _texts(list(tools.values())), strict=True)
            case {"id": str(id), "source": str(source), **rest}:
                by, skip = _texts([rest.get("by", ""), rest.get("skip", "")])
                if by or id not in self.entries:  # of both sides of a merge, the settled one
                    self.entries[id] = Entry(source, by, skip, _texts(rest.get("was", [])))
            case _:
                raise ValueError


def _texts(value: object) -> list[str]:
    if not (isinstance(value, list) and all(isinstance(one, str) for one in value)):
        raise ValueError
    return value


def _text_or_nothing(path: Path) -> str:
    try:
        return read_text(str(path))
    except Problem:
        return ""
