"""Whether an edit is a change to the project's code, of the kind that tests are there to check."""

from __future__ import annotations

from cuecard.core.calls.edits import old_and_new
from cuecard.core.calls.habits import may_write_anywhere
from cuecard.core.testing.commands import name_parts, script_name, tasks_of
from cuecard.core.testing.languages import language_of_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.calls.shell import Command
    from cuecard.core.events import Event, File
    from cuecard.core.facts import Facts

_TEMPORARY = ("/tmp/", "/var/tmp/", "/private/", "/var/folders/", "/dev/shm/", "$tmp", "${tmp")
_SCRATCH_FOLDERS = ("tmp", "temp", "scratch", ".tmp")
# A new script in the project's root with one of these in its name is there to try something out.
_SCRATCH_WORDS = frozenset(
    "repro reproduce reproduction reproducer debug scratch tmp temp check verify try demo issue"
    " bug fix patch probe inspect investigate experiment test verification trace minimal poc"
    " explore diagnose analyze analyse".split()
)
_FORMATTERS = frozenset(
    "black isort autopep8 yapf ruff prettier eslint biome dprint gofmt gofumpt goimports"
    " golangci-lint rustfmt clang-format rubocop ktlint swiftformat pre-commit prek".split()
)
_TIDYING_TASKS = frozenset("fmt format lint prettier tidy build install commit".split())
_QUOTES = "\"'`"
_HASH_COMMENTS = ("python", "ruby", "elixir")
_CLASS_ATTRIBUTES = (' className="', ' class="')
_DOCSTRING = '"""'
# These look like comments, but a tool obeys them.
_DIRECTIVES = ("//go:", "// +build", "#!", "/// <reference")


def is_substantial(event: Event, file: File, facts: Facts) -> bool:
    if _is_throwaway(event, file, facts):
        return False
    if event.noticed:
        writers = [command for command in event.commands if may_write_anywhere(command)]
        return not writers or not all(map(_only_tidies, writers))
    old, new = old_and_new(event, file)
    if file.whole or not (old or new) or file.position >= 0:
        return True  # the call does not show whole lines of both sides
    if file.relative.endswith((".jsx", ".tsx", ".vue", ".svelte")):
        old, new = _without_classes(old), _without_classes(new)
    elif language_of_file(file.relative) == "python":
        old, new = _without_docstrings(old), _without_docstrings(new)
    before, after = _code_lines(old, file.relative), _code_lines(new, file.relative)
    return before != after and not _is_rewrapped(before, after)


def _without_classes(markup: str) -> str:
    """CSS classes change how a page looks, which people check by eye."""
    markup = f" {markup}"  # an edit may start at the attribute
    for attribute in _CLASS_ATTRIBUTES:
        start, *rest = markup.split(attribute)
        markup = start + "".join(part.partition('"')[2] for part in rest)
    return markup


def _without_docstrings(code: str) -> str:
    """Those that directly follow the line of a `def` or a `class`, unless they hold a doctest."""
    kept, *rest = code.split(_DOCSTRING)
    for at in range(0, len(rest), 2):
        text, *following = rest[at : at + 2]
        is_docstring = kept.rstrip(" ").endswith(":\n") and following and ">>>" not in text
        kept += following[0] if is_docstring else _DOCSTRING.join(["", text, *following])
    return kept


def _is_rewrapped(before: list[str], after: list[str]) -> bool:
    """Whether the same code was only broken into other lines, as a linter may ask."""
    old, new = "".join(before), "".join(after)
    if len(before) == len(after) or _squeezed(old) != _squeezed(new):
        return False
    return all(_strings(old, quote) == _strings(new, quote) for quote in _QUOTES)


def _strings(code: str, quote: str) -> list[str]:
    """What stands between each pair of quotes. There, spaces do count."""
    return code.split(quote)[1::2]


def _squeezed(code: str) -> str:
    code = "".join(code.split())
    for closer in ")]}":
        code = code.replace("," + closer, closer)
    return code


def _is_throwaway(event: Event, file: File, facts: Facts) -> bool:
    path = file.relative.lower()
    if path.startswith(_TEMPORARY) or "/appdata/local/temp/" in path:
        return True  # inside the project a path is relative, so the project itself may be in /tmp
    top, _, below = path.partition("/")
    if below:
        looks_so = top in _SCRATCH_FOLDERS
    else:
        # Go, Rust and the like have no scripts: there `debug.go` is part of the program.
        is_script = language_of_file(path) in ("python", "javascript", "ruby", "php")
        is_run_at_once = any(
            script_name(c.words) == file.relative for c in event.commands if c.words
        )
        has_the_name = not _SCRATCH_WORDS.isdisjoint(name_parts(path))
        looks_so = is_script and (has_the_name or is_run_at_once)
    return looks_so and not facts.committed(file)


def _only_tidies(command: Command) -> bool:
    """A formatter, a build or a commit hook rewrites files without changing what they mean."""
    words = command.words
    if not words:
        return False
    names = [*tasks_of(words), *words[1:2]]
    return words[0] in _FORMATTERS or any(_TIDYING_TASKS.intersection(name_parts(n)) for n in names)


def _code_lines(text: str, path: str) -> list[str]:
    """Its lines that are neither blank nor a comment."""
    starts: tuple[str, ...] = ("//", "/*", "* ", "*/")
    if language_of_file(path) in _HASH_COMMENTS:
        starts = ("#",)
    closing_comment = " # " if "#" in starts else " //"
    lines = []
    for line in text.splitlines():
        bare = line.strip()
        is_comment = f"{bare} ".startswith(starts) and not bare.startswith(_DIRECTIVES)
        has_code_after = bool(bare.partition("*/")[2].strip())
        if bare and (has_code_after or not is_comment):
            lines.append(_meaning(line, closing_comment))
    return lines


def _meaning(line: str, comment: str) -> str:
    """A line without its closing comment and its alignment. Its indent and its strings stay."""
    end_of_strings = max(line.rfind(quote) for quote in _QUOTES) + 1
    if end_of_strings == 0 and line.strip().startswith(_DIRECTIVES):
        return line.rstrip()
    indent = len(line) - len(line.lstrip())
    start = max(end_of_strings, indent)
    return line[:start] + " ".join(line[start:].partition(comment)[0].split())
