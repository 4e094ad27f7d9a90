"""What the person has asked to have deleted. To hold that would only repeat their question.

They name it ("delete the `icons` folder"), or they reply to an answer that does ("remove it", or
"yes" to an offer). It lasts until their next prompt. Only digests of the names are kept.
"""

from __future__ import annotations

from cuecard.core.text import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from cuecard.core.state import State

MAX_NAMES = 32
_READ_CHARS = 3000
_OFFER_CHARS = 600  # an offer stands at the end of an answer
_SHORT_REPLY = 200  # a longer prompt is about more than the last answer

_DELETES = frozenset("delete remove erase discard prune purge wipe rid rm".split())
_DOUBTS = frozenset("not never no don't dont won't shouldn't without why stop wait".split())
_CONDITIONS = frozenset(("if", "unless", "whether"))
_AGREES = frozenset("yes yeah yep y ok okay sure go proceed".split())
# After one of these, a sentence no longer names what is to go: "delete the logs in `data`".
_ENDS_THE_OBJECT = frozenset(
    "in from under inside within into to at on for with except but keep leave then after before"
    " because as since so that which your".split()
)
_PUNCTUATION = "`'\"*,:;!?()[]@"


def note_answer(state: State, answer: str) -> None:
    """Keep what the answer names in backticks, for a reply that only says "it"."""
    spans = answer.replace("```", "`").split("`")[1::2]
    names = _keys(" ".join(spans)[-_READ_CHARS:].split())
    ending = answer[-_OFFER_CHARS:]
    asks = "?" in ending or "if you" in ending.lower()
    offers = bool(names) and asks and not _DELETES.isdisjoint(_words(ending.lower()))
    if names or state.named_in_answer:
        state.named_in_answer, state.offered_delete = names, offers


def note_prompt(state: State, prompt: str) -> None:
    asks_to_delete, objects, other_words = False, [], []
    for sentence in _sentences(prompt[:_READ_CHARS]):
        start, end = _object_of_delete(sentence)
        asks_to_delete = asks_to_delete or start > 0
        objects += sentence[start:end]
        other_words += sentence[:start] + sentence[end:]
    given_up = _keys(objects)

    said = {word.lower() for word in other_words}
    accepts = state.offered_delete and said.isdisjoint(_DOUBTS) and not said.isdisjoint(_AGREES)
    if len(prompt) <= _SHORT_REPLY and (asks_to_delete or accepts):
        kept = _keys(other_words)  # as in "yes, but keep `notes`"
        given_up += [name for name in state.named_in_answer if name not in kept]
    if given_up or state.given_up:
        state.given_up = given_up
    if state.named_in_answer:
        state.named_in_answer, state.offered_delete = (), False


def is_given_up(state: State, name: str) -> bool:
    """For a path or a branch. The person may have named only its end: `old` for `docs/old`."""
    while name:
        if digest(name) in state.given_up:
            return True
        name = name.partition("/")[2]
    return False


def _object_of_delete(sentence: list[str]) -> tuple[int, int]:
    """Where the words after a verb such as "delete" start and end. (0, 0) if it asks for none."""
    words = [word.lower() for word in sentence]
    if not _CONDITIONS.isdisjoint(words) or words[:1] == ["should"]:
        return 0, 0
    for at, word in enumerate(words):
        if word in _DOUBTS:
            break
        if word in _DELETES:
            end = at + 1
            while end < len(words) and words[end] not in _ENDS_THE_OBJECT | _DOUBTS:
                end += 1
            return at + 1, end
    return 0, 0


def _sentences(text: str) -> Iterator[list[str]]:
    for end in (". ", "! ", "? ", "; "):
        text = text.replace(end, "\n")
    return map(_words, text.splitlines())


def _words(text: str) -> list[str]:
    return [word.rstrip(".").strip(_PUNCTUATION) for word in text.replace("’", "'").split()]


def _keys(words: Iterable[str]) -> list[int]:
    names = [word.removeprefix("./").rstrip("/") for word in words]
    return [digest(name) for name in dict.fromkeys(names) if name][-MAX_NAMES:]
