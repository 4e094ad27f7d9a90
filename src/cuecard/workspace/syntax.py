"""Find an ast-grep pattern in a file's text."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ast_grep_py import Pattern, SgNode, SgRoot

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

# A parser takes a pattern for a whole file, where `printf(a)` in C declares `a`. So a pattern is
# also read at each `…` of its language: as an expression, a member, a clause, a type and so on.
_CATCH = "class a { void a() { try {} … } }"
_C = ("void a() { …; }", "void a() { … }", "… a;")
_SCRIPT = ("class a { … }", "a = { … }", "try {} …")
_TYPED = (*_SCRIPT, "let …", "let a: …", "function a(…) {}")
_PLACES = {
    "c": _C,
    "cpp": (*_C, "class a { … };", _CATCH + ";"),
    "csharp": ("class a { int a = …; }", "class a { … }", "class a { … a; }", _CATCH),
    "css": ("a { … }", "a { a: … }"),
    "go": ("func a() { … }", "var a = …", "var a …", "var a = a{…}"),
    "html": ("<a …>",),
    "java": ("class a { int a = …; }", "class a { … }", "class a { … a; }", _CATCH),
    "javascript": (*_SCRIPT, "<a … />"),
    "json": ("{ … }",),
    "kotlin": ("val a: …", "try {} …"),
    "lua": ("a = …",),
    "php": ("…;", "class a { … }", "try {} …"),
    "python": ("a(…)", "try: a\n…", "…\ndef a(): a"),
    "ruby": ("a(…)", "begin\n…\nend"),
    "rust": ("fn a() { … }", "type a = …;"),
    "scala": ("val a: … = a", "a match { … }"),
    "swift": ("let a: …", "do {} …"),
    "tsx": (*_TYPED, "<a … />"),
    "typescript": _TYPED,
}
_HOLE = "cuecardhole"


def matches(pattern: str, path: str, text: str) -> list[tuple[int, str]] | None:
    """The line and the code of each match. None for a file in no known language."""
    language = _LANGUAGES.get(os.path.splitext(path)[1].lower())
    if language is None:
        return None
    if not _may_match(pattern, text):
        return []
    import textwrap

    readings = {str(reading): reading for reading, _ in _readings(pattern, language)}.values()
    if not readings:
        raise ValueError(f"syntax '{pattern}' is not one piece of {language} code")
    # An edit's fragment is often indented, and half a character would stop the parser.
    code = textwrap.dedent(text).encode("utf-8", "replace").decode()
    found = parser()(code, language).root().find_all(any=[{"pattern": one} for one in readings])
    return [(node.range().start.line, node.text()) for node in found]


def why_never(pattern: str, globs: Sequence[str]) -> str:
    """Why a pattern cannot match in the files that these globs name. Empty if it can."""
    # A glob with braces stands beside those that it expands to.
    endings = {os.path.splitext(glob)[1].lower() for glob in globs if "{" not in glob}
    if endings and all(ending[1:].isalnum() for ending in endings):
        languages = sorted({_LANGUAGES[ending] for ending in endings if ending in _LANGUAGES})
        if not languages:
            return f"no parser reads {' or '.join(sorted(endings))} files; use `added_regex`"
        cause = f"it is not one whole piece of {' or '.join(languages)} code"
    else:
        # Any text at all is valid in these two.
        languages = [name for name in _EXTENSIONS if name not in ("html", "yaml")]
        cause = "it is not one whole piece of code; for HTML or YAML, add a `path_pattern`"
    return "" if any(_is_code(pattern, language) for language in languages) else cause


def _is_code(pattern: str, language: str) -> bool:
    readings = list(_readings(pattern, language))
    if any(is_whole for _, is_whole in readings):
        return True
    # ast-grep also takes a head without its body, such as `class $A`.
    for body in (" {}", ": a"):
        root = parser()(_samples(pattern)[-1] + body, language).root()
        if not root.find(kind="ERROR") and any(root.find(pattern=one) for one, _ in readings):
            return True
    return False


def _samples(pattern: str) -> list[str]:
    """Code like a pattern, with a name in each hole. In PHP, `$A` may have to stay a variable."""
    import re

    holes = (r"\$\$\$\w*", r"\$\$\$\w*|\$+[A-Z_][A-Z_\d]*")
    return list(dict.fromkeys(re.sub(hole, _HOLE, pattern) for hole in holes))


def _readings(pattern: str, language: str) -> Iterator[tuple[str | Pattern, bool]]:
    """The ways in which ast-grep can take a pattern, and whether it is whole code in each."""
    pattern = pattern.strip()
    if language == "python" and pattern.endswith(":"):
        pattern += " $$$"  # or it would ask for an empty body, which no code has
    for sample in _samples(pattern):
        for place in ("…", *_PLACES.get(language, ())):
            root = parser()(place.replace("…", sample), language).root()
            node = _node_of(sample, root)
            # A hole may stand for more than a name, such as statements.
            errors = node.find_all(kind="ERROR") if node else []
            is_whole = bool(node) and all(_HOLE in error.text() for error in errors)
            reading: str | Pattern = pattern
            if place != "…":
                # ast-grep selects the first node of a kind, which may be one of the place's own.
                first = node and root.find(kind=node.kind())
                if not (is_whole and first and first.text() == sample):
                    continue
                context = place.replace("…", pattern)
                reading = {"context": context, "selector": first.kind(), "strictness": "smart"}
            try:
                root.find(pattern=reading)
            except RuntimeError:
                continue
            yield reading, is_whole


def _node_of(code: str, node: SgNode) -> SgNode | None:
    """The innermost node that is just this code, if the parser made sense of it."""
    for child in node.named_children():
        if code in child.text() and (found := _node_of(code, child)):
            return found
    is_sound = node.kind() != "ERROR" and node.parent() is not None
    return node if is_sound and node.text() == code else None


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
