"""Cut an instruction file into passages. This takes only Markdown's structure, and no language."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from cuecard.core.text import secure_digest

REMEMBERED = "remembered"  # in place of a file's name
CODE_SPAN = re.compile(r"``.+?``|`[^`]+`")
# With HTML on, a tag such as `<rules>` would swallow the Markdown below it.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
_FRONT_MATTER = re.compile(r"\A---\n(?=[\w-]+:)(.*?)\n---$", re.DOTALL | re.MULTILINE)
_CODE_OR_COMMENT = re.compile(r"(?ms)^ *(```|~~~).*?^ *\1|^ *<!--.*?-->")
_TAG_LINE = re.compile(r"^ *<(/?)([A-Za-z][\w-]*)(?: [^<>\n]*)?> *$", re.MULTILINE)
_ODD_SPACE = re.compile(r"[^\S\n\t ]")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?](?:[\")*_]|</\w+>)*\s+|[。！？]\s*")
FULL_STOPS = tuple(".!?。！？")


@dataclass(frozen=True)
class Source:
    name: str  # as cues cite it: relative to the project, where it is inside
    folder: str  # where its rules apply, relative to the project; "" for everywhere
    text: str = field(repr=False)
    is_private: bool = False  # it is one person's, and not the team's
    above: tuple[str, ...] = ()  # what may narrow all of it: its name, and where it is imported
    tools: str = ""  # for a service's policy: the name of the file that lists its tools


@dataclass
class Prompt:
    """What a person typed in a recorded session."""

    date: str
    file: str
    run: int | None
    step: int  # the calls before it
    words: str
    before: list[str]  # the last things that the agent had done

    @property
    def session(self) -> tuple[str, int | None]:
        return self.file, self.run


@dataclass(eq=False)
class Passage:
    """A paragraph, a list item or a table row, with the code blocks that follow it."""

    source: Source
    line: int
    last_line: int
    text: str  # on one line, as it was written
    headings: tuple[str, ...] = ()  # outermost first. Front matter and tags around it count.
    leads: tuple[str, ...] = ()  # what introduces its list, table or quotation
    code: list[str] = field(default_factory=list)
    is_item: bool = False
    has_items: bool = False
    correction: Prompt | None = None  # that led to a remembered one

    @property
    def is_remembered(self) -> bool:
        return self.source.name == REMEMBERED and self.source.is_private

    @cached_property
    def id(self) -> str:
        """The same wherever it is moved, as long as its lead-in moves along."""
        words = _one_line(" ".join((*self.leads, self.text, *self.code)))
        scope = f"/{REMEMBERED}" if self.is_remembered else self.source.folder
        return secure_digest(unicodedata.normalize("NFC", f"{scope}\n{words}"))[:8]

    @property
    def place(self) -> str:
        return f"{self.source.name}:{self.line}"

    def sentences(self) -> list[str]:
        without_code = CODE_SPAN.sub(lambda span: "`" * len(span[0]), self.text)
        ends = [0, *(end.end() for end in _SENTENCE_END.finditer(without_code)), len(self.text)]
        pieces = (self.text[start:end].strip() for start, end in pairwise(ends))
        return [piece for piece in pieces if piece]


def passages_of(source: Source) -> list[Passage]:
    text = _ODD_SPACE.sub(" ", source.text)
    front_matter = _FRONT_MATTER.match(text)
    text = without_comments(_FRONT_MATTER.sub(_blank, text))
    reader = _Reader(source)
    tokens = _PARSER.parse(_TAG_LINE.sub("", text))
    for at, token in enumerate(tokens):
        reader.take(token, tokens[max(at - 1, 0)], tokens[max(at - 2, 0)])
    reader.end_section(1)

    above = (_one_line(front_matter[1]),) if front_matter else ()
    tags = _open_tags(text)
    for passage in reader.passages:
        passage.headings = (*source.above, *above, *passage.headings, *tags[passage.line - 1])
    return reader.passages


def without_comments(text: str) -> str:
    """The other lines keep their numbers."""
    return _CODE_OR_COMMENT.sub(lambda found: found[0] if found[1] else _blank(found), text)


def _blank(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _open_tags(text: str) -> list[tuple[str, ...]]:
    """For each line, the tags around it, such as `<important if="you edit tests">`."""
    around: list[tuple[str, ...]] = []
    opened: dict[str, str] = {}
    for line in text.split("\n"):
        if tag := _TAG_LINE.match(line):
            opened.pop(tag[2], None)
            if not tag[1] and f"</{tag[2]}>" in text:
                opened[tag[2]] = line.strip()
        around.append(tuple(opened.values()))
    return around


def _one_line(text: str) -> str:
    return " ".join(text.split())


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.passages: list[Passage] = []
        self.headings: dict[int, str] = {}  # by level
        self.bare: Passage | None = None  # a heading with nothing below it so far
        self.last: Passage | None = None  # what a code block, list or table here would follow
        self.leads: list[str] = []  # one for each open list, table or quotation; "" for none
        self.cells: list[str] = []
        self.line = 1

    def take(self, token: Token, opener: Token, outer: Token) -> None:
        first, last = token.map or (self.line - 1, self.line)
        self.line = first + 1
        match token.type:
            case "inline" if opener.type == "heading_open":
                level = int(opener.tag[1])
                self.end_section(level)
                self.bare = self.passage(token.content, last)
                self.headings[level] = self.bare.text
            case "inline" if opener.type == "paragraph_open":
                self.add(self.passage(token.content, last)).is_item = outer.type == "list_item_open"
            case "inline":
                self.cells.append(token.content)
            case "bullet_list_open" | "ordered_list_open" | "table_open":
                self.leads.append(self.lead())
            case "blockquote_open":
                self.leads.append(self.lead() or ">")
            case "tbody_open":
                self.leads[-1] = _one_line(f"{self.leads[-1]} | {' | '.join(self.cells)} |")
                self.cells = []
            case "tr_close" if opener.type == "td_close":
                self.add(self.passage(" | ".join(self.cells), last)).is_item = True
                self.cells = []
            case "bullet_list_close" | "ordered_list_close" | "table_close" | "blockquote_close":
                if self.cells:  # a table with only its header is a way to box a warning
                    self.add(self.passage(" | ".join(self.cells), last))
                self.leads.pop()
                self.last, self.cells = None, []
            case "fence" | "code_block":
                owner = self.last or self.add(self.bare or self.passage("", last))
                owner.code += token.content.splitlines()
                owner.last_line = last

    def lead(self) -> str:
        """A paragraph that ends as a sentence does stands alone. One in bold is a heading."""
        last = self.last
        if last is None or (not last.is_item and last.text.endswith(FULL_STOPS)):
            return ""
        last.has_items = True
        return last.text

    def passage(self, text: str, last_line: int) -> Passage:
        headings, leads = tuple(self.headings.values()), tuple(filter(None, self.leads))
        return Passage(self.source, self.line, last_line, _one_line(text), headings, leads)

    def add(self, passage: Passage) -> Passage:
        self.passages.append(passage)
        self.last, self.bare = passage, None
        return passage

    def end_section(self, level: int) -> None:
        """A heading with nothing below it may be a rule itself."""
        if self.bare and self.bare.text and level <= max(self.headings):
            self.add(self.bare)
        self.headings = {theirs: text for theirs, text in self.headings.items() if theirs < level}
        self.last = None
