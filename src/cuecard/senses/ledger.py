"""The ledger: which uncommitted work is the person's, and where its text is now.

Nothing is inferred about who wrote a file. At each human prompt the uncommitted files are noted and
copied. At each stop the agent's own are noted, with their stamps, so that the next prompt can leave
out those that nobody has touched since. Paths are absolute.
"""

from __future__ import annotations

from cuecard.core.facts import CONFLICTS, IGNORED, NESTED, UNTRACKED
from cuecard.core.globs import any_match
from cuecard.core.matching import binding_of
from cuecard.core.paths import is_under
from cuecard.core.update import Sense, drop, put, stored
from cuecard.data.files import MADE_BY_TOOLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Literal, TypedDict

    from cuecard.core.facts import Uncommitted, Work

    class Entry(TypedDict):
        """A file of the person's. The texts are given by their digests."""

        text: str  # as last seen, with what the agent has added to it
        copy: str  # the person's, if it was copied
        committed: str  # that of the last commit
        stamp: Sequence[int]
        place: Literal["file", "git", "lost"]


MAX_FILES = 500
MAX_FILE_BYTES = 10 * 1024 * 1024
MAX_BYTES = 100 * 1024 * 1024  # of one checkout's files
MAX_CHECKOUTS = 32
MAX_TIPS = 500


