"""What a commit message or a pull request must, or must not, hold."""

import re

from cuecard.learning.drafts import BEFORE, Draft, any_of, slug
from cuecard.learning.reading.document import Document
from cuecard.learning.reading.statements import Part, Statement
from cuecard.learning.shapes.code import regex_of
from cuecard.learning.shapes.occasions import occasions_of, timing_of
from cuecard.learning.vocabulary import Target, named_in, phrase, says, stock

_HAS_MESSAGE = {"commit": r" -\w*m\b|--message|<<", "pull-request": r" -[tb]\b|--title|--body"}
_OPENING = {"commit": "git commit", "pull-request": "gh pr create"}
# A subject follows -m, or is the first line of a here-document.
_SUBJECT = r"""(?s)^(?:(?! -m ).)* -\w*m ["'](\$\(cat <<\S+\n\s*)?"""


def message_rules(statement: Statement, document: Document) -> list[Draft]:
    has_detail = statement.terms or statement.says("longest_subject")
    if not (has_detail or named_in(statement.plain, "message")):
        return []
    calls = [call for call in occasions_of(statement, document) if call.name in _OPENING]
    if not calls and re.search(r"(?i)co-?author", statement.plain):
        calls = [stock("occasion", "commit")]
    if not calls or timing_of(statement, document).before:
        return []
    drafts = [draft for part in statement.having("ban") if (draft := _banned(part, calls))]
    if drafts:
        return drafts[:1]
    draft = _required(statement, calls) or _too_long(statement, calls)
    return [draft] if draft else []


def _texts(part: Part) -> list[Target]:
    quoted = [_quoted_text(term.text) for term in part.terms("code") if len(term.text) > 3]
    return named_in(part.plain, "message") or quoted


def _quoted_text(text: str) -> Target:
    """Of a trailer only the key counts. `#NNN` stands for any number, and `@name` for any name."""
    trailer = re.match(r"[A-Z][\w-]+:", text)
    regex = regex_of(trailer[0] if trailer else re.sub(r"<[a-z][^<>]*>", "...", text))
    regex = re.sub(r"#N+\b", r"(?<![\\w/])#\\d+", regex)
    regex = re.sub(r"@(?:name|mention)", r"(?<![\\w`])@\\w+", regex)
    sample = re.sub("#N+", "#12", text).replace('"', "")
    trigger, example = {"command_regex": "(?i)" + regex}, {"command": f'-m "{sample}"'}
    return Target(slug(text) or "text", [trigger], example)


def _calling(call: Target, arguments: str) -> list[dict[str, str]]:
    """An example of the call. The arguments are given as `git commit` would take them."""
    if call.name == "pull-request":
        arguments = arguments.replace("-s ", "").replace("-m ", "--title ", 1).replace("-m ", "-b ")
    return [BEFORE | {"command": f"{_OPENING[call.name]} {arguments}"}]


def _banned(part: Part, calls: list[Target]) -> Draft | None:
    texts = _texts(part)
    if not texts or part.verb in ("strip", "remove", "omit", "forget", "skip", "drop"):
        return None
    if part.verb and not says("writing", part.verb) and not named_in(part.plain, "message"):
        return None
    text, uses = any_of(texts), BEFORE | any_of(calls).triggers[0]
    return Draft(
        slug(calls[0].name, "without", text.name),
        [uses | text.triggers[0]],
        _calling(calls[0], text.example["command"]),
        _calling(calls[0], '-m "Add a cache"'),
        occasions=[uses],
        about_the_change=True,
    )


def _required(statement: Statement, calls: list[Target]) -> Draft | None:
    is_lenient = statement.says("optional") or statement.says("hedge")
    if is_lenient or statement.having("exception", "ban"):
        return None
    texts: list[Target] = []
    for part in statement.having("want", "plain"):
        known = named_in(part.plain, "message")
        adds = says("adds_text", part.text.partition(" ")[0]) or says("adds_text", part.verb)
        if part.role == "want" and adds and "label" not in part.text:
            texts += _texts(part)
        elif part.role == "want" and (part.marker or part.verb in ("use", "follow")):
            texts += known
        else:
            texts += [text for text in known if text.name == "conventional-prefix"]
    texts = [text for text in texts if text.name != "test-plan"]
    if not texts or (statement.sentence.passage.level and len(statement.text.split()) > 5):
        return None
    text = any_of(texts)
    uses = [
        BEFORE | call.triggers[0] | {"command_regex": _HAS_MESSAGE[call.name]} for call in calls
    ]
    return Draft(
        slug(calls[0].name, "with", text.name),
        [use | {"not": text.triggers[0]} for use in uses],
        _calling(calls[0], '-m "Add a cache"'),
        _calling(calls[0], text.example["command"]),
        shows_break=not statement.having("condition") and "e.g." not in statement.text,
        occasions=uses,
        about_the_change=True,
    )


def _too_long(statement: Statement, calls: list[Target]) -> Draft | None:
    limit = phrase("longest_subject").search(statement.text)
    has_other_rules = statement.text.count(",") > 1
    is_about_the_body = "wrap" in statement.text.lower()
    if not limit or has_other_rules or is_about_the_body or calls[0].name != "commit":
        return None
    uses = BEFORE | calls[0].triggers[0]
    regex = _SUBJECT + f"""[^"\\n]{{{int(limit[1]) + 1}}}"""
    return Draft(
        "commit-with-short-subject",
        [uses | {"command_regex": regex}],
        _calling(calls[0], f'-m "{"Add a cache, " * 8}and more"'),
        _calling(calls[0], '-m "Add a cache"'),
        occasions=[uses],
        about_the_change=True,
    )
