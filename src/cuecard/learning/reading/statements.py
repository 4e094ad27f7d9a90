"""Cut a sentence into parts by their role: what it bans, what it wants, and when."""

import functools
import re
from dataclasses import dataclass, field
from typing import Literal

from cuecard.learning.reading.markdown import CODE_SPAN, Sentence
from cuecard.learning.reading.terms import Kind, Term, classify
from cuecard.learning.vocabulary import compiled, phrase, says, source_of, words

Role = Literal["plain", "ban", "rival", "want", "condition", "exception", "reason"]
TERM = re.compile(r"`(\d+)`")
# The phrases that start a part. Where two match at one place, the first counts.
_MARKERS: dict[str, Role] = {
    "ban_of_subject": "reason",
    "ban": "ban",
    "rival": "rival",
    "rival_of_prefer": "rival",
    "exception": "exception",
    "reason": "reason",
    "condition": "condition",
    "want": "want",
    "stop": "plain",
}
_VERB_LISTS = ("running", "writing", "editing", "creating", "deleting", "imperative")


@dataclass
class Part:
    role: Role
    marker: str  # the words that gave it the role, such as "do not"
    text: str  # the rest, with `0`, `1`... for the terms
    all_terms: list[Term] = field(repr=False)
    implied_verb: str = ""  # where the verb stands elsewhere: "`x` must not be edited"

    @property
    def plain(self) -> str:
        return TERM.sub(lambda term: self.all_terms[int(term[1])].text, self.text)

    @functools.cached_property
    def verb(self) -> str:
        """Its first word but for adverbs, unless that is no verb."""
        if self.implied_verb:
            return self.implied_verb
        found = re.match(rf"\W*?(?:(?:{source_of('adverb')}),? )*([a-z][\w-]*)", self.text.lower())
        if not found or "`" in found[0] or says("not_a_verb", found[1]):
            return ""
        follows_a_helper = self.marker.endswith(("not", "n't", "never")) and self.role == "ban"
        is_known = any(found[1] in words(name) for name in _VERB_LISTS)
        if self.marker.endswith("no") or not (is_known or follows_a_helper or "ing" in found[1]):
            return ""
        return found[1]

    def terms(self, kind: Kind | None = None, text: str | None = None) -> list[Term]:
        """Those in the part, or in a piece of its text."""
        found = (self.all_terms[int(n)] for n in TERM.findall(self.text if text is None else text))
        return [term for term in found if kind is None or term.is_a(kind)]


@dataclass(eq=False)
class Statement:
    sentence: Sentence
    text: str  # with `0`, `1`... for the terms
    terms: list[Term]
    parts: list[Part]
    _answers: dict[str, bool] = field(default_factory=dict, repr=False)

    @property
    def plain(self) -> str:
        return self.sentence.text.replace("`", "")

    def says(self, name: str) -> bool:
        if name not in self._answers:
            self._answers[name] = says(name, self.text)
        return self._answers[name]

    def having(self, *roles: Role) -> list[Part]:
        return [part for part in self.parts if part.role in roles]

    def terms_in(self, kind: Kind, *roles: Role) -> list[Term]:
        return [term for part in self.having(*roles) for term in part.terms(kind)]


def read_statement(sentence: Sentence, own_programs: frozenset[str]) -> Statement:
    text, terms = _with_numbered_terms(sentence.text, own_programs)
    asides: list[str] = []

    def set_aside(parenthesis: re.Match[str]) -> str:
        if says("instances", parenthesis[1]):
            return " " + parenthesis[1]
        asides.append(parenthesis[1])
        return ""

    parts = _parts(re.sub(r" ?\(([^()]*)\)", set_aside, text), terms, "plain")
    for aside in asides:
        parts += _parts(aside, terms, "reason")
    return Statement(sentence, text, terms, parts)


def _with_numbered_terms(text: str, own_programs: frozenset[str]) -> tuple[str, list[Term]]:
    terms: list[Term] = []

    def number(found: re.Match[str]) -> str:
        before, after = text[: found.start()], text[found.end() :]
        if not found[0].strip("`"):
            return ""
        terms.append(classify(found[0].strip("` "), before[-20:], after[:20], own_programs))
        return f"`{len(terms) - 1}`"

    return _term_finder().sub(number, text), terms


@functools.cache
def _term_finder() -> re.Pattern[str]:
    """Code spans, and what is unmistakable without backticks."""
    names = f"(?:{source_of('unquoted_program')})(?: install| run \\w+| test)?"
    names += f"|(?<=not )(?:{source_of('unquoted_library')})"
    flags = r"--[a-z][a-z-]+"
    extension = source_of("file_extension")
    folders = r"(?:[\w.-]+/)+(?=[ ,.;:)]|$)"
    files = rf"[\w./-]*\w\.(?:md|json|ya?ml|toml|lock)|[\w.-]+/[\w./-]*\w\.(?:{extension})"
    paths = rf"{folders}|{files}|\*?\.(?:{extension})(?= files?)|\.env"
    unquoted = rf"(?<![\w./@:-])(?:{names}|{flags}|{paths})(?![\w-]|\.\w)"
    return re.compile(f"{CODE_SPAN.pattern}|{unquoted}|`+")


@functools.cache
def _marker_finder() -> re.Pattern[str]:
    return compiled("|".join(f"(?P<{name}><{name}>)" for name in _MARKERS))


def _parts(text: str, terms: list[Term], first_role: Role) -> list[Part]:
    parts = [Part(first_role, "", "", terms)]
    start = 0
    for found in _marker_finder().finditer(text):
        name, current = str(found.lastgroup), parts[-1]
        so_far = text[start : found.start()]
        if not _starts_a_part(name, current, so_far, text, found.start()):
            continue
        current.text = so_far.strip(" ,:")
        marker = found[0].lower().strip()
        if name == "ban_of_subject" and current.terms():
            current.role, current.marker = "ban", marker
            current.implied_verb = _verb_of_passive(marker, current.text)
        parts.append(Part(_MARKERS[name], marker, "", terms))
        start = found.end()
    parts[-1].text = text[start:].strip(" ,:.!")
    return [part for part in parts if part.text or part.role == "ban"]


def _starts_a_part(name: str, current: Part, so_far: str, text: str, at: int) -> bool:
    """Whether the marker `name`, found `at` a place in the text, ends the `current` part."""
    if name == "rival_of_prefer":
        return "prefer" in text[:at].lower() or "favo" in text[:at].lower()
    if name in ("want", "stop") and current.role == "ban" and not re.search(r"\w", so_far):
        return False  # as in "Never: use it"
    if name == "want" and current.role == "ban":
        lists_verbs = so_far.endswith(", ") and re.search(r"^[^;.]*\bn?or\b", text[at:])
        return not lists_verbs or bool(phrase("end_of_ban").match(text, at))
    if name == "want" and current.role == "condition":
        return not so_far.endswith(" and ")
    return True


def _verb_of_passive(marker: str, subject: str) -> str:
    if subject.lower().startswith("import"):
        return "import"
    participle = marker.rpartition(" ")[2]
    if participle in words("editing"):
        return "edit"
    return {"run": "run", "imported": "import", "committed": "commit"}.get(participle, "use")
