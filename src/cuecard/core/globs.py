"""Globs with the meaning of `fnmatch`, plus `{a,b}` and a `**/` that may be empty.

In a path, `<name>` stands for one folder or stem.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

MAX_EXPANSIONS = 1024
_PLACEHOLDER = "\ue000"  # from the private use area, so `fnmatch` leaves it alone


def matches(glob: str, text: str) -> bool:
    """Whether an expanded glob matches the whole text."""
    if "?" in glob or "[" in glob:
        from fnmatch import fnmatchcase  # imports `re`, which most hook calls can do without

        return fnmatchcase(text, glob)
    if "*" not in glob:
        return glob == text
    first, *middle, last = glob.split("*")
    at, end = len(first), len(text) - len(last)
    if at > end or not text.startswith(first) or not text.endswith(last):
        return False
    for part in middle:
        at = text.find(part, at, end)
        if at < 0:
            return False
        at += len(part)
    return True


def any_match(globs: Sequence[str], texts: Iterable[str]) -> bool:
    for text in texts:
        # The first and the last character settle most pairs without a call.
        starts, ends = "*?[" + text[:1], "*?]" + text[-1:]
        for glob in globs:
            if glob[:1] in starts and glob[-1:] in ends and matches(glob, text):
                return True
    return False


def plausible(globs: Sequence[str], texts: Sequence[str]) -> list[str]:
    """Without most of a set such as `@generated`, by each glob's end and first plain text."""
    kept, text, ends = [], "", "*?]>/"
    for one in texts:
        text, ends = f"{text}\n{one}", ends + one[-1:]
    for glob in globs:
        if glob[-1:] not in ends:
            continue
        start = glob.lstrip("./*").partition("*")[0]
        if start in text or "?" in start or "[" in start or "<" in start:
            kept.append(glob)
    return kept


def names_in(glob: str) -> list[str]:
    """Each `<name>` in a glob, in order."""
    parts = (part.partition(">") for part in glob.split("<")[1:])
    return [name for name, closed, _ in parts if closed and name.isidentifier()]


def with_names(glob: str, binding: Mapping[str, str]) -> str:
    """The glob with each name filled in as plain text, or as `*` if it stands for nothing yet."""
    for name in names_in(glob):
        value = "*"
        if name in binding:
            value = "".join(f"[{char}]" if char in "*?[" else char for char in binding[name])
        glob = glob.replace(f"<{name}>", value)
    return glob


def captures(glob: str, path: str) -> dict[str, str] | None:
    """What each name stands for if the glob matches the path, or None."""
    names = names_in(glob) if "<" in glob else ()
    if not names:
        return {} if matches(glob, path) else None
    if not matches(with_names(glob, {}), path):
        return None
    import re
    from fnmatch import translate

    for name in names:
        glob = glob.replace(f"<{name}>", _PLACEHOLDER)
    pattern = translate(glob)
    for number, name in enumerate(names):
        group = f"(?P={name})" if name in names[:number] else f"(?P<{name}>[^/]+)"
        pattern = pattern.replace(_PLACEHOLDER, group, 1)
    found = re.match(pattern, path)
    return found.groupdict() if found else None


def expand(glob: str) -> list[str]:
    """Plain globs that together mean this one. It stays among them, as braces can be literal."""
    done, todo, steps = {glob: None}, [glob], 0
    while todo:
        current = todo.pop()
        choices = _choices(current)
        steps += len(choices)
        if steps > 2 * MAX_EXPANSIONS or len(done) > MAX_EXPANSIONS:
            raise ValueError(f"the glob expands to more than {MAX_EXPANSIONS:,} patterns")
        if choices:
            todo += reversed(choices)
        else:
            done[current] = None
    return list(done)


def _choices(glob: str) -> list[str]:
    """The globs that the first `{a,b}` to close stands for, or else the first `**/`."""
    opened: list[list[int]] = []  # for each open brace, its position and those of its commas
    for at, char in enumerate(glob):
        if char == "{":
            opened.append([at])
        elif char == "," and opened:
            opened[-1].append(at)
        elif char == "}" and opened:
            brace, *commas = opened.pop()
            if commas:
                spans = zip([brace, *commas], [*commas, at], strict=True)
                return [glob[:brace] + glob[a + 1 : b] + glob[at + 1 :] for a, b in spans]
    at = ("/" + glob).find("/**/")
    if at < 0:
        return []
    return [glob[:at] + glob[at + 3 :], glob[:at] + glob[at + 1 :]]
