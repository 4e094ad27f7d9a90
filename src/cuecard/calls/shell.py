"""Split a command line into its commands. Forgiving: any text gives some answer."""

from __future__ import annotations

from cuecard.core.events import MAX_LINE_CHARS, Command

Scope = tuple[int, ...]  # the subshells around a command

MAX_DEPTH = 16
MAX_REPEATS = 32  # redirects or assignments of one command
_LOOK_AHEAD = 128
_BREAKS = frozenset(" \t\r\n;&|<>()")
_ANSI_C_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "'": "'", '"': '"', "\\": "\\"}
_SPECIAL_NAMES = frozenset("_@*#?$!")  # of variables, besides letters and digits
_KEYWORDS = frozenset("! { } if then elif else fi while until do done esac".split())


class Dialect:
    """What differs between shells, as far as splitting a line goes."""

    def __init__(self, escape: str, special: str, keywords: frozenset[str]) -> None:
        self.escape = escape
        self.special = _BREAKS | frozenset(special + escape)  # not taken as they stand
        self.keywords = keywords


POSIX = Dialect("\\", "'\"$`", _KEYWORDS)
POWERSHELL = Dialect("`", "'\"$}", _KEYWORDS | {"elseif", "foreach", "try", "catch", "finally"})
CMD = Dialect("^", '"', frozenset(("call", "else", "do")))


def split(line: str, dialect: Dialect = POSIX) -> list[Command]:
    scanner = _Scanner(line[:MAX_LINE_CHARS], dialect)
    scanner.commands("", ())
    return scanner.found


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").isidentifier()


