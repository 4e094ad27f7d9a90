"""Where each tool keeps its rules, and how to tell whose a file is."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from cuecard.data.files import DEPENDENCY_FOLDERS


@dataclass(frozen=True)
class Format:
    name: str
    reader: str  # the tool that goes on reading the originals
    homes: tuple[str, ...]  # folders of rules, or single files; the last part may be a glob
    keys: tuple[str, ...]  # front matter that gives it away elsewhere
    suffixes: tuple[str, ...] = (".md",)


CURSOR = Format(
    "cursor", "Cursor", (".cursor/rules", ".cursorrules"), ("globs", "alwaysapply"), (".mdc", ".md")
)
COPILOT = Format("copilot", "Copilot", (".github/instructions",), ("applyto",))
CLAUDE = Format("claude-rules", "Claude Code", (".claude/rules",), ("paths",))
HOOKIFY = Format(
    "hookify",
    "the hookify plugin",
    (".claude/hookify.*.local.md",),
    ("event", "conditions", "pattern"),
)
WINDSURF = Format(
    "windsurf",
    "Windsurf",
    (".windsurf/rules", ".windsurfrules", ".windsurf/global_rules.md"),
    ("trigger",),
)
CLINE = Format("cline", "Cline", (".clinerules", ".cline/rules"), ("paths",), (".md", ".txt"))
KIRO = Format("kiro", "Kiro", (".kiro/steering",), ("inclusion", "filematchpattern"))
DEVIN = Format("devin", "Devin", (".devin/rules", ".devin/global_rules.md"), ("trigger",))
QWEN = Format("qwen", "Qwen Code", (".qwen/rules",), ("paths",))
CONNECTONION = Format("connectonion", "", (), ("triggers", "intent"))
INSTRUCTIONS = Format("instructions", "", (), ())
UNKNOWN = Format("unknown", "", (), ())

# Of two rules with one name, the earlier keeps it. A new format goes last, so names stay put.
_FOUND_IN_ORDER = (CURSOR, COPILOT, CLAUDE, HOOKIFY, WINDSURF, CLINE, KIRO, DEVIN, QWEN)
# The most telling keys first: Windsurf also has `globs`, and Cline has only Claude Code's `paths`.
_GUESSED_IN_ORDER = (CONNECTONION, KIRO, WINDSURF, COPILOT, CURSOR, HOOKIFY, CLAUDE)
_INSTRUCTION_FILES = "agents.md agents.override.md claude.md claude.local.md gemini.md".split()
# Tools keep other things beside their rules, some with the same keys.
_NOT_RULES = ("agents", "commands", "hooks", "prompts", "skills", "specs", "workflows")
_MAX_DEPTH = 4


def format_of(path: Path, keys: set[str]) -> Format:
    """By its place, since tools share keys but read them differently; then by name and keys."""
    name = path.name.lower()
    if name == "skill.md" or _is_among_other_things(path):
        return UNKNOWN
    if name.endswith(".mdc") and "trigger" not in keys:
        return CURSOR
    if home := _home_of(path):
        return home[0]
    if name.endswith(".instructions.md"):
        return COPILOT
    if name.startswith("hookify."):
        return HOOKIFY
    fitting = [format for format in _GUESSED_IN_ORDER if keys.intersection(format.keys)]
    if not fitting and name in (*_INSTRUCTION_FILES, "copilot-instructions.md"):
        return INSTRUCTIONS
    for format in _FOUND_IN_ORDER:  # a collection, with a folder for each tool
        if path.parent.name.lower() == format.name and (not keys or keys & set(format.keys)):
            return format
    return fitting[0] if fitting else UNKNOWN


def owner_of(path: Path) -> Path | None:
    """The folder that a rule is about: `web` for `web/.cursor/rules/a.mdc`."""
    home = _home_of(path)
    return home[1] if home else None


def _home_of(path: Path) -> tuple[Format, Path] | None:
    for place in (path, *path.parents):
        for format in _FOUND_IN_ORDER:
            for home in format.homes:
                depth = home.count("/") + 1
                if fnmatchcase("/".join(place.parts[-depth:]).lower(), home):
                    return format, place.parents[depth - 1]
    return None


def _is_among_other_things(path: Path) -> bool:
    tools = {home.split("/")[0] for format in _FOUND_IN_ORDER for home in format.homes}
    pairs = zip(path.parts, path.parts[1:-1], strict=False)
    return any(folder in tools and inner in _NOT_RULES for folder, inner in pairs)


def found_in(project: Path) -> list[Path]:
    """The rule files of a project and of its subprojects."""
    folders = list(_subprojects(project))
    return [
        file
        for format in _FOUND_IN_ORDER
        for folder in folders
        for home in format.homes
        for place in sorted(folder.glob(home))
        for file in files_in(place)
        if (file == place or file.suffix.lower() in format.suffixes)
        if not _is_among_other_things(file)
    ]


def _subprojects(project: Path) -> Iterator[Path]:
    for top, folders, files in os.walk(project):
        if top != str(project) and ".git" in (*folders, *files):
            folders.clear()  # another repository, or a worktree with the same rules
            continue
        if any(name.startswith(".") for name in (*folders, *files)):
            yield Path(top)
        if len(Path(top).relative_to(project).parts) >= _MAX_DEPTH:
            folders.clear()
        folders[:] = sorted(
            name for name in folders if not name.startswith(".") and name not in DEPENDENCY_FOLDERS
        )


def files_in(path: Path) -> Iterator[Path]:
    """The file itself, or the files in a folder that may be rules."""
    if not path.is_dir():
        yield path
        return
    for file in sorted(path.rglob("*")):
        suffix = file.suffix.lower()
        home = _home_of(file.absolute()) if suffix == ".txt" else None
        wanted = suffix in (home[0].suffixes if home else (".md", ".mdc"))
        if wanted and file.name.lower() != "readme.md" and file.is_file():
            yield file
