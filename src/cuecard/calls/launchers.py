"""Programs that start another: `sudo`, `uv run`, `docker compose exec web`, `bash -c`."""

from __future__ import annotations

from cuecard.calls.shell import is_assignment
from cuecard.data.programs import (
    CONTAINERS,
    FOLDER_OPTIONS,
    GLOBAL_OPTIONS,
    INTERPRETERS,
    LAUNCHERS,
    NO_SCRIPT,
    OTHER_NAMES,
    PYTHONS,
    SHELLS,
    WITH_OPERAND,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_STARTERS = frozenset(
    name.partition(" ")[0] for name in (*LAUNCHERS, *GLOBAL_OPTIONS, *OTHER_NAMES)
)


def program_name(word: str) -> str:
    """`git`, from `/usr/bin/git` or `C:\\Git\\Git.exe`."""
    name = word.rpartition("/")[2].rpartition("\\")[2]
    if name[-4:].lower() in (".exe", ".cmd", ".bat"):
        return name[:-4].lower()
    return name


def usual_name(words: list[str]) -> list[str]:
    """`docker compose up` for `docker-compose up`."""
    return OTHER_NAMES[words[0]] + words[1:] if words[0] in OTHER_NAMES else words


def launched(words: list[str]) -> list[str]:
    """The command without its outermost launcher or its global options; [] if it has neither."""
    program = words[0]
    if program not in _STARTERS:
        return _module(words) if program.rstrip("0123456789.") in PYTHONS else []
    if program == "git" and (len(words) == 1 or not words[1].startswith("-")):
        return []  # by far the most common
    if program in OTHER_NAMES:
        return usual_name(words)
    if words[:2] in (["command", "-v"], ["command", "-V"]):
        return []
    if words[:2] == ["yarn", "workspace"] and words[3:]:
        return ["yarn", *words[3:]]
    if words[:3] == ["yarn", "workspaces", "foreach"] and words[3:]:
        return ["yarn", *_after_options(words[3:], "--include --exclude --from -j --jobs")]
    for length in (3, 2, 1):
        name, rest = " ".join(words[:length]), words[length:]
        if name in LAUNCHERS:
            rest = _after_options(rest, LAUNCHERS[name])
            if program in WITH_OPERAND:
                rest = _after_options(rest[1:], LAUNCHERS[name])
            return _without_version(rest)
        if name in GLOBAL_OPTIONS and rest and rest[0].startswith("-"):
            rest = _after_options(rest, GLOBAL_OPTIONS[name])
            return words[:length] + rest if rest else []
    return []


def _without_version(words: list[str]) -> list[str]:
    """`pnpm install` for the `pnpm@11 install` that `npx` is given."""
    name, _, version = words[0].rpartition("@") if words else ("", "", "")
    has_version = version[:1].isdigit() or version in ("latest", "next")
    return [name, *words[1:]] if name and has_version else words


def _module(words: list[str]) -> list[str]:
    """`pytest -q` for `python -u -m pytest -q`."""
    at = 1
    while at < len(words) and words[at].startswith("-") and words[at] != "-c":
        if words[at] == "-m":
            return words[at + 1 :]
        if words[at].startswith("-m"):
            return [words[at][2:], *words[at + 1 :]]
        at += 2 if words[at] in ("-W", "-X") else 1
    return []


def _after_options(words: list[str], with_value: str) -> list[str]:
    at, takes_value = 0, with_value.split()
    while at < len(words) and (words[at].startswith("-") or is_assignment(words[at])):
        at += 2 if words[at] in takes_value else 1
    return words[at:]


def enters_container(outer: list[str], inner: list[str]) -> bool:
    return outer[0] in CONTAINERS and inner[0] != outer[0]


def folders_named(words: list[str]) -> list[str]:
    """The folders that a program changes into by itself, as in `git -C app status`."""
    options = FOLDER_OPTIONS.get(words[0])
    if not options or not any(word.startswith(options) for word in words):
        return []
    if words[0] in ("git", "env"):  # further on, `-C` means something else
        inner = _after_options(words[1:], GLOBAL_OPTIONS["git"] + " -u --chdir")
        words = words[: len(words) - len(inner)]
    found = []
    for at, word in enumerate(words):
        name, equals, value = word.partition("=")
        if name in options:
            found += [value] if equals else words[at + 1 : at + 2]
    return found


def script_of(words: list[str], stdin: str = "") -> str:
    """The script in `bash -c SCRIPT` or `eval SCRIPT`, or that a shell reads from its input."""
    program = program_name(words[0]) if words else ""
    if program == "eval":
        return " ".join(words[1:])
    if program not in SHELLS:
        return ""
    for at in range(1, len(words) - 1):
        word = words[at]
        if word.startswith("-") and not word.startswith("--") and "c" in word:  # also `-lc`
            return words[at + 1]
    return stdin


def interpreted(words: Sequence[str]) -> list[str]:
    """`x.sh -v` for `bash -eu tools/x.sh -v`. Empty if it hands no file to an interpreter."""
    program = words[0].rstrip("0123456789.") or words[0]
    if program not in INTERPRETERS:
        return []
    at = 1
    while at < len(words) and words[at].startswith(("-", "+")):
        option = words[at]
        if program in SHELLS:
            letters = "" if option.startswith("--") else option[1:]
            runs_no_file, takes_value = "c" in letters or "n" in letters, letters.endswith("o")
        else:
            runs_no_file = option in NO_SCRIPT
            takes_value = option in ("-W", "-X")
        if runs_no_file:
            return []
        at += 2 if takes_value else 1
    return [program_name(words[at]), *words[at + 1 :]] if at < len(words) else []
