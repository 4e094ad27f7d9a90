"""The few English sentences that cannot be misread, and their reminders.

A template matches a whole sentence. A passage is settled only if all its sentences are.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence

from cuecard.calls.commands import parse
from cuecard.calls.languages import language_of_file
from cuecard.data import programs
from cuecard.learning import shapes
from cuecard.learning.drafts import Draft, slug
from cuecard.learning.narrowing import NO_SIGNS, may_be_narrowed, says_nothing
from cuecard.learning.passages import CODE_SPAN, Passage

# The parts that the sentences are made of.
_PARTS = {
    "NEVER": rf"(?:[{NO_SIGNS}] ?)?(?:you (?:must|should) (?:never|not)|never|do not|don't)",
    "ALWAYS": r"(?:always |you must (?:always )?)?",
    "SPAN": r"`([^`]+)`",
    "SPANS": r"(`[^`]+`(?:(?:,|,? (?:or|and)) `[^`]+`)*)",
    "STEPS": r"(`[^`]+`(?:(?:,|,? and) `[^`]+`)*)",
    "CHANGE": r"(?:change|edit|modify)",
    "CHANGING": r"(?:changing|editing|modifying)",
}
_SHIPPING = {
    "git commit": r"committing|(?:you|a|each|every|any) commit",
    "git push": r"pushing|(?:you|a|each|every|any) push",
    "gh pr create": r"(?:(?:opening|creating|submitting) )?(?:a|each|every) (?:pull request|PR)",
}
_MOMENT = f"(?:{'|'.join(_SHIPPING.values())})"
_DECORATION = re.compile(r"^(?:[✅⚠️\s]|\[[ x]\]|(?:important|critical|note|rule):)+", re.IGNORECASE)
_EMPHASIS_OR_TAG = re.compile(rf"({CODE_SPAN.pattern})|[*_]+|</?(\w+)>")
# These may stand beside a rule, since they cannot narrow it.
_REASON = re.compile(
    r"(?i)(?:it is|it's|they are|these files are|this file is) (?:auto-?)?generated"
    r"(?: (?:by|from|with) `[^`]+`)?|(?:use|run|edit) `[^`]+` instead"
)
_COMMAND = re.compile(r"(?:[a-z][a-z0-9-]*|\./[\w./-]+|[\w./-]+\.sh)(?: (?!\.\.\.)[\w./@:=+,-]+)*")
_PATH = re.compile(r"(?:\./)?((?:[\w.@-]+/)+(?:\*\*?|[\w.@-]*)|[\w.@-]*\.[A-Za-z]\w*)")
_DATA_FILES = tuple(".md .txt .json .toml .yaml .yml .lock .sql .xml .html .css .proto".split())
# "Never use `X`" may be about code. These are no words of a programming language.
_PROGRAMS = frozenset(
    "npm npx pnpm yarn bun pip pipx poetry pipenv conda sudo sed grep curl".split()
)


class _Doubt(Exception):
    """The sentence has a template's form, but what fills it is not surely what that needs."""