class _Scanner:
    def __init__(self, text: str, dialect: Dialect) -> None:
        self.text, self.at, self.dialect = text, 0, dialect
        self.found: list[Command] = []
        self.heredocs: list[tuple[Command, str]] = []  # each waits for the line with its marker

    def commands(self, closer: str, scope: Scope) -> None:
        """Read commands up to the end of the text, or the character that closes a subshell."""
        text, dialect = self.text, self.dialect
        separators = ";&|\n){}" if dialect is POWERSHELL else ";&|\n)"
        command, start = Command(scope), self.at
        while self.at < len(text):
            char, pair = text[self.at], text[self.at : self.at + 2]
            if char == closer:
                break
            if char in " \t\r":
                self.at += 1
            elif char.isalnum() or char == "-":
                self._argument(command, closer)
            elif char == dialect.escape and text.startswith(("\n", "\r\n"), self.at + 1):
                self.at = self._find("\n") + 1
            elif char == "#":
                self._keep(command, start, "\n")
                start = self.at = self._find("\n")
                command = Command(scope)
            elif pair == "((" and dialect is POSIX:
                self.at = self._find("))") + 2
            elif char == "(" or pair in ("<(", ">("):
                self.at += 1 if char == "(" else 2
                self._nested(")", scope)
            elif char in "<>" or pair == "&>":
                self._redirect(command, closer)
            elif char in separators:
                operator = pair if pair in ("&&", "||") else char
                self._keep(command, start, operator)
                self.at += len(operator)
                if char == "\n":
                    self._read_heredocs()
                command, start = Command(scope), self.at
            else:
                self._argument(command, closer)
        self._keep(command, start, "")
        self.at += 1  # the closer

    def _keep(self, command: Command, start: int, operator: str) -> None:
        if command.words or command.writes or command.reads or command.assignments:
            command.text, command.then = self.text[start : self.at].strip(), operator
            self.found.append(command)

    def _find(self, needle: str) -> int:
        at = self.text.find(needle, self.at)
        return len(self.text) if at < 0 else at

    def _nested(self, closer: str, scope: Scope) -> None:
        if len(scope) < MAX_DEPTH:
            self.commands(closer, (*scope, self.at))
        elif not (self.found and self.found[-1].is_too_deep):
            unread = Command(scope)  # a stand-in, with a word since a command without is dropped
            unread.words, unread.source, unread.is_too_deep = ["…"], ["…"], True
            self.found.append(unread)

    def _argument(self, command: Command, closer: str) -> None:
        start = self.at
        word = self._word(closer, command)
        typed = self.text[start : self.at]
        if self.text.startswith(("<", ">"), self.at) and (typed.isdigit() or typed == "*"):
            return  # the descriptor in `2>file`
        if not command.words and is_assignment(typed):
            command.assignments = (*command.assignments[-MAX_REPEATS:], word)
        elif command.words or typed not in self.dialect.keywords:
            command.words.append(word)
            command.source.append(typed)

    def _word(self, closer: str, command: Command) -> str:
        """Read one word, and return it without its quotes."""
        text, dialect = self.text, self.dialect
        if dialect is POWERSHELL and text.startswith(("@'", '@"'), self.at):
            return self._here_string()
        # Most words are plain and end at a space. They are taken at once.
        ahead = text[self.at : self.at + _LOOK_AHEAD]
        word = ahead.partition(" ")[0]
        if len(word) < _LOOK_AHEAD and dialect.special.isdisjoint(word):
            self.at += len(word)
            return word
        parts: list[str] = []
        quoted = False
        while self.at < len(text):
            char = text[self.at]
            if not quoted and (char in _BREAKS or char == closer):
                break
            start = self.at
            self.at += 1
            if char not in dialect.special:
                parts.append(char)
            elif char == '"':
                quoted = not quoted
            elif char == "'" and not quoted:
                parts.append(self._single_quoted())
            elif char == "$" and not quoted and dialect is POSIX and text.startswith("'", self.at):
                parts.append(self._ansi_c_quoted())
            elif char == dialect.escape:
                parts.append(self._escaped(quoted))
            elif char == "}" and not quoted and parts and "{" not in parts[-32:]:
                self.at = start  # it ends a block, unlike that of `stash@{0}`
                break
            else:
                parts.append(self._expansion(char, command))
        return "".join(parts)

    def _single_quoted(self) -> str:
        start, end = self.at, self._find("'")
        self.at = end + 1
        is_doubled = self.dialect is POWERSHELL and self.text.startswith("'", self.at)
        return self.text[start : end + is_doubled]

    def _ansi_c_quoted(self) -> str:
        """In `$'it\\'s'`, a backslash keeps a quote from ending the text."""
        parts = []
        self.at += 1
        while (char := self.text[self.at : self.at + 1]) not in ("'", ""):
            self.at += 1
            if char == "\\":
                escaped = self.text[self.at : self.at + 1]
                char = _ANSI_C_ESCAPES.get(escaped, char + escaped)
                self.at += 1
            parts.append(char)
        self.at += 1
        return "".join(parts)

    def _escaped(self, quoted: bool) -> str:
        char = self.text[self.at : self.at + 1]
        self.at += 1
        if self.dialect is POWERSHELL and char == "n":
            return "\n"
        if quoted and self.dialect is not POWERSHELL and char not in '"\\$`\n':
            return self.dialect.escape + char
        return char.strip("\n")

    def _here_string(self) -> str:
        """PowerShell's `@'` and `'@`, each on a line of its own."""
        start, end = self.at + 2, self._find(f"\n{self.text[self.at + 1]}@")
        self.at = end + 3
        return self.text[start:end].strip("\r\n")

    def _expansion(self, char: str, command: Command) -> str:
        """Read it as typed, and note what the shell will fill in."""
        start, count = self.at - 1, len(self.found)
        self._substitution(char, command.scope)
        typed, following = self.text[start : self.at], self.text[self.at : self.at + 1]
        is_name = typed == "$" and (following.isalnum() or following in _SPECIAL_NAMES)
        if is_name or len(typed) > 1:
            if not command.expansions:
                command.expansions = {}
            command.expansions[typed + following if is_name else typed] = self.found[count:]
        return typed

    def _substitution(self, char: str, scope: Scope) -> None:
        if char == "`":
            self._nested("`", scope)
        elif char == "$" and self.text.startswith("((", self.at):
            self.at = self._find("))") + 2
        elif char == "$" and self.text.startswith("(", self.at):
            self.at += 1
            self._nested(")", scope)
        elif char == "$" and self.text.startswith("{", self.at):
            self.at = self._find("}") + 1

    def _redirect(self, command: Command, closer: str) -> None:
        text, start = self.text, self.at
        self.at += 1
        while text.startswith(("<", ">", "&", "|"), self.at):
            self.at += 1
        operator = text[start : self.at]
        if operator == "<<" and text.startswith("-", self.at):
            self.at += 1
        while text.startswith((" ", "\t"), self.at):
            self.at += 1
        start = self.at
        target = self._word(closer, command)
        is_comparison = command.words[:1] == ["[["]
        is_descriptor = operator[-1] == "&" and not target.strip("-0123456789")
        if is_comparison or is_descriptor or not target:
            return
        if operator == "<<":
            self.heredocs.append((command, target))
            command.stdin_expands = text[start : self.at] == target
        elif operator == "<<<":
            command.stdin = target
        elif operator == "<":
            command.reads = (*command.reads[-MAX_REPEATS:], target)
        elif ">" in operator and target.lower() not in ("$null", "nul"):
            command.writes = (*command.writes[-MAX_REPEATS:], target)
            command.appends = command.appends or ">>" in operator

    def _read_heredocs(self) -> None:
        for command, marker in self.heredocs:
            start = end = self.at
            while self.at < len(self.text):
                stop = self._find("\n")
                line, self.at = self.text[self.at : stop], stop + 1
                if line.strip("\t\r") == marker:
                    break
                end = self.at
            command.stdin = self.text[start:end]
        # Only the last one counts, and so only it is added to the command's text.
        for command, marker in dict(self.heredocs).items():
            command.text += f"\n{command.stdin}{marker}"
        self.heredocs = []
