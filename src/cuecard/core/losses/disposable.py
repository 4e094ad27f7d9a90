"""What can be made again, told from its name: build output, caches and lock files."""

from __future__ import annotations

from cuecard.core.calls.paths import DEPENDENCY_FOLDERS, is_under, tidy
from cuecard.core.matching.globs import any_match
from cuecard.core.testing.commands import name_parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

_TEMPORARY = ("/tmp/", "/var/tmp/", "/private/tmp/")
_LOCK_FILES = (".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", "go.sum")

# The rest is about what git ignores. Settings and data are kept out of git too, and are work.
_OWN_FILES = "*.env .env.* *.local* *.db *.sqlite* *.pem *.key *.tfstate".split()
_OWN_FOLDER_WORDS = frozenset(
    "data dataset datasets db uploads media results backup backups secrets keys certs ssh aws"
    " notes plans private local config idea vscode claude cursor cuecard worktrees".split()
)
_BUILT_FOLDER_WORDS = frozenset(
    "bin gen generated deps dist build out site public static staticfiles cache stuff cmakefiles"
    " bazel esm cjs sam release debug cypress playwright".split()
)
_BUILT_FILES = tuple(
    ".js .mjs .cjs .d.ts .map .css .html .xml .whl .egg .gem .jar .war .apk .aab .ipa .nupkg .exe"
    " .dll .pdb .dylib .a .lib .wasm .beam .node".split()
)
# A tool has filled the whole folder that holds one of these.
_SIGNS_OF_A_TOOL = ("pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt", "index.html")


def is_listed(path: str, globs: Sequence[str], project: str) -> bool:
    """Whether the globs match a path, or a folder around it that is not around the project."""
    project = tidy(project)
    if not is_under(project, path):
        path = path.removeprefix(_temporary_folder_of(project))
    while path and path != "." and not is_under(project, path):
        if any_match(globs, (path + "/",)):
            return True
        path = path.rpartition("/")[0]
    return False


def is_lock_file(path: str) -> bool:
    return path.endswith(_LOCK_FILES)


def folders_of_tools(ignored: Iterable[str]) -> list[str]:
    """Among ignored files: virtual environments, caches and built sites, whatever their names."""
    folders = []
    for path in ignored:
        folder, _, name = path.rpartition("/")
        is_own = _OWN_FOLDER_WORDS.intersection(name_parts(folder.rpartition("/")[2]))
        if folder and name in _SIGNS_OF_A_TOOL and not is_own:
            folders.append(folder)
    return folders


def seems_built(path: str, *, by_name: bool = False, by_pattern: bool = False) -> bool:
    """For an ignored file. A delete may pick it out by its name, or by a pattern of names."""
    *folders, name = path.split("/")
    if any(folder in (*DEPENDENCY_FOLDERS, "deps") for folder in folders):
        return True
    if any_match(_OWN_FILES, (name,)):
        return False
    if by_name:
        return True
    for folder in reversed(folders):  # the nearest folder that says anything decides
        words = name_parts(folder)
        if _BUILT_FOLDER_WORDS.intersection(words):
            return True
        if _OWN_FOLDER_WORDS.intersection(words):
            return False
    is_in_hidden_folder = any(folder.startswith(".") and folder != ".." for folder in folders)
    return by_pattern or is_in_hidden_folder or name.endswith(_BUILT_FILES)


def _temporary_folder_of(project: str) -> str:
    """`/tmp/work/` for a project in `/tmp/work/app`: its neighbours there are no scratch files."""
    for start in _TEMPORARY:
        if project.startswith(start):
            return start + project.removeprefix(start).partition("/")[0] + "/"
    return ""
