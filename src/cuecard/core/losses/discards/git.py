"""What a git command would throw away."""

from __future__ import annotations

from cuecard.core.calls.habits import looks_like_path
from cuecard.core.losses.discards.discard import WHOLE_CHECKOUT, Discard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.calls.arguments import Arguments
    from cuecard.core.calls.shell import Command
    from cuecard.core.losses.discards.discard import What


def discarded_by_git(given: Arguments, line: Sequence[Command], position: int) -> list[Discard]:
    if given.has("--dry-run", "--patch", "--interactive"):
        return []
    verb, operands = " ".join(given.subcommands), given.operands
    forced = given.has("--force")
    if (verb == "reset" and given.has("--hard")) or (verb == "switch" and forced):
        return [Discard("changes", [WHOLE_CHECKOUT])]
    if verb == "read-tree" and given.has("--reset") and given.has("-u"):
        return [Discard("changes", [WHOLE_CHECKOUT])]
    if verb == "checkout-index" and given.has("-f", "--force") and not given.has("--prefix"):
        return [Discard("unstaged", ["."] if given.has("-a", "--all") else operands)]
    if verb in ("checkout", "restore"):
        if _is_given_changed_files(line, position) and not given.has("--staged"):
            return [Discard("unstaged", [WHOLE_CHECKOUT])]
        return _by_checkout(given)
    if verb == "rm" and forced and not given.has("--cached"):
        return [Discard("changes", operands)]
    if verb == "clean" and forced:
        return _by_clean(given)
    if verb == "worktree remove" and forced:
        return [Discard("trees", operands)]
    if verb == "branch" and forced and given.has("--delete") and not given.has("--remotes"):
        return [Discard("branches", operands)]
    if verb == "stash drop":
        return [Discard("stashes", operands or ["stash@{0}"])]
    if verb == "stash clear":
        return [Discard("stashes", ["stash@{*}"])]
    if verb == "push":
        return _by_push(given)
    expiry = given.value("--expire", "--expire-unreachable")
    if verb == "reflog expire" and expiry in ("now", "all"):
        return [Discard("history", ["the reflog"])]
    return []


def _is_given_changed_files(line: Sequence[Command], position: int) -> bool:
    """For `git diff --name-only | xargs git restore`, and the same with `$(…)`."""
    if position == 0 or line[position - 1].words != ["git", "diff", "--name-only"]:
        return False
    listing, command = line[position - 1], line[position]
    return listing.then == "|" or command.words[-1] == f"$({listing.text})"


def _by_checkout(given: Arguments) -> list[Discard]:
    """`git restore` too. To take one side of a conflict loses nothing: both are commits."""
    if given.has("--ours", "--theirs", "--merge"):
        return []
    operands = given.operands
    if given.name == "git restore":
        if given.has("--staged") and not given.has("--worktree"):
            return []
        return by_pathspec("changes" if given.has("--staged") else "unstaged", operands)
    has_commit = _names_commit(given)
    paths = operands[1:] if has_commit else operands
    if paths and not given.has("-b", "-B"):
        if has_commit and operands[0] != "HEAD" and all(map(_is_one_file, paths)):
            return [Discard("changes", paths, is_doubtful=True)]  # most often, to get one back
        return by_pathspec("changes" if has_commit else "unstaged", paths)
    if given.has("--force"):
        return [Discard("changes", [WHOLE_CHECKOUT])]
    if given.before_dashes is not None or given.has("-b", "-B", "--track", "--detach"):
        return []
    return [Discard("unstaged", operands[:1], is_doubtful=True)]  # a folder, or a branch


def _names_commit(given: Arguments) -> bool:
    """Whether the first operand of `git checkout` is a branch or a commit, and not a path."""
    if given.before_dashes is not None:
        return given.before_dashes > 0
    return bool(given.operands) and not looks_like_path(given.operands[0])


def _is_one_file(path: str) -> bool:
    return "." in path.rpartition("/")[2].lstrip(".") and "*" not in path


def by_pathspec(what: What, paths: list[str]) -> list[Discard]:
    """To git, `*.py` means such files at any depth."""
    names = [path for path in paths if path.startswith("*") and "/" not in path]
    others = [path for path in paths if path not in names]
    return [Discard(what, others), Discard(what, ["."] if names else [], names)]


def _by_clean(given: Arguments) -> list[Discard]:
    kinds: list[What] = [] if given.has("-X") else ["untracked"]
    if given.has("-x", "-X"):
        kinds.append("ignored")
    paths = given.operands or ["."]
    spared = [name.strip("/") for name in given.flags.get("--exclude", ())]
    stays_out = not (given.has("-d") or given.operands)
    return [Discard(what, paths, spared=spared, spares_new_folders=stays_out) for what in kinds]


def _by_push(given: Arguments) -> list[Discard]:
    remote, *references = given.operands or ["the remote"]
    if given.has("--force", "--mirror"):
        return [Discard("history", [f"{remote}/{one}" for one in references] or [remote])]
    deleted = [one.lstrip(":") for one in references if given.has("--delete") or one[:1] == ":"]
    branches = [one.removeprefix("refs/heads/") for one in deleted if not _is_tag(one)]
    return [Discard("branches", [f"{remote}/{one}" for one in branches])]


def _is_tag(reference: str) -> bool:
    is_version = reference.removeprefix("v").replace(".", "").isdigit() and "." in reference
    return is_version or reference.startswith(("refs/tags/", "tags/"))
