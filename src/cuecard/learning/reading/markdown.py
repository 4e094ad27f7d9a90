"""Markdown as passages of sentences, each with the headings and the lead-in above it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.token import Token

# With HTML on, a tag such as `<rules>` would swallow the Markdown below it.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_HIDDEN = re.compile(r"\A---\n.*?\n---$|^ *<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)
_TAG_LINE = re.compile(r"^ *</?[A-Za-z][^<>\n]*> *$", re.MULTILINE)
_TAG = re.compile(r"</?(?:[A-Z]+|b|i|em|strong|br|kbd|summary|details|important) ?/?>")
_CHECKBOX = re.compile(r"^\[(?:[ xX]|![A-Z]+)\]\s*")
CODE_SPAN = re.compile(r"``.+?``|`[^`]+`", re.DOTALL)
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\.\.)[.!?][\")]?\s+(?=[A-Z`\"(])"
    r"|\n(?=(?:Never|NEVER|Always|ALWAYS|Do not|DO NOT|Don't|Use|Run|Avoid|Prefer)\b|[❌✅])"
)
_SHELL_LANGUAGES = ("", "sh", "bash", "zsh", "shell", "console", "powershell", "fish")
_NEAR = 12  # sentences: one that is further away is no context
_TOO_LONG = 1500  # characters: no rule is written like that


@dataclass(eq=False)
class Passage:
    """A paragraph, a list item, a table row or a heading."""

    line: int
    last_line: int
    heading: "Passage | None"  # the nearest one above; of a heading, the next larger one
    lead: "Passage | None" = None  # what introduces its list or table
    level: int = 0  # of a heading
    is_item: bool = False
    sentences: list["Sentence"] = field(default_factory=list)
    items: list["Passage"] = field(default_factory=list)  # those that it leads
    script: list[str] = field(default_factory=list)  # the lines of the shell block after it

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    def leads(self) -> Iterator["Passage"]:
        """Nearest first."""
        if self.lead:
            yield self.lead
            yield from self.lead.leads()

    def headings(self) -> Iterator["Passage"]:
        """Nearest first."""
        if self.heading:
            yield self.heading
            yield from self.heading.headings()


@dataclass(eq=False)
class Sentence:
    text: str  # on one line, without emphasis; code keeps its backticks
    line: int
    passage: Passage = field(repr=False)
    number: int  # in its passage, from 0

    def earlier(self) -> list["Sentence"]:
        """Those shortly before it in its passage, nearest first."""
        return self.passage.sentences[max(self.number - _NEAR, 0) : self.number][::-1]

    def later(self) -> list["Sentence"]:
        return self.passage.sentences[self.number + 1 : self.number + 1 + _NEAR]


def read_passages(text: str) -> list[Passage]:
    for unread in (_HIDDEN, _TAG_LINE):
        text = unread.sub(lambda found: "\n" * found[0].count("\n"), text)
    reader = _Reader()
    tokens = _PARSER.parse(text)
    for at, token in enumerate(tokens):
        reader.take(token, tokens[at - 1], tokens[at - 2])
    return [passage for passage in reader.passages if passage.sentences]


class _Reader:
    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self.heading: Passage | None = None
        self.last: Passage | None = None  # what a code block, list or table here would follow
        self.leads: list[Passage | None] = []  # one for each open list or table
        self.columns: list[str] = []
        self.cells: list[str] = []
        self.row_line = 0

    def take(self, token: Token, opener: Token, outer: Token) -> None:
        match token.type:
            case "inline" if opener.type == "heading_open":
                self.add_heading(token, int(opener.tag[1]))
            case "inline" if opener.type == "paragraph_open" and token.map:
                self.last = self.add(_plain(token), token.map[0] + 1, token.map[1])
                self.last.is_item = outer.type == "list_item_open"
            case "inline":
                self.cells.append(_plain(token))
            case "bullet_list_open" | "ordered_list_open" | "table_open":
                self.leads.append(self.last if self.last and _introduces(self.last) else None)
                self.columns = []
            case "bullet_list_close" | "ordered_list_close" | "table_close":
                self.leads.pop()
                self.last = None
            case "tr_open" if token.map:
                self.cells, self.row_line = [], token.map[0] + 1
            case "tr_close":
                self.add_row()
            case "fence" | "code_block" if self.last and token.map:
                language = token.info.lower().partition(" ")[0]
                if language in _SHELL_LANGUAGES:
                    lines = token.content.replace("\\\n", "").splitlines()
                    self.last.script += [line.strip() for line in lines if line.strip()]
                    self.last.last_line = token.map[1]

    def add(self, text: str, line: int, last_line: int) -> Passage:
        passage = Passage(line, last_line, self.heading, self.leads[-1] if self.leads else None)
        for sentence in _sentences(_CHECKBOX.sub("", text)):
            words = " ".join(sentence.split())
            if words and len(words) < _TOO_LONG:
                passage.sentences.append(Sentence(words, line, passage, len(passage.sentences)))
            line += sentence.count("\n")
        if passage.lead and passage.sentences:
            passage.lead.items.append(passage)
        self.passages.append(passage)
        return passage

    def add_heading(self, token: Token, level: int) -> None:
        while self.heading and self.heading.level >= level:
            self.heading = self.heading.heading
        first, last = token.map or (0, 1)
        self.heading = self.last = self.add(_plain(token), first + 1, last)
        self.heading.level = level

    def add_row(self) -> None:
        """A row reads as "Column: cell; Column: cell", so that a "Don't" column bans its cells."""
        if not self.columns:
            self.columns = self.cells
            return
        pairs = zip(self.columns, self.cells, strict=False)
        text = "; ".join(f"{column}: {cell}".lstrip(": ") for column, cell in pairs if cell)
        self.add(text, self.row_line, self.row_line).is_item = True


def _introduces(passage: Passage) -> bool:
    if passage.level or not passage.sentences:
        return False
    return passage.is_item or not passage.text.endswith((".", "!", "?"))


def _plain(inline: Token) -> str:
    """The words of a paragraph, with its line breaks. A link to a file names that file."""
    pieces: list[str] = []
    link_start, target = 0, ""
    struck = False
    for token in inline.children or ():
        if token.type in ("s_open", "s_close"):
            struck = token.type == "s_open"
        elif token.type in ("softbreak", "hardbreak"):
            pieces.append("\n")
        elif struck:
            continue
        elif token.type == "text":
            pieces.append(_TAG.sub("", token.content).replace("’", "'"))
        elif token.type == "code_inline":
            pieces.append(
                f"`` {token.content} ``" if "`" in token.content else f"`{token.content}`"
            )
            if token.content not in inline.content:  # it held a line break
                pieces[-1] = pieces[-1].replace(" ", "\n", 1)
        elif token.type == "link_open":
            link_start, target = len(pieces), _linked_file(str(token.attrGet("href")))
        elif token.type == "link_close" and target:
            label = "".join(pieces[link_start:])
            if label.strip("`./") and label.strip("`") in "./" + target:
                pieces[link_start:] = [f"`{target}`"]
            else:
                pieces.append(f" (`{target}`)")
    return "".join(pieces)


def _linked_file(href: str) -> str:
    return "" if ":" in href else href.partition("#")[0].removeprefix("./").lstrip("/")


def _sentences(text: str) -> Iterator[str]:
    without_code = CODE_SPAN.sub(lambda span: "`" * len(span[0]), text)
    start = 0
    for end in _SENTENCE_END.finditer(without_code):
        yield text[start : end.end()]
        start = end.end()
    yield text[start:]
