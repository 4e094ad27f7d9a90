"""The commands and edits that the person's prompt asks for or turns down, and their fields.

A session keeps only their digests, since a prompt may hold a secret.
"""

from __future__ import annotations

from cuecard.core.prose import is_named, name_keys, object_of, sentences
from cuecard.core.text import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from cuecard.core.matching.match import Match
    from cuecard.core.state import State

_MOST_WISHES = 32
_LONGEST_PROMPT = 4000  # a longer one is mostly a pasted log, whose commands nobody asks for
_ANYTHING = "anything"

# A sentence goes on through code spans, and through the dots inside a word.
_SENTENCE = r"(?:```.*?```|`[^`\n]*`|[^.!?\n]|[.!?](?=\S)|(?<=:)\n+)+[.!?]?"
_CODE = r"```\w*\n(.*?)```|`([^`\n]+)`"
_ASKS = r"\b(?:run|execute|use|try|do|with)\b"
_DOUBTS = r"\b(?:not|never|no|avoid|without|skip|stop|why|instead of|rather than)\b|n['’]t\b"
# "Don't run" or "skip", and then a code span (group 1) or one word (group 2). Or "run nothing".
_TURNS_DOWN = (
    r"(?:(?:\bnot|n['’]t|\bnever|\bno need to|\bwithout) (?:re-?)?run(?:ning)?|\bskip(?: running)?)"
    r" (?:any |the )?(?:`([^`\n]+)`|([\w/-]+))|\brun (nothing)\b"
)

# Not "fix" or "update": who says "update `uv.lock`" does not mean that it be done by hand.
_EDITS = frozenset("edit change modify rewrite replace overwrite write add append put".split())
# After one of these, a file is a model or a reason: "add a field like that in `client.py`".
_ENDS_THE_EDIT = frozenset(
    "like as same similar from with using for about on so that which because since then and but"
    " except instead rather after before".split()
)
# The file follows the verb or one of these: "add a line to `NEWS.md`".
_LEADS_TO_THE_FILE = frozenset("in into to of file".split())


def note(state: State, prompt: str) -> None:
    """A new prompt replaces the wishes of the last one."""
    prompt = prompt[:_LONGEST_PROMPT]
    if state.requested or state.declined or state.requested_edits:
        state.requested = state.declined = state.requested_edits = ()
    if files := _files_to_edit(prompt):
        state.requested_edits = name_keys(files)
    # These quick looks spare most prompts the import of `re`.
    if "`" in prompt:
        state.requested = [_key(line.split()) for line in _asked_for(prompt)[:_MOST_WISHES]]
    if "run" in prompt.lower() or "skip" in prompt.lower():
        state.declined = [_key(line.split()) for line in _turned_down(prompt)[:_MOST_WISHES]]


def requested(wanted: bool, match: Match) -> bool:
    asked = match.scene.state.requested
    return match.keep_commands(
        [command for command in match.commands if (_key(command.text.split()) in asked) == wanted]
    )


def requested_edit(wanted: bool, match: Match) -> bool:
    asked = match.scene.state.requested_edits
    return match.keep_files(
        [file for file in match.files if is_named(asked, file.absolute or file.relative) == wanted]
    )


def declined(lines: Sequence[str], match: Match) -> bool:
    """Who turns down `make` also turns down `make gen`."""
    ways_to_say = [[_ANYTHING]]
    for line in lines:
        words = line.split()
        ways_to_say += [words[:length] for length in range(1, len(words) + 1)]
    return any(_key(words) in match.scene.state.declined for words in ways_to_say)


def _key(words: Sequence[str]) -> int:
    return digest(" ".join(words))


def _files_to_edit(prompt: str) -> list[str]:
    files = []
    for sentence in sentences(prompt):
        words = sentence[object_of(_EDITS, _ENDS_THE_EDIT, sentence)]
        words = [word for word in words if word != "the"]
        for at, word in enumerate(words):
            if at == 0 or words[at - 1] in _LEADS_TO_THE_FILE:
                files.append(word)
    return files


def _asked_for(prompt: str) -> list[str]:
    import re

    lines: list[str] = []
    for sentence in re.findall(_SENTENCE, prompt, re.S):
        for code in re.finditer(_CODE, sentence, re.S):
            lead = re.sub(_CODE, "", sentence[: code.start()], flags=re.S).lower()
            is_all_there_is = sentence.strip(" .") == code[0]
            if is_all_there_is or (re.search(_ASKS, lead) and not re.search(_DOUBTS, lead)):
                lines += re.split(r"\n|&&|;", code[1] or code[2] or "")
    return [line for line in lines if line.strip()]


def _turned_down(prompt: str) -> list[str]:
    import re

    return [found[1] or found[2] or _ANYTHING for found in re.finditer(_TURNS_DOWN, prompt, re.I)]
