"""The forms that a trigger field's value can have: how each is validated, and how compiled."""

import math
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cuecard.calls.arguments import compile_pattern
from cuecard.calls.tools import aliases
from cuecard.core.globs import expand
from cuecard.core.rules import Field
from cuecard.loading.frontmatter import Path
from cuecard.loading.needles import needles
from cuecard.loading.shapes import BOOLEAN, TEXT, Findings, Shape, choice, some, table
from cuecard.senses.comparing import amounts, comparison

Patterns = dict[str, list[str]]  # the named sets, such as `tests`
MAX_PATTERN_CHARS = 4096
_MAX_REPEATS = 20_000
_MAX_SETS_DEEP = 2  # a set may name another, but no further, so that a circle ends
# Each pattern may be within its limits while a file of them takes minutes to compile.
_MAX_SIZE = 1_000_000
_TOO_LARGE = (
    f"the file's patterns, written out, are past the limit of {_MAX_SIZE:,} characters;"
    " use fewer braces and repeats, or split the file"
)


def _check_length(pattern: str) -> None:
    if len(pattern) > MAX_PATTERN_CHARS:
        raise ValueError(f"is longer than {MAX_PATTERN_CHARS:,} characters, the limit; split it")


def _pattern(size_of: Callable[[str], int]) -> Shape:
    """`size_of` checks a pattern, and says how long it is with braces and repeats written out."""

    def convert(value: Any, at: Path, findings: Findings) -> str:
        pattern: str = TEXT.convert(value, at, findings)
        _check_length(pattern)
        if findings.pattern_size <= _MAX_SIZE:
            findings.pattern_size += size_of(pattern)
        if findings.pattern_size > _MAX_SIZE:
            # Once for each field, since a field with no finding is put to use.
            earlier = [one.at[:1] for one in findings.found if one.cause == _TOO_LARGE]
            if at[:1] not in earlier:
                findings.add(at, _TOO_LARGE)
        return pattern

    return Shape(convert, TEXT.schema)


def _glob_size(glob: str) -> int:
    try:
        return sum(map(len, expand(glob)))
    except ValueError as error:
        raise ValueError(f"is too large: {error}; use `*` in place of some braces") from None


def _words_size(text: str) -> int:
    try:
        return len(compile_pattern(text)) * len(text)
    except ValueError as error:
        raise ValueError(f"cannot be matched: {error}") from None


def _check_comparison(text: str) -> None:
    sign, limit = comparison(text)
    if not (sign and amounts(limit)):
        raise ValueError('must be a comparison, such as ">300"')


def _regex_size(pattern: str) -> int:
    import regex

    # Counted repeats are unrolled when compiled, and nested ones multiply.
    groups = [int(n) or 1 for n in re.findall(r"\)\s*\{(\d+)", pattern)]
    single = [int(n) or 1 for n in re.findall(r"[^)]\{(\d+)", pattern)]
    repeats = math.prod(groups) * max(single, default=1)
    if repeats > _MAX_REPEATS:
        raise ValueError(f"repeats more than {_MAX_REPEATS:,} times, the limit; use `+` or `*`")
    try:
        with warnings.catch_warnings(action="ignore"):
            regex.compile(pattern)
    except Exception as error:
        is_glob = pattern.startswith("*")
        advice = "write `.*` for any text" if is_glob else "put `\\` before a literal sign"
        raise ValueError(f"is not a valid regex: {error}; {advice}") from None
    return len(pattern) + repeats


GLOBS = some(_pattern(_glob_size))
_TABLE_OF_GLOBS = table(GLOBS)


def _values(value: Any, at: Path, findings: Findings) -> Any:
    flat = _dotted(value) if isinstance(value, dict) else value
    return _TABLE_OF_GLOBS.convert(flat, at, findings)


def _dotted(values: dict[Any, Any]) -> dict[str, Any]:
    """`{customer: {vip: true}}` means `{customer.vip: true}`."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, dict) and value:
            flat |= {f"{name}.{inner}": one for inner, one in _dotted(value).items()}
        else:
            flat[str(name)] = value
    return flat


def globs(given: list[str], patterns: Patterns, depth: int = 0) -> list[str]:
    """Expanded, with each `@name` replaced by that set of patterns."""
    found: list[str] = []
    for glob in given:
        is_set = glob.startswith("@") and glob[1:] in patterns and depth < _MAX_SETS_DEEP
        if is_set:
            found += globs(patterns[glob[1:]], patterns, depth + 1)
        else:
            found += expand(glob)
    return list(dict.fromkeys(found))


def _as_is(value: Any, patterns: Patterns) -> Any:
    return value


def _tools(given: list[str], patterns: Patterns) -> list[str]:
    return [alias for glob in globs(given, patterns) for alias in aliases(glob)]


def _words(given: list[str], patterns: Patterns) -> list[Any]:
    return [pattern for text in given for pattern in compile_pattern(text)]


def _regexes(given: list[str], patterns: Patterns) -> list[tuple[str, list[str]]]:
    return [(pattern, needles(pattern)) for pattern in given]


def _globs_by_name(given: dict[str, list[str]], patterns: Patterns) -> dict[str, list[str]]:
    return {name: globs(wanted, patterns) for name, wanted in given.items()}


def _line_count(given: list[str], patterns: Patterns) -> tuple[list[str], list[str]]:
    return given, globs(["@generated", "@lock_files"], patterns)


@dataclass(frozen=True)
class _Form:
    shape: Shape
    compile: Callable[[Any, Patterns], Any] = _as_is


_NESTED_VALUES = {"anyOf": [GLOBS.schema, {"type": "object"}]}
_FORMS = {
    "flag": _Form(BOOLEAN),
    "texts": _Form(some(TEXT.checked(_check_length))),
    "globs": _Form(GLOBS, globs),
    "tools": _Form(GLOBS, _tools),
    "words": _Form(some(_pattern(_words_size)), _words),
    "regexes": _Form(some(_pattern(_regex_size)), _regexes),
    "lines": _Form(some(TEXT.checked(_check_comparison)), _line_count),
    "values": _Form(
        Shape(_values, {"type": "object", "additionalProperties": _NESTED_VALUES}), _globs_by_name
    ),
}


def _form(field: Field) -> _Form:
    if field.form == "choice":
        return _Form(choice(*field.choices))
    if field.form == "choices":
        return _Form(some(choice(*field.choices)))
    return _FORMS[field.form]


def shape_of(field: Field) -> Shape:
    return _form(field).shape.about(field.meaning)


def compile_value(field: Field, value: Any, patterns: Patterns) -> Any:
    return _form(field).compile(value, patterns)
