"""Reading a person's sentences word by word, since the hook of a prompt does without `re`.

Of the names in them only digests are kept, as a prompt may hold a secret.
"""

from __future__ import annotations

from cuecard.core.text import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Iterator

MAX_NAMES = 32
DOUBTS = frozenset("not never no don't dont won't shouldn't without why stop wait".split())
_CONDITIONS = frozenset(("if", "unless", "whether"))
_PUNCTUATION = "`'\"*,:;!?()[]@"


def sentences(text: str) -> Iterator[list[str]]:
    for end in (". ", "! ", "? ", "; "):
        text = text.replace(end, "\n")
    return map(words_of, text.splitlines())


def words_of(text: str) -> list[str]:
    return [word.rstrip(".").strip(_PUNCTUATION) for word in text.replace("’", "'").split()]


def object_of(verbs: Container[str], endings: Container[str], sentence: list[str]) -> slice:
    """The words between a request's verb and the first ending. `slice(0, 0)` if it is none."""
    words = [word.lower() for word in sentence]
    if not _CONDITIONS.isdisjoint(words) or words[:1] == ["should"]:
        return slice(0, 0)
    for at, word in enumerate(words):
        if word in DOUBTS:
            break
        if word in verbs:
            end = at + 1
            while end < len(words) and words[end] not in endings and words[end] not in DOUBTS:
                end += 1
            return slice(at + 1, end)
    return slice(0, 0)


def name_keys(words: Iterable[str]) -> list[int]:
    names = [word.removeprefix("./").rstrip("/") for word in words]
    return [digest(name) for name in dict.fromkeys(names) if name][-MAX_NAMES:]


def is_named(keys: Container[int], name: str) -> bool:
    """For a path or a branch. The person may have named only its end: `old` for `docs/old`."""
    while name:
        if digest(name) in keys:
            return True
        name = name.partition("/")[2]
    return False