class Ledger(Sense):
    ledger: Mapping[str, Entry] = stored({})
    ledger_time = stored(0)  # when the turn began
    ledger_is_closed = stored(False)  # the agent has stopped since, so the person may be at work
    ledger_has_gaps = stored(False)  # files are missing from it: past a limit, or git was too slow
    checkouts: Sequence[str] = stored(())  # the roots of those that were noted in this turn
    tips: Sequence[str] = stored(())  # the person's branches and stashes, by their last commits
    own_files: Mapping[str, Sequence[int]] = stored({})  # the agent's, stamped as it left them
    own_tips: Sequence[str] = stored(())
    _project = ""  # its real path, once that is needed

    @property
    def work(self) -> Work:
        return self.update.facts.work()

    # Noting

    def open(self) -> None:
        """Note all that is uncommitted now, unless it is as the agent left it."""
        facts, earlier = self.update.facts, self.ledger
        self.ledger, self.checkouts, self.ledger_has_gaps = {}, [], False
        self.ledger_time, self.ledger_is_closed = facts.now(), False
        if root := facts.checkout_root(""):
            self._note(self._survey(root), earlier)
            tips = [tip for one in self.checkouts for tip in self.work.tips(one)]
            theirs = [tip for tip in tips if tip not in self.own_tips]
            self.tips = list(dict.fromkeys([*self.tips, *theirs]))[-MAX_TIPS:]
            self._keep_set_aside(earlier)

    def extend(self, root: str | None) -> None:
        """Note another checkout when the agent first gets there, as far as it is as it was."""
        if root and root not in self.checkouts and len(self.checkouts) < MAX_CHECKOUTS:
            files = self._survey(root)
            self._note({path: files[path] for path in files if self.predates_turn(path)}, {})

    def note_own_file(self, path: str, stamp: Sequence[int]) -> None:
        if not self.holds(path):
            self.own_files = put(self.own_files, path, stamp, MAX_FILES)

    def note_unpacked(self, root: str) -> None:
        """What comes out of the person's stash, or of their commit that is undone, is theirs."""
        if not (self.tips and root in self.checkouts):
            return
        if paths := self.work.left_behind(root, self.tips):
            files = self.work.uncommitted(root) or {}
            self._note({p: files[p] for p in files if p in paths and not self.holds(p)}, {})

    def close(self) -> None:
        """At a stop: what is uncommitted and not in the ledger has come about in this turn."""
        self.ledger_is_closed = True
        own: dict[str, list[int]] = {}
        roots, self.checkouts = self.checkouts, []
        for root in roots:
            for path in self._survey(root):
                may_be_theirs = self.ledger_has_gaps and self.predates_turn(path)
                if not (self.holds(path) or may_be_theirs) and len(own) < MAX_FILES:
                    own[path] = self.update.facts.stamp(path)
        if roots:
            self.own_files = own
            tips = [tip for root in self.checkouts for tip in self.work.tips(root)]
            self.own_tips = [tip for tip in tips if tip not in self.tips][-MAX_TIPS:]

    def _survey(self, root: str) -> dict[str, Uncommitted]:
        """The files that may be work, in a checkout and those within it, unless it is noted."""
        if root in self.checkouts:
            return {}
        listed = self.work.uncommitted(root)
        if listed is None or len(self.checkouts) >= MAX_CHECKOUTS:
            self.ledger_has_gaps, listed = True, {}
        self.checkouts = [*self.checkouts, root][:MAX_CHECKOUTS]
        files: dict[str, Uncommitted] = {}
        for path, file in listed.items():
            if self.may_be_work(path, file.status):
                files |= self._survey(path) if file.status == NESTED else {path: file}
        return files

    def _note(self, files: Mapping[str, Uncommitted], earlier: Mapping[str, Entry]) -> None:
        stamps = self._within_limits(files)
        known = {
            path: entry["text"]
            for path, entry in earlier.items()
            if entry["place"] == "file" and list(entry["stamp"]) == stamps.get(path)
        }
        texts = self.work.digests([path for path in stamps if path not in known])
        if texts is None:
            self.ledger_has_gaps = True
        entries: dict[str, Entry] = {}
        roots = {self.root_of(path) for path in stamps if files[path].status in CONFLICTS}
        merged = {text for root in roots for text in self.work.as_merged(root)}
        for path, text in {**known, **(texts or {})}.items():
            file = files[path]
            is_copied = self.update.book.settings.keep_copies and file.status != IGNORED
            # Git can bring back a committed text, and a conflict that nobody has edited.
            if text != file.committed and text not in merged:
                entries[path] = {
                    "text": text,
                    "copy": text if is_copied else "",
                    "committed": file.committed,
                    "stamp": stamps[path],
                    "place": "file",
                }
        self.ledger = {**self.ledger, **entries}
        self.work.keep_copies(
            {path: entry["copy"] for path, entry in entries.items() if entry["copy"]}
        )

    def _within_limits(self, files: Mapping[str, Uncommitted]) -> dict[str, list[int]]:
        """The stamps of the person's files: changed ones first, then the newest untracked."""
        stamps = {path: self.update.facts.stamp(path) for path in files}
        theirs = [path for path, stamp in stamps.items() if stamp and not self._is_own(path, stamp)]
        theirs.sort(key=lambda path: (files[path].status == UNTRACKED, -stamps[path][0]))
        chosen: dict[str, list[int]] = {}
        room = MAX_BYTES
        for path in theirs:
            _, size = stamps[path]
            if size > min(room, MAX_FILE_BYTES) or len(self.ledger) + len(chosen) >= MAX_FILES:
                self.ledger_has_gaps = True
            else:
                chosen[path], room = stamps[path], room - size
        return chosen

    def _keep_set_aside(self, earlier: Mapping[str, Entry]) -> None:
        """What the agent has put in a stash or on another branch is still the person's."""
        for path, entry in earlier.items():
            if entry["place"] == "git" and entry["text"] in self.work.set_aside(self.root_of(path)):
                if path in self.ledger:  # it has newer work, so guard what keeps the older
                    self.tips = [*self.tips, *self.own_tips][-MAX_TIPS:]
                else:
                    self.ledger = {**self.ledger, path: entry}

    # Following

    def follow(self, written: Sequence[str], moved: Sequence[str]) -> dict[str, Entry]:
        """Bring the ledger up to date with the disk, and return the entries that were just lost.

        The calls have visibly `written` and `moved` those paths.
        """
        self._follow_moves(written, moved)
        changed = {p: e for p, e in self.ledger.items() if self._stamp(p, e) != list(e["stamp"])}
        texts = self.work.digests(changed) if changed else None
        if texts is None:
            return {}
        ledger, lost = dict(self.ledger), {}
        reverted = {
            p for p, entry in changed.items() if self._is_reverted(p, entry, texts.get(p, ""))
        }
        sought = {p: e for p, e in changed.items() if p in reverted or e["place"] == "git"}
        twins = self.twins(sought, written)
        for path, earlier in changed.items():
            del ledger[path]
            new_path, text = path, texts.get(path, "")
            if path in twins and not _is_as_noted(earlier, text):
                new_path, text = twins[path], earlier["text"]
            entry = self._followed(path, earlier, text, path in reverted)
            if entry["place"] == "lost" and earlier["place"] == "file":
                entry = self._saved_as_another_text(path, entry, written)
            ledger[new_path] = {**entry, "stamp": self._stamp(new_path, entry)}
            if entry["place"] == "lost" and earlier["place"] != "lost":
                lost[path] = entry
        self.ledger = ledger
        return lost

    def _follow_moves(self, written: Sequence[str], moved: Sequence[str]) -> None:
        """A file that was visibly moved is followed by its name, since it may be edited too."""
        facts = self.update.facts
        for path in filter(self.holds, self.ledger) if moved else ():
            if facts.stamp(path) or not any(is_under(path, source) for source in moved):
                continue
            places = [one for one in _destinations(path, written) if not self.holds(one)]
            existing = list(dict.fromkeys(filter(facts.stamp, places)))
            if len(existing) == 1:
                entry = self.ledger[path]
                self.ledger = {**drop(self.ledger, path), existing[0]: entry}

    def _followed(self, path: str, entry: Entry, text: str, is_reverted: bool) -> Entry:
        """An entry's state, now that its file holds `text`, or nothing."""
        if _is_as_noted(entry, text):
            return {**entry, "text": text, "place": "file"}
        if entry["place"] == "lost":
            return entry
        if is_reverted or entry["place"] == "git":
            in_git = self.work.in_git(self.root_of(path), with_index=True)
            if in_git is None or entry["text"] in in_git:
                return {**entry, "place": "git"}
        if is_reverted:
            return {**entry, "place": "lost"}
        return {**entry, "text": text, "place": "file"}  # it was worked on

    def _saved_as_another_text(self, path: str, entry: Entry, written: Sequence[str]) -> Entry:
        """On its way into a new commit or stash, a call may have edited it, or git filtered it."""
        root = self.root_of(path)
        if path in written or self.work.has_own_filters(root):
            saved = self.work.saved_since(root, [*self.tips, *self.own_tips])
            if path in saved:
                return {**entry, "text": saved[path], "place": "git"}
        return entry

    def _is_reverted(self, path: str, entry: Entry, text: str) -> bool:
        """Whether a file is gone, or as some commit has it that was not just made of it."""
        if entry["place"] == "lost" or _is_as_noted(entry, text):
            return False
        if not text or text == entry["committed"]:
            return True
        is_committed = self.work.is_committed(self.root_of(path), text)
        return is_committed and not self.work.committed_since(path, self.ledger_time)

    def twins(
        self,
        entries: Mapping[str, Entry],
        written: Sequence[str] = (),
        is_doomed: Callable[[str], bool] = lambda path: False,
    ) -> dict[str, str]:
        """For those entries whose text another file holds too, that file."""
        if not entries:
            return {}
        places = [one for root in self.checkouts for one in self.work.uncommitted(root) or ()]
        places += [one for path in entries for one in _destinations(path, written)]
        stamps = {one: self.update.facts.stamp(one) for one in places if not is_doomed(one)}
        sizes = {entry["stamp"][1] for entry in entries.values() if entry["stamp"]}
        times = {entry["stamp"][0] for entry in entries.values() if entry["stamp"]}
        alike = [one for one, stamp in stamps.items() if stamp and stamp[1] in sizes]
        alike.sort(key=lambda one: stamps[one][0] not in times)  # a moved file keeps its time
        texts = self.work.digests([one for one in alike if one not in entries][: 2 * MAX_FILES])
        holders = {text: one for one, text in (texts or {}).items()}
        return {
            p: holders[entry["text"]] for p, entry in entries.items() if entry["text"] in holders
        }

    def _stamp(self, path: str, entry: Entry) -> list[int]:
        """A text that only git keeps can be lost without a change to its file."""
        stamp = self.update.facts.stamp(path)
        if entry["place"] != "git":
            return stamp
        _, size, *_ = entry["stamp"]
        return [sum(stamp), size, *self.work.git_stamp(self.root_of(path))]

    # Questions

    def holds(self, path: str) -> bool:
        return path in self.ledger and self.ledger[path]["place"] == "file"

    def predates_turn(self, path: str) -> bool:
        """For a file that the ledger may have missed: it is older, and not as the agent left it."""
        stamp = self.update.facts.stamp(path)
        return not stamp or (stamp[0] <= self.ledger_time and not self._is_own(path, stamp))

    def may_be_work(self, path: str, status: str) -> bool:
        """A tracked file always may. Of ignored files only secrets may: no tool makes those."""
        if status not in (UNTRACKED, IGNORED, NESTED, ""):
            return True
        settings, name = self.update.book.settings, self.name_of(path)
        parts = name.split("/")
        if not MADE_BY_TOOLS.isdisjoint(parts):
            return False
        if settings.disposable:
            folders = ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]
            if any_match(settings.disposable, [*folders, *(f"{one}/" for one in folders)]):
                return False
        file = self.update.file(name) if status == IGNORED else None
        return file is None or binding_of(settings.secrets, file, "") is not None

    def name_of(self, path: str) -> str:
        """As seen from the project."""
        if not self._project:
            self._project = self.update.facts.real(self.update.setup.project + "/")
        return path.removeprefix(self._project)

    def root_of(self, path: str) -> str:
        return self.update.facts.checkout_root(path.rpartition("/")[0]) or ""

    def _is_own(self, path: str, stamp: list[int]) -> bool:
        return stamp == list(self.own_files.get(path, ()))


def _is_as_noted(entry: Entry, text: str) -> bool:
    return bool(text) and text in (entry["text"], entry["copy"])


def _destinations(path: str, written: Sequence[str]) -> list[str]:
    """Where a file may be now. What was written may be the file, or a folder that it went with."""
    parts = path.split("/")
    return [
        "/".join([target, *parts[at:]]) for target in written for at in range(1, len(parts) + 1)
    ]