class _Sentence:
    """Each method is a template, and is given what its pattern has captured."""

    def __init__(self, passage: Passage, project: str, approved: Sequence[str]) -> None:
        self.passage, self.approved = passage, approved
        self.folder = passage.source.folder
        self.root = os.path.join(project, self.folder)
        self.shapes = shapes.Shapes(self.folder)

    def never_run(self, spans: str) -> Draft:
        return self.shapes.ban([self.banned(span) for span in _spans(spans)])

    def never_use(self, spans: str) -> Draft:
        return self.shapes.ban([self.banned(_known(span)) for span in _spans(spans)])

    def never_use_bare(self, words: str) -> Draft:
        name = words.partition(" -")[0]
        if name not in (*programs.FLAGS, *programs.WITH_SUBCOMMANDS, *_PROGRAMS):
            raise _Doubt
        return self.never_use(f"`{words}`")

    def never_push(self, force: str | None) -> Draft:
        command = "git push --force" if force else "git push"
        return self.shapes.ban([self.banned(command)], name="no-force-push" if force else "no-push")

    def use_not(self, right: str, spans: str) -> Draft:
        wrong = [self.banned(_known(span), but=right) for span in _spans(spans)]
        return self.shapes.ban(wrong, right=_command(right))

    def always_through(self, line: str) -> Draft:
        (command,) = parse(_command(line))[1]
        launcher = line.removesuffix(" ".join(command.words)).strip()
        if launcher not in programs.LAUNCHERS or len(command.words) > 1:
            raise _Doubt
        return self.shapes.required_form(command.program, launcher, line, f"use {line}")

    def always_pass(self, flag: str, line: str) -> Draft:
        whole = _command(f"{line} {flag}")
        if not flag.startswith("-"):
            raise _Doubt
        return self.shapes.required_form(line, whole, whole, f"{line} with {flag}")

    def before_shipping(self, spans: str, moments: str) -> Draft:
        commands = [one for one, words in _SHIPPING.items() if re.search(words, moments, re.I)]
        return self.shapes.steps_before([_command(span) for span in _spans(spans)], commands)

    def before_finishing(self, spans: str) -> Draft:
        return self.shapes.steps_before([_command(span) for span in _spans(spans)], [])

    def after_changing(self, path: str, command: str | None, other: str | None) -> Draft:
        step = _command(command) if command else None
        return self.shapes.follow_up(self.path(path), step, self.path(other) if other else None)

    def after_changing_update(self, path: str, other: str) -> Draft:
        return self.after_changing(path, None, other)

    def never_edit(self, spans: str) -> Draft:
        return self.shapes.no_edit([self.path(span) for span in _spans(spans)])

    def read_first(self, paper: str, path: str) -> Draft:
        return self.shapes.read_first(self.path(paper), self.path(path))

    def never_call(self, function: str, in_tests: str | None) -> Draft:
        return self.shapes.no_call(function, bool(in_tests))

    def never_any(self) -> Draft:
        return self.shapes.no_any()

    def conventional_commits(self) -> Draft:
        return self.shapes.conventional_commits()

    def no_co_author(self) -> Draft:
        return self.shapes.no_co_author()

    def commit_if_asked(self) -> Draft:
        return self.shapes.commit_if_asked()

    def banned(self, text: str, but: str = "") -> str:
        """If the file itself shows a longer form, the ban is only on the bare one."""
        if any(f" {text} " in f" {line} " for line in self.approved if line != but):
            raise _Doubt
        return _command(text)

    def path(self, text: str) -> shapes.Place:
        """`docs/` is the top folder of that name if there is one, and else one at any depth."""
        found = _PATH.fullmatch(text)
        if not found or ".." in text:
            raise _Doubt
        name = found[1].rstrip("*")
        path = os.path.join(self.root, name)
        is_a_file = language_of_file(name) or name.endswith(_DATA_FILES)
        if not (name.endswith("/") or is_a_file or os.path.exists(path)):
            raise _Doubt  # such as `this.state`
        is_anywhere = "/" not in name.rstrip("/") and not os.path.exists(path)
        return shapes.Place(
            name.rstrip("/"), name.endswith("/") or os.path.isdir(path), is_anywhere
        )


