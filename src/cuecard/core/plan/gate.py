"""What the gate reads: whether an answer asks, and who wrote a prompt."""

from __future__ import annotations

from cuecard.core.text import OWN_TAGS, bare, digest, opening_tag

_MAX_WRAPPERS = 50


def asks(answer: str) -> bool:
    from cuecard.core.plan import waiting  # only a stop that would be sent back needs it

    return waiting.asks(answer)


def human_part(prompt: str, wrappers: tuple[str, ...], notices: tuple[str, ...]) -> str:
    """What a person typed, or nothing.

    Our own blocks and those with a tag of `wrappers` are taken off the front. What then starts
    with one of `notices` is machine text.
    """
    text = prompt.strip()
    for _ in range(_MAX_WRAPPERS):
        tag = opening_tag(text)
        if tag not in wrappers and tag not in OWN_TAGS:
            break
        text = text.partition(f"</{tag}>")[2].lstrip()
    return "" if text.startswith(notices) else text


def fingerprint(text: str) -> int:
    """Recognises the gate's text when a host sends it back as a prompt, with or without tags."""
    return digest("".join(filter(str.isalnum, bare(text[:20_000]))))
