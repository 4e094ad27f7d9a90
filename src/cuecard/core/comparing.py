"""Compare a value with an amount or a date.

A text may have several readings. An answer is None, for "in doubt", unless all of them give it.
"""

from __future__ import annotations

from operator import eq, ge, gt, le, lt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_TESTS: dict[str, Callable[[Any, Any], bool]] = {">=": ge, "<=": le, ">": gt, "<": lt, "=": eq}
_CURRENCY_SIGNS = "$€£¥₹₩₽₺₪"
# The most traded ones. Any other word leaves a doubt, since it may be a factor, as in `1.5 MIL`.
_CURRENCIES = frozenset(
    (
        *("USD", "EUR", "JPY", "GBP", "CNY", "AUD", "CAD", "CHF", "HKD", "SGD"),
        *("SEK", "KRW", "NOK", "NZD", "INR", "MXN", "TWD", "ZAR", "BRL", "DKK", "PLN"),
    )
)
_GROUP_MARKS = ".,'\u2019 "
_DATE_CHARS = len("2024-05-15")
_OUTERMOST_ZONES = (-12, 14)  # in hours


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
    if len(words) > 1 and words[0].upper() in _CURRENCIES:
        del words[0]
    elif len(words) > 1 and words[-1].upper() in _CURRENCIES:
        del words[-1]
    text = " ".join(words)
    minus = "-" if text.startswith("-") else ""
    text = text.removeprefix(minus).strip(_CURRENCY_SIGNS + " ")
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
