"""Tell whether a code span is a command, a flag, a path or code."""

import re
from dataclasses import dataclass
from typing import Literal

from cuecard.learning.vocabulary import words

Kind = Literal["command", "flag", "path", "code"]
ASSIGNMENTS = re.compile(r"^(?:[A-Z][A-Z0-9_]*=\S* +)+")
_PATH = re.compile(r"[\w.*{}<>,/\[\]+-]+")
_SCRIPT = re.compile(r"\./[\w./-]*\w|(?:bin|scripts?|tools|hack)/[\w./-]*\w")
_DOTFILE = re.compile(r"\.(?:env|git\w+|\w+rc|\w+ignore|editorconfig)\b[\w.*-]*")


@dataclass(frozen=True)
class Term:
    text: str
    kind: Kind

    def is_a(self, kind: Kind) -> bool:
        """A script is both a command and a path."""
        is_script = self.kind == "command" and "/" in self.text and " " not in self.text
        return kind == self.kind or (kind == "path" and is_script)


def is_program(word: str) -> bool:
    return word in words("program") or word in words("program_with_subcommands")


def classify(text: str, before: str, after: str, own_programs: frozenset[str]) -> Term:
    """`before` and `after` are the words around it. The file's shell blocks show `own_programs`."""
    text = text.removeprefix("$ ")
    first, _, rest = ASSIGNMENTS.sub("", text).partition(" ")
    is_run = bool(re.search(r"(?i)\b(?:run|running|rerun|execute|invoke):? $", before))
    if re.match(r"--?[A-Za-z]", text):
        return Term(text, "flag")
    if is_program(first) or first in own_programs:
        return Term(text, "code" if re.match(r"[=(:]", rest) else "command")
    if _SCRIPT.fullmatch(first) and (rest or is_run or _is_executable(first)):
        return Term(text, "command")
    if re.fullmatch(r"[a-z][\w-]+(?: [a-z][\w:-]*)* --?[A-Za-z].*", text):
        return Term(text, "command")
    if is_run and re.fullmatch(r"[a-z.][\w./-]*", first):
        return Term(text, "command")
    if _is_path(text) or (_PATH.fullmatch(text) and re.match(r" (?:director|folder)", after)):
        return Term(text, "path")
    return Term(text, "code")


def _is_executable(path: str) -> bool:
    name = path.rpartition("/")[2]
    return not path.startswith("tools/") and ("." not in name or name.endswith((".sh", ".ps1")))


def _is_path(text: str) -> bool:
    if not _PATH.fullmatch(text) or not re.search(r"\w", text) or text.startswith(("/", "<")):
        return False
    if re.match(r"[\w-]+\.(?:com|org|io|dev|net)/", text):
        return False
    stem, dot, extension = text.rpartition(".")
    has_extension = bool(dot) and extension.lower() in words("file_extension")
    is_member = stem in ("process", "import.meta", "os")  # as in `process.env`
    return (
        "/" in text
        or (has_extension and not is_member)
        or text in words("file_name")
        or bool(_DOTFILE.fullmatch(text))
    )
