"""The message of a commit or a pull request, however it is passed.

A pull request's title is its first line. What the call does not show raises `Unknown`.
"""

from __future__ import annotations

from cuecard.calls.arguments import Arguments
from cuecard.calls.commands import paths_for
from cuecard.calls.effects import scripts_in
from cuecard.core.events import MAX_LINE_CHARS
from cuecard.core.matching import Unknown, known
from cuecard.core.paths import inside
from cuecard.data import programs, tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.events import Command, Event, File
    from cuecard.core.update import Update

GAP = "\0"  # stands for a title or a body that the call leaves as it is
_SIGN_OFF = "Signed-off-by: Committer <committer@example.com>"  # git fills in the real one
_MAX_STEPS = 64  # commands that are followed for one text
_ESCAPES = {"n": "\n", "t": "\t", '"': '"', "\\": "\\"}  # of `printf` and `echo -e`
_HEREDOC_ESCAPES = {"$": "$", "`": "`", "\\": "\\", "\n": ""}


def of_command(update: Update, event: Event, command: Command) -> str | None:
    """None if it neither commits nor writes a pull request."""
    if command.program not in ("git", "gh", "glab"):
        return None
    given, line = Arguments(command.words), _Line(update, event)
    if given.has("--help", "--dry-run"):
        return None
    if given.name == "git commit":
        return _of_commit(line, command, given)
    return _of_request(line, command, given) if given.name in programs.PULL_REQUESTS else None


def _of_commit(line: _Line, command: Command, given: Arguments) -> str:
    if given.has("--edit", "--fixup", "--squash") or not given.has("--message", "--file"):
        raise Unknown
    parts = [line.word(command, word) for word in given.flags.get("--message", ())]
    if given.has("--file"):
        parts.append(line.file(command, given.value("--file")))
    trailers = [_SIGN_OFF] if given.has("--signoff") else []
    for word in given.flags.get("--trailer", ()):
        trailer = line.word(command, word)
        key = trailer.replace("=", ":").partition(":")[0]
        trailers.append(f"{key.strip()}: {trailer[len(key) + 1 :].strip()}")
    return _paragraphs(*parts, "\n".join(trailers))


def _of_request(line: _Line, command: Command, given: Arguments) -> str:
    title = line.word(command, given.value("--title")) if given.has("--title") else GAP
    body = GAP
    if given.has("--body-file"):
        body = line.file(command, given.value("--body-file"))
    elif given.has("--body", "--description") and given.value("--description") != "-":
        body = line.word(command, given.value("--body", "--description"))
    if title == body == GAP:
        raise Unknown
    return _paragraphs(title, body)


def of_tool(event: Event) -> str | None:
    """For an MCP server's tool, whatever the host puts in front of its name."""

    def argument(*names: str) -> str:
        values = [event.args.get(name) for name in names]
        return next((value for value in values if isinstance(value, str)), GAP)

    name = event.tool.lower().replace("_", "").replace("-", "")
    if name.endswith(tools.COMMITTERS):
        message = argument("message", "commit_message")
        return None if message == GAP else _paragraphs(message)
    if not name.endswith(tools.PULL_REQUESTS):
        return None
    title, body = argument("title"), argument("body", "description")
    if title == body == GAP:
        raise Unknown
    return _paragraphs(title, body)


def _paragraphs(*parts: str) -> str:
    """Without the blank lines and the final spaces that git drops."""
    text = "\n\n".join(part.rstrip() for part in parts if part.strip())
    return "\n".join(line.rstrip() for line in text.split("\n")).lstrip("\n")


