"""Where a request stands in the journal. If that is on a branch set aside, it is taken up.

A history changes in few ways. It grows. It loses its end to a regenerated answer or an edit, which
begins a branch. Or it loses its head or middle to a window or a summary. Each takes linear time.
"""

import json
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass

from cuecard.follow.history import Batch, Prompt
from cuecard.follow.inputs import NO_WORDS, Input
from cuecard.follow.journal import Branch, Document, Entry, Journal
from cuecard.step import Step

Found = dict[int, int]  # an input's position → its entry's position


def _is_same(entry: Entry, one: Input) -> bool:
    replies_differ = entry.reply and one.reply and entry.reply != one.reply
    return entry.key == one.key and not replies_differ


def align(entries: list[Entry], inputs: list[Input]) -> Found:
    """Pair from the start. If that stops early, pair outward from the newest input seen before."""
    shown = [position for position, entry in enumerate(entries) if not entry.hidden]
    found: Found = {}
    for number, (position, one) in enumerate(zip(shown, inputs, strict=False)):
        if not _is_same(entries[position], one):
            break
        found[number] = position
    answered = sum(one.answered for one in inputs)
    if found and (len(found) == len(shown) or len(found) >= answered):
        return found  # the history has only grown, or lost its end
    if len(found) < min(len(shown), len(inputs)):
        entry, one = entries[shown[len(found)]], inputs[len(found)]
        same_answer = one.reply > NO_WORDS and one.reply == entry.reply
        if found and same_answer and not one.is_summary:
            return found  # another prompt after the same answer: what follows only looks alike
    newest = _newest_seen(entries, inputs, answered)
    if newest is None:
        return found
    number, position = newest
    if number < len(found):
        return found
    return _before(entries, inputs, number, position) | _onward(entries, inputs, number, position)


def _newest_seen(
    entries: list[Entry], inputs: list[Input], answered: int
) -> tuple[int, int] | None:
    """The last input that has an entry, and that entry."""
    if not entries:
        return None
    # Mostly the last request's last input is now answered. Or the request is tried again.
    for number in (answered - 1, len(inputs) - 1):
        if number >= 0 and _is_same(entries[-1], inputs[number]):
            return number, len(entries) - 1
    by_key = {entry.key: position for position, entry in enumerate(entries)}
    by_reply = {(entry.key, entry.reply): position for position, entry in enumerate(entries)}
    for number in reversed(range(answered)):
        one = inputs[number]
        position = by_reply.get((one.key, one.reply), by_key.get(one.key))
        if position is None:
            continue
        # A host may have shortened the reply. Then the input before must agree.
        follows = number and position and entries[position - 1].key == inputs[number - 1].key
        if follows or _is_same(entries[position], one):
            return number, position
    return None


def _before(entries: list[Entry], inputs: list[Input], number: int, position: int) -> Found:
    """From a pair backward, each input gets the nearest earlier entry with its key."""
    positions = defaultdict(list)
    for earlier, entry in enumerate(entries[:position]):
        positions[entry.key].append(earlier)
    found = {number: position}
    for earlier in reversed(range(number)):
        candidates = positions[inputs[earlier].key]
        if count := bisect_left(candidates, position):
            position = found[earlier] = candidates[count - 1]
    return found


def _onward(entries: list[Entry], inputs: list[Input], number: int, position: int) -> Found:
    """The pairs that directly follow a pair."""
    found: Found = {}
    for entry, one in zip(entries[position + 1 :], inputs[number + 1 :], strict=False):
        if not _is_same(entry, one):
            break
        number, position = number + 1, position + 1
        found[number] = position
    return found


def _is_branch(entries: list[Entry], inputs: list[Input], found: Found) -> bool:
    """Whether the entries after the last one found were abandoned, and not summarised or cut."""
    left = entries[max(found.values(), default=-1) + 1 :]
    new = inputs[max(found, default=-1) + 1 :]
    if not left or not new:
        return bool(left)
    first = new[0]
    if first.is_summary:
        return False
    if found:
        # Some loops end each request with a note that they do not keep.
        only_notes = not any(entry.reply or entry.outcome for entry in left)
        return not (only_notes and isinstance(first.part, Batch))
    if not isinstance(first.part, Prompt) or first.part.ours:
        return False
    # Nothing is left. The first message was edited, unless a shorter past stands in its place.
    if not first.answered:
        return len(new) == 1  # with a prompt straight after it, it is a summary in any language
    return len(inputs) > sum(not entry.hidden for entry in entries)


@dataclass
class Position:
    found: Found
    last_shared: int  # the position of the entry that the request goes on from
    abandons: bool  # the entries after that are of another branch


def locate(
    step: Step, journal: Journal, inputs: list[Input], *, was_cut: bool, may_switch: bool
) -> Position:
    """For a request that brings its history. `was_cut`: it is known to have been compacted."""
    found = align(journal.entries, inputs)
    while may_switch and (fork := _fork(journal, inputs, found)):
        step.restore(journal.take_up(*fork, snapshot(step)))
        found = align(journal.entries, inputs)
    last_shared, last = max(found.values(), default=-1), inputs[-1]
    if len(inputs) - 1 in found and not last.answered and not last.stored:
        entry = journal.entries[last_shared]
        if entry.outcome and entry.undo is not None and entry.outcome != last.outcome():
            del found[len(inputs) - 1]  # the same calls with other results are another branch
            return Position(found, last_shared - 1, abandons=True)
    return Position(found, last_shared, not was_cut and _is_branch(journal.entries, inputs, found))


def locate_after(step: Step, journal: Journal, inputs: list[Input], response_id: str) -> Position:
    """For a request that brings only what follows a response. The server holds the rest."""
    response = journal.response(response_id)
    parent = _position_of(step, journal, response.entry) if response else None
    if parent is None:  # it follows the last request, unless it is that request again
        parent = len(journal.entries) - 1
        keys = [one.key for one in inputs]
        if [entry.key for entry in journal.entries[-len(keys) :]] == keys:
            parent -= len(keys)
    found = _onward(journal.entries, inputs, -1, parent)
    last_shared = parent + len(found)
    return Position(found, last_shared, last_shared < len(journal.entries) - 1)


def snapshot(step: Step) -> Document:
    """The state as a store gives it back, where a tuple has become a list: the two would differ."""
    document: Document = json.loads(json.dumps(step.snapshot()))
    return document


def _fork(journal: Journal, inputs: list[Input], found: Found) -> tuple[Branch, int] | None:
    """A branch that holds the input after a known one, and the position of its parent."""
    numbers = {position: number for number, position in found.items()} | {-1: -1}
    for branch in reversed(journal.branches):
        parent = journal.position_of(branch.parent)
        if parent is None or parent not in numbers:
            continue
        following = numbers[parent] + 1
        leaves_the_line = following < len(inputs) and found.get(following) != parent + 1
        if leaves_the_line and _is_same(branch.entries[0], inputs[following]):
            return branch, parent
    return None


def _position_of(step: Step, journal: Journal, id: int) -> int | None:
    """An entry's position, once the branch that holds it is taken up."""
    for branch in journal.branches:
        parent = journal.position_of(branch.parent)
        if parent is not None and any(entry.id == id for entry in branch.entries):
            step.restore(journal.take_up(branch, parent, snapshot(step)))
            break
    return journal.position_of(id)
