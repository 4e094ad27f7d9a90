"""Match what `args`, `result` or `context` want, and find what their `<name>`s stand for.

A test answers None where it is in doubt. The condition says whether that counts as a match.
"""

from __future__ import annotations

from cuecard.core.comparing import amounts, compare, comparison, is_limit
from cuecard.core.globs import captures, matches, names_in
from cuecard.core.matching import MAX_BINDINGS, UNKNOWN, agree, same
from cuecard.core.text import secure_digest
from cuecard.core.values import UNREADABLE, as_text, inside, next_step, opened

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from cuecard.core.matching import Binding
    from cuecard.core.values import Wanted

NOT = "!="
_MAX_NAME_CHARS = 100
_MAX_DEPTH = 64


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
