"""Find an ast-grep pattern in a file's text."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ast_grep_py import SgRoot

_EXTENSIONS = {
    "bash": "sh bash",
    "c": "c h",
    "cpp": "cc cpp cxx hpp hh",
    "csharp": "cs",
    "css": "css",
    "elixir": "ex exs",
    "go": "go",
    "haskell": "hs",
    "html": "html htm",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "json": "json",
    "kotlin": "kt kts",
    "lua": "lua",
    "php": "php",
    "python": "py pyi",
    "ruby": "rb",
    "rust": "rs",
    "scala": "scala",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "ts mts cts",
    "yaml": "yml yaml",
}
_LANGUAGES = {f".{one}": name for name, listed in _EXTENSIONS.items() for one in listed.split()}


def matches(pattern: str, path: str, text: str) -> list[tuple[int, str]] | None:
    """The line and the code of each match. None for a file in no known language."""
    language = _LANGUAGES.get(os.path.splitext(path)[1].lower())
    if language is None:
        return None
    if not _may_match(pattern, text):
        return []
    import textwrap

    # An edit's fragment is often indented, and half a character would stop the parser.
    code = textwrap.dedent(text).encode("utf-8", "replace").decode()
    try:
        found = parser()(code, language).root().find_all(pattern=pattern)
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[-1].strip()
        raise ValueError(f"syntax '{pattern}' is no pattern for {language}: {cause}") from None
    return [(node.range().start.line, node.text()) for node in found]


def parser() -> type[SgRoot]:
    """It is an extra, and takes longer to import than the rest of a hook call does."""
    from cuecard.extras import needs

    with needs("syntax"):
        from ast_grep_py import SgRoot
    return SgRoot


def _may_match(pattern: str, text: str) -> bool:
    """A text without any of the pattern's own words, such as `print`, need not be parsed."""
    spaced = "".join(char if char.isalnum() or char in "_$" else " " for char in pattern)
    words = [word for word in spaced.lower().split() if "$" not in word]  # `$A` is any code
    lower = text.lower()  # some languages take a keyword in any letter case
    return not words or any(word in lower for word in words)
