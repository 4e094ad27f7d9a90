"""Paths as text, for any system: nothing here looks at a disk.

Results have forward slashes. A final slash, which marks a folder, is kept.
"""

from __future__ import annotations

MAX_FOLDER_CHARS = 1024
MAX_FOLDER_DEPTH = 32
UNKNOWN = "$PWD"  # a folder that cannot be told from the command line


def has_drive(path: str) -> bool:
    return path[1:2] == ":" and path[2:3] in "/\\" and path[0].isalpha()


def is_windows(path: str) -> bool:
    return has_drive(path) or path.startswith(("\\\\", "//"))


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "\\")) or has_drive(path)


def is_anchored(path: str) -> bool:
    """Whether it does not start from the current folder, as with `/x`, `~/x` and `$HOME/x`."""
    return path.startswith(("/", "\\", "~", "$", "%")) or has_drive(path)


def is_outside(path: str) -> bool:
    """For a path as seen from the project, which is absolute only outside it."""
    return path.startswith("/") or path[1:3] == ":/"


def is_under(path: str, folder: str) -> bool:
    """Whether a path is a folder or lies in it. The project's root, "" or ".", holds all."""
    return folder in ("", ".") or f"{path}/".startswith(folder.rstrip("/") + "/")


def inside(folder: str, path: str) -> str:
    if not folder or is_anchored(path):
        return path
    return folder.rstrip("/") + "/" + path


def enter(folder: str, path: str) -> str:
    """The folder after `cd path`. It is bounded, so that many `cd`s cost no more than few."""
    entered = tidy(inside(folder, path))
    if len(entered) > MAX_FOLDER_CHARS or entered.count("/") > MAX_FOLDER_DEPTH:
        return UNKNOWN
    return entered.rstrip("/") or entered


def tidy(path: str) -> str:
    """Without `.`, `..` and doubled slashes."""
    path = path.replace("\\", "/")
    if "/." not in path and "//" not in path and not path.startswith("."):
        return path
    parts: list[str] = []
    for part in path.split("/"):
        if part == ".." and parts and _can_leave(parts[-1]):
            parts.pop()
        elif part == ".." and is_absolute(path) and (not parts or has_drive(parts[-1])):
            continue  # the root is its own parent
        elif part not in ("", "."):
            parts.append(part)
    start = "/" if path.startswith("/") else ""
    end = "/" if path.endswith("/") and parts else ""
    return start + "/".join(parts) + end


def _can_leave(part: str) -> bool:
    return part not in ("..", "~") and not part.startswith("$") and not has_drive(part)


def locate(project: str, cwd: str, path: str) -> tuple[str, str]:
    """A path as seen from the project (absolute outside it), and in full ("" if unknown)."""
    plain = path[:1] not in "/.~$%" and "/." not in path and "\\" not in path and ":" not in path
    if plain and cwd == project and project[:1] == "/" and project[-1] != "/":
        return path, f"{project}/{path}"
    whole = tidy(inside(cwd, path))
    root = tidy(project).rstrip("/") + "/"
    if is_windows(project):
        whole, root = _as_on_windows(whole, root)
    absolute = whole if is_absolute(whole) else ""
    if project.startswith(("\\\\", "//")) and absolute.startswith(root):
        absolute = "/" + absolute  # a share begins with two slashes
    if project and (whole + "/").startswith(root):
        return whole[len(root) :] or "./", absolute
    return whole or "./", absolute


def _as_on_windows(path: str, root: str) -> tuple[str, str]:
    """Spell the start of a path as the project's root does: letter case does not count there."""
    path, root = path.removeprefix("/?/"), root.removeprefix("/?/")
    mounts = ("/mnt/", "/cygdrive/", "/") if has_drive(root) else ()  # WSL, Cygwin and Git Bash
    for mount in mounts:
        rest = path.removeprefix(mount)
        if rest != path and rest[:1].isalpha() and rest[1:2] in ("", "/"):
            path = f"{rest[0].upper()}:/{rest[2:]}"
            break
    if (path + "/")[: len(root)].lower() == root.lower():
        path = root[: len(path)] + path[len(root) :]
    return path, root


def folder_in(project: str, cwd: str, folder: str) -> str:
    """A folder as seen from the project: "" for its root, absolute outside it."""
    if not folder and cwd == project:
        return ""
    relative = locate(project, cwd, folder or ".")[0]
    return "" if relative == "./" else relative.rstrip("/") or relative
