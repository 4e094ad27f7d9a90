"""Whether an edit is a change to the project's code, of the kind that tests are there to check."""

from __future__ import annotations

from cuecard.calls.edits import old_and_new
from cuecard.calls.languages import language_of_file, name_parts
from cuecard.data import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.events import Command, Event, File
    from cuecard.core.facts import Facts

_QUOTES = "\"'`"


def why_trivial(event: Event, file: File, facts: Facts) -> str:
    """What to say of a file whose edit is no such change. Empty if it is one."""
    if _is_throwaway(event, file, facts):
        return "is a throwaway script"
    if event.noticed:
        return "was only formatted or built" if _only_tidies(event.commands) else ""
    old, new = old_and_new(event, file)
    if file.whole or not (old or new) or file.position >= 0:
        return ""  # the call does not show whole lines of both sides
    before, after = _code_lines(old, file.relative), _code_lines(new, file.relative)
    is_same = before == after or _is_rewrapped(before, after)
    return "changes only in its space or comments" if is_same else ""


def _is_throwaway(event: Event, file: File, facts: Facts) -> bool:
    path = file.relative.lower()
    if path.startswith(files.TEMPORARY_FOLDERS) or "/appdata/local/temp/" in path:
        return True  # inside the project a path is relative, so the project itself may be in /tmp
    top, _, below = path.partition("/")
    if below:
        looks_so = top in files.SCRATCH_FOLDERS
    else:
        has_the_name = not files.SCRATCH_WORDS.isdisjoint(name_parts(path))
        is_script = language_of_file(path) in files.SCRIPT_LANGUAGES
        looks_so = is_script and (has_the_name or _is_run_at_once(event, file))
    return looks_so and not facts.committed(file)


def _is_run_at_once(event: Event, file: File) -> bool:
    if not event.commands:
        return False
    from cuecard.calls.tests import script_name

    return any(script_name(one.words) == file.relative for one in event.commands if one.words)


def _only_tidies(line: Sequence[Command]) -> bool:
    """A formatter, a build or a commit hook rewrites files without changing what they mean."""
    from cuecard.calls.effects import may_write_anywhere
    from cuecard.calls.tests import tasks_of
    from cuecard.data.programs import FORMATTERS, TIDYING_TASKS

    def tidies(command: Command) -> bool:
        names = [*tasks_of(command.words), command.verb] if command.words else []
        is_such_a_task = any(TIDYING_TASKS.intersection(name_parts(name)) for name in names)
        return command.program in FORMATTERS or is_such_a_task

    writers = [command for command in line if may_write_anywhere(command)]
    return bool(writers) and all(map(tidies, writers))


def _code_lines(text: str, path: str) -> list[str]:
    """Its lines that are neither blank nor a comment."""
    starts: tuple[str, ...] = ("//", "/*", "* ", "*/")
    if language_of_file(path) in files.HASH_COMMENTS:
        starts = ("#",)
    closing_comment = " # " if "#" in starts else " //"
    lines = []
    for line in text.splitlines():
        bare = line.strip()
        is_comment = f"{bare} ".startswith(starts) and not bare.startswith(files.DIRECTIVES)
        has_code_after = bool(bare.partition("*/")[2].strip())
        if bare and (has_code_after or not is_comment):
            lines.append(_meaning(line, closing_comment))
    return lines


def _meaning(line: str, comment: str) -> str:
    """A line without its closing comment and its alignment. Its indent and its strings stay."""
    end_of_strings = max(line.rfind(quote) for quote in _QUOTES) + 1
    if end_of_strings == 0 and line.strip().startswith(files.DIRECTIVES):
        return line.rstrip()
    indent = len(line) - len(line.lstrip())
    start = max(end_of_strings, indent)
    return line[:start] + " ".join(line[start:].partition(comment)[0].split())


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
