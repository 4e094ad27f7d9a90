"""What the person has asked to have deleted. To hold that would only repeat their question.

They name it ("delete the `icons` folder"), or they reply to an answer that does ("remove it", or
"yes" to an offer). It lasts until their next prompt.
"""

from __future__ import annotations

from cuecard.core.prose import DOUBTS, name_keys, object_of, sentences, words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.state import State

_READ_CHARS = 3000
_OFFER_CHARS = 600  # an offer stands at the end of an answer
_SHORT_REPLY = 200  # a longer prompt is about more than the last answer

_DELETES = frozenset("delete remove erase discard prune purge wipe rid rm".split())
_AGREES = frozenset("yes yeah yep y ok okay sure go proceed".split())
# After one of these, a sentence no longer names what is to go: "delete the logs in `data`".
_ENDS_THE_OBJECT = frozenset(
    "in from under inside within into to at on for with except but keep leave then after before"
    " because as since so that which your".split()
)


def note_answer(state: State, answer: str) -> None:
    """Keep what the answer names in backticks, for a reply that only says "it"."""
    spans = answer.replace("```", "`").split("`")[1::2]
    names = name_keys(" ".join(spans)[-_READ_CHARS:].split())
    ending = answer[-_OFFER_CHARS:]
    asks = "?" in ending or "if you" in ending.lower()
    offers = bool(names) and asks and not _DELETES.isdisjoint(words_of(ending.lower()))
    if names or state.named_in_answer:
        state.named_in_answer, state.offered_delete = names, offers


def note_prompt(state: State, prompt: str) -> None:
    asks_to_delete, objects, other_words = False, [], []
    for sentence in sentences(prompt[:_READ_CHARS]):
        place = object_of(_DELETES, _ENDS_THE_OBJECT, sentence)
        asks_to_delete = asks_to_delete or place.start > 0
        objects += sentence[place]
        other_words += sentence[: place.start] + sentence[place.stop :]
    given_up = name_keys(objects)

    said = {word.lower() for word in other_words}
    accepts = state.offered_delete and said.isdisjoint(DOUBTS) and not said.isdisjoint(_AGREES)
    if len(prompt) <= _SHORT_REPLY and (asks_to_delete or accepts):
        kept = name_keys(other_words)  # as in "yes, but keep `notes`"
        given_up += [name for name in state.named_in_answer if name not in kept]
    if given_up or state.given_up:
        state.given_up = given_up
    if state.named_in_answer:
        state.named_in_answer, state.offered_delete = (), False
