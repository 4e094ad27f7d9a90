"""Lost work: hold a call that would take the person's work, and notice any call that did.

Both rest on the ledger. Before a call only the plain discards are known. After it nothing need be
known of the command, since the files are looked at.
"""

from __future__ import annotations

from cuecard.core.events import LOOKING
from cuecard.core.facts import IGNORED, NESTED, SKIPPED, UNTRACKED
from cuecard.core.globs import matches
from cuecard.core.paths import inside, is_outside, is_under, tidy
from cuecard.core.rules import field
from cuecard.senses.ledger import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from cuecard.calls.discards import Discard
    from cuecard.core.events import Event
    from cuecard.core.matching import Match
    from cuecard.senses.ledger import Entry

_MAX_SHOWN = 5
_MAX_REPORTED = 20


def _may_discard(event: Event) -> bool:
    """Most calls cannot, and are spared `discards.py`."""
    runs_git = any(command.program == "git" for command in event.commands)
    return runs_git or any(file.kind == "delete" for file in event.files)


@field("flag", about="commands", events=("before_tool",), is_fact=True)
def _loses_work(wanted: bool, match: Match) -> bool:
    """Whether the call is a plain discard that would take the person's uncommitted work."""
    event = match.event
    if not _may_discard(event):
        match.explain("it is no plain discard")
        return not wanted
    from cuecard.calls.discards import discards

    sense, losing = LostWork(match.update), []
    lost: dict[str, str] = {}  # what, and why it is a loss
    for discard in discards(event):
        is_judged = discard.command is None or discard.command in match.commands
        if is_judged and (things := sense.at_stake(discard)):
            lost |= things
            losing.append(discard.command)
    if not lost:
        match.explain("it takes nothing of the person's that git does not keep")
        return not wanted
    shown = list(lost)[:_MAX_SHOWN]
    match.explain("; ".join(f"{name} {lost[name]}" for name in shown))
    more = " and more" if len(lost) > _MAX_SHOWN else ""
    match.values = {**match.values, "at_stake": ", ".join(shown) + more}
    match.commands = [command for command in match.commands if command in losing]
    return wanted


