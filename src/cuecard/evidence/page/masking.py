"""Hide what looks like a key or a password. It goes by looks, so it cannot find every secret."""

import re

MASK = "[masked]"

_SECRET_WORDS = (
    "secret|token|password|passwd|passphrase|credentials?|(?-i:_PASS|_PWD|_KEY)"
    "|(?:api|access|account|auth|secret|private|signing|encryption|master|license)[_-]?key"
)
_SECRET_NAME = re.compile(rf"(?:{_SECRET_WORDS}|authorization|cookie)$", re.IGNORECASE)

# In each pattern the secret is the last group that matched.
_ALWAYS = [
    re.compile(pattern)
    for pattern in (
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?s:.*?))(?=-----END|\Z)",
        r"://[^\s/:@]*:([^\s/]+)@",
        r"(?:Bearer|bearer|(?<=: )Basic|(?<=: )[Tt]oken) ((?=[A-Za-z]*[\d=_.-])[\w.~+/=-]{8,})",
        r"hooks\.slack\.com/services/([\w/]+)",
        r"curl [^\n]{0,200}?(?:-u|--user) ['\"]?[^\s:]+:([^\s'\"]+)",
    )
]
_ASSIGNED = re.compile(
    rf"""
    (?: {_SECRET_WORDS} ) (?: \\?["']? [ \t]* (?: :=|=>|=|: ) [ \t]* )
    (?: \\?"(?P<double>[^"\\\n]{{4,}})\\?"
      | '(?P<single>[^'\n]{{4,}})'
      | (?P<bare>[^\s"'`,;&=\\]{{4,}}) )
    | --[a-z-]{{0,20}}(?:password|token|secret|api-key)[ ]["']?
      (?!string\b)(?P<flag>[^\s"'-][^\s"']{{3,}})
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PASSWORD_VARIABLE = re.compile(r"(?:PASSWORD|PASSWD|PASS|SECRET|TOKEN|KEY|password)=")
_LONG_WORD = re.compile(r"[A-Za-z0-9_+/.-]{20,}")
_KNOWN_KEY = re.compile(
    r"""(?<![A-Za-z0-9]) (?:
        (?: [sr]k[-_] | gh[pousr]_ | github_pat_ | glpat- | xox[a-z]- | npm_ | pypi- | hf_ | gsk_
          | whsec_ | AIza | ya29\. | SG\. ) (?=[\w-]*[A-Z\d]|(\w)\1{7}) [\w.-]{16,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}
      | eyJ[\w-]{8,}\.[\w.-]{8,}
    )""",
    re.VERBOSE,
)
_RANDOM_RUN = re.compile(r"[A-Za-z0-9+/]{32,}")
_FOLDERS = re.compile(r"/[a-z]{3,}/[a-z]{3,}/")
_WORD_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")


def masked(text: str) -> str:
    for pattern in _ALWAYS:
        text = pattern.sub(_hidden, text)
    text = _ASSIGNED.sub(_hidden_if_literal, text)
    return _LONG_WORD.sub(_without_keys, text)


def secrets_in(arguments: dict[str, str]) -> list[str]:
    """The values that are secret by their argument's name, such as a `password`."""
    return [text for name, text in arguments.items() if len(text) > 3 and _SECRET_NAME.search(name)]


def _hidden(found: re.Match[str]) -> str:
    start, end = found.span(found.lastindex or 0)
    return found.string[found.start() : start] + MASK + found.string[end : found.end()]


def _hidden_if_literal(found: re.Match[str]) -> str:
    """`token = "abc123"` holds a secret. `token = read_token()` and `TOKEN=$CI_TOKEN` do not."""
    value = found[found.lastindex or 0]
    if value.startswith(("$", "{", "<", MASK)):
        return found[0]
    if found["bare"]:
        is_code = "(" in value or "[" in value
        has_digit = any(char.isdigit() for char in value)
        if is_code or not (has_digit or _PASSWORD_VARIABLE.match(found[0].lstrip("_-"))):
            return found[0]
    return _hidden(found)


def _without_keys(word: re.Match[str]) -> str:
    text = _KNOWN_KEY.sub(MASK, word[0])
    return _RANDOM_RUN.sub(lambda run: MASK if _is_random(run[0]) else run[0], text)


def _is_random(run: str) -> bool:
    """Names and paths are made of words. A commit's hash has only one letter case, and stays."""
    if _FOLDERS.search(run):
        return False
    mixed = run != run.lower() and run != run.upper()
    return mixed and len(run) / len(_WORD_PARTS.findall(run)) < 3
