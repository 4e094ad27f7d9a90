"""Whether an answer hands the turn to the person: it asks, or says that it waits for them."""

from __future__ import annotations

_QUESTION_MARKS = "？؟\u037e՞፧¿⁇⁈⁉﹖"
# Languages that can ask without a question mark.
_QUESTION_ENDINGS = "か 吗 嗎 呢 까 까요 나요 ไหม ไหมครับ ไหมคะ หรือไม่".split()
_CLOSING_MARKUP = "*_\"')]»”’"
_JUDGED = 20_000  # characters at the end of an answer

# Every English way of waiting has one of these, so most answers need no regex.
_CLUES = "you wait ready pending please know tell reply say block need request standing".split()
_CLUES += ["confirm", "approve", "go-ahead", "option", "number", "should", "which", "is it", "ping"]
_SUBJECT = r"(?:^|[.!:;,—–-] |\b(?:i|we)(?:['’](?:m|ll|re|ve)| am| are| will| have)? |\band |\bso )"
_ADVERBS = r"(?:(?:now|still|just|currently|be|here) )*"
_DECISION = r"(?:confirmation|approval|go-ahead|sign-?off|permission|decision|instructions?)"
_WAITING = (
    # "I am waiting for your confirmation", but not "the dialog waits for your confirmation".
    rf"{_SUBJECT}{_ADVERBS}(?:wait(?:ing)? (?:here )?(?:for|on|until)|await(?:ing)?|pending"
    rf"|standing by for|blocked (?:on|until)) (?:your?\b|(?:the )?user\b|(?:\w+ )?{_DECISION})",
    rf"{_SUBJECT}{_ADVERBS}(?:stop|paus|hold)\w* .{{0,50}}\b"
    r"(?:(?:until|for|so|so that) you|as (?:you|requested))",
    rf"{_SUBJECT}{_ADVERBS}need (?:you to|your |.{{1,60}} from you\b|(?:\w+ )?{_DECISION})",
    r"\b(?:can['’]?t|cannot|won['’]t|will not|unable to) (?:continue|proceed|go on|start|finish)"
    r".{0,60}\b(?:without|until|unless)\b.{0,30}\byou",
    r"\b(?:once|when|after|as soon as) you(?:['’]ve| have)? (?:\w+,? ){1,9}"
    r"(?:i|we)(?:['’]ll| will| can)\b",
    r"\b(?:i|we)(?:['’]ll| will| can) .{0,80}\b(?:once|when|after|as soon as) you\b",
    rf"{_SUBJECT}{_ADVERBS}need .{{1,60}} (?:to|before (?:i|we) can) (?:continue|proceed|go on)\b",
    r"\b(?:needs|requires) your (?:approval|go-ahead|sign-?off|decision)",
    r"\b(?:i['’]m|i am|we['’]re|we are|still|remains?) blocked\b",
    rf"{_SUBJECT}(?:click|pick|choose|select) (?:the|an?|one|whichever) (?:\w+ )?"
    r"(?:option|number)\b",
    r"\b(?:once|when|after) you (?:confirm|approve|reply|answer|decide|merge it), (?:i|we)\b",
    r"\b(?:then|just) (?:tell|ping) me\b|^(?:the|your) (?:\w+ )?plan is ready[.:]",
    # A question that goes on in the list below it.
    r"(?:^|[,—–] )(?:is it|do you|would you|are you|should (?:i|we)|which \w+ (?:do|would))\b.*:$",
    r"\bready .{0,50}\bwhen(?:ever)? you(?: are|['’]re)\b",
    r"\bwhen(?:ever)? you(?: are|['’]re) ready\b",
    r"\bready\b.{0,80}\b(?:(?:when|once) you (?:confirm|approve|say)|on (?:your )?go-ahead)",
    r"\bplease .{1,80}\b(?:before (?:i|we)\b|and (?:tell me|let me know|i['’]ll|i will))",
    rf"{_SUBJECT}(?:confirm|approve|give me the go-ahead)\b.{{0,60}}\band (?:i|we)(?:['’]ll| will)",
    r"\bplease (?:confirm|choose|pick|select|provide|specify|clarify|approve|advise|tell me|reply)",
    rf"(?:\blet me know|{_SUBJECT}{_ADVERBS}tell me) (?:wh|how|once|your|if (?:i (?:should|can|may)"
    r"|.{0,30}\b(?:proceed|continue|go ahead|go on)))",
    rf"{_SUBJECT}{_ADVERBS}(?:say|reply) (?:with )?(?:the word|\"|go|yes|continue|proceed|ok)",
    r"\b(?:ready|up) for your (?:approval|go-ahead|sign-?off|decision)|\byour call[.:]",
    rf"{_SUBJECT}{_ADVERBS}ready for (?:your )?(?:feedback|review before|(?:next )?instructions)",
    r"\bif you(?:['’]d)? (?:want|like),? i can (?:keep|continue|go on|proceed|move on|start)",
    r"\bif you(?: agree| approve|(?:['’]re| are) (?:good|ok|okay|fine|happy) with)"
    r".{0,80}\bi(?:['’]ll| will)",
)
_WAITING_ELSEWHERE = (
    *("warte auf deine", "warte auf ihre", "bitte bestätige", "j'attends votre", "j'attends ta"),
    *("veuillez confirmer", "espero tu confirma", "espero su confirma", "por favor confirm"),
    *("aguardo sua", "aguardando sua", "attendo la tua", "жду вашего", "подтвердите"),
    *("请确认", "請確認", "等待您", "等待你", "お待ちして", "教えてください", "확인을 기다"),
)


