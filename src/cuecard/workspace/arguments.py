"""Put values, such as file names, into a check's command so that they stay data.

A model chooses file names, and a repository can ship any. So a value is an argument of its own
wherever it can be. A shell gets it in a variable. Anywhere else that it might be read as code,
only a plain name is let through.
"""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Mapping, Sequence

from cuecard.core.text import fill, placeholders
from cuecard.data.programs import SHELLS

Values = Mapping[str, Sequence[str]]

# These join their arguments and read the result as a command line.
_REREADERS = {"cmd", "powershell", "pwsh", "fish", "csh", "tcsh", "ssh", "su", "watch", "eval"}
_SHELLS = SHELLS - _REREADERS
_PLAIN_VALUE = re.compile(r"[\w./+@,:\\-]*" if os.name == "nt" else r"[\w./+@,:-]*")
# What may stand around a value in a path or an option: `tests/${pkg}`, `--file=${file_path}`.
_PATH_OR_OPTION = re.compile(r"(-[\w-]+=)?[\w./:-]*")
# A placeholder that is a whole word of a script, with or without quotes of its own.
_SCRIPT_WORD = re.compile(r"""(?<![^\s<>=])(["']?)\$\{([^}]+)\}\1(?![^\s;&|<>)])""")


class UnsafeValue(ValueError):
    """The value cannot be passed safely in the place where the command has it."""


def filled(words: Sequence[str], values: Values) -> tuple[list[str], dict[str, str]]:
    """The arguments to run, and the environment variables that they refer to."""
    values = {name: [_no_option(value) for value in given] for name, given in values.items()}
    reread = words[0].lower().endswith((".bat", ".cmd")) or _has_rereader(words)
    arguments: list[str] = []
    variables: dict[str, str] = {}
    for position, word in enumerate(words):
        if position == _script_position(words):
            arguments.append(_script(word, values, variables))
            continue
        around = fill(word, dict.fromkeys(values, ""))
        if reread or not _PATH_OR_OPTION.fullmatch(around):
            _require_plain(word, values)
        arguments += _once_for_each_value(word, values)
    return arguments, variables


def program_name(word: str) -> str:
    return re.split(r"[/\\]", word)[-1].lower().removesuffix(".exe")


def _names_in(word: str, values: Values) -> list[str]:
    return [name for name in placeholders(word) if name in values]


def _no_option(value: str) -> str:
    """Many programs also read `@name` as a file of options, and `+name` as a command."""
    return "./" + value if value.startswith(("-", "@", "+")) else value


def _has_rereader(words: Sequence[str]) -> bool:
    return any(program_name(word) in _REREADERS for word in words)


def _require_plain(word: str, values: Values) -> None:
    for name in _names_in(word, values):
        for value in values[name]:
            if not _PLAIN_VALUE.fullmatch(value):
                raise UnsafeValue(f"{value!r} might be read as code where ${{{name}}} stands")


def _once_for_each_value(word: str, values: Values) -> list[str]:
    names = _names_in(word, values)
    choices = itertools.product(*(values[name] for name in names))
    return [fill(word, dict(zip(names, choice, strict=True))) for choice in choices]


def _script_position(words: Sequence[str]) -> int | None:
    """Where the script of `sh -c SCRIPT` is, also behind a launcher such as `uv run`."""
    in_shell = takes_script = False
    for position, word in enumerate(words):
        if not in_shell:
            in_shell = program_name(word) in _SHELLS
        elif re.fullmatch(r"-[a-z]*c[a-z]*", word):
            takes_script = True
        elif takes_script and not word.startswith("-") and not words[position - 1].endswith("o"):
            return position  # a word after `-o` names an option, such as `pipefail`
    return None


def _script(script: str, values: Values, variables: dict[str, str]) -> str:
    """The script with variables in place of its values. It adds those to `variables`."""

    def as_variables(match: re.Match[str]) -> str:
        name = match[2]
        if name not in values or _is_quoted(script[: match.start()]):
            return match[0]
        references = []
        for value in values[name]:
            variable = f"CUECARD_VALUE_{len(variables)}"
            variables[variable] = value
            references.append(f'"${variable}"')
        return " ".join(references)

    commands = re.split(r"[\s;&|()`]+", script)
    starts_a_shell = any(program_name(word) in _SHELLS for word in commands) and "-c" in commands
    rewritten = script
    if not (starts_a_shell or _has_rereader(commands) or "<<" in script):
        rewritten = _SCRIPT_WORD.sub(as_variables, script)
    _require_plain(rewritten, values)
    return fill(rewritten, {name: " ".join(given) for name, given in values.items()})


def _is_quoted(start: str) -> bool:
    """Whether a script that starts like this goes on inside quotes. `$(` starts afresh."""
    opened = [""]
    for token in re.findall(r"""\\.|\$\(|["'()]""", start, re.DOTALL):
        if opened[-1] == "'":
            if token.endswith("'"):  # a backslash escapes nothing here
                opened.pop()
        elif (opened[-1], token) in (('"', '"'), ("(", ")")):
            opened.pop()
        elif token == "$(":
            opened.append("(")
        elif opened[-1] != '"' and token in ("'", '"', "("):
            opened.append(token)
    return opened[-1] in ("'", '"')