class _Line:
    """The texts that a command line passes on: in words, pipes, here-documents and files."""

    def __init__(self, update: Update, event: Event) -> None:
        self._update, self._event = update, event
        self._steps = 0

    def word(self, command: Command, word: str) -> str:
        """With each `$(…)` replaced by what it prints."""
        if len(command.expansions) > _MAX_STEPS:
            raise Unknown
        # The longest first, since a here-document in one may quote another.
        for typed, inner in sorted(command.expansions.items(), key=lambda pair: -len(pair[0])):
            if typed in word:
                if not inner or any(one.then == "||" for one in inner):
                    raise Unknown
                last = [one for one in inner if one.scope == inner[-1].scope and one.then != "|"]
                printed = "".join(map(self._printed, last)).rstrip("\n")
                return printed.join(self.word(command, part) for part in word.split(typed))
        return word

    def file(self, command: Command, word: str) -> str:
        """What a file holds when the command runs."""
        if word in ("-", "/dev/stdin"):
            return self._input(command)
        paths = paths_for(word, command.variables)
        if len(paths) != 1 or command.remote:
            raise Unknown
        file = self._update.file(inside(command.folder, paths[0]), "read")
        return self._text_before(file, self._position(command))

    def _text_before(self, file: File, position: int) -> str:
        line = self._event.commands
        for other in reversed(self._event.files):
            changes = other.kind in ("edit", "delete") and other.on_disk == file.on_disk
            if changes and 0 <= other.position < position:
                writer = line[other.position]
                if not (writer.writes or writer.program == "tee"):
                    raise Unknown
                start = "" if other.whole else self._text_before(file, other.position)
                return start + self._printed(writer)
        if scripts_in(line[:position], self._update.book.settings.tests):
            raise Unknown  # one of them may write it
        return known(self._update.facts.text(file))

    def _input(self, command: Command) -> str:
        if command.stdin_expands:
            bare = _unescaped(command.stdin, dict.fromkeys(_HEREDOC_ESCAPES, ""))
            if "$" in bare or "`" in bare:
                raise Unknown
            return _unescaped(command.stdin, _HEREDOC_ESCAPES)
        if command.stdin:
            return self.word(command, command.stdin)
        if command.reads and command.reads[-1] not in ("-", "/dev/stdin"):
            return self.file(command, command.reads[-1])
        earlier = self._event.commands[: self._position(command)]
        beside = [one for one in earlier if one.scope == command.scope]
        if not beside or beside[-1].then != "|":
            raise Unknown
        return self._printed(beside[-1])

    def _printed(self, command: Command) -> str:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise Unknown
        program, words = command.program, command.words[1:]
        if program == "tee":
            text = self._input(command)
        elif program == "cat":
            text = "".join(self.file(command, word) for word in words or ["-"])
        elif program == "echo":
            text = _echoed([self.word(command, word) for word in words])
        elif program == "printf" and words:
            text = _formatted(*(self.word(command, word) for word in words))
        else:
            raise Unknown
        return known(text if len(text) <= MAX_LINE_CHARS else None)

    def _position(self, command: Command) -> int:
        line = self._event.commands
        return known(line.index(command) if command in line else None)


def _echoed(words: list[str]) -> str:
    flags = ""
    while words and words[0] in ("-e", "-n", "-en", "-ne"):
        flags += words.pop(0)
    text = " ".join(words) + ("" if "n" in flags else "\n")
    return _unescaped(text, _ESCAPES) if "e" in flags else text


def _formatted(form: str, *values: str) -> str:
    """As `printf` does, which repeats its format until the values are used up."""
    parts = _unescaped(form, _ESCAPES).replace("%%", "\0").split("%s")
    if form.startswith("-") or any("%" in part for part in parts):
        raise Unknown
    text, left = "", list(values)
    while True:
        text += parts[0] + "".join((left.pop(0) if left else "") + part for part in parts[1:])
        if not left or len(parts) == 1 or len(text) > MAX_LINE_CHARS:
            return text.replace("\0", "%")


def _unescaped(text: str, escapes: dict[str, str]) -> str:
    pieces = []
    for piece in text.split("\\\\"):
        first, *rest = piece.split("\\")
        pieces.append(first + "".join(escapes.get(p[:1], "\\" + p[:1]) + p[1:] for p in rest))
    return "\\".join(pieces)
