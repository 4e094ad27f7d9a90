"""Claude Code's `paths`, which it matches as git matches the lines of a .gitignore.

It first expands braces and drops a final `/**`. A pattern with no other `/` then matches at any
depth, and one that matches a folder covers all that is below it.
"""

import re
from dataclasses import dataclass

from cuecard.importing import globs
from cuecard.importing.conversion import Fields, NotConvertible

_MAX_PATTERNS = 1000
_INNERMOST_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")


@dataclass(frozen=True)
class _Pattern:
    glob: str  # from the project's root
    negated: bool
    folders_only: bool

    def covered(self) -> list[str]:
        """Globs for the files that it matches, and for those below the folders that it matches."""
        if self.glob.endswith("**"):
            return [self.glob]
        below = self.glob + "/**"
        return [below] if self.folders_only else [self.glob, below]

    def regex(self) -> str:
        return globs.regex(self.glob) + ("(?=/)" if self.folders_only else "(?=/|$)")


def triggers(lines: list[str], folder: str) -> list[Fields]:
    patterns = [_parsed(line, folder) for line in _expanded(lines)]
    wanted = [pattern for pattern in patterns if not pattern.negated]
    if not wanted:
        raise NotConvertible("its paths only exclude, so Claude Code never loads it")
    covered = list(dict.fromkeys(glob for pattern in wanted for glob in pattern.covered()))
    if wanted == patterns:
        return globs.triggers(covered, [])
    # A later `!` undoes a match only for the very file or folder that was matched.
    regexes = []
    for position, pattern in enumerate(patterns):
        if not pattern.negated:
            later = [other for other in patterns[position:] if other.negated]
            undone = "".join(f"(?<!^{other.regex()})" for other in later)
            regexes.append(globs.FROM_THE_ROOT + pattern.regex() + undone)
    return [{"path_pattern": [globs.ours(glob) for glob in covered], "path_regex": regexes}]


def _expanded(lines: list[str]) -> list[str]:
    done: dict[str, None] = {}
    todo = [globs.standard(line) for line in reversed(lines)]
    for _ in range(2 * _MAX_PATTERNS):
        if not todo:
            return list(done)
        line = todo.pop()
        if braces := _INNERMOST_BRACES.search(line):
            before, after = line[: braces.start()], line[braces.end() :]
            todo += [before + choice + after for choice in reversed(braces[1].split(","))]
        else:
            done.pop(line, None)  # the last mention counts
            done[line] = None
    raise NotConvertible(f"its paths expand to more than {_MAX_PATTERNS:,} patterns")


def _parsed(line: str, folder: str) -> _Pattern:
    text = line.removeprefix("!").removesuffix("/**")
    name = text.rstrip("/")
    glob = globs.from_root(name) if "/" in name else globs.anywhere(name)
    return _Pattern(globs.under(folder, glob), line.startswith("!"), text.endswith("/"))
