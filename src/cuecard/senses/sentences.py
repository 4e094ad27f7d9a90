"""The one reader of prose. It matches whole sentences against the phrases in `data/phrases.py`.

It goes word by word, since the hook of a prompt does without `re`.
"""

from __future__ import annotations

from cuecard.data.phrases import SPELLINGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

MAX_WORDS = 60  # no longer sentence is matched
_SPANS = {"`": "`", '"': '"', "“": "”"}
_ENDS = ".!?"
_AROUND_A_WORD = "*,:;()!?"
_BULLETS = ("- ", "* ", "+ ", "• ")


class Sentence:
    """A span in backticks or quotes is one word, and begins with a backtick or a `"`."""

    def __init__(self, words: list[str], is_item: bool = False) -> None:
        self.words = words
        self.is_item = is_item  # it stands in a list
        self.end = words[-1].rstrip("*)")[-1:]  # such as `?`, or the `:` of a lead-in


def sentences(text: str) -> Iterator[Sentence]:
    """A block of code ends the sentence that leads to it. A quotation has none."""
    words: list[str] = []
    is_item = False
    for number, part in enumerate(text.replace("’", "'").split("```")):
        if number % 2:
            _, _, code = part.partition("\n")  # the first line names the language
            words.append(f"`{code or part}`")
            yield Sentence(words, is_item)
            words = []
            continue
        for line in part.strip().splitlines():
            line = line.strip()
            item = _without_marker(line)
            # A sentence may be wrapped over several lines.
            if words and (not line or item != line or words[-1].endswith(":")):
                yield Sentence(words, is_item)
                words = []
            is_item = item != line or (is_item and bool(line))
            if line.startswith("#"):
                yield Sentence([":"])  # a heading leads in to what follows
                continue
            for word in _words(item) if not line.startswith(">") else ():
                words.append(word)
                if _ends_a_sentence(word):
                    yield Sentence(words, is_item)
                    words = []
    if words:
        yield Sentence(words, is_item)


def _without_marker(line: str) -> str:
    first, _, rest = line.partition(" ")
    is_number = first[:-1].isdecimal() and first.endswith((".", ")"))
    return rest if is_number or line.startswith(_BULLETS) else line


def _words(line: str) -> list[str]:
    words, start, closer = [], 0, ""
    for at, char in enumerate(line + " "):
        if closer:
            closer = "" if char == closer else closer
        elif char in _SPANS:
            closer = _SPANS[char]
        elif char.isspace():
            words.append(line[start:at])
            start = at + 1
    return [word.replace("“", '"').replace("”", '"') for word in (*words, line[start:]) if word]


def _ends_a_sentence(word: str) -> bool:
    is_abbreviation = word.lower().lstrip("(") in ("e.g.", "i.e.") or word.endswith("...")
    return word.rstrip("*)").endswith(tuple(_ENDS)) and not is_abbreviation


def find(
    phrases: Sequence[str],
    words: Sequence[str],
    openers: Sequence[str] = (),
    closers: Sequence[str] = (),
) -> list[str] | None:
    """What the first phrase that is the whole sentence asks for. None if there is no such phrase.

    Any number of the `openers` may stand before it, and of the `closers` after it.
    """
    if len(words) > MAX_WORDS:
        return None
    plain = _plain(words)
    for start in _edges(plain, openers, backwards=False):
        for cut in _edges(plain[start:], closers, backwards=True):
            for phrase in phrases:
                found = _match(phrase.split(), plain[start : len(plain) - cut])
                if found is not None:
                    return found
    return None


def _plain(words: Sequence[str]) -> list[str]:
    """Without punctuation, and in one spelling."""
    plain: list[str] = []
    for word in words:
        word = word.strip(_AROUND_A_WORD).removesuffix(".").strip(_AROUND_A_WORD)
        pair = f"{plain[-1]} {word}".lower() if plain else ""
        if pair in SPELLINGS:
            plain[-1] = SPELLINGS[pair]
        elif word:
            plain.append(SPELLINGS.get(word.lower(), word))
    return plain


def _edges(words: list[str], fillers: Sequence[str], backwards: bool) -> list[int]:
    """How many words can be taken off one end: none, those of one filler, of two, and so on."""
    words = words[::-1] if backwards else words
    patterns = [filler.split()[::-1] if backwards else filler.split() for filler in fillers]
    counts = [0]
    for count in counts:  # the list grows
        for pattern in patterns:
            end = count + len(pattern)
            if end not in counts and _match(pattern, words[count:end]) is not None:
                counts.append(end)
    return counts


def _match(pattern: Sequence[str], words: Sequence[str]) -> list[str] | None:
    if not pattern:
        return None if words else []
    first, rest = pattern[0], pattern[1:]
    if first == "*":
        tails = (_match(rest, words[at:]) for at in range(len(words) + 1))
        return next((found for found in tails if found is not None), None)
    wanted = first.strip("[]")
    if words and _fits(wanted, words[0]) and (found := _match(rest, words[1:])) is not None:
        is_asked_for = wanted in ("<code>", "<path>", "<name>")
        return [words[0].strip('`"'), *found] if is_asked_for else found
    return _match(rest, words) if first != wanted else None


def _fits(wanted: str, word: str) -> bool:
    is_code = len(word) > 2 and word[0] == word[-1] == "`"
    if wanted == "<code>":
        return is_code
    if wanted == "<text>":
        return is_code or word[0] == word[-1] == '"'
    if wanted == "<path>":
        return is_code or "/" in word or "." in word
    return wanted in ("<name>", "<word>") or word.lower() in wanted.split("|")