class LostWork(Ledger):
    fields = (_loses_work,)
    signals = ("work-lost",)
    needs = ("word",)
    inherited = ("ledger", "ledger_time", "ledger_has_gaps", "checkouts", "tips", "own_files")

    def prompt(self, text: str) -> None:
        if self._is_live() and not self.update.setup.parent:
            self.open()

    def before_tool(self, event: Event) -> None:
        if event.kind in LOOKING or not self._is_live():
            return
        if self.ledger_is_closed or not self.ledger_time:  # a job's end can begin a turn too
            self.open()
        facts = self.update.facts
        folders = {command.folder for command in event.commands}
        folders |= {file.on_disk.rpartition("/")[0] for file in event.files if file.kind != "read"}
        for folder in folders:
            if not is_outside(facts.folder_name(folder)):  # the project, or a worktree of it
                self.extend(facts.checkout_root(folder))

    def after_tools(self, events: Sequence[Event]) -> None:
        working = [event for event in events if event.kind not in LOOKING]
        if not (working and self._is_live()):
            return
        self._follow(working)
        self.ledger_is_closed = False
        if not self.ledger_time:
            self.open()

    def delegated(self, event: Event) -> None:
        if self._is_live():
            self._follow([event])

    def stop(self, event: Event) -> None:
        """Hosts tell of an interruption late, when the person may have worked again."""
        has_worked = self.state.clock and not self.ledger_is_closed
        is_main = not self.update.setup.parent
        if is_main and has_worked and self._is_live() and not self.state.interrupted:
            self.close()

    def _is_live(self) -> bool:
        """The disk shows nothing of a past that is only being caught up with."""
        return bool(self.update.facts.now()) and not self.update.silent

    def _real(self, path: str) -> str:
        return self.update.facts.real(tidy(inside(self.update.setup.project, path)).rstrip("/"))

    # After a call

    def _follow(self, events: Sequence[Event]) -> None:
        for event in events:
            for command in event.commands:
                if command.program == "git" and command.verb in ("stash", "reset"):
                    self.note_unpacked(self.update.facts.checkout_root(command.folder) or "")
        if self.ledger:
            files = [file for event in events for file in event.files]
            written = [self._real(file.on_disk) for file in files if file.kind == "edit"]
            moved = [self._real(file.on_disk) for file in files if file.moved]
            self._tell_of_losses(self.follow(written, moved))
        # An interrupted turn has no stop, so what the agent visibly writes is noted at once.
        for event in events:
            for file in event.files:
                is_written = file.kind == "edit" and (event.ok is not False or file.done)
                if is_written and (stamp := self.update.facts.stamp(file.on_disk)):
                    self.note_own_file(self._real(file.on_disk), stamp)

    def _tell_of_losses(self, found: Mapping[str, Entry]) -> None:
        """Also of what the person asked to have deleted, since their word may be misread."""
        lost = {self.name_of(path): entry for path, entry in found.items()}
        if lost:
            copies = {name: entry["copy"] for name, entry in lost.items() if entry["copy"]}
            values = {
                "files": list(lost)[:_MAX_REPORTED],
                "count": str(len(lost)),
                "copies": self.work.lay_out_copies(copies) or "none",
            }
            self.update.raise_signal("work-lost", values)

    # Before a call

    def at_stake(self, discard: Discard) -> dict[str, str]:
        """What of the person's it would take, each with the reason."""
        if discard.what == "history":
            return {discard.target: "may have commits that a force push overwrites"}
        root = self.update.facts.checkout_root(discard.command.folder if discard.command else "")
        if discard.what == "reference":
            return self._in_reference(discard.target, root or "")
        from cuecard.calls.discards import WHOLE_CHECKOUT

        if discard.target == WHOLE_CHECKOUT:
            target = root or self._real("")
        else:
            target = self._real(discard.target)
        if discard.may_be_branch and not self.update.facts.changed_at(target):
            return {}
        if discard.what == "files":
            root = self.update.facts.checkout_root(target)
        if self._is_live():
            self.extend(root)
        return self._in_repository(discard, target) or self._in_files(discard, target, root or "")

    def _in_reference(self, reference: str, root: str) -> dict[str, str]:
        from cuecard.senses.word import Word

        name = reference.removeprefix("refs/").removeprefix("heads/").removeprefix("remotes/")
        kept_there = self.work.only_in(root, reference)
        if not kept_there or Word(self.update).gives_up_branch(name):
            return {}
        for path, entry in self.ledger.items():
            if entry["place"] == "git" and entry["text"] in kept_there:
                return {name: f"is all that keeps the person's text of {self.name_of(path)}"}
        is_noted = root in self.checkouts and not reference.startswith("refs/remotes/")
        if is_noted and not any(tip in kept_there for tip in self.tips):
            return {}  # the agent's own commits
        return {name: "has commits that nothing else keeps"}

    def _in_repository(self, discard: Discard, target: str) -> dict[str, str]:
        """The project's own `.git`. In a worktree that is a file, and holds nothing."""
        folder = f"{self.checkouts[0]}/.git" if self.checkouts else ""
        if discard.what != "files" or not self.tips or not is_under(folder, target):
            return {}
        return {} if self.update.facts.stamp(folder) else {".git": "holds the person's commits"}

    def _in_files(self, discard: Discard, target: str, root: str) -> dict[str, str]:
        def is_taken(path: str) -> bool:
            return _takes(discard, target, path, self._status(path, root))

        with_index = discard.what != "changes"
        unsaved = {
            path: entry
            for path, entry in self.ledger.items()
            if self.holds(path)
            and is_taken(path)
            and entry["text"] not in (self.work.in_git(self.root_of(path), with_index) or ())
        }
        twins = self.twins(unsaved, is_doomed=is_taken)
        lost: dict[str, str] = {}
        for paths in (unsaved, self._missed_by_ledger(discard, target, root)):
            for path in paths:
                if len(lost) > _MAX_SHOWN:
                    break
                if not (path in twins or self._is_given_up(path)):
                    lost[self.name_of(path)] = "has work from before this turn that is in no commit"
        return lost

    def _status(self, path: str, root: str) -> str:
        """Empty if git says nothing of it, as of a file in a checkout within that one."""
        file = (self.work.uncommitted(root) or {}).get(path)
        return file.status if file else ""

    def _missed_by_ledger(self, discard: Discard, target: str, root: str) -> Iterator[str]:
        """What it takes of the files from before this turn. There may be very many."""
        is_project = not is_outside(self.name_of(target + "/"))
        if self.ledger_has_gaps or (is_project and not root):
            for path, status in self.work.files_under(target) or ():
                is_file = status != NESTED and "D" not in status  # D: deleted
                if not (is_file and _takes(discard, target, path, status)) or self.holds(path):
                    continue
                if self.may_be_work(path, status) and self.predates_turn(path):
                    yield path

    def _is_given_up(self, path: str) -> bool:
        """Whether the person asked to have a file deleted, or a folder of the project around it."""
        from cuecard.senses.word import Word

        word, parts = Word(self.update), self.name_of(path).split("/")
        return any(word.gives_up("/".join(parts[:end])) for end in range(1, len(parts) + 1))


def _takes(discard: Discard, target: str, path: str, status: str) -> bool:
    """`status` is empty for a file that git says nothing of."""
    if discard.what == "files":  # to a shell, `*` stands for a part of one name
        start = "/".join(path.split("/")[: target.count("/") + 1])
        return start == target or matches(target, start)
    return discard.what in _taken_by(status) and (is_under(path, target) or matches(target, path))


def _taken_by(status: str) -> tuple[str, ...]:
    """The discards of git's that take a file in this state."""
    if status in (UNTRACKED, IGNORED):
        return ("untracked",) if status == UNTRACKED else ("ignored",)
    if status in ("", SKIPPED):
        return ()
    return ("changes",) if status[1] == "." else ("changes", "unstaged")
