"""Compare values with what `args`, `result` or `context` want, and bind their `<name>`s.

A test answers None where it is in doubt. The condition says whether that counts as a match.
"""

from __future__ import annotations

from operator import eq, ge, gt, le, lt

from cuecard.core.events import UNREADABLE, Event, replace
from cuecard.core.globs import captures, matches, names_in
from cuecard.core.matching import MAX_BINDINGS, UNKNOWN, agree, same
from cuecard.core.text import secure_digest
from cuecard.core.values import as_text, inside, next_step, opened
from cuecard.data import currencies

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    from cuecard.core.matching import Binding
    from cuecard.core.values import Wanted


NOT = "!="
_MAX_NAME_CHARS = 100
_MAX_DEPTH = 64
_TESTS: dict[str, Callable[[Any, Any], bool]] = {">=": ge, "<=": le, ">": gt, "<": lt, "=": eq}
_GROUP_MARKS = ".,'\u2019 "
# What Pydantic, and so most frameworks, turn into a flag before the tool gets it.
_LIKE_A_FLAG = {"true": "true t yes y on 1 1.0".split(), "false": "false f no n off 0 0.0".split()}
_DATE_CHARS = len("2024-05-15")
_OUTERMOST_ZONES = (-12, 14)  # in hours


def names_of(choice: str) -> tuple[list[str], list[str]]:
    """The names that a choice binds, and those that it only compares with."""
    if any(wildcard in choice for wildcard in "*?["):
        return [], []  # `*<script>*` looks for a tag
    rest = choice[len(NOT) :].strip() if choice.startswith(NOT) else comparison(choice)[1]
    if rest != choice and _is_name(rest):
        return [], names_in(rest)
    return ([], names_in(rest)) if choice.startswith(NOT) else (names_in(choice), [])


def bindings(
    wanted: Wanted,
    holder: object,
    given: Sequence[Binding],
    in_doubt: bool,
    within: tuple[int, ...] = (),
) -> list[Binding]:
    """Each way to extend one of the given bindings, so that the holder has what is wanted."""
    if len(within) > _MAX_DEPTH or id(holder) in within:  # a list may hold itself
        holder = UNREADABLE
    within = (*within, id(holder) if isinstance(holder, list) else 0)
    steps: dict[str, dict[str, Sequence[str]]] = {}
    holders = {}
    for dotted, choices in wanted.items():
        container = opened(holder, dotted)
        step, rest = next_step(container, dotted)
        steps.setdefault(step, {})[rest] = choices  # those that share a step share an entry
        holders[step] = container
    found = list(given)
    for step, inner in steps.items():
        if step:
            entries = inside(holders[step], step)
            is_whole_list = step == "*" and isinstance(holders[step], (list, tuple))
            if not entries and (_binds(inner) or not is_whole_list):  # `[]` is odd only as an id
                entries = [None]
            ways = (new for one in entries for new in bindings(inner, one, found, in_doubt, within))
        else:
            ways = (new for old in found for new in _leaf(inner[""], holders[step], old, in_doubt))
        found = _bounded(ways, in_doubt)
    return found


def _binds(wanted: Wanted) -> bool:
    return any(names_of(choice)[0] for choices in wanted.values() for choice in choices)


def _bounded(ways: Iterable[Binding], in_doubt: bool) -> list[Binding]:
    """Past the limit, one binding whose names are unknown stands for the rest."""
    distinct: dict[object, Binding] = {}
    for binding in ways:
        if not binding:
            return [binding]
        distinct[frozenset(binding.items())] = binding
        if len(distinct) > MAX_BINDINGS:
            distinct.popitem()
            return [*distinct.values(), *([dict.fromkeys(binding, UNKNOWN)] if in_doubt else [])]
    return list(distinct.values())


def _leaf(choices: Sequence[str], value: object, binding: Binding, in_doubt: bool) -> list[Binding]:
    """A value must match one of the choices, and none of those after `!=`."""

    def holds(answer: bool | None) -> bool:
        return in_doubt if answer is None else answer

    found: list[Binding] = []
    allowed = [choice for choice in choices if not choice.startswith(NOT)]
    for choice in choices:
        if choice.startswith(NOT) and not holds(_differs(choice, value, binding)):
            return []
    for choice in allowed:
        if "<" in choice and names_of(choice)[0]:
            new = _captured(choice, value)
            if new and agree(new, binding, in_doubt) and (in_doubt or UNKNOWN not in new.values()):
                found.append({**new, **binding})
        elif holds(_meets(choice, value, binding)):
            found.append(binding)
    return found if allowed else [binding]


def _differs(choice: str, value: object, binding: Binding) -> bool | None:
    other, names = choice[len(NOT) :].strip(), names_of(choice)[1]
    if any(name not in binding for name in names):
        return True  # it is tested again when the names are bound
    if names:
        new = _captured(other, value)
        answers = [same(new[name], binding[name]) for name in names] if new else [False]
        return False in answers or (None if None in answers else False)
    if value is None or isinstance(value, dict):
        return None
    answer = _meets(other, value, binding)
    return None if answer is None else not answer