_TEMPLATES: dict[str, Callable[..., Draft]] = {
    r"(?:NEVER use|no) (?:the )?`any`(?: type)?": _Sentence.never_any,
    r"(?:NEVER (?:use|call)|no) `([A-Za-z_][\w.]*)\(\)`( in tests)?": _Sentence.never_call,
    r"NEVER run SPANS": _Sentence.never_run,
    r"NEVER use SPANS": _Sentence.never_use,
    r"NEVER (?:use|run) ([a-z]+(?: [a-z][a-z-]*)?(?: --?[\w-]+)*)": _Sentence.never_use_bare,
    r"NEVER (force[ -])?push": _Sentence.never_push,
    r"ALWAYSuse SPAN(?:, not|, never| instead of) SPANS": _Sentence.use_not,
    r"always (?:run|use) SPAN": _Sentence.always_through,
    r"always pass SPAN to SPAN": _Sentence.always_pass,
    rf"ALWAYSrun STEPS before ({_MOMENT}(?:(?:,|,? or) {_MOMENT})*)": _Sentence.before_shipping,
    r"ALWAYSrun STEPS before (?:finishing|you finish)": _Sentence.before_finishing,
    r"(?:(?:if|when|whenever) you CHANGE|after CHANGING) SPAN, run SPAN(?:,? or update SPAN)?": (
        _Sentence.after_changing
    ),
    r"(?:(?:if|when|whenever) you CHANGE|after CHANGING) SPAN, update SPAN": (
        _Sentence.after_changing_update
    ),
    r"NEVER CHANGE (?:files (?:in|under) )?SPANS(?: by hand| manually| directly)?": (
        _Sentence.never_edit
    ),
    r"ALWAYSread SPAN before CHANGING SPAN": _Sentence.read_first,
    r"ALWAYS(?:use|follow) Conventional Commits": _Sentence.conventional_commits,
    r"(?:no|NEVER add) `?co-author(?:ed-by)?`? (?:trailers|lines)": _Sentence.no_co_author,
    r"NEVER commit unless (?:explicitly )?asked(?: to)?": _Sentence.commit_if_asked,
}
_COMPILED = {
    re.compile(
        re.sub("|".join(sorted(_PARTS, reverse=True)), lambda m: _PARTS[m[0]], words), re.I
    ): make
    for words, make in _TEMPLATES.items()
}


def drafts_of(passages: Sequence[Passage], project: str) -> dict[Passage, list[Draft]]:
    """For those of one file's passages that the templates settle."""
    approved = [line for passage in passages for line in _commands_shown(passage)]
    settled: dict[Passage, list[Draft]] = {}
    others: list[Passage] = []
    for passage, next in zip(passages, [*passages[1:], None], strict=False):
        drafts = _drafts(_Sentence(passage, project, approved))
        if drafts and not may_be_narrowed(passage, others, next):
            settled[passage] = drafts
        else:
            others.append(passage)
    return settled


def _drafts(reader: _Sentence) -> list[Draft]:
    passage = reader.passage
    drafts: list[Draft] = []
    for sentence in passage.sentences():
        plain = _plain(sentence)
        if drafts and _REASON.fullmatch(plain):
            drafts[-1].quotes = [(passage, f"{drafts[-1].quotes[0][1]} {_untagged(sentence)}")]
        elif draft := _draft(reader, plain):
            draft.name = slug(f"{reader.folder.rpartition('/')[2]} {draft.name}")
            draft.quotes = [(passage, _untagged(sentence))]
            drafts.append(draft)
        else:
            return []
    return drafts


def _draft(reader: _Sentence, plain: str) -> Draft | None:
    for pattern, make in _COMPILED.items():
        if found := pattern.fullmatch(plain):
            try:
                return make(reader, *found.groups())
            except _Doubt:
                return None
    return None


def _plain(sentence: str) -> str:
    """Without emphasis, a label such as "Important:", and a tag such as `<rule>`."""

    def kept(found: re.Match[str]) -> str:
        return found[0] if found[1] or not says_nothing(found[2] or "") else ""

    text = _EMPHASIS_OR_TAG.sub(kept, sentence.replace("’", "'"))
    return _DECORATION.sub("", text).rstrip(".! ")


def _untagged(sentence: str) -> str:
    return _EMPHASIS_OR_TAG.sub(lambda found: "" if found[2] else found[0], sentence)


def _commands_shown(passage: Passage) -> Iterator[str]:
    """What a passage shows as code, unless it does so to ban it."""
    yield from (" ".join(line.split()) for line in passage.code)
    for sentence in passage.sentences():
        before_the_ban = re.split(r"(?i)\b(?:never|not|don.t|no|instead of)\b", sentence)[0]
        yield from _spans(before_the_ban)


def _spans(text: str) -> list[str]:
    return [span.strip("`") for span in CODE_SPAN.findall(text)]


def _command(text: str) -> str:
    if not _COMMAND.fullmatch(text):
        raise _Doubt
    return text


def _known(text: str) -> str:
    program, *arguments = text.split() or [""]
    is_usual = program in programs.WITH_SUBCOMMANDS or program in programs.FLAGS
    if not (program in _PROGRAMS or (is_usual and arguments)):
        raise _Doubt
    return text
