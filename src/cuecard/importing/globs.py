"""Turn the usual kind of glob, whose `*` stays within a folder, into triggers.

Our `*` crosses folders. Where that makes a difference, the trigger has our glob, which finds the
rule quickly, and a regex, which has the last word.
"""

import re
from dataclasses import dataclass

from cuecard.importing.conversion import Fields, NotConvertible

_FROM_THE_ROOT = "^(?!/)"  # a regex is also tried on the absolute path
_REGEX_FOR = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")"}
_TOKEN = re.compile(r"\*\*/|\*\*|\[[^\]]+\]|.")
_MAX_PATTERNS = 1000
_INNERMOST_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")


def standard(glob: str) -> str:
    """The same glob with only `*`, `**`, `?`, `[…]` and `{…}`."""
    glob = re.sub(r"\\([\[*?{}])", r"[\1]", glob)  # escapes, as in Next.js's `app/\[id\]`
    glob = re.sub(r"\\([^\w])", r"\1", glob).replace("\\", "/")
    glob = re.sub(r"@\(([^()]*)\)", lambda found: "{" + found[1].replace("|", ",") + "}", glob)
    glob = re.sub(r"\?\(([^()]*)\)", lambda found: "{," + found[1].replace("|", ",") + "}", glob)
    if re.search(r"[!+]\(", glob):
        raise NotConvertible(f"the glob {glob} uses a form that has no counterpart")
    return re.sub(r"(^|/)\*\*+(?=[^/*])", r"\1**/*", glob)  # `**.py` is meant as `**/*.py`


def from_root(glob: str) -> str:
    glob = glob.removeprefix("./").lstrip("/")
    return glob + "**" if glob.endswith("/") else glob


def anywhere(glob: str) -> str:
    """At any depth, unless it says where it starts."""
    if glob.startswith(("/", "./", "**/")) or glob == "**":
        return from_root(glob)
    return "**/" + from_root(glob)


def name_anywhere(glob: str) -> str:
    """A bare name at any depth, and a path from the root."""
    return from_root(glob) if "/" in glob.rstrip("/") else anywhere(glob)


def under(folder: str, glob: str) -> str:
    return re.sub(r"[\[*?{}]", r"[\g<0>]", folder) + "/" + glob if folder else glob


def triggers(wanted: list[str], excluded: list[str]) -> list[Fields]:
    """For globs that are spelt from the project's root."""
    exclusions: Fields = {}
    if exact_exclusions := [_ours(glob) for glob in excluded if _is_exact(glob)]:
        exclusions["exclude_path"] = exact_exclusions
    but_not = "".join(f"(?!{_regex(glob)}$)" for glob in excluded if not _is_exact(glob))
    exact = [glob for glob in wanted if _is_exact(glob) and not but_not]
    narrow = [glob for glob in wanted if glob not in exact]
    found = []
    if exact:
        found.append({"path_pattern": [_ours(glob) for glob in exact], **exclusions})
    if narrow:
        patterns = [_ours(glob) for glob in narrow]
        regexes = [f"{_FROM_THE_ROOT}{but_not}{_regex(glob)}$" for glob in narrow]
        found.append({"path_pattern": patterns, "path_regex": regexes, **exclusions})
    return found


def _is_exact(glob: str) -> bool:
    """Whether it means the same when `*` may cross folders, as `src/**` and `**/*.py` do."""
    rest = re.sub(r"\*\*/\*(?=[^/*?]*(/\*\*)?$)|\*\*", "", glob)
    return "*" not in rest and "?" not in rest


def _ours(glob: str) -> str:
    """A glob of ours that matches all that this one does, and perhaps more."""
    glob = re.sub(r"\*\*/\*(?=[^/]*$)", "*", glob).replace("[^", "[!")
    return glob if re.fullmatch(r"\*[^/]*", glob) else "./" + glob


def _regex(glob: str) -> str:
    parts, depth = [], 0
    for token in _TOKEN.findall(glob):
        depth += {"{": 1, "}": -1}.get(token, 0)
        if token in _REGEX_FOR:
            parts.append(_REGEX_FOR[token])
        elif token == "," and depth:
            parts.append("|")
        elif token.startswith("[") and len(token) > 2:
            members = token[1:-1].replace("[", r"\[")
            parts.append(f"[^/{members[1:]}]" if members[0] in "!^" else f"[{members}]")
        else:
            parts.append(re.escape(token))
    return "".join(parts)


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
        return _regex(self.glob) + ("(?=/)" if self.folders_only else "(?=/|$)")


def gitignore_triggers(lines: list[str], folder: str) -> list[Fields]:
    """For Claude Code's `paths`, which it matches as git matches the lines of a .gitignore.

    It first expands braces and drops a final `/**`. A pattern with no other `/` then matches at any
    depth, and one that matches a folder covers all that is below it.
    """
    patterns = [_parsed(line, folder) for line in _expanded(lines)]
    wanted = [pattern for pattern in patterns if not pattern.negated]
    if not wanted:
        raise NotConvertible("its paths only exclude, so Claude Code never loads it")
    covered = list(dict.fromkeys(glob for pattern in wanted for glob in pattern.covered()))
    if wanted == patterns:
        return triggers(covered, [])
    # A later `!` undoes a match only for the very file or folder that was matched.
    regexes = []
    for position, pattern in enumerate(patterns):
        if not pattern.negated:
            later = [other for other in patterns[position:] if other.negated]
            undone = "".join(f"(?<!^{other.regex()})" for other in later)
            regexes.append(_FROM_THE_ROOT + pattern.regex() + undone)
    return [{"path_pattern": [_ours(glob) for glob in covered], "path_regex": regexes}]


def _expanded(lines: list[str]) -> list[str]:
    done: dict[str, None] = {}
    todo = [standard(line) for line in reversed(lines)]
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
    glob = name_anywhere(text.rstrip("/"))
    return _Pattern(under(folder, glob), line.startswith("!"), text.endswith("/"))
