"""phrases.toml and stock.toml, ready to use."""

import functools
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Fields = dict[str, Any]  # of a trigger, a history entry or an example's event
_HERE = Path(__file__).parent
_LANGUAGE = tomllib.loads((_HERE / "phrases.toml").read_text(encoding="utf-8"))
STOCK = tomllib.loads((_HERE / "stock.toml").read_text(encoding="utf-8"))
# Like `\b`, but a hyphen joins words, and a phrase may start or end with punctuation. The start is
# tested at every character of the file, so it is one test: not inside a word, and not at a space.
_START = r"(?!\B\w|(?<=.) |(?<=-)\w)"
_END = r"(?:(?<!\w)|(?![\w-]))"


@dataclass
class Target:
    """Something that a rule is about, as the triggers that match it."""

    name: str
    triggers: list[Fields]
    example: Fields
    entry: Fields = field(default_factory=dict)  # in stock.toml, if it is from there


@functools.cache
def words(name: str) -> frozenset[str]:
    return frozenset(_LANGUAGE["words"][name].split())


@functools.cache
def source_of(name: str) -> str:
    """The regular expression of a phrase or a word list."""
    if name in _LANGUAGE["words"]:
        return "|".join(sorted(words(name), key=lambda word: (-len(word), word)))
    return _expanded(_LANGUAGE["phrases"][name])


def _expanded(patterns: Iterable[str]) -> str:
    def replacement(reference: re.Match[str]) -> str:
        known = reference[1] in _LANGUAGE["words"] or reference[1] in _LANGUAGE["phrases"]
        return f"(?:{source_of(reference[1])})" if known else reference[0]

    return re.sub(r"(?<!\?P)<([a-z_]+)>", replacement, "|".join(patterns))


@functools.cache
def compiled(*patterns: str) -> re.Pattern[str]:
    # With nothing before its `^`, a regex is tried only at the start of a text.
    start = "" if all(pattern.startswith("^") for pattern in patterns) else _START
    return re.compile(f"{start}(?:{_expanded(patterns)}){_END}", re.IGNORECASE)


@functools.cache
def phrase(name: str) -> re.Pattern[str]:
    """Finds a phrase, or any word of a word list."""
    return compiled(*_LANGUAGE["phrases"].get(name, [f"<{name}>"]))


def says(name: str, text: str) -> bool:
    return bool(phrase(name).search(text))


def stock(group: str, name: str) -> Target:
    entry = STOCK[group][name]
    triggers = entry["trigger"] if isinstance(entry["trigger"], list) else [entry["trigger"]]
    return Target(name, triggers, entry["example"], entry)


def named_in(text: str, group: str, key: str = "says", where: str = "") -> list[Target]:
    """The entries of a group that a text names. `where` is a regex for what must come before."""
    return [stock(group, name) for name in _names_in(text, group, key, where)]


@functools.lru_cache(maxsize=4096)  # a heading is asked about for each sentence below it
def _names_in(text: str, group: str, key: str, where: str) -> list[str]:
    names = []
    for name, entry in STOCK[group].items():
        matches = compiled(*entry[key]).finditer(text) if key in entry else ()
        if any(_leading(where).search(text, 0, found.start()) for found in matches):
            names.append(name)
    return names


@functools.cache
def _leading(where: str) -> re.Pattern[str]:
    return re.compile(f"(?:{_expanded([where])})$", re.IGNORECASE)
