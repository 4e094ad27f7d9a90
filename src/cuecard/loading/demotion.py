"""A learned reminder that is overridden three times running acts as a note until its file changes.

The count is one person's, and is kept by `personal.py`: for each rule, its `learned` and a number.
"""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import replace
from typing import Any

from cuecard.core.rules import Rule, unpacked
from cuecard.core.text import outer_tag
from cuecard.loading import personal
from cuecard.loading.compile import FIELDS
from cuecard.loading.indexing import Summary

TIMES = 3


def count(path: str, rule: Rule, overridden: bool) -> Iterator[dict[str, Any]]:
    """Count one outcome. Yields a record for the person if that demotes the rule."""
    earlier = _times_running(personal.read(path), rule)
    if overridden or earlier:
        personal.put(path, rule.id, [rule.learned, earlier + 1] if overridden else None)
    if overridden and earlier + 1 == TIMES:
        text = (
            f"{rule.name} was overridden {TIMES} times running, so for you it is now a note,"
            f" which never interrupts. A change to {rule.source} undoes that."
        )
        yield {"kind": "demoted", "name": rule.name, "source": rule.source, "text": text}


def applied(summary: Summary, counts: Mapping[str, Any]) -> Summary:
    if summary.id not in counts:
        return summary
    rule = copy(unpacked(summary.rule, FIELDS))
    if _times_running(counts, rule) < TIMES:
        return summary
    rule.action, rule.learned, rule.template = "note", "", _quotation(rule.template)
    return replace(summary, rule=rule)


def _times_running(counts: Mapping[str, Any], rule: Rule) -> int:
    match counts.get(rule.id):
        case [rule.learned, int(times)] if rule.learned:
            return times
    return 0


def _quotation(template: str) -> str:
    """What follows the quoted rule tells the model that its call has not run."""
    before, quotes, rest = template.rpartition("\n> ")
    last_quote = rest.partition("\n")[0]
    return f"{before}{quotes}{last_quote}\n</{outer_tag(template)}>" if quotes else template
