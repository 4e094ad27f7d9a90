"""Hide what looks like a key or a password. It goes by looks, so it cannot find every secret.

`redact_secret` knows the providers' keys, HTTP's credentials and the usual settings. The rules here
are for what it leaves. To take linear time, a repetition is bounded or never reads a text twice.
"""

import re
from collections.abc import Iterator

import redact_secret

from cuecard.data.keys import FORMS

MASK = "[masked]"
Span = tuple[int, int]

_PASSWORD_WORDS = "password|passwd|passphrase|_pass|_pwd"
_SECRET_WORDS = (
    f"{_PASSWORD_WORDS}|secret|token|credentials?|(?-i:_KEY)"
    "|(?:api|access|account|auth|secret|private|signing|encryption|master|license)[_-]?key"
)
_NAMES_PASSWORD = re.compile(rf"(?i)(?:{_PASSWORD_WORDS})$")
_NAMES_SECRET = re.compile(rf"(?i)(?:{_SECRET_WORDS})$")
_MENTIONS_SECRET = re.compile(rf"(?i)(?:{_SECRET_WORDS})(?![a-z])")
_SECRET_ARGUMENT = re.compile(rf"(?i)(?:{_SECRET_WORDS}|authorization|cookie)$")

_NAME = re.compile(r"""(?<![\w-])([\w-]++)(?:\\?["'])?([ \t]*+(?::=|=>|=|:)[ \t]*+| )""")
# Without quotes, a value ends at the next field of a query or a connection string.
_VALUE = r"""(?:\\?"([^"\\\n]++)\\?"|'([^'\n]++)'|((?:(?![?&;,][\w ]{1,20}=)[^\s"'`\\])++))"""
_VALUE_AT = re.compile(_VALUE)
_NO_LITERAL = re.compile(r"(?i)[${<=:]|--|(?:true|false|null|none|string)$")
_CODE = re.compile(r"[\w.]*[(\[]")

_SAME_COMMAND = r"(?= )(?:[^\n;|&]|(?<=\\)\n){0,200}? "
# In each of these the secret is the last group that matched.
_PLACES = [
    re.compile(pattern)
    for pattern in (
        *(form for _, form in FORMS),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,20}-----((?s:.*?))(?=-----END|\Z)",
        r"""://[^\s/:@]*+:(?![${]|\d+/)((?:(?!://)[^\s"'])+)@""",
        r"(?:[Bb]earer|(?<=: )[Tt]oken) ((?=[A-Za-z]*[\d=_.-])[\w.~+/=-]{8,})",
        r"hooks\.slack\.com/services/([\w/]+)",
        rf"\b(?:mysql|mariadb)[\w-]{{0,10}}{_SAME_COMMAND}-p(?!\$|\d+:){_VALUE}",
        rf"\b(?:sshpass|login|mongo\w{{0,10}}){_SAME_COMMAND}-p ?(?![$-]|\d+:){_VALUE}",
        rf"\b(?:redis|valkey)-cli{_SAME_COMMAND}-a (?!\$){_VALUE}",
    )
]
_LONG_RUNS = (re.compile(r"[A-Za-z0-9+/]{32,}"), re.compile(r"[A-Za-z0-9_-]{48,}"))
_FOLDERS = re.compile(r"/[a-z]{3,}/[a-z]{3,}/")
_WORD_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")


def masked(text: str) -> str:
    parts: list[str] = []
    shown_from = 0
    for start, end in sorted((*_known(text), *_named(text), *_placed(text), *_random(text))):
        if start > shown_from or not parts:
            parts += [text[shown_from:start], MASK]
        shown_from = max(shown_from, end)
    return "".join(parts) + text[shown_from:]


def secrets_in(arguments: dict[str, str]) -> list[str]:
    """The values that are secret by their argument's name, such as a `password`."""
    named = (text for name, text in arguments.items() if _SECRET_ARGUMENT.search(name))
    return [text for text in named if len(text) > 3]


def _known(text: str) -> Iterator[Span]:
    # The library raises on half a character, and past its default limits.
    data = text.encode("utf-8", "replace")
    limits = redact_secret.WholeInputLimits(max_input_bytes=len(data) + 1, max_findings=2**31)
    return ((one.start, one.end) for one in redact_secret.scan(data.decode(), limits=limits))


def _placed(text: str) -> Iterator[Span]:
    return (one.span(one.lastindex or 0) for place in _PLACES for one in place.finditer(text))


def _named(text: str) -> Iterator[Span]:
    read_to = 0
    for found in _NAME.finditer(text) if _MENTIONS_SECRET.search(text) else ():
        name, sign = found.groups()
        if found.start() < read_to or not _MENTIONS_SECRET.search(name):
            continue
        if given := _VALUE_AT.match(text, found.end()):
            is_quoted = not given[3]
            value = given[1] or given[2] or given[3].rstrip(",;&)}")
            start = given.start(given.lastindex or 0)
            # After a mere space, the value may be the next name: `secret TOKEN=…`.
            read_to = start if sign == " " else given.end()
            if _is_secret(name, sign, value, is_quoted):
                yield start, start + len(value)


def _is_secret(name: str, sign: str, value: str, is_quoted: bool) -> bool:
    """The less sure the name makes it, the more the value must look like a secret."""
    if len(value) < 4 or _NO_LITERAL.match(value):
        return False
    is_password, is_option = bool(_NAMES_PASSWORD.search(name)), name.startswith("--")
    if value.isdigit() and len(value) < 8:
        return is_password and (is_option or sign != " ")  # else it is a count
    if sign == " " and not is_option:
        return (is_password and is_quoted) or _is_generated(value)
    is_variable = name.isupper() and not sign.startswith(" ")
    if not _NAMES_SECRET.search(name):  # `SECRET_KEY_BASE`, but also `TOKEN_URL`
        is_place = "://" in value or value.startswith(("/", ".", "~"))
        return (is_variable and not is_place and not value.isdigit()) or _is_generated(value)
    if is_quoted or is_option or (is_variable and sign == "="):
        return True
    if _CODE.match(value) or (_NAMES_SECRET.search(value) and not is_variable):
        return False
    is_setting = is_variable or (is_password and not sign.startswith(" "))
    return is_setting or any(char.isdigit() for char in value)


def _is_generated(value: str) -> bool:
    return len(value) >= 16 and value.isalnum() and sum(map(str.isdigit, value)) >= 3


def _random(text: str) -> Iterator[Span]:
    """Names and paths are made of words. Hashes and UUIDs have one letter case, and stay."""
    for found in (one for alphabet in _LONG_RUNS for one in alphabet.finditer(text)):
        run = found[0]
        mixed = min(sum(map(str.isupper, run)), sum(map(str.islower, run))) > len(run) / 10
        if mixed and not _FOLDERS.search(run) and len(run) / len(_WORD_PARTS.findall(run)) < 3:
            yield found.span()
