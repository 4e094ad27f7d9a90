"""What an edit adds to a file, as against the lines that it only repeats."""

from __future__ import annotations

from cuecard.calls.reading import edit_parts, written_text
from cuecard.core.text import text_of
from cuecard.data.tools import REPLACED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.events import Command, Event, File

_ADDRESS_SIGNS = "0123456789$,+~!{ \n"  # sed's, such as `3,$`
_REGEX_SIGNS = frozenset("\\/.*+?^$|[](){}")


def added_text(event: Event, file: File | None, before: str | None = None) -> str:
    """The lines that an edit adds. `before` is the earlier text of a file that is written whole."""
    old, new = old_and_new(event, file)
    if before is not None and file is not None and file.whole:
        old = before
    return new_lines(old, new) if old else new


def old_and_new(event: Event, file: File | None) -> tuple[str, str]:
    """The text that an edit takes out and the text that it puts in, as far as the call shows."""
    if file is None or file.text is None:
        old = [part.get(name) for part in edit_parts(event.args) for name in REPLACED]
        return text_of(old), written_text(event, file)
    if file.position >= 0 and file.text is event.command:
        return _typed(event, file.position)  # a command with no here-document
    return file.replaced, text_of(file.text)


def new_lines(old: str, new: str) -> str:
    """A line that was only moved or indented is not new. One more copy of it is."""
    unused: dict[str, int] = {}
    for line in old.split("\n"):
        unused[line.strip()] = unused.get(line.strip(), 0) + 1
    added = []
    for line in new.split("\n"):
        if unused.get(line.strip()):
            unused[line.strip()] -= 1
        else:
            added.append(line)
    return "\n".join(added)


def deleted_by_sed(event: Event, file: File) -> str:
    """The plain text in `sed -i /text/d`, whose lines it deletes. Empty for any other edit."""
    if file.kind != "edit" or file.position < 0 or event.commands[file.position].program != "sed":
        return ""
    words = event.commands[file.position].words
    texts = [word[1:-2] for word in words if word.startswith("/") and word.endswith("/d")]
    return texts[0] if len(texts) == 1 and _REGEX_SIGNS.isdisjoint(texts[0]) else ""


def _typed(event: Event, position: int) -> tuple[str, str]:
    """The old and the new text, as far as the command line shows them."""
    command = event.commands[position]
    program = command.program
    if program in ("sed", "gsed", "perl") and not command.writes:
        return _substituted(command)
    if program in ("tee", "cat") and position and event.commands[position - 1].then == "|":
        command = event.commands[position - 1]
    if command.program in ("echo", "printf"):
        words = [word for word in command.words[1:] if word not in ("-e", "-n", "--")]
        return "", " ".join(words).replace("\\n", "\n")
    return "", command.stdin


def _substituted(command: Command) -> tuple[str, str]:
    """The two sides of each `s/old/new/`, and the text of sed's `a`, `i` and `c`."""
    from cuecard.calls.arguments import Arguments  # most edits are by no command

    given = Arguments(["sed", *command.words[1:]])
    scripts = given.flags.get("--expression") or [word for word in given.operands if word][:1]
    new, old = [], []
    for script in scripts:
        rest = _without_address(script)
        while rest[:1] == "s" and len(rest) > 1:
            delimiter = rest[1]
            pattern, rest = _cut(rest[2:], delimiter)
            replacement, rest = _cut(rest, delimiter)
            old.append(pattern.replace("\\", ""))
            new.append(replacement.replace("\\n", "\n").replace("\\", ""))
            rest = _without_address(rest.partition(";")[2])
        if rest[:1] in ("a", "i", "c"):
            new.append(rest[1:].replace("\\n", "\n").replace("\\", "").lstrip("\n"))
    return "\n".join(old), "\n".join(new)


def _without_address(script: str) -> str:
    script = script.lstrip(_ADDRESS_SIGNS)
    for _ in range(2):  # as in `/from/,/to/`
        if script.startswith("/"):
            _, script = _cut(script[1:], "/")
            script = script.lstrip(_ADDRESS_SIGNS)
    return script


def _cut(text: str, delimiter: str) -> tuple[str, str]:
    """What stands before and after the first delimiter that has no backslash."""
    at = text.find(delimiter)
    while at > 0 and text[at - 1] == "\\":
        at = text.find(delimiter, at + 1)
    return (text, "") if at < 0 else (text[:at], text[at + 1 :])
