"""The folders, files and branches that a command brings into being, read from its words alone."""

from __future__ import annotations

from cuecard.core.calls.arguments import Arguments
from cuecard.core.calls.effects import copies
from cuecard.core.calls.variables import paths_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.calls.shell import Command

# These make a project in the folder that they are given.
_STARTERS = frozenset(
    "venv|virtualenv|git init|uv init|uv venv|cargo new|cargo init|poetry new|rails new".split("|")
)
# Most projects have had folders of these names for long, so `mkdir -p` is no sign of a new one.
_LONG_LIVED = frozenset(
    "src lib app apps docs test tests packages scripts config data . ..".split()
)


class Making:
    """A path that a command makes, as seen from the command's folder."""

    def __init__(self, path: str, is_sure: bool = False, source: str = "") -> None:
        self.path = path
        self.is_sure = is_sure  # the command fails if the path is there already
        self.source = source  # where it is moved from


def may_be_new(path: str) -> bool:
    """A guess, for where no disk can be asked."""
    return path.rstrip("/").rpartition("/")[2] not in _LONG_LIVED and not path.endswith("~")


def is_trunk(branch: str) -> bool:
    return branch.rpartition("/")[2] in ("main", "master", "develop", "trunk")


def makings(command: Command) -> list[Making]:
    if command.remote or not command.words:
        return []
    found = []
    for making in _by(Arguments(command.words)):
        for path in paths_for(making.path, command.variables):
            found.append(Making(path, making.is_sure, making.source))
    return found


def _by(given: Arguments) -> list[Making]:
    name, operands = given.name, given.operands
    if name == "mkdir":
        return [Making(path, is_sure=not given.has("--parents")) for path in operands]
    if name == "touch" or name in _STARTERS:
        return [Making(path) for path in operands]
    if name == "cp":
        return [Making(path) for path in copies(operands, given.value("--target-directory"))]
    if name in ("mv", "git mv"):
        targets = copies(operands, given.value("--target-directory"))
        return [Making(to, source=path) for path, to in zip(operands, targets, strict=False)]
    if name in ("git clone", "gh repo clone") and operands:
        folder = operands[-1].rstrip("/")
        if len(operands) == 1:
            folder = folder.rpartition("/")[2].removesuffix(".git")
        return [Making(folder, is_sure=True)]
    if name == "git worktree add":
        return [Making(path, is_sure=True) for path in operands[:1]]
    if name == "django-admin" and operands[:1] in (["startproject"], ["startapp"]):
        return [Making(path) for path in operands[1:][-1:]]
    if name in ("npm create", "pnpm create", "yarn create"):
        return [Making(path) for path in operands[1:2]]
    if name.startswith("create-"):
        return [Making(path) for path in operands[:1]]
    if name == "unzip" and "-d" in given.following:
        return [Making(given.following["-d"])]
    return []


def new_branch(command: Command) -> str:
    given = Arguments(command.words)
    if given.name == "git branch":
        return given.operands[0] if given.operands and not given.flags else ""
    starts_one = given.name in ("git checkout", "git switch", "git worktree add")
    return given.value("-b", "-B", "--create", "--force-create") if starts_one else ""
