"""Rules that are always on, or that apply to some files. One function reads each tool's modes."""

from collections.abc import Callable
from dataclasses import dataclass

from cuecard.importing import formats, globs
from cuecard.importing.conversion import (
    Conversion,
    Fields,
    Given,
    NotConvertible,
    flag,
    listed,
    unquoted,
)

_CHOSEN = "a model or a person decides when it applies, so no call can fire it"
_AT_THE_START = {"event": ["start", "compact", "prompt"]}
_MODE_KEYS = ("alwaysapply", "trigger", "inclusion")
_GLOB_KEYS = ("globs", "applyto", "paths", "filematchpattern")


@dataclass
class _Rule:
    """A rule that is being read."""

    unread: Given  # the keys that its own tool has not looked at
    folder: str  # the subproject that it belongs to
    whole_file: bool  # as `.cursorrules` is: all of a project's rules, with no front matter
    notes: list[str]

    def mode(self, key: str) -> str:
        return flag(self.unread.pop(key, ""))

    def globs(self, key: str) -> list[str]:
        return listed(self.unread.pop(key, ""))

    def always(self, for_all_files: bool = False) -> list[Fields]:
        """`for_all_files`: a file also fires it, in a session whose start cuecard did not see."""
        if self.folder:
            return globs.triggers([globs.under(self.folder, "**")], [])
        self.notes.append("it is always on, so it is shown at the start and after each compaction")
        return [_AT_THE_START, {"path_pattern": ["*"]}] if for_all_files else [_AT_THE_START]

    def for_files(self, patterns: list[str], anchored: Callable[[str], str]) -> list[Fields]:
        if not patterns:
            raise NotConvertible(f"it names no paths: {_CHOSEN}")

        def from_project_root(pattern: str) -> str:
            glob = globs.standard(pattern.removeprefix("!"))
            if self.folder and glob.startswith(self.folder + "/"):
                return globs.from_root(glob)
            return globs.under(self.folder, anchored(glob))

        wanted = [from_project_root(p) for p in patterns if not p.startswith("!")]
        excluded = [from_project_root(p) for p in patterns if p.startswith("!")]
        return globs.triggers(wanted or [globs.under(self.folder, "**")], excluded)


def _cursor(rule: _Rule) -> list[Fields]:
    patterns = rule.globs("globs")
    if rule.mode("alwaysapply") == "true" or rule.whole_file:
        return rule.always()
    return rule.for_files(patterns, globs.name_anywhere)


def _copilot(rule: _Rule) -> list[Fields]:
    """As VS Code reads it, which puts `**/` before each glob."""
    patterns = rule.globs("applyto")
    excludes = any(pattern.startswith("!") for pattern in patterns)
    if {"*", "**", "**/*"}.intersection(patterns) and not excludes:
        return rule.always(for_all_files=True)
    return rule.for_files(patterns, globs.anywhere)


def _claude_code(rule: _Rule) -> list[Fields]:
    patterns = rule.globs("paths")
    if set(patterns) <= {"**"}:
        return rule.always(for_all_files=bool(patterns))
    if any(pattern.startswith("./") for pattern in patterns):
        rule.notes.append("Claude Code never matches a path that starts with `./`; cuecard does")
    if any(pattern.startswith("!") for pattern in patterns):
        rule.notes.append(
            "as in Claude Code, `!` cannot exclude a file from a folder that is matched as a whole;"
            " to do that, add `exclude_path` to the reminder"
        )
    return globs.gitignore_triggers(patterns, rule.folder)


def _windsurf(rule: _Rule, default_mode: str = "manual") -> list[Fields]:
    mode, patterns = rule.mode("trigger") or default_mode, rule.globs("globs")
    if mode == "always_on" or rule.whole_file:
        return rule.always()
    if mode != "glob":
        raise NotConvertible(f"its trigger is {mode}: {_CHOSEN}")
    return rule.for_files(patterns, globs.name_anywhere)


def _devin(rule: _Rule) -> list[Fields]:
    """Windsurf's format, where `globs` needs no `trigger`."""
    return _windsurf(rule, "glob")


def _qwen(rule: _Rule) -> list[Fields]:
    patterns = rule.globs("paths")
    if any(pattern.startswith("!") for pattern in patterns):
        rule.notes.append("in Qwen Code, a `!` glob adds all other files; here it only excludes")
    return rule.for_files(patterns, globs.from_root) if patterns else rule.always()


def _cline(rule: _Rule) -> list[Fields]:
    raw, patterns = rule.unread.get("paths", ""), rule.globs("paths")
    if not raw.startswith(("-", "[")):
        if patterns:
            rule.notes.append("Cline ignores `paths` unless it is a list")
        return rule.always()
    if not patterns:
        raise NotConvertible("an empty list of paths switches it off")
    return rule.for_files(patterns, globs.from_root)


def _kiro(rule: _Rule) -> list[Fields]:
    mode, patterns = rule.mode("inclusion"), rule.globs("filematchpattern")
    if mode in ("", "always"):
        return rule.always()
    if mode != "filematch":
        raise NotConvertible(f"its inclusion is {mode}: {_CHOSEN}")
    return rule.for_files(patterns, globs.name_anywhere)


_READERS = {
    formats.CURSOR: _cursor,
    formats.COPILOT: _copilot,
    formats.CLAUDE: _claude_code,
    formats.WINDSURF: _windsurf,
    formats.CLINE: _cline,
    formats.KIRO: _kiro,
    formats.DEVIN: _devin,
    formats.QWEN: _qwen,
}


def fields(result: Conversion, folder: str, whole_file: bool) -> Fields:
    rule = _Rule(dict(result.given), folder, whole_file, result.notes)
    triggers = [
        trigger if "event" in trigger else {"kind": ["read", "edit"], **trigger}
        for trigger in _READERS[result.format](rule)
    ]
    for key in (*_MODE_KEYS, *_GLOB_KEYS):
        if rule.unread.get(key):
            result.notes.append(f"{result.format.reader} ignores '{key}', and so does the reminder")
    result.leave_out(known=("description", "name", *_MODE_KEYS, *_GLOB_KEYS))
    about = " ".join(unquoted(result.given.get("description", "").lstrip(">|-")).split())
    described = {"description": about} if about else {}
    return {**described, "once": True, "triggers": triggers}
