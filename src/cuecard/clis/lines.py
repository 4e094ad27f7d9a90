"""The command line in a host's settings: how it is written, and how ours is told from a user's.

Settings are shared, so a line must do no harm in sh or in PowerShell, with or without cuecard.
Several hosts refuse a tool call when its hook fails.
"""

import re
import shlex
from collections.abc import Sequence

# Without `-P`, Python would take a `cuecard.py` in the working folder for cuecard.
AS_MODULE = ["-P", "-m", "cuecard"]
_NEEDS_NO_QUOTES = re.compile(r"[\w./:+-]+", re.ASCII)
# sh reads the first half and takes the rest for a comment. PowerShell does the opposite.
BOTH = "echo `# <#` >/dev/null; {sh} #> | Out-Null; {powershell}"
_CUECARD = re.compile(r"(?:.*[/\\])?cuecard(?:\.exe|(?:@|==)\S+)?", re.I)
_PYTHON = re.compile(r"(?:.*[/\\])?python[\d.]*(?:\.exe)?", re.I)
_OPTIONS = re.compile(r"(?: --host[ =][\w-]+| --todo-tool| --resident)*")
# What follows the command in the lines of this release and of earlier ones.
_ENDING = re.compile(r"(?: 2>/dev/null)?(?: \|\| true|; exit 0)?$")


def sh_line(words: Sequence[str]) -> str:
    return f"{shlex.join(words)} 2>/dev/null; exit 0"


def powershell_line(words: Sequence[str]) -> str:
    quoted = (
        w if _NEEDS_NO_QUOTES.fullmatch(w) else "'{}'".format(w.replace("'", "''")) for w in words
    )
    return f"try {{ & {' '.join(quoted)} }} catch {{}}; exit 0"


def hook_line(words: Sequence[str], silent: bool = False) -> str:
    """A line for either shell. `silent`: not even stderr may say that cuecard is missing."""
    if not silent and all(map(_NEEDS_NO_QUOTES.fullmatch, words)):
        return f"{' '.join(words)}; exit 0"
    return BOTH.format(sh=sh_line(words), powershell=powershell_line(words))


def own_words(line: str) -> list[str] | None:
    """The command in a line that `install` wrote, or could have. None for any other line."""
    sh_half = line.removeprefix(BOTH.partition("{sh}")[0]).partition(" #> ")[0]
    command = _ENDING.sub("", sh_half, count=1)
    try:
        words = shlex.split(command)
    except ValueError:
        return None
    if "hook" not in words or not is_cuecard(words[: words.index("hook")]):
        return None
    options = "".join(f" {word}" for word in words[words.index("hook") + 1 :])
    if not _OPTIONS.fullmatch(options) or command != shlex.join(words):
        return None
    # A line with two halves is ours only if its PowerShell half is unchanged too.
    return words if line in (sh_half, hook_line(words, silent=True)) else None


def is_cuecard(program: Sequence[str]) -> bool:
    """Whether these words start cuecard itself, with no launcher or variable in front."""
    if not program or re.match(r"\w+=", program[0]):
        return False
    if list(program[1:]) in (AS_MODULE, AS_MODULE[1:]):  # earlier releases wrote no `-P`
        return bool(_PYTHON.fullmatch(program[0]))
    return len(program) == 1 and bool(_CUECARD.fullmatch(program[0]))


def imports_from_working_folder(line: str) -> bool:
    """Whether a line has Python start cuecard as a module, without `-P` or `-I`."""
    starts = re.findall(r"\bpy(?:thon)?[\w.]*(\W.*?-\w*m)\s*cuecard\b", line)
    return any(not re.search(r"\s-[a-zA-Z]*[PI]", options) for options in starts)


def calls_hook(line: str) -> bool:
    """Whether a line runs `cuecard hook` in any way, such as through `uvx`."""
    return bool(
        re.search(r"""(?:^|[\s/\\;&|('"])cuecard(?:\.exe|(?:@|==)\S+)?['"]?\s+hook\b""", line)
    )
