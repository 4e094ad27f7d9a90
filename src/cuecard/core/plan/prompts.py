"""What a person's prompt means for the plan: whether a stop may be sent back to it."""

from __future__ import annotations

from cuecard.core.prose import DOUBTS, sentences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cuecard.core.state import State

_READ_CHARS = 4000
_FILLERS = ("sorry", "ok", "okay", "yes", "now", "please")
_GO_ON = ("continue", "go on", "go ahead", "carry on", "keep going", "proceed", "resume")
_QUESTION_WORDS = ("what", "why", "how", "which", "where", "who", "explain")
_CHORES = ("commit", "push", "review")
# With one of these, a question or a chore is about the rest of the work after all.
_ONWARD = frozenset("about next then rest remaining continue proceed finish stop stopped".split())
_PLANNING = frozenset("make write create draft outline give want need me a an the".split())
_WORKING = "implement start begin code change edit write execute build make touch do".split()


def note(state: State, prompt: str) -> None:
    may_rest = bool(state.plan) and not _opening(prompt).startswith(_GO_ON)
    # After an interruption the plan is set aside.
    state.plan_parked = may_rest and (state.plan_parked or state.interrupted)
    # The agent was sent back to its plan, and chose to do nothing. Such a plan is still shown.
    # But it would send back every later answer, whatever its subject.
    state.plan_left = may_rest and (state.plan_left or state.idle)
    state.aside = bool(state.plan) and _is_aside(prompt)
    state.plan_only = _wants_only_a_plan(prompt)


def _is_aside(prompt: str) -> bool:
    """Whether a prompt is a question or a chore, such as "commit this"."""
    words = _opening(prompt).split()
    return bool(words) and words[0] in _QUESTION_WORDS + _CHORES and _ONWARD.isdisjoint(words)


def _wants_only_a_plan(prompt: str) -> bool:
    for words in sentences(prompt[:_READ_CHARS].lower()):
        if _says_only_a_plan(words) or _says_not_yet(words):
            return True
    return False


def _says_only_a_plan(words: list[str]) -> bool:
    """As in "just write a plan" or "plan only", but not in "don't just plan"."""
    if "plan" not in words or "then" in words:
        return False
    if not DOUBTS.isdisjoint(words[: words.index("plan")]):
        return False
    words = [word for word in words if word not in _PLANNING]
    at = words.index("plan")
    return words[at - 1 : at] in (["only"], ["just"]) or words[at + 1 : at + 2] == ["only"]


def _says_not_yet(words: list[str]) -> bool:
    """As in "don't write any code yet" or "change nothing yet"."""
    if "yet" not in words:
        return False
    lead = f" {' '.join(words[: words.index('yet')])} "
    ways = (" don't {} ", " do not {} ", " {} no ", " {} nothing ")
    return any(way.format(verb) in lead for way in ways for verb in _WORKING)


def _opening(prompt: str) -> str:
    """The first words, in lower case, without an "OK, now" in front."""
    letters = "".join(char if char.isalpha() else " " for char in prompt[:200].lower())
    opening = " ".join(letters.split())
    for filler in _FILLERS:
        opening = opening.removeprefix(filler + " ")
    return opening
