"""Read a project's last commits: their messages, their files, and the lines that they change."""

import codecs
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from cuecard.workspace.git_process import GitProcess
from cuecard.workspace.layout import Layout

MAX_FILES = 300  # a commit with more is an import or a reformatting, which nobody wrote by hand
_MOST_LEFT_OUT = 9  # for each commit that is wanted
_BATCH = 20
_SECONDS = 120
_SMALL_FILES = ("-c", "core.bigFileThreshold=512k")  # git takes a larger one for binary
_DIFF = ("diff-tree", "--stdin", "--root", "--always", "-r", "-M")
_BOT = re.compile(r"(?i)\bbot\b|github-actions")
# A subject with a version, and little else or a word that says what the number is.
_RELEASE = re.compile(r"(?i)^(?:\S+ ){0,3}v?\d+\.\d+\.\d+\S*$|\b(?:release|version)\b.*\d\.\d")
_PULL_REQUEST = re.compile(r" \(#\d+\)$")  # the forge adds it when it squashes
_HASH = re.compile(r"[0-9a-f]{40,64}")


@dataclass
class Change:
    status: str  # git's letter: A, D, M, R or T
    added: str = ""
    removed: str = ""


@dataclass
class Commit:
    hash: str
    date: str
    message: str
    changes: dict[str, Change] = field(default_factory=dict)  # by path in the project

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


class Commits:
    """The last `count` commits that people made, newest first. Their changes are read as needed."""

    def __init__(self, project: str, count: int, report: Callable[[str], None]) -> None:
        layout = Layout()
        self._checkout, self._report = layout.checkout(project), report
        root = self._checkout.root if self._checkout else ""
        self._folder = f"{layout.real(project)}/".removeprefix(f"{root}/")
        self._order: dict[str, int] = {}
        self._not_chosen: Counter[str] = Counter()
        self.left_out: Counter[str] = Counter()  # by the reason, once they have been read
        self.is_shallow = self._git("rev-parse", "--is-shallow-repository").strip() == "true"
        self._chosen = self._choose(count) if count else []

    def __len__(self) -> int:
        return len(self._chosen)

    def __iter__(self) -> Iterator[Commit]:
        self.left_out = self._not_chosen.copy()
        for start in range(0, len(self._chosen), _BATCH):
            yield from self._with_changes(self._chosen[start : start + _BATCH])

    def files(self, commit: Commit) -> list[str]:
        listing = self._git("ls-tree", "-r", "-z", "--name-only", f"{commit.hash}:{self._folder}")
        return listing.split("\0")[:-1]

    def older_than(self, path: str, line: int) -> set[str]:
        """The hashes of the commits that were made before a line of a file was written."""
        words = ("blame", "--no-textconv", "--porcelain", f"-L{line},{line}")
        written_in = self._git(*words, "--", self._folder + path, may_fail=True).partition(" ")[0]
        if not written_in.strip("0"):  # it is not committed yet
            return set(self._order)
        position = self._order.get(written_in, len(self._order))
        return {hash for hash, later in self._order.items() if later > position}

    def _choose(self, count: int) -> list[Commit]:
        most = f"--max-count={count * (_MOST_LEFT_OUT + 1)}"
        fields = "--format=%x00%H%x00%P%x00%as%x00%an <%ae>%x00%B%x00"
        listing = self._git("rev-list", most, fields, "HEAD", "--", may_fail=True).split("\0")
        chosen: list[Commit] = []
        for at in range(1, len(listing) - 1, 6):
            hash, parents, date, author, message = listing[at : at + 5]
            self._order[hash] = len(self._order)
            subject, _, body = message.strip().partition("\n")
            subject = _PULL_REQUEST.sub("", subject)
            if len(chosen) == count:
                continue
            if why := self._why_left_out(parents.split(), author, subject):
                self._not_chosen[why] += 1
            else:
                chosen.append(Commit(hash, date, f"{subject}\n{body}".strip()))
        return chosen

    def _why_left_out(self, parents: list[str], author: str, subject: str) -> str:
        if len(parents) > 1:
            return "merges"
        if self.is_shallow and not parents:  # it would seem to add every file
            return "at the shallow clone's edge"
        if _BOT.search(author):
            return "by bots"
        if _RELEASE.search(subject):
            return "releases"
        return ""

    def _with_changes(self, commits: list[Commit]) -> Iterator[Commit]:
        listed = _statuses(self._diff(commits, "-z", "--name-status"))
        kept = [commit for commit in commits if len(listed.get(commit.hash, ())) <= MAX_FILES]
        if len(kept) < len(commits):
            self.left_out[f"of more than {MAX_FILES} files"] += len(commits) - len(kept)
        diff = self._diff(kept, "-p", "-U0")
        if kept and not diff:  # as in a partial clone. They would seem to add no text.
            self.left_out["that git could not read"] += len(kept)
            return
        for hash, path, added, removed in _patches(diff):
            change = listed[hash][path]
            change.added, change.removed = change.added + added, change.removed + removed
        for commit in kept:
            if listed.get(commit.hash):
                yield Commit(commit.hash, commit.date, commit.message, listed[commit.hash])

    def _diff(self, commits: list[Commit], *options: str) -> str:
        hashes = "".join(f"{commit.hash}\n" for commit in commits)
        return self._git(
            *_SMALL_FILES, *_DIFF, f"--relative={self._folder}", *options, given=hashes
        )

    def _git(self, *words: str, given: str = "", may_fail: bool = False) -> str:
        """Each has a process of its own, which would otherwise keep all its answers."""
        if self._checkout is None:
            return ""
        git = GitProcess(self._report, _SECONDS)
        return git.ask(self._checkout, *words, given=given, may_fail=may_fail) or ""


def _statuses(listing: str) -> dict[str, dict[str, Change]]:
    """From `--name-status -z`: the changes of each commit, still without their lines."""
    commits: dict[str, dict[str, Change]] = {}
    words = iter(listing.split("\0")[:-1])
    for word in words:
        if _HASH.fullmatch(word):
            changes = commits[word] = {}
            continue
        if word.startswith("R"):
            next(words)  # its old name
        changes[next(words)] = Change(word[0])
    return commits


def _patches(diff: str) -> Iterator[tuple[str, str, str, str]]:
    """For each file whose lines change: the commit, the path, and the lines added and removed."""
    # A line of a file has a sign in front, so it cannot pass for either kind of heading.
    _, *parts = re.split(rf"(?m)^({_HASH.pattern})\n", diff)
    for hash, patches in zip(parts[::2], parts[1::2], strict=True):
        for patch in patches.split("\ndiff --git "):
            heading, has_lines, body = patch.partition("\n@@")
            if has_lines:
                old, new = heading.split("\n")[-2:]
                path = _path(old if new == "+++ /dev/null" else new)
                lines = body.replace("\r\n", "\n").split("\n")
                yield hash, path, _signed(lines, "+"), _signed(lines, "-")


def _signed(lines: list[str], sign: str) -> str:
    return "".join([f"{line[1:]}\n" for line in lines if line.startswith(sign)])


def _path(heading: str) -> str:
    """From `+++ b/path`. Git quotes an unusual one as C does, and puts a tab after a spaced one."""
    name = heading[4:].removesuffix("\t")
    if name.startswith('"'):
        escaped = codecs.decode(os.fsencode(name[1:-1]), "unicode_escape")
        name = escaped.encode("latin-1").decode("utf-8", "surrogateescape")
    return name[2:]
