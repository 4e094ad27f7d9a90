"""How a checkout stands towards its last commit and its remotes, as of the last fetch."""

from __future__ import annotations

from cuecard.core.facts import IGNORED, SKIPPED
from cuecard.core.matching import Unknown, known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.workspace.git import Git
    from cuecard.workspace.layout import Checkout

_USUAL_DEFAULTS = ("main", "master")
# How the entries of a branch's reflog begin.
_MAKES_COMMIT, _STARTS_ANEW = ("commit", "cherry-pick", "revert", "am:"), ("branch:", "reset:")


def is_in_state(git: Git, checkout: Checkout, state: str) -> bool | None:
    """See `Facts.repo`."""
    try:
        if state == "uncommitted":
            status = known(git.status(checkout))
            return any(file.status not in (IGNORED, SKIPPED) for file in status.values())
        branch = _Branch(git, checkout)
        tests = {"unpushed": branch.is_unpushed, "behind": branch.is_behind}
        return tests.get(state, branch.is_merged)()
    except Unknown:
        return None


class _Branch:
    """The one that is checked out."""

    def __init__(self, git: Git, checkout: Checkout) -> None:
        self._git, self._checkout = git, checkout
        self._name = known(git.branch(checkout))
        self._own = f"refs/heads/{self._name}"
        form = "--format=%(refname) %(symref)%(upstream)"
        rows = self._ask("for-each-ref", form, "refs/heads", "refs/remotes")
        # A branch leads to its upstream, and a remote's HEAD to its default branch.
        self._refs = dict(row.split(" ", 1) for row in rows)
        if self._name and self._own not in self._refs:
            raise Unknown  # it has no commit yet
        self._upstream = self._refs.get(self._own, "")
        self._is_gone = bool(self._upstream) and self._upstream not in self._refs

    def is_unpushed(self) -> bool:
        fetched = self._ask("config", "--get-regexp", r"^remote\..*\.fetch$", may_fail=True)
        if not self._ask("rev-list", "-1", "HEAD", "--not", "--remotes", "--"):
            return False
        # A clone of one branch keeps no note of what is pushed to another.
        if self._is_gone or not (self._upstream or any("*" in line for line in fetched)):
            raise Unknown
        return True

    def is_behind(self) -> bool:
        upstream = self._upstream or f"refs/remotes/origin/{self._name}"
        if upstream not in self._refs:
            raise Unknown
        return bool(self._ask("rev-list", "-1", f"HEAD..{upstream}", "--"))

    def is_merged(self) -> bool:
        name, defaults = self._default()
        if known(self._name or None) == name:
            return False
        for default in defaults:
            # A commit that was rebased on its way there counts too.
            options = ("--cherry-pick", "--right-only", "--no-merges")
            if not self._ask("rev-list", *options, f"{default}...HEAD", "--"):
                return self._has_own_commits(default)
        if self._is_gone and not self._ask("rev-list", "-1", *defaults, "^HEAD", "--"):
            raise Unknown  # no merge is to be seen
        return self._is_gone

    def _default(self) -> tuple[str, list[str]]:
        """The default branch's name, and its references: the remotes' and the local one."""
        remotes = [f"refs/remotes/{remote}/" for remote in ("upstream", "origin")]
        named = [self._refs.get(f"{remote}HEAD", "").removeprefix(remote) for remote in remotes]
        for name in (*named, *_USUAL_DEFAULTS):
            found = [at + name for at in (*remotes, "refs/heads/") if at + name in self._refs]
            if found:
                return name, found
        raise Unknown

    def _has_own_commits(self, default: str) -> bool:
        """The default branch holds all of a fresh branch too. Only the reflog tells them apart."""
        entries = self._ask("log", "-g", "--no-show-signature", "--format=%gs", self._own, "--")
        last = next((e for e in entries if e.startswith(_MAKES_COMMIT + _STARTS_ANEW)), "")
        if last.startswith(_MAKES_COMMIT):
            return True
        if last and not last.endswith(f"/{self._name}"):
            return False
        # Its commits were made elsewhere. A merge leaves them beside the default branch's line.
        line = self._ask("rev-list", "--first-parent", "--parents", f"HEAD..{default}", "--")
        return bool(line) and line[-1].split()[1:2] != self._ask("rev-parse", "HEAD")

    def _ask(self, *words: str, may_fail: bool = False) -> list[str]:
        return known(self._git.ask(self._checkout, *words, may_fail=may_fail)).splitlines()
