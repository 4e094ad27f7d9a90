"""What a discard seems to lose where git cannot be asked, as in a replay.

A command that sweeps (a recursive delete, a hard reset) is taken to lose work, and the delete of
one named file is not.
"""

from __future__ import annotations

from cuecard.core.calls.paths import is_anchored, is_under
from cuecard.core.losses.making import may_be_new
from cuecard.core.losses.origins import BROUGHT_IN, CLEAN, Origin
from cuecard.core.matching.globs import matches
from cuecard.core.testing.languages import language_of_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.facts import Facts
    from cuecard.core.losses.discards import Discard
    from cuecard.core.losses.origins import Made
    from cuecard.core.losses.work import Work


def guessed_loss(work: Work, path: str, discard: Discard) -> list[str]:
    return [_described(path, discard)] if _seems_work(work, path, discard) else []


def _seems_work(work: Work, path: str, discard: Discard) -> bool:
    made = work.earlier.made
    if _holds_moved_work(work.scene.state.made, path):
        return True
    if discard.is_doubtful or work.is_scratch(path) or _is_missing(work.scene.facts, path):
        return False
    if "$" in path and not path.endswith("/*") and may_be_new(path):
        return False  # what an unknown variable names is most often the agent's own
    if discard.takes_changes:
        return not (_was_written(made, path) or CLEAN in made)
    if {"changes", "untracked"} <= work.earlier.saved and path != ".":
        return is_anchored(path)  # git has saved only what is in the project
    if not discard.is_delete:
        return True
    if not discard.names:
        return _is_sweep(made, path, is_recursive=discard.what == "trees")
    named = [f"{path}/{name}".removeprefix("./") for name in discard.names]
    return any(_is_sweep(made, one, is_recursive=True) for one in named if not work.is_scratch(one))


def _holds_moved_work(made: Made, folder: str) -> bool:
    for path, row in made.items():
        origin = Origin(*row)
        if origin.earlier_text == BROUGHT_IN and not origin.is_agents and is_under(path, folder):
            return True
    return False


def _is_sweep(made: Made, path: str, is_recursive: bool) -> bool:
    """Whether a delete takes a folder, all that is in one, or all its code of one language."""
    name = path.rpartition("/")[2]
    if name in ("*", "*.*") or (name.startswith("*.") and language_of_file(name)):
        return True
    is_file = "." in name[1:] and name != ".."
    finds_own_files = "*" in name and _was_written(made, path)
    return is_recursive and not is_file and not finds_own_files


def _is_missing(facts: Facts, path: str) -> bool:
    """Only a checkout shows that this is the agent's disk, and not that of a host beside it."""
    is_plain = not any(sign in path for sign in "*?$%:")
    has_disk = facts.checkout_root(".") is not None
    return is_plain and has_disk and facts.changed_at(path) == 0


def _was_written(made: Made, glob: str) -> bool:
    return any(matches(glob, path) for path in made)


def _described(path: str, discard: Discard) -> str:
    where = "" if path == "." else f" in {path}"
    if discard.takes_changes:
        return f"changes{where}" if where else "uncommitted changes"
    if not discard.is_delete:
        return f"{discard.what} files{where}"
    return ", ".join(discard.names) + where if discard.names else path
