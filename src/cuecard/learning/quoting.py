"""Check a cue's quotations against their source, and take the words from there.

Each is widened to whole sentences, so that no "never" or "unless" can be cut off.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate

from cuecard.core.text import clipped
from cuecard.learning.passages import FULL_STOPS, Passage

_QUOTE_CHARS = 800
_ADVICE_CHARS = 800
_FEWEST_CHARS = 6
_LINK = re.compile(r"\[([^\]]*)\]\([^)]*\)")
_MARKUP = re.compile(r"""[\s*_`"'“”‘’\\]|</?\w+>""")
_MARKER = re.compile(r"^[>\s]*(?:(?:[-*+#]+|\d+\.) )?")
_INDENTED_QUOTE = re.compile(r"^[^\w>`]*>")
_CITATION = re.compile(r"\s*[(—-]\s*[^\s()]+\.\w+(?::[\d-]+)?\)?$")
_IN_QUOTATION_MARKS = re.compile(r'["“]([^"“”]{20,})["”]')


def split(
    text: str, passage: Passage, neighbours: Sequence[Passage]
) -> tuple[list[tuple[Passage, str]], str]:
    """A cue's quotations and its other words. Raises `ValueError` if one is not in the source."""
    lines = [_INDENTED_QUOTE.sub(">", line) for line in text.split("\n")]
    quoted = [_MARKER.sub("", line) for line in lines if line.startswith(">")]
    if quoted:  # what leads up to them is cuecard's to say
        first = next(at for at, line in enumerate(lines) if line.startswith(">"))
        lead = [line for line in lines[:first] if not line.rstrip().endswith(":")]
        lines = lead + [line for line in lines[first:] if not line.startswith(">")]
    else:
        whole = [one for one in passage.sentences() if _bare(one) in _bare(text)]
        quoted = _IN_QUOTATION_MARKS.findall(text) + whole

    found: dict[Passage, set[int]] = {passage: set()}
    for words in quoted:
        for fragment in filter(_bare, re.split(r"…|\.\.\.(?= |$)", words)):
            where, pieces = _find(fragment, [passage, *neighbours])
            found.setdefault(where, set()).update(pieces)
    if not found[passage]:
        raise ValueError(
            "The text must quote this passage's own words, in a line that starts `> `."
        )
    advice = "\n".join(lines).strip()
    if len(advice) > _ADVICE_CHARS:
        raise ValueError(f"Beside its quotation, the text may have {_ADVICE_CHARS} characters.")
    return [(where, _words(where, pieces)) for where, pieces in found.items()], advice


def _find(fragment: str, passages: Sequence[Passage]) -> tuple[Passage, list[int]]:
    """The passage that has these words, and which of its pieces they touch."""
    for wanted in (_bare(fragment), _bare(_CITATION.sub("", fragment))):
        for passage in passages:
            written = _pieces(passage)
            whole = [at for at, piece in enumerate(written) if _bare(piece) == wanted]
            if wanted and whole:  # the same words may also be a part of another piece
                return passage, whole[-1:]
            pieces = [_bare(piece, keep_end=True) for piece in written]
            start = "".join(pieces).rfind(wanted)
            if start >= 0 and len(wanted) >= min(_FEWEST_CHARS, len(_bare(passage.text)) or 1):
                ends = accumulate(map(len, pieces))
                spans = [(end - len(piece), end) for piece, end in zip(pieces, ends, strict=True)]
                end = start + len(wanted)
                return passage, [at for at, (a, z) in enumerate(spans) if a < end and z > start]
    name = passages[0].source.name
    raise ValueError(
        f"These words are not in {name}, so copy them exactly: {clipped(fragment, 200)}"
    )


def _pieces(passage: Passage) -> list[str]:
    code = [f"`{line.strip()}`" for line in passage.code if line.strip()]
    return [*passage.headings[-1:], *passage.leads, *passage.sentences(), *code]


def _words(passage: Passage, chosen: set[int]) -> str:
    """An item goes with what leads up to it, since "Never" above a list turns its items round."""
    pieces, first_lead = _pieces(passage), len(passage.headings[-1:])
    is_a_fragment = passage.is_item and not passage.text.rstrip("*").endswith(FULL_STOPS)
    for at, lead in enumerate(passage.leads, first_lead):
        if is_a_fragment or lead.rstrip("*").endswith(":"):
            chosen = chosen | {at}
    if is_a_fragment and first_lead and not passage.leads:
        pieces[0], chosen = f"{pieces[0].rstrip(':')}:", chosen | {0}
    words = " ".join(pieces[at] for at in sorted(chosen))
    return clipped(words.replace("。 ", "。"), _QUOTE_CHARS)


def _bare(text: str, keep_end: bool = False) -> str:
    bare = _MARKUP.sub("", _LINK.sub(r"\1", unicodedata.normalize("NFC", text))).casefold()
    return bare if keep_end else bare.rstrip(".,:;!。")