def asks(answer: str) -> bool:
    """Whether an answer ends on a question, or says that it waits.

    Options or a closing line may follow a question. Waiting is often said first, before a report.
    """
    outside_code = answer[-_JUDGED:].replace("\r", "").split("```")[::2]
    paragraphs = [part.strip() for part in "".join(outside_code).split("\n\n") if part.strip()]
    prose = [paragraph for paragraph in paragraphs if not _is_list(paragraph)]
    ending = _lines(prose[-2:] + paragraphs[-2:])
    if any(map(_is_question, ending)):
        return True
    return any(_waits(line.lower()) for line in ending + _lines(prose[:2]))


def _lines(paragraphs: list[str]) -> list[str]:
    """Without headings and code."""
    lines = "\n".join(dict.fromkeys(paragraphs)).split("\n")
    return [_without_code(line) for line in lines if not line.startswith("#")]


def _is_list(paragraph: str) -> bool:
    if paragraph.startswith(("- ", "* ", "• ", "|")):
        return True
    marker = paragraph.lstrip("*").partition(" ")[0]
    return len(marker) < 4 and marker.endswith((".", ")"))


def _without_code(line: str) -> str:
    return "".join(line.split("`")[::2]).strip()


def _is_question(line: str) -> bool:
    if any(mark in line for mark in _QUESTION_MARKS):
        return True
    for word in line.split():
        if word.rstrip(_CLOSING_MARKUP).endswith("?"):
            return True
        if "?" in word and not word.isascii() and "://" not in word:
            return True  # a script without spaces
    is_greek = line.endswith(";") and any("α" <= char <= "ω" for char in line)
    return is_greek or line.rstrip("。.!！ ").endswith(tuple(_QUESTION_ENDINGS))


def _waits(line: str) -> bool:
    if any(phrase in line for phrase in _WAITING_ELSEWHERE):
        return True
    if not any(clue in line for clue in _CLUES):
        return False
    import re  # slower to import than a whole hook call

    # Quoted words are somebody else's, such as those of a dialog.
    plain = re.sub(r'"[^"]*"|“[^”]*”', '""', line.replace("*", "").lstrip("->• "))
    return any(re.search(pattern, plain) for pattern in _WAITING)