def _meets(choice: str, value: object, binding: Binding) -> bool | None:
    if value is None:
        return False
    if value is UNREADABLE:
        return None
    enum_value = getattr(value, "_value_", None)  # `Tier.FREE` also stands for "free"
    if _meets(choice, enum_value, binding):
        return True
    text, (sign, limit) = as_text(value), comparison(choice)
    # The point in a float or a Decimal is never a mark between thousands.
    is_fraction = hasattr(value, "as_integer_ratio") and not isinstance(value, int)
    amount = value if is_fraction else text
    if sign and _is_name(limit):
        bound = binding.get(limit[1:-1])
        # Until the name is bound there is nothing to compare with. It is tested again then.
        return True if bound is None else compare(amount, sign, amounts(bound) or bound)
    if sign and is_limit(limit):
        return compare(amount, sign, amounts(limit)[:1] or limit)
    if text and matches(choice, text):
        return True
    if text.lower() in _LIKE_A_FLAG.get(choice, ()):
        return None
    if choice.removeprefix("-").isdecimal() and choice == f"{float(choice):.0f}":
        # 500.0 is 500. The digits of a long id are more than a float holds.
        is_possible = float(choice) in amounts(amount) and abs(float(choice)) < 2**53
        return is_possible and compare(amount, "=", [float(choice)])
    return False


def _is_name(text: str) -> bool:
    return text[:1] == "<" and text[-1:] == ">" and text[1:-1].isidentifier()


def _captured(choice: str, value: object) -> Binding | None:
    """What a choice's names stand for in a value. Of one that is missing or odd, it is unknown."""
    is_whole = isinstance(value, float) and value.is_integer()
    text = f"{value:.0f}" if is_whole else as_text(value).strip()
    if isinstance(value, dict) or text[:1] in "[{" or not text.isprintable():
        return dict.fromkeys(names_in(choice), UNKNOWN)
    if _is_name(choice):
        return {choice[1:-1]: _short(text)}
    # In a path a name ends at a slash, but not here.
    found = captures(choice.replace("/", "\t"), text.replace("/", "\t"))
    return found and {name: _short(part.replace("\t", "/")) for name, part in found.items()}


def _short(text: str) -> str:
    if len(text) <= _MAX_NAME_CHARS:
        return text
    return f"{text[:_MAX_NAME_CHARS]}…{secure_digest(text)}"


# Amounts and dates. A text may have several readings, and is in doubt unless all of them agree.


def comparison(text: str) -> tuple[str, str]:
    """The sign and the limit in a text such as `>= 500`. The sign is empty if there is none."""
    sign = next((sign for sign in (">=", "<=", ">", "<") if text.startswith(sign)), "")
    return sign, text[len(sign) :].strip()


def is_limit(text: str) -> bool:
    return bool(amounts(text) or _moment(text))


def compare(value: object, sign: str, limits: list[float] | str) -> bool | None:
    """`limits` are the readings of an amount, or the text of a date."""
    if isinstance(limits, str):
        pairs = _moments(str(value).strip(), limits)
    else:
        pairs = [(amount, limit) for amount in amounts(value) for limit in limits]
    answers = {_TESTS[sign](*pair) for pair in pairs}
    return answers.pop() if len(answers) == 1 else None


def amounts(value: object) -> list[float]:
    """What `900`, `$1,200.50`, `1.200,50 €` or `900 USD` may mean. `1.200` has two readings."""
    words = str(value).split()
    if len(words) > 1 and words[0].upper() in currencies.CODES:
        del words[0]
    elif len(words) > 1 and words[-1].upper() in currencies.CODES:
        del words[-1]
    text = " ".join(words)
    minus = "-" if text.startswith("-") else ""
    text = text.removeprefix(minus).strip(currencies.SIGNS + " ")
    readings = [text]
    if isinstance(value, str):
        whole, _, fraction = text.rpartition("," if text.rfind(",") > text.rfind(".") else ".")
        mark = text[len(whole) : len(whole) + 1]
        if grouped := _without_groups(text):
            readings.append(grouped)
        elif whole and fraction.isdecimal() and mark not in whole:
            readings.append(f"{_without_groups(whole) or whole}.{fraction}")
    found = []
    for reading in readings:
        try:
            found.append(float(minus + reading))
        except ValueError:
            continue
    return [number for number in dict.fromkeys(found) if number == number]  # NaN is no amount


def _without_groups(text: str) -> str:
    """`1200` for `1,200` or `1.200`. Empty if it is not a whole number in groups of three."""
    for mark in _GROUP_MARKS:
        first, *groups = text.split(mark)
        digits = first.lstrip("+-")
        if groups and digits.isdecimal() and not digits.startswith("0"):
            is_grouped = all(len(group) == 3 and group.isdecimal() for group in groups)
            return first + "".join(groups) if is_grouped and len(digits) <= 3 else ""
    return ""


def _moment(text: str) -> Any:
    if text[4:5] != "-" or text[7:8] != "-":
        return None
    from datetime import datetime

    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _moments(text: str, limit: str) -> list[tuple[Any, Any]]:
    """The outermost readings of two ISO dates or times."""
    from datetime import datetime, time, timedelta, timezone

    one, other = _moment(text), _moment(limit)
    if not (one and other):
        return []
    if len(limit) == _DATE_CHARS:
        return [(one.date(), other.date())]
    ends = [one, datetime.combine(one, time.max)] if len(text) == _DATE_CHARS else [one]
    # Two times without a zone are in the same one. Beside a time with a zone, it may be any.
    zones = [timezone(timedelta(hours=hours)) for hours in _OUTERMOST_ZONES]
    return [
        (end.replace(tzinfo=end.tzinfo or zone), other.replace(tzinfo=other.tzinfo or zone))
        for end in ends
        for zone in zones
    ]


def lenient(predicate: Callable[[Event], object]) -> Callable[[Event], object]:
    """A model may send `"900"` for a number, which its framework converts only later."""

    def try_twice(event: Event) -> object:
        try:
            return predicate(event)
        except TypeError:
            args = {name: _as_number(value) for name, value in event.args.items()}
            return predicate(replace(event, args=args))

    return try_twice


def _as_number(value: object) -> object:
    numbers = amounts(value) if isinstance(value, str) else []
    if len(numbers) != 1:
        return value
    return int(numbers[0]) if numbers[0].is_integer() else numbers[0]
