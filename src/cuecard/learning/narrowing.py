"""Whether something above or beside a passage may narrow it, so that no template can be trusted.

Nothing here understands a heading. It knows a few words that say nothing, and doubts all others.
"""

import re
from collections.abc import Sequence

from cuecard.learning.passages import Passage

_SAY_NOTHING = frozenset(
    """a agent agents ai all and assistant assistants basics best build building claude code coding
    command commands commit commits common constraints contributing convention conventions copilot
    core critical dependencies dev development do environment essential essentials follow for
    formatting gemini general git guidance guide guidelines hard house important index instruction
    instructions key linting management mandatory md misc more must note notes other our package
    please policies policy practices principles project quality qwen reminders repo repository
    required requirements rule rules safety security setup standards style testing the these tooling
    tools workflow workflows working""".split()
)
_CONDITIONS = r"\b(?:only|unless|except\w*|if|when\w*|while|during|apply|applies|below|following)\b"
_EXCEPTION = re.compile(
    rf"(?i)\W*(?:(?:only|unless|except\w*|but|however)\b|(?:this|that|these|it)\b.*{_CONDITIONS})"
)
NO_SIGNS = "❌🚫⛔✗✘👎"


def says_nothing(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text.lower())
    return _SAY_NOTHING.issuperset(words) and set(text).isdisjoint(f"`{NO_SIGNS}") and text != ">"


def above(passage: Passage) -> list[str]:
    """Its headings and lead-ins, apart from the file's title and those that say nothing."""
    has_title = passage.headings and _is_the_title(passage.headings[0], passage.source.text)
    texts = [*passage.headings[1 if has_title else 0 :], *passage.leads]
    return [text for text in texts if not says_nothing(text)]


def may_be_narrowed(passage: Passage, earlier: Sequence[Passage], next: Passage | None) -> bool:
    """`earlier` holds the passages of its file before it that no template has settled."""
    if passage.code or passage.has_items or above(passage):
        return True
    for one in earlier:
        is_in_force = passage.headings[: len(one.headings)] == one.headings and not one.is_item
        if is_in_force and _may_set_a_condition(one.text):
            return True
    return bool(next and next.headings == passage.headings and _EXCEPTION.match(next.text))


def _is_the_title(heading: str, text: str) -> bool:
    """It is most often the project's name."""
    is_first = text.lstrip().startswith(f"# {heading}") and "\n# " not in _outside_code(text)
    return is_first and not _may_set_a_condition(heading)


def _outside_code(text: str) -> str:
    return "".join(text.lstrip().split("```")[::2])


def _may_set_a_condition(text: str) -> bool:
    is_foreign = any(char.isalpha() and not char.isascii() for char in text)
    return is_foreign or bool(re.search(_CONDITIONS, text, re.IGNORECASE))
