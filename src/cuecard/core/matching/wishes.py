"""The commands that the person's prompt asks for or turns down, and the fields about them.

A session keeps only their digests, since a prompt may hold a secret.
"""

from __future__ import annotations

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


def note(state: State, prompt: str) -> None:
    """A new prompt replaces the wishes of the last one."""
    prompt = prompt[:_LONGEST_PROMPT]
    if state.requested or state.declined:
        state.requested = state.declined = ()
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


def declined(lines: Sequence[str], match: Match) -> bool:
    """Who turns down `make` also turns down `make gen`."""
    ways_to_say = [[_ANYTHING]]
    for line in lines:
        words = line.split()
        ways_to_say += [words[:length] for length in range(1, len(words) + 1)]
    return any(_key(words) in match.scene.state.declined for words in ways_to_say)


def _key(words: Sequence[str]) -> int:
    return digest(" ".join(words))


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
